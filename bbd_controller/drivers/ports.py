"""Opens a serial port, and explains a failure to open it."""

import errno
import grp
import os
import termios

import serial
from serial.tools.list_ports import comports

from bbd_controller.core.errors import UserError

_WRITE_TIMEOUT_S = 0.05  # A port that accepts no bytes is lost, and must not hang the driver.


class PortInUse(UserError):
    """Another program holds the port's lock."""


def open_port(address: str, baud: int, exclusive: bool = True) -> serial.Serial:
    """Return a port with non-blocking reads."""
    try:
        return serial.Serial(
            address, baud, timeout=0, write_timeout=_WRITE_TIMEOUT_S, exclusive=exclusive or None
        )
    except OSError as error:  # Includes pyserial's SerialException.
        raise _explain(address, error.errno) from None
    except termios.error:
        raise _explain(address, None) from None


def missing_port(address: str) -> str:
    found = ", ".join(sorted(port.device for port in comports() if port.vid is not None))
    remedy = f"give one of these with --address: {found}" if found else "plug the cable in"
    return f"there is no port {address}: {remedy}"


def _explain(address: str, number: int | None) -> UserError:
    if number == errno.ENOENT:
        return UserError(missing_port(address))
    if number == errno.EACCES:
        group_id = os.stat(address).st_gid if os.path.exists(address) else -1
        group = {entry.gr_gid: entry.gr_name for entry in grp.getgrall()}.get(group_id)
        group = "dialout" if group in (None, "root") else group
        return UserError(
            f"no permission to open {address}: run `sudo usermod -aG {group} $USER` and log in "
            "again, or install hardware/99-bbd.rules"
        )
    if number in (errno.EAGAIN, errno.EBUSY):
        return PortInUse(
            f"{address} is in use: end the other program, such as `bbd onboard`, a serial monitor "
            "or ModemManager"
        )
    return UserError(f"{address} is not a serial port that works: give the base's with --address")
