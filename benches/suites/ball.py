"""How corrections to the ball look in the Box2D game."""

from ..harness import Benchmark, figures

BENCHMARKS = [
    Benchmark("ball_jump_ratio", lambda _: figures("ball")["jump_ratio"], at_most=0.35),
    Benchmark("ball_correction_left_pct", lambda _: figures("ball")["left_pct"], at_most=10),
]
