"""What the C# binding adds: garbage in a frame, and time in a batch."""

import functools

from ..harness import Benchmark, Context, output


@functools.cache
def measured() -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output("make", "-s", "time-csharp").splitlines())}


def csharp_batch_ratio(_: Context) -> float:
    print(f"\nMicroseconds to sample 10,000 entities: C {measured()['c_us']}, C# {measured()['csharp_us']}")
    return measured()["csharp_us"] / measured()["c_us"]


BENCHMARKS = [
    Benchmark("csharp_frame_garbage", lambda _: measured()["frame_garbage"], at_most=0),
    Benchmark("csharp_batch_ratio", csharp_batch_ratio, at_most=1.2),
]
