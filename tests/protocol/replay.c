/*
 * Gives the recorded packets of protocol version 1 to today's Client and Server, which must make the same game of them.
 *
 * Usage: replay FILE
 */
#include "bodies/game.h"
#include "tour/game.h"

static const char *path;

static void the_recording_is_read(void) { recording_read(path); }

/* The test's own checksum is the recorded one, so resealing a packet hides no change to it. */
static void every_recorded_checksum_is_as_specified(void) {
    for (int sender = FROM_CLIENT; sender <= FROM_SERVER; sender++) {
        CHECK(recording.counts[sender] > 100);
        for (size_t i = 0; i < recording.counts[sender]; i++) {
            const Datagram *recorded = &recording.datagrams[sender][i];
            Datagram copy = *recorded;
            seal(&copy, sender, recorded_session());
            CHECK(copy.bytes[0] == 1 && memcmp(copy.bytes, recorded->bytes, MOST_BYTES) == 0);
        }
    }
}

int main(int argc, char **argv) {
    path = argc == 2 ? argv[1] : "";
    RUN(the_recording_is_read);
    RUN(every_recorded_checksum_is_as_specified);
    if (recording.is_tour) {
        replay_tour_to_client();
        replay_tour_to_server();
        check_tour_handshakes();
    } else {
        replay_bodies();
        check_other_versions();
    }
    return finish(path);
}
