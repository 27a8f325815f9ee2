/* What the Interpolator draws: curves, rests, teleports and lives. */
#include "support/playback_rig.h"

/* Snapshots arrive at their own tick's time and are drawn 100 ms later, at 1,000 frames a second. */
enum { DELAY_MS = 100, ID = 7, OTHER_ID = 8, ABSENT = -9999 };

static nr_interpolator interpolator;
static int now_ms;

static nr_interpolator_config fixed_config(void) {
    nr_interpolator_config config = playback_config();
    config.tick_rate = 1000;
    config.min_delay_s = config.max_delay_s = DELAY_MS / 1000.0;
    return config;
}

static void begin(void) {
    nr_interpolator_config config = fixed_config();
    OK(nr_interpolator_destroy(interpolator));
    interpolator = line_interpolator(&config);
    now_ms = 0;
}

static void begin_with(const nr_field *fields, size_t count, size_t size) {
    nr_interpolator_config config = fixed_config();
    nr_schema schema;
    OK(nr_schema_create("state", size, fields, count, &schema));
    OK(nr_interpolator_destroy(interpolator));
    OK(nr_interpolator_create(schema, &config, &interpolator));
    OK(nr_schema_destroy(schema));
    now_ms = 0;
}

static int32_t push_marked(int tick, double x, uint32_t teleports, uint32_t flags) {
    const uint32_t id = ID;
    return nr_interpolator_push_batch(interpolator, now_ms / 1000.0, tick, &id, &x, sizeof x, 1, &teleports, &flags);
}

static int32_t push(int tick, double x) { return push_marked(tick, x, 0, 0); }

static double draw(void) {
    double x = ABSENT;
    CHECK(nr_interpolator_sample(interpolator, now_ms / 1000.0, ID, &x, sizeof x) >= 0);
    return x;
}

/* Moves on a frame. An empty snapshot comes 50 ms after each that could have held the entity. */
static double next_frame(void) {
    if (now_ms % 50 == 0) {
        OK(nr_interpolator_push_batch(interpolator, now_ms / 1000.0, now_ms, NULL, NULL, 64, 0, NULL, NULL));
    }
    now_ms++;
    return draw();
}

static void run_until(int ms) {
    while (now_ms < ms) next_frame();
}

static void push_on_time(int tick, double x) {
    run_until(tick);
    OK(push(tick, x));
}

static void nothing_is_drawn_before_the_first_sample_and_that_is_drawn_at_once(void) {
    begin();
    double moment = -1;
    size_t count = 9;
    CHECK_STATUS(nr_interpolator_advance(interpolator, 0, &moment, &count), NR_EMPTY);
    CHECK(count == 0 && moment == -1 && draw() == ABSENT);
    OK(push(0, 3));
    CHECK(draw() == 3);
    OK(nr_interpolator_advance(interpolator, 0, &moment, &count));
    CHECK(count == 1 && moment == 0);
}

static void a_teleport_whose_packet_is_lost_does_not_smear(void) {
    for (int lost = 0; lost <= 1; lost++) {
        begin();
        push_on_time(0, 0);
        push_on_time(50, 0);
        run_until(100);
        if (!lost) OK(push_marked(100, 100, 1, 0));
        run_until(150);
        OK(push_marked(150, 101, 1, 0));
        while (now_ms < 260) {
            double x = next_frame();
            if (now_ms < (lost ? 150 : 100) + DELAY_MS) CHECK(x == 0);
            else CHECK(x == 0 || (x >= 100 && x <= 101));
        }
        CHECK(draw() == 101);
    }
}

static void a_teleport_that_arrives_late_is_not_eased(void) {
    begin();
    OK(push(0, 0));
    now_ms = 50;
    OK(push(50, 1));
    for (; now_ms < 300; now_ms++) CHECK(draw() < 10);
    OK(push_marked(100, 100, 1, NR_SAMPLE_RESTING));
    CHECK(draw() == 100);
}

