#include "chaos_floods.h"

#include "chaos_mail.h"

/* Beacons last for the whole flood, and have the first ids. Sparks are brief, and in some floods take the ids of those that have just gone. */
enum { FIRST_ID = 4000003, IDS = 1 << 14, BEACONS = 12, SPARKS_A_TICK = 4, TICK_RATE = 60 };
enum { DOWNLOAD_CHANNEL = 1, FLOOD_CHANNEL = 2, MESSAGE_TYPES = 13 };

typedef enum { SPAWNS, SPAWNS_WITH_MESSAGES, MESSAGES, CAUSES } Cause;

typedef struct {
    float position[3];
    /* The tick in which it was last set, as `flood` counts them. */
    uint32_t set_at;
} Spark;

static uint64_t seed;
static uint32_t type;
static struct {
    int is_on, reuses_ids;
    Cause cause;
    /* `ticks` counts those of every flood of the game. */
    uint32_t ticks, first_tick, life_ticks, delivery, bytes_per_second;
} flood;
/* For each client and id, the tick of the last spawn that it has heard of. */
static uint32_t heard_lives[MAIL_CLIENTS][IDS];

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }
static Spark any_spark(void) { return (Spark){{(float)below(1000), (float)below(1000), (float)below(1000)}, flood.ticks}; }

static uint32_t spark_id(uint32_t tick, uint32_t index) {
    const uint32_t round = (tick - flood.first_tick) % (flood.reuses_ids ? flood.life_ticks + 1 : UINT32_MAX);
    return FIRST_ID + BEACONS + round * SPARKS_A_TICK + index;
}

void floods_start(nr_manifest manifest, uint64_t first_seed) {
    const nr_field fields[] = {
        {NR_FIELD(Spark, position, NR_KIND_VEC3), .precision = 1.0 / 64},
        {NR_FIELD(Spark, set_at, NR_KIND_U32)},
    };
    nr_type_config config;
    nr_schema schema;
    seed = first_seed << 24, flood.is_on = 0, flood.ticks = 1;
    OK(nr_type_config_init(&config, sizeof config));
    config.visibility = NR_VISIBILITY_ALWAYS;
    OK(nr_schema_create("Spark", sizeof(Spark), fields, COUNT(fields), &schema));
    OK(nr_manifest_add_type(manifest, schema, &config, NULL, 0, &type));
    OK(nr_schema_destroy(schema));
}

void floods_reset(uint32_t client) {
    memset(heard_lives[client], 0, sizeof *heard_lives);
    OK(nr_client_watch_lifecycle(game.match.seats[client].client, type));
}

int floods_is_on(void) { return flood.is_on; }
int floods_has_id(uint32_t id) { return id - FIRST_ID < IDS; }

static void spawn_spark(uint32_t id) {
    const Spark spark = any_spark();
    CHECK(floods_has_id(id));
    OK(nr_server_spawn(SERVER, type, id, NR_NO_CLIENT, &spark, sizeof spark));
}

static void despawn_sparks_of(uint32_t tick) {
    for (uint32_t index = 0; index < SPARKS_A_TICK; index++) OK(nr_server_despawn(SERVER, spark_id(tick, index)));
}

void floods_begin(void) {
    flood.is_on = 1, flood.first_tick = flood.ticks, flood.cause = (Cause)below(CAUSES), flood.reuses_ids = (int)below(2);
    flood.life_ticks = 6 + below(120), flood.bytes_per_second = 5000 + below(4000);
    flood.delivery = flood.cause == SPAWNS_WITH_MESSAGES && below(2) ? NR_DELIVERY_RELIABLE : NR_DELIVERY_UNRELIABLE;
    for (uint32_t id = FIRST_ID; id < FIRST_ID + BEACONS; id++) spawn_spark(id);
    for (uint32_t client = 0; client < game.match.seat_count; client++) mail_send_large(&seed, client, DOWN, DOWNLOAD_CHANNEL);
}

