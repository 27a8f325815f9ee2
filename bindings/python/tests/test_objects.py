import array
import ctypes
import struct
import unittest

import netreckon as nr
from game import Body, Controls, Point, Runner, run


class Clocks(unittest.TestCase):
    def test_an_exchange_gives_the_offset_and_round_trip(self):
        clock = nr.Clock()
        self.assertIsNone(clock.remote_time(0))
        self.assertAlmostEqual(clock.add_exchange(now=1.3, sent_s=101.2, asked_s=1.0, held_s=0.1), 0.1)
        self.assertAlmostEqual(clock.remote_time(1.3), 101.3)
        self.assertAlmostEqual(clock.stats().round_trip_s, 0.2)


class Links(unittest.TestCase):
    def test_configure_keeps_what_it_is_not_given(self):
        link = nr.Link(delay_s=0.5)
        self.assertRaises(nr.InvalidArgumentError, link.configure, loss=2)
        link.configure(duplicate=1)
        link.send(0, bytes(5000))
        self.assertEqual(list(link.receive(0.4)), [])
        self.assertEqual(list(link.arrivals(1)), [(0.5, bytes(5000))] * 2)

    def test_another_seed_or_queue_is_refused(self):
        link = nr.Link(seed=7)
        link.configure(seed=7, delay_s=1)
        self.assertRaisesRegex(nr.InvalidArgumentError, "seed", link.configure, seed=8, loss=1)
        self.assertRaisesRegex(nr.InvalidArgumentError, "queue_bytes", link.configure, queue_bytes=4096)
        link.send(0, b"kept")
        self.assertEqual(list(link.arrivals(9)), [(1, b"kept")])

    def test_a_trace_delays_and_drops(self):
        link = nr.Link()
        link.set_trace(0, [0.25, -1], interval_s=1)
        link.send(0.5, b"kept")
        link.send(1.5, b"lost")
        self.assertEqual((list(link.arrivals(9)), link.stats().lost), ([(0.75, b"kept")], 1))

    def test_a_capacity_trace_queues_and_drops(self):
        link = nr.Link(max_datagram_bytes=4, overhead_bytes=6, bottleneck_queue_bytes=10)
        link.set_capacity_trace(0, [0, 16], interval_s=1)
        self.assertRaisesRegex(nr.InvalidArgumentError, r"bytes_per_second\[0\]", link.set_capacity_trace, 0, [-1], 1)
        for datagram in (b"too long", b"hi", b"full"):
            link.send(0, datagram)
        self.assertEqual(list(link.arrivals(9)), [(1.5, b"hi")])
        self.assertEqual((link.stats().lost, link.stats().overflowed), (1, 1))


class Entities(unittest.TestCase):
    def test_the_games_own_write_and_read_are_used(self):
        mine, theirs = nr.Entity(Runner, Controls), nr.Entity(Runner, Controls, smoothing_s=0)
        mine.set_state(Runner(7))
        packet = nr.Packet()
        mine.write_packet(packet, write=lambda runner, out: out.write_u8(int(runner.position)))
        self.assertEqual(bytes(packet), b"\7")
        for outcome in (nr.Outcome.OK, nr.Outcome.DUPLICATE):
            packet.position_bits = 0
            read = theirs.read_packet(0, packet, 0, 0.05, Controls(1), run, read=lambda _, data: Runner(data.read_u8()))
            self.assertIs(read, outcome)
        self.assertEqual((theirs.simulation, theirs.input), (Runner(10), Controls(1)))

        theirs.input = Controls(2)
        drawn = array.array("d", [0])
        nr.Entity.update_remote_batch([theirs], 2 / 60, run, drawn)
        self.assertAlmostEqual(drawn[0], 14)
        self.assertRaises(nr.BufferTooSmallError, nr.Entity.update_remote_batch, [theirs, mine], 1, run, drawn)

    def test_switches_and_no_input(self):
        entity, packet = nr.Entity(Runner), nr.Packet()
        entity.set_state(Runner(4))
        entity.set_prediction(False)
        entity.set_smoothing(1)
        nr.Schema(Runner).write(packet, Runner(8))
        entity.read_packet(0, packet, 0, 0.1, None, lambda *_: self.fail("prediction is off"))
        self.assertEqual((entity.previous, entity.simulation, entity.stats().smoothing), (Runner(4), Runner(8), 1))

    def test_a_structure_is_stepped_in_place_with_no_input(self):
        def step(point, input, info):
            self.assertIsNone(input)
            point.position[0] += info.ticks

        entity = nr.Entity(Point)
        entity.update_local(0, None, step)
        self.assertEqual(entity.simulation.position[0], 1)


