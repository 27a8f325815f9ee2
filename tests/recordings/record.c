/* Records the game: `record FOLDER` writes server.nrr, client.nrr and clip.nrr into FOLDER/vN, for the format's version N. */
#define _POSIX_C_SOURCE 200809L
#include "game.h"

#include <sys/stat.h>

static const char *folder;

static void set_body(uint32_t id) {
    Body body = game_body(id, game.tick);
    if (id == RIDER) OK(nr_server_get_reference(SERVER, WALKER, &body.parent));
    if (id == WALKER) OK(nr_server_get_reference(SERVER, OWNED, &body.target));
    if (game.tick == FIRST_TICK || (id == RIDER && game.tick == BIRTH_TICK)) {
        OK(nr_server_spawn(SERVER, 0, id, id == OWNED ? 0 : NR_NO_CLIENT, &body, sizeof body));
    } else {
        OK((id == SLEEPER && game.tick == JUMP_TICK ? nr_server_teleport : nr_server_set_state)(SERVER, id, &body, sizeof body));
    }
}

static void run_tick(void) {
    const Body news = game_body(WALKER, game.tick);
    for (uint32_t id = OWNED; id <= ENTITIES; id++) {
        if (game_is_alive(id, game.tick)) set_body(id);
    }
    if (game.tick == DEATH_TICK) OK(nr_server_despawn(SERVER, RIDER));
    if (game.tick == HIDDEN_TICK) OK(nr_server_set_visibility(SERVER, 0, SHY, NR_VISIBILITY_NEVER));
    if (game.tick == SHOWN_TICK) OK(nr_server_set_visibility(SERVER, 0, SHY, NR_VISIBILITY_DEFAULT));
    if (game.tick == MARKED_TICK) OK(nr_server_add_marker(SERVER, 7, "Zoë scores"));
    if (game.tick % MESSAGE_TICKS > 0) return;
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, BODY_MESSAGE, NR_DELIVERY_RELIABLE, &news, sizeof news));
    if (game.tick == ADDRESSED_TICK) OK(nr_server_send_to_replica(SERVER, 0, WALKER, 2, PRIVATE_MESSAGE, NR_DELIVERY_RELIABLE, &game.tick, sizeof game.tick));
    else OK(nr_server_send_on_channel(SERVER, 0, 2, PRIVATE_MESSAGE, NR_DELIVERY_RELIABLE, &game.tick, sizeof game.tick));
}

static void run_frame(void) {
    uint8_t bytes[MATCH_MTU];
    nr_client_step step;
    nr_event event;
    game.frame++;
    game_server_frame();
    seat_receive(game.match.seats, game_now());
    OK(nr_client_advance(CLIENT, game_now(), NULL, 0));
    while (MORE(nr_client_next_step(CLIENT, NULL, 0, &step, sizeof step))) {
        Body body = game_body(OWNED, step.tick < FIRST_TICK ? FIRST_TICK : step.tick), held;
        if (MORE(nr_client_get_predicted(CLIENT, OWNED, &held, sizeof held))) OK(nr_client_set_predicted(CLIENT, OWNED, &body, sizeof body));
    }
    seat_send(game.match.seats, game_now());
    while (MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes))) continue;
}

static void save(const Tape *tape, uint32_t version, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/v%u/%s.nrr", folder, version, name);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(tape->bytes, 1, tape->length, file) == tape->length && fclose(file) == 0);
}

static void the_game_is_recorded_into_a_new_folder(void) {
    const nr_recorder_config config = recorder_config(2);
    Setup setup = game_setup();
    Tape of_server = {0}, of_client = {0}, clip = {0};
    char path[1024];
    setup.server.first_tick = FIRST_TICK - 200;
    game_start_with(game_kept_manifest(), &setup, 0);
    match_join(&game.match, NULL, &setup.link);
    OK(nr_server_begin_level(SERVER, LEVEL));
    while (game.tick < FIRST_TICK - 1) run_frame();
    OK(nr_server_start_recording(SERVER, &config));
    OK(nr_client_start_recording(CLIENT, &config));
    OK(nr_server_keep_clips(SERVER, 5));
    game.on_tick = run_tick;
    while (game.tick < LAST_TICK) run_frame();
    OK(nr_server_stop_recording(SERVER));
    OK(nr_client_stop_recording(CLIENT));
    tape_take_server(&of_server, SERVER);
    tape_take_client(&of_client, CLIENT);
    tape_cut_clip(&clip, 0, NULL);
    show_start(&of_server, game.match.manifest, NULL);
    snprintf(path, sizeof path, "%s/v%u", folder, show.info.version);
    const int is_new_version = mkdir(path, 0777) == 0;
    CHECK(is_new_version);
    save(&of_server, show.info.version, "server");
    save(&of_client, show.info.version, "client");
    save(&clip, show.info.version, "clip");
}

int main(int argc, char **argv) {
    folder = argc > 1 ? argv[1] : ".";
    RUN(the_game_is_recorded_into_a_new_folder);
    return finish("recording the kept game");
}
