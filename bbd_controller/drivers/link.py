"""The connection to a serial base. It reopens a lost port, and stops the wheels on any fault."""

import math
import os
import termios
from contextlib import AbstractContextManager, suppress

import serial

from bbd_controller.core.errors import UserError
from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers.dialect import Command, MakeProtocol, Report
from bbd_controller.drivers.ports import open_port

_SILENT_S = 0.2
_REOPEN_S = 0.2  # Short, because a base without a timeout keeps driving until it is reached.
_HOLD_S = 1.0  # Holds a lost port's problem until the gate has seen it.
_PORT_ERRORS = (OSError, termios.error)  # pyserial's exceptions are OSErrors.


class Link(AbstractContextManager["Link"]):
    """A connection to a serial base, as a context manager. Its commands pass no safety gate.

    Call `exchange` at least every 20 ms.

    Args:
        address: The serial port.
        make_protocol: The protocol's class, such as `Arduino`.
        body: The `body` of the robot's profile.
        now_s: The time, as from `time.monotonic()`.

    Attributes:
        problem (str): Why the base would ignore commands now; or empty.

    Raises:
        UserError: If the port cannot be opened.
    """

    def __init__(
        self, address: str, make_protocol: MakeProtocol, body: BodySettings, now_s: float
    ) -> None:
        self._address, self._make_protocol, self._body = address, make_protocol, body
        self._port: serial.Serial | None = None
        self._needs_zero, self._closed, self._dropped_s = True, False, -math.inf
        self.problem = f"waiting for the base on {address} to answer"
        self._open(now_s)

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, now_s: float) -> None:
        self._protocol = self._make_protocol(self._body)
        self._port = open_port(self._address, self._protocol.baud)
        self._since_s, self._received_s, self._is_answering = now_s, -math.inf, False

    @property
    def is_open(self) -> bool:
        return self._port is not None

    @property
    def is_connected(self) -> bool:
        """Whether, at the last exchange, the base was answering and commands were reaching it."""
        return self.is_open and self._is_answering and self._protocol.is_receiving

    @property
    def refusal(self) -> str:
        """Why the base is unsafe to drive as configured, with the remedy; or empty."""
        return self._protocol.refusal

    def exchange(self, command: Command, now_s: float) -> list[Report]:
        """Send a command and return new reports. After a problem, motion needs a zero first."""
        if self._port is None:
            if now_s - self._since_s >= _REOPEN_S and not self._closed:
                self._since_s = now_s
                with suppress(UserError):
                    self._open(now_s)
            return []
        try:
            reports = self._protocol.parse(self._port.read(4096), now_s)
            if reports:
                self._received_s = now_s
            self._update_problem(now_s)
            moving = bool(command.left_mps or command.right_mps)
            self._needs_zero = bool(self.problem) or (self._needs_zero and moving)
            allowed = Command() if self._needs_zero else command
            _send(self._port, self._protocol.bytes_to_send(allowed, now_s))
        except _PORT_ERRORS:
            self._drop(f"the cable to {self._address} is out", now_s)
            return []
        if now_s - max(self._received_s, self._since_s) > self._protocol.connect_timeout_s:
            remedy = self._protocol.problem and f": {self._protocol.problem}"
            self._drop(f"the base on {self._address} does not answer{remedy}", now_s)
        return reports

    def _update_problem(self, now_s: float) -> None:
        self._is_answering = now_s - self._received_s <= _SILENT_S
        if now_s - self._dropped_s < _HOLD_S:
            return
        if self._is_answering:
            self.problem = self._protocol.problem
        elif math.isfinite(self._received_s):
            self.problem = f"the base on {self._address} has fallen silent"

    def _drop(self, problem: str, now_s: float) -> None:
        self._close_port(self._protocol.halt)
        self.problem, self._needs_zero = problem, True
        self._since_s = self._dropped_s = now_s

    def close(self) -> None:
        if self._port is None and not self._closed:  # The cable may just have been reconnected.
            with suppress(UserError):
                self._port = open_port(self._address, self._protocol.baud)
        self._closed = True
        self._close_port(self._protocol.final_request)

    def _close_port(self, final_bytes: bytes) -> None:
        port, self._port = self._port, None
        if port is not None:
            with suppress(*_PORT_ERRORS), port:
                _send(port, final_bytes)
                port.flush()


def _send(port: serial.Serial, data: bytes) -> None:
    """Write directly: pyserial's write times out after a stall, even if all bytes were sent."""
    if os.write(port.fileno(), data) < len(data):
        raise BlockingIOError
