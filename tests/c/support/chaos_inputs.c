#include "chaos_inputs.h"

#include "chaos_crew.h"
#include "chaos_guests.h"
#include "chaos_rewinds.h"
#include "chaos_rockets.h"
#include "chaos_seats.h"

static uint64_t seed;
static struct {
    int64_t last_tick, last_shot_tick, turn_owed;
    int was_paused;
} players[MATCH_SEATS];

/* A shot's number gives the push of its frame, so the server can tell that it has that frame's sample. */
static float push_of(uint8_t shot) { return (float)(shot - 128) / 32; }

nr_schema inputs_start(uint64_t first_seed, int has_target) {
    const nr_field fields[] = {
        {NR_FIELD(Order, push, NR_KIND_F32)},
        {NR_FIELD(Order, fire, NR_KIND_BOOL), .input_role = NR_INPUT_ONE_SHOT},
        {NR_FIELD(Order, shot, NR_KIND_U8), .input_role = NR_INPUT_SHOT},
        {NR_FIELD(Order, turn, NR_KIND_I16), .input_role = NR_INPUT_SUM, .min = -100, .max = 100, .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Order, target, NR_KIND_REFERENCE)},
    };
    nr_schema schema;
    seed = first_seed;
    OK(nr_schema_create("Order", sizeof(Order), fields, COUNT(fields) - !has_target, &schema));
    return schema;
}

void inputs_reset(uint32_t client) {
    players[client].last_tick = players[client].last_shot_tick = INT64_MIN;
    players[client].turn_owed = 0;
    players[client].was_paused = 0;
}

void inputs_choose(int is_wild) {
    /* Motion counts only from when a client has connected. */
    for (uint32_t client = 0; client < game.match.seat_count; client++) is_wild &= seats_connected_ends(client) == 2;
    game.order.fire = is_wild && random_bits(&seed) % 20 == 0;
    game.order.shot = is_wild && random_bits(&seed) % 20 == 0 ? (uint8_t)random_bits(&seed) : 0;
    game.order.turn = is_wild && random_bits(&seed) % 8 == 0 ? (int16_t)((int)(random_bits(&seed) % 301) - 150) : 0;
    if (game.order.shot) game.order.push = push_of(game.order.shot);
}

void inputs_note_frame(uint32_t client, const nr_client_stats *stats) {
    const int is_paused = stats->time_scale == 0;
    if (!is_paused || !players[client].was_paused) players[client].turn_owed += game.order.turn;
    players[client].was_paused = is_paused;
}

static void take_from(uint32_t client) {
    Order order = {0};
    nr_input_info info;
    int32_t status;
    while ((status = nr_server_take_input(SERVER, client, &order, sizeof order, &info, sizeof info)) == NR_OK) {
        /* Whatever is lost, a server that waits passes over no tick. */
        if (players[client].last_tick != INT64_MIN) CHECK_EQ(info.tick, players[client].last_tick + 1);
        players[client].last_tick = info.tick;
        rewinds_check(client, &order, &info);
        CHECK_AT_MOST(abs(order.turn), 100);
        players[client].turn_owed -= order.turn;
        CHECK_AT_MOST(fabsf(order.push), 5);
        crew_check_order(client, &order);
        rockets_answer(client, &order);
        guests_take_inputs(client);
        /* Where the server waits, only the first client may catch up. */
        if (client > 0) break;
    }
    if (status == NR_ERROR_NOT_FOUND) return;
    CHECK(status >= 0);
    while (MORE(nr_server_take_shot(SERVER, client, &order, sizeof order, &info, sizeof info))) {
        CHECK(order.shot && order.push == push_of(order.shot));
        CHECK(info.tick > players[client].last_shot_tick && info.view_moment <= (double)game.tick);
        players[client].last_shot_tick = info.tick;
        rewinds_check(client, &order, &info);
        crew_check_order(client, &order);
    }
    guests_take_shots(client);
}

void inputs_take(void) {
    for (uint32_t client = 0; client < game.match.seat_count; client++) take_from(client);
}

void inputs_check_settled(uint32_t client) { CHECK_EQ(players[client].turn_owed, 0); }
