"""Subprocess that records from a sound card and sends the samples over its stdin, a socket.

PortAudio lists devices only at start-up and can hang when one is unplugged. A separate process can
be killed and restarted.
"""

import json
import os
import socket
import struct
import sys
import threading
import time
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.drivers import portaudio

FRESH_S = 0.15  # Older audio is dropped.
# The first packet is JSON. Each later one is this header, then float32 samples.
HEADER = struct.Struct("d?3x")  # time.monotonic(), and whether samples were lost before these.
_BLOCKS_PER_S = 50  # Hearing takes as many frames, so none would be complete sooner with more.
_LATENCY_S = 0.03


def _record(link: socket.socket, device: dict[str, Any], rate_hz: int) -> None:
    """Stream samples. Return after a stall, since the card's buffers may then hold old audio."""
    sounddevice, stopped = portaudio.load(), threading.Event()
    last_s: float | None = None
    lost = True

    def forward(samples: Any, _count: int, _times: Any, status: Any) -> None:
        nonlocal last_s, lost
        now_s = time.monotonic()
        if last_s is not None and now_s - last_s > FRESH_S:
            raise sounddevice.CallbackAbort
        last_s, packet = now_s, HEADER.pack(now_s, lost or status.input_overflow) + bytes(samples)
        try:
            link.send(packet, socket.MSG_DONTWAIT)
            lost = False
        except OSError:
            lost = True

    with sounddevice.RawInputStream(
        rate_hz,
        rate_hz // _BLOCKS_PER_S,
        device["index"],
        channels=1,
        dtype="float32",
        latency=_LATENCY_S,
        callback=forward,
        finished_callback=stopped.set,
    ):
        stopped.wait()


def _end_with_parent(link: socket.socket) -> None:
    try:
        link.recv(1)
    finally:
        os._exit(0)


def main(name: str, rate_hz: int) -> None:
    """Record from the named device. A `rate_hz` of 0 lets the device choose."""
    link = socket.socket(fileno=sys.stdin.fileno())
    threading.Thread(target=_end_with_parent, args=(link,), daemon=True).start()
    try:
        device = portaudio.find(name, "input")
        rate_hz = rate_hz or portaudio.choose_rate_hz(device, "input")
        sounddevice = portaudio.load()
        try:
            sounddevice.RawInputStream(rate_hz, 0, device["index"], 1, "float32").close()
        except sounddevice.PortAudioError as error:
            raise UserError(
                f"cannot record from {device['name']!r} ({error.args[0]}); "
                "close programs that use it, or choose another"
            ) from None
    except UserError as error:
        link.send(json.dumps({"error": str(error)}).encode())
        return
    link.send(json.dumps({"name": portaudio.stable_name(device), "rate_hz": rate_hz}).encode())
    while True:
        _record(link, device, rate_hz)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
