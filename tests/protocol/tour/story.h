/* What happens in the tour, and when. Ticks and frames keep step until the time scale first changes. */
#ifndef STORY_H
#define STORY_H

#include "game.h"

/* The entities, by their ids. The client has authority over the probe. */
enum {
    NOBODY,
    PROBE,
    PAWN,
    RIVALS_PAWN,
    COMET,
    CART,
    RIDER,
    TOWER,
    SPY,
    POUCH,
    HOARD,
    SPARK,
    EMBER,
    MAYFLY,
    MOTH,
    BARREL,
    FLARE,
    FIRST_ROCKET,
    SECOND_ROCKET,
    THIRD_ROCKET,
    DUD,
    NEWCOMER,
    LATECOMER,
    TOUR_ENTITIES
};

/* The frames at which the link changes. Outside these stretches every datagram arrives, and in order. */
enum { LOSSY_FROM = 120, LOSSY_UNTIL = 200 };
/* The server's packets are held up, and so come late for the drawing. */
enum { STALL_FROM = 204, STALL_UNTIL = 222 };
/* Packets overtake each other. */
enum { SHUFFLE_FROM = 228, SHUFFLE_UNTIL = 246 };
/* The client's packets are lost for so long that it gives up some inputs, and sends the totals of its sums. */
enum { OUTAGE_FROM = 252, OUTAGE_UNTIL = 304 };
/* The first packet of each snapshot is lost, so that a spawn overtakes the messages before it. */
enum { FIRSTS_LOST_FROM = 500, FIRSTS_LOST_UNTIL = 518 };
/* The rival falls silent, so that the server has no inputs of its to forward, and is then dropped. */
enum { RIVAL_SILENT_FRAME = 318, RIVAL_GONE_FRAME = 332 };
enum { GOODBYE_FRAME = 545 };

enum { TEAM = 3, BEAT_FRAMES = 4, SHOTS = 5 };
enum { PROBE_JUMP_TICK = 90, JUMP_HEIGHT = 100 };

typedef enum {
    SPAWN,
    UPDATE,
    DESPAWN,
    HIDE,
    SHOW,
    TELEPORT,
    JOIN_TEAM,
    SPECTATE,
    LEVEL,
    SAY,
    SAY_AND_CANCEL,
    /* The tick's later lines come between it and the next. */
    END_TICK
} Action;

typedef struct {
    /* A tick for the server, and a frame for the client. */
    int time;
    Action action;
    /* An entity, or a level. A message may be to NOBODY. */
    uint32_t subject;
    uint32_t channel, delivery, length;
} Line;

typedef struct {
    const Line *lines;
    int count;
    uint32_t goodbye_code;
    const char *goodbye_text;
} Story;

/* By sender. */
extern const Story stories[2];

/* The client's step spawns a rocket, and the server makes it as this entity, or as NOBODY refuses it. */
typedef struct {
    int tick;
    uint32_t entity;
} Launch;

enum { LAUNCHES = 6 };
extern const Launch launches[LAUNCHES];

enum { NEVER = 1 << 30 };
/* The index of the server's line that does this, or -1. */
int line_of(Action action, uint32_t subject);
/* The tick of that line, or NEVER. */
int tick_of(Action action, uint32_t subject);
/* The tick at which an entity despawns or goes with its level, or NEVER. */
int last_tick_of(uint32_t entity);
int is_between_ticks(int index);
double time_scale_at(int frame);

/* A line's message has its index for a number, unless it is as long as a Notice, and so is one. */
uint32_t message_type_of(int sender, int index);
/* Gives a line's bytes, which last until the next call. `probe` is this end's reference to it. */
const void *message_of(int sender, int index, uint64_t probe);
/* Finds the line that an event's message is of, and checks the message. */
int expect_message(int sender, const nr_event *event, const void *bytes, uint64_t probe);
void expect_goodbye(int sender, const nr_event *event, const void *bytes);

#endif
