/* Spells in which the chaos game asks for far more bytes than it has. They have a type, ids and dice of their own. */
#ifndef CHAOS_FLOODS_H
#define CHAOS_FLOODS_H

#include "game_rig.h"

/* Adds their type to the manifest. */
void floods_start(nr_manifest manifest, uint64_t seed);
void floods_reset(uint32_t client);
int floods_has_id(uint32_t id);
int floods_is_on(void);
/* Chooses a small budget and what is to outrun it: spawns, spawns with messages, or messages. A download competes with them.
 * It needs clear links, and a server that runs at its usual speed. */
void floods_begin(void);
/* Call it in each tick. */
void floods_tick(void);
/* An id's lives come in order, and a message is given to the life that it was sent to. */
void floods_hear(uint32_t client, const nr_event *event, const uint8_t *bytes);
/* No dead entity lingers, and no live one stands still for long. */
void floods_check_drawn(uint32_t client);
/* Checks that each download had its share, and despawns what is left. */
void floods_end(void);
void floods_check_settled(uint32_t client);

#endif
