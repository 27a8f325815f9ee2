"""The game layer's messages, and its ways of serving, hosting and joining."""

import asyncio
import contextlib
import io
import unittest
from unittest import mock

import netreckon as nr
from netreckon.report import Recorder
from table import LOOPBACK, Controls, Crate, Mailbox, Player, Say, Table, Wave, declare


class Messages(Table):
    def test_they_are_handled_by_class_from_before_the_connection(self):
        server, ada, bob, heard = self.serve(), self.join(), self.join(), []
        server.on_message(Say)(lambda peer, say: peer.send(Say(f"{say.text} {peer.id}")))
        ada.on_message(Say)(heard.append)
        bob.on_message(Say)(self.fail)
        ada.send(Say("héllo"))
        self.play()
        self.assertEqual(heard, [Say("héllo 1")])

    def test_one_may_have_no_members(self):
        server, client, heard = self.serve(), self.join(), []
        server.on_message(Wave)(lambda _, wave: server.broadcast(wave))
        client.on_message(Wave)(heard.append)
        client.send(Wave())
        self.play()
        self.assertEqual(heard, [Wave()])

    def test_a_malformed_one_never_reaches_the_game(self):
        server, client, heard, raw = self.serve(), self.join(), [], []
        server.on_message(Say)(lambda _, say: heard.append(say.text))
        server.on_event(raw.append)
        client.send(Say("no such mood", mood=9))
        client.core.send_message(77, b"plain")
        client.send(Say("sound"))
        self.play()
        self.assertEqual(heard, ["sound"])
        self.assertEqual([event.data for event in raw if isinstance(event, nr.Message)], [b"plain"])

    def test_a_client_with_no_hello_is_told_that_it_was_refused(self):
        server, client, ends = self.serve(approve_clients=True), self.join(), []
        server.on_event(lambda asked: server.core.refuse(asked.client, asked.request))
        client.on_disconnect(ends.append)
        self.play()
        self.assertEqual([end.reason for end in ends], [nr.Reason.REFUSED])

    def test_a_peer_that_takes_no_more_is_disconnected_and_nothing_raises(self):
        server, client, ends = self.serve(max_messages=4), self.join(), []
        client.on_disconnect(ends.append)
        self.play()
        (peer,) = server.peers
        for _ in range(10):
            peer.send(Say("again"))
        # The code that sent those can still ask the core about it.
        server.core.set_view(peer.id, (0, 0), 100)
        self.assertEqual(server.peers, [])
        self.play()
        client.send(Say("too late"))
        self.assertEqual((server.peers, client.is_connected), ([], False))
        self.assertIn("backlog", ends[0].text)

    def test_they_are_heard_in_a_pause(self):
        server, client = self.serve(), self.join()
        server.on_message(Say)(lambda *_: server.core.set_time_scale(1))
        self.play()
        server.core.set_time_scale(0)
        self.play()
        client.send(Say("go on"))
        self.play()
        self.assertEqual(server.core.stats().time_scale, 1)


