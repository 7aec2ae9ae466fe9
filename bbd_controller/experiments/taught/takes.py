"""The takes that a user names: bags from `bbd tutor`, CSV files, or folders of either."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, find_ball
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.experiments.taught.config import TaughtConfig
from bbd_controller.experiments.taught.samples import LONGEST_TAKE_S, Samples, Take, on_ticks
from bbd_controller.experiments.taught.sheets import read_sheet
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.takes import read_take

MAX_TICKS = 500_000
_SHEETS, _STORAGE = (".csv", ".tsv"), (".mcap", ".db3", ".zstd")


def _is_bag(path: Path) -> bool:
    files = path.iterdir() if path.is_dir() else [path]
    return any(file.suffix.lower() in _STORAGE for file in files)


def _found(path: Path) -> Iterator[Path]:
    """A folder's takes are those right inside it, so a tutor's `unconfirmed` ones are not."""
    if not path.is_dir() or _is_bag(path):
        yield path
        return
    shown = sorted(each for each in path.iterdir() if not each.name.startswith("."))
    inside = [each for each in shown if each.suffix.lower() in _SHEETS or _is_bag(each)]
    if not inside:
        raise UserError(f"{path} holds no takes: no bags, and no CSV files")
    yield from inside


def _read_bag(path: Path, config: TaughtConfig, warn: Callable[[str], None]) -> dict[str, Samples]:
    bag, first_s = Bag(path), None
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for time_s, topic, reading in read_take(bag):
        first_s = time_s if first_s is None else first_s
        if time_s - first_s > LONGEST_TAKE_S + 1:
            raise UserError(f"{path} is longer than the {LONGEST_TAKE_S:g} s that a take may be")
        if topic == IMAGE_TOPIC:
            place = find_ball(reading, config.vision.hue_deg) if config.vision.used else ()
            reading = dict(zip(BALL_SIGNALS, place, strict=False))
        for name, value in reading.items():
            if math.isfinite(value):
                pairs[name].append((time_s - first_s, value))
    for problem in bag.problems:
        warn(f"{path}: {problem}")
    for name in reversed(config.signals):
        if name in BALL_SIGNALS and name not in pairs:
            raise UserError(
                f"{path} has no picture with an object of vision.hue_deg={config.vision.hue_deg:g}"
            )
        if name not in pairs:
            raise UserError(f"{path} has no {JOINTS_TOPIC} for {name}")
    return {name: _samples(path, *np.transpose(sorted(own))) for name, own in pairs.items()}


def _samples(path: Path, time_s: np.ndarray, values: np.ndarray) -> Samples:
    return Samples(time_s, values, lambda index: f"{path}, at {time_s[index]:.2f} s")


def read_takes(
    paths: Sequence[Path], config: TaughtConfig, warn: Callable[[str], None]
) -> list[Take]:
    """A take that is named twice is read once."""
    found = {each.resolve(): each for path in paths for each in _found(user_path(path))}
    takes, ticks = [], 0
    for resolved, path in sorted(found.items()):
        if _is_bag(path):
            columns = _read_bag(path, config, warn)
        else:
            columns = read_sheet(path, config.signals)
        name = resolved.name if path.is_dir() else resolved.stem
        takes.append(on_ticks(str(path), name, columns, config.signals, config.dt_s))
        if (ticks := ticks + len(takes[-1].values)) > MAX_TICKS:
            raise UserError(
                f"with {path} the takes are over {MAX_TICKS:,} ticks, which is the most"
            )
    return takes
