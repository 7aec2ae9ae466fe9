"""The cost of a call of the Python API, and how well a study uses two cores."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import bbd_controller as bbd

ROUNDS = 5
TARGET_SPEED_UP = 1.6
QUIET = {"progress": False}


def cpu_s(call: Callable[[], object]) -> float:
    call()  # Imports, and loads the kernels.
    times_s = []
    for _ in range(ROUNDS):
        began_s = time.process_time()
        call()
        times_s.append(time.process_time() - began_s)
    return statistics.median(times_s)


def study_s(workers: int, generations: int = 30) -> tuple[float, float]:
    """Return the wall time, and the CPU time of this process and its workers."""
    before = os.times()
    over, settings = {"brain": ["ctrnn", "kuramoto"]}, {"evolution.generations": generations}
    bbd.evolve("phonotaxis", runs=10, over=over, settings=settings, workers=workers, **QUIET)
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def main() -> int:
    evaluate = partial(bbd.evaluate, "catcher", workers=1, **QUIET)
    run = partial(bbd.run, "phonotaxis", "phonotaxis_thesis", **QUIET)
    recorded = run(duration_s=60)
    calls = {
        "evaluate catcher, 1 trial": partial(evaluate, trials=1),
        "evaluate catcher, 10,000 trials": partial(evaluate, trials=10_000),
        "run phonotaxis, 50 ticks": partial(run, duration_s=1),
        "run phonotaxis, 3,000 ticks": partial(run, duration_s=60),
        "replay, 3,000 ticks": partial(bbd.replay, recorded, **QUIET),
    }
    for name, call in calls.items():
        print(f"{name:36}{cpu_s(call) * 1000:7.0f} ms of CPU")
    study_s(1, generations=1)  # Compiles.
    (one_s, one_cpu_s), (two_s, two_cpu_s) = study_s(1), study_s(2)
    print(f"A study of 20 evolutions: {one_s:.0f} s on one core, {two_s:.0f} s on two")
    print(f"  In CPU time, {one_cpu_s:.0f} s and {two_cpu_s:.0f} s")
    print(f"  That is {one_s / two_s:.2f} times as fast (target {TARGET_SPEED_UP})")
    return int(one_s / two_s < TARGET_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
