#include "story.h"

enum { RELIABLE = NR_DELIVERY_RELIABLE, UNRELIABLE = NR_DELIVERY_UNRELIABLE, CAUGHT_UP = NR_DELIVERY_CAUGHT_UP };
/* A large message has a second chunk. */
enum { LARGE = 4200, NOTICE = sizeof(Notice) };

#define DOES(tick, what, whom) {.time = tick, .action = what, .subject = whom}

static const Line servers_lines[] = {
    DOES(0, LEVEL, 7),
    /* The probe is alone at first, so that any server gives it the slot and the generation that the client names. */
    DOES(0, SPAWN, PROBE),
    DOES(49, SPAWN, PAWN),
    DOES(49, SPAWN, RIVALS_PAWN),
    DOES(49, SPAWN, COMET),
    DOES(52, SPAWN, CART),
    DOES(52, SPAWN, TOWER),
    DOES(52, SPAWN, SPY),
    DOES(55, SPAWN, RIDER),
    DOES(56, SPAWN, POUCH),
    DOES(57, SPAWN, BARREL),
    DOES(57, SPAWN, MOTH),
    DOES(58, SPAWN, FLARE),

    /* Messages of four channels, and lives that no snapshot sees, take turns within a tick. */
    {70, SAY, NOBODY, 3, RELIABLE, 5},
    DOES(70, SPAWN, EMBER),
    {70, SAY, NOBODY, 1, RELIABLE, 0},
    {70, SAY, NOBODY, 2, UNRELIABLE, 9},
    DOES(70, SPAWN, SPARK),
    {70, SAY, SPARK, 0, RELIABLE, 3},
    DOES(70, DESPAWN, SPARK),
    {70, SAY, EMBER, 2, UNRELIABLE, 2},
    DOES(71, UPDATE, EMBER),
    DOES(71, DESPAWN, EMBER),
    {71, SAY, CART, 1, RELIABLE, 7},
    {74, SAY, CART, 3, UNRELIABLE, 4},
    {80, SAY, NOBODY, 2, RELIABLE, NOTICE},
    /* This one goes before the client can have acknowledged it. */
    DOES(82, SPAWN, MAYFLY),
    DOES(86, DESPAWN, MAYFLY),
    DOES(91, TELEPORT, CART),
    DOES(101, SPAWN, FIRST_ROCKET),
    DOES(101, SPAWN, SECOND_ROCKET),
    DOES(101, SPAWN, THIRD_ROCKET),
    /* The message is there long before the spawn, which waits for its parcel. */
    DOES(103, SPAWN, HOARD),
    {103, SAY, NOBODY, 0, RELIABLE, 1},
    /* This one goes so soon that it gets a second verdict. */
    DOES(113, SPAWN, DUD),
    DOES(115, DESPAWN, DUD),

    {125, SAY, NOBODY, 3, RELIABLE, LARGE},
    {125, SAY, NOBODY, 3, RELIABLE, 6},
    {130, SAY_AND_CANCEL, NOBODY, 2, RELIABLE, 3000},
    {131, SAY, NOBODY, 2, RELIABLE, 130},
    DOES(140, DESPAWN, FIRST_ROCKET),
    DOES(140, DESPAWN, SECOND_ROCKET),
    DOES(146, DESPAWN, THIRD_ROCKET),
    DOES(151, HIDE, SPY),
    DOES(163, JOIN_TEAM, TOWER),
    DOES(176, DESPAWN, MOTH),
    DOES(182, UPDATE, BARREL),
    DOES(182, DESPAWN, BARREL),
    {232, SAY, NOBODY, 1, RELIABLE, 11},
    /* In the outage the spy gets no baseline, so its last state goes whole. */
    DOES(260, SHOW, SPY),
    DOES(268, SPECTATE, RIVALS_PAWN),
    DOES(286, DESPAWN, SPY),
    DOES(321, END_TICK, NOBODY),
    {321, SAY, NOBODY, 1, RELIABLE, 4},
    DOES(321, DESPAWN, FLARE),
    {321, SAY, NOBODY, 3, RELIABLE, 2},
    /* This is in slow motion, between two snapshots. */
    {343, SAY, NOBODY, 0, RELIABLE, 8},

    {395, SAY, NOBODY, 1, RELIABLE, 2},
    DOES(395, LEVEL, 3000000000u),
    {395, SAY, NOBODY, 2, RELIABLE, 3},
    DOES(395, SPAWN, NEWCOMER),
    {395, SAY, NOBODY, 0, CAUGHT_UP, 4},
    {465, SAY, NOBODY, 1, RELIABLE, 250},
    {465, SAY, NOBODY, 1, RELIABLE, 200},
    DOES(465, SPAWN, LATECOMER),
};

