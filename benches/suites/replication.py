"""What Server and Client cost in bytes, time and memory, and how well a Client plays motion back."""

from .. import playback
from ..harness import CODERS, Benchmark, Context, figures
from ..playback import CLIENT_REPLAY


def crowd(context: Context, run: str, coder: str = "fast") -> dict[str, float]:
    return figures("crowd", context.trace("motion/crowd.csv"), run, coder)


def scene_kb(scene: str, figure: str) -> float:
    """The compact coder's kB a second with no round trip. It prints both coders', with and without one."""
    runs = {(coder, ms): figures("scenes", scene, coder, ms)[figure] for coder in CODERS for ms in ("0", "100")}
    print(f"\n{scene}:", ", ".join(f"{coder} at {ms} ms {value:g}" for (coder, ms), value in runs.items()))
    return runs["compact", "0"]


def join_ms(context: Context) -> float:
    print(f"\nJoining takes {crowd(context, 'join')['join_mean_ms']:g} ms on average; join_ms is the worst.")
    return crowd(context, "join")["join_ms"]


def client_playback_misses(context: Context) -> float:
    limits = playback.limits(context)
    playback.print_table(context, CLIENT_REPLAY, "client", limits)
    return playback.count_misses(context, CLIENT_REPLAY, limits)


def unextrapolated_jolt_pct(context: Context) -> float:
    playback.print_extrapolation_table(context)
    return playback.without_extrapolation(context, playback.Run("cars", "wifi-stalls"))["jolt_pct"]


def world(run: str, name: str, *options: str) -> float:
    measured = figures("world", run, *options)
    print(f"\n{name}:", ", ".join(f"{figure} {value:g}" for figure, value in measured.items() if figure != name))
    return measured[name]


BENCHMARKS = [
    Benchmark("crowd_bytes", lambda context: crowd(context, "moving", "compact")["crowd_bytes"], at_most=262),
    Benchmark("fast_crowd_bytes", lambda context: crowd(context, "moving")["crowd_bytes"], at_most=285),
    # Each is counted as its peers' figures were published.
    Benchmark("wander_kb", lambda _: scene_kb("wander", "with_headers_kb_s"), at_most=28),
    Benchmark("asteroid_kb", lambda _: scene_kb("asteroids", "payload_kb_s"), at_most=8.5),
    Benchmark("wander_kb_s", lambda _: figures("scenes", "wander", "fast", "0")["with_headers_kb_s"]),
    Benchmark("asteroids_kb_s", lambda _: figures("scenes", "asteroids", "fast", "0")["payload_kb_s"]),
    Benchmark("idle_bytes", lambda context: crowd(context, "idle")["idle_bytes"], at_most=20),
    Benchmark("join_ms", join_ms, at_most=1500),
    Benchmark("client_playback_misses", client_playback_misses, at_most=0),
    Benchmark("unextrapolated_jolt_pct", unextrapolated_jolt_pct),
    Benchmark("world_growth", lambda _: world("growth", "world_growth"), at_most=1.5),
    Benchmark("thread_speedup", lambda _: world("threads", "thread_speedup"), at_least=1.6),
    Benchmark("server_mb", lambda _: world("match", "server_mb"), at_most=64),
    Benchmark("server_tick_ms", lambda _: world("match", "server_tick_ms")),
    Benchmark("server_worst_tick_ms", lambda _: world("match", "server_worst_tick_ms")),
    Benchmark("staggered_worst_tick_ms", lambda _: world("match", "server_worst_tick_ms", "staggered")),
]
