#include "game.h"

#include "../support/configs.h"

enum { SPAWN_TICK = 45, REST_TICK = 100, LEAVE_TICK = 150, CHANGE_TICK = 200, RETURN_TICK = 250 };
/* In the narrow game, entities from FIRST_POSE on are all poses, and those from FIRST_OF_CROWD on come late. */
enum { FIRST_POSE = 16, FIRST_OF_CROWD = 26 };

static const nr_field body_fields[] = {
    {NR_FIELD(Body, position, NR_KIND_VEC3), .precision = 1.0 / 64},
    {NR_FIELD(Body, rotation, NR_KIND_QUAT), .precision = 0.005},
    {NR_FIELD(Body, aim, NR_KIND_DIRECTION), .precision = 0.01},
    {NR_FIELD(Body, yaw, NR_KIND_ANGLE), .precision = 0.5, .period = 360},
    {NR_FIELD(Body, health, NR_KIND_F32), .precision = 0.25, .max = 100},
    {NR_FIELD(Body, exact, NR_KIND_F32)},
    {NR_FIELD(Body, far, NR_KIND_DVEC3), .precision = 1.0 / 1024},
    {NR_FIELD(Body, score, NR_KIND_U64)},
    {NR_FIELD(Body, stamp, NR_KIND_I32)},
    {NR_FIELD(Body, ammo, NR_KIND_U16), .max = 500, .scope = NR_SCOPE_OWNER},
    {NR_FIELD(Body, alive, NR_KIND_BOOL)},
    {NR_FIELD(Body, tag, NR_KIND_BYTES), .count = 5},
};

/* A bit for each of body_fields, in its order. */
enum {
    POSITION = 1 << 0,
    ROTATION = 1 << 1,
    AIM = 1 << 2,
    YAW = 1 << 3,
    HEALTH = 1 << 4,
    EXACT = 1 << 5,
    FAR_POSITION = 1 << 6,
    SCORE = 1 << 7,
    STAMP = 1 << 8,
    AMMO = 1 << 9,
    ALIVE = 1 << 10,
    TAG = 1 << 11,
    ALL_FIELDS = (1 << 12) - 1
};

typedef struct {
    const char *name;
    uint32_t owner_mode, fields;
} Type;

enum { PLAYER_TYPE, DRONE_TYPE, CRATE_TYPE, GUARDED_TYPE };

static const Type wide_types[] = {
    {"Player", NR_MODE_PREDICTED, ALL_FIELDS},
    {"Drone", NR_MODE_AUTHORITATIVE, ALL_FIELDS},
    {"Crate", NR_MODE_INTERPOLATED, ALL_FIELDS},
};

static const Type narrow_types[MOST_TYPES] = {
    /* Six lanes, and a seventh for the owner. */
    {"Player", NR_MODE_PREDICTED, POSITION | YAW | HEALTH | AMMO | ALIVE},
    /* Five lanes. */
    {"Drone", NR_MODE_AUTHORITATIVE, POSITION | YAW | STAMP},
    /* Seven lanes: the commonest state of all. */
    {"Pose", NR_MODE_INTERPOLATED, POSITION | ROTATION},
    /* Eight lanes, and a ninth for the owner, so a change of owner changes the number of groups. */
    {"Guarded", NR_MODE_INTERPOLATED, POSITION | ROTATION | HEALTH | AMMO},
    /* Exactly eight lanes. */
    {"Eight", NR_MODE_INTERPOLATED, POSITION | ROTATION | STAMP},
    /* Six lanes with no float among them. */
    {"Counter", NR_MODE_INTERPOLATED, SCORE | STAMP | ALIVE | TAG},
    /* Eight lanes, with the quaternion first. */
    {"Turret", NR_MODE_INTERPOLATED, ROTATION | AIM | EXACT},
    /* Doubles, which take two lanes each. */
    {"Star", NR_MODE_INTERPOLATED, FAR_POSITION},
    /* One discrete lane. */
    {"Switch", NR_MODE_INTERPOLATED, ALIVE},
    /* No lanes at all, but for the owner. */
    {"Secret", NR_MODE_INTERPOLATED, AMMO},
};

