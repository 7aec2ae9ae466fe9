"""Audio input from a sound card. The capture process is restarted whenever it stalls."""

import json
import socket
import subprocess
import sys
import time

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.drivers.capture import FRESH_S, HEADER

NO_SAMPLES = np.zeros(0, np.float32)
_PACKET_BYTES = 2**16
_STALLED_S = 0.3
_RETRY_S = 1.0
_OPENING_S = 10.0


class CardInput:
    def __init__(self, name: str) -> None:
        self.rate_hz = 0
        self.problem = ""  # Why no audio is arriving, or empty.
        self._name = name
        self._start()
        try:
            self._link.settimeout(_OPENING_S)
            self._read_handshake(self._link.recv(_PACKET_BYTES))
            self._link.setblocking(False)
        except TimeoutError:
            self.problem = "the sound system does not answer: restart it"
        except BaseException:
            self.close()
            raise
        if self.problem:
            self.close()
            raise UserError(self.problem)
        self._received_s = time.monotonic() + _RETRY_S  # A card may be slow to start.

    def _start(self) -> None:
        self._link, child_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with child_end:
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.capture", self._name, str(self.rate_hz)],
                stdin=child_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # ALSA warns about every missing device.
                start_new_session=True,  # Only the parent handles Ctrl-C.
            )
        self._link.setblocking(False)
        self._handshake_done, self._lost = False, True
        self._retry_s = time.monotonic() + _OPENING_S

    def _read_handshake(self, packet: bytes) -> None:
        self._handshake_done = True
        handshake = json.loads(packet or '{"error": "PortAudio failed to open the microphone"}')
        if "error" in handshake:
            self.problem = handshake["error"]
            return
        self.rate_hz = handshake["rate_hz"]
        if self._name.strip().isdecimal():  # Device numbers shift when one is unplugged.
            self._name = handshake["name"]

    def read(self) -> tuple[np.ndarray, bool]:
        """Return the new mono float32 samples, and whether any were lost before them.

        Never blocks. Stale samples count as lost.
        """
        blocks: list[tuple[float, np.ndarray]] = []
        while packet := self._receive():
            if not self._handshake_done:
                self._read_handshake(packet)
                continue
            self._received_s, lost = HEADER.unpack_from(packet)
            self._retry_s = self._received_s + 2 * _RETRY_S
            if lost:
                self._lost, blocks = True, []
            blocks.append((self._received_s, np.frombuffer(packet, np.float32, offset=HEADER.size)))
        now_s = time.monotonic()
        fresh = [samples for at_s, samples in blocks if now_s - at_s <= FRESH_S]
        self._lost |= len(fresh) < len(blocks)
        if fresh:
            lost, self._lost, self.problem = self._lost, False, ""
            return np.concatenate(fresh), lost
        if blocks:  # This process stalled, so the card may be working.
            self._received_s, self._retry_s = now_s, now_s + 2 * _RETRY_S
        self._restart_if_stalled(now_s)
        return NO_SAMPLES, False

    def _receive(self) -> bytes:
        try:
            return self._link.recv(_PACKET_BYTES)
        except (BlockingIOError, ConnectionError):
            return b""

    def _restart_if_stalled(self, now_s: float) -> None:
        if now_s - self._received_s > _STALLED_S:
            self.problem = self.problem or "the microphone gives no sound: check its cable"
        if self._process.poll() is None:
            if now_s > self._retry_s:
                self._process.kill()  # Do not block: a later call sees that it has exited.
        elif now_s > self._retry_s:
            self._link.close()
            self._start()
        else:
            self._retry_s = min(self._retry_s, now_s + _RETRY_S)

    def close(self) -> None:
        self._link.close()
        self._process.kill()
        self._process.wait()
