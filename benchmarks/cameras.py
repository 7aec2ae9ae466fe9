"""CPU time of each colour adapter for one picture of two cans on a wooden floor, on one thread."""

import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from bbd_controller.adapters.ball import find_ball
from bbd_controller.adapters.colour_retina import ColourRetina
from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.hues import HueColumns
from bbd_controller.sim.cans import can_at
from tests.support.pictures import GREEN, RED, Webcam

TARGET_MS, CALLS = 2, 50
ADAPTERS: dict[str, Callable[[np.ndarray], object]] = {
    "color_sequence": HueColumns([0.4, 0.7], 36, 32, 0.35).adapt,
    "preference": Colours([0, 120]).adapt,
    "darwin8": ColourRetina().adapt,
    "imitation": partial(find_ball, hue_deg=0),
}


def meets_target(name: str, columns: int) -> bool:
    picture = Webcam(columns).see(can_at(0.6 + 0.1j, GREEN), can_at(0.9 - 0.2j, RED))
    timer = timeit.Timer(partial(ADAPTERS[name], picture), timer=time.process_time)
    each_ms = 1000 * min(timer.repeat(5, CALLS)) / CALLS
    print(f"  {name}, {columns} columns: {each_ms:.2f} ms (target under {TARGET_MS})")
    return each_ms < TARGET_MS


if __name__ == "__main__":
    print(__doc__)
    cv2.setNumThreads(1)
    met = [meets_target(name, columns) for name in ADAPTERS for columns in (160, 640)]
    sys.exit(not all(met))
