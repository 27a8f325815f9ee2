/* Plays the tour, to record it. */
#include "../support/link.h"
#include "play.h"

/* The client takes its time over a level, so that one which is replayed has heard of it before the new world comes. */
enum { LOADING_FRAMES = 15 };

static int is_within(int frame, int from, int until) { return frame >= from && frame < until; }

static int conditions(int sender, int frame, int index) {
    if (is_within(frame, LOSSY_FROM, LOSSY_UNTIL)) return lossy(sender, frame, index);
    if (sender == FROM_SERVER && is_within(frame, STALL_FROM, STALL_UNTIL)) return STALL_UNTIL - frame + ONE_WAY_FRAMES;
    if (is_within(frame, SHUFFLE_FROM, SHUFFLE_UNTIL) && frame % 6 < 3) return ONE_WAY_FRAMES + 4;
    if (sender == FROM_CLIENT && is_within(frame, OUTAGE_FROM, OUTAGE_UNTIL)) return LOST;
    if (sender == FROM_SERVER && is_within(frame, FIRSTS_LOST_FROM, FIRSTS_LOST_UNTIL) && index == 0) return LOST;
    return ONE_WAY_FRAMES;
}

/* A shot answers the frame before, which is still the one that the client gives. */
static void note_any_shot(nr_client client, int frame) {
    nr_client_stats stats;
    Thing comet;
    if (!controls_at(0, frame, 0).fire && !controls_at(1, frame, 0).fire) return;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    OK(nr_client_sample(client, COMET_TYPE, COMET, &comet, sizeof comet));
    const int numbers[] = {
        frame,
        (int)(stats.playback_moment * MOMENT_STEPS),
        (int)(stats.predicted_moment * MOMENT_STEPS),
        (int)(comet.position[0] * MOMENT_STEPS),
    };
    recording_note("shot", numbers, COUNT(numbers));
}

static void say_lines(nr_client client, int frame, int64_t tick) {
    for (int index = 0; index < stories[FROM_CLIENT].count; index++) {
        const Line *line = &stories[FROM_CLIENT].lines[index];
        if (line->time != frame) continue;
        const uint32_t type = message_type_of(FROM_CLIENT, index);
        const void *bytes = message_of(FROM_CLIENT, index, clients_probe(client));
        OK(nr_client_send_on_channel(client, line->channel, type, line->delivery, bytes, line->length));
        if (line->action == SAY_AND_CANCEL) OK(nr_client_cancel_transfer(client, line->channel, type));
        recording_note("said", (const int[]){index, (int)tick}, 2);
    }
}

static void run_client(nr_client client, int frame) {
    static int64_t newest_tick;
    static int ready_frame = NEVER;
    static uint8_t bytes[CLIENT_TAKES];
    uint32_t launched[LAUNCHES];
    nr_client_step step;
    nr_event event;
    Controls controls;
    play_controls(client, frame);
    while (MORE(nr_client_next_step(client, &controls, sizeof controls, &step, sizeof step))) {
        if (!step.replay) {
            newest_tick = step.tick;
            recording_note("input", (const int[]){(int)step.tick, controls.beat}, 2);
        }
        play_step(client, step.tick, launched);
    }
    while (MORE(nr_client_next_event(client, &event, sizeof event, bytes, sizeof bytes))) {
        if (event.kind == NR_EVENT_LEVEL) ready_frame = frame + LOADING_FRAMES;
    }
    if (frame == ready_frame) OK(nr_client_mark_ready(client));
    say_lines(client, frame, newest_tick);
    note_any_shot(client, frame + 1);
}

static void run_server(nr_server server, int frame) {
    static uint8_t bytes[SERVER_TAKES];
    nr_event event;
    int64_t tick;
    int64_t ended = -1;
    if (frame == RIVAL_GONE_FRAME) OK(nr_server_disconnect(server, RIVAL));
    OK(nr_server_set_time_scale(server, time_scale_at(frame)));
    while (MORE(nr_server_next_tick(server, frame_time(frame), &tick))) {
        Controls controls;
        if (nr_server_take_input(server, RIVAL, &controls, sizeof controls, NULL, 0) == NR_OK) {
            recording_note("rival", (const int[]){(int)tick, controls.beat}, 2);
        }
        nr_server_take_input(server, CLIENT, &controls, sizeof controls, NULL, 0);
        play_tick(server, tick);
        ended = tick;
    }
    play_between_ticks(server, ended);
    while (MORE(nr_server_next_event(server, &event, sizeof event, bytes, sizeof bytes))) welcome_client(server, &event);
}

/* Its inputs keep a long lead, so that the server has several to forward. */
static nr_client create_rival(nr_manifest manifest) {
    nr_client_config config;
    nr_client rival;
    OK(nr_client_config_init(&config, sizeof config));
    config.local_players = LOCAL_PLAYERS;
    config.input_margin_s = 0.06;
    OK(nr_client_create(manifest, &config, &rival));
    return rival;
}

/* Its link is perfect. */
static void run_rival(nr_client rival, nr_server server, int frame) {
    const double now = frame_time(frame);
    Datagram sent;
    Controls controls;
    while (MORE(nr_server_write_packet(server, now, RIVAL, sent.bytes, MOST_BYTES, &sent.length))) {
        CHECK(nr_client_receive(rival, now, sent.bytes, sent.length) >= 0);
    }
    play_controls(rival, frame);
    while (MORE(nr_client_next_step(rival, &controls, sizeof controls, NULL, 0))) continue;
    while (MORE(nr_client_write_packet(rival, now, sent.bytes, MOST_BYTES, &sent.length))) {
        CHECK(nr_server_receive(server, now, RIVAL, sent.bytes, sent.length) >= 0);
    }
}

static void say_goodbye(const Tour *tour) {
    const Story *up = &stories[FROM_CLIENT];
    const Story *down = &stories[FROM_SERVER];
    OK(nr_client_disconnect_with(tour->client, up->goodbye_code, up->goodbye_text));
    OK(nr_server_disconnect_with(tour->server, CLIENT, down->goodbye_code, down->goodbye_text));
}

void record_tour(void) {
    const Tour tour = tour_create();
    const nr_client rival = create_rival(tour.manifest);
    for (int frame = 0; frame <= GOODBYE_FRAME + ONE_WAY_FRAMES; frame++) {
        deliver_down(tour.client, frame);
        deliver_up(tour.server, frame);
        if (frame > GOODBYE_FRAME) continue;
        run_client(tour.client, frame);
        run_server(tour.server, frame);
        if (frame < RIVAL_SILENT_FRAME) run_rival(rival, tour.server, frame);
        if (frame == GOODBYE_FRAME) say_goodbye(&tour);
        send_up(tour.client, frame, conditions);
        send_down(tour.server, frame, conditions);
    }
    OK(nr_client_destroy(rival));
    tour_destroy(&tour);
}
