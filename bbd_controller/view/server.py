"""A viser server that rejects cross-origin connections and never opens a public tunnel."""

import io
import ipaddress
import json
import logging
import socket
import time
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import viser
from viser import _messages

from bbd_controller.view.address import Address, cannot_listen, require_view

_POLICY_VIOLATION = 1008
_SENDING_S = 1.0
_BLUES: Any = ("#d6efff",) * 6 + ("#0072b2",) * 4  # Ten shades, of which controls use the darker.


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
        warnings.filterwarnings("ignore", "Queued a .* on a closed connection")  # A tab may close.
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

        # Any layout but "floating" has one plain panel and no docks, which page.css can place.
        theme = _messages.ThemeConfigurationMessage(
            None, "fixed", "medium", False, False, False, _BLUES
        )
        script, css = (
            Path(__file__).with_name(f"page.{kind}").read_text() for kind in ("js", "css")
        )
        source = f"((title, css) => {{\n{script}}})(...{json.dumps([label, css])})"
        for message in (theme, _messages.RunJavascriptMessage(source)):
            sockets.queue_message(message)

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

    def send_all(self) -> None:
        """Wait a moment for the browsers to be sent all that is queued, which `stop` would drop."""
        queue, give_up_s = self._websock_server._broadcast_buffer, time.monotonic() + _SENDING_S
        last = queue.message_counter - 1
        self.flush()
        while (
            min([last, *queue.generator_cursors.values()]) < last and time.monotonic() < give_up_s
        ):
            time.sleep(0.01)

    def request_share_url(self, verbose: bool = True) -> None:
        """Never open viser's public tunnel, which a page can ask for even without the button."""

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()