static const Type *types_of(const Game *game) { return game->is_narrow ? narrow_types : wide_types; }

static nr_schema add_type(nr_manifest manifest, const Type *type) {
    nr_field fields[COUNT(body_fields)];
    size_t count = 0;
    nr_type_config config;
    nr_schema schema;
    for (size_t i = 0; i < COUNT(body_fields); i++) {
        if (type->fields >> i & 1) fields[count++] = body_fields[i];
    }
    OK(nr_type_config_init(&config, sizeof config));
    config.owner_mode = type->owner_mode;
    OK(nr_schema_create(type->name, sizeof(Body), fields, count, &schema));
    OK(nr_manifest_add_type(manifest, schema, &config, NULL, 0, NULL));
    return schema;
}

Game game_create(void) {
    static const nr_field input[] = {
        {NR_FIELD(Input, frame, NR_KIND_I32)},
        {NR_FIELD(Input, stick, NR_KIND_VEC2), .precision = 1.0 / 128, .min = -1, .max = 1},
        {NR_FIELD(Input, yaw, NR_KIND_ANGLE), .precision = 0.125, .period = 360},
        {NR_FIELD(Input, buttons, NR_KIND_U16), .input_role = NR_INPUT_BUTTONS},
        {NR_FIELD(Input, jump, NR_KIND_BOOL), .input_role = NR_INPUT_VALUE},
    };
    const nr_manifest_config settings = {sizeof settings, 7, 60, 20, MTU, 1000};
    const nr_server_config server_config = usual_server_config();
    const nr_client_config client_config = usual_client_config();
    const int is_narrow = recording.is_narrow;
    Game game = {
        .is_narrow = is_narrow,
        .entities = is_narrow && !recording.is_waiting ? NARROW_ENTITIES : WIDE_ENTITIES,
        .type_count = is_narrow ? COUNT(narrow_types) : COUNT(wide_types),
    };
    OK(nr_schema_create("Input", sizeof(Input), input, COUNT(input), &game.input));
    OK(nr_manifest_create(game.input, &settings, &game.manifest));
    for (uint32_t type = 0; type < game.type_count; type++) {
        game.types[type] = add_type(game.manifest, &types_of(&game)[type]);
    }
    OK(nr_server_create(game.manifest, &server_config, &game.server));
    OK(nr_client_create(game.manifest, &client_config, &game.client));
    return game;
}

void game_destroy(const Game *game) {
    OK(nr_client_destroy(game->client));
    OK(nr_server_destroy(game->server));
    OK(nr_manifest_destroy(game->manifest));
    OK(nr_schema_destroy(game->input));
    for (uint32_t type = 0; type < game->type_count; type++) OK(nr_schema_destroy(game->types[type]));
}

uint32_t wire_id(int entity) {
    if (entity >= WIDE_ENTITIES) return (uint32_t)(8000 + entity);
    return entity == PLAYER ? 4000000000u : (uint32_t)(entity * entity * entity);
}

uint32_t type_of(const Game *game, int entity) {
    if (entity <= PLAYER) return entity == PLAYER ? PLAYER_TYPE : DRONE_TYPE;
    if (!game->is_narrow) return CRATE_TYPE;
    if (entity == HANDED_OVER) return GUARDED_TYPE;
    /* Between two rows of poses come the other shapes, one after another. */
    if (entity <= DESPAWNED || entity >= FIRST_POSE) return CRATE_TYPE;
    return GUARDED_TYPE + (uint32_t)(entity - DESPAWNED) % (MOST_TYPES - GUARDED_TYPE);
}

