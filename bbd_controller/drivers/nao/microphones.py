"""Subscribes to the NAO's microphones. The robot calls back with each buffer."""

import time
import uuid
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.signals import Audio
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.session import load_qi

OnSound = Callable[[Audio, float], None]  # The float is the time.time() of the first sample.
_ALL_CHANNELS, _INTERLEAVED = 0, 0
_STALE_S = 0.3
_CLOCK_WINDOW = 30  # Buffers. The one with the least delay gives the robot's clock offset.


def _receiver(on_sound: OnSound) -> object:
    lags_s: deque[float] = deque(maxlen=_CLOCK_WINDOW)

    class Receiver:
        @load_qi().bind("v", ["i", "i", "m", "r"])  # Unless declared raw, data arrives as text.
        def processRemote(self, channels: int, count: int, stamp: Any, data: bytearray) -> None:
            robot_s = stamp[0] + stamp[1] / 1e6
            lags_s.append(time.monotonic() - count / nao.AUDIO_RATE_HZ - robot_s)
            if lags_s[-1] - min(lags_s) < _STALE_S:
                left_and_right = np.frombuffer(data, "<i2").reshape(count, channels)[:, :2]
                began_s = robot_s + min(lags_s) + time.time() - time.monotonic()
                on_sound(Audio(left_and_right, nao.AUDIO_RATE_HZ), began_s)

    return Receiver()


class Microphones:
    def __init__(self, link: Link, on_sound: OnSound) -> None:
        # Use a unique name: the robot keeps the name of a client whose connection died.
        self._link, self._name = link, f"BbdEars{uuid.uuid4().hex[:8]}"
        if not link.has("ALAudioDevice.subscribe"):
            raise Refused("the NAO has no ALAudioDevice.subscribe")
        if not link.session.endpoints():
            link.listen()
        registering = link.session.registerService(self._name, _receiver(on_sound), _async=True)
        self._service = link.wait(registering, "registerService")
        preferences = nao.AUDIO_RATE_HZ, _ALL_CHANNELS, _INTERLEAVED
        link.call_untimed("ALAudioDevice.setClientPreferences", self._name, *preferences)
        link.call_untimed("ALAudioDevice.subscribe", self._name)

    def replace_previous(self) -> None:
        """Remove the subscription that a killed driver may have left, and record this one."""
        if last := self._link.attempt("ALMemory.getData", memory_keys.LISTENER):
            self._link.attempt("ALAudioDevice.unsubscribe", last)
        self._link.call_untimed("ALMemory.insertData", memory_keys.LISTENER, self._name)

    def close(self) -> None:
        self._link.attempt("ALAudioDevice.unsubscribe", self._name)
        leaving = self._link.session.unregisterService(self._service, _async=True)
        self._link.wait(leaving, "unregisterService")
