/* Whatever happens to a world and its links, every client ends with the server's state, and its delay comes back.
 * Meanwhile each hears of events in order, draws only what has spawned, and has its shots judged by what it drew.
 * `world_chaos FIRST_SEED COUNT` runs other seeds, and prints what was compared. */
#include "support/chaos.h"
#include "support/chaos_recording.h"
#include "support/chaos_rewinds.h"
#include "support/chaos_story.h"

#include <signal.h>

static unsigned long seed;
static int is_finished;

static void every_client_ends_with_the_servers_state(void) {
    chaos_start(seed, 3, (int64_t)seed * 500000 - 2000000);
    for (int round = 0; round < 2; round++) {
        if (round > 0) chaos_replace_last_client();
        chaos_run(brief() ? 10 : 50);
        chaos_settle_and_check();
    }
    recording_check();
    is_finished = 1;
}

static void the_game_recovers_from_bottlenecks_a_flood_and_a_blocked_load(void) {
    chaos_start(seed, 3, (int64_t)seed * 500000 - 2000000);
    for (int round = 0; round < (brief() ? 1 : 3); round++) {
        chaos_squeeze_and_check();
        chaos_settle_and_check();
    }
    chaos_flood_and_check();
    chaos_settle_and_check();
    chaos_block_and_check();
    chaos_settle_and_check();
    is_finished = 1;
}

static double percent_missed(RewindTally tally) { return tally.compared ? 100.0 * (double)tally.missed / (double)tally.compared : 0; }

/* On a clear link each event and each rewind has been checked already. These are the shares over all links and seeds. */
static void players_see_events_in_order_and_are_judged_by_what_they_drew(void) {
    const StoryCounts *story = &story_counts;
    const RewindCounts *rewinds = &rewind_counts;
    CHECK(story->drawn > 0 && story->ordered > 0 && story->entity_messages > 0 && story->caught_up > 0 && story->owed > 0);
    CHECK(rewinds->reckoned > 0 && rewinds->despawned > 0 && rewinds->usual.compared > rewinds->left_out / 2);
    CHECK_AT_MOST(story->overtaken, story->ordered / 200);
    CHECK_AT_MOST(percent_missed(rewinds->usual), 0.25);
    CHECK(rewinds->shapes.compared > 0);
    CHECK_AT_MOST(percent_missed(rewinds->shapes), 0.25);
    CHECK_AT_MOST(percent_missed(rewinds->short_of_bytes), 5);
    CHECK_AT_MOST(percent_missed(rewinds->delayed), 5);
}

static void references_parents_rockets_guests_and_recordings_were_all_put_to_the_test(void) {
    CHECK(recording_counts.snapshots > 0 && recording_counts.seeks > 0);
    CHECK(rewind_counts.riding > 0);
    chaos_check_all_was_tried();
}

/* A game cannot tell which changes of parent came late and were eased. One ease is many misses in a row, which a single seed must allow for. */
static void children_are_rewound_to_where_they_were_drawn(void) {
    const uint64_t one_ease = 25;
    CHECK_AT_MOST(rewind_counts.crew.missed, one_ease + rewind_counts.crew.compared / 200);
    CHECK_AT_MOST(rewind_counts.strained_crew.missed, one_ease + rewind_counts.strained_crew.compared / 20);
}

static void print_counts(void) {
    const RewindCounts *rewinds = &rewind_counts;
    printf("events: %.0f in order, %.0f overtaken\n", (double)story_counts.ordered, (double)story_counts.overtaken);
    printf("rewinds that differ: %.2f%% of %.0f; %.2f%% of %.0f while bytes were short; %.2f%% of %.0f with extrapolation off\n",
           percent_missed(rewinds->usual), (double)rewinds->usual.compared, percent_missed(rewinds->short_of_bytes),
           (double)rewinds->short_of_bytes.compared, percent_missed(rewinds->delayed), (double)rewinds->delayed.compared);
    printf("hit shapes that differ: %.2f%% of %.0f\n", percent_missed(rewinds->shapes), (double)rewinds->shapes.compared);
    printf("rewinds of the crew that differ: %.2f%% of %.0f; %.2f%% of %.0f while bytes were short or with extrapolation off; %.0f had parents\n",
           percent_missed(rewinds->crew), (double)rewinds->crew.compared, percent_missed(rewinds->strained_crew),
           (double)rewinds->strained_crew.compared, (double)rewinds->riding);
}

static void report_seed(void) {
    if (!is_finished) fprintf(stderr, "The seed was %lu.\n", seed);
    is_finished = 1;
}

static void report_seed_on_signal(int number) {
    (void)number;
    report_seed();
}

int main(int argc, char **argv) {
    const unsigned long first = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    const unsigned long count = argc > 2 ? strtoul(argv[2], NULL, 10) : brief() ? 1 : 16;
    /* A packet that is wrongly refused ends the program, and a broken invariant aborts it. */
    atexit(report_seed);
    signal(SIGABRT, report_seed_on_signal);
    for (seed = first; seed < first + count; seed++) {
        is_finished = 0;
        RUN(every_client_ends_with_the_servers_state);
        report_seed();
        is_finished = 0;
        RUN(the_game_recovers_from_bottlenecks_a_flood_and_a_blocked_load);
        report_seed();
    }
    RUN(players_see_events_in_order_and_are_judged_by_what_they_drew);
    /* A few chosen seeds may be games that have none of these. */
    if (argc == 1 || count >= 16) RUN(references_parents_rockets_guests_and_recordings_were_all_put_to_the_test);
    RUN(children_are_rewound_to_where_they_were_drawn);
    if (argc > 1) print_counts();
    game_stop();
    return finish("world_chaos");
}
