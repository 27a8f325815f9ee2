/* Plays the recorded run of XNA's sample: with the original's settings, to reproduce it, and with ours, to beat it. */
#include "support/csv.h"
#include "support/flags.h"
#include "support/must.h"
#include "support/tank.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PACKET_FLOATS = 11, PACKET_BYTES = 4 * PACKET_FLOATS, TANK_FLOATS = 6, FRAMES_BETWEEN_PACKETS = 6 };
/* The recording's link delays a packet by about 100 ms, so this is what its transport reports. */
static const double ROUND_TRIP_S = 0.2;

typedef struct {
    Sticks sticks;
    Tank local, shown;
    int has_sent, has_received, catch_up;
    uint8_t sent[PACKET_BYTES], received[PACKET_BYTES];
} Row;

typedef struct {
    double squares, jump, frames;
    Tank last;
} Score;

static void read_floats(Csv *csv, const char *prefix, const char *const *names, int count, void *out) {
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", prefix, names[i]);
        const float value = (float)csv_number(csv, csv_column(csv, name));
        memcpy((char *)out + i * sizeof value, &value, sizeof value);
    }
}

static int read_hex(Csv *csv, const char *column, uint8_t *bytes) {
    const char *text = csv_text(csv, csv_column(csv, column));
    if (!*text) return 0;
    if (strspn(text, "0123456789abcdefABCDEF") != 2 * PACKET_BYTES)
        csv_fail(csv, csv->line, "%s is not a packet", column);
    for (int i = 0; i < PACKET_BYTES; i++) sscanf(text + 2 * i, "%2hhx", &bytes[i]);
    return 1;
}

static Row read_row(Csv *csv) {
    static const char *const sticks[] = {"drive_x", "drive_y", "aim_x", "aim_y"};
    static const char *const tank[] = {"x", "y", "vx", "vy", "heading", "turret"};
    Row row = {0};
    read_floats(csv, "", sticks, 4, &row.sticks);
    read_floats(csv, "", tank, TANK_FLOATS, &row.local);
    read_floats(csv, "shown_", tank, TANK_FLOATS, &row.shown);
    row.has_sent = read_hex(csv, "sent", row.sent);
    row.has_received = read_hex(csv, "received", row.received);
    if (row.has_received) row.catch_up = (int)csv_whole(csv, csv_column(csv, "catch_up"), 0, 600);
    return row;
}

static double deviation(double worst, const void *a, const void *b, int floats) {
    float left[PACKET_FLOATS], right[PACKET_FLOATS];
    memcpy(left, a, floats * sizeof(float));
    memcpy(right, b, floats * sizeof(float));
    for (int i = 0; i < floats; i++) worst = fmax(worst, fabs((double)left[i] - right[i]));
    return worst;
}

static double apart(const Tank *a, const Tank *b) {
    return hypot(a->position[0] - b->position[0], a->position[1] - b->position[1]);
}

static void score(Score *total, const Tank *drawn, const Tank *truth) {
    total->squares += pow(apart(drawn, truth), 2);
    total->jump = fmax(total->jump, apart(drawn, &total->last));
    total->frames++;
    total->last = *drawn;
}

static double rms(const Score *total) { return sqrt(total->squares / total->frames); }

static nr_entity create_tank(const nr_entity_config *config) {
    const nr_schema schema = tank_schema();
    nr_entity entity;
    MUST(nr_entity_create(schema, sizeof(Tank), sizeof(Sticks), config, &entity));
    MUST(nr_entity_set_state(entity, &TANK_START, sizeof(Tank)));
    MUST(nr_schema_destroy(schema));
    return entity;
}

static Tank display(nr_entity entity) {
    Tank tank;
    MUST(nr_entity_get_state(entity, NR_ENTITY_DISPLAY, &tank, sizeof tank));
    return tank;
}

static void write_packet(nr_entity entity, nr_packet packet, double now, const Sticks *sticks, uint8_t *bytes) {
    size_t length;
    MUST(nr_packet_clear(packet));
    MUST(nr_packet_write_f32(packet, (float)now));
    MUST(nr_entity_write_packet(entity, packet, NULL, NULL));
    MUST(nr_packet_write_vec2(packet, sticks->drive));
    MUST(nr_packet_write_vec2(packet, sticks->aim));
    MUST(nr_packet_get_bytes(packet, bytes, PACKET_BYTES, &length));
    if (length != PACKET_BYTES) die("the packet has %d bytes, and the original's has %d", (int)length, PACKET_BYTES);
}

