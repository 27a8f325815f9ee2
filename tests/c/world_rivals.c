/* The inputs of other players, forwarded to client 0. Each client owns the Unit with its own number. */
#include "support/game_rig.h"
#include "support/refused.h"

enum { RIVAL = 1, MOST_PLAYERS = 70, RING = 256 };

typedef struct {
    int32_t status;
    Order order;
    nr_owner_input_info info;
} Given;

static Unit units[MOST_PLAYERS];
/* What each client sends, what the server has taken from the rival, and what client 0 was last given for it. */
static Order orders[MOST_PLAYERS], taken[RING];
static Given given[RING], newest;
static int rollbacks, players_given, asks;
static uint64_t packets_hash;

/* `shot` is the player's secret. */
static Setup rival_setup(void) {
    const nr_field fields[] = {
        {NR_FIELD(Order, shot, NR_KIND_U8), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Order, push, NR_KIND_F32), .precision = 0.25, .min = -30, .max = 30},
        {NR_FIELD(Order, fire, NR_KIND_BOOL), .input_role = NR_INPUT_ONE_SHOT},
        {NR_FIELD(Order, turn, NR_KIND_I16), .input_role = NR_INPUT_SUM},
    };
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_PREDICTED;
    setup.unit.forward_inputs = 1;
    OK(nr_schema_create("Order", sizeof(Order), fields, COUNT(fields), &setup.input));
    return setup;
}

static void serve(void) {
    for (uint32_t id = 0; id < game.match.seat_count; id++) {
        Order order;
        while (nr_server_take_input(SERVER, id, &order, sizeof order, NULL, 0) == NR_OK) {
            if (id == RIVAL) taken[game.tick % RING] = order;
            unit_step(&units[id], &order);
            OK(nr_server_commit_state(SERVER, id, &units[id], sizeof(Unit)));
        }
    }
}

static void step_players(nr_client client) {
    uint32_t ids[MOST_PLAYERS];
    Unit players[MOST_PLAYERS];
    size_t count;
    OK(nr_client_get_predicted_all(client, UNIT, ids, players, sizeof(Unit), MOST_PLAYERS, &count));
    for (size_t i = 0; i < count; i++) {
        Order order = {0};
        MORE(nr_client_get_owner_input(client, ids[i], &order, sizeof order, NULL, 0));
        unit_step(&players[i], &order);
        OK(nr_client_commit_predicted(client, ids[i], &players[i], sizeof(Unit)));
    }
}

static void step(nr_client client, const Order *order, const nr_client_step *info) {
    static int64_t last_tick;
    if (client.id != CLIENT.id) return;
    rollbacks += info->tick <= last_tick;
    last_tick = info->tick;
    if (!asks) return;
    step_players(client);
    Order other;
    if (nr_client_get_owner_input(client, 0, &other, sizeof other, NULL, 0) == NR_OK) {
        CHECK(other.push == order->push && other.shot == order->shot);
    }
    players_given = 0;
    for (uint32_t id = 1; id < game.match.seat_count; id++) {
        players_given += nr_client_get_owner_input(client, id, &other, sizeof other, NULL, 0) == NR_OK;
    }
    newest = (Given){0};
    newest.status = nr_client_get_owner_input(client, RIVAL, &newest.order, sizeof(Order), &newest.info, sizeof newest.info);
    given[info->tick % RING] = newest;
}

static void frame(void) {
    Datagram datagram;
    game.frame++;
    game_server_frame();
    while (MORE(nr_link_receive(game.match.seats[0].down, game_now(), datagram.bytes, MATCH_MTU, &datagram.length, NULL))) {
        for (size_t i = 0; i < datagram.length; i++) packets_hash = packets_hash * 131 + datagram.bytes[i];
        CHECK(nr_client_receive(CLIENT, game_now(), datagram.bytes, datagram.length) >= 0);
    }
    for (uint32_t id = 0; id < game.match.seat_count; id++) {
        game.order = orders[id];
        game_client_frame(&game.match.seats[id]);
    }
}

static void run(int frames) {
    while (frames-- > 0) frame();
}

