/* Each bound of docs/limits.md can be reached, and one step past it is refused with a message that names it.
 * `make check` runs this under a cap on memory, so a refusal that first allocated what was asked for would fail. */
#include "support/game_rig.h"
#include "support/refused.h"
#include "support/tape.h"

#define AT_LIMIT(call, words) CHECK_ERROR(call, NR_ERROR_LIMIT, words)

/* `create` takes `config`, and makes `made`. */
#define CHECK_MOST(member, most, create, destroy) \
    do {                                          \
        config.member = (most) + 1;               \
        REFUSED(create, #member);                 \
        config.member = (most);                   \
        OK(create);                               \
        OK(destroy(made));                        \
    } while (0)

static const nr_schema no_schema;
static uint8_t bytes[65001];

static nr_schema blob(uint32_t size) {
    const nr_field field = {sizeof field, NR_KIND_BYTES, "blob", .count = size};
    nr_schema schema;
    OK(nr_schema_create("Blob", size, &field, 1, &schema));
    return schema;
}

static void a_schema_is_bounded_in_fields_bytes_and_names(void) {
    static char names[257][8];
    static nr_field fields[257];
    char name[65] = {0};
    nr_schema schema;
    for (uint32_t i = 0; i < COUNT(fields); i++) {
        sprintf(names[i], "f%u", (unsigned)i);
        fields[i] = (nr_field){sizeof(nr_field), NR_KIND_U8, names[i], .offset = i};
    }
    memset(name, 'n', 63);
    OK(nr_schema_create(name, 16384, fields, 256, &schema));
    OK(nr_schema_destroy(schema));
    const nr_field last = fields[255];
    nr_schema item;
    OK(nr_schema_create("Item", 256, fields, 256, &item));
    fields[255] = (nr_field){sizeof(nr_field), NR_KIND_STRUCT, "list", .offset = 512, .capacity = 2, .length_offset = 256, .item = item};
    OK(nr_schema_create(name, 1024, fields, 256, &schema));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(item));
    fields[255] = last;
    AT_LIMIT(nr_schema_create(name, 16384, fields, 257, &schema), "256");
    AT_LIMIT(nr_schema_create(name, 16384, fields, SIZE_MAX, &schema), "256");
    AT_LIMIT(nr_schema_create(name, 16385, fields, 1, &schema), "16384");
    AT_LIMIT(nr_schema_create(name, SIZE_MAX, fields, 1, &schema), "16384");
    fields[0].count = UINT32_MAX;
    REFUSED(nr_schema_create(name, 16384, fields, 1, &schema), "ends at byte");
    name[63] = 'n';
    REFUSED(nr_schema_create(name, 16384, fields + 1, 1, &schema), "63");
}

static void a_packet_and_a_link_are_bounded_in_bytes(void) {
    nr_packet packet;
    OK(nr_packet_create(1 << 24, &packet));
    OK(nr_packet_destroy(packet));
    AT_LIMIT(nr_packet_create((1 << 24) + 1, &packet), "16777216");

    nr_link_config config;
    nr_link_stats stats;
    nr_link link;
    OK(nr_link_config_init(&config, sizeof config));
    config.queue_bytes = (1 << 30) + 1;
    REFUSED(nr_link_create(&config, &link), "queue_bytes");
    config.queue_bytes = 1024;
    OK(nr_link_create(&config, &link));
    AT_LIMIT(nr_link_send(link, 0, bytes, 1025), "queue_bytes");
    double *delays_s = calloc((1 << 24) + 1, sizeof *delays_s);
    CHECK(delays_s);
    AT_LIMIT(nr_link_set_trace(link, 0, delays_s, (1 << 24) + 1, 0.01, 0), "16777216");
    free(delays_s);
    OK(nr_link_send(link, 0, bytes, 1024));
    OK(nr_link_send(link, 0, bytes, 1));
    OK(nr_link_get_stats(link, &stats, sizeof stats));
    CHECK_EQ(stats.overflowed, 1);
    OK(nr_link_destroy(link));
}

static void times_and_ticks_are_bounded(void) {
    const nr_schema schema = blob(1);
    nr_interpolator playback;
    OK(nr_interpolator_create(schema, NULL, &playback));
    REFUSED(nr_interpolator_push(playback, 1.1e11, 0, 1, bytes, 1), "now");
    REFUSED(nr_interpolator_push(playback, 0, (INT64_C(1) << 47) + 1, 1, bytes, 1), "tick");
    OK(nr_interpolator_push(playback, 1e11, INT64_C(1) << 47, 1, bytes, 1));
    OK(nr_interpolator_destroy(playback));
    OK(nr_schema_destroy(schema));
}

