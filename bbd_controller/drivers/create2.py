"""Serial protocol of an iRobot Create 2 or Roomba 600 in Safe mode.

The robot has no command timeout, so it is driven through a watchdog relay. Unless
`allow_no_timeout` is set, motion commands are sent in frames that only the relay can decode.
"""

import math
from enum import Enum, auto

from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers import create2_relay as relay
from bbd_controller.drivers import create2_wire as wire
from bbd_controller.drivers.create2_odometer import Odometer
from bbd_controller.drivers.dialect import Battery, Command, Report, integer_speeds

_NOMINAL_WHEEL_RADIUS_MM = 36.0
_MODE_CHANGE_S = 0.025  # Earlier Roombas need 20 ms after a change of mode.
_IN_FLIGHT_S = 0.06  # A frame this soon after Start may show the mode before it.
_RETRY_S = 0.5
_HOLD_S = 1.0  # A problem is held after its cause ends, so that it is seen and hands are clear.
# Fraction of capacity, and mV. The hysteresis stops a resting battery from seeming charged.
_FLAT, _RECHARGED = (0.05, 12_000), (0.10, 13_000)
_REST = (0, 0)

_ASLEEP = "press the Create 2's CLEAN button once to wake it, and check its cable and its relay"
_STARTING = "the Create 2 is entering Safe mode"
_LEFT_SAFE = "the Create 2 left Safe mode: check that it stands on a level floor"
_LEFT_SAFE_RELAYED = (
    f"{_LEFT_SAFE}; its relay also does that after a reset, or {relay.TIMEOUT_S} s without a "
    "command, so check the cable and this computer's load"
)
_NO_RELAY = (
    "the Create 2 has no watchdog relay, so it would drive on if its cable came out: fit the relay "
    "of hardware/create2/README.md, or accept that risk with --set base.allow_no_timeout=true"
)
_RELAY_FAILED = (
    "commands do not reach the Create 2 through its relay: lift the robot if it is moving, and "
    "check the relay's power and wiring"
)


def _direct_and_relayed(commands: bytes) -> bytes:
    """Return bytes that make the robot execute `commands` once, with or without a relay."""
    return commands + relay.frame(commands)


class _Mode(Enum):
    UNKNOWN = auto()
    PASSIVE = auto()
    ENTERING = auto()
    SAFE = auto()


