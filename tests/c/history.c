/* The past that a History gives back: states between ticks, rests, teleports, spawns and despawns. */
#include "support/check.h"

typedef struct {
    float position[3], velocity[3];
    int32_t ammo;
} Runner;

static nr_schema schema;
static nr_history history;

static void create(int with_velocity) {
    const nr_field fields[] = {
        {NR_FIELD(Runner, position, NR_KIND_VEC3)},
        {NR_FIELD(Runner, ammo, NR_KIND_I32)},
        {NR_FIELD(Runner, velocity, NR_KIND_VEC3), .rate_of = "position"},
    };
    const nr_shape ball = {sizeof ball, NR_SHAPE_SPHERE, .radius = 0.01};
    OK(nr_history_destroy(history));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_create("runner", sizeof(Runner), fields, with_velocity ? 3 : 2, &schema));
    OK(nr_history_create(schema, NULL, &history));
    OK(nr_history_set_default_shapes(history, &ball, 1));
}

static void record(int64_t tick, uint32_t id, double x) {
    const Runner runner = {{(float)x}, {0}, (int32_t)tick};
    OK(nr_history_record(history, tick, &id, &runner, sizeof runner, 1));
}

static void record_nothing(int64_t tick) { OK(nr_history_record(history, tick, NULL, NULL, 0, 0)); }

/* The entity that a ray along z meets at (x, y), or -1. */
static int64_t hit_at(double moment, double x, double y) {
    const nr_ray ray = {sizeof ray, 0, {x, y, -50}, {0, 0, 1}, 100};
    nr_hit hit;
    int32_t status = nr_history_raycast(history, moment, &ray, NULL, &hit, sizeof hit);
    CHECK(status >= 0);
    return status == NR_OK ? (int64_t)hit.entity : -1;
}

/* NaN if the entity did not exist. */
static double x_at(double moment, uint32_t id) {
    Runner runner = {{NAN}, {0}, 0};
    CHECK(nr_history_sample(history, moment, id, &runner, sizeof runner) >= 0);
    return runner.position[0];
}

static nr_history_stats stats(void) {
    nr_history_stats result;
    OK(nr_history_get_stats(history, &result, sizeof result));
    return result;
}

static void a_view_between_ticks_is_rewound_to_where_it_was_drawn(void) {
    const nr_schema no_input = {0};
    nr_input_sender sender;
    nr_input_queue queue;
    nr_input_info info;
    nr_packet packet;
    create(0);
    for (int64_t tick = 90; tick < 110; tick++) record(tick, 7, 10.0 * (double)tick / 60);
    OK(nr_input_sender_create(no_input, NULL, &sender));
    OK(nr_input_queue_create(no_input, NULL, &queue));
    OK(nr_packet_create(64, &packet));
    OK(nr_input_sender_sample_at(sender, 0, 110, NULL, 0, 100.5, NULL, 0));
    OK(nr_input_sender_write(sender, packet));
    OK(nr_input_queue_start(queue, 0, 109));
    OK(nr_input_queue_read(queue, 0, packet));
    OK(nr_input_queue_take(queue, 0.016, 110, NULL, 0, &info, sizeof info));
    CHECK_NEAR(x_at(info.view_moment, 7), 16.75, 1e-5);
    CHECK_EQ(hit_at(info.view_moment, 16.75, 0), 7);
    CHECK_EQ(hit_at(info.view_moment, 16.75 + 10.0 / 120, 0), -1);
    OK(nr_input_sender_destroy(sender));
    OK(nr_input_queue_destroy(queue));
    OK(nr_packet_destroy(packet));
}

static void the_curve_is_the_one_that_an_interpolator_draws(void) {
    nr_interpolator interpolator;
    int compared = 0;
    create(1);
    OK(nr_interpolator_create(schema, NULL, &interpolator));
    for (int64_t tick = 0; tick < 300; tick++) {
        const double now = (double)tick / 60, turn = now * 25;
        const uint32_t id = 3;
        /* A tight circle, so the curve bulges well outside the recorded points. */
        Runner drawn,
            sent = {{(float)cos(turn), (float)sin(turn)}, {(float)(-25 * sin(turn)), (float)(25 * cos(turn))}, 0};
        double view;
        if (tick % 3 == 0) {
            OK(nr_interpolator_push(interpolator, now, tick, id, &sent, sizeof sent));
            OK(nr_history_record(history, tick, &id, &sent, sizeof sent, 1));
        }
        OK(nr_interpolator_advance(interpolator, now + 0.004, &view, NULL));
        if (nr_interpolator_sample(interpolator, now + 0.004, id, &drawn, sizeof drawn) != NR_OK) continue;
        if (view > (double)(tick - tick % 3)) continue;
        CHECK_NEAR(x_at(view, id), drawn.position[0], 1e-4);
        CHECK_EQ(hit_at(view, drawn.position[0], drawn.position[1]), id);
        compared++;
    }
    CHECK(compared > 250);
    OK(nr_interpolator_destroy(interpolator));
}

