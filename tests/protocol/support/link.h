/* The link that a game is recorded on. It writes each datagram to the recording as that arrives. */
#ifndef LINK_H
#define LINK_H

#include "recording.h"

enum { LOST = -1 };

/* Gives the frames that a datagram takes, or LOST. `index` counts those that its sender wrote earlier in the frame. */
typedef int (*Conditions)(int sender, int frame, int index);

/* Loses about one in six. It goes by the frame and not by chance, so no way of sending meets a long run of losses. */
int lossy(int sender, int frame, int index);

void send_up(nr_client client, int frame, Conditions conditions);
void send_down(nr_server server, int frame, Conditions conditions);
void deliver_up(nr_server server, int frame);
void deliver_down(nr_client client, int frame);

#endif
