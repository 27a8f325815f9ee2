/* A recording shows the world as a player drew it: the server's, the player's own, and a clip. */
#include "support/tape.h"

/* An interpolated, a dead-reckoned and the player's own Unit, and those that it fires. */
enum { OTHER = 1, RECKONED, OWN, WATCHED = OWN, ROCKET = 50, FRAMES = 600 };

static Tape tape;
/* What client 0 drew in each frame. */
static struct {
    double playback, x[WATCHED + 1];
} frames[FRAMES];
static int frame_count;

static void swing(uint32_t id) {
    const double angle = (double)game.tick / 20 + id;
    Unit unit = unit_at((float)(10 * sin(angle)));
    unit.velocity[0] = (float)(30 * cos(angle));
    set_unit(id, unit);
}

static void tick(void) {
    Unit own = server_unit(OWN);
    Order order;
    swing(OTHER);
    swing(RECKONED);
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) unit_step(&own, &order);
    set_unit(OWN, own);
}

static void begin_match(const Setup *setup, int clients) {
    show_stop();
    tape_free(&tape);
    game_start(setup, clients);
    spawn(OTHER, NR_NO_CLIENT, unit_at(0));
    spawn(RECKONED, NR_NO_CLIENT, unit_at(0));
    spawn(OWN, 0, unit_at(0));
    OK(nr_server_set_mode(SERVER, 0, RECKONED, NR_MODE_RECKONED));
    game.on_tick = tick, game.on_step = step_all_units;
    game_run(3);
}

static void play_frames(void) {
    for (frame_count = 0; frame_count < FRAMES; frame_count++) {
        game.order.push = (float)(6 * sin(frame_count / 9.0));
        game_frame();
        frames[frame_count].playback = client_stats().playback_moment;
        for (uint32_t id = OTHER; id <= WATCHED; id++) frames[frame_count].x[id] = drawn_x(id);
    }
}

static double shown_moment(void) {
    nr_client_stats stats;
    OK(nr_client_get_stats(VIEWER, &stats, sizeof stats));
    return stats.playback_moment;
}

/* Steps to the place where the viewer draws this moment. */
static void step_to_moment(double moment) {
    for (int tries = 0; shown_moment() < moment - 1e-4; tries++) {
        CHECK(tries < 1000 && !show_stats().ended);
        show_step((moment - shown_moment()) / 2);
    }
}

/* The furthest that each entity is from where the player drew it, over these frames. */
static void compare(int first, int last, double worst[WATCHED + 1]) {
    CHECK(shown_moment() <= frames[first].playback);
    for (int frame = first; frame < last; frame++) {
        step_to_moment(frames[frame].playback);
        for (uint32_t id = OTHER; id <= WATCHED; id++) {
            CHECK(!isnan(show_x(id)));
            worst[id] = fmax(worst[id], fabs(show_x(id) - frames[frame].x[id]));
        }
    }
}

static void play_servers_recording(uint32_t player) {
    OK(nr_server_stop_recording(SERVER));
    tape_take_server(&tape, SERVER);
    show_start(&tape, game.match.manifest, NULL);
    show_follow(player);
}

static void the_servers_recording_draws_each_mode_as_the_player_did(void) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(1);
    double worst[WATCHED + 1] = {0};
    nr_recorded_player player;
    nr_replica_info info;
    begin_match(&setup, 2);
    OK(nr_server_start_recording(SERVER, &config));
    play_frames();
    play_servers_recording(0);
    compare(60, FRAMES - 30, worst);
    CHECK_AT_MOST(worst[OTHER], 0.001);
    CHECK_AT_MOST(worst[OWN], 0.005);
    CHECK_AT_MOST(worst[RECKONED], 0.03);
    OK(nr_client_get_replica_info(VIEWER, OWN, &info, sizeof info));
    CHECK(info.mode == NR_MODE_PREDICTED && show_stats().followed == 0 && show.info.players == 2);
    OK(nr_recording_get_player(show.recording, 1, &player, sizeof player));
    CHECK(player.client == 1 && player.first_tick == show.info.first_tick && player.last_tick > show.info.last_tick - 4);
    /* After a seek it is the same. */
    show_seek(frames[200].playback);
    compare(200, 230, worst);
    CHECK(worst[OTHER] <= 0.001 && worst[OWN] <= 0.005 && worst[RECKONED] <= 0.03);
}

