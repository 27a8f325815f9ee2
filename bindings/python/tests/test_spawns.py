"""Spawns and despawns that a client predicts."""

import unittest
from dataclasses import dataclass
from typing import Annotated

import netreckon as nr
from match import Match
from pair import ME, of_kind

GUNNER, ROCKET, BURSTS_AT = 1, 100, 40


@dataclass
class Trigger:
    pulled: Annotated[bool, nr.Field(input_role=nr.InputRole.ONE_SHOT)] = False


@dataclass
class Gunner:
    health: nr.I32 = 0


@dataclass
class Rocket:
    flown: nr.I32 = 0


class Range(Match):
    def __init__(self, *, is_jammed: bool = False, server_bursts_at: int = BURSTS_AT) -> None:
        manifest = nr.Manifest(Trigger)
        manifest.add_type(Gunner)
        manifest.add_type(Rocket, predict_spawns=True)
        super().__init__(manifest, Trigger())
        self.is_jammed, self.bursts_at = is_jammed, server_bursts_at
        self.rocket: Rocket | None = None
        self.spawns: list[int | None] = []
        self.server.spawn(GUNNER, Gunner(), owner=ME)
        self.play()
        self.client_events.clear()

    def tick(self, input: Trigger) -> None:
        if self.rocket:
            self.rocket.flown += 1
            self.server.set_state(ROCKET, self.rocket)
            if self.rocket.flown >= self.bursts_at:
                self.server.despawn(ROCKET)
                self.rocket = None
        if input.pulled and not self.is_jammed:
            self.rocket = Rocket()
            self.server.spawn(ROCKET, self.rocket, owner=ME)

    def step(self, input: Trigger) -> None:
        for id, rocket in self.client.predicted_all(Rocket).items():
            rocket.flown += 1
            self.client.set_predicted(id, rocket)
            if rocket.flown == BURSTS_AT:
                self.client.despawn(id)
        if input.pulled:
            self.spawns.append(self.client.spawn(Rocket()))


class Spawns(unittest.TestCase):
    def test_a_rocket_is_drawn_at_once_and_then_confirmed(self) -> None:
        game = Range()
        game.press(Trigger(True))
        game.play(2)
        (provisional,) = game.client.sample_all(Rocket)
        self.assertGreaterEqual(provisional, nr.FIRST_PROVISIONAL_ID)
        game.play(90)
        spawned, confirmed, burst = game.client_events
        self.assertEqual((spawned.entity, spawned.repeated), (provisional, False))
        self.assertEqual(confirmed, nr.SpawnConfirmed(provisional, ROCKET, Rocket, confirmed.tick))
        self.assertEqual((burst.departure, burst.state), (nr.Departure.PREDICTED, Rocket(BURSTS_AT)))

    def test_a_replay_gets_the_same_id(self) -> None:
        game = Range()
        game.server.set_state(GUNNER, Gunner(5))
        game.press(Trigger(True))
        game.play()
        self.assertEqual(game.spawns[:2], [game.client_events[0].entity] * 2)

    def test_a_rocket_that_the_server_does_not_fire_is_refused(self) -> None:
        game = Range(is_jammed=True)
        game.press(Trigger(True))
        game.play(90)
        (refused,) = of_kind(nr.SpawnRefused, game.client_events)
        (gone,) = of_kind(nr.Despawned, game.client_events)
        self.assertEqual((refused.provisional_id, refused.entity_type), (game.spawns[0], Rocket))
        self.assertEqual(gone.departure, nr.Departure.REFUSED)

    def test_a_rocket_that_the_server_keeps_comes_back_as_a_repeat(self) -> None:
        game = Range(server_bursts_at=100)
        game.press(Trigger(True))
        game.play(180)
        for kind in nr.Spawned, nr.Despawned:
            self.assertEqual([event.repeated for event in of_kind(kind, game.client_events)], [False, True])

    def test_bad_spawns_are_refused(self) -> None:
        game = Range()
        self.assertRaisesRegex(nr.InvalidStateError, "step", game.client.spawn, Rocket())
        game.client.advance(game.now + 0.05, Trigger())
        next(game.client.steps())
        self.assertRaisesRegex(nr.InvalidStateError, "predict_spawns", game.client.spawn, Gunner())
        self.assertRaisesRegex(nr.NotFoundError, "not a type", game.client.spawn, Trigger())
        self.assertRaisesRegex(nr.NotFoundError, "77", game.client.despawn, 77)
