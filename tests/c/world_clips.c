/* Kill cams: how a clip gets to a client, and what it reveals. */
#include "support/post.h"
#include "support/tape.h"

enum { VICTIM, KILLER, CLIP = 40, HIDDEN = 9 };

static Tape clip;

/* Each player has a Unit with its own id, and a secret of 100 more. */
static void begin_match(const Setup *setup) {
    show_stop();
    game_start(setup, 2);
    OK(nr_server_keep_clips(SERVER, 5));
    for (uint32_t client = VICTIM; client <= KILLER; client++) {
        Unit unit = unit_at((float)client);
        unit.secret = 100 + (int32_t)client;
        spawn(client, client, unit);
    }
    game_run(1);
}

static void play(nr_manifest manifest) {
    show_start(&clip, manifest, NULL);
    show_settle();
}

static void cut_and_play(const nr_clip_config *config) {
    tape_cut_clip(&clip, KILLER, config);
    play(game.match.manifest);
}

static int32_t secret_of(uint32_t id) {
    Unit unit = unit_at(0);
    OK(nr_client_sample(VIEWER, UNIT, id, &unit, sizeof unit));
    return unit.secret;
}

/* Runs the match until the victim has the clip. */
static void receive_clip(void) {
    static uint8_t bytes[1 << 16];
    tape_free(&clip);
    for (int frame = 0; clip.length == 0; frame++) {
        CHECK(frame < 120);
        game.frame++;
        game_server_frame();
        game_client_steps(&game.match.seats[VICTIM]);
        game_client_frame(&game.match.seats[KILLER]);
        for (nr_event event; MORE(nr_client_next_event(CLIENT, &event, sizeof event, bytes, sizeof bytes));) {
            if (event.kind == NR_EVENT_MESSAGE && event.message_type == CLIP) tape_append(&clip, bytes, event.length);
        }
    }
}

static void send_and_play(const nr_clip_config *config) {
    OK(nr_server_send_clip(SERVER, VICTIM, KILLER, 1, CLIP, config));
    receive_clip();
    play(game.match.manifest);
}

static void a_clip_comes_as_a_large_message_while_the_match_goes_on(void) {
    const Setup setup = post_setup(1 << 16);
    nr_recorder_stats stats;
    begin_match(&setup);
    OK(nr_server_start_recording(SERVER, NULL));
    game.on_tick = walk_unit;
    game_run(8);
    const int64_t killed_at = game.tick;
    OK(nr_server_send_clip(SERVER, VICTIM, KILLER, 2, CLIP, NULL));
    receive_clip();
    CHECK(clip.length > LONGEST_SMALL && game.tick > killed_at);
    CHECK_NEAR(drawn_x(1), client_stats().playback_moment / 10, 0.03);
    OK(nr_server_get_recorder_stats(SERVER, &stats, sizeof stats));
    CHECK_EQ(stats.dropped_messages, 0);

    /* The client keeps the recording, so the game need not. */
    show_stop();
    OK(nr_recording_load(clip.bytes, clip.length, NULL, &show.recording));
    OK(nr_recording_get_info(show.recording, &show.info, sizeof show.info));
    OK(nr_client_play(game.match.manifest, show.recording, NULL, &show.client));
    OK(nr_recording_destroy(show.recording));
    show.recording.id = 0;
    CHECK(show.info.last_tick > killed_at - 3 && show.info.first_tick == show.info.last_tick - 240);
    for (int frame = 0; frame <= 241; frame++) OK(nr_client_advance(VIEWER, frame / 60.0, NULL, 0));
    CHECK(show_stats().ended && show_stats().followed == KILLER);
    CHECK_NEAR(show_x(1), (double)show.info.last_tick / 10, 0.2);
}

static void fire_brief_bullets(void) {
    spawn(100 + (uint32_t)game.tick, NR_NO_CLIENT, unit_at(3));
    (void)nr_server_despawn(SERVER, 95 + (uint32_t)game.tick);
}

