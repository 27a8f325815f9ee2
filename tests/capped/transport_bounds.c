/* The transport's bounds that take thousands of sockets or datagrams to reach. All are on the loopback address. */
#include "../c/support/wired.h"
#include "support/udp.h"

static uint8_t key[NR_KEY_BYTES];
/* The socket that the tokens name, so that the test can pass each request on as it likes. */
static int door;
static char door_address[32];

static void listen_behind_a_door(void) {
    uint16_t port = 0;
    door = udp_open(&port);
    sprintf(door_address, LOOPBACK ":%d", port);
    wired_start(NULL);
    OK(nr_token_make_key(key, sizeof key));
    OK(nr_transport_listen_for_tokens(wired.server, LOOPBACK, 0, key, sizeof key, door_address, NULL, &wired.transport));
    wired_note_port();
}

static Tapped request_of(uint64_t user) {
    uint8_t token[2048];
    uint16_t from;
    Tapped request;
    OK(nr_token_make(key, sizeof key, door_address, user, NULL, 0, NULL, token, sizeof token));
    const Player *player = wired_join_with_token(0, token);
    OK(nr_transport_receive(player->transport, wired_now()));
    OK(nr_transport_send(player->transport, wired_now()));
    /* The last player's goodbyes come first. */
    do CHECK(udp_receive(door, &from, request.bytes, sizeof request.bytes, &request.length));
    while (request.length < 1000);
    return request;
}

/* Gives the number of answers that there have been in all. */
static uint64_t pass_on(int socket, const Tapped *request) {
    udp_send(socket, wired.port, request->bytes, request->length);
    OK(nr_transport_receive(wired.transport, wired_now()));
    return transport_stats(wired.transport).datagrams_sent;
}

static void one_handshake_is_answered_64_times(void) {
    listen_behind_a_door();
    const Tapped request = request_of(1);
    for (uint64_t count = 1; count <= 70; count++) CHECK_EQ(pass_on(door, &request), count < 64 ? count : 64);
    udp_close(door);
}

static void unfinished_handshakes_are_bounded(void) {
    uint64_t answers = 0;
    listen_behind_a_door();
    /* The system gives some ports out twice, and the second request from one is ignored. */
    for (uint64_t user = 1, beyond = 0; beyond < 20; user++, beyond += answers >= 4096) {
        uint16_t port = 0;
        const int socket = udp_open(&port);
        const Tapped request = request_of(user);
        answers = pass_on(socket, &request);
        udp_close(socket);
        CHECK(user < 3 * 4096);
    }
    CHECK_EQ(answers, 4096);
    udp_close(door);
}

static void the_latest_peers_that_have_left_are_remembered(void) {
    nr_peer_info info;
    wired_start(NULL);
    wired_listen(NULL);
    for (int visit = 0; visit <= 1024; visit++) {
        Player *player = wired_join(0, wired.port, NULL);
        for (int frames = 0; !player->is_connected; frames++) {
            CHECK(frames < 60);
            wired_frame();
        }
        CHECK_EQ(player->id, visit + 1);
        wired_drop(player);
        wired_run(0.05);
    }
    CHECK_STATUS(nr_transport_get_peer(wired.transport, 1, &info, sizeof info, NULL, 0), NR_EMPTY);
    OK(nr_transport_get_peer(wired.transport, 2, &info, sizeof info, NULL, 0));
}

/* A system with small socket buffers drops some before the bound is reached. */
static void one_call_reads_only_so_many_datagrams(void) {
    uint64_t counts[2];
    listen_behind_a_door();
    for (int i = 0; i < 8300; i++) udp_send(door, wired.port, "?", 1);
    for (int call = 0; call < 2; call++) {
        OK(nr_transport_receive(wired.transport, wired_now()));
        counts[call] = transport_stats(wired.transport).datagrams_received;
    }
    CHECK_EQ(counts[0], counts[1] < 8192 ? counts[1] : 8192);
    udp_close(door);
}

static void a_passphrase_and_a_token_are_bounded(void) {
    char passphrase[1026] = {0}, addresses[33 * 16] = {0};
    uint8_t token[2048];
    nr_token_config config;
    wired_start(NULL);
    memset(passphrase, 'p', 1025);
    CHECK_ERROR(nr_transport_listen(wired.server, LOOPBACK, 0, passphrase, NULL, &wired.transport), NR_ERROR_INVALID_ARGUMENT, "1024");
    wired_listen(passphrase + 1);

    OK(nr_token_make_key(key, sizeof key));
    OK(nr_token_config_init(&config, sizeof config));
    for (int port = 1; port <= 32; port++) sprintf(addresses + strlen(addresses), "%s" LOOPBACK ":%d", port > 1 ? "," : "", port);
    config.lifetime_s = 86400;
    OK(nr_token_make(key, sizeof key, addresses, 1, passphrase, 256, &config, token, sizeof token));
    config.lifetime_s++;
    CHECK_ERROR(nr_token_make(key, sizeof key, addresses, 1, NULL, 0, &config, token, sizeof token), NR_ERROR_INVALID_ARGUMENT, "86400");
    strcat(addresses, "," LOOPBACK ":33");
    CHECK_ERROR(nr_token_make(key, sizeof key, addresses, 1, NULL, 0, NULL, token, sizeof token), NR_ERROR_LIMIT, "32");
}

int main(void) {
    RUN(one_handshake_is_answered_64_times);
    RUN(unfinished_handshakes_are_bounded);
    RUN(the_latest_peers_that_have_left_are_remembered);
    RUN(one_call_reads_only_so_many_datagrams);
    RUN(a_passphrase_and_a_token_are_bounded);
    wired_stop();
    return finish("transport_bounds");
}
