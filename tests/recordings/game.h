/* The game in the kept recordings. Everything in it follows from the tick, so a player of the files knows what they must say.
 * Changing it makes them useless. */
#ifndef GAME_H
#define GAME_H

#include "../c/support/tape.h"

enum { FIRST_TICK = 1000, LAST_TICK = 1300, LEVEL = 4, MARKED_TICK = 1111 };
/* The player owns and predicts the first. The next walks, the third rests and then jumps, and the fourth is hidden from the
 * player for a while. The last lives for a second, and rides the walker. */
enum { OWNED = 1, WALKER, SLEEPER, SHY, RIDER, ENTITIES = RIDER };
enum { JUMP_TICK = 1200, HIDDEN_TICK = 1150, SHOWN_TICK = 1240, BIRTH_TICK = 1181, DEATH_TICK = 1241 };
/* At every tick that divides by this, everyone is sent a Body, and the player the tick's own bytes. Once, those are
 * addressed to the walker. */
enum { MESSAGE_TICKS = 50, ADDRESSED_TICK = 1100, BODY_MESSAGE = 1, PRIVATE_MESSAGE };

typedef struct {
    float weight;
    uint8_t kind;
    char label[7];
} Item;

typedef struct {
    uint64_t parent, target;
    double far[2];
    int64_t score;
    float position[3], velocity[3], rotation[4], aim[3], yaw, exact;
    uint32_t item_count;
    Item items[3];
    int16_t ammo[2];
    uint8_t flag, plan, tag[3];
    char name[11];
} Body;

/* Its schema stays alive, for `game_body`. */
nr_manifest game_kept_manifest(void);
int game_is_alive(uint32_t id, int64_t tick);
/* An entity at a tick, as it is sent. Its references are null. */
Body game_body(uint32_t id, int64_t tick);

#endif
