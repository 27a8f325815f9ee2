/* States that are many times the size of a datagram. */
#include "support/game_rig.h"

enum { ROOM = 4000, ID = 1, WALKER = 2, KEPT_TICKS = 128 };

typedef struct {
    float position;
    uint32_t tile_count;
    uint32_t tiles[ROOM];
} Map;

static uint64_t seed;
static Map map, walker, held, past[KEPT_TICKS];

static void set_map(void) { OK(nr_server_set_state(SERVER, ID, &map, sizeof map)); }

static void redraw(uint32_t count) {
    memset(map.tiles, 0, sizeof map.tiles);
    for (map.tile_count = 0; map.tile_count < count;) map.tiles[map.tile_count++] = random_bits(&seed);
}

static void start_with(Setup setup, nr_field contents) {
    const nr_field fields[] = {{NR_FIELD(Map, position, NR_KIND_F32)}, contents};
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    OK(nr_schema_create("Map", sizeof(Map), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(order, &setup.manifest, &manifest));
    OK(nr_manifest_add_type(manifest, schema, &setup.unit, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    seed = 1;
    map.position = 0;
}

static void start(Setup setup, uint32_t tiles) {
    start_with(setup, (nr_field){NR_LIST(Map, tiles, tile_count, NR_KIND_U32)});
    redraw(tiles);
    OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &map, sizeof map));
}

static int has_map(void) {
    return MORE(nr_client_get_confirmed(CLIENT, ID, &held, sizeof held)) && !memcmp(&held, &map, sizeof map);
}

static double seconds_until_held(void) {
    const double began = game_now();
    while (!has_map()) {
        game_frame();
        CHECK(game_now() < began + 60);
    }
    return game_now() - began;
}

static double bytes_sent(void) { return (double)connection_stats(0).bytes_sent; }

static void a_large_state_arrives_whole_and_only_its_losses_are_repeated(void) {
    for (int is_lossy = 0; is_lossy < 2; is_lossy++) {
        start(game_setup(), ROOM);
        game_set_loss(game.match.seats[0].down, 0.2 * is_lossy);
        const double before = bytes_sent();
        CHECK_AT_MOST(seconds_until_held(), is_lossy ? 3 : 1.5);
        CHECK_AT_MOST(bytes_sent() - before, sizeof map * (is_lossy ? 1.6 : 1.1));
        game_run(1);
        CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWNED), 1);
    }
}

static void it_arrives_through_a_small_mtu_a_narrow_path_or_a_small_budget(void) {
    Setup setups[3] = {game_setup(), game_setup(), game_setup()};
    setups[0].manifest.mtu = 256;
    setups[1].link.max_datagram_bytes = 600;
    setups[2].server.bytes_per_second = 2000;
    for (size_t i = 0; i < COUNT(setups); i++) {
        start(setups[i], ROOM);
        CHECK_AT_MOST(seconds_until_held(), 20);
    }
}

static void small_changes_and_teleports_do_not_send_it_again(void) {
    start(game_setup(), ROOM);
    seconds_until_held();
    game_run(1);
    const double before = bytes_sent();
    map.tiles[2000]++;
    set_map();
    CHECK_AT_MOST(seconds_until_held(), 0.15);
    map.position = 9;
    OK(nr_server_teleport(SERVER, ID, &map, sizeof map));
    CHECK_AT_MOST(seconds_until_held(), 0.15);
    CHECK_AT_MOST(bytes_sent() - before, 400);
}

/* One tile changes in each tick, and all of them now and then. */
static void edit_map(void) {
    if (game.tick % 400 == 0) redraw(400 + random_bits(&seed) % 2000);
    map.position += 1;
    map.tiles[random_bits(&seed) % map.tile_count] += 3;
    set_map();
    past[game.tick % KEPT_TICKS] = map;
}

static void a_state_that_changes_on_its_way_is_still_that_of_its_tick(void) {
    const int frames = brief() ? 400 : 3000;
    int fresh = 0;
    start(game_setup(), 2000);
    game_set_loss(game.match.seats[0].down, 0.1);
    game.on_tick = edit_map;
    for (int frame = 0; frame < frames; frame++) {
        nr_replica_info info;
        game_frame();
        if (!MORE(nr_client_get_replica_info(CLIENT, ID, &info, sizeof info)) || game.tick - info.tick > 20) continue;
        OK(nr_client_get_confirmed(CLIENT, ID, &held, sizeof held));
        CHECK(!memcmp(&held, &past[info.tick % KEPT_TICKS], sizeof held));
        fresh++;
    }
    CHECK(fresh > frames / 2);
}

