/* A moving body goes on moving, forwards and at about its speed, whoever draws it and whoever steps it. */
#include "support/game_rig.h"

enum { CAR = 1, SEATS = 3, SPEED = 20 };

static const uint32_t modes[] = {NR_MODE_INTERPOLATED, NR_MODE_PREDICTED, NR_MODE_RECKONED, NR_MODE_AUTHORITATIVE};
static const double delays_s[] = {0.005, 0.06, 0.25};

/* The car turns at `turn` radians a second, on a circle about the origin, or else goes along x. A client steps it
 * `haste` times as fast as the server does. */
static double turn, haste;
static uint32_t type;

static void drive(Unit *car, double speed) {
    const double angle = turn ? atan2(car->position[1], car->position[0]) + turn * speed / SPEED / 60 : 0;
    car->position[0] = (float)(turn ? SPEED / turn * cos(angle) : car->position[0] + speed / 60);
    car->position[1] = (float)(turn ? SPEED / turn * sin(angle) : 0);
    car->velocity[0] = (float)(turn ? -speed * sin(angle) : speed);
    car->velocity[1] = (float)(turn ? speed * cos(angle) : 0);
}

static int a_client_has_authority(void) {
    nr_replica_info info;
    OK(nr_server_get_replica_info(SERVER, NR_NO_CLIENT, CAR, &info, sizeof info));
    if (info.owner == NR_NO_CLIENT) return 0;
    OK(nr_server_get_replica_info(SERVER, info.owner, CAR, &info, sizeof info));
    return info.mode == NR_MODE_AUTHORITATIVE;
}

typedef struct {
    Unit last;
    int has_last;
    /* Of the speed along the path as a share of the car's, and of the distance from the path. */
    double least, most, furthest;
} Watch;

/* One for each seat, and then the server's. */
static Watch watches[SEATS + 1];

static void watch(Watch *seen, Unit car, double per_second) {
    const float *from = seen->last.position, *to = car.position;
    const double swept = atan2(from[0] * (double)to[1] - from[1] * (double)to[0], from[0] * (double)to[0] + from[1] * (double)to[1]);
    const double share = (turn ? swept / turn : (to[0] - from[0]) / SPEED) * per_second;
    if (seen->has_last) seen->least = fmin(seen->least, share), seen->most = fmax(seen->most, share);
    seen->furthest = fmax(seen->furthest, fabs(turn ? hypot(to[0], to[1]) - SPEED / turn : to[1]));
    seen->last = car, seen->has_last = 1;
}

static void serve(void) {
    Unit car = server_unit(CAR);
    if (!a_client_has_authority()) drive(&car, SPEED), set_unit(CAR, car);
    watch(&watches[SEATS], car, 60);
}

static void step(nr_client client, const Order *order, const nr_client_step *info) {
    Unit car = unit_at(0);
    (void)order, (void)info;
    if (!MORE(nr_client_get_predicted(client, CAR, &car, sizeof car))) return;
    drive(&car, SPEED * haste);
    OK(nr_client_set_predicted(client, CAR, &car, sizeof car));
}

static Unit drawn_by(uint32_t seat) {
    Unit car = unit_at(0);
    OK(nr_client_sample(game.match.seats[seat].client, type, CAR, &car, sizeof car));
    return car;
}

static void run_watched(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        game_frame();
        for (uint32_t seat = 0; seat < SEATS; seat++) watch(&watches[seat], drawn_by(seat), game.frame_rate);
    }
}

static void forget_watches(void) {
    for (int i = 0; i <= SEATS; i++) watches[i].least = watches[i].most = 1, watches[i].furthest = 0;
}

static void start_with(Setup setup, double delay_s, double radians_a_second, uint32_t of_type) {
    setup.link.delay_s = delay_s;
    game_start(&setup, SEATS);
    turn = radians_a_second, haste = 1, type = of_type;
    game.origin = game_now(), game.frame = 0, game.frame_rate = 144;
    const Unit car = unit_at((float)(turn ? SPEED / turn : 0));
    OK(nr_server_spawn(SERVER, type, CAR, 0, &car, sizeof car));
    memset(watches, 0, sizeof watches);
    game.on_tick = serve, game.on_step = step;
    game_run(2.5);
    run_watched(0.5);
    forget_watches();
}

