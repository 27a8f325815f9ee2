/* The bytes of inputs and reports, and what bad bytes and bad arguments come to. */
#include "support/input_rig.h"

static InputRig by_hand(uint32_t missing) { return rig_create(queue_config(missing, 60), 0, 0); }

/* Checks that a packet holds just these bits, given in the order that they are written. Spaces are skipped. */
static void check_bits(nr_packet packet, const char *bits) {
    uint8_t bytes[64];
    size_t length, length_bits, at = 0;
    OK(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
    OK(nr_packet_tell(packet, NULL, &length_bits));
    for (; *bits; bits++) {
        if (*bits == ' ') continue;
        CHECK(at < length_bits);
        CHECK_EQ(at * 2 + (bytes[at / 8] >> at % 8 & 1), at * 2 + (size_t)(*bits - '0'));
        at++;
    }
    CHECK_EQ(length_bits, at);
}

static void the_bits_are_those_that_the_manual_gives(void) {
    InputRig rig = by_hand(NR_MISSING_REPEAT);
    nr_input_info info;
    rig_take(&rig, 3, &info);
    rig.now = 0.75;
    rig_make(&rig, 5, (Controls){0.03f, 1, 0, 2}, 4);
    rig_make(&rig, 6, (Controls){0.03f, 1, 0, 2}, 5);
    rig_make(&rig, 7, (Controls){0.02f, 1, 4, 2}, 6 - 1.0 / 64);
    rig.now = 0.05;
    OK(rig_deliver(&rig));
    check_bits(rig.packet,
               "1 1010000000000000 11000000 1"                  /* tick 5, stamp 3, with views */
               "11000000 10000000 00000000 0100000000000000"    /* the four lanes, whole */
               "1 0000000100 010"                               /* a lag of 64; repeated once */
               "1 1 1 1 00  0  1 00100000  0  1 1 010  1"       /* stick -1, fire whole, lag +1; not repeated */
               "0");
    rig_report(&rig);
    check_bits(rig.packet,
               "1 0110000000000000  0 0 1 1"                    /* tick 3; filled in; input tick 3 */
               "1 011 00  00110 0100  00110 10");               /* has tick 7, 66 ms early; the worst 34 ms less */
    rig_destroy(&rig);
}

static void a_nan_or_a_value_out_of_range_is_refused_and_counted(void) {
    const nr_field fields[] = {
        {.struct_size = sizeof(nr_field), .kind = NR_KIND_F32, .name = "exact"},
        {.struct_size = sizeof(nr_field), .kind = NR_KIND_U32, .name = "slot", .offset = 4, .max = 4},
    };
    const uint32_t floats[] = {0x7fc00000, 0x7f800000, 0, 0}, slots[] = {0, 0, 7, 4};
    const char *const named[] = {"exact", "exact", "slot"};
    nr_schema schema;
    nr_input_queue queue;
    nr_input_queue_stats stats;
    nr_packet packet;
    OK(nr_schema_create("input", 8, fields, COUNT(fields), &schema));
    OK(nr_input_queue_create(schema, NULL, &queue));
    OK(nr_input_queue_start(queue, 0, 0));
    OK(nr_packet_create(64, &packet));
    for (size_t i = 0; i < COUNT(floats); i++) {
        OK(nr_packet_clear(packet));
        OK(nr_packet_write_bits(packet, 1 | 1 << 1, 26));
        OK(nr_packet_write_bits(packet, floats[i], 32));
        OK(nr_packet_write_bits(packet, slots[i] | 1 << 3, 5));
        if (i < COUNT(named)) CHECK_ERROR(nr_input_queue_read(queue, 0, packet), NR_ERROR_BAD_PACKET, named[i]);
    }
    OK(nr_input_queue_get_stats(queue, &stats, sizeof stats));
    CHECK(stats.refused == 3 && stats.buffered == 0);
    OK(nr_input_queue_read(queue, 0, packet));
    OK(nr_packet_destroy(packet));
    OK(nr_input_queue_destroy(queue));
    OK(nr_schema_destroy(schema));
}

static void a_packet_cut_short_is_refused_whole(void) {
    InputRig rig = by_hand(NR_MISSING_REPEAT);
    uint8_t bytes[200];
    size_t length;
    for (int64_t tick = 1; tick <= 9; tick++) rig_make(&rig, tick, (Controls){.serial = (uint16_t)(tick * 999)}, 0);
    OK(nr_input_sender_write(rig.sender, rig.packet));
    OK(nr_packet_get_bytes(rig.packet, bytes, sizeof bytes, &length));
    for (size_t kept = 0; kept < length; kept++) {
        OK(nr_packet_set_bytes(rig.packet, bytes, kept));
        CHECK_STATUS(nr_input_queue_read(rig.queue, 0, rig.packet), NR_ERROR_BAD_PACKET);
    }
    CHECK(rig_queue_stats(&rig).buffered == 0 && rig_queue_stats(&rig).refused == length);
    rig_destroy(&rig);
}

/* Random bytes, or an honest packet with a few bits flipped. */
static void spoil(nr_packet packet, uint64_t *seed) {
    uint8_t bytes[1200];
    size_t length;
    OK(nr_packet_get_bytes(packet, bytes, sizeof bytes, &length));
    if (random_bits(seed) % 2) {
        length = random_bits(seed) % 40;
        for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)(random_bits(seed) & random_bits(seed) >> 8);
    }
    for (int flips = 0; flips < 2 && length > 0; flips++) {
        bytes[random_bits(seed) % length] ^= 1 << random_bits(seed) % 8;
    }
    OK(nr_packet_set_bytes(packet, bytes, length));
}