static void a_curve_that_overshoots_both_its_ends_can_be_hit(void) {
    const Runner rising = {{0}, {0, 60}, 0}, falling = {{0}, {0, -60}, 0};
    const uint32_t id = 1;
    create(1);
    OK(nr_history_record(history, 0, &id, &rising, sizeof rising, 1));
    OK(nr_history_record(history, 12, &id, &falling, sizeof falling, 1));
    CHECK_EQ(hit_at(6, 0, 3), id);
}

static void a_rest_does_not_smear_into_the_next_move(void) {
    create(0);
    record(0, 1, 5);
    for (int64_t tick = 3; tick <= 600; tick += 3) record_nothing(tick);
    record(603, 1, 8);
    CHECK(x_at(560, 1) == 5 && x_at(600, 1) == 5 && x_at(601, 1) == 6 && x_at(603, 1) == 8 && x_at(700, 1) == 8);
    CHECK_EQ(hit_at(560, 5, 0), 1);
}

static void nothing_is_hit_along_a_teleport(void) {
    for (int order = 0; order < 2; order++) {
        const Runner there = {{100}, {0}, 3};
        create(0);
        record(0, 1, 0);
        if (order == 0) record(3, 1, 100);
        OK(nr_history_teleport(history, 3, 1, &there, sizeof there));
        if (order == 1) record(3, 1, 100);
        record(6, 1, 103);
        CHECK(x_at(1.5, 1) == 0 && x_at(2.99, 1) == 0 && x_at(3, 1) == 100 && x_at(4, 1) == 101);
        CHECK(hit_at(1.5, 50, 0) == -1 && hit_at(1.5, 0, 0) == 1);
    }
}

static void an_entity_is_hit_only_while_it_lived_and_its_id_can_return(void) {
    create(0);
    record_nothing(7);
    record(10, 7, 47);
    record(13, 7, 50);
    OK(nr_history_despawn(history, 13, 7));
    CHECK_ERROR(nr_history_despawn(history, 14, 7), NR_ERROR_NOT_FOUND, "entity 7");
    record(16, 7, -20);
    CHECK(isnan(x_at(9.99, 7)) && hit_at(9.99, 47, 0) == -1);
    CHECK(x_at(12, 7) == 49 && hit_at(12, 49, 0) == 7);
    CHECK(isnan(x_at(13, 7)) && isnan(x_at(15.99, 7)) && hit_at(14, 50, 0) == -1);
    CHECK(x_at(16, 7) == -20);
}

static void an_entitys_own_shapes_are_rewound_and_end_with_it(void) {
    const nr_shape tall = {sizeof tall, NR_SHAPE_CAPSULE, .radius = 0.5, .half_segment = {0, 2, 0}};
    create(0);
    OK(nr_history_set_shapes(history, 1, 4, &tall, 1));
    record(3, 4, 0);
    OK(nr_history_set_shapes(history, 5, 4, NULL, 0));
    OK(nr_history_set_shapes(history, 7, 4, &tall, 1));
    OK(nr_history_despawn(history, 8, 4));
    record(9, 4, 0);
    CHECK(hit_at(2, 0, 2) == -1 && hit_at(4.9, 0, 2) == 4 && hit_at(5, 0, 0) == -1 && hit_at(7.5, 0, 2) == 4);
    CHECK(hit_at(9, 0, 2) == -1 && hit_at(9, 0, 0) == 4);
    OK(nr_history_set_shapes(history, 9, 555, &tall, 1));
    record_nothing(69);
    CHECK_EQ(stats().entities, 1);
}

