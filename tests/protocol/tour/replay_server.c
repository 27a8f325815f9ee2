/* Replays the client's side of the tour to today's Server. */
#include "../support/feed.h"
#include "play.h"

typedef struct {
    int requests, connects, goodbyes, levels, messages[16];
    int inputs, targets, shots, late_shots, reckoned_shots, turns[LOCAL_PLAYERS];
    int probe_states, probe_jumps;
} Counts;

/* Whether a shot finds an entity at a noted moment. That is sent in 1/64 of a tick, and a lead is rounded once more. */
static int is_seen_at(nr_server server, uint32_t entity, int noted) {
    nr_rewind_info seen;
    OK(nr_server_get_rewind_info(server, CLIENT, entity, &seen, sizeof seen));
    const double error = seen.moment - (double)noted / MOMENT_STEPS;
    return error > -1 / 32.0 && error < 1 / 32.0;
}

static void check_shots(nr_server server, int player, Counts *counts) {
    Controls shot = {0};
    nr_input_info info;
    while (MORE(nr_server_take_player_shot(server, CLIENT, (uint32_t)player, &shot, sizeof shot, &info, sizeof info))) {
        int frame = 0;
        while (frame < GOODBYE_FRAME && controls_at(player, frame, 0).fire != shot.fire) frame++;
        const Controls expected = controls_at(player, frame, servers_probe(server));
        const int *moments = find_note("shot", frame);
        CHECK(moments != NULL && memcmp(&shot, &expected, sizeof shot) == 0);
        CHECK_EQ(shot.fire, ++counts->shots);
        counts->late_shots += (int)info.carried;
        /* The limits of a view are the server's own, and a late shot may be beyond them. */
        if (info.carried) continue;
        CHECK_NEAR(info.view_moment, (double)moments[0] / MOMENT_STEPS, 1 / 64.0);
        CHECK(is_seen_at(server, RIVALS_PAWN, moments[1]));
        /* If today's server had yet to get the comet across, it takes that for unseen, and so goes by the playback. */
        const int is_reckoned = is_seen_at(server, COMET, moments[2]);
        CHECK(is_reckoned || is_seen_at(server, COMET, moments[0]));
        counts->reckoned_shots += is_reckoned;
    }
}

static void check_inputs(nr_server server, int64_t tick, Counts *counts) {
    Controls controls = {0};
    nr_input_info info;
    if (nr_server_take_input(server, CLIENT, &controls, sizeof controls, NULL, 0) != NR_OK) return;
    const int *made = find_note("input", tick);
    for (int player = 0; player < LOCAL_PLAYERS; player++) {
        OK(nr_server_get_player_input(server, CLIENT, (uint32_t)player, &controls, sizeof controls, &info, sizeof info));
        counts->turns[player] += controls.turn;
        check_shots(server, player, counts);
        if (!info.real || !made) continue;
        const Controls expected = controls_of_beat(player, made[0], servers_probe(server));
        CHECK_EQ(controls.beat, expected.beat);
        CHECK(controls.stick == expected.stick && controls.secret == expected.secret && controls.target == expected.target);
        counts->inputs++;
        counts->targets += controls.target != 0;
    }
}

/* The probe is teleported with the first state from its jump on, and at no other time. */
static void check_probe(nr_server server, int64_t tick, Counts *counts) {
    Thing probe = {0};
    nr_connection_stats stats;
    nr_rewind_info seen;
    if (!counts->connects || nr_server_get_state(server, PROBE, &probe, sizeof probe) != NR_OK) return;
    OK(nr_server_get_connection_stats(server, CLIENT, &stats, sizeof stats));
    CHECK_EQ(stats.refused_states, 0);
    if (probe.stamp == tick) {
        const Thing expected = thing_at(PROBE, tick);
        CHECK(memcmp(&probe, &expected, sizeof probe) == 0);
        counts->probe_states++;
    }
    if (nr_server_get_rewind_info(server, CLIENT, PROBE, &seen, sizeof seen) != NR_OK) return;
    if (!seen.has_teleported) return;
    CHECK(tick >= PROBE_JUMP_TICK && tick < PROBE_JUMP_TICK + 8);
    counts->probe_jumps++;
}

