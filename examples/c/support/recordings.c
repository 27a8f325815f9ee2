#include "recordings.h"

#include "csv.h"
#include "must.h"

#include <math.h>
#include <stdlib.h>

/* Far beyond any game world, and far within what a float and the wire can hold. */
#define MAX_COORDINATE 1e6
#define MAX_DELAY_MS 3.6e6

typedef struct {
    uint32_t id;
    int64_t tick;
    long line;
    Pose pose;
} PoseRow;

typedef struct {
    double send_ms, delay_s;
    long line;
} DelayRow;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_body_then_tick(const void *left, const void *right) {
    const PoseRow *a = left, *b = right;
    return 4 * COMPARE(a->id, b->id) + 2 * COMPARE(a->tick, b->tick) + COMPARE(a->line, b->line);
}

static int by_send_time(const void *left, const void *right) {
    const DelayRow *a = left, *b = right;
    return 2 * COMPARE(a->send_ms, b->send_ms) + COMPARE(a->line, b->line);
}

/* Doubles the room whenever `count` reaches a power of two. */
static void *room_for_one_more(void *rows, size_t count, size_t row_size) {
    return count & (count - 1) ? rows : must_resize(rows, count ? 2 * count : 1, row_size);
}

/* Finds a group of columns that is there in full or not at all. */
static int find_group(const Csv *csv, const char *const *names, int count, int *columns) {
    int any = 0;
    for (int i = 0; i < count; i++) any |= csv_find(csv, names[i]) >= 0;
    for (int i = 0; any && i < count; i++) columns[i] = csv_column(csv, names[i]);
    return any;
}

static void read_group(Csv *csv, const int *columns, int count, float *values) {
    for (int i = 0; i < count; i++) {
        double value = csv_number(csv, columns[i]);
        if (fabs(value) > MAX_COORDINATE) {
            csv_fail(csv, csv->line, "'%s' is %g; the most is %g either way", csv->names[columns[i]], value,
                     MAX_COORDINATE);
        }
        values[i] = (float)value;
    }
}

static PoseRow *read_poses(Csv *csv, Motion *motion, size_t *count) {
    int tick = csv_column(csv, "tick"), id = csv_column(csv, "id"), rotation[4], velocity[3];
    int position[3] = {csv_column(csv, "x"), csv_column(csv, "y"), csv_column(csv, "z")};
    motion->has_rotation = find_group(csv, (const char *[]){"qx", "qy", "qz", "qw"}, 4, rotation);
    motion->has_velocity = find_group(csv, (const char *[]){"vx", "vy", "vz"}, 3, velocity);
    PoseRow *rows = NULL;
    for (*count = 0; csv_next(csv); ++*count) {
        PoseRow row = {.line = csv->line, .pose.rotation = {0, 0, 0, 1}};
        row.tick = (int64_t)csv_whole(csv, tick, 0, INT32_MAX);
        row.id = (uint32_t)csv_whole(csv, id, 0, UINT32_MAX);
        read_group(csv, position, 3, row.pose.position);
        if (motion->has_rotation) read_group(csv, rotation, 4, row.pose.rotation);
        if (motion->has_velocity) read_group(csv, velocity, 3, row.pose.velocity);
        const float *q = row.pose.rotation;
        double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
        if (fabs(length - 1) > 0.25) csv_fail(csv, csv->line, "qx, qy, qz, qw has length %g; a rotation has 1", length);
        rows = room_for_one_more(rows, *count, sizeof *rows);
        rows[*count] = row;
    }
    if (*count == 0) csv_fail(csv, csv->line, "there are no rows under the header");
    return rows;
}

Motion motion_load(const char *path) {
    Csv csv;
    size_t count;
    Motion motion = {.first_tick = INT64_MAX};
    csv_open(&csv, path, "tick");
    PoseRow *rows = read_poses(&csv, &motion, &count);
    qsort(rows, count, sizeof *rows, by_body_then_tick);
    motion.poses = must_resize(NULL, count, sizeof *motion.poses);
    for (size_t i = 0; i < count; i++) {
        const PoseRow *row = &rows[i];
        if (i == 0 || row->id != row[-1].id) {
            motion.bodies = room_for_one_more(motion.bodies, motion.body_count, sizeof *motion.bodies);
            motion.bodies[motion.body_count++] = (Body){row->id, row->tick, row->tick, &motion.poses[i]};
        } else if (row->tick == row[-1].tick) {
            csv_fail(&csv, row->line, "body %lu already has tick %ld, on line %ld", (unsigned long)row->id,
                     (long)row->tick, row[-1].line);
        } else if (row->tick != row[-1].tick + 1) {
            csv_fail(&csv, row->line, "body %lu skips from tick %ld to %ld; it needs a row for every tick of its life",
                     (unsigned long)row->id, (long)row[-1].tick, (long)row->tick);
        }
        motion.poses[i] = row->pose;
        motion.bodies[motion.body_count - 1].last_tick = row->tick;
        if (row->tick < motion.first_tick) motion.first_tick = row->tick;
        if (row->tick > motion.last_tick) motion.last_tick = row->tick;
    }
    free(rows);
    csv_close(&csv);
    return motion;
}

