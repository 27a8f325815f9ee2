/* Teleports, respawns and stalls that meet a change of mode, a loss or a host: each is drawn as one clean jump. */
#include "support/game_rig.h"

enum { FAR = 100 };

static const uint32_t owner_modes[] = {NR_MODE_PREDICTED, NR_MODE_RECKONED, NR_MODE_AUTHORITATIVE};
static Unit mover;

static void move(void) {
    mover.position[0] += mover.velocity[0] / 60;
    set_unit(1, mover);
}

static void start(const Setup *setup, uint32_t owner, float speed) {
    game_start(setup, 1);
    mover = unit_at(0), mover.velocity[0] = speed;
    spawn(1, owner, mover);
    game.on_tick = speed ? move : NULL;
    game_run(1);
}

static void teleport(void) {
    mover.position[0] = FAR;
    OK(nr_server_teleport(SERVER, 1, &mover, sizeof mover));
}

static void respawn(void) {
    OK(nr_server_despawn(SERVER, 1));
    spawn(1, NR_NO_CLIENT, unit_at(FAR));
}

/* Runs frames in which the unit is near one end or the other, and never comes back. Says whether it got there. */
static int is_far;
static int jumps_cleanly(int frames, void (*frame)(void)) {
    while (frames--) {
        frame();
        const double x = drawn_x(1);
        is_far |= x > FAR / 2;
        if (!isnan(x)) CHECK_NEAR(x, is_far ? FAR : 0, 2);
    }
    return is_far;
}

static void a_jump_near_a_change_of_owner_is_not_eased(void) {
    Setup setup = game_setup();
    setup.client.min_delay_s = 0.15;
    for (size_t mode = 0; mode < COUNT(owner_modes); mode++) {
        setup.unit.owner_mode = owner_modes[mode];
        for (int kind = 0; kind < 3; kind++) {
            for (int frames = 0; frames <= 15; frames += 3) {
                const int was_owned = kind == 2;
                start(&setup, was_owned ? 0 : NR_NO_CLIENT, 0);
                (kind == 1 ? respawn : teleport)();
                is_far = 0;
                jumps_cleanly(frames, game_frame);
                OK(nr_server_set_owner(SERVER, 1, was_owned ? NR_NO_CLIENT : 0));
                CHECK(jumps_cleanly(60, game_frame));
            }
        }
    }
}

static void teleport_once(void) {
    teleport();
    game.on_tick = NULL;
}

static void a_hosts_teleport_is_a_jump_at_any_frame_rate(void) {
    const Setup setup = game_setup();
    for (double rate = 60; rate < 240; rate += 84) {
        game_start(&setup, 0);
        game.origin = game_now(), game.frame = 0, game.frame_rate = rate;
        match_join(&game.match, NULL, NULL);
        spawn(1, 0, mover = unit_at(0));
        for (int frame = 0; frame < 100; frame++) game_host_frame();
        game.on_tick = teleport_once, is_far = 0;
        CHECK(jumps_cleanly(20, game_host_frame));
    }
}

static void a_lost_teleport_is_not_drawn_as_a_slide_to_the_last_state(void) {
    Setup setup = game_setup();
    setup.client.min_delay_s = 0.15;
    start(&setup, NR_NO_CLIENT, 0.6f);
    teleport();
    game_set_loss(game.match.seats[0].down, 1);
    game_run(0.05);
    game_set_loss(game.match.seats[0].down, 0);
    game.on_tick = NULL, is_far = 0;
    OK(nr_server_despawn(SERVER, 1));
    jumps_cleanly(40, game_frame);
    CHECK(isnan(drawn_x(1)));
}

static void a_pooled_id_ends_at_its_last_state_whichever_slot_it_takes_next(void) {
    const Setup setup = game_setup();
    game_start(&setup, 1);
    spawn(0, NR_NO_CLIENT, unit_at(0));
    mover = unit_at(0), mover.velocity[0] = 60;
    spawn(1, NR_NO_CLIENT, mover);
    game.on_tick = move;
    game_run(1);
    OK(nr_server_despawn(SERVER, 0));
    game_run(1);
    while (game.tick % 3) game_frame();
    game.on_tick = NULL;
    OK(nr_server_despawn(SERVER, 1));
    spawn(1, NR_NO_CLIENT, unit_at(-20));
    for (int frame = 0; frame < 30; frame++) {
        game_frame();
        CHECK(!(drawn_x(1) > mover.position[0] + 0.3));
    }
    CHECK_EQ(drawn_x(1), -20);
}

