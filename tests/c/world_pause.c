/* A server that runs no ticks still carries messages, lets clients come and go, and resumes with sound states. */
#include "support/post.h"

static void start_walking(const Setup *setup) {
    post_start(setup);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    game.on_tick = walk_unit;
    post_run(1);
}

/* Every state that arrives is that of its tick, and the drawing is soon as close behind as ever. */
static void resume_and_check(void) {
    post.is_paused = 0;
    for (int frame = 0; frame < 300; frame++) {
        nr_replica_info info;
        Unit unit;
        post_frame();
        if (!MORE(nr_client_get_replica_info(CLIENT, 1, &info, sizeof info))) continue;
        OK(nr_client_get_confirmed(CLIENT, 1, &unit, sizeof unit));
        CHECK_NEAR(unit.position[0], (double)info.tick / 10, 0.001);
    }
    CHECK_NEAR(drawn_x(1), server_unit(1).position[0], 3);
    CHECK(post_count(DOWN, NR_EVENT_DISCONNECTED) == 0 && post_count(UP, NR_EVENT_DISCONNECTED) == 0);
}

static void messages_of_every_kind_go_both_ways(void) {
    for (int variant = 0; variant < 3; variant++) {
        Setup setup = post_setup(MIB);
        setup.link.loss = variant == 1 ? 0.1 : 0;
        post_open(&setup);
        post.is_hosted = variant == 2;
        spawn(1, NR_NO_CLIENT, unit_at(0));
        game.on_tick = walk_unit;
        post_run(2);
        post.is_paused = 1;
        post_run(5);
        EACH_WAY(way) {
            OK(post_send(way, 0, 1, 300000));
            OK(post_send(way, 1, 2, 10));
            CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 1, 1)->event.message_type, 2);
            CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 2, 30)->event.message_type, 1);
            for (int i = 0; i < 5; i++, post_run(0.1)) OK(post_send_as(way, 3, 3, NR_DELIVERY_UNRELIABLE, 10));
            CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 3, 1)->event.message_type, 3);
            post_run(1);
            CHECK_EQ(post_waiting(way), 0);
        }
        resume_and_check();
    }
}

/* Such a message is for a tick that does not come, and it is often the one that announces the pause. */
static void a_message_from_just_before_the_pause_arrives_in_it(void) {
    for (int variant = 0; variant < 12; variant++) {
        Setup setup = game_setup();
        if (variant & 1) setup.client.max_extrapolation_s = 0;
        if (variant & 2) setup.client.snapshot_rate = 2;
        start_walking(&setup);
        post_run(variant / 4 / 60.0);
        game.frame++;
        while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) walk_unit();
        EACH_WAY(way) OK(post_send(way, 0, 1, 10));
        match_send(&game.match, game_now());
        post.is_paused = 1;
        EACH_WAY(way) post_await(way, NR_EVENT_MESSAGE, 1, 3);
        resume_and_check();
    }
}

static void a_client_joins_during_it(void) {
    for (int approves = 0; approves < 2; approves++) {
        Setup setup = game_setup();
        setup.server.approve_clients = (uint32_t)approves;
        post_open(&setup);
        spawn(1, NR_NO_CLIENT, unit_at(0));
        game.on_tick = walk_unit;
        post.is_paused = 1;
        OK(post_send(UP, 0, 1, 10));
        if (approves) OK(nr_server_accept(SERVER, 0, post_await(UP, NR_EVENT_JOIN_REQUEST, 1, 1)->event.request));
        EACH_WAY(way) post_await(way, NR_EVENT_CONNECTED, 1, 1);
        OK(post_send(DOWN, 0, 2, 10));
        EACH_WAY(way) post_await(way, NR_EVENT_MESSAGE, 1, 1);
        post_run(20);
        resume_and_check();
    }
}

static void a_server_that_has_never_run_a_tick_serves_as_a_lobby(void) {
    for (int is_hosted = 0; is_hosted < 2; is_hosted++) {
        const Setup setup = game_setup();
        post_open(&setup);
        OK(nr_server_destroy(SERVER));
        OK(nr_server_create(game.match.manifest, NULL, &SERVER));
        post.is_paused = 1, post.is_hosted = is_hosted;
        EACH_WAY(way) post_await(way, NR_EVENT_CONNECTED, 1, 1);
        post_run(20);
        EACH_WAY(way) OK(post_send(way, 0, 1, 10));
        EACH_WAY(way) post_await(way, NR_EVENT_MESSAGE, 1, 1);
        spawn(1, NR_NO_CLIENT, unit_at(0));
        game.on_tick = walk_unit;
        resume_and_check();
    }
}

static void either_end_says_goodbye_during_it(void) {
    EACH_WAY(way) {
        const Setup setup = game_setup();
        start_walking(&setup);
        post.is_paused = 1;
        post_run(1);
        OK(way == UP ? nr_client_disconnect_with(CLIENT, 4, "bye") : nr_server_disconnect_with(SERVER, 0, 4, "bye"));
        EACH_WAY(end) CHECK_EQ(post_await(end, NR_EVENT_DISCONNECTED, 1, 1)->event.code, 4);
    }
}

static void a_goodbye_that_comes_behind_a_waiting_message_is_heard_during_it(void) {
    const Setup setup = game_setup();
    start_walking(&setup);
    post.is_paused = post.is_deaf[UP] = 1;
    OK(post_send(UP, 0, 1, 10));
    post_run(1);
    OK(nr_client_disconnect_with(CLIENT, 4, "bye"));
    post_run(1);
    post.is_deaf[UP] = 0;
    CHECK_EQ(post_await(UP, NR_EVENT_DISCONNECTED, 1, 1)->event.code, 4);
    CHECK_EQ(post.letters[UP][0].event.kind, NR_EVENT_MESSAGE);
}

