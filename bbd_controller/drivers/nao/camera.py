"""The NAO's top camera. NAOqi allows six handles per name, and keeps those of a killed client."""

import numpy as np

from bbd_controller.drivers.nao.link import Link, Refused

_TOP, _QVGA, _RGB = 0, 1, 11
_SHAPE = 240, 320, 3
_HANDLES, _MAX_HZ = 6, 30


class Camera:
    def __init__(self, link: Link, name: str, rate_hz: float) -> None:
        self._link, self._last_stamp = link, (-1, -1)
        handles = link.attempt("ALVideoDevice.getSubscribers")
        for handle in (name, *(f"{name}_{number}" for number in range(_HANDLES + 1))):
            if handles is None or handle in handles:
                link.attempt("ALVideoDevice.unsubscribe", handle)
        fps = min(max(round(rate_hz), 1), _MAX_HZ)
        self._handle = link.call_untimed(
            "ALVideoDevice.subscribeCamera", name, _TOP, _QVGA, _RGB, fps
        )
        if not self._handle:
            raise Refused("the NAO's camera cannot be opened: restart the robot")

    def take(self) -> np.ndarray | None:
        """Return a new image or None, so that a stalled camera publishes nothing."""
        image = self._link.call_untimed("ALVideoDevice.getImageRemote", self._handle)
        if not image or tuple(image[4:6]) == self._last_stamp:
            return None
        self._last_stamp, pixels = tuple(image[4:6]), image[6]
        if isinstance(pixels, str) or len(pixels) != np.prod(_SHAPE):
            raise Refused("the NAO's image is not in the requested format, 320 by 240 RGB")
        return np.frombuffer(pixels, np.uint8).reshape(_SHAPE)

    def close(self) -> None:
        self._link.attempt("ALVideoDevice.unsubscribe", self._handle)
