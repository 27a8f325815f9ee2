#include "game_rig.h"

Game game;

Setup game_setup(void) {
    Setup setup = {.position_precision = 1.0 / 1024, .secret_scope = NR_SCOPE_OWNER};
    OK(nr_manifest_config_init(&setup.manifest, sizeof setup.manifest));
    OK(nr_type_config_init(&setup.unit, sizeof setup.unit));
    OK(nr_server_config_init(&setup.server, sizeof setup.server));
    OK(nr_client_config_init(&setup.client, sizeof setup.client));
    OK(nr_link_config_init(&setup.link, sizeof setup.link));
    setup.link.delay_s = 0.0495;
    return setup;
}

nr_schema game_order_schema(void) {
    const nr_field order_fields[] = {
        {NR_FIELD(Order, push, NR_KIND_F32)},
        {NR_FIELD(Order, fire, NR_KIND_BOOL), .input_role = NR_INPUT_ONE_SHOT},
    };
    nr_schema order;
    OK(nr_schema_create("Order", sizeof(Order), order_fields, COUNT(order_fields), &order));
    return order;
}

nr_manifest game_manifest(const Setup *setup) {
    const nr_field unit_fields[] = {
        {NR_FIELD(Unit, position, NR_KIND_VEC3), .precision = setup->position_precision},
        {NR_FIELD(Unit, health, NR_KIND_I32), .min = -1000, .max = 1000},
        {NR_FIELD(Unit, velocity, NR_KIND_VEC3), .precision = 1.0 / 256, .rate_of = "position"},
        {NR_FIELD(Unit, rotation, NR_KIND_QUAT), .precision = 0.002},
        {NR_FIELD(Unit, secret, NR_KIND_I32), .scope = setup->secret_scope},
        {NR_FIELD(Unit, steps, NR_KIND_I32), .scope = NR_SCOPE_LOCAL},
    };
    const nr_shape body = {sizeof body, NR_SHAPE_SPHERE, .radius = 0.1};
    nr_schema unit, marker, order = setup->input.id ? setup->input : game_order_schema();
    nr_manifest manifest;
    OK(nr_schema_create("Unit", sizeof(Unit), unit_fields, COUNT(unit_fields), &unit));
    OK(nr_schema_create("Marker", sizeof(Unit), unit_fields, 2, &marker));
    OK(nr_manifest_create(order, &setup->manifest, &manifest));
    OK(nr_manifest_add_type(manifest, unit, &setup->unit, &body, 1, NULL));
    OK(nr_manifest_add_type(manifest, marker, NULL, NULL, 0, NULL));
    OK(nr_schema_destroy(unit));
    OK(nr_schema_destroy(marker));
    OK(nr_schema_destroy(order));
    return manifest;
}

void game_stop(void) {
    match_destroy(&game.match);
    memset(&game, 0, sizeof game);
}

void game_start(const Setup *setup, int clients) { game_start_with(game_manifest(setup), setup, clients); }

void game_start_with(nr_manifest manifest, const Setup *setup, int clients) {
    game_stop();
    game.origin = 1.7e9;
    game.frame_rate = 60;
    match_create(&game.match, manifest, &setup->server);
    for (int i = 0; i < clients; i++) match_join(&game.match, &setup->client, &setup->link);
    game_run(2);
}

double game_now(void) { return game.origin + (double)game.frame / game.frame_rate; }

static void note(Heard *heard, int *count, const nr_event *event, const uint8_t *bytes) {
    if (*count == GAME_EVENTS) *count = 0;
    heard[*count] = (Heard){*event, {0}, game_now()};
    memcpy(heard[(*count)++].bytes, bytes, event->length < sizeof heard->bytes ? event->length : sizeof heard->bytes);
}

void game_server_frame(void) {
    static uint8_t bytes[LARGEST_MTU];
    match_receive(&game.match, game_now());
    while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {
        for (nr_event event; MORE(nr_server_next_event(SERVER, &event, sizeof event, bytes, sizeof bytes));) {
            note(game.server_heard, &game.server_heard_count, &event, bytes);
        }
        if (game.on_tick) game.on_tick();
    }
    match_send(&game.match, game_now());
}

