#include "chaos_mail.h"

#include "chaos_story.h"
#include "pattern.h"

/* A reliable message's type is its number in its channel. An unreliable one's is its number after `UNRELIABLE`. */
#define UNRELIABLE 0x80000000u
enum { KEPT = 1024 };

typedef struct {
    uint32_t length, channel, deed;
    int is_awaited;
} Sent;

typedef struct {
    Sent kept[KEPT];
    /* `held_until` is one more than the number of the last large or caught-up message. */
    uint32_t sent, heard, held_until;
} Tally;

static struct {
    Tally reliable[2][NR_CHANNEL_COUNT], unreliable[2];
    /* One more than the number of the last unreliable message that the server got on each channel. */
    uint32_t next_unreliable[NR_CHANNEL_COUNT];
} mail[MAIL_CLIENTS];

void mail_reset(uint32_t client) { memset(&mail[client], 0, sizeof *mail); }

int mail_is_held_up(uint32_t client, uint32_t channel) {
    const Tally *tally = &mail[client].reliable[DOWN][channel];
    return tally->heard < tally->held_until;
}

static void send(uint32_t client, Way way, uint32_t channel, uint32_t delivery, uint32_t length) {
    const int is_reliable = delivery != NR_DELIVERY_UNRELIABLE;
    Tally *tally = is_reliable ? &mail[client].reliable[way][channel] : &mail[client].unreliable[way];
    const uint32_t type = tally->sent | (is_reliable ? 0 : UNRELIABLE);
    CHECK(!is_reliable || tally->sent - tally->heard < KEPT);
    if (length >= MATCH_MTU || delivery == NR_DELIVERY_CAUGHT_UP) tally->held_until = tally->sent + 1;
    const uint32_t deed = is_reliable && way == DOWN ? story_note_message(channel, delivery, mail_is_held_up(client, channel)) : 0;
    tally->kept[tally->sent++ % KEPT] = (Sent){length, channel, deed, 1};
    uint8_t *bytes = pattern_create(type, length);
    const int32_t status = way == UP ? nr_client_send_on_channel(game.match.seats[client].client, channel, type, delivery, bytes, length)
                                     : nr_server_send_on_channel(SERVER, client, channel, type, delivery, bytes, length);
    free(bytes);
    OK(status);
}

void mail_send_small(uint64_t *seed, uint32_t client, Way way) {
    const uint32_t channel = random_bits(seed) % NR_CHANNEL_COUNT, longest = random_bits(seed) % 8 ? 24 : 600;
    const uint32_t delivery = random_bits(seed) % 3 ? NR_DELIVERY_RELIABLE : NR_DELIVERY_UNRELIABLE;
    send(client, way, channel, delivery, random_bits(seed) % longest);
}

void mail_send_large(uint64_t *seed, uint32_t client, Way way, uint32_t channel) {
    send(client, way, channel, NR_DELIVERY_RELIABLE, MAIL_LONGEST - random_bits(seed) % (MAIL_LONGEST - MATCH_MTU));
}

void mail_send_caught_up(uint32_t client, uint32_t channel) { send(client, DOWN, channel, NR_DELIVERY_CAUGHT_UP, 8); }

void mail_cancel(uint32_t client, Way way, uint32_t channel) {
    const nr_client handle = game.match.seats[client].client;
    nr_transfer transfer;
    if (!MORE(way == UP ? nr_client_get_transfer(handle, channel, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer)
                        : nr_server_get_transfer(SERVER, client, channel, NR_DIRECTION_OUTGOING, &transfer, sizeof transfer))) return;
    Sent *sent = &mail[client].reliable[way][channel].kept[transfer.message_type % KEPT];
    CHECK(transfer.length == sent->length && transfer.delivered_bytes <= transfer.length);
    const int32_t status = way == UP ? nr_client_cancel_transfer(handle, channel, transfer.message_type)
                                     : nr_server_cancel_transfer(SERVER, client, channel, transfer.message_type);
    CHECK(status == NR_OK || status == NR_LATE);
    if (status == NR_OK) sent->is_awaited = 0;
}

void mail_hear(uint32_t client, Way way, const nr_event *event, const uint8_t *bytes) {
    const uint32_t number = event->message_type & ~UNRELIABLE;
    const int is_reliable = number == event->message_type;
    Tally *tally = is_reliable ? &mail[client].reliable[way][event->channel] : &mail[client].unreliable[way];
    Sent *sent = &tally->kept[number % KEPT];
    CHECK(number < tally->sent && tally->sent - number <= KEPT);
    if (is_reliable) CHECK_EQ(number, tally->heard++);
    /* The packets of one snapshot may come in any order, so only the way up is strict. */
    if (!is_reliable && way == UP) {
        CHECK(number >= mail[client].next_unreliable[event->channel]);
        mail[client].next_unreliable[event->channel] = number + 1;
    }
    CHECK_EQ(event->kind, sent->is_awaited ? NR_EVENT_MESSAGE : NR_EVENT_MESSAGE_CANCELLED);
    CHECK_EQ(event->length, sent->is_awaited ? sent->length : 0);
    CHECK_EQ(event->channel, sent->channel);
    CHECK(pattern_matches(event->message_type, bytes, event->length));
    if (sent->deed && sent->is_awaited) story_hear_message(client, sent->deed);
    sent->is_awaited = 0;
}

int mail_is_delivered(uint32_t client) {
    EACH_WAY(way) {
        for (const Tally *tally = mail[client].reliable[way]; tally < mail[client].reliable[way] + NR_CHANNEL_COUNT; tally++) {
            if (tally->heard != tally->sent) return 0;
        }
    }
    return 1;
}
