/* Listening, connecting, leaving and sleeping, at the loopback address. */
#include "support/refused.h"
#include "support/udp.h"
#include "support/wired.h"

static void start_with_player(const Setup *setup) {
    wired_start(setup);
    wired_listen(NULL);
    wired_join(0, wired.port, NULL);
    wired_run(1);
}

static void players_with_the_passphrase_get_in_and_are_numbered(void) {
    nr_peer_info info;
    uint8_t user_data[4] = {1, 1, 1, 1};
    wired_start(NULL);
    wired_listen(PASSPHRASE);
    for (uint32_t i = 0; i < 2; i++) {
        const Player *player = wired_join((int)i, wired.port, PASSPHRASE);
        wired_run(0.5);
        check_playing(player);
        CHECK_EQ(player->id, i + 1);
    }
    OK(nr_transport_get_peer(wired.transport, 2, &info, sizeof info, user_data, 3));
    CHECK(strcmp(info.address, LOOPBACK) == 0 && info.user_id == 0 && memcmp(user_data, "\0\0\0\1", 4) == 0);
    CHECK_EQ(info.port, transport_stats(wired.players[1].transport).port);
    CHECK_STATUS(nr_transport_get_peer(wired.transport, 3, &info, sizeof info, NULL, 0), NR_EMPTY);
    CHECK_ERROR(nr_transport_get_peer(wired.players[0].transport, 1, &info, sizeof info, NULL, 0), NR_ERROR_INVALID_STATE, "server");

    const nr_transport_stats stats = transport_stats(wired.transport);
    CHECK(stats.peers == 2 && stats.bytes_sent > stats.datagrams_sent && stats.bytes_received > stats.datagrams_received);
    CHECK_EQ(stats.ignored_datagrams + stats.denied_requests + stats.socket_errors, 0);
    CHECK_EQ(transport_stats(wired.players[0].transport).ignored_datagrams, 0);
}

static void a_passphrase_works_behind_a_forwarded_port_with_any_clock(void) {
    wired_start(NULL);
    wired_listen(PASSPHRASE);
    wired_open_relay();
    wired_run(brief() ? 1 : 100);
    wired_join(0, wired.relay.port, PASSPHRASE)->clock_offset_s = -3e9;
    wired_join(1, wired.port, PASSPHRASE)->clock_offset_s = 3e9;
    wired_run(1);
    check_playing(&wired.players[0]);
    check_playing(&wired.players[1]);
}

static void both_families_and_names_reach_one_server(void) {
    const char *const addresses[] = {"::1", "[::1]", "localhost"};
    wired_start(NULL);
    if (nr_transport_listen_open(wired.server, "::1", 0, NULL, &wired.transport) == NR_ERROR_NETWORK) {
        fprintf(stderr, "IPv6 is not tested, since this machine lacks it: %s\n", nr_last_error());
    } else {
        wired_note_port();
        for (int i = 0; i < 2; i++) {
            Player *player = wired_player(i, NULL);
            nr_peer_info info;
            OK(nr_transport_connect_open(player->client, addresses[i], wired.port, NULL, &player->transport));
            wired_run(1);
            check_playing(player);
            OK(nr_transport_get_peer(wired.transport, player->id, &info, sizeof info, NULL, 0));
            CHECK(strcmp(info.address, "::1") == 0);
        }
    }

    /* The name may give IPv6 first, where nothing is listening. */
    start_with_player(NULL);
    Player *player = wired_player(1, NULL);
    OK(nr_transport_connect_open(player->client, addresses[2], wired.port, NULL, &player->transport));
    wired_run(1);
    check_playing(player);
}

static void a_port_in_use_is_named(void) {
    nr_transport second = {0};
    char words[32];
    start_with_player(NULL);
    sprintf(words, "127.0.0.1:%d", wired.port);
    CHECK_ERROR(nr_transport_listen_open(wired.server, LOOPBACK, wired.port, NULL, &second), NR_ERROR_NETWORK, words);
    CHECK_ERROR(nr_transport_listen_open(wired.server, "localhost", wired.port, NULL, &second), NR_ERROR_NETWORK, words);
    CHECK_EQ(second.id, 0);
    check_playing(&wired.players[0]);
}

