#include "feed.h"

#include "answers.h"

/* A filler in each of these frames gives every channel 6 kB, which is more than any game sends, and sooner. */
enum { FILLER_FRAMES = 160, FILLER_TYPE = 1000 };
static const uint8_t filler[160];

static struct {
    int sender;
    size_t given;
    /* The recorded packet that was last given, if it is data of revision 2. */
    Preamble packet;
    Datagram handshake;
    /* The frame in which today's end sent each packet, by its number. */
    int sent_frames[4 * MOST_DATAGRAMS];
    int sent;
} feed;

void feed_begin(int sender) {
    memset(&feed, 0, sizeof feed);
    feed.sender = sender;
    answers_begin(sender);
}

static int has_preamble(const Datagram *datagram) { return recording.revision >= 2 && kind_of(datagram) == DATA; }

/* Has the packet acknowledge the last one that today's end had sent when the recorded end sent the one that it names. */
static void fit_ack(Datagram *datagram) {
    int sent_frame = datagram->frame - 2 * ONE_WAY_FRAMES - (feed.packet.held_ms * 60 + 500) / 1000;
    int newest = feed.packet.newest > 0 ? feed.sent : 0;
    while (newest > 0 && feed.sent_frames[newest] > sent_frame) newest--;
    set_bits(datagram, feed.packet.newest_bit, SEQUENCE_BITS, sequence_of(newest));
}

static int take_next(int frame, Datagram *datagram) {
    const Datagram *next = &recording.datagrams[feed.sender][feed.given];
    if (feed.given == recording.counts[feed.sender] || next->frame != frame) return 0;
    feed.given++;
    *datagram = *next;
    feed.packet = (Preamble){0};
    if (!has_preamble(datagram)) return 1;
    feed.packet = read_preamble(datagram, feed.sender);
    answers_note_arrival(&feed.packet, frame);
    if (feed.packet.has_ack) fit_ack(datagram);
    return 1;
}

int feed_client(nr_client client, int frame) {
    Datagram datagram;
    nr_client_stats stats;
    if (!take_next(frame, &datagram)) return 0;
    if (kind_of(&datagram) == HANDSHAKE) {
        set_bits(&datagram, CONTENTS_BIT, NONCE_BITS, get_bits(&feed.handshake, CONTENTS_BIT, NONCE_BITS));
    }
    seal(&datagram, FROM_SERVER, recorded_session());
    int32_t status = nr_client_receive(client, frame_time(frame), datagram.bytes, datagram.length);
    if (status == NR_LATE) return 1;
    OK(status);
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    CHECK_EQ(stats.revision, recording.revision);
    if (feed.packet.has_status) {
        CHECK_NEAR(stats.round_trip_s, feed.packet.status_ms / 1000.0, 1e-9);
        CHECK_NEAR(stats.loss_out, feed.packet.status_count / 255.0, 1e-9);
    }
    return 1;
}

int feed_server(nr_server server, int frame) {
    Datagram datagram;
    nr_connection_stats stats;
    if (!take_next(frame, &datagram)) return 0;
    /* A server refuses a base that it has yet to acknowledge, so it is asked to acknowledge every packet. */
    if (has_preamble(&datagram)) set_bits(&datagram, feed.packet.signal_bit, 1, 1);
    seal(&datagram, FROM_CLIENT, feed.handshake.length ? get_bits(&feed.handshake, SESSION_BIT, SESSION_BITS) : 0);
    int32_t status = nr_server_receive(server, frame_time(frame), CLIENT, datagram.bytes, datagram.length);
    /* A goodbye is repeated, and the tour has packets that are overtaken. */
    if (status == NR_ERROR_DISCONNECTED && kind_of(&datagram) == GOODBYE) return 1;
    if (status == NR_LATE && recording.is_tour) return 1;
    OK(status);
    if (feed.packet.has_status) {
        OK(nr_server_get_connection_stats(server, CLIENT, &stats, sizeof stats));
        CHECK_NEAR(stats.delay_s, feed.packet.status_ms / 1000.0, 1e-9);
        CHECK_EQ(stats.corrections, feed.packet.status_count);
    }
    return 1;
}

static void note_sent(const Datagram *datagram, int frame) {
    if (kind_of(datagram) == HANDSHAKE && feed.handshake.length == 0) feed.handshake = *datagram;
    if (!has_preamble(datagram)) return;
    Preamble answer = read_preamble(datagram, !feed.sender);
    CHECK_EQ(answer.number, ++feed.sent);
    CHECK((size_t)feed.sent < COUNT(feed.sent_frames));
    feed.sent_frames[feed.sent] = frame;
    answers_check(&answer, frame);
}

static int needs_filler(int frame) { return recording.revision >= 2 && feed.sent > 0 && frame < FILLER_FRAMES; }

void drain_client(nr_client client, int frame) {
    Datagram sent;
    nr_client_stats stats;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    answers_note_moment(frame, PLAYBACK, stats.playback_moment);
    if (needs_filler(frame)) {
        uint32_t channel = (uint32_t)frame % NR_CHANNEL_COUNT;
        OK(nr_client_send_on_channel(client, channel, FILLER_TYPE, NR_DELIVERY_RELIABLE, filler, sizeof filler));
    }
    while (MORE(nr_client_write_packet(client, frame_time(frame), sent.bytes, MOST_BYTES, &sent.length))) {
        note_sent(&sent, frame);
    }
}

void drain_server(nr_server server, int frame, void (*inspect)(const Datagram *datagram)) {
    Datagram sent;
    if (needs_filler(frame)) {
        uint32_t channel = (uint32_t)frame % NR_CHANNEL_COUNT;
        OK(nr_server_send_on_channel(server, CLIENT, channel, FILLER_TYPE, NR_DELIVERY_RELIABLE, filler, sizeof filler));
    }
    while (MORE(nr_server_write_packet(server, frame_time(frame), CLIENT, sent.bytes, MOST_BYTES, &sent.length))) {
        note_sent(&sent, frame);
        if (inspect && kind_of(&sent) == DATA) inspect(&sent);
    }
}

void feed_end(void) {
    CHECK_EQ(feed.given, recording.counts[feed.sender]);
    if (recording.revision >= 2) answers_end();
}
