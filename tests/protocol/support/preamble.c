#include "preamble.h"

/* Sequence numbers start this far short of wrapping. */
enum { HEAD_START = 256, SEQUENCE_MASK = (1 << SEQUENCE_BITS) - 1 };

uint32_t sequence_of(int number) { return (uint32_t)(number - 1 - HEAD_START) & SEQUENCE_MASK; }

static int read_number(Reader *reader) { return (read_bits(reader, SEQUENCE_BITS) + HEAD_START + 1) & SEQUENCE_MASK; }

static int read_flag(Reader *reader) { return (int)read_bits(reader, 1); }

static void read_ack(Reader *reader, Preamble *preamble) {
    preamble->newest_bit = reader->at;
    preamble->newest = read_number(reader);
    preamble->span = read_gamma(reader);
    int has_all = read_flag(reader);
    for (int i = 0; i < preamble->span && i < ACK_WINDOW; i++) preamble->arrivals[i] = has_all || read_flag(reader);
    preamble->held_ms = read_gamma(reader);
    preamble->clock_ms = (int)read_bits(reader, 16);
}

static void skip_receipt(Reader *reader) {
    read_signed(reader, 2);
    read_signed(reader, 4);
    read_golomb(reader, 2);
}

void skip_report(Reader *reader) {
    read_bits(reader, 2);
    if (read_flag(reader)) read_signed(reader, 0);
    if (read_flag(reader)) skip_receipt(reader);
}

static void skip_level(Reader *reader) {
    read_gamma(reader);
    read_bits(reader, 32);
    read_signed(reader, 0);
    read_gamma(reader);
    read_bits(reader, 16);
    read_gamma(reader);
}

static void read_servers_part(Reader *reader, Preamble *preamble) {
    if (read_flag(reader)) {
        skip_receipt(reader);
    } else {
        skip_report(reader);
    }
    preamble->has_status = read_flag(reader);
    if (preamble->has_status) {
        preamble->status_ms = read_gamma(reader);
        preamble->status_count = (int)read_bits(reader, 8);
    }
    preamble->thousandths = 1000;
    if (read_flag(reader)) {
        preamble->thousandths = (int)read_bits(reader, 12);
        preamble->is_interim = read_flag(reader);
    }
    /* Only the tour has levels. */
    if (recording.is_tour && read_flag(reader)) skip_level(reader);
    if (!read_flag(reader)) return;
    for (int channel = 0; channel < NR_CHANNEL_COUNT; channel++) {
        if (read_flag(reader)) preamble->consumed[channel] = read_bits(reader, 24);
    }
}

static void read_late_runs(Reader *reader, Preamble *preamble) {
    int before = preamble->newest;
    int steps[2] = {0, 0};
    while (read_flag(reader)) {
        CHECK(preamble->late_run_count < MOST_LATE_RUNS);
        LateRun *run = &preamble->late_runs[preamble->late_run_count++];
        run->last = before - read_gamma(reader);
        before = run->last - read_gamma(reader) - 1;
        for (int kind = PLAYBACK; kind <= RECKONING; kind++) {
            run->has_moment[kind] = read_flag(reader);
            if (run->has_moment[kind]) steps[kind] += read_signed(reader, 6);
            run->moments[kind] = preamble->tick - steps[kind] / 32.0;
        }
    }
}

static void read_block_start(Reader *reader, Preamble *preamble) {
    if (!read_flag(reader)) return;
    preamble->is_continuation = read_flag(reader);
    preamble->has_block = read_flag(reader);
    if (preamble->has_block) preamble->first_input_tick = (int)read_bits(reader, 16);
}

static void read_clients_part(Reader *reader, Preamble *preamble) {
    preamble->has_status = read_flag(reader);
    if (preamble->has_status) {
        preamble->status_ms = read_gamma(reader);
        preamble->status_count = read_gamma(reader);
    }
    /* Only the tour has levels, and a server that rewinds. */
    if (recording.is_tour) {
        if (read_flag(reader)) read_gamma(reader);
        read_late_runs(reader, preamble);
    }
    if (recording.is_waiting) read_block_start(reader, preamble);
}

Preamble read_preamble(const Datagram *datagram, int sender) {
    Reader reader = {datagram, CONTENTS_BIT};
    Preamble preamble = {0};
    preamble.number = read_number(&reader);
    preamble.base = preamble.number - 1 - read_gamma(&reader);
    preamble.tick = (int)read_bits(&reader, TICK_BITS);
    preamble.signal_bit = reader.at;
    preamble.signal = read_flag(&reader);
    preamble.has_ack = read_flag(&reader);
    if (preamble.has_ack) read_ack(&reader, &preamble);
    if (sender == FROM_SERVER) {
        read_servers_part(&reader, &preamble);
    } else {
        read_clients_part(&reader, &preamble);
    }
    return preamble;
}
