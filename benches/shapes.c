/*
 * What a record costs by the shape of its state: `shapes MOTION.csv pose|mover|hero fast|compact`.
 *
 * The recorded bodies go to one client at the default rates and a 100 ms round trip. A pose is a position and a
 * rotation. A mover adds a velocity and two integers. A hero adds 52 more fields, of which one changes each second.
 */
#include "support/coder.h"
#include "support/match.h"
#include "support/must.h"
#include "support/recordings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOVING_TICKS = 15 * MOTION_TICK_RATE, SETTLING_TICKS = MOTION_TICK_RATE, TICKS_A_SNAPSHOT = 3 };
enum { POSE_FIELDS = 2, MOVER_FIELDS = 5, ATTRIBUTES = 18, ITEMS = 18, PERKS = 16 };
enum { HERO_FIELDS = MOVER_FIELDS + ATTRIBUTES + ITEMS + PERKS };

/* The smaller shapes are its first members. */
typedef struct {
    float position[3], rotation[4];
    float velocity[3];
    int32_t health, ammo;
    float attributes[ATTRIBUTES];
    int32_t items[ITEMS];
    uint8_t perks[PERKS];
} Hero;

typedef struct {
    const char *name;
    size_t field_count, size;
} Shape;

static const Shape shapes[] = {
    {"pose", POSE_FIELDS, offsetof(Hero, velocity)},
    {"mover", MOVER_FIELDS, offsetof(Hero, attributes)},
    {"hero", HERO_FIELDS, sizeof(Hero)},
};

static const Shape *shape_named(const char *name) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(shapes[i].name, name) == 0) return &shapes[i];
    }
    die("there is no shape '%s'", name);
    return NULL;
}

typedef struct {
    nr_field fields[HERO_FIELDS];
    char names[HERO_FIELDS][32];
    size_t count;
} FieldList;

/* Adds a field for each element of an array, as a game with that many separate members would have. */
static void add_each(FieldList *list, nr_field first, int elements, size_t element_size) {
    for (int i = 0; i < elements; i++) {
        nr_field *field = &list->fields[list->count];
        char *name = list->names[list->count++];
        snprintf(name, sizeof *list->names, "%s%d", first.name, i);
        *field = first;
        field->name = name;
        field->offset += (uint32_t)((size_t)i * element_size);
    }
}

static nr_schema schema_of(const Shape *shape) {
    FieldList list = {
        .fields = {
            {NR_FIELD(Hero, position, NR_KIND_VEC3), .precision = 1.0 / 512},
            {NR_FIELD(Hero, rotation, NR_KIND_QUAT), .precision = 0.0055},
            {NR_FIELD(Hero, velocity, NR_KIND_VEC3), .precision = 0.02, .rate_of = "position"},
            {NR_FIELD(Hero, health, NR_KIND_I32), .max = 1000},
            {NR_FIELD(Hero, ammo, NR_KIND_I32), .max = 1000},
        },
        .count = MOVER_FIELDS,
    };
    const nr_field attribute = {NR_FIELD(Hero, attributes, NR_KIND_F32), .precision = 0.1, .max = 1000};
    const nr_field item = {NR_FIELD(Hero, items, NR_KIND_I32), .max = 1000};
    const nr_field perk = {NR_FIELD(Hero, perks, NR_KIND_BOOL)};
    nr_schema schema;
    add_each(&list, attribute, ATTRIBUTES, sizeof(float));
    add_each(&list, item, ITEMS, sizeof(int32_t));
    add_each(&list, perk, PERKS, sizeof(uint8_t));
    MUST(nr_schema_create(shape->name, shape->size, list.fields, shape->field_count, &schema));
    return schema;
}

