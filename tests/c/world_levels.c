/* A change of level clears every client's world, and the server waits for each client to load the next. */
#include "support/swarm.h"

enum { BEFORE = 1, AFTER, CAUGHT_UP, CROWD = 200 };

static Setup level_setup(void) {
    Setup setup = game_setup();
    setup.client.loads_levels = 1;
    return setup;
}

static void forget_events(void) { game.client_heard_count = game.server_heard_count = 0; }
static int client_count(uint32_t kind) { return count_heard(game.client_heard, game.client_heard_count, kind); }
static int server_count(uint32_t kind) { return count_heard(game.server_heard, game.server_heard_count, kind); }
static const nr_event *client_event(int index) { return &game.client_heard[index].event; }
static const nr_event *last_server_event(void) { return &game.server_heard[game.server_heard_count - 1].event; }

static void start_crowded(const Setup *setup) {
    game_start(setup, 1);
    swarm_spawn(CROWD);
    game_run(3);
    CHECK_EQ(client_count(NR_EVENT_SPAWNED), CROWD);
    forget_events();
}

/* The next level has the same ids as the last. */
static void change_level(uint32_t level) {
    OK(nr_server_begin_level(SERVER, level));
    swarm_spawn(CROWD);
}

/* Stops in the very frame that gives the event, as a game that loads at once does. */
static void await_level(uint32_t level) {
    const int before = client_count(NR_EVENT_LEVEL);
    for (const double end = game_now() + 5; client_count(NR_EVENT_LEVEL) == before; game_frame()) CHECK(game_now() < end);
    for (int i = game.client_heard_count - 1;; i--) {
        if (client_event(i)->kind != NR_EVENT_LEVEL) continue;
        CHECK_EQ(client_event(i)->code, level);
        return;
    }
}

/* The client has just heard of level 1. */
static void start_loading(const Setup *setup) {
    start_crowded(setup);
    change_level(1);
    await_level(1);
}

static void run_server_alone(double seconds) {
    for (const double end = game_now() + seconds; game_now() < end; game_server_frame()) game.frame++;
}

static void run_client_alone(double seconds) {
    for (const double end = game_now() + seconds; game_now() < end; game_client_frame(game.match.seats)) game.frame++;
}

static size_t drawn_count(void) {
    static Unit units[CROWD];
    size_t count;
    OK(nr_client_sample_all(CLIENT, UNIT, NULL, units, sizeof *units, CROWD, &count));
    return count;
}

static double seconds_until_all_are_drawn(void) {
    const double start = game_now();
    for (; drawn_count() < CROWD; game_frame()) CHECK(game_now() < start + 10);
    return game_now() - start;
}

static double record_bytes(void) {
    double bytes;
    OK(nr_server_get_field_bytes(SERVER, 0, UNIT, NR_ALL_FIELDS, &bytes));
    return bytes;
}

static void send_reliably(uint32_t channel, uint32_t type) {
    OK(nr_server_send_on_channel(SERVER, 0, channel, type, NR_DELIVERY_RELIABLE, NULL, 0));
}

static void despawning_all_empties_the_world_and_waits_for_nobody(void) {
    const Setup setup = level_setup();
    nr_server_stats stats;
    start_crowded(&setup);
    game.on_tick = NULL;
    OK(nr_server_despawn_all(SERVER));
    OK(nr_server_despawn_all(SERVER));
    OK(nr_server_get_stats(SERVER, &stats, sizeof stats));
    CHECK_EQ(stats.entities, 0);
    spawn(3, NR_NO_CLIENT, unit_at(30));
    game_run(1);
    CHECK(drawn_count() == 1 && drawn_x(3) == 30 && client_count(NR_EVENT_DESPAWNED) == CROWD);
    CHECK(client_count(NR_EVENT_LEVEL) == 0 && game.server_heard_count == 0);
}

