/* What a replicated world costs in bytes: `crowd MOTION.csv moving|idle|join fast|compact`. All is decoded and checked. */
#include "support/coder.h"
#include "support/match.h"
#include "support/must.h"
#include "support/recordings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POSITION_PRECISION (1.0 / 512)
/* "Smallest three" with 9 bits spans 2 / sqrt(2) in 511 steps, and a component moves by half the angle. */
#define ROTATION_PRECISION (2 * sqrt(2) / 511)

enum { ACK_TICKS = 6, RESTING_BODIES = 1000, JOINS = 50 };

static nr_server_config server_config;
static Match match;
static int64_t frame;

static double now(void) { return (double)frame / MOTION_TICK_RATE; }

static void start(const Motion *motion, double send_rate) {
    nr_manifest_config config;
    nr_manifest manifest;
    nr_schema schema = motion_schema(motion, POSITION_PRECISION, ROTATION_PRECISION);
    MUST(nr_manifest_config_init(&config, sizeof config));
    config.send_rate = send_rate;
    MUST(nr_manifest_create((nr_schema){0}, &config, &manifest));
    MUST(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    MUST(nr_schema_destroy(schema));
    match_create(&match, manifest, &server_config);
    frame = 0;
}

/* The client hears at once, and its answer is with the server just before the snapshot ACK_TICKS later. */
static void join_with_late_acks(void) {
    nr_link_config late;
    MUST(nr_link_config_init(&late, sizeof late));
    late.delay_s = (ACK_TICKS - 0.5) / MOTION_TICK_RATE;
    MUST(nr_link_configure(match_join(&match, NULL, NULL)->up, &late));
}

static void begin_frame(void) {
    frame++;
    match_receive(&match, now());
    if (MUST(nr_server_next_tick(match.server, now(), NULL)) != NR_OK) die("no tick is due");
}

static nr_client_stats end_frame(void) {
    Seat *seat = &match.seats[0];
    nr_client_stats stats;
    MUST(nr_server_next_tick(match.server, now(), NULL));
    match_send(&match, now());
    seat_receive(seat, now());
    MUST(nr_client_advance(seat->client, now(), NULL, 0));
    seat_send(seat, now());
    MUST(nr_client_get_stats(seat->client, &stats, sizeof stats));
    return stats;
}

static nr_client_stats run(int frames) {
    for (; frames > 1; frames--) begin_frame(), end_frame();
    begin_frame();
    return end_frame();
}

/* The three smaller components must each be within half a step. */
static void check_received(uint32_t id, const Pose *sent) {
    Pose got;
    if (MUST(nr_client_get_confirmed(match.seats[0].client, id, &got, sizeof got)) != NR_OK) die("%u is missing", id);
    double length = 0, dot = 0;
    int largest = 0;
    for (int i = 0; i < 4; i++) {
        length += (double)sent->rotation[i] * sent->rotation[i];
        dot += sent->rotation[i] * got.rotation[i];
        if (fabsf(sent->rotation[i]) > fabsf(sent->rotation[largest])) largest = i;
    }
    for (int i = 0; i < 4; i++) {
        const double turn_error = fabs(sent->rotation[i] / copysign(sqrt(length), dot) - got.rotation[i]);
        if (i != largest && turn_error > ROTATION_PRECISION / 4 + 1e-7) die("%u is turned wrongly", id);
        if (i < 3 && fabs(sent->position[i] - got.position[i]) > POSITION_PRECISION / 2) die("%u is misplaced", id);
    }
}

static void moving(const Motion *motion) {
    uint32_t *ids = must_resize(NULL, motion->body_count, sizeof *ids);
    Pose *poses = must_resize(NULL, motion->body_count, sizeof *poses);
    start(motion, MOTION_TICK_RATE);
    join_with_late_acks();
    nr_client_stats first = run(MOTION_TICK_RATE), last = first;
    for (int64_t tick = motion->first_tick; tick <= motion->last_tick; tick++) {
        begin_frame();
        for (size_t i = 0; i < motion->body_count; i++) {
            const Pose *pose = body_pose(&motion->bodies[i], tick);
            if (!pose) die("every body must exist throughout");
            ids[i] = motion->bodies[i].id, poses[i] = *pose;
            if (tick == motion->first_tick) MUST(nr_server_spawn(match.server, 0, ids[i], NR_NO_CLIENT, pose, sizeof *pose));
        }
        MUST(nr_server_set_state_batch(match.server, 0, ids, poses, sizeof *poses, motion->body_count));
        last = end_frame();
        if (tick < motion->first_tick + ACK_TICKS) first = last;
        for (size_t i = 0; i < motion->body_count; i++) check_received(ids[i], &poses[i]);
    }
    const double snapshots = (double)(motion->last_tick - motion->first_tick + 1);
    printf("crowd_bytes %.2f\n", (double)(last.bytes_received - first.bytes_received) / (snapshots - ACK_TICKS));
    free(ids);
    free(poses);
}

/* Distinct states, spread over the recording. */
static void spawn_resting(const Motion *motion, Pose *poses) {
    int count = 0;
    for (int64_t tick = motion->first_tick; count < RESTING_BODIES; tick += MOTION_TICK_RATE) {
        if (tick > motion->last_tick) die("the recording has too few distinct states");
        for (size_t i = 0; i < motion->body_count && count < RESTING_BODIES; i++) {
            const Pose *pose = body_pose(&motion->bodies[i], tick);
            int is_new = pose != NULL;
            for (int j = 0; j < count && is_new; j++) is_new = memcmp(poses[j].position, pose->position, sizeof pose->position) != 0;
            if (!is_new) continue;
            MUST(nr_server_spawn(match.server, 0, (uint32_t)count, NR_NO_CLIENT, pose, sizeof *pose));
            poses[count++] = *pose;
        }
    }
}

static void idle(const Motion *motion) {
    static Pose poses[RESTING_BODIES];
    start(motion, 20);
    spawn_resting(motion, poses);
    join_with_late_acks();
    const nr_client_stats first = run(3 * MOTION_TICK_RATE), last = run(30 * MOTION_TICK_RATE);
    for (uint32_t id = 0; id < RESTING_BODIES; id++) check_received(id, &poses[id]);
    printf("idle_bytes %.2f\n", (double)(last.bytes_received - first.bytes_received) / (double)(last.packets_received - first.packets_received));
}

/* From the client's creation, so the handshake counts. The figure is the worst of JOINS seeds. */
static void join(const Motion *motion) {
    static Pose poses[RESTING_BODIES];
    double worst = 0, total = 0;
    for (uint64_t seed = 1; seed <= JOINS; seed++) {
        nr_link_config lossy;
        MUST(nr_link_config_init(&lossy, sizeof lossy));
        lossy.seed = seed, lossy.delay_s = 0.05, lossy.loss = 0.1;
        if (seed > 1) match_destroy(&match);
        start(motion, 20);
        spawn_resting(motion, poses);
        while (frame < MOTION_TICK_RATE) begin_frame();
        match_join(&match, NULL, &lossy);
        const double began = now();
        while (run(1).visible_entities < RESTING_BODIES) {
            if (now() - began > 60) die("the join never ends");
        }
        for (uint32_t id = 0; id < RESTING_BODIES; id++) check_received(id, &poses[id]);
        worst = fmax(worst, now() - began), total += now() - began;
    }
    printf("join_mean_ms %.0f\njoin_ms %.0f\n", 1000 * total / JOINS, 1000 * worst);
}

int main(int argc, char **argv) {
    if (argc != 4) die("usage: crowd MOTION.csv moving|idle|join fast|compact");
    server_config = config_with_coder(argv[3]);
    Motion motion = motion_load(argv[1]);
    (!strcmp(argv[2], "moving") ? moving : !strcmp(argv[2], "idle") ? idle : join)(&motion);
    match_destroy(&match);
    motion_free(&motion);
    return 0;
}
