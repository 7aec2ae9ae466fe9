"""A 100 x 100 sweep of frequency and delay, compared with the plain rollout, on one thread."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bbd_controller.api.sweeps import collect, written
from bbd_controller.brains.oscillator.brain import KuramotoBrain
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.jobs.local_executor import local_executor
from bbd_controller.runtime import sweep as sweeping
from bbd_controller.runtime.axes import read_axes
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.fusion import fused

AXES = "tuning.sensor_frequency_scale=0.5:1.5:{}", "disturbances.sensor_delay_s=0:100:{}"
SIDE, TRIALS, PLAIN_TRIALS, ROUNDS = 100, 32, 32_768, 3
TARGET = 0.5
SETUP = configure("phonotaxis", "phonotaxis_thesis")


def sweep(side: int) -> int:
    """All of `bbd sweep` but its start-up and its figure. Return the number of trials."""
    axes = read_axes([axis.format(side) for axis in AXES], type(SETUP.config))
    grid = sweeping.Sweep(SETUP, axes, fresh_seeds(0, TRIALS))
    with tempfile.TemporaryDirectory() as folder:
        parts = grid.run("f_d", local_executor(1), 1, None, lambda *_: None)
        collect(grid, written(Path(folder, "sweep.csv"), grid, parts))
    return side * side * TRIALS


def plain(*assignments: str) -> Callable[[], int]:
    setup = configure("phonotaxis", "phonotaxis_thesis", assignments)
    brain = KuramotoBrain.batch_of(setup.brain_file, setup.config.dt_s)
    fusion = fused("phonotaxis", setup.config, brain)

    def run() -> int:
        for seeds in np.split(fresh_seeds(0, PLAIN_TRIALS), 16):
            fusion.start(brain, seeds).run(setup.config.ticks)
        return PLAIN_TRIALS

    run()  # Compiles.
    return run


def main() -> int:
    sweep(2)  # Compiles.
    runs = {
        "sweep": lambda: sweep(SIDE),
        "plain, no delay": plain(),
        "plain, 100 s of delay": plain("disturbances.sensor_delay_s=100"),
    }
    rates: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            began_s = time.process_time()
            rates[name].append(run() * SETUP.config.ticks / (time.process_time() - began_s))
    ours, fastest, _ = medians = [np.median(each) for each in rates.values()]
    print(f"A {SIDE} x {SIDE} sweep of {TRIALS} trials a cell, median of {ROUNDS} rounds")
    for name, rate in zip(rates, medians, strict=True):
        print(f"  {name:24}{rate / 1e6:6.0f} million agent steps a second of CPU")
    print(f"  The sweep runs at {ours / fastest:.2f} of the rate with no delay (target {TARGET})")
    return int(ours / fastest < TARGET)


if __name__ == "__main__":
    sys.exit(main())
