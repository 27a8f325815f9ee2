#include "chaos_crew.h"

#include "chaos_mail.h"
#include "chaos_seats.h"

enum { FIRST_ID = 2000003, MENTION = 0x7fffffff };
/* All turn about the vertical, and a child is level with its parent. So each is always at this height in the world, and a
 * pose that has been composed too few times or too many is not. */
static const float HEIGHT = 12;

/* A reference, with the number of the life that it was made for. */
typedef struct {
    uint64_t reference;
    uint32_t life;
} Mention;

typedef struct {
    float position[3], velocity[3], rotation[4];
    uint32_t life, target_life;
    uint64_t target, parent;
} Hand;

static const int64_t NEVER = INT64_MIN / 2;

static uint64_t seed;
static int64_t changed_ticks[HANDS];
static uint32_t type, hands, lives[HANDS];
static struct {
    int is_announced[HANDS];
    Mention aim, heard;
} players[MAIL_CLIENTS];
CrewCounts crew_counts;

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }
static float within(float bound) { return bound * (float)(2 * random_unit(&seed) - 1); }
static nr_client handle_of(uint32_t client) { return game.match.seats[client].client; }

void crew_start(nr_manifest manifest, uint64_t first_seed, int take_part) {
    const nr_field hand_fields[] = {
        {NR_FIELD(Hand, position, NR_KIND_VEC3), .precision = 1.0 / 1024},
        {NR_FIELD(Hand, velocity, NR_KIND_VEC3), .precision = 1.0 / 256, .rate_of = "position"},
        {NR_FIELD(Hand, rotation, NR_KIND_QUAT)},
        {NR_FIELD(Hand, life, NR_KIND_U32)},
        {NR_FIELD(Hand, target_life, NR_KIND_U32)},
        {NR_FIELD(Hand, target, NR_KIND_REFERENCE)},
        {NR_FIELD(Hand, parent, NR_KIND_PARENT)},
    };
    const nr_field mention_fields[] = {{NR_FIELD(Mention, reference, NR_KIND_REFERENCE)}, {NR_FIELD(Mention, life, NR_KIND_U32)}};
    nr_type_config config = game_setup().unit;
    nr_schema hand, mention;
    seed = ~first_seed, hands = take_part ? HANDS : 0;
    memset(lives, 0, sizeof lives);
    for (int index = 0; index < HANDS; index++) changed_ticks[index] = NEVER;
    if (!take_part) return;
    config.keep_history = 1;
    OK(nr_schema_create("Hand", sizeof(Hand), hand_fields, COUNT(hand_fields), &hand));
    OK(nr_schema_create("Mention", sizeof(Mention), mention_fields, COUNT(mention_fields), &mention));
    OK(nr_manifest_add_type(manifest, hand, &config, NULL, 0, &type));
    OK(nr_manifest_add_message(manifest, MENTION, mention));
    OK(nr_schema_destroy(hand));
    OK(nr_schema_destroy(mention));
}

void crew_reset(uint32_t client) { memset(&players[client], 0, sizeof *players); }

static int is_alive(uint32_t id, Hand *hand) { return nr_server_get_state(SERVER, id, hand, sizeof *hand) == NR_OK; }

/* It is null if the id that it picks is free. */
static Mention any_mention(void) {
    const uint32_t index = below(HANDS);
    Mention mention = {0, lives[index]};
    Hand hand;
    if (is_alive(FIRST_ID + index, &hand)) OK(nr_server_get_reference(SERVER, FIRST_ID + index, &mention.reference));
    return mention;
}

static void place(Hand *hand) {
    const float reach = hand->parent ? 3 : 60, angle = within(1.5f);
    const Hand placed = {.position = {within(reach), within(reach), hand->parent ? 0 : HEIGHT}, .rotation = {0, 0, sinf(angle), cosf(angle)}};
    memcpy(hand, &placed, offsetof(Hand, life));
}

static void enlist(uint32_t index, uint32_t owner) {
    Hand hand = {.life = lives[index] + 1, .parent = below(2) ? any_mention().reference : 0};
    place(&hand);
    OK(nr_server_spawn(SERVER, type, FIRST_ID + index, owner, &hand, sizeof hand));
    lives[index]++;
}

