#include "chaos.h"

#include "chaos_bags.h"
#include "chaos_changes.h"
#include "chaos_clips.h"
#include "chaos_crew.h"
#include "chaos_floods.h"
#include "chaos_guests.h"
#include "chaos_inputs.h"
#include "chaos_levels.h"
#include "chaos_mail.h"
#include "chaos_recording.h"
#include "chaos_rewinds.h"
#include "chaos_rockets.h"
#include "chaos_seats.h"
#include "chaos_steps.h"
#include "chaos_story.h"
#include "chaos_teams.h"
#include "swarm.h"

/* Every tenth entity is watched at a time, and its states are kept for this many ticks. */
enum { IDS = CHAOS_IDS, CLIENTS = MAIL_CLIENTS, WATCH_STEP = 10, WATCH_TICKS = 128 };

static uint64_t seed;
static int is_wild, has_weather;
/* When the last bottleneck so far ends. */
static double wide_at;
/* The server's next or present pause. */
static double pause_at, pause_s;
/* Until these times, the server and client 0 make no calls. */
static double server_wakes_at, client_wakes_at;
static double next_level_at;
/* When the time scale next changes. */
static double rescale_at;
static nr_client_config client_config;
static uint32_t stepping_client;
static struct {
    int is_alive, is_moving, life;
    /* Its secret was last changed under a client's authority, so that client may put it back. */
    int is_contested;
    uint32_t type;
    Unit unit;
} entities[IDS];
static struct {
    double calm_at[2];
} players[CLIENTS];
typedef struct {
    int64_t tick;
    Unit units[IDS / WATCH_STEP];
} Watched;
static Watched watched[WATCH_TICKS];
static uint64_t watched_count;

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }
static float within(float bound) { return bound * (float)(2 * random_unit(&seed) - 1); }
static uint32_t any_owner(void) { return below(2) ? NR_NO_CLIENT : below(game.match.seat_count); }

static Unit any_unit(int life) {
    Unit unit = {{within(100), within(100), 0}, {within(9), within(9), 0}, {within(1), within(1), within(1), 0.6f}, 10 * life + (int32_t)below(10), (int32_t)random_bits(&seed), 0, 0};
    return unit;
}

static int a_client_has_authority(uint32_t id) {
    nr_replica_info info;
    OK(nr_server_get_replica_info(SERVER, NR_NO_CLIENT, id, &info, sizeof info));
    return info.owner != NR_NO_CLIENT && nr_server_get_replica_info(SERVER, info.owner, id, &info, sizeof info) == NR_OK &&
        info.mode == NR_MODE_AUTHORITATIVE;
}

static void despawn_entity(int index) {
    clips_note_despawn(index);
    entities[index].is_alive = 0;
    OK(nr_server_despawn(SERVER, chaos_id(index)));
    story_note_despawn(index);
}

static void change_secret(int index) {
    entities[index].unit.secret++;
    set_unit(chaos_id(index), entities[index].unit);
    entities[index].is_contested = a_client_has_authority(chaos_id(index));
}

static void disturb_entity(int index, uint32_t client) {
    const uint32_t id = chaos_id(index), owner = any_owner();
    Unit *unit = &entities[index].unit;
    switch (entities[index].is_alive ? below(9) : 0) {
    case 0:
        if (entities[index].is_alive) despawn_entity(index);
        entities[index].life = (entities[index].life + 1) % 100;
        entities[index].is_contested = 0;
        entities[index].is_alive = 1, entities[index].type = below(2), *unit = any_unit(entities[index].life);
        OK(nr_server_spawn(SERVER, entities[index].type, id, owner, unit, sizeof *unit));
        teams_note_owner(index, owner, 1);
        story_note_spawn(index);
        break;
    case 1: despawn_entity(index); break;
    case 2:
        *unit = any_unit(entities[index].life), entities[index].is_contested = 0;
        OK(nr_server_teleport(SERVER, id, unit, sizeof *unit));
        break;
    case 3: OK(nr_server_set_owner(SERVER, id, owner)), teams_note_owner(index, owner, 0); break;
    case 4: OK(nr_server_set_visibility(SERVER, client, id, below(4))); break;
    case 5: {
        change_secret(index);
        const int32_t status = nr_server_set_mode(SERVER, client, id, below(5));
        CHECK(status == NR_OK || status == NR_ERROR_INVALID_STATE);
        break;
    }
    case 6: unit->health ^= (int32_t)below(2), change_secret(index); break;
    default: entities[index].is_moving ^= 1;
    }
    story_note_change(index);
}

