/* A Clock, fed by a simulated peer in both ways: with exchanges, and with send times and a known round trip. */
#include "support/refused.h"

enum { ONE_WAY, EXCHANGES };

typedef struct {
    int mode;
    nr_clock clock;
    double now, offset_s, drift, delay_s, jitter_s;
    uint64_t seed;
    /* Of the latest `run`: the worst error in a packet's latency, and the extremes of the remote clock's rate. */
    double worst_s, slowest, fastest;
} Peer;

static Peer create(int mode, double now, double offset_s, double jitter_s) {
    Peer peer = {mode, .now = now, .offset_s = offset_s, .delay_s = 0.05, .jitter_s = jitter_s, .seed = 1};
    OK(nr_clock_create(NULL, &peer.clock));
    if (mode == ONE_WAY) OK(nr_clock_set_round_trip(peer.clock, 2 * peer.delay_s + jitter_s));
    return peer;
}

static nr_clock_stats stats_of(const Peer *peer) {
    nr_clock_stats stats;
    OK(nr_clock_get_stats(peer->clock, &stats, sizeof stats));
    return stats;
}

static double remote_time(const Peer *peer) {
    double remote_s;
    OK(nr_clock_get_remote_time(peer->clock, peer->now, &remote_s));
    return remote_s;
}

/* A packet arrives now, after `latency_s`. Gives what the clock makes of that. */
static double arrive(Peer *peer, double latency_s, int answers) {
    const double sent_s = peer->now - latency_s + peer->offset_s, held_s = 0.01;
    const double outward_s = peer->delay_s + peer->jitter_s * random_unit(&peer->seed);
    double measured_s;
    OK(answers ? nr_clock_add_exchange(peer->clock, peer->now, sent_s, peer->now - latency_s - held_s - outward_s,
                                       held_s, &measured_s)
               : nr_clock_add_packet(peer->clock, peer->now, sent_s, &measured_s));
    return measured_s;
}

/* Twenty packets a second, of which every fifth may be an exchange. */
static void run(Peer *peer, double seconds) {
    double last_s = 0;
    peer->worst_s = peer->fastest = 0, peer->slowest = INFINITY;
    for (int i = 0; i < seconds * 20; i++) {
        const double latency_s = peer->delay_s + peer->jitter_s * random_unit(&peer->seed);
        peer->now += 0.05;
        peer->offset_s += peer->drift * 0.05;
        peer->worst_s =
            fmax(peer->worst_s, fabs(arrive(peer, latency_s, peer->mode == EXCHANGES && i % 5 == 0) - latency_s));
        const double rate = (remote_time(peer) - last_s) / 0.05;
        if (i > 0) peer->slowest = fmin(peer->slowest, rate), peer->fastest = fmax(peer->fastest, rate);
        last_s = remote_time(peer);
    }
}

