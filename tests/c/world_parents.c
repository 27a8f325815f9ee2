/* Parents: a child is drawn, seen and shot where its parent has taken it, whatever their modes. */
#include "support/game_rig.h"
#include "support/refused.h"

enum { SHIP, SAILOR, FLAT, GHOST };
enum { DECK = 1, OWN = 2, OTHER = 3, SWORD = 4, TICK_RATE = 60 };
static const double SPEED = 10, TURN = 0.35;

/* A ship or a sailor turns about z by a quaternion, and a flat thing by `heading`, in degrees. */
typedef struct {
    uint64_t parent;
    float position[3], velocity[3], rotation[4], spin[3], heading;
} Piece;

static Piece piece_at(uint64_t parent, float x, float y) { return (Piece){parent, {x, y}, .rotation = {0, 0, 0, 1}}; }

/* It sails round a circle, far from the origin. */
static Piece deck_at(int64_t tick) {
    const float angle = (float)(TURN * (double)tick / TICK_RATE), radius = (float)(SPEED / TURN), speed = (float)SPEED;
    return (Piece){0, {200 + radius * sinf(angle), -radius * cosf(angle)}, {speed * cosf(angle), speed * sinf(angle)},
                   {0, 0, sinf(angle / 2), cosf(angle / 2)}, {0, 0, (float)TURN}, 0};
}

static nr_manifest manifest_for(const Setup *setup, const char *ship_rotation) {
    const nr_field fields[] = {
        {NR_FIELD(Piece, position, NR_KIND_VEC3), .precision = 0.001},
        {NR_FIELD(Piece, velocity, NR_KIND_VEC3), .precision = 0.001, .rate_of = "position"},
        {NR_FIELD(Piece, rotation, NR_KIND_QUAT), .precision = 0.0002},
        {NR_FIELD(Piece, spin, NR_KIND_VEC3), .precision = 0.001, .rate_of = "rotation"},
        {NR_FIELD(Piece, parent, NR_KIND_PARENT)},
    };
    const nr_field flat_fields[] = {
        {NR_FIELD(Piece, parent, NR_KIND_PARENT)},
        {NR_FIELD(Piece, position, NR_KIND_VEC2), .precision = 0.001},
        {NR_FIELD(Piece, heading, NR_KIND_ANGLE), .precision = 0.01, .period = 360},
    };
    const nr_shape body = {sizeof body, NR_SHAPE_SPHERE, .radius = 0.02};
    nr_type_config configs[] = {setup->unit, setup->unit, setup->unit, setup->unit};
    nr_schema schemas[4], order = game_order_schema();
    nr_manifest manifest;
    configs[SHIP].keep_history = 1, configs[SHIP].rotation_field = ship_rotation, configs[FLAT].rotation_field = "heading";
    OK(nr_schema_create("Ship", sizeof(Piece), fields, 4, &schemas[SHIP]));
    OK(nr_schema_create("Sailor", sizeof(Piece), fields, 5, &schemas[SAILOR]));
    OK(nr_schema_create("Flat", sizeof(Piece), flat_fields, 3, &schemas[FLAT]));
    OK(nr_schema_create("Ghost", sizeof(Piece), fields + 2, 1, &schemas[GHOST]));
    OK(nr_manifest_create(order, &setup->manifest, &manifest));
    for (uint32_t type = SHIP; type <= GHOST; type++) {
        OK(nr_manifest_add_type(manifest, schemas[type], &configs[type], &body, type == SAILOR, NULL));
        OK(nr_schema_destroy(schemas[type]));
    }
    OK(nr_schema_destroy(order));
    return manifest;
}

static uint64_t reference_to(uint32_t id) {
    uint64_t reference;
    OK(nr_server_get_reference(SERVER, id, &reference));
    return reference;
}

static void add(uint32_t type, uint32_t id, uint32_t owner, Piece piece) { OK(nr_server_spawn(SERVER, type, id, owner, &piece, sizeof piece)); }

static int32_t set(uint32_t id, Piece piece) { return nr_server_set_state(SERVER, id, &piece, sizeof piece); }

static Piece stored(uint32_t id) {
    Piece piece = piece_at(0, 0, 0);
    OK(nr_server_get_state(SERVER, id, &piece, sizeof piece));
    return piece;
}