static void check_watches(double least, double most, double furthest) {
    for (int i = 0; i <= SEATS; i++) {
        CHECK_AT_MOST(least, watches[i].least);
        CHECK_AT_MOST(watches[i].most, most);
        CHECK_AT_MOST(watches[i].furthest, furthest);
    }
    forget_watches();
}

static void set_mode(uint32_t seat, uint32_t mode) { OK(nr_server_set_mode(SERVER, seat, CAR, mode)); }

static void every_change_of_mode_keeps_the_pace(void) {
    /* From predicted, this passes through all twelve ordered pairs. */
    const int tour[] = {0, 1, 2, 0, 2, 1, 3, 0, 3, 2, 3, 1};
    for (size_t link = 0; link < COUNT(delays_s); link++) {
        for (int shape = 0; shape < (brief() ? 1 : 4); shape++) {
            start_with(game_setup(), delays_s[link], shape % 2 ? 0 : 0.8, shape / 2 ? MARKER : UNIT);
            for (size_t i = 0; i < COUNT(tour); i++) {
                set_mode(0, modes[tour[i]]);
                run_watched(3);
            }
            check_watches(0.25, 1.75, 0.1 + 8 * delays_s[link]);
        }
    }
}

static void a_mode_may_change_again_before_the_last_change_is_over(void) {
    uint64_t seed = 5;
    for (size_t link = 0; link < COUNT(delays_s); link++) {
        start_with(game_setup(), delays_s[link], 0.5, UNIT);
        for (int change = 0; change < (brief() ? 10 : 80); change++) {
            set_mode(random_bits(&seed) % 2, modes[random_bits(&seed) % 3]);
            run_watched(0.4 * random_unit(&seed));
        }
        check_watches(0.25, 1.75, 0.1 + 8 * delays_s[link]);
    }
}

static void a_car_keeps_its_pace_as_it_changes_hands(void) {
    const uint32_t owners[] = {1, NR_NO_CLIENT, 0, 1, 0};
    for (size_t link = 0; link < COUNT(delays_s); link++) {
        for (int variant = 0; variant < (brief() ? 1 : 4); variant++) {
            Setup setup = game_setup();
            setup.unit.owner_mode = variant / 2 ? NR_MODE_PREDICTED : NR_MODE_AUTHORITATIVE;
            start_with(setup, delays_s[link], variant % 2 ? 0 : 0.8, UNIT);
            for (size_t i = 0; i < COUNT(owners); i++) {
                OK(nr_server_set_owner(SERVER, CAR, owners[i]));
                run_watched(3.01);
            }
            /* The former owner guesses ahead of the server's own guess. */
            check_watches(0.25, 1.75, 0.1 + 20 * delays_s[link]);
        }
    }
}

static void a_rough_link_never_draws_a_change_backwards(void) {
    for (uint64_t seed = 1; seed <= (brief() ? 1 : 6); seed++) {
        Setup setup = game_setup();
        setup.link.seed = seed, setup.link.jitter_s = 0.02, setup.link.loss = 0.05;
        setup.unit.owner_mode = seed % 2 ? NR_MODE_AUTHORITATIVE : NR_MODE_PREDICTED;
        setup.unit.other_mode = seed % 3 ? NR_MODE_INTERPOLATED : NR_MODE_RECKONED;
        start_with(setup, 0.08, 0.5, UNIT);
        for (uint32_t change = 1; change < 12; change++) {
            OK(nr_server_set_owner(SERVER, CAR, change % 4 == 3 ? NR_NO_CLIENT : change % 4));
            run_watched(1.3);
        }
        /* A late state of an owner's is a pause and a leap on the server, so only the drawing is judged. */
        for (int seat = 0; seat < SEATS; seat++) {
            CHECK_AT_MOST(0, watches[seat].least);
            CHECK_AT_MOST(watches[seat].most, 2.5);
        }
    }
}