/* The rival's inputs reach the server `margin_s` early. */
static void start(Setup setup, uint32_t players, double margin_s) {
    game_start(&setup, 1);
    setup.client.input_margin_s = margin_s;
    while (game.match.seat_count < players) match_join(&game.match, &setup.client, &setup.link);
    memset(orders, 0, sizeof orders);
    for (uint32_t id = 0; id < players; id++) {
        units[id] = unit_at(0);
        spawn(id, id, units[id]);
    }
    game.on_tick = serve;
    game.on_step = step;
    asks = 1;
    run(180);
    rollbacks = 0;
    packets_hash = 0;
}

static void wiggle(int frames) {
    for (int i = 0; i < frames; i++) {
        orders[RIVAL].push = (float)(i % 23) - 11;
        orders[RIVAL].fire = i % 7 == 0;
        orders[RIVAL].turn = (int16_t)(i % 5);
        frame();
    }
}

static void inputs_that_come_early_enough_leave_nothing_to_correct(void) {
    for (uint32_t missing = NR_MISSING_REPEAT; missing <= NR_MISSING_WAIT; missing++) {
        Setup setup = rival_setup();
        setup.server.missing_input = missing;
        start(setup, 2, 0.25);
        orders[0] = (Order){.push = 2, .shot = 5};
        wiggle(200);
        for (int64_t tick = game.tick - 100; tick <= game.tick; tick++) {
            const Given *ours = &given[tick % RING];
            const Order *theirs = &taken[tick % RING];
            CHECK(ours->status == NR_OK && ours->info.owner == RIVAL && ours->info.guessed_ticks == 0);
            CHECK(ours->order.push == theirs->push && ours->order.fire == theirs->fire && ours->order.turn == theirs->turn);
        }
        CHECK_EQ(rollbacks, 0);
    }
}

static void a_guess_holds_values_and_has_no_one_shots_or_sums(void) {
    start(rival_setup(), 2, 0.05);
    orders[RIVAL] = (Order){.push = 3, .fire = 1, .turn = 4, .shot = 9};
    run(60);
    const Given known = given[client_stats().confirmed_tick % RING];
    CHECK(known.info.guessed_ticks == 0 && known.order.push == 3 && known.order.fire && known.order.turn == 4);
    CHECK(newest.info.guessed_ticks > 0 && newest.order.push == 3 && !newest.order.fire && newest.order.turn == 0);
    CHECK(known.order.shot == 0 && newest.order.shot == 0);
}

static void a_held_stick_is_never_replayed(void) {
    start(rival_setup(), 2, 0.005);
    orders[RIVAL].push = 3;
    run(60);
    rollbacks = 0;
    run(300);
    CHECK_EQ(rollbacks, 0);
}

static void a_wrong_guess_is_replayed_before_any_state_shows_it(void) {
    start(rival_setup(), 2, 0.07);
    orders[RIVAL].push = 6;
    for (int i = 0; i < 60 && newest.order.push == 0; i++) frame();
    Unit confirmed, predicted;
    OK(nr_client_get_confirmed(CLIENT, RIVAL, &confirmed, sizeof confirmed));
    OK(nr_client_get_predicted(CLIENT, RIVAL, &predicted, sizeof predicted));
    CHECK(confirmed.position[0] == 0 && predicted.position[0] > 0.3f);
    run(60);
    CHECK_EQ(rollbacks, 1);
    CHECK_EQ(client_stats().corrections, 0);
}

static void a_game_that_does_not_ask_has_no_more_rollbacks(void) {
    for (int round = 0; round < 2; round++) {
        start(rival_setup(), 2, 0.05);
        asks = round;
        run(60);
        for (int i = 0; i < 300; i++) {
            orders[RIVAL].fire = i % 7 == 0;
            frame();
        }
        CHECK(asks ? rollbacks > 30 && rollbacks <= 100 : rollbacks == 0);
    }
}

static void the_self_test_is_given_what_each_step_was(void) {
    Setup setup = rival_setup();
    setup.client.max_corrections = 4096;
    setup.client.self_test_ticks = 8;
    setup.link.loss = 0.1;
    start(setup, 2, 0.05);
    wiggle(300);
    int entries = 0;
    for (nr_correction entry; MORE(nr_client_next_correction(CLIENT, &entry, sizeof entry)); entries++) {
        CHECK(entry.source != NR_CORRECTION_SELF_TEST);
    }
    CHECK(entries > 0);
}

