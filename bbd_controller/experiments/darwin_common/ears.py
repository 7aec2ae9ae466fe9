"""A real robot's microphone, which it need not have."""

from typing import Any

import numpy as np

from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import AUDIO_TOPIC, Audio

_SILENCE = Audio(np.zeros(0, np.int16), 16_000)


class MaybeDeaf(TickRunner):
    """Without a microphone it hears silence. Once sound has come, that must keep coming."""

    _has_heard = False

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        self._has_heard |= topic == AUDIO_TOPIC
        super().receive(topic, reading, now_ns)

    def _ages_ns(self, now_ns: int) -> dict[str, Any]:
        if not self._has_heard:
            super().receive(AUDIO_TOPIC, _SILENCE, now_ns)
        return super()._ages_ns(now_ns)
