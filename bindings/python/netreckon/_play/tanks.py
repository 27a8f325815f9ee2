"""The tank of XNA's Network Prediction sample, on an Entity at each end and a Clock."""

import math
from dataclasses import dataclass

from .. import Angle, Clock, Correction, CorrectionSource, Entity, Packet, Vec2
from ..report import Recorder
from .canvas import BLUE, GREEN, PAPER, RED, Area, Canvas, Point, mix, toward
from .network import FRAME_RATE
from .scene import Mark, Pad, Scene, Switch, Trail, bearing, clamp

_WIDTH, _HEIGHT = 1067, 600
_SEND_INTERVALS = (6, 3, 1)
_LEAST_CORRECTION = 0.2


@dataclass
class Tank:
    position: Vec2 = (266, 150)
    velocity: Vec2 = (0, 0)
    heading: Angle = -math.pi / 2
    turret: Angle = -math.pi / 2


@dataclass
class Sticks:
    """y is downward."""

    drive: Vec2
    aim: Vec2


def _turn(angle: float, stick: Point, share: float) -> float:
    return angle + math.remainder(bearing((0, 0), stick) - angle, math.tau) * share if any(stick) else angle


def _advance(tank: Tank, sticks: Sticks, _: object) -> None:
    tank.heading, tank.turret = _turn(tank.heading, sticks.drive, 0.01), _turn(tank.turret, sticks.aim, 0.03)
    push = max(math.cos(tank.heading) * sticks.drive[0] + math.sin(tank.heading) * sticks.drive[1], 0)
    dx, dy = toward(tank.velocity, tank.heading, push * push * 0.3)
    tank.position = clamp(tank.position[0] + dx, 0, _WIDTH), clamp(tank.position[1] + dy, 0, _HEIGHT)
    tank.velocity = dx * 0.9, dy * 0.9


class Tanks(Scene):
    title = "Tanks"
    about = "Arrows drive, and the turret follows the mouse."
    size = _WIDTH, _HEIGHT
    legend = (Mark("the owner's tank", BLUE, True), Mark("as a peer draws it", GREEN), Mark("packets", RED))
    delay_label = "catch-up"

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.prediction, self.smoothing = Switch("p", "Prediction"), Switch("e", "Smoothing")
        self.interval = Switch("n", "Sends", tuple(f"{FRAME_RATE // frames} / s" for frames in _SEND_INTERVALS))
        self.switches = [self.prediction, self.smoothing, self.interval]
        self.owner, self.peer = Entity(Tank, Sticks), Entity(Tank, Sticks)
        self.owner.set_state(Tank())
        self.peer.set_state(Tank())
        self._clock = Clock()
        self._trails = {BLUE: Trail(maxlen=330), GREEN: Trail(maxlen=330)}
        self._received = Trail(maxlen=45)

    def step(self, frame: int, now: float, pad: Pad | None) -> None:
        sticks = self._sticks(now, pad)
        interval = _SEND_INTERVALS[self.interval.index]
        self.owner.update_local(now, sticks, _advance)
        if frame % interval == 0:
            self._send(now, sticks)
        self.peer.set_prediction(self.prediction.on)
        self.peer.set_smoothing(interval / FRAME_RATE if self.smoothing.on else 0)
        for datagram in self.down.receive(now):
            self._read(frame, now, Packet.from_bytes(datagram))
        self.peer.update_remote(now, _advance)
        self._trails[BLUE].append(self.owner.display.position)
        self._trails[GREEN].append(self.peer.display.position)

    def _sticks(self, now: float, pad: Pad | None) -> Sticks:
        tank = self.owner.simulation
        if pad is None:
            goal = toward((_WIDTH / 2, _HEIGHT / 2), bearing((_WIDTH / 2, _HEIGHT / 2), tank.position) + 1.3, 170)
            drive = toward((0, 0), bearing(tank.position, goal), 1 if now % 2.3 < 2 else 0)
            return Sticks(drive, toward((0, 0), now * 1.2, 1))
        drive = toward((0, 0), bearing((0, 0), pad.move), any(pad.move))
        return Sticks(drive, toward((0, 0), bearing(tank.position, pad.pointer), 1) if pad.pointer else drive)

    def _send(self, now: float, sticks: Sticks) -> None:
        packet = Packet()
        packet.write_f64(now)
        packet.write_vec2(sticks.drive)
        packet.write_vec2(sticks.aim)
        header = len(packet)
        self.owner.write_packet(packet)
        self.field_bytes["send time and Sticks"] += header
        self.field_bytes["Tank"] += len(packet) - header
        self.down.send(now, bytes(packet))

    def _read(self, frame: int, now: float, packet: Packet) -> None:
        sent_s, sticks = packet.read_f64(), Sticks(packet.read_vec2(), packet.read_vec2())
        self._clock.set_round_trip(min(self.round_trip_s(now), 60))
        self.delay_s = self._clock.add_packet(now, sent_s)
        # Bringing the guess up to now first makes it comparable with what the packet says.
        self.peer.update_remote(now, _advance)
        guess, state_bits = self.peer.simulation.position, packet.position_bits
        if not self.peer.read_packet(now, packet, sent_s, self.delay_s, sticks, _advance):
            return
        packet.position_bits = state_bits
        self._received.append(packet.read_vec2())
        better = self.peer.simulation.position
        # An Entity keeps no log. Its guess was off because it lacked the owner's latest input.
        if math.dist(guess, better) > _LEAST_CORRECTION:
            self.note(now, [Correction(CorrectionSource.SERVER, frame, 0, Tank, "position", 0, guess, better, False)])

    def score(self) -> str:
        return f"drawn {math.dist(self.owner.display.position, self.peer.display.position):.0f} px from the truth"

    def draw(self, canvas: Canvas, stage: Area, now: float) -> None:
        field = self.paper(canvas, stage)
        with canvas.clipped(stage):
            for color, trail in self._trails.items():
                field.lines(trail, mix(PAPER, color, 0.55), 2)
            for position in self._received:
                field.circle(position, 3.5, RED)
            _draw_tank(field, self.peer.display)
            owner = self.owner.display
            outline = _plate(owner.position, owner.heading, -50, 50, -41, 41)
            field.lines([*outline, outline[0]], BLUE, 2)
            field.lines([owner.position, toward(owner.position, owner.turret, 76)], BLUE, 2)


def _plate(center: Point, angle: float, back: float, front: float, left: float, right: float) -> list[Point]:
    corners = ((back, left), (front, left), (front, right), (back, right))
    return [toward(toward(center, angle, along), angle + math.pi / 2, across) for along, across in corners]


def _draw_tank(field: Canvas, tank: Tank) -> None:
    dark = mix(GREEN, (0, 0, 0), 0.4)
    field.polygon(_plate(tank.position, tank.heading, -44, 44, -35, -21), dark)
    field.polygon(_plate(tank.position, tank.heading, -44, 44, 21, 35), dark)
    field.polygon(_plate(tank.position, tank.heading, -36, 39, -23, 23), GREEN)
    field.polygon(_plate(tank.position, tank.turret, 0, 66, -5, 5), dark)
    field.circle(tank.position, 18, dark)
    field.circle(tank.position, 14, mix(GREEN, PAPER, 0.35))
