#include "answers.h"

enum { MOST_FRAMES = 600 };

typedef struct {
    int has_arrived, is_overtaken, frame, base;
} Arrival;

static struct {
    int sender, newest, acks, losses, late_runs[2], idle_packets, continuations, block_start;
    Arrival arrivals[MOST_DATAGRAMS];
    double moments[MOST_FRAMES][2];
    uint32_t consumed[NR_CHANNEL_COUNT];
} known;

void answers_begin(int sender) {
    memset(&known, 0, sizeof known);
    known.sender = sender;
}

static Arrival *arrival_of(int number) {
    CHECK(number > 0 && number < MOST_DATAGRAMS);
    return &known.arrivals[number];
}

void answers_note_arrival(const Preamble *packet, int frame) {
    *arrival_of(packet->number) = (Arrival){1, packet->number < known.newest, frame, packet->base};
    if (packet->number > known.newest) known.newest = packet->number;
}

void answers_note_moment(int frame, int kind, double moment) {
    CHECK(frame < MOST_FRAMES);
    known.moments[frame][kind] = moment;
}

static void check_ack(const Preamble *answer, int frame) {
    const Arrival *newest = arrival_of(answer->newest);
    CHECK(newest->has_arrived);
    CHECK_EQ(answer->newest - answer->span, newest->base);
    CHECK_NEAR(answer->held_ms, (frame - newest->frame) * 1000 / 60.0, 1);
    CHECK_NEAR(answer->clock_ms, (int)(frame_time(frame) * 1000) & 0xffff, 1);
    for (int i = 0; i < answer->span && i < ACK_WINDOW; i++) {
        const Arrival *packet = arrival_of(newest->base + 1 + i);
        if (!packet->is_overtaken) CHECK_EQ(answer->arrivals[i], packet->has_arrived);
        known.losses += !packet->has_arrived;
    }
    known.acks++;
}

static void check_late_run(const LateRun *run) {
    const Arrival *last = arrival_of(run->last);
    CHECK(last->has_arrived);
    for (int kind = PLAYBACK; kind <= RECKONING; kind++) {
        const double drawn = known.moments[last->frame - 1][kind];
        /* The moment of dead reckoning is known only while it draws something. */
        if (!run->has_moment[kind] || drawn == 0) continue;
        CHECK_NEAR(run->moments[kind], drawn, 1 / 32.0);
        known.late_runs[kind]++;
    }
}

static void note_consumed(uint32_t consumed[NR_CHANNEL_COUNT], const Preamble *packet) {
    for (int channel = 0; channel < NR_CHANNEL_COUNT; channel++) {
        if (packet->consumed[channel]) consumed[channel] = packet->consumed[channel];
    }
}

/* A server gives up the inputs before a block that is no continuation, so that one must start with the oldest. */
static void check_block(const Preamble *answer) {
    CHECK_AT_MOST(answer->first_input_tick, answer->tick);
    CHECK_AT_MOST(known.block_start + answer->is_continuation, answer->first_input_tick);
    if (!answer->is_continuation) known.block_start = answer->first_input_tick;
    known.continuations += answer->is_continuation;
}

void answers_check(const Preamble *answer, int frame) {
    if (answer->has_ack && answer->newest > 0) check_ack(answer, frame);
    for (int i = 0; i < answer->late_run_count; i++) check_late_run(&answer->late_runs[i]);
    if (answer->has_block) check_block(answer);
    note_consumed(known.consumed, answer);
    /* These games run no ticks only in a pause. */
    if (known.sender == FROM_CLIENT && answer->signal) {
        CHECK(answer->thousandths == 0 && !answer->is_interim);
        known.idle_packets++;
    }
}

/* Any server has consumed the whole of each stream in the end. */
static void check_consumed(void) {
    uint32_t recorded[NR_CHANNEL_COUNT] = {0};
    for (size_t i = 0; i < recording.counts[FROM_SERVER]; i++) {
        const Datagram *datagram = &recording.datagrams[FROM_SERVER][i];
        if (kind_of(datagram) != DATA) continue;
        Preamble packet = read_preamble(datagram, FROM_SERVER);
        note_consumed(recorded, &packet);
    }
    for (int channel = 0; channel < NR_CHANNEL_COUNT; channel++) CHECK_EQ(known.consumed[channel], recorded[channel]);
}

void answers_end(void) {
    CHECK(known.acks > 20 && known.losses > 0);
    if (known.sender == FROM_CLIENT) check_consumed();
    if (known.sender == FROM_SERVER && recording.is_waiting) CHECK(known.continuations > 0);
    if (!recording.is_tour) return;
    if (known.sender == FROM_CLIENT) CHECK(known.idle_packets > 0);
    if (known.sender == FROM_SERVER) CHECK(known.late_runs[PLAYBACK] > 0 && known.late_runs[RECKONING] > 0);
}
