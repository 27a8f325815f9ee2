/* The C side of python_batch_ratio. It is loaded into the benchmark's process, so both sides meet the same noise. */
#define _POSIX_C_SOURCE 200809L
#include <netreckon.h>
#include <time.h>

/* The thread's nanoseconds for one call, or -1 unless it drew `capacity` entities. */
double time_sample_all(nr_interpolator interpolator, double now, uint32_t *ids, void *states, size_t stride, size_t capacity) {
    struct timespec start, end;
    size_t count;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    int32_t status = nr_interpolator_sample_all(interpolator, now, ids, states, stride, capacity, &count);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    if (status != NR_OK || count != capacity) return -1;
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}
