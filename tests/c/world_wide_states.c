/* A state of many fields, of which only those that have changed are converted. Nothing of that may show. */
#include "support/game_rig.h"

#include <math.h>

enum { ID = 1, BLOB_BYTES = 70, STATS = 20, COUNTS = 5, ITEMS = 6 };

typedef struct {
    uint8_t kind;
    float weight;
    char label[6];
} Item;

/* It has padding, a field that spans the stretches which are compared, and a length that is no multiple of those. */
typedef struct {
    uint8_t is_alive;
    double far[3];
    float rotation[4], heading;
    uint8_t blob[BLOB_BYTES];
    float stats[STATS];
    int16_t counts[COUNTS];
    char name[13];
    uint32_t item_count;
    Item items[ITEMS];
    int32_t secret;
    float local;
    uint8_t last;
} Hero;

static nr_schema schema;
static uint64_t seed;

static void start(uint32_t owner, Hero *hero) {
    const nr_field item_fields[] = {
        {NR_FIELD(Item, kind, NR_KIND_U8)},
        {NR_FIELD(Item, weight, NR_KIND_F32), .precision = 0.1},
        {NR_STRING(Item, label)},
    };
    nr_schema item;
    OK(nr_schema_create("Item", sizeof(Item), item_fields, COUNT(item_fields), &item));
    const nr_field fields[] = {
        {NR_FIELD(Hero, is_alive, NR_KIND_BOOL)},
        {NR_FIELD(Hero, far, NR_KIND_DVEC3), .precision = 0.001},
        {NR_FIELD(Hero, rotation, NR_KIND_QUAT), .precision = 0.01},
        {NR_FIELD(Hero, heading, NR_KIND_ANGLE), .precision = 0.01},
        {NR_FIELD(Hero, blob, NR_KIND_BYTES), .count = BLOB_BYTES},
        {NR_FIELD(Hero, stats, NR_KIND_F32), .count = STATS, .precision = 0.1, .max = 100},
        {NR_FIELD(Hero, counts, NR_KIND_I16), .count = COUNTS},
        {NR_STRING(Hero, name)},
        {NR_LIST(Hero, items, item_count, NR_KIND_STRUCT), .item = item},
        {NR_FIELD(Hero, secret, NR_KIND_I32), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Hero, local, NR_KIND_F32), .scope = NR_SCOPE_LOCAL},
        {NR_FIELD(Hero, last, NR_KIND_U8)},
    };
    const Setup setup = game_setup();
    const nr_schema order = game_order_schema();
    nr_manifest manifest;
    OK(nr_schema_create("Hero", sizeof(Hero), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(order, &setup.manifest, &manifest));
    nr_type_config type = setup.unit;
    type.owner_mode = NR_MODE_INTERPOLATED;
    OK(nr_manifest_add_type(manifest, schema, &type, NULL, 0, NULL));
    OK(nr_schema_destroy(item));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    seed = 1;
    memset(hero, 0, sizeof *hero);
    hero->rotation[3] = 1;
    OK(nr_server_spawn(SERVER, 0, ID, owner, hero, sizeof *hero));
}

static uint32_t below(uint32_t count) { return random_bits(&seed) % count; }

static void change_one_field(Hero *hero) {
    const double turn = below(628) / 100.0;
    switch (below(13)) {
    case 0: hero->is_alive ^= 1; break;
    case 1: hero->far[below(3)] = 1e5 * below(1000) + turn; break;
    case 2: hero->rotation[0] = (float)sin(turn), hero->rotation[3] = (float)cos(turn); break;
    case 3: hero->heading = (float)turn; break;
    case 4: hero->blob[below(sizeof hero->blob)]++; break;
    case 5: hero->stats[below(STATS)] = (float)below(120) - 10; break;
    case 6: hero->counts[below(COUNTS)] = (int16_t)below(65536); break;
    case 7: hero->name[below(12)] = below(4) ? (char)('a' + below(26)) : 0; break;
    case 8: hero->item_count = below(ITEMS + 1); break;
    case 9: hero->items[below(ITEMS)].weight = (float)turn; break;
    case 10: hero->items[below(ITEMS)].label[below(2)] = (char)('a' + below(26)); break;
    case 11: hero->secret++; break;
    default: hero->last++;
    }
}