static void dead_reckoning_follows_a_server_that_has_dropped_time(void) {
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_RECKONED;
    for (int frames = 120; frames <= 600; frames += 240) {
        start(&setup, NR_NO_CLIENT, 6);
        game_run(3);
        for (int frame = 0; frame < frames; frame++) game.frame++, game_client_frame(game.match.seats);
        game_run(2);
        CHECK_NEAR(drawn_x(1), mover.position[0], 0.3);
    }
}

static void a_hitch_while_joining_is_not_taken_for_the_round_trip(void) {
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_RECKONED;
    game_start(&setup, 0);
    mover = unit_at(0), mover.velocity[0] = 6;
    spawn(1, NR_NO_CLIENT, mover);
    game.on_tick = move;
    match_join(&game.match, &setup.client, &setup.link);
    game_frame();
    for (int frame = 0; frame < 60; frame++) game.frame++, game_server_frame();
    game_run(1.5);
    CHECK_NEAR(drawn_x(1), mover.position[0], 0.3);
}

static void a_former_owner_loses_the_owners_fields_of_what_it_still_predicts(void) {
    Setup setup = game_setup();
    Unit unit = unit_at(0);
    setup.unit.other_mode = NR_MODE_PREDICTED, unit.secret = 7;
    game_start(&setup, 1);
    spawn(1, 0, unit);
    game_run(1);
    OK(nr_server_set_owner(SERVER, 1, NR_NO_CLIENT));
    game_run(0.5);
    OK(nr_client_sample(CLIENT, UNIT, 1, &unit, sizeof unit));
    CHECK_EQ(unit.secret, 0);
}

static int64_t leap_tick;

static void run_and_leap(void) {
    Unit unit = unit_at((float)(game.tick - leap_tick + (game.tick < leap_tick ? 0 : 1000)));
    unit.velocity[0] = 60;
    OK((game.tick == leap_tick ? nr_server_teleport : nr_server_set_state)(SERVER, 1, &unit, sizeof unit));
}

/* If it were drawn sooner, the entity would stand still until that snapshot. */
static void a_staggered_client_draws_a_jump_at_its_own_snapshot(void) {
    Setup setup = game_setup();
    setup.server.stagger_snapshots = 1;
    for (int offset = 0; offset < 3; offset++) {
        game_start(&setup, 1);
        leap_tick = game.tick + 120 + offset;
        spawn(1, NR_NO_CLIENT, unit_at(-120));
        game.on_tick = run_and_leap;
        while (game.tick < leap_tick + 30 && !(drawn_x(1) > 500)) game_frame();
        const double landed = drawn_x(1);
        game_frame();
        CHECK_NEAR(landed, 1002, 2);
        CHECK_NEAR(drawn_x(1), landed + 1, 0.2);
    }
}

enum { CROWD = 100, DECK = CROWD };

typedef struct {
    float position[3], velocity[3];
    uint64_t parent;
} Runner;

static enum { ONLY_RUNS, LEAPS, BOARDS } habit;
static Runner runners[CROWD];

static void run_crowd(void) {
    for (uint32_t id = 0; id < CROWD; id++) {
        Runner *runner = &runners[id];
        const int is_due = (game.tick + 7 * id) % 200 == 0;
        runner->velocity[1] = (float)cos((double)game.tick / 200 + id);
        for (int axis = 0; axis < 2; axis++) runner->position[axis] += runner->velocity[axis] / 60;
        if (is_due && habit == BOARDS) {
            uint64_t deck = 0;
            if (!runner->parent) OK(nr_server_get_reference(SERVER, DECK, &deck));
            OK(nr_server_reparent(SERVER, id, deck, runner, sizeof *runner));
        }
        if (is_due && habit == LEAPS) runner->position[0] += FAR;
        OK((is_due && habit == LEAPS ? nr_server_teleport : nr_server_set_state)(SERVER, id, runner, sizeof *runner));
    }
}

