/* What a server's tick costs for the entities that have nothing to do with it. Each scene has one thing going on beside
 * 1,000 bystanders and then beside 100,000, and prints the ratio of the server's mean ticks, and of its worst. */
#include "support/match.h"
#include "support/meters.h"
#include "support/must.h"

#include <math.h>
#include <stdio.h>

enum { FEW = 1000, MANY = 100000, CLIENTS = 8, TICK_RATE = 60, SETTLING = 150, TICKS = 120, RUNS = 3 };
/* The types: seen by distance, by its owner alone, by its team when near, and by distance on a parent. */
enum { PROP, ITEM, MINE, RIDER };
/* The ids: one prop that always moves, one entity that the scene plays with, and the bystanders. */
enum { WALKER, SUBJECT, FIRST_BYSTANDER };
enum { TEAM = 7 };
#define NEAR 60.0

typedef struct {
    float position[3];
    uint64_t parent;
} Thing;

typedef struct {
    const char *name;
    uint32_t bystander_type;
    /* Of every client's view, or 0 for none. */
    double radius;
    /* Each may be null. The first is called for each bystander, and the second in each tick that is timed. */
    void (*prepare)(uint32_t id);
    void (*act)(int tick);
} Scene;

static Match match;
static int frame;
#define SERVER (match.server)

static void start(uint32_t clients, uint32_t loads_levels) {
    const nr_field fields[] = {{NR_FIELD(Thing, position, NR_KIND_VEC3), .precision = 0.01}, {NR_FIELD(Thing, parent, NR_KIND_PARENT)}};
    const char *const names[] = {"Prop", "Item", "Mine", "Rider"};
    nr_manifest_config limits;
    nr_server_config config;
    nr_client_config player;
    nr_manifest manifest;
    MUST(nr_manifest_config_init(&limits, sizeof limits));
    MUST(nr_server_config_init(&config, sizeof config));
    MUST(nr_client_config_init(&player, sizeof player));
    limits.max_visible_entities = 2 * MANY, config.bytes_per_second = 1e9, config.fixed_budget = 1, player.loads_levels = loads_levels;
    MUST(nr_manifest_create((nr_schema){0}, &limits, &manifest));
    for (int type = PROP; type <= RIDER; type++) {
        nr_type_config rules;
        nr_schema schema;
        MUST(nr_type_config_init(&rules, sizeof rules));
        if (type == ITEM || type == MINE) rules.visibility = NR_VISIBILITY_NEVER;
        if (type == MINE) rules.team_visibility = NR_VISIBILITY_BY_DISTANCE;
        MUST(nr_schema_create(names[type], sizeof(Thing), fields, type == RIDER ? 2 : 1, &schema));
        MUST(nr_manifest_add_type(manifest, schema, &rules, NULL, 0, NULL));
        MUST(nr_schema_destroy(schema));
    }
    match_create(&match, manifest, &config);
    while (match.seat_count < clients) match_join(&match, &player, NULL);
    frame = 0;
}

/* They lie in a spiral, 10 m apart, so that more of them only make the disc wider. */
static Thing thing_at(uint32_t id) {
    const double radius = 10 * sqrt(id / 3.1416), angle = 2.39996 * id;
    return (Thing){{(float)(radius * cos(angle)), (float)(radius * sin(angle)), 0}, 0};
}

static void spawn(uint32_t type, uint32_t id) {
    const Thing thing = thing_at(id);
    MUST(nr_server_spawn(SERVER, type, id, NR_NO_CLIENT, &thing, sizeof thing));
}

/* Gives the time that the server took. */
static double run_frame(void (*act)(int), int tick) {
    const double now = (double)++frame / TICK_RATE, start = cpu_seconds();
    const Thing walker = {{(float)(5 * sin(now)), 0, 0}, 0};
    nr_event event;
    uint8_t bytes[MATCH_MTU];
    match_receive(&match, now);
    while (MUST(nr_server_next_tick(SERVER, now, NULL)) == NR_OK) {
        while (MUST(nr_server_next_event(SERVER, &event, sizeof event, bytes, sizeof bytes)) == NR_OK) continue;
        MUST(nr_server_set_state(SERVER, WALKER, &walker, sizeof walker));
        if (act) act(tick);
    }
    match_send(&match, now);
    const double took = cpu_seconds() - start;
    for (Seat *seat = match.seats; seat < match.seats + match.seat_count; seat++) {
        seat_receive(seat, now);
        /* To draw a large view would only push the server out of the caches. */
        if (tick < 0) MUST(nr_client_advance(seat->client, now, NULL, 0));
        seat_send(seat, now);
    }
    return took;
}

static void run_frames(int count) {
    while (count-- > 0) run_frame(NULL, -1);
}

static void set_views(double even_radius, double odd_radius) {
    for (uint32_t client = 0; client < match.seat_count; client++) {
        MUST(nr_server_set_view(SERVER, client, (double[3]){frame % 2, 0, 0}, client % 2 ? odd_radius : even_radius));
    }
}

static void join_team(uint32_t id) { MUST(nr_server_set_entity_team(SERVER, id, TEAM)); }

static void hide(uint32_t id) {
    for (uint32_t client = 0; client < match.seat_count; client++) MUST(nr_server_set_visibility(SERVER, client, id, NR_VISIBILITY_NEVER));
}