static void disturb_client(uint32_t client) {
    if (below(100) == 0) {
        const double centre[3] = {within(80), within(80)};
        const int has_radius = below(4) > 0;
        OK(nr_server_set_view(SERVER, client, has_radius ? centre : NULL, 20 + below(100)));
        if (has_radius && below(3) == 0) OK(nr_server_set_numbered_view(SERVER, client, 1, (const double[3]){-centre[0]}, 30));
        else OK(nr_server_set_numbered_view(SERVER, client, 1, NULL, 0));
        story_note_view(client, has_radius);
    }
    if (below(150) == 0) teams_disturb(client);
    /* In a flood it would hold its channel for seconds, and the messages behind it would overflow the backlog. */
    if (below(150) == 0 && !floods_is_on()) mail_send_caught_up(client, below(NR_CHANNEL_COUNT));
    if (below(500) == 0) OK(nr_server_set_bytes_per_second(SERVER, client, below(2) ? 64000 : 2000));
    if (!has_weather) return;
    const Way way = below(2) ? UP : DOWN;
    const uint32_t channel = below(NR_CHANNEL_COUNT);
    if (below(400) == 0) mail_send_large(&seed, client, way, channel);
    if (below(30) == 0) mail_cancel(client, way, channel);
    if (below(500) == 0) OK(nr_server_set_send_rate(SERVER, client, below(2) ? 240 : 2 + below(20)));
}

/* Half of the next level is there at once. It often changes again before anyone has loaded it. */
static void change_level(void) {
    levels_begin();
    story_note_level();
    bags_note_level();
    for (int index = 0; index < IDS; index++) {
        if (entities[index].is_alive) story_note_despawn(index);
        entities[index].is_alive = 0;
    }
    for (int index = (int)below(2); index < IDS; index += 2) disturb_entity(index, 0);
    teams_note_secrets();
    next_level_at = game_now() + (below(3) ? 60 + below(120) : below(3));
}

static void disturb_world(void) {
    if (!is_wild) return;
    if (has_weather && game_now() >= next_level_at) change_level();
    const uint32_t client = below(game.match.seat_count);
    const int is_connected = seats_connected_ends(client) == 2;
    if (below(5) == 0) mail_send_small(&seed, client, is_connected && below(2) ? DOWN : UP);
    if (!is_connected) return;
    if (below(3) == 0) disturb_entity((int)below(IDS), client);
    teams_note_secrets();
    const int addressee = (int)below(IDS);
    const uint32_t channel = below(NR_CHANNEL_COUNT), delivery = below(3) ? NR_DELIVERY_RELIABLE : NR_DELIVERY_UNRELIABLE;
    if (below(20) == 0 && entities[addressee].is_alive) story_send_to_entity(addressee, channel, delivery);
    disturb_client(client);
    teams_note_secrets();
}

static int first_watched(int64_t tick) { return (int)((uint64_t)tick / 512 % WATCH_STEP); }

static void note_watched_states(void) {
    Watched *row = &watched[(uint64_t)game.tick % WATCH_TICKS];
    row->tick = game.tick;
    for (int index = first_watched(game.tick); index < IDS; index += WATCH_STEP) {
        row->units[index / WATCH_STEP] = entities[index].is_alive ? server_unit(chaos_id(index)) : unit_at(NAN);
    }
}

/* Whatever was lost on the way, a state is exactly that of its tick. */
static void check_watched_states(nr_client handle) {
    for (int index = first_watched(game.tick); index < IDS; index += WATCH_STEP) {
        nr_replica_info info;
        Unit held = unit_at(0);
        if (!MORE(nr_client_get_replica_info(handle, chaos_id(index), &info, sizeof info))) continue;
        const Watched *row = &watched[(uint64_t)info.tick % WATCH_TICKS];
        if (row->tick != info.tick || first_watched(info.tick) != index % WATCH_STEP) continue;
        OK(nr_client_get_confirmed(handle, chaos_id(index), &held, sizeof held));
        CHECK(!memcmp(&held, &row->units[index / WATCH_STEP], offsetof(Unit, secret)));
        watched_count++;
    }
}