static void board(uint32_t id, Hand *hand) {
    OK(nr_server_reparent(SERVER, id, below(4) ? any_mention().reference : 0, hand, sizeof *hand));
    const int32_t status = nr_server_set_state(SERVER, id, hand, sizeof *hand);
    CHECK(status == NR_OK || strstr(nr_last_error(), "cycle"));
}

static void disturb(uint32_t index, uint32_t client) {
    const uint32_t id = FIRST_ID + index, owner = below(2) ? NR_NO_CLIENT : client;
    const Mention mention = any_mention();
    Hand hand = {0};
    if (!is_alive(id, &hand)) {
        enlist(index, owner);
        return;
    }
    switch (below(12)) {
    case 0:
        OK(nr_server_despawn(SERVER, id));
        if (below(3)) enlist(index, owner);
        break;
    case 1: OK(nr_server_set_owner(SERVER, id, owner)), changed_ticks[index] = game.tick; break;
    case 2: OK(nr_server_set_visibility(SERVER, client, id, below(4))); break;
    case 3: {
        const int32_t status = nr_server_set_mode(SERVER, client, id, below(5));
        CHECK(status == NR_OK || status == NR_ERROR_INVALID_STATE);
        if (status == NR_OK) changed_ticks[index] = game.tick;
        break;
    }
    case 4: place(&hand), OK(nr_server_teleport(SERVER, id, &hand, sizeof hand)); break;
    case 5:
    case 6:
        hand.target = mention.reference, hand.target_life = mention.life;
        OK(nr_server_set_state(SERVER, id, &hand, sizeof hand));
        break;
    case 7: OK(nr_server_send_message(SERVER, below(2) ? client : NR_ALL_CLIENTS, MENTION, below(2), &mention, sizeof mention)); break;
    default: board(id, &hand);
    }
}

void crew_tick(int is_wild) {
    const uint32_t client = below(game.match.seat_count);
    Hand copies[HANDS] = {0};
    for (uint32_t index = 0; index < hands; index++) is_alive(FIRST_ID + index, &copies[index]);
    if (hands && is_wild && below(6) == 0 && seats_connected_ends(client) == 2) disturb(below(HANDS), client);
    for (uint32_t index = 0; index < hands; index++) {
        Hand hand = {0};
        if (!is_alive(FIRST_ID + index, &hand)) continue;
        CHECK_NEAR(hand.position[2], hand.parent ? 0 : HEIGHT, 0.01);
        /* Only two walk, which keeps the bytes down. */
        hand.velocity[0] = is_wild && index < 2 ? (game.tick & 128 ? 4 : -4) : 0, hand.velocity[1] = 0;
        hand.position[0] += hand.velocity[0] / 60;
        /* A game's own copy is still relative to a parent that has just despawned. */
        uint32_t parent;
        if (index >= 2 && copies[index].parent && !MORE(nr_server_resolve(SERVER, copies[index].parent, &parent))) hand = copies[index];
        OK(nr_server_set_state(SERVER, FIRST_ID + index, &hand, sizeof hand));
    }
}

/* An input has no room for a life's number. So a client aims only at odd lives, and the next of that id is even. */
void crew_check_order(uint32_t client, const Order *order) {
    uint32_t id;
    Hand seen = {0};
    if (!MORE(nr_server_resolve(SERVER, order->target, &id))) return;
    CHECK(id - FIRST_ID < hands && lives[id - FIRST_ID] % 2 == 1);
    crew_counts.in_inputs++;
    const int32_t status = nr_server_get_rewound_state(SERVER, client, id, &seen, sizeof seen);
    if (status == NR_OK && MORE(nr_server_resolve(SERVER, seen.target, &id))) CHECK_EQ(lives[id - FIRST_ID], seen.target_life);
}

