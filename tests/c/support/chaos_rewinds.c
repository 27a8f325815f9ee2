#include "chaos_rewinds.h"

#include "chaos_crew.h"
#include "chaos_mail.h"
#include "chaos_story.h"

/* No view that is believed is as old as the frames that are kept. One entity in `STRIDE` is compared for each input. */
enum { FRAMES = 256, STRIDE = 5, TICK_RATE = 60 };
/* One Unit in `SHAPED_STRIDE` has its own shapes. Their layers are 1, then the low bit of its health, then the tick's. */
enum { SHAPED_STRIDE = 4, TICK_MASK = 0xffff };
/* The default `max_rewind_s` and a quarter of a second, in ticks. */
static const double LONGEST_SILENCE = 1.25 * TICK_RATE;
/* The ticks that a change of mode, a silence or a shortage goes on showing for. */
static const double SETTLING = 2 * TICK_RATE;
/* A match is within a centimetre and so many ticks' motion. The server can only estimate an entity's own delay. */
static const double NEAR = 0.01, TICKS = 0.25, DELAYED_TICKS = 3;

typedef struct {
    int is_drawn;
    uint32_t mode;
    int64_t announced_tick;
    float position[2], speed;
} Figure;

typedef struct {
    double playback;
    int64_t starved_tick;
    /* That of the input that was sampled while this frame was on the screen. */
    float push;
    Figure units[CHAOS_IDS];
    CrewFrame crew;
    /* For each of the crew: whether it and its parents are steadily interpolated, and when it last began an ease onto a parent. */
    int is_in_step[HANDS];
    int64_t eased_ticks[HANDS];
} Frame;

static struct {
    Frame frames[FRAMES];
    uint64_t count;
} players[MAIL_CLIENTS];
RewindCounts rewind_counts;

void rewinds_reset(uint32_t client) { players[client].count = 0; }

static Frame *frame_before(uint32_t client, uint64_t age) {
    return age < players[client].count && age < FRAMES ? &players[client].frames[(players[client].count - 1 - age) % FRAMES] : NULL;
}

static int is_recent(const Frame *frame, int64_t tick) { return (double)tick > frame->playback - SETTLING; }

/* The modes of one of the crew and all its parents, as bits. It is 0 if the docs say that any of them will differ. */
static uint32_t chain_modes(const Frame *frame, uint32_t index) {
    uint32_t modes = 0;
    for (int depth = 0; index != NO_PARENT; depth++, index = frame->crew.hands[index].parent) {
        /* Two that are drawn at different moments can each seem to be the other's parent. */
        if (index == UNSEEN_PARENT || depth == HANDS) return 0;
        const DrawnHand *hand = &frame->crew.hands[index];
        if (hand->mode != NR_MODE_INTERPOLATED && hand->mode != NR_MODE_RECKONED) return 0;
        if (is_recent(frame, hand->changed_tick) || is_recent(frame, crew_change_tick(index)) || is_recent(frame, frame->eased_ticks[index])) return 0;
        modes |= 1u << hand->mode;
    }
    return modes;
}

/* A change of parent is eased unless the child and both its parents are interpolated. */
static void draw_crew(uint32_t client, const Frame *last, Frame *frame) {
    crew_note_drawn(client, last ? &last->crew : NULL, &frame->crew);
    for (uint32_t index = 0; index < HANDS; index++) {
        const int is_same = last && last->crew.hands[index].life == frame->crew.hands[index].life;
        frame->eased_ticks[index] = is_same ? last->eased_ticks[index] : INT64_MIN / 2;
    }
    for (uint32_t index = 0; index < HANDS; index++) {
        frame->is_in_step[index] = chain_modes(frame, index) == 1u << NR_MODE_INTERPOLATED;
        if (frame->crew.hands[index].has_boarded && !(last->is_in_step[index] && frame->is_in_step[index])) frame->eased_ticks[index] = game.tick;
    }
}