static Piece in_world(uint32_t id) {
    Piece piece = stored(id);
    OK(nr_server_reparent(SERVER, id, 0, &piece, sizeof piece));
    return piece;
}

static int is_drawn(uint32_t type, uint32_t id, Piece *piece) { return MORE(nr_client_sample(CLIENT, type, id, piece, sizeof *piece)); }

static Piece drawn(uint32_t type, uint32_t id) {
    Piece piece = piece_at(0, 0, 0);
    CHECK(is_drawn(type, id, &piece));
    return piece;
}

static double apart(const Piece *a, const Piece *b) { return hypot(a->position[0] - b->position[0], a->position[1] - b->position[1]); }

/* How far a child is drawn from a spot on a parent that turns about z. */
static double off_spot(const Piece *child, const Piece *parent, double x, double y) {
    const double angle = 2 * atan2(parent->rotation[2], parent->rotation[3]);
    const Piece spot = piece_at(0, (float)(parent->position[0] + x * cos(angle) - y * sin(angle)), (float)(parent->position[1] + x * sin(angle) + y * cos(angle)));
    return apart(child, &spot);
}

/* The deck sails, and a press puts the player on it or takes the player off, to stand still there. */
static void sail(void) {
    Order order;
    nr_replica_info info;
    if (nr_server_get_replica_info(SERVER, NR_NO_CLIENT, DECK, &info, sizeof info) == NR_OK) OK(set(DECK, deck_at(game.tick)));
    while (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0)) && order.fire) {
        Piece own = stored(OWN);
        OK(nr_server_reparent(SERVER, OWN, own.parent ? 0 : reference_to(DECK), &own, sizeof own));
        memset(own.velocity, 0, sizeof own.velocity), memset(own.spin, 0, sizeof own.spin);
        OK(nr_server_commit_state(SERVER, OWN, &own, sizeof own));
    }
}

static void predict(nr_client client, const Order *order, const nr_client_step *step) {
    Piece own, deck = deck_at(step->tick);
    uint64_t parent = 0;
    if (MORE(nr_client_get_predicted(client, DECK, &own, sizeof own))) OK(nr_client_set_predicted(client, DECK, &deck, sizeof deck));
    if (!order->fire || !MORE(nr_client_get_predicted(client, OWN, &own, sizeof own))) return;
    if (!own.parent) OK(nr_client_get_reference(client, DECK, &parent));
    OK(nr_client_reparent(client, OWN, parent, &own, sizeof own));
    memset(own.velocity, 0, sizeof own.velocity), memset(own.spin, 0, sizeof own.spin);
    OK(nr_client_commit_predicted(client, OWN, &own, sizeof own));
}

/* The player, and another with a sword, stand on the deck. */
static void start_with(const Setup *setup, uint32_t deck_mode, uint32_t own_mode) {
    game_start_with(manifest_for(setup, NULL), setup, 1);
    add(SHIP, DECK, NR_NO_CLIENT, deck_at(game.tick));
    add(SAILOR, OWN, 0, piece_at(reference_to(DECK), 4, 1));
    add(SAILOR, OTHER, NR_NO_CLIENT, piece_at(reference_to(DECK), -6, 2));
    add(SAILOR, SWORD, NR_NO_CLIENT, piece_at(reference_to(OTHER), 1, 0));
    OK(nr_server_set_mode(SERVER, 0, DECK, deck_mode));
    OK(nr_server_set_mode(SERVER, 0, OWN, own_mode));
    game.on_tick = sail, game.on_step = predict;
    game_run(2);
}

static void start(uint32_t deck_mode, double loss) {
    Setup setup = game_setup();
    setup.link.loss = loss;
    start_with(&setup, deck_mode, NR_MODE_PREDICTED);
}