static void the_gap_is_known_though_the_server_has_waited_for_inputs(void) {
    Setup setup = game_setup();
    setup.server.missing_input = NR_MISSING_WAIT;
    start_with(setup, 0.05, 0.8, UNIT);
    game_set_loss(game.match.seats[0].up, 1);
    run_watched(1.5);
    game_set_loss(game.match.seats[0].up, 0);
    run_watched(5);
    forget_watches();
    for (int change = 0; change < 4; change++) {
        set_mode(0, modes[change % 2]);
        run_watched(2);
    }
    check_watches(0.25, 1.75, 0.5);
}

static void a_host_keeps_the_pace_too(void) {
    const Setup setup = game_setup();
    game_start(&setup, 0);
    match_join(&game.match, NULL, NULL);
    turn = 0, type = UNIT;
    spawn(CAR, 0, unit_at(0));
    game.on_tick = serve, game.order.push = SPEED;
    memset(watches, 0, sizeof watches);
    for (int frame = 0; frame < 60; frame++) game_host_frame();
    forget_watches();
    for (int frame = 0; frame < 40 * 13; frame++) {
        const int tour[] = {1, 0, 1, 2, 0, 2, 1, 3, 0, 3, 2, 3, 1};
        if (frame % 40 == 0) set_mode(0, modes[tour[frame / 40]]);
        game_host_frame();
        watch(&watches[0], drawn_by(0), 60);
    }
    check_watches(0.9, 1.1, 0);
}

static void start_unowned(double delay_s) {
    Setup setup = game_setup();
    setup.unit.owner_mode = NR_MODE_AUTHORITATIVE;
    start_with(setup, delay_s, 0, UNIT);
    OK(nr_server_set_owner(SERVER, CAR, NR_NO_CLIENT));
    run_watched(2);
    forget_watches();
}

static void the_server_eases_into_an_owner_who_drives_differently(void) {
    for (int faster = 0; faster < 2; faster++) {
        start_unowned(0.1);
        haste = faster ? 1.3 : 0.7;
        OK(nr_server_set_owner(SERVER, CAR, 0));
        run_watched(3);
        CHECK(watches[SEATS].least > 0.3 && watches[SEATS].most < 1.7);
        /* Then it has the owner's states as they are. */
        haste = 0;
        game_run(1);
        CHECK_NEAR(server_unit(CAR).position[0], drawn_by(0).position[0], 0.001);
    }
}

static void the_server_guesses_only_motion_and_only_for_a_while(void) {
    start_unowned(0.05);
    Unit car = server_unit(CAR);
    car.health = 50, set_unit(CAR, car);
    game_set_loss(game.match.seats[0].up, 1);
    OK(nr_server_set_owner(SERVER, CAR, 0));
    game_run(4);
    CHECK_NEAR(server_unit(CAR).position[0] - car.position[0], 1.5 * SPEED, 0.4);
    CHECK_EQ(server_unit(CAR).health, 50);
}

static void the_games_own_state_ends_the_guess(void) {
    for (int teleports = 0; teleports < 2; teleports++) {
        start_unowned(0.05);
        game_set_loss(game.match.seats[0].up, 1);
        OK(nr_server_set_owner(SERVER, CAR, 0));
        game_run(0.2);
        Unit car = server_unit(CAR);
        car.position[0] = -8;
        OK((teleports ? nr_server_teleport : nr_server_set_state)(SERVER, CAR, &car, sizeof car));
        game_run(1);
        CHECK(server_unit(CAR).position[0] == -8);
    }
}

static void a_body_at_rest_stays_so_whatever_its_rate_says(void) {
    start_unowned(0.05);
    game.on_tick = NULL, game.on_step = NULL;
    game_run(1);
    const Unit car = server_unit(CAR);
    OK(nr_server_set_owner(SERVER, CAR, 0));
    for (int frame = 0; frame < 144; frame++) {
        game_frame();
        CHECK(server_unit(CAR).position[0] == car.position[0] && drawn_by(0).position[0] == car.position[0]);
    }
}

/* No step here changes the health or the secret. */
static void start_parked(uint32_t owner, uint32_t owner_mode, uint32_t other_mode) {
    Setup setup = game_setup();
    Unit car = unit_at(5);
    setup.unit.owner_mode = owner_mode, setup.unit.other_mode = other_mode;
    game_start(&setup, 2);
    game.on_step = step_all_units;
    car.health = 100, car.secret = 30;
    spawn(CAR, owner, car);
    game_run(2);
}