static void check_terms(nr_server server) {
    nr_connection_stats stats;
    OK(nr_server_get_connection_stats(server, CLIENT, &stats, sizeof stats));
    CHECK_EQ(stats.revision, recording.revision);
    CHECK_EQ(stats.peer_max_message_bytes, CLIENT_TAKES);
    CHECK_EQ(stats.local_players, LOCAL_PLAYERS);
    CHECK(stats.send_rate == 20 && stats.loading);
}

static void take_message(nr_server server, const nr_event *event, const void *bytes, Counts *counts) {
    const int index = expect_message(FROM_CLIENT, event, bytes, servers_probe(server));
    const int *tick = find_note("said", index);
    CHECK(tick != NULL && (size_t)index < COUNT(counts->messages));
    CHECK_EQ(event->tick, *tick);
    counts->messages[index]++;
}

static void take_events(nr_server server, Counts *counts) {
    static uint8_t bytes[SERVER_TAKES];
    nr_event event;
    while (MORE(nr_server_next_event(server, &event, sizeof event, bytes, sizeof bytes))) {
        welcome_client(server, &event);
        switch (event.kind) {
        case NR_EVENT_JOIN_REQUEST:
            CHECK(event.length == sizeof tour_hello && memcmp(bytes, tour_hello, sizeof tour_hello) == 0);
            counts->requests++;
            break;
        case NR_EVENT_CONNECTED:
            check_terms(server);
            counts->connects++;
            break;
        case NR_EVENT_DISCONNECTED:
            expect_goodbye(FROM_CLIENT, &event, bytes);
            counts->goodbyes++;
            break;
        case NR_EVENT_READY:
            CHECK(tick_of(LEVEL, event.code) != NEVER);
            counts->levels++;
            break;
        case NR_EVENT_MESSAGE:
        case NR_EVENT_MESSAGE_CANCELLED:
            take_message(server, &event, bytes, counts);
            break;
        }
    }
}

static int total_turn(int player) {
    int total = 0;
    for (int frame = 0; frame < GOODBYE_FRAME; frame++) total += controls_at(player, frame, 0).turn;
    return total;
}

static void a_server_decodes_the_clients_packets(void) {
    const Tour tour = tour_create();
    Counts counts = {0};
    feed_begin(FROM_CLIENT);
    for (int frame = 0; frame < GOODBYE_FRAME + 10; frame++) {
        int64_t tick;
        int64_t ended = -1;
        while (feed_server(tour.server, frame)) continue;
        OK(nr_server_set_time_scale(tour.server, time_scale_at(frame)));
        while (MORE(nr_server_next_tick(tour.server, frame_time(frame), &tick))) {
            check_inputs(tour.server, tick, &counts);
            check_probe(tour.server, tick, &counts);
            play_tick(tour.server, tick);
            ended = tick;
        }
        play_between_ticks(tour.server, ended);
        take_events(tour.server, &counts);
        drain_server(tour.server, frame, NULL);
    }
    feed_end();
    CHECK(counts.requests == 1 && counts.connects == 1 && counts.goodbyes == 1 && counts.levels == 2);
    for (int index = 0; index < stories[FROM_CLIENT].count; index++) CHECK_EQ(counts.messages[index], 1);
    for (int player = 0; player < LOCAL_PLAYERS; player++) CHECK_EQ(counts.turns[player], total_turn(player));
    CHECK_EQ(counts.shots, SHOTS);
    CHECK(counts.late_shots > 0 && counts.reckoned_shots > 0);
    CHECK(counts.inputs > GOODBYE_FRAME && counts.targets > 10);
    CHECK(counts.probe_states > 80 && counts.probe_jumps > 0);
    tour_destroy(&tour);
}

void replay_tour_to_server(void) { RUN(a_server_decodes_the_clients_packets); }
