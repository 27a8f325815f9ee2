#include "support/refused.h"

enum { SENDS = 5000, MAX_ARRIVALS = 2 * SENDS };
#define INTERVAL_S 0.01

static struct {
    int serial;
    double at;
} arrivals[MAX_ARRIVALS];
static int arrival_count;

static nr_link_config perfect(void) {
    nr_link_config config;
    OK(nr_link_config_init(&config, sizeof config));
    return config;
}

static nr_link create(nr_link_config config) {
    nr_link link;
    OK(nr_link_create(&config, &link));
    return link;
}

/* Sends numbered datagrams, fills `arrivals`, and destroys the link. */
static nr_link_stats exercise(nr_link link, int sends) {
    size_t length;
    nr_link_stats stats;
    for (int serial = 0; serial < sends; serial++) OK(nr_link_send(link, serial * INTERVAL_S, &serial, sizeof serial));
    memset(arrivals, 0, sizeof arrivals);
    for (arrival_count = 0; arrival_count < MAX_ARRIVALS; arrival_count++) {
        if (nr_link_receive(link, 1e4, &arrivals[arrival_count].serial, sizeof(int), &length,
                            &arrivals[arrival_count].at))
            break;
    }
    OK(nr_link_get_stats(link, &stats, sizeof stats));
    CHECK_EQ(stats.sent + stats.duplicated, stats.delivered + stats.lost + stats.overflowed);
    CHECK_EQ(stats.delivered, arrival_count);
    OK(nr_link_destroy(link));
    return stats;
}

static double delay_of(int arrival) { return arrivals[arrival].at - arrivals[arrival].serial * INTERVAL_S; }

static void bytes_of_any_length_arrive_when_due(void) {
    nr_link_config config = perfect();
    config.delay_s = 0.1;
    nr_link link = create(config);
    const size_t lengths[] = {0, 1, 127, 128, 129, 1200};
    uint8_t sent[1300], received[1200];
    uint64_t seed = 1;
    size_t length;
    for (size_t i = 0; i < sizeof sent; i++) sent[i] = (uint8_t)random_bits(&seed);
    for (int now = 0; now < 3; now++) {
        for (size_t i = 0; i < COUNT(lengths); i++) OK(nr_link_send(link, now, sent + i, lengths[i]));
        CHECK_STATUS(nr_link_receive(link, now + 0.099, received, sizeof received, &length, NULL), NR_EMPTY);
        for (size_t i = 0; i < COUNT(lengths); i++) {
            if (i) CHECK_STATUS(nr_link_receive(link, now + 0.1, NULL, 0, &length, NULL), NR_ERROR_BUFFER_TOO_SMALL);
            if (i) CHECK_EQ(length, lengths[i]);
            OK(nr_link_receive(link, now + 0.1, received, sizeof received, &length, NULL));
            CHECK(length == lengths[i] && !memcmp(received, sent + i, length));
        }
    }
    OK(nr_link_destroy(link));
}

static void jitter_spreads_delays_and_keeps_order(void) {
    nr_link_config config = perfect();
    config.delay_s = 0.3, config.jitter_s = 0.1;
    exercise(create(config), SENDS);
    double least = 1, most = 0;
    for (int i = 0; i < SENDS; i++) {
        CHECK_EQ(arrivals[i].serial, i);
        least = fmin(least, delay_of(i)), most = fmax(most, delay_of(i));
    }
    CHECK_NEAR(least, 0.315, 0.015);
    CHECK_NEAR(most, 0.399, 0.001);
}

static void losses_have_their_share_and_their_length(void) {
    const double bursts[] = {1, 5};
    for (size_t i = 0; i < COUNT(bursts); i++) {
        nr_link_config config = perfect();
        config.loss = 0.2, config.loss_burst = bursts[i];
        double lost = (double)exercise(create(config), SENDS).lost, gaps = 0;
        for (int j = 1; j < arrival_count; j++) gaps += arrivals[j].serial > arrivals[j - 1].serial + 1;
        CHECK_NEAR(lost / SENDS, 0.2, i ? 0.045 : 0.017); /* three standard deviations */
        CHECK_NEAR(lost / gaps, i ? 5 : 1.25, bursts[i] * 0.15);
    }
}

