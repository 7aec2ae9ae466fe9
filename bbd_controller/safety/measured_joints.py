"""The joints' measured positions, and whether each can be trusted."""

import math
from collections.abc import Iterable

from bbd_controller.core.joint_model import Positions, nearest_turn
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import JOINTS_TOPIC, NS_PER_S

# An older measurement is unsafe to hold or to lead, because the joint has moved since.
FRESH_NS = 120_000_000
_BURST_S = 0.05  # Measurements that arrive together may have been taken this far apart.
_DOUBT_NS = 1_200_000_000  # A second publisher of joint states may send only once a second.


class MeasuredJoints:
    def __init__(self, robot: RobotSettings, timeout_ns: int, jump_rad: float) -> None:
        """A jump is a change by `jump_rad` more than twice the top speed explains."""
        self._timeout_ns, joints = timeout_ns, robot.joint_model.joints
        self._continuous = {name for name, each in joints.items() if each.kind == "continuous"}
        self._jumps = {name: jump_rad * each.per_rad for name, each in joints.items()}
        self._speeds = {name: robot.joint_speed(name) for name in joints}
        self._measured_ns: dict[str, int] = {}
        self._jumped_ns: dict[str, int] = {}
        self.positions: dict[str, float] = {}

    def update(self, positions: Positions, now_ns: int) -> None:
        known, measured_ns, jumps = self.positions, self._measured_ns, self._jumps
        for name, position in positions.items():
            if position != (before := known.get(name)):  # Most joints are at rest.
                if name not in jumps or not math.isfinite(position):
                    continue
                if before is not None and abs(position - before) > jumps[name]:
                    position = self._after_large_change(name, position, now_ns)
            known[name], measured_ns[name] = position, now_ns

    def _after_large_change(self, name: str, position: float, now_ns: int) -> float:
        before = self.positions[name]
        # Some drivers report a continuous joint within one turn.
        after = nearest_turn(position, before) if name in self._continuous else position
        elapsed_s = max((now_ns - self._measured_ns[name]) / NS_PER_S, _BURST_S)
        if abs(after - before) <= self._jumps[name] + 2 * self._speeds[name] * elapsed_s:
            return after
        self._jumped_ns[name] = now_ns
        return position

    def _has_jumped(self, name: str, now_ns: int) -> bool:
        """Such a position may be false, and a controller would go there at full speed."""
        return 0 <= now_ns - self._jumped_ns.get(name, math.inf) <= _DOUBT_NS

    def problem(self, names: Iterable[str], now_ns: int) -> str:
        for name in names:
            if name not in self.positions:
                return f"{JOINTS_TOPIC} has given no angle for {name}"
            if not 0 <= now_ns - self._measured_ns[name] <= self._timeout_ns:
                return f"{JOINTS_TOPIC} has fallen silent"
            if self._jumped_ns and self._has_jumped(name, now_ns):
                return (
                    f"{name} jumps in {JOINTS_TOPIC}: it was moved fast, or a second node, such as "
                    "joint_state_publisher, publishes it too"
                )
        return ""

    def fresh(self, names: Iterable[str], now_ns: int) -> list[str]:
        """Return those that are known to be where they were last measured."""
        recent = [name for name in names if 0 <= now_ns - self._measured_ns[name] <= FRESH_NS]
        return [n for n in recent if not self._has_jumped(n, now_ns)] if self._jumped_ns else recent
