/* How far the server's rewound bodies are from where a client drew them, over a recorded link.
 * Usage: rewind MOTION.csv LINK.csv */
#include "support/datagram.h"
#include "support/must.h"
#include "support/recordings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The playback run's rates: 20 snapshots and 60 frames a second. More frames are kept than inputs can be in flight. */
enum { TICKS_PER_SNAPSHOT = 3, MAX_BODIES = 32, KEPT_FRAMES = 256 };
static const double FIRST_FRAME_S = 0.005;

typedef struct {
    int64_t tick;
    size_t count;
    uint32_t ids[MAX_BODIES];
    Pose poses[MAX_BODIES];
} Frame;

static Motion motion;
static nr_schema schema;
static nr_packet packet;
static nr_link up, down;

static nr_interpolator interpolator;
static nr_input_sender sender;
/* What was on the screen when each input was sampled. */
static Frame drawn[KEPT_FRAMES];
static double echo_s;

static nr_history history;
static nr_input_queue queue;
static double round_trip_s;
static double *errors;
static size_t error_count;

/* The first snapshot tick at which a body is gone. */
static int64_t end_tick(const Body *body) { return (body->last_tick / TICKS_PER_SNAPSHOT + 1) * TICKS_PER_SNAPSHOT; }

static int is_ever_sent(const Body *body) { return end_tick(body) - TICKS_PER_SNAPSHOT >= body->first_tick; }

static void send_snapshot(double now, int64_t tick) {
    Frame sent = {.count = 0};
    MUST(nr_packet_clear(packet));
    MUST(nr_input_queue_write_report(queue, packet));
    for (const Body *body = motion.bodies; body < motion.bodies + motion.body_count; body++) {
        if (tick == end_tick(body) && is_ever_sent(body)) MUST(nr_history_despawn(history, tick, body->id));
        if (!body_pose(body, tick)) continue;
        if (sent.count == MAX_BODIES) die("more than %d bodies are alive at once", MAX_BODIES);
        Pose *pose = &sent.poses[sent.count];
        *pose = *body_pose(body, tick);
        sent.ids[sent.count++] = body->id;
        MUST(nr_packet_write_bits(packet, 1, 1));
        MUST(nr_packet_write_u32(packet, body->id));
        MUST(nr_schema_write(schema, packet, NR_SCOPE_EVERYONE, pose, sizeof *pose));
        MUST(nr_schema_quantize(schema, pose, sizeof *pose));
    }
    MUST(nr_packet_write_bits(packet, 0, 1));
    MUST(nr_history_record(history, tick, sent.ids, sent.poses, sizeof(Pose), sent.count));
    datagram_send(down, now, packet);
}

static void read_snapshot(double now) {
    nr_input_report report;
    Frame got = {.count = 0};
    uint64_t more;
    MUST(nr_input_sender_read_report(sender, packet, &report, sizeof report));
    for (; MUST(nr_packet_read_bits(packet, 1, &more)), more; got.count++) {
        MUST(nr_packet_read_u32(packet, &got.ids[got.count]));
        MUST(nr_schema_read(schema, packet, NR_SCOPE_EVERYONE, &got.poses[got.count], sizeof(Pose)));
    }
    int64_t tick = report.server_tick;
    MUST(nr_interpolator_push_batch(interpolator, now, tick, got.ids, got.poses, sizeof(Pose), got.count, NULL, NULL));
    for (const Body *body = motion.bodies; body < motion.bodies + motion.body_count; body++) {
        int is_recent = tick >= end_tick(body) && tick < end_tick(body) + 5 * MOTION_TICK_RATE;
        if (is_recent) MUST(nr_interpolator_despawn(interpolator, end_tick(body), body->id));
    }
    /* The server takes this from the time that the next packet reaches it, to get a round trip. */
    echo_s = (double)tick / MOTION_TICK_RATE - now;
}