/* A loaded clip is sought to its start before the game can watch anything. */
static void its_first_events_have_what_is_watched(void) {
    const Setup setup = game_setup();
    begin_match(&setup);
    game.on_tick = fire_brief_bullets;
    game_run(6);
    tape_cut_clip(&clip, KILLER, NULL);
    OK(nr_recording_load(clip.bytes, clip.length, NULL, &show.recording));
    OK(nr_client_play(game.match.manifest, show.recording, NULL, &show.client));
    OK(nr_client_watch_lifecycle(VIEWER, UNIT));
    show_forget();
    show_step(10);
    CHECK(show_count(NR_EVENT_DESPAWNED) >= 9);
    for (int i = 1; i < show.heard_count; i++) CHECK_EQ(show.heard[i].event.length, sizeof(Unit));
}

/* The bytes are the proof: two matches that differ only in what is private give the same clip. */
static void what_is_private_leaves_no_trace(void) {
    const Setup setup = game_setup();
    Tape first = {0};
    for (int round = 0; round < 2; round++) {
        begin_match(&setup);
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
        game_run(0.5);
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
        set_unit(HIDDEN, unit_at(round ? 30 : -30));
        for (int change = 0; change < 5 * round; change++) OK(nr_server_teleport(SERVER, HIDDEN, &(Unit){.rotation = {0, 0, 0, 1}}, sizeof(Unit)));
        for (int second = 0; second < 2; second++) {
            for (uint32_t id = VICTIM; id <= KILLER; id++) {
                Unit unit = server_unit(id);
                unit.secret += round * 1000;
                set_unit(id, unit);
                OK(nr_server_send_message(SERVER, id, 1, NR_DELIVERY_RELIABLE, &round, sizeof round));
            }
            OK(nr_server_send_to_entity(SERVER, HIDDEN, 0, 1, NR_DELIVERY_RELIABLE, &round, sizeof round));
            game_run(0.5);
        }
        tape_cut_clip(round ? &clip : &first, KILLER, NULL);
    }
    const int is_same = first.length == clip.length && !memcmp(first.bytes, clip.bytes, clip.length);
    tape_free(&first);
    CHECK(is_same);
    play(game.match.manifest);
    show_follow(NR_NO_CLIENT);
    show_step(80);
    CHECK(show_x(HIDDEN) == 5 && secret_of(KILLER) == 0);
    show_step(1000);
    CHECK(isnan(show_x(HIDDEN)) && show_count(NR_EVENT_MESSAGE) == 0);
}

static void an_entity_that_is_hidden_after_the_last_snapshot_is_not_in_the_next(void) {
    const Setup setup = game_setup();
    for (int phase = 0; phase < 3; phase++) {
        begin_match(&setup);
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
        game_run(1);
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
        set_unit(HIDDEN, unit_at(30));
        for (int tick = 0; tick <= phase; tick++) {
            game.frame++;
            while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {}
        }
        cut_and_play(NULL);
        show_follow(NR_NO_CLIENT);
        show_step(1000);
        CHECK(show_x(HIDDEN) == 5);
    }
}

/* The killer's snapshots are far apart, so a chunk of what is kept can end between the last with it and the first without. */
static void an_entity_stays_hidden_whenever_the_players_next_snapshot_comes(void) {
    const Setup setup = game_setup();
    for (int phase = 0; phase < 60; phase += 6) {
        begin_match(&setup);
        OK(nr_server_keep_clips(SERVER, 0));
        game_run(0.25);
        OK(nr_server_keep_clips(SERVER, 5));
        OK(nr_server_set_send_rate(SERVER, KILLER, 2));
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
        game_run(1 + phase / 60.0);
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
        set_unit(HIDDEN, unit_at(30));
        game_run(1);
        cut_and_play(NULL);
        show_follow(NR_NO_CLIENT);
        int seen = 0;
        for (; !show_stats().ended; show_step(1)) {
            CHECK(!(show_x(HIDDEN) > 5));
            seen += show_x(HIDDEN) == 5;
        }
        CHECK(seen > 0);
    }
}

