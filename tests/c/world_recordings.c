/* A server's recording: its chunks and markers, and the controls and events of the client that plays it. */
#include "support/tape.h"

static Tape tape;
static uint8_t bytes[MATCH_MTU];

static void walk(void) {
    Unit unit = unit_at((float)game.tick / 10);
    unit.velocity[0] = 6;
    set_unit(1, unit);
}

static void record_until(int64_t tick) {
    while (game.tick < tick) game_frame();
    tape_take_server(&tape, SERVER);
}

/* Recording begins at tick 120, with Unit 1 at a tenth of the tick. */
static void begin_match(int clients, double chunk_s) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(chunk_s);
    show_stop();
    tape_free(&tape);
    game_start(&setup, clients);
    spawn(1, NR_NO_CLIENT, unit_at(12));
    game.on_tick = walk;
    OK(nr_server_start_recording(SERVER, &config));
}

static void play_match(const nr_client_config *config) {
    OK(nr_server_stop_recording(SERVER));
    tape_take_server(&tape, SERVER);
    show_start(&tape, game.match.manifest, config);
    show_settle();
}

static void send_to_all(uint32_t message_type) {
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, message_type, NR_DELIVERY_RELIABLE, "boom", 5));
}

static void it_draws_between_snapshots_at_any_speed_and_stays_at_the_end(void) {
    begin_match(0, 2);
    record_until(900);
    play_match(NULL);
    CHECK(show.info.first_tick == 120 && show.info.last_tick == 900 && show.info.chunks == 7);
    CHECK(show.info.recorded_by == NR_RECORDED_BY_SERVER && show.info.bytes == tape.length);
    CHECK(show.heard[0].event.kind == NR_EVENT_CONNECTED && show.heard[1].event.kind == NR_EVENT_SPAWNED);
    CHECK_EQ(show.heard[1].event.repeated, 0);
    show_run(1);
    CHECK_NEAR(show_x(1), 12, 0.001);
    const double speeds[] = {1, 0.1, 8}, reached[] = {180, 186, 666};
    for (size_t i = 0; i < COUNT(speeds); i++) {
        OK(nr_client_set_speed(VIEWER, speeds[i]));
        for (int frame = 0; frame < 60; frame++) {
            show_run(1.0 / 60);
            CHECK_NEAR(show_x(1), show_stats().position / 10, 0.001);
        }
        CHECK_NEAR(show_stats().position, reached[i], 1e-6);
    }
    show_run(1);
    CHECK(show_stats().ended && show_stats().position == 900);
    CHECK_NEAR(show_x(1), 90, 0.001);
    CHECK_EQ(show.heard_count, 2);
}

static void it_seeks_and_steps_both_ways_and_keeps_to_its_ends(void) {
    begin_match(0, 1);
    record_until(900);
    play_match(NULL);
    const double moments[] = {600, 123, 899, 180, 179.5, 180.5, -5, 1e9};
    for (size_t i = 0; i < COUNT(moments); i++) {
        show_seek(moments[i]);
        CHECK_NEAR(show_stats().position, fmin(fmax(moments[i], 120), 900), 0);
        CHECK_NEAR(show_x(1), show_stats().position / 10, 0.001);
    }
    show_step(-300);
    CHECK_NEAR(show_x(1), 60, 0.001);
    show_step(3);
    CHECK_NEAR(show_x(1), 60.3, 0.001);
}

static void a_seeks_spawn_has_its_own_lifes_state_however_late_it_is_taken(void) {
    nr_event event;
    Unit unit;
    begin_match(0, 5);
    spawn(2, NR_NO_CLIENT, unit_at(2));
    record_until(300);
    OK(nr_server_despawn(SERVER, 2));
    spawn(2, NR_NO_CLIENT, unit_at(3));
    record_until(400);
    play_match(NULL);
    OK(nr_client_watch_lifecycle(VIEWER, UNIT));
    OK(nr_client_seek(VIEWER, 295));
    OK(nr_client_step_recording(VIEWER, 10));
    do OK(nr_client_next_event(VIEWER, &event, sizeof event, bytes, sizeof bytes));
    while (event.kind != NR_EVENT_SPAWNED || event.entity != 2);
    memcpy(&unit, bytes, sizeof unit);
    CHECK_NEAR(unit.position[0], 2, 0);
}