static void malformed_addresses_and_other_bad_arguments_are_refused(void) {
    const char *const malformed[] = {"", " ", "127.0.0.1:7777", "127.0.0.256", "1.2.3", "::1::2", "[::1]:7777", "udp://localhost", "a b"};
    nr_transport transport = {0};
    nr_transport_config config;
    wired_start(NULL);
    const nr_client client = wired_player(0, NULL)->client;
    for (size_t i = 0; i < COUNT(malformed); i++) {
        REFUSED(nr_transport_listen_open(wired.server, malformed[i], 0, NULL, &transport), "neither a host's name nor");
        REFUSED(nr_transport_connect(client, malformed[i], 1, PASSPHRASE, NULL, &transport), "neither a host's name nor");
    }
    REFUSED(nr_transport_listen_open(wired.server, LOOPBACK, 65536, NULL, &transport), "port is 65536");
    REFUSED(nr_transport_connect_open(client, LOOPBACK, 0, NULL, &transport), "is for listening");
    REFUSED(nr_transport_connect_open(client, NULL, 1, NULL, &transport), "address is null");
    REFUSED(nr_transport_listen(wired.server, LOOPBACK, 0, "", NULL, &transport), "passphrase is empty");
    REFUSED(nr_transport_listen(wired.server, LOOPBACK, 0, NULL, NULL, &transport), "passphrase is null");
    REFUSED(nr_transport_connect(client, LOOPBACK, 1, "", NULL, &transport), "passphrase is empty");
    REFUSED(nr_transport_listen_open(wired.server, LOOPBACK, 0, NULL, NULL), "transport is null");
    OK(nr_transport_config_init(&config, sizeof config));
    config.first_client = NR_ALL_CLIENTS - 1;
    REFUSED(nr_transport_listen_open(wired.server, LOOPBACK, 0, &config, &transport), "first_client");
    OK(nr_client_disconnect(client));
    CHECK_ERROR(nr_transport_connect_open(client, LOOPBACK, 1, NULL, &transport), NR_ERROR_INVALID_STATE, "create another");
    CHECK_EQ(transport.id, 0);

    Setup wide = game_setup();
    wide.manifest.mtu = 1301;
    wired_start(&wide);
    REFUSED(nr_transport_listen_open(wired.server, LOOPBACK, 0, NULL, &transport), "at most 1300");

    start_with_player(NULL);
    REFUSED(nr_transport_receive(wired.transport, wired_now() - 1), "before");
    REFUSED(nr_transport_send(wired.transport, NAN), "now");
    REFUSED(nr_transport_wait(wired.transport, wired_now(), -1), "max_wait_s");
    check_playing(&wired.players[0]);
}

static void a_full_server_says_so_and_frees_the_place(void) {
    Setup setup = game_setup();
    setup.server.max_clients = 1;
    start_with_player(&setup);
    const Player *late = wired_join(1, wired.port, NULL);
    wired_run(1);
    check_ended(late, NR_REASON_SERVER_FULL, "full");
    CHECK_EQ(transport_stats(wired.transport).peers, 1);
    check_playing(&wired.players[0]);

    wired_drop(&wired.players[0]);
    wired_run(0.2);
    late = wired_join(1, wired.port, NULL);
    wired_run(1);
    check_playing(late);
    CHECK_EQ(late->id, 3);
}

static void a_mismatch_is_explained(void) {
    Setup other = game_setup();
    other.position_precision = 0.5;
    start_with_player(NULL);
    Player *player = wired_player(1, &other);
    OK(nr_transport_connect_open(player->client, LOOPBACK, wired.port, NULL, &player->transport));
    wired_run(1);
    check_ended(player, NR_REASON_MISMATCH, "Unit");
    CHECK_EQ(transport_stats(wired.transport).peers, 1);
}

static void refuse_everyone(const nr_event *event, const uint8_t *bytes) {
    if (event->kind == NR_EVENT_JOIN_REQUEST) OK(nr_server_refuse(wired.server, event->client, event->request, bytes[0], "Banned."));
}

static void the_game_can_refuse_a_hello(void) {
    Setup setup = game_setup();
    setup.server.approve_clients = 1;
    wired_start(&setup);
    wired_listen(NULL);
    wired.on_event = refuse_everyone;
    Player *player = wired_join(0, wired.port, NULL);
    OK(nr_client_set_hello(player->client, "\7", 1));
    wired_run(1);
    check_ended(player, NR_REASON_REFUSED, "Banned.");
    CHECK_EQ(player->code, 7);
    CHECK_EQ(transport_stats(wired.transport).peers, 0);
}

static void goodbyes_arrive_with_their_words_after_the_last_message(void) {
    start_with_player(NULL);
    Player *player = &wired.players[0];
    OK(nr_client_send_message(player->client, 0, NR_DELIVERY_RELIABLE, "bye", 3));
    wired_frame();
    OK(nr_client_disconnect_with(player->client, 5, "Dinner."));
    wired_drop(player);
    wired_run(0.5);
    CHECK(wired.messages == 1 && wired.leaves == 1 && wired.left.code == 5 && strcmp(wired.left_text, "Dinner.") == 0);

    wired_join(0, wired.port, NULL);
    wired_join(1, wired.port, NULL);
    wired_run(1);
    OK(nr_server_disconnect_with(wired.server, player->id, 6, "Kicked."));
    wired_run(0.1);
    check_ended(player, NR_REASON_CLOSED, "Kicked.");
    CHECK_EQ(transport_stats(wired.transport).peers, 1);

    OK(nr_transport_destroy(wired.transport));
    wired.transport.id = 0;
    wired_run(0.1);
    check_ended(&wired.players[1], NR_REASON_CLOSED, "");
}

