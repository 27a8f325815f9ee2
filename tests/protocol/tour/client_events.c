#include "client_events.h"

static const Story *const story = &stories[FROM_SERVER];

void expect_thing(Thing thing, Thing expected) {
    CHECK_EQ(thing.stamp, expected.stamp);
    CHECK_EQ(thing.parent != 0, expected.parent != 0);
    CHECK_EQ(thing.target != 0, expected.target != 0);
    expected.parent = thing.parent;
    expected.target = thing.target;
    CHECK(memcmp(&thing, &expected, sizeof thing) == 0);
}

static void note_line(ClientEvents *events, int index) {
    CHECK(index >= 0 && (size_t)index < COUNT(events->places));
    CHECK_EQ(events->places[index], 0);
    events->places[index] = ++events->count;
}

/* These are drawn in the past, so their spawns and despawns have a place among the messages. */
static int is_interpolated(uint32_t entity) { return thing_mode(entity) == NR_MODE_INTERPOLATED; }

/* What happens between two ticks may bear either's number. */
static void expect_tick(const nr_event *event, int index) {
    const int time = story->lines[index].time;
    if (event->tick != time + is_between_ticks(index)) CHECK_EQ(event->tick, time);
}

static void take_spawn(ClientEvents *events, const nr_event *event, const Thing *first) {
    const uint32_t entity = event->entity;
    const int index = line_of(event->tick >= tick_of(SHOW, entity) ? SHOW : SPAWN, entity);
    note_line(events, index);
    const Line *line = &story->lines[index];
    CHECK_EQ(event->entity_type, thing_type(entity));
    CHECK_EQ(event->client, thing_owner(entity));
    /* One that only comes into view, or waits for a parcel, starts at a snapshot. */
    if (!is_interpolated(entity) || line->action == SHOW || entity == NEWCOMER || entity == HOARD) return;
    expect_tick(event, index);
    /* A rider's event has its pose in the world. */
    if (entity != RIDER) expect_thing(*first, thing_as_seen(entity, line->time));
}

static void take_despawn(ClientEvents *events, const nr_event *event, const Thing *last) {
    const uint32_t entity = event->entity;
    if (event->departure == NR_DEPARTURE_CLEARED) {
        CHECK_EQ(event->tick, last_tick_of(entity));
        events->cleared++;
        return;
    }
    const int index = line_of(event->departure == NR_DEPARTURE_OUT_OF_VIEW ? HIDE : DESPAWN, entity);
    note_line(events, index);
    const Line *line = &story->lines[index];
    if (line->action == HIDE) return;
    CHECK_EQ(event->departure, NR_DEPARTURE_DESPAWNED);
    if (!is_interpolated(entity)) return;
    const int was_set =
        tick_of(UPDATE, entity) == line->time || tick_of(SPAWN, entity) == line->time || is_between_ticks(index);
    expect_tick(event, index);
    expect_thing(*last, thing_as_seen(entity, line->time - !was_set));
}

static void take_verdict(ClientEvents *events, const nr_event *event) {
    int launch = 0;
    while (launch < LAUNCHES && events->launched[launch] != event->provisional_id) launch++;
    CHECK(launch < LAUNCHES);
    events->verdicts[launch]++;
    CHECK_EQ(event->kind == NR_EVENT_SPAWN_REFUSED, launches[launch].entity == NOBODY);
    if (event->kind == NR_EVENT_SPAWN_REFUSED) return;
    CHECK_EQ(event->entity, launches[launch].entity);
    note_line(events, line_of(SPAWN, event->entity));
}

static void take_message(nr_client client, ClientEvents *events, const nr_event *event, const void *bytes) {
    const int index = expect_message(FROM_SERVER, event, bytes, clients_probe(client));
    const Line *line = &story->lines[index];
    note_line(events, index);
    if (line->delivery != NR_DELIVERY_CAUGHT_UP) expect_tick(event, index);
}

void take_client_events(nr_client client, ClientEvents *events) {
    static union {
        uint8_t bytes[CLIENT_TAKES];
        Thing thing;
    } buffer;
    nr_event event;
    while (MORE(nr_client_next_event(client, &event, sizeof event, &buffer, sizeof buffer))) {
        const int is_provisional = event.entity >= NR_FIRST_PROVISIONAL_ID;
        switch (event.kind) {
        case NR_EVENT_CONNECTED:
            CHECK_EQ(event.client, CLIENT);
            events->connects++;
            break;
        case NR_EVENT_DISCONNECTED:
            expect_goodbye(FROM_SERVER, &event, buffer.bytes);
            events->goodbyes++;
            break;
        case NR_EVENT_LEVEL:
            note_line(events, line_of(LEVEL, event.code));
            if (tick_of(LEVEL, event.code) > 0) CHECK_EQ(event.tick, tick_of(LEVEL, event.code));
            OK(nr_client_mark_ready(client));
            break;
        case NR_EVENT_SPAWNED:
            if (!is_provisional) take_spawn(events, &event, &buffer.thing);
            break;
        case NR_EVENT_DESPAWNED:
            if (!is_provisional) take_despawn(events, &event, &buffer.thing);
            break;
        case NR_EVENT_SPAWN_CONFIRMED:
        case NR_EVENT_SPAWN_REFUSED:
            take_verdict(events, &event);
            break;
        case NR_EVENT_MESSAGE:
        case NR_EVENT_MESSAGE_CANCELLED:
            take_message(client, events, &event, buffer.bytes);
            break;
        }
    }
}

static int has_event(const Line *line) {
    const Action action = line->action;
    return action != UPDATE && action != TELEPORT && action != JOIN_TEAM && action != SPECTATE && action != END_TICK;
}

/* An entity that is drawn in the present does not wait its turn. */
static int keeps_its_turn(const Line *line) {
    return has_event(line) && ((line->action != SPAWN && line->action != DESPAWN) || is_interpolated(line->subject));
}

void expect_the_whole_story(const ClientEvents *events) {
    int survivors = 0;
    for (int index = 0, before = -1; index < story->count; index++) {
        const Line *line = &story->lines[index];
        CHECK_EQ(events->places[index] > 0, has_event(line));
        if (line->action == SPAWN) survivors += last_tick_of(line->subject) < tick_of(DESPAWN, line->subject);
        if (!keeps_its_turn(line)) continue;
        if (before >= 0 && story->lines[before].time == line->time) CHECK(events->places[before] < events->places[index]);
        before = index;
    }
    for (int launch = 0; launch < LAUNCHES; launch++) CHECK_EQ(events->verdicts[launch], 1);
    CHECK_EQ(events->cleared, survivors);
    CHECK(events->connects == 1 && events->goodbyes == 1);
}
