/* What a ray costs among 10,000 entities and among 100,000 at the same density, in a History and through a Server.
 *
 * Every entity has a capsule and a sphere, and runs in a circle. One in 100 teleports in each second. In the Server, one in
 * ten rides another. Rays go level through the crowd, about 200 ms back, and the world moves on after every 100 of them. */
#include "support/match.h"
#include "support/meters.h"
#include "support/must.h"
#include "support/samples.h"
#include "support/scatter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLIENTS = 20, TICK_RATE = 60, TICKS_A_SNAPSHOT = 3, WARM_UP = 80, BLOCKS = 6, BLOCK = 5, ROUNDS = BLOCKS * BLOCK };
enum { RAYS = 100, RIDES_ONE_IN = 10, TELEPORTS_EVERY = 100 * TICK_RATE, MOST_HITS = 1024 };
/* An entity to each 100 square metres, so a client has about 200 in view. */
static const double SPACING = 10, VIEW_RADIUS = 80, RANGE = 100;

typedef struct {
    float position[3], rotation[4];
    uint64_t parent;
} Body;

/* Where a ray starts and how far it goes. `WHOLE` asks for every hit, and the others for the nearest. */
typedef enum { IN_VIEW, ANYWHERE, ENDLESS, WHOLE, UPKEEP, COSTS } Cost;
static const char *const COST_NAMES[] = {"in_view_us", "anywhere_us", "endless_us", "whole_us", "tick_us"};

/* It has a History or a Server. */
typedef struct {
    nr_history history;
    Match match;
    uint32_t count, walkers, *ids;
    Body *bodies;
    int64_t tick;
    uint32_t shots, hits;
    Samples us[COSTS];
} World;

static const nr_shape SHAPES[] = {
    {sizeof(nr_shape), NR_SHAPE_CAPSULE, .center = {0, 0, 0.8}, .radius = 0.3, .half_segment = {0, 0, 0.5}},
    {sizeof(nr_shape), NR_SHAPE_SPHERE, .center = {0, 0, 1.7}, .radius = 0.15},
};

static double side(const World *world) { return SPACING * sqrt(world->count); }

static int64_t age_of(const World *world, uint32_t id) { return world->tick + (int64_t)(scatter(id, 0) * TELEPORTS_EVERY); }

static Body walker(const World *world, uint32_t id) {
    const uint32_t home = id + world->count * (uint32_t)(age_of(world, id) / TELEPORTS_EVERY);
    const double angle = 7 * scatter(id, 1) + (double)world->tick / TICK_RATE * (0.2 + scatter(id, 1));
    const float s = sinf((float)angle / 2), c = cosf((float)angle / 2);
    const float x = (float)(side(world) * scatter(home, 2)), y = (float)(side(world) * scatter(home, 3));
    return (Body){{x + 5 * (c * c - s * s), y + 10 * s * c, 0}, {0, 0, s, c}, 0};
}

static void move_walkers(World *world) {
    for (uint32_t id = 0; id < world->walkers; id++) world->bodies[id] = walker(world, id);
}

static int has_teleported(const World *world, uint32_t id, int ticks) { return age_of(world, id) % TELEPORTS_EVERY < ticks; }

/* A point that is at least a ray's range from the edge. */
static void inner_point(const World *world, uint32_t which, double *point) {
    for (uint32_t axis = 0; axis < 2; axis++) point[axis] = RANGE + (side(world) - 2 * RANGE) * scatter(~which, axis);
    point[2] = 1;
}

static double record_snapshot(World *world) {
    world->tick += TICKS_A_SNAPSHOT;
    move_walkers(world);
    uint32_t jumpers[MOST_HITS], count = 0;
    for (uint32_t id = 0; id < world->count; id++) {
        if (has_teleported(world, id, TICKS_A_SNAPSHOT) && count < MOST_HITS) jumpers[count++] = id;
    }
    const double start = cpu_seconds();
    for (uint32_t i = 0; i < count; i++) {
        MUST(nr_history_teleport(world->history, world->tick, jumpers[i], &world->bodies[jumpers[i]], sizeof(Body)));
    }
    MUST(nr_history_record(world->history, world->tick, world->ids, world->bodies, sizeof(Body), world->count));
    return cpu_seconds() - start;
}

