"""The hearing node's audio source on a NAO: the left channel of the `audio` topic."""

import time

import numpy as np
from sensor_msgs.msg import Image

from bbd_controller.adapters.hearing.pacing import Pacer
from bbd_controller.core import nao
from bbd_controller.core.signals import AUDIO_TOPIC, NS_PER_S
from bbd_controller.messages import conversions
from bbd_controller.messages.images import read_audio
from bbd_controller.ros import topics
from bbd_controller.ros.host import Host

_SILENT_S = 3 * nao.AUDIO_BUFFER_S


class NaoMicrophone:
    def __init__(self, host: Host) -> None:
        self.rate_hz, self.problem = nao.AUDIO_RATE_HZ, ""
        self._pacer = Pacer(self.rate_hz)
        host.node.create_subscription(Image, AUDIO_TOPIC, self._on_sound, topics.QUEUED)

    def _on_sound(self, message: Image) -> None:
        began_s = conversions.stamp_ns(message) / NS_PER_S
        self._pacer.take(read_audio(message).samples[:, 0], began_s, time.monotonic())

    def read(self) -> tuple[np.ndarray, bool]:
        now_s = time.monotonic()
        is_silent = now_s - self._pacer.received_s > _SILENT_S
        self.problem = "no sound comes from the NAO's microphones" if is_silent else ""
        return self._pacer.read(now_s)

    def close(self) -> None:
        """Do nothing: the subscription is destroyed with the node."""
