"""Reads the demonstrations that a user names: bags, CSV files and Webots motions."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, find_ball
from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_model import nearest_turn
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.kernels.vectors import LANES
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.demonstration_bag import read_demonstration
from bbd_controller.recording.demonstrations import discovery, limits
from bbd_controller.recording.demonstrations.columns import Columns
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


def _read_bag(
    path: Path, config: SignalsConfig, chooser: Columns, warn: Callable[[str], None]
) -> dict[str, Samples]:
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
    if not pairs.keys() - BALL_SIGNALS:
        raise UserError(f"{path} has no {JOINTS_TOPIC}")
    chosen = chooser.choose(str(path), list(pairs))
    pairs = {name: own for name, own in zip(chosen, pairs.values(), strict=True) if name}
    if config.vision.used and BALL_SIGNALS[0] not in pairs:
        if not has_pictures:
            raise UserError(f"{path} has no pictures, and this brain learns where an object is")
        raise UserError(
            f"no picture in {path} shows an object with a hue of {config.vision.hue_deg:g} "
            "degrees; for another colour, set vision.hue_deg"
        )
    return {name: _samples(path, *np.transpose(sorted(own))) for name, own in pairs.items()}


def _samples(path: Path, time_s: np.ndarray, values: np.ndarray) -> Samples:
    return Samples(time_s, values, lambda index: f"{path}, at {time_s[index]:.2f} s")


def _in_one_turn(config: SignalsConfig, demos: Sequence[Demonstration]) -> None:
    """Move each continuous joint by whole turns, so that all begin near the first demonstration."""
    for column, name in enumerate(config.signals):
        if name in config.taught_joints and config.joint_model.joints[name].wraps:
            near_rad = math.remainder(demos[0].values[0, column], math.tau)
            for angles_rad in (demo.values[:, column] for demo in demos):
                angles_rad += nearest_turn(angles_rad[0], near_rad) - angles_rad[0]


def _slowed(config: SignalsConfig, demos: Sequence[Demonstration]) -> list[Demonstration]:
    ticks = [limits.slowed_ticks(config, d.values[:, -len(d.joints) :]) for d in demos]
    if sum(each[-1] for each in ticks) > MAX_TICKS:
        raise UserError(
            f"slowed to the gate's limits, the demonstrations are over {MAX_TICKS:,} ticks"
        )
    slowed = []
    for demo, own in zip(demos, ticks, strict=True):
        values = [np.interp(np.arange(own[-1] + 1), own, each) for each in demo.values.T]
        slowed.append(demo._replace(values=np.column_stack(values).astype(np.float32)))
    return slowed


def _at_allowed_speed(
    config: SignalsConfig, demos: list[Demonstration], warn: Callable[[str], None]
) -> list[Demonstration]:
    if not (
        problem := limits.speed_problem(config, [d.values[:, -len(d.joints) :] for d in demos])
    ):
        return demos
    if not config.demonstrations.slowed:
        warn(f"{problem}. The robot will lag, unless you set demonstrations.slowed=true")
        return demos
    slowed = _slowed(config, demos)
    before_s, after_s = (np.mean([len(d.values) for d in x]) * config.dt_s for x in (demos, slowed))
    warn(f"{problem}. Once slowed, a demonstration lasts {after_s:.1f} s, not {before_s:.1f}")
    return slowed


def read_demonstrations(
    paths: Sequence[Path], config: SignalsConfig, warn: Callable[[str], None]
) -> list[Demonstration]:
    """A file that is named twice is read once."""
    found, loaded, ticks = discovery.find_demonstrations(paths, warn), [], 0
    chooser = Columns(config, warn)
    for path, movement in zip(found, discovery.name_movements(found, warn), strict=True):
        if discovery.is_bag(path):
            columns = _read_bag(path, config, chooser, warn)
        else:
            read = read_motion if path.suffix.lower() == discovery.MOTION else read_csv
            columns = read(path, chooser)
        config = config.model_copy(update={"taught_joints": tuple(chooser.joints)})
        if len(config.signals) > LANES:
            raise UserError(
                f"{path} has {len(config.signals)} signals, and a network accepts {LANES}: "
                "choose fewer joints with --set taught_joints=[...]"
            )
        loaded.append(demo := on_ticks(str(path), movement, columns, config))
        if problem := limits.place_problem(config, demo.values[:, -len(demo.joints) :]):
            raise UserError(f"{path}: {problem}")
        if (ticks := ticks + len(demo.values)) > MAX_TICKS:
            raise UserError(f"with {path}, the demonstrations are over {MAX_TICKS:,} ticks")
    _in_one_turn(config, loaded)
    return _at_allowed_speed(config, loaded, warn)