class Connections(Table):
    def test_a_wrong_passphrase_raises_with_the_cause(self):
        self.serve(self.game.serve(0, "right", address=LOOPBACK))
        self.keep(self.game.join(LOOPBACK, self.server.port, "wrong"))
        with self.assertRaisesRegex(nr.DisconnectedError, "the passphrase is wrong"):
            self.play()

    def test_a_token_says_who_the_peer_is(self):
        key = nr.make_key()
        server = self.serve(self.game.serve(0, nr.Tokens(key), address=LOOPBACK))
        self.keep(self.game.join_with_token(nr.make_token(key, f"{LOOPBACK}:{server.port}", 42, b"Ada")))
        self.play()
        self.assertEqual((server.peers[0].info.user_id, server.peers[0].user_data.rstrip(b"\0")), (42, b"Ada"))

    def test_a_peer_that_leaves_at_once_is_still_named(self):
        server, client, addresses = self.serve(), self.join(), []
        server.on_join(lambda peer: addresses.append(peer.info.address))
        # The server reads its socket, and comes to no tick.
        while not server.core.clients():
            self.now += 1 / 60
            server.update(0)
            client.update(Controls(), self.now)
        client.close()
        self.play(1)
        self.assertEqual(addresses, [LOOPBACK])

    def test_a_run_can_be_recorded_for_the_report(self):
        server, client, file = self.serve(), self.join(), io.StringIO()
        self.play()
        with Recorder(file) as recorder:
            recorder.record(self.now, client)
            recorder.record_server(self.now, server, server.peers[0].id)
        self.assertIn("round_trip_s", file.getvalue())

    def test_an_async_handler_needs_an_event_loop(self):
        async def greet(peer):
            pass

        self.serve().on_join(greet)
        self.join()
        with self.assertRaisesRegex(RuntimeError, "greet is async"):
            self.play()

    def test_a_handler_that_must_run_at_once_cannot_be_async(self):
        async def late(first, second):
            pass

        server, client = self.serve(), self.join()
        for decorator in server.on_input, server.on_leave, client.on_step:
            with self.assertRaisesRegex(TypeError, f"{decorator.__name__} handler late cannot be async"):
                decorator(late)

    def test_a_host_plays_beside_its_guests(self):
        host = self.keep(self.game.host(0, nr.OPEN, address=LOOPBACK))
        host.server.on_join(lambda peer: host.server.add(Player(), owner=peer))
        guest = self.keep(self.game.join(LOOPBACK, host.server.port, nr.OPEN))
        self.controls[host] = Controls(speed=6)
        self.play(120)
        self.assertEqual([peer.id for peer in host.server.peers], [0, 1])
        self.assertAlmostEqual(host.mine(Player)[0].position, 12, delta=0.5)
        self.assertAlmostEqual(max(player.position for player in guest.all(Player)), 11.3, delta=0.6)
        host.close()
        with self.assertRaisesRegex(nr.DisconnectedError, "closed"):
            self.play()

    def test_handlers_may_disconnect_and_close(self):
        server, ada, bob, ends = self.serve(), self.join(), self.join(), []
        server.on_input(lambda peer, controls: controls.speed and peer.disconnect(code=3, text="Too fast"))
        server.on_tick(lambda: [server.core.set_view(peer.id, (0, 0), 100) for peer in server.peers])
        server.on_message(Say)(lambda *_: server.close())
        ada.on_disconnect(lambda event: (ends.append((event.code, event.text)), ada.close()))
        bob.on_disconnect(lambda event: ends.append(event.reason))
        self.play()
        self.controls[ada] = Controls(speed=99)
        self.play()
        bob.send(Say("stop"))
        self.play()
        self.assertEqual(ends, [(3, "Too fast"), nr.Reason.CLOSED])
        with self.assertRaisesRegex(nr.InvalidHandleError, "GameServer is closed"):
            server.update(self.now)

    def test_no_tick_follows_the_one_that_closes_the_server(self):
        server, ticks = self.game.serve_over(Mailbox({}, 0)), []
        server.update(0)
        server.on_tick(lambda: (ticks.append(1), server.close()))
        server.update(0.2)
        self.assertEqual(ticks, [1])

    def test_closing_a_hosts_server_finishes_the_hosts_recording(self):
        host, file = self.game.host_over(Mailbox({}, 0)), io.BytesIO()
        recorder = host.record(file)
        for frame in range(30):
            host.update(Controls(), frame / 60)
        written = len(file.getvalue())
        host.server.on_tick(host.server.close)
        host.update(Controls(), 1)
        self.assertIsNone(recorder.error)
        self.assertGreater(len(file.getvalue()), written)
        host.send(Say("to nobody"))
        host.add_marker()

    def test_a_handler_may_disconnect_its_peer_through_the_core(self):
        server, client, ends = self.serve(), self.join(), []
        server.on_input(lambda peer, _: server.core.disconnect(peer.id, code=3))
        client.on_disconnect(lambda event: ends.append(event.code))
        self.play()
        self.assertEqual((ends, server.peers), ([3], []))

    def test_the_game_goes_on_after_a_handler_raises(self):
        server, client = self.serve(), self.join()
        server.on_message(Say)(lambda *_: 1 / 0)
        client.send(Say(""))
        with self.assertRaises(ZeroDivisionError):
            self.play()
        server.add(Crate(3))
        self.play()
        self.assertEqual(client.all(Crate), [Crate(3)])

    def test_handlers_that_raise_in_every_frame_cut_no_connection(self):
        host, heard = self.game.host(0, nr.OPEN, address=LOOPBACK), []
        self.server = self.keep(host).server
        guest = self.join()

        def play(frames):
            for _ in range(frames):
                self.now += 1 / 60
                for end in host, guest:
                    with contextlib.suppress(ZeroDivisionError):
                        end.update(Controls(), self.now)

        play(60)
        self.server.on_tick(lambda: self.server.broadcast(Say("")))
        self.server.on_tick(lambda: 1 / 0)
        for end in host, guest:
            end.on_step(lambda *_: 1 / 0)
            end.on_message(Say)(heard.append)
        play(20 * 60)
        self.assertEqual(len(self.server.peers), 2)
        self.assertGreater(len(heard), 2 * 19 * 60)