static double serve_tick(World *world) {
    const nr_server server = world->match.server;
    const double now = (double)++world->tick / TICK_RATE;
    uint32_t clients[CLIENTS], jumpers[MOST_HITS], count = 0;
    size_t connected;
    move_walkers(world);
    for (uint32_t id = 0; id < world->walkers; id++) {
        if (has_teleported(world, id, 1) && count < MOST_HITS) jumpers[count++] = id;
    }
    const double start = cpu_seconds();
    match_receive(&world->match, now);
    while (MUST(nr_server_next_tick(server, now, NULL)) == NR_OK) {
        MUST(nr_server_get_clients(server, clients, CLIENTS, &connected));
        for (size_t i = 0; i < connected; i++) {
            double center[3];
            inner_point(world, clients[i], center);
            MUST(nr_server_set_view(server, clients[i], center, VIEW_RADIUS));
            MUST(nr_server_take_input(server, clients[i], &(float){0}, sizeof(float), NULL, 0));
        }
        for (uint32_t i = 0; i < count; i++) MUST(nr_server_teleport(server, jumpers[i], &world->bodies[jumpers[i]], sizeof(Body)));
        MUST(nr_server_set_state_batch(server, 0, world->ids, world->bodies, sizeof(Body), world->walkers));
    }
    match_send(&world->match, now);
    const double spent = cpu_seconds() - start;
    for (Seat *seat = world->match.seats; seat < world->match.seats + CLIENTS; seat++) {
        seat_receive(seat, now);
        MUST(nr_client_advance(seat->client, now, &(float){1}, sizeof(float)));
        seat_send(seat, now);
    }
    return spent;
}

/* Runs up to the next snapshot, and gives the library's time for each tick of that. */
static double move_on(World *world) {
    double spent = world->history.id ? record_snapshot(world) : 0;
    for (int i = 0; i < TICKS_A_SNAPSHOT && !world->history.id; i++) spent += serve_tick(world);
    return spent / TICKS_A_SNAPSHOT;
}

static int32_t cast(const World *world, uint32_t client, const nr_ray *ray, int is_whole) {
    static nr_hit hits[MOST_HITS];
    const double moment = (double)world->tick - 9 - 6.0 * client / CLIENTS;
    size_t count;
    if (world->history.id && is_whole) return nr_history_raycast_all(world->history, moment, ray, NULL, hits, sizeof *hits, MOST_HITS, &count);
    if (world->history.id) return nr_history_raycast(world->history, moment, ray, NULL, hits, sizeof *hits);
    if (is_whole) return nr_server_raycast_all(world->match.server, client, ray, NULL, hits, sizeof *hits, MOST_HITS, &count);
    return nr_server_raycast(world->match.server, client, ray, NULL, hits, sizeof *hits);
}

static double time_rays(World *world, Cost cost) {
    nr_ray rays[RAYS];
    for (uint32_t i = 0; i < RAYS; i++) {
        const uint32_t shot = CLIENTS + world->shots++;
        rays[i] = (nr_ray){sizeof *rays, .direction = {cos(shot), sin(shot)}, .max_distance = cost >= ENDLESS ? 1e300 : RANGE};
        inner_point(world, cost == IN_VIEW ? i % CLIENTS : shot, rays[i].origin);
    }
    const double start = cpu_seconds();
    for (uint32_t i = 0; i < RAYS; i++) world->hits += MUST(cast(world, i % CLIENTS, &rays[i], cost == WHOLE)) == NR_OK && cost == ANYWHERE;
    return (cpu_seconds() - start) / RAYS;
}

