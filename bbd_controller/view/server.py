"""A viser server that rejects cross-origin connections and never opens a public tunnel."""

import io
import ipaddress
import logging
import socket
from contextlib import redirect_stdout
from typing import Any
from urllib.parse import urlsplit

import viser

from bbd_controller.view.address import Address, cannot_listen, require_view

_POLICY_VIOLATION = 1008


def is_our_page(origin: str | None, host: str, address: Address) -> bool:
    """Check a websocket's `Origin` and `Host`, since browsers let any site open one."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        ours = socket.gethostname().lower()
        # Against DNS rebinding, accept only an IP address or this computer's own names.
        if name not in ("localhost", address.host.lower(), ours, f"{ours}.local"):
            ipaddress.ip_address(name)
        return origin is None or urlsplit(origin).netloc == host
    except ValueError:
        return False


class Server(viser.ViserServer):
    def __init__(self, address: Address, label: str) -> None:
        require_view(address)
        # Browsers open connections that they never use, and each would print a traceback.
        logging.getLogger("websockets.server").addFilter(lambda it: "handshake" not in it.msg)
        with redirect_stdout(io.StringIO()):  # Its banner would spoil --json.
            super().__init__(*address, label=label, verbose=False)
        if self.get_port() != address.port:
            self.stop()
            raise cannot_listen(address, "address already in use")
        sockets = self._websock_server

        @sockets.on_client_connect
        async def _refuse_other_sites(client: Any) -> None:
            """viser awaits this before it sends or receives any message."""
            connection: Any = sockets._live_connections[client.client_id]
            headers = connection.request.headers
            if not is_our_page(headers.get("Origin"), headers.get("Host", ""), address):
                connection.recv = connection.send = self._closed_io(connection)
                await connection.close(_POLICY_VIOLATION, "only the view's own page may connect")

        self.gui.configure_theme(
            show_logo=False, show_share_button=False, brand_color=(0, 114, 178)
        )

    @staticmethod
    def _closed_io(connection: Any) -> Any:
        """Return a failing `recv` and `send`, as a closed connection still yields its queue."""

        async def refuse(*_: object) -> None:
            await connection.wait_closed()
            raise connection.protocol.close_exc

        return refuse

    def is_watched(self) -> bool:
        """Return whether any browser is connected and has no backlog."""
        connections: Any = list(self._websock_server._live_connections.values())
        is_taken = any(not each.transport.get_write_buffer_size() for each in connections)
        return is_taken and bool(self.get_clients())

    def request_share_url(self, verbose: bool = True) -> None:
        """Never open viser's public tunnel, which a page can ask for even without the button."""

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()