static void a_rival_that_falls_silent_is_held_and_then_let_go(void) {
    start(rival_setup(), 2, 0.005);
    orders[RIVAL].push = 3;
    run(60);
    game_set_loss(game.match.seats[RIVAL].up, 1);
    run(40);
    CHECK(newest.status == NR_OK && newest.order.push == 3);
    run(50);
    CHECK(newest.status == NR_OK && newest.order.push == 0);
    OK(nr_server_disconnect(SERVER, RIVAL));
    run(10);
    CHECK_EQ(newest.status, NR_EMPTY);
}

static void a_guess_is_neutral_after_a_second_with_no_snapshot(void) {
    start(rival_setup(), 2, 0.005);
    orders[RIVAL].push = 3;
    run(60);
    game_set_loss(game.match.seats[0].down, 1);
    for (int i = 0; i < 90 && newest.info.guessed_ticks < 60; i++) frame();
    CHECK(newest.order.push == 3);
    frame();
    CHECK(newest.info.guessed_ticks == 61 && newest.order.push == 0);
}

static void an_entity_has_the_inputs_of_its_present_owner(void) {
    start(rival_setup(), 3, 0.005);
    orders[2].push = -2;
    OK(nr_server_set_owner(SERVER, RIVAL, 2));
    run(30);
    CHECK(newest.status == NR_OK && newest.info.owner == 2 && newest.order.push == -2);
    OK(nr_server_set_owner(SERVER, RIVAL, NR_NO_CLIENT));
    run(30);
    CHECK_EQ(newest.status, NR_EMPTY);
}

typedef enum { IN_THE_OPEN, OWNER_FIELD, HIDDEN, INTERPOLATED, NOT_FORWARDED } Cover;

/* The rival's inputs differ with `secret`, though never in a way that moves it. */
static uint64_t hash_of_game(Cover cover, int secret) {
    Setup setup = rival_setup();
    setup.unit.forward_inputs = cover != NOT_FORWARDED;
    start(setup, 2, 0.05);
    if (cover == HIDDEN) OK(nr_server_set_visibility(SERVER, 0, RIVAL, NR_VISIBILITY_NEVER));
    if (cover == INTERPOLATED) OK(nr_server_set_mode(SERVER, 0, RIVAL, NR_MODE_INTERPOLATED));
    for (int i = 0; i < 120; i++) {
        orders[RIVAL].shot = (uint8_t)(secret * i);
        orders[RIVAL].turn = (int16_t)(cover == OWNER_FIELD ? i : secret * i);
        frame();
    }
    return packets_hash;
}

static void inputs_that_a_client_may_not_see_never_change_its_bytes(void) {
    CHECK(hash_of_game(IN_THE_OPEN, 0) != hash_of_game(IN_THE_OPEN, 7));
    for (Cover cover = OWNER_FIELD; cover <= NOT_FORWARDED; cover++) {
        CHECK(hash_of_game(cover, 0) == hash_of_game(cover, 7));
    }
}

static void a_snapshot_has_the_inputs_of_the_64_players_that_matter_most(void) {
    Setup setup = rival_setup();
    OK(nr_schema_destroy(setup.input));
    /* The inputs are so small that the packet's room is not the limit. */
    const nr_field fields[] = {
        {NR_FIELD(Order, push, NR_KIND_F32), .precision = 1, .min = -1, .max = 1},
        {NR_FIELD(Order, shot, NR_KIND_U8), .scope = NR_SCOPE_OWNER},
    };
    OK(nr_schema_create("Order", sizeof(Order), fields, COUNT(fields), &setup.input));
    /* So many links of the usual size would not fit under the cap on memory. */
    setup.link.queue_bytes = 1 << 15;
    start(setup, MOST_PLAYERS, 0.005);
    CHECK(players_given == 64 && newest.status == NR_OK);
    const uint64_t withheld = connection_stats(0).withheld_inputs;
    OK(nr_server_set_priority(SERVER, 0, RIVAL, 0.5));
    run(30);
    CHECK(players_given == 64 && newest.status == NR_EMPTY);
    CHECK_EQ(connection_stats(0).withheld_inputs - withheld, 10 * (MOST_PLAYERS - 1 - 64));
}

