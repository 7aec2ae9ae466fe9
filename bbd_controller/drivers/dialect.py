"""What a serial base's protocol gives the link. It touches no port, and time is an argument."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from bbd_controller.core.robot import BodySettings


class Command(NamedTuple):
    left_mps: float = 0.0
    right_mps: float = 0.0
    grip: float | None = None  # 0 is open and 1 is closed. None leaves the gripper as it is.


class Battery(NamedTuple):
    """What a base does not measure is NaN."""

    voltage_v: float
    current_a: float  # Negative while it discharges.
    charge_ah: float
    capacity_ah: float


class Report(NamedTuple):
    """One message of the base. What it has no sensor for is empty or None."""

    left_m: float  # Rolled since the report before; 0 in the first one of a connection.
    right_m: float
    elapsed_s: float  # Since the report before, by the base's clock; 0 in the first one.
    bumpers: tuple[bool, ...]  # From left to right across the front.
    cliffs: tuple[bool, ...] = ()  # The same.
    battery: Battery | None = None
    lights: tuple[float, ...] = ()  # From 0 to 1, brightest.
    conductivity: float | None = None  # From 0 to 1, a short circuit.


class SerialProtocol(Protocol):
    """One connection's conversation. The link makes a new one each time it opens the port."""

    baud: int
    greeting_s: float  # The longest that a sound base may take to give its first report.
    halt: bytes  # Stops the wheels in any state, whoever writes it.
    final_request: bytes  # Stops the wheels and leaves the base at rest for good.
    # Why the base would not obey now, and the cure; empty if it would. One that has passed, such
    # as a reset, must stand until `speak` has been given wheels at rest.
    problem: str

    @property
    def is_receiving(self) -> bool:
        """Whether the base's latest reports show that commands reach it."""

    @property
    def refusal(self) -> str:
        """Why this base must not be driven as it is set up, and the cure; or empty."""

    def speak(self, command: Command, now_s: float) -> bytes:
        """Return what to send now: the handshake, then the command. Called every 20 ms or less."""

    def hear(self, data: bytes, now_s: float) -> list[Report]:
        """Take whatever bytes have come, in any pieces."""


MakeProtocol = Callable[[BodySettings], SerialProtocol]