static void an_entity_and_a_predictor_are_bounded(void) {
    const nr_schema schema = blob(1);
    nr_entity entity;
    nr_predictor made;
    nr_predictor_config config;
    OK(nr_entity_create(no_schema, 16384, 16384, NULL, &entity));
    OK(nr_entity_destroy(entity));
    REFUSED(nr_entity_create(no_schema, 16385, 0, NULL, &entity), "state_size");
    REFUSED(nr_entity_create(no_schema, 1, 16385, NULL, &entity), "input_size");
    OK(nr_predictor_config_init(&config, sizeof config));
    CHECK_MOST(max_inputs, 65536, nr_predictor_create(schema, schema, 1, &config, &made), nr_predictor_destroy);
    CHECK_MOST(max_corrections, 65536, nr_predictor_create(schema, schema, 1, &config, &made), nr_predictor_destroy);
    CHECK_MOST(tick_rate, 1000, nr_predictor_create(schema, schema, 1, &config, &made), nr_predictor_destroy);
    OK(nr_schema_destroy(schema));
}

static void an_interpolator_is_bounded_in_entities_and_samples(void) {
    const nr_schema schema = blob(1);
    nr_interpolator_config config;
    nr_interpolator_stats stats;
    nr_interpolator made;
    OK(nr_interpolator_config_init(&config, sizeof config));
    CHECK_MOST(max_entities, 1 << 22, nr_interpolator_create(schema, &config, &made), nr_interpolator_destroy);
    CHECK_MOST(max_samples, 250, nr_interpolator_create(schema, &config, &made), nr_interpolator_destroy);
    config.max_entities = 1, config.max_samples = 8;
    OK(nr_interpolator_create(schema, &config, &made));
    for (int tick = 0; tick < 20; tick++) CHECK(nr_interpolator_push(made, 0, tick, 1, bytes, 1) >= 0);
    AT_LIMIT(nr_interpolator_push(made, 0, 20, 2, bytes, 1), "max_entities");
    OK(nr_interpolator_get_stats(made, &stats, sizeof stats));
    CHECK_EQ(stats.thinned_samples, 12);
    OK(nr_interpolator_destroy(made));
    OK(nr_schema_destroy(schema));
}

static void inputs_are_bounded_in_time(void) {
    nr_input_queue_config config;
    nr_input_queue made;
    OK(nr_input_queue_config_init(&config, sizeof config));
    CHECK_MOST(max_ahead_s, 10, nr_input_queue_create(no_schema, &config, &made), nr_input_queue_destroy);
    CHECK_MOST(max_catch_up_s, 10, nr_input_queue_create(no_schema, &config, &made), nr_input_queue_destroy);
    CHECK_MOST(max_rewind_s, 60, nr_input_queue_create(no_schema, &config, &made), nr_input_queue_destroy);
}

static void a_history_is_bounded_in_time_shapes_and_entities(void) {
    enum { TOO_MANY = (1 << 22) + 1 };
    const nr_field field = {sizeof field, NR_KIND_F32, "position", .offset = 0};
    nr_shape shapes[65];
    nr_history_config config;
    nr_schema schema;
    nr_history made;
    for (size_t i = 0; i < COUNT(shapes); i++) shapes[i] = (nr_shape){sizeof(nr_shape), NR_SHAPE_SPHERE, .radius = 1};
    OK(nr_schema_create("Point", 4, &field, 1, &schema));
    OK(nr_history_config_init(&config, sizeof config));
    CHECK_MOST(duration_s, 60, nr_history_create(schema, &config, &made), nr_history_destroy);
    OK(nr_history_create(schema, NULL, &made));
    OK(nr_history_set_default_shapes(made, shapes, 64));
    AT_LIMIT(nr_history_set_default_shapes(made, shapes, 65), "64");
    AT_LIMIT(nr_history_set_shapes(made, 0, 1, shapes, SIZE_MAX), "64");
    /* Each id also serves as a state: its bits are those of a tiny float. */
    uint32_t *ids = malloc(TOO_MANY * sizeof *ids);
    CHECK(ids);
    for (uint32_t i = 0; i < TOO_MANY; i++) ids[i] = i;
    AT_LIMIT(nr_history_record(made, 0, ids, ids, sizeof *ids, TOO_MANY), "4194304");
    free(ids);
    OK(nr_history_destroy(made));
    OK(nr_schema_destroy(schema));
}

