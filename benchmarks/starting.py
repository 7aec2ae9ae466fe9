"""How long a user waits, with kernels cached: for `bbd --help`, and for a run's first tick."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bbd_controller.runtime.configure import configure
from tests.support.processes import BBD, Background, isolate, wait_until

ROUNDS = 5
HELP_S, FIRST_TICK_S = 0.5, 3.0


def help_s() -> float:
    began_s = time.monotonic()
    subprocess.run([*BBD, "--help"], check=True, capture_output=True)
    return time.monotonic() - began_s


def first_tick_s(name: str) -> float:
    """Until a run of one tick has written its row. A node listening for it may be 3 s late."""
    isolate(os.environ)
    options = "--duration", configure(name).config.dt_s
    with tempfile.TemporaryDirectory() as folder:
        table, began_s = Path(folder, "trajectory.csv"), time.monotonic()
        with Background(*BBD, "run", name, *options, "--out", folder):
            wait_until(lambda: table.exists() and table.read_text().count("\n") > 1, "it ticked")
            return time.monotonic() - began_s


def judge(name: str, measure: Callable[[], float], target_s: float) -> bool:
    measure()  # Compiles the kernels.
    times_s = [measure() for _ in range(ROUNDS)]
    in_time = (median_s := statistics.median(times_s)) <= target_s
    verdict = f"target {target_s} s{'' if in_time else ': MISSED'}"
    print(f"  {name:28}{median_s:5.2f} s, worst {max(times_s):.2f} s, {verdict}", flush=True)
    return in_time


def main(names: list[str]) -> bool:
    print(f"From typing a command; medians of {ROUNDS}")
    passed = judge("bbd --help", help_s, HELP_S)
    for name in names or ["phonotaxis", "darwin7"]:
        passed &= judge(f"first tick of {name}", partial(first_tick_s, name), FIRST_TICK_S)
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
