/* A Link's bottleneck: its capacity trace, its own queue, and the datagrams that are too long for it. */
#include "support/refused.h"

static nr_link link;
static uint8_t bytes[2000];

static nr_link_config perfect(void) {
    nr_link_config config;
    OK(nr_link_config_init(&config, sizeof config));
    return config;
}

static void start(nr_link_config config) {
    OK(nr_link_destroy(link));
    OK(nr_link_create(&config, &link));
}

static nr_link_stats stats(void) {
    nr_link_stats found;
    OK(nr_link_get_stats(link, &found, sizeof found));
    return found;
}

static double next_arrival(void) {
    size_t length;
    double arrived_s;
    OK(nr_link_receive(link, 1e10, bytes, sizeof bytes, &length, &arrived_s));
    return arrived_s;
}

static double arrival_of(double now, size_t length) {
    OK(nr_link_send(link, now, bytes, length));
    return next_arrival();
}

static void datagrams_leave_at_each_rows_rate_and_wait_out_an_outage(void) {
    const double rates[] = {1000, 0, 0, 500};
    start(perfect());
    OK(nr_link_set_capacity_trace(link, 10, rates, COUNT(rates), 1, 0));
    CHECK_NEAR(arrival_of(10, 400), 10.4, 1e-9);
    CHECK_NEAR(arrival_of(10, 600), 11, 1e-9);
    CHECK_NEAR(arrival_of(10, 100), 13.2, 1e-9);
    /* This one starts in the last row, and ends in the first. */
    CHECK_NEAR(arrival_of(10, 700), 14.3, 1e-9);
    /* Capacity that went unused was not saved up. */
    CHECK_NEAR(arrival_of(19.5, 250), 21.5, 1e-9);
    CHECK_NEAR(arrival_of(22, 2000), 26.5, 1e-9);
}

static void an_offset_either_way_picks_the_row(void) {
    const double rates[] = {100, 1000, 10000}, offsets_s[] = {2, 5, -1, -301};
    for (size_t i = 0; i < COUNT(offsets_s); i++) {
        start(perfect());
        OK(nr_link_set_capacity_trace(link, 1.7e9, rates, COUNT(rates), 1, offsets_s[i]));
        CHECK_NEAR(arrival_of(1.7e9, 1000), 1.7e9 + 0.1, 1e-6);
    }
}

/* The model spends each millisecond's bytes in turn, and so shares no arithmetic with the link. */
static void a_ragged_trace_agrees_with_a_model(void) {
    uint64_t seed = 1;
    double rates[37];
    for (size_t row = 0; row < COUNT(rates); row++) rates[row] = random_bits(&seed) % 3 ? 0 : 1000 * (1 + random_bits(&seed) % 200);
    start(perfect());
    OK(nr_link_set_capacity_trace(link, 0, rates, COUNT(rates), 0.01, 0));
    long ms = 0, credit = 0;
    for (int i = 0; i < 2000; i++) {
        const long length = 1 + random_bits(&seed) % 1200;
        for (; credit < length; ms++) credit += (long)rates[ms / 10 % (long)COUNT(rates)] / 1000;
        credit -= length;
        CHECK_NEAR(1000 * arrival_of(0, (size_t)length), (double)ms - 0.5, 0.5001);
    }
}

static void the_slower_of_the_trace_and_the_configs_rate_holds(void) {
    const double rates[] = {100, 100000};
    nr_link_config config = perfect();
    config.bytes_per_second = 1000, config.delay_s = 0.25;
    start(config);
    OK(nr_link_set_capacity_trace(link, 0, rates, COUNT(rates), 10, 0));
    CHECK_NEAR(arrival_of(0, 100), 1.25, 1e-9);
    CHECK_NEAR(arrival_of(10, 100), 10.35, 1e-9);
    OK(nr_link_set_capacity_trace(link, 0, NULL, 0, 0, 0));
    CHECK_NEAR(arrival_of(20, 100), 20.35, 1e-9);
}

static void a_datagram_that_would_wait_over_an_hour_is_dropped(void) {
    static double rates[100000];
    start(perfect());
    OK(nr_link_set_capacity_trace(link, 0, rates, COUNT(rates), 0.01, 0));
    OK(nr_link_send(link, 0, bytes, 1));
    CHECK(stats().overflowed == 1 && stats().in_flight == 0);

    /* Each lap of 1,000 s now passes 10 bytes. */
    rates[COUNT(rates) - 1] = 1000;
    OK(nr_link_set_capacity_trace(link, 0, rates, COUNT(rates), 0.01, 0));
    OK(nr_link_send(link, 0, bytes, 31));
    CHECK_EQ(stats().overflowed, 2);
    CHECK_NEAR(arrival_of(0, 30), 3000, 1e-6);
}

