"""How well the Interpolator plays recorded motion back, and how fast."""

from .. import playback
from ..harness import Benchmark, Context, figures, make
from ..playback import REPLAY


def playback_misses(context: Context) -> float:
    other_rates = playback.limits_at_other_rates()
    playback.print_table(context, REPLAY, "netreckon", playback.published_rows(context) + other_rates)
    playback.write_scores(context, "playback.csv")
    if context.everything:
        make("playback-picture")
    return playback.count_misses(context, REPLAY, playback.limits(context) + other_rates)


def sample_ratio(_: Context) -> float:
    measured = figures("sample")
    print("\nNanoseconds an entity:", ", ".join(f"{name} {ns:g}" for name, ns in measured.items() if "_ns" in name))
    return measured["sample_ratio"]


def drawing_ratio(*scenes: str) -> float:
    """The worst of these scenes, over plain interpolation of one type."""
    measured = figures("drawing")
    print("\nNanoseconds an entity:", ", ".join(f"{name} {ns:g}" for name, ns in measured.items()))
    return max(measured[f"{scene}_ns"] for scene in scenes) / measured["one_type_ns"]


BENCHMARKS = [
    Benchmark("playback_misses", playback_misses, at_most=0),
    Benchmark("sample_ratio", sample_ratio, at_most=1.5),
    Benchmark("types_ratio", lambda _: drawing_ratio("many_types"), at_most=5),
    Benchmark("guessing_ratio", lambda _: drawing_ratio("extrapolated", "eased"), at_most=6),
]
