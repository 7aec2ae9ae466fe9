"""Parses a NAO's address. No error message repeats it, since it may contain a password."""

import re
from typing import NamedTuple

PASSWORD_VARIABLE, USER_VARIABLE = "BBD_NAO_PASSWORD", "BBD_NAO_USER"
PORTS = {"tcp": 9559, "tcps": 9503}
_FORM = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?P<host>\w[\w.-]{0,252})(?::(?P<port>\d{1,9}))?/?", re.ASCII
)
_FORMS = "HOST, HOST:PORT, tcp://HOST:PORT or tcps://HOST:PORT"


class NaoAddress(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def read_address(text: str) -> NaoAddress:
    """Raise ValueError, as a settings validator must, if `text` is not an address."""
    if "@" in text:
        raise ValueError(
            f"a NAO's address takes no user or password: give only the host, and set "
            f"{PASSWORD_VARIABLE} in the environment if the robot asks for one"
        )
    if not (parts := _FORM.fullmatch(text.strip())):
        raise ValueError(
            f"a NAO's address should be {_FORMS}; press its chest button once to hear its host"
        )
    scheme = (parts["scheme"] or "tcp").lower()
    if scheme not in PORTS:
        raise ValueError("a NAO's address should begin with tcp:// or tcps://, or with its host")
    port = int(parts["port"] or PORTS[scheme])
    if not 0 < port < 2**16:
        raise ValueError(f"a NAO's port should be from 1 to 65535, and is usually {PORTS[scheme]}")
    return NaoAddress(scheme, parts["host"], port)
