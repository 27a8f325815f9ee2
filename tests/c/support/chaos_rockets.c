#include "chaos_rockets.h"

#include "chaos_mail.h"
#include "chaos_seats.h"

/* The server has few ids, so each is soon used again. */
enum { IDS = 12, FIRST_ID = 3000003, KEPT = 1024 };

typedef struct {
    float position[3], velocity[3];
    int32_t fuse;
} Rocket;

/* What a client's game has been told of one life. */
typedef struct {
    int is_announced, has_ended, awaits_verdict;
    double shown_at;
} Prop;

static uint64_t seed;
static uint32_t type;
static int takes_part;
static struct {
    Prop named[IDS], provisional[KEPT];
    size_t announced_provisionals;
} players[MAIL_CLIENTS];
RocketCounts rocket_counts;

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }

void rockets_start(nr_manifest manifest, uint64_t first_seed, int take_part) {
    const nr_field fields[] = {
        {NR_FIELD(Rocket, position, NR_KIND_VEC3), .precision = 1.0 / 64},
        {NR_FIELD(Rocket, velocity, NR_KIND_VEC3), .precision = 1, .rate_of = "position"},
        {NR_FIELD(Rocket, fuse, NR_KIND_I32)},
    };
    nr_type_config config = game_setup().unit;
    nr_schema schema;
    seed = first_seed << 20, takes_part = take_part;
    if (!take_part) return;
    config.predict_spawns = 1;
    config.owner_mode = below(3) ? NR_MODE_PREDICTED : below(4), config.other_mode = below(4);
    OK(nr_schema_create("Rocket", sizeof(Rocket), fields, COUNT(fields), &schema));
    OK(nr_manifest_add_type(manifest, schema, &config, NULL, 0, &type));
    OK(nr_schema_destroy(schema));
}

void rockets_reset(uint32_t client) {
    memset(&players[client], 0, sizeof *players);
    if (takes_part) OK(nr_client_watch_lifecycle(game.match.seats[client].client, type));
}

static int volley_of(const Order *order) { return takes_part && order->fire ? (order->push > 2) + (order->push > 4) : 0; }

/* Some go off in the tick after they are fired, before any snapshot has had them. */
static Rocket rocket_of(const Order *order, int index) {
    static const int32_t fuses[] = {1, 3, 12, 40};
    return (Rocket){{order->push}, {15, 15 * (float)index}, fuses[(int)(order->push * 64) % 4]};
}

static int flies_on(Rocket *rocket) {
    for (int axis = 0; axis < 2; axis++) rocket->position[axis] += rocket->velocity[axis] / 60;
    return --rocket->fuse > 0;
}

static int is_alive(uint32_t id, Rocket *rocket) { return nr_server_get_state(SERVER, id, rocket, sizeof *rocket) == NR_OK; }

static void launch(uint32_t owner, Rocket rocket) {
    Rocket other;
    uint32_t id = FIRST_ID;
    while (is_alive(id, &other)) id++;
    if (id < FIRST_ID + IDS) OK(nr_server_spawn(SERVER, type, id, owner, &rocket, sizeof rocket));
}

void rockets_answer(uint32_t client, const Order *order) {
    for (int i = 0; i < volley_of(order); i++) {
        if (below(6)) launch(client, rocket_of(order, i));
    }
}

static void disturb(uint32_t id, Rocket *rocket) {
    const uint32_t client = below(game.match.seat_count);
    if (seats_connected_ends(client) != 2) return;
    switch (below(6)) {
    case 0: rocket->fuse = 0; break;
    case 1: rocket->fuse += 30; break;
    case 2: OK(nr_server_set_owner(SERVER, id, below(3) ? client : NR_NO_CLIENT)); break;
    case 3: OK(nr_server_set_visibility(SERVER, client, id, below(4))); break;
    case 4: launch(client, *rocket); break;
    default: {
        const int32_t status = nr_server_set_mode(SERVER, client, id, below(5));
        CHECK(status == NR_OK || status == NR_ERROR_INVALID_STATE);
    }
    }
}

void rockets_tick(int is_wild) {
    for (uint32_t id = FIRST_ID; takes_part && id < FIRST_ID + IDS; id++) {
        Rocket rocket;
        if (!is_alive(id, &rocket)) continue;
        if (is_wild && below(20) == 0) disturb(id, &rocket);
        const int is_flying = flies_on(&rocket);
        OK(nr_server_commit_state(SERVER, id, &rocket, sizeof rocket));
        if (!is_flying) OK(nr_server_despawn(SERVER, id));
    }
}

static Prop *prop_of(uint32_t client, uint32_t id) {
    if (id >= NR_FIRST_PROVISIONAL_ID) return &players[client].provisional[id % KEPT];
    CHECK(id - FIRST_ID < IDS);
    return &players[client].named[id - FIRST_ID];
}