static void a_manifest_is_bounded_in_types_and_by_its_mtu(void) {
    const nr_schema small = blob(1), quarter = blob(285), large = blob(1089);
    nr_manifest_config config;
    nr_manifest made;
    OK(nr_manifest_config_init(&config, sizeof config));
    CHECK_MOST(mtu, 65000, nr_manifest_create(small, &config, &made), nr_manifest_destroy);
    CHECK_MOST(max_visible_entities, 1 << 20, nr_manifest_create(small, &config, &made), nr_manifest_destroy);
    CHECK_MOST(send_rate, 240, nr_manifest_create(small, &config, &made), nr_manifest_destroy);
    AT_LIMIT(nr_manifest_create(quarter, NULL, &made), "allows 284");
    const struct {
        uint32_t mtu, types;
    } cases[] = {{1200, 255}, {256, 49}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        config.mtu = cases[i].mtu;
        OK(nr_manifest_create(no_schema, &config, &made));
        AT_LIMIT(nr_manifest_add_type(made, large, NULL, NULL, 0, NULL), "mtu");
        OK(nr_manifest_add_message(made, 1, small));
        for (uint32_t n = 1; n < cases[i].types; n++) OK(nr_manifest_add_type(made, small, NULL, NULL, 0, NULL));
        AT_LIMIT(nr_manifest_add_message(made, 2, small), "messages");
        AT_LIMIT(nr_manifest_add_type(made, small, NULL, NULL, 0, NULL), "types");
        OK(nr_manifest_destroy(made));
    }
    OK(nr_schema_destroy(small));
    OK(nr_schema_destroy(quarter));
    OK(nr_schema_destroy(large));
}

/* A hello of SMALL_MTU bytes has room to offer revision 2 beside ROOMY_TYPES, and release 1.0.0 allowed MOST_TYPES. */
enum { SMALL_MTU = 256, ROOMY_TYPES = 49, MOST_TYPES = 51 };

static void add_plain_types(nr_manifest manifest, int count) {
    const nr_schema plain = blob(1);
    for (int n = 0; n < count; n++) OK(nr_manifest_add_type(manifest, plain, NULL, NULL, 0, NULL));
    OK(nr_schema_destroy(plain));
}

static nr_manifest small_manifest(nr_schema input, int plain_types) {
    nr_manifest_config config;
    nr_manifest manifest;
    OK(nr_manifest_config_init(&config, sizeof config));
    config.mtu = SMALL_MTU;
    OK(nr_manifest_create(input, &config, &manifest));
    add_plain_types(manifest, plain_types);
    return manifest;
}