class Predictors(unittest.TestCase):
    def test_a_correction_replays_and_is_logged(self):
        predictor, replays = nr.Predictor(Runner, Controls, max_corrections=4), []

        def step(runner, controls, info):
            replays.append(info.replay)
            return Runner(runner.position + controls.speed)

        predictor.set_easing(0)
        for tick in (1, 2, 3):
            predictor.predict(tick, Controls(1), step)
        self.assertIs(predictor.predict(3, Controls(1), step), nr.Outcome.DUPLICATE)
        self.assertIs(predictor.reconcile(1, Runner(1), step), nr.Reconciled.MATCHED)
        self.assertIs(predictor.reconcile(2, Runner(12), step, input_missed=True), nr.Reconciled.CORRECTED)
        self.assertIs(predictor.reconcile(1, Runner(1), step), nr.Reconciled.LATE)
        self.assertEqual((predictor.sample(0, 1), replays), (Runner(13), [False, False, False, True]))
        self.assertEqual([each.name for each in nr.Reconciled if each], ["MATCHED", "CORRECTED"])
        logged = nr.Correction(nr.CorrectionSource.SERVER, 2, 0, Runner, "position", 0, (2,), (12,), False)
        self.assertEqual(list(predictor.corrections()), [logged])
        predictor.reconcile(3, Runner(50), step, teleport=True)
        self.assertEqual(predictor.stats().snaps, 1)


class Inputs(unittest.TestCase):
    def test_inputs_arrive_once_and_are_acknowledged(self):
        sender, queue, packet = nr.InputSender(Controls), nr.InputQueue(Controls), nr.Packet()
        queue.start(0, 0)
        queue.set_round_trip(0.1)
        for tick in (1, 2):
            due = sender.sample_at(0, tick, Controls(tick), view_moment=tick - 0.5)
            self.assertEqual(list(sender.inputs(due)), [(tick, Controls(tick))])
        sender.write(packet)
        self.assertTrue(queue.read(0, packet))
        taken = [pair for tick in (1, 2, 3) for pair in queue.take(0.1, tick)]
        self.assertEqual([(input.speed, info.real) for input, info in taken], [(1, True), (2, True), (2, False)])
        self.assertEqual(taken[1][1].view_moment, 1.5)
        self.assertRaisesRegex(TypeError, "view_moment", sender.sample, 0, Controls())
        packet.clear()
        queue.write_report(packet)
        self.assertEqual(sender.read_report(packet).server_tick, 3)
        packet.position_bits = 0
        self.assertIsNone(sender.read_report(packet))
        self.assertEqual((sender.stats().unacknowledged, queue.stats().missing), (0, 1))


class Interpolators(unittest.TestCase):
    def test_entities_come_and_go(self):
        interpolator, runners = nr.Interpolator(Runner), {id: Runner(id) for id in range(200)}
        self.assertIsNone(interpolator.advance(0))
        interpolator.push_batch(0, 0, runners.keys(), runners.values())
        self.assertIs(interpolator.push(0, 0, 5, Runner(5)), nr.Outcome.DUPLICATE)
        self.assertEqual((interpolator.sample_all(1), interpolator.count(1)), (runners, 200))
        self.assertEqual((interpolator.remove(5), interpolator.remove(5)), (True, False))
        self.assertEqual((interpolator.sample(1, 5), interpolator.moment(5)), (None, None))
        self.assertIsInstance(interpolator.moment(6), float)
        self.assertEqual([interpolator.despawn(1, 6) for _ in range(2)], [nr.Outcome.OK, nr.Outcome.DUPLICATE])
        interpolator.reset()
        self.assertEqual(interpolator.sample_all(2), {})

    def test_a_teleport_is_not_blended(self):
        interpolator, drawn = nr.Interpolator(Runner), set()
        for tick in range(60):
            if tick % 3 == 0:
                jumped = tick >= 30
                interpolator.push(tick / 60, tick, 1, Runner(100 * jumped), teleports=jumped, resting=True)
            drawn.add(interpolator.sample(tick / 60, 1).position)
        self.assertEqual(drawn, {0, 100})