static void memory_follows_what_moves(void) {
    enum { ENTITIES = 200 };
    static uint32_t ids[ENTITIES];
    static Runner runners[ENTITIES];
    create(0);
    for (uint32_t i = 0; i < ENTITIES; i++) ids[i] = i;
    for (int64_t tick = 0; tick <= 600; tick += 3) {
        runners[0].position[0] = (float)tick;
        OK(nr_history_record(history, tick, ids, runners, sizeof *runners, ENTITIES));
        record(tick, 1000 + (uint32_t)tick, 0);
        OK(nr_history_despawn(history, tick, 1000 + (uint32_t)tick));
    }
    CHECK(stats().oldest_tick == 540 && stats().newest_tick == 600);
    CHECK_EQ(stats().entities, ENTITIES + 20);
    CHECK_EQ(stats().records, ENTITIES + 20 + 20);
    CHECK_NEAR(x_at(0, 0), 540, 0);
}

static void a_despawn_that_is_far_ahead_holds_back_nothing_else(void) {
    create(0);
    record(0, 1, 5);
    OK(nr_history_despawn(history, 100000, 1));
    for (int64_t tick = 0; tick <= 600; tick += 3) {
        record(tick, 2, (double)tick);
        record(tick, 1000 + (uint32_t)tick, 0);
        OK(nr_history_despawn(history, tick, 1000 + (uint32_t)tick));
    }
    CHECK_EQ(stats().entities, 2 + 20);
    CHECK_EQ(stats().records, 2 + 21 + 20);
    CHECK_NEAR(x_at(600, 1), 5, 0);
    record_nothing(100060);
    CHECK(stats().entities == 1 && stats().records == 1);
}

/* Against a plain table of every entity at every recorded tick. */
static void random_lives_match_a_table(void) {
    enum { IDS = 6, STEPS = 300, GAP = 4 };
    static double xs[STEPS][IDS];
    static int jumped[STEPS][IDS];
    uint64_t seed = 5;
    for (int run = 0; run < (brief() ? 1 : 20); run++) {
        create(0);
        for (int step = 0; step < STEPS; step++) {
            record_nothing(step * GAP);
            for (uint32_t id = 0; id < IDS; id++) {
                const double before = step ? xs[step - 1][id] : NAN;
                const uint32_t roll = random_bits(&seed) % (8u << id % 4);
                const Runner next = {{(float)(random_bits(&seed) % 1000 * 4), (float)id}, {0}, 0};
                const int dies = !isnan(before) && roll < 2, moves = roll >= 1 && roll < 6;
                if (dies) OK(nr_history_despawn(history, step * GAP, id));
                if (moves && roll != 2) OK(nr_history_record(history, step * GAP, &id, &next, sizeof next, 1));
                if (roll == 2) OK(nr_history_teleport(history, step * GAP, id, &next, sizeof next));
                xs[step][id] = moves ? next.position[0] : dies ? NAN : before;
                jumped[step][id] = dies || roll == 2;
            }
            const int tick = step * GAP - 1 - (int)(random_bits(&seed) % 60), from = tick / GAP;
            size_t alive = 0, count;
            for (uint32_t id = 0; id < IDS && tick >= 0; id++) {
                const double start = xs[from][id], end = jumped[from + 1][id] ? start : xs[from + 1][id];
                const double x = start + (end - start) * (tick % GAP) / GAP;
                CHECK(isnan(x) ? isnan(x_at(tick, id)) : x_at(tick, id) == x && hit_at(tick, x, id) == id);
                alive += !isnan(x);
            }
            Runner all[IDS];
            uint32_t ids[IDS];
            OK(nr_history_sample_all(history, tick, ids, all, sizeof *all, IDS, &count));
            CHECK_EQ(count, alive);
            for (size_t i = 0; i < count; i++) CHECK_NEAR(all[i].position[0], x_at(tick, ids[i]), 0);
        }
    }
}