/* Once the transport has let its last peer go, no packet is written for anyone. */
static void the_last_player_is_heard_to_leave_while_no_ticks_run(void) {
    for (int has_time_scale = 0; has_time_scale < 2; has_time_scale++) {
        char text[MATCH_MTU];
        nr_event event = {0};
        start_with_player(NULL);
        Player *player = &wired.players[0];
        if (has_time_scale) OK(nr_server_set_time_scale(wired.server, 0));
        OK(nr_client_send_message(player->client, 0, NR_DELIVERY_RELIABLE, "bye", 3));
        wired_frame();
        OK(nr_client_disconnect_with(player->client, 5, "Dinner."));
        wired_drop(player);
        for (int frame = 0; frame < 30; frame++, wired.frame++) {
            OK(nr_transport_receive(wired.transport, wired_now()));
            while (MORE(nr_server_next_event(wired.server, &event, sizeof event, text, sizeof text))) {
                wired.messages += event.kind == NR_EVENT_MESSAGE;
                wired.leaves += event.kind == NR_EVENT_DISCONNECTED && event.code == 5;
            }
            OK(nr_transport_send(wired.transport, wired_now()));
        }
        CHECK(wired.messages == 1 && wired.leaves == 1);
    }
}

static void the_other_end_is_told_whatever_is_destroyed_first(void) {
    start_with_player(NULL);
    Player *player = &wired.players[0];
    OK(nr_client_destroy(player->client));
    player->client.id = 0;
    CHECK_ERROR(nr_transport_send(player->transport, wired_now()), NR_ERROR_INVALID_HANDLE, "client");
    wired_drop(player);
    wired_run(0.2);
    CHECK(wired.leaves == 1 && wired.left.reason == NR_REASON_CLOSED);

    wired_join(0, wired.port, NULL);
    wired_run(1);
    OK(nr_server_destroy(wired.server));
    OK(nr_transport_destroy(wired.transport));
    wired.server.id = wired.transport.id = 0;
    wired_run(0.1);
    check_ended(player, NR_REASON_CLOSED, "");
}

static void silence_is_explained_and_frees_the_place(void) {
    wired_start(NULL);
    wired_listen(NULL);
    wired_open_relay();
    const Player *player = wired_join(0, wired.relay.port, NULL);
    wired_run(1);
    wired.relay.is_blocked = 1;
    wired_run(15.5);
    check_ended(player, NR_REASON_TIMED_OUT, "stopped answering");
    CHECK(wired.left.reason == NR_REASON_TIMED_OUT && transport_stats(wired.transport).peers == 0);

    wired_join(0, wired.relay.port, NULL);
    wired_run(15.5);
    check_ended(player, NR_REASON_TIMED_OUT, "no server answered at 127.0.0.1:");
}

static void players_come_back_to_a_server_that_has_restarted(void) {
    wired_start(NULL);
    wired_listen(PASSPHRASE);
    wired_open_relay();
    const Player *unaware = wired_join(0, wired.relay.port, PASSPHRASE);
    wired_run(1);
    /* This one has had the old server's salt, and has yet to be let in. */
    const Player *joining = wired_join(1, wired.port, PASSPHRASE);
    wired_run(2.0 / 60);
    wired_crash(NULL);
    wired_listen(PASSPHRASE);
    wired_run(16);
    check_ended(unaware, NR_REASON_TIMED_OUT, "stopped answering");
    check_playing(joining);
    wired_join(0, wired.port, PASSPHRASE);
    wired_run(1);
    check_playing(unaware);
}

