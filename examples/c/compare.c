/* Draws the same snapshots in three ways, and scores each against the true motion. */
#include "support/flags.h"
#include "support/must.h"
#include "support/recordings.h"

#include <math.h>
#include <netreckon.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS_PER_SNAPSHOT = 3, WARM_UP_TICKS = 60, WAYS = 3, GENERATED_BODIES = 8, GENERATED_TICKS = 3600 };
#define FIRST_FRAME_S 0.005

typedef struct {
    Pose pose;
    double tick;
    int is_drawn;
} Drawing;

/* One way of drawing. With a null interpolator it shows each body's newest state. */
typedef struct {
    const char *name;
    nr_interpolator interpolator;
    Drawing *drawings;
    double count, lag_s, stutters, jolt_squares, move_squares, miss_squares;
} Way;

/* Cars that weave about at 10 to 20 m/s. */
static Motion generate_motion(void) {
    Motion motion = {.body_count = GENERATED_BODIES, .last_tick = GENERATED_TICKS - 1, .has_velocity = 1};
    motion.bodies = must_resize(NULL, GENERATED_BODIES, sizeof(Body));
    motion.poses = must_resize(NULL, GENERATED_BODIES * GENERATED_TICKS, sizeof(Pose));
    for (uint32_t id = 0; id < GENERATED_BODIES; id++) {
        Pose *poses = &motion.poses[id * GENERATED_TICKS], pose = {.rotation = {0, 0, 0, 1}};
        motion.bodies[id] = (Body){id, 0, motion.last_tick, poses};
        for (int tick = 0; tick < GENERATED_TICKS; tick++) {
            double t = (double)tick / MOTION_TICK_RATE + 17 * id;
            double heading = 2 * sin(0.6 * t) + 0.4 * sin(2.9 * t), speed = 15 + 5 * sin(1.3 * t);
            for (int axis = 0; axis < 2; axis++) {
                float velocity = (float)(speed * (axis ? sin(heading) : cos(heading)));
                pose.position[axis] += (pose.velocity[axis] + velocity) / 2 / MOTION_TICK_RATE;
                pose.velocity[axis] = velocity;
            }
            poses[tick] = pose;
        }
    }
    return motion;
}

static Drawing *blank_drawings(size_t count) {
    Drawing *drawings = must_resize(NULL, count, sizeof *drawings);
    for (size_t i = 0; i < count; i++) drawings[i] = (Drawing){.is_drawn = 0};
    return drawings;
}

static double true_position(const Body *body, double tick, int axis) {
    double at = fmin(fmax(tick, (double)body->first_tick), (double)body->last_tick);
    double from = body_pose(body, (int64_t)floor(at))->position[axis],
           to = body_pose(body, (int64_t)ceil(at))->position[axis];
    return from + (to - from) * (at - floor(at));
}

/* A frame lasts one tick, so playback at real speed moves on by one tick. */
static void score(Way *way, const Body *body, double now, const Drawing *last, const Drawing *drawn) {
    way->count++;
    way->lag_s += now - drawn->tick / MOTION_TICK_RATE;
    way->stutters += fabs(drawn->tick - last->tick - 1) > 0.5;
    for (int axis = 0; axis < 3; axis++) {
        double truth = true_position(body, drawn->tick, axis),
               move = truth - true_position(body, drawn->tick - 1, axis);
        way->jolt_squares += pow(drawn->pose.position[axis] - last->pose.position[axis] - move, 2);
        way->move_squares += move * move;
        way->miss_squares += pow(drawn->pose.position[axis] - truth, 2);
    }
}

static void draw(Way *way, const Motion *motion, const Drawing *newest, double now, int64_t tick) {
    for (uint32_t i = 0; i < motion->body_count; i++) {
        Drawing drawn = newest[i];
        if (way->interpolator.id) {
            drawn.is_drawn =
                MUST(nr_interpolator_sample(way->interpolator, now, i, &drawn.pose, sizeof(Pose))) == NR_OK;
            MUST(nr_interpolator_get_moment(way->interpolator, i, &drawn.tick));
        }
        int counts = tick >= motion->first_tick + WARM_UP_TICKS && body_pose(&motion->bodies[i], tick);
        if (counts && drawn.is_drawn && way->drawings[i].is_drawn) {
            score(way, &motion->bodies[i], now, &way->drawings[i], &drawn);
        }
        way->drawings[i] = drawn;
    }
}