static void states_keep_coming_within_a_short_budget(void) {
    start(rival_setup(), 12, 0.05);
    OK(nr_server_set_bytes_per_second(SERVER, 0, 1500));
    run(60);
    const nr_connection_stats before = connection_stats(0);
    for (uint32_t id = 0; id < 12; id++) orders[id].push = (float)id;
    run(600);
    const nr_connection_stats after = connection_stats(0);
    CHECK_AT_MOST((double)(after.bytes_sent - before.bytes_sent), 10 * 1500 + MATCH_MTU);
    CHECK(after.withheld_inputs > before.withheld_inputs && newest.order.push == 1);
    for (uint32_t id = 1; id < 12; id++) {
        nr_replica_info info;
        OK(nr_client_get_replica_info(CLIENT, id, &info, sizeof info));
        CHECK_AT_MOST((double)(game.tick - info.tick), 30);
    }
}

static void bad_calls_are_refused(void) {
    Setup setup = rival_setup();
    Order order;
    start(setup, 2, 0.005);
    CHECK_ERROR(nr_client_get_owner_input(CLIENT, RIVAL, &order, sizeof order, NULL, 0), NR_ERROR_INVALID_STATE, "no step");
    OK(nr_client_advance(CLIENT, game_now() + 0.05, &game.order, sizeof game.order));
    OK(nr_client_next_step(CLIENT, &order, sizeof order, NULL, 0));
    CHECK_ERROR(nr_client_get_owner_input(CLIENT, 9, &order, sizeof order, NULL, 0), NR_ERROR_NOT_FOUND, "entity 9");
    REFUSED(nr_client_get_owner_input(CLIENT, RIVAL, &order, 1, NULL, 0), "input");
    REFUSED(nr_client_get_owner_input(CLIENT, RIVAL, NULL, sizeof order, NULL, 0), "null");
}

static void a_game_with_no_input_cannot_forward_any(void) {
    const nr_schema schema = game_order_schema();
    nr_type_config config = game_setup().unit;
    nr_manifest manifest;
    nr_client client;
    OK(nr_manifest_create((nr_schema){0}, NULL, &manifest));
    config.forward_inputs = 2;
    REFUSED(nr_manifest_add_type(manifest, schema, &config, NULL, 0, NULL), "forward_inputs");
    config.forward_inputs = 1;
    REFUSED(nr_manifest_add_type(manifest, schema, &config, NULL, 0, NULL), "no input schema");
    OK(nr_client_create(manifest, NULL, &client));
    CHECK_ERROR(nr_client_get_owner_input(client, 0, NULL, 0, NULL, 0), NR_ERROR_INVALID_STATE, "no input schema");
    OK(nr_client_destroy(client));
    OK(nr_manifest_destroy(manifest));
    OK(nr_schema_destroy(schema));
}

int main(void) {
    RUN(inputs_that_come_early_enough_leave_nothing_to_correct);
    RUN(a_guess_holds_values_and_has_no_one_shots_or_sums);
    RUN(a_held_stick_is_never_replayed);
    RUN(a_wrong_guess_is_replayed_before_any_state_shows_it);
    RUN(a_game_that_does_not_ask_has_no_more_rollbacks);
    RUN(the_self_test_is_given_what_each_step_was);
    RUN(a_rival_that_falls_silent_is_held_and_then_let_go);
    RUN(a_guess_is_neutral_after_a_second_with_no_snapshot);
    RUN(an_entity_has_the_inputs_of_its_present_owner);
    RUN(inputs_that_a_client_may_not_see_never_change_its_bytes);
    RUN(a_snapshot_has_the_inputs_of_the_64_players_that_matter_most);
    RUN(states_keep_coming_within_a_short_budget);
    RUN(bad_calls_are_refused);
    RUN(a_game_with_no_input_cannot_forward_any);
    game_stop();
    return finish("world_rivals");
}
