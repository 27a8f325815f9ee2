/* The order of a client's events, and how they line up with its drawing. */
#include "support/swarm.h"

enum { MOST_IDS = 40000, NONE = -1 };

/* What client 0's game knows, from its events alone. */
static struct {
    uint8_t is_alive[MOST_IDS];
    int alive, spawns, despawns, messages;
    /* Where each Unit was first drawn. */
    float first_x[MOST_IDS];
    uint8_t was_drawn[MOST_IDS];
    void (*on_event)(const nr_event *event);
} known;

static void take_events(void) {
    uint8_t bytes[MATCH_MTU];
    for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));) {
        const int is_spawn = event.kind == NR_EVENT_SPAWNED, is_despawn = event.kind == NR_EVENT_DESPAWNED;
        if (is_spawn || is_despawn) {
            CHECK_EQ(known.is_alive[event.entity], is_despawn);
            known.is_alive[event.entity] = (uint8_t)is_spawn;
        }
        known.alive += is_spawn - is_despawn, known.spawns += is_spawn, known.despawns += is_despawn;
        known.messages += event.kind == NR_EVENT_MESSAGE;
        if (event.has_entity) CHECK(known.is_alive[event.entity]);
        if (known.on_event) known.on_event(&event);
    }
}

/* Runs frames as a game does, and checks in each that whatever is drawn is alive. */
static void run(double seconds) {
    static uint32_t ids[4096];
    static Unit units[COUNT(ids)];
    for (long frames = lround(seconds * 60); frames > 0; frames--) {
        size_t count;
        game.frame++;
        game_server_frame();
        for (uint32_t i = 0; i < game.match.seat_count; i++) game_client_steps(&game.match.seats[i]);
        take_events();
        OK(nr_client_sample_all(CLIENT, UNIT, ids, units, sizeof *units, COUNT(units), &count));
        for (size_t i = 0; i < count; i++) {
            CHECK(known.is_alive[ids[i]]);
            if (!known.was_drawn[ids[i]]) known.first_x[ids[i]] = units[i].position[0];
            known.was_drawn[ids[i]] = 1;
        }
    }
}

static void start(const Setup *setup, int clients) {
    memset(&known, 0, sizeof known);
    game_start(setup, clients);
}

static Setup lossy_setup(double loss) {
    Setup setup = game_setup();
    setup.link.loss = loss, setup.link.jitter_s = loss / 10;
    return setup;
}

static void say(uint32_t message_type, uint32_t delivery) { OK(nr_server_send_message(SERVER, 0, message_type, delivery, NULL, 0)); }

/* In every seventh tick, a bullet leaves x = 0. Each lives for `life_ticks`. */
static struct {
    int64_t first_tick, life_ticks;
    uint32_t count;
} gun;

static void fire_and_fly(void) {
    for (uint32_t id = 0; id < gun.count; id++) {
        const int64_t age = game.tick - gun.first_tick - 7 * id;
        Unit bullet = unit_at((float)age * 50 / 60);
        bullet.velocity[0] = 50;
        if (age == 0) spawn(id, NR_NO_CLIENT, bullet);
        if (age > 0 && age < gun.life_ticks) set_unit(id, bullet);
        if (age == gun.life_ticks) OK(nr_server_despawn(SERVER, id));
    }
}

static void fire_bullets(double loss, int64_t life_ticks) {
    const Setup setup = lossy_setup(loss);
    start(&setup, 1);
    gun.first_tick = game.tick + 1, gun.life_ticks = life_ticks, gun.count = 30;
    game.on_tick = fire_and_fly;
    run(6);
}

static void a_bullet_is_first_drawn_within_a_frame_of_the_muzzle(void) {
    fire_bullets(0, 30);
    for (uint32_t id = 0; id < gun.count; id++) CHECK(known.was_drawn[id] && known.first_x[id] <= 50.0 / 60 * 1.02);
}