/* No step changes a secret, so a client that is given authority must send back the one that it was given. */
static void check_secrets_are_kept(void) {
    for (int index = (int)((uint64_t)game.tick % WATCH_STEP); index < IDS; index += WATCH_STEP) {
        if (!entities[index].is_alive || entities[index].type != UNIT || entities[index].is_contested) continue;
        CHECK_EQ(server_unit(chaos_id(index)).secret, entities[index].unit.secret);
    }
}

static void tick_world(void) {
    check_secrets_are_kept();
    /* A client with authority may just have put a secret back. */
    for (int index = 0; index < IDS; index++) {
        if (entities[index].is_contested) teams_note_secret(index);
    }
    for (int index = 0; index < IDS && is_wild; index++) {
        Unit *unit = &entities[index].unit;
        if (!entities[index].is_alive || !entities[index].is_moving) continue;
        for (int axis = 0; axis < 2; axis++) {
            unit->velocity[axis] += within(0.2f) - unit->position[axis] * 0.001f - unit->velocity[axis] * 0.001f;
            unit->position[axis] += unit->velocity[axis] / 60;
        }
        unit->rotation[0] = sinf(unit->position[0]), unit->rotation[1] = cosf(unit->position[0]);
        if (index % 3) set_unit(chaos_id(index), *unit);
        else OK(nr_server_commit_state(SERVER, chaos_id(index), unit, sizeof *unit));
    }
    disturb_world();
}

/* Now and then a step jumps. The tick picks the entity, so that a replay does the same. */
static void step_with_teleports(nr_client client, const Order *order, const nr_client_step *step) {
    const uint32_t id = chaos_id((int)((uint64_t)step->tick % IDS));
    Unit unit = unit_at(0);
    steps_check(client, order, step);
    guests_check_step(stepping_client);
    crew_step(stepping_client, order, step, is_wild);
    rockets_step(stepping_client, order);
    step_all_units(client, order, step);
    if (!is_wild || !MORE(nr_client_get_predicted(client, id, &unit, sizeof unit))) return;
    unit.position[1] = -unit.position[1];
    OK(nr_client_commit_predicted(client, id, &unit, sizeof unit));
    OK(nr_client_mark_teleport(client, id));
}

static void set_conditions(nr_link link, int is_calm, int is_out) {
    nr_link_config conditions = game_setup().link;
    conditions.overhead_bytes = 28, conditions.bottleneck_queue_bytes = below(3) ? 128000 : 2000;
    if (!is_calm) {
        conditions.delay_s = 0.2 * random_unit(&seed), conditions.jitter_s = 0.05 * random_unit(&seed);
        conditions.loss = is_out ? 1 : 0.3 * random_unit(&seed);
        conditions.duplicate = conditions.reorder = 0.2 * random_unit(&seed);
    }
    OK(nr_link_configure(link, &conditions));
}

/* The rates run from a fraction of what the game sends to more than all of it. */
static void add_bottleneck(nr_link link, double seconds) {
    narrow_link(link, 500 << below(5), seconds);
    wide_at = fmax(wide_at, game_now() + seconds);
}

/* A link's weather changes every few seconds, and an outage is always followed by some traffic. Only a calm spell has
 * the server count on its packets arriving. */
static void disturb_links(uint32_t client) {
    for (int way = 0; way < 2; way++) {
        double *calm_at = &players[client].calm_at[way];
        if (game_now() < fabs(*calm_at)) continue;
        const int is_out = *calm_at > 0 && below(6) == 0;
        const nr_link link = way ? game.match.seats[client].up : game.match.seats[client].down;
        set_conditions(link, !is_out && below(4) == 0, is_out);
        if (!is_out && below(4) == 0) add_bottleneck(link, 1 + below(8));
        else OK(nr_link_set_capacity_trace(link, game_now(), NULL, 0, 0, 0));
        *calm_at = is_out ? -(game_now() + (below(3) ? 1 + below(29) : 30)) : game_now() + 3 + below(5);
    }
}

