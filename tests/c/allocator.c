/* The host's allocator. It can be set only once in a process, so each test goes on from the one before. */
#include "support/bag.h"
#include "support/chaos.h"
#include "support/ledger.h"
#include "support/wired.h"

enum { STATIC_HANDLES = 1024, CHUNK_BYTES = 65536 };

static Ledger ledger;

static void check_all_returned(size_t least_allocations) {
    CHECK(ledger.allocations >= least_allocations);
    CHECK_EQ(ledger.blocks, 0);
    CHECK_EQ(ledger.bytes, 0);
    CHECK_EQ(ledger.faults, 0);
    ledger.allocations = 0;
}

static void a_refusal_or_a_check_of_versions_does_not_make_it_too_late(void) {
    OK(nr_check_abi(NR_ABI_VERSION));
    CHECK_ERROR(nr_set_allocator(NULL, ledger_free, &ledger), NR_ERROR_INVALID_ARGUMENT, "allocate is null");
    CHECK_ERROR(nr_set_allocator(ledger_allocate, NULL, &ledger), NR_ERROR_INVALID_ARGUMENT, "free is null");
    OK(nr_set_allocator(ledger_allocate, ledger_free, &ledger));
}

static void a_second_allocator_is_refused(void) {
    static Ledger second;
    nr_packet packet;
    CHECK_ERROR(nr_set_allocator(ledger_allocate, ledger_free, &second), NR_ERROR_INVALID_STATE, "already set");
    OK(nr_packet_create(5000, &packet));
    CHECK(ledger.bytes >= 5000);
    OK(nr_packet_destroy(packet));
    CHECK_EQ(second.allocations, 0);
    check_all_returned(1);
}

static void a_whole_game_returns_all_that_it_took(void) {
    chaos_start(1, 3, 0);
    chaos_run(brief() ? 5 : 50);
    chaos_settle_and_check();
    CHECK(ledger.bytes > 100000);
    chaos_stop();
    check_all_returned(1000);
}

#ifndef __EMSCRIPTEN__
static void so_does_a_game_over_the_transport(void) {
    wired_start(NULL);
    wired_listen(PASSPHRASE);
    const Player *player = wired_join(0, wired.port, PASSPHRASE);
    wired_run(1);
    check_playing(player);
    wired_stop();
    check_all_returned(100);
}
#endif

/* A bag that needs a parcel takes the place of one Unit, which then comes back. */
static void pass_bag_through_slot(uint32_t bag_type, uint32_t unit_id) {
    enum { BAG_ID = 1000 };
    static uint8_t chunk[1 << 18];
    size_t length;
    Bag bag = bag_empty();
    for (; bag.loot_count < BAG_ITEMS; bag.loot_count++) bag.loot[bag.loot_count] = (Loot){(uint16_t)(600 * bag.loot_count), 1, "treasure"};
    OK(nr_server_despawn(SERVER, unit_id));
    game_run(0.4);
    OK(nr_server_spawn(SERVER, bag_type, BAG_ID, NR_NO_CLIENT, &bag, sizeof bag));
    game_run(0.6);
    OK(nr_client_get_confirmed(CLIENT, BAG_ID, &bag, sizeof bag));
    OK(nr_server_despawn(SERVER, BAG_ID));
    game_run(0.4);
    spawn(unit_id, NR_NO_CLIENT, unit_at(0));
    game_run(0.1);
    while (MORE(nr_server_next_chunk(SERVER, chunk, sizeof chunk, &length))) {}
    while (MORE(nr_client_next_chunk(CLIENT, chunk, sizeof chunk, &length))) {}
}

static void a_large_entity_leaves_no_memory_in_the_slots_that_it_has_had(void) {
    enum { UNITS = 60, WARM_UP = 20 };
    Setup setup = game_setup();
    nr_recorder_config recorder;
    nr_schema schema = bag_schema();
    uint32_t bag_type;
    setup.manifest.mtu = 700;
    setup.unit.keep_history = 1;
    const nr_manifest manifest = game_manifest(&setup);
    OK(nr_manifest_add_type(manifest, schema, &setup.unit, NULL, 0, &bag_type));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, &setup, 1);
    OK(nr_recorder_config_init(&recorder, sizeof recorder));
    OK(nr_server_start_recording(SERVER, &recorder));
    OK(nr_client_start_recording(CLIENT, &recorder));
    for (uint32_t id = 0; id < UNITS; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    for (uint32_t id = 0; id < WARM_UP; id++) pass_bag_through_slot(bag_type, id);
    const size_t warm_bytes = ledger.bytes;
    for (uint32_t id = WARM_UP; id < UNITS; id++) pass_bag_through_slot(bag_type, id);
    /* One copy of it in each slot would be twice this. */
    CHECK_AT_MOST(ledger.bytes, warm_bytes + (UNITS - WARM_UP) * sizeof(Bag) / 2);
    game_stop();
    check_all_returned(1000);
}

static void null_from_the_host_is_out_of_memory(void) {
    nr_packet packet;
    ledger.largest_block = 1 << 20;
    CHECK_ERROR(nr_packet_create(1 << 21, &packet), NR_ERROR_OUT_OF_MEMORY, "could not allocate");
    ledger.largest_block = 0;
    OK(nr_packet_create(1 << 21, &packet));
    OK(nr_packet_destroy(packet));
    check_all_returned(2);
}

static void only_a_table_for_more_than_1024_objects_is_kept(void) {
    static nr_packet packets[STATIC_HANDLES + 1];
    ledger.largest_block = CHUNK_BYTES - 1;
    for (int i = 0; i < STATIC_HANDLES; i++) OK(nr_packet_create(8, &packets[i]));
    CHECK_ERROR(nr_packet_create(8, &packets[STATIC_HANDLES]), NR_ERROR_OUT_OF_MEMORY, "could not allocate");
    ledger.largest_block = 0;
    OK(nr_packet_create(8, &packets[STATIC_HANDLES]));
    for (size_t i = 0; i < COUNT(packets); i++) OK(nr_packet_destroy(packets[i]));
    CHECK_EQ(ledger.blocks, 1);
    CHECK_EQ(ledger.bytes, CHUNK_BYTES);
}

int main(void) {
    RUN(a_refusal_or_a_check_of_versions_does_not_make_it_too_late);
    RUN(a_second_allocator_is_refused);
    RUN(a_whole_game_returns_all_that_it_took);
#ifndef __EMSCRIPTEN__
    RUN(so_does_a_game_over_the_transport);
#endif
    RUN(a_large_entity_leaves_no_memory_in_the_slots_that_it_has_had);
    RUN(null_from_the_host_is_out_of_memory);
    RUN(only_a_table_for_more_than_1024_objects_is_kept);
    return finish("allocator");
}
