/* A busy match in which the host's allocator refuses the server: once, or for a whole second, from its Nth allocation on.
 * Each call must work or give NR_ERROR_OUT_OF_MEMORY, and a client may be dropped only with that reason. Once there is
 * memory again, every client must come to hold just what it may see. `starved_server STEP` tries every STEPth N. */
#include "../c/support/game_rig.h"
#include "../c/support/ledger.h"

#include <limits.h>

enum { CLIENTS = 4, IDS = 300, BUSY_FRAMES = 90, STARVED_FRAMES = 60 };

static Ledger ledger;
static long step = 97;
/* Only the server's allocations are counted, and those from `first` to `last` are refused. */
static struct {
    int is_on;
    long count, first, last, refused;
} famine;
static struct {
    uint64_t seed;
    uint8_t is_alive[IDS], is_dropped[CLIENTS];
    long errors, drops;
} story;

static void *allocate(size_t size, size_t alignment, void *user) {
    if (!famine.is_on || ++famine.count < famine.first || famine.count > famine.last) return ledger_allocate(size, alignment, user);
    famine.refused++;
    return NULL;
}

/* Says whether a call did its work. It may also name a client that is not there. */
static int worked(int32_t status) {
    story.errors += status == NR_ERROR_OUT_OF_MEMORY;
    if (status < 0 && status != NR_ERROR_NOT_FOUND && status != NR_ERROR_DISCONNECTED) CHECK_ERROR(status, NR_ERROR_OUT_OF_MEMORY, "could not allocate");
    return status == NR_OK;
}

static uint32_t below(uint32_t count) { return random_bits(&story.seed) % count; }

static void change_one(uint32_t id) {
    const uint32_t client = below(CLIENTS);
    const Unit unit = unit_at((float)below(200));
    if (!story.is_alive[id]) {
        story.is_alive[id] = worked(nr_server_spawn(SERVER, id % 3 ? UNIT : MARKER, id, id % 8 ? NR_NO_CLIENT : client, &unit, sizeof unit));
        return;
    }
    switch (below(8)) {
    case 0: OK(nr_server_despawn(SERVER, id)), story.is_alive[id] = 0; break;
    case 1: worked(nr_server_set_owner(SERVER, id, client)); break;
    case 2: worked(nr_server_set_entity_team(SERVER, id, below(3))); break;
    case 3: worked(nr_server_set_visibility(SERVER, client, id, below(4))); break;
    case 4: worked(nr_server_set_client_team(SERVER, client, below(3))); break;
    case 5: worked(nr_server_send_to_entity(SERVER, id, 0, 1, NR_DELIVERY_RELIABLE, &unit, sizeof unit)); break;
    case 6: worked(nr_server_set_view(SERVER, client | 1, (double[3]){unit.position[0], 0, 0}, 60)); break;
    default: worked(nr_server_spectate(SERVER, 2, below(2) ? 1 : NR_NO_CLIENT));
    }
}

static void busy_tick(void) {
    const nr_ray ray = {sizeof ray, 0, {-10, 0, 0}, {1, 0, 0}, 500};
    nr_hit hit;
    for (int i = 0; i < 12; i++) change_one(below(IDS));
    for (uint32_t id = 0; id < IDS; id += 2) {
        const Unit unit = unit_at((float)((id + game.tick) % 200));
        if (story.is_alive[id]) worked(nr_server_set_state(SERVER, id, &unit, sizeof unit));
    }
    worked(nr_server_raycast(SERVER, below(CLIENTS), &ray, NULL, &hit, sizeof hit));
}

/* The links are not the server's, so they are never refused. */
#define STARVED(call) (famine.is_on = 1, status = (call), famine.is_on = 0, status)

