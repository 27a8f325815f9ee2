/* The compact coder: the same states as the fast one gives, in fewer bytes. */
#include "support/game_rig.h"
#include "support/tamper.h"

#include <math.h>

enum { UNITS = 40, KEPT_TICKS = 256 };

static Unit past[KEPT_TICKS][UNITS];

/* Each drifts and tumbles at its own pace, so its rotation leaves out each component in turn. Some rest now and then. */
static void drift(void) {
    for (uint32_t id = 0; id < UNITS; id++) {
        const int64_t tick = id % 4 == 0 && game.tick % 120 > 60 ? game.tick / 120 * 120 + 60 : game.tick;
        const double half_turn = 0.0007 * (id + 1) * (double)tick;
        Unit unit = unit_at((float)(0.0013 * id * (double)tick));
        unit.position[1] = (float)(3 * sin(0.002 * (double)tick + id));
        unit.rotation[0] = (float)(0.8 * sin(half_turn));
        unit.rotation[id % 2 + 1] = (float)(0.6 * sin(half_turn));
        unit.rotation[3] = (float)cos(half_turn);
        unit.health = (int32_t)(100 - (tick + 7 * id) / 200 % 100);
        set_unit(id, unit);
        past[game.tick % KEPT_TICKS][id] = server_unit(id);
    }
}

static void start(Setup setup, int is_compact) {
    setup.server.compact_snapshots = (uint32_t)is_compact;
    game_start(&setup, 1);
    memset(past, 0, sizeof past);
    for (uint32_t id = 0; id < UNITS; id++) spawn(id, NR_NO_CLIENT, unit_at(0));
    game.on_tick = drift;
    game_run(2);
}

/* Whether the client's newest state is, bit for bit, one that the server had within so many ticks. */
static int has_recent_state(uint32_t id, int ticks) {
    Unit held = {0};
    OK(nr_client_get_confirmed(CLIENT, id, &held, sizeof held));
    for (int age = 0; age <= ticks; age++) {
        if (!memcmp(&held, &past[(game.tick - age) % KEPT_TICKS][id], offsetof(Unit, secret))) return 1;
    }
    return 0;
}

static void run_checked(int frames, int most_age) {
    for (; frames > 0; frames--) {
        game_frame();
        for (uint32_t id = 0; id < UNITS; id++) CHECK(has_recent_state(id, most_age));
    }
}

static void smooth_motion_takes_under_three_quarters_of_the_bytes(void) {
    double bytes[2];
    for (int is_compact = 0; is_compact < 2; is_compact++) {
        start(game_setup(), is_compact);
        const uint64_t before = connection_stats(0).state_bytes_sent;
        run_checked(600, 8);
        bytes[is_compact] = (double)(connection_stats(0).state_bytes_sent - before);
    }
    CHECK_AT_MOST(bytes[1], bytes[0] * 3 / 4);
}

/* Each goes steadily along x and y in a box of 8 units. The even ones bounce off its walls, and the odd ones wrap. */
static void roam(void) {
    for (uint32_t id = 0; id < UNITS; id++) {
        Unit unit = unit_at(0);
        for (int axis = 0; axis < 2; axis++) {
            const double travelled = (0.03 + 0.0017 * id + 0.011 * axis) * (double)game.tick;
            unit.position[axis] = (float)(1 + (id % 2 ? fmod(travelled, 8) : fabs(fmod(travelled, 16) - 8)));
        }
        set_unit(id, unit);
        past[game.tick % KEPT_TICKS][id] = server_unit(id);
    }
}

static void bounces_wraps_and_exact_floats_take_fewer_bytes_too(void) {
    const double precisions[] = {1.0 / 1024, 0};
    for (size_t i = 0; i < COUNT(precisions); i++) {
        double bytes[2];
        for (int is_compact = 0; is_compact < 2; is_compact++) {
            Setup setup = game_setup();
            setup.position_precision = precisions[i];
            start(setup, is_compact);
            game.on_tick = roam;
            game_run(2);
            const uint64_t before = connection_stats(0).state_bytes_sent;
            run_checked(600, 8);
            bytes[is_compact] = (double)(connection_stats(0).state_bytes_sent - before);
        }
        CHECK_AT_MOST(bytes[1], 0.9 * bytes[0]);
    }
}

static void states_stay_exact_through_loss_and_in_small_packets(void) {
    Setup setup = game_setup();
    setup.manifest.mtu = 256;
    start(setup, 1);
    game_set_loss(game.match.seats[0].down, 0.3);
    game_set_loss(game.match.seats[0].up, 0.3);
    run_checked(900, 90);
}

static void states_stay_exact_when_bytes_are_short(void) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 900;
    start(setup, 1);
    game_run(4);
    run_checked(600, 200);
    CHECK(connection_stats(0).deferred_updates > 1000);
}

static void both_ends_count_the_same_bytes_for_each_field(void) {
    Setup setup = game_setup();
    setup.link.delay_s = 0;
    start(setup, 1);
    game_run(10);
    const uint32_t fields[] = {0, 3, NR_ALL_FIELDS};
    for (size_t i = 0; i < COUNT(fields); i++) {
        double sent, received;
        OK(nr_server_get_field_bytes(SERVER, 0, UNIT, fields[i], &sent));
        OK(nr_client_get_field_bytes(CLIENT, UNIT, fields[i], &received));
        CHECK_NEAR(received, sent, 0);
        CHECK(sent > 500);
    }
    double records;
    const nr_client_stats stats = client_stats();
    OK(nr_client_get_field_bytes(CLIENT, UNIT, NR_ALL_FIELDS, &records));
    /* Each packet also has the length and the end of its range-coded part. */
    CHECK_NEAR((double)stats.state_bytes_received, records, 4.0 * (double)stats.packets_received);
}

static void no_flipped_bit_harms_a_client(void) {
    int refused = 0, believed = 0;
    start(game_setup(), 1);
    Datagram sound = tamper_intercept(0), datagram = sound;
    for (size_t bit = 90; tamper_flip(&datagram, bit); bit += 5, datagram = sound) {
        const int32_t status = nr_client_receive(CLIENT, game_now(), datagram.bytes, datagram.length);
        CHECK(status >= 0 || status == NR_ERROR_BAD_PACKET);
        OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
        refused += status < 0;
        if (status < 0) continue;
        /* One that is believed leaves the two ends' baselines apart. */
        believed++;
        start(game_setup(), 1);
        sound = tamper_intercept(0);
    }
    CHECK(refused > 10 && believed > 10);
}

static void the_setting_is_a_switch(void) {
    Setup setup = game_setup();
    const nr_manifest manifest = game_manifest(&setup);
    nr_server server;
    setup.server.compact_snapshots = 2;
    CHECK_ERROR(nr_server_create(manifest, &setup.server, &server), NR_ERROR_INVALID_ARGUMENT, "compact_snapshots");
    OK(nr_manifest_destroy(manifest));
}

int main(void) {
    RUN(smooth_motion_takes_under_three_quarters_of_the_bytes);
    RUN(bounces_wraps_and_exact_floats_take_fewer_bytes_too);
    RUN(states_stay_exact_through_loss_and_in_small_packets);
    RUN(states_stay_exact_when_bytes_are_short);
    RUN(both_ends_count_the_same_bytes_for_each_field);
    RUN(no_flipped_bit_harms_a_client);
    RUN(the_setting_is_a_switch);
    game_stop();
    return finish("world_compact");
}
