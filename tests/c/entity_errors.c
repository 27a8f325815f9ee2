/* An Entity with the game's own callbacks, and what it does with bad arguments, bad bytes and failing callbacks. */
#include "support/runner.h"

static const nr_schema NO_SCHEMA = {0};
static const double SPEED = 3;

/* All that can be seen of an entity. */
typedef struct {
    Runner states[3];
    double input;
    nr_entity_stats stats;
} View;

static View view(nr_entity entity) {
    View seen;
    for (uint32_t which = 0; which < 3; which++) seen.states[which] = runner_state(entity, which);
    OK(nr_entity_get_input(entity, &seen.input, sizeof seen.input));
    OK(nr_entity_get_stats(entity, &seen.stats, sizeof seen.stats));
    return seen;
}

static int is_unchanged(nr_entity entity, const View *before) {
    const View now = view(entity);
    return !memcmp(&now, before, sizeof now);
}

static size_t tell(nr_packet packet, int length) {
    size_t bits[2];
    OK(nr_packet_tell(packet, &bits[0], &bits[1]));
    return bits[length];
}

/* An entity that is in the middle of smoothing at the time 0.02. */
static nr_entity smoothing_entity(void) {
    const nr_entity entity = runner_entity(runner_schema(0, 0), NULL);
    OK(runner_deliver(entity, 0, 0, 0, 0, 1, NULL));
    OK(runner_deliver(entity, 0, 1, 0.1, 5, 2, NULL));
    OK(nr_entity_update_remote(entity, 0.02, runner_step, NULL, NULL));
    return entity;
}

/* A state of any size, which counts in its first and last byte. `user` is the size. */
static int32_t count_step(void *state, const void *input, const nr_step_info *info, void *user) {
    uint8_t *bytes = state;
    (void)info;
    bytes[*(size_t *)user - 1] = ++bytes[0];
    return (uintptr_t)state % 16 || (uintptr_t)input % 16;
}

static int32_t count_blend(const void *from, const void *to, double fraction, void *result, void *user) {
    const uint8_t *a = from, *b = to;
    uint8_t *bytes = result;
    bytes[*(size_t *)user - 1] = bytes[0] = (uint8_t)lround(a[0] + (b[0] - a[0]) * fraction);
    return (uintptr_t)from % 16 || (uintptr_t)to % 16 || (uintptr_t)result % 16;
}

static int32_t count_write(const void *state, nr_packet packet, void *user) {
    return nr_packet_write_bytes(packet, state, *(size_t *)user);
}

static int32_t count_read(void *state, nr_packet packet, void *user) {
    return nr_packet_read_bytes(packet, state, *(size_t *)user);
}

static void a_state_of_any_size_works_with_the_games_own_callbacks(void) {
    static uint8_t state[16384];
    size_t sizes[] = {1, 16, 17, 48, 63, 64, 65, sizeof state};
    for (size_t *size = sizes; size < sizes + COUNT(sizes); size++) {
        nr_entity local, remote;
        nr_packet packet;
        OK(nr_entity_create(NO_SCHEMA, *size, 0, NULL, &local));
        OK(nr_entity_create(NO_SCHEMA, *size, 0, NULL, &remote));
        OK(nr_packet_create(*size, &packet));
        memset(state, 0, sizeof state);
        OK(nr_entity_set_state(remote, state, *size));
        for (int frame = 1; frame <= 8; frame++) {
            OK(nr_entity_update_local(local, frame / 60.0, NULL, 0, count_step, count_blend, size));
        }
        OK(nr_entity_write_packet(local, packet, count_write, size));
        OK(nr_entity_read_packet(remote, 0, packet, 0, 2 / 60.0, NULL, 0, count_step, count_read, size));
        OK(nr_entity_update_remote(remote, 3 / 60.0, count_step, count_blend, size));
        OK(nr_entity_get_state(remote, NR_ENTITY_DISPLAY, state, *size));
        CHECK(state[0] == 8 && state[*size - 1] == 8); /* Halfway from 3 to 13. */

        CHECK_ERROR(nr_entity_update_remote(remote, 1, count_step, NULL, size), NR_ERROR_INVALID_ARGUMENT,
                    "blend is null");
        CHECK_ERROR(nr_entity_write_packet(local, packet, NULL, size), NR_ERROR_INVALID_ARGUMENT, "write is null");
        CHECK_ERROR(nr_entity_read_packet(remote, 1, packet, 1, 0, NULL, 0, count_step, NULL, size),
                    NR_ERROR_INVALID_ARGUMENT, "read is null");
        OK(nr_packet_destroy(packet));
        OK(nr_entity_destroy(local));
        OK(nr_entity_destroy(remote));
    }
}

