/* Teams, spectators and further views: who gets which entities and fields, and that nobody can tell of the rest. */
#include "support/swarm.h"

enum { SOLDIER, PING, BEACON };
enum { RED = 1, BLUE = 2, ALICE = 0, BOB = 1, EVE = 2 };
/* A Unit's `health` is for its team here, and its `secret` for its owner. */
enum { TEAMS_HEALTH = 7, OWNERS_SECRET = 9 };

/* A soldier is seen by distance, and by its team from anywhere. Only its team sees a ping, and only from nearby a beacon. */
static void start(uint32_t other_mode, double loss) {
    const nr_field fields[] = {
        {NR_FIELD(Unit, secret, NR_KIND_I32), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Unit, health, NR_KIND_I32), .scope = NR_SCOPE_TEAM},
        {NR_FIELD(Unit, position, NR_KIND_VEC3)},
    };
    const uint32_t visibilities[][2] = {
        [SOLDIER] = {NR_VISIBILITY_BY_DISTANCE, NR_VISIBILITY_ALWAYS},
        [PING] = {NR_VISIBILITY_NEVER, NR_VISIBILITY_ALWAYS},
        [BEACON] = {NR_VISIBILITY_NEVER, NR_VISIBILITY_BY_DISTANCE},
    };
    const char *const names[] = {"Soldier", "Ping", "Beacon"};
    Setup setup = game_setup();
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    OK(nr_manifest_create(order, NULL, &manifest));
    for (size_t type = 0; type < COUNT(names); type++) {
        setup.unit.visibility = visibilities[type][0], setup.unit.team_visibility = visibilities[type][1];
        setup.unit.other_mode = other_mode;
        OK(nr_schema_create(names[type], sizeof(Unit), fields, COUNT(fields), &schema));
        OK(nr_manifest_add_type(manifest, schema, &setup.unit, NULL, 0, NULL));
        OK(nr_schema_destroy(schema));
    }
    OK(nr_schema_destroy(order));
    setup.link.loss = loss;
    game_start_with(manifest, &setup, 3);
    for (uint32_t client = ALICE; client <= EVE; client++) {
        OK(nr_server_set_client_team(SERVER, client, client == EVE ? BLUE : RED));
        OK(nr_server_set_view(SERVER, client, (const double[3]){0}, 10));
    }
}

static Unit soldier_at(float x) {
    Unit unit = unit_at(x);
    unit.health = TEAMS_HEALTH, unit.secret = OWNERS_SECRET;
    return unit;
}

static void add(uint32_t type, uint32_t id, uint32_t owner, float x) {
    const Unit unit = soldier_at(x);
    OK(nr_server_spawn(SERVER, type, id, owner, &unit, sizeof unit));
}

static int sees(uint32_t client, uint32_t id) {
    nr_replica_info info;
    return MORE(nr_client_get_replica_info(game.match.seats[client].client, id, &info, sizeof info));
}

/* Checks what a client draws of a soldier's two secrets. */
static void check_knows(uint32_t client, uint32_t id, int32_t health, int32_t secret) {
    Unit drawn = unit_at(0);
    OK(nr_client_sample(game.match.seats[client].client, SOLDIER, id, &drawn, sizeof drawn));
    CHECK_EQ(drawn.health, health);
    CHECK_EQ(drawn.secret, secret);
}

static void a_team_field_reaches_the_team_and_goes_when_a_client_leaves_it(void) {
    for (uint32_t mode = NR_MODE_INTERPOLATED; mode <= NR_MODE_RECKONED; mode++) {
        start(mode, 0.15);
        add(SOLDIER, 1, ALICE, 0);
        game_run(2);
        check_knows(ALICE, 1, TEAMS_HEALTH, OWNERS_SECRET);
        check_knows(BOB, 1, TEAMS_HEALTH, 0);
        check_knows(EVE, 1, 0, 0);
        OK(nr_server_set_client_team(SERVER, BOB, NR_NO_TEAM));
        game_run(2);
        check_knows(BOB, 1, 0, 0);
        /* Her soldier goes with her. */
        OK(nr_server_set_client_team(SERVER, ALICE, BLUE));
        game_run(2);
        check_knows(EVE, 1, TEAMS_HEALTH, 0);
        /* Two that are on no team are not on the same one. */
        OK(nr_server_set_entity_team(SERVER, 1, NR_NO_TEAM));
        game_run(2);
        check_knows(ALICE, 1, TEAMS_HEALTH, OWNERS_SECRET);
        check_knows(BOB, 1, 0, 0);
        check_knows(EVE, 1, 0, 0);
    }
}

