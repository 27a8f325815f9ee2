#include "runner.h"

int32_t runner_step(void *state, const void *input, const nr_step_info *info, void *user) {
    Runner *runner = state;
    Steps *steps = user;
    runner->x += *(const double *)input * info->duration_s;
    runner->undeclared++;
    if (!steps) return 0;
    ++*(info->replay ? &steps->replays : &steps->first_runs);
    steps->last = *info;
    if (steps->first_runs + steps->replays != steps->fail_at) return 0;
    runner->x = 666;
    return 42;
}

nr_schema runner_schema(double precision, double snap_distance) {
    const nr_field fields[] = {
        {NR_FIELD(Runner, x, NR_KIND_F64), .precision = precision, .snap_distance = snap_distance},
        {NR_FIELD(Runner, heading, NR_KIND_ANGLE), .period = 360},
    };
    nr_schema schema;
    OK(nr_schema_create("runner", sizeof(Runner), fields, COUNT(fields), &schema));
    return schema;
}

nr_entity_config runner_entity_config(void) {
    nr_entity_config config;
    OK(nr_entity_config_init(&config, sizeof config));
    return config;
}

nr_entity runner_entity(nr_schema schema, const nr_entity_config *config) {
    nr_entity entity;
    OK(nr_entity_create(schema, sizeof(Runner), sizeof(double), config, &entity));
    OK(nr_schema_destroy(schema));
    return entity;
}

Runner runner_state(nr_entity entity, uint32_t which) {
    Runner runner;
    OK(nr_entity_get_state(entity, which, &runner, sizeof runner));
    return runner;
}

int32_t runner_deliver(nr_entity entity, double now, double sent_s, double latency_s, double x, double speed,
                       Steps *steps) {
    const nr_schema schema = runner_schema(0, 0);
    const Runner runner = {.x = x};
    nr_packet packet;
    OK(nr_packet_create(16, &packet));
    OK(nr_schema_write(schema, packet, NR_SCOPE_EVERYONE, &runner, sizeof runner));
    const int32_t status =
        nr_entity_read_packet(entity, now, packet, sent_s, latency_s, &speed, sizeof speed, runner_step, NULL, steps);
    OK(nr_packet_destroy(packet));
    OK(nr_schema_destroy(schema));
    return status;
}

nr_predictor_config runner_predictor_config(void) {
    nr_predictor_config config;
    OK(nr_predictor_config_init(&config, sizeof config));
    return config;
}

nr_predictor runner_predictor(nr_schema schema, const nr_predictor_config *config) {
    const nr_schema no_schema = {0};
    nr_predictor predictor;
    OK(nr_predictor_create(schema, no_schema, sizeof(double), config, &predictor));
    OK(nr_schema_destroy(schema));
    return predictor;
}

Runner runner_predicted(nr_predictor predictor) {
    Runner runner;
    OK(nr_predictor_get_state(predictor, &runner, sizeof runner));
    return runner;
}

nr_predictor_stats runner_predictor_stats(nr_predictor predictor) {
    nr_predictor_stats stats;
    OK(nr_predictor_get_stats(predictor, &stats, sizeof stats));
    return stats;
}

int32_t runner_predict(nr_predictor predictor, int64_t tick, double speed, Steps *steps) {
    return nr_predictor_predict(predictor, tick, &speed, sizeof speed, runner_step, steps);
}

int32_t runner_reconcile(nr_predictor predictor, int64_t tick, double x, uint32_t flags, Steps *steps) {
    const Runner server = {.x = x};
    return nr_predictor_reconcile(predictor, tick, &server, sizeof server, flags, runner_step, steps, NULL);
}
