"""This tree against release 0.3.0, in turns: `python -m benchmarks.release [WORK ...]`.

A rate is the steps that a large command takes beyond a small one, over the time that it takes
beyond it, so start-up is left out. Time is CPU time, except on nodes. The best round counts.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import RELEASE, ROOT, Timing, bbd, released_tree, ticks_in

ROUNDS = 2
SEED = 74
HOUR_S = 3600
_SCRATCH = tempfile.TemporaryDirectory()
_VEHICLE = "--brain", "examples/vehicle.py:Vehicle"
_NEVER_HALTS = "phonotaxis", "--brain", "phonotaxis_thesis", "--config", "phonotaxis"


class Work(NamedTuple):
    measure: Callable[[Path, int], tuple[int, float]]  # Of a tree and a size: steps and seconds.
    sizes: tuple[int, ...]  # With only one, the whole command counts.
    target: float  # Times the release's speed; 0 for none.


def _folder() -> str:
    return tempfile.mkdtemp(dir=_SCRATCH.name)


def evaluating(*arguments: str) -> Callable[[Path, int], tuple[int, float]]:
    def measure(tree: Path, trials: int) -> tuple[int, float]:
        options = "--trials", trials, "--workers", 1, "--seed", SEED
        result, _, cpu_s, *_ = bbd("evaluate", *arguments, *options, tree=tree)
        return result["trials"] * result["steps_per_trial"], cpu_s

    return measure


def _run(tree: Path, duration_s: int, out: str, *arguments: str) -> Timing:
    options = "--duration", duration_s, "--seed", SEED, "--speed", "max", "--out", out
    return bbd("run", *arguments, *options, tree=tree)


def running(*arguments: str) -> Callable[[Path, int], tuple[int, float]]:
    def measure(tree: Path, duration_s: int) -> tuple[int, float]:
        _, wall_s, cpu_s, *_ = _run(tree, duration_s, folder := _folder(), *arguments)
        return ticks_in(folder), cpu_s if "--no-ros" in arguments else wall_s

    return measure


@cache
def _recording(tree: Path, duration_s: int) -> tuple[str, int]:
    folder = _folder()
    return folder, _run(tree, duration_s, folder, *_NEVER_HALTS, "--no-ros").result["ticks"]


def replaying(tree: Path, duration_s: int) -> tuple[int, float]:
    folder, ticks = _recording(tree, duration_s)
    result, _, cpu_s, *_ = bbd("replay", folder, tree=tree)
    assert (result["identical"], result["ticks"]) == (True, ticks)
    return ticks, cpu_s


def analyzing(tree: Path, duration_s: int) -> tuple[int, float]:
    folder, ticks = _recording(tree, duration_s)
    result, _, cpu_s, *_ = bbd("analyze", folder, "--out", _folder(), tree=tree)
    assert result["topics"]["/sim/recorded/brain/ticks"] == ticks
    return ticks, cpu_s


WORKS = {
    "evaluate:own_brain": Work(evaluating("preference", *_VEHICLE), (1, 100), 5),
    "evaluate:own_task": Work(evaluating("examples/phototaxis.py:PHOTOTAXIS"), (1, 30), 0),
    "evaluate:bimanual": Work(evaluating("bimanual"), (1, 30), 3),
    "evaluate:color_sequence": Work(evaluating("color_sequence"), (1, 12), 3),
    "evaluate:imitation": Work(evaluating("imitation"), (1, 100), 3),
    "evaluate:darwin7": Work(evaluating("darwin7"), (1, 200), 3),
    "run:phonotaxis": Work(running(*_NEVER_HALTS, "--no-ros"), (2, 1200), 3),
    "run:preference": Work(running("preference", "--no-ros"), (2, 3000), 3),
    "run:darwin7": Work(running("darwin7", "--no-ros"), (2, 500), 3),
    "replay": Work(replaying, (HOUR_S,), 2),
    "analyze": Work(analyzing, (HOUR_S,), 4),
    "nodes": Work(running(*_NEVER_HALTS), (2, 200), 2),  # Only by name: it needs both cores.
}


def rates(work: Work) -> list[float]:
    """Return the steps a second of the release, and of this tree."""
    trees = released_tree(), ROOT
    for tree in trees:
        work.measure(tree, min(*work.sizes, 2))  # Compiles the kernels.
    rounds = [
        [[work.measure(tree, size) for size in work.sizes] for tree in trees] for _ in range(ROUNDS)
    ]
    result = []
    for of_tree in zip(*rounds, strict=True):
        *small, (steps, seconds) = map(min, zip(*of_tree, strict=True))
        fewer, start_s = small[0] if small else (0, 0)
        result.append((steps - fewer) / (seconds - start_s))
    return result


def main(names: list[str]) -> bool:
    print(f"{'Steps a second':26}{RELEASE:>10}{'now':>10}  ratio")
    passed = True
    for name in names or [name for name in WORKS if name != "nodes"]:
        (before, now), target = rates(WORKS[name]), WORKS[name].target
        passed &= (is_met := now / before >= target)
        verdict = f" (target {target}{'' if is_met else ', MISSED'})" * bool(target)
        print(f"  {name:24}{before:10,.0f}{now:10,.0f}{now / before:7.2f}{verdict}", flush=True)
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
