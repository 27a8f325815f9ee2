/* When packets go: each client's send rate, and the calls that give the time of the next. */
#include "support/post.h"
#include "support/swarm.h"

#define SEAT (&game.match.seats[0])

static Setup at_sixty(void) {
    Setup setup = game_setup();
    setup.manifest.send_rate = 60;
    return setup;
}

static int64_t confirmed_tick(uint32_t client) {
    nr_client_stats stats;
    OK(nr_client_get_stats(game.match.seats[client].client, &stats, sizeof stats));
    return stats.confirmed_tick;
}

static void check_rate(uint32_t client, double rate) {
    int snapshots = 0;
    game_run(3);
    for (int frame = 0; frame < 240; frame++) {
        const int64_t before = confirmed_tick(client);
        game_frame();
        snapshots += confirmed_tick(client) > before;
    }
    CHECK_NEAR(snapshots, 4 * rate, 1);
    CHECK_NEAR(connection_stats(client).send_rate, rate, 1e-9);
}

static void walk_steadily(void) {
    Unit unit = unit_at((float)game.tick / 10);
    unit.velocity[0] = 6;
    set_unit(1, unit);
}

static void start_walking(const Setup *setup, int clients) {
    game_start(setup, clients);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    game.on_tick = walk_steadily;
}

static void staggered_snapshots_fall_evenly_on_the_ticks_and_keep_their_rate(void) {
    for (uint32_t staggers = 0; staggers < 2; staggers++) {
        Setup setup = game_setup();
        int on_tick[3] = {0};
        setup.server.stagger_snapshots = staggers;
        start_walking(&setup, 6);
        for (uint32_t client = 0; client < 6; client++) {
            check_rate(client, 20);
            on_tick[confirmed_tick(client) % 3]++;
        }
        for (int tick = 0; tick < 3; tick++) CHECK_EQ(on_tick[tick], staggers ? 2 : tick == 0 ? 6 : 0);
        CHECK_NEAR(drawn_x(1), client_stats().playback_moment / 10, 0.002);
    }
}

static void the_server_sets_one_clients_rate_to_the_nearest_that_it_can(void) {
    const double rates[][2] = {{10, 10}, {240, 60}, {0.5, 0.5}, {28, 30}, {13, 12}};
    const Setup setup = at_sixty();
    start_walking(&setup, 2);
    for (size_t i = 0; i < COUNT(rates); i++) {
        OK(nr_server_set_send_rate(SERVER, 0, rates[i][0]));
        check_rate(0, rates[i][1]);
        check_rate(1, 60);
    }
}

static void a_client_asks_for_a_rate_and_the_lower_of_the_two_holds(void) {
    Setup setup = at_sixty();
    setup.client.snapshot_rate = 10;
    start_walking(&setup, 1);
    check_rate(0, 10);
    OK(nr_server_set_send_rate(SERVER, 0, 30));
    check_rate(0, 10);
    OK(nr_server_set_send_rate(SERVER, 0, 5));
    check_rate(0, 5);
}

/* The delay is long enough for the drawing to stay between two states, and not much longer. */
static void check_drawn_smoothly(double rate) {
    game_run(10);
    for (int frame = 0; frame < 120; frame++) {
        const double before = drawn_x(1);
        game_frame();
        CHECK_NEAR(drawn_x(1) - before, 0.1, 0.03);
        CHECK_AT_MOST(client_stats().playback_moment, (double)client_stats().confirmed_tick + 1);
        CHECK_AT_MOST(playback_lag_s(CLIENT), 0.15 + 2 / rate);
    }
}

static void the_drawing_follows_a_change_of_rate(void) {
    const double rates[] = {10, 60, 4, 30};
    const Setup setup = at_sixty();
    start_walking(&setup, 1);
    for (size_t i = 0; i < COUNT(rates); i++) {
        OK(nr_server_set_send_rate(SERVER, 0, rates[i]));
        check_drawn_smoothly(rates[i]);
    }
}

static void a_slow_client_draws_smoothly_and_gets_its_messages(void) {
    Setup setup = at_sixty();
    setup.client.snapshot_rate = 2, setup.client.max_message_bytes = setup.server.max_message_bytes = MIB;
    start_walking(&setup, 1);
    check_drawn_smoothly(2);
    post_start(&setup);
    EACH_WAY(way) {
        for (int i = 0; i < 30; i++, post_frame()) OK(post_send_as(way, 0, 1, NR_DELIVERY_UNRELIABLE, 10));
        OK(post_send(way, 1, 2, 100000));
        post_await(way, NR_EVENT_MESSAGE, 31, 20);
    }
}

static int write_down(double now) {
    int count = 0;
    for (Datagram datagram; MORE(nr_server_write_packet(SERVER, now, 0, datagram.bytes, MATCH_MTU, &datagram.length)); count++) {
        OK(nr_link_send(SEAT->down, now, datagram.bytes, datagram.length));
    }
    return count;
}

