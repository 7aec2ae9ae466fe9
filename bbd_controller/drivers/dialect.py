"""The interface of a serial base's protocol, and helpers for it. Protocols do no I/O."""

import math
from binascii import crc_hqx
from collections.abc import Callable
from typing import NamedTuple, Protocol

from bbd_controller.core.robot import BodySettings


class Command(NamedTuple):
    """What a serial base is told to do. `Command()` stops it.

    Attributes:
        left_mps: The left wheel's speed.
        right_mps: The right wheel's speed.
        grip: 0 is open and 1 is closed. None leaves the gripper as it is.
    """

    left_mps: float = 0.0
    right_mps: float = 0.0
    grip: float | None = None


class Battery(NamedTuple):
    """A battery reading. Quantities that the base does not measure are NaN."""

    voltage_v: float
    current_a: float  # Negative while it discharges.
    charge_ah: float
    capacity_ah: float


class Report(NamedTuple):
    """One status message from the base. Fields without a sensor are empty or None."""

    left_m: float  # Travel since the previous report; 0 in the first of a connection.
    right_m: float
    elapsed_s: float  # Since the previous report, on the base's clock; 0 in the first.
    bumpers: tuple[bool, ...]  # From left to right across the front.
    cliffs: tuple[bool, ...] = ()  # Likewise.
    battery: Battery | None = None
    lights: tuple[float, ...] = ()  # From 0 (dark) to 1.
    conductivity: float | None = None  # From 0 to 1 (a short circuit).


class SerialProtocol(Protocol):
    """The state of one connection. The link creates a new one each time it opens the port."""

    baud: int
    connect_timeout_s: float  # The longest that a working base takes to send its first report.
    halt: bytes  # Stops the wheels in any state, from any process.
    final_request: bytes  # Stops the wheels and shuts the base down.
    # Why the base would ignore commands now, with the remedy; or empty. A transient problem, such
    # as a reset, must persist until `bytes_to_send` gets a zero command.
    problem: str

    @property
    def is_receiving(self) -> bool:
        """Whether the base's latest reports show that commands reach it."""

    @property
    def refusal(self) -> str:
        """Why the base is unsafe to drive as configured, with the remedy; or empty."""

    def bytes_to_send(self, command: Command, now_s: float) -> bytes:
        """Return the bytes to send now, handshake first. Called at least every 20 ms."""

    def parse(self, data: bytes, now_s: float) -> list[Report]:
        """Parse received bytes, split at any point, and return the completed reports."""


MakeProtocol = Callable[[BodySettings], SerialProtocol]


def with_crc(message: bytes) -> bytes:
    return message + crc_hqx(message, 0xFFFF).to_bytes(2, "big")


def wrapped(difference: int, bits: int) -> int:
    """Return the signed difference of two readings of a counter that wraps at `bits` bits."""
    half = 1 << bits - 1
    return (difference + half) % (2 * half) - half


def integer_speeds(left: float, right: float, top: int) -> tuple[int, int]:
    """Return both speeds scaled together to within `top`, or zeros if either is not finite."""
    if not (math.isfinite(left) and math.isfinite(right)):
        return 0, 0
    excess = max(1.0, abs(left) / top, abs(right) / top)
    return round(left / excess), round(right / excess)
