/*
 * Drives every kind of object over seeded bad links, and prints one hash of every packet and every drawn state.
 * Each language has a port of this file, and every port and platform must print what expected.txt holds.
 *
 * So that ports agree, the game uses only + - * / on doubles, in the order written, and an integer generator.
 * With any argument, it also prints the hash so far after each part, to find where a port departs.
 */
#include <netreckon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) must(call, #call)
enum { FRAMES = 360, FRAMES_PER_TICK = 2, TICK_RATE = 30, DRONES = 12, MTU = 1200 };
enum { SHIP, DRONE };
enum { PLAYER = 7, SHIP_ID = 100, SHOTS_FIELD = 3, FOG_TICK = 100, LEVEL = 3, LEVEL_FRAME = 240 };
enum { RACERS = 2 };

typedef struct { double move[2]; uint8_t fire; } Input;
typedef struct { double position[2], velocity[2], heading; int32_t shots; } Ship;
typedef struct { float position[3], rotation[4]; } Drone;

static nr_schema input_schema, ship_schema, drone_schema;
static nr_packet packet;
static const nr_shape hull = {.struct_size = sizeof hull, .kind = NR_SHAPE_SPHERE, .radius = 3};
static const nr_ray ray = {
    .struct_size = sizeof ray, .origin = {-50, 0.5, 0}, .direction = {1, 0, 0}, .max_distance = 500};

static int32_t must(int32_t status, const char *call) {
    if (status < 0) fprintf(stderr, "%s: %s\n", call, nr_last_error()), exit(1);
    return status;
}

/* ----- The hash: 64-bit FNV-1a. A number goes in as the 8 bytes of a double, lowest first. ----- */

static uint64_t hash = 14695981039346656037u;

static void hash_byte(uint8_t byte) { hash = (hash ^ byte) * 1099511628211u; }

static void hash_number(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    for (int shift = 0; shift < 64; shift += 8) hash_byte((uint8_t)(bits >> shift));
}

static void hash_ship(const Ship *ship) {
    for (int i = 0; i < 2; i++) hash_number(ship->position[i]);
    for (int i = 0; i < 2; i++) hash_number(ship->velocity[i]);
    hash_number(ship->heading);
    hash_number(ship->shots);
}

static void hash_drones(const uint32_t *ids, const Drone *drones, size_t count) {
    for (size_t n = 0; n < count; n++) {
        hash_number(ids[n]);
        for (int i = 0; i < 3; i++) hash_number(drones[n].position[i]);
        for (int i = 0; i < 4; i++) hash_number(drones[n].rotation[i]);
    }
}

static void hash_hit(const nr_hit *hit) {
    hash_number(hit->entity);
    hash_number(hit->distance);
}

/* ----- The game ----- */

static uint32_t seed = 1;

/* From -1 to 1. */
static double random_axis(void) {
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 16) / 32768.0 - 1;
}

static double time_of(int frame) { return frame / 60.0; }

static void steer(Input *input, int frame) {
    for (int i = 0; i < 2 && frame % 20 == 0; i++) input->move[i] = random_axis();
    input->fire = frame % 25 == 0;
}

static void fly(Ship *ship, const Input *input) {
    for (int i = 0; i < 2; i++) {
        ship->velocity[i] = ship->velocity[i] * 0.9 + input->move[i];
        ship->position[i] = ship->position[i] + ship->velocity[i] / TICK_RATE;
    }
    ship->heading = ship->heading + input->move[0] / 8;
    ship->shots += input->fire;
}

static int32_t step(void *ship, const void *input, const nr_step_info *info, void *user) {
    (void)info, (void)user;
    fly(ship, input);
    return 0;
}

/* The server adds a gust now and then, which no client can predict. */
static void fly_on_server(Ship *ship, const Input *input, int64_t tick) {
    fly(ship, input);
    if (tick % 40 == 0) ship->velocity[1] = ship->velocity[1] + 3;
}

/* A point on the unit circle, (c, s), gives both a curved path and a unit quaternion. */
static Drone drone_at(uint32_t id, int64_t tick) {
    double t = (double)tick / 60 - id / 4.0, c = (1 - t * t) / (1 + t * t), s = 2 * t / (1 + t * t);
    Drone drone = {{(float)(id * 8.0 + c), (float)(s * 4), (float)t},
                   {0, (float)(s * 0.6), (float)(s * 0.8), (float)c}};
    return drone;
}

static void declare(void) {
    const nr_field input[] = {
        {NR_FIELD(Input, move, NR_KIND_DVEC2), .precision = 0.015625, .min = -1, .max = 1},
        {NR_FIELD(Input, fire, NR_KIND_BOOL), .input_role = NR_INPUT_ONE_SHOT},
    };
    const nr_field ship[] = {
        {NR_FIELD(Ship, position, NR_KIND_DVEC2), .precision = 0.001},
        {NR_FIELD(Ship, velocity, NR_KIND_DVEC2), .precision = 0.001, .rate_of = "position"},
        {NR_FIELD(Ship, heading, NR_KIND_DANGLE), .precision = 0.001},
        {NR_FIELD(Ship, shots, NR_KIND_I32)},
    };
    const nr_field drone[] = {
        {NR_FIELD(Drone, position, NR_KIND_VEC3), .precision = 0.01},
        {NR_FIELD(Drone, rotation, NR_KIND_QUAT), .precision = 0.002},
    };
    MUST(nr_schema_create("Input", sizeof(Input), input, 2, &input_schema));
    MUST(nr_schema_create("Ship", sizeof(Ship), ship, 4, &ship_schema));
    MUST(nr_schema_create("Drone", sizeof(Drone), drone, 2, &drone_schema));
    MUST(nr_packet_create(MTU, &packet));
}