static int32_t failing_blend(const void *from, const void *to, double fraction, void *result, void *user) {
    (void)from, (void)to, (void)fraction, (void)user;
    ((Runner *)result)->x = 666;
    return -1;
}

static int32_t spoiling_step(void *state, const void *input, const nr_step_info *info, void *user) {
    (void)input, (void)info, (void)user;
    ((Runner *)state)->x = NAN;
    return 0;
}

static void a_failing_step_or_blend_changes_nothing(void) {
    const nr_entity entity = smoothing_entity();
    const View before = view(entity);
    for (int fail_at = 1; fail_at <= 3; fail_at++) {
        Steps steps[3] = {{.fail_at = 2 * fail_at}, {.fail_at = fail_at}, {.fail_at = 1}};
        CHECK_ERROR(nr_entity_update_remote(entity, 0.08, runner_step, NULL, &steps[0]), NR_ERROR_CALLBACK,
                    "returned 42");
        CHECK_ERROR(runner_deliver(entity, 0.08, 2, 0.2, 9, 9, &steps[1]), NR_ERROR_CALLBACK, "step");
        CHECK_STATUS(nr_entity_update_local(entity, 0.08, &SPEED, sizeof SPEED, runner_step, NULL, &steps[2]),
                     NR_ERROR_CALLBACK);
        CHECK(is_unchanged(entity, &before));
    }
    CHECK_ERROR(nr_entity_update_remote(entity, 0.08, runner_step, failing_blend, NULL), NR_ERROR_CALLBACK, "blend");
    CHECK_ERROR(nr_entity_update_remote(entity, 0.08, spoiling_step, NULL, NULL), NR_ERROR_INVALID_ARGUMENT,
                "field 'x'");
    CHECK(is_unchanged(entity, &before));

    const nr_entity twin = smoothing_entity();
    OK(nr_entity_update_remote(twin, 0.05, runner_step, NULL, NULL));
    OK(nr_entity_update_remote(entity, 0.05, runner_step, NULL, NULL));
    const View expected = view(twin);
    CHECK(is_unchanged(entity, &expected));
    OK(nr_entity_destroy(entity));
    OK(nr_entity_destroy(twin));
}

static int32_t failing_write(const void *state, nr_packet packet, void *user) {
    (void)state, (void)user;
    return nr_packet_write_bits(packet, 0x1fff, 13) + 1;
}

static int32_t short_read(void *state, nr_packet packet, void *user) {
    Runner *runner = state;
    (void)user;
    return nr_packet_read_f32(packet, &runner->heading) || nr_packet_read_f64(packet, &runner->x);
}

