"""What a record costs in instructions and bytes, for a small, a middling and a wide state."""

import re
import tempfile
from functools import partial
from pathlib import Path

from ..harness import CODERS, Benchmark, Context, figures, make, output

# The most instructions at each end, with the default coder.
LIMITS = {
    "pose": {"server": 2000, "client": 1300},
    "mover": {"server": 2800, "client": 1700},
    "hero": {"server": 5500, "client": 3000},
}
EXPORTS = {"server": "nr_server_*", "client": "nr_client_receive"}
MOTION = "motion/crowd.csv"


def instructions(shape: str, coder: str, exports: str, context: Context) -> float:
    """Counts everything inside the exports that match, for each record."""
    motion = context.trace(MOTION)
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        valgrind = ("valgrind", "--quiet", "--tool=callgrind", f"--toggle-collect={exports}")
        output(*valgrind, f"--callgrind-out-file={counts}", make("build/bench/shapes"), motion, shape, coder)
        total = int(re.findall(r"^totals: (\d+)", counts.read_text(), re.MULTILINE)[0])
    if total == 0:
        raise RuntimeError(f"valgrind counted nothing in {exports}")
    return total / figures("shapes", motion, shape, coder)["records"]


def record_bytes(shape: str, coder: str, context: Context) -> float:
    return figures("shapes", context.trace(MOTION), shape, coder)["bytes"]


def benchmarks_of(shape: str, coder: str) -> list[Benchmark]:
    name, limits = (shape, LIMITS[shape]) if coder == "fast" else (f"{coder}_{shape}", {})
    counted = [
        Benchmark(f"{name}_{end}_instructions", partial(instructions, shape, coder, exports), at_most=limits.get(end))
        for end, exports in EXPORTS.items()
    ]
    return [*counted, Benchmark(f"{name}_bytes", partial(record_bytes, shape, coder))]


BENCHMARKS = [benchmark for coder in CODERS for shape in LIMITS for benchmark in benchmarks_of(shape, coder)]
