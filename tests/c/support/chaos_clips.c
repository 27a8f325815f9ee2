#include "chaos_clips.h"

#include "chaos_story.h"
#include "chaos_teams.h"
#include "tape.h"

/* A player's snapshots may be this many ticks apart, and a recording's this many. */
enum { KEPT_TICKS = 1024, LONGEST_GAP = 60, SNAPSHOT_GAP = 3 };

/* An entity at the end of a tick. The masks have a bit for each player that sees it, and that also knows its secret. */
typedef struct {
    int64_t tick;
    Unit unit;
    uint32_t seen_by, known_by;
    /* The same as it despawned, if this was its last tick. */
    uint32_t end_seen_by, end_known_by;
} Sight;

static Sight sights[KEPT_TICKS][CHAOS_IDS];
ClipCounts clip_counts;

static Sight *sight_at(int64_t tick, int index) { return &sights[(uint64_t)tick % KEPT_TICKS][index]; }

void clips_start(void) {
    for (int tick = 0; tick < KEPT_TICKS; tick++) {
        for (int index = 0; index < CHAOS_IDS; index++) sight_at(tick, index)->tick = INT64_MIN;
    }
}

/* In a pause, a snapshot has the last tick's number and what has come into view since. */
void clips_note_sight(void) {
    for (int index = 0; index < CHAOS_IDS; index++) {
        Sight *sight = sight_at(game.tick, index);
        if (!story_is_alive(index)) continue;
        const Unit unit = server_unit(chaos_id(index));
        if (sight->tick != game.tick) *sight = (Sight){.tick = game.tick, .unit = unit};
        if (memcmp(&unit, &sight->unit, sizeof unit)) continue;
        const uint32_t seen_by = story_seen_by(index);
        sight->seen_by |= seen_by;
        for (uint32_t player = 0; player < game.match.seat_count; player++) {
            sight->known_by |= seen_by & (uint32_t)teams_knows_secret(player, index) << player;
        }
    }
}

void clips_note_despawn(int index) {
    Sight *sight = sight_at(game.tick - (sight_at(game.tick, index)->tick != game.tick), index);
    const Unit unit = server_unit(chaos_id(index));
    if (chaos_life_of(&sight->unit) != chaos_life_of(&unit)) return;
    sight->end_seen_by = story_seen_by(index);
    for (uint32_t player = 0; player < game.match.seat_count; player++) {
        sight->end_known_by |= sight->end_seen_by & (uint32_t)teams_knows_secret(player, index) << player;
    }
}

/* A tick of the life that `held` is of, or null. */
static const Sight *find_sight(int64_t tick, int index, const Unit *held) {
    const Sight *sight = sight_at(tick, index);
    return sight->tick == tick && chaos_life_of(&sight->unit) == chaos_life_of(held) ? sight : NULL;
}

static int allows(const Sight *sight, uint32_t player, const Unit *held) {
    return (held->secret ? sight->known_by : sight->seen_by) >> player & 1;
}

static int is_same_state(const Sight *sight, const Unit *held) {
    return !memcmp(sight->unit.position, held->position, sizeof held->position) && (!held->secret || held->secret == sight->unit.secret);
}

/* Whether it was hidden so briefly that the player may have had it in the snapshots on both sides, or have had its spawn
 * or its despawn. */
static int is_between_snapshots(int64_t tick, int index, uint32_t player, const Unit *held) {
    int64_t before = tick, after = tick;
    const Sight *sight;
    while ((sight = find_sight(before, index, held)) && !allows(sight, player, held)) before--;
    while ((sight = find_sight(after, index, held)) && !allows(sight, player, held)) after++;
    const Sight *last = find_sight(after - 1, index, held);
    const int ended_in_sight = last && (held->secret ? last->end_known_by : last->end_seen_by) >> player & 1;
    return (sight || ended_in_sight) && after - before <= LONGEST_GAP;
}

/* A state that has not changed may bear the tick of the recording's snapshot before it came into view. */
static int may_hold(int64_t tick, int index, uint32_t player, const Unit *held) {
    for (int64_t later = tick; later <= tick + SNAPSHOT_GAP; later++) {
        const Sight *sight = find_sight(later, index, held);
        if (sight && is_same_state(sight, held) && allows(sight, player, held)) return 1;
    }
    const Sight *sight = find_sight(tick, index, held);
    return sight && is_same_state(sight, held) && is_between_snapshots(tick, index, player, held);
}

static void print_sights(int64_t tick, int index, uint32_t player, const Unit *held) {
    fprintf(stderr, "At tick %lld, player %u's clip has entity %d at tick %lld: life %d, x %g, secret %u. The server had:\n", (long long)game.tick,
            player, index, (long long)tick, chaos_life_of(held), held->position[0], (unsigned)held->secret);
    for (int64_t near = tick - LONGEST_GAP / 2; near <= tick + LONGEST_GAP / 2; near++) {
        const Sight *sight = sight_at(near, index);
        if (sight->tick != near) continue;
        fprintf(stderr, "%+3d: life %d, x %g, secret %u, seen by %x, known by %x\n", (int)(near - tick), chaos_life_of(&sight->unit),
                sight->unit.position[0], (unsigned)sight->unit.secret, sight->seen_by, sight->known_by);
    }
}

static void check_states(uint32_t player) {
    for (int index = 0; index < CHAOS_IDS; index++) {
        nr_replica_info info;
        Unit held = unit_at(0);
        if (!MORE(nr_client_get_replica_info(VIEWER, chaos_id(index), &info, sizeof info))) continue;
        OK(nr_client_get_confirmed(VIEWER, chaos_id(index), &held, sizeof held));
        if (!may_hold(info.tick, index, player, &held)) print_sights(info.tick, index, player, &held);
        CHECK(may_hold(info.tick, index, player, &held));
        clip_counts.states++, clip_counts.secrets += held.secret != 0;
    }
}

static void check_messages(uint32_t player) {
    for (const Heard *heard = show.heard; heard < show.heard + show.heard_count; heard++) {
        if (heard->event.kind != NR_EVENT_MESSAGE || !heard->event.has_entity || !chaos_has_id(heard->event.entity)) continue;
        CHECK(story_was_sent_to(heard->event.message_type, player));
        clip_counts.messages++;
    }
}

void clips_check_secrets(uint32_t player) {
    show_follow(NR_NO_CLIENT);
    show_seek((double)show.info.first_tick);
    while (!show_stats().ended) {
        check_states(player);
        show_forget();
        show_step(1);
        check_messages(player);
    }
}