/* A datagram stands for its tick's snapshot. The replay sample shows the packets themselves. */
static void receive(Way *ways, const Motion *motion, Drawing *newest, double now, int64_t tick) {
    for (uint32_t i = 0; i < motion->body_count; i++) {
        const Pose *pose = body_pose(&motion->bodies[i], tick);
        if (!pose) continue;
        if (!newest[i].is_drawn || (double)tick > newest[i].tick) newest[i] = (Drawing){*pose, (double)tick, 1};
        for (Way *way = ways; way < ways + WAYS; way++) {
            if (way->interpolator.id) MUST(nr_interpolator_push(way->interpolator, now, tick, i, pose, sizeof *pose));
        }
    }
}

static void compare(const Motion *motion, nr_link link) {
    nr_schema schema = motion_schema(motion, 0, 0);
    nr_interpolator_config defaults, fixed;
    MUST(nr_interpolator_config_init(&defaults, sizeof defaults));
    fixed = defaults;
    fixed.min_delay_s = fixed.max_delay_s = 0.1;
    fixed.max_extrapolation_s = 0;
    Way ways[WAYS] = {{.name = "the newest state"},
                      {.name = "interpolated, 100 ms behind"},
                      {.name = "+ adaptive delay, extrapolation"}};
    MUST(nr_interpolator_create(schema, &fixed, &ways[1].interpolator));
    MUST(nr_interpolator_create(schema, &defaults, &ways[2].interpolator));
    for (Way *way = ways; way < ways + WAYS; way++) way->drawings = blank_drawings(motion->body_count);
    Drawing *newest = blank_drawings(motion->body_count);

    for (int64_t tick = motion->first_tick, sent; tick <= motion->last_tick; tick++) {
        double tick_s = (double)tick / MOTION_TICK_RATE, now = tick_s + FIRST_FRAME_S;
        size_t length;
        if (tick % TICKS_PER_SNAPSHOT == 0) MUST(nr_link_send(link, tick_s, &tick, sizeof tick));
        while (MUST(nr_link_receive(link, now, &sent, sizeof sent, &length, NULL)) == NR_OK) {
            receive(ways, motion, newest, now, sent);
        }
        for (Way *way = ways; way < ways + WAYS; way++) draw(way, motion, newest, now, tick);
    }

    if (ways[WAYS - 1].count == 0) {
        die("nothing was drawn: the motion must last over a second, and some of it must arrive");
    }
    printf("%-36s%10s%10s%10s%10s\n", "Other players, from snapshots", "lag ms", "stutter %", "jolt %", "miss cm");
    for (Way *way = ways; way < ways + WAYS; way++) {
        double jolt = way->move_squares > 0 ? sqrt(way->jolt_squares / way->move_squares) : 0;
        printf("  %-34s%10.0f%10.1f%10.1f%10.1f\n", way->name, 1000 * way->lag_s / way->count,
               100 * way->stutters / way->count, 100 * jolt, 100 * sqrt(way->miss_squares / way->count));
        MUST(nr_interpolator_destroy(way->interpolator));
        free(way->drawings);
    }
    free(newest);
    MUST(nr_schema_destroy(schema));
}

int main(int argc, char **argv) {
    const char *motion_path = NULL, *network_path = NULL, *link_name = "poor";
    const Flag flags[] = {
        {"motion", "a CSV file to use in place of generated motion", .text = &motion_path},
        {"network", "a CSV file of delays to use in place of --link", .text = &network_path},
        {"link", LINK_NAMES, .text = &link_name},
        {0},
    };
    flags_parse(argc, argv, "compare [flags]", flags, NULL, 0);
    nr_link_config conditions = named_link(link_name, 1);
    Motion motion = motion_path ? motion_load(motion_path) : generate_motion();
    nr_link link;
    if (network_path) {
        Trace trace = trace_load(network_path);
        link = trace_link(&trace, (double)motion.first_tick / MOTION_TICK_RATE, 0);
        trace_free(&trace);
    } else {
        MUST(nr_link_create(&conditions, &link));
    }
    compare(&motion, link);
    MUST(nr_link_destroy(link));
    motion_free(&motion);
    return 0;
}
