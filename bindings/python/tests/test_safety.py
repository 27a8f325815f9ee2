"""The faults that bindings are known for: lost exceptions, freed handles and wrapped integers."""

import copy
import gc
import math
import threading
import unittest
import weakref

import netreckon as nr
from game import Body, Controls, Runner, run
from netreckon._generated import c


def raising(error):
    def function(state, *_):
        state.position = 999
        raise error

    return function


def predictor_at_five():
    predictor = nr.Predictor(Runner, Controls)
    for tick in range(1, 6):
        predictor.predict(tick, Controls(1), run)
    return predictor


class Exceptions(unittest.TestCase):
    def assert_carried(self, call, observe):
        for error in (KeyError("game"), KeyboardInterrupt(), StopIteration(), nr.CallbackError("the game's own")):
            before = observe()
            with self.assertRaises(type(error)) as caught:
                call(raising(error))
            self.assertIs(caught.exception, error)
            self.assertIsNone(error.__context__)
            self.assertEqual(observe(), before)

    def test_they_come_back_from_a_predictor_and_change_nothing(self):
        predictor = predictor_at_five()
        for call in (lambda f: predictor.predict(6, Controls(1), f), lambda f: predictor.reconcile(3, Runner(13), f)):
            self.assert_carried(call, lambda: (predictor.state, predictor.stats()))
        self.assertIs(predictor.reconcile(3, Runner(13), run), nr.Reconciled.CORRECTED)
        self.assertEqual(predictor.state, Runner(15))

    def test_they_come_back_from_every_callback_of_an_entity_and_change_nothing(self):
        entity, packet = nr.Entity(Runner, Controls), nr.Packet()
        entity.write_packet(packet)
        entity.read_packet(0, packet, 0, 0.1, Controls(1), run)
        entity.write_packet(packet)
        for call in (
            lambda f: entity.update_local(0.105, Controls(2), f),
            lambda f: entity.update_remote(0.105, run, blend=f),
            lambda f: entity.update_remote(0.1, f),
            lambda f: nr.Entity.update_remote_batch([entity], 0.1, f, bytearray(8)),
            lambda f: entity.write_packet(packet, write=f),
            lambda f: entity.read_packet(0.1, packet, 1, 0.2, Controls(2), f),
            lambda f: entity.read_packet(0.1, packet, 1, 0.2, Controls(2), run, read=f),
        ):
            self.assert_carried(
                call, lambda: (entity.simulation, entity.display, entity.input, entity.stats(), packet.position_bits)
            )

    def test_a_step_that_makes_a_bad_state_raises(self):
        predictor = predictor_at_five()
        self.assertRaisesRegex(TypeError, "expected Runner", predictor.predict, 6, Controls(), lambda *_: 0)
        self.assertRaisesRegex(nr.Error, "position", predictor.predict, 6, Controls(), lambda *_: Runner(math.nan))
        self.assertEqual(predictor.state, Runner(5))

    def test_a_step_may_call_another_object_whose_step_fails(self):
        outer, inner = predictor_at_five(), predictor_at_five()

        def step(runner, controls, info):
            self.assertRaises(KeyError, inner.predict, 6, controls, raising(KeyError()))
            run(runner, controls)

        outer.predict(6, Controls(1), step)
        self.assertEqual((outer.state, inner.state), (Runner(6), Runner(5)))


class Lifetimes(unittest.TestCase):
    def test_a_closed_object_names_itself(self):
        manifest = nr.Manifest()
        manifest.add_type(Runner)
        makers = [nr.Clock, nr.Link, nr.InputSender, nr.InputQueue]
        owners = [make() for make in makers] + [nr.Server(manifest), nr.Client(manifest)]
        owners += [make(Runner) for make in (nr.Entity, nr.Predictor, nr.Interpolator, nr.History)]
        for owner in owners:
            with owner:
                owner.stats()
            owner.close()
            self.assertTrue(owner.closed)
            self.assertRaisesRegex(nr.InvalidHandleError, f"{type(owner).__name__} is closed", owner.stats)

    def test_a_closed_argument_names_itself(self):
        with nr.Packet() as packet:
            pass
        self.assertRaisesRegex(nr.InvalidHandleError, "Packet is closed", nr.Entity(Runner).write_packet, packet)

    def test_closing_or_calling_during_a_call_is_refused_and_harmless(self):
        predictor, errors = predictor_at_five(), []

        def close_from_another_thread(*_):
            def close():
                try:
                    predictor.close()
                except nr.BusyError as error:
                    errors.append(str(error))

            thread = threading.Thread(target=close)
            thread.start()
            thread.join()

        for step in (lambda *_: predictor.close(), lambda *_: predictor.state):
            self.assertRaisesRegex(nr.BusyError, "(?i)predictor", predictor.predict, 6, Controls(), step)
        self.assertTrue(predictor.predict(6, Controls(), close_from_another_thread))
        self.assertEqual((len(errors), predictor.closed, predictor.state), (1, False, Runner(5)))

    def test_dropping_the_last_reference_frees_it_only_after_the_call(self):
        holder = [predictor_at_five()]
        handle, alive = holder[0]._handle, weakref.ref(holder[0])

        def step(*_):
            holder.clear()
            gc.collect()
            self.assertIsNotNone(alive())

        self.assertTrue(holder[0].predict(6, Controls(), step))
        self.assertRaises(nr.InvalidHandleError, c.nr_predictor_set_easing, handle, 0)

    def test_a_handle_cannot_be_copied(self):
        self.assertRaisesRegex(TypeError, "Clock", copy.copy, nr.Clock())


class Arguments(unittest.TestCase):
    def test_integers_never_wrap(self):
        interpolator, packet = nr.Interpolator(Body), nr.Packet()
        for message, call in {
            "id is -1": lambda: interpolator.push(0, 0, -1, Body()),
            "id is 4294967296": lambda: interpolator.sample(0, 2**32),
            "tick is 9223372036854775808": lambda: interpolator.despawn(2**63, 0),
            "ids is -1": lambda: interpolator.push_batch(0, 0, [-1], [Body()]),
            "value is 256": lambda: packet.write_u8(256),
            "value is -129": lambda: packet.write_i8(-129),
            "channel is 256": lambda: packet.write_color((0, 0, 0, 256)),
            "capacity is -1": lambda: nr.Packet(-1),
            "seed is -1": lambda: nr.Link(seed=-1),
            "layers is -1": lambda: nr.History(Body).set_default_shapes([nr.Sphere(1, layers=-1)]),
        }.items():
            with self.subTest(message):
                self.assertRaisesRegex(nr.InvalidArgumentError, message, call)
        self.assertEqual((interpolator.stats().entities, len(packet)), (0, 0))

    def test_a_wrong_type_or_setting_is_named(self):
        self.assertRaisesRegex(TypeError, "id must be an integer", nr.Interpolator(Body).remove, 1.0)
        self.assertRaisesRegex(TypeError, "now must be a number", nr.Clock().remote_time, "1")
        self.assertRaisesRegex(TypeError, "no setting 'delay'.*delay_s", nr.Link, delay=1)
        self.assertRaisesRegex(ValueError, "null character", nr.History, Body, position_field="position\0x")
        self.assertRaisesRegex(ValueError, "loss", nr.Link, loss=2)
        self.assertRaises(TypeError, nr.Link().send, 0, 5)
