/* What recording and ray casts cost in a world of 10,000 entities, each with a capsule and a sphere. */
#include "support/must.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ENTITIES = 10000, SIDE = 100, SNAPSHOTS = 100, RAYS = 1000, ROUNDS = 5 };

typedef struct {
    float position[3], rotation[4];
} Body;

static uint32_t ids[ENTITIES];
static Body bodies[ENTITIES];

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Records every entity at 20 a second while the first `moving` walk in circles. Gives nanoseconds an entity. */
static double record(nr_history history, int moving, int64_t *tick) {
    double spent = 0;
    for (int snapshot = 0; snapshot < SNAPSHOTS; snapshot++) {
        *tick += 3;
        for (int i = 0; i < ENTITIES; i++) {
            const double turn = i + (i < moving ? (double)*tick / 60 : 0);
            bodies[i] = (Body){{(float)(i % SIDE * 10 + 4 * cos(turn)), 0, (float)(i / SIDE * 10 + 4 * sin(turn))},
                               {0, (float)sin(turn / 2), 0, (float)cos(turn / 2)}};
            ids[i] = (uint32_t)i;
        }
        const double start = cpu_seconds();
        MUST(nr_history_record(history, *tick, ids, bodies, sizeof(Body), ENTITIES));
        spent += cpu_seconds() - start;
    }
    return spent * 1e9 / SNAPSHOTS / ENTITIES;
}

/* Casts rays of 300 units through the crowd, 200 ms back. Gives microseconds a ray. */
static double cast(nr_history history, int64_t tick) {
    const double start = cpu_seconds();
    int hits = 0;
    for (int i = 0; i < RAYS; i++) {
        const nr_ray ray = {sizeof ray, 0, {500, 1, 500}, {cos(i), 0, sin(i)}, 300};
        nr_hit hit;
        hits += MUST(nr_history_raycast(history, (double)tick - 12.5, &ray, NULL, &hit, sizeof hit)) == NR_OK;
    }
    if (hits == 0) die("no ray hit anything");
    return (cpu_seconds() - start) * 1e6 / RAYS;
}

int main(void) {
    const nr_field fields[] = {{NR_FIELD(Body, position, NR_KIND_VEC3)}, {NR_FIELD(Body, rotation, NR_KIND_QUAT)}};
    const nr_shape shapes[] = {
        {sizeof(nr_shape), NR_SHAPE_CAPSULE, .center = {0, 0.8, 0}, .radius = 0.3, .half_segment = {0, 0.5, 0}},
        {sizeof(nr_shape), NR_SHAPE_SPHERE, .center = {0, 1.7, 0}, .radius = 0.15},
    };
    nr_schema schema;
    MUST(nr_schema_create("body", sizeof(Body), fields, 2, &schema));
    for (int moving = 0; moving <= ENTITIES; moving += ENTITIES) {
        nr_history history;
        nr_history_stats stats;
        int64_t tick = 0;
        double record_ns = INFINITY, ray_us = INFINITY;
        MUST(nr_history_create(schema, NULL, &history));
        MUST(nr_history_set_default_shapes(history, shapes, 2));
        for (int round = 0; round < ROUNDS; round++) {
            record_ns = fmin(record_ns, record(history, moving, &tick));
            ray_us = fmin(ray_us, cast(history, tick));
        }
        MUST(nr_history_get_stats(history, &stats, sizeof stats));
        const char *name = moving ? "moving" : "resting";
        printf("%s_record_ns %g\n%s_ray_us %g\n%s_records %g\n", name, record_ns, name, ray_us, name,
               (double)stats.records);
        MUST(nr_history_destroy(history));
    }
    return MUST(nr_schema_destroy(schema));
}