static void riders_stay_on_their_spots_in_any_mix_of_modes(void) {
    Setup setup = game_setup();
    setup.link.loss = 0.05;
    for (uint32_t deck_mode = NR_MODE_INTERPOLATED; deck_mode <= NR_MODE_RECKONED; deck_mode++) {
        for (uint32_t own_mode = NR_MODE_INTERPOLATED; own_mode <= NR_MODE_AUTHORITATIVE; own_mode++) {
            start_with(&setup, deck_mode, own_mode);
            for (int frame = 0; frame < 60; frame++) {
                Piece all[3], local;
                uint32_t ids[3];
                size_t count;
                game_frame();
                const Piece deck = drawn(SHIP, DECK), own = drawn(SAILOR, OWN), other = drawn(SAILOR, OTHER), sword = drawn(SAILOR, SWORD);
                CHECK_AT_MOST(off_spot(&own, &deck, 4, 1) + off_spot(&other, &deck, -6, 2) + off_spot(&sword, &deck, -5, 2), 0.001);
                CHECK_NEAR(fabs(own.rotation[2]), fabs(deck.rotation[2]), 1e-5);
                OK(nr_client_sample_all(CLIENT, SAILOR, ids, all, sizeof *all, 3, &count));
                CHECK_EQ(count, 3);
                for (size_t i = 0; i < count; i++) CHECK(all[i].position[0] == drawn(SAILOR, ids[i]).position[0]);
                OK(nr_client_sample_local(CLIENT, SAILOR, OWN, &local, sizeof local));
                CHECK(local.position[0] == 4 && local.position[1] == 1 && local.parent == own.parent);
            }
            CHECK_EQ(client_stats().corrections, 0);
        }
    }
}

static void a_change_of_parent_keeps_the_place_and_the_motion(void) {
    start(NR_MODE_INTERPOLATED, 0);
    const Piece deck = stored(DECK), own = in_world(OWN);
    CHECK_AT_MOST(off_spot(&own, &deck, 4, 1), 0.001);
    CHECK_NEAR(hypot(own.velocity[0], own.velocity[1]), hypot(SPEED - TURN * 1, TURN * 4), 0.01);
    CHECK(own.parent == 0 && fabs(own.spin[2] - TURN) < 0.001);
    Piece back = own;
    OK(nr_server_reparent(SERVER, OWN, reference_to(SWORD), &back, sizeof back));
    CHECK_NEAR(back.position[0], 9, 0.001);
    CHECK_NEAR(hypot(back.velocity[0], back.velocity[1]) + fabs(back.spin[2]) + fabs(back.rotation[2]), 0, 0.001);
}

static void angles_compose_in_two_dimensions(void) {
    Piece cart = piece_at(0, 10, 20), gun;
    start(NR_MODE_INTERPOLATED, 0);
    cart.heading = 90;
    add(FLAT, 10, NR_NO_CLIENT, cart);
    gun = piece_at(reference_to(10), 3, 0), gun.heading = 120;
    add(FLAT, 11, NR_NO_CLIENT, gun);
    game_run(1);
    gun = drawn(FLAT, 11);
    CHECK_NEAR(gun.position[0], 10, 0.001);
    CHECK_NEAR(gun.position[1], 23, 0.001);
    CHECK_NEAR(gun.heading, -150, 0.01);
}

/* Runs, and gives the longest move of a sailor in one frame. It never goes near its local coordinates. */
static double longest_stride(uint32_t id, double seconds) {
    double longest = 0;
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        const Piece before = drawn(SAILOR, id);
        game_frame();
        game.order.fire = 0;
        const Piece after = drawn(SAILOR, id);
        longest = fmax(longest, apart(&before, &after));
        CHECK(after.position[0] > 100);
    }
    return longest;
}

static void a_player_steps_off_and_on_with_no_jump(void) {
    for (uint32_t deck_mode = NR_MODE_INTERPOLATED; deck_mode <= NR_MODE_RECKONED; deck_mode++) {
        start(deck_mode, 0);
        for (int press = 0; press < 4; press++) {
            game.order.fire = 1;
            CHECK_AT_MOST(longest_stride(OWN, press % 2 ? 1.5 : 0.7), 2 * SPEED / TICK_RATE);
            const Piece deck = drawn(SHIP, DECK), own = drawn(SAILOR, OWN), truth = stored(OWN);
            CHECK_AT_MOST(press % 2 ? off_spot(&own, &deck, truth.position[0], truth.position[1]) : apart(&own, &truth), 0.02);
        }
    }
}

static Piece aimed_at;
static int shots, hits;