static void start_server(World *world, nr_schema walker_schema, nr_schema rider_schema) {
    const nr_field push = {.struct_size = sizeof push, .name = "push", .kind = NR_KIND_F32};
    nr_link_config link;
    nr_manifest manifest;
    nr_schema input;
    MUST(nr_schema_create("Input", sizeof(float), &push, 1, &input));
    MUST(nr_manifest_create(input, NULL, &manifest));
    MUST(nr_manifest_add_type(manifest, walker_schema, NULL, SHAPES, 2, NULL));
    MUST(nr_manifest_add_type(manifest, rider_schema, NULL, SHAPES, 2, NULL));
    match_create(&world->match, manifest, NULL);
    move_walkers(world);
    for (uint32_t id = 0; id < world->count; id++) {
        const int rides = id >= world->walkers;
        Body body = rides ? (Body){{1, 0, 0}, {0, 0, 0, 1}, 0} : world->bodies[id];
        if (rides) MUST(nr_server_get_reference(world->match.server, id - world->walkers, &body.parent));
        MUST(nr_server_spawn(world->match.server, (uint32_t)rides, id, NR_NO_CLIENT, &body, sizeof body));
    }
    MUST(nr_link_config_init(&link, sizeof link));
    link.delay_s = 0.049;
    for (int client = 0; client < CLIENTS; client++) match_join(&world->match, NULL, &link);
}

static World *create_world(uint32_t count, int has_server) {
    const nr_field fields[] = {
        {NR_FIELD(Body, position, NR_KIND_VEC3), .precision = 1.0 / 512},
        {NR_FIELD(Body, rotation, NR_KIND_QUAT), .precision = 0.005},
        {NR_FIELD(Body, parent, NR_KIND_PARENT)},
    };
    World *world = calloc(1, sizeof *world);
    nr_schema walker_schema, rider_schema;
    if (!world) die("out of memory");
    world->count = count, world->walkers = has_server ? count - count / RIDES_ONE_IN : count;
    world->ids = must_resize(NULL, count, sizeof *world->ids);
    world->bodies = must_resize(NULL, count, sizeof *world->bodies);
    for (uint32_t id = 0; id < count; id++) world->ids[id] = id;
    MUST(nr_schema_create("Walker", sizeof(Body), fields, 2, &walker_schema));
    MUST(nr_schema_create("Rider", sizeof(Body), fields, 3, &rider_schema));
    if (has_server) {
        start_server(world, walker_schema, rider_schema);
    } else {
        MUST(nr_history_create(walker_schema, NULL, &world->history));
        MUST(nr_history_set_default_shapes(world->history, SHAPES, 2));
    }
    for (int round = 0; round < WARM_UP; round++) move_on(world);
    return world;
}

/* Each kind of ray has a snapshot of its own, so that it pays for whatever the first queries after one must work out. */
static void run_round(World *world) {
    for (Cost cost = IN_VIEW; cost < UPKEEP; cost++) {
        samples_add(&world->us[UPKEEP], move_on(world) * 1e6);
        samples_add(&world->us[cost], time_rays(world, cost) * 1e6);
    }
}

/* Gives the megabytes that this frees. */
static double destroy(World *world) {
    const double before = (double)heap_bytes();
    MUST(world->history.id ? nr_history_destroy(world->history) : nr_server_destroy(world->match.server));
    if (world->hits < RAYS * ROUNDS / 4) die("only %u rays hit anything", (unsigned)world->hits);
    return (before - (double)heap_bytes()) / 1e6;
}

/* The two sizes take turns in blocks, so that both meet the same machine. Gives the worst growth of a ray with a range. */
static double compare(const char *name, int has_server) {
    World *worlds[2] = {create_world(10000, has_server), create_world(100000, has_server)};
    double worst = 0;
    for (int i = 0; i < 2 * ROUNDS; i++) run_round(worlds[i / BLOCK % 2]);
    for (int cost = 0; cost < COSTS; cost++) {
        const double small = samples_percentile(&worlds[0]->us[cost], 0.5), large = samples_percentile(&worlds[1]->us[cost], 0.5);
        printf("%s_small_%s %.2f\n%s_large_%s %.2f\n", name, COST_NAMES[cost], small, name, COST_NAMES[cost], large);
        if (cost < ENDLESS) worst = fmax(worst, large / small);
    }
    for (int i = 0; i < 2; i++) printf("%s_%s_mb %.1f\n", name, i ? "large" : "small", destroy(worlds[i]));
    return worst;
}

int main(void) {
    const double history = compare("history", 0), server = compare("server", 1);
    printf("history_growth %.3f\nserver_growth %.3f\nray_growth %.3f\n", history, server, fmax(history, server));
    return 0;
}