/* Every second one rides the one before. */
static void board(uint32_t id) {
    Thing rider = {{1, 0, 0}, 0};
    if (id % 2 == 0) return;
    MUST(nr_server_get_reference(SERVER, id - 1, &rider.parent));
    MUST(nr_server_set_state(SERVER, id, &rider, sizeof rider));
}

static void respawn(int tick) {
    if (tick % 6 == 0) MUST(nr_server_despawn(SERVER, SUBJECT));
    if (tick % 6 == 3) spawn(PROP, SUBJECT);
}

static void hand_on(int tick) { MUST(nr_server_set_owner(SERVER, SUBJECT, tick % CLIENTS)); }

static void change_team(int tick) { MUST(nr_server_set_client_team(SERVER, tick % CLIENTS, tick)); }

static void blink(int tick) { MUST(nr_server_set_visibility(SERVER, 0, SUBJECT, tick % 2 ? NR_VISIBILITY_NEVER : NR_VISIBILITY_DEFAULT)); }

static void join(int tick) {
    if (tick % 6 == 0) match_join(&match, NULL, NULL);
}

static void walk(int tick) { (void)tick, set_views(NEAR, NEAR); }

static void zoom(int tick) { tick / 10 % 2 ? set_views(2, 2) : set_views(2 * NEAR, 2 * NEAR); }

static void walk_with_unlike_views(int tick) { tick / 10 % 2 ? set_views(1, NEAR) : set_views(NEAR, 0.1); }

/* Until then, the bystanders are hidden by their type. */
static void set_first_view(int tick) {
    if (tick == TICKS / 2) set_views(NEAR, NEAR);
}

static const Scene SCENES[] = {
    {"spawn", ITEM, 0, NULL, respawn},
    {"owner", ITEM, 0, NULL, hand_on},
    {"team", ITEM, 0, NULL, change_team},
    {"visibility", ITEM, 0, NULL, blink},
    {"join", ITEM, 0, NULL, join},
    {"exceptions", PROP, NEAR, hide, walk},
    {"mines", MINE, NEAR, join_team, walk},
    {"riders", RIDER, NEAR, board, walk},
    {"resting", PROP, 0, NULL, respawn},
    {"resting_riders", RIDER, 0, board, respawn},
    {"resting_in_radius", PROP, 1e4, NULL, respawn},
    {"first_view", MINE, 0, NULL, set_first_view},
    {"zoom", PROP, NEAR, NULL, zoom},
    {"unlike_views", PROP, NEAR, NULL, walk_with_unlike_views},
};

/* Lowers each of `times` to this run's, so that what is left is the tick's own cost and not the machine's noise. */
static void run_scene(const Scene *scene, uint32_t bystanders, double times[TICKS]) {
    const int sees_all = (scene->bystander_type == PROP || scene->bystander_type == RIDER) && scene->radius != NEAR;
    nr_connection_stats stats;
    start(sees_all ? 1 : CLIENTS, 0);
    spawn(PROP, WALKER);
    spawn(PROP, SUBJECT);
    run_frames(10);
    if (scene->radius) set_views(scene->radius, scene->radius);
    for (uint32_t client = 0; client < match.seat_count; client++) MUST(nr_server_set_client_team(SERVER, client, TEAM));
    for (uint32_t id = FIRST_BYSTANDER; id < FIRST_BYSTANDER + bystanders; id++) {
        spawn(scene->bystander_type, id);
        if (scene->prepare) scene->prepare(id);
    }
    run_frames(sees_all ? 2 * SETTLING : SETTLING);
    MUST(nr_server_get_connection_stats(SERVER, 0, &stats, sizeof stats));
    if (sees_all ? stats.visible_entities != bystanders + 2 : stats.visible_entities > 200) die("%s has %u in view", scene->name, stats.visible_entities);
    for (int tick = 0; tick < TICKS; tick++) times[tick] = fmin(times[tick], run_frame(scene->act, tick));
    match_destroy(&match);
}

/* A change of level must clear the world, but need not do so again for each client. */
static double time_change_of_level(uint32_t clients) {
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        start(clients, 1);
        spawn(PROP, WALKER);
        run_frames(10);
        for (uint32_t id = FIRST_BYSTANDER; id < MANY; id++) spawn(ITEM, id);
        run_frames(10);
        const double start = cpu_seconds();
        MUST(nr_server_begin_level(SERVER, 1));
        least = fmin(least, cpu_seconds() - start);
        match_destroy(&match);
    }
    return least;
}

int main(void) {
    for (const Scene *scene = SCENES; scene < SCENES + sizeof SCENES / sizeof *SCENES; scene++) {
        double times[2][TICKS], mean[2] = {0}, worst[2] = {0};
        for (int i = 0; i < 2 * TICKS; i++) times[i % 2][i / 2] = INFINITY;
        for (int run = 0; run < 2 * RUNS; run++) run_scene(scene, run % 2 ? MANY : FEW, times[run % 2]);
        for (int i = 0; i < 2 * TICKS; i++) {
            mean[i % 2] += times[i % 2][i / 2] / TICKS, worst[i % 2] = fmax(worst[i % 2], times[i % 2][i / 2]);
        }
        printf("%s_mean %.2f\n%s_worst %.2f\n%s_us %.1f\n", scene->name, mean[1] / mean[0], scene->name, worst[1] / worst[0], scene->name, 1e6 * mean[1]);
    }
    printf("level_growth %.2f\n", time_change_of_level(100) / time_change_of_level(1));
    return 0;
}