/* The recording's snapshot may be before the killer's: by the stagger, or by what the game does after its last tick. */
static void an_entity_that_jumps_into_view_does_not_show_where_it_hid(void) {
    const Unit revealed = unit_at(5);
    Setup setup = game_setup();
    for (int round = 0; round < 6; round++) {
        setup.server.stagger_snapshots = round / 3;
        begin_match(&setup);
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(30));
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
        game_run(0.5 + round / 60.0);
        game.frame++;
        while (MORE(nr_server_next_tick(SERVER, game_now(), &game.tick))) {}
        OK(nr_server_teleport(SERVER, HIDDEN, &revealed, sizeof revealed));
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_ALWAYS));
        match_send(&game.match, game_now());
        const int64_t revealed_at = game.tick;
        game_run(0.5);
        cut_and_play(NULL);
        show_follow(NR_NO_CLIENT);
        for (; !show_stats().ended; show_step(1)) CHECK(show_x(HIDDEN) == 5 || (isnan(show_x(HIDDEN)) && show_stats().position < (double)revealed_at + 6));
    }
}

static void move_and_change_mode(void) {
    set_unit(HIDDEN, unit_at(6));
    OK(nr_server_set_mode(SERVER, KILLER, HIDDEN, NR_MODE_PREDICTED));
    game.on_tick = NULL;
}

/* The killer's snapshot tells of the mode before the recording's has the move, and the entity is then hidden. */
static void a_rest_is_not_drawn_out_to_a_change_of_mode(void) {
    Setup setup = game_setup();
    setup.server.stagger_snapshots = 1;
    for (int round = 0; round < 3; round++) {
        begin_match(&setup);
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
        game_run(0.5 + round / 60.0);
        game.on_tick = move_and_change_mode;
        game_frame();
        const int64_t moved_at = game.tick;
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
        game_run(0.5);
        cut_and_play(NULL);
        show_follow(NR_NO_CLIENT);
        for (show_seek((double)moved_at - 10); !show_stats().ended; show_step(1)) {
            nr_replica_info info;
            Unit held = unit_at(0);
            if (!MORE(nr_client_get_replica_info(VIEWER, HIDDEN, &info, sizeof info))) break;
            OK(nr_client_get_confirmed(VIEWER, HIDDEN, &held, sizeof held));
            CHECK_NEAR(held.position[0], info.tick < moved_at ? 5 : 6, 0);
        }
    }
}

static void a_message_to_an_entity_that_is_hidden_between_two_snapshots_is_left_out(void) {
    const Setup setup = game_setup();
    begin_match(&setup);
    spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
    game_run(0.5);
    for (uint32_t is_shown = 0; is_shown <= 1; is_shown++) {
        OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, is_shown ? NR_VISIBILITY_ALWAYS : NR_VISIBILITY_NEVER));
        OK(nr_server_send_to_entity(SERVER, HIDDEN, 0, is_shown, NR_DELIVERY_RELIABLE, NULL, 0));
    }
    game_run(0.5);
    cut_and_play(NULL);
    show_forget();
    show_step(1000);
    CHECK(show_count(NR_EVENT_MESSAGE) == 1 && show.heard[show.heard_count - 1].event.message_type == 1);
}

static void a_message_to_a_hidden_entity_is_left_out_though_its_id_was_seen_in_that_tick(void) {
    const Setup setup = game_setup();
    const char secret[] = "a secret of some length";
    size_t lengths[2];
    for (int round = 0; round < 2; round++) {
        begin_match(&setup);
        spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
        for (int is_hidden = 1; is_hidden >= 0; is_hidden--) {
            game_run(0.5);
            OK(nr_server_send_to_entity(SERVER, HIDDEN, 0, 1, NR_DELIVERY_RELIABLE, secret, round && !is_hidden ? sizeof secret : 0));
            OK(nr_server_despawn(SERVER, HIDDEN));
            spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
            if (is_hidden) OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
            OK(nr_server_send_to_entity(SERVER, HIDDEN, 0, 1, NR_DELIVERY_RELIABLE, secret, round && is_hidden ? sizeof secret : 0));
        }
        game_run(0.5);
        cut_and_play(NULL);
        show_step(1000);
        CHECK_EQ(show_count(NR_EVENT_MESSAGE), 2);
        lengths[round] = clip.length;
    }
    CHECK_EQ(lengths[1], lengths[0]);
}

