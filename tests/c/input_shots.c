/* Shots and sums, between an input sender and an input queue. */
#include "support/input_rig.h"

/* The rig's `stick` is the aim, `held` a jump, `fire` a shot, and `serial` the counts of a mouse. */
static InputRig armed(uint32_t missing) {
    const nr_field fields[] = {
        {NR_FIELD(Controls, stick, NR_KIND_F32), .precision = 0.25},
        {NR_FIELD(Controls, held, NR_KIND_BOOL), .input_role = NR_INPUT_ONE_SHOT},
        {NR_FIELD(Controls, fire, NR_KIND_U8), .input_role = NR_INPUT_SHOT, .max = 3},
        {NR_FIELD(Controls, serial, NR_KIND_U16), .input_role = NR_INPUT_SUM, .max = 100},
    };
    const nr_input_queue_config config = queue_config(missing, 60);
    InputRig rig = rig_create(config, 0, 0);
    OK(nr_schema_destroy(rig.schema));
    OK(nr_input_sender_destroy(rig.sender));
    OK(nr_input_queue_destroy(rig.queue));
    OK(nr_schema_create("controls", sizeof(Controls), fields, COUNT(fields), &rig.schema));
    OK(nr_input_sender_create(rig.schema, NULL, &rig.sender));
    OK(nr_input_queue_create(rig.schema, &config, &rig.queue));
    OK(nr_input_queue_start(rig.queue, 0, 0));
    return rig;
}

static int take_shot(InputRig *rig, Controls *shot, nr_input_info *info) {
    return MORE(nr_input_queue_take_shot(rig->queue, shot, sizeof *shot, info, sizeof *info));
}

static void expect_shot(InputRig *rig, int64_t tick, float aim, double view, int is_late) {
    Controls shot;
    nr_input_info info;
    CHECK(take_shot(rig, &shot, &info));
    CHECK(shot.fire && shot.stick == aim && info.real && !info.view_clamped);
    CHECK_EQ(info.tick, tick);
    CHECK_NEAR(info.view_moment, view, 0);
    CHECK_EQ(info.carried, is_late);
}

static int count_shots(InputRig *rig) {
    Controls shot;
    int count = 0;
    while (take_shot(rig, &shot, NULL)) count++;
    return count;
}

static void a_shot_keeps_its_aim_and_view_beside_a_jump(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    rig_make(&rig, 0, (Controls){0}, -5);
    rig_make(&rig, 0, (Controls){.stick = 1, .held = 1}, -4.75);
    rig_make(&rig, 0, (Controls){.stick = 2, .fire = 1}, -4.5);
    rig_make(&rig, 1, (Controls){.stick = 3}, -4);
    OK(rig_deliver(&rig));
    const Controls input = rig_take(&rig, 1, &info);
    CHECK(input.stick == 1 && input.held && input.fire && info.view_moment == -4.75);
    expect_shot(&rig, 1, 2, -4.5, 0);
    CHECK_EQ(count_shots(&rig), 0);
    CHECK(!rig_take(&rig, 2, &info).fire);
    CHECK_EQ(count_shots(&rig), 0);
    rig_destroy(&rig);
}

static void two_late_shots_are_two_and_movement_stays_new(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    for (int tick = 1; tick <= 5; tick++) {
        rig_make(&rig, tick, (Controls){.stick = (float)tick, .fire = tick % 2}, tick - 6.5);
        if (tick < 5) rig_take(&rig, tick, &info);
    }
    OK(rig_deliver(&rig));
    CHECK_EQ(count_shots(&rig), 0);
    CHECK(rig_take(&rig, 5, &info).stick == 5);
    CHECK_STATUS(rig_deliver(&rig), NR_DUPLICATE);
    expect_shot(&rig, 1, 1, -5.5, 1);
    expect_shot(&rig, 3, 3, -3.5, 1);
    expect_shot(&rig, 5, 5, -1.5, 0);
    rig_take(&rig, 6, &info);
    CHECK_EQ(count_shots(&rig), 0);
    rig_destroy(&rig);
}

