/* Bad arguments to the calls for channels, transfers, hellos, goodbyes and rates: each is named, and nothing changes. */
#include "support/post.h"
#include "support/refused.h"

#define NOT_FOUND(call) CHECK_ERROR(call, NR_ERROR_NOT_FOUND, "client 9")
#define STALE(call) CHECK_STATUS(call, NR_ERROR_INVALID_HANDLE)

static const char *too_long_text(void) {
    static char text[202];
    return memset(text, 'x', sizeof text - 1);
}

static void start(void) {
    const Setup setup = post_setup(MIB);
    post_start(&setup);
}

static void check_nothing_happens(void) {
    post_run(1);
    CHECK(post.counts[DOWN] == 0 && post.counts[UP] == 0);
    CHECK_EQ(client_stats().state, NR_CLIENT_CONNECTED);
}

static void sending(void) {
    start();
    EACH_WAY(way) {
        REFUSED(post_send(way, NR_CHANNEL_COUNT, 1, 4), "channel");
        REFUSED(post_send(way, 256, 1, 4), "channel");
        REFUSED(post_send_as(way, 0, 1, 3, 4), "delivery");
    }
    REFUSED(nr_client_send_on_channel(CLIENT, 0, 1, NR_DELIVERY_RELIABLE, NULL, 4), "bytes");
    REFUSED(nr_server_send_on_channel(SERVER, 0, 0, 1, NR_DELIVERY_RELIABLE, NULL, 4), "bytes");
    REFUSED(nr_server_send_on_channel(SERVER, NR_ALL_CLIENTS, NR_CHANNEL_COUNT, 1, NR_DELIVERY_RELIABLE, NULL, 0), "channel");
    NOT_FOUND(nr_server_send_on_channel(SERVER, 9, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    check_nothing_happens();
    OK(nr_client_disconnect(CLIENT));
    CHECK_ERROR(post_send(UP, 1, 1, 4), NR_ERROR_DISCONNECTED, "not connected");
}

static void transfers(void) {
    nr_transfer transfer = {.delivered_bytes = 77};
    start();
    EACH_WAY(way) {
        OK(post_send(way, 0, 1, 20000));
        REFUSED(post_cancel(way, NR_CHANNEL_COUNT, 1), "channel");
        REFUSED(post_cancel(way, 256, 1), "channel");
        REFUSED(post_transfer(way, NR_CHANNEL_COUNT, NR_DIRECTION_OUTGOING, &transfer), "channel");
        REFUSED(post_transfer(way, 0, 2, &transfer), "direction");
        REFUSED(post_transfer(way, 0, NR_DIRECTION_OUTGOING, NULL), "transfer");
    }
    REFUSED(nr_client_get_transfer(CLIENT, 0, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer - 8), "transfer");
    REFUSED(nr_server_get_transfer(SERVER, 0, 0, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer - 8), "transfer");
    NOT_FOUND(nr_server_get_transfer(SERVER, 9, 0, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer));
    NOT_FOUND(nr_server_cancel_transfer(SERVER, 9, 0, 1));
    CHECK_EQ(transfer.delivered_bytes, 77);
    EACH_WAY(way) CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 1, 5)->event.length, 20000);
}

static void goodbyes(void) {
    start();
    CHECK_ERROR(nr_client_disconnect_with(CLIENT, 1, too_long_text()), NR_ERROR_LIMIT, "200");
    CHECK_ERROR(nr_server_disconnect_with(SERVER, 0, 1, too_long_text()), NR_ERROR_LIMIT, "200");
    REFUSED(nr_client_disconnect_with(CLIENT, 1, "\xff"), "UTF-8");
    REFUSED(nr_server_disconnect_with(SERVER, 0, 1, "\xc3"), "UTF-8");
    NOT_FOUND(nr_server_disconnect_with(SERVER, 9, 1, NULL));
    check_nothing_happens();
}

static void hellos_and_their_answers(void) {
    static const uint8_t bytes[MATCH_MTU - 58 - 2 * 4 + 1];
    Setup setup = game_setup();
    setup.server.approve_clients = 1;
    post_open(&setup);
    OK(nr_client_set_hello(CLIENT, "kept", 4));
    REFUSED(nr_client_set_hello(CLIENT, NULL, 1), "bytes");
    CHECK_ERROR(nr_client_set_hello(CLIENT, bytes, sizeof bytes), NR_ERROR_LIMIT, "room for 1134");
    post_frame();
    CHECK_ERROR(nr_client_set_hello(CLIENT, "late", 4), NR_ERROR_INVALID_STATE, "before the first packet");
    const Letter *letter = post_await(UP, NR_EVENT_JOIN_REQUEST, 1, 1);
    const uint32_t request = letter->event.request;
    CHECK(letter->event.length == 4 && !memcmp(letter->bytes, "kept", 4));
    REFUSED(nr_server_accept(SERVER, NR_ALL_CLIENTS, request), "client");
    REFUSED(nr_server_refuse(SERVER, NR_NO_CLIENT, request, 1, NULL), "client");
    REFUSED(nr_server_refuse(SERVER, 0, request, 1, "\xff"), "UTF-8");
    CHECK_ERROR(nr_server_refuse(SERVER, 0, request, 1, too_long_text()), NR_ERROR_LIMIT, "200");
    OK(nr_server_accept(SERVER, 0, request));
    post_await(DOWN, NR_EVENT_CONNECTED, 1, 1);

    start();
    CHECK_ERROR(nr_server_accept(SERVER, 0, 1), NR_ERROR_INVALID_STATE, "approve_clients");
    CHECK_ERROR(nr_server_refuse(SERVER, 0, 1, 1, NULL), NR_ERROR_INVALID_STATE, "approve_clients");
    check_nothing_happens();
}