static void hear(uint32_t client, Way way, const nr_event *event, const uint8_t *bytes) {
    if (crew_hear(client, way, event, bytes) || rockets_hear(client, event)) return;
    if (floods_has_id(event->entity)) {
        floods_hear(client, event, bytes);
    } else if (event->has_entity) {
        CHECK(way == DOWN && event->kind == NR_EVENT_MESSAGE);
        story_hear_entity_message(client, event, bytes);
    } else if (event->kind == NR_EVENT_MESSAGE || event->kind == NR_EVENT_MESSAGE_CANCELLED) {
        mail_hear(client, way, event, bytes);
    } else if (event->kind == NR_EVENT_LEVEL || event->kind == NR_EVENT_READY) {
        levels_hear(client, way, event);
    } else if (event->kind == NR_EVENT_SPAWNED || event->kind == NR_EVENT_DESPAWNED) {
        if (bags_has_id(event->entity)) return;
        changes_hear(client, event, bytes);
        teams_hear_life(client, event, bytes);
        story_hear_life(client, event);
    } else if (event->kind == NR_EVENT_FIELD_CHANGED || event->kind == NR_EVENT_OWNER_CHANGED || event->kind == NR_EVENT_MODE_CHANGED) {
        changes_hear(client, event, bytes);
    } else {
        seats_hear(client, way, event, bytes);
    }
}

static uint8_t event_bytes[MAIL_LONGEST];

static void take_server_events(void) {
    for (nr_event event; MORE(nr_server_next_event(SERVER, &event, sizeof event, event_bytes, sizeof event_bytes));) {
        hear(event.client, UP, &event, event_bytes);
    }
}

static void take_client_events(uint32_t client) {
    const nr_client handle = game.match.seats[client].client;
    for (nr_event event; MORE(nr_client_next_event(handle, &event, sizeof event, event_bytes, sizeof event_bytes));) {
        hear(client, DOWN, &event, event_bytes);
        if (client == 0) recording_note_event(&event);
    }
}

/* A spell at another speed is short, and may lead straight into another. */
static void disturb_time(void) {
    static const double scales[] = {0, 0, 0.05, 0.25, 0.5, 0.9, 1.5, 4};
    nr_server_stats stats;
    OK(nr_server_get_stats(SERVER, &stats, sizeof stats));
    if (stats.time_scale == 0) story_note_pause();
    if (!has_weather) OK(nr_server_set_time_scale(SERVER, 1));
    if (!has_weather || game_now() < rescale_at) return;
    const int is_usual = stats.time_scale != 1 && below(2);
    OK(nr_server_set_time_scale(SERVER, is_usual ? 1 : scales[below(COUNT(scales))]));
    rescale_at = game_now() + (is_usual ? 40 : 3) * random_unit(&seed);
    /* A pause has a snapshot of the last tick, with what the game has changed since. */
    watched[(uint64_t)game.tick % WATCH_TICKS].tick = INT64_MIN;
}

