/* What the chaos game's clients draw, and whether the server's rewinds find the same. */
#ifndef CHAOS_REWINDS_H
#define CHAOS_REWINDS_H

#include "game_rig.h"

/* Forgets a client's earlier connection. */
void rewinds_reset(uint32_t client);
/* Draws a client's frame, after its events, and keeps it. */
void rewinds_draw(uint32_t client, const nr_client_stats *stats);
/* Gives some Units shapes that tell of their health and of this tick. Call it at the tick's end. */
void rewinds_set_shapes(void);
/* Compares the server's rewinds with the frame that an input or a shot answered. Call it as soon as that is taken. */
void rewinds_check(uint32_t client, const Order *order, const nr_input_info *info);

typedef struct {
    uint64_t compared, missed;
} RewindTally;

/* What has been compared since the program began. What docs/lag-compensation.md says will differ is left out. */
typedef struct {
    /* `delayed` has the clients with extrapolation off. */
    RewindTally usual, short_of_bytes, delayed;
    /* The entities that can have parents. They are `strained` while bytes are short, or with extrapolation off. */
    RewindTally crew, strained_crew;
    /* The shapes that were hit, against the drawn health and moment. */
    RewindTally shapes;
    uint64_t reckoned, despawned, left_out, riding;
} RewindCounts;
extern RewindCounts rewind_counts;

#endif
