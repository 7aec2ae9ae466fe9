"""Limits the position and speed of a NAO's head and arm joints, and holds them on a stop."""

import math
from collections.abc import Mapping

from bbd_controller.core import nao
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import JOINTS_TOPIC

_HEAD = nao.HEAD_YAW, nao.HEAD_PITCH
# An older measurement is unsafe to hold, because the joint has moved since.
_FRESH_NS = 100_000_000


class JointLimiter:
    """Commands only the joints that the brain has requested, and leaves the others alone."""

    def __init__(self, robot: RobotSettings, timeout_ns: int) -> None:
        self._limits, self._timeout_ns = robot.limits, timeout_ns
        self._can_move = robot.has_joints and robot.joints.movable
        self._measured: dict[str, tuple[float, int]] = {}  # The angle and its arrival time.
        self._moving: set[str] = set()  # Since the last stop.
        self._caught_up: set[str] = set()
        self.command: dict[str, float] = {}

    def measure(self, angles_rad: Mapping[str, float], now_ns: int) -> None:
        for name in angles_rad.keys() & nao.JOINTS.keys():
            if math.isfinite(angles_rad[name]):
                self._measured[name] = angles_rad[name], now_ns

    def _needed(self, asked: Mapping[str, float]) -> list[str]:
        """Return the joints to command. The head's two have coupled limits, so they go together."""
        names = [name for name in asked if name in nao.JOINTS]
        return list(dict.fromkeys((*names, *_HEAD))) if asked.keys() & _HEAD else names

    def problem(self, asked: Mapping[str, float], now_ns: int) -> str:
        names = self._needed(asked)
        if names and not self._can_move:
            return "this robot's joints cannot be commanded"
        for name in names:
            if name not in self._measured:
                return f"{JOINTS_TOPIC} has given no angle for {name}"
            if not 0 <= now_ns - self._measured[name][1] <= self._timeout_ns:
                return f"{JOINTS_TOPIC} has fallen silent"
        return ""

    def limit(self, asked: Mapping[str, float], elapsed_s: float) -> None:
        """Move `command` one step towards `asked`. Call this only if `problem` is empty."""
        names = self._needed(asked)
        if starting := {n: self._measured[n][0] for n in names if n not in self._moving}:
            self.command = self.command | nao.allowed(starting)
            self._moving.update(starting)
        targets = nao.allowed({name: asked.get(name, self.command[name]) for name in names})
        steps = {name: self._step(name, target, elapsed_s) for name, target in targets.items()}
        if nao.HEAD_YAW in steps:
            # The pitch range narrows at some yaws, so pitch moves first and yaw waits.
            low, high = nao.pitch_range_rad(steps[nao.HEAD_YAW])
            target = min(max(targets[nao.HEAD_PITCH], low), high)
            steps[nao.HEAD_PITCH] = self._step(nao.HEAD_PITCH, target, elapsed_s)
            if not low <= steps[nao.HEAD_PITCH] <= high:
                steps[nao.HEAD_YAW] = self.command[nao.HEAD_YAW]
        self._caught_up.update(n for n in names if n in asked and steps[n] == targets[n])
        self.command = self.command | steps

    def _step(self, name: str, target_rad: float, elapsed_s: float) -> float:
        radps = min(self._limits.joint_radps, nao.JOINTS[name].top_radps)
        if name not in self._caught_up:
            radps = min(radps, self._limits.approach_radps)
        now_rad = self.command[name]
        return min(max(target_rad, now_rad - radps * elapsed_s), now_rad + radps * elapsed_s)

    def hold(self, now_ns: int) -> None:
        """Hold the joints at their present angles, once: tracking them would let the arms sag.

        A joint without a fresh measurement gets no command, as the last may never have arrived.
        """
        if self._moving:
            here = {
                name: angle_rad
                for name, (angle_rad, at_ns) in self._measured.items()
                if name in self._moving and 0 <= now_ns - at_ns <= _FRESH_NS
            }
            idle = {n: angle for n, angle in self.command.items() if n not in self._moving}
            self.command = nao.allowed(idle | here)
            self._moving, self._caught_up = set(), set()

    def release(self) -> None:
        """Forget all commands, while the robot moves to a posture by itself."""
        self.command, self._moving, self._caught_up = {}, set(), set()
