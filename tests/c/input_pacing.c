/* The client's paced clock and the server's watch on it, over simulated links. */
#include "support/input_rig.h"

static const uint32_t POLICIES[] = {NR_MISSING_REPEAT, NR_MISSING_WAIT};

static InputRig settled(uint32_t missing) {
    InputRig rig = rig_create(queue_config(missing, 60), 1000, 0.04);
    rig_run(&rig, 4);
    return rig;
}

/* Over a second, every tick has its input, and the client is at most `ahead_s` ahead of the reports. */
static void check_in_step(InputRig *rig, double ahead_s) {
    uint64_t missing = rig_queue_stats(rig).missing;
    rig_run(rig, 1);
    CHECK_EQ(rig->taken, rig->tick_rate);
    CHECK_EQ(rig_queue_stats(rig).missing, missing);
    CHECK_AT_MOST(rig_sender_stats(rig).ahead_s, ahead_s);
    CHECK(!rig_queue_stats(rig).fast_clock);
}

static void settles_from_any_tick_time_and_rate(void) {
    const int64_t ticks[] = {0, 65500, -70000, ((int64_t)1 << 32) - 100, (int64_t)1 << 46};
    const double rates[] = {20, 60, 128, 1000, 60};
    for (size_t i = 0; i < COUNT(ticks); i++) {
        if (brief() && rates[i] > 128) continue;
        InputRig rig = rig_create(queue_config(POLICIES[i % 2], rates[i]), ticks[i], 0.1);
        rig.client_origin = 1.8e9;
        rig_run(&rig, 4);
        check_in_step(&rig, 0.215 + 4 / rates[i]);
        rig_destroy(&rig);
    }
}

static void a_steady_link_gets_a_steady_clock(void) {
    InputRig rig = settled(NR_MISSING_REPEAT);
    for (int frame = 0; frame < 600; frame++) {
        double before = rig.made.moment;
        rig_run(&rig, 1.0 / 60);
        CHECK_NEAR(rig.made.moment - before, 1, 1e-6);
    }
    rig_destroy(&rig);
}

static void a_start_with_the_round_trip_misses_nothing(void) {
    InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 500, 0.15);
    OK(nr_input_sender_start(rig.sender, 0, 500 - 9, 0.3));
    rig_run(&rig, 5);
    CHECK(rig_queue_stats(&rig).taken > 280);
    CHECK_EQ(rig_queue_stats(&rig).missing, 0);
    rig_destroy(&rig);
}

static void follows_a_change_of_route_both_ways(void) {
    InputRig rig = settled(NR_MISSING_REPEAT);
    rig_run(&rig, 10);
    rig_set_links(&rig, 0.14, 0, 0);
    rig_run(&rig, 2.5);
    check_in_step(&rig, 0.38);
    rig_set_links(&rig, 0.04, 0, 0);
    rig_run(&rig, 3);
    check_in_step(&rig, 0.17);
    rig_destroy(&rig);
}

static void jitter_and_loss_buy_headroom(void) {
    InputRig rig = settled(NR_MISSING_REPEAT);
    double calm_s = rig_sender_stats(&rig).headroom_s;
    rig_set_links(&rig, 0.04, 0.04, 0.1);
    rig_run(&rig, 10);
    rig_run(&rig, 20);
    CHECK_AT_MOST(rig.filled, 0.02 * rig.taken);
    CHECK(rig_sender_stats(&rig).headroom_s > calm_s + 0.02);
    CHECK_AT_MOST(rig_sender_stats(&rig).headroom_s, 0.1);
    rig_destroy(&rig);
}

static void follows_a_drifting_clock(void) {
    for (int sign = -1; sign <= 1; sign += 2) {
        InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 0, 0.04);
        rig.client_speed = 1 + sign * 0.002;
        rig_run(&rig, 3);
        rig_run(&rig, brief() ? 20 : 120);
        CHECK_EQ(rig.filled, 0);
        check_in_step(&rig, 0.17);
        rig_destroy(&rig);
    }
}

