/* Which moment the Interpolator draws, as links and clocks misbehave. */
#include "support/playback_rig.h"

static void check_even(const PlaybackRig *rig, double share) {
    double move = rig->speed * rig->sender_speed / rig->frame_rate;
    CHECK_NEAR(rig->least_move, move, move * share);
    CHECK_NEAR(rig->most_move, move, move * share);
}

static void motion_is_as_even_after_long_uptime(void) {
    const double origins[] = {0, 30 * 86400.0, 1.8e9, -1e6};
    for (size_t i = 0; i < COUNT(origins); i++) {
        PlaybackRig rig = playback_create(playback_config());
        rig.local_origin = origins[i];
        rig.tick_origin = (int64_t)(origins[i] * 60);
        playback_run(&rig, 1);
        playback_run(&rig, 5);
        CHECK_NEAR(rig.least_move, 0.083333, 0.00001);
        CHECK_NEAR(rig.most_move, 0.083333, 0.00001);
        playback_destroy(&rig);
    }
}

static void motion_is_even_at_any_frame_and_send_rate(void) {
    const double frame_rates[] = {24, 30, 60, 75, 144, 240}, send_rates[] = {2, 10, 15, 30};
    for (size_t i = 0; i < COUNT(frame_rates) * COUNT(send_rates); i++) {
        nr_interpolator_config config = playback_config();
        config.tick_rate = 30;
        config.send_rate = send_rates[i % COUNT(send_rates)];
        PlaybackRig rig = playback_create(config);
        rig.frame_rate = frame_rates[i / COUNT(send_rates)], rig.speed = 6;
        playback_run(&rig, 2.5);
        playback_run(&rig, brief() ? 1 : 10);
        check_even(&rig, 1e-4);
        CHECK_AT_MOST(rig.lag_s, 0.02 + 1 / config.send_rate + 0.007);
        playback_destroy(&rig);
    }
}

static void a_wrong_send_rate_is_only_a_first_guess(void) {
    const int ticks_per_snapshot[] = {1, 12, 60};
    for (size_t i = 0; i < COUNT(ticks_per_snapshot); i++) {
        PlaybackRig rig = playback_create(playback_config());
        rig.ticks_per_snapshot = ticks_per_snapshot[i];
        playback_run(&rig, 10);
        playback_run(&rig, 5);
        check_even(&rig, 1e-4);
        CHECK_NEAR(interpolator_stats(rig.interpolator).send_interval_s, ticks_per_snapshot[i] / 60.0, 1e-9);
        CHECK_AT_MOST(rig.lag_s, 0.03 + ticks_per_snapshot[i] / 60.0);
        playback_destroy(&rig);
    }
}

static void the_delay_recovers_when_the_senders_clock_jumps(void) {
    const int64_t jumps[] = {120, -120, 20, -20, 45, -45, 70, -70, 1000000, -1000000};
    for (size_t i = 0; i < COUNT(jumps); i++) {
        PlaybackRig rig = playback_create(playback_config());
        playback_run(&rig, 5);
        playback_run(&rig, 1);
        double normal_s = rig.lag_s;
        rig.tick_origin += jumps[i];
        playback_run(&rig, 5);
        /* Half a second of motion, eased. */
        CHECK_AT_MOST(rig.most_move, 0.7);
        playback_run(&rig, 0.1);
        CHECK_NEAR(rig.lag_s, normal_s, 0.02);
        CHECK_NEAR(rig.x, rig.speed * (rig.moment - (double)rig.tick_origin) / 60, 1e-6);
        playback_destroy(&rig);
    }
}

static void the_delay_recovers_when_the_receivers_clock_jumps(void) {
    PlaybackRig rig = playback_create(playback_config());
    playback_run(&rig, 5);
    rig.local_origin += 1e6;
    playback_run(&rig, 5);
    playback_run(&rig, 1);
    CHECK_NEAR(rig.lag_s, 0.057, 0.005);
    check_even(&rig, 1e-4);
    playback_destroy(&rig);
}

static void one_wild_tick_does_no_lasting_harm(void) {
    PlaybackRig rig = playback_create(playback_config());
    playback_run(&rig, 5);
    OK(nr_interpolator_push(rig.interpolator, rig.now, (int64_t)1 << 40, MOVER_ID, &rig.x, sizeof rig.x));
    playback_run(&rig, 3);
    playback_run(&rig, 1);
    CHECK_NEAR(rig.lag_s, 0.057, 0.005);
    check_even(&rig, 1e-4);
    playback_destroy(&rig);
}

static void a_drifting_clock_is_followed(void) {
    for (int sign = -1; sign <= 1; sign += 2) {
        PlaybackRig rig = playback_create(playback_config());
        rig.sender_speed = 1 + sign * 0.002;
        playback_run(&rig, 5);
        playback_run(&rig, brief() ? 10 : 120);
        /* Now and then snapshots slip into another frame, and the delay moves by that frame. */
        check_even(&rig, 0.15);
        CHECK_NEAR(rig.lag_s, 0.072, 0.012);
        playback_destroy(&rig);
    }
}

