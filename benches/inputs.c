/* A client's recorded stick and buttons, sent to a server over a recorded link.
 * Usage: inputs STICKS.csv LINK.csv [TICK_RATE FRAME_RATE] */
#include "support/csv.h"
#include "support/datagram.h"
#include "support/must.h"
#include "support/recordings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ACK_TICKS = 6, PHASES = 8, REPORTS_PER_S = 20 };
static const double VIEW_DELAY_S = 0.1, CHEAT_RUN_S = 60;

typedef struct {
    float stick[2];
    uint16_t buttons;
} Input;

typedef struct {
    Input *inputs;
    size_t count;
} Player;

typedef struct {
    double tick_rate, frame_rate, seconds;
    /* When the client's first frame is, as a share of a frame. */
    double phase;
    uint32_t missing;
    /* How fast the client's clock runs, and whether it also ignores the server's pacing. */
    double clock_speed;
    int unpaced;
} Setup;

typedef struct {
    double due, used, lead_s;
    /* What a player who holds the stick forward covers, at a unit a tick. */
    double distance;
    int flagged;
} Outcome;

static nr_schema schema;
static nr_packet packet;

static void load_players(const char *path, Player players[2]) {
    Csv csv;
    csv_open(&csv, path, "tick");
    int player = csv_column(&csv, "player"), x = csv_column(&csv, "x"), y = csv_column(&csv, "y");
    int buttons = csv_column(&csv, "buttons");
    while (csv_next(&csv)) {
        Player *to = &players[(int)csv_whole(&csv, player, 1, 2) - 1];
        Input input = {{(float)csv_number(&csv, x), (float)csv_number(&csv, y)},
                       (uint16_t)csv_whole(&csv, buttons, 0, 65535)};
        if (to->count % 1024 == 0) to->inputs = must_resize(to->inputs, to->count + 1024, sizeof input);
        to->inputs[to->count++] = input;
    }
    csv_close(&csv);
    if (players[0].count <= ACK_TICKS) die("%s: player 1 has too few rows", path);
}

static size_t packet_length(nr_packet of) {
    size_t bits;
    MUST(nr_packet_tell(of, NULL, &bits));
    return (bits + 7) / 8;
}

/* Sends a packet a tick, each with 7 inputs and their views, and checks what the server reads. Gives the bytes. */
static double send_with_late_acks(const Player *player) {
    nr_input_sender sender;
    nr_input_queue queue;
    nr_packet reports[ACK_TICKS];
    MUST(nr_input_sender_create(schema, NULL, &sender));
    MUST(nr_input_queue_create(schema, NULL, &queue));
    MUST(nr_input_queue_start(queue, 0, -1));
    for (int i = 0; i < ACK_TICKS; i++) MUST(nr_packet_create(64, &reports[i]));

    double bytes = 0;
    for (int64_t tick = 0; tick < (int64_t)player->count; tick++) {
        const Input *sent = &player->inputs[tick];
        /* An adaptive playback clock never runs quite evenly, so the view's lag changes on every tick. */
        double now = (double)tick / 60, view = (double)tick - 8 - sin((double)tick / 10);
        nr_packet report = reports[tick % ACK_TICKS];
        MUST(nr_input_sender_sample_at(sender, now, (double)tick, sent, sizeof *sent, view, NULL, 0));
        MUST(nr_packet_clear(packet));
        MUST(nr_input_sender_write(sender, packet));
        bytes += (double)packet_length(packet);
        if (tick >= ACK_TICKS) MUST(nr_input_sender_read_report(sender, report, NULL, 0));

        Input got;
        nr_input_info info;
        MUST(nr_input_queue_read(queue, now, packet));
        MUST(nr_input_queue_take(queue, now, tick, &got, sizeof got, &info, sizeof info));
        double error = fmax(fabs(got.stick[0] - sent->stick[0]), fabs(got.stick[1] - sent->stick[1]));
        if (!info.real || got.buttons != sent->buttons || error > 0.5 / 80 + 1e-6 ||
            fabs(info.view_moment - view) > 0.01) {
            die("the input of tick %d did not arrive as it was sent", (int)tick);
        }
        MUST(nr_packet_clear(report));
        MUST(nr_input_queue_write_report(queue, report));
    }
    for (int i = 0; i < ACK_TICKS; i++) MUST(nr_packet_destroy(reports[i]));
    MUST(nr_input_sender_destroy(sender));
    MUST(nr_input_queue_destroy(queue));
    return bytes;
}

