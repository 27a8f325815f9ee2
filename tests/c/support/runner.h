/* A small game for the Entity and Predictor tests: a runner on a line, whose input is its speed as a double. */
#ifndef RUNNER_H
#define RUNNER_H

#include "refused.h"

typedef struct {
    double x;
    /* In degrees. The step leaves it alone. */
    float heading;
    /* Counts every step. It is not in the schema. */
    int32_t undeclared;
} Runner;

/* The `user` of `runner_step`, which may also be null. */
typedef struct {
    int first_runs, replays;
    /* If not 0, the step with this number (from 1) spoils the state and fails. */
    int fail_at;
    nr_step_info last;
} Steps;

int32_t runner_step(void *state, const void *input, const nr_step_info *info, void *user);
nr_schema runner_schema(double precision, double snap_distance);

nr_entity_config runner_entity_config(void);
/* Creates an entity, and destroys the handle `schema`. */
nr_entity runner_entity(nr_schema schema, const nr_entity_config *config);
Runner runner_state(nr_entity entity, uint32_t which);
/* Has an entity with an exact schema read a packet that says `x` and `speed`, and gives the status. */
int32_t runner_deliver(nr_entity entity, double now, double sent_s, double latency_s, double x, double speed,
                       Steps *steps);

nr_predictor_config runner_predictor_config(void);
/* Creates a predictor, and destroys the handle `schema`. */
nr_predictor runner_predictor(nr_schema schema, const nr_predictor_config *config);
Runner runner_predicted(nr_predictor predictor);
nr_predictor_stats runner_predictor_stats(nr_predictor predictor);
int32_t runner_predict(nr_predictor predictor, int64_t tick, double speed, Steps *steps);
int32_t runner_reconcile(nr_predictor predictor, int64_t tick, double x, uint32_t flags, Steps *steps);

#endif
