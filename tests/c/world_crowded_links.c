/* A game's own steady traffic can fill a connection's window, its budget or its datagrams. Nothing may then wait for ever. */
#include "support/post.h"
#include "support/swarm.h"

enum { PLAYERS = 4, UNITS = 60, NARROW_PATH = 520 };

static struct {
    uint32_t players;
    int64_t next_tick;
    int taken, real, has_barge;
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

/* It fits a narrow path, but not beside the inputs of a long round trip. */
typedef struct {
    int32_t tick;
    uint8_t cargo[380];
} Barge;

enum { BARGE = UNITS };

static void move_units_and_barge(nr_client client, const Order *order, const nr_client_step *step) {
    const Barge barge = {.tick = (int32_t)step->tick};
    move_units(client, order, step);
    if (tally.has_barge) OK(nr_client_set_predicted(client, BARGE, &barge, sizeof barge));
}

/* The client has authority over a barge and `units`, and its path is narrow. */
static void start_with_barge(Setup *setup, uint32_t units) {
    const nr_field fields[] = {
        {NR_FIELD(Barge, tick, NR_KIND_I32)},
        {NR_FIELD(Barge, cargo, NR_KIND_BYTES), .count = sizeof((Barge *)0)->cargo},
    };
    const Barge barge = {0};
    nr_schema schema;
    uint32_t type;
    setup->unit.owner_mode = NR_MODE_AUTHORITATIVE;
    setup->link.delay_s = 0.2, setup->link.max_datagram_bytes = NARROW_PATH;
    const nr_manifest manifest = game_manifest(setup);
    OK(nr_schema_create("Barge", sizeof barge, fields, COUNT(fields), &schema));
    OK(nr_manifest_add_type(manifest, schema, &setup->unit, NULL, 0, &type));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, setup, 1);
    memset(&post, 0, sizeof post);
    memset(&tally, 0, sizeof tally);
    game.on_tick = take_inputs, game.on_step = move_units_and_barge;
    OK(nr_server_spawn(SERVER, type, BARGE, 0, &barge, sizeof barge));
    for (uint32_t id = 0; id < units; id++) spawn(id, 0, unit_at(0));
    play(8);
    tally.has_barge = 1;
}

static void check_states_keep_coming(uint32_t units) {
    for (int second = 0; second < 4; second++) {
        float before[UNITS];
        Barge barge;
        for (uint32_t id = 0; id < units; id++) before[id] = server_unit(id).position[0];
        play(1);
        for (uint32_t id = 0; id < units; id++) CHECK(server_unit(id).position[0] > before[id]);
        OK(nr_server_get_state(SERVER, BARGE, &barge, sizeof barge));
        CHECK_AT_MOST(game.tick - barge.tick, 60);
    }
}

static void states_that_outgrow_a_narrow_path_all_arrive(void) {
    Setup setup = game_setup();
    start_with_barge(&setup, UNITS);
    check_states_keep_coming(UNITS);
    check_inputs_keep_up();
}

static void a_state_that_has_no_room_beside_the_inputs_arrives_while_bytes_are_short(void) {
    for (int is_uploading = 0; is_uploading < 2; is_uploading++) {
        Setup setup = post_setup(MIB);
        setup.client.bytes_per_second = is_uploading ? 20000 : 8000;
        start_with_barge(&setup, 2);
        if (is_uploading) OK(post_send(UP, 0, 1, MIB));
        check_states_keep_coming(2);
    }
}

static void an_upload_keeps_its_tenth_beside_a_backlog_of_small_messages(void) {
    for (uint32_t channel = 1; channel < NR_CHANNEL_COUNT; channel++) {
        Setup setup = post_setup(MIB);
        setup.client.bytes_per_second = 8000;
        start(&setup, 60, 0.05);
        for (int i = 0; i < 200; i++) OK(post_send(UP, 0, 1, 800));
        /* That is 8 s of a tenth. */
        OK(post_send(UP, channel, 2, 6400));
        play(11);
        int has_come = 0;
        for (int i = 0; i < post.counts[UP]; i++) has_come |= post.letters[UP][i].event.message_type == 2;
        CHECK(has_come);
    }
}

enum { CLOUDS = 8, CLOUD_FLOATS = 120 };

static void churn_clouds(void) {
    float cloud[CLOUD_FLOATS];
    for (uint32_t id = 0; id < CLOUDS; id++) {
        for (uint32_t i = 0; i < CLOUD_FLOATS; i++) cloud[i] = (float)sin(game_now() * (3 + i % 5) + id + i);
        OK(nr_server_set_state(SERVER, id, cloud, sizeof cloud));
    }
}