void rewinds_draw(uint32_t client, const nr_client_stats *stats) {
    Frame *last = frame_before(client, 0), *frame = &players[client].frames[players[client].count++ % FRAMES];
    if (last) last->push = game.order.push;
    *frame = (Frame){.playback = stats->playback_moment, .push = NAN};
    frame->starved_tick = last ? last->starved_tick : INT64_MIN / 2;
    if ((double)(game.tick - stats->confirmed_tick) > LONGEST_SILENCE) frame->starved_tick = game.tick;
    draw_crew(client, last, frame);
    for (uint32_t type = UNIT; type <= MARKER; type++) {
        uint32_t ids[CHAOS_IDS];
        Unit drawn[CHAOS_IDS];
        size_t count;
        OK(nr_client_sample_all(game.match.seats[client].client, type, ids, drawn, sizeof *drawn, CHAOS_IDS, &count));
        for (size_t i = 0; i < count; i++) {
            const int index = chaos_index(ids[i]);
            const uint32_t mode = story_see(client, index, type);
            const float *at = drawn[i].position;
            CHECK(isfinite(at[0]));
            if (type != UNIT) continue;
            CHECK(!frame->units[index].is_drawn);
            /* An authority may move a unit far faster than its velocity says. */
            const float *before = last && last->units[index].is_drawn ? last->units[index].position : at;
            const float stride = hypotf(at[0] - before[0], at[1] - before[1]);
            const float speed = fmaxf(hypotf(drawn[i].velocity[0], drawn[i].velocity[1]), stride * TICK_RATE / 4);
            frame->units[index] = (Figure){1, mode, story_announced_tick(client, index), {at[0], at[1]}, speed};
        }
    }
}

void rewinds_set_shapes(void) {
    for (int index = 0; index < CHAOS_IDS; index += SHAPED_STRIDE) {
        nr_replica_info info;
        if (nr_server_get_replica_info(SERVER, NR_NO_CLIENT, chaos_id(index), &info, sizeof info) != NR_OK || info.entity_type != UNIT) continue;
        const uint32_t layers = 1 | (uint32_t)(server_unit(chaos_id(index)).health & 1) << 1 | (uint32_t)(game.tick & TICK_MASK) << 2;
        OK(nr_server_set_shapes(SERVER, chaos_id(index), &(nr_shape){sizeof(nr_shape), NR_SHAPE_SPHERE, layers, .radius = 0.1}, 1));
    }
}

/* A query must not pass over an entity where it was seen. With invariants checked, it is also run on every entity. Gives
 * the layers that were hit. */
static uint32_t check_is_hit(uint32_t client, uint32_t id, const Unit *seen) {
    const nr_shape probe = {sizeof probe, NR_SHAPE_SPHERE, .center = {seen->position[0], seen->position[1], seen->position[2]}};
    nr_hit hits[4 * CHAOS_IDS];
    size_t count;
    uint32_t layers = 0;
    OK(nr_server_overlap(SERVER, client, &probe, NULL, hits, sizeof *hits, COUNT(hits), &count));
    for (size_t i = 0; i < count; i++) layers = hits[i].entity == id ? hits[i].layers : layers;
    CHECK(layers != 0);
    return layers;
}

/* Shapes go with the drawn pose. One that has not changed since stands for every snapshot up to the drawn moment. */
static void compare_shapes(uint32_t client, uint32_t id, const Unit *seen, double moment) {
    const uint32_t layers = check_is_hit(client, id, seen), age = (uint32_t)((int64_t)floor(moment) - (layers >> 2)) & TICK_MASK;
    const Unit latest = server_unit(id);
    const int is_unchanged = !memcmp(seen->position, latest.position, sizeof latest.position) && seen->health == latest.health;
    const int is_stale = is_unchanged && age > TICK_RATE / connection_stats(client).send_rate;
    rewind_counts.shapes.compared++;
    rewind_counts.shapes.missed += is_stale || (int32_t)(layers >> 1 & 1) != (seen->health & 1);
}

