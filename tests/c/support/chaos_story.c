#include "chaos_story.h"

#include "chaos_mail.h"
#include "chaos_seats.h"

enum { KEPT = 1 << 14, TICK_RATE = 60 };
/* An event waits this long for earlier ones, beyond a round trip. */
static const double PATIENCE_S = 0.5;
static const int64_t NEVER = INT64_MIN / 2;

typedef enum { SPAWN, DESPAWN, MESSAGE } Kind;

/* Deeds are numbered from 1, in the order in which the server did them. */
typedef struct {
    Kind kind;
    int64_t tick;
    /* For a spawn or a despawn, the one before it of the same id. For a message to an entity, its spawn. */
    uint32_t earlier;
    uint32_t channel, delivery, sent_to, kept_from, heard_by;
    int index, is_slow;
    /* It was done between two ticks that a pause parts, so a snapshot of the first may tell of it. */
    int is_in_pause;
    /* It is a despawn by a change of level. There may have been another change by the time that it is heard. */
    int is_of_level;
    /* For a message to an entity, a bit for each client that has no excuse to miss it. */
    uint32_t owed_to;
} Deed;

typedef struct {
    /* As the server has them. */
    uint32_t mode, owner;
    int64_t changed_tick, disturbed_tick;
    /* As the client has them. */
    uint32_t type, seen_mode, seen_owner;
    int is_announced;
    int64_t announced_tick;
    double steady_at;
    /* The last tick in which either end had it drawn in the present. */
    int64_t present_tick;
} Role;

static Deed deeds[KEPT];
static uint32_t last_id, deed_count, last_deed[CHAOS_IDS];
static int64_t tick, paused_tick, level_tick;
static double ease_s;
static int is_clear, is_paused;
static struct {
    int is_alive;
    uint32_t spawn;
    int64_t spawn_tick;
} lives[CHAOS_IDS];
static struct {
    Role roles[CHAOS_IDS];
    nr_client_stats stats;
    /* The latest deeds that were heard, and that had to wait for earlier ones. */
    uint32_t last_life, last_message;
    uint32_t last_on_channel[NR_CHANNEL_COUNT];
    uint64_t deferred;
    int64_t short_tick, view_tick;
    /* The latest tick at which an entity came into view that a message was waiting for. */
    int64_t awaited_tick;
    int has_radius, has_spectated, is_delayed;
} players[MAIL_CLIENTS];
StoryCounts story_counts;

uint32_t chaos_id(int index) { return index % 2 ? (uint32_t)index : last_id - 7919 * (uint32_t)index; }

static uint32_t index_of(uint32_t id) { return id < CHAOS_IDS ? id : (last_id - id) / 7919; }
int chaos_has_id(uint32_t id) { return index_of(id) < CHAOS_IDS && chaos_id((int)index_of(id)) == id; }

int chaos_index(uint32_t id) {
    CHECK(chaos_has_id(id));
    return (int)index_of(id);
}

int chaos_life_of(const Unit *unit) { return unit->health / 10; }

static Deed *deed(uint32_t number) { return number && deed_count - number < KEPT ? &deeds[number % KEPT] : NULL; }

static uint32_t add(Deed done) {
    done.tick = tick, done.is_in_pause = is_paused;
    deeds[++deed_count % KEPT] = done;
    return deed_count;
}

void story_start(double clients_ease_s, uint32_t highest_id) {
    last_id = highest_id;
    deed_count = 0, paused_tick = level_tick = NEVER, is_clear = is_paused = 0, ease_s = clients_ease_s;
    memset(last_deed, 0, sizeof last_deed);
    memset(lives, 0, sizeof lives);
}

void story_reset(uint32_t client, int is_delayed) {
    memset(&players[client], 0, sizeof *players);
    players[client].is_delayed = is_delayed, players[client].awaited_tick = NEVER;
    players[client].short_tick = players[client].view_tick = tick;
    for (Role *role = players[client].roles; role < players[client].roles + CHAOS_IDS; role++) {
        role->changed_tick = role->disturbed_tick = role->present_tick = NEVER;
    }
}

void story_set_tick(int64_t next) { tick = next, is_paused = 0; }
int story_is_announced(uint32_t client, int index) { return players[client].roles[index].is_announced; }
void story_set_clear(int value) { is_clear = value; }
int story_is_clear(void) { return is_clear; }
void story_note_level(void) { level_tick = tick; }
int story_is_delayed(uint32_t client) { return players[client].is_delayed; }

void story_note_pause(void) {
    paused_tick = tick, is_paused = 1;
    for (uint32_t number = deed_count; deed(number) && deed(number)->tick == tick; number--) deed(number)->is_in_pause = 1;
}

