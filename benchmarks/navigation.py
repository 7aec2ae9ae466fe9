"""Navigation's results: the shipped brain, and evolution on maps."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.confidence import wilson_bounds
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.evolve import Evolution
from tests.support.maps import lab

SEED, MAP_SEEDS = 77, range(101, 107)  # Nothing was tuned on these.
SHIPPED_TARGET, MAP_TARGET, MAP_TARGET_S = 0.9, 0.95, 120
STRAIGHT = f"{__file__}:Straight"
BLIND = "sectors.reach_m=0.05"  # The gate stops the robot before a sector reads anything.
NO_CLEARANCE = "limits.clearance_m=0.01"  # The rooms' gaps narrow with it, to 0.47 m.


class Straight:
    """A control, which turns to the goal and drives at it."""

    inputs, outputs = ["goal"], ["motors"]

    def step(self, inputs: dict[str, np.ndarray]) -> list[float]:
        cos, sin, _ = inputs["goal"].tolist()
        return np.clip([max(cos, 0) - sin, max(cos, 0) + sin], -1, 1).tolist()


def score(
    trials: int, *settings: str, robot: str = "sim", brain: str | BrainFile | None = None
) -> dict[str, float]:
    is_file = isinstance(brain, BrainFile)
    setup = configure("navigation", None, settings, robot, None if is_file else brain)
    return evaluate(setup, brain if is_file else setup.brain_file, fresh_seeds(SEED, trials))


def shipped() -> bool:
    blind = configure("navigation", None, [BLIND], brain="ctrnn", makes_brain=True)
    with closing(Evolution(blind)) as evolution:
        evolved_blind = evolution.champion(SEED).file()
    rows = {
        "Shipped": (2000, [], {}),
        "Shipped, in MuJoCo": (300, ["physics=mujoco"], {}),
        "Shipped, on `sim:turtlebot3`": (2000, [], {"robot": "sim:turtlebot3"}),
        "Shipped, on `sim:turtlebot4`": (2000, [], {"robot": "sim:turtlebot4"}),
        "Shipped, with 16 pieces": (2000, ["task.furniture=16"], {}),
        "Shipped, with the gate's clearance at 1 cm": (2000, [NO_CLEARANCE], {}),
        "Control: shipped, with its sectors at 0": (2000, [BLIND], {}),
        "Control: evolved with its sectors at 0": (2000, [BLIND], {"brain": evolved_blind}),
        "Control: the same, with clearance at 1 cm": (
            2000,
            [BLIND, NO_CLEARANCE],
            {"brain": evolved_blind},
        ),
        "Control: straight at the goal": (100, [], {"brain": STRAIGHT}),
    }
    print("| Brain | Rooms | Reached without a touch | 95% interval | Touched | Median time |")
    is_met = True
    for label, (trials, settings, more) in rows.items():
        result = score(trials, *settings, **more)
        rate, touched = result["success_rate"], result["touched_rate"]
        low, high = wilson_bounds(rate, trials)
        cells = f"{trials:,} | {rate:.1%} | {low:.1%} to {high:.1%} | {touched:.1%}"
        print(f"| {label} | {cells} | {result['median_time_s']:.0f} s |", flush=True)
        is_met &= label not in ("Shipped", "Shipped, in MuJoCo") or rate >= SHIPPED_TARGET
    return is_met


def evolve_afresh(folder: Path, seed: int, settings: list[str]) -> tuple[str, float, float]:
    """Run the command with no kernel cached. Return its brain, its time and its CPU time."""
    command = [sys.executable, "-m", "bbd_controller", "evolve", "navigation", "--brain=ctrnn"]
    command += [f"--seed={seed}", "--workers=2", f"--out={folder / 'evolved'}", "--json"]
    command += [f"--set={each}" for each in settings]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
    began_s, used_s = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used_s
    return json.loads(done.stdout)["brain"], time.monotonic() - began_s, cpu_s


def on_maps() -> bool:
    print("| Map | Evolved | Time | CPU time | Shipped | Straight at the goal |")
    is_met = True
    for seed in MAP_SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            is_slalom = seed % 2 == 0
            settings = lab(f"{folder}/lab", seed, is_slalom).settings
            brain, took_s, cpu_s = evolve_afresh(Path(folder), seed, settings)
            own, usual, straight = (
                score(trials, *settings, brain=each)["success_rate"]
                for trials, each in ((1000, brain), (1000, None), (10, STRAIGHT))
            )
        cells = f"{own:.1%} | {took_s:.0f} s | {cpu_s:.0f} s | {usual:.1%} | {straight:.0%}"
        print(f"| {seed}, {'slalom' if is_slalom else 'free-standing'} | {cells} |", flush=True)
        is_met &= own >= MAP_TARGET and took_s <= MAP_TARGET_S
    return is_met


PARTS = {"shipped": shipped, "maps": on_maps}

if __name__ == "__main__":
    sys.exit(not all([PARTS[name]() for name in sys.argv[1:] or PARTS]))  # noqa: C419
