/* What each player of the chaos game could see, and so what a clip of its view may hold. */
#ifndef CHAOS_CLIPS_H
#define CHAOS_CLIPS_H

#include "game_rig.h"

void clips_start(void);
/* Call it at the end of each tick, and at the end of each frame. */
void clips_note_sight(void);
/* Call it just before an entity despawns. */
void clips_note_despawn(int index);
/* Plays the clip that is on show, and checks that it has nothing of an entity from while that was hidden from `player`. */
void clips_check_secrets(uint32_t player);

typedef struct {
    uint64_t states, secrets, messages;
} ClipCounts;
/* What has been checked since the program began. */
extern ClipCounts clip_counts;

#endif