int64_t story_short_tick(uint32_t client) {
    return players[client].short_tick > paused_tick ? players[client].short_tick : paused_tick;
}

int story_is_alive(int index) { return lives[index].is_alive; }
int64_t story_spawn_tick(int index) { return lives[index].spawn_tick; }
int64_t story_change_tick(uint32_t client, int index) { return players[client].roles[index].changed_tick; }
int64_t story_announced_tick(uint32_t client, int index) { return players[client].roles[index].announced_tick; }

static void note_roles(int index, int is_new) {
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        Role *role = &players[client].roles[index];
        nr_replica_info info = {0};
        if (role->mode > NR_MODE_INTERPOLATED) role->present_tick = tick;
        role->disturbed_tick = tick;
        if (!lives[index].is_alive || nr_server_get_replica_info(SERVER, client, chaos_id(index), &info, sizeof info) != NR_OK) info.mode = 0;
        else if (!is_new && (info.mode != role->mode || info.owner != role->owner)) role->changed_tick = tick;
        role->mode = info.mode, role->owner = info.owner;
    }
}

void story_note_spawn(int index) {
    last_deed[index] = add((Deed){.kind = SPAWN, .earlier = last_deed[index], .index = index});
    lives[index].is_alive = 1, lives[index].spawn = last_deed[index], lives[index].spawn_tick = tick;
    note_roles(index, 1);
}

void story_note_despawn(int index) {
    last_deed[index] = add((Deed){.kind = DESPAWN, .earlier = last_deed[index], .index = index});
    deed(last_deed[index])->is_of_level = tick == level_tick;
    lives[index].is_alive = 0;
    note_roles(index, 0);
}

void story_note_change(int index) { note_roles(index, 0); }
void story_note_spectator(uint32_t client) { players[client].has_spectated = 1; }

void story_note_sight(void) {
    for (uint32_t client = 0; client < MAIL_CLIENTS; client++) players[client].view_tick = tick;
}

void story_note_view(uint32_t client, int has_radius) {
    players[client].has_radius = has_radius;
    story_note_sight();
}

uint32_t story_note_message(uint32_t channel, uint32_t delivery, int is_slow) {
    return add((Deed){.kind = MESSAGE, .channel = channel, .delivery = delivery, .is_slow = is_slow});
}

uint32_t story_seen_by(int index) {
    uint32_t clients = 0;
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        nr_replica_info info;
        if (nr_server_get_replica_info(SERVER, client, chaos_id(index), &info, sizeof info) == NR_OK) clients |= info.visible << client;
    }
    return clients;
}

int story_was_sent_to(uint32_t number, uint32_t client) { return deed(number) && deed(number)->sent_to >> client & 1; }

void story_send_to_entity(int index, uint32_t channel, uint32_t delivery) {
    const uint32_t number = story_note_message(channel, delivery, 0);
    /* One in three is for one client alone. */
    const uint32_t to = number % 3 ? NR_ALL_CLIENTS : number / 3 % game.match.seat_count;
    deed(number)->index = index, deed(number)->earlier = lives[index].spawn, deed(number)->kept_from = to == NR_ALL_CLIENTS ? 0 : ~(1u << to);
    deed(number)->sent_to = story_seen_by(index) & ~deed(number)->kept_from;
    for (uint32_t client = 0; client < game.match.seat_count; client++) deed(number)->is_slow |= mail_is_held_up(client, channel);
    if (is_clear && delivery == NR_DELIVERY_RELIABLE && !deed(number)->is_slow) deed(number)->owed_to = deed(number)->sent_to;
    if (to == NR_ALL_CLIENTS) OK(nr_server_send_to_entity(SERVER, chaos_id(index), channel, number, delivery, &number, sizeof number));
    else if (deed(number)->sent_to) OK(nr_server_send_to_replica(SERVER, to, chaos_id(index), channel, number, delivery, &number, sizeof number));
}

/* The messages to an entity are dropped if it leaves the view before a snapshot has had it, or its spawn finds no bytes. */
static void forgive_unsent(uint32_t client, int is_starved) {
    for (uint32_t number = deed_count; deed(number) && deed(number)->tick >= tick - TICK_RATE / 2; number--) {
        Deed *done = deed(number);
        if (!(done->owed_to >> client & 1) || last_deed[done->index] != done->earlier) continue;
        if (story_is_announced(client, done->index)) continue;
        if (is_starved || !(story_seen_by(done->index) >> client & 1)) done->owed_to &= ~(1u << client);
    }
}