static void a_declaration_that_needs_revision_2_must_leave_a_hello_room_to_offer_it(void) {
    typedef struct {
        uint64_t other;
        float position[3];
        char name[4];
    } Thing;
    const struct {
        const char *cause;
        nr_field field;
        uint32_t predict_spawns, forward_inputs;
    } cases[] = {
        {"a reference of 'Thing'", {NR_FIELD(Thing, other, NR_KIND_REFERENCE)}, 0, 0},
        {"the parent field of 'Thing'", {NR_FIELD(Thing, other, NR_KIND_PARENT)}, 0, 0},
        {"a string or a list of 'Thing'", {NR_STRING(Thing, name)}, 0, 0},
        {"a team's field of 'Thing'", {NR_FIELD(Thing, other, NR_KIND_U64), .scope = NR_SCOPE_TEAM}, 0, 0},
        {"predict_spawns of 'Thing'", {NR_FIELD(Thing, other, NR_KIND_U64)}, 1, 0},
        {"forward_inputs of 'Thing'", {NR_FIELD(Thing, other, NR_KIND_U64)}, 0, 1},
    };
    const nr_schema plain = blob(1);
    const nr_manifest roomy = small_manifest(plain, ROOMY_TYPES);
    nr_type_config config = game_setup().unit;
    nr_schema thing;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const nr_field fields[] = {cases[i].field, {NR_FIELD(Thing, position, NR_KIND_VEC3)}};
        const nr_manifest made = small_manifest(plain, ROOMY_TYPES - 1);
        config.predict_spawns = cases[i].predict_spawns, config.forward_inputs = cases[i].forward_inputs;
        OK(nr_schema_create("Thing", sizeof(Thing), fields, COUNT(fields), &thing));
        AT_LIMIT(nr_manifest_add_type(roomy, thing, &config, NULL, 0, NULL), cases[i].cause);
        OK(nr_manifest_add_type(made, thing, &config, NULL, 0, NULL));
        AT_LIMIT(nr_manifest_add_type(made, plain, NULL, NULL, 0, NULL), cases[i].cause);
        OK(nr_manifest_destroy(made));
        OK(nr_schema_destroy(thing));
    }
    OK(nr_schema_create("Thing", sizeof(Thing), &cases[0].field, 1, &thing));
    const nr_manifest aiming = small_manifest(thing, ROOMY_TYPES);
    AT_LIMIT(nr_manifest_add_type(aiming, plain, NULL, NULL, 0, NULL), cases[0].cause);
    AT_LIMIT(nr_manifest_add_message(roomy, 7, plain), "declared message 7");
    AT_LIMIT(nr_manifest_add_message(roomy, 7, plain), "an mtu of 258");
    add_plain_types(roomy, MOST_TYPES - ROOMY_TYPES);
    AT_LIMIT(nr_manifest_add_type(roomy, plain, NULL, NULL, 0, NULL), "51 types");
    OK(nr_manifest_destroy(aiming));
    OK(nr_manifest_destroy(roomy));
    OK(nr_schema_destroy(thing));
    OK(nr_schema_destroy(plain));
}