class Create2:
    baud = 115200
    connect_timeout_s = 5.0
    halt = wire.FLUSH + _direct_and_relayed(wire.drive(*_REST))
    # Leave Safe mode, in which the robot would neither charge nor sleep.
    final_request = halt + _direct_and_relayed(wire.START + wire.STOP)

    def __init__(self, body: BodySettings, allow_no_timeout: bool = False) -> None:
        self.problem = _ASLEEP
        self._allow_no_timeout, self._relay = allow_no_timeout, relay.RelayMonitor()
        self._wheel_radius_m = body.wheel_radius_m
        self._frames, self._odometer = wire.Frames(), Odometer()
        self._mode = _Mode.UNKNOWN
        # Some units report every mode one too high, so Passive's number is read after Start.
        self._passive = 1
        self._cause, self._flat = "", False
        self._wants_stream, self._speeds = False, _REST
        self._received_s = self._mode_asked_s = self._driven_s = self._problem_s = -math.inf

    @property
    def is_receiving(self) -> bool:
        return self._is_direct or self._relay.is_working

    @property
    def refusal(self) -> str:
        is_missing = self._relay.is_bypassed and self._relay.is_overdue
        return _NO_RELAY if is_missing and not self._allow_no_timeout else ""

    @property
    def _is_direct(self) -> bool:
        return self._allow_no_timeout and self._relay.is_bypassed

    def bytes_to_send(self, command: Command, now_s: float) -> bytes:
        waited_s = now_s - self._mode_asked_s
        if waited_s < _MODE_CHANGE_S:
            return b""
        if self._wants_stream:
            self._wants_stream = False
            return wire.stream(wire.DIRECT_ORDER) + self._relay.probe(now_s)
        if now_s - self._received_s > _RETRY_S:  # It may have restarted, and its counters with it.
            self._mode, self.problem, self._odometer = _Mode.UNKNOWN, _ASLEEP, Odometer()
            self._relay.reset()
        if self._mode in (_Mode.UNKNOWN, _Mode.ENTERING) and waited_s > _RETRY_S:
            self._mode, self._mode_asked_s, self._wants_stream = _Mode.UNKNOWN, now_s, True
            return self.halt + _direct_and_relayed(wire.START)
        at_rest = not (command.left_mps or command.right_mps)
        if self._mode is _Mode.PASSIVE and at_rest and self.is_receiving and not self._cause:
            self._mode, self._mode_asked_s = _Mode.ENTERING, now_s
            return self._wrap(wire.SAFE)
        if self._mode is _Mode.SAFE and at_rest and now_s - self._problem_s >= _HOLD_S:
            self.problem = ""
        return self._drive(_REST if self.problem else self._speeds_mmps(command), now_s)

    def _wrap(self, commands: bytes) -> bytes:
        return commands if self._is_direct else relay.frame(commands)

    def _speeds_mmps(self, command: Command) -> tuple[int, int]:
        scale = _NOMINAL_WHEEL_RADIUS_MM / self._wheel_radius_m
        left, right = command.left_mps * scale, command.right_mps * scale
        return integer_speeds(left, right, wire.TOP_MMPS)

    def _drive(self, speeds: tuple[int, int], now_s: float) -> bytes:
        """Return the drive command, repeated against corruption at most once per robot cycle."""
        stopping = speeds == _REST != self._speeds
        if now_s - self._driven_s < wire.PERIOD_S and not stopping:
            return b""
        self._speeds, self._driven_s = speeds, now_s
        self._odometer.set_command(speeds)
        is_known_direct = self._is_direct and self._relay.is_overdue
        probe = b"" if is_known_direct else self._relay.probe(now_s)
        return self._wrap(wire.drive(*speeds)) + probe

    def parse(self, data: bytes, now_s: float) -> list[Report]:
        frames, reports = self._frames.take(data), []
        periods_ago = sum(frame.periods for frame in frames)
        for frame in frames:
            periods_ago -= frame.periods
            sent_s = now_s - periods_ago * wire.PERIOD_S
            travel = self._odometer.advance(frame, sent_s)
            self._received_s = now_s
            self._relay.update(frame.order)
            if travel is None:
                continue
            self._update_mode(frame, sent_s)
            turn_m = math.tau * self._wheel_radius_m
            left_m, right_m = travel.left_turns * turn_m, travel.right_turns * turn_m
            milli = frame.voltage_mv, frame.current_ma, frame.charge_mah, frame.capacity_mah
            battery = Battery(*(value / 1000 for value in milli))
            report = Report(left_m, right_m, travel.elapsed_s, frame.bumpers, frame.cliffs, battery)
            reports.append(report)
        return reports

    def _update_mode(self, frame: wire.Frame, sent_s: float) -> None:
        """Track the robot's mode, and set `problem` whenever it is not Safe."""
        share, voltage_mv = _RECHARGED if self._flat else _FLAT
        self._flat = frame.charge_mah < share * frame.capacity_mah or frame.voltage_mv < voltage_mv
        earlier_cause, self._cause = self._cause, _cause(frame, self._flat)
        if self._relay.is_overdue and not self._is_direct:
            self._cause = self.refusal or _RELAY_FAILED
        if self._mode is _Mode.SAFE:
            # The robot handles cliffs itself, and allows backing away from one.
            barred = frame.wheel_dropped or frame.on_charger or self._flat
            if frame.mode == self._passive + 1 and self.is_receiving and not barred:
                return
            left_safe = _LEFT_SAFE if self._is_direct else _LEFT_SAFE_RELAYED
            self.problem, self._problem_s = earlier_cause or left_safe, sent_s
            self._mode = _Mode.PASSIVE
        elif self._mode is _Mode.UNKNOWN:
            started = _IN_FLIGHT_S <= sent_s - self._mode_asked_s < math.inf
            if started and frame.mode in (1, 2):
                self._mode, self._passive = _Mode.PASSIVE, frame.mode
        elif frame.mode == 1:  # Only Passive is ever 1, so a 2 before it was a late Safe.
            self._passive = 1
        elif self._mode is _Mode.ENTERING and frame.mode == self._passive + 1:
            self._mode = _Mode.SAFE
        if self._mode is _Mode.PASSIVE and frame.mode != self._passive:
            self._mode, self._mode_asked_s = _Mode.UNKNOWN, -math.inf
        if self._cause:
            self.problem, self._problem_s = self._cause, sent_s
        elif self.problem == _ASLEEP:
            self.problem = _STARTING


def _cause(frame: wire.Frame, flat: bool) -> str:
    if frame.on_charger:
        return "the Create 2 is on its charger: unplug it, or lift it off the dock"
    if flat:
        return "the Create 2's battery is flat: charge it"
    if frame.wheel_dropped:
        return "a wheel of the Create 2 has dropped: set it on a level floor"
    if any(frame.cliffs):
        return "the Create 2 sees a cliff: lift it away from the edge, or off a black floor"
    return ""
