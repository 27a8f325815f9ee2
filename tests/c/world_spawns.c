/* Predicted spawns and despawns: a rocket is drawn once, from the click on, and the server has the last word. */
#include "support/game_rig.h"
#include "support/refused.h"
#include "support/tamper.h"

enum { GUNNER, ROCKET, CRATE, TYPES };
enum { PLAYER = 1, BOX = 2, FIRST_ROCKET = 100, FIRST_DECOY = 1000, MOST = 512, SPEED = 30 };

typedef struct {
    float position[3], velocity[3];
    /* A gunner's ticks until it can fire again, and a rocket's until it explodes. */
    int32_t timer, ammunition;
    /* A gunner's latest rocket, if it guides them. */
    uint64_t guided;
} Thing;

/* What a game keeps for each entity that it has been told of. */
typedef struct {
    uint32_t id, type, departure;
    int is_drawn, shown, explosions, confirmations, refusals;
    double shown_at, gone_at, confirmed_at, longest_stride, most_backward;
    Thing last;
} Prop;

static struct {
    int pellets, fuse, cooldown, replays;
    /* The server ignores the trigger, or the client does; and whose step breaks the crate. */
    int is_jammed, is_blind, server_breaks, client_breaks, guides;
    float speed;
    uint32_t next_id, decoys;
    Prop props[MOST];
    int prop_count, first_spawns, messages, carried;
} play;

static Thing pellet(const Thing *gunner, int index) {
    return (Thing){{gunner->position[0]}, {play.speed, (float)(3 * index)}, play.fuse, 0, 0};
}

static int pulls_trigger(Thing *gunner, const Order *order) {
    gunner->position[0] += order->push / 60;
    gunner->timer -= gunner->timer > 0;
    if (!order->fire || gunner->timer > 0 || gunner->ammunition == 0) return 0;
    gunner->timer = play.cooldown, gunner->ammunition--;
    return 1;
}

static int flies_on(Thing *rocket) {
    for (int axis = 0; axis < 3; axis++) rocket->position[axis] += rocket->velocity[axis] / 60;
    return --rocket->timer > 0;
}

static void run_tick(void) {
    Thing thing, gunner;
    Order order;
    for (uint32_t id = FIRST_ROCKET; id < play.next_id; id++) {
        if (nr_server_get_state(SERVER, id, &thing, sizeof thing) != NR_OK) continue;
        const int is_flying = flies_on(&thing);
        OK(nr_server_commit_state(SERVER, id, &thing, sizeof thing));
        if (!is_flying) OK(nr_server_despawn(SERVER, id));
    }
    for (uint32_t decoy = 0; decoy < play.decoys; decoy++) {
        thing = (Thing){{(float)sin((double)(game.tick * (decoy + 1))) * 100}, {0}, 0, 0, 0};
        OK(nr_server_set_state(SERVER, FIRST_DECOY + decoy, &thing, sizeof thing));
    }
    OK(nr_server_get_state(SERVER, PLAYER, &gunner, sizeof gunner));
    for (nr_input_info info; MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, &info, sizeof info));) {
        play.carried += (int)info.carried;
        const int fires = pulls_trigger(&gunner, &order) && !play.is_jammed;
        if (fires && play.server_breaks) OK(nr_server_despawn(SERVER, BOX));
        for (int i = 0; fires && i < play.pellets; i++) {
            thing = pellet(&gunner, i);
            OK(nr_server_spawn(SERVER, ROCKET, play.next_id++, 0, &thing, sizeof thing));
            if (play.guides) OK(nr_server_get_reference(SERVER, play.next_id - 1, &gunner.guided));
        }
        OK(nr_server_commit_state(SERVER, PLAYER, &gunner, sizeof gunner));
    }
}

