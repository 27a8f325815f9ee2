"""What a suite needs to declare a benchmark and to run its programs."""

import functools
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LINKS = ("wired", "wifi-stalls", "wifi-noisy", "starlink", "lte")
CODERS = ("fast", "compact")


class MissingRecordingError(Exception):
    """A benchmark needs a file that the folder of recordings lacks."""


@dataclass(frozen=True)
class Context:
    shared: Path
    everything: bool
    """True for a full run, in which a suite also prints its wider tables."""

    def file(self, name: str) -> Path:
        """Every file of the recordings is found here, so that a benchmark which lacks one can be left out by name."""
        path = self.shared / name
        if not path.is_file():
            raise MissingRecordingError(name)
        return path

    def trace(self, name: str) -> Path:
        return self.file(f"traces/{name}")


@dataclass(frozen=True)
class Benchmark:
    name: str
    measure: Callable[[Context], float]
    at_most: float | None = None
    at_least: float | None = None

    def meets(self, value: float) -> bool:
        return (self.at_most is None or value <= self.at_most) and (self.at_least is None or value >= self.at_least)


@functools.cache
def make(target: str) -> Path:
    """Builds a make target, and returns its path."""
    subprocess.run(["make", "-s", target], cwd=ROOT, check=True, stdout=sys.stderr)
    return ROOT / target


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def figures(program: str, *arguments: str | Path) -> dict[str, float]:
    """Builds and runs benches/PROGRAM.c, which prints `NAME VALUE` lines."""
    lines = output(make(f"build/bench/{program}"), *arguments).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}