static void the_delay_grows_with_jitter_and_loss_and_shrinks_again(void) {
    PlaybackRig rig = playback_create(playback_config());
    playback_run(&rig, 3);
    double calm_s = interpolator_stats(rig.interpolator).delay_s;
    CHECK_NEAR(calm_s, 0.035, 0.003);
    playback_set_link(&rig, 0.02, 0.08, 0.2);
    playback_run(&rig, 10);
    playback_run(&rig, 10);
    CHECK(interpolator_stats(rig.interpolator).delay_s > calm_s + 0.04);
    CHECK_NEAR(interpolator_stats(rig.interpolator).jitter_s, 0.02, 0.008);
    check_even(&rig, 0.46);
    playback_set_link(&rig, 0.02, 0, 0);
    playback_run(&rig, 6);
    CHECK_NEAR(interpolator_stats(rig.interpolator).delay_s, calm_s, 0.008);
    playback_destroy(&rig);
}

static void equal_bounds_fix_the_delay(void) {
    const double delays_s[] = {0.1, 5};
    for (size_t i = 0; i < COUNT(delays_s); i++) {
        nr_interpolator_config config = playback_config();
        config.min_delay_s = config.max_delay_s = delays_s[i];
        PlaybackRig rig = playback_create(config);
        playback_run(&rig, 6);
        playback_run(&rig, 2);
        check_even(&rig, 1e-4);
        CHECK_NEAR(rig.lag_s, 0.0217 + delays_s[i], 0.001);
        CHECK_EQ(interpolator_stats(rig.interpolator).thinned_samples, 0);
        playback_destroy(&rig);
    }
}

static void silence_overshoots_by_no_more_than_the_bound(void) {
    PlaybackRig rig = playback_create(playback_config());
    rig.speed = 10;
    playback_run(&rig, 3);
    double last_sent = rig.speed * (double)(rig.next_tick - rig.ticks_per_snapshot) / 60;
    playback_set_link(&rig, 0.02, 0, 1);
    playback_run(&rig, 5);
    CHECK(rig.least_move >= 0);
    CHECK_NEAR(rig.x - last_sent, 2.5, 1e-6);
    CHECK(interpolator_stats(rig.interpolator).stalled_frames > 250);

    /* The 47.5 units that were missed are eased, not jumped. */
    playback_set_link(&rig, 0.02, 0, 0);
    playback_run(&rig, 1);
    CHECK_AT_MOST(rig.most_move, 8);
    playback_run(&rig, 1);
    check_even(&rig, 1e-4);
    CHECK_NEAR(rig.lag_s, 0.057, 0.002);
    CHECK_EQ(interpolator_stats(rig.interpolator).rebases, 1);
    playback_destroy(&rig);
}

static void a_stall_neither_stops_playback_nor_raises_the_delay(void) {
    double delays_s[1000];
    for (int row = 0; row < 1000; row++) delays_s[row] = 0.02 + (row >= 300 && row < 340 ? (340 - row) * 0.01 : 0);
    PlaybackRig rig = playback_create(playback_config());
    playback_set_link(&rig, 0, 0, 0);
    OK(nr_link_set_trace(rig.link, 0, delays_s, COUNT(delays_s), 0.01, 0));
    playback_run(&rig, 2);
    playback_run(&rig, 3.5);
    check_even(&rig, 0.46);
    playback_run(&rig, 0.5);
    CHECK_NEAR(rig.lag_s, 0.057, 0.002);
    playback_destroy(&rig);
}

static void an_entity_that_is_rarely_sent_gets_its_own_delay(void) {
    PlaybackRig rig = playback_create(playback_config());
    rig.snapshots_per_sample = 10;
    playback_run(&rig, 3);
    playback_run(&rig, 5);
    check_even(&rig, 1e-4);
    CHECK_NEAR(rig.lag_s, 0.507, 0.002);
    CHECK_NEAR(interpolator_stats(rig.interpolator).delay_s, 0.035, 0.003);

    rig.snapshots_per_sample = 1;
    playback_run(&rig, 5);
    check_even(&rig, 0.34);
    playback_run(&rig, 1);
    CHECK_NEAR(rig.lag_s, 0.057, 0.002);
    playback_destroy(&rig);
}

int main(void) {
    RUN(motion_is_as_even_after_long_uptime);
    RUN(motion_is_even_at_any_frame_and_send_rate);
    RUN(a_wrong_send_rate_is_only_a_first_guess);
    RUN(the_delay_recovers_when_the_senders_clock_jumps);
    RUN(the_delay_recovers_when_the_receivers_clock_jumps);
    RUN(one_wild_tick_does_no_lasting_harm);
    RUN(a_drifting_clock_is_followed);
    RUN(the_delay_grows_with_jitter_and_loss_and_shrinks_again);
    RUN(equal_bounds_fix_the_delay);
    RUN(silence_overshoots_by_no_more_than_the_bound);
    RUN(a_stall_neither_stops_playback_nor_raises_the_delay);
    RUN(an_entity_that_is_rarely_sent_gets_its_own_delay);
    return finish("interpolator_timing");
}