static void the_world_goes_in_one_frame_and_nothing_comes_until_the_client_is_ready(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    const double bytes = record_bytes();
    change_level(7);
    for (int frame = 0; frame < 30; frame++, game_frame()) CHECK(drawn_count() == CROWD || drawn_count() == 0);
    CHECK(game.client_heard_count == CROWD + 1 && client_count(NR_EVENT_DESPAWNED) == CROWD);
    CHECK(client_event(CROWD)->kind == NR_EVENT_LEVEL && client_event(CROWD)->code == 7);
    OK(nr_server_send_to_entity(SERVER, 1, 0, 9, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(20);
    CHECK(record_bytes() == bytes && game.client_heard_count == CROWD + 1 && game.server_heard_count == 0);
    CHECK(connection_stats(0).loading && connection_stats(0).visible_entities == 0);

    OK(nr_client_mark_ready(CLIENT));
    CHECK_STATUS(nr_client_mark_ready(CLIENT), NR_DUPLICATE);
    game_run(1);
    CHECK(game.server_heard_count == 1 && last_server_event()->kind == NR_EVENT_READY && last_server_event()->code == 7);
    CHECK(!connection_stats(0).loading && drawn_count() == CROWD && client_count(NR_EVENT_SPAWNED) == CROWD);
    CHECK_AT_MOST(swarm_run(1), 0.2);
}

/* The hash of the packets that a loading client is sent, while the world has this many entities. */
static uint64_t packets_while_loading(uint32_t entities) {
    const Setup setup = level_setup();
    uint64_t hash = 0;
    game_start(&setup, 1);
    OK(nr_server_begin_level(SERVER, 1));
    swarm_spawn(entities);
    for (int frame = 0; frame < 120; frame++) {
        uint8_t bytes[MATCH_MTU];
        size_t length;
        game.frame++;
        match_receive(&game.match, game_now());
        while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) swarm_move();
        while (MORE(nr_server_write_packet(SERVER, game_now(), 0, bytes, sizeof bytes, &length))) {
            for (size_t i = 0; i < length; i++) hash = 31 * hash + bytes[i];
            OK(nr_link_send(game.match.seats[0].down, game_now(), bytes, length));
        }
        game_client_frame(game.match.seats);
    }
    CHECK_EQ(client_count(NR_EVENT_LEVEL), 1);
    return hash;
}

static void the_new_world_has_no_effect_on_a_loading_clients_packets(void) {
    CHECK(packets_while_loading(0) == packets_while_loading(CROWD));
}

static void step_player(void) {
    Order order;
    Unit unit = server_unit(CROWD);
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) unit_step(&unit, &order);
    set_unit(CROWD, unit);
}

/* A socket's buffer keeps all that came meanwhile, the first of it, or none. */
static void keep_first_datagrams(int count) {
    static Datagram kept[2000];
    const nr_link down = game.match.seats[0].down;
    int found = 0;
    while (MORE(nr_link_receive(down, game_now(), kept[found].bytes, MATCH_MTU, &kept[found].length, NULL))) {
        CHECK(++found < (int)COUNT(kept));
    }
    for (int i = 0; i < found && i < count; i++) CHECK(nr_client_receive(CLIENT, game_now(), kept[i].bytes, kept[i].length) >= 0);
}

static void a_client_that_makes_no_call_for_a_minute_then_plays_as_a_newcomer_does(void) {
    const int kept[] = {0, 20, 200, 2000};
    Setup setup = level_setup();
    start_loading(&setup);
    OK(nr_client_mark_ready(CLIENT));
    const double usual_s = seconds_until_all_are_drawn();
    for (int variant = 0; variant < 12; variant++) {
        setup.server.missing_input = (uint32_t)variant / 4;
        start_crowded(&setup);
        change_level(2);
        await_level(2);
        run_server_alone(60);
        OK(nr_client_mark_ready(CLIENT));
        keep_first_datagrams(kept[variant % 4]);
        CHECK_AT_MOST(seconds_until_all_are_drawn(), usual_s + 0.25);
        CHECK_AT_MOST(swarm_run(1), 0.2);
        CHECK_AT_MOST(playback_lag_s(CLIENT), 0.2);
        CHECK_NEAR(connection_stats(0).round_trip_s, 0.1, 0.03);
        CHECK(connection_stats(0).budget_bytes_per_second == setup.server.bytes_per_second);

        spawn(CROWD, 0, unit_at(0));
        game.on_tick = step_player;
        game.on_step = step_all_units;
        game_run(1);
        const uint64_t corrections = client_stats().corrections;
        game.order.push = 3.75;
        game_run(2);
        CHECK_EQ(client_stats().corrections, corrections);
        CHECK_NEAR(server_unit(CROWD).position[0], 7, 0.5);
        CHECK(!connection_stats(0).fast_clock && client_count(NR_EVENT_DISCONNECTED) == 0);
    }
}

static void a_server_may_be_blocked_by_its_own_loading(void) {
    const Setup setup = level_setup();
    start_loading(&setup);
    OK(nr_client_mark_ready(CLIENT));
    run_client_alone(60);
    CHECK_AT_MOST(seconds_until_all_are_drawn(), 1);
    CHECK(server_count(NR_EVENT_READY) == 1 && game.server_heard_count == 1);
}

