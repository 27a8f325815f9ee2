/* A game's own steady traffic can fill a connection's window, its budget or its datagrams. Nothing may then wait for ever. */
#include "support/post.h"

enum { PLAYERS = 4, UNITS = 60, NARROW_PATH = 520 };

static struct {
    uint32_t players;
    int64_t next_tick;
    int taken, real;
    uint64_t seed;
} tally;

static void take_inputs(void) {
    Order order;
    nr_input_info info;
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, &info, sizeof info))) {
        if (tally.taken++ > 0) CHECK_EQ(info.tick, tally.next_tick);
        tally.next_tick = info.tick + 1;
        tally.real += info.real;
    }
}

static void move_units(nr_client client, const Order *order, const nr_client_step *step) {
    const Order push = {.push = 1};
    (void)order;
    step_all_units(client, &push, step);
}

/* Both ends have a frame and a packet for each tick. */
static void start(Setup *setup, double rate, double delay_s) {
    setup->manifest.tick_rate = setup->manifest.send_rate = setup->client.send_rate = rate;
    setup->link.delay_s = delay_s;
    post_open(setup);
    game.origin = game_now(), game.frame = 0, game.frame_rate = rate;
    post_await(DOWN, NR_EVENT_CONNECTED, 1, 5);
    memset(&tally, 0, sizeof tally);
    tally.players = setup->client.local_players;
    game.on_tick = take_inputs, game.on_step = move_units;
    post_run(2);
    post_forget();
}

/* Every input differs from the last, so that none is cheap to repeat. */
static void play(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        game.order.push = (float)random_unit(&tally.seed);
        for (uint32_t player = 1; player < tally.players; player++) {
            OK(nr_client_set_player_input(CLIENT, player, &game.order, sizeof game.order));
        }
        post_frame();
    }
}

static void check_inputs_keep_up(void) {
    const int real = tally.real;
    play(4);
    CHECK_NEAR(tally.real - real, 4 * game.frame_rate, 0.1 * game.frame_rate);
}

static void a_large_message_passes_while_half_the_window_is_always_in_flight(void) {
    EACH_WAY(way) {
        Setup setup = post_setup(MIB);
        start(&setup, 128, 0.3);
        OK(post_send(way, 0, 1, 100000));
        post_await(way, NR_EVENT_MESSAGE, 1, 5);
    }
}

static void a_clients_messages_pass_when_its_rate_would_keep_the_window_full(void) {
    Setup setup = post_setup(MIB);
    start(&setup, 240, 0.3);
    OK(post_send(UP, 0, 1, 10));
    OK(post_send_as(UP, 1, 2, NR_DELIVERY_UNRELIABLE, 10));
    OK(post_send(UP, 2, 3, 10000));
    post_await(UP, NR_EVENT_MESSAGE, 3, 3);
    play(2);
    check_inputs_keep_up();
}

static void an_upload_gets_a_tenth_of_a_budget_that_inputs_or_states_use_up(void) {
    for (int has_states = 0; has_states < 2; has_states++) {
        Setup setup = post_setup(MIB);
        setup.client.bytes_per_second = has_states ? 20000 : 2000;
        setup.unit.owner_mode = NR_MODE_AUTHORITATIVE;
        start(&setup, 60, 0.05);
        for (uint32_t id = 0; has_states && id < UNITS; id++) spawn(id, 0, unit_at(0));
        play(1);
        /* That is 8 s of a tenth, and the segments have heads. */
        OK(post_send(UP, 0, 1, (size_t)(0.8 * setup.client.bytes_per_second)));
        play(11);
        CHECK_EQ(post_count(UP, NR_EVENT_MESSAGE), 1);
    }
}

static void a_server_that_waits_gets_more_inputs_in_a_round_trip_than_a_datagram_holds(void) {
    for (uint32_t players = 1; players <= PLAYERS; players += PLAYERS - 1) {
        Setup setup = game_setup();
        setup.server.missing_input = NR_MISSING_WAIT;
        setup.client.local_players = players;
        setup.manifest.mtu = players == 1 ? 400 : MATCH_MTU;
        start(&setup, 128, 0.3);
        /* `take_inputs` checks that no loss makes the server pass over a tick. */
        game_set_loss(post_link(UP), 0.3);
        play(4);
        OK(nr_link_configure(post_link(UP), &setup.link));
        play(4);
        check_inputs_keep_up();
    }
}

static void the_inputs_of_several_players_keep_to_a_narrow_path(void) {
    Setup setup = game_setup();
    setup.client.local_players = PLAYERS;
    setup.link.max_datagram_bytes = NARROW_PATH;
    start(&setup, 60, 0.3);
    play(16);
    CHECK_EQ(post_count(UP, NR_EVENT_DISCONNECTED), 0);
    check_inputs_keep_up();
}

static void a_message_that_just_fits_a_narrow_path_does_not_go_with_the_inputs(void) {
    Setup setup = game_setup();
    setup.link.max_datagram_bytes = NARROW_PATH;
    start(&setup, 60, 0.15);
    for (int frame = 0; frame < 600; frame++) {
        if (frame == 480) post_forget();
        OK(post_send_as(UP, 0, 1, NR_DELIVERY_UNRELIABLE, NARROW_PATH - 88));
        play(1.0 / 60);
    }
    CHECK_AT_MOST(110, post_count(UP, NR_EVENT_MESSAGE));
}

int main(void) {
    RUN(a_large_message_passes_while_half_the_window_is_always_in_flight);
    RUN(a_clients_messages_pass_when_its_rate_would_keep_the_window_full);
    RUN(an_upload_gets_a_tenth_of_a_budget_that_inputs_or_states_use_up);
    RUN(a_server_that_waits_gets_more_inputs_in_a_round_trip_than_a_datagram_holds);
    RUN(the_inputs_of_several_players_keep_to_a_narrow_path);
    RUN(a_message_that_just_fits_a_narrow_path_does_not_go_with_the_inputs);
    game_stop();
    return finish("world_crowded_links");
}
