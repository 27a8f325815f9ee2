/* The server must find each entity where the shooter drew it. Every shot carries what its player saw. */
#include "support/swarm.h"

enum { OWN = 5000 };

/* `seen` is where the target was drawn, and `health` is what that drawing had. */
typedef struct {
    float push, seen[2];
    uint32_t target;
    int32_t health;
    uint8_t fire;
} Controls;

static struct {
    /* The player shoots at this many ids in turn, from the first. */
    uint32_t first_target, targets;
    void (*move)(void);
    void (*on_shot)(const Controls *shot);
    /* That of the shot that is being judged. */
    double view_moment;
    int shots, misses, has_host;
    nr_client host;
    Controls next;
    int hitch_every, stalled_frames;
} range;

static int32_t shoot_at(const float *point, nr_hit *hit) {
    const nr_ray ray = {sizeof ray, 0, {point[0], point[1], -10}, {0, 0, 1}, 20};
    return nr_server_raycast(SERVER, 0, &ray, NULL, hit, sizeof *hit);
}

/* A Unit's body is 10 cm, so the state is the finer check, and the ray shows that a query does not pass it over. */
static void judge(const Controls *shot) {
    Unit seen;
    nr_hit hit;
    const int is_found = MORE(nr_server_get_rewound_state(SERVER, 0, shot->target, &seen, sizeof seen));
    const int is_there = is_found && hypot(seen.position[0] - shot->seen[0], seen.position[1] - shot->seen[1]) < 0.05;
    range.misses += !(is_there && MORE(shoot_at(shot->seen, &hit)));
}

static void take_shots(void) {
    Controls controls;
    nr_input_info info;
    Unit own;
    if (range.move) range.move();
    while (nr_server_take_input(SERVER, 0, &controls, sizeof controls, NULL, 0) == NR_OK) {
        if (nr_server_get_state(SERVER, OWN, &own, sizeof own) != NR_OK) continue;
        unit_step(&own, &(Order){.push = controls.push});
        OK(nr_server_commit_state(SERVER, OWN, &own, sizeof own));
    }
    while (nr_server_take_shot(SERVER, 0, &controls, sizeof controls, &info, sizeof info) == NR_OK) {
        if (info.view_clamped) continue;
        range.shots++, range.view_moment = info.view_moment;
        range.on_shot(&controls);
    }
}

static void exchange_with_host(void) {
    if (range.has_host) OK(nr_client_exchange(range.host, game_now(), SERVER, 9));
}

/* A hitch begins just before a tick that divides by `hitch_every`, and lasts for 18 frames. */
static int is_server_stalled(void) {
    if (range.hitch_every == 0 || (game.tick + 1) % range.hitch_every != 0) return 0;
    return ++range.stalled_frames % 19 != 0;
}

static void frame(void) {
    Seat *seat = game.match.seats;
    Controls controls = {0};
    Unit unit;
    game.frame++;
    if (range.has_host) OK(nr_client_advance(range.host, game_now(), &controls, sizeof controls));
    exchange_with_host();
    if (!is_server_stalled()) game_server_frame();
    exchange_with_host();
    seat_receive(seat, game_now());
    OK(nr_client_advance(CLIENT, game_now(), &range.next, sizeof range.next));
    while (MORE(nr_client_next_step(CLIENT, &controls, sizeof controls, NULL, 0))) {
        if (nr_client_get_predicted(CLIENT, OWN, &unit, sizeof unit) != NR_OK) continue;
        unit_step(&unit, &(Order){.push = controls.push});
        OK(nr_client_commit_predicted(CLIENT, OWN, &unit, sizeof unit));
    }
    seat_send(seat, game_now());
    range.next = (Controls){.push = fmod(game_now() - game.origin, 2) < 1 ? 6 : -6};
    if (range.targets == 0 || game.frame % (game.frame_rate > 60 ? 5 : 2) != 0) return;
    range.next.target = range.first_target + (uint32_t)(game.frame / 2 * 7) % range.targets;
    if (!MORE(nr_client_sample(CLIENT, UNIT, range.next.target, &unit, sizeof unit))) return;
    memcpy(range.next.seen, unit.position, sizeof range.next.seen);
    range.next.health = unit.health, range.next.fire = 1;
}

static void run(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) frame();
}