static void check_input_clock_runs(void) {
    game_run(0.1);
    for (int tenth = 0; tenth < 20; tenth++) {
        const double before = client_stats().predicted_moment;
        game_run(0.1);
        CHECK_AT_MOST(2.5, client_stats().predicted_moment - before);
    }
}

static void a_player_moves_at_once_after_the_server_was_blocked(void) {
    Setup setup = level_setup();
    for (setup.server.missing_input = 0; setup.server.missing_input < 3; setup.server.missing_input++) {
        start_loading(&setup);
        OK(nr_client_mark_ready(CLIENT));
        run_client_alone(4);
        while (server_count(NR_EVENT_READY) == 0) game_frame();
        check_input_clock_runs();
    }
}

static void so_does_one_who_was_ready_before_that(void) {
    const Setup setup = level_setup();
    start_loading(&setup);
    OK(nr_client_mark_ready(CLIENT));
    game_run(0.4);
    CHECK_EQ(server_count(NR_EVENT_READY), 1);
    run_client_alone(60);
    CHECK_EQ(client_stats().state, NR_CLIENT_CONNECTED);
    check_input_clock_runs();
}

/* It wakes first, and finds the packets that the server sent before it stopped. */
static void so_does_one_who_was_blocked_too(void) {
    const Setup setup = level_setup();
    for (int is_paused = 0; is_paused < 2; is_paused++) {
        start_loading(&setup);
        run_server_alone(0.5);
        OK(nr_server_set_time_scale(SERVER, !is_paused));
        if (is_paused) run_server_alone(4);
        else game.frame += 240;
        OK(nr_client_mark_ready(CLIENT));
        run_client_alone(0.3);
        game_run(0.2);
        OK(nr_server_set_time_scale(SERVER, 1));
        check_input_clock_runs();
    }
}

/* Playback would otherwise catch up on the time that the load took, after the level had begun. */
static void a_short_load_leaves_playback_no_further_behind(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    const double usual = (double)game.tick - client_stats().playback_moment;
    change_level(1);
    await_level(1);
    game_set_loss(game.match.seats[0].down, 1);
    run_server_alone(1.2);
    game_set_loss(game.match.seats[0].down, 0);
    OK(nr_client_mark_ready(CLIENT));
    CHECK_AT_MOST(seconds_until_all_are_drawn(), 0.6);
    CHECK_AT_MOST((double)game.tick - client_stats().playback_moment, usual + 12);
}

/* Its first frame has only the oldest packets, as when a socket overflows. */
static void nor_does_a_hitch(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    const double usual = (double)game.tick - client_stats().playback_moment;
    run_server_alone(0.4);
    game_set_loss(game.match.seats[0].down, 1);
    run_server_alone(1.2);
    game_set_loss(game.match.seats[0].down, 0);
    game_run(0.3);
    CHECK_AT_MOST((double)game.tick - client_stats().playback_moment, usual + 12);
}

static void a_client_that_never_gets_ready_is_dropped_however_much_it_says(void) {
    for (int is_blocked = 0; is_blocked < 2; is_blocked++) {
        Setup setup = level_setup();
        setup.server.max_loading_s = is_blocked ? 30 : 5;
        start_crowded(&setup);
        const double end = game_now() + setup.server.max_loading_s;
        change_level(1);
        await_level(1);
        (is_blocked ? run_server_alone : game_run)(end - 0.1 - game_now());
        CHECK_EQ(game.server_heard_count, 0);
        run_server_alone(0.3);
        CHECK(last_server_event()->kind == NR_EVENT_DISCONNECTED && last_server_event()->reason == NR_REASON_TIMED_OUT);
        game_run(0.2);
        CHECK_EQ(client_stats().reason, NR_REASON_TIMED_OUT);
        CHECK_ERROR(nr_client_mark_ready(CLIENT), NR_ERROR_DISCONNECTED, "not connected");
    }
}

static void a_loading_client_gives_up_on_a_silent_server_and_a_ready_one_as_soon_as_ever(void) {
    for (int is_ready = 0; is_ready < 2; is_ready++) {
        Setup setup = level_setup();
        setup.server.max_loading_s = 30;
        start_loading(&setup);
        if (is_ready) OK(nr_client_mark_ready(CLIENT));
        game_run(1.5);
        game_set_loss(game.match.seats[0].down, 1);
        game_set_loss(game.match.seats[0].up, 1);
        game_run(is_ready ? 14.5 : 29.5);
        CHECK_EQ(client_stats().state, NR_CLIENT_CONNECTED);
        game_run(1);
        CHECK(client_stats().reason == NR_REASON_TIMED_OUT && server_count(NR_EVENT_DISCONNECTED) == 1);
    }
}

