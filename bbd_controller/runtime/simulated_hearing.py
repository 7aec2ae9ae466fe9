"""Hearing in a simulation, where every tick must have a range."""

import math

import numpy as np

from bbd_controller.adapters.hearing import Listener
from bbd_controller.core.beacon_signal import Sound
from bbd_controller.core.config import Settings
from bbd_controller.core.errors import Failure
from bbd_controller.core.robot import Limits
from bbd_controller.core.signals import NS_PER_S, RANGE_TOPIC, Audio
from bbd_controller.sim.acoustics import Acoustics

_FULL_SCALE = np.float32(2**15)


class HearingSettings(Settings):
    hearing: Sound
    acoustics: Acoustics
    limits: Limits


class TickedHearing:
    """Up to time 0 the robot stands and listens, so that the run begins calibrated."""

    def __init__(self, settings: HearingSettings) -> None:
        self._listener = Listener(settings.hearing, settings.acoustics.rate_hz)
        self._timeout_ns = settings.limits.sensor_timeout_s * NS_PER_S
        self._range_m, self._heard_ns = math.nan, -math.inf

    def hear(self, audio: Audio, now_ns: int) -> float:
        """Return the latest range. A silence that would stop a real robot ends the run."""
        if ranges_m := self._listener.hear(audio.samples.ravel() / _FULL_SCALE, still=now_ns <= 0):
            self._range_m, self._heard_ns = float(np.float32(ranges_m[-1])), max(now_ns, 0)
        if now_ns >= 0 and now_ns - self._heard_ns > self._timeout_ns:
            status = self._listener.status
            raise Failure(f"{RANGE_TOPIC} is silent, so the robot was stopped: {status}")
        return self._range_m