static void a_stopped_entity_rests_exactly_however_that_is_sent(void) {
    enum { REPEATED, LEFT_OUT, FLAGGED };
    for (int how = REPEATED; how <= FLAGGED; how++) {
        begin();
        push_on_time(0, 0);
        push_on_time(50, 1);
        run_until(100);
        OK(push_marked(100, 2, 0, how == FLAGGED ? NR_SAMPLE_RESTING : 0));
        while (now_ms < 3000) {
            double x = how == FLAGGED ? (now_ms++, draw()) : next_frame();
            if (how == REPEATED && now_ms % 50 == 0) OK(push(now_ms, 2));
            CHECK(now_ms > 100 + DELAY_MS ? x == 2 : x <= 2);
        }
    }
}

static void waking_is_not_smeared_over_the_rest(void) {
    for (uint32_t flags = 0; flags <= NR_SAMPLE_RESTING; flags++) {
        begin();
        OK(push_marked(0, 2, 0, flags));
        push_on_time(3000, 3);
        while (now_ms < 2949 + DELAY_MS) CHECK(next_frame() == 2);
        push_on_time(3050, 4);
        run_until(2975 + DELAY_MS);
        CHECK_NEAR(draw(), 2.5, 1e-5);
    }
}

static void a_sender_that_is_silent_while_at_rest_wakes_with_no_extra_delay(void) {
    begin();
    OK(push_marked(0, 2, 0, NR_SAMPLE_RESTING));
    for (; now_ms < 1000; now_ms++) draw();
    OK(push(1000, 3));
    for (; now_ms < 1050; now_ms++) CHECK(draw() == 2);
    OK(push(1050, 4));
    for (; now_ms < 975 + DELAY_MS; now_ms++) draw();
    CHECK_NEAR(draw(), 2.5, 1e-5);
}

static void a_wrong_guess_is_eased_and_the_ease_ends(void) {
    begin();
    OK(push(0, 0));
    now_ms = 50;
    OK(push(50, 1));
    for (; now_ms < 300; now_ms++) draw();
    double before = draw();
    CHECK(before > 2.5);
    OK(push_marked(100, 1, 0, NR_SAMPLE_RESTING));
    CHECK_NEAR(draw(), before, 1e-9);
    while (now_ms < 601) {
        double x = next_frame();
        CHECK(x <= before && before - x < 0.03);
        before = x;
    }
    CHECK(before == 1);
    CHECK_EQ(interpolator_stats(interpolator).corrections, 1);
}

static void a_reused_id_appears_where_it_respawns(void) {
    for (int overtaken = 0; overtaken <= 1; overtaken++) {
        begin();
        push_on_time(0, 48);
        push_on_time(50, 49);
        push_on_time(100, 50);
        if (!overtaken) OK(nr_interpolator_despawn(interpolator, 120, ID));
        run_until(150);
        OK(push_marked(150, -20, 0, NR_SAMPLE_RESTING));
        if (overtaken) OK(nr_interpolator_despawn(interpolator, 120, ID));
        CHECK_EQ(interpolator_stats(interpolator).entities, 2);
        while (now_ms < 300) {
            double x = next_frame();
            if (now_ms < 120 + DELAY_MS) CHECK(x >= 48 && x <= 50.5);
            if (now_ms > 120 + DELAY_MS && now_ms < 150 + DELAY_MS) CHECK(x == ABSENT);
            if (now_ms > 150 + DELAY_MS) CHECK(x == -20);
        }
        CHECK_STATUS(push(75, 49.5), NR_LATE);
        CHECK_STATUS(nr_interpolator_despawn(interpolator, 120, ID), NR_DUPLICATE);
        CHECK(next_frame() == -20);
        CHECK_EQ(interpolator_stats(interpolator).entities, 1);
    }
}

static void late_samples_never_bring_an_entity_back(void) {
    begin();
    push_on_time(0, 1);
    OK(nr_interpolator_despawn(interpolator, 100, ID));
    OK(nr_interpolator_despawn(interpolator, 100, OTHER_ID));
    const int times_ms[] = {300, 7000};
    for (size_t i = 0; i < COUNT(times_ms); i++) {
        run_until(times_ms[i]);
        double x = 5;
        CHECK_STATUS(push(100, x), NR_LATE);
        CHECK_STATUS(nr_interpolator_push(interpolator, now_ms / 1000.0, 50, OTHER_ID, &x, sizeof x), NR_LATE);
        CHECK_EQ(interpolator_stats(interpolator).entities, 0);
    }
}