static void walk(void) {
    walker.position = (float)game.tick;
    OK(nr_server_set_state(SERVER, WALKER, &walker, sizeof walker));
}

static void other_entities_keep_moving_meanwhile(void) {
    start(game_setup(), 0);
    OK(nr_server_spawn(SERVER, 0, WALKER, NR_NO_CLIENT, &walker, sizeof walker));
    game.on_tick = walk;
    game_run(1);
    redraw(ROOM);
    set_map();
    for (int frame = 0; frame < 90; frame++) {
        nr_replica_info info;
        game_frame();
        OK(nr_client_get_replica_info(CLIENT, WALKER, &info, sizeof info));
        CHECK_AT_MOST(game.tick - info.tick, 7);
    }
    CHECK(has_map() && connection_stats(0).deferred_updates > 10);
}

static void a_slot_that_is_left_halfway_serves_the_next_entity(void) {
    start(game_setup(), ROOM);
    for (int life = 0; life < 4; life++) {
        game_run(life % 2 ? 0.3 : 2);
        OK(nr_server_despawn(SERVER, ID));
        game_run(0.5);
        CHECK_STATUS(nr_client_get_confirmed(CLIENT, ID, &held, sizeof held), NR_EMPTY);
        redraw(ROOM);
        OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &map, sizeof map));
    }
    CHECK_AT_MOST(seconds_until_held(), 1.5);
}

static struct {
    int is_text, is_newest_first;
    uint32_t values;
} history;

/* Drops the oldest four bytes and adds four. A string has the room of the tiles, less the last. */
static void slide_history(void) {
    const uint32_t count = ROOM - history.is_text, value = random_bits(&seed) % history.values;
    uint32_t *newest = &map.tiles[history.is_newest_first ? 0 : count - 1];
    memmove(map.tiles + history.is_newest_first, map.tiles + !history.is_newest_first, (count - 1) * sizeof *newest);
    *newest = value;
    if (history.is_text) memcpy(newest, (char[]){'\xc3', (char)(0xa0 + value % 16), (char)('a' + value / 16 % 26), ' '}, 4);
}

static void slide_and_move(void) {
    slide_history();
    map.position += 1;
    set_map();
    past[game.tick % KEPT_TICKS] = map;
}

/* It slides in every tick, and so by many items while its parcel is on the way. */
static void check_history_keeps_up(int is_text, int is_newest_first, uint32_t values) {
    const nr_field list = {NR_LIST(Map, tiles, tile_count, NR_KIND_U32)}, text = {NR_STRING(Map, tiles)};
    start_with(game_setup(), is_text ? text : list);
    history.is_text = is_text, history.is_newest_first = is_newest_first, history.values = values;
    redraw(0);
    for (int i = 0; i < ROOM; i++) slide_history();
    held.tile_count = map.tile_count = is_text ? 0 : ROOM;
    OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &map, sizeof map));
    game_set_loss(game.match.seats[0].down, 0.05);
    game.on_tick = slide_and_move;
    game_run(3);
    const double before = bytes_sent();
    for (int frame = 0; frame < 60; frame++) {
        nr_replica_info info;
        game_frame();
        OK(nr_client_get_replica_info(CLIENT, ID, &info, sizeof info));
        CHECK_AT_MOST(game.tick - info.tick, 20);
        OK(nr_client_get_confirmed(CLIENT, ID, &held, sizeof held));
        CHECK(!memcmp(&held, &past[info.tick % KEPT_TICKS], sizeof held));
    }
    CHECK_AT_MOST(bytes_sent() - before, 2500);
}

static void a_long_list_that_slides_keeps_up(void) {
    check_history_keeps_up(0, 0, UINT32_MAX);
    check_history_keeps_up(0, 1, UINT32_MAX);
    /* Half of its items match at any wrong distance. */
    check_history_keeps_up(0, 0, 2);
}

static void a_long_string_that_slides_keeps_up(void) {
    check_history_keeps_up(1, 0, UINT32_MAX);
    check_history_keeps_up(1, 1, UINT32_MAX);
}

int main(void) {
    RUN(a_large_state_arrives_whole_and_only_its_losses_are_repeated);
    RUN(it_arrives_through_a_small_mtu_a_narrow_path_or_a_small_budget);
    RUN(small_changes_and_teleports_do_not_send_it_again);
    RUN(a_state_that_changes_on_its_way_is_still_that_of_its_tick);
    RUN(a_long_list_that_slides_keeps_up);
    RUN(a_long_string_that_slides_keeps_up);
    RUN(other_entities_keep_moving_meanwhile);
    RUN(a_slot_that_is_left_halfway_serves_the_next_entity);
    game_stop();
    return finish("world_large_states");
}
