/* What the Interpolator refuses, and that a refusal changes nothing. */
#include "support/playback_rig.h"

static void bad_handles_are_refused(void) {
    nr_interpolator stale = line_interpolator(NULL), made;
    nr_link link;
    OK(nr_link_create(NULL, &link));
    OK(nr_interpolator_destroy(stale));
    const nr_interpolator handles[] = {{0}, stale, {link.id}};
    const char *const causes[] = {"null", "destroyed", "another kind"};
    double x = 0;
    size_t count;
    nr_interpolator_stats stats;
    for (size_t i = 0; i < COUNT(handles); i++) {
#define BAD_HANDLE(call) CHECK_ERROR(call, NR_ERROR_INVALID_HANDLE, causes[i])
        BAD_HANDLE(nr_interpolator_push(handles[i], 0, 0, 1, &x, sizeof x));
        BAD_HANDLE(nr_interpolator_push_batch(handles[i], 0, 0, NULL, NULL, sizeof x, 0, NULL, NULL));
        BAD_HANDLE(nr_interpolator_despawn(handles[i], 0, 1));
        BAD_HANDLE(nr_interpolator_remove(handles[i], 1));
        BAD_HANDLE(nr_interpolator_reset(handles[i]));
        BAD_HANDLE(nr_interpolator_advance(handles[i], 0, NULL, NULL));
        BAD_HANDLE(nr_interpolator_sample(handles[i], 0, 1, &x, sizeof x));
        BAD_HANDLE(nr_interpolator_sample_all(handles[i], 0, NULL, &x, sizeof x, 1, &count));
        BAD_HANDLE(nr_interpolator_get_moment(handles[i], 1, &x));
        BAD_HANDLE(nr_interpolator_get_stats(handles[i], &stats, sizeof stats));
    }
    CHECK_ERROR(nr_interpolator_create((nr_schema){0}, NULL, &made), NR_ERROR_INVALID_HANDLE, "schema");
    OK(nr_link_destroy(link));
}

