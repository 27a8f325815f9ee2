/* Checks a replayed client's events against the story. */
#ifndef CLIENT_EVENTS_H
#define CLIENT_EVENTS_H

#include "play.h"

typedef struct {
    int count, connects, goodbyes;
    /* The place of each line's event among all, from 1, or 0 if it has had none. */
    int places[80];
    /* The provisional id of each rocket, and the verdicts that it has had. */
    uint32_t launched[LAUNCHES];
    int verdicts[LAUNCHES];
    int cleared;
} ClientEvents;

void take_client_events(nr_client client, ClientEvents *events);
void expect_the_whole_story(const ClientEvents *events);
/* Compares two states. Of their references, it asks only that the same ones be null. */
void expect_thing(Thing thing, Thing expected);

#endif