/* Goes from -1 to 1 and back. Plain arithmetic gives the same bits on every platform. */
static float wave(int at, int period) { return (float)(abs(at % period * 4 - period * 2) - period) / (float)period; }

/* Some crates come to rest, and some of those wake again. */
static int is_resting(const Game *game, int entity, int64_t tick) {
    if (tick <= REST_TICK) return 0;
    if (game->is_narrow) return entity % 5 == 4 && entity > DESPAWNED && (entity % 3 == 1 || tick < RETURN_TICK);
    return entity > DESPAWNED + 2 && (entity % 3 || tick < RETURN_TICK);
}

/* Gives a body with only these fields of `whole`. */
static Body with_fields(const Body *whole, uint32_t fields) {
    Body body = {0};
    if (fields & POSITION) memcpy(body.position, whole->position, sizeof body.position);
    if (fields & ROTATION) memcpy(body.rotation, whole->rotation, sizeof body.rotation);
    if (fields & AIM) memcpy(body.aim, whole->aim, sizeof body.aim);
    if (fields & YAW) body.yaw = whole->yaw;
    if (fields & HEALTH) body.health = whole->health;
    if (fields & EXACT) body.exact = whole->exact;
    if (fields & FAR_POSITION) memcpy(body.far, whole->far, sizeof body.far);
    if (fields & SCORE) body.score = whole->score;
    if (fields & STAMP) body.stamp = whole->stamp;
    if (fields & AMMO) body.ammo = whole->ammo;
    if (fields & ALIVE) body.alive = whole->alive;
    if (fields & TAG) memcpy(body.tag, whole->tag, sizeof body.tag);
    return body;
}

Body body_at(const Game *game, int entity, int64_t tick) {
    int t = is_resting(game, entity, tick) ? REST_TICK : (int)tick;
    float jump = (entity == TELEPORTED || entity == REUSED) && t >= CHANGE_TICK ? -5000.0f : 0.0f;
    Body body = {
        .far = {1e9 + t / 8.0, -3e7 * entity, 0},
        .score = UINT64_MAX - (uint64_t)(t / 50) * 0x123456789u,
        .position = {jump + (float)(entity * t) / 32, (float)(t % 90 * (90 - t % 90)) / 128, wave(t, 40 + entity)},
        .rotation = {wave(t, 200) * 0.9f, 0.6f, wave(t + 9 * entity, 130), wave(t + 50, 200) * 0.9f},
        .aim = {wave(t, 170), 0.3f, wave(t + 40, 170)},
        .yaw = (float)(t * (entity % 5)),
        .health = (float)(100 - t / 40 * 7),
        .exact = wave(t / 20, 14) / 3,
        .stamp = t,
        .ammo = (uint16_t)(500 - t / 7),
        .alive = t / 70 % 2 == 0,
        .tag = {'b', (uint8_t)entity, 0xff, 0, (uint8_t)(t / 120)},
    };
    uint32_t type = type_of(game, entity);
    body = with_fields(&body, types_of(game)[type].fields);
    OK(nr_schema_quantize(game->types[type], &body, sizeof body));
    return body;
}

Input input_at(const Game *game, int frame) {
    int held = frame / 30 % 3 ? frame : frame / 30 * 30;
    Input input = {frame, {wave(held, 50), frame / 45 % 2 ? 1.0f : 0.0f}, (float)held * 2.5f, 0, frame % 23 < 2, 0};
    input.buttons = (uint16_t)(frame % 11 < 3 ? 1 << frame / 11 % 16 : 0);
    OK(nr_schema_quantize(game->input, &input, sizeof input));
    return input;
}

/* The narrow game's entities come one by one, so that their full records never fill a packet, and then all at once. */
static int spawn_tick(const Game *game, int entity) {
    if (!game->is_narrow) return SPAWN_TICK;
    return entity < FIRST_OF_CROWD ? SPAWN_TICK + 2 * entity : CROWD_TICK;
}

