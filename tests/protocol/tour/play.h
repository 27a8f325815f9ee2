/* What the tour's two games do, both when it is recorded and when it is replayed. */
#ifndef PLAY_H
#define PLAY_H

#include "world.h"

/* Lets clients in, and puts them on the team. */
void welcome_client(nr_server server, const nr_event *event);
/* The server's tick, once it has taken the inputs. */
void play_tick(nr_server server, int64_t tick);
/* What it does once that tick has ended, and before it writes its packets. */
void play_between_ticks(nr_server server, int64_t tick);

/* Begins a client's frame, with both of its players' controls. */
void play_controls(nr_client client, int frame);
/* The client's step. It keeps the provisional id of each rocket that it launches. */
void play_step(nr_client client, int64_t tick, uint32_t launched[LAUNCHES]);

/* Each is 0 while that end has no probe. */
uint64_t servers_probe(nr_server server);
uint64_t clients_probe(nr_client client);

#endif
