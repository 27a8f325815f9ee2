// Recording, files, playing and clips.
#include <netreckon/recording.hpp>

#include "game.hpp"
#include "heap.hpp"
#include "scratch_file.hpp"

namespace {

nr::RecorderConfig short_chunks() {
    nr::RecorderConfig config;
    config.chunk_s = 1;
    return config;
}

struct Declared {
    nr::Manifest<Push> manifest{push_schema()};
    nr::EntityType<Dot> dots = manifest.add_type(dot_schema());
};

/// Dot 1's x is the tick.
struct Match : Declared, Game<Push> {
    explicit Match(const nr::ClientConfig &config = {}) : Game<Push>(manifest, config) {
        server.spawn(dots, 1, nr::no_client, Dot{});
        on_tick = [this] { server.set_state(1, Dot{{static_cast<float>(server.stats().tick), 0}}); };
        play();
    }

    void record(nr::FileRecorder &recorder, int frames) {
        while (frames-- > 0) {
            play(1);
            recorder.update();
        }
    }

    void record(const ScratchFile &file, int frames) {
        nr::FileRecorder recorder(server, file.path, short_chunks());
        record(recorder, frames);
    }

    float x(nr::Client<Push> &viewer) const { return viewer.sample(dots, 1)->position.x; }
};

void a_file_plays_and_seeks_with_one_call_each() {
    const ScratchFile file;
    Match match;
    match.record(file, 20 * 60);
    // The client keeps the file open.
    nr::Client<Push> viewer = nr::Recording::open_file(file.path).play(match.manifest);
    for (const double moment : {1100.0, 100.5, 700.0}) {
        viewer.seek(moment);
        CHECK(!viewer.viewer_stats().waiting);
        CHECK_NEAR(match.x(viewer), moment, 0.01);
    }
    viewer.step_recording(300);
    CHECK_NEAR(match.x(viewer), 1000, 0.01);
    viewer.seek(100);
    viewer.set_speed(600);
    viewer.advance(0, {});
    viewer.advance(1 / 60.0, {});
    CHECK_NEAR(match.x(viewer), 700, 0.01);

    viewer.follow(Match::me);
    CHECK(viewer.viewer_stats().followed == Match::me && match.x(viewer) > 650 && match.x(viewer) < 700);
    CHECK_FAILS(viewer.follow(99), not_found, "99");
    CHECK_FAILS(match.client.seek(0), invalid_state, "plays no recording");

    viewer.set_speed(1);
    const size_t before = allocations_so_far();
    for (int frame = 2; frame < 30; frame++) viewer.advance(frame / 60.0, {});
    CHECK_EQ(allocations_so_far(), before);
    viewer.step_recording(1000);
    CHECK(viewer.viewer_stats().ended);
}

void a_file_has_each_chunk_as_soon_as_it_ends() {
    const ScratchFile file;
    Match match;
    nr::FileRecorder recorder(match.client, file.path, short_chunks());
    match.client.add_marker(4, "d\xC3\xA9part");
    match.record(recorder, 200);
    CHECK(file.size() > 0 && file.size() == match.client.recorder_stats().bytes);
    const nr::RecordingInfo so_far = nr::Recording::open_file(file.path).info();
    CHECK(so_far.recorded_by == nr::RecordedBy::client && so_far.unread_bytes == 0);

    CHECK(recorder.stop() && !recorder && recorder.update().code() == nr::Code::empty);
    const nr::Recording whole = nr::Recording::open_file(file.path);
    CHECK_EQ(whole.info().chunks, so_far.chunks + 1);
    CHECK(whole.markers().size() == 1 && std::string(whole.markers()[0].text) == "d\xC3\xA9part");
    CHECK(whole.players().size() == 1 && whole.players()[0].client == Match::me);
}

void a_refused_start_changes_nothing() {
    const ScratchFile file;
    Match match;
    match.record(file, 10);
    const uint64_t size = file.size();
    nr::RecorderConfig bad;
    bad.chunk_s = 0;
    CHECK_FAILS(CHECK(!nr::FileRecorder(match.server, file.path, bad)), invalid_argument, "chunk_s");
    CHECK_FAILS(CHECK(!nr::FileRecorder(match.server, file.path / "below")), file, "d\xC3\xA9mo");
    const nr::RecorderStats stats = match.server.recorder_stats();
    CHECK(!stats.recording && stats.waiting_chunks == 0);

    match.server.start_recording();
    CHECK_FAILS(CHECK(!nr::FileRecorder(match.server, file.path)), invalid_state, "already");
    match.server.stop_recording();
    CHECK_FAILS(CHECK(!nr::FileRecorder(match.server, file.path)), invalid_state, "earlier recording");
    CHECK_EQ(file.size(), size);
}

void a_bad_file_is_named() {
    const ScratchFile file;
    CHECK_FAILS(CHECK(!nr::Recording::open_file(file.path)), file, "d\xC3\xA9mo");
    CHECK_FAILS(CHECK(!nr::Recording::open_file(file.path.parent_path())), file, "cannot open");
    const std::string foreign(200, 'x');
    std::ofstream(file.path) << foreign;
    CHECK_FAILS(CHECK(!nr::Recording::open_file(file.path)), bad_packet, "byte 0");
    CHECK_FAILS(CHECK(!nr::Recording::load(foreign)), bad_packet, "byte 0");
    CHECK(nr::Recording::try_load(foreign).code() == nr::Code::bad_packet);
    CHECK_FAILS(CHECK(!nr::Recording().play()), invalid_handle, "recording");
}

void damage_is_reported_once_and_passed_over() {
    const ScratchFile file;
    Match match;
    {
        nr::FileRecorder recorder(match.server, file.path, short_chunks());
        match.record(recorder, 6 * 60);
        const uint64_t end_of_chunk = file.size();
        match.record(recorder, 6 * 60);
        file.flip_byte(end_of_chunk - 1);
    }
    const nr::Recording recording = nr::Recording::open_file(file.path);
    nr::Client<Push> viewer = recording.play(match.manifest);
    CHECK_FAILS(viewer.step_recording(540), bad_packet, "chunk");
    CHECK_NEAR(match.x(viewer), static_cast<double>(recording.info().first_tick) + 540, 0.01);
    CHECK(viewer.seek(0) && viewer.step_recording(540) && recording.info().damaged_chunks == 1);

    viewer.seek(0);
    std::filesystem::resize_file(file.path, file.size() - 10);
    CHECK_FAILS(viewer.seek(1e6), bad_packet, "changed");
    CHECK(!viewer.viewer_stats().waiting);
}

void the_game_can_keep_the_bytes_itself() {
    Match match;
    std::vector<uint8_t> room, stored;
    match.server.start_recording(short_chunks());
    match.server.add_marker(9);
    CHECK_FAILS(match.server.add_marker(9, std::string("a\0b", 3)), invalid_argument, "null character");
    match.play(200);
    match.server.stop_recording();
    while (const auto chunk = match.server.next_chunk(room)) stored.insert(stored.end(), chunk->begin(), chunk->end());
    CHECK_EQ(stored.size(), match.server.recorder_stats().bytes);

    const nr::Recording recording = nr::Recording::open(stored.size());
    const auto serve = [&] {
        while (const auto read = recording.next_read()) {
            recording.give_bytes(read->offset, {stored.data() + read->offset, read->length});
        }
    };
    serve();
    CHECK(recording.markers().size() == 1 && recording.markers()[0].code == 9);
    CHECK(recording.types().size() == 1 && std::string(recording.types()[0].name) == "Dot");
    CHECK(recording.fields(0).size() == 1 && std::string(recording.fields(0)[0].name) == "position");
    CHECK_FAILS(recording.fields(1), not_found, "");

    nr::Client<> viewer = recording.play();
    viewer.seek(200);
    CHECK(viewer.viewer_stats().waiting);
    serve();
    viewer.advance(0);
    CHECK_NEAR(viewer.sample(nr::EntityType<Dot>{0}, 1)->position.x, 200, 0.01);
    CHECK(viewer.next_event()->kind == nr::EventKind::connected);

    match.client.start_recording();
    match.play(10);
    match.client.stop_recording();
    CHECK(nr::Recording::load(*match.client.next_chunk(room)).info().recorded_by == nr::RecordedBy::client);
}

void a_later_patch_has_defaults_for_its_new_fields() {
    struct Patched {
        float size;
        Vec2 position;
    };
    const ScratchFile file;
    Match().record(file, 120);
    nr::Manifest<> patch;
    const auto dots = patch.add_type(
        nr::Schema<Patched>("Dot", {nr::field("size", &Patched::size), nr::field("position", &Patched::position)}));
    const nr::Recording recording = nr::Recording::open_file(file.path);
    nr::Client<> viewer = recording.play(patch);
    viewer.set_default_state(dots, Patched{3, {}});
    viewer.seek(100);
    CHECK(viewer.sample(dots, 1)->size == 3 && viewer.sample(dots, 1)->position.x == 100);

    const nr::Manifest<> taken = std::move(patch);
    CHECK_FAILS(CHECK(!recording.play(patch)), invalid_handle, "manifest");
}

void a_clip_is_sent_or_written() {
    nr::ClientConfig roomy;
    roomy.max_message_bytes = 1 << 20;
    Match match(roomy);
    nr::Recording clip;
    match.on_client_event = [&](const nr::Event &event) {
        if (event.kind == nr::EventKind::message && event.message_type == 5) clip = *nr::Recording::try_load(event.bytes);
    };
    match.server.keep_clips(5);
    match.play(180);
    nr::ClipConfig config;
    config.length_s = 2;
    config.reveal = nr::Reveal::public_only;
    const float drawn = match.x(match.client);
    match.server.send_clip(Match::me, Match::me, 1, 5, config);
    match.play();
    CHECK(clip && clip.info().recorded_by == nr::RecordedBy::clip);
    CHECK_NEAR(static_cast<double>(clip.info().last_tick - clip.info().first_tick), 120, 3);
    nr::Client<Push> viewer = clip.play(match.manifest);
    viewer.seek(1e6);
    CHECK_NEAR(match.x(viewer), drawn, /* the ticks of a round trip */ 7);

    std::vector<uint8_t> bytes;
    match.server.write_clip(Match::me, bytes);
    CHECK(nr::Recording::load(bytes).play(match.manifest).sample(match.dots, 1).code() == nr::Code::ok);
    match.server.withhold_from_clips(match.dots);
    match.server.write_clip(Match::me, bytes);
    CHECK(!nr::Recording::load(bytes).play(match.manifest).sample(match.dots, 1));
}

}

void run_recording_tests() {
    RUN(a_file_plays_and_seeks_with_one_call_each);
    RUN(a_file_has_each_chunk_as_soon_as_it_ends);
    RUN(a_refused_start_changes_nothing);
    RUN(a_bad_file_is_named);
    RUN(damage_is_reported_once_and_passed_over);
    RUN(the_game_can_keep_the_bytes_itself);
    RUN(a_later_patch_has_defaults_for_its_new_fields);
    RUN(a_clip_is_sent_or_written);
}