static void shots_of_one_tick_take_turns_and_only_four_wait(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    rig_make(&rig, 0, (Controls){0}, 0);
    for (int i = 0; i < 6; i++) rig_make(&rig, 0, (Controls){.stick = (float)i, .fire = 1}, -i);
    CHECK_EQ(rig_sender_stats(&rig).dropped_shots, 2);
    rig_make(&rig, 1, (Controls){.stick = 9}, 0);
    rig_make(&rig, 4, (Controls){.stick = 9}, 0);
    OK(rig_deliver(&rig));
    for (int tick = 1; tick <= 4; tick++) {
        const Controls input = rig_take(&rig, tick, &info);
        CHECK(input.fire && input.stick == 9);
        expect_shot(&rig, tick, (float)tick + 1, -tick - 1, 0);
        CHECK_EQ(count_shots(&rig), 0);
    }
    rig_destroy(&rig);
}

static void no_client_gets_more_shots_than_ticks(void) {
    for (uint32_t missing = NR_MISSING_REPEAT; missing <= NR_MISSING_WAIT; missing++) {
        InputRig rig = armed(missing);
        Controls input;
        int shots = 0;
        /* It backdates its start, runs at twice the speed, and sends in bursts. */
        int64_t made = -20;
        while (made < 0) rig_make(&rig, made++, (Controls){.fire = 1}, 0);
        for (int64_t tick = 1; tick <= 100; tick++) {
            for (int i = 0; i < 2; i++) rig_make(&rig, made++, (Controls){.fire = 1}, 0);
            if (tick % 10 == 1) CHECK(rig_deliver(&rig) >= 0);
            rig.now = (double)tick / 60;
            while (MORE(nr_input_queue_take(rig.queue, rig.now, tick, &input, sizeof input, NULL, 0))) continue;
            shots += count_shots(&rig);
            CHECK_AT_MOST(shots, (double)tick);
        }
        CHECK(shots > 90);
        rig_destroy(&rig);
    }
}

static void a_shot_that_is_stale_or_left_untaken_is_dropped(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    rig_make(&rig, 1, (Controls){.fire = 1}, 0);
    rig_make(&rig, 41, (Controls){.fire = 1}, 0);
    rig_take(&rig, 40, &info);
    OK(rig_deliver(&rig));
    CHECK_EQ(rig_queue_stats(&rig).dropped_shots, 1);
    CHECK(rig_take(&rig, 41, &info).fire);
    rig_take(&rig, 42, &info);
    CHECK_EQ(count_shots(&rig), 0);
    CHECK_EQ(rig_queue_stats(&rig).dropped_shots, 2);
    rig_destroy(&rig);
}

static void a_sum_is_spread_over_a_frame_and_held_to_its_range(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    const int expected[] = {30, 10, 10, 10, 100, 100, 50, 0};
    rig_make(&rig, 0, (Controls){0}, 0);
    rig_make(&rig, 0, (Controls){.serial = 10, .held = 1}, 0);
    rig_make(&rig, 1, (Controls){.serial = 20}, 0);
    rig_make(&rig, 4, (Controls){.serial = 30}, 0);
    rig_make(&rig, 5, (Controls){.serial = 250}, 0);
    rig_make(&rig, 6, (Controls){0}, 0);
    rig_make(&rig, 7, (Controls){0}, 0);
    OK(rig_deliver(&rig));
    for (int tick = 1; tick <= 8; tick++) CHECK_EQ(rig_take(&rig, tick, &info).serial, expected[tick - 1]);
    rig_destroy(&rig);
}

static void a_sum_owes_at_most_a_thousand_ticks_of_its_range(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    int total = 0;
    rig_make(&rig, 0, (Controls){0}, 0);
    for (int i = 0; i < 3; i++) rig_make(&rig, 0, (Controls){.serial = 60000}, 0);
    for (int tick = 1; tick <= 1100; tick++) {
        rig_make(&rig, tick, (Controls){0}, 0);
        OK(rig_deliver(&rig));
        total += rig_take(&rig, tick, &info).serial;
        rig_report(&rig);
    }
    CHECK_EQ(total, 1000 * 100);
    rig_destroy(&rig);
}

