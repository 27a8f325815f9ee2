/* The chaos game's entities that ride on each other and name each other, in states, inputs and messages. They have a type,
 * ids and dice of their own. */
#ifndef CHAOS_CREW_H
#define CHAOS_CREW_H

#include "game_rig.h"
#include "post.h"

enum { HANDS = 7 };

/* Adds their type and their message to the manifest. Unless they `take_part`, every other call here does nothing. */
void crew_start(nr_manifest manifest, uint64_t seed, int take_part);
/* Forgets a client's earlier connection. */
void crew_reset(uint32_t client);

/* The server's side. They change only while the game `is_wild`. */
void crew_tick(int is_wild);
void crew_check_order(uint32_t client, const Order *order);

/* A client's side. The first gives the target of its next input. */
uint64_t crew_aim(uint32_t client, int is_wild);
void crew_step(uint32_t client, const Order *order, const nr_client_step *step, int is_wild);
/* Says whether the event was theirs. */
int crew_hear(uint32_t client, Way way, const nr_event *event, const uint8_t *bytes);
void crew_check_drawn(uint32_t client);
void crew_check_settled(uint32_t client);

enum { NO_PARENT = HANDS, UNSEEN_PARENT };
/* One of the crew in a frame. `life` is 0 if it was not drawn, and `parent` is an index or one of those two. */
typedef struct {
    uint32_t life, mode, owner, parent;
    uint64_t reference;
    float position[2], speed;
    /* The last tick in which the client changed its mode or owner. */
    int64_t changed_tick;
    /* Its parent has changed, come or gone since the frame before. */
    int has_boarded;
} DrawnHand;
typedef struct {
    DrawnHand hands[HANDS];
} CrewFrame;
/* `last` is the frame before, or null. */
void crew_note_drawn(uint32_t client, const CrewFrame *last, CrewFrame *frame);
/* How far a rewind is from where one was drawn. It is negative if the id is another's by now. */
double crew_rewind_error(uint32_t client, uint32_t index, const DrawnHand *drawn);
/* The last tick in which the server changed its mode or owner. */
int64_t crew_change_tick(uint32_t index);

/* The references that have resolved since the program began, by where they were, and the children that were compared. */
typedef struct {
    uint64_t in_states, in_steps, in_inputs, in_messages[2], outlived, riding, boarded, on_their_spots;
} CrewCounts;
extern CrewCounts crew_counts;

#endif