void rockets_step(uint32_t client, const Order *order) {
    static uint32_t ids[KEPT];
    static Rocket rockets[KEPT];
    const nr_client handle = game.match.seats[client].client;
    size_t count = 0;
    if (takes_part) OK(nr_client_get_predicted_all(handle, type, ids, rockets, sizeof *rockets, KEPT, &count));
    for (size_t i = 0; i < count; i++) {
        const int is_flying = flies_on(&rockets[i]);
        OK(nr_client_commit_predicted(handle, ids[i], &rockets[i], sizeof *rockets));
        if (!is_flying) CHECK(nr_client_despawn(handle, ids[i]) == NR_OK || strstr(nr_last_error(), "authority"));
    }
    for (int i = 0; i < volley_of(order); i++) {
        const Rocket rocket = rocket_of(order, i);
        uint32_t id;
        const int32_t status = nr_client_spawn(handle, type, &rocket, sizeof rocket, &id);
        CHECK(status >= 0);
        if (status != NR_OK) continue;
        Prop *prop = prop_of(client, id);
        CHECK(id >= NR_FIRST_PROVISIONAL_ID && !prop->awaits_verdict && !prop->is_announced);
        *prop = (Prop){.awaits_verdict = 1};
    }
}

static void hear_verdict(uint32_t client, const nr_event *event) {
    Prop *prop = prop_of(client, event->provisional_id);
    CHECK(event->provisional_id >= NR_FIRST_PROVISIONAL_ID && prop->awaits_verdict);
    prop->awaits_verdict = 0;
    if (event->entity == event->provisional_id) {
        CHECK(!prop->is_announced);
        ++*(event->kind == NR_EVENT_SPAWN_REFUSED ? &rocket_counts.refused : &rocket_counts.confirmed_late);
        return;
    }
    CHECK(event->kind == NR_EVENT_SPAWN_CONFIRMED && !prop_of(client, event->entity)->is_announced);
    players[client].announced_provisionals -= (size_t)prop->is_announced;
    *prop_of(client, event->entity) = *prop;
    *prop = (Prop){0};
    rocket_counts.joined++;
}

static void hear_life(uint32_t client, const nr_event *event) {
    Prop *prop = prop_of(client, event->entity);
    CHECK_EQ(prop->is_announced, event->kind == NR_EVENT_DESPAWNED);
    prop->is_announced ^= 1;
    if (event->entity >= NR_FIRST_PROVISIONAL_ID) {
        CHECK(prop->awaits_verdict);
        players[client].announced_provisionals += prop->is_announced ? 1 : (size_t)-1;
    }
    if (prop->is_announced) {
        prop->has_ended &= (int)event->repeated;
        prop->shown_at = game_now();
        rocket_counts.comebacks += event->repeated;
    } else if (event->departure != NR_DEPARTURE_REFUSED) {
        /* A game plays the explosion just once, unless the rocket has been back for a second, at up to four times the speed. */
        if (!prop->has_ended || game_now() - prop->shown_at < 0.2) CHECK_EQ(event->repeated, prop->has_ended);
        prop->has_ended = 1;
        rocket_counts.foreseen_ends += event->departure == NR_DEPARTURE_PREDICTED;
    }
}

int rockets_hear(uint32_t client, const nr_event *event) {
    if (!takes_part || event->entity_type != type) return 0;
    if (event->kind == NR_EVENT_SPAWNED || event->kind == NR_EVENT_DESPAWNED) hear_life(client, event);
    else if (event->kind == NR_EVENT_OWNER_CHANGED || event->kind == NR_EVENT_MODE_CHANGED) CHECK(prop_of(client, event->entity)->is_announced);
    else hear_verdict(client, event);
    return 1;
}

void rockets_check_drawn(uint32_t client) {
    static uint32_t ids[KEPT];
    static Rocket drawn[KEPT];
    size_t count = 0, provisionals = 0;
    if (takes_part) OK(nr_client_sample_all(game.match.seats[client].client, type, ids, drawn, sizeof *drawn, KEPT, &count));
    for (size_t i = 0; i < count; i++) {
        CHECK(prop_of(client, ids[i])->is_announced);
        provisionals += ids[i] >= NR_FIRST_PROVISIONAL_ID;
    }
    /* The despawn event of one that the server has named may wait for earlier messages. */
    CHECK_EQ(provisionals, players[client].announced_provisionals);
}

void rockets_check_settled(uint32_t client) {
    size_t count = 0;
    Rocket rocket;
    if (takes_part) OK(nr_client_get_predicted_all(game.match.seats[client].client, type, NULL, &rocket, sizeof rocket, 1, &count));
    CHECK_EQ(count, 0);
    for (int i = 0; i < IDS; i++) CHECK(!players[client].named[i].is_announced);
    for (int i = 0; i < KEPT; i++) CHECK(!players[client].provisional[i].is_announced && !players[client].provisional[i].awaits_verdict);
}
