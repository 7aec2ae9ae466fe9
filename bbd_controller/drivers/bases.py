"""Opens the link or the emergency stop for a profile's `base.driver`."""

import os
from contextlib import suppress
from functools import partial

from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import Profile
from bbd_controller.drivers.arduino import Arduino
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.dialect import MakeProtocol
from bbd_controller.drivers.link import Link
from bbd_controller.drivers.nao.emergency_stop import NaoEmergencyStop
from bbd_controller.drivers.ports import open_port


def _protocol_of(profile: Profile) -> MakeProtocol:
    create2 = partial(Create2, allow_no_timeout=profile.base.allow_no_timeout)
    protocols: dict[str, MakeProtocol] = {"arduino": Arduino, "create2": create2}
    return protocols[profile.base.driver]


def open_link(profile: Profile, now_s: float) -> Link:
    return Link(profile.base.address, _protocol_of(profile), profile.body, now_s)


class SerialEmergencyStop:
    """Sends stop commands to a serial base, bypassing the driver's lock on the port."""

    def __init__(self, profile: Profile) -> None:
        self._address = profile.base.address
        self._protocol = _protocol_of(profile)(profile.body)

    def halt(self) -> None:
        self._write(self._protocol.halt)

    def rest(self) -> None:
        self._write(self._protocol.final_request)

    def _write(self, data: bytes) -> None:
        with (
            suppress(UserError, OSError),  # Nothing can be done if the cable is unplugged.
            open_port(self._address, self._protocol.baud, exclusive=False) as port,
        ):
            os.write(port.fileno(), data)

    def close(self) -> None:
        """Do nothing: the port is open only during a write."""


def open_emergency_stop(profile: Profile) -> NaoEmergencyStop | SerialEmergencyStop:
    """Return an object that stops the base when its driver hangs or dies."""
    if profile.base.driver == "nao":
        return NaoEmergencyStop(profile.base.address)
    return SerialEmergencyStop(profile)