static void bad_calls_are_named_and_change_nothing(void) {
    const int32_t invalid = NR_ERROR_INVALID_ARGUMENT;
    const uint32_t ids[] = {1, 2};
    Runner runners[] = {{{9}, {0}, 0}, {{NAN}, {0}, 0}};
    size_t count;
    create(0);
    record(10, 1, 1);
    record(10, 2, 2);
    CHECK_ERROR(nr_history_record(history, 11, ids, runners, sizeof *runners, 2), invalid, "entity 2");
    CHECK_ERROR(nr_history_record(history, 9, ids, runners, sizeof *runners, 1), invalid, "tick is 9");
    CHECK_ERROR(nr_history_record(history, INT64_MAX, ids, runners, sizeof *runners, 1), invalid, "tick");
    CHECK_ERROR(nr_history_record(history, 11, NULL, runners, sizeof *runners, 1), invalid, "ids is null");
    CHECK_ERROR(nr_history_record(history, 11, ids, runners, 4, 1), invalid, "stride");
    CHECK_ERROR(nr_history_teleport(history, 11, 1, runners, 4), invalid, "4 bytes");
    CHECK_ERROR(nr_history_despawn(history, 9, 1), invalid, "at 10");
    CHECK_ERROR(nr_history_sample(history, NAN, 1, runners, sizeof *runners), invalid, "moment");
    CHECK_STATUS(nr_history_sample_all(history, 10, NULL, runners, sizeof *runners, 1, &count), NR_ERROR_BUFFER_TOO_SMALL);
    CHECK(count == 2 && runners[0].position[0] == 9);
    OK(nr_history_despawn(history, 20, 2));
    runners[1] = runners[0];
    CHECK_ERROR(nr_history_record(history, 11, ids, runners, sizeof *runners, 2), invalid, "at 20");
    CHECK(stats().newest_tick == 10 && x_at(11, 1) == 1);

    nr_history other;
    nr_history_config config;
    OK(nr_history_config_init(&config, sizeof config));
    config.duration_s = 61;
    CHECK_ERROR(nr_history_create(schema, &config, &other), invalid, "duration_s");
    config.duration_s = 1;
    config.position_field = "place";
    CHECK_ERROR(nr_history_create(schema, &config, &other), NR_ERROR_NOT_FOUND, "place");
    config.position_field = "ammo";
    CHECK_ERROR(nr_history_create(schema, &config, &other), invalid, "ammo");
    config.position_field = NULL;
    config.rotation_field = "ammo";
    CHECK_ERROR(nr_history_create(schema, &config, &other), invalid, "not a quaternion");
    config.position_field = config.rotation_field = "";
    OK(nr_history_create(schema, &config, &other));
    CHECK_ERROR(nr_history_set_default_shapes(other, &(nr_shape){.struct_size = sizeof(nr_shape)}, 1),
                NR_ERROR_INVALID_STATE, "position");
    OK(nr_history_destroy(other));
    CHECK_STATUS(nr_history_despawn(other, 0, 0), NR_ERROR_INVALID_HANDLE);
}

static void a_teleport_between_records_leaves_the_others_curves_alone(void) {
    const Runner far = {{99}, {0}, 0};
    create(0);
    record(99, 7, 0);
    OK(nr_history_teleport(history, 101, 8, &far, sizeof far));
    record(102, 7, 3);
    record(102, 8, 100);
    CHECK_NEAR(x_at(100.5, 7), 1.5, 1e-6);
    CHECK_NEAR(x_at(101.5, 8), 99.5, 1e-6);
}

static void a_count_can_be_asked_for_with_no_stride(void) {
    size_t count;
    create(0);
    OK(nr_history_sample_all(history, 0, NULL, NULL, 0, 0, &count));
    record(0, 7, 0);
    CHECK_STATUS(nr_history_sample_all(history, 0, NULL, NULL, 0, 0, &count), NR_ERROR_BUFFER_TOO_SMALL);
    CHECK_EQ(count, 1);
}

int main(void) {
    RUN(a_view_between_ticks_is_rewound_to_where_it_was_drawn);
    RUN(the_curve_is_the_one_that_an_interpolator_draws);
    RUN(a_curve_that_overshoots_both_its_ends_can_be_hit);
    RUN(a_rest_does_not_smear_into_the_next_move);
    RUN(nothing_is_hit_along_a_teleport);
    RUN(an_entity_is_hit_only_while_it_lived_and_its_id_can_return);
    RUN(an_entitys_own_shapes_are_rewound_and_end_with_it);
    RUN(memory_follows_what_moves);
    RUN(a_despawn_that_is_far_ahead_holds_back_nothing_else);
    RUN(random_lives_match_a_table);
    RUN(bad_calls_are_named_and_change_nothing);
    RUN(a_teleport_between_records_leaves_the_others_curves_alone);
    RUN(a_count_can_be_asked_for_with_no_stride);
    nr_history_destroy(history);
    nr_schema_destroy(schema);
    return finish("history");
}