class Histories(unittest.TestCase):
    def test_queries_see_the_past(self):
        history, ray = nr.History(Body), nr.Ray((5, -10), (0, 1), 100)
        history.set_default_shapes([nr.Sphere(1)])
        history.set_shapes(0, 2, [nr.Box((1, 1, 1), layers=2), nr.Capsule(1, (0, 0, 1), center=(0, 5), layers=4)])
        for tick in (0, 1):
            history.record(tick, [1, 2], [Body((10 * tick, 0, 0)), Body((5, 20, 0))])
        history.teleport(2, 1, Body((90, 0, 0)))
        history.despawn(2, 2)
        self.assertEqual(history.sample(0.5, 1), Body((5, 0, 0)))
        self.assertEqual(history.sample_all(2), {1: Body((90, 0, 0))})
        self.assertEqual(history.sample_into(1, None, bytearray(32)), 2)
        self.assertEqual(
            [(hit.entity, hit.distance) for hit in history.raycast_all(0.5, ray)], [(1, 9), (2, 29), (2, 34)]
        )
        self.assertEqual(history.raycast(0.5, ray, ignored_entity=1).point, (5, 19, 0))
        self.assertEqual(history.raycast(0.5, ray, layers=4).shape, 1)
        self.assertIsNone(history.raycast(2, ray))
        self.assertEqual([hit.entity for hit in history.overlap(1, nr.Sphere(2, (8, 0)))], [1])


class Buffers(unittest.TestCase):
    def setUp(self):
        self.interpolator = nr.Interpolator(Point)
        self.interpolator.push_batch(0, 0, array.array("I", [7, 8]), struct.pack("4f", 1, 2, 3, 4))

    def test_the_standard_librarys_buffers_are_filled_in_place(self):
        for states in ((Point * 2)(), bytearray(16), array.array("f", [0] * 4), (ctypes.c_float * 2 * 2)()):
            ids = (ctypes.c_uint32 * 2)()
            self.assertEqual(self.interpolator.sample_into(1, ids, states), 2)
            drawn = [tuple(point.position) for point in nr.Schema(Point).unpack(states)]
            self.assertEqual(dict(zip(ids, drawn, strict=True)), {7: (1, 2), 8: (3, 4)})

    def test_a_buffer_that_would_be_overrun_or_misread_is_refused(self):
        for error, ids, states in (
            (nr.BufferTooSmallError, None, bytearray(8)),
            (nr.BufferTooSmallError, None, bytearray()),
            (nr.BufferTooSmallError, array.array("I", [0]), bytearray(16)),
            (nr.InvalidArgumentError, None, bytearray(17)),
            (nr.InvalidArgumentError, None, memoryview(bytearray(32))[::2]),
            (TypeError, None, bytes(16)),
            (TypeError, None, [Point(), Point()]),
            (TypeError, None, array.array("d", [0] * 4)),
            (TypeError, array.array("H", [0] * 4), bytearray(16)),
        ):
            with self.subTest(ids=ids, states=states):
                self.assertRaises(error, self.interpolator.sample_into, 1, ids, states)
        self.assertRaisesRegex(ValueError, "1 ids for 2", self.interpolator.push_batch, 1, 3, [7], (Point * 2)())

    def test_a_buffer_that_is_too_small_is_told_the_number_needed(self):
        with self.assertRaises(nr.BufferTooSmallError) as caught:
            self.interpolator.sample_into(1, None, bytearray(8))
        self.assertEqual(caught.exception.needed, 2)

    def test_a_buffer_is_let_go_after_the_call(self):
        states = bytearray(16)
        self.interpolator.sample_into(1, None, states)
        states.clear()
        self.assertTrue(self.interpolator.push_batch(1, 3, [], states))