static void compare(uint32_t client, const Frame *frame, int index) {
    const Figure *figure = &frame->units[index];
    if (!figure->is_drawn || figure->mode == NR_MODE_PREDICTED || figure->mode == NR_MODE_AUTHORITATIVE) return;
    /* A query by id is about the entity that has the id now. */
    const int is_reused = story_spawn_tick(index) > figure->announced_tick;
    const int is_changing = !figure->mode || (double)story_change_tick(client, index) > frame->playback - SETTLING;
    const int is_starved = (double)frame->starved_tick > frame->playback - SETTLING;
    rewind_counts.left_out += is_reused || is_changing || is_starved;
    if (is_reused || is_changing || is_starved) return;
    Unit seen = unit_at(0);
    nr_rewind_info rewind_info = {0};
    const int32_t status = nr_server_get_rewound_state(SERVER, client, chaos_id(index), &seen, sizeof seen);
    if (status >= 0) CHECK_STATUS(nr_server_get_rewind_info(SERVER, client, chaos_id(index), &rewind_info, sizeof rewind_info), status);
    const double error = status == NR_OK ? hypot(seen.position[0] - figure->position[0], seen.position[1] - figure->position[1]) : INFINITY;
    if (status == NR_OK) CHECK(rewind_info.has_despawned == !story_is_alive(index));
    if (status == NR_OK && (uint64_t)game.tick % CHAOS_IDS == (uint64_t)index) check_is_hit(client, chaos_id(index), &seen);
    const int is_delayed = story_is_delayed(client), is_short = (double)story_short_tick(client) > frame->playback - SETTLING;
    const int is_match = error <= NEAR + (is_delayed ? DELAYED_TICKS : TICKS) * figure->speed / TICK_RATE;
    RewindTally *tally = is_delayed ? &rewind_counts.delayed : is_short ? &rewind_counts.short_of_bytes : &rewind_counts.usual;
    if (story_is_clear() && tally == &rewind_counts.usual) CHECK(is_match);
    if (is_match && tally == &rewind_counts.usual && index % SHAPED_STRIDE == 0 && story_is_alive(index)) {
        compare_shapes(client, chaos_id(index), &seen, rewind_info.moment);
    }
    tally->compared++;
    tally->missed += !is_match;
    rewind_counts.reckoned += figure->mode == NR_MODE_RECKONED;
    rewind_counts.despawned += rewind_info.has_despawned;
}

/* Those with no parent are compared too, since they may have just left one. */
static void compare_hand(uint32_t client, const Frame *frame, uint32_t index) {
    const DrawnHand *hands = frame->crew.hands;
    if (!chain_modes(frame, index) || is_recent(frame, frame->starved_tick)) return;
    const double error = crew_rewind_error(client, index, &hands[index]);
    if (error < 0) return;
    double most = 0;
    const int is_delayed = story_is_delayed(client);
    for (uint32_t link = index; link != NO_PARENT; link = hands[link].parent) {
        most += NEAR + (is_delayed ? DELAYED_TICKS : TICKS) * hands[link].speed / TICK_RATE;
    }
    RewindTally *tally = is_delayed || is_recent(frame, story_short_tick(client)) ? &rewind_counts.strained_crew : &rewind_counts.crew;
    tally->compared++;
    tally->missed += error > most;
    rewind_counts.riding += hands[index].parent != NO_PARENT;
}

void rewinds_check(uint32_t client, const Order *order, const nr_input_info *info) {
    /* A frame is known by its push, which is 0 while the game is calm. A press has the view of an earlier frame. */
    if (!info->real || info->view_clamped || order->push == 0 || order->fire) return;
    const Frame *frame;
    uint64_t age = 0;
    while ((frame = frame_before(client, age++)) && (frame->push != order->push || fabs(frame->playback - info->view_moment) > 1.0 / 64)) {}
    /* A long frame makes inputs for several ticks, and the earlier ones blend two frames. */
    if (!frame) return;
    for (uint32_t index = (uint32_t)((uint64_t)game.tick % STRIDE); index < HANDS; index += STRIDE) compare_hand(client, frame, index);
    for (int index = (int)((uint64_t)game.tick % STRIDE); index < CHAOS_IDS; index += STRIDE) compare(client, frame, index);
}
