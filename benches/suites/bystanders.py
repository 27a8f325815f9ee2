"""What a server's tick costs for a hundred times the entities that have nothing to do with it."""

from ..harness import Benchmark, Context, figures

RADIUS_SCENES = ("first_view", "zoom", "unlike_views")


def bystander_growth(_: Context) -> float:
    measured = figures("bystanders")
    scenes = [name.removesuffix("_mean") for name in measured if name.endswith("_mean")]
    print(f"\n{'scene':<20}{'mean tick':>12}{'worst tick':>12}{'large (us)':>12}")
    for scene in scenes:
        print(f"{scene:<20}" + "".join(f"{measured[f'{scene}_{cost}']:>12.1f}" for cost in ("mean", "worst", "us")))
    return max(measured[f"{scene}_mean"] for scene in scenes)


def radius_spike(_: Context) -> float:
    return max(figures("bystanders")[f"{scene}_worst"] for scene in RADIUS_SCENES)


BENCHMARKS = [
    Benchmark("bystander_growth", bystander_growth, at_most=3),
    Benchmark("radius_spike", radius_spike, at_most=3),
    Benchmark("level_growth", lambda _: figures("bystanders")["level_growth"], at_most=2),
]