static void recovers_from_an_outage_and_from_a_stall_of_either_side(void) {
    const double lengths_s[] = {0.7, 2.2, 30};
    for (size_t run = 0; run < 3 * 2 * COUNT(lengths_s); run += brief() ? 7 : 1) {
        InputRig rig = settled(POLICIES[run % 2]);
        int *faults[] = {&rig.is_connected, &rig.client_runs, &rig.server_runs}, *works = faults[run / 2 % 3];
        *works = 0;
        rig_run(&rig, lengths_s[run / 6]);
        *works = 1;
        rig_run(&rig, 5);
        CHECK_AT_MOST(rig.most_ticks_in_a_frame, 181);
        check_in_step(&rig, 0.2);
        rig_destroy(&rig);
    }
}

static void control_returns_within_a_second_of_an_outage(void) {
    InputRig rig = settled(NR_MISSING_REPEAT);
    rig.is_connected = 0;
    rig_run(&rig, 30);
    CHECK_NEAR(rig_sender_stats(&rig).held_s, 28, 0.3);
    rig.is_connected = 1;
    rig_run(&rig, 0.5);
    check_in_step(&rig, 0.2);
    CHECK(rig_sender_stats(&rig).skipped_ticks > 1000);
    rig_destroy(&rig);
}

static void recovers_from_a_jump_of_either_clock(void) {
    const int64_t jumps[] = {30, 120, 40000, 65536, (int64_t)1 << 33};
    for (size_t run = 0; run < 2 * 3 * COUNT(jumps); run += brief() ? 7 : 1) {
        InputRig rig = settled(POLICIES[run % 2]);
        int64_t jump = jumps[run / 6];
        if (run / 2 % 3 == 0) rig.server_tick += jump;
        if (run / 2 % 3 == 1) rig.server_origin += (double)jump / 60;
        if (run / 2 % 3 == 2) rig.client_origin += (double)jump / 60;
        rig.ticks_may_alias = jump % 65536 == 0;
        rig_run(&rig, 5);
        rig.ticks_may_alias = 0;
        check_in_step(&rig, 0.2);
        rig_destroy(&rig);
    }
}

static void a_slightly_fast_clock_is_flagged_soon_and_gains_nothing(void) {
    for (size_t i = 0; i < COUNT(POLICIES); i++) {
        InputRig rig = rig_create(queue_config(POLICIES[i], 60), 0, 0.04);
        rig.client_speed = 1.1;
        rig_run(&rig, 19);
        CHECK(rig_queue_stats(&rig).fast_clock);
        CHECK_AT_MOST(rig.taken + rig.filled, 19 * 60);
        rig_destroy(&rig);
    }
}

static void fast_ticks_under_an_honest_stamp_are_flagged_too(void) {
    InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 0, 0);
    nr_input_info info;
    for (int64_t tick = 1; tick <= 30 * 60; tick++) {
        rig_make(&rig, tick + tick / 10, (Controls){0}, 0);
        CHECK(rig_deliver(&rig) >= 0);
        rig_take(&rig, tick, &info);
    }
    CHECK(rig_queue_stats(&rig).fast_clock);
    CHECK(rig_queue_stats(&rig).too_early > 0);
    rig_destroy(&rig);
}

static void a_slow_start_and_repeated_stalls_are_not_a_cheat(void) {
    InputRig rig = rig_create(queue_config(NR_MISSING_WAIT, 60), 0, 1.2);
    for (int step = 0; step < 24; step++) {
        rig_set_links(&rig, 1.22 - step * 0.05, 0, 0);
        rig_run(&rig, 0.5);
        CHECK(!rig_queue_stats(&rig).fast_clock);
    }
    for (int step = 0; step < 20; step++) {
        rig.is_connected = step % 2;
        rig_run(&rig, 1 + step % 3);
        CHECK(!rig_queue_stats(&rig).fast_clock);
    }
    rig_destroy(&rig);
}

