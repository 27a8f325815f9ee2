#include "chaos_recording.h"

#include "chaos_clips.h"
#include "chaos_story.h"
#include "tape.h"

RecordingCounts recording_counts;

static uint64_t seed;
static Tape of_server, of_client, clip;
/* A hash of the world at the end of each tick, from the first on. */
static uint64_t *truths;
static int64_t first_tick, tick_count;
static int is_recording;
/* The entities that the viewer's events have spawned and not despawned, and the life that each spawned as. */
static uint8_t announced[CHAOS_IDS];
static int announced_lives[CHAOS_IDS];
/* The short messages that client 0 took while it recorded, those of them that came in time, and those that the viewer has given. */
static uint64_t live_messages, prompt_messages, played_messages;
/* That of the viewer's events so far, in their order. */
static uint64_t events_hash;

static uint32_t below(uint32_t bound) { return random_bits(&seed) % bound; }

static uint64_t mix(uint64_t hash, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t mix_entity(uint64_t hash, uint32_t id, const nr_replica_info *info, const Unit *unit) {
    const uint32_t identity[] = {id, info->entity_type, info->owner};
    return mix(mix(hash, identity, sizeof identity), unit, sizeof *unit);
}

void recording_start(uint64_t first_seed) {
    recording_stop();
    seed = first_seed, live_messages = prompt_messages = 0;
    const nr_recorder_config config = recorder_config(below(2) ? 0.3 : 3);
    OK(nr_server_start_recording(SERVER, &config));
    OK(nr_server_keep_clips(SERVER, 6));
    clips_start();
    is_recording = 1;
}

void recording_note_tick(void) {
    uint64_t hash = 0;
    if (!is_recording) return;
    for (int index = 0; index < CHAOS_IDS; index++) {
        nr_replica_info info;
        if (nr_server_get_replica_info(SERVER, NR_NO_CLIENT, chaos_id(index), &info, sizeof info) != NR_OK) continue;
        const Unit unit = server_unit(chaos_id(index));
        hash = mix_entity(hash, chaos_id(index), &info, &unit);
    }
    if (tick_count == 0) first_tick = game.tick;
    if (tick_count % 1024 == 0) truths = realloc(truths, (size_t)(tick_count + 1024) * sizeof *truths);
    CHECK(truths && game.tick == first_tick + tick_count);
    truths[tick_count++] = hash;
    clips_note_sight();
}

static int is_short_message(const nr_event *event) { return event->kind == NR_EVENT_MESSAGE && event->length < 500; }

void recording_note_event(const nr_event *event) {
    nr_recorder_stats stats;
    OK(nr_client_get_recorder_stats(CLIENT, &stats, sizeof stats));
    if (!stats.recording || !is_short_message(event)) return;
    live_messages++;
    /* The first may be from before the recording's first tick. */
    prompt_messages += stats.bytes > 0 && client_stats().playback_moment - (double)event->tick < 30;
}

/* Takes the viewer's events, and checks that all that it draws has spawned, and is of the life that did. */
static void check_events(void) {
    for (int i = 0; i < show.heard_count; i++) {
        const nr_event *event = &show.heard[i].event;
        const uint32_t told[] = {event->kind, event->entity, event->message_type};
        events_hash = mix(events_hash, told, sizeof told);
        played_messages += is_short_message(event);
        const int is_life = event->kind == NR_EVENT_SPAWNED || event->kind == NR_EVENT_DESPAWNED;
        if (!is_life || event->entity_type > MARKER) continue;
        const int index = chaos_index(event->entity);
        Unit unit;
        CHECK_EQ(announced[index], event->kind == NR_EVENT_DESPAWNED);
        announced[index] = event->kind == NR_EVENT_SPAWNED;
        CHECK_EQ(event->length, sizeof unit);
        memcpy(&unit, show.heard[i].bytes, sizeof unit);
        if (announced[index]) announced_lives[index] = chaos_life_of(&unit);
    }
    show_forget();
    for (uint32_t type = UNIT; type <= MARKER; type++) {
        uint32_t ids[2 * CHAOS_IDS];
        Unit units[2 * CHAOS_IDS];
        size_t count;
        OK(nr_client_sample_all(VIEWER, type, ids, units, sizeof *units, COUNT(units), &count));
        for (size_t i = 0; i < count; i++) {
            CHECK(announced[chaos_index(ids[i])] && isfinite(units[i].position[0]));
            CHECK_EQ(chaos_life_of(&units[i]), announced_lives[chaos_index(ids[i])]);
        }
    }
}

static void begin_show(const Tape *tape) {
    show_start(tape, game.match.manifest, NULL);
    for (uint32_t type = UNIT; type <= MARKER; type++) OK(nr_client_watch_lifecycle(VIEWER, type));
    memset(announced, 0, sizeof announced);
    events_hash = 0;
    show_settle();
    check_events();
}

static void play_to_end(double ticks_a_step) {
    while (!show_stats().ended) {
        show_step(ticks_a_step);
        check_events();
    }
}

void recording_note_frame(void) {
    nr_recorder_stats stats;
    size_t length;
    if (!is_recording) return;
    clips_note_sight();
    tape_take_server(&of_server, SERVER);
    OK(nr_client_get_recorder_stats(CLIENT, &stats, sizeof stats));
    if (!stats.recording && below(100) == 0) {
        const nr_recorder_config config = recorder_config(1);
        OK(nr_client_start_recording(CLIENT, &config));
    }
    tape_take_client(&of_client, CLIENT);
    if (below(1000) > 0) return;
    const uint32_t player = below(game.match.seat_count);
    nr_clip_config config = clip_config();
    config.reveal = below(4), config.all_entities = below(4) == 0, config.ago_s = below(3);
    if (nr_server_write_clip(SERVER, player, &config, NULL, 0, &length) == NR_ERROR_NOT_FOUND) return;
    tape_cut_clip(&clip, player, &config);
    begin_show(&clip);
    play_to_end(2.5);
    if (!config.all_entities) clips_check_secrets(player);
    recording_counts.clips++;
}

/* The viewer is at a snapshot's tick. */
static void check_states(int64_t tick) {
    uint64_t hash = 0;
    check_events();
    for (int index = 0; index < CHAOS_IDS; index++) {
        const uint32_t id = chaos_id(index);
        Unit held = unit_at(0), drawn = held;
        nr_replica_info info;
        CHECK_STATUS(nr_client_get_replica_info(VIEWER, id, &info, sizeof info), announced[index] ? NR_OK : NR_EMPTY);
        if (!announced[index]) continue;
        OK(nr_client_get_confirmed(VIEWER, id, &held, sizeof held));
        OK(nr_client_sample(VIEWER, info.entity_type, id, &drawn, sizeof drawn));
        for (int axis = 0; axis < 3; axis++) CHECK_NEAR(drawn.position[axis], held.position[axis], 0);
        CHECK(drawn.health == held.health && drawn.secret == held.secret);
        hash = mix_entity(hash, id, &info, &held);
    }
    CHECK(hash == truths[tick - first_tick]);
    recording_counts.snapshots++;
}

/* The last snapshot has what the game changed after its last tick. */
static void check_every_snapshot(void) {
    int64_t *ticks = malloc((size_t)tick_count * sizeof *ticks);
    uint32_t count = 0;
    CHECK(ticks);
    begin_show(&of_server);
    CHECK_EQ(show.info.first_tick, first_tick);
    for (int64_t tick = first_tick; tick < show.info.last_tick; tick++) {
        if (show_stats().snapshot_tick == tick) check_states(ticks[count++] = tick);
        show_step(1);
    }
    CHECK(count > tick_count / 5);
    play_to_end(1);
    /* The events are the same if every step ends a rounding short of its tick. */
    const uint64_t by_whole_ticks = events_hash;
    begin_show(&of_server);
    show_step(1 - 5e-7);
    play_to_end(1);
    CHECK(events_hash == by_whole_ticks);
    for (uint32_t left = count, seeks = 0; left > 0 && seeks < (brief() ? 10u : 150u); seeks++) {
        const uint32_t chosen = below(left);
        show_seek((double)ticks[chosen]);
        check_states(ticks[chosen]);
        ticks[chosen] = ticks[--left];
        recording_counts.seeks++;
    }
    free(ticks);
}

void recording_check(void) {
    OK(nr_server_stop_recording(SERVER));
    OK(nr_client_stop_recording(CLIENT));
    tape_take_server(&of_server, SERVER);
    tape_take_client(&of_client, CLIENT);
    is_recording = 0;
    check_every_snapshot();
    show_seek((double)first_tick);
    show_follow(below(game.match.seat_count));
    play_to_end(3.3);
    played_messages = 0;
    begin_show(&of_client);
    play_to_end(3.3);
    CHECK(prompt_messages <= played_messages && played_messages <= live_messages);
    show_follow(NR_NO_CLIENT);
    show_seek((double)first_tick);
    play_to_end(20);
}

void recording_discard(void) {
    show_stop();
    tape_free(&of_server);
    tape_free(&of_client);
    tape_free(&clip);
    free(truths);
    truths = NULL, tick_count = 0;
}

void recording_stop(void) {
    recording_discard();
    is_recording = 0;
}
