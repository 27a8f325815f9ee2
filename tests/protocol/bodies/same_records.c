#include "same_records.h"

#include "../support/preamble.h"

static int compared;

typedef struct {
    uint32_t tick;
    int first_bit, end_bit;
} Records;

/* Finds the records in a server's data packet that has no messages. They end at the last bit that is set. */
static Records find_records(const Datagram *datagram) {
    Reader reader = {datagram, CONTENTS_BIT + SEQUENCE_BITS};
    /* The base. */
    read_gamma(&reader);
    uint32_t tick = read_bits(&reader, TICK_BITS);
    skip_report(&reader);
    /* The status: the round trip and the loss. */
    if (read_bits(&reader, 1)) {
        read_gamma(&reader);
        read_bits(&reader, 8);
    }
    CHECK_EQ(read_bits(&reader, 1), 0);
    int end = end_of(datagram);
    while (end > reader.at && !get_bits(datagram, end - 1, 1)) end--;
    return (Records){tick, reader.at, end};
}

void expect_the_recorded_records(const Datagram *written) {
    const uint32_t sequence = get_bits(written, CONTENTS_BIT, SEQUENCE_BITS);
    for (size_t i = 0; i < recording.counts[FROM_SERVER]; i++) {
        const Datagram *released = &recording.datagrams[FROM_SERVER][i];
        if (kind_of(released) != DATA || get_bits(released, CONTENTS_BIT, SEQUENCE_BITS) != sequence) continue;
        Records ours = find_records(written), theirs = find_records(released);
        CHECK_EQ(ours.tick, theirs.tick);
        CHECK_EQ(ours.end_bit - ours.first_bit, theirs.end_bit - theirs.first_bit);
        for (int bit = 0; ours.first_bit + bit < ours.end_bit; bit++) {
            CHECK_EQ(get_bits(written, ours.first_bit + bit, 1), get_bits(released, theirs.first_bit + bit, 1));
        }
        compared++;
    }
}

int same_records_count(void) { return compared; }
