"""The microphone and the camera that our own nodes add to a robot."""

from typing import Literal

from bbd_controller.core.beacon_signal import Sound
from bbd_controller.core.config import Count, Settings, setting


class Devices(Settings):
    microphone: str = setting(
        "A sound input's number or name, or a sound file; empty is the default input.", default=""
    )
    camera: str = setting("A camera's number or device, or a video; empty is none.", default="")
    camera_width_px: Count = setting(
        "Our camera node shrinks wider pictures to this.", 16, 4096, default=320
    )
    camera_rate_hz: float = setting(
        "The most pictures a second that our camera node publishes.", 0.1, 120, default=15.0
    )


class Equipment(Settings):
    beacon: Literal["topic", "microphone"] = setting(
        "The source of beacon/range. topic: your own node. microphone: our hearing node.",
        default="topic",
    )
    devices: Devices
    hearing: Sound

    @property
    def listens(self) -> bool:
        return self.beacon == "microphone"
