/* The chaos game's teams and spectators, and which client may therefore know a Unit's secret. */
#ifndef CHAOS_TEAMS_H
#define CHAOS_TEAMS_H

#include "game_rig.h"

/* Has the setup's secret be the team's in some games, and the owner's in the rest. */
void teams_start(Setup *setup, uint64_t seed);
/* Forgets a client's earlier connection. */
void teams_reset(uint32_t client);
/* Call it after an entity has spawned, or has been given an owner. */
void teams_note_owner(int index, uint32_t owner, int is_new);
/* Moves a client or an entity to another team, or has the client spectate another or stop. */
void teams_disturb(uint32_t client);
/* Whether a client has ever spectated an owner in this connection. */
int teams_has_spectated(uint32_t client, uint32_t owner);
int teams_knows_secret(uint32_t client, int index);
/* Call it after anything that may have changed a secret, or who may know it. */
void teams_note_secrets(void);
void teams_note_secret(int index);
/* No state that a client holds, draws or hears of has a secret that it never had a right to. */
void teams_check_held(uint32_t client);
void teams_hear_life(uint32_t client, const nr_event *event, const uint8_t *bytes);

#endif