static void run_step(nr_client client, const Order *order, const nr_client_step *step) {
    uint32_t ids[MOST];
    Thing rockets[MOST], gunner, crate;
    size_t count;
    OK(nr_client_get_predicted_all(client, ROCKET, ids, rockets, sizeof *rockets, MOST, &count));
    for (size_t i = 0; i < count; i++) {
        if (!flies_on(&rockets[i])) OK(nr_client_despawn(client, ids[i]));
    }
    OK(nr_client_commit_predicted_batch(client, ROCKET, ids, rockets, sizeof *rockets, count));
    if (!MORE(nr_client_get_predicted(client, PLAYER, &gunner, sizeof gunner))) return;
    const int fires = pulls_trigger(&gunner, order) && !play.is_blind;
    play.replays += fires && step->replay;
    if (fires && play.client_breaks && MORE(nr_client_get_predicted(client, BOX, &crate, sizeof crate))) {
        OK(nr_client_despawn(client, BOX));
    }
    for (int i = 0; fires && i < play.pellets; i++) {
        const Thing rocket = pellet(&gunner, i);
        uint32_t id;
        const int32_t status = nr_client_spawn(client, ROCKET, &rocket, sizeof rocket, &id);
        CHECK(status >= 0);
        if (play.guides && status != NR_EMPTY) OK(nr_client_get_reference(client, id, &gunner.guided));
        play.first_spawns += status == NR_OK;
    }
    OK(nr_client_commit_predicted(client, PLAYER, &gunner, sizeof gunner));
}

static Prop *prop_of(uint32_t id) {
    for (int i = play.prop_count - 1; i >= 0; i--) {
        if (play.props[i].id == id) return &play.props[i];
    }
    return NULL;
}

static void hear(const nr_event *event, const Thing *state) {
    const int is_judged = event->kind == NR_EVENT_SPAWN_CONFIRMED || event->kind == NR_EVENT_SPAWN_REFUSED;
    Prop *prop = prop_of(is_judged ? event->provisional_id : event->entity);
    play.messages += event->kind == NR_EVENT_MESSAGE;
    if (event->entity_type == GUNNER) return;
    if (event->kind == NR_EVENT_SPAWNED && !event->repeated) {
        CHECK(play.prop_count < MOST && !(prop && prop->is_drawn));
        prop = &play.props[play.prop_count++];
        *prop = (Prop){.id = event->entity, .type = event->entity_type, .shown_at = game_now()};
    }
    CHECK(prop != NULL);
    if (event->kind == NR_EVENT_SPAWNED) {
        CHECK(!prop->is_drawn);
        prop->is_drawn = 1, prop->shown++, prop->last.timer = -1;
    } else if (event->kind == NR_EVENT_DESPAWNED) {
        CHECK(prop->is_drawn);
        CHECK_EQ(event->length, sizeof *state);
        prop->is_drawn = 0, prop->departure = event->departure, prop->gone_at = game_now(), prop->last = *state;
        prop->explosions += (event->departure == NR_DEPARTURE_PREDICTED || event->departure == NR_DEPARTURE_DESPAWNED) && !event->repeated;
    } else if (event->kind == NR_EVENT_SPAWN_CONFIRMED) {
        prop->id = event->entity, prop->confirmations++, prop->confirmed_at = game_now();
    } else {
        prop->refusals++;
    }
}

/* What is drawn is just what the events have said. */
static void look(void) {
    int told = 0;
    size_t drawn = 0;
    Thing things[MOST];
    for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, things, sizeof things));) hear(&event, things);
    for (uint32_t type = ROCKET; type <= CRATE; type++) {
        uint32_t ids[MOST];
        size_t count;
        OK(nr_client_sample_all(CLIENT, type, ids, things, sizeof *things, MOST, &count));
        for (size_t i = 0; i < count; i++) {
            Prop *prop = prop_of(ids[i]);
            CHECK(prop && prop->is_drawn);
            const float dx = things[i].position[0] - prop->last.position[0], dy = things[i].position[1] - prop->last.position[1];
            if (prop->last.timer >= 0) {
                prop->longest_stride = fmax(prop->longest_stride, hypotf(dx, dy));
                prop->most_backward = fmax(prop->most_backward, -dx);
            }
            prop->last = things[i];
        }
        drawn += count;
    }
    for (int i = 0; i < play.prop_count; i++) told += play.props[i].is_drawn;
    CHECK_EQ(drawn, told);
}

static void run(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
        look();
    }
}

static void click(void) {
    game.order.fire = 1;
    run(1 / game.frame_rate);
    game.order.fire = 0;
}

