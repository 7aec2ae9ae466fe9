"""Opens a NAOqi session, and explains a failure to connect."""

import os
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.nao_address import PASSWORD_VARIABLE, PORTS, USER_VARIABLE, NaoAddress

_CONNECT_S = 2.0
_FIND_ADDRESS = "press its chest button once to hear its address"


def load_qi() -> Any:
    try:
        import qi
    except ImportError:
        raise UserError(
            "a NAO needs the qi library, which is not installed: `pip install qi` (it has wheels "
            "for Python 3.10 to 3.12 on x86-64)"
        ) from None
    qi.logging.setLevel(qi.logging.SILENT)  # It would log to stdout.
    return qi


class _Login:
    """Implements both qi's authenticator and its factory."""

    was_sent = False

    def newAuthenticator(self) -> "_Login":
        return self

    def initialAuthData(self) -> dict[str, str]:
        self.was_sent = True
        user = os.environ.get(USER_VARIABLE) or "nao"
        return {"user": user, "token": os.environ.get(PASSWORD_VARIABLE, "")}


def open_session(address: NaoAddress) -> Any:
    session, login = load_qi().Session(), _Login()
    if address.scheme == "tcps":  # On tcp the password would travel in the clear.
        session.setClientAuthenticatorFactory(login)
    connecting = session.connect(address.url, _async=True)
    connecting.wait(round(_CONNECT_S * 1000))
    if connecting.isFinished() and not connecting.hasError(0):
        return session
    error = connecting.error(0) if connecting.isFinished() else ""
    session.close()
    # A refused login often reads only "disconnected".
    raise UserError(_advice(address, error.lower(), is_login=login.was_sent and bool(error)))


def _advice(address: NaoAddress, error: str, is_login: bool) -> str:
    """Return the cause and remedy. Never quote `error`, in which the peer may echo a password."""
    url = address.url
    tcp, tcps = (f"{scheme}://{address.host}:{PORTS[scheme]}" for scheme in ("tcp", "tcps"))
    usual = f"NAOqi 2.1 and 2.8 are at {tcp}, and a robot that asks for a password at {tcps}"
    if is_login and os.environ.get(PASSWORD_VARIABLE):
        return (
            f"the NAO at {url} refused the password: set {PASSWORD_VARIABLE} to that of the "
            f"robot's web page, and {USER_VARIABLE} if the user is not nao; or correct the port"
        )
    if is_login:
        return f"the NAO at {url} asks for a password: set {PASSWORD_VARIABLE} in the environment"
    if "refused" in error:
        return (
            f"nothing listens at {url}: wait until the robot has booted, or check the port; {usual}"
        )
    if "not found" in error or "unreachable" in error or "no route" in error:
        return f"{address.host} cannot be found: join the robot's network, and {_FIND_ADDRESS}"
    if not error:
        return (
            f"no NAO answers at {url} within {_CONNECT_S:g} s: switch it on, join its network, and "
            f"{_FIND_ADDRESS}; {usual}"
        )
    return (
        f"what answers at {url} is not NAOqi on {address.scheme}: check the scheme or port; {usual}"
    )
