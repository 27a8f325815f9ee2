/* The samples' command lines. */
#ifndef FLAGS_H
#define FLAGS_H

#include <netreckon.h>

/* A flag is `--name VALUE` or `--name=VALUE`. Set one of `number`, `on` and `text`, to a variable that holds the
 * default. An `on` flag takes `on` or `off`, and also reads `--name` and `--no-name`. */
typedef struct {
    const char *name, *help;
    double *number, min, max;
    int *on;
    const char **text;
} Flag;

/* Reads the flags, which end at one with no name, and exactly `file_count` other arguments into `files`.
 * For --help or a mistake, it prints `usage` and the flags, and exits. */
void flags_parse(int argc, char **argv, const char *usage, const Flag *flags, const char **files, int file_count);

#define LINK_NAMES "perfect, typical (100 ms round trip, 10% loss) or poor (200 ms, 20%)"
/* One direction of a link from LINK_NAMES. */
nr_link_config named_link(const char *name, uint64_t seed);

#endif