static void server_frame(void) {
    disturb_time();
    if (has_weather && game_now() > pause_at + pause_s) pause_at = game_now() + below(60), pause_s = 0.1 * (1 << below(7));
    const int is_paused = has_weather && game_now() >= pause_at;
    match_receive(&game.match, game_now());
    if (is_paused) {
        story_note_pause();
        take_server_events();
        /* A snapshot that falls due now has the last tick's number, and what the game has changed since. */
        watched[(uint64_t)game.tick % WATCH_TICKS].tick = INT64_MIN;
    }
    while (!is_paused && MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {
        story_set_tick(game.tick);
        take_server_events();
        rockets_tick(is_wild);
        inputs_take();
        tick_world();
        bags_tick(is_wild);
        floods_tick();
        crew_tick(is_wild);
        rewinds_set_shapes();
        note_watched_states();
        recording_note_tick();
        story_set_tick(game.tick + 1);
    }
    if (has_weather) take_server_events();
    match_send(&game.match, game_now());
}

/* Each end has just written all that it had, so nothing more can be due yet. */
static void check_packet_times(uint32_t client) {
    double due;
    if (MORE(nr_server_next_packet_time(SERVER, game_now(), client, &due))) CHECK(due > game_now() && due < game_now() + 3);
    if (MORE(nr_client_next_packet_time(game.match.seats[client].client, game_now(), &due))) CHECK(due > game_now() && due < game_now() + 3);
}

static void frame(void) {
    /* Now and then a frame is long, so that ticks come in a burst. */
    game.frame += is_wild && below(50) == 0 ? 1 + below(6) : 1;
    game.order.push = is_wild ? within(5) : 0;
    inputs_choose(is_wild);
    if (game_now() >= server_wakes_at) server_frame();
    for (uint32_t client = game_now() < client_wakes_at; client < game.match.seat_count; client++) {
        nr_client_stats stats;
        if (has_weather) disturb_links(client);
        if (has_weather) steps_disturb(client);
        guests_choose(client, is_wild);
        game.order.target = crew_aim(client, is_wild), stepping_client = client;
        game_client_steps(&game.match.seats[client]);
        if (below(20) == 0 && game_now() >= server_wakes_at) check_packet_times(client);
        if (below(30) == 0) seats_answer(client);
        OK(nr_client_get_stats(game.match.seats[client].client, &stats, sizeof stats));
        story_begin_frame(client, &stats);
        inputs_note_frame(client, &stats);
        guests_note_frame(client, &stats);
        take_client_events(client);
        levels_load(client, !has_weather || below(120) == 0);
        check_watched_states(game.match.seats[client].client);
        teams_check_held(client);
        bags_check_held(client);
        floods_check_drawn(client);
        crew_check_drawn(client);
        rockets_check_drawn(client);
        rewinds_draw(client, &stats);
    }
    recording_note_frame();
    /* The world also changes between ticks. */
    if (below(4) == 0) disturb_world();
}

static void run_until(double end) {
    while (game_now() < end) frame();
}

static void await_ends(uint32_t client, int ends) {
    for (const double end = game_now() + 10; seats_connected_ends(client) != ends; frame()) CHECK(game_now() < end);
}

static void join(uint32_t client) {
    client_config.snapshot_rate = below(4) ? 0 : 10;
    client_config.max_extrapolation_s = below(4) ? game_setup().client.max_extrapolation_s : 0;
    client_config.loads_levels = below(4) > 0;
    client_config.local_players = guests_reset(client);
    seats_join(client, &client_config);
    levels_reset(client, (int)client_config.loads_levels);
    mail_reset(client);
    inputs_reset(client);
    story_reset(client, client_config.max_extrapolation_s == 0);
    rewinds_reset(client);
    steps_reset(client);
    changes_reset(client);
    teams_reset(client);
    crew_reset(client);
    rockets_reset(client);
    floods_reset(client);
    mail_send_small(&seed, client, UP);
}

void chaos_start(uint64_t first_seed, int clients, int64_t first_tick) {
    Setup setup = post_setup(MAIL_LONGEST);
    /* A game with no references and no predicted spawns has packets of another shape, and may use every id. */
    const int has_crew = first_seed % 5 != 0, has_rockets = has_crew && first_seed % 7 != 0;
    seed = first_seed, wide_at = server_wakes_at = client_wakes_at = 0, is_wild = has_weather = 0, watched_count = 0;
    CHECK(clients <= CLIENTS);
    memset(entities, 0, sizeof entities);
    memset(players, 0, sizeof players);
    setup.link.seed = first_seed;
    setup.input = inputs_start(first_seed, has_crew);
    setup.manifest.mtu = below(2) ? 1200 : 700, setup.manifest.send_rate = below(2) ? 20 : 60;
    setup.server.first_tick = first_tick, setup.server.missing_input = below(3);
    setup.server.timeout_s = setup.client.timeout_s = 120;
    setup.server.max_loading_s = 300, setup.server.stagger_snapshots = first_seed % 3 != 0;
    setup.server.compact_snapshots = first_seed / 2 % 2;
    setup.server.approve_clients = below(2), client_config = setup.client;
    for (int i = 0; i < WATCH_TICKS; i++) watched[i].tick = INT64_MIN;
    steps_start(first_seed, &setup);
    teams_start(&setup, first_seed);
    guests_start(first_seed);
    const nr_manifest manifest = bags_start(game_manifest(&setup), first_seed);
    crew_start(manifest, first_seed, has_crew);
    rockets_start(manifest, first_seed, has_rockets);
    floods_start(manifest, first_seed);
    game_start_with(manifest, &setup, 0);
    game.on_step = step_with_teleports;
    recording_start(first_seed);
    levels_start();
    story_start(setup.client.ease_s, has_rockets ? NR_FIRST_PROVISIONAL_ID - 1 : UINT32_MAX);
    story_set_tick(game.tick + 1);
    for (uint32_t client = 0; client < (uint32_t)clients; client++) {
        match_join(&game.match, NULL, &setup.link);
        join(client);
        await_ends(client, 2);
    }
}

void chaos_replace_last_client(void) {
    const uint32_t client = game.match.seat_count - 1;
    const Way way = below(2) ? UP : DOWN;
    is_wild = has_weather = 0;
    seats_leave(client, way, random_bits(&seed));
    await_ends(client, 0);
    join(client);
}

void chaos_run(double seconds) {
    is_wild = has_weather = 1;
    /* However short the run, it has a pause, a change of level and of speed, a large message and one that is given up. */
    pause_at = game_now() + seconds * random_unit(&seed) / 2, pause_s = 1;
    next_level_at = game_now() + seconds * random_unit(&seed) / 2;
    rescale_at = game_now() + seconds * random_unit(&seed) / 2;
    EACH_WAY(way) {
        for (int i = 0; i < 2; i++) mail_send_large(&seed, 0, way, 1);
        mail_cancel(0, way, 1);
    }
    run_until(game_now() + seconds);
}

static void check_entity(uint32_t client, int index, uint32_t *visible) {
    const nr_client handle = game.match.seats[client].client;
    const uint32_t id = chaos_id(index);
    nr_replica_info theirs = {0}, ours;
    Unit expected = unit_at(0), held = expected, drawn = expected;
    if (entities[index].is_alive) OK(nr_server_get_replica_info(SERVER, client, id, &theirs, sizeof theirs));
    CHECK_STATUS(nr_client_get_replica_info(handle, id, &ours, sizeof ours), theirs.visible ? NR_OK : NR_EMPTY);
    CHECK_EQ(story_is_announced(client, index), theirs.visible);
    if (!theirs.visible) return;
    visible[theirs.entity_type]++;
    CHECK(ours.entity_type == theirs.entity_type && ours.owner == theirs.owner && ours.mode == theirs.mode);
    expected = server_unit(id);
    if (!teams_knows_secret(client, index)) expected.secret = 0;
    OK(nr_client_get_confirmed(handle, id, &held, sizeof held));
    CHECK(!memcmp(&held, &expected, sizeof held));
    changes_check_settled(client, index, &ours, &held);
    OK(nr_client_sample(handle, ours.entity_type, id, &drawn, sizeof drawn));
    const int is_stepped = ours.mode == NR_MODE_PREDICTED || ours.mode == NR_MODE_AUTHORITATIVE;
    CHECK_NEAR(drawn.position[0], expected.position[0], is_stepped ? 0.002 : 0);
}

static uint64_t deferred_updates(void) {
    uint64_t count = 0;
    for (uint32_t client = 0; client < game.match.seat_count; client++) count += connection_stats(client).deferred_updates;
    return count;
}

static double predicted_moment(uint32_t client) {
    nr_client_stats stats;
    OK(nr_client_get_stats(game.match.seats[client].client, &stats, sizeof stats));
    return stats.predicted_moment;
}

/* A budget that a bottleneck has cut takes some seconds to grow back. The last news may then be a change of mode, whose
 * transition takes up to 5 s of the prediction's time. That stands still for a while after an outage. */
static void run_until_drawn_at_rest(void) {
    const double all_sent_by = game_now() + 8;
    for (double end = game_now() + 6; game_now() < end;) {
        const uint64_t before = deferred_updates();
        double moments[CLIENTS];
        for (uint32_t client = 0; client < game.match.seat_count; client++) moments[client] = predicted_moment(client);
        frame();
        int is_busy = deferred_updates() != before;
        for (uint32_t client = 0; client < game.match.seat_count; client++) is_busy |= predicted_moment(client) == moments[client];
        if (!is_busy) continue;
        CHECK(game_now() < all_sent_by);
        end = game_now() + 6;
    }
}

void chaos_settle_and_check(void) {
    is_wild = has_weather = 0;
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        set_conditions(game.match.seats[client].up, 1, 0);
        set_conditions(game.match.seats[client].down, 1, 0);
        players[client].calm_at[0] = players[client].calm_at[1] = 0;
    }
    run_until(wide_at);
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        await_ends(client, 2);
        OK(nr_server_set_bytes_per_second(SERVER, client, 64000));
        OK(nr_server_set_send_rate(SERVER, client, 240));
    }
    run_until_drawn_at_rest();
    CHECK(watched_count > 0);
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        uint32_t visible[2] = {0};
        for (int index = 0; index < IDS; index++) check_entity(client, index, visible);
        bags_check_settled(client);
        floods_check_settled(client);
        crew_check_settled(client);
        rockets_check_settled(client);
        for (uint32_t type = UNIT; type <= MARKER; type++) {
            Unit drawn[IDS];
            size_t count;
            OK(nr_client_sample_all(game.match.seats[client].client, type, NULL, drawn, sizeof *drawn, IDS, &count));
            CHECK_EQ(count, visible[type]);
        }
        /* Large messages may have piled up. */
        for (const double end = game_now() + 10; !mail_is_delivered(client); frame()) CHECK(game_now() < end);
        CHECK_EQ(connection_stats(client).fast_clock, 0);
        story_check_settled(client);
        inputs_check_settled(client);
        guests_check_settled(client);
        levels_check_settled(client);
    }
}

