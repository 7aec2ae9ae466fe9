"""Converts a taste, 1 for good and -1 for bad, to the inputs of the two taste areas."""

import math

import numpy as np

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.brain import Channel
from bbd_controller.core.signals import TASTE_TOPIC
from bbd_controller.messages import sensors

TASTE = Channel("taste", (2,), "1")  # Good, bad.


class Taste(InputAdapter):
    """The channel `taste`: how good and how bad, from a reading between 1 (good) and -1."""

    topic = TASTE_TOPIC
    message = sensors.NUMBER
    channel = TASTE

    def is_valid(self, reading: float) -> bool:
        return math.isfinite(reading)

    def adapt(self, reading: float) -> np.ndarray:
        return np.array([min(max(sign * reading, 0.0), 1.0) for sign in (1, -1)], np.float32)