/* Shoots down at the sword where the player saw it, if the input answers the frame that was aimed in. */
static void sail_and_shoot(void) {
    Order order;
    Piece seen;
    nr_hit hit;
    const nr_ray ray = {sizeof ray, 0, {aimed_at.position[0], aimed_at.position[1], 5}, {0, 0, -1}, 10};
    OK(set(DECK, deck_at(game.tick)));
    OK(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0));
    if (!order.fire) return;
    shots++;
    hits += MORE(nr_server_raycast(SERVER, 0, &ray, NULL, &hit, sizeof hit)) && hit.entity == SWORD;
    OK(nr_server_get_rewound_state(SERVER, 0, SWORD, &seen, sizeof seen));
    CHECK_AT_MOST(apart(&seen, &aimed_at), 0.02);
}

static void shoot_sword(void) {
    aimed_at = drawn(SAILOR, SWORD);
    game.order.fire = 1;
    game_frame();
    game.order.fire = 0;
    game_run(0.3);
}

static void a_shot_finds_a_child_where_it_was_drawn(void) {
    for (uint32_t deck_mode = NR_MODE_INTERPOLATED; deck_mode <= NR_MODE_RECKONED; deck_mode++) {
        start(deck_mode, 0.05);
        game.on_tick = sail_and_shoot, shots = hits = 0;
        OK(nr_server_despawn(SERVER, OWN));
        for (int shot = 0; shot < 10; shot++) shoot_sword();
        CHECK(shots == 10 && hits == 10);
    }
}

static void another_player_is_drawn_and_shot_on_the_way_across(void) {
    for (int frames = 3; frames < 12; frames++) {
        start(NR_MODE_INTERPOLATED, 0);
        game.on_tick = sail_and_shoot, shots = hits = 0;
        OK(nr_server_despawn(SERVER, OWN));
        for (int is_boarding = 0; is_boarding < 2; is_boarding++) {
            Piece other = stored(OTHER);
            OK(nr_server_reparent(SERVER, OTHER, is_boarding ? reference_to(DECK) : 0, &other, sizeof other));
            memset(other.velocity, 0, sizeof other.velocity), memset(other.spin, 0, sizeof other.spin);
            OK(set(OTHER, other));
            CHECK_AT_MOST(longest_stride(OTHER, frames / 60.0), 1.3 * SPEED / TICK_RATE);
            shoot_sword();
        }
        CHECK(shots == 2 && hits == 2);
    }
}

static void a_child_stays_where_it_was_when_its_parent_despawns(void) {
    const Setup setup = game_setup();
    for (uint32_t deck_mode = NR_MODE_INTERPOLATED; deck_mode <= NR_MODE_RECKONED; deck_mode++) {
        for (uint32_t id = OWN; id <= OTHER; id++) {
            start_with(&setup, deck_mode, deck_mode == NR_MODE_RECKONED ? NR_MODE_AUTHORITATIVE : NR_MODE_PREDICTED);
            Piece kept = stored(id);
            const Piece place = in_world(id);
            OK(nr_server_despawn(SERVER, DECK));
            CHECK_EQ(stored(id).parent, 0);
            /* The game's own copy is still relative to the deck. */
            OK(set(id, kept));
            const double stride = longest_stride(id, 2);
            if (id == OTHER || deck_mode != NR_MODE_RECKONED) CHECK_AT_MOST(stride, 1.7 * SPEED / TICK_RATE);
            const Piece seen = drawn(SAILOR, id);
            CHECK_AT_MOST(apart(&seen, &place), 0.01);
            OK(nr_server_commit_state(SERVER, id, &kept, sizeof kept));
            CHECK(kept.parent == 0 && apart(&kept, &place) < 0.01);
        }
    }
}

/* What the player drew in each frame, whose number its input carries as the push. */
static Piece swords[64];
static int sword_frames;
static double worst_error;
static int is_sailing;

/* Compares each frame with the sword's rewind, and shoots down at that. */
static void sail_and_compare(void) {
    Order order;
    Piece seen;
    nr_hit hit;
    if (is_sailing) OK(set(DECK, deck_at(game.tick)));
    OK(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0));
    if (order.push < 1) return;
    shots++;
    if (!MORE(nr_server_get_rewound_state(SERVER, 0, SWORD, &seen, sizeof seen))) return;
    worst_error = fmax(worst_error, apart(&seen, &swords[lround(order.push)]));
    const nr_ray ray = {sizeof ray, 0, {seen.position[0], seen.position[1], 5}, {0, 0, -1}, 10};
    hits += MORE(nr_server_raycast(SERVER, 0, &ray, NULL, &hit, sizeof hit)) && hit.entity == SWORD;
}

