#include "datagram.h"

#include "must.h"

void datagram_send(nr_link link, double now, nr_packet packet) {
    uint8_t bytes[DATAGRAM_BYTES];
    size_t length;
    MUST(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
    MUST(nr_link_send(link, now, bytes, length));
}

int datagram_receive(nr_link link, double now, nr_packet packet) {
    uint8_t bytes[DATAGRAM_BYTES];
    size_t length;
    if (MUST(nr_link_receive(link, now, bytes, sizeof bytes, &length, NULL)) == NR_EMPTY) return 0;
    MUST(nr_packet_set_bytes(packet, bytes, length));
    return 1;
}