static void start(Setup setup, double frame_rate) {
    const nr_field fields[] = {
        {NR_FIELD(Controls, push, NR_KIND_F32)},
        {NR_FIELD(Controls, seen, NR_KIND_VEC2)},
        {NR_FIELD(Controls, target, NR_KIND_U32)},
        {NR_FIELD(Controls, health, NR_KIND_I32)},
        {NR_FIELD(Controls, fire, NR_KIND_BOOL), .input_role = NR_INPUT_SHOT},
    };
    OK(nr_schema_create("Controls", sizeof(Controls), fields, COUNT(fields), &setup.input));
    if (range.has_host) OK(nr_client_destroy(range.host));
    memset(&range, 0, sizeof range);
    game_start(&setup, 0);
    game.origin = game_now(), game.frame = 0, game.frame_rate = frame_rate;
    match_join(&game.match, &setup.client, &setup.link);
    game.on_tick = take_shots, range.on_shot = judge;
    run(1);
}

static void add_swarm(uint32_t count) {
    swarm_spawn(count);
    game.on_tick = take_shots, range.move = swarm_move;
}

/* Shoots at each in turn, and allows this share of misses. */
static void check_shots(uint32_t first_target, uint32_t targets, double missed_share) {
    run(3);
    range.first_target = first_target, range.targets = targets;
    run(brief() ? 3 : 10);
    CHECK_AT_MOST(brief() ? 40 : 200, range.shots);
    CHECK_AT_MOST(range.misses, missed_share * range.shots);
}

static Setup rough_setup(void) {
    Setup setup = game_setup();
    setup.link.loss = 0.15, setup.link.loss_burst = 3, setup.link.jitter_s = 0.03;
    return setup;
}

static void interpolated_entities_are_found_at_any_send_and_frame_rate(void) {
    for (int i = 0; i < 6; i++) {
        Setup setup = game_setup();
        setup.manifest.send_rate = 60, setup.client.snapshot_rate = (double[]){60, 20, 6}[i % 3];
        start(setup, i < 3 ? 60 : 144);
        add_swarm(16);
        check_shots(0, 16, 0);
    }
}

static void they_are_found_through_loss_and_jitter(void) {
    for (int extrapolates = 0; extrapolates < 2; extrapolates++) {
        Setup setup = rough_setup();
        setup.client.max_extrapolation_s *= extrapolates;
        start(setup, 144);
        add_swarm(16);
        check_shots(0, 16, 0.01);
    }
}

/* The guesses go metres wide of the tight circles. */
static void they_are_found_through_stalls(void) {
    static double delays_s[1500];
    for (int ms = 0; ms < 300; ms++) delays_s[ms] = (300 - ms) / 1000.0;
    start(game_setup(), 144);
    OK(nr_link_set_trace(game.match.seats[0].down, game_now(), delays_s, COUNT(delays_s), 0.001, 0));
    add_swarm(16);
    check_shots(0, 16, 0.01);
    CHECK(client_stats().extrapolated_frames > 20);
}

static void rarely_sent_entities_are_found(void) {
    for (int extrapolates = 0; extrapolates < 2; extrapolates++) {
        Setup setup = game_setup();
        setup.server.bytes_per_second = 2000, setup.client.max_extrapolation_s *= extrapolates;
        start(setup, 60);
        add_swarm(64);
        check_shots(0, 64, extrapolates ? 0.01 : 0.05);
        CHECK(connection_stats(0).deferred_updates > 1000);
    }
}

static void dead_reckoned_entities_are_found(void) {
    for (int is_rough = 0; is_rough < 2; is_rough++) {
        Setup setup = is_rough ? rough_setup() : game_setup();
        setup.unit.other_mode = NR_MODE_RECKONED;
        start(setup, 144);
        add_swarm(16);
        check_shots(0, 16, 0.01 * is_rough);
    }
}

static void a_host_player_changes_nothing_for_the_others(void) {
    Setup setup = game_setup();
    setup.manifest.send_rate = 6;
    start(setup, 60);
    OK(nr_client_create(game.match.manifest, NULL, &range.host));
    range.has_host = 1;
    add_swarm(16);
    check_shots(0, 16, 0);
}

static void the_shooter_is_found_between_its_own_ticks(void) {
    start(game_setup(), 144);
    spawn(OWN, 0, unit_at(0));
    check_shots(OWN, 1, 0);
}

/* Unit 0 walks, and is replaced by another id every half second. */
static void walk_and_replace(void) {
    const uint32_t id = (uint32_t)(game.tick / 30 % 4);
    Unit unit = unit_at((float)game.tick / 10);
    if (nr_server_set_state(SERVER, id, &unit, sizeof unit) == NR_OK) return;
    spawn(id, NR_NO_CLIENT, unit);
    nr_server_despawn(SERVER, (id + 3) % 4);
}

