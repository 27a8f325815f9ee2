/* Replays the wide or the narrow game. */
#include "../support/configs.h"
#include "../support/feed.h"
#include "../support/preamble.h"
#include "game.h"
#include "same_records.h"

/* Within this many ticks of a change, its packet may still be lost or on the way. */
enum { SETTLING_TICKS = 18 };
enum { END_FRAME = LAST_FRAME + 10 };

typedef struct {
    int connects, closes, reliable, unreliable, spawns[NARROW_ENTITIES], despawns[NARROW_ENTITIES];
} Events;

static void note_event(Events *events, const nr_event *event, const uint8_t *bytes) {
    uint8_t expected[MESSAGE_BYTES];
    events->connects += event->kind == NR_EVENT_CONNECTED && event->client == CLIENT;
    events->closes += event->kind == NR_EVENT_DISCONNECTED && event->reason == NR_REASON_CLOSED;
    for (int entity = 0; entity < NARROW_ENTITIES; entity++) {
        events->spawns[entity] += event->kind == NR_EVENT_SPAWNED && event->entity == wire_id(entity);
        events->despawns[entity] += event->kind == NR_EVENT_DESPAWNED && event->entity == wire_id(entity);
    }
    if (event->kind != NR_EVENT_MESSAGE) return;
    CHECK_EQ(event->length, message(event->message_type, expected));
    CHECK(memcmp(bytes, expected, event->length) == 0);
    if (delivery_of(event->message_type) == NR_DELIVERY_UNRELIABLE) {
        events->unreliable++;
    } else {
        CHECK_EQ(event->message_type, FIRST_MESSAGE + 2 * events->reliable++);
    }
}

static void expect_a_whole_connection(const Events *events) {
    CHECK(events->connects == 1 && events->closes == 1);
    CHECK_EQ(events->reliable, recording.is_narrow ? 0 : (LAST_MESSAGE - FIRST_MESSAGE) / 2 + 1);
    CHECK(events->unreliable >= events->reliable / 2);
}

/* Exact, but for unit vectors: rounded a second time, one may leave out another component and move by a step. */
static void expect_state(const Game *game, int entity, Body state, Body expected) {
    int32_t field;
    OK(nr_schema_compare(game->types[type_of(game, entity)], &state, &expected, sizeof state, &field));
    CHECK_EQ(field, -1);
    memcpy(expected.rotation, state.rotation, sizeof state.rotation);
    memcpy(expected.aim, state.aim, sizeof state.aim);
    CHECK(memcmp(&state, &expected, sizeof state) == 0);
}

static Body as_seen(Body body, const nr_replica_info *info) {
    if (info->owner != CLIENT) body.ammo = 0;
    return body;
}

/* Checks each entity in the client's newest view, and gives the number of states that were compared. */
static int check_view(const Game *game) {
    nr_client_stats stats;
    int compared = 0;
    OK(nr_client_get_stats(game->client, &stats, sizeof stats));
    if (stats.state != NR_CLIENT_CONNECTED) return 0;
    int64_t newest = stats.confirmed_tick, settled = newest - SETTLING_TICKS;
    for (int entity = 0; entity < game->entities; entity++) {
        nr_replica_info info;
        int is_there = nr_client_get_replica_info(game->client, wire_id(entity), &info, sizeof info) == NR_OK;
        CHECK(is_there == is_visible(game, entity, newest) || is_there == is_visible(game, entity, settled));
        if (!is_there) continue;
        CHECK_EQ(info.entity_type, type_of(game, entity));
        CHECK_EQ(info.owner == CLIENT, is_owned(entity, info.tick));
        CHECK_EQ(info.mode, mode_at(entity, info.tick));
        if (entity == DRONE) continue;
        Body expected = as_seen(body_at(game, entity, info.tick), &info), state = {0};
        OK(nr_client_get_confirmed(game->client, wire_id(entity), &state, sizeof state));
        expect_state(game, entity, state, expected);
        /* A state may be older than this only if it has not changed since. */
        if (info.tick < settled && is_visible(game, entity, newest)) {
            expect_state(game, entity, state, as_seen(body_at(game, entity, settled), &info));
        }
        compared++;
    }
    return compared;
}

static void a_client_decodes_the_servers_packets(void) {
    Game game = game_create();
    Events events = {0};
    int compared = 0;
    feed_begin(FROM_SERVER);
    for (int frame = 0; frame < END_FRAME; frame++) {
        while (feed_client(game.client, frame)) compared += check_view(&game);
        Input input = input_at(&game, frame);
        nr_event event;
        uint8_t bytes[MTU];
        OK(nr_client_advance(game.client, frame_time(frame), &input, sizeof input));
        while (MORE(nr_client_next_step(game.client, &input, sizeof input, NULL, 0))) continue;
        while (MORE(nr_client_next_event(game.client, &event, sizeof event, bytes, MTU))) {
            if (event.kind == NR_EVENT_MESSAGE) CHECK_EQ(event.tick, event.message_type * MESSAGE_TICKS);
            note_event(&events, &event, bytes);
        }
        /* The recording acknowledges these. */
        send_client_message(&game, frame);
        drain_client(game.client, frame);
    }
    feed_end();
    CHECK(compared > 1500);
    expect_a_whole_connection(&events);
    for (int entity = 0; entity < game.entities; entity++) {
        int returns = entity == HIDDEN || entity == REUSED;
        CHECK_EQ(events.spawns[entity], 1 + returns);
        CHECK_EQ(events.despawns[entity], returns || entity == DESPAWNED);
    }
    game_destroy(&game);
}