static void a_goodbye_behind_a_flood_is_not_taken_for_silence(void) {
    Setup setup = game_setup();
    setup.server.max_message_rate = 1;
    setup.server.timeout_s = 2;
    start_walking(&setup);
    post.is_paused = 1;
    for (int i = 0; i < 20; i++) OK(post_send(UP, 0, 1, 10));
    post_run(1);
    OK(nr_client_disconnect_with(CLIENT, 4, "bye"));
    const nr_event *event = &post_await(UP, NR_EVENT_DISCONNECTED, 1, 3)->event;
    CHECK(event->reason == NR_REASON_CLOSED && event->code == 4);
}

static void a_client_that_the_game_no_longer_writes_to_times_out_at_a_scale_of_zero(void) {
    const Setup setup = game_setup();
    char text[MATCH_MTU];
    nr_event event;
    start_walking(&setup);
    OK(nr_server_set_time_scale(SERVER, 0));
    post_run(1);
    CHECK_STATUS(nr_server_next_tick(SERVER, game_now() + setup.server.timeout_s + 1, NULL), NR_EMPTY);
    OK(post_next_event(UP, &event, text, sizeof text));
    CHECK(event.kind == NR_EVENT_DISCONNECTED && event.reason == NR_REASON_TIMED_OUT);
}

static void an_unreliable_message_that_is_overtaken_during_it_is_dropped(void) {
    const Setup setup = game_setup();
    Datagram datagrams[2];
    start_walking(&setup);
    post.is_paused = 1;
    post_run(1);
    for (uint32_t i = 0; i < 2; i++) {
        game.frame += 6;
        OK(post_send_as(DOWN, 0, i, NR_DELIVERY_UNRELIABLE, 10));
        OK(nr_server_write_packet(SERVER, game_now(), 0, datagrams[i].bytes, MATCH_MTU, &datagrams[i].length));
    }
    seat_receive(game.match.seats, game_now());
    for (int i = 1; i >= 0; i--) CHECK(nr_client_receive(CLIENT, game_now(), datagrams[i].bytes, datagrams[i].length) >= 0);
    post_run(0.5);
    CHECK_EQ(post_count(DOWN, NR_EVENT_MESSAGE), 1);
    CHECK_EQ(post.letters[DOWN][0].event.message_type, 1);
}

static void a_client_with_a_full_backlog_is_dropped_during_it(void) {
    Setup setup = game_setup();
    setup.server.max_messages = 1;
    start_walking(&setup);
    post.is_paused = 1;
    post_run(1);
    for (int i = 0; i < 2; i++) OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    EACH_WAY(way) CHECK_EQ(post_await(way, NR_EVENT_DISCONNECTED, 1, 1)->event.reason, NR_REASON_BACKLOG);
}

static void a_silent_client_times_out_during_it(void) {
    Setup setup = game_setup();
    setup.server.timeout_s = 2;
    start_walking(&setup);
    post.is_paused = 1;
    game_set_loss(post_link(UP), 1);
    post_run(1.5);
    CHECK_EQ(post.counts[UP], 0);
    EACH_WAY(way) CHECK_EQ(post_await(way, NR_EVENT_DISCONNECTED, 1, 1.5)->event.reason, NR_REASON_TIMED_OUT);
}

static void step_player(void) {
    Order order;
    Unit unit = server_unit(2);
    walk_unit();
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) unit_step(&unit, &order);
    set_unit(2, unit);
}

static void a_player_is_predicted_rightly_again_after_it(void) {
    for (double pause_s = 0.2; pause_s < 30; pause_s *= 5) {
        const Setup setup = game_setup();
        start_walking(&setup);
        spawn(2, 0, unit_at(0));
        game.on_tick = step_player, game.on_step = step_all_units, game.order.push = 3.75;
        post_run(1);
        post.is_paused = 1;
        post_run(pause_s);
        resume_and_check();
        const uint64_t corrections = client_stats().corrections;
        const double before = server_unit(2).position[0];
        game.order.push = -3.75;
        post_run(2);
        CHECK_EQ(client_stats().corrections, corrections);
        CHECK_NEAR(server_unit(2).position[0], before - 7, 1);
    }
}

static void what_the_game_changes_during_it_arrives_after_it(void) {
    const Setup setup = game_setup();
    start_walking(&setup);
    for (uint32_t id = 2; id <= 3; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    post_run(0.1);
    post.is_paused = 1;
    post_run(1);
    OK(nr_server_despawn(SERVER, 2));
    set_unit(3, unit_at(30));
    spawn(4, NR_NO_CLIENT, unit_at(40));
    post_run(20);
    resume_and_check();
    CHECK(isnan(drawn_x(2)) && drawn_x(3) == 30 && drawn_x(4) == 40);
}

int main(void) {
    RUN(messages_of_every_kind_go_both_ways);
    RUN(a_message_from_just_before_the_pause_arrives_in_it);
    RUN(a_client_joins_during_it);
    RUN(a_server_that_has_never_run_a_tick_serves_as_a_lobby);
    RUN(either_end_says_goodbye_during_it);
    RUN(a_goodbye_that_comes_behind_a_waiting_message_is_heard_during_it);
    RUN(a_goodbye_behind_a_flood_is_not_taken_for_silence);
    RUN(a_client_that_the_game_no_longer_writes_to_times_out_at_a_scale_of_zero);
    RUN(an_unreliable_message_that_is_overtaken_during_it_is_dropped);
    RUN(a_client_with_a_full_backlog_is_dropped_during_it);
    RUN(a_silent_client_times_out_during_it);
    RUN(a_player_is_predicted_rightly_again_after_it);
    RUN(what_the_game_changes_during_it_arrives_after_it);
    game_stop();
    return finish("world_pause");
}
