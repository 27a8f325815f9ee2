#include "game.h"

#include "../support/configs.h"

const char tour_hello[10] = "let\0me\xffin";

#define POSITION {NR_FIELD(Thing, position, NR_KIND_VEC2), .precision = 1.0 / 256}
#define STAMP {NR_FIELD(Thing, stamp, NR_KIND_I32)}
#define AMMO {NR_FIELD(Thing, ammo, NR_KIND_U16), .max = 1000, .scope = NR_SCOPE_OWNER}
#define HEALTH {NR_FIELD(Thing, health, NR_KIND_U16), .max = 1000, .scope = NR_SCOPE_TEAM}

static nr_schema schema_of(const char *name, size_t size, const nr_field *fields, size_t count) {
    nr_schema schema;
    OK(nr_schema_create(name, size, fields, count, &schema));
    return schema;
}

static void add_type(nr_manifest manifest, uint32_t type, const char *name, const nr_field *fields, size_t count) {
    nr_schema schema = schema_of(name, sizeof(Thing), fields, count);
    nr_type_config config;
    uint32_t added;
    OK(nr_type_config_init(&config, sizeof config));
    if (type == PAWN_TYPE) config.other_mode = NR_MODE_PREDICTED;
    if (type == PROBE_TYPE) config.owner_mode = NR_MODE_AUTHORITATIVE;
    if (type == COMET_TYPE) config.other_mode = NR_MODE_RECKONED;
    config.forward_inputs = type == PAWN_TYPE;
    config.predict_spawns = type == ROCKET_TYPE;
    config.keep_history = type != CHEST_TYPE;
    OK(nr_manifest_add_type(manifest, schema, &config, NULL, 0, &added));
    CHECK_EQ(added, type);
    OK(nr_schema_destroy(schema));
}

static void add_types(nr_manifest manifest) {
    /* The scopes are declared in another order than their lanes have. */
    const nr_field pawn[] = {AMMO, HEALTH, POSITION, STAMP};
    const nr_field plain[] = {POSITION, STAMP};
    const nr_field cart[] = {
        {NR_FIELD(Thing, parent, NR_KIND_PARENT)},
        {NR_FIELD(Thing, target, NR_KIND_REFERENCE)},
        {NR_FIELD(Thing, rotation, NR_KIND_ANGLE), .precision = 0.5, .period = 360},
        POSITION,
        STAMP,
        HEALTH,
        AMMO,
    };
    const nr_field comet[] = {
        POSITION,
        {NR_FIELD(Thing, velocity, NR_KIND_VEC2), .precision = 0.25, .rate_of = "position"},
    };
    const nr_field item_fields[] = {
        {NR_FIELD(Item, kind, NR_KIND_U16)},
        {NR_FIELD(Item, count, NR_KIND_U8), .max = 9},
        {NR_STRING(Item, label)},
    };
    const nr_schema item = schema_of("Item", sizeof(Item), item_fields, COUNT(item_fields));
    const nr_field chest[] = {
        {NR_STRING(Thing, name)},
        {NR_LIST(Thing, items, item_count, NR_KIND_STRUCT), .item = item},
        STAMP,
    };
    add_type(manifest, PAWN_TYPE, "Pawn", pawn, COUNT(pawn));
    add_type(manifest, PROBE_TYPE, "Space_Probe", plain, COUNT(plain));
    add_type(manifest, ROCKET_TYPE, "Rocket", plain, COUNT(plain));
    add_type(manifest, CART_TYPE, "Cart", cart, COUNT(cart));
    add_type(manifest, COMET_TYPE, "Comet", comet, COUNT(comet));
    add_type(manifest, CHEST_TYPE, "Chest", chest, COUNT(chest));
    OK(nr_schema_destroy(item));
}

static nr_manifest create_manifest(void) {
    const nr_field control_fields[] = {
        {NR_FIELD(Controls, secret, NR_KIND_U16), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Controls, target, NR_KIND_REFERENCE)},
        {NR_FIELD(Controls, beat, NR_KIND_I32), .max = 255},
        {NR_FIELD(Controls, stick, NR_KIND_F32), .precision = 1.0 / 16, .min = -1, .max = 1},
        {NR_FIELD(Controls, turn, NR_KIND_I16), .min = -100, .max = 100, .input_role = NR_INPUT_SUM},
        {NR_FIELD(Controls, fire, NR_KIND_U32), .max = 7, .input_role = NR_INPUT_SHOT},
    };
    const nr_field notice_fields[] = {
        {NR_STRING(Notice, text)},
        {NR_FIELD(Notice, about, NR_KIND_REFERENCE)},
        {NR_FIELD(Notice, amount, NR_KIND_F32), .precision = 0.25},
    };
    const nr_schema controls = schema_of("Controls", sizeof(Controls), control_fields, COUNT(control_fields));
    const nr_schema notice = schema_of("Notice", sizeof(Notice), notice_fields, COUNT(notice_fields));
    const nr_manifest_config settings = {sizeof settings, 11, 60, 60, MOST_BYTES, 500};
    nr_manifest manifest;
    OK(nr_manifest_create(controls, &settings, &manifest));
    add_types(manifest);
    OK(nr_manifest_add_message(manifest, NOTICE_TYPE, notice));
    OK(nr_schema_destroy(controls));
    OK(nr_schema_destroy(notice));
    return manifest;
}

/* Every setting that goes into a packet is set here, since a default may change. */
Tour tour_create(void) {
    Tour tour = {.manifest = create_manifest()};
    nr_server_config server = usual_server_config();
    server.approve_clients = 1;
    server.max_message_bytes = SERVER_TAKES;
    server.max_loading_s = LOADING_S;
    OK(nr_server_create(tour.manifest, &server, &tour.server));

    nr_client_config client = usual_client_config();
    client.max_message_bytes = CLIENT_TAKES;
    client.loads_levels = 1;
    client.local_players = LOCAL_PLAYERS;
    client.snapshot_rate = 20;
    client.max_extrapolation_s = 0.375;
    client.max_reckoning_s = 0.75;
    client.ease_s = 0.125;
    /* Packets are then late for the drawing in the stall, and in time otherwise. */
    client.min_delay_s = 0.15;
    client.max_delay_s = 0.15;
    OK(nr_client_create(tour.manifest, &client, &tour.client));
    OK(nr_client_set_hello(tour.client, tour_hello, sizeof tour_hello));
    return tour;
}

void tour_destroy(const Tour *tour) {
    OK(nr_client_destroy(tour->client));
    OK(nr_server_destroy(tour->server));
    OK(nr_manifest_destroy(tour->manifest));
}
