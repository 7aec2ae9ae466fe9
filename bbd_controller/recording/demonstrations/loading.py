"""Reads the demonstrations that a user names: bags, CSV files and Webots motions."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, find_ball
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.demonstration_bag import read_demonstration
from bbd_controller.recording.demonstrations import discovery
from bbd_controller.recording.demonstrations.csv_file import read_csv
from bbd_controller.recording.demonstrations.motion_file import read_motion
from bbd_controller.recording.demonstrations.samples import (
    LONGEST_DEMONSTRATION_S,
    Demonstration,
    Samples,
    on_ticks,
)
from bbd_controller.recording.demonstrations.settings import SignalsConfig

MAX_TICKS = 500_000


def _read_bag(path: Path, config: SignalsConfig, warn: Callable[[str], None]) -> dict[str, Samples]:
    bag, first_s, has_pictures = Bag(path), None, False
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for time_s, topic, reading in read_demonstration(bag, config.vision.used):
        first_s = time_s if first_s is None else first_s
        if time_s - first_s > LONGEST_DEMONSTRATION_S + 1:
            raise UserError(f"{path} is longer than the limit of {LONGEST_DEMONSTRATION_S:g} s")
        if topic == IMAGE_TOPIC:
            place, has_pictures = find_ball(reading, config.vision.hue_deg), True
            reading = dict(zip(BALL_SIGNALS, place, strict=True))
        for name, value in reading.items():
            if math.isfinite(value):
                pairs[name].append((time_s - first_s, value))
    for problem in bag.problems:
        warn(f"{path}: {problem}")
    for name in reversed(config.signals):
        if name in pairs:
            continue
        if name not in BALL_SIGNALS:
            raise UserError(f"{path} has no {JOINTS_TOPIC} for {name}")
        if not has_pictures:
            raise UserError(f"{path} has no pictures, and this brain learns where an object is")
        raise UserError(
            f"no picture in {path} shows an object with a hue of {config.vision.hue_deg:g} "
            "degrees; for another colour, set vision.hue_deg"
        )
    return {name: _samples(path, *np.transpose(sorted(own))) for name, own in pairs.items()}


def _samples(path: Path, time_s: np.ndarray, values: np.ndarray) -> Samples:
    return Samples(time_s, values, lambda index: f"{path}, at {time_s[index]:.2f} s")


def read_demonstrations(
    paths: Sequence[Path], config: SignalsConfig, warn: Callable[[str], None]
) -> list[Demonstration]:
    """A file that is named twice is read once."""
    found, loaded, ticks = discovery.find_demonstrations(paths, warn), [], 0
    for path, movement in zip(found, discovery.name_movements(found, warn), strict=True):
        if discovery.is_bag(path):
            columns = _read_bag(path, config, warn)
        else:
            read = read_motion if path.suffix.lower() == discovery.MOTION else read_csv
            columns = read(path, config.signals)
        loaded.append(on_ticks(str(path), movement, columns, config.signals, config.dt_s))
        if (ticks := ticks + len(loaded[-1].values)) > MAX_TICKS:
            raise UserError(f"with {path}, the demonstrations are over {MAX_TICKS:,} ticks")
    return loaded