void floods_tick(void) {
    static const uint8_t chatter[60];
    if (!flood.is_on) return;
    /* The rest of the game changes budgets too. */
    for (uint32_t client = 0; client < game.match.seat_count; client++) OK(nr_server_set_bytes_per_second(SERVER, client, flood.bytes_per_second));
    for (uint32_t id = FIRST_ID; id < FIRST_ID + BEACONS; id++) {
        const Spark beacon = any_spark();
        OK(nr_server_set_state(SERVER, id, &beacon, sizeof beacon));
    }
    for (uint32_t index = 0; index < SPARKS_A_TICK; index++) {
        const uint32_t id = spark_id(flood.ticks, index);
        if (flood.cause == MESSAGES) OK(nr_server_send_to_entity(SERVER, FIRST_ID, FLOOD_CHANNEL, 0, flood.delivery, chatter, sizeof chatter));
        else spawn_spark(id);
        if (flood.cause == SPAWNS_WITH_MESSAGES) OK(nr_server_send_to_entity(SERVER, id, FLOOD_CHANNEL, flood.ticks % MESSAGE_TYPES, flood.delivery, NULL, 0));
    }
    if (flood.cause != MESSAGES && flood.ticks - flood.first_tick >= flood.life_ticks) despawn_sparks_of(flood.ticks - flood.life_ticks);
    flood.ticks++;
}

void floods_hear(uint32_t client, const nr_event *event, const uint8_t *bytes) {
    uint32_t *life = &heard_lives[client][event->entity - FIRST_ID];
    Spark spark;
    if (event->kind == NR_EVENT_MESSAGE && event->entity != FIRST_ID) CHECK_EQ(event->message_type, *life % MESSAGE_TYPES);
    if (event->kind != NR_EVENT_SPAWNED) return;
    memcpy(&spark, bytes, sizeof spark);
    CHECK(spark.set_at > *life);
    *life = spark.set_at;
}

static double seconds_since(uint32_t tick) { return ((double)flood.ticks - tick) / TICK_RATE; }

void floods_check_drawn(uint32_t client) {
    static uint32_t ids[IDS];
    static Spark sparks[IDS];
    const nr_client handle = game.match.seats[client].client;
    size_t count;
    if (!flood.is_on) return;
    OK(nr_client_sample_all(handle, type, ids, sparks, sizeof *sparks, IDS, &count));
    for (size_t i = 0; i < count; i++) {
        if (ids[i] >= FIRST_ID + BEACONS) CHECK_AT_MOST(seconds_since(sparks[i].set_at + flood.life_ticks), 2);
    }
    for (uint32_t id = FIRST_ID; id < FIRST_ID + BEACONS; id++) {
        Spark held = {{0}, flood.first_tick};
        (void)MORE(nr_client_get_confirmed(handle, id, &held, sizeof held));
        CHECK_AT_MOST(seconds_since(held.set_at), 4);
    }
}

void floods_end(void) {
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        nr_transfer transfer;
        if (!MORE(nr_server_get_transfer(SERVER, client, DOWNLOAD_CHANNEL, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer))) continue;
        /* Its share is a tenth, of which headers take some. */
        CHECK_AT_MOST(0.05 * flood.bytes_per_second * seconds_since(flood.first_tick), transfer.delivered_bytes);
    }
    for (uint32_t id = FIRST_ID; id < FIRST_ID + BEACONS; id++) OK(nr_server_despawn(SERVER, id));
    for (uint32_t age = 1; flood.cause != MESSAGES && age <= flood.life_ticks && age <= flood.ticks - flood.first_tick; age++) despawn_sparks_of(flood.ticks - age);
    flood.is_on = 0;
}

void floods_check_settled(uint32_t client) {
    Spark spark;
    size_t count;
    OK(nr_client_sample_all(game.match.seats[client].client, type, NULL, &spark, sizeof spark, 1, &count));
    CHECK_EQ(count, 0);
}