/* ----- The network ----- */

static uint8_t datagram[MTU];
static size_t length;

static nr_link bad_link(uint64_t link_seed) {
    nr_link_config config;
    nr_link link;
    MUST(nr_link_config_init(&config, sizeof config));
    config.seed = link_seed, config.delay_s = 0.04, config.jitter_s = 0.02;
    config.loss = 0.1, config.duplicate = 0.05, config.reorder = 0.05;
    MUST(nr_link_create(&config, &link));
    return link;
}

static void send_datagram(nr_link link, double now) {
    for (size_t i = 0; i < length; i++) hash_byte(datagram[i]);
    MUST(nr_link_send(link, now, datagram, length));
}

static int receive_datagram(nr_link link, double now) {
    return MUST(nr_link_receive(link, now, datagram, MTU, &length, NULL)) == NR_OK;
}

static void send_packet(nr_link link, double now) {
    MUST(nr_packet_get_bytes(packet, datagram, MTU, &length));
    send_datagram(link, now);
}

static int receive_packet(nr_link link, double now) {
    return receive_datagram(link, now) && MUST(nr_packet_set_bytes(packet, datagram, length)) == NR_OK;
}

/* ----- The parts. They share the generator and the hash, so their order matters. ----- */

/* Entity and Clock. */
static void reckon(void) {
    nr_link link = bad_link(1);
    nr_entity_config config;
    nr_entity mine, theirs;
    nr_clock clock;
    Input input = {{0, 0}, 0}, heard = input;
    MUST(nr_entity_config_init(&config, sizeof config));
    config.tick_rate = TICK_RATE;
    MUST(nr_entity_create(ship_schema, sizeof(Ship), sizeof(Input), &config, &mine));
    MUST(nr_entity_create(ship_schema, sizeof(Ship), sizeof(Input), &config, &theirs));
    MUST(nr_clock_create(NULL, &clock));
    MUST(nr_clock_set_round_trip(clock, 0.1));
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame), sent_s, latency_s;
        Ship drawn;
        steer(&input, frame);
        MUST(nr_entity_update_local(mine, now, &input, sizeof input, step, NULL, NULL));
        if (frame % 6 == 0) {
            MUST(nr_packet_clear(packet));
            MUST(nr_packet_write_f64(packet, now));
            MUST(nr_schema_write(input_schema, packet, NR_SCOPE_EVERYONE, &input, sizeof input));
            MUST(nr_entity_write_packet(mine, packet, NULL, NULL));
            send_packet(link, now);
        }
        while (receive_packet(link, now)) {
            MUST(nr_packet_read_f64(packet, &sent_s));
            MUST(nr_schema_read(input_schema, packet, NR_SCOPE_EVERYONE, &heard, sizeof heard));
            MUST(nr_clock_add_packet(clock, now, sent_s, &latency_s));
            MUST(nr_entity_read_packet(theirs, now, packet, sent_s, latency_s, &heard, sizeof heard, step, NULL, NULL));
        }
        MUST(nr_entity_update_remote(theirs, now, step, NULL, NULL));
        MUST(nr_entity_get_state(theirs, NR_ENTITY_DISPLAY, &drawn, sizeof drawn));
        hash_ship(&drawn);
    }
    nr_entity_destroy(mine), nr_entity_destroy(theirs), nr_clock_destroy(clock), nr_link_destroy(link);
}