static nr_manifest manifest_for(const Setup *setup, uint32_t rocket_mode, uint32_t predict_spawns) {
    const nr_field fields[] = {
        {NR_FIELD(Thing, position, NR_KIND_VEC3), .precision = 0.001},
        {NR_FIELD(Thing, velocity, NR_KIND_VEC3), .precision = 0.01, .rate_of = "position"},
        {NR_FIELD(Thing, timer, NR_KIND_I32)},
        {NR_FIELD(Thing, ammunition, NR_KIND_I32)},
        {NR_FIELD(Thing, guided, NR_KIND_REFERENCE)},
    };
    const char *const names[] = {"Gunner", "Rocket", "Crate"};
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    OK(nr_manifest_create(order, &setup->manifest, &manifest));
    for (uint32_t type = GUNNER; type < TYPES; type++) {
        nr_type_config config = setup->unit;
        config.predict_spawns = type != GUNNER && predict_spawns;
        config.owner_mode = type == ROCKET ? rocket_mode : NR_MODE_DEFAULT;
        config.other_mode = type == CRATE ? NR_MODE_PREDICTED : NR_MODE_DEFAULT;
        OK(nr_schema_create(names[type], sizeof(Thing), fields, COUNT(fields), &schema));
        OK(nr_manifest_add_type(manifest, schema, &config, NULL, 0, NULL));
        OK(nr_schema_destroy(schema));
    }
    OK(nr_schema_destroy(order));
    return manifest;
}

static void start_with(const Setup *setup, uint32_t rocket_mode) {
    const Thing gunner = {.ammunition = 1000};
    memset(&play, 0, sizeof play);
    play.pellets = 1, play.fuse = 60, play.cooldown = 6, play.next_id = FIRST_ROCKET, play.speed = SPEED;
    game_start_with(manifest_for(setup, rocket_mode, 1), setup, 1);
    OK(nr_server_spawn(SERVER, GUNNER, PLAYER, 0, &gunner, sizeof gunner));
    game.on_tick = run_tick, game.on_step = run_step;
    run(1);
}

static void start(void) {
    const Setup setup = game_setup();
    start_with(&setup, NR_MODE_PREDICTED);
}

static void add_crate(void) {
    const Thing crate = {.position = {5}, .ammunition = 7};
    OK(nr_server_spawn(SERVER, CRATE, BOX, NR_NO_CLIENT, &crate, sizeof crate));
    play.pellets = 0;
    run(0.5);
}

/* Holds the client's inputs up, so that a click comes about three ticks late. */
static void click_late(void) {
    game_set_loss(game.match.seats[0].up, 1);
    click();
    run(4.0 / 60);
    game_set_loss(game.match.seats[0].up, 0);
}

static void check_flew_once(int rockets) {
    CHECK_EQ(play.prop_count, rockets);
    for (const Prop *prop = play.props; prop < play.props + rockets; prop++) {
        CHECK(!prop->is_drawn && prop->shown == 1 && prop->explosions == 1);
        CHECK(prop->confirmations == 1 && prop->refusals == 0);
        CHECK_AT_MOST(prop->most_backward, 0);
    }
}

static void each_pellet_is_drawn_at_once_and_joins_its_own(void) {
    start();
    play.pellets = 8;
    const double clicked_at = game_now();
    click();
    run(2);
    check_flew_once(8);
    for (int i = 0; i < 8; i++) {
        CHECK_EQ(play.props[i].id, FIRST_ROCKET + i);
        CHECK_AT_MOST(play.props[i].shown_at - clicked_at, 2.1 / 60);
        CHECK_AT_MOST(play.props[i].longest_stride, 1.05 * hypot(SPEED, 3 * i) / 60);
        CHECK_EQ(play.props[i].departure, NR_DEPARTURE_PREDICTED);
        CHECK_NEAR(play.props[i].last.position[1], 3 * i, 0.02);
    }
    CHECK_EQ(client_stats().corrections, 0);
}

static void pellets_wait_for_verdicts_that_do_not_fit_in_a_packet(void) {
    Setup setup = game_setup();
    setup.manifest.mtu = 256, setup.server.bytes_per_second = 1e6, setup.server.fixed_budget = 1;
    start_with(&setup, NR_MODE_PREDICTED);
    play.pellets = 400;
    click();
    run(3);
    check_flew_once(400);
}

