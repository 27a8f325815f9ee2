/* A server and its clients in one process, joined by simulated links where a game would use sockets. */
#ifndef MATCH_H
#define MATCH_H

#include <netreckon.h>

enum { MATCH_SEATS = 128, MATCH_MTU = 1200 };

/* A client, whose id is its index among the seats. */
typedef struct {
    nr_client client;
    nr_link up, down;
} Seat;

typedef struct {
    nr_manifest manifest;
    nr_server server;
    Seat seats[MATCH_SEATS];
    uint32_t seat_count;
} Match;

/* Takes the manifest over. Configs may be null, here and below. */
void match_create(Match *match, nr_manifest manifest, const nr_server_config *config);
void match_destroy(Match *match);
/* Adds a client, with these conditions each way. */
Seat *match_join(Match *match, const nr_client_config *config, const nr_link_config *conditions);

/* Each moves every datagram that is ready. A packet of an ended connection is dropped; any other error is fatal. */
void match_receive(Match *match, double now);
void match_send(Match *match, double now);
void seat_receive(Seat *seat, double now);
void seat_send(Seat *seat, double now);

#endif