static void a_sender_with_no_schema_is_a_paced_clock(void) {
    InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 0, 0);
    nr_schema none = {0};
    nr_input_info info = {0};
    OK(nr_input_sender_destroy(rig.sender));
    OK(nr_input_queue_destroy(rig.queue));
    OK(nr_input_sender_create(none, NULL, &rig.sender));
    OK(nr_input_queue_create(none, NULL, &rig.queue));
    OK(nr_input_queue_start(rig.queue, 0, 0));
    OK(nr_input_sender_start(rig.sender, 0, 0, 0.5));
    for (int64_t tick = 1; tick <= 300; tick++) {
        rig.now = (double)tick / 60;
        OK(nr_input_sender_sample(rig.sender, rig.now, NULL, 0, (double)tick - 5.5, &rig.made, sizeof rig.made));
        CHECK(rig_deliver(&rig) >= 0);
        OK(nr_input_queue_take(rig.queue, rig.now, tick, NULL, 0, &info, sizeof info));
        rig_report(&rig);
    }
    CHECK(info.real);
    CHECK_NEAR(rig.made.moment, 301.5, 1);
    CHECK_NEAR(info.view_moment, 293.5, 1);
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 9, &info, 4, 0, NULL, 0), NR_ERROR_INVALID_ARGUMENT, "size");
    rig_destroy(&rig);
}

static void the_clock_comes_back_from_its_limit_after_a_server_froze(void) {
    InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 0, 0.03);
    rig.client_speed = 1.05;
    rig_run(&rig, 10);
    rig.server_runs = 0;
    rig_run(&rig, 3);
    rig.server_runs = 1;
    rig_run(&rig, 4);
    CHECK_AT_MOST(rig_queue_stats(&rig).buffered, 15);
    rig_destroy(&rig);
}

static void a_new_match_survives_the_old_ones_reports_and_an_unstarted_sender(void) {
    for (int is_told = 0; is_told < 2; is_told++) {
        InputRig rig = rig_create(queue_config(NR_MISSING_REPEAT, 60), 36000, 0.1);
        rig_run(&rig, 3);
        /* Reports of the old match are still on their way. */
        OK(nr_input_queue_start(rig.queue, rig.now, rig.server_tick = 0));
        if (is_told) OK(nr_input_sender_start(rig.sender, rig.now, 0, 0.2));
        rig.ticks_may_alias = 1, rig.last_taken = INT64_MIN;
        for (int frame = 0; frame < 180; frame++) {
            if (frame == 0 || !is_told) rig.made.moment = -1e15;
            rig_run(&rig, 1.0 / 60);
        }
        rig_run(&rig, 2);
        CHECK_EQ(rig.taken, 120);
        CHECK_EQ(rig_sender_stats(&rig).server_restarts, !is_told);
        rig_destroy(&rig);
    }
}

static void a_waiting_queue_takes_a_first_block_that_begins_beyond_its_reach(void) {
    nr_input_queue_config config = queue_config(NR_MISSING_WAIT, 60);
    config.max_ahead_s = 0.5;
    InputRig rig = rig_create(config, 0, 0.02);
    nr_link_config lossy;
    OK(nr_link_config_init(&lossy, sizeof lossy));
    lossy.loss = 1;
    OK(nr_link_configure(rig.up, &lossy));
    rig_run(&rig, 2.5);
    rig_set_links(&rig, 0.02, 0, 0);
    rig_run(&rig, 8);
    rig_run(&rig, 2);
    CHECK_NEAR(rig.taken, 120, 2);
    rig_destroy(&rig);
}

int main(void) {
    RUN(settles_from_any_tick_time_and_rate);
    RUN(a_steady_link_gets_a_steady_clock);
    RUN(a_start_with_the_round_trip_misses_nothing);
    RUN(follows_a_change_of_route_both_ways);
    RUN(jitter_and_loss_buy_headroom);
    RUN(follows_a_drifting_clock);
    RUN(recovers_from_an_outage_and_from_a_stall_of_either_side);
    RUN(control_returns_within_a_second_of_an_outage);
    RUN(recovers_from_a_jump_of_either_clock);
    RUN(a_slightly_fast_clock_is_flagged_soon_and_gains_nothing);
    RUN(fast_ticks_under_an_honest_stamp_are_flagged_too);
    RUN(a_slow_start_and_repeated_stalls_are_not_a_cheat);
    RUN(a_sender_with_no_schema_is_a_paced_clock);
    RUN(the_clock_comes_back_from_its_limit_after_a_server_froze);
    RUN(a_new_match_survives_the_old_ones_reports_and_an_unstarted_sender);
    RUN(a_waiting_queue_takes_a_first_block_that_begins_beyond_its_reach);
    return finish("input_pacing");
}
