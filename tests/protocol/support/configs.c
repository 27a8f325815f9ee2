#include "configs.h"

enum { BYTES_PER_SECOND = 64000 };

/* The recorded link has no queue, and a replay's acknowledgements are of other packets, so neither can steer a budget. */
static uint32_t has_fixed_budget(void) { return recording.revision >= 2; }

nr_server_config usual_server_config(void) {
    nr_server_config config;
    OK(nr_server_config_init(&config, sizeof config));
    config.fixed_budget = has_fixed_budget();
    config.bytes_per_second = BYTES_PER_SECOND;
    config.compact_snapshots = (uint32_t)recording.is_compact;
    if (recording.is_waiting) config.missing_input = NR_MISSING_WAIT;
    return config;
}

nr_client_config usual_client_config(void) {
    nr_client_config config;
    OK(nr_client_config_init(&config, sizeof config));
    config.fixed_budget = has_fixed_budget();
    config.bytes_per_second = BYTES_PER_SECOND;
    config.send_rate = recording.is_being_written ? 60 / FRAMES_PER_UPLINK : 60;
    return config;
}