/* `nr_schema_quantize` converts every field, so it says what the lanes must give. */
static void check_is_rounded(const Hero *got, Hero wanted) {
    OK(nr_schema_quantize(schema, &wanted, sizeof wanted));
    CHECK(!memcmp(got, &wanted, sizeof wanted));
}

static void check_server_has(const Hero *hero) {
    Hero got = {0};
    OK(nr_server_get_state(SERVER, ID, &got, sizeof got));
    check_is_rounded(&got, *hero);
}

static void every_change_reaches_the_server_and_the_client(void) {
    Hero hero;
    start(0, &hero);
    for (int round = 0; round < 150; round++) {
        for (uint32_t sets = 1 + below(6); sets > 0; sets--) {
            for (uint32_t changes = below(3); changes > 0; changes--) change_one_field(&hero);
            OK(nr_server_set_state(SERVER, ID, &hero, sizeof hero));
            check_server_has(&hero);
        }
        /* A client that loses the entity and gets it back loses the secret and gets that back. */
        const int is_owner = round % 40 < 30;
        OK(nr_server_set_owner(SERVER, ID, is_owner ? 0 : NR_NO_CLIENT));
        game_run(0.2);
        Hero got = {0}, visible = hero;
        visible.secret *= is_owner;
        OK(nr_client_get_confirmed(CLIENT, ID, &got, sizeof got));
        check_is_rounded(&got, visible);
    }
    OK(nr_schema_destroy(schema));
}

static void a_field_that_turns_bad_is_refused_and_changes_nothing(void) {
    Hero hero;
    start(NR_NO_CLIENT, &hero);
    hero.item_count = 2;
    OK(nr_server_set_state(SERVER, ID, &hero, sizeof hero));
    const char *const names[] = {"far", "rotation", "stats", "name", "items", "items", "local"};
    for (size_t i = 0; i < COUNT(names); i++) {
        Hero bad = hero;
        bad.last = 9;
        if (i == 0) bad.far[2] = INFINITY;
        if (i == 1) bad.rotation[3] = 0;
        if (i == 2) bad.stats[STATS - 1] = NAN;
        if (i == 3) bad.name[0] = (char)0xff;
        if (i == 4) bad.item_count = ITEMS + 1;
        if (i == 5) bad.items[1].weight = NAN;
        if (i == 6) bad.local = NAN;
        /* The second time, it is as it was last given, and still bad. */
        for (int time = 0; time < 2; time++) {
            CHECK_ERROR(nr_server_set_state(SERVER, ID, &bad, sizeof bad), NR_ERROR_INVALID_ARGUMENT, names[i]);
            check_server_has(&hero);
        }
    }
    OK(nr_schema_destroy(schema));
}

static void the_last_of_two_states_in_a_batch_holds_and_a_new_life_begins_afresh(void) {
    Hero heroes[2];
    const uint32_t ids[] = {ID, ID};
    start(NR_NO_CLIENT, &heroes[0]);
    OK(nr_server_set_state(SERVER, ID, &heroes[0], sizeof(Hero)));
    memcpy(&heroes[1], &heroes[0], sizeof(Hero));
    heroes[0].stats[3] = 50;
    heroes[1].last = 7;
    OK(nr_server_set_state_batch(SERVER, 0, ids, heroes, sizeof(Hero), 2));
    check_server_has(&heroes[1]);
    OK(nr_server_despawn(SERVER, ID));
    OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &heroes[0], sizeof(Hero)));
    OK(nr_server_set_state(SERVER, ID, &heroes[1], sizeof(Hero)));
    check_server_has(&heroes[1]);
    OK(nr_schema_destroy(schema));
}

int main(void) {
    RUN(every_change_reaches_the_server_and_the_client);
    RUN(a_field_that_turns_bad_is_refused_and_changes_nothing);
    RUN(the_last_of_two_states_in_a_batch_holds_and_a_new_life_begins_afresh);
    game_stop();
    return finish("world_wide_states");
}