void story_begin_frame(uint32_t client, const nr_client_stats *stats) {
    nr_connection_stats theirs;
    players[client].stats = *stats;
    if (nr_server_get_connection_stats(SERVER, client, &theirs, sizeof theirs) != NR_OK) return;
    /* On the smallest budget, one message is a backlog. */
    const int is_starved = theirs.budget_bytes_per_second <= 2000;
    if (theirs.deferred_updates != players[client].deferred || is_starved) players[client].short_tick = tick;
    forgive_unsent(client, is_starved);
    players[client].deferred = theirs.deferred_updates;
}

/* Whether a deed was heard in its time, and so had to wait for earlier ones. It was not if it had waited too long, or was
 * brought forward because an id was wanted again at once. */
static int is_on_time(uint32_t client, const Deed *done) {
    const nr_client_stats *stats = &players[client].stats;
    const double age = stats->playback_moment - (double)done->tick;
    return age >= 0 && age <= (PATIENCE_S + stats->round_trip_s) * TICK_RATE;
}

/* Nothing that had to wait for a deed may have been heard before it. On a bad link a message may be in a backlog, or behind
 * one whose entity never comes. A game cannot see either, so those are only counted. */
static void check_turn(uint32_t client, uint32_t number, uint32_t latest, int is_excused) {
    is_excused |= players[client].short_tick >= deed(number)->tick || paused_tick >= deed(number)->tick;
    if (is_excused) return;
    for (uint32_t each = number; is_clear && number < latest && each <= latest; each++) {
        const Deed *done = deed(each);
        fprintf(stderr, "Client %u is at %.6f. Deed %u: kind %d, entity %d, tick %lld, heard by %x\n", client,
                players[client].stats.playback_moment, each, (int)done->kind, done->index, (long long)done->tick, done->heard_by);
    }
    if (is_clear) CHECK_AT_MOST(latest, number);
    ++*(number < latest ? &story_counts.overtaken : &story_counts.ordered);
}

/* The spawn or despawn that an event tells of, or 0 if the entity has only come into view or left it. */
static uint32_t find_deed(int index, Kind kind, int64_t at) {
    uint32_t found = 0;
    for (uint32_t number = last_deed[index]; deed(number) && deed(number)->tick >= at - 1; number = deed(number)->earlier) {
        if (deed(number)->kind != kind || deed(number)->tick > at) continue;
        /* An event does not say which of two lives in a row it is of. */
        if (found) return 0;
        found = number;
    }
    return found && deed(found)->tick == at ? found : 0;
}

static uint32_t later_of(uint32_t one, uint32_t other) { return one > other ? one : other; }

void story_hear_life(uint32_t client, const nr_event *event) {
    const int index = chaos_index(event->entity), is_spawn = event->kind == NR_EVENT_SPAWNED;
    Role *role = &players[client].roles[index];
    CHECK(role->is_announced != is_spawn && (is_spawn || event->entity_type == role->type));
    role->is_announced = is_spawn, role->type = event->entity_type, role->announced_tick = event->tick;
    const uint32_t number = find_deed(index, is_spawn ? SPAWN : DESPAWN, event->tick);
    if (!number) return;
    Deed *done = deed(number);
    /* A life that is first told of as it ends has that tick too, so a spawn may be its and not its successor's. */
    const Deed *earlier = deed(done->earlier);
    if (is_spawn && earlier && earlier->tick == done->tick && !(earlier->heard_by >> client & 1)) return;
    done->heard_by |= 1u << client;
    const uint32_t latest = later_of(players[client].last_life, players[client].last_message);
    /* The game does not choose the order in which a change of level despawns. */
    check_turn(client, number, latest, !is_spawn && (players[client].is_delayed || done->is_of_level));
    const int is_at_once = role->mode > NR_MODE_INTERPOLATED || role->present_tick >= done->tick;
    if (!is_at_once && is_on_time(client, done)) players[client].last_life = later_of(players[client].last_life, number);
}

/* The client has each entity that has been in its view all along, and none that had gone. */
static void check_caught_up(uint32_t client, const Deed *message) {
    for (int index = 0; index < CHAOS_IDS; index++) {
        const Role *role = &players[client].roles[index];
        nr_replica_info theirs = {0}, ours;
        if (role->disturbed_tick >= message->tick || players[client].view_tick >= message->tick) continue;
        const int is_held = MORE(nr_client_get_replica_info(game.match.seats[client].client, chaos_id(index), &ours, sizeof ours));
        if (lives[index].is_alive) OK(nr_server_get_replica_info(SERVER, client, chaos_id(index), &theirs, sizeof theirs));
        else CHECK(!is_held);
        if (is_held && theirs.visible) CHECK(ours.owner == theirs.owner && ours.mode == theirs.mode && ours.tick >= lives[index].spawn_tick);
        if (theirs.visible && !players[client].has_radius && !players[client].has_spectated) CHECK(is_held && role->is_announced);
    }
    story_counts.caught_up++;
}