static void bad_settings_are_named(void) {
    const nr_field x = {.struct_size = sizeof x, .kind = NR_KIND_F32, .name = "x"};
    nr_schema schema;
    nr_interpolator made;
    OK(nr_schema_create("line", sizeof(float), &x, 1, &schema));
#define BAD_SETTING(member, value)                                   \
    do {                                                             \
        nr_interpolator_config config = playback_config();           \
        config.member = value;                                       \
        REFUSED(nr_interpolator_create(schema, &config, &made), #member); \
    } while (0)
    BAD_SETTING(max_entities, 0);
    BAD_SETTING(max_entities, UINT32_MAX);
    BAD_SETTING(tick_rate, 0);
    BAD_SETTING(send_rate, NAN);
    BAD_SETTING(min_delay_s, 3);
    BAD_SETTING(max_delay_s, INFINITY);
    BAD_SETTING(max_extrapolation_s, -1);
    BAD_SETTING(ease_s, NAN);
    BAD_SETTING(max_entity_delay_s, 61);
    BAD_SETTING(max_samples, 7);
    BAD_SETTING(reserved, 1);
    REFUSED(nr_interpolator_create(schema, NULL, NULL), "interpolator is null");
    OK(nr_schema_destroy(schema));
}

static void bad_arguments_change_nothing(void) {
    PlaybackRig rig = playback_create(playback_config());
    playback_run(&rig, 2);
    const nr_interpolator interpolator = rig.interpolator;
    const nr_interpolator_stats before = interpolator_stats(interpolator);
    const double bad_times[] = {NAN, INFINITY, 1e300, 1}, later = rig.now + 1;
    const uint32_t ids[] = {1, 2}, flags[] = {0, 2};
    double x = 0, states[] = {1, NAN};
    size_t count;
    for (size_t i = 0; i < COUNT(bad_times); i++) {
        REFUSED(nr_interpolator_push(interpolator, bad_times[i], 999, 1, &x, sizeof x), "now is");
        REFUSED(nr_interpolator_sample(interpolator, bad_times[i], 1, &x, sizeof x), "now is");
        REFUSED(nr_interpolator_advance(interpolator, bad_times[i], NULL, NULL), "now is");
    }
    REFUSED(nr_interpolator_push(interpolator, later, INT64_MAX, 1, &x, sizeof x), "tick is");
    REFUSED(nr_interpolator_despawn(interpolator, INT64_MIN, MOVER_ID), "tick is");
    REFUSED(nr_interpolator_push(interpolator, later, 999, 1, NULL, sizeof x), "state is null");
    REFUSED(nr_interpolator_push(interpolator, later, 999, 1, &x, 4), "4 bytes");
    REFUSED(nr_interpolator_push_batch(interpolator, later, 999, ids, states, sizeof x, 2, NULL, NULL), "entity 2");
    REFUSED(nr_interpolator_push_batch(interpolator, later, 999, ids, states, sizeof x, 2, NULL, flags), "flags[1]");
    REFUSED(nr_interpolator_push_batch(interpolator, later, 999, ids, states, 4, 2, NULL, NULL), "stride");
    REFUSED(nr_interpolator_push_batch(interpolator, later, 999, NULL, states, sizeof x, 1, NULL, NULL), "ids is null");
    REFUSED(nr_interpolator_push_batch(interpolator, later, 999, ids, states, sizeof x, SIZE_MAX, NULL, NULL), "size");
    REFUSED(nr_interpolator_sample(interpolator, later, MOVER_ID, &x, 4), "4 bytes");
    REFUSED(nr_interpolator_sample_all(interpolator, later, NULL, NULL, sizeof x, 1, &count), "states is null");
    REFUSED(nr_interpolator_sample_all(interpolator, later, NULL, &x, sizeof x, 1, NULL), "count is null");
    const nr_interpolator_stats after = interpolator_stats(interpolator);
    CHECK(!memcmp(&before, &after, sizeof before));
    playback_run(&rig, 1);
    CHECK_NEAR(rig.least_move, rig.most_move, 1e-6);
    playback_destroy(&rig);
}

static void a_batch_that_passes_the_limit_loses_only_what_does_not_fit(void) {
    nr_interpolator_config config = playback_config();
    config.max_entities = 3;
    nr_interpolator interpolator = line_interpolator(&config);
    const uint32_t ids[] = {1, 2, 3, 4};
    const double states[4] = {0};
    OK(nr_interpolator_push_batch(interpolator, 0, 0, ids, states, sizeof *states, 2, NULL, NULL));
    CHECK_ERROR(nr_interpolator_push_batch(interpolator, 0, 3, ids, states, sizeof *states, 4, NULL, NULL),
                NR_ERROR_LIMIT, "max_entities is 3");
    CHECK(interpolator_stats(interpolator).entities == 3 && interpolator_stats(interpolator).snapshots == 2);
    OK(nr_interpolator_remove(interpolator, 1));
    OK(nr_interpolator_push(interpolator, 0, 3, 4, states, sizeof *states));
    OK(nr_interpolator_destroy(interpolator));
}

static void a_full_interpolator_plays_on_to_the_despawn_that_frees_a_place(void) {
    nr_interpolator_config config = playback_config();
    config.max_entities = 2, config.max_extrapolation_s = 0;
    nr_interpolator interpolator = line_interpolator(&config);
    const double states[2] = {0};
    double x;
    for (int tick = 0; tick <= 120; tick += 3) {
        const uint32_t ids[] = {1, tick < 60 ? 2 : 3};
        if (tick == 60) OK(nr_interpolator_despawn(interpolator, tick, 2));
        const int32_t status = nr_interpolator_push_batch(interpolator, tick / 60.0, tick, ids, states, sizeof x, 2, NULL, NULL);
        CHECK(status == NR_OK || (status == NR_ERROR_LIMIT && tick < 75));
        OK(nr_interpolator_advance(interpolator, tick / 60.0, NULL, NULL));
    }
    OK(nr_interpolator_sample(interpolator, 2, 3, &x, sizeof x));
    OK(nr_interpolator_destroy(interpolator));
}

static void an_empty_batch_needs_no_stride(void) {
    nr_interpolator interpolator = line_interpolator(NULL);
    size_t count;
    OK(nr_interpolator_push_batch(interpolator, 0, 0, NULL, NULL, 0, 0, NULL, NULL));
    OK(nr_interpolator_sample_all(interpolator, 0, NULL, NULL, 0, 0, &count));
    CHECK_EQ(count, 0);
    OK(nr_interpolator_destroy(interpolator));
}

int main(void) {
    RUN(bad_handles_are_refused);
    RUN(bad_settings_are_named);
    RUN(bad_arguments_change_nothing);
    RUN(a_batch_that_passes_the_limit_loses_only_what_does_not_fit);
    RUN(a_full_interpolator_plays_on_to_the_despawn_that_frees_a_place);
    RUN(an_empty_batch_needs_no_stride);
    return finish("interpolator_errors");
}
