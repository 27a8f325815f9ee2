/* A server's query passes over most entities. It must still find just those that their rewound states put in its way. */
#include "support/game_rig.h"

enum { BODIES = 48, CARRIERS = 24, MOST_HITS = 4 * BODIES };
static const double SIDE = 120, RADIUS = 0.5, GRAZE = 1e-3;

typedef struct {
    uint64_t parent;
    float position[3], velocity[3], rotation[4];
} Body;

static struct {
    uint64_t seed;
    Body bodies[BODIES];
    /* An id comes back only when no query can reach its last life. */
    int64_t returns_at[BODIES];
    int is_alive[BODIES], hits, rider_hits;
} field;

static double between(double low, double high) { return low + (high - low) * random_unit(&field.seed); }

static int one_in(uint32_t count) { return random_bits(&field.seed) % count == 0; }

/* A few have shapes of their own, and one of those is huge. */
static double radius_of(uint32_t id) { return id == 7 ? SIDE / 4 : id % 5 == 0 ? 3 : RADIUS; }

static void put_somewhere(Body *body) {
    const double side = body->parent ? 6 : one_in(20) ? 1e3 * SIDE : SIDE;
    body->position[0] = (float)between(-side / 2, side / 2), body->position[1] = (float)between(-side / 2, side / 2);
}

/* Its parent has a lower id, so there is no cycle, and may have one of its own. */
static void choose_parent(uint32_t id) {
    const uint32_t parent = id - 1 - random_bits(&field.seed) % CARRIERS;
    field.bodies[id].parent = 0;
    if (id >= CARRIERS && field.is_alive[parent] && !one_in(5)) OK(nr_server_get_reference(SERVER, parent, &field.bodies[id].parent));
    put_somewhere(&field.bodies[id]);
}

static void spawn_body(uint32_t id) {
    const nr_shape own = {sizeof own, NR_SHAPE_SPHERE, .radius = radius_of(id)};
    field.bodies[id] = (Body){.rotation = {0, 0, 0, 1}}, field.is_alive[id] = 1;
    choose_parent(id);
    OK(nr_server_spawn(SERVER, 0, id, NR_NO_CLIENT, &field.bodies[id], sizeof(Body)));
    if (own.radius != RADIUS) OK(nr_server_set_shapes(SERVER, id, &own, 1));
    if (id % 4 == 1) OK(nr_server_set_mode(SERVER, 0, id, id % 8 == 1 ? NR_MODE_RECKONED : NR_MODE_PREDICTED));
}

static void move_body(uint32_t id) {
    Body *body = &field.bodies[id];
    OK(nr_server_get_state(SERVER, id, body, sizeof *body));
    if (one_in(60)) {
        const double speed = one_in(3) ? 0 : body->parent ? 2 : 25;
        body->velocity[0] = (float)between(-speed, speed), body->velocity[1] = (float)between(-speed, speed);
    }
    for (int axis = 0; axis < 2; axis++) body->position[axis] += body->velocity[axis] / 60;
    const double half_turn = id % 3 ? (double)game.tick / 50 : 0;
    body->rotation[2] = (float)sin(half_turn), body->rotation[3] = (float)cos(half_turn);
    if (one_in(500)) choose_parent(id);
    const int teleports = one_in(500);
    if (teleports) put_somewhere(body);
    OK((teleports ? nr_server_teleport : nr_server_set_state)(SERVER, id, body, sizeof *body));
}

/* How far a ray passes outside a sphere. */
static double clearance(const nr_ray *ray, const float *center, double radius) {
    double along = 0, squared = 0;
    for (int axis = 0; axis < 3; axis++) along += (center[axis] - ray->origin[axis]) * ray->direction[axis];
    along = fmin(fmax(along, 0), ray->max_distance);
    for (int axis = 0; axis < 3; axis++) squared += pow(ray->origin[axis] + ray->direction[axis] * along - center[axis], 2);
    return sqrt(squared) - radius;
}