static void run_frame(int is_busy) {
    uint8_t bytes[MATCH_MTU];
    size_t length;
    nr_event event;
    int32_t status;
    game.frame++;
    for (uint32_t id = 0; id < CLIENTS; id++) {
        while (MORE(nr_link_receive(game.match.seats[id].up, game_now(), bytes, sizeof bytes, &length, NULL))) {
            if (STARVED(nr_server_receive(SERVER, game_now(), id, bytes, length)) != NR_ERROR_BAD_PACKET) worked(status);
        }
    }
    famine.is_on = 1;
    while (worked(nr_server_next_tick(SERVER, game_now(), &game.tick))) {
        while (MORE(nr_server_next_event(SERVER, &event, sizeof event, bytes, sizeof bytes))) {
            if (event.kind != NR_EVENT_DISCONNECTED) continue;
            CHECK_EQ(event.reason, NR_REASON_BACKLOG);
            story.is_dropped[event.client] = 1, story.drops++;
        }
        if (is_busy) busy_tick();
    }
    famine.is_on = 0;
    for (uint32_t id = 0; id < CLIENTS; id++) {
        Seat *seat = &game.match.seats[id];
        while (MORE(STARVED(nr_server_write_packet(SERVER, game_now(), id, bytes, sizeof bytes, &length)))) OK(nr_link_send(seat->down, game_now(), bytes, length));
        game_client_frame(seat);
    }
}

static void check_that_clients_hold_their_views(void) {
    for (uint32_t client = 0; client < CLIENTS; client++) {
        for (uint32_t id = 0; id < IDS; id++) {
            nr_replica_info info = {0};
            Unit held;
            CHECK_STATUS(nr_server_get_replica_info(SERVER, client, id, &info, sizeof info), story.is_alive[id] ? NR_OK : NR_ERROR_NOT_FOUND);
            CHECK_EQ(MORE(nr_client_get_confirmed(game.match.seats[client].client, id, &held, sizeof held)), info.visible);
            if (info.visible) CHECK_NEAR(held.position[0], server_unit(id).position[0], 0);
        }
    }
}

/* Says whether the match came to its `first` allocation. */
static int play(long first, int is_lasting) {
    Setup setup = game_setup();
    setup.unit.team_visibility = NR_VISIBILITY_ALWAYS, setup.link.loss = 0.05;
    game_stop();
    game.frame_rate = 60;
    match_create(&game.match, game_manifest(&setup), &setup.server);
    while (game.match.seat_count < CLIENTS) match_join(&game.match, &setup.client, &setup.link);
    memset(story.is_alive, 0, sizeof story.is_alive), memset(story.is_dropped, 0, sizeof story.is_dropped);
    story.seed = 1, famine.count = famine.refused = 0, famine.first = first, famine.last = is_lasting ? LONG_MAX : first;
    for (int frame = 0, starved = 0; starved < STARVED_FRAMES && (frame < BUSY_FRAMES || famine.refused); frame++) {
        run_frame(1);
        starved += famine.refused > 0;
    }
    famine.last = 0;
    for (int frame = 0; frame < 10; frame++) run_frame(0);
    for (uint32_t id = 0; id < CLIENTS; id++) {
        Seat *seat = &game.match.seats[id];
        game_set_loss(seat->up, 0), game_set_loss(seat->down, 0);
        if (!story.is_dropped[id]) continue;
        OK(nr_client_destroy(seat->client));
        OK(nr_client_create(game.match.manifest, &setup.client, &seat->client));
    }
    const long drops = story.drops;
    for (int frame = 0; frame < 75; frame++) run_frame(0);
    CHECK_EQ(story.drops, drops);
    check_that_clients_hold_their_views();
    return famine.refused > 0;
}

static void play_all(int is_lasting) {
    story.errors = story.drops = 0;
    /* The first allocations are each of a kind of their own, and the later ones mostly repeat. */
    for (long first = 1; play(first, is_lasting); first += step * (1 + first / 500)) continue;
    CHECK(story.errors > 0 && story.drops > 0);
    game_stop();
    CHECK_EQ(ledger.blocks, 0);
    CHECK_EQ(ledger.faults, 0);
}

static void a_server_outlives_any_one_refusal(void) { play_all(0); }

static void a_server_outlives_a_second_with_no_memory(void) { play_all(1); }

int main(int argc, char **argv) {
    if (argc > 1) step = atol(argv[1]);
    if (nr_set_allocator(allocate, ledger_free, &ledger) != NR_OK) return 1;
    RUN(a_server_outlives_any_one_refusal);
    RUN(a_server_outlives_a_second_with_no_memory);
    return finish("starved_server");
}
