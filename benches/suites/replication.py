"""What Server and Client cost in bytes, instructions, time and memory, and how well a Client plays motion back."""

import re
import tempfile
from pathlib import Path

from .. import playback
from ..harness import Benchmark, Context, figures, make, output

CLIENT_REPLAY = "build/bench/client_replay"


def crowd(context: Context, run: str) -> dict[str, float]:
    return figures("crowd", context.trace("motion/crowd.csv"), run)


def join_ms(context: Context) -> float:
    print(f"\nJoining takes {crowd(context, 'join')['join_mean_ms']:g} ms on average; join_ms is the worst.")
    return crowd(context, "join")["join_ms"]


def instructions(context: Context, functions: str) -> float:
    """Counts everything inside the exports that match `functions`, for each body of each snapshot."""
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        valgrind = ("valgrind", "--quiet", "--tool=callgrind", f"--toggle-collect={functions}")
        program = (make("build/bench/crowd"), context.trace("motion/crowd.csv"), "moving")
        output(*valgrind, f"--callgrind-out-file={counts}", *program)
        total = int(re.findall(r"^totals: (\d+)", counts.read_text(), re.MULTILINE)[0])
    if total == 0:
        raise RuntimeError(f"valgrind counted nothing in {functions}")
    return total / crowd(context, "moving")["bodies_coded"]


def client_playback_misses(context: Context) -> float:
    limits = playback.limits(context)
    playback.print_table(context, CLIENT_REPLAY, "client", limits)
    return playback.count_misses(context, CLIENT_REPLAY, limits)


def world(run: str, name: str) -> float:
    measured = figures("world", run)
    print(f"\n{name}:", ", ".join(f"{figure} {value:g}" for figure, value in measured.items() if figure != name))
    return measured[name]


BENCHMARKS = [
    Benchmark("crowd_bytes", lambda context: crowd(context, "moving")["crowd_bytes"], at_most=285),
    Benchmark("idle_bytes", lambda context: crowd(context, "idle")["idle_bytes"], at_most=20),
    Benchmark("join_ms", join_ms, at_most=1500),
    Benchmark("client_playback_misses", client_playback_misses, at_most=0),
    Benchmark("encode_instructions", lambda context: instructions(context, "nr_server_*"), at_most=900),
    Benchmark("decode_instructions", lambda context: instructions(context, "nr_client_receive"), at_most=900),
    Benchmark("world_growth", lambda _: world("growth", "world_growth"), at_most=1.5),
    Benchmark("thread_speedup", lambda _: world("threads", "thread_speedup"), at_least=1.6),
    Benchmark("server_mb", lambda _: world("memory", "server_mb"), at_most=64),
    Benchmark("server_tick_ms", lambda _: world("tick", "server_tick_ms")),
]