static int gone_shots;

static void judge_and_count_the_gone(const Controls *shot) {
    nr_rewind_info rewind_info;
    Unit unit;
    judge(shot);
    OK(nr_server_get_rewind_info(SERVER, 0, shot->target, &rewind_info, sizeof rewind_info));
    CHECK_EQ(rewind_info.has_despawned, nr_server_get_state(SERVER, shot->target, &unit, sizeof unit) != NR_OK);
    gone_shots += (int)rewind_info.has_despawned;
}

static void one_that_has_despawned_since_is_found(void) {
    start(game_setup(), 60);
    range.move = walk_and_replace, range.on_shot = judge_and_count_the_gone, range.targets = 4;
    run(20);
    CHECK(gone_shots > 10);
    CHECK_EQ(range.misses, 0);
}

/* Unit 0 runs. Every 41 ticks it is replaced under its id, and in between it is hidden for a moment. */
static void run_hide_and_respawn(void) {
    const int64_t age = game.tick % 41;
    Unit unit = unit_at((float)age / 5);
    unit.velocity[0] = 12, unit.health = (int32_t)(game.tick / 41);
    if (age == 0) OK(nr_server_despawn(SERVER, 0));
    if (age == 0) spawn(0, NR_NO_CLIENT, unit);
    set_unit(0, unit);
    if (age == 15 || age == 21) OK(nr_server_set_visibility(SERVER, 0, 0, age == 15 ? NR_VISIBILITY_NEVER : NR_VISIBILITY_ALWAYS));
}

static void judge_the_present_life(const Controls *shot) {
    if (shot->health == server_unit(0).health) judge(shot);
}

static void it_is_found_from_the_first_frame_of_a_life_or_a_stay_to_the_last(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode += 2) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode;
        start(setup, 144);
        spawn(0, NR_NO_CLIENT, unit_at(0));
        range.move = run_hide_and_respawn, range.on_shot = judge_the_present_life;
        check_shots(0, 1, 0);
    }
}

/* With so long a lead, the server knows that the client has had the next stay by the time that it judges a shot at the last. */
static void a_dead_reckoned_stay_is_found_until_the_next_has_come(void) {
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_RECKONED, setup.client.input_margin_s = 0.25;
    start(setup, 144);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    range.move = run_hide_and_respawn, range.on_shot = judge_the_present_life;
    check_shots(0, 1, 0);
}

/* Unit 0 crouches and stands in turn, and its health says which. */
static void crouch_and_stand(void) {
    const nr_shape tall = {sizeof tall, NR_SHAPE_SPHERE, .radius = 1}, low = {sizeof low, NR_SHAPE_SPHERE, .radius = 0.1};
    Unit unit = unit_at(0);
    if (game.tick % 17 != 0) return;
    unit.health = game.tick / 17 % 2;
    set_unit(0, unit);
    OK(nr_server_set_shapes(SERVER, 0, unit.health ? &tall : &low, 1));
}

static void judge_by_the_drawn_pose(const Controls *shot) {
    nr_hit hit;
    range.misses += MORE(shoot_at((float[]){0, 0.5f}, &hit)) != shot->health;
}

static void shapes_change_when_the_pose_is_drawn(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode += 2) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode;
        start(setup, 144);
        spawn(0, NR_NO_CLIENT, unit_at(0));
        range.move = crouch_and_stand, range.on_shot = judge_by_the_drawn_pose;
        check_shots(0, 1, 0.005);
    }
}

/* The client then takes the rest before the change to have lasted longer. */
static void nor_do_they_change_before_a_lost_pose_arrives(void) {
    Setup setup = game_setup();
    setup.link.delay_s = 0.1;
    start(setup, 144);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    game_set_loss(game.match.seats[0].down, 0.3);
    range.move = crouch_and_stand, range.on_shot = judge_by_the_drawn_pose;
    check_shots(0, 1, 0.005);
}

enum { CYCLE = 100, WALKS_UNTIL = 20, GROWS_AT = 44 };

/* In each cycle Unit 0 walks, stops, and later grows. Meanwhile only its secret changes. */
static void walk_stop_and_grow(void) {
    const nr_shape shape = {sizeof shape, NR_SHAPE_SPHERE, .radius = game.tick % CYCLE < GROWS_AT ? 0.1f : 1};
    Unit unit = unit_at(0);
    unit.position[2] = fminf((float)(game.tick % CYCLE), WALKS_UNTIL) / 100;
    unit.secret = (int32_t)game.tick;
    set_unit(0, unit);
    OK(nr_server_set_shapes(SERVER, 0, &shape, 1));
}

