"""What ten times the size costs, in the worst of the scenes. A quadratic cost gives up to 100."""

import re

from ..harness import Benchmark, Context, figures, make, output

SCENES = ("entities", "predicted", "fields", "clients", "strangers", "backlog", "history")
COUNTER = ("valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null", "--log-fd=1")


def instructions(scene: str, times: int) -> int:
    (count,) = re.findall(r"I +refs: +([\d,]+)", output(*COUNTER, make("build/bench/scaling"), scene, str(times)))
    return int(count.replace(",", ""))


def worst(cost: str) -> float:
    return max(figures("scaling")[f"{scene}_{cost}"] for scene in SCENES)


def scaling(context: Context) -> float:
    ratios = {scene: instructions(scene, 10) / instructions(scene, 1) for scene in SCENES}
    if context.everything:
        titles = ("instructions", "time", "memory", "large (ms)", "large (MB)")
        print("\nten times the" + "".join(f"{title:>14}" for title in titles))
        for scene, ratio in ratios.items():
            costs = (figures("scaling")[f"{scene}_{cost}"] for cost in ("time", "memory", "ms", "mb"))
            print(f"{scene:<13}" + "".join(f"{cost:>14.1f}" for cost in (ratio, *costs)))
    return max(ratios.values())


BENCHMARKS = [
    Benchmark("scaling", scaling, at_most=12),
    # A buffer that grows by doubling can be 16 times as large.
    Benchmark("scaling_memory", lambda _: worst("memory"), at_most=16.5),
    # It depends on the processor's caches, and on what else is using them.
    Benchmark("scaling_time", lambda _: worst("time")),
]
