/* Choosing a server's coder by a benchmark's argument. */
#ifndef CODER_H
#define CODER_H

#include <netreckon.h>

/* The defaults, with the coder that is named: "fast" or "compact". */
nr_server_config config_with_coder(const char *name);

#endif