/* `end` is `server` or `client`. */
#define CHECK_NEEDS_REVISION_2(end, member, value)                  \
    do {                                                            \
        nr_##end##_config config = setup.end;                       \
        nr_##end made;                                              \
        config.member = (value);                                    \
        AT_LIMIT(nr_##end##_create(full, &config, &made), #member); \
        OK(nr_##end##_create(roomy, &config, &made));               \
        OK(nr_##end##_destroy(made));                               \
    } while (0)

static void types_that_fill_a_hello_play_in_revision_1_unless_a_setting_needs_more(void) {
    const Setup setup = game_setup();
    const nr_schema order = game_order_schema();
    const nr_manifest roomy = small_manifest(order, ROOMY_TYPES), full = small_manifest(order, ROOMY_TYPES + 1);
    CHECK_NEEDS_REVISION_2(client, local_players, 2);
    CHECK_NEEDS_REVISION_2(client, loads_levels, 1);
    CHECK_NEEDS_REVISION_2(client, snapshot_rate, 10);
    CHECK_NEEDS_REVISION_2(client, max_message_bytes, SMALL_MTU);
    CHECK_NEEDS_REVISION_2(server, max_message_bytes, SMALL_MTU);
    CHECK_NEEDS_REVISION_2(server, stagger_snapshots, 1);
    CHECK_NEEDS_REVISION_2(server, compact_snapshots, 1);
    OK(nr_manifest_destroy(roomy));
    OK(nr_manifest_destroy(full));
    for (int types = ROOMY_TYPES; types <= MOST_TYPES; types++) {
        game_start_with(small_manifest(order, types), &setup, 1);
        CHECK_EQ(client_stats().state, NR_CLIENT_CONNECTED);
        CHECK_EQ(client_stats().revision, types == ROOMY_TYPES ? 2 : 1);
    }
    OK(nr_schema_destroy(order));
}

static void the_settings_of_a_server_and_a_client_are_bounded(void) {
    const Setup setup = game_setup();
    const nr_manifest manifest = game_manifest(&setup);
    {
        nr_server_config config = setup.server;
        nr_server made;
        CHECK_MOST(max_clients, 4096, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(max_entities, 1 << 20, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(max_messages, 16384, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(max_rewind_s, 60, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(bytes_per_second, 1e9, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(max_message_bytes, 64 << 20, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(max_loading_s, 300, nr_server_create(manifest, &config, &made), nr_server_destroy);
        CHECK_MOST(timeout_s, 300, nr_server_create(manifest, &config, &made), nr_server_destroy);
    }
    nr_client_config config = setup.client;
    nr_client made;
    CHECK_MOST(max_messages, 16384, nr_client_create(manifest, &config, &made), nr_client_destroy);
    CHECK_MOST(max_corrections, 65536, nr_client_create(manifest, &config, &made), nr_client_destroy);
    CHECK_MOST(max_extrapolation_s, 60, nr_client_create(manifest, &config, &made), nr_client_destroy);
    CHECK_MOST(max_reckoning_s, 60, nr_client_create(manifest, &config, &made), nr_client_destroy);
    CHECK_MOST(max_prediction_s, 10, nr_client_create(manifest, &config, &made), nr_client_destroy);
    OK(nr_manifest_destroy(manifest));
}

static void a_server_is_bounded_in_entities_views_and_datagrams(void) {
    const Unit unit = unit_at(0);
    Setup setup = game_setup();
    setup.server.max_entities = 5, setup.manifest.max_visible_entities = 3;
    game_start(&setup, 1);
    for (uint32_t id = 0; id < 5; id++) spawn(id, NR_NO_CLIENT, unit);
    AT_LIMIT(nr_server_spawn(SERVER, UNIT, 5, NR_NO_CLIENT, &unit, sizeof unit), "max_entities");
    game_run(0.5);
    CHECK_EQ(client_stats().visible_entities, 3);
    CHECK_EQ(connection_stats(0).shut_out_entities, 2);
    CHECK_ERROR(nr_server_receive(SERVER, game_now(), 0, bytes, 65001), NR_ERROR_BAD_PACKET, "65001");
    CHECK_ERROR(nr_client_receive(CLIENT, game_now(), bytes, 65001), NR_ERROR_BAD_PACKET, "65001");
}

static void lives_that_begin_and_end_in_a_pause_are_bounded(void) {
    Setup setup = game_setup();
    uint8_t bytes[MATCH_MTU];
    int spawns = 0;
    setup.server.bytes_per_second = 1e7, setup.server.fixed_budget = 1;
    game_start(&setup, 1);
    game_run(1);
    OK(nr_server_set_time_scale(SERVER, 0));
    for (uint32_t id = 0; id < 100000; id++) {
        spawn(id, NR_NO_CLIENT, unit_at(0));
        OK(nr_server_despawn(SERVER, id));
    }
    OK(nr_server_set_time_scale(SERVER, 1));
    for (int frame = 0; frame < 120; frame++) {
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));) spawns += event.kind == NR_EVENT_SPAWNED;
    }
    CHECK_EQ(spawns, 1024);
}

static void a_full_server_turns_a_client_away(void) {
    Setup setup = game_setup();
    nr_client_stats stats;
    nr_client late;
    setup.server.max_clients = 1;
    game_start(&setup, 1);
    OK(nr_client_create(game.match.manifest, NULL, &late));
    AT_LIMIT(nr_client_exchange(late, game_now(), SERVER, 1), "full");
    OK(nr_client_get_stats(late, &stats, sizeof stats));
    CHECK_EQ(stats.reason, NR_REASON_SERVER_FULL);
    OK(nr_client_destroy(late));
}

static void messages_are_bounded_in_length_and_backlog(void) {
    enum { BACKLOG = 16384, LONGEST = 1200 - 88 };
    Setup setup = game_setup();
    setup.server.max_messages = setup.client.max_messages = BACKLOG;
    game_start(&setup, 1);
    AT_LIMIT(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, LONGEST + 1), "1112");
    AT_LIMIT(nr_client_send_message(CLIENT, 1, NR_DELIVERY_RELIABLE, bytes, LONGEST + 1), "1112");
    for (int i = 0; i < BACKLOG; i++) {
        OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, i == 0 ? LONGEST : 1));
        OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_UNRELIABLE, bytes, 1));
        OK(nr_client_send_message(CLIENT, 1, NR_DELIVERY_RELIABLE, bytes, i == 0 ? LONGEST : 1));
    }
    AT_LIMIT(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, bytes, 1), "backlog");
    AT_LIMIT(nr_client_send_message(CLIENT, 1, NR_DELIVERY_RELIABLE, bytes, 1), "backlog");
    OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_UNRELIABLE, bytes, 1));
    CHECK_EQ(connection_stats(0).waiting_messages, BACKLOG);
    CHECK_EQ(connection_stats(0).dropped_messages, 1);

    /* The client stays until the next tick, in case the game is in a loop over its clients. */
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_RELIABLE, bytes, 1));
    OK(nr_server_set_view(SERVER, 0, NULL, 0));
    game_frame();
    CHECK_EQ(game.server_heard[game.server_heard_count - 1].event.reason, NR_REASON_BACKLOG);
}

