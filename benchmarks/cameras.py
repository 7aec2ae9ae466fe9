"""CPU time of the colour adapters, and of the parts of a step with a camera, on one thread: 20 s.

The parts are compiled code, so their sum is what a step would take if Python cost nothing.
"""

import cProfile
import sys
import time
import timeit
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bbd_controller.adapters.ball import find_ball
from bbd_controller.adapters.colour_retina import ColourRetina
from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.hues import HueColumns
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.cans import can_at
from benchmarks.verdict import report
from tests.support.pictures import GREEN, RED, Webcam

TARGET_MS, CALLS = 2, 50
ADAPTERS: dict[str, Callable[[np.ndarray], object]] = {
    "color_sequence": HueColumns([0.4, 0.7], 36, 32, 0.35).adapt,
    "preference": Colours([0, 120]).adapt,
    "darwin8": ColourRetina().adapt,
    "imitation": partial(find_ball, hue_deg=0),
}
ROUNDS, SEEDS = 2, (61, 62, 63)
# Whole trials of the first two: a picture costs less while the robot stands, as it does at first.
TICKS = {"color_sequence": 1500, "imitation": 1500, "darwin7": 500, "darwin8": 100}
COLUMNS = "whole", "brain", "OpenCV", "renderer", "adapters"
KERNELS = {  # By the name of their file, or by their own.
    **dict.fromkeys(("cycle", "phase_cycle", "dynamics", "passes", "window"), "brain"),
    **dict.fromkeys(("ray_caster", "_develop"), "renderer"),
    **dict.fromkeys(("contrast_kernels", "retina_kernels", "cochleae", "hues"), "adapters"),
}


def meets_target(name: str, columns: int) -> bool:
    webcam, cans = Webcam(columns), (can_at(0.6 + 0.1j, GREEN), can_at(0.9 - 0.2j, RED))
    pictures = cycle([webcam.see(*cans), webcam.see(*cans)])  # Unchanged rows would be skipped.
    timer = timeit.Timer(lambda: ADAPTERS[name](next(pictures)), timer=time.process_time)
    each_ms = 1000 * min(timer.repeat(5, CALLS)) / CALLS
    text = f"  {name}, {columns} columns: {each_ms:.2f} ms a picture"
    return report(text, each_ms < TARGET_MS, f"under {TARGET_MS}")


def _part(entry: Any) -> str:
    """Return the part that a profiled function belongs to. A kernel calls nothing."""
    if isinstance(entry.code, str):
        return "OpenCV" if hasattr(cv2, entry.code.strip("<>")) else ""
    file = Path(entry.code.co_filename).stem
    return "" if entry.calls else KERNELS.get(file, KERNELS.get(entry.code.co_name, ""))


def print_parts(name: str) -> None:
    """The parts are from a profile, and the whole from the same episodes without one."""
    setup, rounds = configure(name), []
    for _ in range(ROUNDS):
        profile, spent_s, ticks = (
            cProfile.Profile(time.process_time),
            defaultdict[str, float](float),
            0,
        )
        for seed in SEEDS:
            plain, profiled = (setup.episode(RunContext(seed=seed)) for _ in range(2))
            began_s = time.process_time()
            plain.run(TICKS[name])
            spent_s["whole"] += time.process_time() - began_s
            profile.runcall(profiled.run, TICKS[name])
            ticks += plain.simulation.tick
        for entry in profile.getstats():
            spent_s[_part(entry)] += entry.inlinetime
        rounds.append([1e6 * spent_s[column] / ticks for column in COLUMNS])
    print(f"  {name:16}" + "".join(f"{each_us:10.0f}" for each_us in np.min(rounds, axis=0)))


if __name__ == "__main__":
    print(__doc__)
    cv2.setNumThreads(1)
    met = [meets_target(name, columns) for name in ADAPTERS for columns in (160, 640)]
    print(f"  {'us a step':16}" + "".join(f"{column:>10}" for column in COLUMNS))
    for experiment in TICKS:
        print_parts(experiment)
    sys.exit(not all(met))
