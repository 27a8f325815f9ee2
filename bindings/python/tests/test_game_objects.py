"""The game layer's objects: syncing, predicting, drawing in place, and the handlers for their lives."""

import asyncio
import itertools
import random
from dataclasses import dataclass
from typing import Annotated

import netreckon as nr
from table import Controls, Crate, Player, Point, Rocket, Say, Table, declare


class Objects(Table):
    def test_the_owner_predicts_and_the_others_follow(self):
        server, ada, bob = self.serve(), self.join(), self.join()
        ada.simulate_link(delay_s=0.05)
        self.play(180)
        (mine,) = ada.mine(Player)
        self.controls[ada] = Controls(speed=6)
        self.play(3)
        (served,) = server.peers[1].owned(Player)
        self.assertGreater(mine.position, 0)
        self.assertEqual(served.position, 0)

        self.play(57)
        self.controls[ada] = Controls()
        self.play()
        (seen,) = [player for player in bob.all(Player) if not bob.is_mine(player)]
        for player in (served, mine, seen):
            self.assertAlmostEqual(player.position, 6, delta=0.11)
        self.assertEqual(ada.core.stats().corrections, 0)
        self.assertIs(ada.mine(Player)[0], mine)

    def test_many_objects_are_synced_and_keep_their_identity(self):
        server, client = self.serve(), self.join()
        crates = [server.add(Crate(index)) for index in range(100)]
        self.play()
        drawn = {crate.position: crate for crate in client.all(Crate)}
        for crate in crates[::2]:
            server.remove(crate)
        for crate in crates:
            crate.position += 0.5
        self.play()
        self.assertEqual(len(client.all(Crate)), 50)
        for index in range(1, 100, 2):
            self.assertEqual(drawn[index].position, index + 0.5)
            self.assertIs(server.find(client.id_of(drawn[index])), crates[index])
        self.assertNotIn(drawn[0], client)

    def test_handlers_hear_of_spawns_changes_and_despawns_in_order(self):
        server, client, heard = self.serve(), self.join(), []
        client.on_spawn(Player)(lambda player, _: heard.append(("spawn", player.health)))
        client.on_change(Player, "health")(lambda _, before, after: heard.append((before.health, after.health)))
        client.on_despawn(Player)(lambda player, event: heard.append((event.departure, player.health)))
        self.play()
        heard.clear()
        ghost = server.add(Player(health=7))
        self.play()
        ghost.health = 3
        self.play()
        server.remove(ghost)
        self.play()
        self.assertEqual(heard, [("spawn", 7), (7, 3), (nr.Departure.DESPAWNED, 3)])

    def test_a_life_between_two_snapshots_has_its_state(self):
        server, client, heard = self.serve(), self.join(), []
        client.on_spawn(Crate)(lambda crate, _: heard.append(crate.position))
        client.on_despawn(Crate)(lambda crate, _: heard.append(crate.position))
        self.play()
        for start in range(1, 7):
            crate = server.add(Crate(start))
            self.play(1)
            server.remove(crate)
            self.play(30)
        self.assertEqual(heard, [start for start in range(1, 7) for _ in range(2)])

    def test_the_games_own_classes_are_sent_and_drawn_into(self):
        @dataclass
        class Chest(Crate):
            loot: str = "gold"

        class Sprite:
            def __init__(self, state):
                self.image = f"crate at {state.position}"

        server, client = self.serve(), self.join()
        client.set_factory(Crate, Sprite)
        chest = server.add(Chest(2))
        self.play()
        chest.position = 5
        self.play()
        (sprite,) = client.all(Crate)
        self.assertEqual((sprite.image, sprite.position, server.all(Chest)), ("crate at 2.0", 5, [chest]))

    def test_what_a_leaver_owns_goes_unless_it_is_handed_on(self):
        server, ada, bob = self.serve(), self.join(), self.join()
        self.play()
        leaver, stayer = server.peers
        crate = server.add(Crate(), owner=leaver)
        server.on_leave(lambda peer, _: server.set_owner(crate, stayer))
        ada.close()
        self.play()
        self.assertEqual((len(bob.all(Player)), bob.mine(Crate), server.owner_of(crate)), (1, [Crate()], stayer))

        late = server.add(Crate(), owner=leaver)
        self.play(1)
        self.assertNotIn(late, server)

    def test_an_object_with_no_owner_is_stepped_and_a_teleport_is_not_drawn_on_its_way(self):
        server, client, drawn = self.serve(), self.join(), []
        rocket, crate = server.add(Rocket()), server.add(Crate())
        self.play()
        self.assertEqual(rocket.position, 60)
        crate.position = 100
        server.teleport(crate)
        for _ in range(30):
            self.play(1)
            drawn.append(client.all(Crate)[0].position)
        self.assertEqual(set(drawn), {0, 100})

    def test_a_predicted_spawn_keeps_its_object(self):
        server, client, spawned = self.serve(), self.join(), []
        client.simulate_link(delay_s=0.05)
        client.on_spawn(Rocket)(lambda rocket, _: spawned.append(rocket))

        @server.on_input
        def launch(peer, controls):
            if controls.fire:
                (player,) = peer.owned(Player)
                player.health -= 1
                server.add(Rocket(player.position), owner=peer)
            for rocket in peer.owned(Rocket):
                if rocket.position >= 40:
                    server.remove(rocket)

        @client.on_step
        def foresee(controls, _step):
            if controls.fire:
                (player,) = filter(client.is_mine, client.predicted(Player))
                player.health -= 1
                client.spawn(Rocket(player.position))
            for rocket in client.predicted(Rocket):
                if rocket.position >= 40:
                    client.despawn(rocket)

        self.play(180)
        self.controls[client] = Controls(fire=True)
        self.play(1)
        self.controls[client] = Controls()
        self.play(2)
        self.assertEqual((len(spawned), server.all(Rocket)), (1, []))
        self.assertEqual(client.mine(Player)[0].health, 99)
        self.play(25)
        self.assertIs(client.find(server.id_of(server.all(Rocket)[0])), spawned[0])
        self.play()
        self.assertEqual((len(spawned), client.all(Rocket), client.core.stats().corrections), (1, [], 0))

    def test_a_hosts_predicted_spawn_has_its_state(self):
        host, first = self.keep(self.game.host(0, nr.OPEN, address="127.0.0.1")), []
        host.server.on_join(lambda peer: host.server.add(Player(), owner=peer))
        host.server.on_input(lambda peer, controls: controls.fire and host.server.add(Rocket(7), owner=peer))
        host.on_step(lambda controls, _: controls.fire and host.spawn(Rocket(7)))
        host.on_spawn(Rocket)(lambda rocket, _: first.append(rocket.position))
        self.play()
        self.controls[host] = Controls(fire=True)
        self.play(1)
        self.controls[host] = Controls()
        self.play(5)
        self.assertEqual(first, [7])

    def test_inputs_that_wait_are_each_rounded_as_the_client_rounds_them(self):
        self.serve(missing_input=nr.Missing.WAIT)
        client = self.join(send_rate=20)
        client.simulate_link(delay_s=0.03, jitter_s=0.08, loss=0.2)
        self.play(360)
        self.controls[client] = Controls(speed=1)
        self.play(600)
        self.assertGreater(client.mine(Player)[0].position, 9)
        self.assertEqual(client.core.stats().corrections, 0)

    def test_an_object_takes_every_input_after_the_one_that_added_it(self):
        server, client, ages = self.serve(missing_input=nr.Missing.WAIT), self.join(send_rate=20), []
        client.simulate_link(delay_s=0.03, jitter_s=0.08, loss=0.2)

        @server.on_input
        def launch(peer, _controls):
            ages[:] = [rocket.position for rocket in peer.owned(Rocket)]
            if len(ages) < 200:
                server.add(Rocket(), owner=peer)

        self.play(600)
        self.assertEqual([ages[0] - age for age in ages], list(range(200)))

    def test_each_shot_is_handled_once(self):
        @dataclass
        class Trigger:
            fire: Annotated[bool, nr.Field(input_role=nr.InputRole.SHOT)]

        self.game, shots = nr.Game(Trigger), []
        self.game.add_type(Player)
        server, client = self.serve(), self.join()
        server.on_shot(lambda peer, trigger: shots.append((peer.id, trigger)))
        with self.assertRaisesRegex(TypeError, "on_shot handler sleep cannot be async"):
            server.on_shot(asyncio.sleep)
        for fire, frames in ((False, 60), (True, 1), (False, 60)):
            self.controls[client] = Trigger(fire)
            self.play(frames)
        self.assertEqual(shots, [(1, Trigger(True))])

    def test_those_who_leave_together_are_all_gone_from_peers(self):
        server, leavers, left = self.serve(), [self.join(), self.join()], []
        server.on_leave(lambda *_: left.append(server.peers))
        self.play()
        for leaver in leavers:
            leaver.close()
        self.play(2)
        self.assertEqual(left, [[], []])

    def test_an_owner_with_authority_moves_the_servers_object(self):
        self.game = declare(owner_mode=nr.Mode.AUTHORITATIVE)
        server, client = self.serve(), self.join()
        self.play()
        self.controls[client] = Controls(speed=6)
        self.play()
        self.controls[client] = Controls()
        self.play(120)
        self.assertAlmostEqual(server.all(Player)[0].position, 6, delta=0.11)

    def test_an_owner_that_gains_authority_starts_from_the_state_just_set(self):
        self.game = declare(owner_mode=nr.Mode.AUTHORITATIVE)
        server, client = self.serve(), self.join()
        stray = server.add(Player())
        self.play()
        stray.position = 50
        server.set_owner(stray, server.peers[0])
        self.play()
        self.assertEqual((stray.position, client.find(server.id_of(stray)).position), (50, 50))

    def test_a_ticks_events_see_what_an_owner_with_authority_last_said(self):
        self.game = declare(owner_mode=nr.Mode.AUTHORITATIVE)
        server, client, seen = self.serve(), self.join(), []
        self.play()
        (player,) = server.all(Player)
        server.on_message(Say)(lambda *_: seen.append(player == server.core.state(Player, server.id_of(player))))
        self.controls[client] = Controls(speed=6)
        for _ in range(30):
            client.send(Say(""))
            self.play(1)
        self.assertTrue(len(seen) > 20 and all(seen) and player.position > 1)

    def test_an_object_that_changes_hands_takes_that_ticks_step_as_if_it_had_not(self):
        server, ada, bob, chance = self.serve(), self.join(), self.join(), random.Random(2)
        self.controls[ada], self.controls[bob] = Controls(speed=60), Controls(speed=120)
        self.play()
        ball, starts = server.add(Player()), []
        server.on_input(lambda *_: server.set_owner(ball, chance.choice([None, *server.peers])))
        server.on_tick(lambda: starts.append((ball.position, server.owner_of(ball))))
        self.play()
        self.assertEqual(len({owner for _, owner in starts}), 3)
        for (before, owner), (after, _) in itertools.pairwise(starts):
            self.assertAlmostEqual(after - before, owner.input.speed / 60 if owner else 0, delta=0.02)

    def test_the_plain_state_serves_if_a_factory_raises(self):
        server, client = self.serve(), self.join()
        client.set_factory(Crate, lambda _: 1 / 0)
        crate = server.add(Crate(2))
        self.assertRaises(ZeroDivisionError, self.play)
        crate.position = 5
        self.play()
        self.assertEqual(client.all(Crate), [Crate(5)])

    def test_references_become_objects_at_both_ends(self):
        server, client, pointed = self.serve(), self.join(), []
        crate = server.add(Crate(4))
        server.on_message(Point)(lambda _, point: server.send_to(server.resolve(point.target), Say("hit")))
        client.on_message_to(Say)(lambda entity, say: pointed.append((entity, say.text)))
        client.on_message(Point)(lambda point: client.send(Point(client.reference(client.resolve(point.target)))))
        self.play()
        server.broadcast(Point(server.reference(crate)))
        self.play()
        self.assertEqual(pointed, [(Crate(4), "hit")])
        self.assertEqual((server.reference(None), client.reference(Crate())), (nr.NO_REFERENCE, nr.NO_REFERENCE))

    def test_a_level_clears_the_objects(self):
        server, client = self.serve(), self.join()
        crate = server.add(Crate())
        self.play()
        server.begin_level(2)
        self.play()
        self.assertEqual((crate in server, server.peers[0].owned(Player), client.all(Crate)), (False, [], []))

    def test_mistakes_are_named_and_change_nothing(self):
        server, client = self.serve(), self.join()
        crate = server.add(Crate())
        mistakes = [
            (nr.AlreadyExistsError, "added already", lambda: server.add(crate)),
            (nr.NotFoundError, "Say was not declared with Game.add_type", lambda: server.add(Say(""))),
            (nr.NotFoundError, "Crate was not declared with Game.add_message", lambda: client.send(crate)),
            (nr.NotFoundError, "has not been added", lambda: server.remove(Crate())),
            (nr.NotFoundError, "no field 'size'", lambda: client.on_change(Crate, "size")),
            (nr.InvalidArgumentError, "Player.health", lambda: server.add(Player(health=300))),
            (TypeError, r"function of \(peer\), not <class", lambda: server.on_join(Player)),
            (TypeError, r"must take \(peer, disconnected\)", lambda: server.on_leave(lambda peer: None)),
            (TypeError, "expected a class", lambda: client.on_message(print)),
            (nr.InvalidStateError, "on_step", lambda: client.predicted(Player)),
            (nr.InvalidStateError, "InputRole.SHOT", lambda: server.on_shot(print)),
            (TypeError, "must be a Peer", lambda: server.add(Crate(), owner=1)),
            (TypeError, "must be a passphrase", lambda: self.game.serve(0, None, address="127.0.0.1")),
        ]
        for error, words, mistake in mistakes:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                mistake()
        self.play()
        self.assertEqual((len(client.all(Crate)), len(client.all(Player))), (1, 1))

    def test_a_step_that_returns_a_new_state_is_refused(self):
        game = nr.Game()
        game.add_type(Crate, lambda crate, _: Crate(crate.position + 1))
        with game.serve(0, nr.OPEN, address="127.0.0.1") as server, self.assertRaisesRegex(TypeError, "in place"):
            server.add(Crate())
            server.update(0)
