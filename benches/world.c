/* A large server: `world growth|threads|match [staggered]`. Every entity has a position and a rotation and moves in every
 * tick, and each of 100 clients has about 200 in view, at 60 ticks and 20 snapshots a second and 100 ms round trip.
 *
 * `growth` and `threads` time the writing of that alone. In the `match`, each client also steers and predicts an entity of
 * its own, and shoots twice a second at one that it draws. Each shot is rewound, spawns a shell and sends a message, every
 * fourth hit has its target respawn, the players chat, and the links jitter and lose 1%. */
#define _GNU_SOURCE
#include "support/match.h"
#include "support/meters.h"
#include "support/must.h"
#include "support/scatter.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CLIENTS = 100, IN_VIEW = 200, TICK_RATE = 60, TICKS_A_SNAPSHOT = 3, WARM_UP = 60, ROUNDS = 200 };
enum { FRAMES_A_SHOT = 30, SHELL_TICKS = 25, HITS_A_LIFE = 4, FRAMES_A_CHAT = 600, MATCH_TICKS = 600, MATCH_RUNS = 3 };
/* The types of the entities, and of the messages. */
enum { BODY, SHELL };
enum { HIT, CHAT };
/* An entity to each 100 square metres. */
#define SPACING 10.0

typedef struct {
    float move, aim;
    uint8_t fire;
} Controls;

typedef struct {
    float position[3], rotation[4];
} Pose;

/* Its entity's id is its client's, and its shell's is that plus the count of the bodies. */
typedef struct {
    Pose pose, shell;
    int shell_ticks;
    uint32_t target;
    Controls controls;
} Player;

typedef struct {
    Match match;
    int is_match;
    /* The bodies. In a match, the first are the players'. */
    uint32_t count, *ids;
    Pose *poses;
    Player players[CLIENTS];
    int64_t frame;
    long shots, hits, chats;
    /* This snapshot's datagrams, kept so that only the server's own work is timed. */
    uint8_t datagrams[CLIENTS][4][MATCH_MTU];
    size_t lengths[CLIENTS][4];
    /* The server's time in the last tick. */
    double tick_s;
} World;

static uint32_t staggers;

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double now(const World *world) { return (double)world->frame / TICK_RATE; }

/* Each runs in a circle of its own, and ids say nothing about places. */
static Pose pose_of(const World *world, uint32_t id) {
    const double side = SPACING * sqrt(world->count), angle = 7 * scatter(id, 2) + now(world) * (0.2 + scatter(id, 3));
    const float half = (float)angle / 2, s = sinf(half), c = cosf(half);
    return (Pose){{(float)(side * scatter(id, 0)) + 5 * (c * c - s * s), (float)(side * scatter(id, 1)) + 10 * s * c, 0}, {0, 0, s, c}};
}

static double view_radius(void) { return SPACING * sqrt(IN_VIEW / M_PI) / 1.03; }

static Pose home_of(const World *world, uint32_t client) {
    const double side = SPACING * sqrt(world->count), radius = view_radius(), inner = side - 3 * radius;
    return (Pose){{(float)(1.5 * radius + inner * (client % 10) / 9), (float)(1.5 * radius + inner * (client / 10) / 9), 0}, {0, 0, 0, 1}};
}

static void place_view(World *world, uint32_t client) {
    const Pose eye = world->is_match ? world->players[client].pose : home_of(world, client);
    const double center[3] = {eye.position[0] + (world->is_match ? 0 : 9 * sin(now(world))), eye.position[1]};
    MUST(nr_server_set_view(world->match.server, client, center, view_radius()));
}

static void step(Pose *pose, const Controls *controls) {
    pose->position[0] += 9 * controls->move / TICK_RATE;
    pose->rotation[2] = sinf(controls->aim / 2), pose->rotation[3] = cosf(controls->aim / 2);
}

