"""Runs the C samples with each technique off and on, and prints what it buys."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"

TANKS = {
    "the newest state": ("--no-prediction", "--no-smoothing"),
    "dead reckoning": ("--no-smoothing",),
    "+ smoothing": (),
}
DOTS = {
    "waiting for the server": ("--no-prediction",),
    "prediction": ("--no-reconciliation", "--no-easing"),
    "+ reconciliation": ("--no-easing",),
    "+ easing": (),
}
LEGEND = """
lag: how far behind the sender the drawing is.  stutter: frames played at under half or over 1.5 times real speed.
jolt: RMS error in velocity, as a share of RMS speed.  miss: RMS distance from the truth at the moment drawn."""


def run(sample: str, *flags: str) -> str:
    finished = subprocess.run([BIN / sample, *flags], stdout=subprocess.PIPE, text=True, check=False)
    if finished.returncode:
        sys.exit(finished.returncode)
    return finished.stdout


def print_table(
    title: str, columns: tuple[str, str], sample: str, subject: str, ways: dict[str, tuple[str, ...]], link: str
) -> None:
    """The columns are the first two figures in the sample's summary of `subject`."""
    print(f"\n{title:<36}{columns[0]:>20}{columns[1]:>20}")
    for name, flags in ways.items():
        summary = run(sample, link, *flags).partition(f"\n{subject}:")[2]
        first, second = map(float, re.findall(r"\d[\d.]*", summary)[:2])
        print(f"  {name:<34}{first:>20.1f}{second:>20.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--motion", help="a CSV file of motion")
    parser.add_argument("--network", help="a CSV file of delays")
    arguments = parser.parse_args()
    files = [f"--{name}={path}" for name, path in vars(arguments).items() if path]
    link = "--link=poor"
    playback = run("compare", link, *files)
    motion = arguments.motion or "Generated motion"
    print(f"{motion} over {arguments.network or 'a poor link: 200 ms round trip, 40 ms jitter, 20% loss'}\n")
    print(playback, end="")
    if not files:
        print_table("A remote tank, from its inputs", ("RMS error px", "largest move px"), "tanks", "tank", TANKS, link)
        print_table("Your own player", ("input delay ms", "largest move px"), "dots", "black", DOTS, link)
    print(LEGEND)


if __name__ == "__main__":
    main()