static void a_life_between_two_snapshots_is_seen(void) {
    for (int64_t life_ticks = 0; life_ticks <= 2; life_ticks++) {
        for (int is_lossy = 0; is_lossy < 2; is_lossy++) {
            fire_bullets(0.2 * is_lossy, life_ticks);
            CHECK_EQ(known.spawns, gun.count);
            CHECK_EQ(known.despawns, gun.count);
            for (uint32_t id = 0; id < gun.count && life_ticks == 2 && !is_lossy; id++) CHECK(known.was_drawn[id]);
        }
    }
}

/* A random run of spawns, despawns and messages, and how many of those the client has heard. */
static struct {
    struct {
        uint32_t kind, number;
    } made[4000];
    uint32_t count, heard, next_id, oldest_id;
    uint64_t seed;
} script;

static void make_something_happen(void) {
    for (int i = 0; i < 3 && script.count < COUNT(script.made); i++) {
        script.seed = script.seed * 6364136223846793005u + 1442695040888963407u;
        const uint32_t choice = (uint32_t)(script.seed >> 60);
        uint32_t kind = NR_EVENT_MESSAGE, number = script.count;
        if (choice < 3) {
            kind = NR_EVENT_SPAWNED, number = script.next_id++;
            spawn(number, NR_NO_CLIENT, unit_at(0));
        } else if (choice < 6 && script.oldest_id < script.next_id) {
            kind = NR_EVENT_DESPAWNED, number = script.oldest_id++;
            OK(nr_server_despawn(SERVER, number));
        } else if (choice < 9) {
            say(number, NR_DELIVERY_RELIABLE);
        } else {
            continue;
        }
        script.made[script.count].kind = kind, script.made[script.count++].number = number;
    }
}

static void check_against_script(const nr_event *event) {
    CHECK_EQ(event->kind, script.made[script.heard].kind);
    CHECK_EQ(event->kind == NR_EVENT_MESSAGE ? event->message_type : event->entity, script.made[script.heard].number);
    script.heard++;
}

static void events_come_in_the_order_in_which_they_were_made(void) {
    for (int run_index = 0; run_index < 6; run_index++) {
        Setup setup = lossy_setup(0.05 * (run_index % 3));
        setup.client.snapshot_rate = run_index < 3 ? 20 : 10;
        memset(&script, 0, sizeof script);
        script.seed = (uint64_t)run_index;
        start(&setup, 1);
        game.on_tick = make_something_happen, known.on_event = check_against_script;
        run(brief() ? 2 : 10);
        game.on_tick = NULL;
        run(2);
        CHECK(script.count > 100);
        CHECK_EQ(script.heard, script.count);
    }
}

static void check_message_comes_before_despawn(const nr_event *event) {
    if (event->kind == NR_EVENT_DESPAWNED) CHECK_EQ(known.messages, known.despawns);
}

static void an_entity_in_the_present_vanishes_at_once_and_its_event_follows_earlier_messages(void) {
    for (uint32_t mode = NR_MODE_PREDICTED; mode <= NR_MODE_RECKONED; mode++) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode, setup.client.min_delay_s = 0.3;
        start(&setup, 1);
        known.on_event = check_message_comes_before_despawn;
        spawn(1, NR_NO_CLIENT, unit_at(0));
        run(0.15);
        CHECK_EQ(known.spawns, 1);
        run(1);
        say(1, NR_DELIVERY_RELIABLE);
        OK(nr_server_despawn(SERVER, 1));
        run(0.15);
        CHECK(isnan(drawn_x(1)));
        run(1);
        CHECK_EQ(known.despawns, 1);
    }
}

static uint32_t next_id;

