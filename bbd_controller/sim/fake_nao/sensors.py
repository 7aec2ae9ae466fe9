"""The fake NAO's ALMemory, ALBattery, ALSonar and ALVideoDevice."""

import time
from typing import Any

import cv2
import numpy as np

from bbd_controller.core import nao
from bbd_controller.drivers.nao.session import load_qi
from bbd_controller.sim.fake_nao.service import Service, method
from bbd_controller.sim.fake_nao.state import NaoState

_SIZES = {0: (160, 120), 1: (320, 240), 2: (640, 480)}
_RGB, _BGR = 11, 13
_HANDLES = 6
BLUE_LOSS = 4  # In levels: no real colour camera gives three equal channels.


class _Subscriber:
    def __init__(self) -> None:
        self.signal = load_qi().Signal()


class ALMemory(Service):
    @method("s", "m")
    def getData(self, key: str) -> Any:
        return self._body.memory[key]

    @method("m", "m")
    def getListData(self, keys: list[str]) -> list[Any]:
        return [self._body.memory[key] for key in keys]

    @method("s", "m")
    def getTimestamp(self, event: str) -> list[Any]:
        """Return its value, and the seconds and microseconds at which it was last raised."""
        return [self._body.memory[event], *divmod(self._body.raised_us[event], 10**6)]

    @method("sm")
    def insertData(self, key: str, value: Any) -> None:
        self._body.memory[key] = value

    @method("s", "m")
    def subscriber(self, event: str) -> object:
        """As on a real NAO, an unknown event is created, not rejected."""
        return self._body.events.setdefault(event, _Subscriber())


class ALBattery(Service):
    @method(gives="i")
    def getBatteryCharge(self) -> int:
        return round(100 * self._body.charge)


class ALSonar(Service):
    @method("s")
    def subscribe(self, name: str) -> None:
        self._body.sonar_clients.add(name)

    @method("s")
    def unsubscribe(self, name: str) -> None:
        self._body.sonar_clients.remove(name)


class ALVideoDevice(Service):
    """As on a real NAO, a handle stays in use until unsubscribed, even if its client dies."""

    def __init__(self, body: NaoState) -> None:
        super().__init__(body)
        self.views: dict[str, tuple[int, tuple[int, int], int, int]] = {}

    @method("siiii", "s")
    def subscribeCamera(self, name: str, camera: int, size: int, colours: int, fps: int) -> str:
        free = [handle for n in range(_HANDLES) if (handle := f"{name}_{n}") not in self.views]
        is_known = camera in (0, 1) and size in _SIZES and colours in (_RGB, _BGR)
        if not (free and is_known and 1 <= fps <= 30):
            return ""
        self.views[free[0]] = camera, _SIZES[size], colours, fps
        return free[0]

    @method("s", "b")
    def unsubscribe(self, handle: str) -> bool:
        return self.views.pop(handle, None) is not None

    @method(gives="m")
    def getSubscribers(self) -> list[str]:
        return list(self.views)

    @method("s", "(iiiiiiriffff)")  # Unless declared raw, the pixels are sent as text.
    def getImageRemote(self, handle: str) -> tuple[Any, ...]:
        camera, size, colours, fps = self.views[handle]
        image = self._body.nao.see(self._body.balls, size, nao.CAMERAS[camera])
        image = cv2.subtract(image, np.array([0.0, 0, BLUE_LOSS, 0]))
        pixels = (image if colours == _RGB else image[..., ::-1]).tobytes()
        stamp = divmod(int(time.time() * fps) * 10**6 // fps, 10**6)
        across_rad, down_rad = (rad / 2 for rad in nao.VIEW_RAD)
        edges_rad = across_rad, down_rad, -across_rad, -down_rad
        return *size, 3, colours, *stamp, pixels, camera, *edges_rad
