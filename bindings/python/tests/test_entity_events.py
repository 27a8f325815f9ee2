"""Messages that follow entities, and what has become of an entity since a client saw it."""

import unittest

import netreckon as nr
from game import Body
from pair import ME, Pair, of_kind

RAY = nr.Ray((0, 0, 0), (1, 0, 0), 100)


class EntityMessages(unittest.TestCase):
    def setUp(self) -> None:
        self.pair = Pair().play()
        self.pair.client_events.clear()
        self.server = self.pair.server

    def test_a_message_names_its_entity_and_comes_within_its_life(self) -> None:
        self.server.spawn(0, Body())
        self.server.send_to_entity(0, 5, b"ouch", channel=2)
        self.pair.play(10)
        self.server.despawn(0)
        spawned, message, despawned = self.pair.play().client_events
        self.assertEqual((type(spawned), type(despawned)), (nr.Spawned, nr.Despawned))
        self.assertEqual(message, nr.Message(5, b"ouch", None, message.tick, 2, entity=0))

    def test_a_message_to_a_replica_names_its_entity(self) -> None:
        self.server.spawn(0, Body())
        self.server.send_to_replica(ME, 0, 5, b"psst", channel=2)
        _, message = self.pair.play().client_events
        self.assertEqual(message, nr.Message(5, b"psst", None, message.tick, 2, entity=0))
        self.assertRaises(nr.NotFoundError, self.server.send_to_replica, ME + 1, 0, 5)

    def test_a_client_that_does_not_see_the_entity_gets_nothing(self) -> None:
        self.server.spawn(3, Body())
        self.server.set_visibility(ME, 3, nr.Visibility.NEVER)
        self.server.send_to_entity(3, 5)
        self.assertEqual(self.pair.play().client_events, [])

    def test_what_cannot_be_sent_is_refused(self) -> None:
        self.server.spawn(3, Body())
        self.assertRaises(nr.NotFoundError, self.server.send_to_entity, 4, 5)
        self.assertRaises(nr.InvalidArgumentError, self.server.send_to_entity, 3, 5, delivery=nr.Delivery.CAUGHT_UP)

    def test_a_caught_up_message_follows_the_whole_view_and_names_no_entity(self) -> None:
        for id in range(500):
            self.server.spawn(id, Body((id, id, id)))
        self.server.send_message(ME, 6, delivery=nr.Delivery.CAUGHT_UP)
        *spawns, message = self.pair.play(240).client_events
        self.assertEqual(len(of_kind(nr.Spawned, spawns)), 500)
        self.assertEqual(message, nr.Message(6, b"", None, message.tick))
        self.assertIsNone(message.entity)


class RewindInfos(unittest.TestCase):
    def setUp(self) -> None:
        self.pair = Pair(shapes=[nr.Sphere(1)])
        self.server = self.pair.server
        self.server.spawn(3, Body((10, 0, 0)))
        self.pair.play()

    def look(self, frames: int) -> nr.RewindInfo | None:
        self.pair.play(frames, take_inputs=True)
        return self.server.rewind_info(ME, 3)

    def test_a_hit_and_the_rewind_info_tell_of_a_teleport(self) -> None:
        before = self.look(30)
        self.assertFalse(before.has_teleported or self.server.raycast(ME, RAY).has_teleported)
        self.server.teleport(3, Body((0, 50, 0)))
        after = self.look(2)
        self.assertEqual((after.has_teleported, after.has_despawned), (True, False))
        self.assertGreater(after.moment, before.moment)
        match self.server.raycast(ME, RAY):
            case nr.Hit(3, 0, _, 9, (9, 0, 0), (-1, 0, 0), has_teleported=True):
                pass
            case other:
                self.fail(other)

    def test_the_rewind_info_tells_of_a_despawn_until_the_client_has_seen_it(self) -> None:
        self.look(30)
        self.server.despawn(3)
        self.assertTrue(self.look(2).has_despawned)
        self.assertIsNone(self.look(60))