static void churn(void) {
    static uint64_t seed = 1;
    for (int i = 0; i < 25; i++, next_id++) {
        spawn(next_id, NR_NO_CLIENT, random_unit_state(&seed));
        if (next_id >= 1500) OK(nr_server_despawn(SERVER, next_id - 1500));
    }
    for (uint32_t id = next_id > 1500 ? next_id - 1500 : 0; id < next_id; id += 3) set_unit(id, random_unit_state(&seed));
    if (game.tick % 60 == 0) say(1, NR_DELIVERY_RELIABLE);
}

static void when_bytes_are_short_lives_stay_whole_and_messages_still_come(void) {
    Setup setup = lossy_setup(0.05);
    setup.server.bytes_per_second = 16000;
    start(&setup, 1);
    next_id = 0, game.on_tick = churn;
    run(8);
    CHECK(known.spawns > 1000 && known.spawns < (int)next_id - 1500);
    CHECK_AT_MOST(7, known.messages);
    game.on_tick = NULL;
    for (uint32_t id = next_id - 1500; id < next_id; id++) OK(nr_server_despawn(SERVER, id));
    run(4);
    CHECK_EQ(known.alive, 0);
}

static int alive_at_message;

static void note_alive_at_message(const nr_event *event) {
    if (event->kind == NR_EVENT_MESSAGE && event->message_type == 1) alive_at_message = known.alive;
    /* The second waits behind the first. */
    if (event->kind == NR_EVENT_MESSAGE) CHECK_EQ(event->message_type, known.messages);
}

static void spawn_props(uint32_t first, uint32_t count) {
    uint64_t seed = 1;
    for (uint32_t id = first; id < first + count; id++) spawn(id, NR_NO_CLIENT, random_unit_state(&seed));
}

static void a_message_follows_a_mass_despawn(void) {
    const Setup setup = game_setup();
    start(&setup, 1);
    spawn_props(0, 2000);
    run(4);
    CHECK_EQ(known.alive, 2000);
    for (uint32_t id = 0; id < 2000; id++) OK(nr_server_despawn(SERVER, id));
    say(1, NR_DELIVERY_RELIABLE);
    alive_at_message = NONE, known.on_event = note_alive_at_message;
    run(2);
    CHECK_EQ(alive_at_message, 0);
}

/* The new level takes several seconds to send, which is longer than a plain message waits. */
static void a_message_can_wait_until_the_world_has_caught_up(void) {
    for (int run_index = 0; run_index < 4; run_index++) {
        const int waits = run_index % 2;
        Setup setup = lossy_setup(run_index < 2 ? 0 : 0.1);
        setup.server.bytes_per_second = 12000;
        start(&setup, 1);
        spawn_props(0, 300);
        run(3);
        for (uint32_t id = 0; id < 300; id++) OK(nr_server_despawn(SERVER, id));
        spawn_props(1000, 1500);
        say(1, waits ? NR_DELIVERY_CAUGHT_UP : NR_DELIVERY_RELIABLE);
        say(2, NR_DELIVERY_RELIABLE);
        alive_at_message = NONE, known.on_event = note_alive_at_message;
        run(waits ? 15 : 1.2);
        CHECK_EQ(known.messages, 2);
        CHECK_EQ(alive_at_message == 1500, waits);
    }
}

static void a_world_that_never_rests_still_catches_up(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 4000;
    start(&setup, 1);
    swarm_spawn(200);
    say(1, NR_DELIVERY_CAUGHT_UP);
    alive_at_message = NONE, known.on_event = note_alive_at_message;
    run(8);
    CHECK_EQ(alive_at_message, 200);
}

static int32_t say_to(uint32_t id, uint32_t delivery) { return nr_server_send_to_entity(SERVER, id, 2, id, delivery, NULL, 0); }

static void check_addressee(const nr_event *event) {
    if (event->kind == NR_EVENT_MESSAGE) CHECK(event->has_entity && event->entity == event->message_type && event->channel == 2);
}

