/* A Server and its Client on links that narrow, drop tails, lose, stall or swallow large datagrams. They must send less
 * into a queue, and no less into anything else. */
#include "support/swarm.h"

#define UP (game.match.seats[0].up)
#define DOWN (game.match.seats[0].down)

enum { DEEP_QUEUE_BYTES = 128000, UDP_AND_IP_BYTES = 28 };

static uint32_t restless_count;

static void scatter_restless(void) {
    static uint64_t seed = 1;
    for (uint32_t id = 0; id < restless_count; id++) set_unit(id, random_unit_state(&seed));
}

static void spawn_restless(uint32_t count) {
    restless_count = count;
    for (uint32_t id = 0; id < count; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    game.on_tick = scatter_restless;
}

static double rate_sent_over(double seconds) {
    const uint64_t before = connection_stats(0).bytes_sent;
    game_run(seconds);
    return (double)(connection_stats(0).bytes_sent - before) / seconds;
}

typedef struct {
    float move[2], look[2];
} Aim;

/* The rig's own input is too small to fill a link, so this runs the client's frames itself. */
static void run_aiming(double seconds) {
    for (long frames = lround(seconds * 60); frames > 0; frames--) {
        const float phase = (float)++game.frame / 60;
        Aim aim = {{sinf(2 * phase), cosf(3 * phase)}, {2 * sinf(1.3f * phase), sinf(2.1f * phase)}};
        game_server_frame();
        seat_receive(game.match.seats, game_now());
        OK(nr_client_advance(CLIENT, game_now(), &aim, sizeof aim));
        while (MORE(nr_client_next_step(CLIENT, &aim, sizeof aim, NULL, 0))) continue;
        seat_send(game.match.seats, game_now());
    }
}

static void start_aiming(void) {
    const nr_field fields[] = {
        {NR_FIELD(Aim, move, NR_KIND_VEC2), .precision = 0.01, .min = -1, .max = 1},
        {NR_FIELD(Aim, look, NR_KIND_VEC2), .precision = 0.0001},
    };
    Setup setup = game_setup();
    nr_schema schema;
    nr_manifest manifest;
    OK(nr_schema_create("Aim", sizeof(Aim), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(schema, NULL, &manifest));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, &setup, 0);
    match_join(&game.match, &setup.client, &setup.link);
}

/* A long round trip means more repeated inputs, so larger packets, which can keep the round trip long for good. */
static void inputs_are_on_time_again_after_the_uplink_dips(void) {
    const struct {
        double usual, dip, seconds;
    } cases[] = {{32000, 1000, 3}, {32000, 500, 6}, {20000, 2000, 5}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        nr_link_config uplink = game_setup().link;
        uplink.bytes_per_second = cases[i].usual, uplink.bottleneck_queue_bytes = DEEP_QUEUE_BYTES;
        start_aiming();
        OK(nr_link_configure(UP, &uplink));
        run_aiming(8);
        narrow_link(UP, cases[i].dip, cases[i].seconds);
        run_aiming(cases[i].seconds + 10);
        const uint64_t missing = connection_stats(0).missing_inputs;
        run_aiming(20);
        CHECK_AT_MOST(connection_stats(0).missing_inputs - missing, 0.005 * 20 * 60);
        CHECK_AT_MOST(connection_stats(0).round_trip_s, 0.2);
    }
}

static void a_narrow_downlink_keeps_a_short_queue_and_its_rate_comes_back(void) {
    const double rates[] = {20000, 8000};
    Setup setup = game_setup();
    setup.link.bottleneck_queue_bytes = DEEP_QUEUE_BYTES, setup.link.overhead_bytes = UDP_AND_IP_BYTES;
    for (size_t i = 0; i < COUNT(rates); i++) {
        game_start(&setup, 1);
        spawn_restless(500);
        game_run(3);
        narrow_link(DOWN, rates[i], 20);
        game_run(15);
        const double narrow_rate = rate_sent_over(5);
        CHECK_AT_MOST(playback_lag_s(CLIENT), 0.4);
        CHECK_AT_MOST(0.6 * rates[i], narrow_rate);
        game_run(5);
        CHECK_AT_MOST(playback_lag_s(CLIENT), 0.2);
        CHECK_AT_MOST(0.85 * setup.server.bytes_per_second, rate_sent_over(3));
    }
}

/* The few snapshots that get through raise the delay that is aimed at, which must not put off the jump. */
static void playback_is_back_to_normal_five_seconds_after_a_stall(void) {
    Setup setup = game_setup();
    setup.link.bottleneck_queue_bytes = DEEP_QUEUE_BYTES, setup.link.overhead_bytes = UDP_AND_IP_BYTES;
    for (int tenths = 26; tenths <= 34; tenths++) {
        game_start(&setup, 1);
        spawn_restless(11);
        game_run(4);
        const double usual_s = playback_lag_s(CLIENT);
        narrow_link(DOWN, 1000, tenths / 10.0);
        narrow_link(UP, 500, tenths / 10.0);
        game_run(tenths / 10.0 + 5);
        CHECK_AT_MOST(playback_lag_s(CLIENT), usual_s + 0.1);
    }
}

/* The link is fast and the budget ample, but the queue holds only the first datagram or two of each burst. */
static void a_queue_that_always_drops_a_snapshots_tail_freezes_nobody(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 500000, setup.link.bytes_per_second = 1e6;
    for (uint32_t datagrams = 1; datagrams <= 2; datagrams++) {
        for (setup.manifest.send_rate = 20; setup.manifest.send_rate <= 60; setup.manifest.send_rate += 40) {
            setup.link.bottleneck_queue_bytes = datagrams * MATCH_MTU;
            game_start(&setup, 1);
            swarm_spawn(1000);
            game_run(5);
            CHECK_AT_MOST(swarm_run(brief() ? 2 : 6), 2);
        }
    }
}

static void random_loss_does_not_lower_the_rate(void) {
    const struct {
        double loss, burst;
    } cases[] = {{0.02, 1}, {0.1, 1}, {0.2, 1}, {0.05, 4}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Setup setup = game_setup();
        setup.link.loss = cases[i].loss, setup.link.loss_burst = cases[i].burst, setup.link.jitter_s = 0.01;
        game_start(&setup, 1);
        spawn_restless(500);
        game_run(3);
        CHECK_AT_MOST(0.85 * setup.server.bytes_per_second, rate_sent_over(brief() ? 4 : 20));
    }
}

/* As on Wi-Fi that scans for other networks: both directions hold everything for a moment, and then let it all go. */
static void stalls_do_not_lower_the_rate(void) {
    const struct {
        int stall_ms, every_ms;
    } cases[] = {{80, 1000}, {150, 2000}, {300, 5000}};
    static double delays_s[5000];
    const Setup setup = game_setup();
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (int ms = 0; ms < cases[i].every_ms; ms++) delays_s[ms] = fmax(cases[i].stall_ms - ms, 0) / 1000;
        game_start(&setup, 1);
        spawn_restless(500);
        game_run(3);
        OK(nr_link_set_trace(DOWN, game_now(), delays_s, (size_t)cases[i].every_ms, 0.001, 0));
        OK(nr_link_set_trace(UP, game_now(), delays_s, (size_t)cases[i].every_ms, 0.001, 0));
        CHECK_AT_MOST(0.85 * setup.server.bytes_per_second, rate_sent_over(brief() ? 5 : 20));
    }
}

