"""Navigation on a holonomic base: brains with three outputs, against brains for two wheels."""

import sys
from contextlib import closing
from dataclasses import replace

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import Evolution
from benchmarks.navigation import NO_CLEARANCE, SEED, SHIPPED_TARGET, score

ROBOT, EVOLUTIONS = "sim:mecanum", (1, 2, 3)
ROOMS, ROOMS_IN_MUJOCO, ROOMS_WATCHED = 2000, 40, 40
_LEFT = 1  # Of `velocity`.


def evolved(kinematics: str, seed: int) -> BrainFile:
    setup = configure("navigation", None, [f"body.kinematics={kinematics}"], ROBOT, "ctrnn", True)
    with closing(Evolution(setup)) as evolution:
        return evolution.champion(seed).file()


def without_sideways(brain: BrainFile) -> BrainFile:
    arrays = {name: array.copy() for name, array in brain.arrays.items()}
    arrays["readout"][_LEFT] = arrays["readout_bias"][_LEFT] = 0
    return replace(brain, arrays=arrays)


def travel_angle_deg(brain: BrainFile) -> float:
    """Return the mean angle from the base's front to the gate's commands, weighted by speed."""
    setup, travels_mps = configure("navigation", robot=ROBOT), []
    for seed in fresh_seeds(SEED, ROOMS_WATCHED).tolist():
        episode = setup.episode(RunContext(brain, seed))
        episode.listeners.append(lambda _, command: travels_mps.append(command.travel_mps))
        episode.run(setup.config.ticks)
    return float(np.average(abs(np.angle(travels_mps, deg=True)), weights=np.abs(travels_mps)))


def measured(brain: BrainFile) -> list[str]:
    usual = score(ROOMS, robot=ROBOT, brain=brain)
    close = score(ROOMS, NO_CLEARANCE, robot=ROBOT, brain=brain)
    physical = score(ROOMS_IN_MUJOCO, "physics=mujoco", robot=ROBOT, brain=brain)
    return [
        f"{usual['success_rate']:.1%}",
        f"{usual['median_time_s']:.0f} s",
        f"{travel_angle_deg(brain):.0f}°",
        f"{close['success_rate']:.1%}",
        f"{physical['success_rate']:.0%}",
    ]


def main() -> bool:
    three = [evolved("holonomic", seed) for seed in EVOLUTIONS]
    rows = {
        "Three outputs": three,
        "The same, with `left` held at 0": list(map(without_sideways, three)),
        "Two wheels, evolved alike": [evolved("differential", seed) for seed in EVOLUTIONS],
        "Two wheels, shipped": [configure("navigation").brain_file],
    }
    print("| Brain | Reached | Median time | Angle of travel | Clearance at 1 cm | In MuJoCo |")
    for label, brains in rows.items():
        cells = zip(*map(measured, brains), strict=True)
        print(f"| {label} | {' | '.join(map(', '.join, cells))} |", flush=True)
    return all(score(ROOMS, robot=ROBOT, brain=b)["success_rate"] >= SHIPPED_TARGET for b in three)


if __name__ == "__main__":
    sys.exit(not main())
