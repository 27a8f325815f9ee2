/* Packets over a simulated link, where a game would use its socket. */
#ifndef DATAGRAM_H
#define DATAGRAM_H

#include <netreckon.h>

enum { DATAGRAM_BYTES = 1200 };

void datagram_send(nr_link link, double now, nr_packet packet);
/* Fills the packet with the next datagram that has arrived, or gives 0. */
int datagram_receive(nr_link link, double now, nr_packet packet);

#endif