static void watch_sword(int frames) {
    while (frames-- > 0) {
        swords[++sword_frames] = drawn(SAILOR, SWORD);
        game.order.push = (float)sword_frames;
        game_frame();
    }
}

/* Gives the furthest that the sword is found from where it was drawn, while `lost` despawns and `heirs` have its id in turn. */
static double error_across_despawn(uint32_t deck_mode, uint32_t lost, uint32_t heir_type, int heirs, int phase) {
    start(deck_mode, 0);
    OK(nr_server_despawn(SERVER, OWN));
    game.on_tick = sail_and_compare, is_sailing = 1;
    shots = hits = sword_frames = 0, worst_error = 0;
    watch_sword(3 + phase);
    OK(nr_server_despawn(SERVER, lost));
    is_sailing = lost != DECK;
    for (int heir = 0; heir < heirs; heir++) {
        if (heir > 0) OK(nr_server_despawn(SERVER, lost));
        add(heir_type, lost, NR_NO_CLIENT, piece_at(0, 100, (float)(50 * heir)));
        watch_sword(4);
    }
    watch_sword(30);
    CHECK(shots > 20);
    CHECK_EQ(hits, shots);
    return worst_error;
}

static void a_child_is_found_on_the_parent_that_it_had_whatever_takes_that_id(void) {
    const uint32_t lost[] = {OTHER, DECK};
    for (uint32_t deck_mode = NR_MODE_INTERPOLATED; deck_mode <= NR_MODE_RECKONED; deck_mode++) {
        /* A client keeps a child where its parent was last drawn, which is past where that despawned unless it was interpolated. */
        const double most = (deck_mode == NR_MODE_INTERPOLATED ? 2 : 12) * SPEED / TICK_RATE;
        for (int variant = 0; variant < 6; variant++) {
            for (uint32_t type = SHIP; type <= SAILOR; type++) {
                for (int heirs = 0; heirs <= 2; heirs++) CHECK_AT_MOST(error_across_despawn(deck_mode, lost[variant % 2], type, heirs, variant / 2), most);
            }
        }
    }
}

/* The parent despawns in the tick of a snapshot, which has the child in the world. The client draws the child's way there. */
static void a_child_is_found_on_its_way_off_a_parent_that_despawns(void) {
    start(NR_MODE_INTERPOLATED, 0);
    OK(nr_server_despawn(SERVER, OWN));
    game.on_tick = sail_and_compare, is_sailing = 1;
    shots = hits = sword_frames = 0, worst_error = 0;
    watch_sword(3);
    OK(set(OTHER, piece_at(reference_to(DECK), -6, 6)));
    OK(nr_server_despawn(SERVER, DECK));
    is_sailing = 0;
    watch_sword(30);
    CHECK(shots > 20);
    CHECK_EQ(hits, shots);
    CHECK_AT_MOST(worst_error, SPEED / TICK_RATE);
}

/* Nothing was sent of these, so they are found in the server's own past. */
static void a_hidden_child_is_found_on_the_parent_that_it_had(void) {
    for (int variant = 0; variant < 6; variant++) {
        start(NR_MODE_INTERPOLATED, 0);
        OK(nr_server_despawn(SERVER, OWN));
        OK(nr_server_set_visibility(SERVER, 0, DECK, NR_VISIBILITY_NEVER));
        game_run(3 + variant / 2 / (double)TICK_RATE);
        game.on_tick = sail_and_compare, is_sailing = 0;
        const int64_t last_tick = game.tick;
        const Piece last = in_world(SWORD);
        OK(nr_server_despawn(SERVER, DECK));
        add(variant % 2 ? SAILOR : SHIP, DECK, NR_NO_CLIENT, piece_at(0, 100, 0));
        OK(nr_server_set_visibility(SERVER, 0, OTHER, NR_VISIBILITY_NEVER));
        for (int frame = 0; frame < 30; frame++) {
            Piece seen;
            nr_rewind_info info;
            game_frame();
            OK(nr_server_get_rewound_state(SERVER, NR_NO_CLIENT, SWORD, &seen, sizeof seen));
            CHECK_AT_MOST(apart(&seen, &last), 0.01);
            OK(nr_server_get_rewound_state(SERVER, 0, SWORD, &seen, sizeof seen));
            OK(nr_server_get_rewind_info(SERVER, 0, SWORD, &info, sizeof info));
            const Piece deck = deck_at(llround(fmin(info.moment, (double)last_tick)));
            CHECK_AT_MOST(off_spot(&seen, &deck, -5, 2), 3 * SPEED / TICK_RATE);
        }
    }
}

