/* Faults that fuzzing found, each in its plainest form. */
#include "support/game_rig.h"
#include "support/tamper.h"

static uint8_t bytes[MATCH_MTU];

/* With no field that its receiver may see, a record can take less than a bit. */
static void an_empty_record_does_not_fit_a_full_packet(void) {
    const nr_field secret = {NR_FIELD(Unit, secret, NR_KIND_I32), .scope = NR_SCOPE_OWNER};
    const Unit unit = unit_at(0);
    Setup setup = game_setup();
    nr_schema schema;
    uint32_t hidden;
    setup.manifest.send_rate = 60, setup.link.delay_s = 0;
    const nr_manifest manifest = game_manifest(&setup);
    OK(nr_schema_create("Hidden", sizeof unit, &secret, 1, &schema));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, &hidden));
    OK(nr_schema_destroy(schema));
    game_stop();
    game.frame_rate = 60;
    setup.server.bytes_per_second = 6000;
    match_create(&game.match, manifest, &setup.server);
    match_join(&game.match, &setup.client, &setup.link);
    game_run(0.5);
    for (size_t length = 60; length < 200; length += 5) {
        OK(nr_server_spawn(SERVER, hidden, 1, NR_NO_CLIENT, &unit, sizeof unit));
        for (int frame = 0; frame < 12; frame++) {
            OK(nr_server_send_message(SERVER, 0, 1, NR_DELIVERY_UNRELIABLE, bytes, length));
            game_frame();
        }
        OK(nr_server_despawn(SERVER, 1));
    }
    OK(nr_server_spawn(SERVER, hidden, 1, NR_NO_CLIENT, &unit, sizeof unit));
    game_run(2);
    CHECK_EQ(client_stats().visible_entities, 1);
}

/* The first rounds to a place outside the view, and the second to one inside it. */
static void what_is_said_to_be_visible_is_what_is_sent(void) {
    Setup setup = game_setup();
    setup.position_precision = 1, setup.server.view_hysteresis = 0;
    game_start(&setup, 1);
    OK(nr_server_set_view(SERVER, 0, (double[3]){0.25}, 10.5));
    spawn(0, NR_NO_CLIENT, unit_at(10.6f));
    spawn(1, NR_NO_CLIENT, unit_at(-10.4f));
    game_run(0.5);
    for (uint32_t id = 0; id < 2; id++) {
        nr_replica_info said, sent;
        OK(nr_server_get_replica_info(SERVER, 0, id, &said, sizeof said));
        CHECK_STATUS(nr_client_get_replica_info(CLIENT, id, &sent, sizeof sent), said.visible ? NR_OK : NR_EMPTY);
    }
    CHECK_EQ(client_stats().visible_entities, 1);
}

/* The new life is drawn from the next tick, which at this rate is also the one that says it is at rest. */
static void an_id_that_is_used_again_at_once_keeps_its_second_state(void) {
    Setup setup = game_setup();
    Unit unit = unit_at(5);
    setup.manifest.tick_rate = setup.manifest.send_rate = 10, setup.link.delay_s = 0;
    game_start(&setup, 1);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    game_run(1);
    OK(nr_server_despawn(SERVER, 1));
    unit.velocity[0] = 8;
    spawn(1, NR_NO_CLIENT, unit);
    game_run(3);
    CHECK_NEAR(drawn_x(1), 5, 0.001);
}

/* A refused input begins no frame, so the drawing stands still while states arrive. */
static void drawing_catches_up_after_refused_inputs(void) {
    const Order broken = {.push = NAN};
    Setup setup = game_setup();
    setup.unit.other_mode = NR_MODE_RECKONED;
    game_start(&setup, 1);
    spawn(1, NR_NO_CLIENT, unit_at(13));
    game_run(1);
    set_unit(1, unit_at(12));
    for (int frame = 0; frame < 120; frame++) {
        game.frame++;
        game_server_frame();
        seat_receive(game.match.seats, game_now());
        CHECK_ERROR(nr_client_advance(CLIENT, game_now(), &broken, sizeof broken), NR_ERROR_INVALID_ARGUMENT, "push");
        seat_send(game.match.seats, game_now());
    }
    CHECK_NEAR(drawn_x(1), 13, 0.001);
    game_run(1);
    CHECK_NEAR(drawn_x(1), 12, 0.001);
}

/* Revision 1 cannot split a message, so one of full length has no room beside many inputs. */
static void inputs_that_spend_the_budget_do_not_starve_a_long_message_in_revision_1(void) {
    enum { REVISION_BIT = 8 + 2 + 32 + 16, MESSAGES = 8 };
    Setup setup = game_setup();
    Datagram hello;
    setup.client.bytes_per_second = 500;
    setup.manifest.tick_rate = 250;
    game_start(&setup, 0);
    game.frame_rate = 250, game.frame = 500;
    match_join(&game.match, &setup.client, &setup.link);
    OK(nr_client_write_packet(CLIENT, game_now(), hello.bytes, MATCH_MTU, &hello.length));
    for (size_t bit = REVISION_BIT; bit < REVISION_BIT + 8; bit++) {
        if (hello.bytes[bit / 8] >> bit % 8 & 1) tamper_flip(&hello, bit);
    }
    OK(nr_server_receive(SERVER, game_now(), 0, hello.bytes, hello.length));
    OK(nr_server_write_packet(SERVER, game_now(), 0, bytes, sizeof bytes, &hello.length));
    OK(nr_client_receive(CLIENT, game_now(), bytes, hello.length));
    for (int frame = 0; frame < 2500; frame++) {
        game.order.push = sinf((float)frame);
        game_frame();
        for (int i = 0; frame == 1000 && i < MESSAGES; i++) {
            OK(nr_client_send_message(CLIENT, 1, NR_DELIVERY_RELIABLE, bytes, MATCH_MTU - 88));
        }
    }
    CHECK_EQ(client_stats().revision, 1);
    CHECK_EQ(count_heard(game.server_heard, game.server_heard_count, NR_EVENT_MESSAGE), MESSAGES);
}

/* Playback may neither wait for the next snapshot nor guess it, so it stands still and then skips. */
static void an_easing_ends_though_playback_only_skips(void) {
    Setup setup = game_setup();
    setup.manifest.send_rate = 0.5;
    setup.client.max_delay_s = setup.client.max_extrapolation_s = 0;
    game_start(&setup, 1);
    spawn(1, NR_NO_CLIENT, unit_at(0));
    game_run(10);
    set_unit(1, unit_at(1));
    game_run(60);
    CHECK_NEAR(drawn_x(1), 1, 0);
}

int main(void) {
    RUN(an_empty_record_does_not_fit_a_full_packet);
    RUN(what_is_said_to_be_visible_is_what_is_sent);
    RUN(an_id_that_is_used_again_at_once_keeps_its_second_state);
    RUN(drawing_catches_up_after_refused_inputs);
    RUN(inputs_that_spend_the_budget_do_not_starve_a_long_message_in_revision_1);
    RUN(an_easing_ends_though_playback_only_skips);
    game_stop();
    return finish("findings");
}
