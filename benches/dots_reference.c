/* Plays the recorded client of the four-dots test through a Predictor with the original's settings. */
#include "support/csv.h"
#include "support/flags.h"
#include "support/must.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    float position[2];
} Dot;

static int32_t step(void *state, const void *input, const nr_step_info *info, void *user) {
    Dot *dot = state;
    const float *velocity = input;
    (void)user;
    for (int i = 0; i < 2; i++) dot->position[i] += velocity[i] * (float)info->duration_s;
    return 0;
}

static nr_predictor create_predictor(void) {
    const nr_field field = {NR_FIELD(Dot, position, NR_KIND_VEC2), .tolerance = 0.2};
    const Dot start = {{100, 100}};
    nr_schema schema, no_schema = {0};
    nr_predictor_config config;
    nr_predictor predictor;
    MUST(nr_schema_create("dot", sizeof(Dot), &field, 1, &schema));
    MUST(nr_predictor_config_init(&config, sizeof config));
    config.tick_rate = 1000;
    config.ease_s = 0;
    MUST(nr_predictor_create(schema, no_schema, sizeof(float[2]), &config, &predictor));
    MUST(nr_predictor_reset(predictor, 0, &start, sizeof start));
    MUST(nr_schema_destroy(schema));
    return predictor;
}

static float cell(Csv *csv, const char *column) { return (float)csv_number(csv, csv_column(csv, column)); }

static int64_t milliseconds(Csv *csv, const char *column) {
    return (int64_t)csv_whole(csv, csv_column(csv, column), 0, 1e12);
}

int main(int argc, char **argv) {
    int check = 0;
    const char *path;
    const Flag flags[] = {{"check", "fail unless the original is reproduced, with no more replays", .on = &check}, {0}};
    flags_parse(argc, argv, "dots_reference [--check] DOTS.csv", flags, &path, 1);

    const nr_predictor predictor = create_predictor();
    double worst = 0;
    int replays = 0, original_replays = 0;
    Csv csv;
    csv_open(&csv, path, "now_ms");
    while (csv_next(&csv)) {
        const int64_t now_ms = milliseconds(&csv, "now_ms");
        const float velocity[2] = {cell(&csv, "vx"), cell(&csv, "vy")};
        MUST(nr_predictor_predict(predictor, now_ms, velocity, sizeof velocity, step, NULL));
        if (*csv_text(&csv, csv_column(&csv, "server_ms"))) {
            const Dot server = {{cell(&csv, "server_x"), cell(&csv, "server_y")}};
            const int64_t server_ms = milliseconds(&csv, "server_ms");
            uint32_t corrected;
            MUST(nr_predictor_reconcile(predictor, server_ms, &server, sizeof server, 0, step, NULL, &corrected));
            replays += (int)corrected;
        }
        original_replays += cell(&csv, "replayed") > 0;
        Dot drawn;
        MUST(nr_predictor_sample(predictor, (double)now_ms / 1000, 1, &drawn, sizeof drawn));
        worst = fmax(worst, fmax(fabs(drawn.position[0] - cell(&csv, "x")), fabs(drawn.position[1] - cell(&csv, "y"))));
    }
    csv_close(&csv);

    printf("dots_deviation %.6f\noriginal_dots_replays %d\ndots_replays %d\n", worst, original_replays, replays);
    if (check && replays == 0) die("%s never corrects the prediction", path);
    if (check && worst > 0.01) die("the original's run is not reproduced within 0.01");
    if (check && replays > original_replays) die("there are more replays than in the original");
    return 0;
}
