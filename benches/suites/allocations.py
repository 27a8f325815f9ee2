"""Heap allocations in steady frames."""

from ..harness import Benchmark, figures

BENCHMARKS = [Benchmark("frame_allocations", lambda _: figures("allocations")["frame_allocations"], at_most=0)]