void game_client_steps(Seat *seat) {
    nr_client_step step;
    Order order;
    seat_receive(seat, game_now());
    OK(nr_client_advance(seat->client, game_now(), &game.order, sizeof game.order));
    while (MORE(nr_client_next_step(seat->client, &order, sizeof order, &step, sizeof step))) {
        if (game.on_step) game.on_step(seat->client, &order, &step);
    }
    seat_send(seat, game_now());
}

void game_client_frame(Seat *seat) {
    uint8_t bytes[MATCH_MTU];
    game_client_steps(seat);
    if (seat != game.match.seats) return;
    for (nr_event event; MORE(nr_client_next_event(seat->client, &event, sizeof event, bytes, sizeof bytes));) {
        note(game.client_heard, &game.client_heard_count, &event, bytes);
    }
}

void game_frame(void) {
    game.frame++;
    game_server_frame();
    for (uint32_t i = 0; i < game.match.seat_count; i++) game_client_frame(&game.match.seats[i]);
}

void game_host_frame(void) {
    nr_client_step step;
    Order order;
    game.frame++;
    OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
    while (MORE(nr_client_next_step(CLIENT, &order, sizeof order, &step, sizeof step))) {
        step_all_units(CLIENT, &order, &step);
    }
    OK(nr_client_exchange(CLIENT, game_now(), SERVER, 0));
    while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {
        if (game.on_tick) game.on_tick();
    }
    OK(nr_client_exchange(CLIENT, game_now(), SERVER, 0));
}

void game_run(double seconds) {
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) game_frame();
}

void game_set_loss(nr_link link, double loss) {
    nr_link_config conditions = game_setup().link;
    conditions.loss = loss;
    OK(nr_link_configure(link, &conditions));
}

Unit unit_at(float x) { return (Unit){.position = {x}, .rotation = {0, 0, 0, 1}}; }

void unit_step(Unit *unit, const Order *order) {
    unit->velocity[0] = order->push;
    unit->position[0] += order->push / 60;
    unit->steps++;
}

void step_all_units(nr_client client, const Order *order, const nr_client_step *step) {
    uint32_t ids[256];
    Unit units[256];
    size_t count;
    (void)step;
    OK(nr_client_get_predicted_all(client, UNIT, ids, units, sizeof *units, COUNT(units), &count));
    for (size_t i = 0; i < count; i++) unit_step(&units[i], order);
    OK(nr_client_set_predicted_batch(client, UNIT, ids, units, sizeof *units, count));
}

void spawn(uint32_t id, uint32_t owner, Unit unit) { OK(nr_server_spawn(SERVER, UNIT, id, owner, &unit, sizeof unit)); }

Unit server_unit(uint32_t id) {
    Unit unit = unit_at(0);
    OK(nr_server_get_state(SERVER, id, &unit, sizeof unit));
    return unit;
}

void set_unit(uint32_t id, Unit unit) { OK(nr_server_set_state(SERVER, id, &unit, sizeof unit)); }

void walk_unit(void) { set_unit(1, unit_at((float)game.tick / 10)); }

double drawn_x(uint32_t id) {
    Unit unit;
    const int32_t status = nr_client_sample(CLIENT, UNIT, id, &unit, sizeof unit);
    CHECK(status >= 0);
    return status == NR_OK ? unit.position[0] : NAN;
}

nr_client_stats client_stats(void) {
    nr_client_stats stats;
    OK(nr_client_get_stats(CLIENT, &stats, sizeof stats));
    return stats;
}

nr_connection_stats connection_stats(uint32_t client) {
    nr_connection_stats stats;
    OK(nr_server_get_connection_stats(SERVER, client, &stats, sizeof stats));
    return stats;
}

int count_heard(const Heard *heard, int count, uint32_t kind) {
    int found = 0;
    for (int i = 0; i < count; i++) found += heard[i].event.kind == kind;
    return found;
}
