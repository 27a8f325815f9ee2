#include "world.h"

uint32_t thing_type(uint32_t entity) {
    if (entity == PROBE) return PROBE_TYPE;
    if (entity == PAWN || entity == RIVALS_PAWN) return PAWN_TYPE;
    if (entity == COMET) return COMET_TYPE;
    if (entity == POUCH || entity == HOARD) return CHEST_TYPE;
    return entity >= FIRST_ROCKET && entity <= DUD ? ROCKET_TYPE : CART_TYPE;
}

uint32_t thing_owner(uint32_t entity) {
    if (entity == RIVALS_PAWN) return RIVAL;
    return entity == PROBE || entity == PAWN || thing_type(entity) == ROCKET_TYPE ? CLIENT : NR_NO_CLIENT;
}

uint32_t thing_mode(uint32_t entity) {
    const uint32_t type = thing_type(entity);
    if (type == PROBE_TYPE) return NR_MODE_AUTHORITATIVE;
    if (type == COMET_TYPE) return NR_MODE_RECKONED;
    return type == PAWN_TYPE || type == ROCKET_TYPE ? NR_MODE_PREDICTED : NR_MODE_INTERPOLATED;
}

static Item item_of(int number) {
    Item item = {(uint16_t)(number * 811), (uint8_t)(number % 10), {0}};
    for (int i = 0; i < number % 5; i++) item.label[i] = (char)('a' + (number + i) % 26);
    return item;
}

/* In each stage one thing happens to the list, for each kind of edit in turn. */
static void fill_chest(Thing *chest, uint32_t entity, int tick) {
    const int stage = tick / 18;
    /* At one stage every item changes, and the hoard then needs a second parcel. */
    const int first = stage >= 12 ? 503 : 0;
    const int count = entity == HOARD ? 90 : 6;
    for (int number = 0; number < count; number++) {
        if (number == 2 && stage >= 5 && stage < 15) chest->items[chest->item_count++] = item_of(99);
        if (number == 2 && stage >= 5 && stage < 16) chest->items[chest->item_count++] = item_of(98);
        if (number != 4 || stage < 9) chest->items[chest->item_count++] = item_of(first + number);
    }
    if (stage >= 6) chest->items[1].kind += 3;
    if (stage >= 7) chest->items[0].count = 9;
    if (stage >= 7) chest->items[chest->item_count - 1].kind ^= 0x8000;
    if (stage >= 8) memcpy(chest->items[1].label, "new\0", sizeof chest->items[1].label);
    if (stage >= 10) chest->items[chest->item_count++] = item_of(97);
    /* It slides toward the front, and later toward the back. */
    if (stage >= 14) {
        memmove(chest->items, chest->items + 1, (chest->item_count - 1) * sizeof(Item));
        chest->items[chest->item_count - 1] = item_of(96);
    }
    if (stage >= 18) {
        memmove(chest->items + 1, chest->items, (chest->item_count - 1) * sizeof(Item));
        chest->items[0] = item_of(95);
    }
    /* An empty list is shorter whole than as edits. */
    if (stage >= 19) memset(chest, 0, sizeof *chest);
    snprintf(chest->name, sizeof chest->name, "%.*s", stage / 4 % 3 * 5, "k\xc3\xa4se kiste");
    /* The name slides too, and then one of its bytes changes. */
    if (stage == 10 || stage == 11) strncpy(chest->name, stage == 10 ? "se kisten" : "se kasten", sizeof chest->name);
    chest->stamp = stage;
}

static void fill_cart(Thing *cart, uint32_t entity, int tick) {
    cart->rotation = (float)(tick * (int)entity % 180);
    if (entity == RIDER && tick < 320) cart->parent = tick < 170 ? CART : TOWER;
    if (entity == TOWER && tick >= 60) cart->target = tick < 110 ? COMET : SPY;
}

Thing thing_at(uint32_t entity, int64_t tick) {
    const int t = (int)tick;
    const uint32_t type = thing_type(entity);
    Thing thing = {0};
    if (type == CHEST_TYPE) {
        fill_chest(&thing, entity, t);
        return thing;
    }
    if (type == COMET_TYPE) {
        /* Where it is drawn tells the moment of dead reckoning. */
        thing.position[0] = (float)t;
        thing.velocity[0] = 60;
        return thing;
    }
    thing.position[0] = (float)(t % 64 * (64 - t % 64) + 100 * (int)entity) / 256;
    thing.position[1] = t >= (entity == PROBE ? PROBE_JUMP_TICK : tick_of(TELEPORT, entity)) ? JUMP_HEIGHT : 0;
    thing.stamp = t;
    if (type == PAWN_TYPE || type == CART_TYPE) {
        thing.health = (uint16_t)(1000 - t / 5);
        thing.ammo = (uint16_t)(t / 9 + 1);
    }
    if (type == CART_TYPE) fill_cart(&thing, entity, t);
    return thing;
}

Thing thing_as_seen(uint32_t entity, int64_t tick) {
    Thing thing = thing_at(entity, tick);
    const int is_teammate = thing_owner(entity) != NR_NO_CLIENT || tick >= tick_of(JOIN_TEAM, entity);
    if (!is_teammate) thing.health = 0;
    const int is_spectated = tick >= tick_of(SPECTATE, entity) && tick < RIVAL_GONE_FRAME;
    if (thing_owner(entity) != CLIENT && !is_spectated) thing.ammo = 0;
    const uint32_t target = (uint32_t)thing.target;
    const int is_hidden = tick >= tick_of(HIDE, target) && tick < tick_of(SHOW, target);
    if (is_hidden || tick >= tick_of(DESPAWN, target)) thing.target = NOBODY;
    return thing;
}

Controls controls_of_beat(int player, int beat, uint64_t probe) {
    Controls controls = {0};
    controls.target = player == 0 && beat >= 18 && beat < 24 ? probe : 0;
    controls.beat = beat;
    controls.stick = (float)((beat * (player + 1) + 7 * player) % 33 - 16) / 16;
    controls.secret = (uint16_t)(beat / 8 * 1000 + player + 1);
    return controls;
}

Controls controls_at(int player, int frame, uint64_t probe) {
    /* The last shot is lost in the outage, and comes too late for its tick. */
    static const int shots[SHOTS][2] = {{0, 81}, {1, 110}, {0, 166}, {1, STALL_UNTIL}, {0, OUTAGE_UNTIL - 12}};
    Controls controls = controls_of_beat(player, frame / BEAT_FRAMES, probe);
    if ((frame >= 60 && frame < 80) || (frame >= OUTAGE_FROM - 10 && frame < OUTAGE_UNTIL)) {
        controls.turn = (int16_t)(player == 0 ? frame % 7 + 1 : -2);
    }
    for (uint32_t shot = 0; shot < SHOTS; shot++) {
        if (player == shots[shot][0] && frame == shots[shot][1]) controls.fire = shot + 1;
    }
    return controls;
}
