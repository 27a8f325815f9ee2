/* Dead reckoning, with a runner whose input is its speed. Errors and callbacks are in entity_errors.c. */
#include "support/runner.h"

static nr_entity create(const nr_entity_config *config) { return runner_entity(runner_schema(0, 0), config); }

static double drawn(nr_entity entity) { return runner_state(entity, NR_ENTITY_DISPLAY).x; }

static double update(nr_entity entity, double now) {
    OK(nr_entity_update_remote(entity, now, runner_step, NULL, NULL));
    return drawn(entity);
}

static double drive(nr_entity entity, double now, double speed, Steps *steps) {
    OK(nr_entity_update_local(entity, now, &speed, sizeof speed, runner_step, NULL, steps));
    return drawn(entity);
}

static nr_entity_stats stats_of(nr_entity entity) {
    nr_entity_stats stats;
    OK(nr_entity_get_stats(entity, &stats, sizeof stats));
    return stats;
}

/* The owner runs at a steady speed and sends ten packets a second, which take 113 ms. */
static void check_steady(double origin_s, double tick_rate, double frame_rate, double speed) {
    nr_entity_config config = runner_entity_config();
    config.tick_rate = tick_rate;
    const nr_entity local = create(&config), remote = create(&config);
    double last_local = 0, last_remote = 0, next_sent_s = 0;
    for (int frame = 0; frame < 3 * frame_rate; frame++) {
        const double since_s = frame / frame_rate, now = origin_s + since_s;
        for (; next_sent_s + 0.113 <= since_s; next_sent_s += 0.1) {
            OK(runner_deliver(remote, now, next_sent_s, since_s - next_sent_s, next_sent_s * speed, speed, NULL));
        }
        const double local_x = drive(local, now, speed, NULL), remote_x = update(remote, now);
        if (since_s > 0.2) {
            CHECK_NEAR(local_x - last_local, speed / frame_rate, 5e-6);
            CHECK_NEAR(remote_x - last_remote, speed / frame_rate, 5e-6);
            CHECK_NEAR(remote_x, since_s * speed, 5e-6);
        }
        last_local = local_x, last_remote = remote_x;
    }
    OK(nr_entity_destroy(local));
    OK(nr_entity_destroy(remote));
}

static void motion_is_as_fine_after_long_uptime(void) {
    const double origins_s[] = {0, -500.004, 30 * 86400.0, 1.8e9};
    for (size_t i = 0; i < COUNT(origins_s); i++) check_steady(origins_s[i], 60, 60, 5);
}

static void motion_is_even_when_frame_and_tick_rates_differ(void) {
    check_steady(0, 30, 144, 6);
    check_steady(7.77, 128, 30, 6);
}

static void a_clock_of_whole_frames_runs_one_tick_a_frame(void) {
    const nr_entity entity = create(NULL);
    Steps steps = {0};
    for (int frame = 1; frame <= 600; frame++) {
        const double x = drive(entity, 1.8e9 + frame / 60.0, 6, &steps);
        CHECK_EQ(steps.first_runs, frame);
        CHECK(x == runner_state(entity, NR_ENTITY_SIMULATION).x && x == runner_state(entity, NR_ENTITY_PREVIOUS).x);
    }
    CHECK_EQ(steps.last.tick, 108000000600);
    OK(nr_entity_destroy(entity));
}

static void local_entities_share_a_send_time_whenever_they_began(void) {
    const nr_entity early = create(NULL), late = create(NULL);
    drive(early, 1.003, 1, NULL);
    drive(early, 1.21, 1, NULL);
    drive(late, 1.21, 1, NULL);
    CHECK_NEAR(stats_of(early).simulation_time_s, 73 / 60.0, 1e-12);
    CHECK_NEAR(stats_of(late).simulation_time_s, 73 / 60.0, 1e-12);
    OK(nr_entity_destroy(early));
    OK(nr_entity_destroy(late));
}

static void the_fraction_of_a_tick_in_the_latency_is_kept(void) {
    const nr_entity entity = create(NULL);
    OK(runner_deliver(entity, 5, 0, 0.107, 0, 10, NULL));
    CHECK_NEAR(update(entity, 5), 1.07, 1e-9);
    CHECK_NEAR(runner_state(entity, NR_ENTITY_SIMULATION).x, 70 / 60.0, 1e-9);
    OK(nr_entity_destroy(entity));
}

