/*
 * Checks what a replayed end of revision 2 says about the packets that it was given. When it answers is its own choice,
 * but each answer must be true. This holds the parts whose effect on their receiver no call shows.
 */
#ifndef ANSWERS_H
#define ANSWERS_H

#include "preamble.h"

/* `sender` is that of the recorded packets. */
void answers_begin(int sender);
/* A recorded packet has been given to the end. */
void answers_note_arrival(const Preamble *packet, int frame);
/* A client has drawn this frame at this moment of PLAYBACK or of RECKONING. */
void answers_note_moment(int frame, int kind, double moment);
void answers_check(const Preamble *answer, int frame);
void answers_end(void);

#endif
