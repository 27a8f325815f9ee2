"""A port of scenario.c, which says what it is for."""

import struct
import sys
from dataclasses import dataclass
from typing import Annotated

import netreckon as nr

FRAMES, FRAMES_PER_TICK, TICK_RATE, DRONES = 360, 2, 30, 12
PLAYER, SHIP_ID = 7, 100
LEVEL, LEVEL_FRAME = 3, 240
GUNNER, SAILORS, FIRST_ROCKET, FUSE, HAIL = 0, 2, 200, 20, 5
HULL = nr.Sphere(3)
RAY = nr.Ray((-50, 0.5, 0), (1, 0, 0), 500)


@dataclass
class Input:
    move: Annotated[nr.DVec2, nr.Field(precision=0.015625, min=-1, max=1)] = (0, 0)
    fire: Annotated[bool, nr.Field(input_role=nr.InputRole.ONE_SHOT)] = False


@dataclass
class Ship:
    position: Annotated[nr.DVec2, nr.Field(precision=0.001)] = (0, 0)
    velocity: Annotated[nr.DVec2, nr.Field(precision=0.001, rate_of="position")] = (0, 0)
    heading: Annotated[nr.DAngle, nr.Field(precision=0.001)] = 0
    shots: nr.I32 = 0


@dataclass
class Drone:
    position: Annotated[nr.Vec3, nr.Field(precision=0.01)]
    rotation: Annotated[nr.Quat, nr.Field(precision=0.002)]


@dataclass
class Crate:
    kind: nr.U16
    label: Annotated[str, nr.Field(capacity=8)]


@dataclass
class Hold:
    name: Annotated[str, nr.Field(capacity=16)]
    crates: Annotated[list[Crate], nr.Field(capacity=16)]
    route: Annotated[list[nr.DVec2], nr.Field(capacity=4, precision=0.01)]


@dataclass
class Sailor:
    deck: nr.Parent = nr.NO_REFERENCE
    mate: nr.Reference = nr.NO_REFERENCE
    position: Annotated[nr.DVec2, nr.Field(precision=0.001)] = (0, 0)

    def walk(self, input: Input) -> None:
        self.position = (self.position[0] + input.move[0] / 8, self.position[1] + input.move[1] / 8)


@dataclass
class Rocket:
    position: Annotated[nr.DVec2, nr.Field(precision=0.001)]
    fuse: nr.I32 = FUSE

    def burns_out(self) -> bool:
        self.position = (self.position[0] + 0.5, self.position[1])
        self.fuse -= 1
        return self.fuse <= 0


@dataclass
class Hail:
    rocket: nr.Reference
    tick: nr.I32


@dataclass
class Crossing:
    ferry: Ship
    oldest: int = FIRST_ROCKET
    next: int = FIRST_ROCKET


input_schema, ship_schema, drone_schema = nr.Schema(Input), nr.Schema(Ship), nr.Schema(Drone)


class Hash:
    value = 14695981039346656037

    def bytes(self, data):
        for byte in data:
            self.value = (self.value ^ byte) * 1099511628211 % 2**64

    def numbers(self, *numbers):
        self.bytes(struct.pack(f"<{len(numbers)}d", *numbers))

    def ship(self, ship):
        self.numbers(*ship.position, *ship.velocity, ship.heading, ship.shots)

    def drones(self, drones):
        for id, drone in drones.items():
            self.numbers(id, *drone.position, *drone.rotation)


def random_axes():
    seed = 1
    while True:
        seed = (seed * 1664525 + 1013904223) % 2**32
        yield (seed >> 16) / 32768 - 1


digest, axes = Hash(), random_axes()


def steer(input, frame):
    if frame % 20 == 0:
        input.move = (next(axes), next(axes))
    input.fire = frame % 25 == 0


def fly(ship, input, info=None):
    ship.velocity = tuple(v * 0.9 + move for v, move in zip(ship.velocity, input.move, strict=True))
    ship.position = tuple(p + v / TICK_RATE for p, v in zip(ship.position, ship.velocity, strict=True))
    ship.heading += input.move[0] / 8
    ship.shots += input.fire


def fly_on_server(ship, input, tick):
    fly(ship, input)
    if tick % 40 == 0:
        ship.velocity = (ship.velocity[0], ship.velocity[1] + 3)


def drone_at(id, tick):
    t = tick / 60 - id / 4
    c, s = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
    return Drone((id * 8 + c, s * 4, t), (0, s * 0.6, s * 0.8, c))


