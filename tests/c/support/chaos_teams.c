#include "chaos_teams.h"

#include "chaos_mail.h"
#include "chaos_seats.h"
#include "chaos_story.h"

enum { KEPT_SECRETS = 64 };

static uint64_t seed;
static int is_secret_the_teams;
static struct {
    uint32_t owner, team;
} entities[CHAOS_IDS];
/* A spectator has its player's number and team as `eyes` and `eyes_team`. Any other client has its own. */
static struct {
    uint32_t team, eyes, eyes_team, spectated;
} players[MAIL_CLIENTS];
/* The latest values of each id's secret that each client had a right to. */
static struct {
    int32_t values[KEPT_SECRETS];
    uint32_t count;
} allowed[MAIL_CLIENTS][CHAOS_IDS];

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }
static uint32_t any_team(void) { return below(3) ? below(2) : NR_NO_TEAM; }

void teams_start(Setup *setup, uint64_t first_seed) {
    seed = first_seed;
    is_secret_the_teams = first_seed % 2;
    setup->secret_scope = is_secret_the_teams ? NR_SCOPE_TEAM : NR_SCOPE_OWNER;
    setup->unit.team_visibility = below(4);
    for (uint32_t client = 0; client < MAIL_CLIENTS; client++) players[client].eyes = client, players[client].team = NR_NO_TEAM;
}

void teams_reset(uint32_t client) {
    for (uint32_t other = 0; other < MAIL_CLIENTS; other++) {
        if (players[other].eyes == client) players[other].eyes = NR_ALL_CLIENTS;
    }
    memset(allowed[client], 0, sizeof allowed[client]);
    players[client].eyes = client, players[client].spectated = 0;
    players[client].team = players[client].eyes_team = NR_NO_TEAM;
}

void teams_note_owner(int index, uint32_t owner, int is_new) {
    entities[index].owner = owner;
    if (is_new || owner != NR_NO_CLIENT) entities[index].team = owner == NR_NO_CLIENT ? NR_NO_TEAM : players[owner].team;
}

static void change_team(uint32_t client, uint32_t team) {
    OK(nr_server_set_client_team(SERVER, client, team));
    for (int index = 0; index < CHAOS_IDS && team != players[client].team; index++) {
        if (entities[index].owner == client) entities[index].team = team;
    }
    players[client].team = team;
    for (uint32_t other = 0; other < MAIL_CLIENTS; other++) {
        if (players[other].eyes == client) players[other].eyes_team = team;
    }
}

void teams_disturb(uint32_t client) {
    const uint32_t choice = below(4), player = below(game.match.seat_count);
    const int index = (int)below(CHAOS_IDS);
    if (choice == 0) {
        change_team(client, any_team());
    } else if (choice == 1 && seats_connected_ends(player) == 2) {
        OK(nr_server_spectate(SERVER, client, player == client ? NR_NO_CLIENT : player));
        players[client].eyes = player, players[client].eyes_team = players[player].team;
        players[client].spectated |= 1u << player;
        story_note_spectator(client);
    } else if (story_is_alive(index)) {
        entities[index].team = any_team();
        OK(nr_server_set_entity_team(SERVER, chaos_id(index), entities[index].team));
    }
    story_note_sight();
}

int teams_has_spectated(uint32_t client, uint32_t owner) { return owner < MAIL_CLIENTS && players[client].spectated >> owner & 1; }

int teams_knows_secret(uint32_t client, int index) {
    const uint32_t owner = entities[index].owner, team = entities[index].team;
    const int is_teammate = team != NR_NO_TEAM && team == players[client].eyes_team;
    return owner == client || owner == players[client].eyes || (is_secret_the_teams && is_teammate);
}

static int is_allowed(uint32_t client, int index, int32_t secret) {
    const uint32_t count = allowed[client][index].count;
    for (uint32_t back = 0; back < KEPT_SECRETS; back++) {
        if (allowed[client][index].values[(count - back) % KEPT_SECRETS] == secret) return 1;
    }
    return 0;
}

void teams_note_secret(int index) {
    for (uint32_t client = 0; client < game.match.seat_count && story_is_alive(index); client++) {
        if (!teams_knows_secret(client, index)) continue;
        const int32_t secret = server_unit(chaos_id(index)).secret;
        if (!is_allowed(client, index, secret)) allowed[client][index].values[++allowed[client][index].count % KEPT_SECRETS] = secret;
    }
}

void teams_note_secrets(void) {
    for (int index = 0; index < CHAOS_IDS; index++) teams_note_secret(index);
}

static void check_secret(uint32_t client, int index, int32_t secret) { CHECK(secret == 0 || is_allowed(client, index, secret)); }

void teams_check_held(uint32_t client) {
    const nr_client handle = game.match.seats[client].client;
    uint32_t ids[2 * CHAOS_IDS];
    Unit units[2 * CHAOS_IDS];
    size_t count;
    OK(nr_client_sample_all(handle, UNIT, ids, units, sizeof *units, COUNT(units), &count));
    for (size_t i = 0; i < count; i++) {
        Unit held = unit_at(0);
        check_secret(client, chaos_index(ids[i]), units[i].secret);
        if (MORE(nr_client_get_confirmed(handle, ids[i], &held, sizeof held))) check_secret(client, chaos_index(ids[i]), held.secret);
    }
}

void teams_hear_life(uint32_t client, const nr_event *event, const uint8_t *bytes) {
    Unit unit;
    if (event->length != sizeof unit) return;
    memcpy(&unit, bytes, sizeof unit);
    check_secret(client, chaos_index(event->entity), unit.secret);
}
