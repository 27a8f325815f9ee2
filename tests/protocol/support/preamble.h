/* Reads the parts of a data packet of revision 2 that come before its game's own, as docs/protocol.md has them. */
#ifndef PREAMBLE_H
#define PREAMBLE_H

#include "recording.h"

enum { ACK_WINDOW = 128, MOST_LATE_RUNS = 32 };
enum { PLAYBACK, RECKONING };

typedef struct {
    int last;
    int has_moment[2];
    double moments[2];
} LateRun;

/* Packets are numbered from 1, and 0 is none. */
typedef struct {
    int number, base, tick, signal;
    /* Where two parts lie that a replay rewrites. */
    int signal_bit, newest_bit;

    int has_ack, newest, span, held_ms, clock_ms;
    uint8_t arrivals[ACK_WINDOW];

    /* A server's round trip and loss, or a client's delay and corrections. */
    int has_status, status_ms, status_count;

    /* Only a server has these. What is consumed of a channel is 0 if the packet does not say. */
    int thousandths, is_interim;
    uint32_t consumed[NR_CHANNEL_COUNT];

    /* Only a client has these. */
    int late_run_count;
    LateRun late_runs[MOST_LATE_RUNS];
    /* How its block of inputs starts. These are read only if the server waits. */
    int has_block, is_continuation, first_input_tick;
} Preamble;

Preamble read_preamble(const Datagram *datagram, int sender);
/* Passes a report on inputs that is written in full. */
void skip_report(Reader *reader);
/* A packet's number as it is on the wire. */
uint32_t sequence_of(int number);

#endif