static void a_seek_gives_the_right_entities_and_no_skipped_message(void) {
    begin_match(0, 5);
    spawn(2, 7, unit_at(2));
    record_until(600);
    OK(nr_server_despawn(SERVER, 2));
    send_to_all(1);
    spawn(3, NR_NO_CLIENT, unit_at(3));
    record_until(2400);
    play_match(NULL);
    OK(nr_client_watch_lifecycle(VIEWER, UNIT));
    for (int round = 0; round < 2; round++) {
        show_forget();
        show_seek(2200);
        CHECK(isnan(show_x(2)) && show_x(3) == 3 && show.heard_count == 4);
        const nr_event gone = show.heard[1].event, come = show.heard[3].event;
        CHECK(gone.kind == NR_EVENT_DESPAWNED && gone.entity == 2 && gone.departure == NR_DEPARTURE_CLEARED);
        CHECK(gone.repeated && gone.client == 7 && gone.length == sizeof(Unit));
        CHECK(come.kind == NR_EVENT_SPAWNED && come.entity == 3 && come.repeated && come.length == sizeof(Unit));
        show_seek(400);
        CHECK(show_x(2) == 2 && isnan(show_x(3)));
        CHECK_EQ(show_count(NR_EVENT_MESSAGE), 0);
    }
    /* What is played is told, in the order that it happened. */
    show_forget();
    show_step(300);
    CHECK_EQ(show.heard_count, 3);
    CHECK(show.heard[0].event.departure == NR_DEPARTURE_DESPAWNED && !show.heard[0].event.repeated);
    CHECK(show.heard[1].event.message_type == 1 && !strcmp((const char *)show.heard[1].bytes, "boom"));
    CHECK(show.heard[2].event.entity == 3 && show.heard[2].event.tick == 601);
}

static void seeks_with_no_events_taken_between_tell_only_of_the_last(void) {
    begin_match(0, 60);
    record_until(300);
    spawn(2, NR_NO_CLIENT, unit_at(2));
    record_until(400);
    play_match(NULL);
    show_forget();
    OK(nr_client_seek(VIEWER, 390));
    OK(nr_client_seek(VIEWER, 200));
    show_settle();
    CHECK(show.heard_count == 2 && show.heard[0].event.entity == 1 && show.heard[1].event.entity == 1);
}

static void a_life_between_two_snapshots_is_recorded_with_its_message(void) {
    begin_match(0, 5);
    record_until(300);
    spawn(2, NR_NO_CLIENT, unit_at(2));
    OK(nr_server_send_to_entity(SERVER, 2, 3, 9, NR_DELIVERY_UNRELIABLE, NULL, 0));
    OK(nr_server_despawn(SERVER, 2));
    record_until(330);
    play_match(NULL);
    show_forget();
    show_step(1000);
    CHECK_EQ(show.heard_count, 3);
    const nr_event message = show.heard[1].event;
    CHECK(message.has_entity && message.entity == 2 && message.channel == 3 && message.message_type == 9);
}