static void a_rocket_that_the_budget_holds_back_lives_on(void) {
    const Thing decoy = {0};
    start();
    play.fuse = 600;
    for (; play.decoys < 40; play.decoys++) OK(nr_server_spawn(SERVER, GUNNER, FIRST_DECOY + play.decoys, NR_NO_CLIENT, &decoy, sizeof decoy));
    run(1);
    /* There is room for headers, and for few records. */
    OK(nr_server_set_bytes_per_second(SERVER, 0, 500));
    run(1);
    play.pellets = 40;
    click();
    run(2);
    int waiting = 0;
    for (int i = 0; i < play.prop_count; i++) waiting += play.props[i].is_drawn && !play.props[i].confirmations;
    CHECK(waiting > 0);
    OK(nr_server_set_bytes_per_second(SERVER, 0, 64000));
    run(10);
    check_flew_once(40);
}

static void a_rocket_that_comes_before_the_client_has_stepped_is_drawn_once(void) {
    start();
    /* The click is sampled and sent, and the game runs no steps until the server has answered. */
    game.order.fire = 1;
    for (int frame = 0; frame < 20; frame++, game.order.fire = 0) {
        game.frame++;
        game_server_frame();
        seat_receive(game.match.seats, game_now());
        OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
        seat_send(game.match.seats, game_now());
    }
    run(2);
    CHECK_EQ(play.prop_count, 1);
    CHECK(play.props[0].shown == 1 && play.props[0].explosions == 1 && play.props[0].id == FIRST_ROCKET);
}

static void nudge_gunner(void) {
    Thing gunner;
    run_tick();
    OK(nr_server_get_state(SERVER, PLAYER, &gunner, sizeof gunner));
    gunner.position[2] += 0.01f;
    OK(nr_server_set_state(SERVER, PLAYER, &gunner, sizeof gunner));
}

static void replays_spawn_the_same_rocket_again(void) {
    Setup setup = game_setup();
    setup.link.delay_s = 0.15;
    start_with(&setup, NR_MODE_PREDICTED);
    game.on_tick = nudge_gunner;
    run(0.5);
    click();
    run(2);
    CHECK(play.replays >= 5);
    CHECK_EQ(play.first_spawns, 1);
    check_flew_once(1);
}

static void a_refused_rocket_goes_and_the_game_hears_why(void) {
    start();
    play.is_jammed = 1;
    click();
    run(1);
    const Prop *prop = play.props;
    CHECK(play.prop_count == 1 && !prop->is_drawn && prop->refusals == 1 && prop->explosions == 0);
    CHECK_EQ(prop->departure, NR_DEPARTURE_REFUSED);
    /* A round trip, a snapshot, and the frames that each packet waits for. */
    CHECK_AT_MOST(prop->gone_at - prop->shown_at, 0.1 + 0.05 + 3.1 / 60);
}

static void a_replay_that_finds_no_ammunition_takes_the_rocket_back(void) {
    const Thing empty = {0};
    start();
    OK(nr_server_set_state(SERVER, PLAYER, &empty, sizeof empty));
    click();
    run(1);
    CHECK(play.prop_count == 1 && play.props[0].shown == 1 && play.props[0].refusals == 1 && play.props[0].explosions == 0);
    CHECK(play.props[0].gone_at - play.props[0].shown_at < 0.12);
}

static void a_point_blank_rocket_is_confirmed_and_explodes_once(void) {
    for (int phase = 0; phase < 3; phase++) {
        start();
        play.fuse = 1;
        run(phase / 60.0);
        click();
        run(1);
        check_flew_once(1);
    }
}

static void a_late_click_is_one_rocket(void) {
    for (int phase = 0; phase < 6; phase++) {
        start();
        play.fuse = phase < 3 ? 60 : 2;
        run(phase / 60.0);
        click_late();
        run(2);
        CHECK_EQ(play.carried, 1);
        check_flew_once(1);
    }
}

