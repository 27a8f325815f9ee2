"""The game layer records, sends clips, and plays both with the handlers of a match."""

import io
import warnings

import netreckon as nr
from table import Controls, Crate, Player, Say, Table


class Screen:
    """The game's own code, which does not know whether it is given a client or a viewer."""

    def __init__(self, client):
        self.sprites, self.heard, self.clips, self.repeats = [], [], [], []
        for cls in (Player, Crate):
            client.on_spawn(cls)(self.add)
            client.on_despawn(cls)(self.remove)
        client.on_change(Player, "health")(lambda _player, _before, after: self.heard.append(after.health))
        client.on_message(Say)(lambda say: (self.heard.append(say.text), client.send(Say("Thanks"))))
        client.on_clip(self.clips.append)

    def add(self, entity, event):
        self.sprites.append(entity)
        self.repeats.append(event.repeated)

    def remove(self, entity, _event):
        self.sprites[:] = [sprite for sprite in self.sprites if sprite is not entity]


class Recordings(Table):
    def start(self):
        """Bob's game allows only clips that fit a datagram."""
        self.game.add_clips(5)
        server = self.serve()
        self.ada = self.join()
        self.play(30)
        self.game.add_clips(5, max_bytes=1)
        self.bob = self.join()
        self.play(30)
        self.controls[self.ada] = Controls(speed=6)
        return server

    def test_a_recording_plays_through_the_games_handlers_and_across_seeks(self):
        server, file = self.start(), io.BytesIO()
        server.add_marker(1, "Nothing is recorded yet")
        live, ada = Screen(self.ada), server.peers[0]
        server.record(file, chunk_s=1)
        self.play()
        crate = server.add(Crate(4))
        ada.owned(Player)[0].health = 40
        self.play()
        server.broadcast(Say("Ouch"))
        server.add_marker(2, "Crate")
        self.play(30)
        server.remove(crate)
        self.play()
        server.close()

        with nr.Recording.open(file) as recording, self.game.play(recording) as viewer:
            screen = Screen(viewer)
            viewer.set_speed(5)
            while not viewer.ended:
                self.now += 1 / 60
                viewer.update(now=self.now)
            self.assertEqual(screen.heard, [40, "Ouch"])
            self.assertEqual(screen.heard, live.heard)
            self.assertEqual((len(screen.sprites), viewer.mine(Player)), (2, []))

            viewer.set_speed(0)
            (marker,) = recording.markers()
            for tick, crates in ((marker.tick + 10, [Crate(4)]), (0, []), (marker.tick + 10, [Crate(4)])):
                viewer.seek(tick)
                viewer.update(now=self.now)
                self.assertEqual(viewer.all(Crate), crates)
                self.assertCountEqual(map(id, screen.sprites), map(id, viewer.all(Player) + viewer.all(Crate)))
            self.assertEqual((screen.heard, viewer.position), ([40, "Ouch"], marker.tick + 10))

            self.assertEqual((screen.repeats[:3], set(screen.repeats[3:])), ([False] * 3, {True}))

            viewer.follow(ada.id)
            viewer.step_recording(2)
            viewer.update(now=self.now)
            self.assertEqual([player.health for player in viewer.mine(Player)], [40])
            self.assertEqual(len(screen.sprites), 3)

    def test_a_client_records_what_it_drew(self):
        self.start()
        file = io.BytesIO()
        with self.ada.record(file):
            self.play(120)
            drawn = self.ada.mine(Player)[0].position
        viewer = self.game.play(file.getvalue())
        viewer.step_recording(600)
        viewer.update(now=0)
        self.assertAlmostEqual(viewer.mine(Player)[0].position, drawn, delta=0.5)

    def test_a_failed_write_reaches_its_handler_once_and_stops_the_recording(self):
        for end in (self.start(), self.ada):
            errors = []
            end.on_recording_failed(errors.append)
            with io.BytesIO() as file:
                writer = end.record(file, chunk_s=1)
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                self.play(150)
            self.assertEqual((errors, writer.closed), ([writer.error], True))

        # So does a failure of the last chunk.
        with io.BytesIO() as file:
            self.ada.record(file)
        self.play(5)
        self.ada.close()
        self.assertEqual([type(error) for error in errors], [ValueError] * 2)

    def test_a_clip_reaches_its_handler_and_shows_the_other_players_view(self):
        server = self.start()
        screen, (ada, bob) = Screen(self.ada), server.peers
        server.core.withhold_from_clips(Crate)
        server.add(Crate())
        bob.owned(Player)[0].health = 9
        self.play(240)
        events = []
        self.ada.on_event(events.append)
        self.assertTrue(ada.send_clip(bob, length_s=3))
        self.play()
        (clip,) = screen.clips
        self.assertEqual([event.data for event in events if isinstance(event, nr.Message)], [clip])
        with self.game.play(clip) as viewer:
            viewer.update(now=0)
            self.assertEqual([player.health for player in viewer.mine(Player)], [9])
            self.assertEqual((len(viewer.all(Player)), viewer.all(Crate)), (2, []))

    def test_clips_must_be_declared(self):
        for name, wrong in (("kept_s", 121), ("max_bytes", 0), ("channel", 4)):
            self.assertRaisesRegex(nr.InvalidArgumentError, name, self.game.add_clips, **{name: wrong})
        server, client = self.serve(), self.join()
        self.play(30)
        (peer,) = server.peers
        self.assertRaisesRegex(nr.InvalidStateError, "add_clips", client.on_clip, print)
        self.assertRaisesRegex(nr.InvalidStateError, "add_clips", peer.send_clip, peer)

    def test_a_client_with_no_room_for_a_clip_is_told_and_does_not_stop_the_server(self):
        server = self.start()
        for index in range(300):
            server.add(Crate(index / 7))
        self.play()
        ada, bob = server.peers
        self.assertFalse(bob.send_clip(ada))
        self.assertTrue(bob.is_connected)