static void links_make_the_network_worse(void) {
    nr_link_config conditions = game_setup().link;
    nr_link out, in;
    nr_client_stats stats;
    nr_link_stats passed;
    conditions.loss = 0.1;
    OK(nr_link_create(&conditions, &out));
    conditions.seed = 1;
    OK(nr_link_create(&conditions, &in));
    for (int on_server = 0; on_server < 2; on_server++) {
        const int64_t frame = wired.frame;
        wired_start(NULL);
        wired.frame = on_server ? frame + 60 : 0;
        wired_listen(NULL);
        const Player *player = wired_join(0, wired.port, NULL);
        const nr_transport transport = on_server ? wired.transport : player->transport;
        REFUSED(nr_transport_set_links(transport, out, out), "one direction");
        OK(nr_transport_set_links(transport, out, in));
        wired_run(6);
        check_playing(player);
        OK(nr_client_get_stats(player->client, &stats, sizeof stats));
        CHECK_NEAR(stats.round_trip_s, 0.12, 0.03);

        /* The links are left empty, so that nothing in them is sent to a port that has been closed. */
        conditions.loss = 1;
        OK(nr_link_configure(out, &conditions));
        OK(nr_link_configure(in, &conditions));
        wired_run(0.2);
        conditions.loss = 0.1;
        OK(nr_link_configure(out, &conditions));
        OK(nr_link_configure(in, &conditions));
        OK(nr_transport_set_links(transport, (nr_link){0}, (nr_link){0}));
        wired_run(5);
        OK(nr_client_get_stats(player->client, &stats, sizeof stats));
        CHECK_AT_MOST(stats.round_trip_s, 0.04);
    }
    OK(nr_link_get_stats(in, &passed, sizeof passed));
    CHECK(passed.lost > 0 && passed.delivered > passed.lost);
    OK(nr_link_destroy(out));
    OK(nr_link_destroy(in));
    CHECK_ERROR(nr_transport_set_links(wired.transport, out, in), NR_ERROR_INVALID_HANDLE, "link");
}

static void a_server_sleeps_until_its_next_tick(void) {
    double due;
    wired_start(NULL);
    wired_listen(NULL);
    CHECK_STATUS(nr_server_next_tick_time(wired.server, wired_now(), &due), NR_EMPTY);
    wired_run(0.05);
    OK(nr_transport_next_time(wired.transport, wired_now() + 0.001, &due));
    CHECK_NEAR(due, wired_now() + 1.0 / 60, 1e-6);
    CHECK_STATUS(nr_server_next_tick(wired.server, due - 0.001, NULL), NR_EMPTY);
    OK(nr_transport_wait(wired.transport, due - 0.001, 1));
    OK(nr_server_next_tick(wired.server, due, NULL));

    OK(nr_server_set_time_scale(wired.server, 0.5));
    CHECK_STATUS(nr_server_next_tick(wired.server, due, NULL), NR_EMPTY);
    const double slowed_at = due;
    OK(nr_server_next_tick_time(wired.server, slowed_at, &due));
    CHECK_NEAR(due, slowed_at + 2.0 / 60, 1e-6);

    /* A game that stops asking for ticks must not spin. */
    OK(nr_transport_receive(wired.transport, slowed_at + 1));
    OK(nr_transport_next_time(wired.transport, slowed_at + 1, &due));
    CHECK_NEAR(due, slowed_at + 1.1, 1e-6);
    OK(nr_server_set_time_scale(wired.server, 0));
    CHECK_STATUS(nr_server_next_tick(wired.server, slowed_at + 1, NULL), NR_EMPTY);
    CHECK_STATUS(nr_server_next_tick_time(wired.server, slowed_at + 1, &due), NR_EMPTY);
}

static void a_client_that_sleeps_is_woken_for_its_packets(void) {
    double due;
    wired_start(NULL);
    wired_listen(NULL);
    const Player *player = wired_join(0, wired.port, NULL);
    OK(nr_transport_next_time(player->transport, wired_now(), &due));
    CHECK_NEAR(due, wired_now(), 0);
    wired_run(1);
    OK(nr_transport_next_time(player->transport, wired_now(), &due));
    CHECK(due > wired_now() && due < wired_now() + 2.0 / 60);
}

int main(void) {
    RUN(players_with_the_passphrase_get_in_and_are_numbered);
    RUN(a_passphrase_works_behind_a_forwarded_port_with_any_clock);
    RUN(both_families_and_names_reach_one_server);
    RUN(a_port_in_use_is_named);
    RUN(malformed_addresses_and_other_bad_arguments_are_refused);
    RUN(a_full_server_says_so_and_frees_the_place);
    RUN(a_mismatch_is_explained);
    RUN(the_game_can_refuse_a_hello);
    RUN(goodbyes_arrive_with_their_words_after_the_last_message);
    RUN(the_last_player_is_heard_to_leave_while_no_ticks_run);
    RUN(the_other_end_is_told_whatever_is_destroyed_first);
    RUN(silence_is_explained_and_frees_the_place);
    RUN(players_come_back_to_a_server_that_has_restarted);
    RUN(links_make_the_network_worse);
    RUN(a_server_sleeps_until_its_next_tick);
    RUN(a_client_that_sleeps_is_woken_for_its_packets);
    wired_stop();
    return finish("transport");
}