class Carriers(Table):
    def setUp(self):
        super().setUp()
        self.office = {}

    def test_the_games_own_transport_carries_a_match(self):
        server = self.serve(self.game.serve_over(Mailbox(self.office, 0)))
        ada, bob = (self.keep(self.game.join_over(Mailbox(self.office, name))) for name in ("ada", "bob"))
        for junk in (b"", b"\1", bytes(range(200))):
            self.office["ada"].send(0, junk)
            self.office[0].send("ada", junk)
        self.play()
        self.assertEqual(([peer.key for peer in server.peers], len(ada.all(Player))), (["ada", "bob"], 2))
        bob.close()
        self.play()
        self.assertEqual(len(ada.all(Player)), 1)
        with self.assertRaisesRegex(nr.InvalidStateError, "carrier"):
            ada.simulate_link(loss=0.5)
        server.close()
        with self.assertRaisesRegex(nr.DisconnectedError, "closed"):
            self.play()

    def test_strangers_are_forgotten_and_make_room(self):
        host = self.keep(self.game.host_over(Mailbox(self.office, 0), max_clients=2))
        self.office[0].waiting.extend((stranger, b"noise") for stranger in range(1, 3000))
        guest = self.keep(self.game.join_over(Mailbox(self.office, "guest")))
        self.play(4 * 60)
        self.assertFalse(guest.is_connected)
        self.play(2 * 60)
        self.assertTrue(guest.is_connected and host.is_connected)

    def test_a_flood_is_read_over_several_updates(self):
        for start in (self.game.serve_over, self.game.join_over):
            flood = iter([(1, b"noise")] * 20_000)
            carrier = mock.Mock(**{"receive.side_effect": [flood]})
            with start(carrier) as end:
                for unread in (20_000 - 16_384, 0):
                    end.update(*([Controls()] if isinstance(end, nr.GameClient) else []), now=0)
                    self.assertEqual(flood.__length_hint__(), unread)

    def test_waiting_goes_by_the_games_own_clock(self):
        server, sleeps = self.serve(self.game.serve_over(Mailbox(self.office, 0))), []

        async def sleep(seconds):
            sleeps.append(seconds)

        with mock.patch("time.monotonic", return_value=5000) as clock, mock.patch("time.sleep", sleeps.append):
            server.update(0)
            clock.return_value += 0.01
            server.wait()
            with mock.patch("asyncio.sleep", sleep):
                asyncio.run(server.wait_async())
        self.assertEqual([round(seconds, 4) for seconds in sleeps], [round(1 / 60 - 0.01, 4)] * 2)

    def test_a_mismatch_names_the_type(self):
        self.serve(self.game.serve_over(Mailbox(self.office, 0)))
        other = declare()
        other.add_message(Crate)
        self.keep(other.join_over(Mailbox(self.office, 1)))
        with self.assertRaisesRegex(nr.DisconnectedError, "message"):
            self.play()


class EventLoop(unittest.IsolatedAsyncioTestCase):
    async def test_a_plain_handler_hands_a_leavers_objects_to_a_task(self):
        game, saved = declare(), asyncio.Queue()
        with game.serve(0, nr.OPEN, address=LOOPBACK) as server:
            server.on_join(lambda peer: server.add(Player(health=9), owner=peer))
            server.on_leave(lambda peer, _: saved.put(peer.owned(Player)))
            serving = asyncio.create_task(server.run_async())
            with game.join(LOOPBACK, server.port, nr.OPEN) as client:
                while not client.mine(Player):
                    await client.wait_async()
                    client.update(Controls())
            self.assertEqual([player.health for player in await asyncio.wait_for(saved.get(), 60)], [9])
            serving.cancel()
            await asyncio.wait([serving])

    async def test_a_server_a_client_and_a_slow_handler_share_one_loop(self):
        game = declare()
        server = game.serve(0, nr.OPEN, address=LOOPBACK)

        @server.on_join
        async def look_up(peer):
            await asyncio.sleep(0.01)
            server.add(Player(health=9), owner=peer)

        async def first_player():
            with game.join(LOOPBACK, server.port, nr.OPEN) as client:
                while not client.mine(Player):
                    await client.wait_async()
                    client.update(Controls())
                return client.mine(Player)[0]

        serving = asyncio.create_task(server.run_async())
        self.assertEqual((await asyncio.wait_for(first_player(), 60)).health, 9)
        serving.cancel()
        await asyncio.wait([serving])
        self.assertTrue(server.closed)
