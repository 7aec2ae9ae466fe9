"""A client of the view that uses viser's protocol directly, without a browser."""

import time
from contextlib import suppress

import msgspec
import viser
import zstandard
from websockets.sync.client import connect

from tests.support.browser import wait_for_port
from tests.support.processes import wait_until

_CAMERA = {
    "wxyz": (1.0, 0.0, 0.0, 0.0),
    "position": (0.0, 0.0, 10.0),
    "fov": 0.6,
    "near": 0.01,
    "far": 100.0,
    "image_height": 600,
    "image_width": 800,
    "look_at": (0.0, 0.0, 0.0),
    "up_direction": (0.0, 0.0, 1.0),
}


class ViewClient:
    def __init__(self, port, origin=None):
        wait_for_port(port)
        self.socket = connect(
            f"ws://127.0.0.1:{port}",
            origin=origin or f"http://127.0.0.1:{port}",
            subprotocols=[f"viser-v{viser.__version__}"],
            max_size=None,
            max_queue=1,
            open_timeout=60,
            close_timeout=1,
            ping_interval=None,
            proxy=None,
        )
        self.controls, self.kinds, self.status = {}, set(), ""

    def __enter__(self):
        self.send("ViewerCameraMessage", **_CAMERA)
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, **fields):
        self.socket.send(msgspec.msgpack.encode({"type": kind, **fields}))

    def take(self, timeout_s=0.1):
        """Read one packet, if one comes."""
        with suppress(TimeoutError):
            packet = self.socket.recv(timeout_s)
            size, packed = (int.from_bytes(packet[at : at + 8], "little") for at in (0, 8))
            body = zstandard.decompress(packet[16 : 16 + packed], size)
            for message in msgspec.msgpack.decode(body)["messages"]:
                self.kinds.add(message["type"])
                if "value" in message and "label" in message.get("props", ()):
                    self.controls[message["props"]["label"]] = message["uuid"]
                content = (message.get("updates") or message.get("props") or {}).get("content", "")
                self.status = content if 'id="status"' in content else self.status

    def wait_for(self, text):
        wait_until(lambda: self.take() or text in self.status, f"the view showed {text!r}")

    def stay(self, duration_s):
        end_s = time.monotonic() + duration_s
        while time.monotonic() < end_s:
            self.take()

    def set(self, label, value=True):
        self.send("GuiUpdateMessage", uuid=self.controls[label], updates={"value": value})
