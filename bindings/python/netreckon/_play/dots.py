"""The four-dots test, on a Predictor, an Interpolator, an InputSender and an InputQueue."""

import math
from dataclasses import dataclass
from typing import Annotated

from .. import I8, Field, InputQueue, InputSender, Interpolator, Missing, Packet, Predictor, Schema, Vec2
from ..report import Recorder
from .canvas import BLACK, BLUE, GREEN, PAPER, RED, SLATE, Area, Canvas, mix
from .network import FRAME_RATE
from .scene import Mark, Pad, Scene, Switch, Trail, clamp

_WIDTH, _HEIGHT, _MARGIN = 520, 270, 14
_START, _WALL_X, _SPEED = (100.0, 100.0), 400, 150
_FRAMES_PER_STATE = 6
_EASE_S = 0.4
# The bot's keys, and when in its round it lets go of them.
_ROUND = ((0.8, 1, 1), (1.7, 1, -1), (2.5, 1, 0), (3.3, -1, 1), (3.9, -1, 0), (4.6, -1, -1), (5.0, 0, 0))


@dataclass
class Dot:
    position: Annotated[Vec2, Field(precision=0.01, tolerance=0.2)] = _START


@dataclass
class Keys:
    x: Annotated[I8, Field(min=-1, max=1)]
    y: Annotated[I8, Field(min=-1, max=1)]


def _move(dot: Dot, keys: Keys, _: object = None) -> None:
    x, y = dot.position[0] + keys.x * _SPEED / FRAME_RATE, dot.position[1] + keys.y * _SPEED / FRAME_RATE
    dot.position = clamp(x, _MARGIN, _WIDTH - _MARGIN), clamp(y, _MARGIN, _HEIGHT - _MARGIN)


class Dots(Scene):
    title = "Four dots"
    about = "Arrows steer. The server answers ten times a second."
    size = _WIDTH, _HEIGHT
    legend = (Mark("predicted", BLACK), Mark("server", BLUE), Mark("received", RED), Mark("interpolated", GREEN))

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.prediction, self.reconciliation = Switch("p", "Prediction"), Switch("r", "Reconciliation")
        self.easing, self.interpolation = Switch("e", "Easing"), Switch("i", "Interpolation")
        self.switches = [self.prediction, self.reconciliation, self.easing, self.interpolation]
        self.black, self.blue, self.red, self.green = Dot(), Dot(), Dot(), Dot()
        self._trails = {BLACK: Trail(maxlen=50), GREEN: Trail(maxlen=50)}
        self._schema = Schema(Dot)
        self._queue = InputQueue(Keys, missing_input=Missing.WAIT)
        self._queue.start(0, 0)
        self._sender = InputSender(Keys, send_views=False)
        self._predictor = Predictor(Dot, Keys, max_corrections=64)
        self._predictor.reset(0, Dot())
        self._interpolator = Interpolator(Dot, send_rate=FRAME_RATE / _FRAMES_PER_STATE)

    def step(self, frame: int, now: float, pad: Pad | None) -> None:
        move = pad.move if pad else next((x, y) for until, x, y in _ROUND if now % _ROUND[-1][0] < until)
        self._send_input(frame, now, Keys(*move))
        if frame % _FRAMES_PER_STATE == 0:
            self._serve(frame, now)
        self._predictor.set_easing(_EASE_S if self.easing.on else 0)
        self._receive(now)
        predicted, interpolated = self._predictor.sample(now, 1), self._interpolator.sample(now, 0)
        self.black = predicted if self.prediction.on else self.red
        self.green = interpolated if interpolated and self.interpolation.on else self.red
        self._trails[BLACK].append(self.black.position)
        self._trails[GREEN].append(self.green.position)
        self.delay_s = self._interpolator.stats().delay_s

    def _send_input(self, frame: int, now: float, keys: Keys) -> None:
        for tick, due in self._sender.inputs(self._sender.sample_at(now, frame, keys, view_moment=0)):
            self._predictor.predict(tick, due, _move)
        packet = Packet()
        self._sender.write(packet)
        self.up.send(now, bytes(packet))

    def _serve(self, frame: int, now: float) -> None:
        for datagram in self.up.receive(now):
            self._queue.read(now, Packet.from_bytes(datagram))
        for keys, _ in self._queue.take(now, frame):
            _move(self.blue, keys)
            self.blue.position = min(self.blue.position[0], _WALL_X), self.blue.position[1]
        packet = Packet()
        self._queue.write_report(packet)
        report_bits = packet.length_bits
        self._schema.write(packet, self.blue)
        self.field_bytes["input report"] += report_bits / 8
        self.field_bytes["Dot.position"] += (packet.length_bits - report_bits) / 8
        self.down.send(now, bytes(packet))

    def _receive(self, now: float) -> None:
        for packet in map(Packet.from_bytes, self.down.receive(now)):
            report = self._sender.read_report(packet)
            if report is None:
                continue
            self.red = self._schema.read(packet)
            self._interpolator.push(now, report.server_tick, 0, self.red)
            if report.has_input_tick:
                # Taking the server's state for the present one leaves no inputs to replay: the dot rubber-bands.
                tick = report.input_tick if self.reconciliation.on else self._predictor.stats().tick
                self._predictor.reconcile(tick, self.red, _move)
        self.note(now, self._predictor.corrections())

    def score(self) -> str:
        return f"{math.dist(self.black.position, self.blue.position):.0f} px from the server"

    def draw(self, canvas: Canvas, stage: Area, now: float) -> None:
        field, wall_x = self.paper(canvas, stage), _WALL_X + 11
        with canvas.clipped(stage):
            field.box(Area(wall_x, -10, 5, _HEIGHT + 20), mix(PAPER, SLATE, 0.6))
        for line, words in enumerate(("a wall that only", "the server has")):
            field.text((wall_x + 13, _HEIGHT - 28 + 12 * line), words, SLATE)
        for color, trail in self._trails.items():
            trail.draw(field, color, 2)
        # The sizes differ so that all four show when they are in one place.
        for dot, radius, color in ((self.green, 12, GREEN), (self.red, 10, RED), (self.blue, 8, BLUE)):
            field.circle(dot.position, radius, color)
        field.circle(self.black.position, 6, BLACK)
