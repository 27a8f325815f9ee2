"""Recording to files, reading them, and playing them with a Viewer."""

import errno
import io
import tempfile
import unittest
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import netreckon as nr
import recorded
from recorded import BOOM, CHEST, HOST, LATECOMER, WALKER, Chest, Hosted, Walker, declare, walker_at

MATCH = recorded.record()


class FullDisk(io.BytesIO):
    def write(self, data):
        if self.tell():
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


class Writing(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path, self.match = Path(folder.name, "match.nrr"), Hosted()

    def test_each_chunk_is_in_the_file_at_once_and_closing_adds_the_last(self):
        for source in (nr.RecordedBy.CLIENT, nr.RecordedBy.SERVER):
            with self.subTest(source):
                self.match = Hosted()
                end = self.match.client if source is nr.RecordedBy.CLIENT else self.match.server
                writer = end.record(self.path, chunk_s=1)
                self.match.play(160)
                self.assertEqual(self.path.stat().st_size, end.recorder_stats().bytes)
                self.assertEqual(nr.Recording.load(self.path.read_bytes()).info().chunks, 2)
                end.close()
                info = nr.Recording.load(self.path.read_bytes()).info()
                self.assertEqual((info.chunks, info.recorded_by, writer.closed), (3, source, True))

    def test_a_game_can_take_the_chunks_itself(self):
        server = self.match.server
        server.start_recording(chunk_s=1)
        self.match.play(100)
        server.stop_recording()
        self.assertRaisesRegex(nr.InvalidStateError, "earlier recording", server.record, self.path)
        self.assertEqual([nr.Recording.load(chunk).info().chunks for chunk in server.chunks()], [1, 1])

    def test_a_refusal_changes_neither_the_file_nor_the_server(self):
        server = self.match.server
        self.path.write_bytes(b"precious")
        self.assertRaisesRegex(nr.InvalidArgumentError, "chunk_s", server.record, self.path, chunk_s=0)
        self.assertRaises(OSError, server.record, self.path / "within")
        self.assertRaises(TypeError, server.record, io.StringIO())
        file = io.BytesIO()
        with server.record(file):
            self.assertRaisesRegex(nr.InvalidStateError, "already", server.record, self.path)
        self.assertEqual(self.path.read_bytes(), b"precious")
        self.assertEqual(nr.Recording.open(file).info().chunks, 1)

    def test_a_full_disk_ends_the_file_and_not_the_match(self):
        disk = FullDisk()
        writer = self.match.server.record(disk, chunk_s=1)
        with self.assertWarnsRegex(RuntimeWarning, "No space left"):
            self.match.play(200)
        self.assertRaisesRegex(OSError, "No space left", self.match.server.close)
        self.assertTrue(writer.closed and self.match.server.closed)
        self.assertEqual(nr.Recording.open(disk).info().chunks, 1)

    def test_a_viewer_closes_what_it_opened(self):
        self.path.write_bytes(MATCH)
        with nr.Viewer(declare(), self.path) as viewer:
            file = viewer.recording._file
        self.assertTrue(viewer.recording.closed and file.closed)
        with nr.Recording.open(self.path) as recording:
            nr.Viewer(declare(), recording).close()
            self.assertFalse(recording.closed)


class Reading(unittest.TestCase):
    def test_it_says_what_it_holds(self):
        recording = nr.Recording.load(MATCH)
        self.assertEqual([(marker.code, marker.text) for marker in recording.markers()], [(7, "First blood")])
        self.assertEqual([player.client for player in recording.players()], [HOST])
        self.assertEqual([each.name for each in recording.types()], ["Walker", "Chest"])
        self.assertEqual([field.kind for field in recording.fields(0)], [nr.Kind.VEC3, nr.Kind.U8, nr.Kind.U8])

    def test_a_game_can_serve_the_reads_itself(self):
        recording = nr.Recording.of_length(len(MATCH))
        while read := recording.next_read():
            self.assertTrue(recording.give_bytes(read[0], MATCH[read[0] :][: read[1]]))
        self.assertEqual(recording.info().bytes, len(MATCH))

    def test_what_is_no_recording_is_refused(self):
        self.assertRaisesRegex(nr.BadPacketError, "another kind", nr.Recording.open, io.BytesIO(bytes(99)))
        self.assertRaisesRegex(TypeError, "load takes bytes", nr.Recording.open, MATCH)


class Playing(unittest.TestCase):
    def test_a_file_plays_with_its_events_and_never_waits(self):
        viewer, events, frame = nr.Viewer(declare(), nr.Recording.open(io.BytesIO(MATCH))), [], 0
        viewer.set_speed(10)
        while not viewer.viewer_stats().ended:
            viewer.advance((frame := frame + 1) / 60)
            events += viewer.events()
            self.assertFalse(viewer.viewer_stats().waiting)
        self.assertAlmostEqual(frame, 31, delta=1)
        self.assertEqual([event.entity for event in events if isinstance(event, nr.Spawned)], [1, 2, LATECOMER])
        self.assertIn(nr.Message(BOOM, b"boom", None, 120), events)

    def test_seeks_and_steps_are_drawn_at_once(self):
        viewer = nr.Viewer(declare(), nr.Recording.open(io.BytesIO(MATCH)))
        for tick in (270, 30, 180):
            viewer.seek(tick)
            self.assertEqual(viewer.sample(Walker, WALKER), walker_at(tick))
        viewer.step_recording(120)
        self.assertEqual(viewer.sample(Walker, WALKER), walker_at(300))
        viewer.follow(HOST)
        self.assertEqual(viewer.viewer_stats().followed, HOST)
        self.assertRaisesRegex(nr.NotFoundError, "client 4 is not", viewer.follow, 4)

    def test_a_damaged_chunk_raises_once_and_is_passed_over(self):
        damaged = recorded.flipped(MATCH, recorded.chunk_starts(MATCH)[3] - 9)
        viewer = nr.Viewer(declare(), nr.Recording.open(io.BytesIO(damaged)))
        self.assertRaisesRegex(nr.BadPacketError, "chunk 3", viewer.step_recording, 290)
        self.assertEqual(viewer.viewer_stats().position, viewer.recording.info().first_tick + 290)
        viewer.seek(0)
        viewer.step_recording(290)

    def test_a_first_step_gives_the_events_that_it_passes(self):
        viewer = nr.Viewer(declare(), nr.Recording.open(io.BytesIO(MATCH)))
        viewer.step_recording(200)
        self.assertIn(nr.Message(BOOM, b"boom", None, 120), list(viewer.events()))

    def test_a_later_patch_gives_its_new_fields_a_default(self):
        @dataclass
        class Walker:
            armor: int
            health: nr.U8

        viewer = nr.Viewer(declare(Walker), MATCH)
        viewer.set_default_state(Walker(armor=50, health=0))
        self.assertEqual(viewer.sample_all(Walker), {WALKER: Walker(armor=50, health=100)})

    def test_with_no_manifest_every_kind_of_field_is_read_by_its_description(self):
        viewer = nr.Viewer(None, MATCH)
        walker, chest = viewer.types
        viewer.watch_field(walker, "health")
        viewer.step_recording(60)
        state = viewer.sample(chest, CHEST)
        self.assertEqual(viewer.resolve(state["keeper"]), WALKER)
        expected = asdict(replace(Chest(), weight=-0.10000000149011612, hinges=[(1, 2), (3, 4)]))
        self.assertEqual(state, expected | {"keeper": state["keeper"], "thief": nr.NO_REFERENCE})
        (change,) = [event for event in viewer.events() if isinstance(event, nr.FieldChanged)]
        self.assertEqual((change.entity_type, change.field, change.after["health"]), (walker, "health", 99))
        self.assertRaisesRegex(TypeError, "only be read", viewer.set_default_state, state)


class Clips(unittest.TestCase):
    def test_a_clip_reveals_what_the_game_chooses(self):
        match = Hosted()
        match.server.keep_clips(3)
        match.play(200)
        match.server.withhold_from_clips(Chest)
        match.server.send_clip(HOST, HOST, 40, channel=1, length_s=1)
        owners = match.server.clip(HOST, reveal=nr.Reveal.OWNER)
        match.play(60)
        (public,) = [event.data for event in match.events if isinstance(event, nr.Message) and event.channel == 1]
        for clip, ammo in ((public, 0), (owners, 30)):
            with nr.Viewer(match.manifest, clip) as viewer:
                viewer.step_recording(30)
                self.assertEqual((viewer.sample(Walker, WALKER).ammo, viewer.sample_all(Chest)), (ammo, {}))
