/* The tour's states at each tick, and its inputs at each frame. Every value is a whole number of its field's steps. */
#ifndef WORLD_H
#define WORLD_H

#include "story.h"

uint32_t thing_type(uint32_t entity);
uint32_t thing_owner(uint32_t entity);
uint32_t thing_mode(uint32_t entity);
/* Its parent and its target are ids, which each end has its own references for. */
Thing thing_at(uint32_t entity, int64_t tick);
/* The same, without what the client may not see. */
Thing thing_as_seen(uint32_t entity, int64_t tick);

/* A beat's controls, with no turn or shot. Their target is `probe` in some beats. */
Controls controls_of_beat(int player, int beat, uint64_t probe);
Controls controls_at(int player, int frame, uint64_t probe);

#endif