static void judge_once_grown(const Controls *shot) {
    nr_hit hit;
    (void)shot;
    if (fmod(range.view_moment, CYCLE) > GROWS_AT + 3) range.misses += !MORE(shoot_at((float[]){0, 0.5f}, &hit));
}

static void a_lost_repeat_of_a_rest_does_not_hold_back_new_shapes(void) {
    start(game_setup(), 144);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    game_set_loss(game.match.seats[0].down, 0.15);
    range.move = walk_stop_and_grow, range.on_shot = judge_once_grown;
    check_shots(0, 1, 0);
}

static int stale_shots;

/* Unit 0 respawns elsewhere every second, and its health counts its lives. */
static void respawn(void) {
    Unit unit = unit_at((float)(game.tick / 61 % 2 * 50));
    unit.health = (int32_t)(game.tick / 61);
    if (game.tick % 61 == 0) OK(nr_server_teleport(SERVER, 0, &unit, sizeof unit));
}

static void judge_which_life(const Controls *shot) {
    const int is_stale = shot->health != server_unit(0).health;
    nr_rewind_info rewind_info;
    nr_hit hit;
    OK(nr_server_get_rewind_info(SERVER, 0, 0, &rewind_info, sizeof rewind_info));
    OK(shoot_at(shot->seen, &hit));
    CHECK_EQ(hit.has_teleported, is_stale);
    CHECK_EQ(rewind_info.has_teleported, is_stale);
    stale_shots += is_stale;
}

static void a_hit_says_that_its_target_has_respawned_since(void) {
    start(game_setup(), 60);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    range.move = respawn, range.on_shot = judge_which_life;
    check_shots(0, 1, 0);
    CHECK(stale_shots > 5);
}

/* A frame that was drawn past a teleport before its record came is rewound to the new life, so that shot misses. */
static void judge_which_life_if_hit(const Controls *shot) {
    nr_hit hit;
    if (MORE(shoot_at(shot->seen, &hit))) judge_which_life(shot);
}

/* The server stalls just before every fifth respawn, so the record of that is sent some snapshots late. */
static void so_does_a_hit_on_a_target_that_rested_until_the_server_hitched(void) {
    start(game_setup(), 60);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    range.move = respawn, range.on_shot = judge_which_life_if_hit, range.hitch_every = 5 * 61;
    stale_shots = 0;
    run(3);
    range.targets = 1;
    run(20);
    CHECK(stale_shots > 5);
}

static int64_t turn_tick;
static double furthest_x, latest_x;

/* Unit 0 runs at 10 m/s through x = 0, where it turns back. This notes where a shot would find it. */
static void run_and_turn(void) {
    Unit unit = unit_at((float)-llabs(game.tick - turn_tick) / 6), seen;
    unit.velocity[0] = game.tick < turn_tick ? 10 : -10;
    set_unit(0, unit);
    if (!MORE(nr_server_get_rewound_state(SERVER, 0, 0, &seen, sizeof seen))) return;
    latest_x = seen.position[0], furthest_x = fmax(furthest_x, latest_x);
}

/* To the server, a client that acknowledges nothing from the turn on is one that says it never saw the turn. */
static void a_client_that_denies_its_records_is_believed_only_for_a_while(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode += 2) {
        Setup setup = game_setup();
        setup.unit.other_mode = mode, setup.client.max_extrapolation_s = setup.client.max_reckoning_s = 60;
        start(setup, 60);
        spawn(0, NR_NO_CLIENT, unit_at(-20));
        turn_tick = game.tick + 120, furthest_x = -20, range.move = run_and_turn;
        run(1.9);
        game_set_loss(game.match.seats[0].down, 1);
        run(2.1);
        CHECK(drawn_x(0) > 5 && furthest_x > 0);
        CHECK_AT_MOST(furthest_x, 10 * 1.25);
        CHECK_AT_MOST(latest_x, server_unit(0).position[0] + 10 * 1.25);
    }
}

static void take_orders(void) {
    Order order;
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) {}
}