static void a_clip_draws_each_mode_as_the_player_did(void) {
    const Setup setup = game_setup();
    double worst[WATCHED + 1] = {0};
    begin_match(&setup, 1);
    OK(nr_server_keep_clips(SERVER, 5));
    play_frames();
    tape_cut_clip(&tape, 0, NULL);
    show_start(&tape, game.match.manifest, NULL);
    show_settle();
    CHECK(show.info.recorded_by == NR_RECORDED_BY_CLIP && show.info.last_tick - show.info.first_tick == 240);
    compare(FRAMES - 240, FRAMES - 20, worst);
    CHECK(worst[OTHER] <= 0.001 && worst[OWN] <= 0.005 && worst[RECKONED] <= 0.03);
}

static void a_clients_recording_has_what_loss_and_jitter_did_to_its_drawing(void) {
    Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(1);
    double own[WATCHED + 1] = {0}, servers[WATCHED + 1] = {0};
    Tape of_client = {0};
    nr_marker marker;
    setup.link.loss = 0.3, setup.link.jitter_s = 0.04, setup.client.max_delay_s = 0.06;
    begin_match(&setup, 1);
    OK(nr_server_start_recording(SERVER, &config));
    OK(nr_client_start_recording(CLIENT, &config));
    OK(nr_client_add_marker(CLIENT, 1, "before the first packet"));
    play_frames();
    OK(nr_client_stop_recording(CLIENT));
    play_servers_recording(0);
    compare(120, FRAMES - 60, servers);
    tape_take_client(&of_client, CLIENT);
    show_start(&of_client, game.match.manifest, NULL);
    show_settle();
    CHECK(show.info.recorded_by == NR_RECORDED_BY_CLIENT && show_stats().followed == 0);
    OK(nr_recording_get_marker(show.recording, 0, &marker, sizeof marker));
    CHECK_EQ(marker.tick, show.info.first_tick);
    compare(120, FRAMES - 60, own);
    show_stop();
    tape_free(&of_client);
    CHECK(servers[OTHER] > 0.3);
    CHECK_AT_MOST(own[OTHER], 0.02);
    CHECK_AT_MOST(own[RECKONED], 0.05);
    CHECK_AT_MOST(own[OWN], 0.05);
}

/* Such a viewer reads well ahead of what it draws. */
static void a_clients_snapshots_can_be_visited_one_by_one(void) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(1);
    Tape of_client = {0};
    begin_match(&setup, 1);
    OK(nr_client_start_recording(CLIENT, &config));
    play_frames();
    OK(nr_client_stop_recording(CLIENT));
    tape_take_client(&of_client, CLIENT);
    show_start(&of_client, game.match.manifest, NULL);
    show_settle();
    show_follow(NR_NO_CLIENT);
    show_seek((double)show.info.first_tick + 100);
    const int64_t first = show_stats().snapshot_tick;
    CHECK(first >= show.info.first_tick + 100 && first < show.info.first_tick + 103);
    for (int64_t tick = first; tick < first + 150; tick += 3) {
        CHECK_EQ(show_stats().snapshot_tick, tick);
        show_step((double)tick - show_stats().position);
        CHECK_EQ(show_stats().snapshot_tick, tick);
        show_step(1);
    }
    show_stop();
    tape_free(&of_client);
}