static int sees(uint32_t id) {
    nr_replica_info info;
    return MORE(nr_client_get_replica_info(CLIENT, id, &info, sizeof info));
}

/* Runs, and checks that no sailor is ever drawn near its local coordinates. */
static void watch_sailors(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        Piece all[8];
        size_t count;
        game_frame();
        OK(nr_client_sample_all(CLIENT, SAILOR, NULL, all, sizeof *all, COUNT(all), &count));
        for (size_t i = 0; i < count; i++) CHECK(all[i].position[0] > 100);
    }
}

static void a_child_brings_its_parents_into_view_unless_one_is_hidden(void) {
    start(NR_MODE_INTERPOLATED, 0.3);
    game.on_tick = NULL;
    OK(nr_server_despawn(SERVER, OWN));
    OK(set(SWORD, piece_at(reference_to(OTHER), 0, -30)));
    const Piece sword = in_world(SWORD);
    for (int round = 0; round < 5; round++) {
        OK(nr_server_set_view(SERVER, 0, (const double[3]){0, -30}, 5));
        watch_sailors(2);
        CHECK(!sees(SWORD) && !sees(OTHER) && !sees(DECK));
        OK(nr_server_set_view(SERVER, 0, (const double[3]){sword.position[0], sword.position[1]}, 5));
        watch_sailors(2);
        CHECK(sees(SWORD) && sees(OTHER) && sees(DECK));
        OK(nr_server_set_visibility(SERVER, 0, DECK, NR_VISIBILITY_NEVER));
        watch_sailors(2);
        CHECK(!sees(SWORD) && !sees(OTHER));
        OK(nr_server_set_visibility(SERVER, 0, DECK, NR_VISIBILITY_DEFAULT));
    }
    game.on_tick = sail;
    game_run(8);
    CHECK(!sees(SWORD));
}

static void a_state_that_is_relative_to_a_despawned_parent_is_in_view_by_its_place_in_the_world(void) {
    start(NR_MODE_INTERPOLATED, 0);
    const Piece kept = stored(OTHER), place = in_world(OTHER);
    OK(nr_server_despawn(SERVER, SWORD));
    OK(nr_server_despawn(SERVER, DECK));
    for (int is_near = 0; is_near < 2; is_near++) {
        const float *eye = is_near ? place.position : kept.position;
        OK(nr_server_set_view(SERVER, 0, (const double[3]){eye[0], eye[1]}, 5));
        OK(set(OTHER, kept));
        game_run(0.5);
        CHECK_EQ(sees(OTHER), is_near);
    }
}

static void a_child_whose_parent_finds_no_place_is_not_drawn(void) {
    Setup setup = game_setup();
    Piece own;
    setup.manifest.max_visible_entities = 1;
    start_with(&setup, NR_MODE_INTERPOLATED, NR_MODE_PREDICTED);
    watch_sailors(1);
    CHECK(sees(OWN) && !sees(DECK) && !is_drawn(SAILOR, OWN, &own));
}