static const Line clients_lines[] = {
    {60, SAY, NOBODY, 0, RELIABLE, 12},
    {66, SAY, NOBODY, 1, UNRELIABLE, 5},
    {72, SAY, NOBODY, 2, RELIABLE, NOTICE},
    {78, SAY, NOBODY, 3, UNRELIABLE, 0},
    {140, SAY, NOBODY, 1, RELIABLE, LARGE},
    {141, SAY, NOBODY, 1, RELIABLE, 3},
    {150, SAY_AND_CANCEL, NOBODY, 3, RELIABLE, 2000},
    {151, SAY, NOBODY, 3, RELIABLE, 140},
    {232, SAY, NOBODY, 2, RELIABLE, 7},
    /* This is in the pause. */
    {385, SAY, NOBODY, 0, RELIABLE, 1},
};

const Story stories[2] = {
    [FROM_CLIENT] = {clients_lines, COUNT(clients_lines), 0x01020304, "\xc3\x80 bient\xc3\xb4t"},
    [FROM_SERVER] = {servers_lines, COUNT(servers_lines), 4000000001u, "The match is over."},
};

/* The first is a tick early, and the fifth is one too many. */
const Launch launches[LAUNCHES] = {
    {100, NOBODY}, {101, FIRST_ROCKET}, {101, SECOND_ROCKET}, {101, THIRD_ROCKET}, {101, NOBODY}, {113, DUD},
};

int line_of(Action action, uint32_t subject) {
    for (int index = 0; index < (int)COUNT(servers_lines); index++) {
        if (servers_lines[index].action == action && servers_lines[index].subject == subject) return index;
    }
    return -1;
}

int tick_of(Action action, uint32_t subject) {
    const int index = line_of(action, subject);
    return index < 0 ? NEVER : servers_lines[index].time;
}

int last_tick_of(uint32_t entity) {
    const int born = tick_of(SPAWN, entity);
    for (const Line *line = servers_lines; line < servers_lines + COUNT(servers_lines); line++) {
        if (line->action == DESPAWN && line->subject == entity) return line->time;
        if (line->action == LEVEL && line->time > born) return line->time;
    }
    return NEVER;
}

int is_between_ticks(int index) {
    for (int earlier = 0; earlier < index; earlier++) {
        if (servers_lines[earlier].action == END_TICK && servers_lines[earlier].time == servers_lines[index].time) return 1;
    }
    return 0;
}

double time_scale_at(int frame) {
    if (frame < 340 || frame >= 412) return 1;
    if (frame < 370) return 0.125;
    return frame < 400 ? 0 : 2.5;
}

uint32_t message_type_of(int sender, int index) {
    return stories[sender].lines[index].length == NOTICE ? NOTICE_TYPE : (uint32_t)index;
}

const void *message_of(int sender, int index, uint64_t probe) {
    static uint8_t bytes[LARGE];
    const Notice notice = {probe, sender == FROM_SERVER ? -12.25f : 7.5f, "d\xc3\xa9j\xc3\xa0 vu"};
    for (int i = 0; i < LARGE; i++) bytes[i] = (uint8_t)(index + sender + i + i / 251);
    if (message_type_of(sender, index) == NOTICE_TYPE) memcpy(bytes, &notice, sizeof notice);
    return bytes;
}

int expect_message(int sender, const nr_event *event, const void *bytes, uint64_t probe) {
    int index = 0;
    while (index < stories[sender].count && message_type_of(sender, index) != event->message_type) index++;
    CHECK(index < stories[sender].count);
    const Line *line = &stories[sender].lines[index];
    CHECK_EQ(line->action, event->kind == NR_EVENT_MESSAGE ? SAY : SAY_AND_CANCEL);
    CHECK_EQ(event->channel, line->channel);
    CHECK_EQ(event->has_entity, line->subject != NOBODY);
    CHECK_EQ(event->entity, line->subject);
    if (line->action == SAY) {
        CHECK_EQ(event->length, line->length);
        CHECK(memcmp(bytes, message_of(sender, index, probe), line->length) == 0);
    }
    return index;
}

void expect_goodbye(int sender, const nr_event *event, const void *bytes) {
    CHECK_EQ(event->reason, NR_REASON_CLOSED);
    CHECK_EQ(event->code, stories[sender].goodbye_code);
    CHECK(strcmp(bytes, stories[sender].goodbye_text) == 0);
}
