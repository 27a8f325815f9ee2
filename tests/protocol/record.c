/*
 * Plays a game between a server and a client on a lossy link, and writes the recording.
 *
 * Usage: record FILE wide|narrow|tour[-compact], or record FILE narrow-waiting
 */
#include "bodies/game.h"
#include "tour/game.h"

static const char *path = "", *name = "";

static void the_game_is_recorded(void) {
    recording_create(path, name);
    if (recording.is_tour) {
        record_tour();
    } else {
        record_bodies();
    }
    recording_close();
}

int main(int argc, char **argv) {
    if (argc == 3) {
        path = argv[1];
        name = argv[2];
    }
    RUN(the_game_is_recorded);
    return finish("record");
}
