/* What the chaos game's server did, in order, and what each client's game may therefore hear and draw. */
#ifndef CHAOS_STORY_H
#define CHAOS_STORY_H

#include "game_rig.h"

enum { CHAOS_IDS = 60 };

uint32_t chaos_id(int index);
int chaos_index(uint32_t id);
int chaos_has_id(uint32_t id);
/* The tens of a Unit's health count the lives of its id, so that any state tells which it is of. */
int chaos_life_of(const Unit *unit);

void story_start(double ease_s, uint32_t highest_id);
/* Forgets a client's earlier connection. One that `is_delayed` has extrapolation off, so it draws an entity that is left out
 * of snapshots later than the rest. */
void story_reset(uint32_t client, int is_delayed);
/* Says that the server is running no ticks, so that only messages are sent. */
void story_note_pause(void);
void story_note_level(void);
/* Says whether the links have long been free of loss and queues. Nothing may then be out of order, or be found elsewhere than
 * it was drawn. */
void story_set_clear(int is_clear);
int story_is_clear(void);
/* Says which tick the server's next calls belong to. */
void story_set_tick(int64_t tick);

/* The server's side. Each is called just after the call that it notes. */
void story_note_spawn(int index);
void story_note_despawn(int index);
/* Call it after anything that may have changed an entity's mode, owner or visibility. */
void story_note_change(int index);
void story_note_view(uint32_t client, int has_radius);
/* Call it after anything else that may have changed what any client sees. */
void story_note_sight(void);
void story_note_spectator(uint32_t client);
/* Notes a reliable message, and gives the number to hear it by. `is_slow` says that nothing need wait for it. */
uint32_t story_note_message(uint32_t channel, uint32_t delivery, int is_slow);
void story_send_to_entity(int index, uint32_t channel, uint32_t delivery);

/* A client's side. A frame is begun after its steps, and before its events. */
void story_begin_frame(uint32_t client, const nr_client_stats *stats);
void story_hear_life(uint32_t client, const nr_event *event);
void story_hear_message(uint32_t client, uint32_t number);
void story_hear_entity_message(uint32_t client, const nr_event *event, const uint8_t *bytes);
/* Checks that what is drawn has spawned, and gives its mode, or 0 while that is changing. */
uint32_t story_see(uint32_t client, int index, uint32_t type);
/* Checks that each reliable message to an entity was heard, if it was sent on a clear link and the client saw that entity. */
void story_check_settled(uint32_t client);

int story_is_announced(uint32_t client, int index);
int story_is_delayed(uint32_t client);
int story_is_alive(int index);
/* A bit for each client that sees an entity now. */
uint32_t story_seen_by(int index);
/* Whether a client saw the entity that a message was for, as that was sent. */
int story_was_sent_to(uint32_t number, uint32_t client);
/* When the server last gave an id to a new entity, and last changed its mode or owner for a client. */
int64_t story_spawn_tick(int index);
int64_t story_change_tick(uint32_t client, int index);
/* The last tick in which the server had no bytes for something that a client needed, or was paused. */
int64_t story_short_tick(uint32_t client);
/* The tick of the spawn event that a client last had for an id. */
int64_t story_announced_tick(uint32_t client, int index);

/* What has been checked since the program began. */
typedef struct {
    uint64_t drawn, ordered, overtaken, entity_messages, caught_up, owed;
} StoryCounts;
extern StoryCounts story_counts;

#endif
