"""The reflex that turns the base, or a NAO's head, to wherever the gaze area is active."""

import math
from collections import deque

import numpy as np

from bbd_controller.adapters.colour_retina import COLUMNS, ROWS
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.nao import HEAD_PITCH, HEAD_YAW
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.experiments.darwin8.config import Darwin8Config

GAZE = Channel("gaze", (3,), "1")
_HEAD_REACH_RAD = np.array([1.0, 0.3])  # Yaw and pitch, clear of the shoulders.


class Orienting:
    """With nothing in view it goes back to its starting pose, and waits."""

    channels: tuple[Channel, ...] = (GAZE,)

    def __init__(self, config: Darwin8Config) -> None:
        self._config, self._behaviour = config, config.behaviour
        self._half_view = config.camera.half_width * np.array([-1, ROWS / COLUMNS])
        # Turns that the brain has yet to see. Without them the gaze would overshoot.
        self._unseen_rad = deque[np.ndarray](maxlen=config.ticks_of(config.behaviour.delay_s))
        self._head_rad = np.zeros(2)
        self._gone_m, self._is_advancing = 0.0, True
        self.effectors: dict[str, float] = {}

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        behaviour, dt_s, gaze = self._behaviour, self._config.dt_s, outputs[GAZE.name]
        error_rad = -self._head_rad
        if sees := bool(gaze[2] > 0):
            error_rad = np.arctan(gaze[:2] * self._half_view) - sum(self._unseen_rad)
        most_rad = behaviour.turn_radps * dt_s
        turn_rad = (error_rad * min(behaviour.gain_hz * dt_s, 1)).clip(-most_rad, most_rad)
        if "head" not in self._config.offers:
            self._unseen_rad.append(turn_rad)
            return Twist(self._approach_m(sees) / dt_s, turn_rad[0].item() / dt_s), False
        head_rad = (self._head_rad + turn_rad).clip(-_HEAD_REACH_RAD, _HEAD_REACH_RAD)
        self._unseen_rad.append(head_rad - self._head_rad)
        self._head_rad = head_rad
        self.effectors = dict(zip((HEAD_YAW, HEAD_PITCH), head_rad.tolist(), strict=True))
        return STILL, False

    def _approach_m(self, sees: bool) -> float:
        """Return this tick's step, to and fro, which changes the size of what it sees."""
        farthest_m = min(self._behaviour.approach_m, self._config.limits.reverse_m)
        if not sees or math.isclose(self._gone_m, farthest_m):
            self._is_advancing = False
        if sees and self._gone_m < 1e-9:
            self._is_advancing = True
        most_m = self._behaviour.approach_mps * self._config.dt_s
        step_m = min(max(farthest_m * self._is_advancing - self._gone_m, -most_m), most_m)
        self._gone_m += step_m
        return step_m