static void a_rocket_that_has_exploded_is_not_flown_again_for_a_very_late_click(void) {
    start();
    play.fuse = 14;
    game_set_loss(game.match.seats[0].up, 1);
    click();
    run(0.2);
    game_set_loss(game.match.seats[0].up, 0);
    run(2);
    check_flew_once(1);
}

static void a_late_start_to_rapid_fire_leaves_as_many_rockets_as_the_server_made(void) {
    start();
    click_late();
    for (int i = 0; i < 10; i++) click(), run(6.0 / 60);
    run(2);
    int confirmed = 0;
    for (const Prop *prop = play.props; prop < play.props + play.prop_count; prop++) {
        CHECK(!prop->is_drawn && prop->confirmations + prop->refusals == 1 && prop->explosions == prop->confirmations);
        confirmed += prop->confirmations;
    }
    CHECK_EQ(confirmed, play.next_id - FIRST_ROCKET);
}

static void a_crate_that_the_server_keeps_comes_back(void) {
    start();
    add_crate();
    play.client_breaks = 1;
    click();
    run(2.0 / 60);
    CHECK(!play.props[0].is_drawn && play.props[0].departure == NR_DEPARTURE_PREDICTED);
    run(0.25);
    CHECK(play.prop_count == 1 && play.props[0].is_drawn && play.props[0].shown == 2);
    CHECK(play.props[0].last.position[0] == 5 && play.props[0].last.ammunition == 7);
    play.server_breaks = 1;
    click();
    run(1);
    CHECK(!play.props[0].is_drawn && play.props[0].explosions == 1);
}

static void a_crate_that_a_late_click_breaks_stays_broken(void) {
    for (int phase = 0; phase < 3; phase++) {
        start();
        add_crate();
        play.client_breaks = play.server_breaks = 1;
        run(phase / 60.0);
        click_late();
        OK(nr_server_send_to_entity(SERVER, BOX, 0, 7, NR_DELIVERY_RELIABLE, "!", 1));
        run(1);
        CHECK(play.prop_count == 1 && !play.props[0].is_drawn && play.props[0].shown == 1);
        CHECK_EQ(play.messages, 1);
    }
}

static void a_rocket_that_the_client_did_not_predict_is_an_ordinary_spawn(void) {
    start();
    play.is_blind = 1;
    click();
    run(0.5);
    play.is_blind = 0;
    click();
    run(2);
    CHECK(play.prop_count == 2 && play.props[0].confirmations == 0 && play.props[1].confirmations == 1);
    CHECK(play.props[0].explosions == 1 && play.props[1].explosions == 1);
}

static void a_rocket_can_go_on_in_another_mode(void) {
    const Setup setup = game_setup();
    for (int is_reckoned = 0; is_reckoned < 2; is_reckoned++) {
        start_with(&setup, is_reckoned ? NR_MODE_RECKONED : NR_MODE_INTERPOLATED);
        click();
        run(2);
        check_flew_once(1);
        CHECK_AT_MOST(play.props[0].longest_stride, 1.1 * SPEED / 60);
    }
}

static void hide_rockets(void) {
    const uint32_t before = play.next_id;
    run_tick();
    if (play.next_id > before) OK(nr_server_set_visibility(SERVER, 0, before, NR_VISIBILITY_NEVER));
}

static void a_rocket_that_its_owner_may_not_see_is_refused(void) {
    start();
    game.on_tick = hide_rockets;
    click();
    run(2);
    CHECK(play.prop_count == 1 && play.props[0].refusals == 1 && !play.props[0].is_drawn);
}

static void a_change_of_level_ends_the_rockets_in_flight(void) {
    Setup setup = game_setup();
    setup.client.loads_levels = 1;
    for (int ticks = 0; ticks < 9; ticks++) {
        start_with(&setup, NR_MODE_PREDICTED);
        click();
        run(ticks / 60.0);
        game.on_tick = NULL;
        OK(nr_server_begin_level(SERVER, 2));
        run(1);
        CHECK(play.prop_count == 1 && !play.props[0].is_drawn && play.props[0].confirmations + play.props[0].refusals == 1);
        CHECK_EQ(play.props[0].departure, NR_DEPARTURE_CLEARED);
    }
}

