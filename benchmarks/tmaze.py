"""`bbd evolve` on examples/tmaze.py, as a user would time it, and what its brains rely on."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import bbd_controller as bbd
from bbd_controller import equations as eq

TASK = f"{Path(__file__).parents[1]}/examples/tmaze.py:TMaze"
SEEDS = range(101, 111)  # The example was tuned on 0 to 7.
MOST_S, LEAST_SUCCESS = 30, 0.95
CONDITIONS: dict[str, dict[str, Any]] = {
    "as evolved": {},
    "turtlebot3": {"robot": "sim:turtlebot3"},
    "farthest start": {"settings": {"nearest_m": 1.5}},
    "no cue": {"settings": {"cue_s": 0}},
}
HIDDEN = 6


class NoMemory:
    """The control: it can keep the cue only in its position."""

    inputs, outputs = ("lidar", "cue"), ("motors",)
    weight = eq.Parameter(np.zeros((HIDDEN, 5)), -8, 8)
    readout = eq.Parameter(np.zeros((2, HIDDEN + 1)), -3, 3)

    @eq.equation
    def step(self: Any) -> None:
        left, right = self.readout[0, HIDDEN], self.readout[1, HIDDEN]
        for unit in range(HIDDEN):
            total = self.weight[unit, 4] + self.weight[unit, 3] * self.cue[0]
            for sector in range(3):
                total += self.weight[unit, sector] * self.lidar[sector]
            left += self.readout[0, unit] * eq.tanh(total)
            right += self.readout[1, unit] * eq.tanh(total)
        self.motors[0], self.motors[1] = eq.tanh(left), eq.tanh(right)


def successes(brain: Any) -> list[float]:
    trials = {"trials": 1000, "seed": 7, "progress": False}
    return [
        bbd.evaluate(TASK, brain, **trials, **each).success_rate for each in CONDITIONS.values()
    ]


def show(name: str, rates: list[float]) -> None:
    print(f"  {name:24}" + "".join(f"{rate:16.1%}" for rate in rates), flush=True)


def main() -> bool:
    print("The T-maze. The first evolution compiles its kernels.")
    print(" " * 26 + "".join(f"{name:>16}" for name in CONDITIONS))
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            options = "--brain=ctrnn", f"--seed={seed}", f"--out={folder}/{seed}"
            command = [sys.executable, "-m", "bbd_controller", "evolve", TASK, *options]
            start_s, cold = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": folder}
            subprocess.run(command, env=cold, capture_output=True, check=True)
            taken_s = time.perf_counter() - start_s
            show(f"seed {seed}, {taken_s:.1f} s", rates := successes(f"{folder}/{seed}/brain.npz"))
            passed &= taken_s <= MOST_S and rates[0] >= LEAST_SUCCESS
    for seed in SEEDS[:3]:
        brain = bbd.evolve(TASK, NoMemory, seed=seed, progress=False)
        show(f"no memory, seed {seed}", successes(brain))
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