static void a_new_teammate_is_not_sent_a_first_state_from_before_it_joined(void) {
    start(NR_MODE_INTERPOLATED, 0);
    for (uint32_t id = 1; id <= 3; id++) {
        Unit unit = soldier_at(0);
        OK(nr_server_set_client_team(SERVER, EVE, BLUE));
        game_run(0.5 + 1 / 60.0);
        add(SOLDIER, id, ALICE, 0);
        game_frame();
        unit.health = TEAMS_HEALTH + 1;
        OK(nr_server_set_state(SERVER, id, &unit, sizeof unit));
        OK(nr_server_set_client_team(SERVER, EVE, RED));
        for (int frame = 0; frame < 30; frame++) {
            game_frame();
            if (MORE(nr_client_sample(game.match.seats[EVE].client, SOLDIER, id, &unit, sizeof unit))) CHECK(unit.health != TEAMS_HEALTH);
        }
        check_knows(EVE, id, TEAMS_HEALTH + 1, 0);
    }
}

static void a_team_sees_a_type_by_its_own_rule(void) {
    start(NR_MODE_DEFAULT, 0);
    for (uint32_t type = SOLDIER; type <= BEACON; type++) {
        add(type, 2 * type, ALICE, 5);
        add(type, 2 * type + 1, NR_NO_CLIENT, 50);
        OK(nr_server_set_entity_team(SERVER, 2 * type + 1, RED));
    }
    game_run(1);
    for (uint32_t id = 0; id < 6; id++) {
        CHECK_EQ(sees(BOB, id), id != 2 * BEACON + 1);
        CHECK_EQ(sees(EVE, id), id == 2 * SOLDIER);
    }
    /* A gift changes sides. */
    OK(nr_server_set_owner(SERVER, 2 * PING, EVE));
    game_run(1);
    CHECK(!sees(ALICE, 2 * PING) && !sees(BOB, 2 * PING) && sees(EVE, 2 * PING));
}

/* Plays a game in which only Red's secrets depend on `has_secrets`, and hashes every packet to Eve. */
static uint64_t eves_packets(int has_secrets) {
    uint64_t hash = 0;
    start(NR_MODE_DEFAULT, 0);
    add(SOLDIER, 1, ALICE, 0);
    for (uint32_t frame = 0; frame < 300; frame++) {
        Unit unit = soldier_at(frame < 100 ? (float)frame / 50 : 2);
        Datagram datagram;
        game.frame++;
        match_receive(&game.match, game_now());
        while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {}
        unit.health = has_secrets ? (int32_t)frame / 7 : 0;
        set_unit(1, unit);
        if (has_secrets && frame % 40 == 0) add(PING, 100 + frame, BOB, 1);
        if (has_secrets && frame == 150) OK(nr_server_set_entity_team(SERVER, 1, 55));
        while (MORE(nr_server_write_packet(SERVER, game_now(), EVE, datagram.bytes, MATCH_MTU, &datagram.length))) {
            for (size_t i = 0; i < datagram.length; i++) hash = hash * 1099511628211u + datagram.bytes[i];
            OK(nr_link_send(game.match.seats[EVE].down, game_now(), datagram.bytes, datagram.length));
        }
        match_send(&game.match, game_now());
        for (uint32_t client = ALICE; client <= EVE; client++) game_client_frame(&game.match.seats[client]);
    }
    CHECK(sees(EVE, 1));
    return hash;
}

static void what_another_team_has_changes_no_packet(void) { CHECK(eves_packets(0) == eves_packets(1)); }

