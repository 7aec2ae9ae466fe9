"""The figures of docs/physics.md: `python -m benchmarks.physics [speed | subjects [FLOOR ...]]`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin7.encounters import CORRECT, correct
from bbd_controller.experiments.darwin7.foraging import forage_until
from bbd_controller.experiments.darwin7.sizes import SCORED, TRAINING
from bbd_controller.experiments.darwin_common.subjects import episode_with, naive_brain
from bbd_controller.runtime.configure import configure

PHYSICS = "kinematic", "mujoco"
RUNS = {
    "darwin7": "sim",
    "darwin8": "sim",
    "color_sequence": "sim",
    "preference": "sim:turtlebot3",
    "phonotaxis": "sim",
}
ROOMS, TIMED_S, LEAST_SPEED = fresh_seeds(21, 7).tolist(), 20, 10
FLOORS = "black", "grey", "wood", "brick"
SUBJECTS, LEAST_SUBJECTS, LEAST_SHARE = fresh_seeds(6185, 10).tolist(), 9, 0.9


def times_real_time(name: str, physics: str, seed: int) -> float:
    """Time the whole loop: physics, sensors, adapters, brain and gate."""
    setup = configure(name, None, [f"physics={physics}"], RUNS[name])
    episode = setup.episode(RunContext(seed=seed))
    episode.tick()
    ticks, began_s = round(TIMED_S * setup.config.rate_hz), time.process_time()
    for _ in range(ticks):
        episode.tick()
    return TIMED_S / (time.process_time() - began_s)


def speed() -> bool:
    print("| Times real time: median, and slowest room |", " | ".join(PHYSICS), "|")
    slowest = []
    for name in RUNS:
        cells = []
        for physics in PHYSICS:
            speeds = sorted(times_real_time(name, physics, seed) for seed in ROOMS)
            cells.append(f"{speeds[len(speeds) // 2]:.0f}, {speeds[0]:.0f}")
            slowest.append(speeds[0])
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)
    return min(slowest) > LEAST_SPEED


def shares_right(floor: str, seed: int) -> list[float]:
    """Return a naive subject's share of right responses to each kind of block, by sight alone."""
    setup = configure(
        "darwin7", None, ["physics=mujoco", f"room.floor={floor}", "blocks.beeping=no"]
    )
    episode = episode_with(
        "darwin7", setup.config, naive_brain(anatomy_of(setup.brain_file), seed), seed
    )
    met = forage_until(episode, TRAINING + SCORED)
    return [correct(met, kind)[TRAINING:][:SCORED].sum() / SCORED for kind in CORRECT]


def subjects(floors: Sequence[str]) -> bool:
    print("| Floor | Subjects over 90% on each kind | Good blocks | Bad blocks |")
    is_met = True
    for floor in floors or FLOORS:
        shares = [shares_right(floor, seed) for seed in SUBJECTS]
        passing = sum(min(each) > LEAST_SHARE for each in shares)
        good, bad = (sum(kind) / len(kind) for kind in zip(*shares, strict=True))
        cells = Path(floor).stem, f"{passing} of {len(shares)}", f"{good:.0%}", f"{bad:.0%}"
        print("|", " | ".join(cells), "|", flush=True)
        is_met &= passing >= LEAST_SUBJECTS
    return is_met


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            results = [speed(), subjects(FLOORS)]
        case ["speed"]:
            results = [speed()]
        case ["subjects", *floors]:
            results = [subjects(floors)]
        case _:
            sys.exit(__doc__)
    sys.exit(not all(results))