static void a_rocket_has_its_verdict_before_the_connection_ends(void) {
    start();
    click();
    run(2.0 / 60);
    OK(nr_client_disconnect(CLIENT));
    look();
    CHECK(play.prop_count == 1 && !play.props[0].is_drawn && play.props[0].refusals == 1);
    CHECK_EQ(play.props[0].departure, NR_DEPARTURE_CLEARED);
}

static void a_reference_to_a_predicted_rocket_needs_no_correction(void) {
    Thing gunner;
    uint32_t id;
    start();
    play.guides = 1, play.fuse = 600;
    click();
    run(4);
    OK(nr_client_get_predicted(CLIENT, PLAYER, &gunner, sizeof gunner));
    OK(nr_client_resolve(CLIENT, gunner.guided, &id));
    CHECK(id == FIRST_ROCKET && client_stats().corrections == 0);
}

static void a_first_state_between_two_steps_of_its_precision_needs_no_correction(void) {
    start();
    play.speed = 30.005f;
    for (int i = 0; i < 20; i++) click(), run(0.2);
    run(2);
    check_flew_once(20);
    CHECK_EQ(client_stats().corrections, 0);
}

static void spawn_with_no_gunner(nr_client client, const Order *order, const nr_client_step *step) {
    const Thing rocket = {0};
    (void)order, (void)step;
    CHECK_STATUS(nr_client_spawn(client, ROCKET, &rocket, sizeof rocket, NULL), NR_EMPTY);
    play.replays++;
}

static void a_client_that_is_loading_spawns_nothing(void) {
    Setup setup = game_setup();
    setup.client.loads_levels = 1;
    start_with(&setup, NR_MODE_PREDICTED);
    game.on_tick = NULL;
    OK(nr_server_begin_level(SERVER, 2));
    run(0.5);
    game.on_step = spawn_with_no_gunner;
    run(0.5);
    CHECK(play.replays > 0 && play.prop_count == 0);
}

static void rockets_end_before_the_level_does_in_a_game_that_has_stopped_stepping(void) {
    Setup setup = game_setup();
    Thing things[MOST];
    int levels = 0;
    setup.client.loads_levels = 1;
    start_with(&setup, NR_MODE_PREDICTED);
    click();
    run(1.0 / 60);
    game.on_tick = NULL;
    OK(nr_server_begin_level(SERVER, 2));
    for (int frame = 0; frame < 60; frame++) {
        game.frame++;
        game_server_frame();
        seat_receive(game.match.seats, game_now());
        OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
        seat_send(game.match.seats, game_now());
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, things, sizeof things));) {
            hear(&event, things);
            if (event.kind != NR_EVENT_LEVEL) continue;
            CHECK(play.prop_count == 1 && !play.props[0].is_drawn && play.props[0].refusals == 1);
            levels++;
        }
    }
    CHECK_EQ(levels, 1);
}

static void a_crate_that_the_client_has_broken_has_no_change_events(void) {
    Thing crate = {.position = {5}}, things[MOST];
    int is_there = 1, changes = 0, comebacks = 0;
    start();
    add_crate();
    OK(nr_client_watch_field(CLIENT, CRATE, NR_ALL_FIELDS));
    play.client_breaks = 1;
    for (int frame = 0; frame < 60; frame++) {
        game.frame++, crate.ammunition++, game.order.fire = frame == 20;
        OK(nr_server_set_state(SERVER, BOX, &crate, sizeof crate));
        game_server_frame();
        game_client_steps(game.match.seats);
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, things, sizeof things));) {
            CHECK_EQ(is_there, event.kind != NR_EVENT_SPAWNED);
            is_there = event.kind != NR_EVENT_DESPAWNED;
            changes += event.kind == NR_EVENT_FIELD_CHANGED, comebacks += event.kind == NR_EVENT_SPAWNED;
        }
    }
    CHECK(changes > 10 && comebacks == 1);
}

