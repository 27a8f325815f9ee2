/* Strings and lists between a Server and its Clients. */
#include "support/bag.h"
#include "support/game_rig.h"
#include "support/tamper.h"

enum { ID = 1, KEPT_TICKS = 256 };

static uint64_t seed;
static Bag bag, past[KEPT_TICKS];

static void start(uint32_t owner_mode, int clients) {
    Setup setup = game_setup();
    nr_schema schema = bag_schema(), order = game_order_schema();
    nr_manifest manifest;
    setup.unit.owner_mode = owner_mode;
    OK(nr_manifest_create(order, &setup.manifest, &manifest));
    OK(nr_manifest_add_type(manifest, schema, &setup.unit, NULL, 0, NULL));
    OK(nr_schema_destroy(schema));
    OK(nr_schema_destroy(order));
    game_start_with(manifest, &setup, clients);
    bag = bag_empty();
    seed = 1;
}

static void fill(Bag *filled, uint32_t count, const char *label) {
    for (filled->loot_count = 0; filled->loot_count < count; filled->loot_count++) {
        filled->loot[filled->loot_count] = (Loot){(uint16_t)random_bits(&seed), 1, ""};
        strcpy(filled->loot[filled->loot_count].label, label);
    }
}

static Bag on_server(void) {
    Bag state = bag_empty();
    OK(nr_server_get_state(SERVER, ID, &state, sizeof state));
    return state;
}

static void check_held(uint32_t client, Bag expected) {
    Bag held = bag_empty();
    OK(nr_client_get_confirmed(game.match.seats[client].client, ID, &held, sizeof held));
    CHECK(!memcmp(&held, &expected, sizeof held));
}

static void change_often(void) {
    for (uint32_t changes = random_bits(&seed) % 3; changes > 0; changes--) bag_change(&bag, &seed, BAG_ITEMS);
    OK(nr_server_set_state(SERVER, ID, &bag, sizeof bag));
    past[game.tick % KEPT_TICKS] = on_server();
}

static void every_state_is_that_of_its_tick_under_loss(void) {
    int checked = 0;
    start(NR_MODE_INTERPOLATED, 2);
    OK(nr_server_spawn(SERVER, 0, ID, 0, &bag, sizeof bag));
    game.on_tick = change_often;
    for (int frame = 0; frame < (brief() ? 300 : 6000); frame++) {
        game_frame();
        for (uint32_t client = 0; client < 2; client++) {
            nr_replica_info info;
            if (frame == 60) game_set_loss(game.match.seats[client].down, 0.3);
            if (!MORE(nr_client_get_replica_info(game.match.seats[client].client, ID, &info, sizeof info))) continue;
            const Bag *then = &past[info.tick % KEPT_TICKS];
            check_held(client, client == 0 ? *then : bag_without_secrets(*then));
            checked += game.tick - info.tick < 12;
        }
    }
    CHECK(checked > (brief() ? 300 : 6000));
}

static double bytes_for(uint32_t field) {
    double before, after;
    OK(nr_client_get_field_bytes(CLIENT, 0, field, &before));
    OK(nr_server_set_state(SERVER, ID, &bag, sizeof bag));
    game_run(1);
    OK(nr_client_get_field_bytes(CLIENT, 0, field, &after));
    check_held(0, bag_without_secrets(on_server()));
    return after - before;
}

static void start_with_a_long_list(void) {
    start(NR_MODE_INTERPOLATED, 1);
    fill(&bag, 80, "");
    OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &bag, sizeof bag));
    CHECK(bytes_for(BAG_LOOT) > 270);
}

/* The whole list takes 270 bytes, and each change is repeated for a round trip. */
static void a_change_costs_the_same_anywhere_in_a_long_list(void) {
    start_with_a_long_list();
    for (uint32_t at = 0; at < 80; at += 13) {
        memmove(&bag.loot[at], &bag.loot[at + 1], (--bag.loot_count - at) * sizeof(Loot));
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 10);
        memmove(&bag.loot[at + 1], &bag.loot[at], (bag.loot_count++ - at) * sizeof(Loot));
        bag.loot[at].kind++;
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 20);
        bag.loot[at].count++;
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 12);
    }
    bag.position[0] = 5;
    CHECK_AT_MOST(bytes_for(BAG_LOOT), 1);
}