static void catching_up_is_bounded(void) {
    const nr_entity remote = create(NULL), local = create(NULL);
    Steps steps = {0};
    OK(runner_deliver(remote, 0, 0, 1e9, 0, 10, &steps));
    CHECK_EQ(steps.replays, 30);
    CHECK_NEAR(update(remote, 0), 5, 1e-9);
    CHECK_EQ(stats_of(remote).catch_ups_cut, 1);
    OK(nr_entity_update_remote(remote, 1e9, runner_step, NULL, &steps));
    CHECK_EQ(steps.first_runs, 60);

    steps.first_runs = 0;
    drive(local, 0, 1, NULL);
    drive(local, 1e9, 1, &steps);
    CHECK_EQ(steps.first_runs, 30);
    CHECK_EQ(stats_of(local).catch_ups_cut, 1);
    OK(nr_entity_destroy(remote));
    OK(nr_entity_destroy(local));
}

static void a_silent_peer_stops_at_the_limit_and_returns_without_a_jump(void) {
    nr_entity_config config = runner_entity_config();
    config.max_silence_s = 0.25;
    config.tick_rate = 30;
    const nr_entity entity = create(&config);
    OK(runner_deliver(entity, 0, 0, 0, 0, 10, NULL));
    for (int frame = 0; frame <= 300; frame++) CHECK_AT_MOST(update(entity, frame / 60.0), 2.5 + 1e-9);
    CHECK_NEAR(drawn(entity), 2.5, 1e-9);
    CHECK(stats_of(entity).silent);
    CHECK_EQ(stats_of(entity).silences, 1);

    OK(runner_deliver(entity, 301 / 60.0, 5, 0, 0.1, 0, NULL));
    for (int frame = 1; frame <= 6; frame++) CHECK_NEAR(update(entity, 5 + frame / 60.0), 2.5 - 0.4 * frame, 1e-9);
    CHECK(!stats_of(entity).silent);
    OK(nr_entity_destroy(entity));
}

static void smoothing_never_touches_the_simulation(void) {
    const nr_entity entity = create(NULL);
    const Runner start = {0};
    OK(nr_entity_set_state(entity, &start, sizeof start));
    update(entity, 0);
    OK(runner_deliver(entity, 0, 0, 0, 6, 60, NULL));
    CHECK(update(entity, 0) == 0);
    CHECK_NEAR(update(entity, 0.05), 6, 1e-9);
    CHECK_NEAR(runner_state(entity, NR_ENTITY_SIMULATION).x, 9, 1e-9);
    CHECK_NEAR(runner_state(entity, NR_ENTITY_PREVIOUS).x, 3, 1e-9);
    CHECK_NEAR(stats_of(entity).smoothing, 0.5, 1e-9);
    OK(nr_entity_destroy(entity));
}

static void prediction_and_smoothing_switch_apart_while_running(void) {
    const double expected[2][2] = {{10, 5}, {19, 11}};
    for (uint32_t prediction = 0; prediction < 2; prediction++) {
        for (int smoothing = 0; smoothing < 2; smoothing++) {
            const nr_entity entity = create(NULL);
            OK(runner_deliver(entity, 0, 0, 0, 0, 0, NULL));
            update(entity, 1);
            OK(nr_entity_set_prediction(entity, prediction));
            OK(nr_entity_set_smoothing(entity, smoothing * 0.1));
            OK(runner_deliver(entity, 1, 1, 0.1, 10, 60, NULL));
            CHECK_NEAR(update(entity, 1.05), expected[prediction][smoothing], 1e-9);
            OK(nr_entity_destroy(entity));
        }
    }
}

static void turning_prediction_off_stops_the_entity_where_it_is_drawn(void) {
    const nr_entity entity = create(NULL);
    OK(runner_deliver(entity, 0, 0, 0, 0, 10, NULL));
    const double x = update(entity, 0.123);
    OK(nr_entity_set_prediction(entity, 0));
    CHECK(update(entity, 0.5) == x);
    OK(nr_entity_set_prediction(entity, 1));
    CHECK(update(entity, 0.6) == x);
    CHECK_EQ(stats_of(entity).silences, 0);
    OK(runner_deliver(entity, 0.6, 1, 0, x, 10, NULL));
    CHECK_NEAR(update(entity, 0.8), x + 2, 1e-9);
    OK(nr_entity_destroy(entity));
}

