"""The sound adapter of the Darwin experiments. A real robot need not have a microphone."""

import numpy as np

from bbd_controller.adapters.cochleae import Cochleae
from bbd_controller.core.adapter import OptionalSensor
from bbd_controller.core.sensor_settings import Microphone
from bbd_controller.core.signals import Audio

_SILENCE = Audio(np.zeros(0, np.int16), 16_000)


class _OptionalCochleae(Cochleae, OptionalSensor):
    def substitute(self) -> Audio:
        return _SILENCE


def cochleae(microphone: Microphone, on_robot: bool) -> Cochleae:
    return (_OptionalCochleae if on_robot else Cochleae)(microphone)