/* InputSender, InputQueue and Predictor. */
static void predict(void) {
    nr_link up = bad_link(2), down = bad_link(3);
    nr_input_sender_config sender_config;
    nr_input_queue_config queue_config;
    nr_predictor_config predictor_config;
    nr_input_sender sender;
    nr_input_queue queue;
    nr_predictor predictor;
    Input input = {{0, 0}, 0}, used = input;
    Ship truth = {{0, 0}, {0, 0}, 0, 0}, ship = truth;
    MUST(nr_input_sender_config_init(&sender_config, sizeof sender_config));
    MUST(nr_input_queue_config_init(&queue_config, sizeof queue_config));
    MUST(nr_predictor_config_init(&predictor_config, sizeof predictor_config));
    sender_config.tick_rate = queue_config.tick_rate = predictor_config.tick_rate = TICK_RATE;
    MUST(nr_input_sender_create(input_schema, &sender_config, &sender));
    MUST(nr_input_queue_create(input_schema, &queue_config, &queue));
    MUST(nr_predictor_create(ship_schema, input_schema, sizeof(Input), &predictor_config, &predictor));
    MUST(nr_input_sender_start(sender, 0, 0, 0.1));
    MUST(nr_input_queue_start(queue, 0, 0));
    for (int frame = 1; frame < FRAMES; frame++) {
        double now = time_of(frame);
        int64_t tick = frame / FRAMES_PER_TICK;
        nr_input_report report;
        nr_input_ticks due;
        while (receive_packet(up, now)) MUST(nr_input_queue_read(queue, now, packet));
        if (frame % FRAMES_PER_TICK == 0) {
            MUST(nr_input_queue_take(queue, now, tick, &used, sizeof used, NULL, 0));
            fly_on_server(&truth, &used, tick);
            MUST(nr_packet_clear(packet));
            MUST(nr_input_queue_write_report(queue, packet));
            MUST(nr_schema_write(ship_schema, packet, NR_SCOPE_OWNER, &truth, sizeof truth));
            send_packet(down, now);
        }
        while (receive_packet(down, now)) {
            if (MUST(nr_input_sender_read_report(sender, packet, &report, sizeof report)) != NR_OK) continue;
            MUST(nr_schema_read(ship_schema, packet, NR_SCOPE_OWNER, &ship, sizeof ship));
            MUST(nr_predictor_reconcile(predictor, report.input_tick, &ship, sizeof ship, 0, step, NULL, NULL));
        }
        steer(&input, frame);
        MUST(nr_input_sender_sample(sender, now, &input, sizeof input, 0, &due, sizeof due));
        for (int64_t made = due.first_tick; made < due.first_tick + due.count; made++) {
            MUST(nr_input_sender_get_input(sender, made, &used, sizeof used));
            MUST(nr_predictor_predict(predictor, made, &used, sizeof used, step, NULL));
        }
        MUST(nr_packet_clear(packet));
        MUST(nr_input_sender_write(sender, packet));
        send_packet(up, now);
        MUST(nr_predictor_sample(predictor, now, due.moment - (double)(int64_t)due.moment, &ship, sizeof ship));
        hash_ship(&ship);
    }
    nr_input_sender_destroy(sender), nr_input_queue_destroy(queue), nr_predictor_destroy(predictor);
    nr_link_destroy(up), nr_link_destroy(down);
}

/* Interpolator and History. */
static void play_back(void) {
    nr_link link = bad_link(4);
    nr_interpolator_config interpolator_config;
    nr_history_config history_config;
    nr_interpolator interpolator;
    nr_history history;
    uint32_t ids[DRONES], drawn_ids[DRONES];
    Drone drones[DRONES];
    MUST(nr_interpolator_config_init(&interpolator_config, sizeof interpolator_config));
    MUST(nr_history_config_init(&history_config, sizeof history_config));
    interpolator_config.tick_rate = history_config.tick_rate = TICK_RATE;
    MUST(nr_interpolator_create(drone_schema, &interpolator_config, &interpolator));
    MUST(nr_history_create(drone_schema, &history_config, &history));
    MUST(nr_history_set_default_shapes(history, &hull, 1));
    for (uint32_t id = 0; id < DRONES; id++) ids[id] = id;
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame), moment;
        int64_t tick = frame / FRAMES_PER_TICK;
        size_t count;
        nr_hit hit;
        if (frame % 4 == 0) {
            MUST(nr_packet_clear(packet));
            MUST(nr_packet_write_i64(packet, tick));
            for (uint32_t id = 0; id < DRONES; id++) {
                drones[id] = drone_at(id, tick);
                MUST(nr_schema_write(drone_schema, packet, NR_SCOPE_EVERYONE, &drones[id], sizeof(Drone)));
            }
            MUST(nr_history_record(history, tick, ids, drones, sizeof(Drone), DRONES));
            send_packet(link, now);
        }
        while (receive_packet(link, now)) {
            MUST(nr_packet_read_i64(packet, &tick));
            for (uint32_t id = 0; id < DRONES; id++) {
                MUST(nr_schema_read(drone_schema, packet, NR_SCOPE_EVERYONE, &drones[id], sizeof(Drone)));
            }
            MUST(nr_interpolator_push_batch(interpolator, now, tick, ids, drones, sizeof(Drone), DRONES, NULL, NULL));
        }
        if (MUST(nr_interpolator_advance(interpolator, now, &moment, NULL)) != NR_OK) continue;
        MUST(nr_interpolator_sample_all(interpolator, now, drawn_ids, drones, sizeof(Drone), DRONES, &count));
        hash_drones(drawn_ids, drones, count);
        if (MUST(nr_history_raycast(history, moment, &ray, NULL, &hit, sizeof hit)) == NR_OK) hash_hit(&hit);
    }
    nr_interpolator_destroy(interpolator), nr_history_destroy(history), nr_link_destroy(link);
}

/* One tick of the server: the drones move, and the player's shots are judged and told to it. */
typedef struct { uint16_t kind; char label[9]; } Crate;
typedef struct { char name[17]; uint32_t crate_count, route_length; Crate crates[16]; double route[4][2]; } Hold;