static void old_and_repeated_packets_are_dropped(void) {
    const nr_entity entity = create(NULL);
    const int sent[] = {10, 12, 11, 12}, statuses[] = {NR_OK, NR_OK, NR_LATE, NR_DUPLICATE};
    double speed;
    for (int i = 0; i < 4; i++) CHECK_STATUS(runner_deliver(entity, 0, sent[i], 0, sent[i], i, NULL), statuses[i]);
    CHECK(runner_state(entity, NR_ENTITY_SIMULATION).x == 12);
    OK(nr_entity_get_input(entity, &speed, sizeof speed));
    CHECK(speed == 1);
    const nr_entity_stats stats = stats_of(entity);
    CHECK(stats.packets == 2 && stats.late_packets == 1 && stats.duplicate_packets == 1);
    OK(nr_entity_destroy(entity));
}

static void a_dropped_state_is_skipped_so_the_next_entity_can_be_read(void) {
    const nr_schema schema = runner_schema(0, 0);
    const nr_entity first = create(NULL), second = create(NULL);
    const Runner states[] = {{.x = 1}, {.x = 2}};
    const double speed = 0;
    nr_packet packet;
    OK(nr_packet_create(64, &packet));
    for (int i = 0; i < 2; i++) OK(nr_schema_write(schema, packet, NR_SCOPE_EVERYONE, &states[i], sizeof(Runner)));
    OK(runner_deliver(first, 0, 9, 0, 50, 0, NULL));
    CHECK_STATUS(nr_entity_read_packet(first, 0, packet, 8, 0, &speed, sizeof speed, runner_step, NULL, NULL), NR_LATE);
    OK(nr_entity_read_packet(second, 0, packet, 8, 0, &speed, sizeof speed, runner_step, NULL, NULL));
    CHECK(drawn(first) == 50 && drawn(second) == 2);
    OK(nr_packet_destroy(packet));
    OK(nr_entity_destroy(first));
    OK(nr_entity_destroy(second));
    OK(nr_schema_destroy(schema));
}

static void one_stamp_far_in_the_future_does_not_silence_the_sender(void) {
    const nr_entity entity = create(NULL);
    OK(runner_deliver(entity, 0, 1e9, 0, 0, 0, NULL));
    for (int i = 1; i <= 10; i++) {
        CHECK_STATUS(runner_deliver(entity, i / 8.0, i / 8.0, 0, i, 0, NULL), i < 5 ? NR_LATE : NR_OK);
    }
    CHECK_EQ(stats_of(entity).sender_restarts, 1);
    /* Stragglers, however late, are no restart. */
    CHECK_STATUS(runner_deliver(entity, 9, 1, 0, 0, 0, NULL), NR_LATE);
    for (int i = 1; i <= 5; i++) CHECK_STATUS(runner_deliver(entity, 9 + i, 1, 0, 0, 0, NULL), NR_LATE);
    OK(nr_entity_destroy(entity));
}

static void angles_are_smoothed_the_short_way(void) {
    const nr_entity entity = create(NULL);
    const Runner start = {.heading = 350};
    OK(nr_entity_set_state(entity, &start, sizeof start));
    OK(runner_deliver(entity, 0, 0, 0, 0, 0, NULL));
    update(entity, 0.05);
    CHECK_NEAR(runner_state(entity, NR_ENTITY_DISPLAY).heading, 355, 1e-3);
    OK(nr_entity_destroy(entity));
}

