/* What a server keeps for shots: it must catch up after its allocator has refused it, and one stall must not widen it for all. */
#include "../c/support/game_rig.h"
#include "../c/support/ledger.h"

enum { UNITS = 100, CROWD = 8000, SHAPES = 64 };

typedef struct {
    uint64_t parent;
    float position[3];
} Body;

static Ledger ledger;
static int is_refusing;

static void *allocate(size_t size, size_t alignment, void *user) { return is_refusing ? NULL : ledger_allocate(size, alignment, user); }

/* Runs the server's ticks with no memory, and the rest of each frame as usual. Gives the number of calls that failed. */
static int starve(int frames) {
    int failures = 0;
    while (frames-- > 0) {
        int32_t status;
        game.frame++;
        match_receive(&game.match, game_now());
        is_refusing = 1;
        while ((status = nr_server_next_tick(SERVER, game_now(), &game.tick)) <= NR_OK) {
            if (status != NR_OK) CHECK_ERROR(status, NR_ERROR_OUT_OF_MEMORY, "could not allocate");
            failures += status != NR_OK;
        }
        is_refusing = 0;
        match_send(&game.match, game_now());
        for (uint32_t seat = 0; seat < game.match.seat_count; seat++) game_client_frame(&game.match.seats[seat]);
    }
    return failures;
}

static int is_hit(float x) {
    const nr_ray ray = {sizeof ray, 0, {x, -5, 0}, {0, 1, 0}, 100};
    nr_hit hit;
    return MORE(nr_server_raycast(SERVER, NR_NO_CLIENT, &ray, NULL, &hit, sizeof hit));
}

static void start_with_units(uint32_t count, int clients) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 2e6;
    game_start(&setup, clients);
    for (uint32_t id = 0; id < count; id++) spawn(id, NR_NO_CLIENT, unit_at(10.0f * id));
}

static void spawns_that_found_no_memory_are_recorded_later(void) {
    start_with_units(UNITS, 0);
    CHECK(starve(6) > 0);
    game_run(0.2);
    for (int id = 0; id < UNITS; id++) CHECK(is_hit(10.0f * id));
}

static void despawns_that_found_no_memory_are_recorded_later(void) {
    start_with_units(UNITS, 0);
    game_run(0.2);
    is_refusing = 1;
    for (uint32_t id = 1; id < UNITS; id++) OK(nr_server_despawn(SERVER, id));
    is_refusing = 0;
    CHECK(starve(6) > 0);
    /* The late despawn must end neither the next life of its id, nor that one's shapes. */
    const nr_shape wide = {.struct_size = sizeof wide, .kind = NR_SHAPE_SPHERE, .radius = 4};
    spawn(5, NR_NO_CLIENT, unit_at(-50));
    OK(nr_server_set_shapes(SERVER, 5, &wide, 1));
    game_run(2);
    for (int id = 0; id < UNITS; id++) CHECK_EQ(is_hit(10.0f * id), id == 0);
    CHECK(is_hit(-53));
}

static void a_predicted_entity_that_was_never_recorded_can_stop_being_predicted(void) {
    Setup setup = game_setup();
    setup.unit.owner_mode = NR_MODE_PREDICTED;
    game_start(&setup, 1);
    game.on_step = step_all_units;
    spawn(1, NR_NO_CLIENT, unit_at(1));
    game_run(1);
    OK(nr_server_set_owner(SERVER, 1, 0));
    CHECK(starve(6) > 0);
    game_run(1);
    OK(nr_server_set_owner(SERVER, 1, NR_NO_CLIENT));
    game_run(0.5);
    CHECK(is_hit(1));
}

static void shapes_that_find_no_memory_are_refused(void) {
    nr_shape shapes[SHAPES];
    for (int i = 0; i < SHAPES; i++) shapes[i] = (nr_shape){.struct_size = sizeof *shapes, .kind = NR_SHAPE_SPHERE, .radius = 4};
    start_with_units(2, 0);
    game_run(0.2);
    OK(nr_server_set_shapes(SERVER, 0, shapes, SHAPES));
    is_refusing = 1;
    CHECK_ERROR(nr_server_set_shapes(SERVER, 1, shapes, SHAPES), NR_ERROR_OUT_OF_MEMORY, "could not allocate");
    is_refusing = 0;
    game_run(0.2);
    CHECK(is_hit(3) && is_hit(10) && !is_hit(13));
}

/* There are more of them than the spare block has room for. */
static void riders_that_found_no_memory_are_recorded_later(void) {
    const Setup setup = game_setup();
    const nr_field fields[] = {{NR_FIELD(Body, parent, NR_KIND_PARENT)}, {NR_FIELD(Body, position, NR_KIND_VEC3), .precision = 0.01}};
    const nr_shape ball = {.struct_size = sizeof ball, .kind = NR_SHAPE_SPHERE, .radius = 1};
    nr_schema schema;
    nr_manifest manifest;
    Body body = {0, {-1000, 0, 0}};
    OK(nr_schema_create("Body", sizeof body, fields, 2, &schema));
    OK(nr_manifest_create(game_order_schema(), &setup.manifest, &manifest));
    OK(nr_manifest_add_type(manifest, schema, NULL, &ball, 1, NULL));
    game_start_with(manifest, &setup, 0);
    OK(nr_server_spawn(SERVER, 0, 0, NR_NO_CLIENT, &body, sizeof body));
    OK(nr_server_get_reference(SERVER, 0, &body.parent));
    for (uint32_t id = 1; id < CROWD; id++) {
        body.position[0] = 10.0f * id;
        OK(nr_server_spawn(SERVER, 0, id, NR_NO_CLIENT, &body, sizeof body));
    }
    CHECK(starve(4) > 0);
    game_run(0.2);
    CHECK(is_hit(-990) && is_hit(10.0f * (CROWD - 1) - 1000) && !is_hit(-995));
}

static void one_entitys_stall_takes_no_memory_for_the_others(void) {
    start_with_units(1000, 1);
    game.on_tick = walk_unit;
    game_run(5);
    const size_t before = ledger.bytes;
    game_set_loss(game.match.seats[0].up, 1);
    game_run(5);
    game_set_loss(game.match.seats[0].up, 0);
    game_run(1);
    CHECK_EQ(connection_stats(0).visible_entities, 1000);
    CHECK(ledger.bytes < before + 200 * 1000);
}

int main(void) {
    if (nr_set_allocator(allocate, ledger_free, &ledger) != NR_OK) return 1;
    RUN(spawns_that_found_no_memory_are_recorded_later);
    RUN(despawns_that_found_no_memory_are_recorded_later);
    RUN(a_predicted_entity_that_was_never_recorded_can_stop_being_predicted);
    RUN(shapes_that_find_no_memory_are_refused);
    RUN(riders_that_found_no_memory_are_recorded_later);
    RUN(one_entitys_stall_takes_no_memory_for_the_others);
    game_stop();
    return finish("starved_history");
}