static void damage_car(void) {
    Unit car = server_unit(CAR);
    car.health = 50, set_unit(CAR, car);
}

static void check_damage_is_kept(void) {
    Unit stepped = unit_at(0);
    game_set_loss(game.match.seats[0].down, 0);
    game_run(2);
    OK(nr_client_get_predicted(CLIENT, CAR, &stepped, sizeof stepped));
    CHECK(server_unit(CAR).health == 50 && server_unit(CAR).secret == 30);
    CHECK(stepped.health == 50 && stepped.secret == 30);
}

static void a_new_owner_starts_from_the_servers_state_whatever_it_had(void) {
    for (size_t i = 0; i < COUNT(modes) - 1; i++) {
        start_parked(1, NR_MODE_AUTHORITATIVE, modes[i]);
        damage_car();
        OK(nr_server_set_owner(SERVER, CAR, 0));
        check_damage_is_kept();
    }
}

static void so_does_an_owner_that_was_predicting(void) {
    for (int lost_ticks = 0; lost_ticks < 10; lost_ticks += 3) {
        start_parked(0, NR_MODE_PREDICTED, NR_MODE_INTERPOLATED);
        game_set_loss(game.match.seats[0].down, 1);
        damage_car();
        game_run(lost_ticks / 60.0);
        OK(nr_server_set_mode(SERVER, 0, CAR, NR_MODE_AUTHORITATIVE));
        check_damage_is_kept();
    }
}

static void and_one_that_never_heard_of_losing_authority(void) {
    for (int lost_ticks = 0; lost_ticks < 13; lost_ticks++) {
        start_parked(0, NR_MODE_AUTHORITATIVE, NR_MODE_INTERPOLATED);
        game_set_loss(game.match.seats[0].down, 1);
        OK(nr_server_set_owner(SERVER, CAR, NR_NO_CLIENT));
        damage_car();
        game_run(lost_ticks / 60.0);
        OK(nr_server_set_owner(SERVER, CAR, 0));
        check_damage_is_kept();
    }
}

static void a_teleport_overrules_the_new_owners_own_motion(void) {
    start_with(game_setup(), 0.05, 0, UNIT);
    set_mode(0, NR_MODE_PREDICTED);
    game_run(2);
    game.on_tick = NULL, game.on_step = step_all_units, game.order.push = 5;
    game_set_loss(game.match.seats[0].down, 1);
    Unit car = server_unit(CAR);
    car.velocity[0] = 0, set_unit(CAR, car);
    game_run(0.5);
    game.order.push = 0, car.position[1] = 4;
    OK(nr_server_teleport(SERVER, CAR, &car, sizeof car));
    set_mode(0, NR_MODE_AUTHORITATIVE);
    game_set_loss(game.match.seats[0].down, 0);
    game_run(2);
    CHECK_NEAR(server_unit(CAR).position[0], car.position[0], 1);
    CHECK_EQ(server_unit(CAR).position[1], 4);
}

