#include "play.h"

void welcome_client(nr_server server, const nr_event *event) {
    if (event->kind == NR_EVENT_JOIN_REQUEST) OK(nr_server_accept(server, event->client, event->request));
    if (event->kind == NR_EVENT_CONNECTED) OK(nr_server_set_client_team(server, event->client, TEAM));
}

static uint64_t servers_reference(nr_server server, uint64_t entity) {
    uint64_t reference = 0;
    return nr_server_get_reference(server, (uint32_t)entity, &reference) == NR_OK ? reference : 0;
}

uint64_t servers_probe(nr_server server) { return servers_reference(server, PROBE); }

uint64_t clients_probe(nr_client client) {
    uint64_t reference = 0;
    MORE(nr_client_get_reference(client, PROBE, &reference));
    return reference;
}

static Thing servers_thing(nr_server server, uint32_t entity, int64_t tick) {
    Thing thing = thing_at(entity, tick);
    thing.parent = servers_reference(server, thing.parent);
    thing.target = servers_reference(server, thing.target);
    return thing;
}

static void update(nr_server server, uint32_t entity, int64_t tick) {
    const Thing thing = servers_thing(server, entity, tick);
    OK(nr_server_set_state(server, entity, &thing, sizeof thing));
}

static void say(nr_server server, int index) {
    const Line *line = &stories[FROM_SERVER].lines[index];
    const uint32_t type = message_type_of(FROM_SERVER, index);
    const void *bytes = message_of(FROM_SERVER, index, servers_probe(server));
    if (line->subject == NOBODY) {
        OK(nr_server_send_on_channel(server, CLIENT, line->channel, type, line->delivery, bytes, line->length));
    } else {
        OK(nr_server_send_to_entity(server, line->subject, line->channel, type, line->delivery, bytes, line->length));
    }
    if (line->action == SAY_AND_CANCEL) OK(nr_server_cancel_transfer(server, CLIENT, line->channel, type));
}

static void act(nr_server server, int index) {
    const Line *line = &stories[FROM_SERVER].lines[index];
    const uint32_t subject = line->subject;
    Thing thing;
    switch (line->action) {
    case SPAWN:
        thing = servers_thing(server, subject, line->time);
        OK(nr_server_spawn(server, thing_type(subject), subject, thing_owner(subject), &thing, sizeof thing));
        break;
    case UPDATE:
        update(server, subject, line->time);
        break;
    case DESPAWN:
        OK(nr_server_despawn(server, subject));
        break;
    case HIDE:
        OK(nr_server_set_visibility(server, CLIENT, subject, NR_VISIBILITY_NEVER));
        break;
    case SHOW:
        OK(nr_server_set_visibility(server, CLIENT, subject, NR_VISIBILITY_DEFAULT));
        break;
    case TELEPORT:
        thing = servers_thing(server, subject, line->time);
        OK(nr_server_teleport(server, subject, &thing, sizeof thing));
        break;
    case JOIN_TEAM:
        OK(nr_server_set_entity_team(server, subject, TEAM));
        break;
    case SPECTATE:
        /* A replay has no rival. */
        if (recording.is_being_written) OK(nr_server_spectate(server, CLIENT, thing_owner(subject)));
        break;
    case LEVEL:
        OK(nr_server_begin_level(server, subject));
        break;
    case SAY:
    case SAY_AND_CANCEL:
        say(server, index);
        break;
    case END_TICK:
        break;
    }
}

static void act_all(nr_server server, int64_t tick, int is_between) {
    for (int index = 0; index < stories[FROM_SERVER].count; index++) {
        if (stories[FROM_SERVER].lines[index].time == tick && is_between_ticks(index) == is_between) act(server, index);
    }
}

void play_between_ticks(nr_server server, int64_t tick) { act_all(server, tick, 1); }

void play_tick(nr_server server, int64_t tick) {
    act_all(server, tick, 0);
    for (uint32_t entity = PROBE + 1; entity < TOUR_ENTITIES; entity++) {
        if (servers_reference(server, entity) != 0) update(server, entity, tick);
    }
}

void play_controls(nr_client client, int frame) {
    const Controls first = controls_at(0, frame, clients_probe(client));
    const Controls second = controls_at(1, frame, clients_probe(client));
    OK(nr_client_set_player_input(client, 1, &second, sizeof second));
    OK(nr_client_advance(client, frame_time(frame), &first, sizeof first));
}

static void launch(nr_client client, int64_t tick, uint32_t *launched) {
    const Thing rocket = thing_at(FIRST_ROCKET, tick);
    uint32_t id;
    int32_t status = nr_client_spawn(client, ROCKET_TYPE, &rocket, sizeof rocket, &id);
    CHECK(status >= 0);
    if (status == NR_OK) *launched = id;
}

void play_step(nr_client client, int64_t tick, uint32_t launched[LAUNCHES]) {
    for (uint32_t entity = PROBE; entity <= RIVALS_PAWN; entity++) {
        Thing thing;
        if (!MORE(nr_client_get_predicted(client, entity, &thing, sizeof thing))) continue;
        thing = thing_as_seen(entity, tick);
        OK(nr_client_set_predicted(client, entity, &thing, sizeof thing));
    }
    if (tick == PROBE_JUMP_TICK) OK(nr_client_mark_teleport(client, PROBE));
    for (int i = 0; i < LAUNCHES; i++) {
        if (launches[i].tick == tick) launch(client, tick, &launched[i]);
    }
}