static void events_that_are_never_asked_for_are_bounded(void) {
    Setup setup = game_setup();
    nr_server_stats stats;
    setup.server.max_clients = 2, setup.manifest.max_visible_entities = 2;
    game_start(&setup, 1);
    for (uint32_t life = 0; life < 10; life++) {
        spawn(life, NR_NO_CLIENT, unit_at(0));
        for (int frame = 0; frame < 40; frame++) {
            if (frame == 20) OK(nr_server_despawn(SERVER, life));
            game.frame++;
            game_server_frame();
            game_client_steps(&game.match.seats[0]);
        }
    }
    CHECK_EQ(client_stats().dropped_events, 2 * 10 - 4 * 2);

    for (int visit = 0; visit < 40; visit++) {
        nr_client guest;
        OK(nr_client_create(game.match.manifest, NULL, &guest));
        OK(nr_client_exchange(guest, game_now() + visit, SERVER, 1));
        OK(nr_server_disconnect(SERVER, 1));
        OK(nr_client_destroy(guest));
    }
    OK(nr_server_get_stats(SERVER, &stats, sizeof stats));
    CHECK_EQ(stats.dropped_events, 2 * 40 - (4 * 2 + 64));
}

static void strangers_who_say_hello_are_bounded(void) {
    enum { REMEMBERED = 2 * 256 + 64 };
    const Setup setup = game_setup();
    size_t length;
    nr_client stranger;
    game_start(&setup, 0);
    OK(nr_client_create(game.match.manifest, NULL, &stranger));
    OK(nr_client_write_packet(stranger, 0, bytes, sizeof bytes, &length));
    OK(nr_client_destroy(stranger));
    for (uint32_t id = 0; id <= REMEMBERED; id++) OK(nr_server_receive(SERVER, game_now(), id, bytes, length));
    CHECK_STATUS(nr_server_write_packet(SERVER, game_now(), 0, bytes, sizeof bytes, &length), NR_EMPTY);
    OK(nr_server_write_packet(SERVER, game_now(), 1, bytes, sizeof bytes, &length));
}

static void one_hello_is_offered_only_a_few_sessions(void) {
    const Setup setup = game_setup();
    Datagram hello, welcomes[40];
    size_t distinct = 0;
    nr_client stranger;
    game_start(&setup, 0);
    OK(nr_client_create(game.match.manifest, NULL, &stranger));
    OK(nr_client_write_packet(stranger, 0, hello.bytes, sizeof hello.bytes, &hello.length));
    OK(nr_client_destroy(stranger));
    for (size_t i = 0; i < COUNT(welcomes); i++) {
        size_t same = 0;
        OK(nr_server_receive(SERVER, game_now(), 0, hello.bytes, hello.length));
        OK(nr_server_write_packet(SERVER, game_now(), 0, welcomes[i].bytes, MATCH_MTU, &welcomes[i].length));
        while (memcmp(welcomes[same].bytes, welcomes[i].bytes, welcomes[i].length) != 0) same++;
        distinct += same == i;
    }
    CHECK_EQ(distinct, 8);
}

static void walk_own_units(nr_client client, const Order *order, const nr_client_step *step) {
    (void)order;
    for (uint32_t id = 0; id < client_stats().visible_entities; id++) {
        Unit unit;
        if (!MORE(nr_client_get_predicted(client, id, &unit, sizeof unit))) continue;
        unit.position[1] = (float)(step->tick % 100);
        OK(nr_client_set_predicted(client, id, &unit, sizeof unit));
    }
}

/* Gives the most packets that a client has for one frame, with bytes to spare. */
static int most_packets_in_a_frame(uint32_t units, int messages) {
    Setup setup = game_setup();
    uint64_t most = 0;
    setup.client.fixed_budget = 1, setup.client.bytes_per_second = 1e8, setup.unit.owner_mode = NR_MODE_AUTHORITATIVE;
    game_start(&setup, 1);
    for (uint32_t id = 0; id < units; id++) spawn(id, 0, unit_at((float)id));
    game.on_step = walk_own_units;
    game_run(1.5);
    for (int i = 0; i < messages; i++) OK(nr_client_send_message(CLIENT, 1, NR_DELIVERY_UNRELIABLE, bytes, 1000));
    for (int frame = 0; frame < 10; frame++) {
        const uint64_t before = client_stats().packets_sent;
        game_frame();
        if (client_stats().packets_sent - before > most) most = client_stats().packets_sent - before;
    }
    return (int)most;
}