typedef struct {
    double lag_s[CLIENTS], round_trip_s[CLIENTS];
} Delays;

/* Means over a second, since a long frame moves both for a moment. */
static Delays measure_delays(void) {
    enum { FRAMES = 60 };
    Delays delays = {{0}, {0}};
    for (int i = 0; i < FRAMES; i++) {
        frame();
        for (uint32_t client = 0; client < game.match.seat_count; client++) {
            delays.lag_s[client] += playback_lag_s(game.match.seats[client].client) / FRAMES;
            delays.round_trip_s[client] += connection_stats(client).round_trip_s / FRAMES;
        }
    }
    return delays;
}

void chaos_squeeze_and_check(void) {
    const double seconds = 2 + below(12), margin_s = 0.1;
    is_wild = 1, has_weather = 0;
    story_set_clear(1);
    run_until(game_now() + 5);
    const Delays normal = measure_delays();
    story_set_clear(0);
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        const uint32_t ways = 1 + below(3);
        if (ways & 1) add_bottleneck(game.match.seats[client].down, seconds);
        if (ways & 2) add_bottleneck(game.match.seats[client].up, seconds);
    }
    run_until(wide_at + 5);
    const Delays after = measure_delays();
    for (uint32_t client = 0; client < game.match.seat_count; client++) {
        CHECK_AT_MOST(after.lag_s[client], normal.lag_s[client] + margin_s);
        CHECK_AT_MOST(after.round_trip_s[client], normal.round_trip_s[client] + margin_s);
    }
}