static void a_bullet_goes_when_it_is_drawn_at_its_impact(void) {
    for (int last_sample = 950; last_sample <= 1000; last_sample += 50) {
        begin();
        for (int tick = 0; tick <= last_sample; tick += 50) push_on_time(tick, tick * 0.05);
        run_until(1000);
        OK(nr_interpolator_despawn(interpolator, 1000, ID));
        double last = 0;
        for (double x = draw(); x != ABSENT && now_ms < 2000; x = next_frame()) last = x;
        CHECK_NEAR(last, 50, 0.051);
        CHECK_NEAR(now_ms, 1000 + DELAY_MS, 1);
    }
}

static void old_and_repeated_snapshots_change_nothing_newer(void) {
    begin();
    OK(push(0, 0));
    now_ms = 100;
    OK(push(100, 10));
    OK(push(50, 8));
    CHECK_STATUS(push(100, 99), NR_DUPLICATE);
    CHECK_EQ(interpolator_stats(interpolator).snapshots, 2);
    run_until(50 + DELAY_MS);
    CHECK_NEAR(draw(), 8, 1e-5);
    run_until(110 + DELAY_MS);
    CHECK(draw() == 10);
    CHECK_STATUS(push(25, 99), NR_LATE);
    nr_interpolator_stats stats = interpolator_stats(interpolator);
    CHECK(stats.late_samples == 1 && stats.duplicate_samples == 1);
}

typedef struct {
    float heading, rotation[4], position[2], velocity[2], door;
    uint8_t pose, undeclared[3];
} Head;

/* Draws the moment halfway between two states that are 100 ms apart. */
static Head midpoint(Head from, Head to) {
    const nr_field fields[] = {
        {NR_FIELD(Head, heading, NR_KIND_ANGLE), .period = 360},
        {NR_FIELD(Head, rotation, NR_KIND_QUAT)},
        {NR_FIELD(Head, position, NR_KIND_VEC2)},
        {NR_FIELD(Head, velocity, NR_KIND_VEC2), .rate_of = "position"},
        {NR_FIELD(Head, door, NR_KIND_F32), .snap_distance = 1},
        {NR_FIELD(Head, pose, NR_KIND_U8)},
    };
    begin_with(fields, COUNT(fields), sizeof(Head));
    Head drawn = {.undeclared = {1, 2, 3}};
    OK(nr_interpolator_push(interpolator, 0, 0, ID, &from, sizeof from));
    OK(nr_interpolator_push(interpolator, 0.1, 100, ID, &to, sizeof to));
    OK(nr_interpolator_sample(interpolator, 0.15, ID, &drawn, sizeof drawn));
    return drawn;
}

static void angles_and_rotations_go_the_short_way(void) {
    const double degree = acos(-1) / 180;
    Head to = {.heading = 10, .rotation = {0, 0, (float)-sin(degree / 2), (float)-cos(degree / 2)}};
    Head drawn = midpoint((Head){.heading = 350, .rotation = {0, 0, 0, 1}}, to);
    CHECK_NEAR(remainder(drawn.heading, 360), 0, 1e-4);
    CHECK_NEAR(2 * atan(drawn.rotation[2] / drawn.rotation[3]) / degree, 0.5, 1e-4);
}

static void each_field_blends_as_its_schema_says(void) {
    Head from = {.rotation = {0, 0, 0, 1}, .velocity = {10, 20}, .pose = 1};
    Head to = {.rotation = {0, 0, 0, 1}, .position = {1, 0}, .velocity = {10, -20}, .door = 5, .pose = 2};
    Head drawn = midpoint(from, to);
    /* The top of a thrown arc, which a straight line would miss. */
    CHECK_NEAR(drawn.position[0], 0.5, 1e-6);
    CHECK_NEAR(drawn.position[1], 0.5, 1e-6);
    CHECK(drawn.door == 0 && drawn.pose == 1);
    CHECK(drawn.undeclared[0] == 1 && drawn.undeclared[2] == 3);
}