static void a_message_to_an_entity_comes_within_its_life(void) {
    for (int is_lossy = 0; is_lossy < 2; is_lossy++) {
        const Setup setup = lossy_setup(0.15 * is_lossy);
        start(&setup, 1);
        known.on_event = check_addressee;
        for (uint32_t id = 0; id < 40; id++) {
            spawn(id, NR_NO_CLIENT, unit_at(0));
            OK(say_to(id, NR_DELIVERY_RELIABLE));
            run((id % 8) / 60.0);
            OK(say_to(id, NR_DELIVERY_RELIABLE));
            OK(nr_server_despawn(SERVER, id));
            run(0.05);
        }
        run(2);
        CHECK_EQ(known.messages, 80);
    }
}

static void check_that_the_message_is_the_drawn_lifes(const nr_event *event) {
    if (event->kind == NR_EVENT_MESSAGE) CHECK_EQ(event->message_type == 77, drawn_x(1) == 5);
}

static void a_message_to_an_entity_reaches_only_those_who_see_it(void) {
    const Setup setup = game_setup();
    const double center[3] = {0};
    start(&setup, 1);
    OK(nr_server_set_view(SERVER, 0, center, 10));
    spawn(1, NR_NO_CLIENT, unit_at(0));
    spawn(2, NR_NO_CLIENT, unit_at(100));
    spawn(3, NR_NO_CLIENT, unit_at(0));
    OK(nr_server_set_visibility(SERVER, 0, 3, NR_VISIBILITY_NEVER));
    for (int round = 1; round <= 2; round++) {
        for (uint32_t id = 1; id <= 3; id++) OK(say_to(id, round == 1 ? NR_DELIVERY_RELIABLE : NR_DELIVERY_UNRELIABLE));
        run(2);
        CHECK_EQ(known.messages, round);
    }
    /* The client counts what it is sent and cannot give. */
    CHECK_EQ(client_stats().dropped_events, 0);
}

static void check_that_both_have_spawned(const nr_event *event) {
    if (event->kind == NR_EVENT_MESSAGE) CHECK_EQ(known.spawns, 2);
}

static void a_spawn_passes_the_messages_that_wait_for_an_entity_to_come_into_view(void) {
    const Setup setup = game_setup();
    start(&setup, 1);
    OK(nr_server_set_view(SERVER, 0, (const double[3]){0}, 10));
    spawn(1, NR_NO_CLIENT, unit_at(100));
    run(0.5);
    while (game.tick % 3) run(1 / 60.0);
    set_unit(1, unit_at(0));
    OK(say_to(1, NR_DELIVERY_RELIABLE));
    say(7, NR_DELIVERY_RELIABLE);
    run(1 / 60.0);
    spawn(2, NR_NO_CLIENT, unit_at(0));
    known.on_event = check_that_both_have_spawned;
    run(1);
    CHECK_EQ(known.messages, 2);
}

static void check_despawns_before_message(const nr_event *event) {
    if (event->kind == NR_EVENT_MESSAGE) CHECK_EQ(known.despawns, event->message_type);
}