/* Spawns entities that keep changing, and whose records each take hundreds of bytes. */
static void start_with_clouds(const Setup *setup) {
    const nr_field field = {sizeof field, NR_KIND_F32, "drops", .count = CLOUD_FLOATS};
    const float cloud[CLOUD_FLOATS] = {0};
    const nr_manifest manifest = game_manifest(setup);
    nr_schema schema;
    uint32_t type;
    OK(nr_schema_create("Cloud", sizeof cloud, &field, 1, &schema));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, &type));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, setup, 1);
    post_forget();
    for (uint32_t id = 0; id < CLOUDS; id++) OK(nr_server_spawn(SERVER, type, id, NR_NO_CLIENT, cloud, sizeof cloud));
    game.on_tick = churn_clouds;
}

static void a_download_gets_a_tenth_beside_records_that_fill_every_packet(void) {
    for (int is_link_slow = 0; is_link_slow < 2; is_link_slow++) {
        Setup setup = post_setup(MIB);
        setup.manifest.send_rate = 60;
        *(is_link_slow ? &setup.link.bytes_per_second : &setup.server.bytes_per_second) = 12000;
        start_with_clouds(&setup);
        post_run(5);
        /* That is 8 s of a tenth, and some of the bytes are headers. */
        OK(post_send(DOWN, 1, 1, 9600));
        post_await(DOWN, NR_EVENT_MESSAGE, 1, 13);
    }
}

static void a_download_leaves_entities_their_share_of_a_very_small_budget(void) {
    Setup setup = post_setup(MIB);
    setup.manifest.send_rate = 30, setup.server.bytes_per_second = 2000;
    post_start(&setup);
    swarm_spawn(20);
    OK(post_send(DOWN, 1, 1, MIB));
    post_run(2);
    const nr_connection_stats before = connection_stats(0);
    post_run(10);
    const nr_connection_stats after = connection_stats(0);
    const double states = (double)(after.state_bytes_sent - before.state_bytes_sent);
    const double messages = (double)(after.message_bytes_sent - before.message_bytes_sent);
    CHECK_NEAR(messages / (states + messages), 0.13, 0.04);
}

static void messages_and_records_that_must_be_saved_for_each_get_half(void) {
    for (int is_slow_motion = 0; is_slow_motion < 2; is_slow_motion++) {
        Setup setup = game_setup();
        setup.server.bytes_per_second = 2000;
        start_with_clouds(&setup);
        if (is_slow_motion) OK(nr_server_set_time_scale(SERVER, 0.2));
        for (int i = 0; i < 200; i++) OK(post_send(DOWN, 0, 1, 200));
        const nr_connection_stats before = connection_stats(0);
        post_run(15);
        const nr_connection_stats after = connection_stats(0);
        const double states = (double)(after.state_bytes_sent - before.state_bytes_sent);
        const double messages = (double)(after.message_bytes_sent - before.message_bytes_sent);
        CHECK_NEAR(messages / (states + messages), 0.5, is_slow_motion ? 0.2 : 0.1);
    }
}

static void updates_do_not_spend_what_is_saved_for_a_spawn(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 2000;
    start_with_clouds(&setup);
    for (int frame = 0; frame < 15 * 60; frame++) {
        if (frame % 2) OK(post_send_as(DOWN, 0, 1, NR_DELIVERY_UNRELIABLE, 100));
        post_frame();
    }
    CHECK_EQ(client_stats().visible_entities, CLOUDS);
}

static void a_download_does_not_spend_it_in_slow_motion(void) {
    const double scales[] = {0.1, 0.2, 0.4};
    for (size_t round = 0; round < COUNT(scales); round++) {
        Setup setup = post_setup(MIB);
        setup.server.bytes_per_second = 8000;
        start_with_clouds(&setup);
        OK(nr_server_set_time_scale(SERVER, scales[round]));
        OK(post_send(DOWN, 1, 1, MIB));
        post_run(2);
        const uint64_t before = connection_stats(0).state_bytes_sent;
        post_run(5);
        CHECK_AT_MOST(1000, (double)(connection_stats(0).state_bytes_sent - before) / 5);
    }
}

enum { MOVERS = 100, FIRST_BULLET = 1000, BULLETS_A_TICK = 4, VOLLEY_TICKS = 12 * 60 };