static void a_crate_that_came_back_explodes_again_only_much_later(void) {
    for (int round = 0; round < 4; round++) {
        const int is_later = round % 2;
        start();
        add_crate();
        play.client_breaks = 1;
        click();
        run(0.3);
        if (round >= 2) OK(nr_server_set_mode(SERVER, 0, BOX, NR_MODE_INTERPOLATED));
        run(is_later ? 1.5 : 0.6);
        OK(nr_server_despawn(SERVER, BOX));
        run(1);
        CHECK(play.prop_count == 1 && !play.props[0].is_drawn && play.props[0].shown == 2);
        CHECK_EQ(play.props[0].explosions, 1 + is_later);
    }
}

/* It would be taken for an entity that the client has spawned, which may be of another type. */
static void a_provisional_id_from_the_server_is_refused(void) {
    int refusals = 0;
    for (size_t bit = 8; !refusals; bit++) {
        const Thing crate = {0};
        nr_replica_info info;
        start();
        OK(nr_server_spawn(SERVER, CRATE, 1000, NR_NO_CLIENT, &crate, sizeof crate));
        Datagram forged = tamper_intercept(0);
        CHECK(tamper_flip(&forged, bit));
        const int32_t status = nr_client_receive(CLIENT, game_now(), forged.bytes, forged.length);
        refusals += status == NR_ERROR_BAD_PACKET && strstr(nr_last_error(), "provisional id");
        CHECK_STATUS(nr_client_get_replica_info(CLIENT, (uint32_t)-1000, &info, sizeof info), NR_EMPTY);
    }
}

static void a_host_sees_each_rocket_once(void) {
    const Setup setup = game_setup();
    const Thing gunner = {.ammunition = 1000};
    nr_client_step step;
    Order order;
    start_with(&setup, NR_MODE_PREDICTED);
    game_stop();
    game.frame_rate = 144;
    match_create(&game.match, manifest_for(&setup, NR_MODE_PREDICTED, 1), NULL);
    match_join(&game.match, NULL, NULL);
    OK(nr_client_exchange(CLIENT, 0, SERVER, 0));
    OK(nr_server_spawn(SERVER, GUNNER, PLAYER, 0, &gunner, sizeof gunner));
    for (game.frame = 1; game.frame < 600; game.frame++) {
        game.order.fire = game.frame > 100 && game.frame < 300 && game.frame % 40 == 0;
        OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
        while (MORE(nr_client_next_step(CLIENT, &order, sizeof order, &step, sizeof step))) run_step(CLIENT, &order, &step);
        OK(nr_client_exchange(CLIENT, game_now(), SERVER, 0));
        while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) run_tick();
        OK(nr_client_exchange(CLIENT, game_now(), SERVER, 0));
        look();
    }
    check_flew_once(5);
}

static void the_self_test_finds_nothing_in_a_game_with_rockets(void) {
    Setup setup = game_setup();
    nr_correction correction;
    setup.client.self_test_ticks = 4, setup.client.max_corrections = 16;
    start_with(&setup, NR_MODE_PREDICTED);
    for (int i = 0; i < 3; i++) click(), run(0.4);
    run(2);
    check_flew_once(3);
    CHECK_STATUS(nr_client_next_correction(CLIENT, &correction, sizeof correction), NR_EMPTY);
}

static void spawns_beyond_the_verdicts_that_may_be_owed_are_sent_as_any_other(void) {
    start();
    play.pellets = 520, play.fuse = 1000, game.client_heard_count = 0;
    game.order.fire = 1;
    game_frame();
    game.order.fire = 0, game.on_step = NULL;
    game_run(2);
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWN_CONFIRMED), 512);
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWN_REFUSED), 8);
    CHECK_EQ(client_stats().visible_entities, 1 + 520);
}

static void try_bad_calls(nr_client client, const Order *order, const nr_client_step *step) {
    const Thing good = {0}, bad = {.position = {NAN}};
    (void)order, (void)step;
    CHECK_ERROR(nr_client_spawn(client, GUNNER, &good, sizeof good, NULL), NR_ERROR_INVALID_STATE, "predict_spawns");
    CHECK_ERROR(nr_client_spawn(client, TYPES, &good, sizeof good, NULL), NR_ERROR_NOT_FOUND, "entity_type");
    REFUSED(nr_client_spawn(client, ROCKET, &bad, sizeof bad, NULL), "position");
    REFUSED(nr_client_spawn(client, ROCKET, &good, 3, NULL), "3 bytes");
    CHECK_ERROR(nr_client_despawn(client, PLAYER), NR_ERROR_INVALID_STATE, "predict_spawns");
    CHECK_ERROR(nr_client_despawn(client, 77), NR_ERROR_NOT_FOUND, "77");
    for (int i = 0; i < 1024; i++) OK(nr_client_spawn(client, ROCKET, &good, sizeof good, NULL));
    CHECK_ERROR(nr_client_spawn(client, ROCKET, &good, sizeof good, NULL), NR_ERROR_LIMIT, "1024");
    game.on_step = NULL;
}