/* Both ends read their socket only when they run, and the client starts knowing nothing about the link. */
static Outcome play(const Player *player, const Trace *trace, Setup setup) {
    nr_input_sender_config sender_config;
    nr_input_queue_config queue_config;
    MUST(nr_input_sender_config_init(&sender_config, sizeof sender_config));
    MUST(nr_input_queue_config_init(&queue_config, sizeof queue_config));
    sender_config.tick_rate = queue_config.tick_rate = setup.tick_rate;
    queue_config.missing_input = setup.missing;
    nr_input_sender sender;
    nr_input_queue queue;
    MUST(nr_input_sender_create(schema, &sender_config, &sender));
    MUST(nr_input_queue_create(schema, &queue_config, &queue));
    MUST(nr_input_queue_start(queue, 0, 0));
    nr_link up = trace_link(trace, 0, 0), down = trace_link(trace, 0, trace_seconds(trace) / 2);

    int64_t last_tick = (int64_t)(setup.seconds * setup.tick_rate), first_made = last_tick + 1, frame = 0;
    int64_t report_every = (int64_t)fmax(1, setup.tick_rate / REPORTS_PER_S);
    double *sampled_at = must_resize(NULL, (size_t)last_tick + 1, sizeof(double));
    Outcome outcome = {0};
    for (int64_t tick = 1; tick <= last_tick; tick++) {
        double tick_time = (double)tick / setup.tick_rate, now;
        for (; (now = ((double)frame + setup.phase) / setup.frame_rate) < tick_time; frame++) {
            while (datagram_receive(down, now, packet)) MUST(nr_input_sender_read_report(sender, packet, NULL, 0));
            const Input *input = &player->inputs[(size_t)(now * 60) % player->count];
            double clock = now * setup.clock_speed, view = (now - VIEW_DELAY_S) * setup.tick_rate;
            nr_input_ticks made;
            MUST(setup.unpaced ? nr_input_sender_sample_at(sender, clock, clock * setup.tick_rate, input, sizeof *input,
                                                           view, &made, sizeof made)
                               : nr_input_sender_sample(sender, clock, input, sizeof *input, view, &made, sizeof made));
            for (int64_t t = made.first_tick; t < made.first_tick + made.count && t <= last_tick; t++) {
                sampled_at[t] = now;
                if (t < first_made) first_made = t;
            }
            MUST(nr_packet_clear(packet));
            MUST(nr_input_sender_write(sender, packet));
            datagram_send(up, now, packet);
        }

        Input input;
        nr_input_info info;
        while (datagram_receive(up, tick_time, packet)) MUST(nr_input_queue_read(queue, tick_time, packet));
        while (MUST(nr_input_queue_take(queue, tick_time, tick, &input, sizeof input, &info, sizeof info)) == NR_OK) {
            outcome.distance++;
            if (!info.real || info.tick > last_tick) continue;
            outcome.used++;
            outcome.lead_s += tick_time - sampled_at[info.tick];
        }
        outcome.due += tick >= first_made;
        nr_input_queue_stats stats;
        MUST(nr_input_queue_get_stats(queue, &stats, sizeof stats));
        outcome.flagged |= (int)stats.fast_clock;
        if (tick % report_every == 0) {
            MUST(nr_packet_clear(packet));
            MUST(nr_input_queue_write_report(queue, packet));
            datagram_send(down, tick_time, packet);
        }
    }
    free(sampled_at);
    MUST(nr_link_destroy(up));
    MUST(nr_link_destroy(down));
    MUST(nr_input_sender_destroy(sender));
    MUST(nr_input_queue_destroy(queue));
    return outcome;
}

int main(int argc, char **argv) {
    if (argc != 3 && argc != 5) die("usage: inputs STICKS.csv LINK.csv [TICK_RATE FRAME_RATE]");
    const nr_field fields[] = {
        {NR_FIELD(Input, stick, NR_KIND_VEC2), .precision = 1.0 / 80, .min = -1, .max = 1},
        {NR_FIELD(Input, buttons, NR_KIND_U16), .input_role = NR_INPUT_BUTTONS},
    };
    MUST(nr_schema_create("input", sizeof(Input), fields, 2, &schema));
    MUST(nr_packet_create(DATAGRAM_BYTES, &packet));
    Player players[2] = {{0}};
    load_players(argv[1], players);
    Trace trace = trace_load(argv[2]);
    double bytes = send_with_late_acks(&players[0]) + send_with_late_acks(&players[1]);
    printf("bytes %g\n", bytes / (double)(players[0].count + players[1].count));

    /* Where frames fall between ticks moves the lead by up to a tick, so the figures are means over that. */
    Setup honest = {60, 60, trace_seconds(&trace), 0, NR_MISSING_REPEAT, 1, 0};
    if (argc == 5) honest.tick_rate = atof(argv[3]), honest.frame_rate = atof(argv[4]);
    if (!(honest.frame_rate >= 1 && honest.frame_rate <= 1000)) die("FRAME_RATE must be from 1 to 1000");
    Outcome total = {0};
    for (int phase = 0; phase < PHASES; phase++) {
        Setup waiting = honest;
        honest.phase = waiting.phase = (phase + 0.5) / PHASES;
        waiting.missing = NR_MISSING_WAIT;
        Outcome outcome = play(&players[0], &trace, honest);
        total.due += outcome.due, total.used += outcome.used, total.lead_s += outcome.lead_s;
        total.flagged += outcome.flagged + play(&players[0], &trace, waiting).flagged;
    }
    printf("late_pct %g\nlead_ms %g\n", 100 * (1 - total.used / total.due), 1000 * total.lead_s / total.used);
    printf("false_flags %d\n", total.flagged);

    /* The most that any of four cheats gains over an honest player: paced or not, repeated or waited for. */
    double gain = -1;
    int caught = 0;
    for (int kind = 0; kind < 4; kind++) {
        Setup fair = honest;
        fair.seconds = CHEAT_RUN_S;
        fair.missing = kind & 1 ? NR_MISSING_WAIT : NR_MISSING_REPEAT;
        Setup cheat = fair;
        cheat.clock_speed = 2;
        cheat.unpaced = kind >> 1;
        Outcome outcome = play(&players[0], &trace, cheat);
        gain = fmax(gain, outcome.distance / play(&players[0], &trace, fair).distance - 1);
        caught += outcome.flagged;
    }
    printf("cheat_gain_pct %g\ncheats_caught_pct %g\n", 100 * gain, 100.0 * caught / 4);

    free(players[0].inputs);
    free(players[1].inputs);
    trace_free(&trace);
    MUST(nr_packet_destroy(packet));
    MUST(nr_schema_destroy(schema));
    return 0;
}
