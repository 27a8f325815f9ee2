/* A message to an entity reaches the life that it was sent to: live, in either recording, and in a clip. */
#include "support/tape.h"

enum { IDS = 256, SHOTS = 100, MESSAGES = 3 * SHOTS };

static Tape servers, clients, clip;
/* Each bullet is spoken to at its start, half way and at its end. The message's type is its life's number for its id. */
static struct {
    int reuses_ids, shots;
    uint32_t owner, lives[IDS];
    int64_t middle[IDS], end[IDS];
    uint64_t seed;
} range;

static void speak(uint32_t id) { OK(nr_server_send_to_entity(SERVER, id, 0, range.lives[id], NR_DELIVERY_RELIABLE, NULL, 0)); }

static void fire_and_fly(void) {
    for (uint32_t id = 0; id < IDS; id++) {
        if (game.tick == range.middle[id] || game.tick == range.end[id]) speak(id);
        if (game.tick == range.end[id]) OK(nr_server_despawn(SERVER, id));
    }
    if (game.tick % 2 || range.shots == SHOTS) return;
    uint32_t id = range.reuses_ids ? 0 : (uint32_t)range.shots;
    while (range.end[id] > game.tick) id++;
    const int ticks = 20 + range.shots * range.shots % 19;
    range.shots++, range.lives[id]++, range.middle[id] = game.tick + ticks / 2, range.end[id] = game.tick + ticks;
    spawn(id, range.owner, unit_at(0));
    speak(id);
}

static void play_match(const Setup *setup, int reuses_ids, uint32_t owner) {
    show_stop();
    tape_free(&servers), tape_free(&clients);
    memset(&range, 0, sizeof range);
    range.reuses_ids = reuses_ids, range.owner = owner;
    game_start(setup, 1);
    OK(nr_server_keep_clips(SERVER, 10));
    game_run(1);
    OK(nr_server_start_recording(SERVER, NULL));
    OK(nr_client_start_recording(CLIENT, NULL));
    game_run(1);
    game.on_tick = fire_and_fly;
    game_run(7);
    nr_clip_config config = clip_config();
    config.length_s = 8;
    tape_cut_clip(&clip, 0, &config);
    OK(nr_server_stop_recording(SERVER));
    OK(nr_client_stop_recording(CLIENT));
    tape_take_server(&servers, SERVER), tape_take_client(&clients, CLIENT);
}

/* If the player `foresees` despawns, messages may follow those. */
static void check_heard(const Heard *heard, int count, int foresees) {
    uint32_t lives[IDS] = {0};
    uint8_t is_alive[IDS] = {0};
    for (const Heard *each = heard; each < heard + count; each++) {
        const nr_event *event = &each->event;
        if (event->kind == NR_EVENT_SPAWNED) lives[event->entity]++, is_alive[event->entity] = 1;
        if (event->kind == NR_EVENT_DESPAWNED) is_alive[event->entity] = 0;
        if (event->kind != NR_EVENT_MESSAGE) continue;
        CHECK(foresees || is_alive[event->entity]);
        CHECK_EQ(event->message_type, lives[event->entity]);
    }
    CHECK_EQ(count_heard(heard, count, NR_EVENT_MESSAGE), MESSAGES);
}

static void check_played(const Tape *tape, uint32_t followed, int foresees) {
    show_start(tape, game.match.manifest, NULL);
    show_follow(followed);
    while (!show_stats().ended) show_step(1);
    check_heard(show.heard, show.heard_count, foresees);
}

static void check_every_audience(int foresees) {
    check_heard(game.client_heard, game.client_heard_count, 0);
    check_played(&servers, NR_NO_CLIENT, 0);
    check_played(&servers, 0, foresees);
    check_played(&clients, 0, foresees);
    check_played(&clip, 0, foresees);
}

static void ids_may_be_reused_in_any_mode(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode++) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode;
        play_match(&setup, 1, NR_NO_CLIENT);
        check_every_audience(0);
    }
}

static void a_lost_packet_costs_no_message(void) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        Setup setup = game_setup();
        setup.link.delay_s = 0.05, setup.link.loss = seed % 2 ? 0.2 : 0.01, setup.link.seed = seed;
        play_match(&setup, 0, NR_NO_CLIENT);
        check_every_audience(0);
    }
}

static void a_despawn_that_a_followed_player_foresees_costs_no_message(void) {
    Setup setup = game_setup();
    setup.unit.predict_spawns = 1;
    play_match(&setup, 0, 0);
    check_every_audience(1);
}

static int messages_heard(void) { return count_heard(game.client_heard, game.client_heard_count, NR_EVENT_MESSAGE); }