static void teleports_and_far_corrections_jump(void) {
    const nr_entity entity = runner_entity(runner_schema(0, 5), NULL);
    const Runner far = {.x = -300};
    const double speed = 2;
    OK(runner_deliver(entity, 0, 0, 0, 4, 0, NULL));
    CHECK(update(entity, 0) == 4);
    OK(runner_deliver(entity, 0.01, 1, 0, 200, 0, NULL));
    CHECK(update(entity, 0.01) == 200);
    OK(runner_deliver(entity, 0.02, 2, 0, 201, 0, NULL));
    OK(nr_entity_set_state(entity, &far, sizeof far));
    OK(nr_entity_set_input(entity, &speed, sizeof speed));
    CHECK(drawn(entity) == -300);
    CHECK_NEAR(update(entity, 0.07), -299.9, 1e-9);
    OK(nr_entity_destroy(entity));
}

static void ownership_can_change_hands(void) {
    const nr_entity entity = create(NULL);
    OK(runner_deliver(entity, 0, 0, 0, 10, 0, NULL));
    update(entity, 0.5);
    CHECK_NEAR(drive(entity, 1, 60, NULL), 11, 1e-9);
    CHECK_NEAR(update(entity, 2), 11, 1e-9);
    OK(runner_deliver(entity, 2, 1, 0, 13, 0, NULL));
    CHECK_NEAR(update(entity, 2.05), 12, 1e-9);
    OK(nr_entity_destroy(entity));
}

static void a_batch_draws_what_single_updates_draw(void) {
    nr_entity batch[3], single[3];
    struct {
        Runner runner;
        int own;
    } out[3] = {{.own = 7}, {.own = 7}, {.own = 7}};
    for (int i = 0; i < 3; i++) {
        OK(runner_deliver(batch[i] = create(NULL), 0, 0, 0.03 * i, i, 5, NULL));
        OK(runner_deliver(single[i] = create(NULL), 0, 0, 0.03 * i, i, 5, NULL));
    }
    OK(nr_entity_update_remote_batch(batch, 0.2, runner_step, NULL, NULL, out, sizeof(Runner), sizeof *out, 3));
    for (int i = 0; i < 3; i++) CHECK(out[i].runner.x == update(single[i], 0.2) && out[i].own == 7);

    OK(nr_entity_destroy(batch[1]));
    CHECK_ERROR(nr_entity_update_remote_batch(batch, 0.3, runner_step, NULL, NULL, out, sizeof(Runner), sizeof *out, 3),
                NR_ERROR_INVALID_HANDLE, "entities[1]");
    CHECK(out[0].runner.x == update(single[0], 0.3) && out[2].runner.x == update(single[2], 0.3));
    Steps steps = {.fail_at = 1};
    CHECK_ERROR(
        nr_entity_update_remote_batch(batch, 0.4, runner_step, NULL, &steps, out, sizeof(Runner), sizeof *out, 3),
        NR_ERROR_CALLBACK, "entities[0]");
    CHECK(drawn(batch[0]) == drawn(single[0]) && drawn(batch[2]) == drawn(single[2]));
    OK(nr_entity_update_remote_batch(NULL, 0.3, runner_step, NULL, NULL, NULL, sizeof(Runner), sizeof *out, 0));
    for (int i = 0; i < 3; i++) OK(nr_entity_destroy(single[i]));
    OK(nr_entity_destroy(batch[0]));
    OK(nr_entity_destroy(batch[2]));
}

int main(void) {
    RUN(motion_is_as_fine_after_long_uptime);
    RUN(motion_is_even_when_frame_and_tick_rates_differ);
    RUN(a_clock_of_whole_frames_runs_one_tick_a_frame);
    RUN(local_entities_share_a_send_time_whenever_they_began);
    RUN(the_fraction_of_a_tick_in_the_latency_is_kept);
    RUN(catching_up_is_bounded);
    RUN(a_silent_peer_stops_at_the_limit_and_returns_without_a_jump);
    RUN(smoothing_never_touches_the_simulation);
    RUN(prediction_and_smoothing_switch_apart_while_running);
    RUN(turning_prediction_off_stops_the_entity_where_it_is_drawn);
    RUN(old_and_repeated_packets_are_dropped);
    RUN(a_dropped_state_is_skipped_so_the_next_entity_can_be_read);
    RUN(one_stamp_far_in_the_future_does_not_silence_the_sender);
    RUN(angles_are_smoothed_the_short_way);
    RUN(teleports_and_far_corrections_jump);
    RUN(ownership_can_change_hands);
    RUN(a_batch_draws_what_single_updates_draw);
    return finish("entity");
}
