#include "link.h"

static Datagram in_flight[2][256];
static size_t in_flight_count[2];

int lossy(int sender, int frame, int index) {
    int phase = (frame + sender) % 28;
    return index == 0 && (phase % 7 == 0 || phase == 3) ? LOST : ONE_WAY_FRAMES;
}

static void transmit(int sender, Datagram *datagram, int frame, int delay) {
    if (delay == LOST) return;
    CHECK(in_flight_count[sender] < COUNT(*in_flight));
    datagram->frame = frame + delay;
    in_flight[sender][in_flight_count[sender]++] = *datagram;
}

/* Takes and records the oldest datagram that has arrived, if there is one. */
static int arrives(int sender, int frame, Datagram *datagram) {
    Datagram *end = in_flight[sender] + in_flight_count[sender];
    for (Datagram *next = in_flight[sender]; next < end; next++) {
        if (next->frame > frame) continue;
        *datagram = *next;
        memmove(next, next + 1, (size_t)(end - next - 1) * sizeof *next);
        in_flight_count[sender]--;
        recording_write(sender, datagram);
        return 1;
    }
    return 0;
}

void send_up(nr_client client, int frame, Conditions conditions) {
    const double now = frame_time(frame);
    Datagram sent;
    for (int index = 0; MORE(nr_client_write_packet(client, now, sent.bytes, MOST_BYTES, &sent.length)); index++) {
        transmit(FROM_CLIENT, &sent, frame, conditions(FROM_CLIENT, frame, index));
    }
}

void send_down(nr_server server, int frame, Conditions conditions) {
    const double now = frame_time(frame);
    Datagram sent;
    for (int index = 0; MORE(nr_server_write_packet(server, now, CLIENT, sent.bytes, MOST_BYTES, &sent.length)); index++) {
        transmit(FROM_SERVER, &sent, frame, conditions(FROM_SERVER, frame, index));
    }
}

void deliver_up(nr_server server, int frame) {
    Datagram datagram;
    while (arrives(FROM_CLIENT, frame, &datagram)) {
        int32_t status = nr_server_receive(server, frame_time(frame), CLIENT, datagram.bytes, datagram.length);
        CHECK(status >= 0 || status == NR_ERROR_DISCONNECTED);
    }
}

void deliver_down(nr_client client, int frame) {
    Datagram datagram;
    while (arrives(FROM_SERVER, frame, &datagram)) {
        CHECK(nr_client_receive(client, frame_time(frame), datagram.bytes, datagram.length) >= 0);
    }
}
