/* What a client's frame costs to draw 1,000 entities: `nr_client_advance`, and then sampling every one. It has 60 frames and 20
 * snapshots a second. `drawing SCENE` runs one scene alone, for a profiler. */
#include "support/match.h"
#include "support/meters.h"
#include "support/must.h"
#include "support/samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ENTITIES = 1000, FRAME_RATE = 60, EXTRA_FIELDS = 54, ROUNDS = 12 };
/* A round's last frames have no snapshots, if it stalls. An ease lasts for more than `EASED_FRAMES` after that. */
enum { ROUND_FRAMES = 120, STALL_FRAMES = 18, EASED_FRAMES = 15 };

typedef struct {
    float position[3], rotation[4], velocity[3];
} Mover;

/* The extra fields are floats, angles and integers in turn, and only the first changes. */
typedef struct {
    Mover mover;
    float extras[EXTRA_FIELDS];
} Hero;

typedef struct {
    const char *name;
    uint32_t types, mode;
    int stalls, samples_each, is_rich;
} Scene;

typedef enum { INTERPOLATED, EXTRAPOLATED, EASED, PHASES } Phase;

static Match match;
static Hero states[ENTITIES], drawn[ENTITIES];
static uint32_t ids[ENTITIES];

static size_t size_of(const Scene *scene) { return scene->is_rich ? sizeof(Hero) : sizeof(Mover); }

static void move(double now) {
    for (uint32_t id = 0; id < ENTITIES; id++) {
        const float angle = (float)(id + now), s = sinf(angle), c = cosf(angle);
        states[id].mover = (Mover){{5 * c, 5 * s, (float)(id % 100)}, {0, 0.6f * s, 0.8f * s, c}, {-5 * s, 5 * c, 0}};
        states[id].extras[0] = s;
    }
}

static nr_manifest create_manifest(const Scene *scene) {
    static char names[EXTRA_FIELDS][16];
    nr_field fields[3 + EXTRA_FIELDS] = {
        {NR_FIELD(Mover, position, NR_KIND_VEC3), .precision = 1.0 / 512},
        {NR_FIELD(Mover, rotation, NR_KIND_QUAT), .precision = 0.005},
        {NR_FIELD(Mover, velocity, NR_KIND_VEC3), .precision = 1.0 / 64, .rate_of = "position"},
    };
    nr_manifest manifest;
    for (uint32_t i = 0; i < EXTRA_FIELDS; i++) {
        const uint32_t kind = (uint32_t[]){NR_KIND_F32, NR_KIND_ANGLE, NR_KIND_I32}[i % 3];
        snprintf(names[i], sizeof names[i], "extra_%u", (unsigned)i);
        fields[3 + i] = (nr_field){.struct_size = sizeof *fields, .name = names[i], .kind = kind,
                                   .offset = (uint32_t)(offsetof(Hero, extras) + i * sizeof(float)), .precision = kind == NR_KIND_I32 ? 0 : 0.01};
    }
    MUST(nr_manifest_create((nr_schema){0}, NULL, &manifest));
    for (uint32_t type = 0; type < scene->types; type++) {
        char name[16];
        nr_schema schema;
        snprintf(name, sizeof name, "Type%u", (unsigned)type);
        MUST(nr_schema_create(name, size_of(scene), fields, scene->is_rich ? 3 + EXTRA_FIELDS : 3, &schema));
        MUST(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, NULL));
        MUST(nr_schema_destroy(schema));
    }
    return manifest;
}

static void start(const Scene *scene) {
    nr_server_config config;
    MUST(nr_server_config_init(&config, sizeof config));
    config.bytes_per_second = 2e6, config.fixed_budget = 1;
    match_create(&match, create_manifest(scene), &config);
    match_join(&match, NULL, NULL);
    move(0);
    for (uint32_t id = 0; id < ENTITIES; id++) MUST(nr_server_spawn(match.server, id % scene->types, id, NR_NO_CLIENT, &states[id], size_of(scene)));
}

