/* Requests that are within the bounds, and larger than the memory that the system will give. Each must come to
 * NR_ERROR_OUT_OF_MEMORY, and leave its object usable. `make check` runs this under a cap of 256 MiB. */
#include "../c/support/game_rig.h"

#include <sys/resource.h>

#define NO_MEMORY(call) CHECK_ERROR(call, NR_ERROR_OUT_OF_MEMORY, "could not allocate")
/* Repeats a call, with `count` as its number, until it is refused. */
#define UNTIL_NO_MEMORY(count, call)                 \
    do {                                             \
        int32_t status;                              \
        while ((status = (call)) == NR_OK) count++;  \
        NO_MEMORY(status);                           \
    } while (0)

enum { LARGEST_STATE = 16384 };

static uint8_t bytes[LARGEST_MTU];
static nr_schema large;

static void large_objects_are_refused(void) {
    nr_link_config link_config;
    nr_predictor_config predictor_config;
    nr_input_sender_config sender_config;
    nr_link link;
    nr_predictor predictor;
    nr_input_sender sender;
    OK(nr_link_config_init(&link_config, sizeof link_config));
    OK(nr_predictor_config_init(&predictor_config, sizeof predictor_config));
    OK(nr_input_sender_config_init(&sender_config, sizeof sender_config));
    link_config.queue_bytes = 1 << 30;
    predictor_config.max_inputs = 65536;
    sender_config.tick_rate = 1000, sender_config.max_ahead_s = 10;
    NO_MEMORY(nr_link_create(&link_config, &link));
    NO_MEMORY(nr_predictor_create(large, large, LARGEST_STATE, &predictor_config, &predictor));
    NO_MEMORY(nr_input_sender_create(large, &sender_config, &sender));
}

static void many_packets_and_queues_are_refused(void) {
    nr_packet packets[64];
    nr_input_queue queues[64];
    nr_input_queue_config config;
    int count = 0;
    UNTIL_NO_MEMORY(count, nr_packet_create(1 << 24, &packets[count]));
    while (count > 0) OK(nr_packet_destroy(packets[--count]));
    OK(nr_input_queue_config_init(&config, sizeof config));
    config.tick_rate = 1000;
    UNTIL_NO_MEMORY(count, nr_input_queue_create(large, &config, &queues[count]));
    while (count > 0) OK(nr_input_queue_destroy(queues[--count]));
}

static void an_interpolator_and_a_history_stop_growing(void) {
    nr_interpolator playback;
    nr_history history;
    uint32_t id = 0;
    OK(nr_interpolator_create(large, NULL, &playback));
    UNTIL_NO_MEMORY(id, nr_interpolator_push(playback, 0, 0, id, bytes, LARGEST_STATE));
    OK(nr_interpolator_push(playback, 0, 1, id - 1, bytes, LARGEST_STATE));
    OK(nr_interpolator_destroy(playback));

    id = 0;
    OK(nr_history_create(large, NULL, &history));
    UNTIL_NO_MEMORY(id, nr_history_record(history, 0, &id, bytes, LARGEST_STATE, 1));
    OK(nr_history_sample(history, 0, id - 1, bytes, LARGEST_STATE));
    OK(nr_history_destroy(history));
}

/* Leaves about `spare` bytes of the cap, and gives the block that takes up the rest. */
static void *squeeze(size_t spare) {
    for (size_t size = 1 << 28; size > spare; size -= 1 << 18) {
        void *block = malloc(size);
        if (block) return realloc(block, size - spare);
    }
    return NULL;
}