/* Pacing must not count on calls between ticks, which the rig never makes. */
static void a_game_that_writes_once_a_tick_gets_its_whole_budget(void) {
    const struct {
        double tick_rate, send_rate, budget;
    } cases[] = {{60, 20, 8000}, {60, 20, 64000}, {60, 60, 200000}, {60, 10, 64000}, {20, 20, 150000}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Setup setup = game_setup();
        setup.manifest.tick_rate = cases[i].tick_rate, setup.manifest.send_rate = cases[i].send_rate;
        setup.server.bytes_per_second = cases[i].budget;
        game_start(&setup, 0);
        game.origin = game_now(), game.frame = 0, game.frame_rate = cases[i].tick_rate;
        match_join(&game.match, &setup.client, &setup.link);
        spawn_restless(1500);
        game_run(5);
        CHECK_NEAR(rate_sent_over(brief() ? 2 : 5) / cases[i].budget, 1, 0.05);
    }
}

static void start_on_a_path_of(uint32_t max_datagram_bytes) {
    Setup setup = game_setup();
    setup.link.max_datagram_bytes = max_datagram_bytes;
    game_start(&setup, 0);
    swarm_spawn(300);
    match_join(&game.match, &setup.client, &setup.link);
}

static void a_path_that_drops_large_datagrams_still_delivers_the_world(void) {
    const struct {
        uint32_t max_datagram_bytes;
        double within_s;
    } cases[] = {{MATCH_MTU, 3}, {1150, 3}, {1000, 5}, {548, 8}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        start_on_a_path_of(cases[i].max_datagram_bytes);
        game_run(cases[i].within_s);
        CHECK_EQ(client_stats().visible_entities, 300);
        CHECK_AT_MOST(swarm_run(3), 1.5);
    }
}