/* It aims at about where one entity was seen. */
static void shoot(uint32_t client) {
    Body seen[BODIES];
    int is_seen[BODIES], is_hit[BODIES] = {0};
    nr_hit hits[MOST_HITS], nearest;
    size_t count;
    for (uint32_t id = 0; id < BODIES; id++) is_seen[id] = MORE(nr_server_get_rewound_state(SERVER, client, id, &seen[id], sizeof *seen));
    const uint32_t target = random_bits(&field.seed) % BODIES;
    if (!is_seen[target]) return;
    const double angle = between(0, 7), away = between(0, 30), *way = (double[]){cos(angle), sin(angle)};
    const float *at = seen[target].position;
    const nr_ray ray = {sizeof ray, 0, {at[0] - away * way[0], at[1] - away * way[1], between(0, 0.6)}, {way[0], way[1]}, one_in(2) ? 1e300 : away + 1};
    OK(nr_server_raycast_all(SERVER, client, &ray, NULL, hits, sizeof *hits, MOST_HITS, &count));
    for (size_t i = 0; i < count; i++) is_hit[hits[i].entity]++;
    for (uint32_t id = 0; id < BODIES; id++) {
        const double clear = is_seen[id] ? clearance(&ray, seen[id].position, radius_of(id)) : INFINITY;
        if (fabs(clear) > GRAZE) CHECK_EQ(is_hit[id], clear < 0);
        field.hits += is_hit[id], field.rider_hits += is_hit[id] && field.bodies[id].parent;
    }
    CHECK_EQ(MORE(nr_server_raycast(SERVER, client, &ray, NULL, &nearest, sizeof nearest)), count > 0);
    if (count > 0) CHECK(nearest.entity == hits[0].entity && nearest.distance == hits[0].distance);
}

static void play_tick(void) {
    for (Order order; nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0) == NR_OK;) {}
    OK(nr_server_set_view(SERVER, 0, (double[]){20 * sin((double)game.tick / 200), 0, 0}, SIDE / 2));
    for (uint32_t id = 0; id < BODIES; id++) {
        if (!field.is_alive[id]) {
            if (game.tick >= field.returns_at[id]) spawn_body(id);
        } else if (one_in(1000) && radius_of(id) == RADIUS) {
            OK(nr_server_despawn(SERVER, id));
            field.is_alive[id] = 0, field.returns_at[id] = game.tick + 120;
        } else {
            move_body(id);
        }
    }
    shoot(one_in(4) ? NR_NO_CLIENT : 0);
}

static void play(uint64_t seed, double loss) {
    const nr_field fields[] = {
        {NR_FIELD(Body, parent, NR_KIND_PARENT)},
        {NR_FIELD(Body, position, NR_KIND_VEC3), .precision = 0.001},
        {NR_FIELD(Body, velocity, NR_KIND_VEC3), .precision = 0.01, .rate_of = "position"},
        {NR_FIELD(Body, rotation, NR_KIND_QUAT), .precision = 0.001},
    };
    const nr_shape usual = {sizeof usual, NR_SHAPE_SPHERE, .radius = RADIUS};
    Setup setup = game_setup();
    nr_schema body, order = game_order_schema();
    nr_manifest manifest;
    setup.link.seed = seed;
    OK(nr_schema_create("Body", sizeof(Body), fields, COUNT(fields), &body));
    OK(nr_manifest_create(order, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, body, NULL, &usual, 1, NULL));
    OK(nr_schema_destroy(body));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    setup.link.loss = loss, setup.link.loss_burst = 6;
    OK(nr_link_configure(game.match.seats->down, &setup.link));
    memset(&field, 0, sizeof field);
    field.seed = seed, game.on_tick = play_tick;
    game_run(brief() ? 3 : 12);
    CHECK(field.hits > 100 && field.rider_hits > 20);
    game_stop();
}

static void queries_find_what_is_seen_on_a_clear_link(void) { play(1, 0); }

static void queries_find_what_is_guessed_on_a_lossy_link(void) {
    for (uint64_t seed = 2; seed < (brief() ? 3u : 5u); seed++) play(seed, 0.25);
}

int main(void) {
    RUN(queries_find_what_is_seen_on_a_clear_link);
    RUN(queries_find_what_is_guessed_on_a_lossy_link);
    return finish("world_culling");
}
