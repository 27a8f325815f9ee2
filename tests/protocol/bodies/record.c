/* Plays the wide or the narrow game, to record it. */
#include "../support/link.h"
#include "game.h"

/* The handshake and the goodbyes all arrive. */
static int conditions(int sender, int frame, int index) {
    if (recording.is_waiting && sender == FROM_CLIENT && frame >= GAP_FROM && frame < GAP_UNTIL) return LOST;
    return frame > 30 && frame < LAST_FRAME ? lossy(sender, frame, index) : ONE_WAY_FRAMES;
}

static void run_client(const Game *game, int frame) {
    nr_client_step step;
    Input input = input_at(game, frame);
    OK(nr_client_advance(game->client, frame_time(frame), &input, sizeof input));
    while (MORE(nr_client_next_step(game->client, &input, sizeof input, &step, sizeof step))) {
        if (!step.replay) recording_note("input", (const int[]){(int)step.tick, input.frame, input.buttons}, 3);
        for (int entity = DRONE; entity <= PLAYER; entity++) {
            Body body;
            if (nr_client_get_predicted(game->client, wire_id(entity), &body, sizeof body) != NR_OK) continue;
            body = body_at(game, entity, step.tick);
            OK(nr_client_set_predicted(game->client, wire_id(entity), &body, sizeof body));
        }
    }
    send_client_message(game, frame);
    if (frame == LAST_FRAME) OK(nr_client_disconnect(game->client));
    send_up(game->client, frame, conditions);
}

static void run_server(const Game *game, int frame) {
    int64_t tick;
    Input input;
    while (MORE(nr_server_next_tick(game->server, frame_time(frame), &tick))) {
        while (nr_server_take_input(game->server, CLIENT, &input, sizeof input, NULL, 0) == NR_OK) continue;
        simulate(game, tick);
    }
    if (frame == LAST_FRAME) OK(nr_server_disconnect(game->server, CLIENT));
    send_down(game->server, frame, conditions);
}

void record_bodies(void) {
    Game game = game_create();
    for (int frame = 0; frame <= LAST_FRAME + ONE_WAY_FRAMES; frame++) {
        deliver_down(game.client, frame);
        deliver_up(game.server, frame);
        if (frame > LAST_FRAME) continue;
        run_client(&game, frame);
        run_server(&game, frame);
    }
    game_destroy(&game);
}