static void being_ready_for_one_level_is_not_being_ready_for_the_next(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    change_level(4);
    await_level(4);
    OK(nr_client_mark_ready(CLIENT));
    change_level(4);
    await_level(4);
    game_run(1);
    CHECK(connection_stats(0).loading && game.server_heard_count == 0);

    change_level(5);
    run_server_alone(1);
    seat_receive(game.match.seats, game_now());
    CHECK_STATUS(nr_client_mark_ready(CLIENT), NR_LATE);
    await_level(5);
    OK(nr_client_mark_ready(CLIENT));
    seconds_until_all_are_drawn();
    CHECK(game.server_heard_count == 1 && last_server_event()->code == 5);
}

static void messages_keep_their_side_of_the_change_under_loss(void) {
    for (int seed = 1; seed <= (brief() ? 2 : 30); seed++) {
        Setup setup = level_setup();
        setup.link.seed = (uint64_t)seed;
        setup.link.loss = 0.3;
        setup.link.jitter_s = 0.03;
        setup.link.reorder = setup.link.duplicate = 0.2;
        start_crowded(&setup);
        send_reliably(1, BEFORE);
        change_level(1);
        send_reliably(2, AFTER);
        OK(nr_server_send_on_channel(SERVER, 0, 3, CAUGHT_UP, NR_DELIVERY_CAUGHT_UP, NULL, 0));
        game_run(4);
        CHECK_EQ(game.client_heard_count, CROWD + 3);
        CHECK(client_event(CROWD + 1)->kind == NR_EVENT_LEVEL && client_event(CROWD + 2)->message_type == AFTER);
        forget_events();
        OK(nr_client_mark_ready(CLIENT));
        game_run(6);
        CHECK(client_count(NR_EVENT_SPAWNED) == CROWD && client_event(CROWD)->message_type == CAUGHT_UP);
    }
}

static void a_message_that_waited_for_the_old_world_does_not_block_its_channel(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    OK(nr_server_send_message(SERVER, 0, CAUGHT_UP, NR_DELIVERY_CAUGHT_UP, NULL, 0));
    change_level(1);
    send_reliably(0, AFTER);
    game_run(1);
    CHECK_EQ(client_count(NR_EVENT_MESSAGE), 2);
}

static void a_newcomer_loads_the_level_and_the_game_can_limit_its_view_first(void) {
    const Setup setup = level_setup();
    const double far_away[3] = {1e6};
    game_start(&setup, 0);
    change_level(3);
    match_join(&game.match, &setup.client, &setup.link);
    await_level(3);
    CHECK(game.client_heard_count == 2 && client_event(0)->kind == NR_EVENT_CONNECTED);
    OK(nr_client_mark_ready(CLIENT));
    while (server_count(NR_EVENT_READY) == 0) {
        game.frame++;
        match_receive(&game.match, game_now());
        match_send(&game.match, game_now());
        OK(nr_server_next_tick(SERVER, game_now(), &game.tick));
        nr_event *event = &game.server_heard[game.server_heard_count].event;
        uint8_t bytes[MATCH_MTU];
        if (MORE(nr_server_next_event(SERVER, event, sizeof *event, bytes, sizeof bytes))) {
            game.server_heard_count++;
            OK(nr_server_set_view(SERVER, 0, far_away, 1));
        }
        CHECK_STATUS(nr_server_next_tick(SERVER, game_now(), NULL), NR_EMPTY);
        game_client_frame(game.match.seats);
    }
    game_run(1);
    CHECK(record_bytes() == 0 && !connection_stats(0).loading);
}

static void a_level_changes_while_the_server_runs_no_ticks(void) {
    for (int extrapolates = 0; extrapolates < 2; extrapolates++) {
        Setup setup = level_setup();
        setup.client.max_extrapolation_s *= extrapolates;
        start_crowded(&setup);
        for (int frame = 0; frame < 180; frame++) {
            if (frame == 60) {
                send_reliably(1, BEFORE);
                change_level(1);
                send_reliably(0, AFTER);
            }
            if (frame == 120) OK(nr_client_mark_ready(CLIENT));
            game.frame++;
            match_receive(&game.match, game_now());
            match_send(&game.match, game_now());
            game_client_frame(game.match.seats);
        }
        CHECK(drawn_count() == 0 && client_count(NR_EVENT_DESPAWNED) == CROWD && !connection_stats(0).loading);
        CHECK(client_count(NR_EVENT_MESSAGE) == 2 && client_event(CROWD + 2)->message_type == AFTER);
        seconds_until_all_are_drawn();
    }
}