/* Which of a world's tables is the first to find no room depends on how much is left. */
static void a_world_stops_growing(void) {
    const Setup setup = game_setup();
    for (size_t spare = 4 << 20; spare < 40 << 20; spare += spare / 8) {
        game_start(&setup, 1);
        OK(nr_server_set_view(SERVER, 0, (double[3]){0}, 1));
        void *ballast = squeeze(spare);
        uint32_t id = 0;
        Unit unit;
        UNTIL_NO_MEMORY(id, (unit = unit_at(id), nr_server_spawn(SERVER, UNIT, id, 9, &unit, sizeof unit)));
        CHECK_STATUS(nr_server_despawn(SERVER, id), NR_ERROR_NOT_FOUND);
        free(ballast);
        spawn(id, NR_NO_CLIENT, unit);
        game_run(0.2);
    }
    game_stop();
}

/* Which of a view's tables is the first to find no room depends on how much is left. */
static void a_client_whose_view_cannot_grow_is_dropped(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 1e8;
    for (size_t spare = 1 << 20; spare < 20 << 20; spare += spare / 2) {
        game_start(&setup, 2);
        for (uint32_t client = 0; client < 2; client++) OK(nr_server_set_view(SERVER, client, (double[3]){0}, 9.5));
        for (uint32_t id = 0; id < 40000; id++) spawn(id, NR_NO_CLIENT, unit_at((float)id));
        game_run(0.5);
        void *ballast = squeeze(spare);
        OK(nr_server_set_view(SERVER, 0, (double[3]){0}, 1e6));
        game_run(0.5);
        free(ballast);
        const Heard *last = &game.client_heard[game.client_heard_count - 1];
        while (last > game.client_heard && last->event.kind != NR_EVENT_DISCONNECTED) last--;
        CHECK_EQ(last->event.reason, NR_REASON_BACKLOG);
        const char text[] = "the server is out of memory";
        CHECK(last->event.length == strlen(text) && memcmp(last->bytes, text, strlen(text)) == 0);
        CHECK_EQ(count_heard(game.server_heard, game.server_heard_count, NR_EVENT_DISCONNECTED), 1);
        CHECK_EQ(connection_stats(1).visible_entities, 10);
    }
    game_stop();
}

static void a_backlog_of_messages_stops_growing(void) {
    Setup setup = game_setup();
    nr_client host;
    uint64_t sent = 0;
    setup.manifest.mtu = LARGEST_MTU, setup.server.max_messages = setup.client.max_messages = 16384;
    game_start(&setup, 0);
    OK(nr_client_create(game.match.manifest, &setup.client, &host));
    for (int frame = 0; frame < 3; frame++) {
        game.frame++;
        OK(nr_client_advance(host, game_now(), &game.order, sizeof game.order));
        game_server_frame();
        OK(nr_client_exchange(host, game_now(), SERVER, 0));
    }
    UNTIL_NO_MEMORY(sent, nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, 60000));
    CHECK_EQ(connection_stats(0).waiting_messages, sent);
    UNTIL_NO_MEMORY(sent, nr_client_send_message(host, 1, NR_DELIVERY_UNRELIABLE, bytes, 60000));

    nr_event event;
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_RELIABLE, bytes, 60000));
    game.frame++;
    OK(nr_server_next_tick(SERVER, game_now(), NULL));
    while (nr_server_next_event(SERVER, &event, sizeof event, bytes, sizeof bytes) == NR_OK) continue;
    CHECK_EQ(event.reason, NR_REASON_BACKLOG);
    OK(nr_client_destroy(host));
    game_stop();
}

int main(void) {
    const nr_field field = {sizeof field, NR_KIND_BYTES, "blob", .count = LARGEST_STATE};
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur > 1 << 28) {
        fputs("out_of_memory needs a cap on memory: run `make check-limits`.\n", stderr);
        return 1;
    }
    if (nr_schema_create("Blob", LARGEST_STATE, &field, 1, &large) != NR_OK) return 1;
    RUN(large_objects_are_refused);
    RUN(many_packets_and_queues_are_refused);
    RUN(an_interpolator_and_a_history_stop_growing);
    RUN(a_world_stops_growing);
    RUN(a_client_whose_view_cannot_grow_is_dropped);
    RUN(a_backlog_of_messages_stops_growing);
    return finish("out_of_memory");
}
