#include "flags.h"

#include "must.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_usage(FILE *out, const char *usage, const Flag *flags) {
    fprintf(out, "usage: %s\n", usage);
    for (const Flag *flag = flags; flag->name; flag++) {
        fprintf(out, "  --%-16s %s", flag->name, flag->help);
        if (flag->number) fprintf(out, " [%g]", *flag->number);
        if (flag->on) fprintf(out, " [%s]", *flag->on ? "on" : "off");
        if (flag->text && *flag->text) fprintf(out, " [%s]", *flag->text);
        fputc('\n', out);
    }
}

static const Flag *find_flag(const Flag *flags, const char *name) {
    size_t length = strcspn(name, "=");
    for (const Flag *flag = flags; flag->name; flag++) {
        if (strlen(flag->name) == length && !strncmp(flag->name, name, length)) return flag;
    }
    return NULL;
}

static int is_on_or_off(const char *value) { return value && (!strcmp(value, "on") || !strcmp(value, "off")); }

static void set_flag(const Flag *flag, const char *value) {
    if (!value) die("--%s needs a value", flag->name);
    if (flag->text) *flag->text = value;
    if (flag->on) {
        if (!is_on_or_off(value)) die("--%s is '%s'; it must be on or off", flag->name, value);
        *flag->on = !strcmp(value, "on");
    }
    if (flag->number) {
        char *end;
        *flag->number = strtod(value, &end);
        if (end == value || *end || !(*flag->number >= flag->min && *flag->number <= flag->max)) {
            die("--%s is '%s'; it must be a number from %g to %g", flag->name, value, flag->min, flag->max);
        }
    }
}

void flags_parse(int argc, char **argv, const char *usage, const Flag *flags, const char **files, int file_count) {
    int given = 0;
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i], *equals = strchr(argument, '=');
        if (!strcmp(argument, "--help") || !strcmp(argument, "-h")) {
            print_usage(stdout, usage, flags);
            exit(0);
        }
        if (strncmp(argument, "--", 2)) {
            if (given < file_count) files[given] = argument;
            given++;
            continue;
        }
        const Flag *flag = find_flag(flags, argument + 2);
        const Flag *negated = equals || strncmp(argument, "--no-", 5) ? NULL : find_flag(flags, argument + 5);
        if (flag && equals) {
            set_flag(flag, equals + 1);
        } else if (flag) {
            set_flag(flag, flag->on && !is_on_or_off(argv[i + 1]) ? "on" : argv[++i]);
        } else if (negated && negated->on) {
            set_flag(negated, "off");
        } else {
            print_usage(stderr, usage, flags);
            die("there is no flag %s", argument);
        }
    }
    if (given != file_count) {
        print_usage(stderr, usage, flags);
        die("expected %d arguments besides the flags, and got %d", file_count, given);
    }
}

nr_link_config named_link(const char *name, uint64_t seed) {
    static const struct {
        const char *name;
        double delay_s, jitter_s, loss;
    } links[] = {{"perfect", 0, 0, 0}, {"typical", 0.04, 0.02, 0.1}, {"poor", 0.08, 0.04, 0.2}};
    nr_link_config config;
    MUST(nr_link_config_init(&config, sizeof config));
    config.seed = seed;
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        if (strcmp(name, links[i].name)) continue;
        config.delay_s = links[i].delay_s;
        config.jitter_s = links[i].jitter_s;
        config.loss = links[i].loss;
        return config;
    }
    die("there is no link '%s'; choose %s", name, LINK_NAMES);
    return config;
}
