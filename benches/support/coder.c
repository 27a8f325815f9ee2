#include "coder.h"

#include "support/must.h"

#include <string.h>

nr_server_config config_with_coder(const char *name) {
    nr_server_config config;
    MUST(nr_server_config_init(&config, sizeof config));
    config.compact_snapshots = strcmp(name, "compact") == 0;
    if (!config.compact_snapshots && strcmp(name, "fast") != 0) die("there is no coder '%s'", name);
    return config;
}