/* The one record that ends its rest is lost. Once that is no longer excused, the drawing is a guess from it. */
static void a_query_finds_a_guess_from_a_record_that_never_came(void) {
    const Setup setup = game_setup();
    Unit unit = unit_at(0), seen;
    nr_hit hit;
    float furthest = 0;
    game_start(&setup, 1);
    game.on_tick = take_orders;
    unit.velocity[0] = 8;
    spawn(1, NR_NO_CLIENT, unit);
    game_run(1);
    game_set_loss(game.match.seats[0].down, 1);
    unit.position[0] = 0.125f;
    set_unit(1, unit);
    game_run(0.05);
    OK(nr_server_set_send_rate(SERVER, 0, 0.5));
    for (int frames = 0; frames < 100; frames++) {
        game_frame();
        OK(nr_server_get_rewound_state(SERVER, 0, 1, &seen, sizeof seen));
        OK(shoot_at(seen.position, &hit));
        furthest = fmaxf(furthest, seen.position[0]);
    }
    CHECK(furthest > 1);
}

/* The first type is a Unit. The second has these fields, and the same body. */
static void start_with_a_second_type(const nr_field *fields, size_t count, size_t size) {
    const nr_shape body = {sizeof body, NR_SHAPE_SPHERE, .radius = 0.1};
    const nr_field position = {NR_FIELD(Unit, position, NR_KIND_VEC3)};
    Setup setup = game_setup();
    nr_schema schemas[2], order = game_order_schema();
    nr_manifest manifest;
    setup.unit.rotation_field = "";
    OK(nr_schema_create("Unit", sizeof(Unit), &position, 1, &schemas[0]));
    OK(nr_schema_create("Second", size, fields, count, &schemas[1]));
    OK(nr_manifest_create(order, &setup.manifest, &manifest));
    for (int type = 0; type < 2; type++) {
        OK(nr_manifest_add_type(manifest, schemas[type], &setup.unit, &body, 1, NULL));
        OK(nr_schema_destroy(schemas[type]));
    }
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    game.on_tick = take_orders;
}

static void a_query_finds_an_entity_whose_position_only_its_owner_receives(void) {
    typedef struct {
        uint64_t parent;
        float position[3], filling[8];
    } Lurker;
    const nr_field fields[] = {
        {NR_FIELD(Lurker, position, NR_KIND_VEC3), .precision = 0.01, .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Lurker, parent, NR_KIND_PARENT)},
        /* These fill a group of lanes, so the position is in none that is kept of what was sent. */
        {NR_FIELD(Lurker, filling, NR_KIND_F32), .count = 8},
    };
    Lurker lurker = {.position = {50}};
    nr_hit hit;
    start_with_a_second_type(fields, COUNT(fields), sizeof lurker);
    spawn(0, NR_NO_CLIENT, unit_at(200));
    OK(nr_server_spawn(SERVER, 1, 1, NR_NO_CLIENT, &lurker, sizeof lurker));
    OK(nr_server_get_reference(SERVER, 0, &lurker.parent));
    OK(nr_server_spawn(SERVER, 1, 2, NR_NO_CLIENT, &lurker, sizeof lurker));
    /* A rider is culled only once it has had its parent for as long as a rewind. */
    for (int seconds = 0; seconds < 3; seconds++) {
        game_run(1);
        OK(shoot_at(lurker.position, &hit));
        OK(shoot_at((float[]){250, 0}, &hit));
        CHECK_EQ(hit.entity, 2);
    }
}

static void an_id_that_two_types_have_just_had_names_the_one_that_was_drawn(void) {
    const nr_field field = {sizeof field, NR_KIND_VEC2, "position", .offset = 0};
    const float spark[2] = {7, 0};
    int units = 0, sparks = 0;
    start_with_a_second_type(&field, 1, sizeof spark);
    spawn(1, NR_NO_CLIENT, unit_at(3));
    game_run(1);
    OK(nr_server_despawn(SERVER, 1));
    OK(nr_server_spawn(SERVER, 1, 1, NR_NO_CLIENT, spark, sizeof spark));
    game_run(0.1);
    OK(nr_server_despawn(SERVER, 1));
    for (int frames = 0; frames < 40; frames++) {
        nr_rewind_info rewind_info;
        Unit seen;
        game_frame();
        if (!MORE(nr_server_get_rewind_info(SERVER, 0, 1, &rewind_info, sizeof rewind_info))) continue;
        OK(nr_server_get_rewound_state(SERVER, 0, 1, &seen, rewind_info.entity_type == UNIT ? sizeof seen : sizeof spark));
        CHECK_EQ(seen.position[0], rewind_info.entity_type == UNIT ? 3 : 7);
        units += rewind_info.entity_type == UNIT, sparks += rewind_info.entity_type != UNIT;
    }
    CHECK(units > 3 && sparks > 3);
}