static Hero hero_at(const Motion *motion, uint32_t id, int tick) {
    const Pose *pose = body_pose(&motion->bodies[id], motion->first_tick + tick);
    const Pose *next = body_pose(&motion->bodies[id], motion->first_tick + tick + 1);
    if (!pose || !next) die("every body must exist for the first %d ticks", MOVING_TICKS + 1);
    Hero hero = {.health = 100, .ammo = 30};
    memcpy(hero.position, pose->position, sizeof hero.position);
    memcpy(hero.rotation, pose->rotation, sizeof hero.rotation);
    for (int axis = 0; axis < 3; axis++) {
        hero.velocity[axis] = (next->position[axis] - pose->position[axis]) * MOTION_TICK_RATE;
    }
    for (uint32_t i = 0; i < ATTRIBUTES; i++) hero.attributes[i] = (float)((13 * id + 53 * i) % 1000);
    for (uint32_t i = 0; i < PERKS; i++) hero.perks[i] = (id >> i % 6) & 1;
    /* A hero picks up one of each item in turn, and the heroes do so in different ticks. */
    const uint32_t pickups = ((uint32_t)tick + id) / MOTION_TICK_RATE;
    for (uint32_t i = 0; i < ITEMS; i++) hero.items[i] = (int32_t)(id + pickups / ITEMS + (i < pickups % ITEMS));
    return hero;
}

static void check_received(nr_client client, nr_schema schema, size_t size, uint32_t id, Hero sent) {
    Hero got = {0};
    int32_t field;
    if (MUST(nr_client_get_confirmed(client, id, &got, size)) != NR_OK) die("%u is missing", (unsigned)id);
    MUST(nr_schema_quantize(schema, &sent, size));
    MUST(nr_schema_compare(schema, &got, &sent, size, &field));
    if (field >= 0) die("field %d of %u is not what was sent", (int)field, (unsigned)id);
}

int main(int argc, char **argv) {
    if (argc != 4) die("usage: shapes MOTION.csv pose|mover|hero fast|compact");
    const Shape *shape = shape_named(argv[2]);
    const nr_schema schema = schema_of(shape);
    Motion motion = motion_load(argv[1]);
    const uint32_t count = (uint32_t)motion.body_count;
    uint32_t *ids = must_resize(NULL, count, sizeof *ids);
    Hero *heroes = must_resize(NULL, count, sizeof *heroes);

    Match match;
    nr_manifest manifest;
    nr_link_config link;
    MUST(nr_manifest_create((nr_schema){0}, NULL, &manifest));
    MUST(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    MUST(nr_link_config_init(&link, sizeof link));
    /* Just under three ticks, so that a datagram is there when the third looks for it. */
    link.delay_s = 0.049;
    const nr_server_config config = config_with_coder(argv[3]);
    match_create(&match, manifest, &config);
    Seat *seat = match_join(&match, NULL, &link);
    for (uint32_t id = 0; id < count; id++) {
        ids[id] = id;
        heroes[id] = hero_at(&motion, id, 0);
        MUST(nr_server_spawn(match.server, 0, id, NR_NO_CLIENT, &heroes[id], shape->size));
    }

    for (int frame = 0; frame < MOVING_TICKS + SETTLING_TICKS; frame++) {
        const double now = (double)frame / MOTION_TICK_RATE;
        match_receive(&match, now);
        for (int64_t tick; MUST(nr_server_next_tick(match.server, now, &tick)) == NR_OK;) {
            if (tick >= MOVING_TICKS) continue;
            for (uint32_t id = 0; id < count; id++) heroes[id] = hero_at(&motion, id, (int)tick);
            MUST(nr_server_set_state_batch(match.server, 0, ids, heroes, sizeof *heroes, count));
        }
        match_send(&match, now);
        seat_receive(seat, now);
        MUST(nr_client_advance(seat->client, now, NULL, 0));
        seat_send(seat, now);
    }

    nr_connection_stats stats;
    MUST(nr_server_get_connection_stats(match.server, 0, &stats, sizeof stats));
    /* Only the first, whole states may have had to wait: any more, and fewer records were coded than are counted. */
    if (stats.deferred_updates > 4 * count) die("the server was short of bytes");
    for (uint32_t id = 0; id < count; id++) check_received(seat->client, schema, shape->size, id, heroes[id]);
    const uint32_t records = count * MOVING_TICKS / TICKS_A_SNAPSHOT;
    printf("records %u\nbytes %.3f\n", (unsigned)records, (double)stats.bytes_sent / records);

    match_destroy(&match);
    MUST(nr_schema_destroy(schema));
    motion_free(&motion);
    free(heroes);
    free(ids);
    return 0;
}
