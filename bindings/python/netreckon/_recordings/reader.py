"""Opens a recording for a command, and decides what its damage means."""

from __future__ import annotations

import argparse
import contextlib
import math
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from .._generated.errors import BadPacketError, Error
from .._printable import printable
from .._recording import Recording
from .._text_file import FileError
from .._viewer import Viewer

_TIME = re.compile(r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d*)?|\.\d+)", re.ASCII)


def command_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m netreckon {name}", description=description)
    parser.add_argument("recording", type=Path, help="a recording or a clip, of any game")
    parser.add_argument("--salvage", action="store_true", help="pass over damaged chunks, and use the rest")
    return parser


def parse_time(text: str) -> float:
    """Seconds, from how `clock_time` writes them or from a plain number."""
    found = _TIME.fullmatch(text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90, 1:30 or 1:01:30.5")
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return (hours * 60 + minutes) * 60 + seconds


def clock_time(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours_and_minutes = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{hours_and_minutes}:{hundredths / 100:05.2f}"


def warn(path: Path, words: str) -> None:
    print(printable(f"netreckon: {path}: {words}"), file=sys.stderr)


class Reader:
    """A paused viewer with no manifest. Times are in seconds from the recording's start."""

    def __init__(self, path: Path, viewer: Viewer, salvages: bool, damage: list[str]) -> None:
        self.path, self.viewer, self.recording, self._salvages = path, viewer, viewer.recording, salvages
        self.info = self.recording.info()
        self.damage = damage
        """The cause and the place of all that has been passed over."""
        self._has_lost_heads = bool(damage) and self.info.unread_bytes > 0
        self.control(viewer.set_speed, 0)

    @property
    def position(self) -> float:
        return self.viewer.viewer_stats().position

    @property
    def seconds(self) -> float:
        return self.time_of(self.info.last_tick)

    def time_of(self, tick: float) -> float:
        return (tick - self.info.first_tick) / self.info.tick_rate

    def tick_at(self, seconds: float) -> float:
        # Rounding must not put a time that is exactly a tick's just past it.
        return self.info.first_tick + round(seconds * self.info.tick_rate, 6)

    def control(self, call: Callable[..., object], *arguments: object) -> None:
        """Makes one of the viewer's calls that can come to damage, which ends the command unless it salvages."""
        while True:
            try:
                call(*arguments)
                return
            except BadPacketError as error:
                if not self._salvages:
                    raise _damaged(self.path, error) from None
                if str(error) in self.damage:
                    return
                self.damage.append(str(error))
            except OSError as error:
                raise FileError(self.path, None, error.strerror or str(error)) from None
            # The viewer tells of one chunk in each call.
            call, arguments = self.viewer.step_recording, (0,)

    def follow(self, player: int | None) -> None:
        players = [each.client for each in self.recording.players()]
        if player is not None and player not in players:
            others = f"its players are {', '.join(map(str, players))}" if players else "it has none"
            raise FileError(self.path, None, f"there is no player {player}; {others}")
        self.control(self.viewer.follow, player)

    def check_time(self, flag: str, seconds: float) -> None:
        if math.ceil(self.tick_at(seconds)) > self.info.last_tick:
            cause = f"{flag} is {clock_time(seconds)}, and the recording ends at {clock_time(self.seconds)}"
            raise FileError(self.path, None, cause)

    def losses(self) -> list[str]:
        """What could not be used, of all that has been read."""
        unread = f"{self.info.unread_bytes:,} bytes"
        losses = list(self.damage)
        if self.info.gaps and not self._has_lost_heads:
            places = "1 place" if self.info.gaps == 1 else f"{self.info.gaps:,} places"
            losses.append(f"time is missing in {places}, where chunks were left out or recording was paused")
        if self._has_lost_heads:
            losses.append(f"{unread} cannot be read")
        elif self.info.unread_bytes:
            losses.append(f"the last {unread} are a chunk that was cut off, as by a crash")
        return losses


def _damaged(path: Path, error: Error) -> FileError:
    return FileError(path, None, f"{error}; --salvage uses the rest")


def _open(path: Path, salvages: bool) -> tuple[Recording, list[str]]:
    """A plain opening names the damage, and one that salvages tells whether anything is left."""
    try:
        return Recording.open(path), []
    except Error as error:
        try:
            recording = Recording.open(path, salvage=True)
        except BadPacketError:
            raise FileError(path, None, f"{error}; there is nothing for --salvage to use") from None
        if not salvages:
            recording.close()
            raise _damaged(path, error) from None
        return recording, [str(error)]


@contextlib.contextmanager
def reading(path: Path, salvages: bool) -> Iterator[Reader]:
    """Any of the library's errors within it becomes one that names the file."""
    try:
        with contextlib.ExitStack() as stack:
            try:
                recording, damage = _open(path, salvages)
                viewer = stack.enter_context(Viewer(None, stack.enter_context(recording)))
            except OSError as error:
                raise FileError(path, None, error.strerror or str(error)) from None
            yield Reader(path, viewer, salvages, damage)
    except Error as error:
        raise FileError(path, None, str(error)) from None