static void the_server_has_a_packet_at_each_time_that_it_gives(void) {
    Setup setup = game_setup();
    int later = 0;
    setup.server.bytes_per_second = 200000;
    game_start(&setup, 1);
    swarm_spawn(1000);
    for (int frame = 0; frame < 120; frame++) {
        game.frame++;
        double now = game_now(), due;
        match_receive(&game.match, now);
        while (MORE(nr_server_next_tick(SERVER, now, &game.tick))) swarm_move();
        write_down(now);
        while (MORE(nr_server_next_packet_time(SERVER, now, 0, &due)) && due < game_now() + 1.0 / 60) {
            CHECK(due > now);
            CHECK(write_down(now = due) > 0);
            later++;
        }
        game_client_frame(SEAT);
    }
    CHECK(later > 20);
    CHECK_AT_MOST(swarm_stalest_s(), 1.5);
}

static void a_welcome_and_a_goodbye_are_due_at_once(void) {
    const Setup setup = game_setup();
    double due = -1;
    post_open(&setup);
    CHECK_STATUS(nr_server_next_packet_time(SERVER, game_now(), 0, &due), NR_EMPTY);
    CHECK_EQ(due, -1);
    game_client_frame(SEAT);
    game.frame += 6;
    match_receive(&game.match, game_now());
    for (int is_goodbye = 0; is_goodbye < 2; is_goodbye++) {
        if (is_goodbye) post_run(1), OK(nr_server_disconnect(SERVER, 0));
        OK(nr_server_next_packet_time(SERVER, game_now(), 0, &due));
        CHECK(due == game_now() && write_down(due) > 0);
        CHECK_STATUS(nr_server_next_packet_time(SERVER, game_now(), 0, &due), NR_EMPTY);
    }
}

static int write_up(double now) {
    int count = 0;
    for (Datagram datagram; MORE(nr_client_write_packet(CLIENT, now, datagram.bytes, MATCH_MTU, &datagram.length)); count++) {
        OK(nr_link_send(SEAT->up, now, datagram.bytes, datagram.length));
    }
    return count;
}

/* The client's game runs no frames, and wakes only at the times that it is given. */
static void sleep_through(double seconds) {
    int wakes = 0;
    for (double now = game_now(), end = now + seconds, due; now < end; now = due) {
        OK(nr_client_next_packet_time(CLIENT, now, &due));
        CHECK(due >= now && due <= now + 0.2);
        /* The budget may allow more of a large message sooner. */
        if (due > now + 0.002 && post_waiting(UP) == 0) CHECK_EQ(write_up(due - 0.002), 0);
        while (game_now() < due) game.frame++, game_server_frame();
        CHECK(write_up(due) > 0);
        /* A large message waits for acknowledgements. */
        if (post_waiting(UP) > 0) seat_receive(SEAT, due);
        CHECK_AT_MOST(++wakes, 200 * seconds);
    }
}

static void a_client_that_sleeps_until_each_time_has_a_packet_then_and_none_before(void) {
    Setup setup = post_setup(MIB);
    setup.server.timeout_s = 1;
    post_open(&setup);
    sleep_through(1);
    post_await(DOWN, NR_EVENT_CONNECTED, 1, 1);
    sleep_through(3);
    CHECK_EQ(count_heard(game.server_heard, game.server_heard_count, NR_EVENT_DISCONNECTED), 0);
    post_run(1);
    OK(post_send(UP, 0, 1, 30000));
    sleep_through(1);
    CHECK_EQ(count_heard(game.server_heard, game.server_heard_count, NR_EVENT_MESSAGE), 1);
}

static void a_client_has_no_time_to_give_after_its_goodbyes(void) {
    const Setup setup = game_setup();
    double due;
    post_start(&setup);
    OK(nr_client_disconnect(CLIENT));
    OK(nr_client_next_packet_time(CLIENT, game_now(), &due));
    CHECK(due == game_now() && write_up(due) > 0);
    CHECK_STATUS(nr_client_next_packet_time(CLIENT, game_now(), &due), NR_EMPTY);
}

static void a_paused_server_that_sleeps_until_each_time_keeps_its_client(void) {
    const Setup setup = game_setup();
    double due = 0;
    int wakes = 0;
    game_start(&setup, 1);
    for (int frame = 0; frame < 20 * 60; frame++) {
        game.frame++;
        match_receive(&game.match, game_now());
        if (game_now() >= due) {
            write_down(game_now());
            wakes++;
            /* It takes the server a moment to notice that no tick is coming. */
            if (!MORE(nr_server_next_packet_time(SERVER, game_now(), 0, &due))) CHECK(frame < 60);
        }
        game_client_frame(SEAT);
    }
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_DISCONNECTED), 0);
    CHECK_AT_MOST(wakes, 60 + 20 * setup.manifest.send_rate);
}

int main(void) {
    RUN(staggered_snapshots_fall_evenly_on_the_ticks_and_keep_their_rate);
    RUN(the_server_sets_one_clients_rate_to_the_nearest_that_it_can);
    RUN(a_client_asks_for_a_rate_and_the_lower_of_the_two_holds);
    RUN(the_drawing_follows_a_change_of_rate);
    RUN(a_slow_client_draws_smoothly_and_gets_its_messages);
    RUN(the_server_has_a_packet_at_each_time_that_it_gives);
    RUN(a_welcome_and_a_goodbye_are_due_at_once);
    RUN(a_client_that_sleeps_until_each_time_has_a_packet_then_and_none_before);
    RUN(a_client_has_no_time_to_give_after_its_goodbyes);
    RUN(a_paused_server_that_sleeps_until_each_time_keeps_its_client);
    game_stop();
    return finish("world_packet_times");
}
