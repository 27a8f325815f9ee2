/* Times sampling 10,000 entities against a plain loop of Hermite and nlerp over arrays.
 *
 * Snapshots come 20 times a second and frames 60, so the library's time includes moving every entity on to its next
 * pair of samples in every third frame. The plain loop is handed its pair, and one fraction for all. */
#define _POSIX_C_SOURCE 200809L
#include "support/must.h"

#include <math.h>
#include <netreckon.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ENTITIES = 10000, TICKS_PER_SNAPSHOT = 3, FRAMES_PER_ROUND = 48, ROUNDS = 40, CHURN_TICKS = 60 };

typedef struct {
    float position[3], rotation[4], velocity[3];
} State;

typedef struct {
    float position[3], rotation[4];
} Transform;

typedef struct {
    double library_ns, plain_ns, push_ns;
} Times;

/* Every entity in every snapshot; a third of them at rest; or the last 3 of every 16 snapshots lost. */
typedef enum { STEADY, MIXED, LOSSY } Traffic;

static State snapshots[3][ENTITIES], sent[ENTITIES], drawn[ENTITIES];
static Transform plainly_drawn[ENTITIES];
static uint32_t ids[ENTITIES], flags[ENTITIES], drawn_ids[ENTITIES];

static double cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void plain_loop(const State *restrict from, const State *restrict to, float t, float span_s,
                       Transform *restrict out) {
    float along = t * t * (3 - 2 * t), leaving = t * (1 - t) * (1 - t) * span_s, arriving = t * t * (1 - t) * span_s;
    for (size_t i = 0; i < ENTITIES; i++) {
        const State *a = &from[i], *b = &to[i];
        for (int c = 0; c < 3; c++) {
            out[i].position[c] = a->position[c] + (b->position[c] - a->position[c]) * along +
                                 a->velocity[c] * leaving - b->velocity[c] * arriving;
        }
        const float *p = a->rotation, *q = b->rotation;
        float toward = copysignf(t, p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3]), r[4];
        for (int c = 0; c < 4; c++) r[c] = p[c] * (1 - t) + q[c] * toward;
        float scale = 1 / sqrtf(r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + r[3] * r[3]);
        for (int c = 0; c < 4; c++) out[i].rotation[c] = r[c] * scale;
    }
}

static State state_at(uint32_t id, int64_t tick) {
    float angle = (float)id + (float)tick / 60, s = sinf(angle), c = cosf(angle);
    return (State){{5 * c, 5 * s, (float)(id % 100)}, {0, 0.6f * s, 0.8f * s, c}, {-5 * s, 5 * c, 0}};
}

/* The entities that rest are scattered among the others, and each stops at its own time. */
static size_t fill_snapshot(Traffic traffic, int64_t tick, State *all) {
    size_t count = 0;
    for (uint32_t id = 0; id < ENTITIES; id++) {
        uint32_t scattered = id * 2654435761u >> 16;
        int64_t rests_at = traffic == MIXED && scattered % 3 == 0 ? scattered % CHURN_TICKS : INT64_MAX - 9;
        all[id] = state_at(id, tick);
        if (tick >= rests_at + TICKS_PER_SNAPSHOT) continue;
        ids[count] = id;
        flags[count] = tick >= rests_at ? NR_SAMPLE_RESTING : 0;
        sent[count++] = all[id];
    }
    return count;
}

static void check_agreement(void) {
    for (size_t i = 0; i < ENTITIES; i++) {
        const Transform *expected = &plainly_drawn[drawn_ids[i]];
        for (int c = 0; c < 4; c++) {
            float off = fabsf(drawn[i].rotation[c] - expected->rotation[c]) +
                        fabsf(drawn[i].position[c % 3] - expected->position[c % 3]);
            if (!(off < 1e-4f)) die("entity %lu differs from the plain loop by %g", (unsigned long)drawn_ids[i], off);
        }
    }
}

/* The least time for an entity in any round. */
static Times measure(nr_schema schema, Traffic traffic) {
    nr_interpolator interpolator;
    MUST(nr_interpolator_create(schema, NULL, &interpolator));
    Times best = {INFINITY, INFINITY, INFINITY};
    for (int64_t round = 0, tick = 0; round < ROUNDS; round++) {
        Times sum = {0};
        for (int frame = 0; frame < FRAMES_PER_ROUND; frame++, tick++) {
            double now = (double)tick / 60, moment;
            int64_t snapshot = tick / TICKS_PER_SNAPSHOT;
            size_t count;
            if (tick % TICKS_PER_SNAPSHOT == 0 && !(traffic == LOSSY && round > 2 && snapshot % 16 >= 13)) {
                count = fill_snapshot(traffic, tick, snapshots[snapshot % 3]);
                double start = cpu_ns();
                MUST(nr_interpolator_push_batch(interpolator, now, tick, ids, sent, sizeof *sent, count, NULL, flags));
                sum.push_ns += (cpu_ns() - start) * TICKS_PER_SNAPSHOT;
            }
            double start = cpu_ns();
            MUST(nr_interpolator_sample_all(interpolator, now, drawn_ids, drawn, sizeof *drawn, ENTITIES, &count));
            sum.library_ns += cpu_ns() - start;
            if (count != ENTITIES) die("%lu entities were drawn", (unsigned long)count);

            MUST(nr_interpolator_advance(interpolator, now, &moment, NULL));
            int64_t pair = (int64_t)(moment / TICKS_PER_SNAPSHOT);
            float t = (float)(moment / TICKS_PER_SNAPSHOT - (double)pair);
            start = cpu_ns();
            plain_loop(snapshots[pair % 3], snapshots[(pair + 1) % 3], t, TICKS_PER_SNAPSHOT / 60.0f, plainly_drawn);
            sum.plain_ns += cpu_ns() - start;
        }
        if (traffic == STEADY) check_agreement();
        if (round < 4) continue;
        best.library_ns = fmin(best.library_ns, sum.library_ns / (FRAMES_PER_ROUND * ENTITIES));
        best.plain_ns = fmin(best.plain_ns, sum.plain_ns / (FRAMES_PER_ROUND * ENTITIES));
        best.push_ns = fmin(best.push_ns, sum.push_ns / (FRAMES_PER_ROUND * ENTITIES));
    }
    MUST(nr_interpolator_destroy(interpolator));
    return best;
}

int main(void) {
    const nr_field fields[] = {
        {NR_FIELD(State, position, NR_KIND_VEC3)},
        {NR_FIELD(State, rotation, NR_KIND_QUAT)},
        {NR_FIELD(State, velocity, NR_KIND_VEC3), .rate_of = "position"},
    };
    nr_schema schema;
    MUST(nr_schema_create("State", sizeof(State), fields, 3, &schema));
    Times steady = measure(schema, STEADY), mixed = measure(schema, MIXED), lossy = measure(schema, LOSSY);
    printf("sample_ns %.3f\nplain_ns %.3f\npush_ns %.3f\n", steady.library_ns, steady.plain_ns, steady.push_ns);
    printf("sample_mixed_ns %.3f\nsample_lossy_ns %.3f\n", mixed.library_ns, lossy.library_ns);
    printf("push_lossy_ns %.3f\n", lossy.push_ns);
    printf("sample_ratio %.4f\n", steady.library_ns / steady.plain_ns);
    MUST(nr_schema_destroy(schema));
    return 0;
}
