/*
 * The wide and the narrow game. Everything in them follows from the tick, so the replay knows what each packet must
 * say. Changing a game makes its recordings useless.
 *
 * In the wide game every entity has all of Body's fields, which take several groups of eight lanes. In the narrow game
 * each type has a few of them, which take one group at most, and there are no messages.
 *
 * With a server that waits for inputs, the narrow game has no crowd, and an outage leaves more inputs than a block holds.
 *
 * A recording has the note "input TICK FRAME BUTTONS" for each input that the client made. There is a tick in each frame.
 */
#ifndef BODIES_GAME_H
#define BODIES_GAME_H

#include "../support/recording.h"

enum { MTU = 256, LAST_FRAME = 420, MESSAGE_BYTES = 100 };
/* Each end sends its message number n at tick or frame n * MESSAGE_TICKS. The even ones are reliable. */
enum { MESSAGE_TICKS = 15, FIRST_MESSAGE = 4, LAST_MESSAGE = 23 };
enum { MOST_TYPES = 10 };
/* The client has authority over the drone. The rest of the ids are crates. */
enum { DRONE, PLAYER, HANDED_OVER, HIDDEN, REUSED, TELEPORTED, RECKONED, DESPAWNED };
enum { WIDE_ENTITIES = 20, NARROW_ENTITIES = 64 };
/* Until a crowd joins the narrow game at this tick, all of a snapshot's news fits one packet. */
enum { CROWD_TICK = 330 };
/* A server that waits gets no packet that is sent in these frames. */
enum { GAP_FROM = 240, GAP_UNTIL = 305 };

typedef struct {
    double far[3];
    uint64_t score;
    float position[3], rotation[4], aim[3], yaw, health, exact;
    /* The tick that the state is for, until the entity comes to rest. */
    int32_t stamp;
    uint16_t ammo;
    uint8_t alive, tag[5];
} Body;

typedef struct {
    int32_t frame;
    float stick[2], yaw;
    uint16_t buttons;
    uint8_t jump, padding;
} Input;

typedef struct {
    int is_narrow, entities;
    uint32_t type_count;
    nr_schema types[MOST_TYPES], input;
    nr_manifest manifest;
    nr_server server;
    nr_client client;
} Game;

/* The game is the recording's. */
Game game_create(void);
void game_destroy(const Game *game);

/* The first ids are spread out on the wire, and the rest are consecutive. */
uint32_t wire_id(int entity);
uint32_t type_of(const Game *game, int entity);
/* Both are rounded as they are sent. Fields that the entity's type lacks are zero. */
Body body_at(const Game *game, int entity, int64_t tick);
Input input_at(const Game *game, int frame);
int is_visible(const Game *game, int entity, int64_t tick);
int is_owned(int entity, int64_t tick);
uint32_t mode_at(int entity, int64_t tick);
/* Fills a message's bytes, and gives their number. */
size_t message(uint32_t number, uint8_t bytes[MESSAGE_BYTES]);
uint32_t delivery_of(uint32_t number);

/* Sends the client's message for this frame, if there is one. */
void send_client_message(const Game *game, int frame);
/* What the server's game does in a tick. */
void simulate(const Game *game, int64_t tick);

void record_bodies(void);
/* Each of these runs its own tests. */
void replay_bodies(void);
void check_other_versions(void);

#endif