static Hold hold_at(int64_t tick) {
    Hold hold = {.crate_count = (uint32_t)((16 + tick / 50) % 17), .route_length = (uint32_t)(tick / 20 % 5)};
    strcpy(hold.name, tick / 50 % 2 ? "Zo\xc3\xab" : "Al");
    for (uint32_t i = 0; i < hold.crate_count; i++) {
        hold.crates[i].kind = (uint16_t)((tick / 40 + i) * 37);
        strcpy(hold.crates[i].label, i % 8 ? "tungsten" : "ore");
    }
    for (uint32_t i = 0; i < hold.route_length; i++) {
        hold.route[i][0] = (double)tick / 8;
        hold.route[i][1] = i;
    }
    return hold;
}

static void hash_hold(const Hold *hold) {
    for (const char *letter = hold->name; *letter; letter++) hash_byte((uint8_t)*letter);
    for (uint32_t i = 0; i < hold->crate_count; i++) {
        hash_number(hold->crates[i].kind);
        hash_number((double)strlen(hold->crates[i].label));
    }
    for (uint32_t i = 0; i < 2 * hold->route_length; i++) hash_number(hold->route[i / 2][i % 2]);
}

static nr_manifest hold_manifest(void) {
    const nr_field crate_fields[] = {{NR_FIELD(Crate, kind, NR_KIND_U16)}, {NR_STRING(Crate, label)}};
    nr_schema crate, hold;
    nr_manifest_config config;
    nr_manifest manifest;
    MUST(nr_schema_create("Crate", sizeof(Crate), crate_fields, 2, &crate));
    const nr_field fields[] = {
        {NR_STRING(Hold, name)},
        {NR_LIST(Hold, crates, crate_count, NR_KIND_STRUCT), .item = crate},
        {NR_LIST(Hold, route, route_length, NR_KIND_DVEC2), .precision = 0.01},
    };
    MUST(nr_schema_create("Hold", sizeof(Hold), fields, 3, &hold));
    /* The hold begins full, and too large for one of these datagrams. */
    MUST(nr_manifest_config_init(&config, sizeof config));
    config.mtu = 256;
    MUST(nr_manifest_create((nr_schema){0}, &config, &manifest));
    MUST(nr_manifest_add_type(manifest, hold, NULL, NULL, 0, NULL));
    nr_schema_destroy(crate), nr_schema_destroy(hold);
    return manifest;
}

/* Strings and lists, between a Server and a Client. */
static void haul(void) {
    nr_link up = bad_link(21), down = bad_link(22);
    nr_manifest manifest = hold_manifest();
    nr_server server;
    nr_client client;
    Hold truth = hold_at(0), drawn = truth;
    MUST(nr_server_create(manifest, NULL, &server));
    MUST(nr_client_create(manifest, NULL, &client));
    MUST(nr_server_spawn(server, 0, 1, NR_NO_CLIENT, &truth, sizeof truth));
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame);
        int64_t tick;
        while (receive_datagram(up, now)) MUST(nr_server_receive(server, now, PLAYER, datagram, length));
        while (MUST(nr_server_next_tick(server, now, &tick)) == NR_OK) {
            truth = hold_at(tick);
            MUST(nr_server_set_state(server, 1, &truth, sizeof truth));
        }
        while (MUST(nr_server_write_packet(server, now, PLAYER, datagram, MTU, &length)) == NR_OK)
            send_datagram(down, now);
        while (receive_datagram(down, now)) MUST(nr_client_receive(client, now, datagram, length));
        MUST(nr_client_advance(client, now, NULL, 0));
        while (MUST(nr_client_write_packet(client, now, datagram, MTU, &length)) == NR_OK) send_datagram(up, now);
        if (MUST(nr_client_sample(client, 0, 1, &drawn, sizeof drawn)) == NR_OK) hash_hold(&drawn);
    }
    if (drawn.route_length == 0) fputs("the client does not draw the route\n", stderr), exit(1);
    nr_client_destroy(client), nr_server_destroy(server), nr_manifest_destroy(manifest);
    nr_link_destroy(up), nr_link_destroy(down);
}

static void serve_tick(nr_server server, int64_t tick, Ship *ship) {
    uint32_t clients[1];
    size_t count;
    Input input = {{0, 0}, 0};
    nr_hit hit;
    for (uint32_t id = 0; id < DRONES; id++) {
        Drone drone = drone_at(id, tick);
        MUST(nr_server_set_state(server, id, &drone, sizeof drone));
    }
    MUST(nr_server_get_clients(server, clients, 1, &count));
    if (tick == FOG_TICK) {
        MUST(nr_server_set_view(server, PLAYER, (const double[3]){0}, 20));
        MUST(nr_server_set_numbered_view(server, PLAYER, 1, (const double[3]){60}, 10));
        MUST(nr_server_set_client_team(server, PLAYER, 1));
        MUST(nr_server_set_entity_team(server, DRONES - 1, 1));
    }
    if (count == 0 || MUST(nr_server_take_input(server, PLAYER, &input, sizeof input, NULL, 0)) != NR_OK) return;
    fly_on_server(ship, &input, tick);
    MUST(nr_server_set_state(server, SHIP_ID, ship, sizeof *ship));
    if (input.fire && MUST(nr_server_raycast(server, PLAYER, &ray, NULL, &hit, sizeof hit)) == NR_OK) {
        hash_hit(&hit);
        MUST(nr_server_send_message(server, PLAYER, hit.entity, NR_DELIVERY_RELIABLE, "hit", 3));
    }
}