static void the_game_can_reveal_more_or_less(void) {
    const Setup setup = game_setup();
    const Unit unit = unit_at(3);
    nr_clip_config config = clip_config();
    begin_match(&setup);
    spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
    OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
    OK(nr_server_spawn(SERVER, MARKER, 20, KILLER, &unit, sizeof unit));
    game_run(1);
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_UNRELIABLE, NULL, 0));
    OK(nr_server_send_to_entity(SERVER, 20, 0, 2, NR_DELIVERY_UNRELIABLE, NULL, 0));
    for (uint32_t client = VICTIM; client <= KILLER; client++) OK(nr_server_send_message(SERVER, client, 3, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(1);
    cut_and_play(&config);
    show_step(1000);
    CHECK(show_count(NR_EVENT_MESSAGE) == 2 && show_count(NR_EVENT_SPAWNED) == 3);

    config.reveal = NR_REVEAL_OWNER, config.all_entities = 1;
    cut_and_play(&config);
    show_step(1000);
    CHECK(show_count(NR_EVENT_MESSAGE) == 3 && show_x(HIDDEN) == 5);
    CHECK(secret_of(KILLER) == 101 && secret_of(VICTIM) == 0);

    OK(nr_server_withhold_from_clips(SERVER, MARKER, 1));
    cut_and_play(&config);
    show_step(1000);
    CHECK(show_count(NR_EVENT_MESSAGE) == 2 && show_count(NR_EVENT_SPAWNED) == 3);
    config.messages = 0;
    cut_and_play(&config);
    show_step(1000);
    CHECK_EQ(show_count(NR_EVENT_MESSAGE), 0);
}

static void a_teams_fields_go_only_to_a_teammate_unless_the_game_says(void) {
    Setup setup = post_setup(1 << 16);
    nr_clip_config config = clip_config();
    setup.secret_scope = NR_SCOPE_TEAM;
    begin_match(&setup);
    OK(nr_server_set_client_team(SERVER, KILLER, 1));
    const uint32_t victims_teams[] = {2, 2, 1}, reveals[] = {NR_REVEAL_DEFAULT, NR_REVEAL_TEAM, NR_REVEAL_DEFAULT};
    for (size_t i = 0; i < COUNT(reveals); i++) {
        OK(nr_server_set_client_team(SERVER, VICTIM, victims_teams[i]));
        game_run(1);
        config.reveal = reveals[i];
        send_and_play(&config);
        show_step(1000);
        CHECK_EQ(secret_of(KILLER), i == 0 ? 0 : 101);
    }
}

static void a_killer_who_changes_sides_does_not_bring_the_old_teams_secrets(void) {
    Setup setup = post_setup(1 << 16);
    setup.secret_scope = NR_SCOPE_TEAM;
    begin_match(&setup);
    OK(nr_server_set_client_team(SERVER, VICTIM, 2));
    OK(nr_server_set_client_team(SERVER, KILLER, 1));
    game_run(2);
    OK(nr_server_set_client_team(SERVER, KILLER, 2));
    const int64_t changed_at = game.tick;
    game_run(1);
    send_and_play(NULL);
    show_follow(NR_NO_CLIENT);
    for (show_step(30); show_stats().position < (double)changed_at; show_step(1)) CHECK_EQ(secret_of(KILLER), 0);
    show_step(1000);
    CHECK(secret_of(KILLER) == 101 && secret_of(VICTIM) == 100);
}

/* The killer has no snapshot between the change of owner or of team and the despawn. */
static void a_secret_that_is_taken_back_just_before_a_despawn_is_left_out(void) {
    for (int by_team = 0; by_team < 2; by_team++) {
        Setup setup = post_setup(1 << 16);
        nr_clip_config config = clip_config();
        Unit unit = unit_at(5);
        if (by_team) setup.secret_scope = NR_SCOPE_TEAM;
        else config.reveal = NR_REVEAL_OWNER;
        begin_match(&setup);
        for (uint32_t client = VICTIM; client <= KILLER; client++) OK(nr_server_set_client_team(SERVER, client, 1));
        OK(nr_server_set_send_rate(SERVER, KILLER, 2));
        unit.secret = 1;
        spawn(HIDDEN, KILLER, unit);
        game_run(1);
        while (game.tick % 30 != 1) game_frame();
        OK(by_team ? nr_server_set_client_team(SERVER, KILLER, 2) : nr_server_set_owner(SERVER, HIDDEN, NR_NO_CLIENT));
        unit.secret = 2;
        set_unit(HIDDEN, unit);
        game_run(0.2);
        OK(nr_server_despawn(SERVER, HIDDEN));
        game_run(1);
        send_and_play(&config);
        int32_t most = 0;
        for (show_follow(NR_NO_CLIENT); !show_stats().ended; show_step(1)) {
            if (!isnan(show_x(HIDDEN)) && secret_of(HIDDEN) > most) most = secret_of(HIDDEN);
        }
        CHECK_EQ(most, 1);
    }
}

static void what_only_a_team_sees_goes_only_to_that_team(void) {
    Setup setup = post_setup(1 << 16);
    nr_clip_config config = clip_config();
    setup.unit.visibility = NR_VISIBILITY_NEVER, setup.unit.team_visibility = NR_VISIBILITY_ALWAYS;
    begin_match(&setup);
    OK(nr_server_set_client_team(SERVER, KILLER, 1));
    spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
    OK(nr_server_set_entity_team(SERVER, HIDDEN, 1));
    /* What the killer owns is as secret, unless the game has shown it to the killer itself. */
    spawn(HIDDEN + 1, KILLER, unit_at(6));
    OK(nr_server_set_visibility(SERVER, KILLER, KILLER, NR_VISIBILITY_ALWAYS));
    game_run(5);
    /* As a teammate, the victim is seen too. */
    const uint32_t victims_teams[] = {2, 2, 1, 1}, shown[] = {1, 3, 4, 1};
    const uint32_t reveals[] = {NR_REVEAL_DEFAULT, NR_REVEAL_TEAM, NR_REVEAL_DEFAULT, NR_REVEAL_PUBLIC};
    for (size_t i = 0; i < COUNT(reveals); i++) {
        OK(nr_server_set_client_team(SERVER, VICTIM, victims_teams[i]));
        game_run(1);
        config.reveal = reveals[i];
        send_and_play(&config);
        show_step(1000);
        CHECK_EQ(show_count(NR_EVENT_SPAWNED), shown[i]);
        CHECK(show_x(KILLER) == 1);
    }
}

static void the_riders_of_a_withheld_entity_are_withheld(void) {
    typedef struct {
        float position[3];
        uint64_t parent;
    } Rider;
    const nr_field fields[] = {{NR_FIELD(Rider, position, NR_KIND_VEC3)}, {NR_FIELD(Rider, parent, NR_KIND_PARENT)}};
    const Setup setup = game_setup();
    const nr_manifest manifest = game_manifest(&setup);
    Rider rider = {.position = {1, 0, 0}};
    nr_schema schema;
    uint32_t type;
    OK(nr_schema_create("Rider", sizeof rider, fields, COUNT(fields), &schema));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, &type));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, &setup, 2);
    OK(nr_server_keep_clips(SERVER, 5));
    /* A recording has each before its parent, so the cut meets the riders first. */
    for (uint32_t id = 32; id >= 31; id--) OK(nr_server_spawn(SERVER, type, id, NR_NO_CLIENT, &rider, sizeof rider));
    spawn(30, NR_NO_CLIENT, unit_at(10));
    for (uint32_t id = 31; id <= 32; id++) {
        OK(nr_server_get_reference(SERVER, id - 1, &rider.parent));
        OK(nr_server_set_state(SERVER, id, &rider, sizeof rider));
    }
    game_run(2);
    rider.parent = 0;
    OK(nr_server_set_state(SERVER, 32, &rider, sizeof rider));
    game_run(1);
    for (uint32_t withheld = 0; withheld <= 1; withheld++) {
        OK(nr_server_withhold_from_clips(SERVER, UNIT, withheld));
        cut_and_play(NULL);
        show_step(60);
        CHECK_STATUS(nr_client_sample(VIEWER, type, 32, &rider, sizeof rider), withheld ? NR_EMPTY : NR_OK);
        CHECK(withheld || rider.position[0] == 12);
        show_step(1000);
        CHECK_EQ(show_count(NR_EVENT_SPAWNED), withheld ? 1 : 3);
    }
}

