/* Recorded motion and recorded links, from CSV files. A bad file ends the program with its line and the cause. */
#ifndef RECORDINGS_H
#define RECORDINGS_H

#include <netreckon.h>

enum { MOTION_TICK_RATE = 60 };

/* A file without rotation gives the identity, and one without velocity gives zero. */
typedef struct {
    float position[3], rotation[4], velocity[3];
} Pose;

/* A body has a pose for each tick from its first to its last. */
typedef struct {
    uint32_t id;
    int64_t first_tick, last_tick;
    const Pose *poses;
} Body;

typedef struct {
    /* In order of id. */
    Body *bodies;
    size_t body_count;
    int64_t first_tick, last_tick;
    int has_rotation, has_velocity;
    Pose *poses;
} Motion;

/* Columns: tick, id, x, y, z; and optionally qx, qy, qz, qw and vx, vy, vz (units a second). */
Motion motion_load(const char *path);
void motion_free(Motion *motion);
/* The body's pose, or null if it does not exist at that tick. */
const Pose *body_pose(const Body *body, int64_t tick);
/* A schema of Pose with the members that the recording has. A precision of 0 is exact. */
nr_schema motion_schema(const Motion *motion, double position_precision, double rotation_precision);

/* One-way delays at even intervals of sending time. A negative delay is a loss. */
typedef struct {
    double *delays_s;
    size_t count;
    double interval_s;
} Trace;

/* Columns: send_ms, and delay_ms, which is empty for a loss. */
Trace trace_load(const char *path);
void trace_free(Trace *trace);
double trace_seconds(const Trace *trace);
/* A link on which the trace is `offset_s` in at the time `now`. */
nr_link trace_link(const Trace *trace, double now, double offset_s);

#endif
