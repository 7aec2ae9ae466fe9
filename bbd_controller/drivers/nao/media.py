"""Streams the NAO's images and audio, only while they have subscribers."""

import time
from collections.abc import Callable

import numpy as np

from bbd_controller.drivers.nao.camera import Camera
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.microphones import Microphones, OnSound

OnImage = Callable[[np.ndarray], None]
_RETRY_S = 2.0


class Media:
    def __init__(self, link: Link, rate_hz: float, on_image: OnImage, on_sound: OnSound) -> None:
        self._link, self._rate_hz = link, rate_hz
        self._on_image, self._on_sound = on_image, on_sound
        self._camera: Camera | None = None
        self._microphones: Microphones | None = None
        self._failed: dict[str, tuple[float, str]] = {}
        self.wants_images = self.wants_sound = False

    @property
    def problem(self) -> str:
        """Why a stream has failed. The gate stops the robot only if the brain needs that stream."""
        return "; ".join(why for _, why in self._failed.copy().values())

    def step(self) -> None:
        for name, update in (("sound", self._update_microphones), ("images", self._update_camera)):
            if name not in self._failed or time.monotonic() > self._failed[name][0]:
                try:
                    update()
                    self._failed.pop(name, None)
                except Refused as refusal:
                    self._failed[name] = time.monotonic() + _RETRY_S, f"no {name}: {refusal}"

    def _update_camera(self) -> None:
        if not self.wants_images:
            return
        camera, self._camera = self._camera, None  # Reopen it after a refusal.
        camera = camera or Camera(self._link, "bbd_camera", self._rate_hz)
        image, self._camera = camera.take(), camera
        if image is not None:
            self._on_image(image)

    def _update_microphones(self) -> None:
        if self.wants_sound and not self._microphones:
            self._microphones = Microphones(self._link, self._on_sound)
            self._microphones.replace_previous()
        elif self._microphones and not self.wants_sound:
            microphones, self._microphones = self._microphones, None
            microphones.close()

    def close(self) -> None:
        for device in (self._camera, self._microphones):
            if device:
                device.close()