static struct {
    uint32_t ticks, life_ticks, delivery;
    uint64_t seed;
} volley;

static void fire_bullets_with_messages(void) {
    swarm_move();
    for (uint32_t i = 0; i < BULLETS_A_TICK; i++) {
        const uint32_t id = FIRST_BULLET + volley.ticks * BULLETS_A_TICK + i;
        spawn(id, NR_NO_CLIENT, random_unit_state(&volley.seed));
        OK(nr_server_send_to_entity(SERVER, id, 0, 1, volley.delivery, NULL, 0));
        if (volley.ticks >= volley.life_ticks) OK(nr_server_despawn(SERVER, id - volley.life_ticks * BULLETS_A_TICK));
    }
    volley.ticks++;
}

/* How long ago the oldest bullet that is still drawn despawned. */
static double oldest_ghost_s(void) {
    for (uint32_t tick = 0; tick + volley.life_ticks < volley.ticks; tick++) {
        for (uint32_t i = 0; i < BULLETS_A_TICK; i++) {
            if (!isnan(drawn_x(FIRST_BULLET + tick * BULLETS_A_TICK + i))) return (volley.ticks - volley.life_ticks - tick) / 60.0;
        }
    }
    return 0;
}

static void spawns_with_messages_starve_nothing_and_leave_no_lasting_backlog(void) {
    /* Bullets die while they are hurried, after that, and once they are stale. */
    const uint32_t lives[] = {12, 50, 120};
    for (size_t round = 0; round < COUNT(lives); round++) {
        Setup setup = game_setup();
        setup.server.bytes_per_second = 8000;
        post_start(&setup);
        swarm_spawn(MOVERS);
        post_run(2);
        memset(&volley, 0, sizeof volley);
        volley.life_ticks = lives[round], volley.delivery = round == 1 ? NR_DELIVERY_RELIABLE : NR_DELIVERY_UNRELIABLE;
        game.on_tick = fire_bullets_with_messages;
        double ghost_s = 0, stalest_s = 0;
        int messages = 0;
        while (volley.ticks < VOLLEY_TICKS) {
            post_forget();
            post_run(0.25);
            ghost_s = fmax(ghost_s, oldest_ghost_s()), stalest_s = fmax(stalest_s, swarm_stalest_s());
            messages += post_count(DOWN, NR_EVENT_MESSAGE);
        }
        /* This message waits until every life so far has been sent or skipped, while the bullets keep coming. */
        OK(post_send_as(DOWN, 1, 2, NR_DELIVERY_CAUGHT_UP, 0));
        double waited_s = 0;
        for (int has_come = 0; !has_come && waited_s < 10; waited_s += 0.25) {
            post_forget();
            post_run(0.25);
            for (int i = 0; i < post.counts[DOWN]; i++) has_come |= post.letters[DOWN][i].event.message_type == 2;
        }
        CHECK_AT_MOST(ghost_s, 0.5);
        CHECK_AT_MOST(stalest_s, 3.5);
        CHECK_AT_MOST(waited_s, 7);
        CHECK_AT_MOST(300, messages);
    }
}

int main(void) {
    RUN(a_large_message_passes_while_half_the_window_is_always_in_flight);
    RUN(a_clients_messages_pass_when_its_rate_would_keep_the_window_full);
    RUN(an_upload_gets_a_tenth_of_a_budget_that_inputs_or_states_use_up);
    RUN(a_server_that_waits_gets_more_inputs_in_a_round_trip_than_a_datagram_holds);
    RUN(the_inputs_of_several_players_keep_to_a_narrow_path);
    RUN(a_message_that_just_fits_a_narrow_path_does_not_go_with_the_inputs);
    RUN(states_that_outgrow_a_narrow_path_all_arrive);
    RUN(a_state_that_has_no_room_beside_the_inputs_arrives_while_bytes_are_short);
    RUN(an_upload_keeps_its_tenth_beside_a_backlog_of_small_messages);
    RUN(a_download_gets_a_tenth_beside_records_that_fill_every_packet);
    RUN(a_download_leaves_entities_their_share_of_a_very_small_budget);
    RUN(messages_and_records_that_must_be_saved_for_each_get_half);
    RUN(updates_do_not_spend_what_is_saved_for_a_spawn);
    RUN(a_download_does_not_spend_it_in_slow_motion);
    RUN(spawns_with_messages_starve_nothing_and_leave_no_lasting_backlog);
    game_stop();
    return finish("world_crowded_links");
}