static void populate(nr_server server, const Ship *ship) {
    MUST(nr_server_spawn(server, SHIP, SHIP_ID, PLAYER, ship, sizeof *ship));
    for (uint32_t id = 0; id < DRONES; id++) {
        Drone drone = drone_at(id, 0);
        MUST(nr_server_spawn(server, DRONE, id, NR_NO_CLIENT, &drone, sizeof drone));
    }
}

/* Slow motion, a pause, and then haste. */
static double time_scale_at(int frame) { return frame < 100 || frame >= 190 ? 1 : frame < 130 ? 0.25 : frame < 160 ? 0 : 2; }

/* Manifest, Server and Client. */
static void replicate(void) {
    nr_link up = bad_link(5), down = bad_link(6);
    nr_manifest_config config;
    nr_client_config client_config;
    nr_type_config drone_config;
    nr_manifest manifest;
    nr_server server;
    nr_client client;
    Input input = {{0, 0}, 0}, used = input;
    Ship truth = {{0, 0}, {0, 0}, 0, 0}, ship = truth;
    uint32_t ids[DRONES];
    Drone drones[DRONES];
    MUST(nr_manifest_config_init(&config, sizeof config));
    config.tick_rate = TICK_RATE, config.send_rate = 15;
    MUST(nr_manifest_create(input_schema, &config, &manifest));
    MUST(nr_manifest_add_type(manifest, ship_schema, NULL, NULL, 0, NULL));
    MUST(nr_type_config_init(&drone_config, sizeof drone_config));
    drone_config.team_visibility = NR_VISIBILITY_ALWAYS;
    MUST(nr_manifest_add_type(manifest, drone_schema, &drone_config, &hull, 1, NULL));
    MUST(nr_server_create(manifest, NULL, &server));
    MUST(nr_client_config_init(&client_config, sizeof client_config));
    client_config.loads_levels = 1;
    MUST(nr_client_create(manifest, &client_config, &client));
    MUST(nr_client_watch_field(client, SHIP, SHOTS_FIELD));
    populate(server, &truth);
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame);
        int64_t tick;
        size_t count;
        nr_event event;
        nr_client_step stepping;
        MUST(nr_server_set_time_scale(server, time_scale_at(frame)));
        if (frame == LEVEL_FRAME) {
            MUST(nr_server_begin_level(server, LEVEL));
            populate(server, &truth);
        }
        while (receive_datagram(up, now)) MUST(nr_server_receive(server, now, PLAYER, datagram, length));
        while (MUST(nr_server_next_tick(server, now, &tick)) == NR_OK) serve_tick(server, tick, &truth);
        while (MUST(nr_server_write_packet(server, now, PLAYER, datagram, MTU, &length)) == NR_OK)
            send_datagram(down, now);

        while (receive_datagram(down, now)) MUST(nr_client_receive(client, now, datagram, length));
        steer(&input, frame);
        MUST(nr_client_advance(client, now, &input, sizeof input));
        while (MUST(nr_client_next_step(client, &used, sizeof used, &stepping, sizeof stepping)) == NR_OK) {
            hash_number((double)stepping.oldest_tick);
            if (MUST(nr_client_get_predicted(client, SHIP_ID, &ship, sizeof ship)) != NR_OK) continue;
            fly(&ship, &used);
            MUST(nr_client_set_predicted(client, SHIP_ID, &ship, sizeof ship));
        }
        while (MUST(nr_client_write_packet(client, now, datagram, MTU, &length)) == NR_OK) send_datagram(up, now);
        while (MUST(nr_client_next_event(client, &event, sizeof event, datagram, MTU)) == NR_OK) {
            hash_number(event.kind);
            hash_number((double)event.tick);
            if (event.kind == NR_EVENT_LEVEL) MUST(nr_client_mark_ready(client));
        }
        if (MUST(nr_client_sample(client, SHIP, SHIP_ID, &ship, sizeof ship)) == NR_OK) hash_ship(&ship);
        MUST(nr_client_sample_all(client, DRONE, ids, drones, sizeof(Drone), DRONES, &count));
        hash_drones(ids, drones, count);
    }
    if (ship.shots == 0) fputs("the client never drew its ship firing\n", stderr), exit(1);
    nr_client_destroy(client), nr_server_destroy(server), nr_manifest_destroy(manifest);
    nr_link_destroy(up), nr_link_destroy(down);
}

/* One frame of a client that flies every ship by its owner's input, and draws the other's. */
static void race_frame(nr_client client, uint32_t id, double now, const Input *input) {
    Input used;
    Ship ship;
    nr_owner_input_info info;
    MUST(nr_client_advance(client, now, input, sizeof *input));
    while (MUST(nr_client_next_step(client, &used, sizeof used, NULL, 0)) == NR_OK) {
        for (uint32_t owner = 0; owner < RACERS; owner++) {
            if (MUST(nr_client_get_predicted(client, owner, &ship, sizeof ship)) != NR_OK) continue;
            if (MUST(nr_client_get_owner_input(client, owner, &used, sizeof used, &info, sizeof info)) != NR_OK) continue;
            hash_number(info.guessed_ticks);
            fly(&ship, &used);
            MUST(nr_client_set_predicted(client, owner, &ship, sizeof ship));
        }
    }
    if (MUST(nr_client_sample(client, SHIP, 1 - id, &ship, sizeof ship)) == NR_OK) hash_ship(&ship);
}

