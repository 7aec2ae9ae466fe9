"""The fake NAO's ALAudioDevice, which renders the beacon's sound at the robot's true position."""

import time
from typing import Any, Protocol

import numpy as np

from bbd_controller.core import nao
from bbd_controller.sim.fake_nao.service import Service, method
from bbd_controller.sim.fake_nao.state import NaoState

_BUFFER_SAMPLES, _CHANNELS = 8192, 4
_FORMAT = nao.AUDIO_RATE_HZ, 0, 0  # All channels, interleaved.
_NOISE_AMPLITUDE = 50


class Field(Protocol):
    def render(self, x_m: float, y_m: float, speed_mps: float, duration_s: float) -> np.ndarray: ...


class Quiet:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def render(self, x_m: float, y_m: float, speed_mps: float, duration_s: float) -> np.ndarray:
        count = round(duration_s * nao.AUDIO_RATE_HZ)
        return self._random.integers(-_NOISE_AMPLITUDE, _NOISE_AMPLITUDE, count, np.int16)


class ALAudioDevice(Service):
    def __init__(self, body: NaoState, session: Any, field: Field) -> None:
        super().__init__(body)
        self._session, self._field = session, field
        self.clients: dict[str, Any] = {}
        self._samples = np.zeros(0, np.int16)

    @method("siii")
    def setClientPreferences(self, _name: str, *preferences: int) -> None:
        if preferences != _FORMAT:
            raise ValueError("the fake NAO supports only four interleaved channels at 48000 Hz")

    @method("s", blocks=True)
    def subscribe(self, name: str) -> None:
        self.clients[name] = self._session.service(name)

    @method("s")
    def unsubscribe(self, name: str) -> None:
        del self.clients[name]

    def advance(self, dt_s: float) -> None:
        if not self.clients:
            return
        x_m, y_m, _, twist = self._body.nao.odometry
        sound = self._field.render(x_m, y_m, twist.linear_mps, dt_s)
        self._samples = np.concatenate([self._samples, sound])
        if len(self._samples) >= _BUFFER_SAMPLES:
            began_us = round((time.time() - len(self._samples) / nao.AUDIO_RATE_HZ) * 1e6)
            buffer, self._samples = np.split(self._samples, [_BUFFER_SAMPLES])
            arguments = list(divmod(began_us, 10**6)), np.repeat(buffer, _CHANNELS).tobytes()
            for client in list(self.clients.values()):
                client.processRemote(_CHANNELS, _BUFFER_SAMPLES, *arguments, _async=True)