static void a_dash_that_was_still_speeding_up_overshoots_no_further(void) {
    Head from = {.rotation = {0, 0, 0, 1}}, to = {.rotation = {0, 0, 0, 1}, .position = {0.5f}, .velocity = {10}};
    Head drawn = midpoint(from, to);
    for (int frame = 10; frame < 300; frame++) {
        OK(nr_interpolator_sample(interpolator, frame / 60.0, ID, &drawn, sizeof drawn));
        CHECK_AT_MOST(drawn.position[0], 3.00001);
    }
    CHECK_NEAR(drawn.position[0], 3, 1e-5);
}

static void a_batch_is_read_and_written_at_its_stride(void) {
    enum { ENTITIES = 300 };
    static struct {
        double x, other;
    } rows[ENTITIES];
    uint32_t ids[ENTITIES];
    size_t count;
    begin();
    for (int tick = 0; tick <= 100; tick += 100) {
        for (uint32_t i = 0; i < ENTITIES; i++) ids[i] = 1000 + i, rows[i].x = ids[i] + tick, rows[i].other = -1;
        OK(nr_interpolator_push_batch(interpolator, tick / 1000.0, tick, ids, rows, sizeof *rows, ENTITIES, NULL,
                                      NULL));
    }
    for (uint32_t id = 1000; id < 1200; id += 2) OK(nr_interpolator_remove(interpolator, id));
    CHECK_STATUS(nr_interpolator_remove(interpolator, 1000), NR_EMPTY);
    CHECK_ERROR(nr_interpolator_sample_all(interpolator, 0.125, ids, rows, sizeof *rows, 199, &count),
                NR_ERROR_BUFFER_TOO_SMALL, "200 entities");
    CHECK_EQ(count, 200);
    OK(nr_interpolator_sample_all(interpolator, 0.125, ids, rows, sizeof *rows, 200, &count));
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(rows[i].x, ids[i] + 25, 1e-4);
        CHECK(rows[i].other == -1);
        sum += ids[i];
    }
    CHECK_EQ(sum, 100 * 1100 + 50 * (1200 + 1299));
    OK(nr_interpolator_reset(interpolator));
    OK(nr_interpolator_sample_all(interpolator, 0, NULL, NULL, sizeof *rows, 0, &count));
    CHECK_EQ(count, 0);
}

static void a_long_backlog_is_thinned_and_keeps_its_teleport(void) {
    begin();
    OK(push(0, 0));
    for (int tick = 1; tick <= 100; tick++) OK(push_marked(tick, tick + (tick >= 60 ? 1000 : 0), tick >= 60, 0));
    CHECK(interpolator_stats(interpolator).thinned_samples > 80);
    for (now_ms = DELAY_MS; now_ms < 100 + DELAY_MS; now_ms++) {
        int tick = now_ms - DELAY_MS;
        if (tick != 60) CHECK_NEAR(draw(), tick + (tick >= 60 ? 1000 : 0), 1e-4);
    }
}

int main(void) {
    RUN(nothing_is_drawn_before_the_first_sample_and_that_is_drawn_at_once);
    RUN(a_teleport_whose_packet_is_lost_does_not_smear);
    RUN(a_teleport_that_arrives_late_is_not_eased);
    RUN(a_stopped_entity_rests_exactly_however_that_is_sent);
    RUN(waking_is_not_smeared_over_the_rest);
    RUN(a_sender_that_is_silent_while_at_rest_wakes_with_no_extra_delay);
    RUN(a_wrong_guess_is_eased_and_the_ease_ends);
    RUN(a_reused_id_appears_where_it_respawns);
    RUN(late_samples_never_bring_an_entity_back);
    RUN(a_bullet_goes_when_it_is_drawn_at_its_impact);
    RUN(old_and_repeated_snapshots_change_nothing_newer);
    RUN(angles_and_rotations_go_the_short_way);
    RUN(each_field_blends_as_its_schema_says);
    RUN(a_dash_that_was_still_speeding_up_overshoots_no_further);
    RUN(a_batch_is_read_and_written_at_its_stride);
    RUN(a_long_backlog_is_thinned_and_keeps_its_teleport);
    nr_interpolator_destroy(interpolator);
    return finish("interpolator");
}