static void shoot(World *world, uint32_t client, float aim) {
    const nr_server server = world->match.server;
    const nr_hit_filter others = {sizeof others, 0, 1, client};
    Player *player = &world->players[client];
    Pose eye = player->pose;
    nr_hit hit;
    MUST(nr_server_get_rewound_state(server, client, client, &eye, sizeof eye));
    const nr_ray ray = {sizeof ray, 0, {eye.position[0], eye.position[1], 0}, {cos(aim), sin(aim), 0}, view_radius()};
    world->shots++;
    if (player->shell_ticks == 0) {
        player->shell = player->pose, player->shell_ticks = SHELL_TICKS;
        MUST(nr_server_spawn(server, SHELL, world->count + client, NR_NO_CLIENT, &player->shell, sizeof(Pose)));
    }
    if (MUST(nr_server_raycast(server, client, &ray, &others, &hit, sizeof hit)) != NR_OK) return;
    MUST(nr_server_send_to_entity(server, hit.entity, 0, HIT, NR_DELIVERY_RELIABLE, &client, sizeof client));
    if (++world->hits % HITS_A_LIFE == 0 && hit.entity >= CLIENTS) {
        MUST(nr_server_despawn(server, hit.entity));
        MUST(nr_server_spawn(server, BODY, hit.entity, NR_NO_CLIENT, &world->poses[hit.entity], sizeof(Pose)));
    }
}

static void serve_player(World *world, uint32_t client) {
    const nr_server server = world->match.server;
    Player *player = &world->players[client];
    Controls controls;
    if (player->shell_ticks > 0) {
        player->shell.position[1] += 0.5f;
        if (--player->shell_ticks == 0) MUST(nr_server_despawn(server, world->count + client));
        else MUST(nr_server_set_state(server, world->count + client, &player->shell, sizeof(Pose)));
    }
    while (MUST(nr_server_take_input(server, client, &controls, sizeof controls, NULL, 0)) == NR_OK) {
        step(&player->pose, &controls);
        MUST(nr_server_commit_state(server, client, &player->pose, sizeof(Pose)));
    }
    while (MUST(nr_server_take_shot(server, client, &controls, sizeof controls, NULL, 0)) == NR_OK) shoot(world, client, controls.aim);
}

static void run_tick(World *world) {
    const nr_server server = world->match.server;
    const uint32_t first = world->is_match ? CLIENTS : 0;
    uint32_t clients[CLIENTS];
    size_t connected;
    nr_event event;
    char text[MATCH_MTU];
    while (MUST(nr_server_next_event(server, &event, sizeof event, text, sizeof text)) == NR_OK) {
        if (event.kind != NR_EVENT_MESSAGE) continue;
        MUST(nr_server_send_on_channel(server, NR_ALL_CLIENTS, 1, CHAT, NR_DELIVERY_RELIABLE, text, event.length));
        world->chats++;
    }
    MUST(nr_server_get_clients(server, clients, CLIENTS, &connected));
    for (size_t c = 0; c < connected; c++) {
        if (world->is_match) serve_player(world, clients[c]);
        place_view(world, clients[c]);
    }
    MUST(nr_server_set_state_batch(server, BODY, world->ids + first, world->poses + first, sizeof(Pose), world->count - first));
}

/* A client's frame in the match. It aims at where it has drawn its target. */
static void play(World *world, uint32_t id) {
    const nr_client client = world->match.seats[id].client;
    const int64_t frame = world->frame + 7 * id;
    Controls *controls = &world->players[id].controls, stepped;
    Pose own, target;
    nr_event event;
    char text[MATCH_MTU] = "Two of them went round the back.";
    controls->move = (float)cos(now(world));
    MUST(nr_client_advance(client, now(world), controls, sizeof *controls));
    while (MUST(nr_client_next_step(client, &stepped, sizeof stepped, NULL, 0)) == NR_OK) {
        if (nr_client_get_predicted(client, id, &own, sizeof own) != NR_OK) continue;
        step(&own, &stepped);
        MUST(nr_client_commit_predicted(client, id, &own, sizeof own));
    }
    const int has_aim = nr_client_sample(client, BODY, id, &own, sizeof own) == NR_OK &&
                        nr_client_sample(client, BODY, world->players[id].target, &target, sizeof target) == NR_OK;
    if (has_aim) controls->aim = atan2f(target.position[1] - own.position[1], target.position[0] - own.position[0]);
    controls->fire = has_aim && frame % FRAMES_A_SHOT == 0;
    if (frame % FRAMES_A_CHAT == 0) MUST(nr_client_send_message(client, CHAT, NR_DELIVERY_RELIABLE, text, strlen(text)));
    while (MUST(nr_client_next_event(client, &event, sizeof event, text, sizeof text)) == NR_OK) continue;
}

