"""Scores any program that plays recorded motion over a recorded link, as the `replay` sample does.

The program is called as `PROGRAM MOTION.csv NETWORK.csv FRAMES.csv --send-rate N --frame-rate N`.
"""

import csv
import functools
import json
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .harness import ROOT, Context, make, output

FIGURES = ("lag_ms", "stutter_pct", "jolt_pct", "miss_cm")
TICK_RATE = 60
WARM_UP_S = 5
# A body is drawn from a little after its first tick, and the run ends a little before its last is due.
LEAST_SHARE_DRAWN = 0.995


@dataclass(frozen=True)
class Run:
    motion: str
    link: str
    send_rate: int = 20
    frame_rate: int = 60


@dataclass(frozen=True)
class Row:
    run: Run
    who: str
    figures: dict[str, float]


def published_rows(context: Context) -> list[Row]:
    """The limits, and the peers' scores."""
    with context.trace("scores.csv").open(newline="") as file:
        return [
            Row(Run(row["motion"], row["link"]), row["who"], {name: float(row[name]) for name in FIGURES})
            for row in csv.DictReader(file)
        ]


def limits(context: Context) -> list[Row]:
    return [row for row in published_rows(context) if row.who == "limit"]


def limits_at_other_rates() -> list[Row]:
    runs = (Run("cars", "wired", sends, frames) for sends in (10, 20, 30) for frames in (30, 60, 144))
    return [
        Row(run, "limit", dict(zip(FIGURES, (30 + 1000 / run.send_rate, 0.5, 5, 2), strict=True)))
        for run in runs
        if run != Run("cars", "wired")
    ]


@functools.cache
def _column(path: Path, name: str) -> list[float]:
    with path.open(newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file)]


@functools.cache
def score(context: Context, program: str, run: Run) -> dict[str, float]:
    """The four figures, and `drawn`: the share of living bodies' frames that have a row. `program` is a make target."""
    motion, network = context.trace(f"motion/{run.motion}.csv"), context.trace(f"network/{run.link}.csv")
    with tempfile.TemporaryDirectory() as folder:
        frames = Path(folder) / "frames.csv"
        rates = ("--send-rate", str(run.send_rate), "--frame-rate", str(run.frame_rate))
        output(make(program), motion, network, frames, *rates)
        figures: dict[str, float] = json.loads(output(sys.executable, context.shared / "score.py", motion, frames))
    end_s = _column(network, "send_ms")[-1] / 1000
    living_ticks = sum(WARM_UP_S <= tick / TICK_RATE <= end_s for tick in _column(motion, "tick"))
    return figures | {"drawn": figures["rows"] / (living_ticks * run.frame_rate / TICK_RATE)}


def missed(figures: dict[str, float], limit: Row) -> list[str]:
    """The names of the figures that miss their limit. Leaving bodies out misses them all."""
    complete = figures["drawn"] >= LEAST_SHARE_DRAWN
    return [name for name in FIGURES if not (complete and figures[name] <= limit.figures[name])]


def count_misses(context: Context, program: str, rows: Iterable[Row]) -> int:
    return sum(len(missed(score(context, program, limit.run), limit)) for limit in rows)


def print_table(context: Context, program: str, who: str, rows: list[Row]) -> None:
    """Prints the rows, with the program's own above each limit."""

    def line(row: Row, note: str = "") -> None:
        run, figures = row.run, "".join(f"{row.figures[name]:>13.4g}" for name in FIGURES)
        print(f"{run.motion:<10}{run.link:<13}{run.send_rate:>5}{run.frame_rate:>7}  {row.who:<11}{figures}{note}")

    print(f"\n{'motion':<10}{'link':<13}sends frames  {'who':<11}{''.join(f'{name:>13}' for name in FIGURES)}")
    for row in rows:
        if row.who == "limit":
            ours = score(context, program, row.run)
            misses = missed(ours, row)
            line(Row(row.run, who, ours), f"  {ours['rows']:.0f} rows{'  MISSED ' * bool(misses)}{' '.join(misses)}")
        line(row)


def write_scores(context: Context, program: str, who: str, name: str) -> None:
    """Writes the program's figures to build/NAME, in the format of scores.csv."""
    with (ROOT / "build" / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("motion", "link", "who", *FIGURES))
        for limit in limits(context):
            ours = score(context, program, limit.run)
            writer.writerow((limit.run.motion, limit.run.link, who, *(ours[figure] for figure in FIGURES)))
