"""Times sampling 10,000 entities into NumPy arrays, against the same call from C.

Both sides use one interpolator and the same arrays, in alternate rounds. Snapshots come 20 times a second and frames
60. Each side's figure is its best round, by the thread's CPU clock.
"""

import ctypes
import sys
import time
from dataclasses import dataclass
from typing import Annotated

import netreckon as nr
import numpy as np

ENTITIES, TICKS_PER_SNAPSHOT, FRAMES_PER_ROUND, ROUNDS, WARM_UP_ROUNDS = 10_000, 3, 48, 80, 4


@dataclass
class Body:
    position: nr.Vec3
    rotation: nr.Quat
    velocity: Annotated[nr.Vec3, nr.Field(rate_of="position")]


def main(baseline_path: str) -> None:
    baseline = ctypes.CDLL(baseline_path).time_sample_all
    interpolator = nr.Interpolator(Body)
    handle = interpolator._handle
    baseline.restype = ctypes.c_double
    baseline.argtypes = [type(handle), ctypes.c_double, *[ctypes.c_void_p] * 2, *[ctypes.c_size_t] * 2]
    ids, sent = np.arange(ENTITIES, dtype=np.uint32), np.zeros(ENTITIES, nr.Schema(Body).dtype)
    drawn_ids, drawn = np.empty_like(ids), np.empty_like(sent)

    def from_c(now: float) -> float:
        return float(baseline(handle, now, drawn_ids.ctypes.data, drawn.ctypes.data, drawn.itemsize, ENTITIES))

    def from_python(now: float) -> float:
        start = time.thread_time_ns()
        count = interpolator.sample_into(now, drawn_ids, drawn)
        elapsed = time.thread_time_ns() - start
        return elapsed if count == ENTITIES else -1

    rounds = []
    for index in range(ROUNDS):
        times = []
        for tick in range(index * FRAMES_PER_ROUND, (index + 1) * FRAMES_PER_ROUND):
            if tick % TICKS_PER_SNAPSHOT == 0:
                sine, cosine = np.sin(ids + tick / 60), np.cos(ids + tick / 60)
                sent["position"][:, :2] = np.column_stack([5 * cosine, 5 * sine])
                sent["rotation"][:, 1:] = np.column_stack([0.6 * sine, 0.8 * sine, cosine])
                sent["velocity"][:, :2] = np.column_stack([-5 * sine, 5 * cosine])
                interpolator.push_batch(tick / 60, tick, ids, sent)
            times.append((from_c, from_python)[index % 2](tick / 60))
        if min(times) < 0:
            sys.exit("not every entity was drawn")
        rounds.append(sum(times) / FRAMES_PER_ROUND / 1000)
    print(f"c_us {min(rounds[WARM_UP_ROUNDS::2]):.2f}\npython_us {min(rounds[WARM_UP_ROUNDS + 1 :: 2]):.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
