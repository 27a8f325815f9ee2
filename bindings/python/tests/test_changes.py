"""The events for the fields and lives that a client watches."""

import unittest

import netreckon as nr
from game import Body
from pair import ME, Pair


class Changes(unittest.TestCase):
    def setUp(self) -> None:
        self.pair = Pair()
        self.server, self.client = self.pair.server, self.pair.client
        self.server.spawn(1, Body(health=100))
        self.heard()

    def heard(self):
        self.pair.client_events.clear()
        return self.pair.play().client_events

    def test_a_field_is_told_by_name_with_both_states(self) -> None:
        self.client.watch_field(Body, "health")
        self.server.set_state(1, Body((1, 2, 3), 70))
        (event,) = self.heard()
        self.assertEqual(event, nr.FieldChanged(1, Body, "health", Body(health=100), Body((1, 2, 3), 70), event.tick))

    def test_every_field_can_be_watched_at_once(self) -> None:
        self.client.watch_field(Body)
        self.server.set_state(1, Body((1, 2, 3), 70))
        self.assertEqual([event.field for event in self.heard()], ["position", "health"])
        self.assertRaises(nr.NotFoundError, self.client.watch_field, Body, "mana")

    def test_owners_modes_and_departures_are_told(self) -> None:
        self.client.watch_lifecycle(Body)
        self.server.set_owner(1, ME)
        owner, mode = self.heard()
        self.assertEqual(owner, nr.OwnerChanged(1, Body, None, ME, owner.tick))
        self.assertEqual(mode, nr.ModeChanged(1, Body, nr.Mode.INTERPOLATED, nr.Mode.PREDICTED, mode.tick))
        self.server.set_visibility(ME, 1, nr.Visibility.NEVER)
        (gone,) = self.heard()
        self.assertEqual((gone.departure, gone.state), (nr.Departure.OUT_OF_VIEW, Body(health=100)))

    def test_a_despawn_that_is_not_watched_has_neither_reason_nor_state(self) -> None:
        self.server.despawn(1)
        (gone,) = self.heard()
        self.assertEqual(gone, nr.Despawned(1, Body, None, gone.tick))
