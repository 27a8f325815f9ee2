/* A recording that finds no memory stops, the game hears of it, and the match goes on. Each test leaves more and more
 * memory, so that one allocation after another is the first to fail. `make check` runs this under a cap of 256 MiB. */
#include "../c/support/tape.h"

#include <sys/resource.h>

enum { UNITS = 600, LEAST_SPARE = 8 << 10, MOST_SPARE = 16 << 20 };

static uint8_t bytes[1 << 20];
static int refusals, successes;
/* The blocks that take up the memory, each of which points to the one before. */
static void *ballast;

static void leave_only(size_t spare) {
    void *volatile kept = malloc(spare);
    CHECK(kept);
    for (size_t size = 1 << 28; size >= sizeof ballast; size /= 2) {
        for (void **block; (block = malloc(size)); ballast = block) *block = ballast;
    }
    free(kept);
}

static void free_ballast(void) {
    for (void *block; (block = ballast); free(block)) ballast = *(void **)block;
}

static int is_refusal(int32_t status) {
    if (status != NR_OK) CHECK_ERROR(status, NR_ERROR_OUT_OF_MEMORY, "could not allocate");
    return status != NR_OK;
}

static void move_units(void) {
    for (uint32_t id = 0; id < UNITS; id++) set_unit(id, unit_at((float)((game.tick * (id + 1)) % 100)));
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_UNRELIABLE, bytes, 500));
}

/* Runs `attempt` in one match, which has all the memory that it needs itself. That says whether it was refused. */
static void with_each_spare(int (*attempt)(size_t spare)) {
    Setup setup = game_setup();
    setup.server.bytes_per_second = 1000000;
    free_ballast();
    game_start(&setup, 1);
    for (uint32_t id = 0; id < UNITS; id++) spawn(id, id ? NR_NO_CLIENT : 0, unit_at(0));
    game.on_tick = move_units;
    game_run(6);
    refusals = successes = 0;
    for (size_t spare = LEAST_SPARE; spare < MOST_SPARE && successes < 2; spare += spare / 4) {
        ++*(attempt(spare) ? &refusals : &successes);
    }
    CHECK(refusals > 5 && successes > 0);
    CHECK_EQ(client_stats().visible_entities, UNITS);
}

static int32_t next_chunk(int is_server, size_t *length) {
    return is_server ? nr_server_next_chunk(SERVER, bytes, sizeof bytes, length) : nr_client_next_chunk(CLIENT, bytes, sizeof bytes, length);
}

static nr_recorder_stats recorder_stats(int is_server) {
    nr_recorder_stats stats;
    OK(is_server ? nr_server_get_recorder_stats(SERVER, &stats, sizeof stats) : nr_client_get_recorder_stats(CLIENT, &stats, sizeof stats));
    return stats;
}

static void check_plays(Tape *tape) {
    show_start(tape, game.match.manifest, NULL);
    show_step(600);
    CHECK(show_stats().ended && show_count(NR_EVENT_SPAWNED) == UNITS);
    show_stop();
    tape_free(tape);
}

static int record(int is_server, size_t spare) {
    const nr_recorder_config config = recorder_config(0.3);
    const uint64_t dropped = recorder_stats(is_server).dropped_chunks;
    Tape tape = {0};
    size_t length;
    int32_t status;
    leave_only(spare);
    if (is_refusal(is_server ? nr_server_start_recording(SERVER, &config) : nr_client_start_recording(CLIENT, &config))) {
        free_ballast();
        CHECK(!recorder_stats(is_server).recording);
        return 1;
    }
    game_run(1.5);
    const int has_stopped = !recorder_stats(is_server).recording;
    OK(is_server ? nr_server_stop_recording(SERVER) : nr_client_stop_recording(CLIENT));
    free_ballast();

    while ((status = next_chunk(is_server, &length)) == NR_OK) tape_append(&tape, bytes, length);
    const int has_failed = status != NR_EMPTY && is_refusal(status);
    CHECK(has_failed >= has_stopped);
    CHECK_EQ(recorder_stats(is_server).dropped_chunks, dropped + (uint64_t)has_failed);
    CHECK_STATUS(next_chunk(is_server, &length), NR_EMPTY);
    if (tape.length > 0) check_plays(&tape);
    return has_failed;
}

static int record_server(size_t spare) { return record(1, spare); }
static int record_client(size_t spare) { return record(0, spare); }

static int32_t write_clip(size_t *length) { return nr_server_write_clip(SERVER, 0, NULL, bytes, sizeof bytes, length); }

static int keep_clips(size_t spare) {
    size_t length;
    OK(nr_server_keep_clips(SERVER, 0));
    leave_only(spare);
    const int is_refused = is_refusal(nr_server_keep_clips(SERVER, 2));
    game_run(1.5);
    free_ballast();
    if (!is_refused) return is_refusal(write_clip(&length));
    CHECK_STATUS(write_clip(&length), NR_ERROR_INVALID_STATE);
    return 1;
}

static int cut_clip(size_t spare) {
    Tape tape = {0};
    size_t length;
    OK(nr_server_keep_clips(SERVER, 1));
    game_run(refusals ? 0.1 : 3);
    leave_only(spare);
    const int32_t status = write_clip(&length);
    free_ballast();
    if (is_refusal(status)) return 1;
    tape_append(&tape, bytes, length);
    check_plays(&tape);
    return 0;
}

static void a_servers_recording_stops_and_its_finished_chunks_play(void) { with_each_spare(record_server); }
static void so_does_a_clients(void) { with_each_spare(record_client); }
static void what_is_kept_for_clips_is_dropped(void) { with_each_spare(keep_clips); }
static void a_clip_is_refused_and_can_be_cut_later(void) { with_each_spare(cut_clip); }

int main(void) {
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur > 1 << 28) {
        fputs("recordings_out_of_memory needs a cap on memory: run `make check-limits`.\n", stderr);
        return 1;
    }
    RUN(a_servers_recording_stops_and_its_finished_chunks_play);
    RUN(so_does_a_clients);
    RUN(what_is_kept_for_clips_is_dropped);
    RUN(a_clip_is_refused_and_can_be_cut_later);
    free_ballast();
    game_stop();
    return finish("recordings_out_of_memory");
}
