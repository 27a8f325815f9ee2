/* Replays the server's side of the tour to today's Client. */
#include "../support/answers.h"
#include "../support/feed.h"
#include "client_events.h"

/* Within this many ticks of a change, the recording may have yet to bring it. A parcel takes the longest. */
enum { SETTLING_TICKS = 18, PARCEL_TICKS = 100 };

typedef struct {
    int states[TOUR_ENTITIES], parents, targets, forwarded[LOCAL_PLAYERS], forgotten, scale_changes, jump_frames;
    double time_scale;
} Counts;

static void check_view(nr_client client, Counts *counts) {
    nr_client_stats stats;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    for (uint32_t entity = PROBE; entity < TOUR_ENTITIES; entity++) {
        nr_replica_info info;
        Thing thing = {0};
        if (!MORE(nr_client_get_replica_info(client, entity, &info, sizeof info))) continue;
        CHECK_EQ(info.entity_type, thing_type(entity));
        CHECK_EQ(info.owner, thing_owner(entity));
        CHECK_EQ(info.mode, thing_mode(entity));
        if (entity == PROBE) continue;
        OK(nr_client_get_confirmed(client, entity, &thing, sizeof thing));
        expect_thing(thing, thing_as_seen(entity, info.tick));
        /* A state may be older than this only if it has not changed since. */
        const int64_t settled = stats.confirmed_tick - (entity == HOARD ? PARCEL_TICKS : SETTLING_TICKS);
        if (info.tick < settled) expect_thing(thing, thing_as_seen(entity, settled));
        counts->states[entity]++;
    }
}

static void check_time_scale(nr_client client, int frame, Counts *counts) {
    nr_client_stats stats;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    if (stats.time_scale == counts->time_scale) return;
    CHECK(stats.time_scale == time_scale_at(frame - ONE_WAY_FRAMES));
    counts->time_scale = stats.time_scale;
    counts->scale_changes++;
}

/* Gives 1 if a reference names an entity, which must then be this one. */
static int resolves(nr_client client, uint64_t reference, uint64_t entity) {
    uint32_t id;
    if (!MORE(nr_client_resolve(client, reference, &id))) return 0;
    CHECK_EQ(id, entity);
    return 1;
}

/* In a step, references name the entities of the newest view. */
static void check_references(nr_client client, Counts *counts) {
    for (uint32_t entity = RIDER; entity <= TOWER; entity++) {
        nr_replica_info info;
        Thing thing = {0};
        if (!MORE(nr_client_get_replica_info(client, entity, &info, sizeof info))) continue;
        OK(nr_client_get_confirmed(client, entity, &thing, sizeof thing));
        const Thing expected = thing_as_seen(entity, info.tick);
        CHECK_EQ(resolves(client, thing.parent, expected.parent), expected.parent != NOBODY);
        counts->parents += expected.parent != NOBODY;
        /* The spy and the state that names it may come and go in different packets. */
        const int is_there = MORE(nr_client_get_replica_info(client, (uint32_t)expected.target, &info, sizeof info));
        CHECK_EQ(resolves(client, thing.target, expected.target), is_there);
        counts->targets += is_there;
    }
}

static void check_forwarded_inputs(nr_client client, int frame, int64_t tick, Counts *counts) {
    const int *taken = find_note("rival", tick);
    Thing pawn;
    if (!MORE(nr_client_get_predicted(client, RIVALS_PAWN, &pawn, sizeof pawn))) return;
    for (uint32_t player = 0; player < LOCAL_PLAYERS; player++) {
        Controls controls = {0};
        nr_owner_input_info info;
        const int is_known =
            MORE(nr_client_get_player_input(client, RIVALS_PAWN, player, &controls, sizeof controls, &info, sizeof info));
        counts->forgotten += !is_known && frame > RIVAL_GONE_FRAME;
        if (!is_known || !taken || info.guessed_ticks > 0) continue;
        const Controls expected = controls_of_beat((int)player, taken[0], 0);
        CHECK_EQ(info.owner, RIVAL);
        CHECK_EQ(controls.beat, expected.beat);
        CHECK(controls.stick == expected.stick && controls.secret == 0 && controls.target == 0);
        counts->forwarded[player]++;
    }
}

/* The cart is drawn at one height until the tick of its teleport, and at another from then on. */
static void check_teleport(nr_client client, Counts *counts) {
    nr_client_stats stats;
    Thing cart;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    const double since = stats.playback_moment - tick_of(TELEPORT, CART);
    if (since < -5 || since > 5) return;
    OK(nr_client_sample(client, CART_TYPE, CART, &cart, sizeof cart));
    if (since < -0.01 || since > 0.01) CHECK_NEAR(cart.position[1], since < 0 ? 0 : JUMP_HEIGHT, 0.01);
    counts->jump_frames++;
}

static void note_reckoning(nr_client client, int frame) {
    Thing comet;
    if (!MORE(nr_client_sample(client, COMET_TYPE, COMET, &comet, sizeof comet))) return;
    answers_note_moment(frame, RECKONING, comet.position[0]);
}

static void a_client_decodes_the_servers_packets(void) {
    const Tour tour = tour_create();
    ClientEvents events = {0};
    Counts counts = {.time_scale = 1};
    nr_client_stats stats;
    for (uint32_t type = 0; type < TOUR_TYPES; type++) OK(nr_client_watch_lifecycle(tour.client, type));
    feed_begin(FROM_SERVER);
    for (int frame = 0; frame < GOODBYE_FRAME + 10; frame++) {
        nr_client_step step;
        Controls controls;
        while (feed_client(tour.client, frame)) {
            check_view(tour.client, &counts);
            check_time_scale(tour.client, frame, &counts);
        }
        play_controls(tour.client, frame);
        while (MORE(nr_client_next_step(tour.client, &controls, sizeof controls, &step, sizeof step))) {
            if (!step.replay) check_references(tour.client, &counts);
            check_forwarded_inputs(tour.client, frame, step.tick, &counts);
            play_step(tour.client, step.tick, events.launched);
        }
        take_client_events(tour.client, &events);
        check_teleport(tour.client, &counts);
        note_reckoning(tour.client, frame);
        drain_client(tour.client, frame);
    }
    feed_end();
    expect_the_whole_story(&events);
    OK(nr_client_get_stats(tour.client, &stats, sizeof stats));
    CHECK_EQ(stats.peer_max_message_bytes, SERVER_TAKES);
    for (uint32_t entity = PAWN; entity <= HOARD; entity++) CHECK(counts.states[entity] > 40);
    CHECK(counts.states[NEWCOMER] > 5 && counts.parents > 100 && counts.targets > 100 && counts.jump_frames > 5);
    CHECK(counts.forwarded[0] > 50 && counts.forwarded[1] > 50 && counts.forgotten > 0);
    CHECK_EQ(counts.scale_changes, 4);
    tour_destroy(&tour);
}

void replay_tour_to_client(void) { RUN(a_client_decodes_the_servers_packets); }