/* Whether a message has been behind one whose entity left the view before any snapshot had it. */
static int follows_stray(uint32_t client, uint32_t number) {
    const double patience = (PATIENCE_S + players[client].stats.round_trip_s) * TICK_RATE;
    for (uint32_t each = number - 1; deed(each) && (double)(deed(number)->tick - deed(each)->tick) <= patience; each--) {
        const Deed *done = deed(each);
        const int is_unheard = (done->sent_to & ~done->heard_by) >> client & 1;
        if (is_unheard && !story_is_announced(client, done->index)) return 1;
    }
    return 0;
}

void story_hear_message(uint32_t client, uint32_t number) {
    const Deed *done = deed(number);
    CHECK(done && done->kind == MESSAGE);
    CHECK_AT_MOST(players[client].last_on_channel[done->channel], number - 1);
    players[client].last_on_channel[done->channel] = number;
    /* Spawns pass the messages that wait for an entity to come into view. */
    const Deed *life = deed(players[client].last_life);
    const int has_waited = life && life->kind == SPAWN && (life->tick <= players[client].awaited_tick || follows_stray(client, number));
    check_turn(client, number, players[client].last_life, done->is_slow || (has_waited && number < players[client].last_life));
    if (is_on_time(client, done)) players[client].last_message = later_of(players[client].last_message, number);
    /* A client that leaves still gives the messages that it has, when the server no longer has its view. */
    if (done->delivery == NR_DELIVERY_CAUGHT_UP && !seats_is_leaving(client)) check_caught_up(client, done);
}

void story_hear_entity_message(uint32_t client, const nr_event *event, const uint8_t *bytes) {
    const uint32_t number = event->message_type;
    Deed *done = deed(number);
    CHECK(done && done->earlier && event->entity == chaos_id(done->index) && event->channel == done->channel);
    CHECK(event->length == sizeof number && !memcmp(bytes, &number, sizeof number) && !(done->heard_by >> client & 1));
    CHECK(!(done->kept_from >> client & 1));
    done->heard_by |= 1u << client;
    /* The life that the game knows began no sooner than the addressed one, and before the next of its id. */
    const Role *role = &players[client].roles[done->index];
    CHECK(role->is_announced);
    const Deed *spawn = deed(done->earlier);
    if (spawn) CHECK_AT_MOST(spawn->tick - spawn->is_in_pause, role->announced_tick);
    for (uint32_t later = last_deed[done->index]; later > number; later = deed(later)->earlier) {
        CHECK_AT_MOST(role->announced_tick, deed(later)->tick);
    }
    if (role->announced_tick > done->tick) players[client].awaited_tick = role->announced_tick;
    if (done->delivery == NR_DELIVERY_RELIABLE) story_hear_message(client, number);
    story_counts.entity_messages++;
}

void story_check_settled(uint32_t client) {
    for (uint32_t number = deed_count; deed(number); number--) {
        Deed *done = deed(number);
        if (!(done->owed_to >> client & 1)) continue;
        CHECK(done->heard_by >> client & 1);
        done->owed_to &= ~(1u << client), story_counts.owed++;
    }
}

uint32_t story_see(uint32_t client, int index, uint32_t type) {
    const nr_client_stats *stats = &players[client].stats;
    Role *role = &players[client].roles[index];
    nr_replica_info info;
    CHECK(role->is_announced && role->type == type);
    story_counts.drawn++;
    /* One that has left the newest view is still drawn for a while, as it was. */
    if (MORE(nr_client_get_replica_info(game.match.seats[client].client, chaos_id(index), &info, sizeof info))) {
        if (role->seen_mode && (info.mode != role->seen_mode || info.owner != role->seen_owner)) {
            const double gap_s = (stats->predicted_moment - stats->playback_moment) / TICK_RATE;
            role->steady_at = game_now() + fmax(2.5 * gap_s, ease_s) + ease_s;
        }
        role->seen_mode = info.mode, role->seen_owner = info.owner;
    }
    const int is_steady = game_now() >= role->steady_at;
    if (role->seen_mode > NR_MODE_INTERPOLATED || !is_steady) role->present_tick = tick;
    return is_steady ? role->seen_mode : 0;
}
