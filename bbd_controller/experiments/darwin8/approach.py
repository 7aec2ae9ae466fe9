"""The reflex that drives a base up to the shape that it looks at, and back to where it began."""

import cmath
import math

import cv2
import numpy as np

from bbd_controller.adapters.colour_retina import COLUMNS, ColourRetina
from bbd_controller.experiments.darwin8.config import Darwin8Config

_VEER_RAD_PER_M, _MOST_VEER_RAD = 0.3, 0.03  # The gaze stays on a shape 1 m away.


class SizingRetina(ColourRetina):
    """Keeps its latest rates, so that the reflex needs no brain to tell that a shape is near."""

    _rates = np.zeros(ColourRetina.channel.shape, np.float32)

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        self._rates = super().adapt(reading)
        return self._rates

    def largest_side(self) -> float:
        """Return the root of the largest coloured patch's area, as a share of the image's width."""
        _, labels = cv2.connectedComponents((self._rates.max(axis=0) > 0.5).view(np.uint8))
        return math.sqrt(np.bincount(labels[labels > 0]).max(initial=0)) / COLUMNS


class Approach:
    """It asks for `approach_m` forwards at most, and then for no more than that backwards.

    Odometry only shortens either way: the gate may have held the base, or the gaze turned it.
    """

    def __init__(self, config: Darwin8Config, retina: SizingRetina, on_robot: bool) -> None:
        behaviour = config.behaviour
        self._retina, self._step_m = retina, behaviour.approach_mps * config.dt_s
        self._farthest_m = config.farthest_m(on_robot)
        self._near = math.tan(behaviour.near_rad / 2) / config.camera.half_width
        self._gone_m, self._is_advancing = 0.0, True
        self._at_m: complex | None = None  # From the start. Its real part is along the heading.
        self._pose = self._last_pose = 0j, 0.0

    def locate(self, from_start_m: complex, heading_rad: float) -> None:
        self._at_m = from_start_m * cmath.rect(1, -heading_rad)
        self._pose = from_start_m, heading_rad

    @property
    def veer_rad(self) -> float:
        """How far left of a shape to aim. Otherwise unequal wheels shift the track sideways."""
        if self._at_m is None or self._gone_m < 1e-9:
            return 0.0
        veer_rad = self._at_m.imag * _VEER_RAD_PER_M * (-1 if self._is_advancing else 1)
        return min(max(veer_rad, -_MOST_VEER_RAD), _MOST_VEER_RAD)

    def step_m(self, sees: bool) -> float:
        """Return how far to drive in this tick."""
        at_m, has_moved, self._last_pose = self._at_m, self._pose != self._last_pose, self._pose
        if self._is_advancing or self._gone_m < 1e-9:
            is_far = max(self._gone_m, abs(at_m or 0)) > self._farthest_m - 1e-9
            self._is_advancing = sees and not is_far and self._retina.largest_side() < self._near
        if not self._is_advancing and at_m is not None and at_m.real <= 0:
            if has_moved:  # Odometry that has stuck must not earn another approach.
                self._gone_m = 0.0
            return 0.0
        left_m = self._farthest_m * self._is_advancing - self._gone_m
        step_m = min(max(left_m, -self._step_m), self._step_m)
        self._gone_m += step_m
        return step_m