static void a_cloak_is_no_shield(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode += 2) {
        Setup setup = game_setup();
        const nr_ray ray = {sizeof ray, 0, {3, 0, -10}, {0, 0, 1}, 20};
        setup.unit.other_mode = mode;
        game_start(&setup, 1);
        game.on_tick = take_orders;
        spawn(1, NR_NO_CLIENT, unit_at(3));
        game_run(1);
        for (int frames = 0; frames < 240; frames++) {
            nr_hit hits[2];
            size_t count;
            Unit seen;
            OK(nr_server_set_visibility(SERVER, 0, 1, frames % 160 < 100 ? NR_VISIBILITY_NEVER : NR_VISIBILITY_DEFAULT));
            game_frame();
            OK(nr_server_get_rewound_state(SERVER, 0, 1, &seen, sizeof seen));
            OK(nr_server_raycast_all(SERVER, 0, &ray, NULL, hits, sizeof *hits, COUNT(hits), &count));
            CHECK_EQ(count, 1);
        }
    }
}

/* Unit 0 runs against a wall. Each snapshot takes a guess back, and the eases add up to more than any one guess. */
static void run_on_the_spot(void) {
    Unit unit = unit_at(0);
    unit.velocity[0] = 10, unit.health = (int32_t)(game.tick % 100);
    set_unit(0, unit);
}

static void one_is_found_where_many_eases_have_taken_it(void) {
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_RECKONED, setup.client.ease_s = 1, setup.manifest.send_rate = 60, setup.link.delay_s = 0.005;
    start(setup, 60);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    range.move = run_on_the_spot;
    run(3);
    range.targets = 1;
    run(1);
    CHECK(drawn_x(0) > 3 && range.shots > 20);
    CHECK_EQ(range.misses, 0);
}

static void the_rewind_info_checks_its_arguments(void) {
    nr_rewind_info rewind_info;
    start(game_setup(), 60);
    OK(nr_server_spawn(SERVER, MARKER, 1, NR_NO_CLIENT, &(Unit){0}, sizeof(Unit)));
    run(1);
    CHECK_STATUS(nr_server_get_rewind_info(SERVER, 0, 2, &rewind_info, sizeof rewind_info), NR_EMPTY);
    CHECK_ERROR(nr_server_get_rewind_info(SERVER, 0, 1, &rewind_info, sizeof rewind_info), NR_ERROR_INVALID_STATE, "keeps no history");
    CHECK_STATUS(nr_server_get_rewind_info(SERVER, 7, 1, &rewind_info, sizeof rewind_info), NR_ERROR_NOT_FOUND);
    CHECK(nr_server_get_rewind_info(SERVER, 0, 1, NULL, sizeof rewind_info) < 0);
}

int main(void) {
    RUN(interpolated_entities_are_found_at_any_send_and_frame_rate);
    RUN(they_are_found_through_loss_and_jitter);
    RUN(they_are_found_through_stalls);
    RUN(rarely_sent_entities_are_found);
    RUN(dead_reckoned_entities_are_found);
    RUN(a_host_player_changes_nothing_for_the_others);
    RUN(the_shooter_is_found_between_its_own_ticks);
    RUN(one_that_has_despawned_since_is_found);
    RUN(it_is_found_from_the_first_frame_of_a_life_or_a_stay_to_the_last);
    RUN(a_dead_reckoned_stay_is_found_until_the_next_has_come);
    RUN(shapes_change_when_the_pose_is_drawn);
    RUN(nor_do_they_change_before_a_lost_pose_arrives);
    RUN(a_lost_repeat_of_a_rest_does_not_hold_back_new_shapes);
    RUN(a_hit_says_that_its_target_has_respawned_since);
    RUN(so_does_a_hit_on_a_target_that_rested_until_the_server_hitched);
    RUN(a_client_that_denies_its_records_is_believed_only_for_a_while);
    RUN(a_query_finds_a_guess_from_a_record_that_never_came);
    RUN(a_query_finds_an_entity_whose_position_only_its_owner_receives);
    RUN(an_id_that_two_types_have_just_had_names_the_one_that_was_drawn);
    RUN(a_cloak_is_no_shield);
    RUN(one_is_found_where_many_eases_have_taken_it);
    RUN(the_rewind_info_checks_its_arguments);
    game_stop();
    return finish("world_rewind");
}
