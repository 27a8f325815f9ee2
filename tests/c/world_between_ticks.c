/* What a server does after one tick and before the next. A packet may tell of that under an earlier tick's number. */
#include "support/tape.h"

enum { ID = 1 };
static const uint32_t DELIVERIES[] = {NR_DELIVERY_RELIABLE, NR_DELIVERY_UNRELIABLE};

/* How many lives the id has had on the server. A message to it has that number as its type. */
static uint32_t lives;

static void respawn(void) {
    if (lives++) OK(nr_server_despawn(SERVER, ID));
    spawn(ID, NR_NO_CLIENT, unit_at(0));
}

static void say(uint32_t delivery) { OK(nr_server_send_to_entity(SERVER, ID, 0, lives, delivery, NULL, 0)); }

static void start(const Setup *setup) {
    game_start(setup, 1);
    lives = 0, game.client_heard_count = 0;
}

/* The two ends of a frame. The game acts between them. */
static void run_ticks(void) {
    game.frame++;
    match_receive(&game.match, game_now());
    while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) continue;
}

static void finish_frame(void) {
    match_send(&game.match, game_now());
    game_client_frame(&game.match.seats[0]);
}

static void run_without_ticks(int frames) {
    for (; frames > 0; frames--) {
        game.frame++;
        match_receive(&game.match, game_now());
        finish_frame();
    }
}

/* Checks that each message came within the life that it was for, and gives their number. */
static int count_messages(const Heard *heard, int count) {
    uint32_t spawns = 0, despawns = 0;
    for (const Heard *each = heard; each < heard + count; each++) {
        spawns += each->event.kind == NR_EVENT_SPAWNED, despawns += each->event.kind == NR_EVENT_DESPAWNED;
        if (each->event.kind != NR_EVENT_MESSAGE) continue;
        CHECK_EQ(each->event.message_type, spawns);
        CHECK_EQ(despawns + 1, spawns);
    }
    return count_heard(heard, count, NR_EVENT_MESSAGE);
}

static int messages_heard(void) { return count_messages(game.client_heard, game.client_heard_count); }

static void await_spawn(void) {
    while (count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWNED) < (int)lives) game_frame();
}

/* Snapshots are half a second apart, so the packets of the lull bear a tick from well before the second life. */
static void a_message_in_a_lull_is_not_given_to_the_life_before(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 6; round++) {
        start(&setup);
        OK(nr_server_set_send_rate(SERVER, 0, 2));
        while (game.tick % 30 != 29) game_frame();
        respawn();
        game_run(round < 4 ? 0.25 : 1 / 60.0);
        respawn();
        game_run(round < 2 ? 0.2 : 0);
        run_without_ticks(120);
        say(DELIVERIES[round % 2]);
        run_without_ticks(120);
        CHECK_EQ(messages_heard() + (int)client_stats().dropped_events, 1);
    }
}

static void a_message_in_a_lull_follows_the_spawn_in_the_last_snapshot(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 2; round++) {
        start(&setup);
        respawn();
        while (game.tick % 3 != 2) game_frame();
        say(NR_DELIVERY_RELIABLE);
        respawn();
        game_frame();
        run_without_ticks(120);
        say(DELIVERIES[round]);
        run_without_ticks(120);
        CHECK_EQ(messages_heard(), 2);
    }
}

static void a_message_as_a_pause_begins_waits_for_the_drawing_to_reach_its_spawn(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 6; round++) {
        start(&setup);
        respawn();
        await_spawn();
        game_run(round / 2 / 60.0);
        respawn();
        say(DELIVERIES[round % 2]);
        run_ticks();
        OK(nr_server_set_time_scale(SERVER, 0));
        finish_frame();
        game_run(1);
        CHECK_EQ(messages_heard(), 1);
    }
}

/* One round in three has a snapshot due, which tells of the despawn and the spawn. */
static void messages_after_the_ticks_keep_their_places(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 12; round++) {
        Tape tape = {0};
        start(&setup);
        OK(nr_client_start_recording(CLIENT, NULL));
        game_run(0.2);
        respawn();
        await_spawn();
        game_run(round % 3 / 60.0);
        run_ticks();
        if (round >= 6) OK(nr_server_set_time_scale(SERVER, 0));
        say(DELIVERIES[round % 2]);
        respawn();
        say(DELIVERIES[round % 2]);
        finish_frame();
        game_run(1);
        OK(nr_server_set_time_scale(SERVER, 1));
        game_run(1);
        CHECK_EQ(messages_heard(), 2);

        OK(nr_client_stop_recording(CLIENT));
        tape_take_client(&tape, CLIENT);
        show_start(&tape, game.match.manifest, NULL);
        show_settle();
        while (!show_stats().ended) show_step(0.7);
        CHECK_EQ(count_messages(show.heard, show.heard_count), 2);
        show_stop();
        tape_free(&tape);
    }
}

static void a_message_before_a_change_of_level_comes_within_its_life(void) {
    Setup setup = game_setup();
    setup.client.loads_levels = 1;
    for (int round = 0; round < 12; round++) {
        start(&setup);
        respawn();
        await_spawn();
        game_run(round % 3 / 60.0);
        run_ticks();
        if (round >= 6) run_without_ticks(60);
        say(DELIVERIES[round % 2]);
        OK(nr_server_begin_level(SERVER, 1));
        finish_frame();
        if (round >= 6) run_without_ticks(60);
        else game_run(1);
        CHECK_EQ(messages_heard(), 1);
    }
}

/* The message is behind a large one, so it comes when the next life has come into view. */
static void a_late_message_is_not_given_to_the_life_after(void) {
    static const uint8_t large[100000];
    Setup setup = game_setup();
    setup.client.loads_levels = 1, setup.client.max_message_bytes = sizeof large;
    for (int round = 0; round < 6; round++) {
        static uint8_t bytes[sizeof large];
        int spawns = 0, messages = 0;
        start(&setup);
        OK(nr_server_set_view(SERVER, 0, (const double[3]){0}, 10));
        respawn();
        await_spawn();
        game_run(round % 3 / 60.0);
        run_ticks();
        OK(nr_server_send_message(SERVER, 0, 0, NR_DELIVERY_RELIABLE, large, sizeof large));
        say(NR_DELIVERY_RELIABLE);
        OK(round < 3 ? nr_server_despawn(SERVER, ID) : nr_server_begin_level(SERVER, 1));
        spawn(ID, NR_NO_CLIENT, unit_at(100));
        finish_frame();
        set_unit(ID, unit_at(0));
        for (int frame = 0; frame < 240; frame++) {
            game.frame++;
            game_server_frame();
            game_client_steps(&game.match.seats[0]);
            for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));) {
                if (event.kind == NR_EVENT_LEVEL) OK(nr_client_mark_ready(CLIENT));
                CHECK(!event.has_entity || spawns == 0);
                spawns += event.kind == NR_EVENT_SPAWNED, messages += event.kind == NR_EVENT_MESSAGE;
            }
        }
        CHECK(spawns == 1 && messages + client_stats().dropped_events == 2);
    }
}

int main(void) {
    RUN(a_message_in_a_lull_is_not_given_to_the_life_before);
    RUN(a_message_in_a_lull_follows_the_spawn_in_the_last_snapshot);
    RUN(a_message_as_a_pause_begins_waits_for_the_drawing_to_reach_its_spawn);
    RUN(messages_after_the_ticks_keep_their_places);
    RUN(a_message_before_a_change_of_level_comes_within_its_life);
    RUN(a_late_message_is_not_given_to_the_life_after);
    game_stop();
    return finish("world_between_ticks");
}