static void move_loot(uint32_t from, uint32_t to, uint32_t count) { memmove(&bag.loot[to], &bag.loot[from], count * sizeof(Loot)); }

static void renew_loot(uint32_t at, uint32_t count) {
    while (count-- > 0) bag.loot[at++] = (Loot){(uint16_t)random_bits(&seed), 1, ""};
}

static void a_slide_costs_only_its_new_items(void) {
    start_with_a_long_list();
    for (uint32_t step = 1; step < 20; step += 6) {
        move_loot(step, 0, 80 - step);
        renew_loot(80 - step, step);
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 16 + 11 * step);
        move_loot(0, step, 80 - step);
        renew_loot(0, step);
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 16 + 11 * step);
    }
    /* More leave than come, and the items at both ends change too. */
    move_loot(3, 0, 77);
    renew_loot(77, 1);
    bag.loot_count = 78;
    bag.loot[0].count++, bag.loot[76].count++;
    CHECK_AT_MOST(bytes_for(BAG_LOOT), 45);
    /* Only the middle slides, as when an entry climbs a ranking. */
    move_loot(20, 21, 40);
    renew_loot(20, 1);
    CHECK_AT_MOST(bytes_for(BAG_LOOT), 30);
}

static void a_slide_is_found_wherever_a_run_of_its_items_changes(void) {
    start_with_a_long_list();
    for (uint32_t first = 0; first < 72; first += 3) {
        move_loot(1, 0, 79);
        renew_loot(79, 1);
        for (uint32_t index = first; index < first + 6; index++) bag.loot[index].count++;
        CHECK_AT_MOST(bytes_for(BAG_LOOT), 80);
    }
}

/* Gives a snapshot, not yet sent, in which a string and a full list slide. */
static Datagram snapshot_of_slides(void) {
    start(NR_MODE_INTERPOLATED, 1);
    strcpy(bag.name, "une \xc3\xa9p\xc3\xa9\x65 rare");
    while (bag.path_length < BAG_POINTS) bag_add_point(&bag, (float)(7 * bag.path_length));
    OK(nr_server_spawn(SERVER, 0, ID, NR_NO_CLIENT, &bag, sizeof bag));
    game_run(0.5);
    strcpy(bag.name, "\xc3\xa9p\xc3\xa9\x65 rare @");
    memmove(bag.path, bag.path + 1, --bag.path_length * sizeof bag.path[0]);
    bag_add_point(&bag, 99);
    OK(nr_server_set_state(SERVER, ID, &bag, sizeof bag));
    return tamper_intercept(0);
}

static void damaged_edits_are_refused_or_leave_a_valid_state(void) {
    const char *const faults[] = {"items from a list of", "there is room for", "items outside the list", "not UTF-8", "a zero byte"};
    int refusals[COUNT(faults)] = {0};
    nr_schema schema = bag_schema();
    for (size_t bit = 0;; bit++) {
        Datagram datagram = snapshot_of_slides();
        Bag held = bag_empty();
        if (!tamper_flip(&datagram, bit)) break;
        if (nr_client_receive(CLIENT, game_now(), datagram.bytes, datagram.length) < 0) {
            for (size_t i = 0; i < COUNT(faults); i++) refusals[i] += strstr(nr_last_error(), faults[i]) != NULL;
        }
        if (MORE(nr_client_get_confirmed(CLIENT, ID, &held, sizeof held))) OK(nr_schema_quantize(schema, &held, sizeof held));
    }
    for (size_t i = 0; i < COUNT(faults); i++) CHECK(refusals[i] > 0);
    OK(nr_schema_destroy(schema));
}

static uint64_t bytes_to_a_stranger(int has_secrets) {
    start(NR_MODE_INTERPOLATED, 2);
    OK(nr_server_spawn(SERVER, 0, ID, 0, &bag, sizeof bag));
    for (uint32_t frame = 0; frame < 240; frame++) {
        /* Nor does what lies past a length or a terminator count as a change. */
        if (has_secrets) bag.loot[5].kind++, bag.name[9]++;
        bag.tag_count = has_secrets ? frame / 7 % 2 : 0;
        strcpy(bag.tags[0], frame % 5 ? "spy" : "thief");
        OK(nr_server_set_state(SERVER, ID, &bag, sizeof bag));
        game_frame();
    }
    return connection_stats(1).bytes_sent;
}

static void a_secret_list_has_no_effect_on_others(void) { CHECK_EQ(bytes_to_a_stranger(1), bytes_to_a_stranger(0)); }

