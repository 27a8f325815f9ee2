/* The bounds that take many megabytes to reach, or that show only in the memory that is held. */
#include "../c/support/ledger.h"
#include "../c/support/tape.h"

enum { MIB = 1 << 20, SMALL = 1000 };

static Ledger ledger;
static uint8_t bytes[4 * MIB];

static void large_messages_that_wait_on_one_channel_are_bounded(void) {
    Setup setup = game_setup();
    setup.client.max_message_bytes = sizeof bytes;
    game_start(&setup, 1);
    for (size_t i = 0; i < 128 * MIB / sizeof bytes; i++) OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, sizeof bytes));
    CHECK_ERROR(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, 2000), NR_ERROR_LIMIT, "134217728");
}

static nr_recorder_stats recorder_stats(void) {
    nr_recorder_stats stats;
    OK(nr_server_get_recorder_stats(SERVER, &stats, sizeof stats));
    return stats;
}

static void start_recording(void) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(600);
    game_start(&setup, 0);
    OK(nr_server_start_recording(SERVER, &config));
    game_run(0.2);
}

static void announce(int count) {
    while (count-- > 0) OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_UNRELIABLE, bytes, SMALL));
}

static void a_chunk_ends_early_when_it_is_large(void) {
    start_recording();
    announce(7 * MIB / SMALL);
    game_run(0.2);
    CHECK_EQ(recorder_stats().waiting_chunks, 0);
    announce(MIB / SMALL);
    game_run(0.2);
    CHECK_EQ(recorder_stats().waiting_chunks, 1);
}

/* With no tick, there is no snapshot for the chunk to end at. */
static void the_messages_in_one_chunk_are_bounded(void) {
    start_recording();
    announce(94 * MIB / SMALL);
    CHECK_EQ(recorder_stats().dropped_messages, 0);
    announce(2 * MIB / SMALL);
    CHECK(recorder_stats().dropped_messages > 0 && recorder_stats().recording);
}

enum { WALKERS = 50 };

static void walk_all(void) {
    for (uint32_t id = 0; id < WALKERS; id++) set_unit(id, unit_at((float)(game.tick % 100)));
}

/* What the server takes from the fifth second to the fifteenth. A client that sends no input may yet ask for any rewind. */
static int64_t server_growth(int clients) {
    Setup setup = game_setup();
    int64_t growth = 0;
    setup.server.max_rewind_s = 60, setup.manifest.send_rate = 60;
    game_start(&setup, clients);
    for (uint32_t id = 0; id < WALKERS; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    game.on_tick = walk_all;
    for (int frame = 0; frame < 15 * 60; frame++) {
        const int64_t before = (int64_t)ledger.bytes;
        game.frame++;
        game_server_frame();
        if (frame >= 5 * 60) growth += (int64_t)ledger.bytes - before;
        if (clients) seat_receive(game.match.seats, game_now()), seat_send(game.match.seats, game_now());
    }
    return growth;
}

/* The history grows alike with a client and without. Each record takes over five bytes. */
static void the_records_kept_of_what_a_client_was_sent_are_bounded(void) {
    const int64_t alone = server_growth(0);
    CHECK_AT_MOST((double)(server_growth(1) - alone), 10 * 60 * WALKERS);
}

int main(void) {
    if (nr_set_allocator(ledger_allocate, ledger_free, &ledger) != NR_OK) return 1;
    RUN(large_messages_that_wait_on_one_channel_are_bounded);
    RUN(a_chunk_ends_early_when_it_is_large);
    RUN(the_messages_in_one_chunk_are_bounded);
    RUN(the_records_kept_of_what_a_client_was_sent_are_bounded);
    game_stop();
    return finish("memory_bounds");
}
