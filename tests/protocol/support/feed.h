/*
 * Gives one side of the recording to today's Client or Server, and drops what that sends in return.
 *
 * Some parts of a recorded packet are about what the other end had sent, and today's may send other things at other
 * times. So the feed puts in today's nonce and session. In revision 2 it also has each acknowledgement name one of today's
 * packets, and keeps every channel's stream ahead of what the recording says has been consumed.
 */
#ifndef FEED_H
#define FEED_H

#include "recording.h"

/* `sender` is that of the recorded packets. */
void feed_begin(int sender);
/* Each gives the next datagram that arrived in this frame, and says whether there was one. */
int feed_client(nr_client client, int frame);
int feed_server(nr_server server, int frame);
/* Each ends a frame. `inspect` is shown the server's data packets, and may be null. */
void drain_client(nr_client client, int frame);
void drain_server(nr_server server, int frame, void (*inspect)(const Datagram *datagram));
void feed_end(void);

#endif
