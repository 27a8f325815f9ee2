"""Below the bounds, ten times the size must cost about ten times the time and the memory."""

from ..harness import Benchmark, Context, figures

SCENES = ("entities", "predicted", "fields", "clients", "strangers", "backlog", "history")


def scaling(context: Context) -> float:
    """The worst ratio of all. A quadratic cost would give up to 100."""
    costs = figures("scaling")
    if context.everything:
        columns = ("time", "memory", "ms", "mb")
        print("\nten times the   time ratio   memory ratio     large (ms)     large (MB)")
        for scene in SCENES:
            print(f"{scene:<11}" + "".join(f"{costs[f'{scene}_{column}']:>15.1f}" for column in columns))
    return max(costs[f"{scene}_{cost}"] for scene in SCENES for cost in ("time", "memory"))


# A linear cost can give 16, since buffers grow by doubling; and the large size falls out of the processor's caches.
BENCHMARKS = [Benchmark("scaling", scaling, at_most=20)]
