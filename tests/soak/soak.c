/* A day of the chaos game in simulated time: `soak [HOURS [SEED]]`. The library starts its sequence numbers just short
 * of wrapping, and here the tick does too. Every ten minutes the links clear and the states must match, and then a
 * bottleneck comes and goes, after which the delay must be as before. A flood must then starve nothing, and a blocked load
 * freeze nobody. Memory may find its level in the first half, and must then stay there. One client stays for the whole
 * day, and the other is replaced each time. */
#include "../c/support/chaos.h"
#include "../c/support/chaos_recording.h"

#include <malloc.h>

static int periods;
static unsigned long seed;

static double heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void memory_stays_flat_and_states_match(void) {
    /* The heap swings with the world, so each half is judged by the mean of its own second half. */
    double sums[4] = {0};
    int counts[4] = {0};
    chaos_start(seed, 2, ((int64_t)1 << 32) - 600);
    for (int period = 1; period <= periods; period++) {
        chaos_replace_last_client();
        chaos_run(600);
        chaos_settle_and_check();
        chaos_squeeze_and_check();
        chaos_settle_and_check();
        chaos_flood_and_check();
        chaos_settle_and_check();
        chaos_block_and_check();
        chaos_settle_and_check();
        recording_discard();
        const int quarter = 4 * (period - 1) / periods;
        sums[quarter] += heap_bytes();
        counts[quarter]++;
        if (period % 18 == 0) printf("after %2d hours: %.0f kB\n", period / 6, heap_bytes() / 1000);
    }
    chaos_check_all_was_tried();
    const double halfway = sums[1] / counts[1], at_end = sums[3] / counts[3];
    printf("mean of the second quarter: %.0f kB; of the last: %.0f kB\n", halfway / 1000, at_end / 1000);
    CHECK(halfway > 0);
    CHECK_AT_MOST(at_end, 1.05 * halfway);
}

int main(int argc, char **argv) {
    periods = 6 * (argc > 1 ? atoi(argv[1]) : 24);
    seed = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    RUN(memory_stays_flat_and_states_match);
    game_stop();
    return finish("soak");
}
