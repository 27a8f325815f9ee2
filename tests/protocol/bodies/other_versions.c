/* How today's ends meet a peer of another version, or of a revision that is yet to come. */
#include "game.h"

static Datagram handshake_of_version(int sender, uint8_t version) {
    Datagram datagram = recording.datagrams[sender][0];
    datagram.bytes[0] = version;
    seal(&datagram, sender, 0);
    return datagram;
}

static void a_server_names_another_version_and_shows_its_own(void) {
    Game game = game_create();
    Datagram hello = handshake_of_version(FROM_CLIENT, 2), answer;
    nr_server_stats stats;
    CHECK_ERROR(nr_server_receive(game.server, 0, CLIENT, hello.bytes, hello.length), NR_ERROR_VERSION_MISMATCH,
                "protocol version 2, and this library speaks version 1");
    OK(nr_server_write_packet(game.server, 0, CLIENT, answer.bytes, MTU, &answer.length));
    CHECK(answer.bytes[0] == 1 && kind_of(&answer) == HANDSHAKE && get_bits(&answer, SESSION_BIT, SESSION_BITS) == 0);
    OK(nr_server_get_stats(game.server, &stats, sizeof stats));
    CHECK_EQ(stats.clients, 0);
    game_destroy(&game);
}

static void an_answer_is_no_longer_than_what_asked_for_it(void) {
    Game game = game_create();
    Datagram hello = handshake_of_version(FROM_CLIENT, 2), answer;
    hello.length = 5;
    seal(&hello, FROM_CLIENT, 0);
    CHECK_STATUS(nr_server_receive(game.server, 0, CLIENT, hello.bytes, hello.length), NR_ERROR_VERSION_MISMATCH);
    OK(nr_server_write_packet(game.server, 0, CLIENT, answer.bytes, MTU, &answer.length));
    hello = answer;
    seal(&hello, FROM_SERVER, 0);
    CHECK(answer.length == 5 && answer.bytes[0] == 1 && !memcmp(hello.bytes, answer.bytes, 5));
    game_destroy(&game);
}

/* Peers compare them, so two releases that differed here could not play together. */
static void a_manifests_defaults_are_fixed(void) {
    nr_manifest_config config;
    OK(nr_manifest_config_init(&config, sizeof config));
    CHECK(config.game_version == 0 && config.tick_rate == 60 && config.send_rate == 20);
    CHECK(config.mtu == 1200 && config.max_visible_entities == 65536);
}

static void a_handshake_has_room_to_grow(void) {
    Game game = game_create();
    Datagram hello, welcome;
    OK(nr_client_write_packet(game.client, 0, hello.bytes, MTU, &hello.length));
    /* It offers a revision that is yet to come, and uses the bits that are still reserved. */
    set_bits(&hello, REVISION_BIT, 8, 0xff);
    set_bits(&hello, RESERVED_BIT, 16, 0xffff);
    memset(hello.bytes + hello.length - 3, 0xff, 8);
    hello.length += 8;
    seal(&hello, FROM_CLIENT, 0);
    OK(nr_server_receive(game.server, 0, CLIENT, hello.bytes, hello.length));
    OK(nr_server_write_packet(game.server, 0, CLIENT, welcome.bytes, MTU, &welcome.length));
    memset(welcome.bytes + welcome.length - 3, 0xff, 8);
    welcome.length += 8;
    seal(&welcome, FROM_SERVER, 0);
    OK(nr_client_receive(game.client, 0, welcome.bytes, welcome.length));
    game_destroy(&game);
}

static void a_client_names_another_version_and_gives_up(void) {
    Game game = game_create();
    Datagram answer = handshake_of_version(FROM_SERVER, 2);
    nr_event event;
    uint8_t message[MTU];
    size_t length;
    OK(nr_client_write_packet(game.client, frame_time(0), message, MTU, &length));
    /* Damage to the version byte is not a reason to give up. */
    answer.bytes[0] = 3;
    CHECK_STATUS(nr_client_receive(game.client, frame_time(1), answer.bytes, answer.length), NR_ERROR_BAD_PACKET);
    CHECK_STATUS(nr_client_next_event(game.client, &event, sizeof event, message, MTU), NR_EMPTY);
    answer.bytes[0] = 2;
    CHECK_ERROR(nr_client_receive(game.client, frame_time(2), answer.bytes, answer.length), NR_ERROR_VERSION_MISMATCH,
                "protocol version 2, and this library speaks version 1");
    OK(nr_client_next_event(game.client, &event, sizeof event, message, MTU));
    CHECK(event.kind == NR_EVENT_DISCONNECTED && event.reason == NR_REASON_MISMATCH);
    game_destroy(&game);
}

void check_other_versions(void) {
    RUN(a_server_names_another_version_and_shows_its_own);
    RUN(an_answer_is_no_longer_than_what_asked_for_it);
    RUN(a_manifests_defaults_are_fixed);
    RUN(a_handshake_has_room_to_grow);
    RUN(a_client_names_another_version_and_gives_up);
}
