"""Parses and checks the address on which the view listens."""

import socket
from importlib.util import find_spec
from typing import NamedTuple

from bbd_controller.core.errors import UserError

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8080


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"http://{socket.gethostname() if self.host == '0.0.0.0' else self.host}:{self.port}"


def read_address(text: str) -> Address:
    host, _, port = text.strip().removeprefix("http://").rstrip("/").rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16):
        raise UserError(f"the view's address should be PORT or HOST:PORT, not {text!r}")
    return Address(LOOPBACK if host in ("", "localhost") else host, int(port))


def require_view(address: Address) -> None:
    """Check that viser is installed and the address is free: viser would silently use another."""
    if not find_spec("viser"):
        raise UserError("the view needs viser: `pip install '.[view]'` in the checkout")
    try:
        socket.create_server(address).close()
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0].lower()
        raise cannot_listen(address, cause) from None


def cannot_listen(address: Address, cause: str) -> UserError:
    return UserError(
        f"the view cannot listen on {address}: {cause}; choose another address with "
        "--view-at PORT or HOST:PORT"
    )