static void it_finds_the_offset_and_each_packets_own_latency(void) {
    for (int mode = ONE_WAY; mode <= EXCHANGES; mode++) {
        Peer peer = create(mode, 100, -4321.5, 0.04);
        double remote_s;
        CHECK_STATUS(nr_clock_get_remote_time(peer.clock, 100, &remote_s), NR_EMPTY);
        run(&peer, 5);
        run(&peer, 60);
        const nr_clock_stats stats = stats_of(&peer);
        CHECK_AT_MOST(peer.worst_s, peer.jitter_s / 5);
        CHECK_NEAR(stats.offset_s, -4321.5, 0.006);
        CHECK_NEAR(stats.round_trip_s, 0.14, 0.015);
        CHECK_NEAR(stats.jitter_s, 0.04 / 3, 0.005);
        CHECK(peer.slowest > 0.99 && peer.fastest < 1.01 && stats.rebases == 0 && stats.outliers == 0);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void time_is_as_fine_after_long_uptime(void) {
    const double origins_s[] = {0, 30 * 86400.0, 1.8e9};
    for (int i = 0; i < 18; i++) {
        Peer peer = create(i % 2, origins_s[i / 2 % 3], origins_s[i / 6] - origins_s[i / 2 % 3], 0);
        run(&peer, 3);
        /* At 5 m/s and 60 Hz, this is 83.33 mm a frame to within 0.005 mm. */
        CHECK_NEAR(peer.slowest, 1, 5e-5);
        CHECK_NEAR(peer.fastest, 1, 5e-5);
        CHECK_AT_MOST(peer.worst_s, 1e-6);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void a_jump_of_the_senders_clock_is_rebased(void) {
    for (int i = 0; i < 4; i++) {
        Peer peer = create(i % 2, 0, 7, 0.02);
        run(&peer, 20);
        peer.offset_s += i < 2 ? 2 : -2;
        run(&peer, 2);
        run(&peer, 60);
        CHECK_AT_MOST(peer.worst_s, 0.01);
        CHECK_EQ(stats_of(&peer).rebases, 1);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void a_small_jump_is_slewed(void) {
    for (int i = 0; i < 4; i++) {
        Peer peer = create(i % 2, 0, 7, 0.01);
        run(&peer, 10);
        peer.offset_s += i < 2 ? 0.2 : -0.2;
        run(&peer, 15);
        CHECK(peer.slowest > 0.949 && peer.fastest < 1.051 && stats_of(&peer).rebases == 0);
        CHECK_NEAR(stats_of(&peer).offset_s, peer.offset_s, 0.005);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void a_stall_or_a_wild_stamp_is_not_a_jump(void) {
    for (int mode = ONE_WAY; mode <= EXCHANGES; mode++) {
        Peer peer = create(mode, 0, 7, 0.01);
        run(&peer, 3);
        peer.now += 4;
        for (int i = 240; i > 0; i--)
            CHECK_NEAR(arrive(&peer, 0.05 + i / 60.0, mode && i % 5 == 0), 0.05 + i / 60.0, 0.005);
        CHECK(arrive(&peer, -1e6, 0) == 0);
        run(&peer, 10);
        CHECK_AT_MOST(peer.worst_s, 0.005);
        CHECK(stats_of(&peer).rebases == 0 && stats_of(&peer).outliers > 0);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void a_slower_route_is_latency_and_not_offset(void) {
    for (int mode = ONE_WAY; mode <= EXCHANGES; mode++) {
        Peer peer = create(mode, 0, 7, 0.01);
        run(&peer, 120);
        peer.delay_s = 0.4;
        if (mode == ONE_WAY) OK(nr_clock_set_round_trip(peer.clock, 0.81));
        run(&peer, 240);
        CHECK_AT_MOST(peer.worst_s, 0.005);
        CHECK_EQ(stats_of(&peer).rebases, 0);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void drift_is_measured_and_followed(void) {
    for (int mode = ONE_WAY; mode <= EXCHANGES; mode++) {
        Peer peer = create(mode, 0, 7, 0.02);
        peer.drift = mode == ONE_WAY ? 2e-3 : -1e-4;
        run(&peer, 120);
        CHECK_NEAR(stats_of(&peer).drift, peer.drift, 1e-5);
        peer.now += 60;
        peer.offset_s += 60 * peer.drift;
        CHECK_NEAR(remote_time(&peer), peer.now + peer.offset_s, 0.003);
        OK(nr_clock_destroy(peer.clock));
    }
}

static void it_carries_on_when_exchanges_stop(void) {
    Peer peer = create(EXCHANGES, 0, 7, 0.01);
    run(&peer, 5);
    peer.mode = ONE_WAY;
    run(&peer, 40);
    peer.offset_s -= 2;
    run(&peer, 3);
    CHECK_NEAR(stats_of(&peer).offset_s, peer.offset_s, 0.005);
    OK(nr_clock_destroy(peer.clock));
}

static void wild_stamps_never_give_a_wild_result(void) {
    Peer peer = create(EXCHANGES, 0, 0, 0.1);
    for (int round = 0; round < (brief() ? 1000 : 50000); round++) {
        if (round % 9 == 0) peer.offset_s = (random_unit(&peer.seed) - 0.5) * pow(10, random_bits(&peer.seed) % 12);
        peer.now += round % 3 * random_unit(&peer.seed);
        const double latency_s = arrive(&peer, random_unit(&peer.seed), round % 400 < 100);
        CHECK(latency_s >= 0 && isfinite(latency_s) && isfinite(remote_time(&peer)));
    }
    OK(nr_clock_destroy(peer.clock));
}

static void bad_arguments_are_named_and_change_nothing(void) {
    Peer peer = create(EXCHANGES, 0, 7, 0.01);
    run(&peer, 1);
    const nr_clock_stats before = stats_of(&peer);
    const double bad[] = {NAN, INFINITY, -1e300, 1e300};
    double out;
    for (size_t i = 0; i < COUNT(bad); i++) {
        REFUSED(nr_clock_add_packet(peer.clock, bad[i], 0, NULL), "now");
        REFUSED(nr_clock_add_packet(peer.clock, 2, bad[i], NULL), "sent_s");
        REFUSED(nr_clock_add_exchange(peer.clock, 2, 0, bad[i], 0, NULL), "asked_s");
        REFUSED(nr_clock_add_exchange(peer.clock, 2, 0, 1, bad[i], NULL), "held_s");
        REFUSED(nr_clock_set_round_trip(peer.clock, bad[i]), "round_trip_s");
    }
    REFUSED(nr_clock_add_exchange(peer.clock, 2, 0, 3, 0, NULL), "asked_s");
    REFUSED(nr_clock_get_remote_time(peer.clock, 0.5, &out), "before");
    REFUSED(nr_clock_get_remote_time(peer.clock, 2, NULL), "remote_s is null");
    const nr_clock_stats after = stats_of(&peer);
    CHECK(!memcmp(&before, &after, sizeof before));
    OK(nr_clock_destroy(peer.clock));
    CHECK_ERROR(nr_clock_set_round_trip(peer.clock, 0), NR_ERROR_INVALID_HANDLE, "destroyed");

    nr_clock_config config;
    OK(nr_clock_config_init(&config, sizeof config));
    config.max_slew = 1;
    REFUSED(nr_clock_create(&config, &peer.clock), "max_slew");
    config.struct_size += 8;
    CHECK_STATUS(nr_clock_create(&config, &peer.clock), NR_ERROR_VERSION_MISMATCH);
}

static void one_change_of_route_is_not_taken_for_drift(void) {
    for (int change = 240; change < 2500; change += 1100) {
        Peer peer = create(EXCHANGES, 0, 0, 0);
        for (int packet = 0; packet < 6000; packet++) {
            const double sent_s = packet / 20.0, delay_s = packet < change ? 0.1 : 0.04;
            if (packet == change) continue;
            OK(nr_clock_add_exchange(peer.clock, sent_s + delay_s, 500 + sent_s * 1.00002, sent_s - delay_s, 0, NULL));
            CHECK_NEAR(stats_of(&peer).drift, 0, 3e-5);
        }
        OK(nr_clock_destroy(peer.clock));
    }
}

int main(void) {
    RUN(it_finds_the_offset_and_each_packets_own_latency);
    RUN(time_is_as_fine_after_long_uptime);
    RUN(a_jump_of_the_senders_clock_is_rebased);
    RUN(a_small_jump_is_slewed);
    RUN(a_stall_or_a_wild_stamp_is_not_a_jump);
    RUN(a_slower_route_is_latency_and_not_offset);
    RUN(drift_is_measured_and_followed);
    RUN(it_carries_on_when_exchanges_stop);
    RUN(wild_stamps_never_give_a_wild_result);
    RUN(bad_arguments_are_named_and_change_nothing);
    RUN(one_change_of_route_is_not_taken_for_drift);
    return finish("clock");
}
