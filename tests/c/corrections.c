/* The Predictor's correction log and self-test, on a game with faults planted in it. */
#include "support/runner.h"

typedef struct {
    float position[2], heat[3];
    uint8_t bag[8];
    /* Last, so that a schema can leave it out. */
    int32_t cooldown;
} Player;

enum { WITHOUT_COOLDOWN = 3, WHOLE = 4, FIRST_DASH = 20 };

/* If `user` is not null, it is a wall clock that the step wrongly reads from tick 30 on. */
static int32_t step(void *state, const void *input, const nr_step_info *info, void *user) {
    Player *player = state;
    (void)input;
    player->position[0] += 1;
    if (info->tick >= FIRST_DASH && player->cooldown-- == 0) player->position[1] += 10, player->cooldown = 50;
    if (user && info->tick >= 30) player->heat[2] = (float)++*(int *)user;
    return 0;
}

static nr_predictor create(size_t field_count, uint32_t max_corrections, uint32_t self_test_inputs) {
    const nr_field fields[] = {
        {NR_FIELD(Player, position, NR_KIND_VEC2), .tolerance = 0.1},
        {NR_FIELD(Player, heat, NR_KIND_F32), .count = 3},
        {NR_FIELD(Player, bag, NR_KIND_BYTES), .count = 8},
        {NR_FIELD(Player, cooldown, NR_KIND_I32), .scope = NR_SCOPE_LOCAL},
    };
    nr_predictor_config config = runner_predictor_config();
    config.max_corrections = max_corrections;
    config.self_test_inputs = self_test_inputs;
    nr_schema schema;
    OK(nr_schema_create("player", sizeof(Player), fields, field_count, &schema));
    return runner_predictor(schema, &config);
}

static void run(nr_predictor predictor, int ticks, int *wall_clock) {
    const double input = 0;
    for (int tick = 1; tick <= ticks; tick++)
        OK(nr_predictor_predict(predictor, tick, &input, sizeof input, step, wall_clock));
}

static void reconcile(nr_predictor predictor, int64_t tick, Player server, uint32_t flags) {
    OK(nr_predictor_reconcile(predictor, tick, &server, sizeof server, flags, step, NULL, NULL));
}

static nr_correction next(nr_predictor predictor, uint32_t source, int64_t tick, const char *name, uint32_t index) {
    nr_correction correction;
    OK(nr_predictor_next_correction(predictor, &correction, sizeof correction));
    CHECK(!strcmp(correction.field_name, name));
    CHECK_EQ(correction.source, source);
    CHECK_EQ(correction.tick, tick);
    CHECK_EQ(correction.array_index, index);
    return correction;
}

static void check_empty_and_destroy(nr_predictor predictor) {
    nr_correction correction;
    CHECK_STATUS(nr_predictor_next_correction(predictor, &correction, sizeof correction), NR_EMPTY);
    OK(nr_predictor_destroy(predictor));
}

static void a_force_known_only_to_the_server_is_named(void) {
    const nr_predictor predictor = create(WHOLE, 8, 0);
    run(predictor, 10, NULL);
    reconcile(predictor, 4, (Player){.position = {4, 0.05f}}, 0);
    reconcile(predictor, 5, (Player){.position = {5, -2}}, 0);
    const nr_correction push = next(predictor, NR_CORRECTION_SERVER, 5, "position", 0);
    CHECK(push.field == 0 && push.components == 2 && push.had_input);
    CHECK(push.predicted[0] == 5 && push.predicted[1] == 0 && push.server[0] == 5 && push.server[1] == -2);

    reconcile(predictor, 6, (Player){{6, -2}, {0, 7, 0}, {0, 0, 0, 0, 0, 0, 9}, 0}, NR_RECONCILE_INPUT_MISSED);
    const nr_correction heat = next(predictor, NR_CORRECTION_SERVER, 6, "heat", 1);
    CHECK(heat.field == 1 && heat.components == 1 && heat.server[0] == 7 && !heat.had_input);
    CHECK(next(predictor, NR_CORRECTION_SERVER, 6, "bag", 6).server[0] == 9);
    check_empty_and_destroy(predictor);
}

static void a_full_log_keeps_its_oldest_entries_and_an_absent_one_keeps_none(void) {
    for (uint32_t room = 0; room <= 2; room += 2) {
        const nr_predictor predictor = create(WHOLE, room, 0);
        run(predictor, 10, NULL);
        for (int tick = 1; tick <= 5; tick++) reconcile(predictor, tick, (Player){0}, 0);
        CHECK_EQ(runner_predictor_stats(predictor).dropped_corrections, room ? 3 : 0);
        for (uint32_t tick = 1; tick <= room; tick++) next(predictor, NR_CORRECTION_SERVER, tick, "position", 0);
        check_empty_and_destroy(predictor);
    }
}

static void the_self_test_finds_state_left_out_of_the_schema(void) {
    for (uint32_t depth = 1; depth <= 8; depth *= 2) {
        const nr_predictor predictor = create(WITHOUT_COOLDOWN, 8, depth);
        Player player;
        run(predictor, 40, NULL);
        const nr_correction dash = next(predictor, NR_CORRECTION_SELF_TEST, FIRST_DASH, "position", 0);
        CHECK(dash.predicted[1] == 10 && dash.server[1] == 0);
        OK(nr_predictor_get_state(predictor, &player, sizeof player));
        CHECK(player.position[1] == 10 && player.cooldown == 30);
        CHECK_EQ(runner_predictor_stats(predictor).self_test_failures, 1);
        check_empty_and_destroy(predictor);
    }
}

static void the_self_test_finds_a_step_that_reads_the_wall_clock(void) {
    const nr_predictor predictor = create(WHOLE, 1, 4);
    int wall_clock = 0;
    run(predictor, 40, &wall_clock);
    next(predictor, NR_CORRECTION_SELF_TEST, 30, "heat", 2);
    check_empty_and_destroy(predictor);
}

static void the_self_test_passes_a_pure_step_even_among_corrections(void) {
    const nr_predictor predictor = create(WHOLE, 8, 16);
    const double input = 0;
    for (int tick = 1; tick <= 200; tick++) {
        OK(nr_predictor_predict(predictor, 3 * tick, &input, sizeof input, step, NULL));
        if (tick % 7 == 0) reconcile(predictor, 3 * tick - tick % 11, (Player){0}, 0);
    }
    CHECK_EQ(runner_predictor_stats(predictor).self_test_failures, 0);
    OK(nr_predictor_destroy(predictor));
}

int main(void) {
    RUN(a_force_known_only_to_the_server_is_named);
    RUN(a_full_log_keeps_its_oldest_entries_and_an_absent_one_keeps_none);
    RUN(the_self_test_finds_state_left_out_of_the_schema);
    RUN(the_self_test_finds_a_step_that_reads_the_wall_clock);
    RUN(the_self_test_passes_a_pure_step_even_among_corrections);
    return finish("corrections");
}
