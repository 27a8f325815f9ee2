#include "bag.h"

nr_schema bag_schema(void) {
    const nr_field loot_fields[] = {
        {NR_FIELD(Loot, kind, NR_KIND_U16)},
        {NR_FIELD(Loot, count, NR_KIND_U8), .min = 1, .max = 99},
        {NR_STRING(Loot, label)},
    };
    nr_schema loot, bag;
    OK(nr_schema_create("Loot", sizeof(Loot), loot_fields, COUNT(loot_fields), &loot));
    const nr_field fields[] = {
        {NR_STRING(Bag, name)},
        {NR_FIELD(Bag, position, NR_KIND_VEC3), .precision = 1.0 / 64},
        {NR_LIST(Bag, loot, loot_count, NR_KIND_STRUCT), .item = loot},
        {NR_LIST(Bag, path, path_length, NR_KIND_VEC3), .precision = 1.0 / 64},
        {NR_LIST(Bag, tags, tag_count, NR_KIND_STRING), .count = 8, .scope = NR_SCOPE_OWNER},
    };
    OK(nr_schema_create("Bag", sizeof(Bag), fields, COUNT(fields), &bag));
    OK(nr_schema_destroy(loot));
    return bag;
}

Bag bag_empty(void) {
    Bag bag;
    memset(&bag, 0xff, sizeof bag);
    memset(bag.position, 0, sizeof bag.position);
    bag.name[0] = 0;
    bag.loot_count = bag.path_length = bag.tag_count = 0;
    return bag;
}

void bag_add_point(Bag *bag, float x) {
    const float point[3] = {x, 2 * x, 0};
    memcpy(bag->path[bag->path_length++], point, sizeof point);
}

static const char *any_word(uint64_t *seed) {
    static const char *const words[] = {"", "", "", "axe", "rope", "\xc3\xa9p\xc3\xa9\x65", "\xf0\x9f\x97\xa1", "lantern"};
    return words[random_bits(seed) % COUNT(words)];
}

static void add_loot(Bag *bag, uint64_t *seed, uint32_t at) {
    Loot *loot = &bag->loot[at];
    memmove(loot + 1, loot, (bag->loot_count++ - at) * sizeof *loot);
    loot->kind = (uint16_t)random_bits(seed);
    loot->count = (uint8_t)(1 + random_bits(seed) % 99);
    strcpy(loot->label, any_word(seed));
}

/* Drops a few items at one end, and adds a few at the other. */
static void slide_loot(Bag *bag, uint64_t *seed, int is_newest_first) {
    const uint32_t before = bag->loot_count, wanted = 1 + random_bits(seed) % 3, dropped = wanted < before ? wanted : before;
    bag->loot_count -= dropped;
    if (!is_newest_first) memmove(bag->loot, bag->loot + dropped, bag->loot_count * sizeof(Loot));
    const uint32_t after = before - (dropped > 1 && random_bits(seed) % 4 == 0);
    while (bag->loot_count < after) add_loot(bag, seed, is_newest_first ? 0 : bag->loot_count);
}

/* Appends a word, and drops whole characters from the front to make room. */
static void slide_name(Bag *bag, uint64_t *seed) {
    char joined[2 * sizeof bag->name];
    const char *kept = strcat(strcpy(joined, bag->name), any_word(seed));
    while (strlen(kept) >= sizeof bag->name || (*kept & 0xc0) == 0x80) kept++;
    strcpy(bag->name, kept);
}

void bag_change(Bag *bag, uint64_t *seed, uint32_t most_loot) {
    const uint32_t at = random_bits(seed) % (bag->loot_count + 1), point = random_bits(seed) % BAG_POINTS;
    const int is_item = at < bag->loot_count, has_room = bag->loot_count < most_loot;
    switch (random_bits(seed) % 16) {
    case 0: strcpy(bag->name, any_word(seed)); break;
    case 1: bag->position[0] += (float)random_unit(seed); break;
    case 2:
    case 3:
        if (has_room) add_loot(bag, seed, bag->loot_count);
        break;
    case 4:
        if (has_room) add_loot(bag, seed, at);
        break;
    case 5:
        if (is_item) memmove(&bag->loot[at], &bag->loot[at + 1], (--bag->loot_count - at) * sizeof(Loot));
        break;
    case 6:
        if (is_item) bag->loot[at].count = (uint8_t)(bag->loot[at].count % 99 + 1);
        break;
    case 7:
        if (is_item) strcpy(bag->loot[at].label, any_word(seed));
        break;
    case 8:
        if (random_bits(seed) % 16 == 0) bag->loot_count = at;
        break;
    case 9:
        if (point < bag->path_length) bag->path_length = point;
        else bag_add_point(bag, (float)(100 * random_unit(seed)));
        break;
    case 10:
        if (point < bag->path_length) bag->path[point][2] += (float)random_unit(seed);
        break;
    case 11: slide_loot(bag, seed, 0); break;
    case 12: slide_loot(bag, seed, 1); break;
    case 13:
    case 14: slide_name(bag, seed); break;
    default:
        bag->tag_count = point % (BAG_TAGS + 1);
        for (uint32_t i = 0; i < bag->tag_count; i++) strcpy(bag->tags[i], any_word(seed));
    }
}

Bag bag_without_secrets(Bag bag) {
    bag.tag_count = 0;
    memset(bag.tags, 0, sizeof bag.tags);
    return bag;
}
