"""What walls add to a step, in CPU time on one thread. It takes about 25 s.

A step is a tick of a trial that has not ended. Times include laying the trials out and scoring.
An argument replaces the seed.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.learning.evolution import Problem, evolve
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from bbd_controller.runtime.fusion import Fusion
from bbd_controller.runtime.setup import Setup
from bbd_controller.sim import walls
from tests.support.maps import FREE, OCCUPIED, lab, save_map

SEED = int(sys.argv[1]) if sys.argv[1:] else 4077  # Nothing was tuned on it, or on OTHER_ROOM.
MOST_TIMES, TRIALS, ROUNDS, GENERATIONS = 5, 1024, 3, 40
ROOM = "arena.walls=true"
OTHER_ROOM = ROOM, "arena.length_m=9", "arena.width_m=6.5", "lidar.yaw_rad=2"
HOLONOMIC = "body.kinematics=holonomic"


def timed(fusion: Fusion, brains: BrainBatch, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the CPU time with the number of steps, and each brain's fitness."""
    began_s, config = time.process_time(), fusion.config
    score = fusion.score(brains, seeds)
    took_s, longest_s = time.process_time() - began_s, config.duration_s
    if fusion.mode == "evolve":
        longest_s = config.training.duration_s
    lasted_s = np.minimum(score.metrics.get("stop_s", score.metrics.get("time_s")), longest_s)
    return np.array([took_s, lasted_s.sum() / config.dt_s]), score.fitness.mean(axis=1)


def evaluation(setup: Setup) -> Callable[[], float]:
    """Return a function that evaluates the shipped brain, and gives the time of a step."""
    fusion, seeds = Fusion.of(setup, setup.brain_file.header), fresh_seeds(SEED, TRIALS)
    brain = fusion.family.batch_of(setup.brain_file, setup.config.dt_s)
    fusion.score(brain, seeds[:2])  # It compiles.
    return lambda: np.divide(*timed(fusion, brain, seeds)[0])


def evaluated(name: str, *cases: Sequence[str]) -> np.ndarray:
    """Return the time of a step under each list of settings: the median of turns."""
    runs = [evaluation(configure(name, None, settings)) for settings in cases]
    return np.median([[run() for run in runs] for _ in range(ROUNDS)], axis=0)


def evolved(room: Sequence[str], generations: int) -> np.ndarray:
    """Evolve in the room, and run each generation's trials on the open floor too."""
    setups = [configure("phonotaxis", None, settings) for settings in ((), room)]
    genome, totals = genome_of(setups[1]), np.zeros((2, 2))
    fusions = [Fusion.of(setup, genome.template.header, "evolve") for setup in setups]

    def fitness(genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        for total, fusion in zip(totals, fusions, strict=True):
            cost, mean = timed(fusion, genome.brains(genes), seeds)
            total += cost
        return mean

    fitness(np.full((2, genome.genes), 0.5), fresh_seeds(SEED, 2))  # It compiles.
    totals[:] = 0
    problem = Problem(genome.genes, fitness, genome.first)
    list(islice(evolve(problem, setups[1].config.evolution, SEED), generations))
    return totals[:, 0] / totals[:, 1]


def report(label: str, open_s: float, walled_s: float, has_target: bool = True) -> bool:
    is_met = walled_s <= MOST_TIMES * open_s or not has_target
    verdict = f" (target {MOST_TIMES}{'' if is_met else ', MISSED'})" * has_target
    cells = f"{open_s * 1e9:.1f} ns | {walled_s * 1e9:.1f} ns | {walled_s / open_s:.1f}{verdict}"
    print(f"| {label} | {cells} |", flush=True)
    return is_met


def phonotaxis(folder: str) -> bool:
    print("| A step of `phonotaxis` | Open floor | With walls | Times as long |")
    on_map, with_box = lab(f"{folder}/lab", SEED, False).settings[:1], [ROOM, "task.box_m=0.5"]
    open_s, *steps_s = evaluated("phonotaxis", [], [ROOM], OTHER_ROOM, with_box, on_map)
    results = [
        report("Evaluating, in the default room", open_s, steps_s[0]),
        report("Evaluating, in a 9 by 6.5 m room with a turned lidar", open_s, steps_s[1]),
        report(f"Evolving, {GENERATIONS} generations", *evolved([ROOM], GENERATIONS)),
        report("The same in the other room, half as many", *evolved(OTHER_ROOM, GENERATIONS // 2)),
    ]
    report("Evaluating, in the room with a box in the way", open_s, steps_s[2], has_target=False)
    report("Evaluating, on a map of a lab", open_s, steps_s[3], has_target=False)
    holonomic_s = evaluated("phonotaxis", [HOLONOMIC], [HOLONOMIC, ROOM])
    report("Evaluating, in the room with a holonomic base", *holonomic_s, has_target=False)
    return all(results)


def navigation(folder: str) -> bool:
    """The halls have a pillar every 2 m, and their trials take 200 ticks."""
    print("| A step of `navigation` | Time | Reading the map |")
    rooms = {"Furnished rooms": [], "With 360 rays": ["lidar.rays=360"], "Holonomic": [HOLONOMIC]}
    for label, step_s in zip(rooms, evaluated("navigation", *rooms.values()), strict=True):
        print(f"| {label} | {step_s * 1e9:.0f} ns | |", flush=True)
    each_wall_s = []
    for pillars in 3, 10, 25, 49:
        is_solid = abs(np.arange(40 * pillars) % 40 - 20) < 3
        pixels = np.where(np.outer(is_solid, is_solid), OCCUPIED, FREE).astype(np.uint8)
        settings = f"arena.map={save_map(f'{folder}/hall{pillars}', pixels)}", "duration_s=20"
        began_s = time.process_time()
        count = len(walls.ends_m(configure("navigation", None, settings).config.arena))
        read_s, (step_s,) = time.process_time() - began_s, evaluated("navigation", settings)
        print(f"| A hall of {count:,} walls | {step_s * 1e9:.0f} ns | {read_s:.2f} s |", flush=True)
        each_wall_s.append(step_s / count)
    is_met = each_wall_s == sorted(each_wall_s, reverse=True)
    print(f"A step's time grows no faster than the walls: {'met' if is_met else 'MISSED'}")
    return is_met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all([phonotaxis(scratch), navigation(scratch)]))
