/* The events that a client gets for the fields and lives that it watches. */
#include "support/swarm.h"

enum { POSITION, HEALTH, VELOCITY, ROTATION, SECRET, STEPS };

typedef struct {
    nr_event event;
    Unit states[2];
    /* The health that was drawn in the event's frame, and in the frame before. */
    int32_t drawn[2];
} Change;

static Change changes[4096];
static int change_count;

static void run(double seconds) {
    static int32_t last_health;
    for (long frames = lround(seconds * 60); frames > 0; frames--) {
        Unit bytes[MATCH_MTU / sizeof(Unit) + 1], drawn = unit_at(0);
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
        if (!MORE(nr_client_sample(CLIENT, UNIT, 1, &drawn, sizeof drawn))) drawn.health = INT32_MIN;
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));) {
            CHECK(change_count < (int)COUNT(changes));
            Change *change = &changes[change_count++];
            *change = (Change){.event = event, .drawn = {drawn.health, last_health}};
            memcpy(change->states, bytes, event.length);
        }
        last_health = drawn.health;
    }
}

/* Unit 1 has spawned, and that event is forgotten. */
static void start(const Setup *setup, uint32_t owner) {
    game_start(setup, 1);
    spawn(1, owner, unit_at(0));
    run(1);
    change_count = 0;
}

static void set_health(uint32_t id, int32_t health) {
    Unit unit = server_unit(id);
    unit.health = health;
    set_unit(id, unit);
}

static void a_client_that_has_not_asked_hears_nothing_new(void) {
    const Setup setup = game_setup();
    start(&setup, NR_NO_CLIENT);
    set_health(1, 5);
    OK(nr_server_set_owner(SERVER, 1, 0));
    run(1);
    OK(nr_server_despawn(SERVER, 1));
    run(1);
    CHECK_EQ(change_count, 1);
    CHECK(changes[0].event.kind == NR_EVENT_DESPAWNED && changes[0].event.departure == 0 && changes[0].event.length == 0);
}

static void a_field_is_told_with_both_values_in_the_frame_that_first_draws_it(void) {
    for (int is_lossy = 0; is_lossy < 2; is_lossy++) {
        Setup setup = game_setup();
        setup.link.loss = 0.2 * is_lossy;
        start(&setup, NR_NO_CLIENT);
        OK(nr_client_watch_field(CLIENT, UNIT, HEALTH));
        for (int32_t health = 1; health <= 20; health++) {
            Unit unit = unit_at((float)health);
            unit.health = health;
            set_unit(1, unit);
            run(0.5 + health / 60.0);
        }
        run(1);
        CHECK_EQ(change_count, 20);
        for (int i = 0; i < change_count; i++) {
            const Change *change = &changes[i];
            CHECK(change->event.kind == NR_EVENT_FIELD_CHANGED && change->event.entity == 1 && change->event.field == HEALTH);
            CHECK_EQ(change->event.length, 2 * sizeof(Unit));
            CHECK(change->states[0].health == i && change->states[1].health == i + 1);
            CHECK(change->drawn[0] == i + 1 && change->drawn[1] == i);
        }
    }
}

static void a_predicted_entity_is_told_of_at_once(void) {
    Setup setup = game_setup();
    setup.client.min_delay_s = 0.5;
    start(&setup, 0);
    OK(nr_client_watch_field(CLIENT, UNIT, HEALTH));
    set_health(1, 9);
    run(0.2);
    CHECK(change_count == 1 && changes[0].states[1].health == 9);
}

static void each_watched_field_has_its_own_event(void) {
    const Setup setup = game_setup();
    Unit unit = unit_at(3);
    start(&setup, NR_NO_CLIENT);
    OK(nr_client_watch_field(CLIENT, UNIT, NR_ALL_FIELDS));
    OK(nr_client_watch_field(CLIENT, UNIT, HEALTH));
    unit.health = 4, unit.secret = 5;
    set_unit(1, unit);
    run(1);
    CHECK(change_count == 2 && changes[0].event.field == POSITION && changes[1].event.field == HEALTH);
    /* The secret that a new owner learns has not changed. */
    OK(nr_server_set_owner(SERVER, 1, 0));
    run(1);
    CHECK_EQ(change_count, 2);
    unit.secret = 6;
    set_unit(1, unit);
    run(1);
    CHECK(change_count == 3 && changes[2].states[0].secret == 5 && changes[2].states[1].secret == 6);
}

static void a_change_of_owner_and_of_mode_is_told(void) {
    const Setup setup = game_setup();
    start(&setup, NR_NO_CLIENT);
    OK(nr_client_watch_lifecycle(CLIENT, UNIT));
    OK(nr_server_set_owner(SERVER, 1, 5));
    run(1);
    OK(nr_server_set_owner(SERVER, 1, 0));
    run(1);
    CHECK_EQ(change_count, 3);
    const nr_event *first = &changes[0].event, *second = &changes[1].event, *third = &changes[2].event;
    CHECK(first->kind == NR_EVENT_OWNER_CHANGED && first->previous_owner == NR_NO_CLIENT && first->client == 5);
    CHECK(second->kind == NR_EVENT_OWNER_CHANGED && second->previous_owner == 5 && second->client == 0);
    CHECK(third->kind == NR_EVENT_MODE_CHANGED && third->previous_mode == NR_MODE_INTERPOLATED && third->mode == NR_MODE_PREDICTED);
}