/* Gives 1 if the input arrived, in which case it must be the one that the client made. */
static int check_input(const Game *game, int64_t tick, const Input *input, const nr_input_info *info) {
    const int *made = find_note("input", info->tick);
    if (!info->real || info->carried || !made || made[0] == 0) return 0;
    Input expected = input_at(game, made[0]);
    expected.buttons = (uint16_t)made[1];
    CHECK(memcmp(input, &expected, sizeof expected) == 0);
    /* The client was drawing the recent past. The view of an input that has waited long is clamped. */
    if (tick > 60 && tick - info->tick < 30) CHECK_NEAR(info->view_moment, (double)info->tick - 16, 10);
    return 1;
}

/* Gives how many of a tick's inputs had arrived. A server that waits may have several, and must pass over none. */
static int take_inputs(const Game *game, int64_t tick, int64_t *last_taken) {
    Input input = {0};
    nr_input_info info = {0};
    int arrived = 0;
    while (nr_server_take_input(game->server, CLIENT, &input, sizeof input, &info, sizeof info) == NR_OK) {
        if (!recording.is_waiting) CHECK_EQ(info.tick, tick);
        if (recording.is_waiting && *last_taken > 0) CHECK_EQ(info.tick, *last_taken + 1);
        *last_taken = info.tick;
        arrived += check_input(game, tick, &input, &info);
    }
    return arrived;
}

/* Gives 1 if the client's state for this very tick arrived, in which case it must be the one that the client set. */
static int check_drone(const Game *game, int64_t tick) {
    Body state = {0}, expected = body_at(game, DRONE, tick);
    OK(nr_server_get_state(game->server, wire_id(DRONE), &state, sizeof state));
    if (state.stamp != tick) return 0;
    expect_state(game, DRONE, state, expected);
    return 1;
}

/* Revision 1's acknowledgements are given as they are, so this server must never have sent fewer packets. */
static void drain_released_server(const Game *game, int frame) {
    static const uint8_t filler[160];
    int has_no_choice = game->is_narrow && frame < CROWD_TICK;
    if (frame % 2 && !has_no_choice) {
        nr_server_send_message(game->server, CLIENT, 0, NR_DELIVERY_UNRELIABLE, filler, sizeof filler);
    }
    drain_server(game->server, frame, has_no_choice ? expect_the_recorded_records : NULL);
}

static void a_server_decodes_the_clients_packets(void) {
    Game game = game_create();
    Events events = {0};
    const int is_first_revision = recording.revision == 1;
    int real_inputs = 0, drone_states = 0;
    int64_t last_taken = 0;
    feed_begin(FROM_CLIENT);
    for (int frame = 0; frame < END_FRAME; frame++) {
        nr_event event;
        uint8_t bytes[MTU];
        int64_t tick;
        while (feed_server(game.server, frame)) continue;
        while (MORE(nr_server_next_tick(game.server, frame_time(frame), &tick))) {
            real_inputs += take_inputs(&game, tick, &last_taken);
            simulate(&game, tick);
            drone_states += check_drone(&game, tick);
        }
        while (MORE(nr_server_next_event(game.server, &event, sizeof event, bytes, MTU))) note_event(&events, &event, bytes);
        if (is_first_revision) {
            drain_released_server(&game, frame);
        } else {
            drain_server(game.server, frame, NULL);
        }
    }
    feed_end();
    /* There is a snapshot every third tick, and the recording lacks the tenth of them that were lost. */
    if (is_first_revision && game.is_narrow) CHECK(same_records_count() > CROWD_TICK / 4);
    CHECK(real_inputs > LAST_FRAME * 3 / 4);
    const int heard_frames = LAST_FRAME - (recording.is_waiting ? GAP_UNTIL - GAP_FROM : 0);
    CHECK_AT_MOST(heard_frames / 2 / (is_first_revision ? 1 : FRAMES_PER_UPLINK) + 1, drone_states);
    expect_a_whole_connection(&events);
    game_destroy(&game);
}

/* The server is to take one kind, and to ignore the other. */
static void blocks_are_continued_after_packets_that_arrived_and_that_were_lost(void) {
    int continuations[2] = {0, 0};
    Preamble before = {0};
    for (size_t i = 0; i < recording.counts[FROM_CLIENT]; i++) {
        const Datagram *datagram = &recording.datagrams[FROM_CLIENT][i];
        if (kind_of(datagram) != DATA) continue;
        const Preamble packet = read_preamble(datagram, FROM_CLIENT);
        const int is_after_a_loss = packet.number > before.number + 1;
        if (is_after_a_loss || !before.is_continuation) continuations[is_after_a_loss] += packet.is_continuation;
        before = packet;
    }
    CHECK(continuations[0] > 0 && continuations[1] > 0);
}

void replay_bodies(void) {
    if (recording.is_waiting) RUN(blocks_are_continued_after_packets_that_arrived_and_that_were_lost);
    RUN(a_client_decodes_the_servers_packets);
    RUN(a_server_decodes_the_clients_packets);
}
