/* Connections that begin or end untidily: cancelled, crossed with an earlier attempt, or in the server's process. */
#include "support/game_rig.h"

static Datagram written_by(nr_client client) {
    Datagram datagram;
    OK(nr_client_advance(client, game_now(), &game.order, sizeof game.order));
    OK(nr_client_write_packet(client, game_now(), datagram.bytes, MATCH_MTU, &datagram.length));
    return datagram;
}

static int32_t deliver(Datagram datagram) { return nr_server_receive(SERVER, game_now(), 0, datagram.bytes, datagram.length); }

/* A new client with id 0, taken as far as its first data packet, which is given rather than sent. */
static Datagram begin_attempt(nr_client *client, Datagram *hello) {
    Datagram welcome;
    game_frame();
    OK(nr_client_create(game.match.manifest, NULL, client));
    OK(deliver(*hello = written_by(*client)));
    OK(nr_server_write_packet(SERVER, game_now(), 0, welcome.bytes, MATCH_MTU, &welcome.length));
    OK(nr_client_receive(*client, game_now(), welcome.bytes, welcome.length));
    game_run(0.1);
    return written_by(*client);
}

static void a_client_that_cancels_at_once_is_still_there_for_its_event(void) {
    const Setup setup = game_setup();
    nr_client client;
    nr_event event;
    Datagram hello;
    game_start(&setup, 0);
    OK(deliver(begin_attempt(&client, &hello)));
    OK(nr_client_disconnect(client));
    OK(deliver(written_by(client)));
    game.frame++;
    OK(nr_server_next_tick(SERVER, game_now(), NULL));
    OK(nr_server_next_event(SERVER, &event, sizeof event, hello.bytes, MATCH_MTU));
    CHECK_EQ(event.kind, NR_EVENT_CONNECTED);
    OK(nr_server_set_view(SERVER, event.client, (double[3]){0}, 10));
    game_frame();
    CHECK(game.server_heard_count == 1 && game.server_heard[0].event.reason == NR_REASON_CLOSED);
    OK(nr_client_destroy(client));
}

static void an_earlier_attempts_packets_do_not_touch_the_next(void) {
    const Setup setup = game_setup();
    for (int early = 0; early <= 3; early++) {
        nr_client first, second;
        Datagram late[3], hello;
        game_start(&setup, 0);
        late[1] = begin_attempt(&first, &late[0]);
        OK(nr_client_disconnect(first));
        late[2] = written_by(first);
        const Datagram data = begin_attempt(&second, &hello);
        /* The first's hello, data and goodbye: some before the second's data, and the rest after it. */
        for (int i = 0; i < early; i++) deliver(late[i]);
        OK(deliver(data));
        for (int i = early; i < 3; i++) deliver(late[i]);
        game_run(0.2);
        OK(deliver(written_by(second)));
        CHECK_EQ(connection_stats(0).packets_received, 2);
        OK(nr_client_destroy(first));
        OK(nr_client_destroy(second));
    }
}

static void two_connections_before_one_tick_are_one_event(void) {
    const Setup setup = game_setup();
    nr_client clients[2];
    Datagram hello;
    game_start(&setup, 0);
    const Datagram first = begin_attempt(&clients[0], &hello), second = begin_attempt(&clients[1], &hello);
    OK(deliver(first));
    OK(deliver(second));
    game_frame();
    CHECK(game.server_heard_count == 1 && game.server_heard[0].event.kind == NR_EVENT_CONNECTED);
    OK(deliver(written_by(clients[1])));
    for (int i = 0; i < 2; i++) OK(nr_client_destroy(clients[i]));
}

static void a_destroyed_host_leaves(void) {
    const Setup setup = game_setup();
    nr_client host;
    game_start(&setup, 0);
    OK(nr_client_create(game.match.manifest, NULL, &host));
    OK(nr_client_exchange(host, game_now(), SERVER, 0));
    OK(nr_client_advance(host, game_now(), &game.order, sizeof game.order));
    OK(nr_client_exchange(host, game_now(), SERVER, 0));
    game_run(20);
    CHECK(game.server_heard_count == 1 && game.server_heard[0].event.kind == NR_EVENT_CONNECTED);
    OK(nr_client_destroy(host));
    game_frame();
    CHECK(game.server_heard_count == 2 && game.server_heard[1].event.reason == NR_REASON_CLOSED);
}

static void a_refused_exchange_does_not_make_a_host(void) {
    const Setup setup = game_setup();
    game_start(&setup, 1);
    CHECK_ERROR(nr_client_exchange(CLIENT, game_now(), SERVER, NR_NO_CLIENT), NR_ERROR_INVALID_ARGUMENT, "client_id");
    game_set_loss(game.match.seats[0].down, 1);
    game_run(16);
    CHECK_EQ(client_stats().reason, NR_REASON_TIMED_OUT);
}

int main(void) {
    RUN(a_client_that_cancels_at_once_is_still_there_for_its_event);
    RUN(an_earlier_attempts_packets_do_not_touch_the_next);
    RUN(two_connections_before_one_tick_are_one_event);
    RUN(a_destroyed_host_leaves);
    RUN(a_refused_exchange_does_not_make_a_host);
    game_stop();
    return finish("world_joining");
}