static int exists(const Game *game, int entity, int64_t tick) {
    /* The drone is alone at first, so that any server gives it the slot that the recorded client names. */
    if (entity == DRONE) return tick >= 0;
    if (tick < spawn_tick(game, entity)) return 0;
    if (entity == REUSED) return tick < LEAVE_TICK || tick >= CHANGE_TICK;
    return entity != DESPAWNED || tick < RETURN_TICK;
}

int is_visible(const Game *game, int entity, int64_t tick) {
    return exists(game, entity, tick) && !(entity == HIDDEN && tick >= LEAVE_TICK && tick < RETURN_TICK);
}

int is_owned(int entity, int64_t tick) { return entity <= PLAYER || (entity == HANDED_OVER && tick >= CHANGE_TICK); }

uint32_t mode_at(int entity, int64_t tick) {
    if (entity <= PLAYER) return entity == PLAYER ? NR_MODE_PREDICTED : NR_MODE_AUTHORITATIVE;
    return entity == RECKONED && tick >= CHANGE_TICK ? NR_MODE_RECKONED : NR_MODE_INTERPOLATED;
}

size_t message(uint32_t number, uint8_t bytes[MESSAGE_BYTES]) {
    size_t length = (number - FIRST_MESSAGE) * 37 % MESSAGE_BYTES;
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)(number + i * i);
    return length;
}

/* The number of the message that is due at this tick or frame, or 0. */
static uint32_t message_at(const Game *game, int64_t tick) {
    if (game->is_narrow) return 0;
    int64_t number = tick / MESSAGE_TICKS;
    return tick % MESSAGE_TICKS == 0 && number >= FIRST_MESSAGE && number <= LAST_MESSAGE ? (uint32_t)number : 0;
}

uint32_t delivery_of(uint32_t number) { return number % 2 ? NR_DELIVERY_UNRELIABLE : NR_DELIVERY_RELIABLE; }

void send_client_message(const Game *game, int frame) {
    uint32_t number = message_at(game, frame);
    uint8_t bytes[MESSAGE_BYTES];
    if (number) OK(nr_client_send_message(game->client, number, delivery_of(number), bytes, message(number, bytes)));
}

void simulate(const Game *game, int64_t tick) {
    nr_server server = game->server;
    for (int entity = 0; entity < game->entities; entity++) {
        uint32_t id = wire_id(entity);
        uint32_t type = type_of(game, entity);
        Body body = body_at(game, entity, tick);
        if (!exists(game, entity, tick)) {
            if (exists(game, entity, tick - 1)) OK(nr_server_despawn(server, id));
        } else if (!exists(game, entity, tick - 1)) {
            OK(nr_server_spawn(server, type, id, is_owned(entity, tick) ? CLIENT : NR_NO_CLIENT, &body, sizeof body));
        } else if (entity == TELEPORTED && tick == CHANGE_TICK) {
            OK(nr_server_teleport(server, id, &body, sizeof body));
        } else if (entity != DRONE) {
            OK(nr_server_set_state(server, id, &body, sizeof body));
        }
    }
    if (tick == LEAVE_TICK) OK(nr_server_set_visibility(server, CLIENT, wire_id(HIDDEN), NR_VISIBILITY_NEVER));
    if (tick == RETURN_TICK) OK(nr_server_set_visibility(server, CLIENT, wire_id(HIDDEN), NR_VISIBILITY_DEFAULT));
    if (tick == CHANGE_TICK) {
        OK(nr_server_set_owner(server, wire_id(HANDED_OVER), CLIENT));
        OK(nr_server_set_mode(server, CLIENT, wire_id(RECKONED), NR_MODE_RECKONED));
    }
    uint32_t number = message_at(game, tick);
    uint8_t bytes[MESSAGE_BYTES];
    if (number) OK(nr_server_send_message(server, CLIENT, number, delivery_of(number), bytes, message(number, bytes)));
}