/* Entity 1 is in view only while it is spoken to, so that message waits in vain. */
static void despawns_that_wait_behind_a_message_keep_their_places(void) {
    const Setup setup = game_setup();
    start(&setup, 1);
    OK(nr_server_set_view(SERVER, 0, (const double[3]){0}, 10));
    spawn(1, NR_NO_CLIENT, unit_at(100));
    for (uint32_t id = 11; id <= 13; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    run(0.5);
    set_unit(1, unit_at(0));
    OK(say_to(1, NR_DELIVERY_RELIABLE));
    set_unit(1, unit_at(100));
    known.on_event = check_despawns_before_message;
    for (uint32_t count = 1; count <= 3; count++) {
        run(0.05);
        OK(nr_server_despawn(SERVER, 10 + count));
        say(count, NR_DELIVERY_RELIABLE);
    }
    run(2);
    CHECK_EQ(known.messages, 3);
    CHECK_EQ(client_stats().dropped_events, 1);
}

/* The first life is in view for a moment, which may or may not have a snapshot in it, and that is lost. */
static void a_message_to_a_life_that_never_came_is_not_given_to_the_next(void) {
    const Setup setup = game_setup();
    for (int round = 0; round < 12; round++) {
        start(&setup, 1);
        OK(nr_server_set_view(SERVER, 0, (const double[3]){0}, 10));
        spawn(1, NR_NO_CLIENT, unit_at(100));
        run(0.5 + round % 3 / 60.0);
        game_set_loss(game.match.seats[0].down, 1);
        set_unit(1, unit_at(0));
        OK(say_to(1, NR_DELIVERY_RELIABLE));
        run(round / 3 % 2 * 3 / 60.0);
        set_unit(1, unit_at(100));
        run(round / 6 * 3 / 60.0);
        OK(nr_server_despawn(SERVER, 1));
        spawn(1, NR_NO_CLIENT, unit_at(100));
        run(0.1);
        set_unit(1, unit_at(5));
        game_set_loss(game.match.seats[0].down, 0);
        OK(nr_server_send_to_entity(SERVER, 1, 3, 77, NR_DELIVERY_RELIABLE, NULL, 0));
        known.on_event = check_that_the_message_is_the_drawn_lifes;
        run(2);
        CHECK(known.is_alive[1] && known.messages >= 1);
    }
}

static void expect_no_drops(int messages) {
    CHECK_EQ(known.messages, messages);
    CHECK_EQ(client_stats().dropped_events, 0);
}

static void explode_bullets(void) {
    for (int i = 0; i < 10; i++, next_id++) {
        spawn(next_id, NR_NO_CLIENT, unit_at(0));
        if (next_id < 200) continue;
        OK(say_to(next_id - 200, NR_DELIVERY_RELIABLE));
        OK(nr_server_despawn(SERVER, next_id - 200));
    }
}

static void a_despawn_waits_for_the_message_to_its_entity_behind_a_backlog(void) {
    Setup setup = game_setup();
    setup.link.delay_s = 0.15;
    start(&setup, 1);
    next_id = 0, game.on_tick = explode_bullets;
    run(5);
    game.on_tick = NULL;
    run(3);
    expect_no_drops((int)next_id - 200);

    start(&setup, 1);
    spawn_props(0, 1000);
    run(4);
    for (uint32_t id = 0; id < 1000; id++) {
        OK(say_to(id, NR_DELIVERY_RELIABLE));
        OK(nr_server_despawn(SERVER, id));
    }
    run(4);
    expect_no_drops(1000);
    CHECK_EQ(known.alive, 0);
}

static void a_player_that_respawns_under_its_id_hears_its_last_message_first(void) {
    for (int gap_ticks = 0; gap_ticks < 3; gap_ticks++) {
        const Setup setup = game_setup();
        start(&setup, 1);
        known.on_event = check_message_comes_before_despawn;
        spawn(1, 0, unit_at(0));
        for (int life = 0; life < 3; life++) {
            run(1 + 1.0 / 60);
            OK(say_to(1, NR_DELIVERY_RELIABLE));
            OK(nr_server_despawn(SERVER, 1));
            run(gap_ticks / 60.0);
            spawn(1, 0, unit_at(0));
        }
        run(1);
        expect_no_drops(3);
    }
}

/* A packet has its records by slot, so the end of an id's life may stand ahead of an earlier spawn. */
static void bullets_in_the_present_get_their_messages_while_ids_are_reused(void) {
    for (uint32_t mode = NR_MODE_PREDICTED; mode <= NR_MODE_RECKONED; mode++) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode;
        start(&setup, 1);
        for (uint32_t shot = 0; shot < 300; shot++) {
            const uint32_t id = shot * 7 % 20;
            if (shot >= 20) OK(nr_server_despawn(SERVER, id));
            spawn(id, NR_NO_CLIENT, unit_at(0));
            OK(say_to(id, NR_DELIVERY_RELIABLE));
            run(1 / 60.0);
        }
        run(1);
        expect_no_drops(300);
    }
}