static void a_despawn_says_why_and_has_the_last_state(void) {
    enum { AT_REST, AFTER_A_CHANGE, OUT_OF_RANGE, HIDDEN_FIRST, CASES };
    for (int how = 0; how < CASES; how++) {
        const Setup setup = game_setup();
        const int is_seen_to_go = how <= AFTER_A_CHANGE;
        start(&setup, NR_NO_CLIENT);
        set_health(1, 7);
        run(1);
        OK(nr_client_watch_lifecycle(CLIENT, UNIT));
        OK(nr_client_watch_field(CLIENT, UNIT, HEALTH));
        if (how == HIDDEN_FIRST) OK(nr_server_set_visibility(SERVER, 0, 1, NR_VISIBILITY_NEVER));
        if (how == OUT_OF_RANGE) OK(nr_server_set_view(SERVER, 0, (const double[3]){500}, 10));
        if (how != AT_REST) set_health(1, -1);
        if (how != OUT_OF_RANGE) OK(nr_server_despawn(SERVER, 1));
        run(1);
        CHECK_EQ(change_count, 1 + (how == AFTER_A_CHANGE));
        const Change *last = &changes[change_count - 1];
        CHECK(last->event.kind == NR_EVENT_DESPAWNED && last->event.length == sizeof(Unit));
        CHECK_EQ(last->event.departure, is_seen_to_go ? NR_DEPARTURE_DESPAWNED : NR_DEPARTURE_OUT_OF_VIEW);
        CHECK_EQ(last->states[0].health, how == AFTER_A_CHANGE ? -1 : 7);
    }
}

static void changes_that_nobody_takes_do_not_crowd_out_spawns(void) {
    Setup setup = game_setup();
    setup.manifest.max_visible_entities = 16;
    game_start(&setup, 1);
    OK(nr_client_watch_field(CLIENT, UNIT, POSITION));
    swarm_spawn(16);
    for (int frame = 0; frame < 300; frame++) {
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
    }
    change_count = 0;
    run(1.0 / 60);
    int spawns = 0;
    for (int i = 0; i < change_count; i++) spawns += changes[i].event.kind == NR_EVENT_SPAWNED;
    CHECK(spawns == 16 && change_count <= 4 * 16 && client_stats().dropped_events > 1000);
}

static void states_that_do_not_fit_the_buffer_wait_for_a_larger_one(void) {
    typedef struct {
        float position[3];
        uint8_t unsent[MATCH_MTU];
    } Wide;
    static Wide states[2];
    const nr_field position = {NR_FIELD(Wide, position, NR_KIND_VEC3)};
    const Setup setup = game_setup();
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    nr_event event;
    OK(nr_schema_create("Wide", sizeof(Wide), &position, 1, &schema));
    OK(nr_manifest_create(order, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    game_start_with(manifest, &setup, 1);
    OK(nr_client_watch_field(CLIENT, 0, 0));
    OK(nr_server_spawn(SERVER, 0, 1, NR_NO_CLIENT, states, sizeof *states));
    game_run(1);
    states[0].position[0] = 2;
    OK(nr_server_set_state(SERVER, 1, states, sizeof *states));
    for (int frame = 0; frame < 60; frame++) {
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
    }
    CHECK_STATUS(nr_client_next_event(CLIENT, &event, sizeof event, states, MATCH_MTU), NR_ERROR_BUFFER_TOO_SMALL);
    CHECK(event.kind == NR_EVENT_FIELD_CHANGED && event.length == sizeof states);
    OK(nr_client_next_event(CLIENT, &event, sizeof event, states, sizeof states));
    CHECK(states[0].position[0] == 0 && states[1].position[0] == 2);
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
}

static void what_cannot_be_watched_is_refused(void) {
    const Setup setup = game_setup();
    game_start(&setup, 1);
    CHECK(nr_client_watch_lifecycle(CLIENT, 2) < 0 && nr_client_watch_field(CLIENT, 2, 0) < 0);
    CHECK_ERROR(nr_client_watch_field(CLIENT, UNIT, STEPS + 1), NR_ERROR_INVALID_ARGUMENT, "field");
    CHECK_ERROR(nr_client_watch_field(CLIENT, UNIT, STEPS), NR_ERROR_INVALID_ARGUMENT, "'steps' is local");
}

static void a_watched_spawn_has_its_first_state_though_it_has_gone(void) {
    const Setup setup = game_setup();
    float x;
    game_start(&setup, 1);
    OK(nr_client_watch_lifecycle(CLIENT, UNIT));
    game.client_heard_count = 0;
    spawn(1, NR_NO_CLIENT, unit_at(3));
    game_frame();
    set_unit(1, unit_at(4));
    game_frame();
    OK(nr_server_despawn(SERVER, 1));
    game.frame_rate = 5;
    game.origin += (double)game.frame / 60;
    game.frame = 0;
    game_run(3);
    CHECK_EQ(game.client_heard_count, 2);
    CHECK(game.client_heard[0].event.kind == NR_EVENT_SPAWNED && game.client_heard[0].event.length == sizeof(Unit));
    memcpy(&x, game.client_heard[0].bytes, sizeof x);
    CHECK_NEAR(x, 3, 0);
}

int main(void) {
    RUN(a_watched_spawn_has_its_first_state_though_it_has_gone);
    RUN(a_client_that_has_not_asked_hears_nothing_new);
    RUN(a_field_is_told_with_both_values_in_the_frame_that_first_draws_it);
    RUN(a_predicted_entity_is_told_of_at_once);
    RUN(each_watched_field_has_its_own_event);
    RUN(a_change_of_owner_and_of_mode_is_told);
    RUN(a_despawn_says_why_and_has_the_last_state);
    RUN(changes_that_nobody_takes_do_not_crowd_out_spawns);
    RUN(states_that_do_not_fit_the_buffer_wait_for_a_larger_one);
    RUN(what_cannot_be_watched_is_refused);
    game_stop();
    return finish("world_changes");
}