static void pick_up(Bag *state, const Order *order) {
    if (order->fire) state->loot[state->loot_count++] = (Loot){42, 1, "coin"};
}

static void pick_up_on_client(nr_client client, const Order *order, const nr_client_step *step) {
    Bag state = bag_empty();
    (void)step;
    if (!MORE(nr_client_get_predicted(client, ID, &state, sizeof state))) return;
    pick_up(&state, order);
    OK(nr_client_commit_predicted(client, ID, &state, sizeof state));
}

static void pick_up_on_server(void) {
    Order order;
    if (MORE(nr_server_take_input(SERVER, 0, &order, sizeof order, NULL, 0))) pick_up(&bag, &order);
    OK(nr_server_commit_state(SERVER, ID, &bag, sizeof bag));
}

static Bag fire_and_draw(void) {
    Bag drawn = bag_empty();
    game.order.fire = 1;
    game_frame();
    game.order.fire = 0;
    game_run(0.04);
    OK(nr_client_sample(CLIENT, 0, ID, &drawn, sizeof drawn));
    return drawn;
}

static void a_pickup_is_predicted_and_a_gift_is_rolled_back_in(void) {
    start(NR_MODE_PREDICTED, 1);
    OK(nr_server_spawn(SERVER, 0, ID, 0, &bag, sizeof bag));
    game.on_tick = pick_up_on_server;
    game.on_step = pick_up_on_client;
    game_run(1);
    CHECK(fire_and_draw().loot_count == 1 && bag.loot_count == 0);
    game_run(1);
    CHECK(bag.loot_count == 1 && client_stats().corrections == 0);
    bag.loot[bag.loot_count++] = (Loot){7, 1, "gift"};
    fire_and_draw();
    game_run(1);
    const Bag drawn = fire_and_draw();
    CHECK(drawn.loot_count == 4 && !strcmp(drawn.loot[1].label, "gift") && client_stats().corrections > 0);
}

static void an_owner_with_authority_sends_its_lists(void) {
    start(NR_MODE_AUTHORITATIVE, 2);
    OK(nr_server_spawn(SERVER, 0, ID, 0, &bag, sizeof bag));
    game.on_step = pick_up_on_client;
    game_run(1);
    fire_and_draw();
    game_run(1);
    CHECK(on_server().loot_count == 1 && !strcmp(on_server().loot[0].label, "coin"));
    check_held(1, on_server());
}

/* A hundred items with the longest labels take 1,138 bytes. */
static void an_owner_with_authority_cannot_send_more_than_a_datagram(void) {
    const char *words = "entity 1: with these strings and lists a 'Bag' can take";
    Bag large = bag_empty();
    nr_client_step step;
    Order order;
    start(NR_MODE_AUTHORITATIVE, 1);
    fill(&large, BAG_ITEMS, "longname");
    fill(&bag, BAG_ITEMS, "longest");
    OK(nr_server_spawn(SERVER, 0, ID, 0, &large, sizeof large));
    game_run(1);
    check_held(0, on_server());
    game.frame += 3;
    OK(nr_client_advance(CLIENT, game_now(), &game.order, sizeof game.order));
    while (MORE(nr_client_next_step(CLIENT, &order, sizeof order, &step, sizeof step))) {
        CHECK_ERROR(nr_client_set_predicted(CLIENT, ID, &large, sizeof large), NR_ERROR_LIMIT, words);
        OK(nr_client_set_predicted(CLIENT, ID, &bag, sizeof bag));
    }
    game_run(1);
    CHECK(!strcmp(on_server().loot[99].label, "longest"));
}

int main(void) {
    RUN(every_state_is_that_of_its_tick_under_loss);
    RUN(a_change_costs_the_same_anywhere_in_a_long_list);
    RUN(a_slide_costs_only_its_new_items);
    RUN(a_slide_is_found_wherever_a_run_of_its_items_changes);
    RUN(damaged_edits_are_refused_or_leave_a_valid_state);
    RUN(a_secret_list_has_no_effect_on_others);
    RUN(a_pickup_is_predicted_and_a_gift_is_rolled_back_in);
    RUN(an_owner_with_authority_sends_its_lists);
    RUN(an_owner_with_authority_cannot_send_more_than_a_datagram);
    game_stop();
    return finish("world_lists");
}