/* The position and the velocity are the owner's alone, so a bystander has predicted them as 0. */
static void a_rate_that_the_new_owner_never_had_comes_from_the_server(void) {
    const nr_field fields[] = {
        {NR_FIELD(Unit, health, NR_KIND_I32)},
        {NR_FIELD(Unit, position, NR_KIND_VEC3), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Unit, velocity, NR_KIND_VEC3), .scope = NR_SCOPE_OWNER, .rate_of = "position"},
    };
    Setup setup = game_setup();
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    setup.unit.owner_mode = NR_MODE_AUTHORITATIVE, setup.unit.other_mode = NR_MODE_PREDICTED;
    OK(nr_schema_create("Tank", sizeof(Unit), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(order, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, schema, &setup.unit, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    Unit car = unit_at(78);
    car.velocity[0] = -1;
    spawn(CAR, NR_NO_CLIENT, car);
    for (; car.health < 60; car.health++) set_unit(CAR, car), game_frame();
    OK(nr_server_set_owner(SERVER, CAR, 0));
    game_run(2);
    CHECK_NEAR(server_unit(CAR).position[0], 78, 1);
    CHECK_NEAR(server_unit(CAR).velocity[0], -1, 0.01);
}

enum { WALL = 10 };
static int ticks_before_wall;

/* The health counts the steps. */
static void run_at_wall(Unit *car, const Order *order) {
    const int is_before = car->position[0] <= WALL;
    unit_step(car, order);
    if (is_before && car->position[0] > WALL) car->position[0] = WALL, car->velocity[0] = 0;
    car->health += order->fire;
}

static void step_at_wall(nr_client client, const Order *order, const nr_client_step *step) {
    Unit car = unit_at(0);
    (void)step;
    if (!MORE(nr_client_get_predicted(client, CAR, &car, sizeof car))) return;
    run_at_wall(&car, order);
    OK(nr_client_commit_predicted(client, CAR, &car, sizeof car));
}

static void hand_over_near_wall(void) {
    Order order;
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0)) && !a_client_has_authority()) {
        Unit car = server_unit(CAR);
        run_at_wall(&car, &order);
        OK(nr_server_commit_state(SERVER, CAR, &car, sizeof car));
        if (car.position[0] < WALL - 0.05 - 0.1 * ticks_before_wall) continue;
        OK(nr_server_set_mode(SERVER, 0, CAR, NR_MODE_AUTHORITATIVE));
        game_set_loss(game.match.seats[0].down, 1);
    }
}

static void an_owner_that_was_predicting_takes_no_guess_and_loses_no_step(void) {
    for (ticks_before_wall = 0; ticks_before_wall < 6; ticks_before_wall++) {
        Setup setup = game_setup();
        game_start(&setup, 1);
        game.on_step = step_at_wall, game.on_tick = hand_over_near_wall;
        spawn(CAR, 0, unit_at(0));
        game_run(1);
        game.order.push = 6, game.order.fire = 1;
        game_run(2);
        game_set_loss(game.match.seats[0].down, 0);
        game_run(1);
        game.order.fire = 0;
        game_run(1);
        CHECK(a_client_has_authority());
        CHECK_NEAR(server_unit(CAR).position[0], WALL, 0.01);
        CHECK_EQ(server_unit(CAR).health, 3 * 60);
    }
}

static void nor_does_one_that_hitches_as_it_is_handed_over(void) {
    Setup setup = game_setup();
    ticks_before_wall = 5;
    game_start(&setup, 1);
    game.on_step = step_at_wall, game.on_tick = hand_over_near_wall;
    spawn(CAR, 0, unit_at(0));
    game.order.push = 6;
    while (server_unit(CAR).position[0] < WALL - 1.5) game_frame();
    for (int frame = 0; frame < 40; frame++) {
        game.frame++;
        game_server_frame();
        game_set_loss(game.match.seats[0].down, 0);
    }
    CHECK(a_client_has_authority());
    game_run(3);
    CHECK_NEAR(server_unit(CAR).position[0], WALL, 0.01);
}

static void step_and_fire(nr_client client, const Order *order, const nr_client_step *step) {
    const Unit car = unit_at(5);
    uint32_t id;
    step_all_units(client, order, step);
    if (order->fire) CHECK(nr_client_spawn(client, UNIT, &car, sizeof car, &id) >= 0);
}

static void spawn_when_fired(void) {
    Order order;
    Unit car = unit_at(9);
    car.health = 50, car.secret = 30;
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) {
        if (order.fire) spawn(CAR, 0, car);
    }
}

static void a_predicted_spawn_takes_what_the_server_chose_for_it(void) {
    Setup setup = game_setup();
    setup.unit.predict_spawns = 1, setup.unit.owner_mode = NR_MODE_AUTHORITATIVE;
    game_start(&setup, 1);
    game.on_step = step_and_fire, game.on_tick = spawn_when_fired;
    game.order.fire = 1;
    game_frame();
    game.order.fire = 0;
    check_damage_is_kept();
    CHECK_EQ(server_unit(CAR).position[0], 9);
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_SPAWN_CONFIRMED), 1);
}

static void fire_and_step(nr_client client, const Order *order, const nr_client_step *step) {
    Unit car = unit_at(9);
    uint32_t id;
    car.health = 50, car.secret = 30;
    if (order->fire) CHECK(nr_client_spawn(client, UNIT, &car, sizeof car, &id) >= 0);
    step_all_units(client, order, step);
}