static void a_reference_names_only_what_the_player_saw(void) {
    typedef struct {
        uint64_t seen, unseen;
    } Lock;
    const nr_field fields[] = {{NR_FIELD(Lock, seen, NR_KIND_REFERENCE)}, {NR_FIELD(Lock, unseen, NR_KIND_REFERENCE)}};
    const Setup setup = game_setup();
    const nr_manifest manifest = game_manifest(&setup);
    nr_schema schema;
    uint32_t type, id;
    Lock lock;
    OK(nr_schema_create("Lock", sizeof lock, fields, COUNT(fields), &schema));
    OK(nr_manifest_add_type(manifest, schema, NULL, NULL, 0, &type));
    OK(nr_manifest_add_message(manifest, 5, schema));
    OK(nr_schema_destroy(schema));
    game_start_with(manifest, &setup, 2);
    OK(nr_server_keep_clips(SERVER, 5));
    spawn(1, NR_NO_CLIENT, unit_at(1));
    spawn(HIDDEN, NR_NO_CLIENT, unit_at(5));
    OK(nr_server_set_visibility(SERVER, KILLER, HIDDEN, NR_VISIBILITY_NEVER));
    OK(nr_server_get_reference(SERVER, 1, &lock.seen));
    OK(nr_server_get_reference(SERVER, HIDDEN, &lock.unseen));
    OK(nr_server_spawn(SERVER, type, 30, NR_NO_CLIENT, &lock, sizeof lock));
    game_run(1);
    OK(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 5, NR_DELIVERY_RELIABLE, &lock, sizeof lock));
    for (int frame = 0; frame < 60; frame++) game_frame();
    cut_and_play(NULL);
    show_step(30);
    OK(nr_client_sample(VIEWER, type, 30, &lock, sizeof lock));
    OK(nr_client_resolve(VIEWER, lock.seen, &id));
    CHECK(id == 1 && lock.unseen == 0);
    OK(nr_client_step_recording(VIEWER, 1000));
    uint8_t bytes[MATCH_MTU];
    nr_event event;
    OK(nr_client_next_event(VIEWER, &event, sizeof event, bytes, sizeof bytes));
    CHECK(event.message_type == 5 && event.length == sizeof lock && !memcmp(bytes, &lock, sizeof lock));
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, KILLER, 0, 5, NULL), NR_ERROR_INVALID_ARGUMENT, "declared as a struct");
}

