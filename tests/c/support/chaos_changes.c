#include "chaos_changes.h"

#include "chaos_mail.h"
#include "chaos_story.h"

enum { HEALTH_FIELD = 1 };

/* A spawn event has no state and no mode, so those are known only from the first change on. */
typedef struct {
    uint32_t owner, mode;
    int has_health;
    int32_t health;
} Known;

static Known known[MAIL_CLIENTS][CHAOS_IDS];

void changes_reset(uint32_t client) {
    OK(nr_client_watch_lifecycle(game.match.seats[client].client, UNIT));
    OK(nr_client_watch_field(game.match.seats[client].client, UNIT, HEALTH_FIELD));
}

void changes_hear(uint32_t client, const nr_event *event, const uint8_t *bytes) {
    const int index = chaos_index(event->entity);
    Known *entity = &known[client][index];
    Unit states[2];
    CHECK_EQ(story_is_announced(client, index), event->kind != NR_EVENT_SPAWNED);
    CHECK(event->length <= sizeof states && (event->entity_type == UNIT || event->length == 0));
    memcpy(states, bytes, event->length);
    switch (event->kind) {
    case NR_EVENT_SPAWNED: *entity = (Known){.owner = event->client}; break;
    case NR_EVENT_DESPAWNED: CHECK(!entity->has_health || states[0].health == entity->health); break;
    case NR_EVENT_OWNER_CHANGED:
        CHECK(event->previous_owner == entity->owner && event->client != entity->owner);
        entity->owner = event->client;
        break;
    case NR_EVENT_MODE_CHANGED:
        CHECK((!entity->mode || event->previous_mode == entity->mode) && event->mode != event->previous_mode);
        entity->mode = event->mode;
        break;
    default:
        CHECK(event->field == HEALTH_FIELD && states[0].health != states[1].health);
        CHECK(!entity->has_health || states[0].health == entity->health);
        entity->has_health = 1, entity->health = states[1].health;
    }
}

void changes_check_settled(uint32_t client, int index, const nr_replica_info *info, const Unit *unit) {
    const Known *entity = &known[client][index];
    if (info->entity_type != UNIT) return;
    CHECK(entity->owner == info->owner && (!entity->mode || entity->mode == info->mode));
    CHECK(!entity->has_health || entity->health == unit->health);
}