static void a_spectator_sees_what_its_player_sees(void) {
    nr_replica_info info;
    start(NR_MODE_DEFAULT, 0.1);
    OK(nr_server_set_view(SERVER, ALICE, (const double[3]){100}, 10));
    add(SOLDIER, 1, ALICE, 100);
    add(SOLDIER, 2, BOB, 300);
    add(SOLDIER, 3, NR_NO_CLIENT, 105);
    add(SOLDIER, 4, NR_NO_CLIENT, 0);
    add(SOLDIER, 5, EVE, 500);
    OK(nr_server_spectate(SERVER, EVE, ALICE));
    game_run(2);
    check_knows(EVE, 1, TEAMS_HEALTH, OWNERS_SECRET);
    check_knows(EVE, 2, TEAMS_HEALTH, 0);
    CHECK(sees(EVE, 3) && !sees(EVE, 4) && sees(EVE, 5));
    OK(nr_client_get_replica_info(game.match.seats[EVE].client, 1, &info, sizeof info));
    CHECK(info.owner == ALICE && info.mode == NR_MODE_INTERPOLATED);

    OK(nr_server_set_view(SERVER, ALICE, (const double[3]){0}, 10));
    OK(nr_server_set_visibility(SERVER, ALICE, 2, NR_VISIBILITY_NEVER));
    game_run(2);
    CHECK(!sees(EVE, 2) && !sees(EVE, 3) && sees(EVE, 4));

    set_unit(1, soldier_at(0));
    OK(nr_server_spectate(SERVER, EVE, NR_NO_CLIENT));
    game_run(2);
    check_knows(EVE, 1, 0, 0);
}

static void a_spectator_whose_player_leaves_is_not_shown_the_world(void) {
    start(NR_MODE_DEFAULT, 0);
    OK(nr_server_set_view(SERVER, EVE, NULL, 0));
    OK(nr_server_spectate(SERVER, EVE, ALICE));
    add(SOLDIER, 1, ALICE, 0);
    add(SOLDIER, 2, NR_NO_CLIENT, 100);
    game_run(1);
    OK(nr_server_disconnect(SERVER, ALICE));
    game_run(1);
    check_knows(EVE, 1, TEAMS_HEALTH, 0);
    CHECK(!sees(EVE, 2));
}

static void a_client_sees_what_is_in_any_of_its_views(void) {
    start(NR_MODE_DEFAULT, 0);
    for (uint32_t id = 0; id < 10; id++) add(SOLDIER, id, NR_NO_CLIENT, 100 * (float)id);
    OK(nr_server_set_numbered_view(SERVER, EVE, 7, (const double[3]){350}, 60));
    OK(nr_server_set_numbered_view(SERVER, EVE, 1, (const double[3]){450}, 60));
    game_run(1);
    for (uint32_t id = 0; id < 10; id++) CHECK_EQ(sees(EVE, id), id == 0 || (id >= 3 && id <= 5));
    OK(nr_server_set_view(SERVER, EVE, NULL, 0));
    OK(nr_server_set_numbered_view(SERVER, EVE, 7, NULL, 0));
    game_run(1);
    for (uint32_t id = 0; id < 10; id++) CHECK_EQ(sees(EVE, id), id == 4 || id == 5);
    OK(nr_server_set_numbered_view(SERVER, EVE, 1, NULL, 0));
    game_run(1);
    CHECK(sees(EVE, 9));
}

/* The record that tells of the whole life must be laid out for the audience that it names. */
static void a_life_may_change_sides_and_end_while_its_spawn_is_unacknowledged(void) {
    for (int is_gift = 0; is_gift < 2; is_gift++) {
        start(NR_MODE_DEFAULT, 0);
        game_set_loss(game.match.seats[ALICE].down, 1);
        add(SOLDIER, 1, EVE, 0);
        game_run(0.1);
        game_set_loss(game.match.seats[ALICE].down, 0);
        OK(is_gift ? nr_server_set_owner(SERVER, 1, ALICE) : nr_server_set_entity_team(SERVER, 1, RED));
        OK(nr_server_despawn(SERVER, 1));
        game_run(2);
        CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_DESPAWNED), 1);
        CHECK_EQ(client_stats().refused_packets, 0);
    }
}

static void a_last_state_keeps_no_field_that_the_client_had_just_lost(void) {
    start(NR_MODE_DEFAULT, 0);
    OK(nr_client_watch_lifecycle(CLIENT, SOLDIER));
    add(SOLDIER, 1, ALICE, 0);
    game_run(1);
    OK(nr_server_set_owner(SERVER, 1, EVE));
    set_unit(1, soldier_at(2));
    OK(nr_server_despawn(SERVER, 1));
    game_run(1);
    const Heard *heard = &game.client_heard[game.client_heard_count - 1];
    Unit last;
    memcpy(&last, heard->bytes, sizeof last);
    CHECK(heard->event.kind == NR_EVENT_DESPAWNED && last.position[0] == 2);
    CHECK(last.health == 0 && last.secret == 0);
}