/* Forwarded inputs, and an input delay. */
static void race(void) {
    nr_link ups[RACERS], downs[RACERS];
    nr_manifest_config config;
    nr_type_config type;
    nr_manifest manifest;
    nr_server server;
    nr_client clients[RACERS];
    Input inputs[RACERS] = {{{0, 0}, 0}}, used;
    Ship ships[RACERS] = {{{0, 0}, {0, 0}, 0, 0}};
    MUST(nr_manifest_config_init(&config, sizeof config));
    MUST(nr_type_config_init(&type, sizeof type));
    config.tick_rate = TICK_RATE;
    type.other_mode = NR_MODE_PREDICTED;
    type.forward_inputs = 1;
    MUST(nr_manifest_create(input_schema, &config, &manifest));
    MUST(nr_manifest_add_type(manifest, ship_schema, &type, NULL, 0, NULL));
    MUST(nr_server_create(manifest, NULL, &server));
    for (uint32_t id = 0; id < RACERS; id++) {
        ups[id] = bad_link(20 + id);
        downs[id] = bad_link(30 + id);
        MUST(nr_client_create(manifest, NULL, &clients[id]));
        MUST(nr_client_set_input_delay(clients[id], 1 + id));
        MUST(nr_server_spawn(server, SHIP, id, id, &ships[id], sizeof(Ship)));
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame);
        while (MUST(nr_server_next_tick(server, now, NULL)) == NR_OK) {
            uint32_t ids[RACERS];
            size_t count;
            MUST(nr_server_get_clients(server, ids, RACERS, &count));
            for (size_t n = 0; n < count; n++) {
                if (MUST(nr_server_take_input(server, ids[n], &used, sizeof used, NULL, 0)) != NR_OK) continue;
                fly(&ships[ids[n]], &used);
                MUST(nr_server_set_state(server, ids[n], &ships[ids[n]], sizeof(Ship)));
            }
        }
        for (uint32_t id = 0; id < RACERS; id++) {
            while (MUST(nr_server_write_packet(server, now, id, datagram, MTU, &length)) == NR_OK)
                send_datagram(downs[id], now);
            while (receive_datagram(downs[id], now)) MUST(nr_client_receive(clients[id], now, datagram, length));
            steer(&inputs[id], frame);
            race_frame(clients[id], id, now, &inputs[id]);
            while (MUST(nr_client_write_packet(clients[id], now, datagram, MTU, &length)) == NR_OK)
                send_datagram(ups[id], now);
            while (receive_datagram(ups[id], now)) MUST(nr_server_receive(server, now, id, datagram, length));
        }
    }
    for (uint32_t id = 0; id < RACERS; id++) {
        nr_client_destroy(clients[id]);
        nr_link_destroy(ups[id]);
        nr_link_destroy(downs[id]);
    }
    nr_server_destroy(server);
    nr_manifest_destroy(manifest);
}

/* ----- References, parents, predicted spawns and local players ----- */

enum { SAILOR = 1, ROCKET };
/* Local player N has the sailor whose id is N. The gunner fires rockets, and the other steps on and off the ferry. */
enum { GUNNER = 0, SAILORS = 2, FIRST_ROCKET = 200, MOST_ROCKETS = 16, FUSE = 20, HAIL = 5 };

typedef struct { uint64_t deck, mate; double position[2]; } Sailor;
typedef struct { double position[2]; int32_t fuse; } Rocket;
typedef struct { uint64_t rocket; int32_t tick; } Hail;
/* The server's game. Its rockets are those from `oldest` up to `next`. */
typedef struct { Ship ferry; uint32_t oldest, next; } Crossing;

static void walk(Sailor *sailor, const Input *input) {
    for (int i = 0; i < 2; i++) sailor->position[i] = sailor->position[i] + input->move[i] / 8;
}

static int burns_out(Rocket *rocket) {
    rocket->position[0] = rocket->position[0] + 0.5;
    return --rocket->fuse <= 0;
}

