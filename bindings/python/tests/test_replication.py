import array
import contextlib
import io
import re
import unittest
from dataclasses import dataclass

import netreckon as nr
from game import Body, Controls, Runner, run
from netreckon.__main__ import main

ME, MINE, TARGET = 7, 1, 2


@dataclass
class Ghost(Runner):
    pass


def declare(*types):
    manifest = nr.Manifest(Controls)
    for entity_type in types:
        manifest.add_type(entity_type, [nr.Sphere(1)] if entity_type is Body else [])
    return manifest


class Replication(unittest.TestCase):
    def setUp(self):
        with declare(Runner, Body, Ghost) as manifest:
            self.server, self.client = nr.Server(manifest), nr.Client(manifest, max_corrections=16)
        self.up, self.down = nr.Link(delay_s=0.05), nr.Link(delay_s=0.05)
        self.frame, self.runner = 0, Runner()
        self.server.spawn(MINE, self.runner, owner=ME)
        self.server.spawn(TARGET, Body((10, 0, 0)))
        self.play()

    def play(self, speed=0, frames=60):
        server, client = self.server, self.client
        for _ in range(frames):
            self.frame += 1
            now = self.frame / 60
            for datagram in self.up.receive(now):
                with contextlib.suppress(nr.DisconnectedError):
                    server.receive(now, ME, datagram)
            for _ in server.ticks(now):
                for id in server.clients():
                    for controls, _ in server.inputs(id):
                        run(self.runner, controls)
                server.set_state(MINE, self.runner)
            for datagram in server.packets(now, ME):
                self.down.send(now, datagram)
            for datagram in self.down.receive(now):
                with contextlib.suppress(nr.DisconnectedError):
                    client.receive(now, datagram)
            client.advance(now, Controls(speed))
            for controls, _ in client.steps():
                runners = client.predicted_all(Runner)
                client.set_predicted_batch(
                    Runner, runners, [Runner(r.position + controls.speed) for r in runners.values()]
                )
            for datagram in client.packets(now):
                self.up.send(now, datagram)

    def test_joining_and_leaving_are_events(self):
        self.assertEqual([(type(event), event.client) for event in self.server.events()], [(nr.Connected, ME)])
        connected, *spawns = self.client.events()
        self.assertEqual((connected.client, self.client.stats().client_id), (ME, ME))
        spawned = {(event.entity, event.entity_type, event.owner) for event in spawns}
        self.assertEqual(spawned, {(MINE, Runner, ME), (TARGET, Body, None)})
        self.server.despawn(TARGET)
        self.play()
        self.assertEqual([(type(event), event.entity) for event in self.client.events()], [(nr.Despawned, TARGET)])
        self.client.disconnect()
        self.play()
        self.assertEqual([event.reason for event in self.server.events()], [nr.Reason.CLOSED])
        self.assertIs(self.client.stats().state, nr.ClientState.DISCONNECTED)

    def test_the_server_can_end_a_connection(self):
        self.server.disconnect(ME)
        self.play()
        self.assertIs(self.client.stats().reason, nr.Reason.CLOSED)

    def test_prediction_leads_and_a_correction_is_explained(self):
        self.play(speed=1)
        self.assertGreater(self.client.predicted(Runner, MINE).position, self.runner.position)
        self.play()
        list(self.client.corrections())
        self.runner.position = -5
        self.play()
        (correction,) = self.client.corrections()
        self.assertEqual((correction.entity_type, correction.field, correction.server), (Runner, "position", (-5,)))
        self.assertEqual(self.client.confirmed(Runner, MINE), Runner(-5))
        ids, states = array.array("I", [0]), array.array("d", [0])
        self.assertEqual((self.client.predicted_into(Runner, ids, states), ids[0], states[0]), (1, MINE, -5))
        self.assertEqual((self.client.sample_into(Runner, ids, states), states[0]), (1, -5))
        self.assertGreater(self.client.field_bytes(Runner), self.client.field_bytes(Runner, "position"))
        self.assertEqual(self.server.field_bytes(ME, Body, "health"), self.client.field_bytes(Body, "health"))
        self.assertAlmostEqual(self.server.connection_stats(ME).round_trip_s, 0.1, delta=0.04)

    def test_messages_go_both_ways(self):
        self.client.send_message(1, b"up", nr.Delivery.UNRELIABLE)
        self.server.send_message(ME, 2, bytearray(b"down"))
        self.server.broadcast(3)
        self.play()
        events = [*self.server.events(), *self.client.events()]
        messages = [(e.message_type, e.data, e.client) for e in events if isinstance(e, nr.Message)]
        self.assertEqual(messages, [(1, b"up", ME), (2, b"down", None), (3, b"", None)])

    def test_a_query_sees_what_the_client_saw(self):
        self.server.teleport(TARGET, Body((10, 50, 0)))
        self.play(frames=6)
        ray = nr.Ray((0, 0, 0), (1, 0, 0), 100)
        self.assertEqual((self.server.raycast(ME, ray).entity, self.server.raycast(None, ray)), (TARGET, None))
        self.assertEqual(self.server.raycast_all(ME, ray, ignored_entity=TARGET), [])
        self.assertEqual(self.server.rewound_state(ME, Body, TARGET), Body((10, 0, 0)))
        self.assertEqual(self.server.state(Body, TARGET), Body((10, 50, 0)))
        self.server.set_shapes(TARGET, [nr.Sphere(60)])
        self.play()
        self.assertEqual([hit.entity for hit in self.server.overlap(ME, nr.Sphere(1))], [TARGET])

    def test_a_despawned_entity_is_still_where_the_client_saw_it(self):
        self.server.despawn(TARGET)
        self.assertEqual(self.server.rewound_state(ME, Body, TARGET), Body((10, 0, 0)))
        self.assertIsNone(self.server.rewound_state(ME, Body, 999))

    def test_the_server_decides_what_is_seen_and_how(self):
        server = self.server
        server.set_bytes_per_second(ME, 2000)
        server.set_priority(ME, TARGET, 2)
        for change, mode in (
            (lambda: server.set_view(ME, (0, 0), 5), None),
            (lambda: server.clear_view(ME), nr.Mode.INTERPOLATED),
            (lambda: server.set_owner(TARGET, ME), nr.Mode.PREDICTED),
            (lambda: server.set_mode(ME, TARGET, nr.Mode.RECKONED), nr.Mode.RECKONED),
            (lambda: server.set_visibility(ME, TARGET, nr.Visibility.NEVER), None),
        ):
            change()
            self.play()
            info = self.client.replica_info(TARGET)
            visible = server.replica_info(TARGET, client=ME).visible
            self.assertEqual((info and info.mode, visible), (mode, mode is not None))

    def test_types_of_one_size_are_never_mixed_up(self):
        self.assertRaisesRegex(TypeError, "is a Runner, not a Ghost", self.server.set_state, MINE, Ghost())
        self.assertRaises(TypeError, self.server.state, Ghost, MINE)
        self.assertRaises(TypeError, self.client.set_predicted, MINE, Ghost())
        self.assertRaises(nr.Error, self.server.set_state_batch, Ghost, [MINE], [Ghost()])
        for view in (self.client.predicted, self.client.confirmed, self.client.sample):
            self.assertIsNone(view(Ghost, MINE))
        self.assertRaisesRegex(nr.NotFoundError, "Controls", self.server.spawn, 3, Controls())
        self.assertRaises(nr.AlreadyExistsError, declare, Runner, Runner)

    def test_no_number_stands_for_none_or_everyone(self):
        self.assertRaisesRegex(ValueError, "owner is -1", self.server.set_owner, MINE, -1)
        for reserved in (2**32 - 2, 2**32 - 1):
            self.assertRaisesRegex(ValueError, "reserved", self.server.send_message, reserved, 0)
        self.assertRaises(TypeError, self.server.send_message, None, 0)

    def test_noise_and_a_mismatch_raise(self):
        self.assertRaises(nr.Error, self.client.receive, 1, b"noise")
        (hello, *_) = nr.Client(declare(Body)).packets(0)
        self.assertRaises(nr.SchemaMismatchError, self.server.receive, 1, 8, hello)


