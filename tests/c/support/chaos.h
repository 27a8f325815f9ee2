/* A seeded game in which anything may happen to the world and to the links. */
#ifndef CHAOS_H
#define CHAOS_H

#include "game_rig.h"

void chaos_start(uint64_t seed, int clients, int64_t first_tick);
/* Random spawns, changes, handovers, views, send rates, pauses, time scales, levels and messages, under loss, repeats, reordering,
 * bottlenecks and outages of up to 30 s. */
void chaos_run(double seconds);
/* Has one end say goodbye, and checks what both hear. A new client then starts to join, in whatever comes next. It
 * needs the links to have settled. */
void chaos_replace_last_client(void);
/* Clears the links, and checks that every client holds and draws just what it should, and has had each reliable
 * message once and in order, as has the server. */
void chaos_settle_and_check(void);
/* Keeps the world changing on clear links, narrows them for a while, and checks that each client's playback lag and
 * round trip are back to normal 5 s after its links are. It needs the links to have settled. */
void chaos_squeeze_and_check(void);
/* Keeps the world changing on clear links, floods a small budget with spawns or messages, and checks that no other kind of news
 * starves. It needs the links to have settled. */
void chaos_flood_and_check(void);
/* Blocks client 0 and then the server for some seconds, as a load does, and checks that its player moves soon after both have
 * woken. It needs the links to have settled. */
void chaos_block_and_check(void);
/* Checks that the games so far have had references, parents, rockets, guests, forwarded inputs and clips. */
void chaos_check_all_was_tried(void);
/* Destroys every object of the game. */
void chaos_stop(void);

#endif