static nr_manifest crossing_manifest(void) {
    const nr_field sailor_fields[] = {
        {NR_FIELD(Sailor, deck, NR_KIND_PARENT)},
        {NR_FIELD(Sailor, mate, NR_KIND_REFERENCE)},
        {NR_FIELD(Sailor, position, NR_KIND_DVEC2), .precision = 0.001},
    };
    const nr_field rocket_fields[] = {
        {NR_FIELD(Rocket, position, NR_KIND_DVEC2), .precision = 0.001},
        {NR_FIELD(Rocket, fuse, NR_KIND_I32)},
    };
    const nr_field hail_fields[] = {{NR_FIELD(Hail, rocket, NR_KIND_REFERENCE)}, {NR_FIELD(Hail, tick, NR_KIND_I32)}};
    nr_schema sailor, rocket, hail;
    nr_manifest_config config;
    nr_type_config turning, predicted;
    nr_manifest manifest;
    MUST(nr_schema_create("Sailor", sizeof(Sailor), sailor_fields, 3, &sailor));
    MUST(nr_schema_create("Rocket", sizeof(Rocket), rocket_fields, 2, &rocket));
    MUST(nr_schema_create("Hail", sizeof(Hail), hail_fields, 2, &hail));
    MUST(nr_manifest_config_init(&config, sizeof config));
    MUST(nr_type_config_init(&turning, sizeof turning));
    MUST(nr_type_config_init(&predicted, sizeof predicted));
    config.tick_rate = TICK_RATE;
    turning.rotation_field = "heading";
    predicted.predict_spawns = 1;
    MUST(nr_manifest_create(input_schema, &config, &manifest));
    MUST(nr_manifest_add_type(manifest, ship_schema, &turning, NULL, 0, NULL));
    MUST(nr_manifest_add_type(manifest, sailor, NULL, NULL, 0, NULL));
    MUST(nr_manifest_add_type(manifest, rocket, &predicted, NULL, 0, NULL));
    MUST(nr_manifest_add_message(manifest, HAIL, hail));
    nr_schema_destroy(sailor);
    nr_schema_destroy(rocket);
    nr_schema_destroy(hail);
    return manifest;
}

static void serve_sailor(nr_server server, uint32_t id, int64_t tick, Crossing *game) {
    Input input;
    Sailor sailor;
    MUST(nr_server_get_player_input(server, PLAYER, id, &input, sizeof input, NULL, 0));
    MUST(nr_server_get_state(server, id, &sailor, sizeof sailor));
    walk(&sailor, &input);
    if (input.fire && id == GUNNER) {
        const Rocket rocket = {{sailor.position[0], sailor.position[1]}, FUSE};
        Hail hail = {0, (int32_t)tick};
        MUST(nr_server_spawn(server, ROCKET, game->next, PLAYER, &rocket, sizeof rocket));
        MUST(nr_server_get_reference(server, game->next++, &hail.rocket));
        MUST(nr_server_send_message(server, PLAYER, HAIL, NR_DELIVERY_RELIABLE, &hail, sizeof hail));
    } else if (input.fire) {
        uint64_t deck = 0;
        if (!sailor.deck) MUST(nr_server_get_reference(server, SHIP_ID, &deck));
        MUST(nr_server_reparent(server, id, deck, &sailor, sizeof sailor));
    }
    MUST(nr_server_commit_state(server, id, &sailor, sizeof sailor));
}

static void serve_crossing(nr_server server, int64_t tick, Crossing *game) {
    Input input = {{0.25, 0.5}, 0};
    uint32_t client;
    size_t clients;
    fly(&game->ferry, &input);
    MUST(nr_server_set_state(server, SHIP_ID, &game->ferry, sizeof game->ferry));
    for (uint32_t id = game->oldest; id < game->next; id++) {
        Rocket rocket;
        MUST(nr_server_get_state(server, id, &rocket, sizeof rocket));
        const int is_spent = burns_out(&rocket);
        MUST(nr_server_commit_state(server, id, &rocket, sizeof rocket));
        if (is_spent) MUST(nr_server_despawn(server, game->oldest++));
    }
    MUST(nr_server_get_clients(server, &client, 1, &clients));
    if (clients == 0 || MUST(nr_server_take_input(server, PLAYER, &input, sizeof input, NULL, 0)) != NR_OK) return;
    for (uint32_t id = 0; id < SAILORS; id++) serve_sailor(server, id, tick, game);
}

static void predict_crossing(nr_client client) {
    uint32_t ids[MOST_ROCKETS];
    Rocket rockets[MOST_ROCKETS];
    size_t count;
    MUST(nr_client_get_predicted_all(client, ROCKET, ids, rockets, sizeof(Rocket), MOST_ROCKETS, &count));
    for (size_t n = 0; n < count; n++) {
        const int is_spent = burns_out(&rockets[n]);
        MUST(nr_client_commit_predicted(client, ids[n], &rockets[n], sizeof(Rocket)));
        if (is_spent) MUST(nr_client_despawn(client, ids[n]));
    }
    for (uint32_t id = 0; id < SAILORS; id++) {
        Input input;
        Sailor sailor;
        if (MUST(nr_client_get_predicted(client, id, &sailor, sizeof sailor)) != NR_OK) continue;
        if (MUST(nr_client_get_player_input(client, id, id, &input, sizeof input, NULL, 0)) != NR_OK) continue;
        walk(&sailor, &input);
        if (input.fire && id == GUNNER) {
            const Rocket rocket = {{sailor.position[0], sailor.position[1]}, FUSE};
            MUST(nr_client_spawn(client, ROCKET, &rocket, sizeof rocket, NULL));
        } else if (input.fire) {
            uint64_t deck = 0;
            if (!sailor.deck) MUST(nr_client_get_reference(client, SHIP_ID, &deck));
            MUST(nr_client_reparent(client, id, deck, &sailor, sizeof sailor));
        }
        MUST(nr_client_commit_predicted(client, id, &sailor, sizeof sailor));
    }
}

/* Gives 1 if the reference names an entity that is drawn. */
static int hash_reference(nr_client client, uint64_t reference) {
    uint32_t id;
    const int is_drawn = MUST(nr_client_resolve(client, reference, &id)) == NR_OK;
    if (is_drawn) hash_number(id);
    return is_drawn;
}