static void random_bytes_give_only_valid_inputs_in_order_and_within_the_budget(void) {
    uint64_t seed = 1;
    for (int run = 0; run < (brief() ? 6 : 150); run++) {
        InputRig rig = by_hand((uint32_t)run % 3);
        int64_t count = 0, last = INT64_MIN;
        for (int64_t tick = 1; tick <= 300; tick++) {
            Controls taken;
            nr_input_info info;
            rig.now = (double)tick / 60;
            rig_make(&rig, tick + 2, (Controls){.stick = (float)random_unit(&seed)}, 0);
            OK(nr_packet_clear(rig.packet));
            OK(nr_input_sender_write(rig.sender, rig.packet));
            spoil(rig.packet, &seed);
            int32_t status = nr_input_queue_read(rig.queue, rig.now, rig.packet);
            CHECK(status >= 0 || status == NR_ERROR_BAD_PACKET);
            while ((status = nr_input_queue_take(rig.queue, rig.now, tick, &taken, sizeof taken, &info, sizeof info)) ==
                   NR_OK) {
                CHECK(fabs(taken.stick) <= 1 && info.tick > last && info.view_moment <= tick &&
                      info.view_moment >= tick - 60);
                last = info.tick;
                count++;
            }
            CHECK_STATUS(status, NR_EMPTY);
            CHECK_AT_MOST(count, tick);
            rig_report(&rig);
        }
        rig_destroy(&rig);
    }
}

static void random_reports_never_turn_the_clock_back(void) {
    uint64_t seed = 2;
    for (int run = 0; run < (brief() ? 4 : 200); run++) {
        InputRig rig = by_hand((uint32_t)run % 3);
        rig_run(&rig, 1);
        for (int frame = 0; frame < 60; frame++) {
            OK(nr_packet_clear(rig.packet));
            OK(nr_input_queue_write_report(rig.queue, rig.packet));
            spoil(rig.packet, &seed);
            int32_t status = nr_input_sender_read_report(rig.sender, rig.packet, NULL, 0);
            CHECK(status >= 0 || status == NR_ERROR_BAD_PACKET);
            rig_run(&rig, 1.0 / 60);
            CHECK_AT_MOST(rig.most_ticks_in_a_frame, 181);
        }
        rig_destroy(&rig);
    }
}