static void a_clip_is_of_what_has_been_kept(void) {
    const Setup setup = game_setup();
    nr_clip_config config = clip_config();
    begin_match(&setup);
    cut_and_play(&config);
    CHECK_NEAR((double)(show.info.last_tick - show.info.first_tick), 60, 4);
    game_run(20);
    config.length_s = 30, config.ago_s = 2;
    cut_and_play(&config);
    CHECK(show.info.last_tick == game.tick - 120 && show.info.first_tick == game.tick - 300);
    /* The killer may have left. */
    const int64_t left_at = game.tick;
    OK(nr_server_disconnect(SERVER, KILLER));
    game_run(1);
    cut_and_play(NULL);
    CHECK(show.info.last_tick <= left_at && show.info.last_tick > left_at - 4 && show_x(KILLER) == 1);
    game_run(8);
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, KILLER, 0, CLIP, NULL), NR_ERROR_NOT_FOUND, "client 1's view");
    OK(nr_server_begin_level(SERVER, 2));
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, VICTIM, 0, CLIP, NULL), NR_ERROR_NOT_FOUND, "client 0's view");
    /* A clip of the next level names it. */
    nr_client_config loading = setup.client;
    loading.loads_levels = 1;
    game_run(1);
    tape_cut_clip(&clip, VICTIM, NULL);
    show_start(&clip, game.match.manifest, &loading);
    show_settle();
    CHECK(show.heard[1].event.kind == NR_EVENT_LEVEL && show.heard[1].event.code == 2);
}