class HostMode(unittest.TestCase):
    def test_a_client_with_no_input_sees_its_own_server(self):
        manifest = nr.Manifest()
        manifest.add_type(Body)
        server, client = nr.Server(manifest), nr.Client(manifest)
        bodies = {id: Body((id, 0, 0), id) for id in range(100)}
        for id, body in bodies.items():
            server.spawn(id, body)
        for frame in range(60):
            client.advance(frame / 60, None)
            list(client.steps())
            client.exchange(frame / 60, server, ME)
            list(server.ticks(frame / 60))
            client.exchange(frame / 60, server, ME)
        self.assertEqual(client.sample_all(Body), bodies)


class Demo(unittest.TestCase):
    def test_every_technique_helps(self):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.assertEqual(main(["--seconds", "8"]), 0)
        *costs, (hits_without, hits_with) = re.findall(r" ([\d.]+) +([\d.]+)$", output.getvalue(), re.MULTILINE)
        self.assertEqual([float(with_) < float(without) / 4 for without, with_ in costs], [True] * 3)
        self.assertGreater(float(hits_with), float(hits_without) + 50)

    def test_a_bad_command_line_is_explained(self):
        for arguments, message in ((["fly"], "no command 'fly'"), (["--loss-percent", "nan"], "outside 0 to 50")):
            with contextlib.redirect_stderr(io.StringIO()) as errors, self.assertRaises(SystemExit):
                main(arguments)
            self.assertIn(message, errors.getvalue())