static void bad_calls_are_refused(void) {
    const Thing rocket = {0};
    start();
    CHECK_ERROR(nr_client_spawn(CLIENT, ROCKET, &rocket, sizeof rocket, NULL), NR_ERROR_INVALID_STATE, "no step");
    CHECK_ERROR(nr_client_despawn(CLIENT, PLAYER), NR_ERROR_INVALID_STATE, "no step");
    REFUSED(nr_server_spawn(SERVER, GUNNER, NR_FIRST_PROVISIONAL_ID, 0, &rocket, sizeof rocket), "predict_spawns");
    game.on_step = try_bad_calls;
    game_run(1);
    CHECK(game.on_step == NULL);
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWN_REFUSED), 1024);
}

static void both_ends_must_agree_on_it(void) {
    const Setup setup = game_setup();
    const nr_manifest other = manifest_for(&setup, NR_MODE_PREDICTED, 0);
    nr_client stranger;
    start();
    OK(nr_client_create(other, NULL, &stranger));
    CHECK_ERROR(nr_client_exchange(stranger, game_now(), SERVER, 5), NR_ERROR_SCHEMA_MISMATCH, "Rocket");
    OK(nr_client_destroy(stranger));
    OK(nr_manifest_destroy(other));
}

int main(void) {
    RUN(each_pellet_is_drawn_at_once_and_joins_its_own);
    RUN(pellets_wait_for_verdicts_that_do_not_fit_in_a_packet);
    RUN(a_rocket_that_the_budget_holds_back_lives_on);
    RUN(a_rocket_that_comes_before_the_client_has_stepped_is_drawn_once);
    RUN(replays_spawn_the_same_rocket_again);
    RUN(a_refused_rocket_goes_and_the_game_hears_why);
    RUN(a_replay_that_finds_no_ammunition_takes_the_rocket_back);
    RUN(a_point_blank_rocket_is_confirmed_and_explodes_once);
    RUN(a_late_click_is_one_rocket);
    RUN(a_rocket_that_has_exploded_is_not_flown_again_for_a_very_late_click);
    RUN(a_late_start_to_rapid_fire_leaves_as_many_rockets_as_the_server_made);
    RUN(a_crate_that_the_server_keeps_comes_back);
    RUN(a_crate_that_a_late_click_breaks_stays_broken);
    RUN(a_rocket_that_the_client_did_not_predict_is_an_ordinary_spawn);
    RUN(a_rocket_can_go_on_in_another_mode);
    RUN(a_rocket_that_its_owner_may_not_see_is_refused);
    RUN(a_change_of_level_ends_the_rockets_in_flight);
    RUN(a_rocket_has_its_verdict_before_the_connection_ends);
    RUN(a_reference_to_a_predicted_rocket_needs_no_correction);
    RUN(a_first_state_between_two_steps_of_its_precision_needs_no_correction);
    RUN(a_client_that_is_loading_spawns_nothing);
    RUN(rockets_end_before_the_level_does_in_a_game_that_has_stopped_stepping);
    RUN(a_crate_that_the_client_has_broken_has_no_change_events);
    RUN(a_crate_that_came_back_explodes_again_only_much_later);
    RUN(a_provisional_id_from_the_server_is_refused);
    RUN(a_host_sees_each_rocket_once);
    RUN(the_self_test_finds_nothing_in_a_game_with_rockets);
    RUN(spawns_beyond_the_verdicts_that_may_be_owed_are_sent_as_any_other);
    RUN(bad_calls_are_refused);
    RUN(both_ends_must_agree_on_it);
    game_stop();
    return finish("world_spawns");
}
