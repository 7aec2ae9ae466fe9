"""The simulator's microphone: sound goes to the hearing node, and a range comes back."""

from collections.abc import Callable

import numpy as np
from sensor_msgs.msg import Image, Range

from bbd_controller.core.signals import AUDIO_TOPIC, RANGE_TOPIC, Audio
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.runtime.observed_simulation import ObservedSimulation

_PIECE_SAMPLES = 16_384  # One datagram.


class SimulatedMicrophone:
    def __init__(
        self, host: Host, simulation: ObservedSimulation, on_heard: Callable[[], None]
    ) -> None:
        self._simulation, self._on_heard = simulation, on_heard
        self._publisher = host.node.create_publisher(Image, AUDIO_TOPIC, topics.RELIABLE)
        host.node.create_subscription(Range, RANGE_TOPIC, self._on_range, topics.RELIABLE)
        # The first tick's audio includes the calibration period. That is sent first, in pieces
        # with negative stamps, which the other nodes ignore.
        assert simulation.sound is not None
        samples, self._rate_hz = simulation.sound
        cuts = range(_PIECE_SAMPLES, len(samples), _PIECE_SAMPLES)
        *self._prelude, last = np.split(samples, cuts)
        simulation.sound = Audio(last, self._rate_hz)

    def _stamp_ns(self) -> int:
        return -1 - len(self._prelude) if self._prelude else self._simulation.now_ns

    def publish(self) -> None:
        """Send the next piece of audio, or have this tick's range resent."""
        if (sound := self._simulation.sound) is None:
            self.ask_again(self._stamp_ns())
        else:
            sound = sound._replace(samples=self._prelude[0]) if self._prelude else sound
            self._publisher.publish(messages.sensor(AUDIO_TOPIC, sound, self._stamp_ns()))

    def ask_again(self, time_ns: int) -> None:
        silence = Audio(np.zeros(0, np.int16), self._rate_hz)
        self._publisher.publish(messages.sensor(AUDIO_TOPIC, silence, time_ns))

    def _on_range(self, message: Range) -> None:
        if conversions.stamp_ns(message) != self._stamp_ns() or self._simulation.sound is None:
            return
        if self._prelude:
            del self._prelude[0]
            self.publish()
        else:
            self._simulation.take_range(message.range)
            self._on_heard()