static void a_cycle_is_refused_and_changes_nothing(void) {
    start(NR_MODE_INTERPOLATED, 0);
    const uint32_t ids[] = {OWN, OTHER}, swapped_ids[] = {OTHER, SWORD};
    const Piece knot[] = {piece_at(reference_to(OTHER), 7, 7), piece_at(reference_to(OWN), 7, 7)};
    const Piece swapped[] = {piece_at(reference_to(SWORD), 1, 1), piece_at(reference_to(DECK), 1, 1)};
    REFUSED(set(OTHER, piece_at(reference_to(SWORD), 7, 7)), "cycle");
    REFUSED(set(OTHER, piece_at(reference_to(OTHER), 7, 7)), "cycle");
    REFUSED(nr_server_set_state_batch(SERVER, SAILOR, ids, knot, sizeof *knot, 2), "cycle");
    CHECK(stored(OTHER).parent == reference_to(DECK) && stored(OTHER).position[0] == -6 && stored(OWN).position[0] == 4);
    OK(nr_server_set_mode(SERVER, 0, OTHER, NR_MODE_PREDICTED));
    game_run(1);
    OK(nr_server_set_state_batch(SERVER, SAILOR, swapped_ids, swapped, sizeof *swapped, 2));
    watch_sailors(2);
    const Piece deck = drawn(SHIP, DECK), other = drawn(SAILOR, OTHER);
    CHECK_AT_MOST(off_spot(&other, &deck, 2, 2), 0.001);
}

static void a_child_despawns_where_it_was_in_the_world(void) {
    Piece pieces[MATCH_MTU / sizeof(Piece) + 1];
    int despawns = 0;
    start(NR_MODE_INTERPOLATED, 0);
    OK(nr_client_watch_lifecycle(CLIENT, SAILOR));
    OK(nr_server_despawn(SERVER, OWN));
    for (int frame = 0; frame < 60; frame++) {
        game.frame++;
        game_server_frame();
        game_client_steps(game.match.seats);
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, pieces, sizeof pieces)); despawns++) {
            const Piece deck = drawn(SHIP, DECK);
            CHECK(event.kind == NR_EVENT_DESPAWNED && event.length == sizeof(Piece) && pieces->parent == 0);
            CHECK_AT_MOST(off_spot(pieces, &deck, 4, 1), 0.001);
        }
    }
    CHECK_EQ(despawns, 1);
}

static void locate_other(nr_client client, const Order *order, const nr_client_step *step) {
    const Piece deck = deck_at(step->tick);
    Piece other;
    (void)order;
    OK(nr_client_get_confirmed(client, OTHER, &other, sizeof other));
    OK(nr_client_reparent(client, OTHER, 0, &other, sizeof other));
    CHECK_AT_MOST(off_spot(&other, &deck, -6, 2), 0.2);
    CHECK_ERROR(nr_client_reparent(client, 77, 0, &other, sizeof other), NR_ERROR_NOT_FOUND, "not in view");
    REFUSED(nr_client_reparent(client, OTHER, DECK, &other, sizeof other), "not a reference");
    game.on_step = NULL;
}

static void a_step_can_find_a_child_that_it_does_not_predict(void) {
    start(NR_MODE_INTERPOLATED, 0);
    game.on_step = locate_other;
    game_run(0.1);
    CHECK(game.on_step == NULL);
}

static void a_rotation_that_would_go_unnoticed_is_refused(void) {
    const nr_field fields[] = {
        {NR_FIELD(Piece, position, NR_KIND_VEC2)},
        {NR_FIELD(Piece, heading, NR_KIND_ANGLE)},
        {NR_FIELD(Piece, parent, NR_KIND_PARENT)},
    };
    const Setup setup = game_setup();
    const nr_manifest manifest = manifest_for(&setup, NULL);
    nr_type_config upright = setup.unit;
    nr_schema turntable, rider;
    uint32_t type;
    upright.rotation_field = "";
    OK(nr_schema_create("Turntable", sizeof(Piece), fields, 2, &turntable));
    OK(nr_schema_create("Rider", sizeof(Piece), fields, 3, &rider));
    REFUSED(nr_manifest_add_type(manifest, rider, NULL, NULL, 0, NULL), "rotation_field: to 'heading'");
    OK(nr_manifest_add_type(manifest, rider, &upright, NULL, 0, NULL));
    OK(nr_manifest_add_type(manifest, turntable, NULL, NULL, 0, &type));
    OK(nr_schema_destroy(turntable));
    OK(nr_schema_destroy(rider));
    game_start_with(manifest, &setup, 1);
    add(type, DECK, NR_NO_CLIENT, piece_at(0, 0, 0)), add(FLAT, OWN, NR_NO_CLIENT, piece_at(0, 0, 0));
    REFUSED(set(OWN, piece_at(reference_to(DECK), 0, 0)), "'Turntable' is a parent");
}