static void serve(const Scene *scene, int frame, int is_stalled) {
    const double now = (double)frame / FRAME_RATE;
    uint8_t bytes[MATCH_MTU];
    size_t length;
    move(now);
    match_receive(&match, now);
    while (MUST(nr_server_next_tick(match.server, now, NULL)) == NR_OK) {
        for (uint32_t id = 0; id < ENTITIES; id++) MUST(nr_server_set_state(match.server, id, &states[id], size_of(scene)));
        for (uint32_t id = 0; id < ENTITIES && frame == FRAME_RATE; id++) MUST(nr_server_set_mode(match.server, 0, id, scene->mode));
    }
    match_send(&match, now);
    while (is_stalled && MUST(nr_link_receive(match.seats->down, now, bytes, sizeof bytes, &length, NULL)) == NR_OK) {}
    seat_receive(match.seats, now);
}

/* Gives how many it drew. It is a function of its own, so that a profiler can count only this. */
__attribute__((noinline)) static size_t draw_frame(const Scene *scene, double now) {
    const nr_client client = match.seats->client;
    size_t total = 0, count;
    MUST(nr_client_advance(client, now, NULL, 0));
    for (uint32_t id = 0; id < ENTITIES && scene->samples_each; id++) {
        total += MUST(nr_client_sample(client, 0, id, &drawn[id], size_of(scene))) == NR_OK;
    }
    for (uint32_t type = 0; type < scene->types && !scene->samples_each; type++, total += count) {
        MUST(nr_client_sample_all(client, type, ids + total, (char *)drawn + total * size_of(scene), size_of(scene), ENTITIES - total, &count));
    }
    return total;
}

/* Writes the nanoseconds for an entity in each phase: the median of the rounds' means. */
static void measure(const Scene *scene, double ns[PHASES]) {
    Samples means[PHASES] = {{0}};
    nr_client_stats stats = {0};
    int guessed_at = -ROUND_FRAMES;
    start(scene);
    for (int round = -3, frame = 0; round < ROUNDS; round++) {
        double spent[PHASES] = {0}, frames[PHASES] = {0};
        for (int i = 0; i < ROUND_FRAMES; i++, frame++) {
            const double now = (double)frame / FRAME_RATE;
            const uint64_t guesses = stats.extrapolated_frames;
            uint8_t bytes[MATCH_MTU];
            serve(scene, frame, scene->stalls && round >= -1 && i >= ROUND_FRAMES - STALL_FRAMES);
            const double begun = cpu_seconds();
            const size_t count = draw_frame(scene, now);
            const double elapsed = cpu_seconds() - begun;
            if (round >= 0 && count != ENTITIES) die("%s: %lu entities were drawn", scene->name, (unsigned long)count);
            for (nr_event event; MUST(nr_client_next_event(match.seats->client, &event, sizeof event, bytes, sizeof bytes)) == NR_OK;) {}
            seat_send(match.seats, now);
            MUST(nr_client_get_stats(match.seats->client, &stats, sizeof stats));
            if (stats.extrapolated_frames > guesses) guessed_at = frame;
            const Phase phase = guessed_at == frame ? EXTRAPOLATED : frame - guessed_at <= EASED_FRAMES ? EASED : INTERPOLATED;
            spent[phase] += elapsed, frames[phase]++;
        }
        for (int phase = 0; phase < PHASES; phase++) {
            if (round >= 0 && frames[phase] > 0) samples_add(&means[phase], spent[phase] / frames[phase] * 1e9 / ENTITIES);
        }
    }
    for (int phase = 0; phase < (scene->stalls ? PHASES : 1); phase++) ns[phase] = samples_percentile(&means[phase], 0.5);
    for (int phase = 0; phase < PHASES; phase++) samples_free(&means[phase]);
    match_destroy(&match);
}

int main(int argc, char **argv) {
    const Scene scenes[] = {
        {"one_type", .types = 1},
        {"many_types", .types = 100},
        {"stalled", .types = 1, .stalls = 1},
        {"reckoned", .types = 1, .mode = NR_MODE_RECKONED},
        {"each", .types = 1, .samples_each = 1},
        {"rich", .types = 1, .is_rich = 1},
    };
    for (const Scene *scene = scenes; scene < scenes + sizeof scenes / sizeof *scenes; scene++) {
        double ns[PHASES];
        if (argc > 1 && strcmp(argv[1], scene->name)) continue;
        measure(scene, ns);
        if (scene->stalls) printf("extrapolated_ns %.2f\neased_ns %.2f\n", ns[EXTRAPOLATED], ns[EASED]);
        else printf("%s_ns %.2f\n", scene->name, ns[INTERPOLATED]);
    }
    return 0;
}