/* The body that starts nearest to a spot 40 m from a player. */
static uint32_t choose_target(const World *world, const Pose *player) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t id = CLIENTS; id < world->count; id++) {
        const double distance = hypot(world->poses[id].position[0] - player->position[0], world->poses[id].position[1] - player->position[1] - 40);
        if (distance < least) least = distance, best = id;
    }
    return best;
}

static void write_for(World *world, uint32_t first, uint32_t step) {
    for (uint32_t client = first; client < CLIENTS; client += step) {
        for (int i = 0; i < 4; i++) {
            const int32_t status = nr_server_write_packet(world->match.server, now(world), client, world->datagrams[client][i], MATCH_MTU, &world->lengths[client][i]);
            if (MUST(status) == NR_EMPTY) break;
        }
    }
}

static void write_all(World *world) { write_for(world, 0, 1); }

/* Gives the time that `write` took on `clock`. */
static double run_frame(World *world, void (*write)(World *), clockid_t clock) {
    world->frame++;
    for (uint32_t id = 0; id < world->count; id++) world->poses[id] = pose_of(world, id);
    const double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    match_receive(&world->match, now(world));
    while (MUST(nr_server_next_tick(world->match.server, now(world), NULL)) == NR_OK) run_tick(world);
    const double write_start = seconds(clock);
    write(world);
    const double write_s = seconds(clock) - write_start;
    world->tick_s = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    for (uint32_t client = 0; client < CLIENTS; client++) {
        Seat *seat = &world->match.seats[client];
        for (int j = 0; j < 4 && world->lengths[client][j]; j++) {
            MUST(nr_link_send(seat->down, now(world), world->datagrams[client][j], world->lengths[client][j]));
        }
        seat_receive(seat, now(world));
        if (world->is_match) play(world, client);
        else MUST(nr_client_advance(seat->client, now(world), NULL, 0));
        seat_send(seat, now(world));
    }
    return write_s;
}

/* Runs up to the next snapshot, and gives the time that `write` took for that. */
static double run_snapshot(World *world, void (*write)(World *), clockid_t clock) {
    for (int i = 1; i < TICKS_A_SNAPSHOT; i++) run_frame(world, write, clock);
    return run_frame(world, write, clock);
}

static nr_manifest create_manifest(int is_match) {
    const nr_field fields[] = {
        {NR_FIELD(Pose, position, NR_KIND_VEC3), .precision = 1.0 / 512},
        {NR_FIELD(Pose, rotation, NR_KIND_QUAT), .precision = 0.005},
    };
    const nr_field controls[] = {
        {NR_FIELD(Controls, move, NR_KIND_F32), .precision = 0.01, .min = -1, .max = 1},
        {NR_FIELD(Controls, aim, NR_KIND_ANGLE), .precision = 0.0001},
        {NR_FIELD(Controls, fire, NR_KIND_BOOL), .input_role = NR_INPUT_SHOT},
    };
    const nr_shape shape = {sizeof shape, NR_SHAPE_SPHERE, .radius = 0.5};
    nr_manifest manifest;
    nr_schema body, shell, input = {0};
    MUST(nr_schema_create("Body", sizeof(Pose), fields, 2, &body));
    MUST(nr_schema_create("Shell", sizeof(Pose), fields, 2, &shell));
    if (is_match) MUST(nr_schema_create("Controls", sizeof(Controls), controls, 3, &input));
    MUST(nr_manifest_create(input, NULL, &manifest));
    MUST(nr_manifest_add_type(manifest, body, NULL, is_match ? &shape : NULL, is_match ? 1 : 0, NULL));
    if (is_match) MUST(nr_manifest_add_type(manifest, shell, NULL, NULL, 0, NULL));
    return manifest;
}