/* Each life has a place of its own, and takes the lowest id that is free. */
static void no_life_is_told_twice_while_bytes_are_short_and_ids_are_reused(void) {
    static uint8_t was_told[MOST_IDS];
    int ends[32] = {0}, lives = 0, told = 0;
    Unit states[MATCH_MTU / sizeof(Unit) + 1];
    Setup setup = lossy_setup(0.1);
    setup.link.delay_s = 0.15, setup.server.bytes_per_second = 1500;
    start(&setup, 1);
    OK(nr_client_watch_lifecycle(CLIENT, UNIT));
    for (int frame = 1; frame <= 6000; frame++) {
        Unit unit = unit_at(0);
        for (uint32_t id = 0; id < COUNT(ends); id++) {
            if (ends[id] == frame) OK(nr_server_despawn(SERVER, id));
        }
        for (uint32_t id = 0; lives < 2 * frame; id++) {
            if (ends[id] > frame) continue;
            unit.position[0] = (float)++lives / 100, ends[id] = frame + 1 + lives * lives % 11;
            spawn(id, NR_NO_CLIENT, unit);
        }
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, states, sizeof states));) {
            if (event.kind == NR_EVENT_SPAWNED) CHECK_EQ(was_told[lround(states->position[0] * 100)]++, 0);
            told += event.kind == NR_EVENT_SPAWNED;
        }
    }
    CHECK(told > 1000);
}

static void lives_of_one_id_in_one_tick_leave_nothing_drawn(void) {
    const Setup setup = game_setup();
    start(&setup, 1);
    spawn(7, NR_NO_CLIENT, unit_at(0));
    run(1);
    for (int life = 0; life < 2; life++) {
        OK(nr_server_despawn(SERVER, 7));
        spawn(7, NR_NO_CLIENT, unit_at(1));
    }
    OK(nr_server_despawn(SERVER, 7));
    run(1);
    CHECK(known.spawns == 3 && known.alive == 0 && isnan(drawn_x(7)));
}

static void a_level_that_waits_for_the_slots_of_the_last_is_waited_for(void) {
    for (uint32_t size = 200; size <= 300; size += 100) {
        Setup setup = game_setup();
        setup.manifest.max_visible_entities = 300;
        start(&setup, 1);
        spawn_props(0, size);
        run(2);
        for (uint32_t id = 0; id < size; id++) OK(nr_server_despawn(SERVER, id));
        spawn_props(1000, size);
        say(1, NR_DELIVERY_CAUGHT_UP);
        alive_at_message = NONE, known.on_event = note_alive_at_message;
        run(3);
        CHECK_EQ(alive_at_message, size);
    }
}