static void repeats_and_reordering_have_their_share(void) {
    nr_link_config config = perfect();
    config.duplicate = 0.1;
    CHECK_NEAR((double)exercise(create(config), SENDS).duplicated / SENDS, 0.1, 0.02);
    config.duplicate = 0, config.reorder = 0.1;
    nr_link_stats stats = exercise(create(config), SENDS);
    int overtaken = 0;
    for (int i = 1; i < arrival_count; i++) overtaken += arrivals[i].serial < arrivals[i - 1].serial;
    CHECK_NEAR((double)stats.reordered / SENDS, 0.1, 0.02);
    CHECK_NEAR(overtaken, (double)stats.reordered, 0.2 * (double)stats.reordered);
}

static double fingerprint(uint64_t seed) {
    nr_link_config config = perfect();
    config.seed = seed, config.jitter_s = 0.05, config.loss = config.duplicate = config.reorder = 0.1;
    exercise(create(config), 200);
    double sum = 0;
    for (int i = 0; i < arrival_count; i++) sum += arrivals[i].at * arrivals[i].serial;
    return sum;
}

static void the_seed_decides_everything(void) {
    CHECK(fingerprint(1) == fingerprint(1) && fingerprint(1) != fingerprint(2));
}

static void a_trace_gives_each_row_its_delay_and_wraps(void) {
    const double delays_s[] = {0.5, -1, 0.02};
    nr_link link = create(perfect());
    OK(nr_link_set_trace(link, 0, delays_s, COUNT(delays_s), INTERVAL_S, 2 * INTERVAL_S));
    CHECK_EQ(exercise(link, 3000).lost, 1000);
    for (int i = 0; i < arrival_count; i++) CHECK_NEAR(delay_of(i), delays_s[(arrivals[i].serial + 2) % 3], 1e-9);
    CHECK_EQ(arrivals[1].serial, 3);
}

static void a_byte_rate_queues_and_a_full_queue_drops(void) {
    nr_link_config config = perfect();
    config.bytes_per_second = 100, config.queue_bytes = 1280;
    CHECK_EQ(exercise(create(config), 25).overflowed, 15);
    for (int i = 0; i < 10; i++) CHECK_NEAR(arrivals[i].at, 0.04 * (i + 1), 1e-9);
}

static void new_conditions_apply_to_later_datagrams(void) {
    nr_link_config config = perfect();
    nr_link link = create(config);
    const int first = -1;
    OK(nr_link_send(link, 0, &first, sizeof first));
    config.loss = 1;
    OK(nr_link_configure(link, &config));
    CHECK_EQ(exercise(link, 10).lost, 10);
    CHECK_EQ(arrivals[0].serial, first);
}

static void bad_input_is_refused(void) {
    nr_link_config config = perfect();
    config.queue_bytes = 16;
    nr_link link = create(config), made;
    const double delays_s[] = {0, NAN};
    uint8_t bytes[17] = {0};
    size_t length;
    config.loss = 20;
    REFUSED(nr_link_create(&config, &made), "loss is 20");
    config.loss = 0, config.delay_s = NAN;
    REFUSED(nr_link_configure(link, &config), "delay_s is NaN");
    REFUSED(nr_link_set_trace(link, 0, delays_s, 2, 0.01, 0), "delays_s[1]");
    REFUSED(nr_link_set_trace(link, 0, delays_s, 1, 0, 0), "interval_s");
    CHECK_ERROR(nr_link_send(link, 9, bytes, sizeof bytes), NR_ERROR_LIMIT, "17 bytes");
    OK(nr_link_send(link, 5, bytes, 1));
    REFUSED(nr_link_send(link, 4, bytes, 1), "now is 4");
    REFUSED(nr_link_send(link, 5, NULL, 1), "bytes is null");
    REFUSED(nr_link_receive(link, 1e300, bytes, 1, &length, NULL), "now is");
    OK(nr_link_receive(link, 5, bytes, 1, &length, NULL));
    OK(nr_link_destroy(link));
    CHECK_ERROR(nr_link_send(link, 5, bytes, 1), NR_ERROR_INVALID_HANDLE, "destroyed");
}

int main(void) {
    RUN(bytes_of_any_length_arrive_when_due);
    RUN(jitter_spreads_delays_and_keeps_order);
    RUN(losses_have_their_share_and_their_length);
    RUN(repeats_and_reordering_have_their_share);
    RUN(the_seed_decides_everything);
    RUN(a_trace_gives_each_row_its_delay_and_wraps);
    RUN(a_byte_rate_queues_and_a_full_queue_drops);
    RUN(new_conditions_apply_to_later_datagrams);
    RUN(bad_input_is_refused);
    return finish("link");
}