/* Runs on, and checks how many messages are given: live, and from the client's recording. */
static void check_messages_within(double seconds, int count) {
    game_run(seconds);
    CHECK_EQ(messages_heard(), count);
    OK(nr_client_stop_recording(CLIENT));
    show_stop();
    tape_free(&clients);
    tape_take_client(&clients, CLIENT);
    show_start(&clients, game.match.manifest, NULL);
    while (!show_stats().ended) show_step(1);
    CHECK_EQ(count_heard(show.heard, show.heard_count, NR_EVENT_MESSAGE), count);
}

/* One id has a new life in every snapshot, and bystanders are greeted as they spawn. */
static void churn_beside_bystanders(void) {
    if (game.tick % 3 == 0) OK(nr_server_despawn(SERVER, 0)), spawn(0, NR_NO_CLIENT, unit_at(0));
    if (game.tick % 4 || range.shots == SHOTS) return;
    spawn((uint32_t)++range.shots, NR_NO_CLIENT, unit_at(0));
    speak((uint32_t)range.shots);
}

static void an_id_that_is_reused_costs_no_other_entity_a_message(void) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        Setup setup = game_setup();
        setup.unit.other_mode = NR_MODE_RECKONED, setup.link.loss = 0.02, setup.link.seed = seed;
        memset(&range, 0, sizeof range);
        game_start(&setup, 1);
        spawn(0, NR_NO_CLIENT, unit_at(0));
        OK(nr_client_start_recording(CLIENT, NULL));
        game_run(1);
        game.on_tick = churn_beside_bystanders;
        check_messages_within(8, SHOTS);
    }
}

/* The despawn is lost with the message, so the client first hears of it from the next life's spawn. */
static void a_last_message_is_given_though_an_interpolated_id_is_reused(void) {
    const Setup setup = game_setup();
    for (int phase = 0; phase < 3; phase++) {
        game_start(&setup, 1);
        spawn(0, NR_NO_CLIENT, unit_at(0));
        for (int frame = 0; frame < 60 + phase; frame++) game_frame();
        speak(0);
        OK(nr_server_despawn(SERVER, 0));
        game_set_loss(game.match.seats[0].down, 1);
        game_frame();
        game_set_loss(game.match.seats[0].down, 0);
        spawn(0, NR_NO_CLIENT, unit_at(0));
        game_run(1);
        CHECK_EQ(messages_heard(), 1);
    }
}