static void a_level_changes_during_a_pause(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    OK(nr_server_set_time_scale(SERVER, 0));
    game_run(1);
    change_level(1);
    await_level(1);
    CHECK_EQ(drawn_count(), 0);
    run_server_alone(60);
    OK(nr_client_mark_ready(CLIENT));
    game_run(1);
    CHECK(!connection_stats(0).loading);
    OK(nr_server_set_time_scale(SERVER, 1));
    CHECK_AT_MOST(seconds_until_all_are_drawn(), 0.5);
}

static void a_client_that_has_not_asked_is_ready_at_once_and_hears_nothing_new(void) {
    const Setup setup = game_setup();
    start_crowded(&setup);
    change_level(6);
    game_run(2);
    CHECK(game.server_heard_count == 1 && last_server_event()->kind == NR_EVENT_READY && last_server_event()->code == 6);
    CHECK(client_count(NR_EVENT_DESPAWNED) == CROWD && client_count(NR_EVENT_SPAWNED) == CROWD);
    CHECK(game.client_heard_count == 2 * CROWD && drawn_count() == CROWD);
    CHECK_ERROR(nr_client_mark_ready(CLIENT), NR_ERROR_INVALID_STATE, "loads_levels");
}

static void a_server_that_begins_no_level_waits_for_nobody(void) {
    const Setup setup = level_setup();
    start_crowded(&setup);
    CHECK_ERROR(nr_client_mark_ready(CLIENT), NR_ERROR_INVALID_STATE, "NR_EVENT_LEVEL");
    CHECK_EQ(drawn_count(), CROWD);
}

static void a_host_loads_for_as_long_as_it_likes(void) {
    const Setup setup = level_setup();
    nr_event event = {0};
    uint8_t bytes[MATCH_MTU];
    game_start(&setup, 0);
    match_join(&game.match, &setup.client, &setup.link);
    change_level(8);
    for (int frame = 0; frame < 10; frame++) game_host_frame();
    for (int i = 0; i < 2; i++) OK(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));
    CHECK(event.kind == NR_EVENT_LEVEL && event.code == 8 && drawn_count() == 0);
    game.frame += 600 * 60;
    OK(nr_client_mark_ready(CLIENT));
    for (int frame = 0; frame < 10; frame++) game_host_frame();
    CHECK_EQ(drawn_count(), CROWD);
}

int main(void) {
    RUN(despawning_all_empties_the_world_and_waits_for_nobody);
    RUN(the_world_goes_in_one_frame_and_nothing_comes_until_the_client_is_ready);
    RUN(the_new_world_has_no_effect_on_a_loading_clients_packets);
    RUN(a_client_that_makes_no_call_for_a_minute_then_plays_as_a_newcomer_does);
    RUN(a_server_may_be_blocked_by_its_own_loading);
    RUN(a_player_moves_at_once_after_the_server_was_blocked);
    RUN(so_does_one_who_was_ready_before_that);
    RUN(so_does_one_who_was_blocked_too);
    RUN(a_short_load_leaves_playback_no_further_behind);
    RUN(nor_does_a_hitch);
    RUN(a_client_that_never_gets_ready_is_dropped_however_much_it_says);
    RUN(a_loading_client_gives_up_on_a_silent_server_and_a_ready_one_as_soon_as_ever);
    RUN(being_ready_for_one_level_is_not_being_ready_for_the_next);
    RUN(messages_keep_their_side_of_the_change_under_loss);
    RUN(a_message_that_waited_for_the_old_world_does_not_block_its_channel);
    RUN(a_newcomer_loads_the_level_and_the_game_can_limit_its_view_first);
    RUN(a_level_changes_while_the_server_runs_no_ticks);
    RUN(a_level_changes_during_a_pause);
    RUN(a_client_that_has_not_asked_is_ready_at_once_and_hears_nothing_new);
    RUN(a_server_that_begins_no_level_waits_for_nobody);
    RUN(a_host_loads_for_as_long_as_it_likes);
    game_stop();
    return finish("world_levels");
}
