"""A client of the game layer that plays a recording."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from .._layout import Input
from .._viewer import Viewer
from .client import GameClient
from .declarations import EntityType, MessageType
from .scene import Replica

_FRAME_S = 1 / 60


class _NoNetwork:
    """There is something new to draw in every frame."""

    def receive(self, now: float) -> None:
        pass

    def send(self, now: float) -> None:
        pass

    def next_time(self, now: float) -> float:
        return now + _FRAME_S

    def wait(self, now: float, max_wait_s: float) -> None:
        time.sleep(min(max_wait_s, _FRAME_S))

    def close(self) -> None:
        pass


class GameViewer(GameClient[Input]):
    """A GameClient whose objects and messages come from a recording. `Game.play` makes one.

    It has no steps, and `mine` gives the followed player's objects. After a seek or a change of player, the next
    `update` despawns every object, and spawns those that are there.
    """

    def __init__(
        self, core: Viewer[Input], types: Mapping[type, EntityType], messages: Mapping[type, MessageType]
    ) -> None:
        """Not public. `Game.play` makes one."""
        super().__init__(core, _NoNetwork(), types, messages)
        self.core: Viewer[Input] = core
        """The Viewer, for its stats and the rest."""
        self.recording = core.recording
        """It has the markers, the players, and the first and the last tick."""

    @property
    def position(self) -> float:
        """In the recording's ticks."""
        return self.core.viewer_stats().position

    @property
    def ended(self) -> bool:
        """It is at the last tick, where it stays until it seeks."""
        return self.core.viewer_stats().ended

    def set_speed(self, speed: float) -> None:
        """0 pauses it, 1 is the default, and the most is 1,000."""
        self.core.set_speed(speed)

    def seek(self, moment: float) -> None:
        """Goes to a moment in the recording's ticks, with none of the messages of the time between."""
        self.core.seek(moment)

    def step_recording(self, ticks: float = 1) -> None:
        """Moves by some ticks, whatever the speed. A step back is a seek."""
        self.core.step_recording(ticks)

    def follow(self, player: int | None) -> None:
        """Shows the world as the peer with this id drew it, or with None all that the recording has."""
        self.core.follow(player)

    def send(self, message: Any) -> None:
        """Does nothing, so that the game's handlers can be the same as in a match."""
        self._message_type(type(message))

    def _check_takes_clips(self) -> None:
        """The same goes for `on_clip`."""

    def _exchange(self, input: Input, now: float) -> None:
        self.core.advance(now)

    def _owns(self, replica: Replica) -> bool:
        return replica.owner is not None and replica.owner == self.core.viewer_stats().followed