/* The owner's fields take more room than the first state that the spawn is still being sent with. */
static void an_entity_may_change_hands_while_its_spawn_is_unacknowledged(void) {
    typedef struct {
        float position[3], secrets[8];
    } Spy;
    const nr_field fields[] = {
        {NR_FIELD(Spy, position, NR_KIND_VEC3)},
        {NR_FIELD(Spy, secrets, NR_KIND_F32), .count = 8, .scope = NR_SCOPE_OWNER},
    };
    Spy spy = {{1}, {2}}, held = {{0}, {0}};
    Match match;
    nr_schema schema;
    nr_manifest manifest;
    const Setup setup = game_setup();
    OK(nr_schema_create("Spy", sizeof spy, fields, COUNT(fields), &schema));
    OK(nr_manifest_create((nr_schema){0}, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    match_create(&match, manifest, NULL);
    Seat *seat = match_join(&match, NULL, &setup.link);
    for (int frame = 0; frame < 180; frame++) {
        const double now = frame / 60.0;
        game_set_loss(seat->down, frame > 55 && frame < 80);
        match_receive(&match, now);
        while (MORE(nr_server_next_tick(match.server, now, NULL))) {}
        if (frame == 60) OK(nr_server_spawn(match.server, 0, 1, NR_NO_CLIENT, &spy, sizeof spy));
        if (frame == 66) OK(nr_server_set_owner(match.server, 1, 0));
        match_send(&match, now);
        seat_receive(seat, now);
        OK(nr_client_advance(seat->client, now, NULL, 0));
        seat_send(seat, now);
    }
    OK(nr_client_get_confirmed(seat->client, 1, &held, sizeof held));
    CHECK(!memcmp(&held, &spy, sizeof spy));
    match_destroy(&match);
    OK(nr_schema_destroy(schema));
}

static void bad_addresses_and_deliveries_are_refused(void) {
    static const uint8_t large[2 * MATCH_MTU];
    const Setup setup = game_setup();
    start(&setup, 1);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    CHECK_STATUS(say_to(2, NR_DELIVERY_RELIABLE), NR_ERROR_NOT_FOUND);
    CHECK_ERROR(say_to(1, NR_DELIVERY_CAUGHT_UP), NR_ERROR_INVALID_ARGUMENT, "NR_DELIVERY_CAUGHT_UP");
    CHECK_STATUS(say_to(1, 3), NR_ERROR_INVALID_ARGUMENT);
    CHECK_STATUS(nr_server_send_to_entity(SERVER, 1, NR_CHANNEL_COUNT, 0, NR_DELIVERY_RELIABLE, NULL, 0), NR_ERROR_INVALID_ARGUMENT);
    CHECK_STATUS(nr_server_send_to_entity(SERVER, 1, 0, 0, NR_DELIVERY_RELIABLE, large, sizeof large), NR_ERROR_LIMIT);
    CHECK_ERROR(nr_client_send_message(CLIENT, 0, NR_DELIVERY_CAUGHT_UP, NULL, 0), NR_ERROR_INVALID_ARGUMENT, "only a server");
    run(1);
    CHECK_EQ(known.messages, 0);
}

int main(void) {
    RUN(a_bullet_is_first_drawn_within_a_frame_of_the_muzzle);
    RUN(a_life_between_two_snapshots_is_seen);
    RUN(events_come_in_the_order_in_which_they_were_made);
    RUN(an_entity_in_the_present_vanishes_at_once_and_its_event_follows_earlier_messages);
    RUN(when_bytes_are_short_lives_stay_whole_and_messages_still_come);
    RUN(a_message_follows_a_mass_despawn);
    RUN(a_message_can_wait_until_the_world_has_caught_up);
    RUN(a_world_that_never_rests_still_catches_up);
    RUN(a_message_to_an_entity_comes_within_its_life);
    RUN(a_message_to_an_entity_reaches_only_those_who_see_it);
    RUN(a_spawn_passes_the_messages_that_wait_for_an_entity_to_come_into_view);
    RUN(despawns_that_wait_behind_a_message_keep_their_places);
    RUN(a_message_to_a_life_that_never_came_is_not_given_to_the_next);
    RUN(a_despawn_waits_for_the_message_to_its_entity_behind_a_backlog);
    RUN(a_player_that_respawns_under_its_id_hears_its_last_message_first);
    RUN(bullets_in_the_present_get_their_messages_while_ids_are_reused);
    RUN(no_life_is_told_twice_while_bytes_are_short_and_ids_are_reused);
    RUN(lives_of_one_id_in_one_tick_leave_nothing_drawn);
    RUN(a_level_that_waits_for_the_slots_of_the_last_is_waited_for);
    RUN(an_entity_may_change_hands_while_its_spawn_is_unacknowledged);
    RUN(bad_addresses_and_deliveries_are_refused);
    game_stop();
    return finish("world_events");
}
