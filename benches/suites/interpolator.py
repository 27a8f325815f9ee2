"""How well the Interpolator plays recorded motion back."""

from .. import playback
from ..harness import Benchmark, Context

REPLAY = "build/bin/replay"


def playback_misses(context: Context) -> float:
    other_rates = playback.limits_at_other_rates()
    playback.print_table(context, REPLAY, "netreckon", playback.published_rows(context) + other_rates)
    playback.write_scores(context, REPLAY, "netreckon", "playback.csv")
    return playback.count_misses(context, REPLAY, playback.limits(context) + other_rates)


BENCHMARKS = [Benchmark("playback_misses", playback_misses, at_most=0)]
