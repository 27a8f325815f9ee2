/*
 * Senders are free to improve, with one exception. While all of the narrow game's news fits one packet of revision 1, a
 * server has nothing to choose, and must write the recorded records bit for bit.
 */
#ifndef SAME_RECORDS_H
#define SAME_RECORDS_H

#include "../support/recording.h"

/* Compares a data packet with the recorded one of its number, unless that was lost. */
void expect_the_recorded_records(const Datagram *written);
/* The packets that have been compared. */
int same_records_count(void);

#endif