/* Spawns do not usually wait for a backlog of messages. */
static void reused_ids_wait_for_their_last_messages_in_a_backlog(void) {
    static const uint8_t chatter[500];
    Setup setup = game_setup();
    setup.server.bytes_per_second = 16000;
    game_start(&setup, 1);
    for (uint32_t id = 0; id < 2; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    game_run(1);
    for (int count = 0; count < 10; count++) {
        OK(nr_server_send_message(SERVER, 0, 0, NR_DELIVERY_RELIABLE, chatter, sizeof chatter));
    }
    for (uint32_t id = 0; id < 2; id++) {
        speak(id);
        OK(nr_server_despawn(SERVER, id));
        spawn(id, NR_NO_CLIENT, unit_at(0));
        speak(id);
    }
    game_run(2);
    CHECK_EQ(messages_heard(), 14);
}

static void reuse_an_id_among_bullets(void) {
    if (game.tick % 12 == 0) speak(0), OK(nr_server_despawn(SERVER, 0)), spawn(0, NR_NO_CLIENT, unit_at(0));
    if (game.tick % 6 || range.shots == SHOTS) return;
    range.middle[++range.shots] = game.tick;
    spawn((uint32_t)range.shots, NR_NO_CLIENT, unit_at(0));
}

static void other_spawns_do_not_wait_with_it(void) {
    static const uint8_t chatter[800];
    Setup setup = game_setup();
    setup.server.bytes_per_second = 16000;
    memset(&range, 0, sizeof range);
    game_start(&setup, 1);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    game_run(1);
    for (int count = 0; count < 60; count++) {
        OK(nr_server_send_on_channel(SERVER, 0, 1, 0, NR_DELIVERY_RELIABLE, chatter, sizeof chatter));
    }
    game.on_tick = reuse_an_id_among_bullets;
    for (int frame = 0; frame < 180; frame++, game_frame()) {
        for (int id = 1; id <= range.shots; id++) CHECK(game.tick < range.middle[id] + 15 || drawn_x((uint32_t)id) == 0);
    }
    CHECK(range.shots >= 29 && connection_stats(0).waiting_messages > 0);
}

/* Each life is spoken to as it spawns, by its number, and has that as its health. Some last for one tick. */
static void churn_a_pool(void) {
    for (uint32_t id = 0; id < 24; id++) {
        if (game.tick < range.end[id]) continue;
        Unit unit = unit_at((float)(random_bits(&range.seed) % 1000));
        if (range.lives[id]) OK(nr_server_despawn(SERVER, id));
        unit.health = (int32_t)++range.lives[id], range.end[id] = game.tick + 1 + random_bits(&range.seed) % 40;
        spawn(id, NR_NO_CLIENT, unit);
        speak(id);
    }
}

static void lives_keep_their_order_and_their_messages_when_bytes_are_short(void) {
    for (uint64_t seed = 1; seed <= (brief() ? 2u : 30u); seed++) {
        Setup setup = game_setup();
        uint32_t lives[IDS] = {0};
        setup.server.bytes_per_second = 4000, setup.link.delay_s = 0.075, setup.link.loss = 0.05, setup.link.seed = seed;
        memset(&range, 0, sizeof range);
        game_start(&setup, 1);
        OK(nr_client_watch_lifecycle(CLIENT, UNIT));
        game.on_tick = churn_a_pool, range.seed = seed;
        for (int second = 0; second < 30; second++, game.client_heard_count = 0) {
            game_run(1);
            for (const Heard *each = game.client_heard; each < game.client_heard + game.client_heard_count; each++) {
                Unit unit;
                memcpy(&unit, each->bytes, sizeof unit);
                if (each->event.kind == NR_EVENT_MESSAGE) CHECK_EQ(each->event.message_type, lives[each->event.entity]);
                if (each->event.kind != NR_EVENT_SPAWNED) continue;
                CHECK((uint32_t)unit.health > lives[each->event.entity]);
                lives[each->event.entity] = (uint32_t)unit.health;
            }
        }
        CHECK(lives[0] > 20);
    }
}

enum { MAP = MARKER + 1, MAPS = 4 };
static struct Map {
    uint32_t length;
    uint8_t tiles[8000];
} map;

/* The maps' parcels take about 2 s together. */
static void start_with_maps(int clients) {
    const Setup setup = game_setup();
    const nr_field tiles = {NR_LIST(struct Map, tiles, length, NR_KIND_U8)};
    const nr_manifest manifest = game_manifest(&setup);
    nr_schema schema;
    OK(nr_schema_create("Map", sizeof map, &tiles, 1, &schema));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, &setup, clients);
    if (clients > 0) OK(nr_client_start_recording(CLIENT, NULL));
    game_run(1);
    uint64_t seed = 1;
    for (map.length = 0; map.length < sizeof map.tiles;) map.tiles[map.length++] = (uint8_t)random_bits(&seed);
    for (uint32_t id = 0; id < MAPS; id++) OK(nr_server_spawn(SERVER, MAP, id, NR_NO_CLIENT, &map, sizeof map));
}

/* They are there for `unseen_s` before the client may see them. */
static void greet_maps(double unseen_s) {
    start_with_maps(1);
    for (uint32_t id = 0; id < MAPS && unseen_s > 0; id++) OK(nr_server_set_visibility(SERVER, 0, id, NR_VISIBILITY_NEVER));
    game_run(unseen_s);
    for (uint32_t id = 0; id < MAPS; id++) {
        if (unseen_s > 0) OK(nr_server_set_visibility(SERVER, 0, id, NR_VISIBILITY_ALWAYS));
        speak(id);
    }
}

static void a_message_waits_for_its_entitys_parcel(void) {
    for (int unseen_s = 0; unseen_s < 2; unseen_s++) {
        greet_maps(unseen_s);
        check_messages_within(4, MAPS);
    }
}

static void greet_a_newcomer(void) {
    if (count_heard(game.server_heard, game.server_heard_count, NR_EVENT_CONNECTED) == 0) return;
    for (uint32_t id = 0; id < MAPS; id++) speak(id);
    game.on_tick = NULL;
}

static void so_does_one_from_before_a_clients_first_snapshot(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 6; round++) {
        start_with_maps(0);
        game_run(1 + round / 60.0);
        /* At the lower rate, the first snapshot is of a later tick than the messages. */
        if (round >= 3) game.origin = game_now(), game.frame = 0, game.frame_rate = 20;
        game.on_tick = greet_a_newcomer;
        match_join(&game.match, &setup.client, &setup.link);
        game_run(5);
        CHECK_EQ(messages_heard(), MAPS);
    }
}

/* The last message would otherwise wait for the maps, which spawned before it. */
static void another_entitys_parcel_costs_a_reused_id_no_message(void) {
    start_with_maps(1);
    spawn(MAPS, NR_NO_CLIENT, unit_at(0));
    game_run(0.2);
    speak(MAPS);
    OK(nr_server_despawn(SERVER, MAPS));
    game_run(0.05);
    spawn(MAPS, NR_NO_CLIENT, unit_at(0));
    check_messages_within(4, 1);
}