static void start_crowd(void) {
    const nr_field fields[] = {
        {NR_FIELD(Runner, position, NR_KIND_VEC3), .precision = 0.01, .snap_distance = habit == ONLY_RUNS ? 3 : 0},
        {NR_FIELD(Runner, velocity, NR_KIND_VEC3), .precision = 0.01, .rate_of = "position"},
        {NR_FIELD(Runner, parent, NR_KIND_PARENT)},
    };
    Setup setup = game_setup();
    nr_schema schema;
    nr_manifest manifest;
    const nr_schema order = game_order_schema();
    OK(nr_schema_create("Runner", sizeof(Runner), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(order, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    OK(nr_server_spawn(SERVER, 0, DECK, NR_NO_CLIENT, &(Runner){.position = {50}}, sizeof(Runner)));
    for (uint32_t id = 0; id < CROWD; id++) {
        runners[id] = (Runner){.velocity = {12}};
        OK(nr_server_spawn(SERVER, 0, id, NR_NO_CLIENT, &runners[id], sizeof(Runner)));
    }
    game.on_tick = run_crowd;
    game_run(1);
    OK(nr_server_set_bytes_per_second(SERVER, 0, habit == ONLY_RUNS ? 1000 : 2000));
    game_run(2);
}

/* Each is guessed for many metres past its last sample, and no curve leads from that one to the next. */
static void a_carried_entity_is_not_pulled_back_before_a_jump(void) {
    for (habit = ONLY_RUNS; habit <= BOARDS; habit++) {
        float last[CROWD];
        start_crowd();
        for (int frame = 0; frame < 200; frame++) {
            game_frame();
            for (uint32_t id = 0; id < CROWD; id++) {
                Runner drawn;
                OK(nr_client_sample(CLIENT, 0, id, &drawn, sizeof drawn));
                const double moved = frame ? drawn.position[0] - last[id] : 0.2;
                CHECK_AT_MOST(habit == LEAPS ? -0.01 : 0.1, moved);
                if (habit != LEAPS) CHECK_AT_MOST(moved, 0.3);
                last[id] = drawn.position[0];
            }
        }
        CHECK(connection_stats(0).deferred_updates > 20 * CROWD);
    }
}

static void a_mode_that_is_never_drawn_leaves_nothing_behind(void) {
    Setup setup = game_setup();
    setup.manifest.max_visible_entities = 2;
    game_start(&setup, 1);
    for (uint32_t id = 1; id <= 12; id++) {
        spawn(id, NR_NO_CLIENT, unit_at(0));
        game_run(0.3);
        OK(nr_server_set_mode(SERVER, 0, id, NR_MODE_RECKONED));
        game_run(0.1);
        OK(nr_server_set_mode(SERVER, 0, id, NR_MODE_INTERPOLATED));
        game_run(0.3);
        CHECK(drawn_x(id) == 0);
        OK(nr_server_despawn(SERVER, id));
    }
    CHECK_EQ(client_stats().dropped_samples, 0);
}

int main(void) {
    RUN(a_jump_near_a_change_of_owner_is_not_eased);
    RUN(a_hosts_teleport_is_a_jump_at_any_frame_rate);
    RUN(a_lost_teleport_is_not_drawn_as_a_slide_to_the_last_state);
    RUN(a_pooled_id_ends_at_its_last_state_whichever_slot_it_takes_next);
    RUN(dead_reckoning_follows_a_server_that_has_dropped_time);
    RUN(a_hitch_while_joining_is_not_taken_for_the_round_trip);
    RUN(a_former_owner_loses_the_owners_fields_of_what_it_still_predicts);
    RUN(a_staggered_client_draws_a_jump_at_its_own_snapshot);
    RUN(a_carried_entity_is_not_pulled_back_before_a_jump);
    RUN(a_mode_that_is_never_drawn_leaves_nothing_behind);
    game_stop();
    return finish("world_jumps");
}
