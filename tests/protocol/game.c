#include "game.h"

enum { SPAWN_TICK = 45, REST_TICK = 100, LEAVE_TICK = 150, CHANGE_TICK = 200, RETURN_TICK = 250 };

Game game_create(void) {
    static const nr_field body[] = {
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
    static const nr_field input[] = {
        {NR_FIELD(Input, frame, NR_KIND_I32)},
        {NR_FIELD(Input, stick, NR_KIND_VEC2), .precision = 1.0 / 128, .min = -1, .max = 1},
        {NR_FIELD(Input, yaw, NR_KIND_ANGLE), .precision = 0.125, .period = 360},
        {NR_FIELD(Input, buttons, NR_KIND_U16), .input_role = NR_INPUT_BUTTONS},
        {NR_FIELD(Input, jump, NR_KIND_BOOL), .input_role = NR_INPUT_VALUE},
    };
    static const char *const names[] = {"Player", "Drone", "Crate"};
    static const uint32_t owner_modes[] = {NR_MODE_PREDICTED, NR_MODE_AUTHORITATIVE, NR_MODE_INTERPOLATED};
    const nr_manifest_config settings = {sizeof settings, 7, 60, 20, MTU, 1000};
    Game game;
    OK(nr_schema_create("Body", sizeof(Body), body, COUNT(body), &game.body));
    OK(nr_schema_create("Input", sizeof(Input), input, COUNT(input), &game.input));
    OK(nr_manifest_create(game.input, &settings, &game.manifest));
    for (size_t type = 0; type < COUNT(names); type++) {
        nr_type_config config;
        nr_schema schema;
        OK(nr_type_config_init(&config, sizeof config));
        config.owner_mode = owner_modes[type];
        OK(nr_schema_create(names[type], sizeof(Body), body, COUNT(body), &schema));
        OK(nr_manifest_add_type(game.manifest, schema, &config, NULL, 0, NULL));
        OK(nr_schema_destroy(schema));
    }
    OK(nr_server_create(game.manifest, NULL, &game.server));
    OK(nr_client_create(game.manifest, NULL, &game.client));
    return game;
}

void game_destroy(const Game *game) {
    OK(nr_client_destroy(game->client));
    OK(nr_server_destroy(game->server));
    OK(nr_manifest_destroy(game->manifest));
    OK(nr_schema_destroy(game->input));
    OK(nr_schema_destroy(game->body));
}

double frame_time(int frame) { return 100 + frame / 60.0; }

uint32_t wire_id(int entity) { return entity == PLAYER ? 4000000000u : (uint32_t)(entity * entity * entity); }

/* Goes from -1 to 1 and back. Plain arithmetic gives the same bits on every platform. */
static float wave(int at, int period) { return (float)(abs(at % period * 4 - period * 2) - period) / (float)period; }

Body body_at(const Game *game, int entity, int64_t tick) {
    /* Most crates come to rest, and some of those wake again. */
    int rests = entity > DESPAWNED + 2 && tick > REST_TICK && (entity % 3 || tick < RETURN_TICK);
    int t = rests ? REST_TICK : (int)tick;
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
    OK(nr_schema_quantize(game->body, &body, sizeof body));
    return body;
}

Input input_at(const Game *game, int frame) {
    int held = frame / 30 % 3 ? frame : frame / 30 * 30;
    Input input = {frame, {wave(held, 50), frame / 45 % 2 ? 1.0f : 0.0f}, (float)held * 2.5f, 0, frame % 23 < 2, 0};
    input.buttons = (uint16_t)(frame % 11 < 3 ? 1 << frame / 11 % 16 : 0);
    OK(nr_schema_quantize(game->input, &input, sizeof input));
    return input;
}

static int exists(int entity, int64_t tick) {
    /* The drone is alone at first, so that any server gives it the slot that the recorded client names. */
    if (entity == DRONE) return tick >= 0;
    if (tick < SPAWN_TICK) return 0;
    if (entity == REUSED) return tick < LEAVE_TICK || tick >= CHANGE_TICK;
    return entity != DESPAWNED || tick < RETURN_TICK;
}

int is_visible(int entity, int64_t tick) {
    return exists(entity, tick) && !(entity == HIDDEN && tick >= LEAVE_TICK && tick < RETURN_TICK);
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
static uint32_t message_at(int64_t tick) {
    int64_t number = tick / MESSAGE_TICKS;
    return tick % MESSAGE_TICKS == 0 && number >= FIRST_MESSAGE && number <= LAST_MESSAGE ? (uint32_t)number : 0;
}

uint32_t delivery_of(uint32_t number) { return number % 2 ? NR_DELIVERY_UNRELIABLE : NR_DELIVERY_RELIABLE; }

void send_client_message(const Game *game, int frame) {
    uint32_t number = message_at(frame);
    uint8_t bytes[MESSAGE_BYTES];
    if (number) OK(nr_client_send_message(game->client, number, delivery_of(number), bytes, message(number, bytes)));
}

void simulate(const Game *game, int64_t tick) {
    nr_server server = game->server;
    for (int entity = 0; entity < ENTITIES; entity++) {
        uint32_t id = wire_id(entity);
        uint32_t type = entity == PLAYER ? PLAYER_TYPE : entity == DRONE ? DRONE_TYPE : CRATE_TYPE;
        Body body = body_at(game, entity, tick);
        if (!exists(entity, tick)) {
            if (exists(entity, tick - 1)) OK(nr_server_despawn(server, id));
        } else if (!exists(entity, tick - 1)) {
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
    uint32_t number = message_at(tick);
    uint8_t bytes[MESSAGE_BYTES];
    if (number) OK(nr_server_send_message(server, CLIENT, number, delivery_of(number), bytes, message(number, bytes)));
}