static void client_frame(double now) {
    while (datagram_receive(down, now, packet)) read_snapshot(now);
    Frame frame;
    double view;
    nr_input_ticks made;
    if (MUST(nr_interpolator_advance(interpolator, now, &view, NULL)) == NR_EMPTY) return;
    MUST(nr_interpolator_sample_all(interpolator, now, frame.ids, frame.poses, sizeof(Pose), MAX_BODIES, &frame.count));
    MUST(nr_input_sender_sample(sender, now, NULL, 0, view, &made, sizeof made));
    /* A shot would be in the frame's last tick. */
    frame.tick = made.first_tick + made.count - 1;
    if (made.count > 0) drawn[frame.tick % KEPT_FRAMES] = frame;
    MUST(nr_packet_clear(packet));
    MUST(nr_packet_write_f64(packet, echo_s + now));
    MUST(nr_input_sender_write(sender, packet));
    datagram_send(up, now, packet);
}

static void compare(const Frame *frame, double view) {
    for (size_t i = 0; i < frame->count; i++) {
        Pose rewound;
        const float *a = frame->poses[i].position, *b = rewound.position;
        int existed = MUST(nr_history_sample(history, view, frame->ids[i], &rewound, sizeof rewound)) == NR_OK;
        if (error_count % 4096 == 0) errors = must_resize(errors, error_count + 4096, sizeof *errors);
        errors[error_count++] = existed ? hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) : INFINITY;
    }
}

static void server_tick(double now, int64_t tick) {
    while (datagram_receive(up, now, packet)) {
        double echoed;
        MUST(nr_packet_read_f64(packet, &echoed));
        round_trip_s += (now - echoed - round_trip_s) / 8;
        MUST(nr_input_queue_set_round_trip(queue, round_trip_s));
        MUST(nr_input_queue_read(queue, now, packet));
    }
    nr_input_info info;
    MUST(nr_input_queue_take(queue, now, tick, NULL, 0, &info, sizeof info));
    if (info.real && drawn[tick % KEPT_FRAMES].tick == tick) compare(&drawn[tick % KEPT_FRAMES], info.view_moment);
    if (tick % TICKS_PER_SNAPSHOT == 0) send_snapshot(now, tick);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    if (argc != 3) die("usage: rewind MOTION.csv LINK.csv");
    motion = motion_load(argv[1]);
    if (motion.first_tick < 0) die("%s: ticks must not be negative", argv[1]);
    Trace trace = trace_load(argv[2]);
    const double start = (double)motion.first_tick / MOTION_TICK_RATE;
    const nr_schema no_input = {0};
    schema = motion_schema(&motion, 1.0 / 512, 0.003);
    down = trace_link(&trace, start, 0);
    up = trace_link(&trace, start, trace_seconds(&trace) / 2);
    MUST(nr_packet_create(DATAGRAM_BYTES, &packet));
    MUST(nr_interpolator_create(schema, NULL, &interpolator));
    MUST(nr_input_sender_create(no_input, NULL, &sender));
    MUST(nr_history_create(schema, NULL, &history));
    MUST(nr_input_queue_create(no_input, NULL, &queue));
    MUST(nr_input_queue_start(queue, start, motion.first_tick - 1));

    for (int64_t tick = motion.first_tick; tick <= motion.last_tick; tick++) {
        const double now = (double)tick / MOTION_TICK_RATE;
        if (now - start >= trace_seconds(&trace)) break;
        server_tick(now, tick);
        client_frame(now + FIRST_FRAME_S);
    }
    if (error_count == 0) die("no input arrived in time, so nothing was compared");

    nr_input_queue_stats stats;
    MUST(nr_input_queue_get_stats(queue, &stats, sizeof stats));
    qsort(errors, error_count, sizeof *errors, ascending);
    printf("compared %lu\nclamped_pct %g\n", (unsigned long)error_count, 100.0 * stats.clamped_views / stats.taken);
    const int percentiles[] = {50, 90, 99};
    for (int i = 0; i < 3; i++) printf("p%d_cm %g\n", percentiles[i], 100 * errors[error_count * percentiles[i] / 100]);
    return 0;
}
