"""Reads a demonstration from a Webots .motion file: a row of joint angles per keyframe."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.core.errors import UserError
from bbd_controller.recording.demonstrations.columns import Columns
from bbd_controller.recording.demonstrations.csv_file import read_lines
from bbd_controller.recording.demonstrations.samples import Samples

_HEADER, _VERSION, _UNSET = "#WEBOTS_MOTION", "V1.0", "*"
_TIME = re.compile(r"(?:(?:(\d{1,9}):)?(\d{1,9}):)?(\d{1,9})", re.ASCII)


def _time_s(place: str, cell: str) -> float:
    if not (found := _TIME.fullmatch(cell)):
        raise UserError(f"{place}: the time should be minutes:seconds:ms, not {cell[:40]!r}")
    minutes, seconds, milliseconds = (int(part or 0) for part in found.groups())
    return 60 * minutes + seconds + milliseconds / 1000


def _angle_rad(place: str, joint: str, cell: str) -> float:
    try:
        if math.isfinite(angle_rad := float(cell)):
            return angle_rad
    except ValueError:
        if cell == _UNSET:
            return math.nan
    raise UserError(f"{place}: {joint} should be a number or {_UNSET}, not {cell[:40]!r}")


def _columns(place: str, header: Sequence[str], chooser: Columns) -> list[int]:
    """Return each taught joint's column. Others, such as legs and fingers, are ignored."""
    if header[:2] != [_HEADER, _VERSION]:
        raise UserError(f"{place} should begin with {_HEADER},{_VERSION}")
    if BALL_SIGNALS[0] in chooser.signals:
        raise UserError(f"{place}: a motion has only joints, and this brain also learns an object")
    chosen = chooser.choose(place, header[2:], has_others=True)
    return [2 + chosen.index(name) for name in chooser.joints]


def read_motion(path: Path, chooser: Columns) -> dict[str, Samples]:
    """Return each signal's keyframes. A joint stays still before its first and after its last."""
    lines = ([cell.strip() for cell in line.split(",")] for line in read_lines(path))
    filled = ((n, [*filter(None, cells)]) for n, cells in enumerate(lines, 1) if any(cells))
    number, header = next(filled, (1, []))
    columns = _columns(f"{path}, line {number}", header, chooser)
    rows, signals = [], chooser.joints
    for number, cells in filled:
        place = f"{path}, line {number}"
        if len(cells) != len(header):
            expected = f"a time, a pose's name and {len(header) - 2} angles"
            raise UserError(f"{place} has {len(cells)} cells, not {expected}")
        angles_rad = [_angle_rad(place, header[column], cells[column]) for column in columns]
        rows.append([number, _time_s(place, cells[0]), *angles_rad])
    numbers, time_s, *joints = np.reshape(rows, (-1, 2 + len(signals))).T
    return {
        name: _keyframes(path, name, numbers, time_s, angles)
        for name, angles in zip(signals, joints, strict=True)
    }


def _keyframes(
    path: Path, joint: str, numbers: np.ndarray, time_s: np.ndarray, angles_rad: np.ndarray
) -> Samples:
    if not len(given := np.flatnonzero(~np.isnan(angles_rad))):
        raise UserError(f"{path} has no values for {joint}")
    rows = np.r_[given[0], given, given[-1]]
    return Samples(
        np.r_[time_s[0], time_s[given], time_s[-1]],
        angles_rad[rows],
        lambda index: f"{path}, line {numbers[rows[index]]:.0f}",
        longest_gap_s=math.inf,
    )