def bad_link(seed):
    return nr.Link(seed=seed, delay_s=0.04, jitter_s=0.02, loss=0.1, duplicate=0.05, reorder=0.05)


def send(link, now, datagram):
    digest.bytes(bytes(datagram))
    link.send(now, bytes(datagram))


def packets(link, now):
    return map(nr.Packet.from_bytes, link.receive(now))


def reckon():
    link, clock, input = bad_link(1), nr.Clock(), Input()
    mine, theirs = (nr.Entity(Ship, Input, tick_rate=TICK_RATE) for _ in range(2))
    clock.set_round_trip(0.1)
    for frame in range(FRAMES):
        now = frame / 60
        steer(input, frame)
        mine.update_local(now, input, fly)
        if frame % 6 == 0:
            packet = nr.Packet()
            packet.write_f64(now)
            input_schema.write(packet, input)
            mine.write_packet(packet)
            send(link, now, packet)
        for packet in packets(link, now):
            sent_s, heard = packet.read_f64(), input_schema.read(packet)
            theirs.read_packet(now, packet, sent_s, clock.add_packet(now, sent_s), heard, fly)
        theirs.update_remote(now, fly)
        digest.ship(theirs.display)


def predict():
    up, down, input, truth = bad_link(2), bad_link(3), Input(), Ship()
    sender, queue = nr.InputSender(Input, tick_rate=TICK_RATE), nr.InputQueue(Input, tick_rate=TICK_RATE)
    predictor = nr.Predictor(Ship, Input, tick_rate=TICK_RATE)
    sender.start(0, 0, 0.1)
    queue.start(0, 0)
    for frame in range(1, FRAMES):
        now, tick = frame / 60, frame // FRAMES_PER_TICK
        for packet in packets(up, now):
            queue.read(now, packet)
        if frame % FRAMES_PER_TICK == 0:
            for used, _ in queue.take(now, tick):
                fly_on_server(truth, used, tick)
            packet = nr.Packet()
            queue.write_report(packet)
            ship_schema.write(packet, truth, nr.Scope.OWNER)
            send(down, now, packet)
        for packet in packets(down, now):
            if report := sender.read_report(packet):
                predictor.reconcile(report.input_tick, ship_schema.read(packet, nr.Scope.OWNER), fly)
        steer(input, frame)
        due = sender.sample(now, input, view_moment=0)
        for made, used in sender.inputs(due):
            predictor.predict(made, used, fly)
        packet = nr.Packet()
        sender.write(packet)
        send(up, now, packet)
        digest.ship(predictor.sample(now, due.moment % 1))


def play_back():
    link, ids = bad_link(4), range(DRONES)
    interpolator, history = nr.Interpolator(Drone, tick_rate=TICK_RATE), nr.History(Drone, tick_rate=TICK_RATE)
    history.set_default_shapes([HULL])
    for frame in range(FRAMES):
        now, tick = frame / 60, frame // FRAMES_PER_TICK
        if frame % 4 == 0:
            packet, drones = nr.Packet(), [drone_at(id, tick) for id in ids]
            packet.write_i64(tick)
            for drone in drones:
                drone_schema.write(packet, drone)
            history.record(tick, ids, drones)
            send(link, now, packet)
        for packet in packets(link, now):
            interpolator.push_batch(now, packet.read_i64(), ids, [drone_schema.read(packet) for _ in ids])
        if (moment := interpolator.advance(now)) is not None:
            digest.drones(interpolator.sample_all(now))
            if hit := history.raycast(moment, RAY):
                digest.numbers(hit.entity, hit.distance)