/* Reads the send time and the sticks, which stand on either side of the state, and leaves the cursor at the state. */
static float open_packet(nr_packet packet, const uint8_t *bytes, Sticks *sticks) {
    float sent_s;
    MUST(nr_packet_set_bytes(packet, bytes, PACKET_BYTES));
    MUST(nr_packet_seek(packet, 32 * (1 + TANK_FLOATS)));
    MUST(nr_packet_read_vec2(packet, sticks->drive));
    MUST(nr_packet_read_vec2(packet, sticks->aim));
    MUST(nr_packet_seek(packet, 0));
    MUST(nr_packet_read_f32(packet, &sent_s));
    return sent_s;
}

/* Without a clock, the latency is the original's: its frames of catching up, and the step that its update adds. */
static Tank view(nr_entity entity, const nr_clock *clock, nr_packet packet, double now, const Row *row) {
    if (row->has_received) {
        Sticks sticks;
        const float sent_s = open_packet(packet, row->received, &sticks);
        double latency_s = (row->catch_up + 1.0) / TANK_TICK_RATE;
        if (clock) MUST(nr_clock_add_packet(*clock, now, sent_s, &latency_s));
        MUST(nr_entity_read_packet(entity, now, packet, sent_s, latency_s, &sticks, sizeof sticks, tank_step, NULL,
                                   NULL));
    }
    MUST(nr_entity_update_remote(entity, now, tank_step, NULL, NULL));
    return display(entity);
}

int main(int argc, char **argv) {
    int check = 0;
    const char *path;
    const Flag flags[] = {{"check", "fail unless the original is reproduced, and then matched", .on = &check}, {0}};
    flags_parse(argc, argv, "tank_reference [--check] TANK.csv", flags, &path, 1);

    nr_entity_config original;
    MUST(nr_entity_config_init(&original, sizeof original));
    original.smoothing_s = (double)FRAMES_BETWEEN_PACKETS / TANK_TICK_RATE;
    original.max_catch_up_s = original.max_silence_s = 60;
    const nr_entity local = create_tank(&original), copy = create_tank(&original), ours = create_tank(NULL);
    nr_packet packet;
    nr_clock clock;
    MUST(nr_packet_create(PACKET_BYTES, &packet));
    MUST(nr_clock_create(NULL, &clock));
    MUST(nr_clock_set_round_trip(clock, ROUND_TRIP_S));

    Score their_score = {.last = TANK_START}, our_score = {.last = TANK_START};
    double worst = 0;
    Csv csv;
    csv_open(&csv, path, "frame");
    for (int frame = 0; csv_next(&csv); frame++) {
        const Row row = read_row(&csv);
        const double now = (double)frame / TANK_TICK_RATE;
        MUST(nr_entity_update_local(local, now, &row.sticks, sizeof row.sticks, tank_step, NULL, NULL));
        if (row.has_sent) {
            uint8_t bytes[PACKET_BYTES];
            write_packet(local, packet, now, &row.sticks, bytes);
            worst = deviation(worst, bytes, row.sent, PACKET_FLOATS);
        }
        const Tank driven = display(local), copied = view(copy, NULL, packet, now, &row);
        worst = deviation(deviation(worst, &driven, &row.local, TANK_FLOATS), &copied, &row.shown, TANK_FLOATS);
        const Tank drawn = view(ours, &clock, packet, now, &row);
        score(&their_score, &row.shown, &row.local);
        score(&our_score, &drawn, &row.local);
    }
    csv_close(&csv);
    if (our_score.frames == 0) die("%s has no rows", path);

    printf("tank_deviation %.6f\n", worst);
    printf("original_tank_error_px %.4f\noriginal_tank_jump_px %.4f\n", rms(&their_score), their_score.jump);
    printf("tank_error_px %.4f\ntank_jump_px %.4f\n", rms(&our_score), our_score.jump);
    if (check && worst > 0.001) die("the original's run is not reproduced within 0.001");
    if (check && (rms(&our_score) > rms(&their_score) || our_score.jump > their_score.jump)) {
        die("the defaults do worse than the original");
    }
    return 0;
}