static void spawn_with_message(void) {
    const uint32_t id = (uint32_t)game.tick;
    spawn(id, NR_NO_CLIENT, unit_at(0));
    OK(nr_server_send_to_entity(SERVER, id, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
}

static void a_message_follows_its_spawn_though_steps_end_a_rounding_short_of_their_tick(void) {
    begin_match(0, 2);
    record_until(120);
    game.on_tick = spawn_with_message;
    record_until(180);
    game.on_tick = NULL;
    record_until(190);
    play_match(NULL);
    while (!show_stats().ended) show_step(0.1);
    CHECK_EQ(show_count(NR_EVENT_MESSAGE), 60);
}

static void changes_of_field_and_owner_are_events(void) {
    Unit hurt = unit_at(2);
    begin_match(0, 1);
    spawn(2, 4, hurt);
    record_until(400);
    hurt.health = 5;
    set_unit(2, hurt);
    OK(nr_server_set_owner(SERVER, 2, 5));
    record_until(500);
    play_match(NULL);
    OK(nr_client_watch_lifecycle(VIEWER, UNIT));
    OK(nr_client_watch_field(VIEWER, UNIT, 1));
    show_step(1000);
    CHECK(show_count(NR_EVENT_FIELD_CHANGED) == 1 && show_count(NR_EVENT_OWNER_CHANGED) == 1);
}

static void an_entity_that_rests_for_chunks_and_then_jumps_never_slides(void) {
    const Unit far = unit_at(50);
    begin_match(0, 0.5);
    spawn(2, NR_NO_CLIENT, unit_at(2));
    record_until(400);
    OK(nr_server_teleport(SERVER, 2, &far, sizeof far));
    record_until(600);
    set_unit(2, unit_at(51));
    record_until(700);
    play_match(NULL);
    for (double tick = 120; tick < 700; tick += 0.5) {
        if (tick <= 600 || tick >= 603) CHECK_NEAR(show_x(2), tick < 402 ? 2 : tick <= 600 ? 50 : 51, 0);
        show_step(0.5);
    }
}

static void a_change_of_level_holds_the_recording_until_the_game_is_ready(void) {
    nr_client_config config = game_setup().client;
    config.loads_levels = 1;
    begin_match(0, 1);
    record_until(300);
    game.on_tick = NULL;
    OK(nr_server_begin_level(SERVER, 8));
    spawn(2, NR_NO_CLIENT, unit_at(2));
    record_until(900);
    play_match(&config);
    OK(nr_client_watch_lifecycle(VIEWER, UNIT));
    OK(nr_client_set_speed(VIEWER, 1));
    show_forget();
    show_run(6);
    CHECK(show.heard_count == 2 && show.heard[0].event.departure == NR_DEPARTURE_CLEARED);
    CHECK(show.heard[1].event.kind == NR_EVENT_LEVEL && show.heard[1].event.code == 8);
    CHECK_NEAR(show_stats().position, 301.5, 0.51);
    OK(nr_client_mark_ready(VIEWER));
    show_run(1);
    CHECK(show_count(NR_EVENT_SPAWNED) == 1 && show_stats().position > 360);
    /* A seek into the level tells of it too. */
    show_start(&tape, game.match.manifest, &config);
    show_seek(800);
    CHECK(show_count(NR_EVENT_LEVEL) == 1 && show_count(NR_EVENT_SPAWNED) == 0);
    OK(nr_client_mark_ready(VIEWER));
    show_settle();
    CHECK_EQ(show_count(NR_EVENT_SPAWNED), 1);
}

static void a_levels_first_messages_and_every_snapshot_follow_its_load(void) {
    nr_client_config config = game_setup().client;
    config.loads_levels = 1;
    for (int phase = 0; phase < 3; phase++) {
        begin_match(0, 1);
        record_until(150 + phase);
        game.on_tick = NULL;
        OK(nr_server_begin_level(SERVER, 8));
        spawn(2, NR_NO_CLIENT, unit_at(2));
        OK(nr_server_send_to_entity(SERVER, 2, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
        record_until(180);
        play_match(&config);
        show_forget();
        for (int rounds = 0; !show_stats().ended; rounds++) {
            CHECK(rounds < 30 && (double)show_stats().snapshot_tick >= show_stats().position);
            show_step((double)show_stats().snapshot_tick - show_stats().position);
            show_step(1);
            if (show.heard_count != 2) continue;
            nr_event event;
            CHECK_EQ(show.heard[1].event.kind, NR_EVENT_LEVEL);
            OK(nr_client_mark_ready(VIEWER));
            OK(nr_client_next_event(VIEWER, &event, sizeof event, bytes, sizeof bytes));
            CHECK_EQ(event.kind, NR_EVENT_SPAWNED);
            show_settle();
        }
        CHECK(show.heard_count == 3 && show.heard[2].event.has_entity);
    }
}

static void markers_are_listed_and_bounded(void) {
    char text[257] = {0};
    nr_marker marker;
    begin_match(0, 1);
    record_until(200);
    OK(nr_server_add_marker(SERVER, 7, "Zoë scores"));
    record_until(500);
    memset(text, 'x', 256);
    CHECK_ERROR(nr_server_add_marker(SERVER, 0, text), NR_ERROR_LIMIT, "the most is 255");
    for (int i = 0; i < 1024; i++) OK(nr_server_add_marker(SERVER, 1, NULL));
    CHECK_ERROR(nr_server_add_marker(SERVER, 1, NULL), NR_ERROR_LIMIT, "1024 markers");
    play_match(NULL);
    CHECK_EQ(show.info.markers, 1025);
    OK(nr_recording_get_marker(show.recording, 0, &marker, sizeof marker));
    CHECK(marker.code == 7 && marker.tick == 201 && !strcmp(marker.text, "Zoë scores"));
    CHECK_ERROR(nr_recording_get_marker(show.recording, 1025, &marker, sizeof marker), NR_ERROR_NOT_FOUND, "marker 1025");
    CHECK_ERROR(nr_server_add_marker(SERVER, 0, ""), NR_ERROR_INVALID_STATE, "not recording");
}

static void chunks_that_the_game_leaves_waiting_are_dropped_and_played_over(void) {
    nr_recorder_config config = recorder_config(1);
    nr_recorder_stats stats;
    begin_match(0, 1);
    record_until(240);
    OK(nr_server_stop_recording(SERVER));
    tape_take_server(&tape, SERVER);
    config.max_waiting_bytes = 1;
    OK(nr_server_start_recording(SERVER, &config));
    record_until(600);
    OK(nr_server_get_recorder_stats(SERVER, &stats, sizeof stats));
    CHECK(stats.recording && stats.dropped_chunks == 4 && stats.waiting_chunks == 0);
    play_match(NULL);
    show_seek(400);
    CHECK(show_stats().position > 480);
    show_seek(230);
    OK(nr_client_set_speed(VIEWER, 1));
    show_run(0.5);
    CHECK(show_stats().position > 480);
    CHECK_NEAR(show_x(1), show_stats().position / 10, 0.001);
}

static void an_abandoned_recording_leaves_nothing_for_the_next(void) {
    const nr_recorder_config config = recorder_config(0.5);
    nr_recorder_stats of_server, of_client;
    begin_match(1, 0.5);
    OK(nr_client_start_recording(CLIENT, &config));
    game_run(2);
    for (int again = 0; again < 2; again++) {
        OK(nr_server_abandon_recording(SERVER));
        OK(nr_client_abandon_recording(CLIENT));
        OK(nr_server_get_recorder_stats(SERVER, &of_server, sizeof of_server));
        OK(nr_client_get_recorder_stats(CLIENT, &of_client, sizeof of_client));
        CHECK(of_server.bytes > 0 && !of_server.recording && of_server.waiting_chunks == 0);
        CHECK(of_client.bytes > 0 && !of_client.recording && of_client.waiting_chunks == 0);
    }
    const int64_t first_tick = game.tick + 1;
    tape_free(&tape);
    OK(nr_server_start_recording(SERVER, &config));
    record_until(first_tick + 60);
    play_match(NULL);
    CHECK_EQ(show.info.first_tick, first_tick);
}

static void a_long_message_is_recorded_and_given_only_if_asked_for(void) {
    static uint8_t large[5000];
    Setup setup = game_setup();
    nr_recorder_config config = recorder_config(5);
    nr_recorder_stats stats;
    setup.client.max_message_bytes = sizeof large, config.max_message_bytes = 4000;
    tape_free(&tape);
    game_start(&setup, 1);
    OK(nr_server_start_recording(SERVER, &config));
    game_run(1);
    for (size_t length = 4000; length <= 4001; length++) OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, large, length));
    OK(nr_server_get_recorder_stats(SERVER, &stats, sizeof stats));
    CHECK_EQ(stats.dropped_messages, 1);
    for (int frame = 0; frame < 60; frame++) game.frame++, game_server_frame(), game_client_steps(game.match.seats);
    play_match(&setup.client);
    show_step(1000);
    CHECK_EQ(show_count(NR_EVENT_MESSAGE), 0);
    show_seek(0);
    show_follow(0);
    show_step(1000);
    CHECK(show_count(NR_EVENT_MESSAGE) == 1 && show.heard[show.heard_count - 1].event.length == 4000);
}

static void messages_that_the_game_never_takes_do_not_pile_up(void) {
    nr_client_config config = game_setup().client;
    nr_client_stats stats;
    config.max_messages = 4;
    begin_match(0, 60);
    for (uint32_t i = 0; i < 10; i++) game_run(0.1), send_to_all(i);
    play_match(&config);
    show_step(1000);
    OK(nr_client_get_stats(VIEWER, &stats, sizeof stats));
    CHECK(stats.dropped_events == 6 && show_count(NR_EVENT_MESSAGE) == 4);
}

static void it_waits_where_it_is_until_it_is_given_its_bytes(void) {
    begin_match(0, 1);
    record_until(1200);
    play_match(NULL);
    OK(nr_client_set_speed(VIEWER, 1));
    OK(nr_client_seek(VIEWER, 900));
    OK(nr_client_advance(VIEWER, show.now += 0.5, NULL, 0));
    CHECK(show_stats().waiting && show_stats().position == 900 && show_x(1) == 12);
    show_settle();
    CHECK_NEAR(show_x(1), 90, 0.001);
    CHECK_STATUS(nr_recording_give_bytes(show.recording, 0, tape.bytes, tape.ends[0]), NR_LATE);
    CHECK_ERROR(nr_recording_give_bytes(show.recording, 1, tape.bytes, 9), NR_ERROR_INVALID_ARGUMENT, "no read");
}

static void a_step_that_follows_a_waiting_seek_still_plays_what_it_passes(void) {
    begin_match(0, 1);
    record_until(600);
    send_to_all(1);
    record_until(900);
    play_match(NULL);
    OK(nr_client_seek(VIEWER, 500));
    show_step(200);
    CHECK(show_stats().position == 700 && show_count(NR_EVENT_MESSAGE) == 1);
}

static void a_viewer_has_no_connection_and_a_live_client_no_controls(void) {
    nr_recorder_config config = recorder_config(0);
    nr_viewer_stats viewer;
    nr_client_stats stats;
    Order order;
    size_t length;
    begin_match(1, 5);
    CHECK_ERROR(nr_server_start_recording(SERVER, NULL), NR_ERROR_INVALID_STATE, "already");
    CHECK_ERROR(nr_client_start_recording(CLIENT, &config), NR_ERROR_INVALID_ARGUMENT, "chunk_s");
    record_until(200);
    play_match(NULL);
    CHECK_ERROR(nr_server_stop_recording(SERVER), NR_ERROR_INVALID_STATE, "not recording");
    OK(nr_client_get_stats(VIEWER, &stats, sizeof stats));
    CHECK(stats.state == NR_CLIENT_CONNECTED && stats.client_id == NR_NO_CLIENT && stats.playback_moment == 120);
    CHECK_STATUS(nr_client_write_packet(VIEWER, 0, bytes, sizeof bytes, &length), NR_EMPTY);
    CHECK_STATUS(nr_client_next_step(VIEWER, &order, sizeof order, NULL, 0), NR_EMPTY);
    CHECK_ERROR(nr_client_receive(VIEWER, 0, bytes, 20), NR_ERROR_INVALID_STATE, "plays a recording");
    CHECK_ERROR(nr_client_send_message(VIEWER, 0, 0, NULL, 0), NR_ERROR_INVALID_STATE, "plays a recording");
    CHECK_ERROR(nr_client_exchange(VIEWER, 0, SERVER, 1), NR_ERROR_INVALID_STATE, "plays a recording");
    CHECK_ERROR(nr_client_start_recording(VIEWER, NULL), NR_ERROR_INVALID_STATE, "plays a recording");
    CHECK_ERROR(nr_client_set_speed(VIEWER, -1), NR_ERROR_INVALID_ARGUMENT, "speed");
    CHECK_ERROR(nr_client_seek(VIEWER, NAN), NR_ERROR_INVALID_ARGUMENT, "moment");
    CHECK_ERROR(nr_client_step_recording(VIEWER, 1e9), NR_ERROR_INVALID_ARGUMENT, "ticks");
    CHECK_ERROR(nr_client_follow(VIEWER, 3), NR_ERROR_NOT_FOUND, "client 3");
    CHECK_ERROR(nr_client_seek(CLIENT, 0), NR_ERROR_INVALID_STATE, "no recording");
    CHECK_ERROR(nr_client_get_viewer_stats(CLIENT, &viewer, sizeof viewer), NR_ERROR_INVALID_STATE, "no recording");
}

int main(void) {
    RUN(it_draws_between_snapshots_at_any_speed_and_stays_at_the_end);
    RUN(it_seeks_and_steps_both_ways_and_keeps_to_its_ends);
    RUN(a_seeks_spawn_has_its_own_lifes_state_however_late_it_is_taken);
    RUN(a_seek_gives_the_right_entities_and_no_skipped_message);
    RUN(seeks_with_no_events_taken_between_tell_only_of_the_last);
    RUN(a_life_between_two_snapshots_is_recorded_with_its_message);
    RUN(a_message_follows_its_spawn_though_steps_end_a_rounding_short_of_their_tick);
    RUN(changes_of_field_and_owner_are_events);
    RUN(an_entity_that_rests_for_chunks_and_then_jumps_never_slides);
    RUN(a_change_of_level_holds_the_recording_until_the_game_is_ready);
    RUN(a_levels_first_messages_and_every_snapshot_follow_its_load);
    RUN(markers_are_listed_and_bounded);
    RUN(chunks_that_the_game_leaves_waiting_are_dropped_and_played_over);
    RUN(an_abandoned_recording_leaves_nothing_for_the_next);
    RUN(a_long_message_is_recorded_and_given_only_if_asked_for);
    RUN(messages_that_the_game_never_takes_do_not_pile_up);
    RUN(it_waits_where_it_is_until_it_is_given_its_bytes);
    RUN(a_step_that_follows_a_waiting_seek_still_plays_what_it_passes);
    RUN(a_viewer_has_no_connection_and_a_live_client_no_controls);
    show_stop();
    tape_free(&tape);
    game_stop();
    return finish("world_recordings");
}