uint64_t crew_aim(uint32_t client, int is_wild) {
    const uint32_t id = FIRST_ID + below(HANDS);
    Hand hand = {0};
    if (hands && is_wild && below(40) == 0 && MORE(nr_client_sample(handle_of(client), type, id, &hand, sizeof hand))) {
        Mention mention = {0, hand.life};
        OK(nr_client_get_reference(handle_of(client), id, &mention.reference));
        OK(nr_client_send_message(handle_of(client), MENTION, below(2), &mention, sizeof mention));
        if (hand.life % 2) players[client].aim = mention;
    }
    return players[client].aim.reference;
}

void crew_step(uint32_t client, const Order *order, const nr_client_step *step, int is_wild) {
    const nr_client handle = handle_of(client);
    uint32_t ids[HANDS], id;
    Hand stepped[HANDS], target;
    size_t count = 0;
    if (hands) OK(nr_client_get_predicted_all(handle, type, ids, stepped, sizeof *stepped, HANDS, &count));
    for (size_t i = 0; i < count; i++) {
        Hand *hand = &stepped[i];
        CHECK_NEAR(hand->position[2], hand->parent ? 0 : HEIGHT, 0.01);
        if (MORE(nr_client_resolve(handle, hand->target, &id))) {
            OK(nr_client_get_confirmed(handle, id, &target, sizeof target));
            CHECK_EQ(target.life, hand->target_life);
            crew_counts.in_steps++;
        }
        /* The server does not do the same, so this is corrected unless the client has authority. */
        if (!is_wild || (uint64_t)step->tick % 97 != ids[i] - FIRST_ID) continue;
        if (!MORE(nr_client_reparent(handle, ids[i], hand->parent ? 0 : order->target, hand, sizeof *hand))) continue;
        OK(nr_client_commit_predicted(handle, ids[i], hand, sizeof *hand));
        crew_counts.boarded++;
    }
}

/* Says whether it resolved. */
static int check_drawn_life(uint32_t client, Mention mention) {
    uint32_t id;
    Hand hand = {0};
    if (!MORE(nr_client_resolve(handle_of(client), mention.reference, &id))) return 0;
    CHECK(id - FIRST_ID < hands && players[client].is_announced[id - FIRST_ID]);
    /* A child has no place until its parent has come. */
    if (!MORE(nr_client_sample(handle_of(client), type, id, &hand, sizeof hand))) return 0;
    CHECK_EQ(hand.life, mention.life);
    return 1;
}

int crew_hear(uint32_t client, Way way, const nr_event *event, const uint8_t *bytes) {
    uint32_t id;
    if (event->kind == NR_EVENT_MESSAGE && event->message_type == MENTION) {
        Mention mention;
        CHECK_EQ(event->length, sizeof mention);
        memcpy(&mention, bytes, sizeof mention);
        if (way == DOWN) players[client].heard = mention;
        if (way == DOWN || !MORE(nr_server_resolve(SERVER, mention.reference, &id))) return 1;
        CHECK_EQ(lives[id - FIRST_ID], mention.life);
        crew_counts.in_messages[UP]++;
        return 1;
    }
    if ((event->kind != NR_EVENT_SPAWNED && event->kind != NR_EVENT_DESPAWNED) || event->entity - FIRST_ID >= hands) return 0;
    int *is_announced = &players[client].is_announced[event->entity - FIRST_ID];
    CHECK_EQ(*is_announced, event->kind == NR_EVENT_DESPAWNED);
    *is_announced ^= 1;
    return 1;
}

void crew_check_drawn(uint32_t client) {
    uint32_t ids[HANDS];
    Hand drawn[HANDS];
    size_t count = 0;
    if (hands) OK(nr_client_sample_all(handle_of(client), type, ids, drawn, sizeof *drawn, HANDS, &count));
    for (size_t i = 0; i < count; i++) {
        CHECK(players[client].is_announced[ids[i] - FIRST_ID]);
        CHECK_NEAR(drawn[i].position[2], HEIGHT, 0.01);
        crew_counts.riding += drawn[i].parent != 0;
        crew_counts.in_states += check_drawn_life(client, (Mention){drawn[i].target, drawn[i].target_life});
    }
    /* A game may keep a reference for as long as it likes. */
    crew_counts.in_messages[DOWN] += check_drawn_life(client, players[client].heard);
    crew_counts.outlived += players[client].aim.reference && !check_drawn_life(client, players[client].aim);
}