def hold_at(tick):
    crates = [Crate((tick // 40 + i) * 37, "tungsten" if i % 8 else "ore") for i in range((16 + tick // 50) % 17)]
    return Hold("Zoë" if tick // 50 % 2 else "Al", crates, [(tick / 8, i) for i in range(tick // 20 % 5)])


def haul():
    up, down, manifest = bad_link(21), bad_link(22), nr.Manifest(mtu=256)
    manifest.add_type(Hold)
    server, client = nr.Server(manifest), nr.Client(manifest)
    server.spawn(1, hold_at(0))
    for frame in range(FRAMES):
        now = frame / 60
        for datagram in up.receive(now):
            server.receive(now, PLAYER, datagram)
        for tick in server.ticks(now):
            server.set_state(1, hold_at(tick))
        for datagram in server.packets(now, PLAYER):
            send(down, now, datagram)
        for datagram in down.receive(now):
            client.receive(now, datagram)
        client.advance(now, None)
        for datagram in client.packets(now):
            send(up, now, datagram)
        if hold := client.sample(Hold, 1):
            digest.bytes(hold.name.encode())
            for crate in hold.crates:
                digest.numbers(crate.kind, len(crate.label))
            for point in hold.route:
                digest.numbers(*point)


def serve_tick(server, tick, ship):
    for id in range(DRONES):
        server.set_state(id, drone_at(id, tick))
    if tick == 100:
        server.set_view(PLAYER, (0, 0, 0), 20)
        server.set_view(PLAYER, (60, 0, 0), 10, view=1)
        server.set_client_team(PLAYER, 1)
        server.set_entity_team(DRONES - 1, 1)
    for client in server.clients():
        for input, _ in server.inputs(client):
            fly_on_server(ship, input, tick)
            server.set_state(SHIP_ID, ship)
            if input.fire and (hit := server.raycast(client, RAY)):
                digest.numbers(hit.entity, hit.distance)
                server.send_message(client, hit.entity, b"hit")


def populate(server, ship):
    server.spawn(SHIP_ID, ship, owner=PLAYER)
    for id in range(DRONES):
        server.spawn(id, drone_at(id, 0))


def time_scale_at(frame):
    return 1 if frame < 100 or frame >= 190 else 0.25 if frame < 130 else 0 if frame < 160 else 2


def replicate():
    up, down, input, truth = bad_link(5), bad_link(6), Input(), Ship()
    manifest = nr.Manifest(Input, tick_rate=TICK_RATE, send_rate=15)
    manifest.add_type(Ship)
    manifest.add_type(Drone, [HULL], team_visibility=nr.Visibility.ALWAYS)
    server, client = nr.Server(manifest), nr.Client(manifest, loads_levels=True)
    client.watch_field(Ship, "shots")
    populate(server, truth)
    kinds_in_c = {
        nr.Message: 0,
        nr.Connected: 1,
        nr.Disconnected: 2,
        nr.Spawned: 3,
        nr.Despawned: 4,
        nr.Level: 7,
        nr.FieldChanged: 9,
    }
    for frame in range(FRAMES):
        now = frame / 60
        server.set_time_scale(time_scale_at(frame))
        if frame == LEVEL_FRAME:
            server.begin_level(LEVEL)
            populate(server, truth)
        for datagram in up.receive(now):
            server.receive(now, PLAYER, datagram)
        for tick in server.ticks(now):
            serve_tick(server, tick, truth)
        for datagram in server.packets(now, PLAYER):
            send(down, now, datagram)

        for datagram in down.receive(now):
            client.receive(now, datagram)
        steer(input, frame)
        client.advance(now, input)
        for used, step in client.steps():
            digest.numbers(step.oldest_tick)
            if ship := client.predicted(Ship, SHIP_ID):
                fly(ship, used)
                client.set_predicted(SHIP_ID, ship)
        for datagram in client.packets(now):
            send(up, now, datagram)
        for event in client.events():
            digest.numbers(kinds_in_c[type(event)], event.tick)
            if isinstance(event, nr.Level):
                client.mark_ready()
        if ship := client.sample(Ship, SHIP_ID):
            digest.ship(ship)
        digest.drones(client.sample_all(Drone))


def race_frame(client, id, now, input):
    client.advance(now, input)
    for _ in client.steps():
        for owner, ship in client.predicted_all(Ship).items():
            if found := client.owner_input(owner):
                used, info = found
                digest.numbers(info.guessed_ticks)
                fly(ship, used)
                client.set_predicted(owner, ship)
    if ship := client.sample(Ship, 1 - id):
        digest.ship(ship)


def race():
    manifest = nr.Manifest(Input, tick_rate=TICK_RATE)
    manifest.add_type(Ship, other_mode=nr.Mode.PREDICTED, forward_inputs=True)
    server, ships = nr.Server(manifest), [Ship(), Ship()]
    seats = [(nr.Client(manifest), bad_link(20 + id), bad_link(30 + id), Input()) for id in range(len(ships))]
    for id, (client, *_) in enumerate(seats):
        client.set_input_delay(1 + id)
        server.spawn(id, ships[id], owner=id)
    for frame in range(FRAMES):
        now = frame / 60
        for _ in server.ticks(now):
            for id in server.clients():
                for used, _ in server.inputs(id):
                    fly(ships[id], used)
                    server.set_state(id, ships[id])
        for id, (client, up, down, input) in enumerate(seats):
            for datagram in server.packets(now, id):
                send(down, now, datagram)
            for datagram in down.receive(now):
                client.receive(now, datagram)
            steer(input, frame)
            race_frame(client, id, now, input)
            for datagram in client.packets(now):
                send(up, now, datagram)
            for datagram in up.receive(now):
                server.receive(now, id, datagram)


def serve_sailor(server: nr.Server[Input], id: int, tick: int, game: Crossing) -> None:
    input, _ = server.player_input(PLAYER, id)
    sailor = server.state(Sailor, id)
    sailor.walk(input)
    if input.fire and id == GUNNER:
        server.spawn(game.next, Rocket(sailor.position), owner=PLAYER)
        server.send_message(PLAYER, HAIL, Hail(server.reference(game.next), tick))
        game.next += 1
    elif input.fire:
        sailor = server.reparent(id, nr.NO_REFERENCE if sailor.deck else server.reference(SHIP_ID), sailor)
    server.commit_state(id, sailor)


def serve_crossing(server: nr.Server[Input], tick: int, game: Crossing) -> None:
    fly(game.ferry, Input((0.25, 0.5)))
    server.set_state(SHIP_ID, game.ferry)
    for id in range(game.oldest, game.next):
        rocket = server.state(Rocket, id)
        is_spent = rocket.burns_out()
        server.commit_state(id, rocket)
        if is_spent:
            server.despawn(id)
            game.oldest += 1
    for client in server.clients():
        for _ in server.inputs(client):
            for id in range(SAILORS):
                serve_sailor(server, id, tick, game)


def predict_crossing(client: nr.Client[Input]) -> None:
    for id, rocket in client.predicted_all(Rocket).items():
        is_spent = rocket.burns_out()
        client.commit_predicted(id, rocket)
        if is_spent:
            client.despawn(id)
    for id, sailor in client.predicted_all(Sailor).items():
        if not (found := client.player_input(id, id)):
            continue
        input, _ = found
        sailor.walk(input)
        moved = None
        if input.fire and id == GUNNER:
            client.spawn(Rocket(sailor.position))
        elif input.fire:
            moved = client.reparent(id, nr.NO_REFERENCE if sailor.deck else client.reference(SHIP_ID), sailor)
        client.commit_predicted(id, moved or sailor)


def hash_reference(client: nr.Client[Input], reference: nr.Reference) -> None:
    if (id := client.resolve(reference)) is not None:
        digest.numbers(id)


def watch_crossing(client: nr.Client[Input]) -> None:
    for event in client.events():
        match event:
            case nr.Message(value=Hail() as hail):
                digest.numbers(hail.tick)
                hash_reference(client, hail.rocket)
            case nr.SpawnConfirmed():
                digest.numbers(event.provisional_id, event.entity)
            case nr.Despawned():
                digest.numbers(event.departure, event.repeated)
    for id in range(SAILORS):
        if (drawn := client.sample(Sailor, id)) and (local := client.sample_local(Sailor, id)):
            digest.numbers(*drawn.position, *local.position)
            hash_reference(client, drawn.deck)
            hash_reference(client, drawn.mate)
    for id, rocket in client.sample_all(Rocket).items():
        digest.numbers(id, *rocket.position)


def cross() -> None:
    up, down, inputs, game = bad_link(40), bad_link(41), (Input(), Input()), Crossing(Ship())
    manifest = nr.Manifest(Input, tick_rate=TICK_RATE)
    manifest.add_type(Ship, rotation_field="heading")
    manifest.add_type(Sailor)
    manifest.add_type(Rocket, predict_spawns=True)
    manifest.add_message(HAIL, Hail)
    server, client = nr.Server(manifest), nr.Client(manifest, local_players=SAILORS)
    server.spawn(SHIP_ID, game.ferry)
    server.spawn(GUNNER, Sailor(), owner=PLAYER)
    server.spawn(1, Sailor(mate=server.reference(GUNNER)), owner=PLAYER)
    for frame in range(FRAMES):
        now = frame / 60
        for datagram in up.receive(now):
            server.receive(now, PLAYER, datagram)
        for tick in server.ticks(now):
            serve_crossing(server, tick, game)
        for datagram in server.packets(now, PLAYER):
            send(down, now, datagram)

        for datagram in down.receive(now):
            client.receive(now, datagram)
        for input in inputs:
            steer(input, frame)
        client.set_player_input(1, inputs[1])
        client.advance(now, inputs[0])
        for _ in client.steps():
            predict_crossing(client)
        for datagram in client.packets(now):
            send(up, now, datagram)
        watch_crossing(client)


for part in (reckon, predict, play_back, haul, race, cross, replicate):
    part()
    if len(sys.argv) > 1 or part is replicate:
        print(f"{digest.value:016x}")