static void a_player_is_shown_only_its_entities_fields_and_messages(void) {
    const Setup setup = game_setup();
    Unit unit = unit_at(0);
    begin_match(&setup, 2);
    OK(nr_server_start_recording(SERVER, NULL));
    unit.secret = 77;
    spawn(9, 1, unit);
    game_run(1);
    OK(nr_server_set_visibility(SERVER, 0, 9, NR_VISIBILITY_NEVER));
    for (uint32_t client = 0; client < 2; client++) OK(nr_server_send_message(SERVER, client, client, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(0.5);
    OK(nr_server_send_to_entity(SERVER, 9, 0, 2, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(0.5);
    OK(nr_server_set_visibility(SERVER, 0, 9, NR_VISIBILITY_DEFAULT));
    game_run(1);
    play_servers_recording(0);
    const uint32_t followed[] = {0, 1, NR_NO_CLIENT};
    const int messages[] = {1, 2, 1};
    for (size_t i = 0; i < COUNT(followed); i++) {
        show_follow(followed[i]);
        show_seek((double)show.info.first_tick + 40);
        show_forget();
        OK(nr_client_sample(VIEWER, UNIT, 9, &unit, sizeof unit));
        CHECK_EQ(unit.secret, i == 0 ? 0 : 77);
        show_step(60);
        CHECK_EQ(isnan(show_x(9)) != 0, i == 0);
        show_step(1000);
        CHECK(show_x(9) == 0 && show_count(NR_EVENT_SPAWNED) == (i == 0));
        CHECK_EQ(show_count(NR_EVENT_MESSAGE), messages[i]);
    }
}

static void fire_and_tick(void) {
    Unit rocket = unit_at(0);
    tick();
    if (game.tick == 400) spawn(ROCKET, 0, rocket);
    rocket.position[0] = (float)(game.tick - 400);
    if (game.tick > 400 && game.tick < 430) set_unit(ROCKET, rocket);
    if (game.tick == 430) OK(nr_server_despawn(SERVER, ROCKET));
}

static void a_predicted_spawn_leaves_the_muzzle_and_is_told_once(void) {
    Setup setup = game_setup();
    double first_x = NAN, last_x = NAN;
    setup.unit.predict_spawns = 1;
    begin_match(&setup, 1);
    game.on_tick = fire_and_tick;
    OK(nr_server_start_recording(SERVER, NULL));
    game_run(4);
    play_servers_recording(0);
    show_seek(380);
    show_forget();
    for (int step = 0; step < 400; step++) {
        show_step(0.25);
        if (isnan(first_x)) first_x = show_x(ROCKET);
        if (!isnan(show_x(ROCKET))) last_x = show_x(ROCKET);
    }
    CHECK_NEAR(first_x, 0, 0.3);
    CHECK_NEAR(last_x, 29, 0.3);
    CHECK(show.heard_count == 2 && show_count(NR_EVENT_SPAWNED) == 1 && show_count(NR_EVENT_DESPAWNED) == 1);
}

static void reuse_id_and_tick(void) {
    if (game.tick == 394) spawn(ROCKET, NR_NO_CLIENT, unit_at(-7));
    if (game.tick == 398) OK(nr_server_despawn(SERVER, ROCKET));
    fire_and_tick();
}

/* The player's own is drawn ahead, and so before the life that its id had last. */
static void a_predicted_spawn_with_an_id_just_freed_spawns_and_despawns_in_turn(void) {
    Setup setup = game_setup();
    setup.unit.predict_spawns = 1, setup.link.delay_s = 0.1;
    begin_match(&setup, 1);
    game.on_tick = reuse_id_and_tick;
    OK(nr_server_start_recording(SERVER, NULL));
    game_run(5);
    play_servers_recording(0);
    show_seek(380);
    show_forget();
    for (int step = 0; step < 160; step++) show_step(0.25);
    CHECK(show_x(ROCKET) > 17 && show_x(ROCKET) <= 20);
    show_step(60);
    CHECK(isnan(show_x(ROCKET)) && show.heard_count % 2 == 0);
    for (int i = 0; i < show.heard_count; i++) CHECK_EQ(show.heard[i].event.kind, i % 2 ? NR_EVENT_DESPAWNED : NR_EVENT_SPAWNED);
}

static void a_level_comes_after_the_old_ones_messages_and_despawns(void) {
    Setup setup = game_setup();
    Tape of_client = {0};
    setup.client.loads_levels = 1;
    begin_match(&setup, 1);
    OK(nr_server_start_recording(SERVER, NULL));
    OK(nr_client_start_recording(CLIENT, NULL));
    game_run(1);
    game.on_tick = NULL;
    for (int i = 0; i < 3; i++) OK(nr_server_send_to_entity(SERVER, OTHER, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    OK(nr_server_begin_level(SERVER, 2));
    game_run(1);
    OK(nr_client_mark_ready(CLIENT));
    game_run(1);
    OK(nr_server_stop_recording(SERVER));
    OK(nr_client_stop_recording(CLIENT));
    tape_take_server(&tape, SERVER);
    tape_take_client(&of_client, CLIENT);
    for (int is_own = 0; is_own <= 1; is_own++) {
        show_start(is_own ? &of_client : &tape, game.match.manifest, &setup.client);
        OK(nr_client_watch_lifecycle(VIEWER, UNIT));
        show_follow(0);
        show_step(30);
        show_forget();
        while (show_count(NR_EVENT_LEVEL) == 0 && !show_stats().ended) show_step(1);
        CHECK(show.heard_count == 7 && show.heard[6].event.kind == NR_EVENT_LEVEL);
        for (int i = 0; i < 3; i++) CHECK_EQ(show.heard[i].event.kind, NR_EVENT_MESSAGE);
        for (int i = 3; i < 6; i++) CHECK_EQ(show.heard[i].event.departure, NR_DEPARTURE_CLEARED);
    }
    show_stop();
    tape_free(&of_client);
}

/* The player loads at once, so one long step passes both the change and the new body, which is drawn ahead. */
static void a_levels_spawns_come_after_it_at_any_speed(void) {
    Setup setup = game_setup();
    Tape of_client = {0};
    setup.client.loads_levels = 1, setup.link.delay_s = 0.01;
    begin_match(&setup, 1);
    OK(nr_server_start_recording(SERVER, NULL));
    OK(nr_client_start_recording(CLIENT, NULL));
    game_run(1);
    game.on_tick = NULL;
    OK(nr_server_begin_level(SERVER, 2));
    spawn(50, 0, unit_at(1));
    spawn(51, NR_NO_CLIENT, unit_at(2));
    for (int frame = 0; frame < 120; frame++, game_frame()) (void)nr_client_mark_ready(CLIENT);
    OK(nr_server_stop_recording(SERVER));
    OK(nr_client_stop_recording(CLIENT));
    tape_take_server(&tape, SERVER);
    tape_take_client(&of_client, CLIENT);
    for (int round = 0; round < 8; round++) {
        show_start(round % 2 ? &of_client : &tape, game.match.manifest, &setup.client);
        show_follow(0);
        show_step(30);
        show_forget();
        while (show_count(NR_EVENT_LEVEL) == 0 && !show_stats().ended) {
            OK(nr_client_step_recording(VIEWER, 1 + 11 * (round / 2)));
            show_run(0.02);
        }
        CHECK(show_count(NR_EVENT_LEVEL) == 1 && show_count(NR_EVENT_DESPAWNED) == 3 && show_count(NR_EVENT_SPAWNED) == 0);
        CHECK(show.heard[show.heard_count - 1].event.kind == NR_EVENT_LEVEL && isnan(show_x(50)) && isnan(show_x(51)));
        OK(nr_client_mark_ready(VIEWER));
        show_step(40);
        CHECK(show_count(NR_EVENT_SPAWNED) == 2 && show_x(50) == 1 && show_x(51) == 2);
    }
    show_stop();
    tape_free(&of_client);
}

static void count_entities(int *count) {
    *count += show_count(NR_EVENT_SPAWNED) - show_count(NR_EVENT_DESPAWNED);
    show_forget();
}

/* The player's own is gone at once, and its despawn waits for the playback moment. */
static void a_seek_spawns_only_what_is_drawn_and_says_that_it_is_a_repeat(void) {
    const Setup setup = game_setup();
    begin_match(&setup, 1);
    OK(nr_server_start_recording(SERVER, NULL));
    game.order.push = 6;
    game_run(1);
    game.on_tick = NULL;
    const int64_t died_at = game.tick;
    const double last_x = server_unit(OWN).position[0];
    OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    OK(nr_server_despawn(SERVER, OWN));
    game_run(1);
    play_servers_recording(0);
    for (int64_t tick = died_at; tick < died_at + 30; tick++) {
        int count = 0;
        show_start(&tape, game.match.manifest, NULL);
        OK(nr_client_follow(VIEWER, 0));
        show_seek((double)tick);
        CHECK(show.heard[1].event.kind == NR_EVENT_SPAWNED && show.heard[1].event.repeated);
        count_entities(&count);
        CHECK_EQ(count, isnan(show_x(OWN)) ? 2 : 3);
        CHECK(isnan(show_x(OWN)) || fabs(show_x(OWN) - last_x) < 0.5);
        show_step(40);
        count_entities(&count);
        CHECK_EQ(count, 2);
    }
}

static void a_message_that_waited_for_its_entity_waits_in_the_players_recording_too(void) {
    Setup setup = game_setup();
    setup.link.loss = 0.4, setup.client.max_delay_s = 0.06;
    begin_match(&setup, 1);
    OK(nr_client_start_recording(CLIENT, NULL));
    game_run(1);
    game.client_heard_count = 0;
    for (uint32_t id = ROCKET; id < ROCKET + 40; id++) {
        spawn(id, NR_NO_CLIENT, unit_at(0));
        game_frame();
        OK(nr_server_send_to_entity(SERVER, id, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
        game_run(0.2);
    }
    game_run(2);
    OK(nr_client_stop_recording(CLIENT));
    tape_take_client(&tape, CLIENT);
    show_start(&tape, game.match.manifest, NULL);
    while (!show_stats().ended) show_step(1);
    CHECK(show_count(NR_EVENT_MESSAGE) > 35);
    CHECK_EQ(show_count(NR_EVENT_MESSAGE), count_heard(game.client_heard, game.client_heard_count, NR_EVENT_MESSAGE));
}

static void a_player_who_has_left_hears_nothing(void) {
    const Setup setup = game_setup();
    begin_match(&setup, 2);
    OK(nr_server_start_recording(SERVER, NULL));
    for (int is_gone = 0; is_gone <= 1; is_gone++) {
        if (is_gone) OK(nr_server_disconnect(SERVER, 1));
        game_run(1);
        OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_RELIABLE, NULL, 0));
        game_run(1);
    }
    play_servers_recording(1);
    show_step(1000);
    CHECK_EQ(show_count(NR_EVENT_MESSAGE), 1);
}

static void a_hosts_own_recording_plays(void) {
    const Setup setup = game_setup();
    double worst[WATCHED + 1] = {0};
    show_stop();
    tape_free(&tape);
    game_start(&setup, 0);
    match_join(&game.match, NULL, NULL);
    OK(nr_client_start_recording(CLIENT, NULL));
    for (int frame = 0; frame < 10; frame++) game_host_frame();
    for (uint32_t id = OTHER; id <= OWN; id++) spawn(id, id == OWN ? 0 : NR_NO_CLIENT, unit_at(0));
    game.on_tick = tick;
    for (frame_count = 0; frame_count < FRAMES; frame_count++) {
        game.order.push = (float)(6 * sin(frame_count / 9.0));
        game_host_frame();
        frames[frame_count].playback = client_stats().playback_moment;
        for (uint32_t id = OTHER; id <= WATCHED; id++) frames[frame_count].x[id] = drawn_x(id);
    }
    OK(nr_client_stop_recording(CLIENT));
    tape_take_client(&tape, CLIENT);
    show_start(&tape, game.match.manifest, NULL);
    show_settle();
    compare(60, FRAMES - 30, worst);
    CHECK(worst[OTHER] <= 0.01 && worst[OWN] <= 0.01);
}

enum { CAR = 60 };

static Unit car;

static void drive(void) {
    unit_step(&car, &game.order);
    set_unit(CAR, car);
}

/* Its health tells one life from the next. */
static void spawn_car(float x) {
    car.position[0] = x, car.health++;
    spawn(CAR, NR_NO_CLIENT, car);
    OK(nr_server_set_mode(SERVER, 0, CAR, NR_MODE_PREDICTED));
}

static void drive_for(double seconds) {
    for (long left = lround(seconds * 60); left > 0; left--) game_frame(), drawn_x(CAR);
}

/* The car's steps are a round trip ahead of the news of it. It has one teleport, and stands only for a tick at that and at each
 * change back to interpolation, and as a life ends. */
static void check_the_cars_path(void) {
    Unit last = unit_at(0), drawn = last;
    int leaps = 0, stands = 0;
    while (!show_stats().ended) {
        show_forget();
        show_step(0.25);
        if (!MORE(nr_client_sample(VIEWER, UNIT, CAR, &drawn, sizeof drawn))) continue;
        const double pace = (drawn.position[0] - last.position[0]) / 0.025;
        const int goes_on = show_count(NR_EVENT_SPAWNED) == 0;
        CHECK_EQ(drawn.health, last.health + !goes_on);
        if (goes_on && pace > 3900) leaps++;
        else if (goes_on) CHECK_NEAR(pace, 1, 1.1);
        stands += goes_on && pace < 0.1 && drawn.position[0] < 130;
        last = drawn;
    }
    CHECK(leaps == 1 && stands <= 3 * 4 && last.health == 2);
}

static void a_predicted_entity_keeps_to_its_path_as_it_changes_mode_teleports_and_respawns(void) {
    const Setup setup = game_setup();
    for (int phase = 0; phase < 3; phase++) {
        Tape own = {0};
        begin_match(&setup, 1);
        OK(nr_server_start_recording(SERVER, NULL));
        OK(nr_client_start_recording(CLIENT, NULL));
        game.on_tick = NULL, game.order.push = 6;
        drive_for(1 + phase / 60.0);
        car = unit_at(0), car.velocity[0] = 6;
        spawn_car(0);
        game.on_tick = drive;
        for (int change = 0; change < 4; change++) {
            drive_for(change == 3 ? 0.3 : 1);
            OK(nr_server_set_mode(SERVER, 0, CAR, change % 2 ? NR_MODE_PREDICTED : NR_MODE_INTERPOLATED));
        }
        drive_for(1);
        car.position[0] += 100;
        OK(nr_server_teleport(SERVER, CAR, &car, sizeof car));
        drive_for(1);
        OK(nr_server_despawn(SERVER, CAR));
        spawn_car(500);
        drive_for(1);
        OK(nr_client_stop_recording(CLIENT));
        tape_take_client(&own, CLIENT);
        play_servers_recording(0);
        check_the_cars_path();
        show_start(&own, game.match.manifest, NULL);
        show_settle();
        check_the_cars_path();
        show_stop();
        tape_free(&own);
    }
}

enum { CHURNED = 6 };
static uint64_t churn_seed;

/* Ids are reused at once, by entities that the player predicts and by others, and messages come between. */
static void churn(void) {
    const uint32_t id = (uint32_t)(random_bits(&churn_seed) % (2 * CHURNED));
    const uint32_t owner = random_bits(&churn_seed) % 2 ? 0 : NR_NO_CLIENT;
    if (game.tick % 5 == 0) OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_RELIABLE, NULL, 0));
    if (id >= CHURNED) return;
    OK(nr_server_despawn(SERVER, id));
    spawn(id, owner, unit_at(0));
}

static void check_turns_across_outages(uint64_t seed) {
    const Setup setup = game_setup();
    const nr_recorder_config config = recorder_config(1);
    int is_spawned[CHURNED] = {0}, lives = 0;
    show_stop();
    tape_free(&tape);
    game_start(&setup, 1);
    for (uint32_t id = 0; id < CHURNED; id++) spawn(id, 0, unit_at(0));
    OK(nr_client_start_recording(CLIENT, &config));
    churn_seed = seed;
    game.on_tick = churn;
    game.on_step = step_all_units;
    for (int spell = 0; spell < 40; spell++) {
        game_set_loss(game.match.seats[0].down, spell % 2);
        game_run(1);
        tape_take_client(&tape, CLIENT);
    }
    OK(nr_client_stop_recording(CLIENT));
    tape_take_client(&tape, CLIENT);
    for (show_start(&tape, game.match.manifest, NULL); !show_stats().ended; show_forget()) {
        show_step(3);
        for (int i = 0; i < show.heard_count; i++) {
            const nr_event *event = &show.heard[i].event;
            if (event->kind != NR_EVENT_SPAWNED && event->kind != NR_EVENT_DESPAWNED) continue;
            CHECK_EQ(is_spawned[event->entity], event->kind == NR_EVENT_DESPAWNED);
            is_spawned[event->entity] ^= 1;
            lives += is_spawned[event->entity];
        }
    }
    CHECK(lives > 100);
}

static void each_ids_spawns_and_despawns_take_turns_across_outages(void) {
    for (uint64_t seed = 1; seed <= (brief() ? 1 : 8); seed++) check_turns_across_outages(seed);
}

int main(void) {
    RUN(each_ids_spawns_and_despawns_take_turns_across_outages);
    RUN(the_servers_recording_draws_each_mode_as_the_player_did);
    RUN(a_clip_draws_each_mode_as_the_player_did);
    RUN(a_clients_recording_has_what_loss_and_jitter_did_to_its_drawing);
    RUN(a_clients_snapshots_can_be_visited_one_by_one);
    RUN(a_player_is_shown_only_its_entities_fields_and_messages);
    RUN(a_predicted_spawn_leaves_the_muzzle_and_is_told_once);
    RUN(a_predicted_spawn_with_an_id_just_freed_spawns_and_despawns_in_turn);
    RUN(a_level_comes_after_the_old_ones_messages_and_despawns);
    RUN(a_levels_spawns_come_after_it_at_any_speed);
    RUN(a_seek_spawns_only_what_is_drawn_and_says_that_it_is_a_repeat);
    RUN(a_message_that_waited_for_its_entity_waits_in_the_players_recording_too);
    RUN(a_player_who_has_left_hears_nothing);
    RUN(a_hosts_own_recording_plays);
    RUN(a_predicted_entity_keeps_to_its_path_as_it_changes_mode_teleports_and_respawns);
    show_stop();
    tape_free(&tape);
    game_stop();
    return finish("world_following");
}
