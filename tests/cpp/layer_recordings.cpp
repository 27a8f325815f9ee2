// The game layer's recordings, viewers and clips.
#include "full_disk.hpp"
#include "layer_rig.hpp"
#include "scratch_file.hpp"

namespace layer {
namespace {

nr::RecorderConfig short_chunks() {
    nr::RecorderConfig config;
    config.chunk_s = 1;
    return config;
}

/// A game's own handlers, which cannot tell a live client from a viewer.
struct Screen {
    std::string log;
    int crates = 0;

    explicit Screen(Client &client) {
        client.on_connect([&client] { client.send(Ping{}); });
        client.on_spawn<Crate>([this](Crate &, const nr::Event &event) {
            crates++;
            log += event.repeated ? "found " : "spawn ";
        });
        client.on_despawn<Crate>([this](Crate &, const nr::Event &event) {
            crates--;
            log += event.repeated ? "cleared " : "despawn ";
        });
        client.on_change<Hero>("health", [this](Hero &, const Hero &, const Hero &after) {
            log += "health" + std::to_string(after.health) + " ";
        });
        client.on_message<Say>([this](const Say &say) { log += "say" + std::to_string(say.number) + " "; });
        client.on_message_to<Crate, Ping>([this](Crate &, const Ping &) { log += "ping "; });
    }
};

/// Gives a tick at which the crate is there.
double act(Rig &rig) {
    rig.play(2);
    rig.hero(0).health = 70;
    rig.play(20);
    const Crate &crate = *rig.server.add(Crate{5, {}});
    rig.play(20);
    const auto tick = static_cast<double>(rig.server.core().stats().tick);
    rig.play(20);
    rig.server.broadcast(Say{8});
    rig.play(20);
    rig.server.send_to(crate, Ping{});
    rig.play(20);
    rig.server.remove(crate);
    rig.play(40);
    return tick;
}

void play_to_the_end(Viewer &viewer, double &now) {
    for (int frame = 0; frame < 600 && !viewer.viewer_stats().ended; frame++) viewer.update({}, now += 1 / 60.0);
    CHECK(viewer.viewer_stats().ended);
}

void a_recording_runs_the_same_handlers_across_seeks() {
    const ScratchFile match_file, view_file;
    Rig rig;
    const Screen live(rig.ann);
    rig.start();
    CHECK(rig.server.add_marker(1, "too early").code() == nr::Code::empty);
    rig.server.start_recording(match_file.path, short_chunks());
    rig.ann.start_recording(view_file.path, short_chunks());
    CHECK_FAILS(rig.server.start_recording(view_file.path), invalid_state, "already");
    rig.play(10);
    CHECK(rig.server.add_marker(2, "goal") && rig.ann.add_marker(2, "goal"));
    const double with_crate = act(rig);
    CHECK(live.log == "health70 spawn say8 ping despawn " && match_file.size() > 0);
    CHECK(rig.server.stop_recording() && !rig.server.is_recording() && !rig.server.stop_recording());
    rig.ann.close();

    for (const ScratchFile *file : {&match_file, &view_file}) {
        const nr::Recording recording = nr::Recording::open_file(file->path);
        CHECK(recording.markers().size() == 1 && recording.markers()[0].code == 2);
        Viewer viewer = make_game().play(recording);
        CHECK(viewer.add_marker().code() == nr::Code::empty);
        Screen screen(viewer);
        double now = 0;
        play_to_the_end(viewer, now);
        CHECK(screen.log == live.log && viewer.is_connected());

        screen.log.clear();
        viewer.set_speed(0);
        for (const double moment : {with_crate + 15, with_crate + 16}) {
            viewer.seek(moment);
            viewer.update({}, now);
            CHECK(screen.crates == 1 && viewer.all<Crate>().first()->position == 5 && viewer.all<Hero>().count() == 2);
        }
        viewer.step_recording(600);
        viewer.update({}, now);
        CHECK(screen.log == "found cleared found say8 ping despawn " && screen.crates == 0);
    }
}

void what_is_mine_is_the_followed_players() {
    const ScratchFile file;
    Rig rig;
    rig.start();
    rig.hero(1).position = 9;
    rig.server.add(Crate{});
    rig.play(10);
    rig.server.start_recording(file.path);
    rig.play();
    const uint32_t ann = rig.peer(0).id(), bob = rig.peer(1).id();
    rig.server.close();

    Viewer viewer(make_game(), nr::Recording::open_file(file.path));
    viewer.step_recording(40);
    for (const uint32_t player : {nr::no_client, bob, ann, nr::no_client}) {
        viewer.follow(player);
        CHECK(viewer.update({}, 0) && viewer.all<Crate>().count() == 1 && viewer.mine<Crate>().empty());
        CHECK_EQ(viewer.mine<Hero>().count(), player != nr::no_client);
        for (const Hero &hero : viewer.mine<Hero>()) CHECK(hero.position == (player == bob ? 9 : 0));
    }
    CHECK(viewer.send(Say{}).code() == nr::Code::empty && viewer.wait(0));
    CHECK_FAILS(viewer.simulate_link({}), invalid_state, "viewer");
    CHECK_FAILS(CHECK(!make_game().play({})), invalid_handle, "recording");
}

void a_clip_plays_while_the_match_goes_on() {
    Game game = make_game();
    CHECK_FAILS(game.add_clips(121), invalid_argument, "kept_s");
    game.add_clips();
    // It outlives the server, which says goodbye to it.
    Mailbox box;
    Rig rig({}, game);
    std::optional<Viewer> kill_cam;
    int clips = 0;
    rig.bob.on_clip([&](const nr::Recording &clip) {
        clips++;
        kill_cam.emplace(game, clip);
    });
    rig.start();
    rig.controls.move = 0.75f;
    rig.play(120);
    act(rig);
    CHECK(rig.peer(1).send_clip({}).code() == nr::Code::empty);
    const float shot_from = rig.hero(0).position;
    CHECK(rig.peer(1).send_clip(rig.peer(0)).code() == nr::Code::ok);
    rig.server.core().send_message(rig.peer(1).id(), nr::clip_message_type, nr::Delivery::reliable, "no clip");
    rig.play();
    CHECK(clips == 1 && rig.bob.is_connected());

    const Screen screen(*kill_cam);
    double now = 0;
    play_to_the_end(*kill_cam, now);
    CHECK(screen.log == "health70 spawn say8 ping despawn ");
    CHECK_NEAR(kill_cam->mine<Hero>().first()->position, shot_from, 4);

    // A client that takes no clips must not make the server throw.
    rig.server_box.connect(box, 0, 3);
    Client old = make_game().join_over(box);
    CHECK_FAILS(old.on_clip([](const nr::Recording &) {}), invalid_state, "add_clips");
    for (int frame = 0; frame < 30; frame++) {
        old.update({}, rig.now);
        rig.play(1);
    }
    for (int crate = 0; crate < 300; crate++) rig.server.add(Crate{static_cast<float>(crate), {}});
    rig.play();
    CHECK(rig.peer(2).send_clip(rig.peer(0)).code() == nr::Code::limit && rig.peer(2).is_connected());
}

void a_full_disk_stops_the_recording_and_not_the_match() {
    const ScratchFile file;
    Rig rig;
    rig.start();
    std::string cause;
    for (const bool has_handler : {false, true}) {
        if (has_handler) rig.server.on_recording_failed([&](const std::string &said) { cause += said; });
        rig.server.start_recording(file.path, short_chunks());
        rig.play(90);
        bool has_failed = false;
        {
            const FullDisk full(file.size() + 10);
            has_failed = fails([&] { rig.play(); }, nr::Code::file, "cannot write");
        }
        CHECK(has_failed != has_handler && cause.empty() != has_handler && !rig.server.is_recording());
        CHECK(rig.server.update(rig.now) && rig.server.peers().size() == 2);
        CHECK_EQ(nr::Recording::open_file(file.path).info().chunks, 1);
    }
}

#if NETRECKON_HAS_EXCEPTIONS
void an_update_that_throws_still_writes_the_recording() {
    const ScratchFile file;
    Rig rig;
    rig.start();
    rig.server.start_recording(file.path, short_chunks());
    rig.server.on_tick([] { throw 7; });
    int caught = 0;
    for (int frame = 0; frame < 100; frame++) {
        try {
            rig.server.update(rig.now += 1.0 / 30);
        } catch (int) {
            caught++;
        }
    }
    CHECK(caught == 100 && file.size() > 0);
}
#endif

}
}

void run_layer_recording_tests() {
    RUN(layer::a_recording_runs_the_same_handlers_across_seeks);
    RUN(layer::what_is_mine_is_the_followed_players);
    RUN(layer::a_clip_plays_while_the_match_goes_on);
    RUN(layer::a_full_disk_stops_the_recording_and_not_the_match);
#if NETRECKON_HAS_EXCEPTIONS
    RUN(layer::an_update_that_throws_still_writes_the_recording);
#endif
}
