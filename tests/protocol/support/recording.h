/*
 * The file that is being written or replayed.
 *
 * It has a line of "up FRAME HEX" or "down FRAME HEX" for each datagram, as it arrived. Any other line is a note: a word
 * and some numbers. The notes "narrow 1", "tour 1" and "compact 1" name the game and the coder, and "waiting 1" says
 * that the server waits for inputs. Each game has more, for what its ends chose, such as the sample that became a tick's input.
 */
#ifndef RECORDING_H
#define RECORDING_H

#include "datagram.h"

enum { MOST_DATAGRAMS = 2000, NOTE_NUMBERS = 4 };
/* The number of the client that is recorded, and the frames that a datagram usually takes. */
enum { CLIENT = 5, ONE_WAY_FRAMES = 3 };

typedef struct {
    int is_being_written, is_narrow, is_tour, is_compact, is_waiting;
    uint32_t revision;
    /* By sender. */
    Datagram datagrams[2][MOST_DATAGRAMS];
    size_t counts[2];
} Recording;

extern Recording recording;

/* There are 60 frames a second. */
double frame_time(int frame);

/* `name` has the words for the game and the coder, such as "narrow-compact". */
void recording_create(const char *path, const char *name);
void recording_write(int sender, const Datagram *datagram);
void recording_note(const char *word, const int *numbers, size_t count);
void recording_close(void);

void recording_read(const char *path);
/* The numbers after `key` in the note that starts with this word and key, or null if there is none. */
const int *find_note(const char *word, int64_t key);
/* The session that the recorded client was welcomed to. */
uint32_t recorded_session(void);

#endif