static void a_parcel_that_is_given_up_holds_no_message_back(void) {
    greet_maps(0);
    OK(nr_server_send_message(SERVER, 0, 0, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(0.2);
    for (uint32_t id = 0; id < MAPS; id++) OK(nr_server_despawn(SERVER, id));
    game_run(1);
    CHECK_EQ(messages_heard(), 1);
    CHECK_EQ(client_stats().dropped_events, MAPS);
}

static int messages_played(const Tape *tape, uint32_t followed) {
    show_start(tape, game.match.manifest, NULL);
    show_follow(followed);
    while (!show_stats().ended) show_step(1);
    for (const Heard *each = show.heard; each < show.heard + show.heard_count; each++) {
        CHECK(each->event.kind != NR_EVENT_MESSAGE || (each->event.has_entity && each->event.entity == 1));
    }
    return show_count(NR_EVENT_MESSAGE);
}

static void a_message_to_a_replica_is_for_one_client_who_sees_it(void) {
    Setup setup = game_setup();
    setup.link.loss = 0.2;
    show_stop();
    tape_free(&servers);
    game_start(&setup, 2);
    OK(nr_server_keep_clips(SERVER, 10));
    OK(nr_server_start_recording(SERVER, NULL));
    game_run(1);
    for (uint32_t id = 1; id <= 2; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    OK(nr_server_set_visibility(SERVER, 0, 2, NR_VISIBILITY_NEVER));
    const uint32_t sent[][2] = {{0, 1}, {0, 2}, {1, 1}, {1, 1}};
    for (size_t i = 0; i < COUNT(sent); i++) OK(nr_server_send_to_replica(SERVER, sent[i][0], sent[i][1], 0, 5, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(2);
    CHECK_EQ(messages_heard(), 1);
    const nr_event *event = &game.client_heard[game.client_heard_count - 1].event;
    CHECK(event->kind == NR_EVENT_MESSAGE && event->has_entity && event->entity == 1);

    nr_clip_config config = clip_config();
    config.length_s = 3;
    tape_cut_clip(&clip, 0, &config);
    CHECK_EQ(messages_played(&clip, 0), 0);
    show_stop();
    config.reveal = NR_REVEAL_OWNER;
    tape_cut_clip(&clip, 0, &config);
    CHECK_EQ(messages_played(&clip, 0), 1);
    OK(nr_server_stop_recording(SERVER));
    tape_take_server(&servers, SERVER);
    CHECK(messages_played(&servers, 0) == 1 && messages_played(&servers, 1) == 2 && messages_played(&servers, NR_NO_CLIENT) == 0);
}

static void it_is_refused_as_one_to_an_entity_is(void) {
    static const uint8_t large[MATCH_MTU];
    Setup setup = game_setup();
    setup.client.max_message_bytes = 2 * sizeof large;
    game_start(&setup, 1);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    CHECK_STATUS(nr_server_send_to_replica(SERVER, 9, 1, 0, 5, NR_DELIVERY_RELIABLE, NULL, 0), NR_ERROR_NOT_FOUND);
    CHECK_STATUS(nr_server_send_to_replica(SERVER, 0, 9, 0, 5, NR_DELIVERY_RELIABLE, NULL, 0), NR_ERROR_NOT_FOUND);
    CHECK_STATUS(nr_server_send_to_replica(SERVER, 0, 1, 0, 5, NR_DELIVERY_CAUGHT_UP, NULL, 0), NR_ERROR_INVALID_ARGUMENT);
    CHECK_STATUS(nr_server_send_to_replica(SERVER, 0, 1, 0, 5, NR_DELIVERY_RELIABLE, large, sizeof large), NR_ERROR_LIMIT);
    game_run(1);
    CHECK_EQ(messages_heard(), 0);
}

int main(void) {
    RUN(ids_may_be_reused_in_any_mode);
    RUN(a_lost_packet_costs_no_message);
    RUN(a_despawn_that_a_followed_player_foresees_costs_no_message);
    RUN(an_id_that_is_reused_costs_no_other_entity_a_message);
    RUN(a_last_message_is_given_though_an_interpolated_id_is_reused);
    RUN(reused_ids_wait_for_their_last_messages_in_a_backlog);
    RUN(other_spawns_do_not_wait_with_it);
    RUN(lives_keep_their_order_and_their_messages_when_bytes_are_short);
    RUN(a_message_waits_for_its_entitys_parcel);
    RUN(so_does_one_from_before_a_clients_first_snapshot);
    RUN(another_entitys_parcel_costs_a_reused_id_no_message);
    RUN(a_parcel_that_is_given_up_holds_no_message_back);
    RUN(a_message_to_a_replica_is_for_one_client_who_sees_it);
    RUN(it_is_refused_as_one_to_an_entity_is);
    show_stop();
    tape_free(&servers), tape_free(&clients), tape_free(&clip);
    game_stop();
    return finish("world_addressees");
}
