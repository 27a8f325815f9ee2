"""A recording that is being watched: where it is, what is drawn, and what each control does."""

import math
from collections import deque
from dataclasses import dataclass, field

from .._generated.records import Marker
from .ground import PLANES, Ground, Position
from .owners import Owners
from .reader import Reader

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64)
_TRAIL_POINTS, _TRAIL_STEP_S = 12, 0.1
# Going back to a marker passes over one that was this recently played, so that it can be repeated.
_MARKER_GRACE_S = 0.5


@dataclass
class Figure:
    cls: type
    id: int
    owner: int | None
    position: Position
    trail: deque[Position] = field(default_factory=lambda: deque(maxlen=_TRAIL_POINTS))


class Replay:
    def __init__(self, reader: Reader, ground: Ground, plane: str, is_flipped: bool = False) -> None:
        self.reader, self.ground, self.plane, self.is_flipped = reader, ground, plane, is_flipped
        self.markers = sorted(reader.recording.markers(), key=lambda marker: marker.tick)
        self.players = [player.client for player in reader.recording.players()]
        self.speed, self.is_paused = 1.0, False
        self.figures: dict[tuple[type, int], Figure] = {}
        self._viewer, self._owners = reader.viewer, Owners(reader.viewer)
        self._trail_tick = 0.0

    @property
    def followed(self) -> int | None:
        return self._viewer.viewer_stats().followed

    @property
    def has_ended(self) -> bool:
        return self._viewer.viewer_stats().ended

    def update(self, now: float, *, is_held: bool = False) -> None:
        """Plays a frame. It is held while the bar is dragged."""
        reader = self.reader
        reader.control(self._viewer.set_speed, 0 if self.is_paused or is_held else self.speed)
        reader.control(self._viewer.advance, now)
        self._owners.update()
        is_trail_due = reader.position >= self._trail_tick + _TRAIL_STEP_S * reader.info.tick_rate
        self._trail_tick = reader.position if is_trail_due else self._trail_tick
        earlier, self.figures = self.figures, {}
        for cls in self.ground.fields:
            for id, position in self.ground.positions(self._viewer, cls):
                figure = self.figures[cls, id] = earlier.get((cls, id)) or Figure(cls, id, None, position)
                figure.owner, figure.position = self._owners.of(id), position
                if is_trail_due:
                    figure.trail.append(position)

    def seek(self, tick: float) -> None:
        self.reader.control(self._viewer.seek, tick)
        self._forget_trails()

    def skip(self, seconds: float) -> None:
        self.seek(self.reader.position + seconds * self.reader.info.tick_rate)

    def step(self, direction: int) -> None:
        """Pauses at the next whole tick, or the one before."""
        self.is_paused, position = True, self.reader.position
        if direction > 0:
            self.reader.control(self._viewer.step_recording, math.floor(position) + 1 - position)
        else:
            self.seek(math.ceil(position) - 1)

    def toggle_pause(self) -> None:
        """At the end, it plays again from the start."""
        if self.has_ended:
            self.seek(self.reader.info.first_tick)
            self.is_paused = False
        else:
            self.is_paused = not self.is_paused

    def change_speed(self, direction: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + direction, 0), len(SPEEDS) - 1)]

    def follow(self, player: int | None) -> None:
        self.reader.follow(player)
        self._forget_trails()

    def follow_next(self, direction: int) -> None:
        choices = [None, *self.players]
        self.follow(choices[(choices.index(self.followed) + direction) % len(choices)])

    def go_to_marker(self, direction: int) -> None:
        position, grace = self.reader.position, _MARKER_GRACE_S * self.reader.info.tick_rate * (not self.is_paused)
        if direction > 0:
            ticks = [marker.tick for marker in self.markers if marker.tick > position][:1]
        else:
            ticks = [marker.tick for marker in self.markers if marker.tick < position - grace][-1:]
        for tick in ticks:
            self.seek(tick)

    def last_marker(self) -> Marker | None:
        position = self.reader.position
        return next((marker for marker in reversed(self.markers) if marker.tick <= position), None)

    def next_plane(self, direction: int) -> None:
        self.plane = PLANES[(PLANES.index(self.plane) + direction) % len(PLANES)]

    def _forget_trails(self) -> None:
        self.figures, self._trail_tick = {}, self.reader.position