static World *create_world(uint32_t count, int is_match) {
    World *world = calloc(1, sizeof *world);
    nr_server_config config;
    nr_link_config link;
    if (!world) die("out of memory");
    MUST(nr_server_config_init(&config, sizeof config));
    /* So that each run of ticks ends on a snapshot. */
    config.first_tick = 1, config.stagger_snapshots = staggers;
    match_create(&world->match, create_manifest(is_match), &config);
    world->count = count, world->is_match = is_match;
    world->ids = must_resize(NULL, count, sizeof *world->ids);
    world->poses = must_resize(NULL, count, sizeof *world->poses);
    for (uint32_t id = 0; id < count; id++) {
        const int is_player = is_match && id < CLIENTS;
        world->ids[id] = id, world->poses[id] = is_player ? home_of(world, id) : pose_of(world, id);
        MUST(nr_server_spawn(world->match.server, BODY, id, is_player ? id : NR_NO_CLIENT, &world->poses[id], sizeof(Pose)));
    }
    MUST(nr_link_config_init(&link, sizeof link));
    link.delay_s = 0.049;
    if (is_match) link.jitter_s = 0.005, link.loss = 0.01;
    for (int client = 0; client < CLIENTS; client++) {
        world->players[client] = (Player){.pose = world->poses[client], .target = choose_target(world, &world->poses[client])};
        match_join(&world->match, NULL, &link);
    }
    for (int round = 0; round < WARM_UP; round++) run_snapshot(world, write_all, CLOCK_MONOTONIC);
    return world;
}

/* Also checks that nothing is being left out. */
static double mean_in_view(const World *world) {
    double total = 0;
    for (uint32_t client = 0; client < CLIENTS; client++) {
        nr_connection_stats stats;
        MUST(nr_server_get_connection_stats(world->match.server, client, &stats, sizeof stats));
        if (stats.deferred_updates > 2 * IN_VIEW) die("client %u is short of bytes", (unsigned)client);
        total += stats.visible_entities;
    }
    if (fabs(total / CLIENTS / IN_VIEW - 1) > 0.05) die("a client has %.0f entities in view", total / CLIENTS);
    return total / CLIENTS;
}

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

/* The two worlds take turns in blocks, so that both meet the same machine and each has the caches to itself. */
static void growth(void) {
    World *worlds[2] = {create_world(10000, 0), create_world(100000, 0)};
    double times[2][ROUNDS], us[2];
    for (int i = 0; i < 2 * ROUNDS; i++) {
        const int which = i / 20 % 2;
        times[which][i / 40 * 20 + i % 20] = run_snapshot(worlds[which], write_all, CLOCK_THREAD_CPUTIME_ID);
    }
    for (int i = 0; i < 2; i++) us[i] = median(times[i]) * 1e6 / CLIENTS;
    printf("small_us %.1f\nlarge_us %.1f\n", us[0], us[1]);
    printf("small_in_view %.0f\nlarge_in_view %.0f\n", mean_in_view(worlds[0]), mean_in_view(worlds[1]));
    printf("world_growth %.3f\n", us[1] / us[0]);
}

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Half of a job: that of the even clients, or of the odd ones. */
typedef void (*Half)(World *, uint32_t which);

static void write_half(World *world, uint32_t which) { write_for(world, which, 2); }

/* Shares nothing and stays in the cache, so it shows what the machine itself makes of two threads. */
static void compute_half(World *world, uint32_t which) {
    uint32_t numbers[1024] = {world->count, which};
    for (uint32_t pass = 0; pass < 1500; pass++) {
        for (int i = 0; i < 1024; i++) numbers[i] = numbers[i] * 2654435761u + pass + (numbers[(i + 9) % 1024] >> 7);
        __asm__ volatile("" : : "r"(numbers) : "memory");
    }
}

/* The second thread stays awake between jobs, as a job system's workers do within a frame. */
static Half job;

static void *take_odd_halves(void *world) {
    for (Half half;; __atomic_store_n(&job, NULL, __ATOMIC_RELEASE)) {
        while (!(half = __atomic_load_n(&job, __ATOMIC_ACQUIRE))) relax();
        half(world, 1);
    }
    return NULL;
}