static void bad_settings_are_named(void) {
    nr_schema none = {0}, made_up = {77};
    nr_input_sender sender;
    nr_input_queue queue;
#define REFUSED(object, defaults, member, value)                                                              \
    do {                                                                                                      \
        nr_input_##object##_config config = defaults;                                                         \
        config.member = value;                                                                                \
        CHECK_ERROR(nr_input_##object##_create(none, &config, &object), NR_ERROR_INVALID_ARGUMENT, #member); \
    } while (0)
    REFUSED(sender, sender_config(60), tick_rate, 0);
    REFUSED(sender, sender_config(60), send_views, 2);
    REFUSED(sender, sender_config(60), max_ahead_s, 11);
    REFUSED(sender, sender_config(60), margin_s, NAN);
    REFUSED(sender, sender_config(60), lead_per_percent_s, -1);
    REFUSED(queue, queue_config(0, 60), missing_input, 3);
    REFUSED(queue, queue_config(0, 60), tick_rate, INFINITY);
    REFUSED(queue, queue_config(0, 60), max_ahead_s, 0);
    REFUSED(queue, queue_config(0, 60), max_catch_up_s, -1);
    REFUSED(queue, queue_config(0, 60), max_repeat_s, NAN);
    REFUSED(queue, queue_config(0, 60), max_carry_s, 11);
    REFUSED(queue, queue_config(0, 60), max_rewind_s, -1);
    REFUSED(queue, queue_config(0, 60), max_playback_delay_s, 61);
    REFUSED(queue, queue_config(0, 60), clock_tolerance, 2);
    CHECK_STATUS(nr_input_sender_create(made_up, NULL, &sender), NR_ERROR_INVALID_HANDLE);
    CHECK_ERROR(nr_input_queue_create(none, NULL, NULL), NR_ERROR_INVALID_ARGUMENT, "queue is null");
}

static void bad_calls_are_named_and_change_nothing(void) {
    InputRig rig = by_hand(NR_MISSING_REPEAT);
    Controls input = {0}, broken = {NAN, 0, 1, 0};
    nr_input_queue unstarted;
    nr_input_info info;
    const int32_t invalid = NR_ERROR_INVALID_ARGUMENT;
    CHECK_STATUS(nr_input_sender_sample(rig.sender, 1, &input, sizeof input, 0, &rig.made, sizeof rig.made), NR_EMPTY);
    CHECK_EQ(rig.made.count, 0);
    CHECK_ERROR(nr_input_sender_start(rig.sender, 1, INT64_MAX, 0), invalid, "server_tick");
    CHECK_ERROR(nr_input_sender_start(rig.sender, 1, 0, -1), invalid, "round_trip_s");
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 0.5, &input, sizeof input, 0, NULL, 0), invalid, "before");
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 9, &broken, sizeof input, 0, NULL, 0), invalid, "stick");
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 9, &input, 3, 0, NULL, 0), invalid, "3 bytes");
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 9, NULL, sizeof input, 0, NULL, 0), invalid, "input is null");
    CHECK_ERROR(nr_input_sender_sample(rig.sender, 9, &input, sizeof input, NAN, NULL, 0), invalid, "view_moment");
    CHECK_ERROR(nr_input_sender_sample_at(rig.sender, 9, NAN, &input, sizeof input, 0, NULL, 0), invalid, "moment");
    CHECK_ERROR(nr_input_sender_get_input(rig.sender, INT64_MIN, &input, sizeof input), NR_ERROR_NOT_FOUND, "tick");

    OK(nr_input_queue_create(rig.schema, NULL, &unstarted));
    CHECK_ERROR(nr_input_queue_read(unstarted, 0, rig.packet), NR_ERROR_INVALID_STATE, "started");
    CHECK_ERROR(nr_input_queue_take(unstarted, 0, 1, &input, sizeof input, NULL, 0), NR_ERROR_INVALID_STATE, "started");
    CHECK_ERROR(nr_input_queue_write_report(unstarted, rig.packet), NR_ERROR_INVALID_STATE, "started");
    OK(nr_input_queue_destroy(unstarted));
    CHECK_STATUS(nr_input_queue_start(unstarted, 0, 0), NR_ERROR_INVALID_HANDLE);
    CHECK_ERROR(nr_input_queue_read(rig.queue, NAN, rig.packet), invalid, "now");
    CHECK_ERROR(nr_input_queue_set_round_trip(rig.queue, NAN), invalid, "round_trip_s");
    CHECK_ERROR(nr_input_queue_take(rig.queue, 0, -1, &input, sizeof input, NULL, 0), invalid, "server_tick is -1");
    CHECK_ERROR(nr_input_queue_take(rig.queue, 0, 9, &input, 1, NULL, 0), invalid, "1 bytes");
    CHECK_ERROR(nr_input_queue_take(rig.queue, 0, 9, &input, sizeof input, &info, 4), invalid, "info");

    rig.now = 1;
    rig_make(&rig, 1, (Controls){.stick = 7}, 0);
    OK(rig_deliver(&rig));
    input = rig_take(&rig, 1, &info);
    CHECK(info.real && input.stick == 1 && input.fire == 0);
    rig_destroy(&rig);
}

int main(void) {
    RUN(the_bits_are_those_that_the_manual_gives);
    RUN(a_nan_or_a_value_out_of_range_is_refused_and_counted);
    RUN(a_packet_cut_short_is_refused_whole);
    RUN(random_bytes_give_only_valid_inputs_in_order_and_within_the_budget);
    RUN(random_reports_never_turn_the_clock_back);
    RUN(bad_settings_are_named);
    RUN(bad_calls_are_named_and_change_nothing);
    return finish("input_wire");
}