static void late_motion_comes_once_and_no_faster_than_its_range(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    nr_input_info info;
    for (int tick = 1; tick <= 4; tick++) rig_make(&rig, tick, (Controls){.serial = 40}, 0);
    CHECK_EQ(rig_take(&rig, 3, &info).serial, 0);
    OK(rig_deliver(&rig));
    CHECK_EQ(rig_take(&rig, 4, &info).serial, 100);
    CHECK(info.carried);
    CHECK_EQ(rig_take(&rig, 5, &info).serial, 60);
    CHECK_EQ(rig_take(&rig, 6, &info).serial, 0);
    CHECK(!info.carried);
    rig_destroy(&rig);
}

static void half_a_step_does_not_swing_to_and_fro(void) {
    const nr_field field = {NR_FIELD(Controls, stick, NR_KIND_F32), .precision = 0.1, .input_role = NR_INPUT_SUM};
    InputRig rig = {0};
    Controls made;
    OK(nr_schema_create("controls", sizeof made, &field, 1, &rig.schema));
    OK(nr_input_sender_create(rig.schema, NULL, &rig.sender));
    for (int tick = 1; tick <= 6; tick++) {
        rig_make(&rig, tick, (Controls){.stick = tick % 4 == 1 ? 0.05f : 0}, 0);
        OK(nr_input_sender_get_input(rig.sender, tick, &made, sizeof made));
        CHECK(made.stick == (tick == 5 ? 0.1f : 0));
    }
    OK(nr_input_sender_destroy(rig.sender));
    OK(nr_schema_destroy(rig.schema));
}

static void a_total_that_is_no_number_is_refused(void) {
    InputRig rig = armed(NR_MISSING_REPEAT);
    uint8_t ones[40];
    memset(ones, 0xff, sizeof ones);
    OK(nr_packet_set_bytes(rig.packet, ones, sizeof ones));
    CHECK_ERROR(nr_input_queue_read(rig.queue, 0, rig.packet), NR_ERROR_BAD_PACKET, "total");
    rig_destroy(&rig);
}

static void misuse_is_named(void) {
    const struct {
        nr_field field;
        const char *words;
    } cases[] = {
        {{NR_FIELD(Controls, stick, NR_KIND_F32), .input_role = NR_INPUT_SHOT}, "a bool or an integer"},
        {{NR_FIELD(Controls, held, NR_KIND_BOOL), .input_role = NR_INPUT_SUM}, "add up"},
        {{NR_FIELD(Controls, fire, NR_KIND_U8), .input_role = NR_INPUT_SHOT, .min = 1, .max = 2}, "include 0"},
        {{NR_FIELD(Controls, stick, NR_KIND_F32), .input_role = NR_INPUT_SUM, .scope = NR_SCOPE_LOCAL}, "local"},
    };
    nr_schema schema;
    Controls shot;
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_ERROR(nr_schema_create("controls", sizeof shot, &cases[i].field, 1, &schema), NR_ERROR_INVALID_ARGUMENT,
                    cases[i].words);
    }
    InputRig plain = rig_create(queue_config(NR_MISSING_REPEAT, 60), 0, 0), rig = armed(NR_MISSING_REPEAT);
    CHECK_ERROR(nr_input_queue_take_shot(plain.queue, &shot, sizeof shot, NULL, 0), NR_ERROR_INVALID_STATE,
                "NR_INPUT_SHOT");
    CHECK_ERROR(nr_input_queue_take_shot(rig.queue, &shot, 1, NULL, 0), NR_ERROR_INVALID_ARGUMENT, "input");
    rig_destroy(&plain);
    rig_destroy(&rig);
}

int main(void) {
    RUN(a_shot_keeps_its_aim_and_view_beside_a_jump);
    RUN(two_late_shots_are_two_and_movement_stays_new);
    RUN(shots_of_one_tick_take_turns_and_only_four_wait);
    RUN(no_client_gets_more_shots_than_ticks);
    RUN(a_shot_that_is_stale_or_left_untaken_is_dropped);
    RUN(a_sum_is_spread_over_a_frame_and_held_to_its_range);
    RUN(a_sum_owes_at_most_a_thousand_ticks_of_its_range);
    RUN(late_motion_comes_once_and_no_faster_than_its_range);
    RUN(half_a_step_does_not_swing_to_and_fro);
    RUN(a_total_that_is_no_number_is_refused);
    RUN(misuse_is_named);
    return finish("input_shots");
}
