"""Evolves each family on each task with default settings, for the table in docs/brains.md."""

import sys
import time
from contextlib import closing
from statistics import median

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.evolve import Evolution

TASKS = "phonotaxis", "preference", "catcher", "intermittency", "navigation"
FAMILIES = "ctrnn", "kuramoto"
SEEDS, TRIALS = (11, 12, 13), fresh_seeds(9, 2000)  # The defaults were chosen on others.
TARGET = 0.98  # Of every CTRNN on phonotaxis.


def evolved(task: str, family: str, seed: int) -> tuple[float, ...]:
    """Return success, fitness, the fitness with no input, and the evolution's CPU time."""
    setup, blind = (
        configure(task, None, assignments, brain=family, makes_brain=True)
        for assignments in ([], ["tuning.input_scale=0"])
    )
    with closing(Evolution(setup)) as evolution:
        next(evolution.generations(seed))  # Compiles.
        began_s = time.process_time()
        brain: BrainFile = evolution.champion(seed).file()
        took_s = time.process_time() - began_s
    scores, control = (evaluate(each, brain, TRIALS) for each in (setup, blind))
    return scores["success_rate"], scores["fitness"], control["fitness"], took_s


def main(tasks: list[str]) -> int:
    print("| Task | Brain | Success | Fitness | Fitness with no input | CPU time |", flush=True)
    is_met = True
    for task in tasks or TASKS:
        shipped = evaluate(setup := configure(task), setup.brain_file, TRIALS)
        print(
            f"| `{task}` | Shipped | {shipped['success_rate']:.1%} | {shipped['fitness']:.2f} | | |"
        )
        for family in FAMILIES:
            runs = [evolved(task, family, seed) for seed in SEEDS]
            success, fitness, blind, took_s = zip(*runs, strict=True)
            rates = ", ".join(f"{rate:.1%}" for rate in success)
            cells = f"{median(fitness):.2f} | {median(blind):.2f} | {median(took_s):.0f} s"
            print(f"| | `{family}` | {rates} | {cells} |", flush=True)
            is_met &= (task, family) != ("phonotaxis", "ctrnn") or min(success) >= TARGET
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
