/* Schema: writing, reading, rounding, blending and comparing states of every kind. */
#include "support/check.h"

/* The field of a state that is one value. */
#define VALUE(field_kind, ...) \
    ((nr_field){.struct_size = sizeof(nr_field), .name = "value", .kind = NR_KIND_##field_kind, __VA_ARGS__})
#define EXACT .precision = 0
#define RADIANS_A_DEGREE (3.14159265358979323846 / 180)

/* Each test replaces the schema, and `main` destroys the last. */
static nr_schema schema;
static size_t state_size;
static nr_packet packet;

static void describe_all(const nr_field *fields, size_t count, size_t size) {
    OK(nr_schema_destroy(schema));
    schema.id = 0;
    OK(nr_schema_create("State", state_size = size, fields, count, &schema));
}

static void describe(nr_field field, size_t size) { describe_all(&field, 1, size); }

static int32_t first_difference(const void *a, const void *b) {
    int32_t field;
    OK(nr_schema_compare(schema, a, b, state_size, &field));
    return field;
}

/* Writes a state and reads it back, and gives the bits that it took. */
static size_t send_to(uint32_t audience, const void *state, void *back) {
    size_t read, written;
    OK(nr_packet_clear(packet));
    OK(nr_schema_write(schema, packet, audience, state, state_size));
    OK(nr_schema_read(schema, packet, audience, back, state_size));
    OK(nr_packet_tell(packet, &read, &written));
    CHECK_EQ(read, written);
    return written;
}

/* As `send_to`, and checks that rounding in place gives the same state, which counts as the one sent. */
static size_t send(const void *state, void *back) {
    uint8_t rounded[256];
    size_t bits = send_to(NR_SCOPE_OWNER, state, back);
    memcpy(rounded, state, state_size);
    OK(nr_schema_quantize(schema, rounded, state_size));
    CHECK(memcmp(rounded, back, state_size) == 0);
    CHECK_EQ(first_difference(state, back), -1);
    return bits;
}

static float sent(float value) {
    float back;
    send(&value, &back);
    return back;
}

static float blended(float from, float to, double fraction) {
    OK(nr_schema_blend(schema, &from, &to, fraction, &from, sizeof from));
    return from;
}

static void exact_fields_and_their_arrays_are_their_own_bytes(void) {
    static const float floats[12] = {0.6f, -0.0f, 0.8f, 1e-40f, 0, 1, 0, 0, 0, 0, 0.6f, -0.8f};
    static const double doubles[12] = {0.6, -0.0, 0.8, 1e-310, 0, 1, 0, 0, 0, 0, 0.6, -0.8};
    static const char integers[] = "\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\x80\x01\x7f\x80\xfe\x12\x34\x56\x78";
    static const uint8_t sizes[] = {0, 4, 8, 12, 16, 16, 12, 4, 8, 16, 24, 32, 32, 24, 8, 1, 1, 2, 2, 4, 4, 8, 8, 0, 1};
    for (uint32_t kind = NR_KIND_F32; kind <= NR_KIND_BYTES; kind++) {
        const void *reals = kind < NR_KIND_F64 ? (const void *)floats : doubles;
        const void *state = kind < NR_KIND_I8 ? reals : integers;
        for (uint32_t count = 1; count <= 3 && kind != NR_KIND_BOOL; count++) {
            nr_field field = VALUE(F32, .count = count);
            uint8_t back[96], bytes[96];
            size_t length;
            field.kind = kind;
            describe(field, count * sizes[kind]);
            CHECK_EQ(send(state, back), 8 * state_size);
            OK(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
            CHECK(memcmp(back, state, state_size) == 0 && memcmp(bytes, state, state_size) == 0);
        }
    }
}

static void a_bool_is_one_bit_and_any_set_byte_is_true(void) {
    uint8_t flags[3] = {0, 1, 0x80}, back[3];
    describe(VALUE(BOOL, .count = 3), sizeof flags);
    CHECK_EQ(send(flags, back), 3);
    CHECK(back[0] == 0 && back[1] == 1 && back[2] == 1);
}

static void zero_and_both_ends_of_a_range_come_back_exactly(void) {
    static const double ranges[][3] = {{-180, 180, 0.7}, {-0.3, 9.7, 0.07}, {-1e-9, 1e-9, 1}, {-7.1, 0.9, 0}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        const double min = ranges[i][0], max = ranges[i][1], ends[3] = {min, 0, max};
        double back[3];
        describe(VALUE(F32, .min = min, .max = max, .precision = ranges[i][2]), sizeof(float));
        for (size_t j = 0; j < 3; j++) CHECK(sent((float)ends[j]) == (float)ends[j]);
        CHECK(sent(-1e30f) == (float)min && sent(1e30f) == (float)max);
        describe(VALUE(DVEC3, .min = min, .max = max, .precision = ranges[i][2]), sizeof ends);
        send(ends, back);
        CHECK(memcmp(back, ends, sizeof ends) == 0);
    }
}

static void no_rotation_and_quarter_turns_come_back_exactly(void) {
    const float identity[4] = {0, 0, 0, 1}, directions[9] = {0, 0, 0, 0, -1, 0, 1, 0, 0};
    float back[9];
    describe(VALUE(QUAT, .precision = 0.007), sizeof identity);
    send(identity, back);
    CHECK(memcmp(back, identity, sizeof identity) == 0);
    describe(VALUE(DIRECTION, .precision = 0.007, .count = 3), sizeof directions);
    send(directions, back);
    CHECK(memcmp(back, directions, sizeof directions) == 0);
    describe(VALUE(ANGLE, .period = 360, .precision = 0.158), sizeof(float));
    CHECK(sent(0) == 0 && sent(90) == 90 && sent(270) == -90 && sent(720) == 0);
}

static void a_range_takes_only_the_bits_that_it_needs(void) {
    float value = 1, float_back;
    int16_t level = 1003, level_back;
    int64_t score = -9, score_back;
    describe(VALUE(F32, .min = -5, .max = 5, .precision = 0.01), sizeof value);
    CHECK_EQ(send(&value, &float_back), 10);
    describe(VALUE(I16, .min = 1000, .max = 1007), sizeof level);
    CHECK(send(&level, &level_back) == 3 && level_back == 1003);
    describe(VALUE(I64, .min = -8, .max = 7), sizeof score);
    CHECK(send(&score, &score_back) == 4 && score_back == -8);
}

static void rounding_errs_by_half_a_step_and_a_second_rounding_by_nothing(void) {
    uint64_t seed = 1;
    for (int round = 0; round < (brief() ? 20 : 2000); round++) {
        double far = (random_unit(&seed) - 0.5) * 1e10, far_back;
        float near = (float)(random_unit(&seed) - 0.5) * 360;
        describe(VALUE(F64, .precision = 0.001), sizeof far);
        send(&far, &far_back);
        CHECK_NEAR(far_back, far, 0.000502);
        const nr_field fields[] = {VALUE(F32, .precision = 0.01), VALUE(ANGLE, .period = 360, .precision = 0.01)};
        describe(fields[round % 2], sizeof near);
        CHECK_NEAR(remainder(sent(near) - near, 360), 0, 0.00502);
        CHECK(sent(sent(near)) == sent(near));
    }
}

static void an_angle_outside_its_range_by_whole_turns_is_the_same_angle(void) {
    const float turned = 350, within = -10, other = 80;
    for (int exact = 0; exact <= 1; exact++) {
        describe(VALUE(ANGLE, .period = 360, .min = -90, .max = 90, .precision = exact ? 0 : 0.5), sizeof turned);
        CHECK(sent(350) == -10 && sent(100) == 90 && sent(260) == -90);
        CHECK_EQ(first_difference(&turned, &within), -1);
        CHECK_EQ(first_difference(&turned, &other), 0);
    }
}

static void angles_and_rotations_blend_the_short_way(void) {
    const double half_degree = RADIANS_A_DEGREE / 2;
    const double identity[4] = {0, 0, 0, 1}, negated[4] = {0, 0, -sin(half_degree), -cos(half_degree)};
    const float east[3] = {1, 0, 0}, north[3] = {0, 1, 0};
    double middle[4];
    float between[3];
    describe(VALUE(ANGLE, .period = 360), sizeof(float));
    CHECK(blended(350, 10, 0.5) == 0 && blended(350, 10, 0.25) == 355 && blended(170, -170, 0.75) == -175);
    describe(VALUE(ANGLE, EXACT), sizeof(float));
    CHECK_NEAR(blended(6.2f, 0.2f, 0.5), 3.2 - 180 * RADIANS_A_DEGREE, 1e-6);
    describe(VALUE(DQUAT, EXACT), sizeof middle);
    OK(nr_schema_blend(schema, identity, negated, 0.5, middle, sizeof middle));
    CHECK_NEAR(2 * atan(middle[2] / middle[3]) / RADIANS_A_DEGREE, 0.5, 1e-9);
    describe(VALUE(DIRECTION, EXACT), sizeof between);
    OK(nr_schema_blend(schema, east, north, 1.0 / 3, between, sizeof between));
    CHECK_NEAR(between[0], sqrt(0.75), 1e-6);
    CHECK_NEAR(between[1], 0.5, 1e-6);
}

static void a_field_blends_steps_or_snaps_as_it_is_declared(void) {
    int32_t from = 10, to = 20, result;
    describe(VALUE(F32, .snap_distance = 5), sizeof(float));
    CHECK(blended(0, 5, 0.5) == 2.5f && blended(0, 5.5f, 0.99) == 0 && blended(0, 5.5f, 1) == 5.5f);
    describe(VALUE(F32, .blend = NR_BLEND_STEP), sizeof(float));
    CHECK(blended(1, 2, 0.99) == 1 && blended(1, 2, 1) == 2);
    describe(VALUE(I32, EXACT), sizeof result);
    CHECK(nr_schema_blend(schema, &from, &to, 0.99, &result, sizeof result) == NR_OK && result == 10);
    describe(VALUE(I32, .blend = NR_BLEND_SMOOTH), sizeof result);
    CHECK(nr_schema_blend(schema, &from, &to, 0.26, &result, sizeof result) == NR_OK && result == 13);
}

static void the_largest_state_blends_in_place(void) {
    static float from[4096], to[4096];
    to[4095] = 8;
    describe(VALUE(F32, .count = 4096), sizeof from);
    OK(nr_schema_blend(schema, from, to, 0.25, to, sizeof to));
    CHECK(to[4095] == 2);
}

static void states_differ_only_past_their_tolerance(void) {
    const float origin[2] = {0, 0}, inside[2] = {0.29f, 0.4f}, outside[2] = {0.31f, 0.4f};
    const float turn[4] = {0, 0.6f, 0, 0.8f}, negated[4] = {0, -0.6f, 0, -0.8f}, other[4] = {0, 0.8f, 0, 0.6f};
    const uint64_t counts[3] = {UINT64_MAX, UINT64_MAX - 2, UINT64_MAX - 3};
    describe(VALUE(VEC2, .tolerance = 0.5), sizeof origin);
    CHECK(first_difference(origin, inside) == -1 && first_difference(origin, outside) == 0);
    describe(VALUE(QUAT, EXACT), sizeof turn);
    CHECK(first_difference(turn, negated) == -1 && first_difference(turn, other) == 0);
    describe(VALUE(U64, .tolerance = 2), sizeof *counts);
    CHECK(first_difference(counts, counts + 1) == -1 && first_difference(counts, counts + 2) == 0);
    describe(VALUE(BYTES, .count = 6), 6);
    CHECK(first_difference("abcdef", "abcdef") == -1 && first_difference("abcdef", "abcdeg") == 0);
}

typedef struct {
    uint8_t ammo;
    double position[2];
    float recoil;
    uint32_t undeclared;
    float rotation[4];
} Player;

static const Player player = {30, {1.5, -2.5}, 0.5f, 7, {0, 0, 0, 1}};

static void describe_player(void) {
    const nr_field fields[] = {
        {NR_FIELD(Player, ammo, NR_KIND_U8), .max = 30, .scope = NR_SCOPE_OWNER},
        {NR_FIELD(Player, position, NR_KIND_DVEC2), .precision = 0.5, .min = -8, .max = 8},
        {NR_FIELD(Player, recoil, NR_KIND_F32), .scope = NR_SCOPE_LOCAL},
        {NR_FIELD(Player, rotation, NR_KIND_QUAT), .precision = 0.01},
    };
    describe_all(fields, COUNT(fields), sizeof(Player));
}

static void each_audience_gets_its_own_fields_and_nothing_else_is_touched(void) {
    Player back, expected;
    describe_player();
    memset(&back, 0x11, sizeof back);
    memset(&expected, 0x11, sizeof expected);
    memcpy(expected.position, player.position, sizeof player.position);
    memcpy(expected.rotation, player.rotation, sizeof player.rotation);
    size_t public_bits = send_to(NR_SCOPE_EVERYONE, &player, &back);
    CHECK(memcmp(&back, &expected, sizeof back) == 0);
    CHECK_EQ(first_difference(&player, &back), 0);

    expected.ammo = player.ammo;
    CHECK_EQ(send_to(NR_SCOPE_OWNER, &player, &back), public_bits + 5);
    CHECK(memcmp(&back, &expected, sizeof back) == 0);
    CHECK_EQ(first_difference(&player, &back), -1);

    expected.recoil = player.recoil;
    OK(nr_schema_blend(schema, &player, &player, 0.5, &back, sizeof back));
    CHECK(memcmp(&back, &expected, sizeof back) == 0);
    back.position[1] = 5;
    CHECK_EQ(first_difference(&player, &back), 1);
}

static void unaligned_states_share_a_packet(void) {
    uint8_t in[sizeof(Player) + 8], out[sizeof(Player) + 8] = {0};
    describe_player();
    OK(nr_packet_clear(packet));
    for (size_t shift = 1; shift < 8; shift++) {
        Player moved = player;
        moved.position[0] = (double)shift;
        memcpy(in + shift, &moved, sizeof moved);
        OK(nr_schema_quantize(schema, in + shift, sizeof moved));
        OK(nr_schema_write(schema, packet, NR_SCOPE_OWNER, in + shift, sizeof moved));
    }
    for (size_t shift = 1; shift < 8; shift++) {
        Player back;
        OK(nr_schema_read(schema, packet, NR_SCOPE_OWNER, out + shift, sizeof back));
        memcpy(&back, out + shift, sizeof back);
        CHECK(back.position[0] == (double)shift && back.ammo == player.ammo);
    }
}

static void any_bytes_give_a_valid_state_or_change_nothing(void) {
    uint64_t seed = 1;
    int read = 0, refused = 0;
    describe_player();
    for (int round = 0; round < (brief() ? 300 : 20000); round++) {
        uint8_t bytes[12];
        size_t length = random_bits(&seed) % sizeof bytes, position;
        Player state;
        memcpy(&state, &player, sizeof state);
        for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)random_bits(&seed);
        OK(nr_packet_set_bytes(packet, bytes, length));
        int32_t status = nr_schema_read(schema, packet, NR_SCOPE_OWNER, &state, sizeof state);
        if (status == NR_OK) {
            read++;
            CHECK(state.ammo <= 30 && fabs(state.position[0]) <= 8 && fabs(state.position[1]) <= 8);
            OK(nr_schema_quantize(schema, &state, sizeof state));
            continue;
        }
        refused++;
        CHECK_ERROR(status, NR_ERROR_BAD_PACKET, "packet");
        OK(nr_packet_tell(packet, &position, NULL));
        CHECK(position == 0 && memcmp(&state, &player, sizeof state) == 0);
    }
    CHECK(read > 0 && refused > 0);
}

static void a_packet_cut_anywhere_or_holding_a_nan_changes_nothing(void) {
    const float pair[2] = {1, 2};
    float state[2] = {7, 7};
    describe(VALUE(VEC2, EXACT), sizeof pair);
    for (size_t length = 0; length < sizeof pair; length++) {
        OK(nr_packet_set_bytes(packet, pair, length));
        CHECK_ERROR(nr_schema_read(schema, packet, 0, state, sizeof state), NR_ERROR_BAD_PACKET, "short");
    }
    OK(nr_packet_set_bytes(packet, (const float[]){1, NAN}, sizeof pair));
    CHECK_ERROR(nr_schema_read(schema, packet, 0, state, sizeof state), NR_ERROR_BAD_PACKET, "field 'value'");
    CHECK(state[0] == 7 && state[1] == 7);
}

static void an_exact_direction_or_rotation_is_read_with_length_one(void) {
    typedef struct {
        float aim[3], rotation[4];
    } Pose;
    const nr_field fields[] = {{NR_FIELD(Pose, aim, NR_KIND_DIRECTION)}, {NR_FIELD(Pose, rotation, NR_KIND_QUAT)}};
    const Pose sent = {{1000, 0, 0}, {0, 0, 0, 2}};
    Pose read;
    nr_schema poses;
    nr_packet bytes;
    OK(nr_schema_create("Pose", sizeof sent, fields, COUNT(fields), &poses));
    OK(nr_packet_create(64, &bytes));
    OK(nr_packet_write_bytes(bytes, &sent, sizeof sent));
    OK(nr_schema_read(poses, bytes, NR_SCOPE_EVERYONE, &read, sizeof read));
    CHECK(read.aim[0] == 1 && read.rotation[3] == 1);
    OK(nr_packet_destroy(bytes));
    OK(nr_schema_destroy(poses));
}

int main(void) {
    nr_packet_create(256, &packet);
    RUN(exact_fields_and_their_arrays_are_their_own_bytes);
    RUN(a_bool_is_one_bit_and_any_set_byte_is_true);
    RUN(zero_and_both_ends_of_a_range_come_back_exactly);
    RUN(no_rotation_and_quarter_turns_come_back_exactly);
    RUN(a_range_takes_only_the_bits_that_it_needs);
    RUN(rounding_errs_by_half_a_step_and_a_second_rounding_by_nothing);
    RUN(an_angle_outside_its_range_by_whole_turns_is_the_same_angle);
    RUN(angles_and_rotations_blend_the_short_way);
    RUN(a_field_blends_steps_or_snaps_as_it_is_declared);
    RUN(the_largest_state_blends_in_place);
    RUN(states_differ_only_past_their_tolerance);
    RUN(each_audience_gets_its_own_fields_and_nothing_else_is_touched);
    RUN(unaligned_states_share_a_packet);
    RUN(any_bytes_give_a_valid_state_or_change_nothing);
    RUN(a_packet_cut_anywhere_or_holding_a_nan_changes_nothing);
    RUN(an_exact_direction_or_rotation_is_read_with_length_one);
    nr_schema_destroy(schema);
    nr_packet_destroy(packet);
    return finish("schema");
}