void motion_free(Motion *motion) {
    free(motion->bodies);
    free(motion->poses);
}

const Pose *body_pose(const Body *body, int64_t tick) {
    return tick >= body->first_tick && tick <= body->last_tick ? &body->poses[tick - body->first_tick] : NULL;
}

nr_schema motion_schema(const Motion *motion, double position_precision, double rotation_precision) {
    nr_field fields[3] = {{NR_FIELD(Pose, position, NR_KIND_VEC3), .precision = position_precision}};
    size_t count = 1;
    if (motion->has_rotation) {
        fields[count++] = (nr_field){NR_FIELD(Pose, rotation, NR_KIND_QUAT), .precision = rotation_precision};
    }
    if (motion->has_velocity) {
        fields[count++] =
            (nr_field){NR_FIELD(Pose, velocity, NR_KIND_VEC3), .precision = position_precision, .rate_of = "position"};
    }
    nr_schema schema;
    MUST(nr_schema_create("Pose", sizeof(Pose), fields, count, &schema));
    return schema;
}

static DelayRow *read_delays(Csv *csv, size_t *count) {
    int send = csv_column(csv, "send_ms"), delay = csv_column(csv, "delay_ms");
    DelayRow *rows = NULL;
    int any_arrives = 0;
    for (*count = 0; csv_next(csv); ++*count) {
        DelayRow row = {csv_number(csv, send), -1, csv->line};
        if (*csv_text(csv, delay)) {
            double delay_ms = csv_number(csv, delay);
            if (delay_ms < 0 || delay_ms > MAX_DELAY_MS) {
                csv_fail(csv, csv->line, "'delay_ms' is %g; it must be from 0 to %.0f, or empty for a loss", delay_ms,
                         MAX_DELAY_MS);
            }
            row.delay_s = delay_ms / 1000;
            any_arrives = 1;
        }
        rows = room_for_one_more(rows, *count, sizeof *rows);
        rows[*count] = row;
    }
    if (*count < 2) csv_fail(csv, csv->line, "a trace needs at least two rows under the header");
    if (!any_arrives) csv_fail(csv, csv->line, "'delay_ms' is empty in every row, so nothing would arrive");
    return rows;
}

Trace trace_load(const char *path) {
    Csv csv;
    Trace trace;
    csv_open(&csv, path, "send_ms");
    DelayRow *rows = read_delays(&csv, &trace.count);
    qsort(rows, trace.count, sizeof *rows, by_send_time);
    trace.delays_s = must_resize(NULL, trace.count, sizeof *trace.delays_s);
    double first_step_ms = rows[1].send_ms - rows[0].send_ms;
    for (size_t i = 0; i < trace.count; i++) {
        double step_ms = i ? rows[i].send_ms - rows[i - 1].send_ms : first_step_ms;
        if (i && step_ms == 0) {
            csv_fail(&csv, rows[i].line, "'send_ms' is %g, as on line %ld", rows[i].send_ms, rows[i - 1].line);
        }
        /* Times that were rounded still count as even. */
        if (fabs(step_ms - first_step_ms) > 0.25 * first_step_ms) {
            csv_fail(&csv, rows[i].line, "'send_ms' steps by %g here and by %g at first; rows must be evenly spaced, "
                     "with an empty 'delay_ms' for a loss", step_ms, first_step_ms);
        }
        trace.delays_s[i] = rows[i].delay_s;
    }
    trace.interval_s = (rows[trace.count - 1].send_ms - rows[0].send_ms) / (double)(trace.count - 1) / 1000;
    free(rows);
    csv_close(&csv);
    return trace;
}

void trace_free(Trace *trace) { free(trace->delays_s); }

double trace_seconds(const Trace *trace) { return (double)trace->count * trace->interval_s; }

nr_link trace_link(const Trace *trace, double now, double offset_s) {
    nr_link link;
    nr_link_config config;
    MUST(nr_link_config_init(&config, sizeof config));
    config.queue_bytes = 16 << 20; /* so that a large world loses nothing in a long stall */
    MUST(nr_link_create(&config, &link));
    MUST(nr_link_set_trace(link, now, trace->delays_s, trace->count, trace->interval_s, offset_s));
    return link;
}
