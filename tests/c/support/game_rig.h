/* A small game on a Server and its Clients, in virtual time. Every frame is also one 60 Hz tick, unless
 * `frame_rate` is changed. */
#ifndef GAME_RIG_H
#define GAME_RIG_H

#include "check.h"
#include "support/match.h"

enum { UNIT, MARKER, GAME_EVENTS = 4096, LARGEST_MTU = 65000 };

/* `secret` is the owner's, `steps` is local, and `forgotten` is in no schema. A MARKER is a Unit with no rates. */
typedef struct {
    float position[3], velocity[3], rotation[4];
    int32_t health, secret, steps, forgotten;
} Unit;

typedef struct {
    float push;
    uint8_t fire;
    /* Only the chaos game sends these. */
    uint8_t shot;
    int16_t turn;
    /* A reference, in the games that declare it. */
    uint64_t target;
} Order;

typedef struct {
    uint8_t bytes[MATCH_MTU];
    size_t length;
} Datagram;

typedef struct {
    nr_event event;
    uint8_t bytes[sizeof(Unit)];
    double at;
} Heard;

typedef struct {
    Match match;
    double origin, frame_rate;
    int64_t frame, tick;
    Order order;
    /* Both may be null. The second is called for each step of each client. */
    void (*on_tick)(void);
    void (*on_step)(nr_client client, const Order *order, const nr_client_step *step);
    /* The latest events of the server and of client 0. */
    Heard server_heard[GAME_EVENTS], client_heard[GAME_EVENTS];
    int server_heard_count, client_heard_count;
} Game;

extern Game game;
#define SERVER (game.match.server)
#define CLIENT (game.match.seats[0].client)

typedef struct {
    nr_manifest_config manifest;
    nr_type_config unit;
    nr_server_config server;
    nr_client_config client;
    nr_link_config link;
    double position_precision;
    uint32_t secret_scope;
    /* If it is set, the manifest takes it over in place of an Order's usual schema. */
    nr_schema input;
} Setup;

/* The defaults, with 50 ms each way. */
Setup game_setup(void);
nr_schema game_order_schema(void);
nr_manifest game_manifest(const Setup *setup);
/* Starts a server, and `clients` that have been connected for two seconds. Ends any earlier game. */
void game_start(const Setup *setup, int clients);
/* The same, with a manifest that it takes over. */
void game_start_with(nr_manifest manifest, const Setup *setup, int clients);
void game_stop(void);

double game_now(void);
void game_frame(void);
/* A frame with client 0 as a host, who steps every predicted Unit. */
void game_host_frame(void);
void game_run(double seconds);
/* The halves of a frame. */
void game_server_frame(void);
void game_client_frame(Seat *seat);
/* A client's half, with its events left for the caller. */
void game_client_steps(Seat *seat);
void game_set_loss(nr_link link, double loss);

Unit unit_at(float x);
/* Moves by the order's push, in units a second. */
void unit_step(Unit *unit, const Order *order);
/* An `on_step` that does so for every predicted Unit. */
void step_all_units(nr_client client, const Order *order, const nr_client_step *step);

void spawn(uint32_t id, uint32_t owner, Unit unit);
Unit server_unit(uint32_t id);
void set_unit(uint32_t id, Unit unit);
/* An `on_tick` that puts Unit 1 at a tenth of the tick. */
void walk_unit(void);
/* Of client 0. The first is NAN if the Unit is not drawn. */
double drawn_x(uint32_t id);
nr_client_stats client_stats(void);
nr_connection_stats connection_stats(uint32_t client);
int count_heard(const Heard *heard, int count, uint32_t kind);

#endif