static void a_clients_packets_in_one_interval_are_bounded(void) {
    CHECK_EQ(most_packets_in_a_frame(0, 40), 16);
    CHECK_EQ(most_packets_in_a_frame(600, 0), 4);
}

static void a_recorders_settings_are_bounded(void) {
    const Setup setup = game_setup();
    nr_recorder_config config = recorder_config(5);
    game_start(&setup, 0);
    const nr_server made = SERVER;
    CHECK_MOST(chunk_s, 600, nr_server_start_recording(made, &config), nr_server_stop_recording);
    CHECK_MOST(max_message_bytes, 64 << 20, nr_server_start_recording(made, &config), nr_server_stop_recording);
    REFUSED(nr_server_keep_clips(made, 121), "120");
    OK(nr_server_keep_clips(made, 120));
}

static size_t bytes_recorded_in_a_silence(double seconds) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(1);
    Tape tape = {0};
    game_start(&setup, 1);
    OK(nr_client_start_recording(CLIENT, &config));
    game_run(0.5);
    game_set_loss(game.match.seats[0].down, 1);
    game_run(seconds);
    OK(nr_client_stop_recording(CLIENT));
    tape_take_client(&tape, CLIENT);
    const size_t length = tape.length;
    tape_free(&tape);
    return length;
}

static void a_client_that_hears_nothing_records_five_seconds_of_frames(void) {
    const size_t most = bytes_recorded_in_a_silence(6);
    CHECK(bytes_recorded_in_a_silence(4) < most);
    CHECK_EQ(bytes_recorded_in_a_silence(12), most);
}

static void a_viewer_plays_only_so_much_at_once(void) {
    const Setup setup = game_setup();
    Tape tape = {0};
    game_start(&setup, 0);
    OK(nr_server_start_recording(SERVER, NULL));
    game_run(4);
    OK(nr_server_stop_recording(SERVER));
    tape_take_server(&tape, SERVER);
    show_start(&tape, game.match.manifest, NULL);
    show_settle();
    const double start = show_stats().position;
    OK(nr_client_set_speed(VIEWER, 1));
    show.now += 3;
    show_settle();
    CHECK_NEAR(show_stats().position - start, 60, 1e-6);
    REFUSED(nr_client_set_speed(VIEWER, 1001), "1000");
    OK(nr_client_set_speed(VIEWER, 1000));
    REFUSED(nr_client_step_recording(VIEWER, 600 * 60 + 1), "36000");
    OK(nr_client_step_recording(VIEWER, 600 * 60));
    show_stop();
    tape_free(&tape);
}

int main(void) {
    RUN(a_schema_is_bounded_in_fields_bytes_and_names);
    RUN(a_packet_and_a_link_are_bounded_in_bytes);
    RUN(times_and_ticks_are_bounded);
    RUN(an_entity_and_a_predictor_are_bounded);
    RUN(an_interpolator_is_bounded_in_entities_and_samples);
    RUN(inputs_are_bounded_in_time);
    RUN(a_history_is_bounded_in_time_shapes_and_entities);
    RUN(a_manifest_is_bounded_in_types_and_by_its_mtu);
    RUN(a_declaration_that_needs_revision_2_must_leave_a_hello_room_to_offer_it);
    RUN(types_that_fill_a_hello_play_in_revision_1_unless_a_setting_needs_more);
    RUN(the_settings_of_a_server_and_a_client_are_bounded);
    RUN(a_server_is_bounded_in_entities_views_and_datagrams);
    RUN(lives_that_begin_and_end_in_a_pause_are_bounded);
    RUN(a_full_server_turns_a_client_away);
    RUN(messages_are_bounded_in_length_and_backlog);
    RUN(events_that_are_never_asked_for_are_bounded);
    RUN(strangers_who_say_hello_are_bounded);
    RUN(one_hello_is_offered_only_a_few_sessions);
    RUN(a_clients_packets_in_one_interval_are_bounded);
    RUN(a_recorders_settings_are_bounded);
    RUN(a_client_that_hears_nothing_records_five_seconds_of_frames);
    RUN(a_viewer_plays_only_so_much_at_once);
    game_stop();
    return finish("limits");
}