/* The public fields fill their group of lanes, so the position lies beyond all that a bystander is sent. */
static void a_position_may_be_the_owners_alone_in_a_limited_view(void) {
    const nr_field fields[] = {
        {NR_FIELD(Unit, health, NR_KIND_I32)},
        {NR_FIELD(Unit, velocity, NR_KIND_VEC3)},
        {NR_FIELD(Unit, rotation, NR_KIND_VEC4)},
        {NR_FIELD(Unit, position, NR_KIND_VEC3), .scope = NR_SCOPE_OWNER},
    };
    const Setup setup = game_setup();
    nr_schema schema, order = game_order_schema();
    nr_manifest manifest;
    OK(nr_schema_create("Spy", sizeof(Unit), fields, COUNT(fields), &schema));
    OK(nr_manifest_create(order, NULL, &manifest));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, 1);
    OK(nr_server_set_view(SERVER, ALICE, (const double[3]){0}, 10));
    for (uint32_t id = 0; id < 6; id++) {
        Unit unit = unit_at(id % 2 ? 50 : 5);
        spawn(id, NR_NO_CLIENT, unit);
        for (; unit.health < 10; unit.health++) set_unit(id, unit), game_frame();
    }
    game_run(1);
    for (uint32_t id = 0; id < 6; id++) CHECK_EQ(sees(ALICE, id), id % 2 == 0);
}

static void a_packet_can_be_written_for_a_team(void) {
    const nr_field fields[] = {
        {NR_FIELD(Unit, secret, NR_KIND_I32), .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Unit, health, NR_KIND_I32), .scope = NR_SCOPE_TEAM},
    };
    const Unit sent = soldier_at(0);
    Unit read = unit_at(0);
    nr_schema schema;
    nr_packet packet;
    OK(nr_schema_create("Soldier", sizeof(Unit), fields, COUNT(fields), &schema));
    OK(nr_packet_create(64, &packet));
    OK(nr_schema_write(schema, packet, NR_SCOPE_TEAM, &sent, sizeof sent));
    OK(nr_schema_read(schema, packet, NR_SCOPE_TEAM, &read, sizeof read));
    CHECK(read.health == TEAMS_HEALTH && read.secret == 0);
    OK(nr_packet_destroy(packet));
    OK(nr_schema_destroy(schema));
}

static void bad_arguments_are_refused(void) {
    start(NR_MODE_DEFAULT, 0);
    CHECK_ERROR(nr_server_set_client_team(SERVER, 9, RED), NR_ERROR_NOT_FOUND, "9");
    CHECK_ERROR(nr_server_set_entity_team(SERVER, 9, RED), NR_ERROR_NOT_FOUND, "entity 9");
    CHECK_ERROR(nr_server_spectate(SERVER, EVE, 9), NR_ERROR_NOT_FOUND, "9");
    CHECK_ERROR(nr_server_spectate(SERVER, 9, EVE), NR_ERROR_NOT_FOUND, "9");
    CHECK_ERROR(nr_server_spectate(SERVER, EVE, EVE), NR_ERROR_INVALID_ARGUMENT, "itself");
    CHECK_ERROR(nr_server_set_numbered_view(SERVER, EVE, 8, NULL, 0), NR_ERROR_INVALID_ARGUMENT, "view");
}

int main(void) {
    RUN(a_team_field_reaches_the_team_and_goes_when_a_client_leaves_it);
    RUN(a_new_teammate_is_not_sent_a_first_state_from_before_it_joined);
    RUN(a_team_sees_a_type_by_its_own_rule);
    RUN(what_another_team_has_changes_no_packet);
    RUN(a_spectator_sees_what_its_player_sees);
    RUN(a_spectator_whose_player_leaves_is_not_shown_the_world);
    RUN(a_client_sees_what_is_in_any_of_its_views);
    RUN(a_life_may_change_sides_and_end_while_its_spawn_is_unacknowledged);
    RUN(a_last_state_keeps_no_field_that_the_client_had_just_lost);
    RUN(a_position_may_be_the_owners_alone_in_a_limited_view);
    RUN(a_packet_can_be_written_for_a_team);
    RUN(bad_arguments_are_refused);
    game_stop();
    return finish("world_teams");
}