void chaos_flood_and_check(void) {
    is_wild = 1, has_weather = 0;
    floods_begin();
    run_until(game_now() + 8);
    floods_end();
}

void chaos_block_and_check(void) {
    is_wild = 1, has_weather = 0;
    client_wakes_at = game_now() + 1.5 + 3 * random_unit(&seed);
    run_until(game_now() + 0.1 + 0.4 * random_unit(&seed));
    server_wakes_at = client_wakes_at + 0.4 * random_unit(&seed) - 0.2;
    run_until(fmax(client_wakes_at, server_wakes_at) + 0.2);
    for (int halves = 0; halves < 4; halves++) {
        const double before = predicted_moment(0);
        run_until(game_now() + 0.5);
        CHECK_AT_MOST(5, predicted_moment(0) - before);
    }
}

void chaos_check_all_was_tried(void) {
    const CrewCounts *crew = &crew_counts;
    const RocketCounts *rockets = &rocket_counts;
    CHECK(crew->riding > 0 && rockets->joined > 0 && rockets->refused > 0 && rockets->foreseen_ends > 0);
    /* One game need not have the rest. */
    if (brief()) return;
    CHECK(crew->in_states > 0 && crew->in_steps > 0 && crew->in_inputs > 0 && crew->outlived > 0);
    CHECK(crew->in_messages[UP] > 0 && crew->in_messages[DOWN] > 0 && crew->boarded > 0 && crew->on_their_spots > 0);
    CHECK(rockets->confirmed_late > 0 && rockets->comebacks > 0);
    CHECK(recording_counts.clips > 0 && clip_counts.states > 0 && clip_counts.secrets > 0 && clip_counts.messages > 0);
    CHECK(guest_counts.inputs > 0 && guest_counts.shots > 0 && guest_counts.forwarded > 0);
}

void chaos_stop(void) {
    recording_stop();
    game_stop();
    bags_stop();
}