static void a_failed_write_or_read_leaves_the_packet_as_it_was(void) {
    const nr_entity entity = smoothing_entity();
    const View before = view(entity);
    nr_packet packet;
    uint8_t bytes[16];
    size_t length;
    OK(nr_packet_create(sizeof bytes, &packet));
    OK(nr_packet_write_bits(packet, 1, 35));
    CHECK_ERROR(nr_entity_write_packet(entity, packet, failing_write, NULL), NR_ERROR_CALLBACK, "write");
    CHECK_STATUS(nr_entity_write_packet(entity, packet, NULL, NULL), NR_ERROR_BUFFER_TOO_SMALL);
    OK(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
    CHECK(tell(packet, 1) == 35 && bytes[4] == 0);

    CHECK_STATUS(nr_entity_read_packet(entity, 1, packet, 9, 0, &SPEED, sizeof SPEED, runner_step, short_read, NULL),
                 NR_ERROR_CALLBACK);
    CHECK_STATUS(nr_entity_read_packet(entity, 1, packet, 9, 0, &SPEED, sizeof SPEED, runner_step, NULL, NULL),
                 NR_ERROR_BAD_PACKET);
    CHECK_EQ(tell(packet, 0), 0);

    OK(nr_packet_clear(packet));
    OK(nr_entity_write_packet(entity, packet, NULL, NULL));
    CHECK_STATUS(nr_entity_read_packet(entity, 0.02, packet, 9, 0.1, &SPEED, sizeof SPEED, spoiling_step, NULL, NULL),
                 NR_ERROR_INVALID_ARGUMENT);
    CHECK(tell(packet, 0) == 0 && is_unchanged(entity, &before));
    OK(nr_packet_destroy(packet));
    OK(nr_entity_destroy(entity));
}

static int32_t reentering_step(void *state, const void *input, const nr_step_info *info, void *user) {
    const nr_entity entity = *(nr_entity *)user;
    (void)input, (void)info;
    return nr_entity_set_state(entity, state, sizeof(Runner)) == NR_ERROR_BUSY ? nr_entity_destroy(entity) : 0;
}

static int32_t destroying_read(void *state, nr_packet packet, void *user) {
    (void)state, (void)user;
    return nr_packet_destroy(packet) + 1;
}

static void a_callback_cannot_pull_its_objects_away(void) {
    nr_entity entity = smoothing_entity();
    const View before = view(entity);
    nr_packet packet;
    CHECK_ERROR(nr_entity_update_remote(entity, 1, reentering_step, NULL, &entity), NR_ERROR_CALLBACK, "returned -3");
    OK(nr_packet_create(16, &packet));
    CHECK_ERROR(
        nr_entity_read_packet(entity, 1, packet, 9, 0, &SPEED, sizeof SPEED, runner_step, destroying_read, NULL),
        NR_ERROR_CALLBACK, "returned 1");
    CHECK(is_unchanged(entity, &before));
    OK(nr_entity_destroy(entity));
}

static void bad_arguments_are_named_and_change_nothing(void) {
    const nr_entity entity = smoothing_entity();
    const View before = view(entity);
    const double bad_times[] = {NAN, INFINITY, -1e300, 1e300};
    Runner runner = {.x = INFINITY};
    for (size_t i = 0; i < COUNT(bad_times); i++) {
        const double bad = bad_times[i];
        REFUSED(nr_entity_update_remote(entity, bad, runner_step, NULL, NULL), "now");
        REFUSED(nr_entity_update_local(entity, bad, &SPEED, sizeof SPEED, runner_step, NULL, NULL), "now");
        REFUSED(runner_deliver(entity, bad, 2, 0, 0, 0, NULL), "now");
        REFUSED(runner_deliver(entity, 1, bad, 0, 0, 0, NULL), "sent_s");
        REFUSED(runner_deliver(entity, 1, 2, bad, 0, 0, NULL), "latency_s");
        REFUSED(nr_entity_set_smoothing(entity, bad), "smoothing_s");
    }
    REFUSED(nr_entity_update_remote(entity, 0.01, runner_step, NULL, NULL), "before");
    REFUSED(runner_deliver(entity, 0.02, 2, 0.1, 0, NAN, NULL), "not finite");
    REFUSED(nr_entity_update_remote(entity, 1, NULL, NULL, NULL), "step is null");
    REFUSED(nr_entity_update_local(entity, 1, &SPEED, 4, runner_step, NULL, NULL), "input_size is 4");
    REFUSED(nr_entity_update_local(entity, 1, NULL, 8, runner_step, NULL, NULL), "input is null");
    REFUSED(nr_entity_update_remote_batch(&entity, 1, runner_step, NULL, NULL, &runner, sizeof runner, 8, 1), "stride");
    REFUSED(nr_entity_update_remote_batch(&entity, 1, runner_step, NULL, NULL, &runner, 8, 8, 1), "state_size is 8");
    REFUSED(nr_entity_set_state(entity, &runner, sizeof runner), "field 'x'");
    REFUSED(nr_entity_get_state(entity, 3, &runner, sizeof runner), "which is 3");
    REFUSED(nr_entity_get_state(entity, 0, &runner, 3), "state_size is 3");
    REFUSED(nr_entity_set_prediction(entity, 2), "prediction is 2");
    CHECK(is_unchanged(entity, &before));
    OK(nr_entity_destroy(entity));
}

static void bad_handles_and_settings_are_refused(void) {
    const nr_schema schema = runner_schema(0, 0);
    nr_entity entity = smoothing_entity();
    OK(nr_entity_destroy(entity));
    const nr_entity bad[] = {{0}, entity, {schema.id}, {0x0500000012345678}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK_ERROR(nr_entity_update_remote(bad[i], 0, runner_step, NULL, NULL), NR_ERROR_INVALID_HANDLE, "entity");
    }
    CHECK_ERROR(nr_entity_create((nr_schema){entity.id}, 16, 8, NULL, &entity), NR_ERROR_INVALID_HANDLE, "schema");
    REFUSED(nr_entity_create(schema, 8, 8, NULL, &entity), "has 8 bytes");
    REFUSED(nr_entity_create(NO_SCHEMA, 0, 8, NULL, &entity), "state_size is 0");
    REFUSED(nr_entity_create(NO_SCHEMA, 8, SIZE_MAX, NULL, &entity), "input_size");

    nr_entity_config config = runner_entity_config();
    config.tick_rate = 0;
    REFUSED(nr_entity_create(NO_SCHEMA, 8, 8, &config, &entity), "tick_rate");
    config.struct_size = sizeof config - 8;
    REFUSED(nr_entity_create(NO_SCHEMA, 8, 8, &config, &entity), "size");
    config.struct_size = sizeof config + 8;
    CHECK_ERROR(nr_entity_create(NO_SCHEMA, 8, 8, &config, &entity), NR_ERROR_VERSION_MISMATCH,
                "older than the header");
    OK(nr_schema_destroy(schema));
}

static void random_bytes_are_taken_or_refused_whole(void) {
    const nr_entity entity = smoothing_entity();
    nr_packet packet;
    uint64_t seed = 5;
    int taken = 0, refused = 0;
    OK(nr_packet_create(32, &packet));
    for (int round = 1; round <= (brief() ? 300 : 20000); round++) {
        uint8_t bytes[24];
        const double now = round * 0.03;
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)random_bits(&seed);
        OK(nr_packet_set_bytes(packet, bytes, random_bits(&seed) % sizeof bytes));
        const View before = view(entity);
        const int32_t status = nr_entity_read_packet(entity, now, packet, 1 + now, random_unit(&seed), &SPEED,
                                                     sizeof SPEED, runner_step, NULL, NULL);
        CHECK(status == NR_OK || (status == NR_ERROR_BAD_PACKET && is_unchanged(entity, &before) && !tell(packet, 0)));
        ++*(status == NR_OK ? &taken : &refused);
        OK(nr_entity_update_remote(entity, now, runner_step, NULL, NULL));
        CHECK(isfinite(view(entity).states[0].x) && isfinite(view(entity).states[0].heading));
    }
    CHECK(taken > 0 && refused > 0);
    OK(nr_packet_destroy(packet));
    OK(nr_entity_destroy(entity));
}

int main(void) {
    RUN(a_state_of_any_size_works_with_the_games_own_callbacks);
    RUN(a_failing_step_or_blend_changes_nothing);
    RUN(a_failed_write_or_read_leaves_the_packet_as_it_was);
    RUN(a_callback_cannot_pull_its_objects_away);
    RUN(bad_arguments_are_named_and_change_nothing);
    RUN(bad_handles_and_settings_are_refused);
    RUN(random_bytes_are_taken_or_refused_whole);
    return finish("entity_errors");
}