static void wrong_calls_are_refused(void) {
    const Setup setup = game_setup();
    nr_clip_config config = clip_config();
    begin_match(&setup);
    game.on_tick = walk_unit;
    game_run(5);
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, KILLER, 0, CLIP, NULL), NR_ERROR_LIMIT, "max_message_bytes");
    CHECK_ERROR(nr_server_send_clip(SERVER, 7, KILLER, 0, CLIP, NULL), NR_ERROR_NOT_FOUND, "client 7");
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, NR_NO_CLIENT, 0, CLIP, NULL), NR_ERROR_INVALID_ARGUMENT, "player");
    config.length_s = NAN;
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, KILLER, 0, CLIP, &config), NR_ERROR_INVALID_ARGUMENT, "length_s");
    CHECK_ERROR(nr_server_keep_clips(SERVER, 121), NR_ERROR_INVALID_ARGUMENT, "kept_s");
    CHECK_ERROR(nr_server_withhold_from_clips(SERVER, 2, 1), NR_ERROR_NOT_FOUND, "entity_type");
    OK(nr_server_keep_clips(SERVER, 0));
    CHECK_ERROR(nr_server_send_clip(SERVER, VICTIM, KILLER, 0, CLIP, NULL), NR_ERROR_INVALID_STATE, "nr_server_keep_clips");
}

int main(void) {
    RUN(a_clip_comes_as_a_large_message_while_the_match_goes_on);
    RUN(its_first_events_have_what_is_watched);
    RUN(what_is_private_leaves_no_trace);
    RUN(an_entity_that_is_hidden_after_the_last_snapshot_is_not_in_the_next);
    RUN(an_entity_stays_hidden_whenever_the_players_next_snapshot_comes);
    RUN(an_entity_that_jumps_into_view_does_not_show_where_it_hid);
    RUN(a_rest_is_not_drawn_out_to_a_change_of_mode);
    RUN(a_message_to_an_entity_that_is_hidden_between_two_snapshots_is_left_out);
    RUN(a_message_to_a_hidden_entity_is_left_out_though_its_id_was_seen_in_that_tick);
    RUN(the_game_can_reveal_more_or_less);
    RUN(a_teams_fields_go_only_to_a_teammate_unless_the_game_says);
    RUN(a_killer_who_changes_sides_does_not_bring_the_old_teams_secrets);
    RUN(a_secret_that_is_taken_back_just_before_a_despawn_is_left_out);
    RUN(what_only_a_team_sees_goes_only_to_that_team);
    RUN(the_riders_of_a_withheld_entity_are_withheld);
    RUN(a_reference_names_only_what_the_player_saw);
    RUN(a_clip_is_of_what_has_been_kept);
    RUN(wrong_calls_are_refused);
    show_stop();
    tape_free(&clip);
    game_stop();
    return finish("world_clips");
}