/* What the client has been shown, so that the hash cannot be of a game in which nothing worked. */
static int hails, confirmations, frames_aboard;

static void watch_crossing(nr_client client) {
    uint32_t ids[MOST_ROCKETS];
    Rocket rockets[MOST_ROCKETS];
    size_t count;
    nr_event event;
    while (MUST(nr_client_next_event(client, &event, sizeof event, datagram, MTU)) == NR_OK) {
        if (event.kind == NR_EVENT_MESSAGE) {
            Hail hail;
            memcpy(&hail, datagram, sizeof hail);
            hash_number(hail.tick);
            hails += hash_reference(client, hail.rocket);
        } else if (event.kind == NR_EVENT_SPAWN_CONFIRMED) {
            hash_number(event.provisional_id);
            hash_number(event.entity);
            confirmations++;
        } else if (event.kind == NR_EVENT_DESPAWNED) {
            hash_number(event.departure);
            hash_number(event.repeated);
        }
    }
    for (uint32_t id = 0; id < SAILORS; id++) {
        Sailor drawn, local;
        if (MUST(nr_client_sample(client, SAILOR, id, &drawn, sizeof drawn)) != NR_OK) continue;
        MUST(nr_client_sample_local(client, SAILOR, id, &local, sizeof local));
        for (int i = 0; i < 2; i++) hash_number(drawn.position[i]);
        for (int i = 0; i < 2; i++) hash_number(local.position[i]);
        frames_aboard += hash_reference(client, drawn.deck);
        hash_reference(client, drawn.mate);
    }
    MUST(nr_client_sample_all(client, ROCKET, ids, rockets, sizeof(Rocket), MOST_ROCKETS, &count));
    for (size_t n = 0; n < count; n++) {
        hash_number(ids[n]);
        for (int i = 0; i < 2; i++) hash_number(rockets[n].position[i]);
    }
}

static void cross(void) {
    const nr_link up = bad_link(40), down = bad_link(41);
    const nr_manifest manifest = crossing_manifest();
    nr_client_config config;
    nr_server server;
    nr_client client;
    Input inputs[SAILORS] = {{{0, 0}, 0}}, used;
    Crossing game = {{{0, 0}, {0, 0}, 0, 0}, FIRST_ROCKET, FIRST_ROCKET};
    Sailor sailor = {0, 0, {0, 0}};
    MUST(nr_client_config_init(&config, sizeof config));
    config.local_players = SAILORS;
    MUST(nr_server_create(manifest, NULL, &server));
    MUST(nr_client_create(manifest, &config, &client));
    MUST(nr_server_spawn(server, SHIP, SHIP_ID, NR_NO_CLIENT, &game.ferry, sizeof game.ferry));
    MUST(nr_server_spawn(server, SAILOR, GUNNER, PLAYER, &sailor, sizeof sailor));
    MUST(nr_server_get_reference(server, GUNNER, &sailor.mate));
    MUST(nr_server_spawn(server, SAILOR, 1, PLAYER, &sailor, sizeof sailor));
    for (int frame = 0; frame < FRAMES; frame++) {
        double now = time_of(frame);
        int64_t tick;
        while (receive_datagram(up, now)) MUST(nr_server_receive(server, now, PLAYER, datagram, length));
        while (MUST(nr_server_next_tick(server, now, &tick)) == NR_OK) serve_crossing(server, tick, &game);
        while (MUST(nr_server_write_packet(server, now, PLAYER, datagram, MTU, &length)) == NR_OK)
            send_datagram(down, now);

        while (receive_datagram(down, now)) MUST(nr_client_receive(client, now, datagram, length));
        for (int player = 0; player < SAILORS; player++) steer(&inputs[player], frame);
        MUST(nr_client_set_player_input(client, 1, &inputs[1], sizeof(Input)));
        MUST(nr_client_advance(client, now, &inputs[0], sizeof(Input)));
        while (MUST(nr_client_next_step(client, &used, sizeof used, NULL, 0)) == NR_OK) predict_crossing(client);
        while (MUST(nr_client_write_packet(client, now, datagram, MTU, &length)) == NR_OK) send_datagram(up, now);
        watch_crossing(client);
    }
    if (hails == 0 || confirmations == 0 || frames_aboard == 0) {
        fputs("the client missed the hails, the rockets or the ferry\n", stderr);
        exit(1);
    }
    nr_client_destroy(client);
    nr_server_destroy(server);
    nr_manifest_destroy(manifest);
    nr_link_destroy(up);
    nr_link_destroy(down);
}

int main(int argc, char **argv) {
    void (*const parts[])(void) = {reckon, predict, play_back, haul, race, cross, replicate};
    (void)argv;
    declare();
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        parts[part]();
        if (argc > 1 || parts[part] == replicate)
            printf("%08lx%08lx\n", (unsigned long)(hash >> 32), (unsigned long)(hash & 0xffffffffu));
    }
    nr_schema_destroy(input_schema), nr_schema_destroy(ship_schema), nr_schema_destroy(drone_schema);
    nr_packet_destroy(packet);
    return 0;
}
