/* What a client draws of a world that needs more bytes than it gets, at 30 ms each way. Either the server's budget is
 * short, or a recorded bottleneck with a deep queue is in the way. The server writes packets in every millisecond. */
#include "support/csv.h"
#include "support/flags.h"
#include "support/fleet.h"
#include "support/must.h"
#include "support/samples.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_MS = 5000, BUDGET_RUN_MS = 60000, QUEUE_BYTES = 128000, UDP_AND_IP_BYTES = 28 };

typedef struct {
    Samples lags_ms, behinds_m;
    /* Sums over every car that is drawn in every frame. The last three are of squares. */
    double cars_drawn, misses, jolts, moves;
    /* Each car as it was last drawn, and when. */
    Pose last_poses[FLEET_MOST_CARS];
    double last_drawn_at[FLEET_MOST_CARS], last_frame_at;
} Score;

static Fleet fleet;
static Score score;

/* Columns: ms, in even steps from 0, and the bytes that can pass in each step. Gives the recording's length in ms. */
static long play_capacity(nr_link link, const char *path) {
    Csv csv;
    Samples rates = {0};
    double step_ms = 0;
    csv_open(&csv, path, "bytes");
    const int time = csv_column(&csv, "ms"), bytes = csv_column(&csv, "bytes");
    while (csv_next(&csv)) {
        const double ms = csv_whole(&csv, time, rates.count > 0, INT32_MAX);
        if (rates.count == 1) step_ms = ms;
        if (ms != step_ms * (double)rates.count) csv_fail(&csv, csv.line, "'ms' is %g; it must rise from 0 in even steps", ms);
        samples_add(&rates, csv_whole(&csv, bytes, 0, INT32_MAX));
    }
    if (rates.count < 2) csv_fail(&csv, csv.line, "a trace needs at least two rows under the header");
    csv_close(&csv);
    for (size_t row = 0; row < rates.count; row++) rates.values[row] *= 1000 / step_ms;
    MUST(nr_link_set_capacity_trace(link, 0, rates.values, rates.count, step_ms / 1000, 0));
    const long length_ms = lround(step_ms * (double)rates.count);
    samples_free(&rates);
    return length_ms;
}

static double squared_distance(const Pose *drawn, const double *truth) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) sum += pow(drawn->position[axis] - truth[axis], 2);
    return sum;
}

/* A car should have moved since the last frame as it truly did in that much time, up to the moment that is drawn. */
static void score_move(uint32_t car, const Pose *drawn, double moment, double now) {
    double from[3], to[3];
    fleet_position(&fleet, car, moment - (now - score.last_frame_at) * MOTION_TICK_RATE, from);
    fleet_position(&fleet, car, moment, to);
    for (int axis = 0; axis < 3; axis++) {
        const double should = to[axis] - from[axis], did = drawn->position[axis] - score.last_poses[car].position[axis];
        score.jolts += pow(did - should, 2);
        score.moves += pow(should, 2);
    }
}

static void score_frame(double now) {
    static uint32_t cars[FLEET_MOST_CARS];
    static Pose drawn[FLEET_MOST_CARS];
    nr_client_stats stats;
    size_t count;
    double behind_m = 0, then[3], present[3];
    MUST(nr_client_get_stats(fleet.seat->client, &stats, sizeof stats));
    if (stats.state == NR_CLIENT_DISCONNECTED) die("the client was disconnected at %.1f s", now);
    MUST(nr_client_sample_all(fleet.seat->client, 0, cars, drawn, sizeof *drawn, FLEET_MOST_CARS, &count));
    for (size_t i = 0; i < count; i++) {
        const uint32_t car = cars[i];
        fleet_position(&fleet, car, stats.playback_moment, then);
        fleet_position(&fleet, car, now * MOTION_TICK_RATE, present);
        score.misses += squared_distance(&drawn[i], then);
        behind_m += sqrt(squared_distance(&drawn[i], present));
        if (score.last_frame_at > 0 && score.last_drawn_at[car] == score.last_frame_at) {
            score_move(car, &drawn[i], stats.playback_moment, now);
        }
        score.last_poses[car] = drawn[i];
        score.last_drawn_at[car] = now;
    }
    score.last_frame_at = now;
    score.cars_drawn += (double)count;
    samples_add(&score.lags_ms, 1000 * (now - stats.playback_moment / MOTION_TICK_RATE));
    samples_add(&score.behinds_m, count ? behind_m / (double)count : INFINITY);
}

static void print_score(void) {
    printf("drawn_pct %.2f\n", 100 * score.cars_drawn / (double)score.lags_ms.count / fleet.count);
    printf("lag_median_ms %.1f\n", samples_percentile(&score.lags_ms, 0.5));
    printf("lag_p90_ms %.1f\n", samples_percentile(&score.lags_ms, 0.9));
    printf("miss_cm %.2f\n", 100 * sqrt(score.misses / score.cars_drawn));
    printf("jolt_pct %.2f\n", 100 * sqrt(score.jolts / score.moves));
    printf("behind_median_m %.2f\n", samples_percentile(&score.behinds_m, 0.5));
    printf("behind_p90_m %.2f\n", samples_percentile(&score.behinds_m, 0.9));
}

int main(int argc, char **argv) {
    nr_server_config config;
    nr_link_config link;
    MUST(nr_server_config_init(&config, sizeof config));
    MUST(nr_link_config_init(&link, sizeof link));
    double cars = 512;
    const char *crowd, *capacity = NULL;
    const Flag flags[] = {
        {"cars", "how many there are", .number = &cars, .min = 1, .max = FLEET_MOST_CARS},
        {"budget", "the server's bytes a second", .number = &config.bytes_per_second, .min = 500, .max = 1e9},
        {"capacity", "a CSV file of the bottleneck, with columns ms and bytes", .text = &capacity},
        {0},
    };
    flags_parse(argc, argv, "squeeze CROWD.csv [flags]", flags, &crowd, 1);
    Motion motion = motion_load(crowd);
    link.delay_s = 0.03;
    link.overhead_bytes = UDP_AND_IP_BYTES;
    link.bottleneck_queue_bytes = QUEUE_BYTES;
    fleet_create(&fleet, &motion, (uint32_t)cars, &config, &link);

    const long end_ms = capacity ? play_capacity(fleet.seat->down, capacity) : BUDGET_RUN_MS;
    for (long ms = 0; ms < end_ms; ms++) {
        const double now = (double)ms / 1000;
        fleet_serve(&fleet, now);
        if (!fleet_has_frame(ms)) continue;
        seat_receive(fleet.seat, now);
        MUST(nr_client_advance(fleet.seat->client, now, NULL, 0));
        seat_send(fleet.seat, now);
        if (ms >= WARM_UP_MS) score_frame(now);
    }
    print_score();
    samples_free(&score.lags_ms);
    samples_free(&score.behinds_m);
    match_destroy(&fleet.match);
    motion_free(&motion);
    return 0;
}
