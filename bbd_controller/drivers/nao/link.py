"""Makes calls to NAOqi, and measures how long they go unanswered.

A frozen robot stays connected and runs its queued calls when it recovers. So each thread waits for
a response before it calls again, and a long wait reveals the freeze.
"""

import math
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.nao_address import read_address
from bbd_controller.drivers.nao.session import open_session

_REQUIRED = {
    "ALMotion": "getAngles getRobotPosition move rest robotIsWakeUp setAngles setStiffnesses "
    "stopMove wakeUp",
    "ALMemory": "getData getListData insertData",
    "ALRobotPosture": "goToPosture",
}
_OPTIONAL = "ALAutonomousLife", "ALAudioDevice", "ALBattery", "ALSonar", "ALVideoDevice"
_SLICE_MS = 20
_CONNECT_TIMEOUT_S = 8.0  # Generous: NAOqi has already responded, so the address is right.


class Refused(Failure):
    """The robot answered with an error."""


class Lost(Failure):
    """The connection has closed, or a call has timed out."""


class Link:
    """A NAOqi session. Arguments must be plain Python values: qi rejects NumPy types."""

    def __init__(self, address: str) -> None:
        self.address = read_address(address)
        self.session = open_session(self.address)
        self._deadline_s = time.monotonic() + _CONNECT_TIMEOUT_S  # For every wait.
        self._called_s: dict[int, float] = {}  # By thread.
        self._services: dict[str, Any] = {}
        try:
            self._find_services()
        except Failure:
            self.close()
            raise

    def _find_services(self) -> None:
        asked = {name: self.session.service(name, _async=True) for name in (*_REQUIRED, *_OPTIONAL)}
        for name, future in asked.items():
            with suppress(Refused):
                self._services[name] = self.wait(future, name)
        for service, methods in _REQUIRED.items():
            for name in (f"{service}.{method}" for method in methods.split()):
                if not self.has(name):
                    raise UserError(
                        f"the robot at {self.address.url} has no "
                        f"{name if service in self._services else service}: wait until it has "
                        "booted, or restart it"
                    )

    def set_timeout(self, duration_s: float = math.inf) -> None:
        self._deadline_s = time.monotonic() + duration_s

    def has(self, name: str) -> bool:
        service, _, method = name.partition(".")
        return hasattr(self._services.get(service), method)

    def begin(self, name: str, *arguments: object) -> Any:
        """Start a call such as "ALMotion.rest", and return its future."""
        if not self.has(name):
            raise Refused(f"the NAO has no {name}")
        service, _, method = name.partition(".")
        return getattr(self._services[service], method)(*arguments, _async=True)

    def is_done(self, future: Any) -> bool:
        """Wait briefly, and return whether the call has finished. Raise Lost past the deadline."""
        future.wait(_SLICE_MS)
        if future.isFinished():
            return True
        if time.monotonic() > self._deadline_s:
            raise Lost(f"the NAO at {self.address.url} does not answer")
        return False

    def finish(self, future: Any) -> None:
        while not self.is_done(future):
            pass

    def wait(self, future: Any, name: str) -> Any:
        self.finish(future)
        if not future.hasError():
            return future.value()
        time.sleep(_SLICE_MS / 1000)  # Calls fail just before the session sees the disconnect.
        if not self.session.isConnected():
            raise Lost(f"the link to the NAO at {self.address.url} has closed")
        raise Refused(f"the NAO refused {name}: {future.error().strip().partition(chr(10))[0]}")

    def call_untimed(self, name: str, *arguments: object) -> Any:
        return self.wait(self.begin(name, *arguments), name)

    def call(self, name: str, *arguments: object) -> Any:
        """Make a call that should return at once. Its delay counts towards `silence_s`."""
        return self.call_all((name, *arguments))[0]

    def call_all(
        self, *calls: tuple[Any, ...], optional: Sequence[tuple[Any, ...]] = ()
    ) -> list[Any]:
        """Make unordered calls in one round trip. A refused `optional` call gives None."""
        self._called_s[threading.get_ident()] = time.monotonic()
        try:
            futures = [(self.begin(*call), call[0]) for call in calls]
            others = [self.begin(*call) for call in optional]
            values = [self.wait(*future) for future in futures]
            for future in others:
                self.finish(future)
            return values + [None if future.hasError() else future.value() for future in others]
        finally:
            del self._called_s[threading.get_ident()]

    def attempt(self, name: str, *arguments: object) -> Any:
        """Return None if the robot lacks the method or refuses it."""
        try:
            return self.call_untimed(name, *arguments)
        except Refused:
            return None

    def silence_s(self, now_s: float) -> float:
        """Return how long the oldest `call` has gone unanswered."""
        return now_s - min(self._called_s.copy().values(), default=now_s)

    def is_answering(self, now_s: float, within_s: float) -> bool:
        return bool(self.session.isConnected()) and self.silence_s(now_s) <= within_s

    def listen(self) -> None:
        """Accept calls from the robot, only on the network interface that reaches it."""
        with socket.socket(type=socket.SOCK_DGRAM) as probe:  # This sends nothing.
            probe.connect((self.address.host, self.address.port))
            url = f"tcp://{probe.getsockname()[0]}:0"
        self.wait(self.session.listen(url, _async=True), "listen")

    def close(self) -> None:
        self.session.close()
