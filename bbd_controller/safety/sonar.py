"""What a NAO's sonars forbid, when their raw ranges come to the gate."""

from bbd_controller.core.robot import Wheeled
from bbd_controller.core.signals import SONAR_TOPICS
from bbd_controller.safety.heartbeat import Heartbeat


class Sonars:
    def __init__(self, robot: Wheeled) -> None:
        self._reach_m = robot.sonar_reach_m
        self._pulses = {t: Heartbeat(t, robot.limits.sensor_timeout_s) for t in SONAR_TOPICS}
        self._near = dict.fromkeys(SONAR_TOPICS, True)

    def take(self, topic: str, range_m: float, now_s: float) -> None:
        """A fault reads 0, and blocks the way as an obstacle would."""
        self._pulses[topic].beat(now_s)
        self._near[topic] = not range_m > self._reach_m

    @property
    def obstacle(self) -> str:
        return "the sonar" if any(self._near.values()) else ""

    def problem(self, now_s: float) -> str:
        return next(filter(None, (pulse.problem(now_s) for pulse in self._pulses.values())), "")
