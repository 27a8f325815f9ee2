/*
 * Two scenes for which other libraries' bandwidth is published: `scenes wander|asteroids fast|compact ROUND_TRIP_MS`.
 * Both are rebuilt from their descriptions, so the motion is like the original's and not the same. Nothing is lost.
 *
 * wander     StinkySteak's Unity netcode benchmark: 500 objects that steer at random, and face the way they go.
 * asteroids  KinematicSoup's transform benchmark: 250 spinning bodies that collide inside a sphere.
 */
#include "support/coder.h"
#include "support/match.h"
#include "support/must.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 500, WARM_UP_S = 5, UDP_AND_IP_BYTES = 28 };
static const double PI = 3.14159265358979323846;
/* In radians. It puts a quaternion's components in steps of 0.001, which is the peers' setting. */
static const double ROTATION_PRECISION = 0.002;

typedef struct {
    double x, y, z;
} Vector;

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector subtract(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector scale(Vector a, double by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double norm(Vector a) { return sqrt(dot(a, a)); }
static Vector with_length(Vector a, double length) { return scale(a, length / norm(a)); }

static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct {
    Vector v;
    double w;
} Quaternion;

/* A turn about this vector, by its length. */
static Quaternion turn(Vector angle) {
    const double half = norm(angle) / 2;
    return (Quaternion){half > 0 ? with_length(angle, sin(half)) : angle, cos(half)};
}

static Quaternion multiply(Quaternion a, Quaternion b) {
    return (Quaternion){add(add(scale(b.v, a.w), scale(a.v, b.w)), cross(a.v, b.v)), a.w * b.w - dot(a.v, b.v)};
}

static double random_between(double low, double high) {
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(seed >> 32) / 4294967296.0;
}

static Vector random_in_cube(double half_side) {
    Vector point;
    point.x = random_between(-half_side, half_side);
    point.y = random_between(-half_side, half_side);
    point.z = random_between(-half_side, half_side);
    return point;
}

static Vector random_in_ball(double radius) {
    Vector point = random_in_cube(radius);
    while (norm(point) > radius) point = random_in_cube(radius);
    return point;
}

typedef struct {
    Vector position, velocity;
    Quaternion rotation;
    /* A wanderer steers towards this velocity. */
    Vector goal;
    /* An asteroid's. Its spin is in radians a second. */
    Vector spin;
    double radius, mass, cruising_speed;
} Object;

static Object objects[MOST_OBJECTS];

/* A wanderer aims at a point on a wide disc that stands one unit ahead of it, so most of its turns are sharp. */
static const double WANDER_SPEED = 3, WANDER_DISC_RADIUS = 35, WANDER_CHANCE = 0.05, WANDER_STEERING = 1.0 / 15;

static void choose_goal(Object *wanderer) {
    const Vector ahead = with_length(wanderer->velocity, 1);
    const Vector sideways = cross(ahead, random_in_ball(1));
    const double from_centre = WANDER_DISC_RADIUS * sqrt(random_between(0, 1));
    wanderer->goal = with_length(add(ahead, with_length(sideways, from_centre)), WANDER_SPEED);
}

static void place_wanderer(int index) {
    Object *wanderer = &objects[index];
    wanderer->position = random_in_cube(100);
    wanderer->velocity = with_length(random_in_ball(1), 1);
    wanderer->rotation.w = 1;
    choose_goal(wanderer);
}

static void step_wanderers(int count, double step_s) {
    for (Object *wanderer = objects; wanderer < objects + count; wanderer++) {
        if (random_between(0, 1) < WANDER_CHANCE) choose_goal(wanderer);
        const Vector steering = scale(subtract(wanderer->goal, wanderer->velocity), WANDER_STEERING);
        const Vector velocity = add(wanderer->velocity, steering);
        const Vector yaw = {0, atan2(velocity.x, velocity.z), 0};
        const Vector pitch = {atan2(-velocity.y, hypot(velocity.x, velocity.z)), 0, 0};
        wanderer->velocity = velocity;
        wanderer->position = add(wanderer->position, scale(velocity, step_s));
        wanderer->rotation = multiply(turn(yaw), turn(pitch));
    }
}

/* The original's asteroids are meshes under PhysX. These are rough balls with no bounce, of a guessed size. */
static const double FIELD_RADIUS = 31.5, LARGEST_RADIUS = 2, FRICTION = 0.6, SPIN_DAMPING = 0.05;
static const double CRUISING_ACCELERATION = 5, RETURNING_ACCELERATION = 10;
static Object planetoid = {.radius = 4, .mass = INFINITY};

static int overlap(const Object *a, const Object *b) {
    const Vector apart = subtract(a->position, b->position);
    return dot(apart, apart) < (a->radius + b->radius) * (a->radius + b->radius);
}

static void place_asteroid(int index) {
    Object *asteroid = &objects[index];
    const double size = random_between(0.25, 1);
    asteroid->radius = LARGEST_RADIUS * size;
    asteroid->mass = size * size * size;
    asteroid->cruising_speed = random_between(1, 4);
    asteroid->velocity = with_length(random_in_ball(1), asteroid->cruising_speed);
    asteroid->spin = random_in_ball(PI / 4);
    asteroid->rotation = turn(random_in_ball(PI));
    for (int is_clear = 0; !is_clear;) {
        asteroid->position = random_in_ball(FIELD_RADIUS);
        is_clear = !overlap(asteroid, &planetoid);
        for (int other = 0; other < index; other++) is_clear &= !overlap(asteroid, &objects[other]);
    }
}

/* Both are for the point of a ball's surface that lies in the direction `outward`. */
static Vector surface_velocity(const Object *ball, Vector outward) {
    return add(ball->velocity, cross(ball->spin, scale(outward, ball->radius)));
}

static void push(Object *ball, Vector outward, Vector impulse) {
    const double inertia = 0.4 * ball->mass * ball->radius * ball->radius;
    ball->velocity = add(ball->velocity, scale(impulse, 1 / ball->mass));
    ball->spin = add(ball->spin, scale(cross(outward, impulse), ball->radius / inertia));
}

static void collide(Object *a, Object *b) {
    if (!overlap(a, b)) return;
    const Vector to_b = with_length(subtract(b->position, a->position), 1), to_a = scale(to_b, -1);
    const Vector relative = subtract(surface_velocity(a, to_b), surface_velocity(b, to_a));
    const double closing = dot(relative, to_b), reduced_mass = 1 / (1 / a->mass + 1 / b->mass);
    if (closing <= 0) return;
    /* Friction ends the sliding if it can. Solid balls give way 3.5 times as easily along their surfaces. */
    const Vector sliding = subtract(relative, scale(to_b, closing));
    const double grip = fmin(1 / 3.5, FRICTION * closing / norm(sliding));
    const Vector impulse = scale(add(scale(to_b, closing), scale(sliding, grip)), reduced_mass);
    push(a, to_b, scale(impulse, -1));
    push(b, to_a, impulse);
}

static void step_asteroids(int count, double step_s) {
    for (Object *asteroid = objects; asteroid < objects + count; asteroid++) {
        collide(asteroid, &planetoid);
        for (Object *other = asteroid + 1; other < objects + count; other++) collide(asteroid, other);
        asteroid->position = add(asteroid->position, scale(asteroid->velocity, step_s));
        asteroid->rotation = multiply(turn(scale(asteroid->spin, step_s)), asteroid->rotation);
        asteroid->spin = scale(asteroid->spin, 1 - SPIN_DAMPING * step_s);
        if (norm(asteroid->position) > FIELD_RADIUS) {
            const Vector inward = with_length(asteroid->position, -RETURNING_ACCELERATION * step_s);
            asteroid->velocity = add(asteroid->velocity, inward);
        } else {
            const double speed = norm(asteroid->velocity), most = CRUISING_ACCELERATION * step_s;
            const double change = fmax(-most, fmin(most, asteroid->cruising_speed - speed));
            asteroid->velocity = with_length(asteroid->velocity, speed + change);
        }
    }
}

typedef struct {
    const char *name;
    int count, tick_rate, send_rate, seconds;
    double position_precision;
    void (*place)(int index);
    void (*step)(int count, double step_s);
} Scene;

static const Scene scenes[] = {
    {"wander", 500, 20, 20, 60, 0.001, place_wanderer, step_wanderers},
    {"asteroids", 250, 60, 30, 120, 0.01, place_asteroid, step_asteroids},
};

typedef struct {
    float position[3], rotation[4];
} Transform;

static Transform transform_of(const Object *object) {
    const Vector p = object->position;
    const Quaternion q = object->rotation;
    return (Transform){{(float)p.x, (float)p.y, (float)p.z}, {(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w}};
}

/* Bytes saved by leaving an object out, or by sending it badly, must not count. */
static void check_received(const Scene *scene, nr_client client, nr_schema schema) {
    for (int id = 0; id < scene->count; id++) {
        Transform sent = transform_of(&objects[id]), got;
        int32_t field;
        if (MUST(nr_client_get_confirmed(client, (uint32_t)id, &got, sizeof got)) != NR_OK) die("%d is missing", id);
        MUST(nr_schema_quantize(schema, &sent, sizeof sent));
        MUST(nr_schema_compare(schema, &got, &sent, sizeof sent, &field));
        if (field >= 0) die("field %d of %d is not what was sent", (int)field, id);
    }
}

/* The whole round trip is on the way up, so that each snapshot can be checked as soon as it is sent. */
static void start(Match *match, const Scene *scene, nr_schema schema, const nr_server_config *config, double round_trip_s) {
    nr_link_config late;
    nr_manifest_config rates;
    nr_manifest manifest;
    MUST(nr_manifest_config_init(&rates, sizeof rates));
    rates.tick_rate = scene->tick_rate;
    rates.send_rate = scene->send_rate;
    MUST(nr_manifest_create((nr_schema){0}, &rates, &manifest));
    MUST(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    match_create(match, manifest, config);
    MUST(nr_link_config_init(&late, sizeof late));
    /* An answer that comes just as a snapshot is due is too late for it. */
    late.delay_s = round_trip_s + 1e-6;
    MUST(nr_link_configure(match_join(match, NULL, NULL)->up, &late));
    for (int id = 0; id < scene->count; id++) {
        scene->place(id);
        const Transform state = transform_of(&objects[id]);
        MUST(nr_server_spawn(match->server, 0, (uint32_t)id, NR_NO_CLIENT, &state, sizeof state));
    }
}

/* Runs the server's tick and then the client's frame. */
static void run_tick(Match *match, const Scene *scene, double now) {
    Seat *seat = &match->seats[0];
    match_receive(match, now);
    while (MUST(nr_server_next_tick(match->server, now, NULL)) == NR_OK) {
        scene->step(scene->count, 1.0 / scene->tick_rate);
        for (int id = 0; id < scene->count; id++) {
            const Transform state = transform_of(&objects[id]);
            MUST(nr_server_set_state(match->server, (uint32_t)id, &state, sizeof state));
        }
    }
    match_send(match, now);
    seat_receive(seat, now);
    MUST(nr_client_advance(seat->client, now, NULL, 0));
    seat_send(seat, now);
}

static void measure(const Scene *scene, nr_server_config config, double round_trip_s) {
    const nr_field fields[] = {
        {NR_FIELD(Transform, position, NR_KIND_VEC3), .precision = scene->position_precision},
        {NR_FIELD(Transform, rotation, NR_KIND_QUAT), .precision = ROTATION_PRECISION},
    };
    const int first_counted = WARM_UP_S * scene->tick_rate, end = first_counted + scene->seconds * scene->tick_rate;
    Match match;
    nr_schema schema;
    nr_connection_stats before = {0}, after;
    MUST(nr_schema_create("Transform", sizeof(Transform), fields, 2, &schema));
    start(&match, scene, schema, &config, round_trip_s);
    for (int tick = 0; tick < end; tick++) {
        if (tick == first_counted) MUST(nr_server_get_connection_stats(match.server, 0, &before, sizeof before));
        run_tick(&match, scene, (double)tick / scene->tick_rate);
        const int has_snapshot = tick % (scene->tick_rate / scene->send_rate) == 0;
        if (tick >= first_counted && has_snapshot) check_received(scene, match.seats[0].client, schema);
    }
    MUST(nr_server_get_connection_stats(match.server, 0, &after, sizeof after));
    if (after.deferred_updates != before.deferred_updates) die("updates were withheld");
    const double payload = (double)(after.bytes_sent - before.bytes_sent);
    const double headers = (double)(after.packets_sent - before.packets_sent) * UDP_AND_IP_BYTES;
    printf("payload_kb_s %.2f\n", payload / 1000 / scene->seconds);
    printf("with_headers_kb_s %.2f\n", (payload + headers) / 1000 / scene->seconds);
    match_destroy(&match);
    MUST(nr_schema_destroy(schema));
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 4 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(scenes[i].name, argv[1]) != 0) continue;
        measure(&scenes[i], config_with_coder(argv[2]), atof(argv[3]) / 1000);
        return 0;
    }
    die("usage: scenes wander|asteroids fast|compact ROUND_TRIP_MS");
}
