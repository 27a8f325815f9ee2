/* Plays the kept recordings of one version: `play FOLDER`. Every release must get from them what was recorded. */
#include "game.h"

static const char *folder;
static nr_manifest manifest;
static Tape tape;

static void play(const char *name, const nr_client_config *config) {
    static uint8_t bytes[1 << 20];
    char path[1024];
    snprintf(path, sizeof path, "%s/%s.nrr", folder, name);
    FILE *file = fopen(path, "rb");
    CHECK(file);
    show_stop();
    tape_free(&tape);
    tape_append(&tape, bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);
    show_start(&tape, manifest, config);
    CHECK(show.info.unread_bytes == 0 && show.info.players == 1 && show.info.tick_rate == 60);
}

static nr_client_stats stats(void) {
    nr_client_stats stats;
    OK(nr_client_get_stats(VIEWER, &stats, sizeof stats));
    return stats;
}

/* Each state that the viewer holds is that of its tick, with the secrets that it should have. */
static int check_states(uint32_t has_secrets_of, int is_everything) {
    int count = 0;
    for (uint32_t id = OWNED; id <= ENTITIES; id++) {
        nr_replica_info info;
        Body held;
        memset(&held, 0, sizeof held);
        if (!MORE(nr_client_get_replica_info(VIEWER, id, &info, sizeof info))) continue;
        OK(nr_client_get_confirmed(VIEWER, id, &held, sizeof held));
        Body expected = game_body(id, info.tick);
        if (!is_everything && id != has_secrets_of) expected.ammo[1] = 0, expected.plan = 0;
        CHECK_EQ((uint32_t)held.parent, id == RIDER ? WALKER : 0);
        CHECK_EQ((uint32_t)held.target, id == WALKER ? OWNED : 0);
        held.parent = held.target = 0;
        CHECK(!memcmp(&held, &expected, sizeof held));
        CHECK(is_everything || id != SHY || info.tick < HIDDEN_TICK || info.tick >= SHOWN_TICK);
        count++;
    }
    return count;
}

/* Gives how many messages there were of each type. */
static void check_events(int counts[PRIVATE_MESSAGE + 1]) {
    uint8_t bytes[MATCH_MTU];
    for (nr_event event; MORE(nr_client_next_event(VIEWER, &event, sizeof event, bytes, sizeof bytes));) {
        if (event.entity == RIDER) CHECK_EQ(event.tick, event.kind == NR_EVENT_SPAWNED ? BIRTH_TICK : DEATH_TICK);
        if (event.kind != NR_EVENT_MESSAGE) continue;
        Body news = game_body(WALKER, event.tick), got;
        counts[event.message_type]++;
        CHECK_EQ(event.has_entity && event.entity == WALKER, event.message_type == PRIVATE_MESSAGE && event.tick == ADDRESSED_TICK);
        if (event.message_type == PRIVATE_MESSAGE) CHECK(event.channel == 2 && !memcmp(bytes, &event.tick, sizeof event.tick));
        if (event.message_type == PRIVATE_MESSAGE) continue;
        memcpy(&got, bytes, sizeof got);
        CHECK(got.score == news.score && got.item_count == news.item_count && !strcmp(got.name, news.name));
    }
}

/* The player drew the others about 0.1 s behind the server, and itself ahead of them. */
static void check_view(void) {
    const nr_client_stats moments = stats();
    Body own, other;
    OK(nr_client_sample(VIEWER, 0, OWNED, &own, sizeof own));
    OK(nr_client_sample(VIEWER, 0, WALKER, &other, sizeof other));
    CHECK_NEAR(other.position[0], (moments.playback_moment - FIRST_TICK) / 4, 0.02);
    CHECK_NEAR(own.position[0], (moments.predicted_moment - FIRST_TICK) / 4, 0.02);
    CHECK_NEAR(moments.predicted_moment - moments.playback_moment, 10, 2);
}

static void play_through(uint32_t has_secrets_of, int news, int private_messages) {
    const int is_followed = show_stats().followed != NR_NO_CLIENT;
    int counts[PRIVATE_MESSAGE + 1] = {0}, states = 0;
    do {
        OK(tape_serve(&tape, show.recording));
        OK(nr_client_step_recording(VIEWER, 0));
        check_events(counts);
        states += check_states(has_secrets_of, !is_followed);
        if (is_followed && fabs(show_stats().position - 1170) < 100) check_view();
        OK(nr_client_step_recording(VIEWER, 1));
    } while (!show_stats().ended);
    check_events(counts);
    CHECK(states > 3.5 * (double)(show.info.last_tick - show.info.first_tick));
    CHECK_EQ(counts[BODY_MESSAGE], news);
    CHECK_EQ(counts[PRIVATE_MESSAGE], private_messages);
}

static void the_servers_recording_has_the_whole_match(void) {
    nr_client_config config = game_setup().client;
    nr_marker marker;
    play("server", NULL);
    CHECK(show.info.first_tick == FIRST_TICK && show.info.last_tick == LAST_TICK && show.info.chunks == 3);
    OK(nr_recording_get_marker(show.recording, 0, &marker, sizeof marker));
    CHECK(marker.tick == MARKED_TICK && marker.code == 7 && !strcmp(marker.text, "Zoë scores"));
    play_through(0, 7, 0);
    show_seek(1203);
    CHECK(check_states(0, 1) == ENTITIES && stats().confirmed_tick == 1203);
    config.loads_levels = 1;
    play("server", &config);
    show_settle();
    CHECK(show.heard[1].event.kind == NR_EVENT_LEVEL && show.heard[1].event.code == LEVEL);
}

static void the_servers_recording_has_the_players_view(void) {
    play("server", NULL);
    OK(nr_client_follow(VIEWER, 0));
    play_through(OWNED, 6, 6);
}

static void the_clients_recording_has_what_it_was_sent(void) {
    play("client", NULL);
    CHECK_EQ(show.info.recorded_by, NR_RECORDED_BY_CLIENT);
    play_through(OWNED, 6, 6);
}

static void the_clip_has_the_players_view_without_its_secrets(void) {
    play("clip", NULL);
    CHECK_EQ(show.info.recorded_by, NR_RECORDED_BY_CLIP);
    play_through(0, 5, 0);
}

int main(int argc, char **argv) {
    folder = argc > 1 ? argv[1] : ".";
    manifest = game_kept_manifest();
    RUN(the_servers_recording_has_the_whole_match);
    RUN(the_servers_recording_has_the_players_view);
    RUN(the_clients_recording_has_what_it_was_sent);
    RUN(the_clip_has_the_players_view_without_its_secrets);
    show_stop();
    tape_free(&tape);
    return finish("kept recordings");
}
