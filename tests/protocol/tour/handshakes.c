/* The parts of the tour's handshake, goodbye and loading that the game itself does not show. */
#include "../support/feed.h"
#include "story.h"

static void expect_the_recorded_bits(const Datagram *hello, int first, int end) {
    const Datagram *recorded = recording.datagrams[FROM_CLIENT];
    for (int bit = first; bit < end; bit++) CHECK_EQ(get_bits(hello, bit, 1), get_bits(recorded, bit, 1));
}

/* The settings leave a client no choice, but for its nonce, its revision and what is reserved. */
static void a_client_states_its_terms_as_recorded(void) {
    enum { TERMS_BIT = REVISION_BIT + 8, UNUSED_BIT = TERMS_BIT + 37, INTERVAL_BIT = TERMS_BIT + 40, PADDING_BITS = 6 };
    const Tour tour = tour_create();
    Datagram hello;
    OK(nr_client_write_packet(tour.client, frame_time(0), hello.bytes, MOST_BYTES, &hello.length));
    expect_the_recorded_bits(&hello, CONTENTS_BIT + NONCE_BITS, REVISION_BIT);
    expect_the_recorded_bits(&hello, TERMS_BIT, UNUSED_BIT);
    expect_the_recorded_bits(&hello, INTERVAL_BIT, RESERVED_BIT);
    expect_the_recorded_bits(&hello, DIGEST_BIT, end_of(recording.datagrams[FROM_CLIENT]) - PADDING_BITS);
    tour_destroy(&tour);
}

/* Gives a client the server's first datagrams, and returns the frame of the last. */
static int feed_first(nr_client client, int count) {
    int frame = 0;
    feed_begin(FROM_SERVER);
    for (int given = 0; given < count; given++) {
        while (!feed_client(client, frame)) drain_client(client, frame++);
    }
    return frame;
}

static uint32_t reason_for(uint32_t on_the_wire) {
    const Tour tour = tour_create();
    Datagram goodbye = recording.datagrams[FROM_SERVER][recording.counts[FROM_SERVER] - 1];
    nr_client_stats stats;
    const int frame = feed_first(tour.client, 1);
    set_bits(&goodbye, CONTENTS_BIT, 8, on_the_wire);
    seal(&goodbye, FROM_SERVER, recorded_session());
    OK(nr_client_receive(tour.client, frame_time(frame), goodbye.bytes, goodbye.length));
    OK(nr_client_get_stats(tour.client, &stats, sizeof stats));
    tour_destroy(&tour);
    return stats.reason;
}

static void each_reason_for_a_goodbye_keeps_its_number(void) {
    CHECK_EQ(reason_for(0), NR_REASON_CLOSED);
    CHECK_EQ(reason_for(1), NR_REASON_TIMED_OUT);
    CHECK_EQ(reason_for(2), NR_REASON_BACKLOG);
    CHECK_EQ(reason_for(3), NR_REASON_REFUSED);
}

static uint32_t state_after_silence(nr_client client, double seconds) {
    Datagram sent;
    nr_client_stats stats;
    while (MORE(nr_client_write_packet(client, frame_time(0) + seconds, sent.bytes, MOST_BYTES, &sent.length))) continue;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    return stats.state;
}

/* The first snapshot after the welcome has the first level. */
static void a_client_that_loads_bears_the_silence_that_it_is_told_to(void) {
    const Tour tour = tour_create();
    feed_first(tour.client, 2);
    CHECK_EQ(state_after_silence(tour.client, LOADING_S - 0.5), NR_CLIENT_CONNECTED);
    CHECK_EQ(state_after_silence(tour.client, LOADING_S + 1), NR_CLIENT_DISCONNECTED);
    tour_destroy(&tour);
}

void check_tour_handshakes(void) {
    RUN(a_client_states_its_terms_as_recorded);
    RUN(each_reason_for_a_goodbye_keeps_its_number);
    RUN(a_client_that_loads_bears_the_silence_that_it_is_told_to);
}
