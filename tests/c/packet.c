/* Packet: the bytes of XNA's PacketWriter, bit packing, and calls that fail whole. */
#include "support/refused.h"

#define SHORT(call) CHECK_ERROR(call, NR_ERROR_BAD_PACKET, "short")
#define FULL(call) CHECK_ERROR(call, NR_ERROR_BUFFER_TOO_SMALL, "room")

/* Each test replaces it, and `main` destroys the last. */
static nr_packet packet;

static void start(size_t capacity) {
    OK(nr_packet_destroy(packet));
    OK(nr_packet_create(capacity, &packet));
}

static void start_with(const void *bytes, size_t length) {
    start(length);
    OK(nr_packet_set_bytes(packet, bytes, length));
}

static void expect_bytes(const void *expected, size_t expected_length) {
    uint8_t bytes[512];
    size_t length;
    OK(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
    CHECK_EQ(length, expected_length);
    for (size_t i = 0; i < length; i++) CHECK_EQ(bytes[i], ((const uint8_t *)expected)[i]);
}

static void expect_positions(size_t expected_position, size_t expected_length) {
    size_t position, length;
    OK(nr_packet_tell(packet, &position, &length));
    CHECK_EQ(position, expected_position);
    CHECK_EQ(length, expected_length);
}

static void scalars_are_the_bytes_of_a_binary_writer(void) {
    static const uint8_t bytes[] = {
        0x01, 0xc8, 0xfe,                               /* true, 200, -2 */
        0x34, 0x12, 0xd4, 0xfe,                         /* 0x1234, -300 */
        0xef, 0xbe, 0xad, 0xde, 0x60, 0x79, 0xfe, 0xff, /* 0xdeadbeef, -100,000 */
        0x08, 0x07, 0x06, 0x05, 0x04, 0x03, 0x02, 0xf1, /* 0xf102030405060708 */
        0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x80, /* the least int64_t */
        0x00, 0x00, 0xc0, 0x3f,                         /* 1.5f */
        0x9a, 0x99, 0x99, 0x99, 0x99, 0x99, 0xb9, 0xbf, /* -0.1 */
    };
    uint32_t flag, u32;
    uint8_t u8;
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    int32_t i32;
    uint64_t u64;
    int64_t i64;
    float f32;
    double f64;
    start(sizeof bytes);
    OK(nr_packet_write_bool(packet, 256));
    OK(nr_packet_write_u8(packet, 200));
    OK(nr_packet_write_i8(packet, -2));
    OK(nr_packet_write_u16(packet, 0x1234));
    OK(nr_packet_write_i16(packet, -300));
    OK(nr_packet_write_u32(packet, 0xdeadbeef));
    OK(nr_packet_write_i32(packet, -100000));
    OK(nr_packet_write_u64(packet, 0xf102030405060708));
    OK(nr_packet_write_i64(packet, INT64_MIN));
    OK(nr_packet_write_f32(packet, 1.5f));
    OK(nr_packet_write_f64(packet, -0.1));
    expect_bytes(bytes, sizeof bytes);

    start_with(bytes, sizeof bytes);
    CHECK(nr_packet_read_bool(packet, &flag) == NR_OK && flag == 1);
    CHECK(nr_packet_read_u8(packet, &u8) == NR_OK && u8 == 200);
    CHECK(nr_packet_read_i8(packet, &i8) == NR_OK && i8 == -2);
    CHECK(nr_packet_read_u16(packet, &u16) == NR_OK && u16 == 0x1234);
    CHECK(nr_packet_read_i16(packet, &i16) == NR_OK && i16 == -300);
    CHECK(nr_packet_read_u32(packet, &u32) == NR_OK && u32 == 0xdeadbeef);
    CHECK(nr_packet_read_i32(packet, &i32) == NR_OK && i32 == -100000);
    CHECK(nr_packet_read_u64(packet, &u64) == NR_OK && u64 == 0xf102030405060708);
    CHECK(nr_packet_read_i64(packet, &i64) == NR_OK && i64 == INT64_MIN);
    CHECK(nr_packet_read_f32(packet, &f32) == NR_OK && f32 == 1.5f);
    CHECK(nr_packet_read_f64(packet, &f64) == NR_OK && f64 == -0.1);
    OK(nr_packet_seek(packet, 8));
    CHECK(nr_packet_read_bool(packet, &flag) == NR_OK && flag == 1);
}

static void vectors_and_matrices_are_their_floats_in_order(void) {
    static const struct {
        int32_t (*write)(nr_packet, const float *);
        int32_t (*read)(nr_packet, float *);
        size_t count;
    } types[] = {
        {nr_packet_write_vec2, nr_packet_read_vec2, 2},      {nr_packet_write_vec3, nr_packet_read_vec3, 3},
        {nr_packet_write_vec4, nr_packet_read_vec4, 4},      {nr_packet_write_quat, nr_packet_read_quat, 4},
        {nr_packet_write_matrix, nr_packet_read_matrix, 16},
    };
    static const float values[16] = {1, -2, 0.5f, 0, 4, 8, 16, 32, 64, -1, -4, -8, -16, -32, -64, 2};
    static const char bytes[] = "\0\0\x80\x3f\0\0\x00\xc0\0\0\x00\x3f\0\0\x00\x00"
                                "\0\0\x80\x40\0\0\x00\x41\0\0\x80\x41\0\0\x00\x42"
                                "\0\0\x80\x42\0\0\x80\xbf\0\0\x80\xc0\0\0\x00\xc1"
                                "\0\0\x80\xc1\0\0\x00\xc2\0\0\x80\xc2\0\0\x00\x40";
    for (size_t i = 0; i < COUNT(types); i++) {
        float back[17] = {0};
        size_t count = types[i].count;
        back[count] = 99;
        start(64);
        OK(types[i].write(packet, values));
        expect_bytes(bytes, 4 * count);
        OK(types[i].read(packet, back));
        CHECK(memcmp(back, values, 4 * count) == 0 && back[count] == 99);
    }
}

static void a_color_is_red_first_and_a_string_has_a_seven_bit_length(void) {
    static const uint8_t color[4] = {100, 149, 237, 255};
    uint8_t back[4], expected[302] = {0xac, 0x02};
    char text[301];
    size_t length;
    start(400);
    OK(nr_packet_write_color(packet, color));
    OK(nr_packet_write_string(packet, "h\xc3\xa9\0!", 5));
    OK(nr_packet_write_string(packet, NULL, 0));
    expect_bytes("\x64\x95\xed\xff\x05h\xc3\xa9\0!\0", 11);
    CHECK(nr_packet_read_color(packet, back) == NR_OK && memcmp(back, color, 4) == 0);
    OK(nr_packet_read_string(packet, text, 6, &length));
    CHECK(length == 5 && memcmp(text, "h\xc3\xa9\0!", 6) == 0);
    CHECK(nr_packet_read_string(packet, text, 1, NULL) == NR_OK && text[0] == 0);

    OK(nr_packet_clear(packet));
    memset(expected + 2, 'x', 300);
    OK(nr_packet_write_string(packet, (const char *)expected + 2, 300));
    expect_bytes(expected, sizeof expected);
    CHECK_ERROR(nr_packet_read_string(packet, text, 300, &length), NR_ERROR_BUFFER_TOO_SMALL, "301");
    CHECK_EQ(length, 300);
    CHECK(nr_packet_read_string(packet, text, 301, &length) == NR_OK && strlen(text) == 300);
}

static void bits_fill_each_byte_from_its_lowest(void) {
    uint64_t bits;
    uint8_t byte;
    start(16);
    OK(nr_packet_write_bits(packet, 5, 3));
    OK(nr_packet_write_u8(packet, 0xff));
    expect_bytes("\xfd\x07", 2);
    OK(nr_packet_write_align(packet));
    OK(nr_packet_write_align(packet));
    OK(nr_packet_write_bits(packet, 1, 1));
    OK(nr_packet_write_bits(packet, UINT64_MAX - 1, 64));
    expect_positions(0, 81);
    CHECK(nr_packet_read_bits(packet, 3, &bits) == NR_OK && bits == 5);
    CHECK(nr_packet_read_u8(packet, &byte) == NR_OK && byte == 0xff);
    OK(nr_packet_read_align(packet));
    OK(nr_packet_read_align(packet));
    CHECK(nr_packet_read_bits(packet, 1, &bits) == NR_OK && bits == 1);
    CHECK(nr_packet_read_bits(packet, 64, &bits) == NR_OK && bits == UINT64_MAX - 1);
    OK(nr_packet_clear(packet));
    OK(nr_packet_write_bits(packet, 0, 1));
    expect_bytes("\0", 1);
}

static void a_short_packet_changes_nothing(void) {
    float floats[16] = {7, 7};
    char text[8] = "kept";
    uint64_t wide = 7;
    uint32_t narrow;
    start_with("\x09\0\0\0\0\0\0", 7);
    SHORT(nr_packet_read_u64(packet, &wide));
    SHORT(nr_packet_read_bits(packet, 57, &wide));
    SHORT(nr_packet_read_vec2(packet, floats));
    SHORT(nr_packet_read_matrix(packet, floats));
    SHORT(nr_packet_read_bytes(packet, text, 8));
    SHORT(nr_packet_read_string(packet, text, sizeof text, NULL));
    CHECK(wide == 7 && floats[0] == 7 && strcmp(text, "kept") == 0);
    expect_positions(0, 56);
    CHECK(nr_packet_read_u32(packet, &narrow) == NR_OK && narrow == 9);
}

static void a_write_that_fails_leaves_no_bit_behind(void) {
    const float half_bad[2] = {-1, NAN}, pair[2] = {-1, -1};
    start(8);
    OK(nr_packet_write_bits(packet, 1, 1));
    FULL(nr_packet_write_vec2(packet, pair));
    FULL(nr_packet_write_u64(packet, UINT64_MAX));
    FULL(nr_packet_write_string(packet, "too long", 8));
    FULL(nr_packet_set_bytes(packet, "too long!", 9));
    REFUSED(nr_packet_write_vec2(packet, half_bad), "not finite");
    expect_bytes("\x01", 1);
    OK(nr_packet_write_bits(packet, 0, 63));
    expect_bytes("\x01\0\0\0\0\0\0\0", 8);
    FULL(nr_packet_write_bits(packet, 0, 1));
}

static void values_that_no_writer_makes_are_refused(void) {
    static const char *const bad_strings[] = {"\x02\xc3\x28", "\x01\xc3\xa9", "\x03\xed\xa0\x80", "\x02\xc0\x80"};
    float floats[2] = {7, 7};
    double wide;
    char text[8];
    start_with("\0\0\x80\x3f\0\0\xf8\x7f", 8);
    CHECK_ERROR(nr_packet_read_vec2(packet, floats), NR_ERROR_BAD_PACKET, "not finite");
    CHECK_ERROR(nr_packet_read_f64(packet, &wide), NR_ERROR_BAD_PACKET, "not finite");
    CHECK(floats[0] == 7);
    expect_positions(0, 64);
    for (size_t i = 0; i < COUNT(bad_strings); i++) {
        start_with(bad_strings[i], strlen(bad_strings[i]));
        CHECK_ERROR(nr_packet_read_string(packet, text, sizeof text, NULL), NR_ERROR_BAD_PACKET, "UTF-8");
    }
    start_with("\xff\xff\xff\xff\x07", 5);
    CHECK_ERROR(nr_packet_read_string(packet, text, sizeof text, NULL), NR_ERROR_BAD_PACKET, "length");
}

static void bad_arguments_are_named(void) {
    nr_packet other;
    uint64_t bits;
    uint8_t byte = 7;
    size_t length;
    start_with("ab", 2);
    CHECK_ERROR(nr_packet_create((1 << 24) + 1, &other), NR_ERROR_LIMIT, "16777217");
    REFUSED(nr_packet_create(8, NULL), "packet is null");
    REFUSED(nr_packet_write_bits(packet, 0, 0), "count");
    REFUSED(nr_packet_write_bits(packet, 8, 3), "does not fit 3 bits");
    REFUSED(nr_packet_read_bits(packet, 65, &bits), "count");
    REFUSED(nr_packet_write_f32(packet, INFINITY), "not finite");
    REFUSED(nr_packet_write_f64(packet, NAN), "not finite");
    REFUSED(nr_packet_write_string(packet, "\xff", 1), "UTF-8");
    REFUSED(nr_packet_write_vec3(packet, NULL), "value is null");
    REFUSED(nr_packet_read_u8(packet, NULL), "value is null");
    REFUSED(nr_packet_set_bytes(packet, NULL, 1), "bytes is null");
    REFUSED(nr_packet_write_bytes(packet, "a", SIZE_MAX), "impossible size");
    REFUSED(nr_packet_seek(packet, 17), "17");
    CHECK_STATUS(nr_packet_get_bytes(packet, &byte, 1, &length), NR_ERROR_BUFFER_TOO_SMALL);
    CHECK(length == 2 && byte == 7);
    expect_positions(0, 16);
    expect_bytes("ab", 2);
}

static void buffers_may_be_unaligned(void) {
    const float values[4] = {1, 2, 3, 4};
    double room[8];
    for (size_t shift = 1; shift < 8; shift++) {
        void *in = (char *)room + shift, *out = (char *)room + 32 + shift;
        memcpy(in, values, sizeof values);
        start(24);
        OK(nr_packet_write_vec4(packet, in));
        OK(nr_packet_write_bytes(packet, in, 8));
        CHECK(nr_packet_read_vec4(packet, out) == NR_OK && memcmp(out, values, 16) == 0);
        memset(out, 0, 16);
        CHECK(nr_packet_read_u64(packet, out) == NR_OK && memcmp(out, values, 8) == 0);
    }
}

static void random_bytes_are_read_or_refused(void) {
    uint64_t seed = 1;
    for (int round = 0; round < (brief() ? 100 : 5000); round++) {
        uint8_t bytes[80];
        char text[128];
        float matrix[16];
        size_t length = random_bits(&seed) % sizeof bytes, before = random_bits(&seed) % (length * 8 + 1);
        for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)random_bits(&seed);
        start_with(bytes, length);
        OK(nr_packet_seek(packet, before));
        int32_t status =
            round % 2 ? nr_packet_read_string(packet, text, sizeof text, NULL) : nr_packet_read_matrix(packet, matrix);
        if (status == NR_OK) continue;
        CHECK_STATUS(status, NR_ERROR_BAD_PACKET);
        expect_positions(before, length * 8);
    }
}

int main(void) {
    RUN(scalars_are_the_bytes_of_a_binary_writer);
    RUN(vectors_and_matrices_are_their_floats_in_order);
    RUN(a_color_is_red_first_and_a_string_has_a_seven_bit_length);
    RUN(bits_fill_each_byte_from_its_lowest);
    RUN(a_short_packet_changes_nothing);
    RUN(a_write_that_fails_leaves_no_bit_behind);
    RUN(values_that_no_writer_makes_are_refused);
    RUN(bad_arguments_are_named);
    RUN(buffers_may_be_unaligned);
    RUN(random_bytes_are_read_or_refused);
    nr_packet_destroy(packet);
    return finish("packet");
}