static void one_that_its_first_step_moves_is_not_put_back(void) {
    Setup setup = game_setup();
    setup.unit.predict_spawns = 1, setup.unit.owner_mode = NR_MODE_AUTHORITATIVE;
    game_start(&setup, 1);
    game.on_step = fire_and_step, game.on_tick = spawn_when_fired;
    game_set_loss(game.match.seats[0].down, 1);
    game.order.fire = 1, game.order.push = 6;
    game_frame();
    game.order.fire = 0;
    game_run(0.5);
    game.order.push = 0;
    check_damage_is_kept();
    CHECK_NEAR(server_unit(CAR).position[0], 9 + 3.1, 0.15);
}

static void a_transition_ends_on_the_new_modes_own_drawing(void) {
    start_with(game_setup(), 0.06, 0.8, UNIT);
    set_mode(0, NR_MODE_INTERPOLATED);
    run_watched(1.1);
    const Unit ours = drawn_by(0), theirs = drawn_by(1);
    CHECK(!memcmp(ours.position, theirs.position, sizeof ours.position));
}

static void a_teleport_in_a_transition_is_one_jump(void) {
    for (int phase = 0; phase < (brief() ? 4 : 40); phase++) {
        start_with(game_setup(), 0.1, 0, UNIT);
        set_mode(phase % 2, phase % 2 ? NR_MODE_PREDICTED : NR_MODE_INTERPOLATED);
        run_watched(0.05 * (phase / 2));
        Unit car = server_unit(CAR);
        car.position[0] += 1000;
        OK(nr_server_teleport(SERVER, CAR, &car, sizeof car));
        int jumps = 0;
        for (int frame = 0; frame < 300; frame++) {
            const double before = drawn_by(phase % 2).position[0];
            game_frame();
            const double moved = drawn_by(phase % 2).position[0] - before;
            /* The last of an ease may be a rounding error. */
            CHECK(moved > -0.001);
            jumps += moved > 2.0 * SPEED / 144;
        }
        CHECK_EQ(jumps, 1);
    }
}

static void with_easing_off_a_change_of_mode_is_drawn_at_once(void) {
    Setup setup = game_setup();
    setup.client.ease_s = 0;
    start_with(setup, 0.06, 0, UNIT);
    set_mode(0, NR_MODE_INTERPOLATED);
    run_watched(0.15);
    CHECK(drawn_by(0).position[0] == drawn_by(1).position[0]);
}

int main(void) {
    RUN(every_change_of_mode_keeps_the_pace);
    RUN(a_mode_may_change_again_before_the_last_change_is_over);
    RUN(a_car_keeps_its_pace_as_it_changes_hands);
    RUN(a_rough_link_never_draws_a_change_backwards);
    RUN(the_gap_is_known_though_the_server_has_waited_for_inputs);
    RUN(a_host_keeps_the_pace_too);
    RUN(the_server_eases_into_an_owner_who_drives_differently);
    RUN(the_server_guesses_only_motion_and_only_for_a_while);
    RUN(the_games_own_state_ends_the_guess);
    RUN(a_body_at_rest_stays_so_whatever_its_rate_says);
    RUN(a_new_owner_starts_from_the_servers_state_whatever_it_had);
    RUN(so_does_an_owner_that_was_predicting);
    RUN(and_one_that_never_heard_of_losing_authority);
    RUN(a_teleport_overrules_the_new_owners_own_motion);
    RUN(a_rate_that_the_new_owner_never_had_comes_from_the_server);
    RUN(an_owner_that_was_predicting_takes_no_guess_and_loses_no_step);
    RUN(nor_does_one_that_hitches_as_it_is_handed_over);
    RUN(a_predicted_spawn_takes_what_the_server_chose_for_it);
    RUN(one_that_its_first_step_moves_is_not_put_back);
    RUN(a_transition_ends_on_the_new_modes_own_drawing);
    RUN(a_teleport_in_a_transition_is_one_jump);
    RUN(with_easing_off_a_change_of_mode_is_drawn_at_once);
    game_stop();
    return finish("world_handover");
}