static void bad_parents_are_refused(void) {
    const nr_field twins[] = {{NR_FIELD(Piece, parent, NR_KIND_PARENT)}, {NR_FIELD(Piece, rotation, NR_KIND_PARENT)}};
    const nr_field secret = {NR_FIELD(Piece, parent, NR_KIND_PARENT), .scope = NR_SCOPE_OWNER};
    const Setup setup = game_setup();
    nr_manifest other = manifest_for(&setup, "");
    nr_schema schema;
    nr_client stranger;
    Piece piece = piece_at(0, 0, 0);
    start(NR_MODE_INTERPOLATED, 0);
    add(GHOST, 9, NR_NO_CLIENT, piece), add(FLAT, 10, NR_NO_CLIENT, piece);
    REFUSED(set(OWN, piece_at(reference_to(9), 0, 0)), "needs a position field, and 'Ghost' has none");
    REFUSED(set(OWN, piece_at(reference_to(10), 0, 0)), "keep_history");
    REFUSED(nr_server_reparent(SERVER, DECK, 0, &piece, sizeof piece), "no parent field");
    CHECK_ERROR(nr_client_reparent(CLIENT, OWN, 0, &piece, sizeof piece), NR_ERROR_INVALID_STATE, "no step");
    for (uint32_t id = 11; id <= 18; id++) add(FLAT, id, NR_NO_CLIENT, piece_at(reference_to(id - 1), 1, 0));
    piece.parent = reference_to(18);
    CHECK_ERROR(nr_server_spawn(SERVER, FLAT, 19, NR_NO_CLIENT, &piece, sizeof piece), NR_ERROR_LIMIT, "8 parents");
    CHECK_ERROR(set(10, piece_at(reference_to(DECK), 0, 0)), NR_ERROR_LIMIT, "8 parents");
    game_run(1);
    CHECK_EQ(drawn(FLAT, 18).position[0], 8);
    OK(nr_server_despawn(SERVER, 18));
    CHECK_ERROR(set(11, piece), NR_ERROR_NOT_FOUND, "despawned");

    OK(nr_client_create(other, NULL, &stranger));
    CHECK_ERROR(nr_client_exchange(stranger, game_now(), SERVER, 5), NR_ERROR_SCHEMA_MISMATCH, "Ship");
    REFUSED(nr_schema_create("Twins", sizeof piece, twins, 2, &schema), "both parents");
    REFUSED(nr_schema_create("Secret", sizeof piece, &secret, 1, &schema), "everyone");
    OK(nr_schema_create("Nowhere", sizeof piece, twins, 1, &schema));
    REFUSED(nr_manifest_add_type(other, schema, NULL, NULL, 0, NULL), "position");
    REFUSED(nr_manifest_add_message(other, 1, schema), "use a reference");
    OK(nr_schema_destroy(schema));
    OK(nr_client_destroy(stranger));
    OK(nr_manifest_destroy(other));
}

int main(void) {
    RUN(riders_stay_on_their_spots_in_any_mix_of_modes);
    RUN(a_change_of_parent_keeps_the_place_and_the_motion);
    RUN(angles_compose_in_two_dimensions);
    RUN(a_player_steps_off_and_on_with_no_jump);
    RUN(a_shot_finds_a_child_where_it_was_drawn);
    RUN(another_player_is_drawn_and_shot_on_the_way_across);
    RUN(a_child_stays_where_it_was_when_its_parent_despawns);
    RUN(a_child_is_found_on_the_parent_that_it_had_whatever_takes_that_id);
    RUN(a_child_is_found_on_its_way_off_a_parent_that_despawns);
    RUN(a_hidden_child_is_found_on_the_parent_that_it_had);
    RUN(a_child_brings_its_parents_into_view_unless_one_is_hidden);
    RUN(a_state_that_is_relative_to_a_despawned_parent_is_in_view_by_its_place_in_the_world);
    RUN(a_child_whose_parent_finds_no_place_is_not_drawn);
    RUN(a_cycle_is_refused_and_changes_nothing);
    RUN(a_child_despawns_where_it_was_in_the_world);
    RUN(a_step_can_find_a_child_that_it_does_not_predict);
    RUN(a_rotation_that_would_go_unnoticed_is_refused);
    RUN(bad_parents_are_refused);
    game_stop();
    return finish("world_parents");
}
