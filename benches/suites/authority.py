"""The server's side: what inputs cost and how many are late, what a cheat gains, and how true a rewind is."""

from ..harness import LINKS, Benchmark, Context, figures, output

CHEATS = ("doubled_clock", "creeping_clock", "backdated_start", "overlong_stick")


def inputs(context: Context, link: str) -> dict[str, float]:
    return figures("inputs", context.trace("sticks.csv"), context.trace(f"network/{link}.csv"))


def rewind(context: Context, link: str) -> dict[str, float]:
    return figures("rewind", context.trace("motion/cars.csv"), context.trace(f"network/{link}.csv"))


def print_table(title: str, columns: tuple[str, ...], rows: dict[str, dict[str, float]]) -> None:
    print(f"\n{title:<21}" + "".join(f"{column:>19}" for column in columns))
    for name, row in rows.items():
        print(f"{name:<21}" + "".join(f"{row[column]:>19.2f}" for column in columns))


def input_late_pct(context: Context) -> float:
    if context.everything:
        columns = ("late_pct", "lead_ms", "false_flags")
        print_table("inputs", columns, {link: inputs(context, link) for link in LINKS})
    return inputs(context, "wifi-noisy")["late_pct"]


def rewind_error_cm(context: Context) -> float:
    if context.everything:
        speed, costs = figures("history"), ("record_ns", "ray_us", "records")
        rows = {f"10,000 {kind}": {cost: speed[f"{kind}_{cost}"] for cost in costs} for kind in ("resting", "moving")}
        print_table("history", costs, rows)
        print_table(
            "rewind", ("p50_cm", "p90_cm", "p99_cm", "clamped_pct"), {link: rewind(context, link) for link in LINKS}
        )
    return rewind(context, "wired")["p99_cm"]


def late_shots(context: Context, motion: str, link: str) -> dict[str, float]:
    traces = (f"MOTION={context.trace(f'motion/{motion}.csv')}", f"NETWORK={context.trace(f'network/{link}.csv')}")
    lines = output("make", "-s", "measure-late-shots", *traces).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def late_shot_error_cm(context: Context) -> float:
    runs = {f"{motion} {link}": late_shots(context, motion, link) for motion in ("cars", "fighters") for link in LINKS}
    print_table("late shots", ("fired", "judged_late", "clamped_late", "p99_cm"), runs)
    return max(run["p99_cm"] for run in runs.values() if run["judged_late"])


def cheat_gain_pct(context: Context) -> float:
    runs = [inputs(context, link) for link in LINKS]
    rows = {
        cheat: {
            "worst_gain_pct": max(run[f"{cheat}_gain_pct"] for run in runs),
            "flagged_pct": 100 * sum(run[f"{cheat}_flagged"] for run in runs) / len(runs),
        }
        for cheat in CHEATS
    }
    print_table("cheats", ("worst_gain_pct", "flagged_pct"), rows)
    return max(run["cheat_gain_pct"] for run in runs)


def false_cheat_flags(context: Context) -> float:
    return sum(inputs(context, link)["false_flags"] for link in LINKS)


def ray_growth(_: Context) -> float:
    measured, costs = figures("rays"), ("in_view_us", "anywhere_us", "endless_us", "whole_us", "tick_us", "mb")
    worlds = (f"{kind}_{size}" for kind in ("history", "server") for size in ("small", "large"))
    print_table("rays", costs, {world: {cost: measured[f"{world}_{cost}"] for cost in costs} for world in worlds})
    return measured["ray_growth"]


BENCHMARKS = [
    Benchmark("input_bytes", lambda context: inputs(context, "wired")["bytes"], at_most=24),
    Benchmark("input_late_pct", input_late_pct, at_most=4),
    Benchmark("input_lead_ms", lambda context: inputs(context, "wifi-noisy")["lead_ms"], at_most=100),
    Benchmark("late_shot_error_cm", late_shot_error_cm, at_most=15),
    Benchmark("cheat_gain_pct", cheat_gain_pct, at_most=1),
    Benchmark("false_cheat_flags", false_cheat_flags, at_most=0),
    Benchmark("rewind_error_cm", rewind_error_cm, at_most=5),
    Benchmark("ray_growth", ray_growth, at_most=2),
]
