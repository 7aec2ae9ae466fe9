"""The reflex that turns the base, or a NAO's head, to wherever the gaze area is active."""

import math
from collections import deque

import numpy as np

from bbd_controller.adapters.colour_retina import COLUMNS, ROWS
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.nao import HEAD_PITCH, HEAD_YAW
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Odometry, Twist
from bbd_controller.experiments.darwin8.approach import Approach
from bbd_controller.experiments.darwin8.config import Darwin8Config

GAZE = Channel("gaze", (3,), "1")
_HEAD_REACH_RAD = np.array([1.0, 0.3])  # Yaw and pitch, clear of the shoulders.
_BACK_WITHIN_RAD = 0.02  # Of its starting heading, a base comes to rest.


class Orienting:
    """With nothing in view it goes back to its starting pose, and waits."""

    channels: tuple[Channel, ...] = (GAZE,)

    def __init__(self, config: Darwin8Config, approach: Approach) -> None:
        self._config, self._behaviour = config, config.behaviour
        self._has_head = "head" in config.offers
        self.topics = () if self._has_head else (ODOMETRY_TOPIC,)
        self._approach = approach
        self._half_view = config.camera.half_width * np.array([-1, ROWS / COLUMNS])
        # Turns that the brain has yet to see. Without them the gaze would overshoot.
        self._unseen_rad = deque[np.ndarray](maxlen=config.ticks_of(config.behaviour.delay_s))
        self._turned_rad, self._sees = np.zeros(2), False
        self._start: Odometry | None = None  # The last pose before it first moved.
        self._has_moved = False
        self.effectors: dict[str, float] = {}

    def receive(self, _: str, pose: Odometry) -> None:
        if not math.isfinite(sum(pose[:3])):
            return
        if self._start is None or not self._has_moved:
            self._start = pose
        start = self._start
        self._approach.locate(complex(*pose[:2]) - complex(*start[:2]), pose.heading_rad)
        if self._sees:  # The turn back is not measured, so it ends even if the odometry sticks.
            self._turned_rad[0] = math.remainder(pose.heading_rad - start.heading_rad, math.tau)

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        behaviour, dt_s, gaze = self._behaviour, self._config.dt_s, outputs[GAZE.name]
        self._sees, error_rad = bool(gaze[2] > 0), -self._turned_rad
        self._has_moved |= self._sees
        if self._sees:
            error_rad = np.arctan(gaze[:2] * self._half_view) - sum(self._unseen_rad)
            error_rad[0] += self._approach.veer_rad
        most_rad = behaviour.turn_radps * dt_s
        turn_rad = (error_rad * min(behaviour.gain_hz * dt_s, 1)).clip(-most_rad, most_rad)
        if self._has_head:
            head_rad = (self._turned_rad + turn_rad).clip(-_HEAD_REACH_RAD, _HEAD_REACH_RAD)
            self._unseen_rad.append(head_rad - self._turned_rad)
            self._turned_rad = head_rad
            self.effectors = dict(zip((HEAD_YAW, HEAD_PITCH), head_rad.tolist(), strict=True))
            return STILL, False
        turn_rad[0] *= self._sees or abs(error_rad[0]) > _BACK_WITHIN_RAD
        self._unseen_rad.append(turn_rad)
        self._turned_rad[0] += turn_rad[0]
        return Twist(self._approach.step_m(self._sees) / dt_s, turn_rad[0].item() / dt_s), False