static void overhead_takes_time_and_is_not_delivered(void) {
    const double rate = 1000;
    nr_link_config config = perfect();
    config.overhead_bytes = 28;
    start(config);
    CHECK_NEAR(arrival_of(0, 72), 0, 0);
    OK(nr_link_set_capacity_trace(link, 0, &rate, 1, 1, 0));
    CHECK_NEAR(arrival_of(1, 72), 1.1, 1e-9);
    config.bytes_per_second = 100;
    OK(nr_link_configure(link, &config));
    CHECK_NEAR(arrival_of(2, 0), 2.28, 1e-9);
    CHECK(stats().bytes_sent == 144 && stats().bytes_delivered == 144);
}

static void a_shallow_queue_drops_a_bursts_tail_whatever_is_in_flight(void) {
    nr_link_config config = perfect();
    config.delay_s = 60, config.bytes_per_second = 1000, config.overhead_bytes = 20, config.bottleneck_queue_bytes = 300;
    start(config);
    for (int burst = 1; burst <= 20; burst++) {
        for (int i = 0; i < 5; i++) OK(nr_link_send(link, burst, bytes, 80));
        CHECK_EQ(stats().in_flight, 3 * burst);
        CHECK_EQ(stats().overflowed, 2 * burst);
    }
    /* One has left by now, which makes room for one. */
    for (int i = 0; i < 2; i++) OK(nr_link_send(link, 20.1, bytes, 80));
    CHECK_EQ(stats().in_flight, 61);
    /* An empty queue takes a datagram of any length. */
    for (int i = 0; i < 2; i++) OK(nr_link_send(link, 30, bytes, 1000));
    CHECK_EQ(stats().in_flight, 62);
}

static void a_receiver_that_runs_ahead_never_fills_the_link(void) {
    nr_link_config config = perfect();
    config.queue_bytes = 256, config.bytes_per_second = 100;
    start(config);
    for (int i = 1; i <= 50; i++) CHECK_NEAR(arrival_of(0, 100), i, 1e-9);
}

static void a_datagram_over_the_paths_limit_vanishes(void) {
    nr_link_config config = perfect();
    config.max_datagram_bytes = 1150, config.overhead_bytes = 28, config.bytes_per_second = 1178;
    start(config);
    OK(nr_link_send(link, 0, bytes, 1151));
    CHECK(stats().lost == 1 && stats().in_flight == 0);
    CHECK_NEAR(arrival_of(0, 1150), 1, 1e-9);
}

static void a_config_of_the_first_size_gets_no_new_limits(void) {
    nr_link_config config = perfect();
    config.max_datagram_bytes = 1, config.struct_size = offsetof(nr_link_config, max_datagram_bytes);
    start(config);
    CHECK_NEAR(arrival_of(0, 1200), 0, 0);
}

static void bad_input_is_refused_and_changes_nothing(void) {
    const double good = 100, bad[] = {-1, 0.5, 2e15, NAN, INFINITY};
    nr_link_config config = perfect();
    start(config);
    OK(nr_link_set_capacity_trace(link, 0, &good, 1, 1, 0));
    for (size_t i = 0; i < COUNT(bad); i++) {
        REFUSED(nr_link_set_capacity_trace(link, 0, (const double[]){5, bad[i]}, 2, 1, 0), "bytes_per_second[1]");
    }
    REFUSED(nr_link_set_capacity_trace(link, 0, NULL, 1, 1, 0), "bytes_per_second is null");
    REFUSED(nr_link_set_capacity_trace(link, NAN, &good, 1, 1, 0), "now");
    REFUSED(nr_link_set_capacity_trace(link, 0, &good, 1, 0, 0), "interval_s");
    REFUSED(nr_link_set_capacity_trace(link, 0, &good, 1, 1, INFINITY), "offset_s");
    CHECK_ERROR(nr_link_set_capacity_trace(link, 0, &good, (1 << 24) + 1, 1, 0), NR_ERROR_LIMIT, "16777216");
    config.delay_s = 9, config.overhead_bytes = 65536;
    REFUSED(nr_link_configure(link, &config), "overhead_bytes is 65536");
    config.overhead_bytes = 0, config.bottleneck_queue_bytes = (1 << 30) + 1;
    REFUSED(nr_link_configure(link, &config), "bottleneck_queue_bytes");
    config.bottleneck_queue_bytes = 0, config.reserved = 1;
    REFUSED(nr_link_configure(link, &config), "reserved");
    CHECK_NEAR(arrival_of(0, 100), 1, 1e-9);
}

int main(void) {
    RUN(datagrams_leave_at_each_rows_rate_and_wait_out_an_outage);
    RUN(an_offset_either_way_picks_the_row);
    RUN(a_ragged_trace_agrees_with_a_model);
    RUN(the_slower_of_the_trace_and_the_configs_rate_holds);
    RUN(a_datagram_that_would_wait_over_an_hour_is_dropped);
    RUN(overhead_takes_time_and_is_not_delivered);
    RUN(a_shallow_queue_drops_a_bursts_tail_whatever_is_in_flight);
    RUN(a_receiver_that_runs_ahead_never_fills_the_link);
    RUN(a_datagram_over_the_paths_limit_vanishes);
    RUN(a_config_of_the_first_size_gets_no_new_limits);
    RUN(bad_input_is_refused_and_changes_nothing);
    nr_link_destroy(link);
    return finish("link_bottleneck");
}