static void a_path_that_shrinks_in_mid_game_freezes_nobody_for_long(void) {
    nr_link_config shrunk = game_setup().link;
    for (shrunk.max_datagram_bytes = 1100; shrunk.max_datagram_bytes >= 550; shrunk.max_datagram_bytes /= 2) {
        start_on_a_path_of(0);
        game_run(4);
        OK(nr_link_configure(DOWN, &shrunk));
        game_run(8);
        CHECK_AT_MOST(swarm_run(3), 1.5);
    }
}

/* The most that the playback moment falls behind in that time. */
static double worst_lag_over(double seconds) {
    double worst_s = 0;
    for (long frames = lround(seconds * 60); frames > 0; frames--) {
        game_frame();
        worst_s = fmax(worst_s, playback_lag_s(CLIENT));
    }
    return worst_s;
}

static void a_high_ceiling_puts_no_more_into_a_slow_link_when_a_quiet_game_gets_busy(void) {
    Setup setup = game_setup();
    setup.link.bytes_per_second = 20000, setup.link.bottleneck_queue_bytes = DEEP_QUEUE_BYTES;
    for (setup.server.bytes_per_second = 64000; setup.server.bytes_per_second < 2e6; setup.server.bytes_per_second *= 16) {
        game_start(&setup, 1);
        spawn_restless(2000);
        CHECK_AT_MOST(worst_lag_over(5), 0.6);
    }
}

static void a_bottleneck_that_drops_and_never_queues_lowers_the_rate(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 500000;
    setup.link.bytes_per_second = 100000, setup.link.bottleneck_queue_bytes = 3000;
    game_start(&setup, 1);
    spawn_restless(2000);
    game_run(8);
    const double rate = rate_sent_over(brief() ? 3 : 15);
    CHECK_AT_MOST(rate, 1.5 * setup.link.bytes_per_second);
    CHECK_AT_MOST(0.4 * setup.link.bytes_per_second, rate);
}

/* Unlike a capacity trace, this leaves what is queued to drain at the old, slow rate. */
static void inputs_are_on_time_again_after_the_uplink_is_slow_for_a_while(void) {
    nr_link_config uplink = game_setup().link;
    uplink.bottleneck_queue_bytes = DEEP_QUEUE_BYTES;
    start_aiming();
    run_aiming(5);
    uplink.bytes_per_second = 1500;
    OK(nr_link_configure(UP, &uplink));
    run_aiming(5);
    uplink.bytes_per_second = 20000;
    OK(nr_link_configure(UP, &uplink));
    run_aiming(10);
    const uint64_t missing = connection_stats(0).missing_inputs;
    run_aiming(10);
    CHECK_AT_MOST(connection_stats(0).missing_inputs - missing, 0.005 * 10 * 60);
    CHECK_AT_MOST(connection_stats(0).round_trip_s, 0.2);
}

int main(void) {
    RUN(inputs_are_on_time_again_after_the_uplink_dips);
    RUN(a_narrow_downlink_keeps_a_short_queue_and_its_rate_comes_back);
    RUN(playback_is_back_to_normal_five_seconds_after_a_stall);
    RUN(a_queue_that_always_drops_a_snapshots_tail_freezes_nobody);
    RUN(random_loss_does_not_lower_the_rate);
    RUN(stalls_do_not_lower_the_rate);
    RUN(a_game_that_writes_once_a_tick_gets_its_whole_budget);
    RUN(a_path_that_drops_large_datagrams_still_delivers_the_world);
    RUN(a_path_that_shrinks_in_mid_game_freezes_nobody_for_long);
    RUN(a_high_ceiling_puts_no_more_into_a_slow_link_when_a_quiet_game_gets_busy);
    RUN(a_bottleneck_that_drops_and_never_queues_lowers_the_rate);
    RUN(inputs_are_on_time_again_after_the_uplink_is_slow_for_a_while);
    game_stop();
    return finish("world_congestion");
}