void crew_note_drawn(uint32_t client, const CrewFrame *last, CrewFrame *frame) {
    for (uint32_t index = 0; index < hands; index++) {
        DrawnHand *drawn = &frame->hands[index];
        Hand hand = {0};
        nr_replica_info info;
        uint32_t parent;
        if (!MORE(nr_client_sample(handle_of(client), type, FIRST_ID + index, &hand, sizeof hand))) continue;
        const int is_new = !last || last->hands[index].life != hand.life;
        *drawn = is_new ? (DrawnHand){.life = hand.life, .changed_tick = NEVER} : last->hands[index];
        /* One that has left the newest view is still drawn for a while, as it was. */
        Hand newest = {0};
        if (MORE(nr_client_get_replica_info(handle_of(client), FIRST_ID + index, &info, sizeof info))) {
            OK(nr_client_get_confirmed(handle_of(client), FIRST_ID + index, &newest, sizeof newest));
        }
        if (newest.life == hand.life) {
            if (drawn->mode && (info.mode != drawn->mode || info.owner != drawn->owner)) drawn->changed_tick = game.tick;
            drawn->mode = info.mode, drawn->owner = info.owner;
        }
        parent = !hand.parent ? NO_PARENT : MORE(nr_client_resolve(handle_of(client), hand.parent, &parent)) ? parent - FIRST_ID : UNSEEN_PARENT;
        drawn->has_boarded = !is_new && (hand.parent != drawn->reference || parent != drawn->parent);
        drawn->parent = parent, drawn->reference = hand.parent, drawn->speed = hypotf(hand.velocity[0], hand.velocity[1]);
        memcpy(drawn->position, hand.position, sizeof drawn->position);
    }
}

int64_t crew_change_tick(uint32_t index) { return changed_ticks[index]; }

double crew_rewind_error(uint32_t client, uint32_t index, const DrawnHand *drawn) {
    Hand seen = {0};
    if (drawn->life != lives[index]) return -1;
    if (!MORE(nr_server_get_rewound_state(SERVER, client, FIRST_ID + index, &seen, sizeof seen))) return INFINITY;
    return hypot(seen.position[0] - drawn->position[0], seen.position[1] - drawn->position[1]);
}

static int is_visible(uint32_t client, uint32_t id) {
    nr_replica_info info;
    return nr_server_get_replica_info(SERVER, client, id, &info, sizeof info) == NR_OK && info.visible;
}

/* The id that a reference of the server's should give a client, or 0. */
static uint32_t meant(uint32_t client, uint64_t reference) {
    uint32_t id;
    return MORE(nr_server_resolve(SERVER, reference, &id)) && is_visible(client, id) ? id : 0;
}

static uint32_t resolved(uint32_t client, uint64_t reference) {
    uint32_t id;
    return MORE(nr_client_resolve(handle_of(client), reference, &id)) ? id : 0;
}

void crew_check_settled(uint32_t client) {
    for (uint32_t index = 0, id = FIRST_ID; index < hands; index++, id++) {
        Hand truth = {0}, drawn = {0};
        const int is_drawn = MORE(nr_client_sample(handle_of(client), type, id, &drawn, sizeof drawn));
        CHECK_EQ(is_drawn, is_visible(client, id));
        CHECK_EQ(is_drawn, players[client].is_announced[index]);
        if (!is_drawn) continue;
        CHECK(is_alive(id, &truth) && drawn.life == truth.life);
        CHECK_EQ(resolved(client, drawn.target), meant(client, truth.target));
        CHECK_EQ(resolved(client, drawn.parent), meant(client, truth.parent));
        crew_counts.on_their_spots += truth.parent != 0;
        OK(nr_server_reparent(SERVER, id, 0, &truth, sizeof truth));
        for (int axis = 0; axis < 2; axis++) CHECK_NEAR(drawn.position[axis], truth.position[axis], 0.01);
    }
}
