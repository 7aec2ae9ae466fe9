"""Converts between a robot's named joints and a brain's channels of angles."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from bbd_controller.core.adapter import InputAdapter, Merging
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.joint_model import JointModel, nearest_turn
from bbd_controller.core.signals import JOINTS_TOPIC, STILL, Twist
from bbd_controller.messages import sensors


def angles_channel(names: Sequence[str], model: JointModel | None = None) -> Channel:
    slides = model and any(model.joints[name].unit == "m" for name in names)
    return Channel("angles", (len(names),), "rad or m" if slides else "rad")


def targets_channel(names: Sequence[str], model: JointModel | None = None) -> Channel:
    return Channel("targets", (len(names),), angles_channel(names, model).unit)


class JointAngles(Merging, InputAdapter):
    """The channel `angles`, from `joint_states`: the positions of the named joints, in rad or m.

    Several publishers may share the topic, each with its own joints. With the robot's `model`, a
    continuous joint's turns are counted as the gate counts them, where a driver wraps its angle.
    """

    topic = JOINTS_TOPIC
    message = sensors.JOINTS

    def __init__(self, names: Sequence[str], model: JointModel | None = None) -> None:
        self._names, self.channel = names, angles_channel(names, model)
        self._continuous = {n for n in names if model and model.joints[n].kind == "continuous"}
        self._unwrapped_rad: dict[str, float] = {}
        self._angles_rad: dict[str, float] = {}
        self._arrivals_ns: dict[str, int] = {}

    def merge(self, part: Mapping[str, float], now_ns: int) -> tuple[dict[str, float], int]:
        for name in self._names:
            if name not in part:
                continue
            self._angles_rad[name], self._arrivals_ns[name] = part[name], now_ns
            if name in self._continuous and math.isfinite(part[name]):
                angle_rad = nearest_turn(part[name], self._unwrapped_rad.get(name, part[name]))
                self._angles_rad[name] = self._unwrapped_rad[name] = angle_rad
        return self._angles_rad.copy(), min(self._arrivals_ns.values() or [now_ns])

    def flaw(self, reading: Mapping[str, float]) -> str:
        missing = [name for name in self._names if not math.isfinite(reading.get(name, math.nan))]
        return f"has no position for {', '.join(missing)}" if missing else ""

    def is_valid(self, reading: Mapping[str, float]) -> bool:
        return not self.flaw(reading)

    def adapt(self, reading: Mapping[str, float]) -> np.ndarray:
        return np.array([reading[name] for name in self._names], np.float32)


class JointTargets:
    """The output `targets`, to the positions of the named joints, in rad or m.

    Args:
        posture_rad: Fixed targets for other joints, by name.
    """

    holds_position = True  # Zero is not rest for a joint.

    def __init__(
        self,
        names: Sequence[str],
        posture_rad: Mapping[str, float],
        model: JointModel | None = None,
    ) -> None:
        self._names, self._posture_rad = names, dict(posture_rad)
        self.channels: tuple[Channel, ...] = (targets_channel(names, model),)
        self.effectors: dict[str, float] = {}
        self.joints = (*posture_rad, *names)

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        for targets_rad in outputs.values():
            self.effectors = effectors = self._posture_rad.copy()
            for index, position in enumerate(self._positions(targets_rad)):
                effectors[self._names[index]] = position
        return STILL, False

    def _positions(self, targets_rad: np.ndarray) -> list[float]:
        positions: list[float] = targets_rad.tolist()
        return positions
