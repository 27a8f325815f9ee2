/* The settings that every game starts from, when it is recorded and when it is replayed. */
#ifndef CONFIGS_H
#define CONFIGS_H

#include "recording.h"

/* A client of revision 2 was recorded with a packet in every other frame, which keeps the files small. */
enum { FRAMES_PER_UPLINK = 2 };

nr_server_config usual_server_config(void);
nr_client_config usual_client_config(void);

#endif
