"""What the Python binding adds to the cost of a batch."""

from ..harness import Benchmark, Context, output


def python_batch_ratio(_: Context) -> float:
    measured = dict(map(str.split, output("make", "-s", "time-python-batch").splitlines()))
    print(f"\nMicroseconds to sample 10,000 entities: C {measured['c_us']}, Python {measured['python_us']}")
    return float(measured["python_us"]) / float(measured["c_us"])


BENCHMARKS = [Benchmark("python_batch_ratio", python_batch_ratio, at_most=1.5)]