static void rates_and_times(void) {
    const double rates[] = {0, 0.49, 241, -1, NAN, INFINITY}, times[] = {NAN, INFINITY, 1e300};
    double due = 77;
    start();
    const double rate = connection_stats(0).send_rate;
    for (size_t i = 0; i < COUNT(rates); i++) REFUSED(nr_server_set_send_rate(SERVER, 0, rates[i]), "send_rate");
    NOT_FOUND(nr_server_set_send_rate(SERVER, 9, 10));
    for (size_t i = 0; i < COUNT(times); i++) {
        REFUSED(nr_server_next_packet_time(SERVER, times[i], 0, &due), "now");
        REFUSED(nr_client_next_packet_time(CLIENT, times[i], &due), "now");
    }
    REFUSED(nr_server_next_packet_time(SERVER, game_now(), 0, NULL), "due_s");
    REFUSED(nr_client_next_packet_time(CLIENT, game_now(), NULL), "due_s");
    check_nothing_happens();
    CHECK(due == 77 && connection_stats(0).send_rate == rate);
}

#define BAD_SETTING(end, member, value)                                         \
    do {                                                                        \
        nr_##end##_config config = game_setup().end;                            \
        nr_##end made;                                                          \
        config.member = value;                                                  \
        REFUSED(nr_##end##_create(game.match.manifest, &config, &made), #member); \
    } while (0)

static void settings(void) {
    start();
    BAD_SETTING(server, max_message_bytes, 64 * MIB + 1);
    BAD_SETTING(server, max_message_bytes, (uint64_t)1 << 32);
    BAD_SETTING(server, fixed_budget, 2);
    BAD_SETTING(server, approve_clients, 2);
    BAD_SETTING(client, max_message_bytes, 64 * MIB + 1);
    BAD_SETTING(client, max_message_bytes, (uint64_t)1 << 32);
    BAD_SETTING(client, fixed_budget, 2);
    BAD_SETTING(client, loads_levels, 2);
    BAD_SETTING(server, max_loading_s, 301);
    BAD_SETTING(client, bytes_per_second, 499);
    BAD_SETTING(client, bytes_per_second, NAN);
    BAD_SETTING(client, snapshot_rate, 0.4);
    BAD_SETTING(client, snapshot_rate, 241);
    BAD_SETTING(client, snapshot_rate, NAN);
}

static void destroyed_objects(void) {
    nr_transfer transfer;
    double due;
    start();
    const nr_server server = SERVER;
    const nr_client client = CLIENT;
    game_stop();
    STALE(nr_server_send_on_channel(server, 0, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    STALE(nr_server_get_transfer(server, 0, 0, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer));
    STALE(nr_server_cancel_transfer(server, 0, 0, 1));
    STALE(nr_server_next_packet_time(server, 0, 0, &due));
    STALE(nr_server_accept(server, 0, 1));
    STALE(nr_server_refuse(server, 0, 1, 1, NULL));
    STALE(nr_server_disconnect_with(server, 0, 1, NULL));
    STALE(nr_server_set_send_rate(server, 0, 10));
    STALE(nr_client_send_on_channel(client, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    STALE(nr_client_get_transfer(client, 0, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer));
    STALE(nr_client_cancel_transfer(client, 0, 1));
    STALE(nr_client_next_packet_time(client, 0, &due));
    STALE(nr_client_set_hello(client, NULL, 0));
    STALE(nr_client_disconnect_with(client, 1, NULL));
}

/* A game that was built for release 1.0.0 has a shorter event. */
static void an_event_of_the_first_size_is_not_overrun(void) {
    uint8_t bytes[MATCH_MTU];
    nr_event event = {.channel = 77};
    start();
    post.is_deaf[DOWN] = 1;
    OK(post_send(DOWN, 3, 5, 4));
    post_run(1);
    OK(nr_client_next_event(CLIENT, &event, offsetof(nr_event, channel), bytes, sizeof bytes));
    CHECK(event.message_type == 5 && event.channel == 77);
}

int main(void) {
    RUN(sending);
    RUN(transfers);
    RUN(goodbyes);
    RUN(hellos_and_their_answers);
    RUN(rates_and_times);
    RUN(settings);
    RUN(destroyed_objects);
    RUN(an_event_of_the_first_size_is_not_overrun);
    game_stop();
    return finish("world_arguments");
}