static void on_two_threads(World *world, Half half) {
    __atomic_store_n(&job, half, __ATOMIC_RELEASE);
    half(world, 0);
    while (__atomic_load_n(&job, __ATOMIC_ACQUIRE)) relax();
}

static void write_on_two_threads(World *world) { on_two_threads(world, write_half); }

static double time_computing(World *world, int threads) {
    const double start = seconds(CLOCK_MONOTONIC);
    if (threads == 2) on_two_threads(world, compute_half);
    else compute_half(world, 0), compute_half(world, 1);
    return seconds(CLOCK_MONOTONIC) - start;
}

/* By the wall clock. One thread is timed before the second exists, so that it has the machine to itself. */
static void threads(void) {
    World *world = create_world(10000, 0);
    double writing[2][ROUNDS], computing[2][ROUNDS];
    pthread_t second;
    for (int two = 0; two < 2; two++) {
        if (two && pthread_create(&second, NULL, take_odd_halves, world)) die("no thread");
        for (int round = 0; round < ROUNDS; round++) {
            writing[two][round] = run_snapshot(world, two ? write_on_two_threads : write_all, CLOCK_MONOTONIC);
            computing[two][round] = time_computing(world, 1 + two);
        }
    }
    mean_in_view(world);
    printf("one_thread_ms %.2f\ntwo_threads_ms %.2f\n", median(writing[0]) * 1000, median(writing[1]) * 1000);
    printf("arithmetic_speedup %.3f\n", median(computing[0]) / median(computing[1]));
    printf("thread_speedup %.3f\n", median(writing[0]) / median(writing[1]));
}

/* Plays the match, and lowers each of `times` to that of its tick. Gives the bytes that destroying the server frees, with the
 * allocator's own overhead. */
static double play_match(double times[MATCH_TICKS]) {
    World *world = create_world(10000, 1);
    const double seconds = (double)MATCH_TICKS / TICK_RATE;
    world->shots = world->hits = world->chats = 0;
    for (int tick = 0; tick < MATCH_TICKS; tick++) {
        run_frame(world, write_all, CLOCK_MONOTONIC);
        times[tick] = fmin(times[tick], world->tick_s);
    }
    mean_in_view(world);
    if (world->shots < 1.9 * CLIENTS * seconds || world->hits < 0.9 * world->shots || world->chats < 0.09 * CLIENTS * seconds) {
        die("the match had only %ld shots, %ld hits and %ld chats", world->shots, world->hits, world->chats);
    }
    const double before = (double)heap_bytes();
    MUST(nr_server_destroy(world->match.server));
    const double bytes = before - (double)heap_bytes();
    MUST(nr_server_create(world->match.manifest, NULL, &world->match.server));
    match_destroy(&world->match);
    free(world->ids), free(world->poses), free(world);
    return bytes;
}

/* The match is the same each time, so the least time of each tick is its own cost, without the machine's noise. */
static void match(void) {
    double times[MATCH_TICKS], bytes = 0, mean = 0, worst = 0;
    for (int tick = 0; tick < MATCH_TICKS; tick++) times[tick] = INFINITY;
    for (int run = 0; run < MATCH_RUNS; run++) bytes = fmax(bytes, play_match(times));
    for (int tick = 0; tick < MATCH_TICKS; tick++) mean += times[tick] / MATCH_TICKS, worst = fmax(worst, times[tick]);
    printf("server_tick_ms %.3f\nserver_worst_tick_ms %.3f\n", mean * 1000, worst * 1000);
    printf("matches_a_core %.1f\nserver_mb %.2f\n", 1.0 / TICK_RATE / mean, bytes / 1e6);
}

int main(int argc, char **argv) {
    staggers = argc == 3 && !strcmp(argv[2], "staggered");
    const char *run = argc == 2 + (int)staggers ? argv[1] : "";
    if (!strcmp(run, "growth")) growth();
    else if (!strcmp(run, "threads")) threads();
    else if (!strcmp(run, "match")) match();
    else die("usage: world growth|threads|match [staggered]");
    return 0;
}
