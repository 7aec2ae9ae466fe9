"""Decides which commands reach the motors. Any fault stops the robot and latches with a reason."""

import uuid
from collections.abc import Mapping

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import (
    NS_PER_S,
    SCAN_TOPIC,
    STILL,
    GateState,
    Request,
    Scan,
    Twist,
)
from bbd_controller.safety.controllers import Controller
from bbd_controller.safety.joints import JointLimiter
from bbd_controller.safety.limiter import Limiter
from bbd_controller.safety.scans import Blockage, ScanMonitor, way_of

NEVER_ARMED = "not armed yet"
BY_OPERATOR = "stopped by the operator"
RUN_ENDED = "the run has ended"
NO_BRAIN = "no brain has been heard"
LATE_BRAIN = "the brain's commands are late or have stopped"
_NOT_FAULTS = frozenset({"", NEVER_ARMED, BY_OPERATOR, RUN_ENDED})
LARGEST_SPEED = 1e30  # Larger values could overflow to infinity in the kernels' float32.
_REPORT_AFTER_NS = NS_PER_S  # A blockage is reported once it has lasted this long in total,
_FREE_NS = 2 * NS_PER_S  # and cleared once travel has been free for this long.
_REVERSE_LIMIT = Blockage(
    "the limit on reversing", "it may reverse only over floor that it has just crossed forwards"
)
_SIDEWAYS_LIMIT = _REVERSE_LIMIT._replace(
    detail="it may travel backwards or sideways only as far as it has just travelled forwards"
)


class Gate:
    """All times are on the gate's own clock. `period_ns` is the longest time between decisions."""

    def __init__(self, robot: RobotSettings, period_ns: int, armed: bool) -> None:
        self._limiter, self._scans = Limiter(robot), ScanMonitor(robot)
        self._is_holonomic = robot.body.is_holonomic
        self._period_ns = period_ns
        self._command_timeout_ns = round(robot.limits.command_timeout_s * NS_PER_S)
        self._stall_ns = max(self._command_timeout_ns, 2 * period_ns)
        self._sensor_timeout_ns = round(robot.limits.sensor_timeout_s * NS_PER_S)
        self.joints = JointLimiter(robot, self._sensor_timeout_ns)
        self._latch = "" if armed else NEVER_ARMED
        self._obstacle = ""
        self._contact: Blockage | None = None
        self._blocked_ns = self._free_ns = 0
        self._reported: set[str] = set()
        self.blockage = ""
        self._operator_stops = 0
        self._request: Request | None = None
        # When the request was found to have no problem, if its joints have not changed since.
        self._passed_ns: int | None = None
        self._rejection: tuple[int, str] | None = None  # The time and reason of a rejected request.
        self._scan_ns: int | None = None
        self._scan_defect = ""
        self._needs_scans = robot.lidar.fitted
        self._session = uuid.uuid4().hex[:8]
        self.command = STILL
        # While latched, this has only the joints being held; other effectors are left as they are.
        self.effectors: dict[str, float] = {}
        self.decided_ns: int | None = None
        # Set by the node: a problem with the base or another node, and whether they are starting.
        self.robot_problem, self.is_starting = "", False
        self.is_preparing = False  # Set by the node: the robot has not stood up yet.
        self.topic_names: Mapping[str, str] = {}  # Remappings, for use in reasons.
        self.why_silent: dict[str, str] = {}  # By topic, as reported by its publisher.

    def take_request(self, request: Request, now_ns: int) -> None:
        last, self._request = self._request, request
        is_new_brain = last is not None and last.session != request.session
        if is_new_brain and not self._brain_problem(last, now_ns):
            self._rejection = now_ns, "two brains are sending commands"
        # Check on arrival: the next request must not hide this one's fault.
        self.fail(problem := self._brain_problem(request, now_ns))
        self._passed_ns = None if problem else now_ns
        if is_new_brain:
            self.fail("another brain has taken over")
            if self._latch == RUN_ENDED and not request.finished:  # The previous run ended.
                self._latch = NEVER_ARMED

    def reject_request(self, reason: str, now_ns: int) -> None:
        """Latch, and refuse to arm while such requests keep arriving."""
        self._rejection = now_ns, reason
        self.fail(reason)

    def take_scan(self, scan: Scan, now_ns: int) -> None:
        self.reject_scan(self._scans.update(scan))
        if not self._scan_defect:
            self._scan_ns = now_ns

    def reject_scan(self, defect: str) -> None:
        """Treat an unusable scan as missing. It shows that a lidar exists, so require scans."""
        self._scan_defect, self._needs_scans = defect, True

    def take_joints(self, angles_rad: Mapping[str, float], now_ns: int) -> None:
        self.joints.measure(angles_rad, now_ns)
        self._passed_ns = None

    def set_controllers(self, controllers: tuple[Controller, ...]) -> None:
        """Command only the joints that these have."""
        self.joints.controllers, self._passed_ns = controllers, None

    def set_contact(self, obstacle: str) -> None:
        """Set the obstacle that a bumper or cliff sensor reports ahead; empty for none."""
        self._contact = Blockage(obstacle, obstacle) if obstacle else None

    def fail(self, reason: str) -> None:
        """Latch, unless `reason` is empty. The first reason is kept, as the root cause."""
        self._latch = self._latch or reason

    def stop(self) -> None:
        self._operator_stops += 1
        self._latch = BY_OPERATOR

    def resume(self, now_ns: int) -> str:
        """Arm the gate, or return the problem that forbids it."""
        problem = self._problem(now_ns)
        if not problem:
            self._latch = ""
        return problem

    def check_clock(self, now_ns: int) -> None:
        """Latch on a clock jump or a stall. Call it first: after a stall, all nodes seem silent."""
        elapsed_ns = 0 if self.decided_ns is None else now_ns - self.decided_ns
        if elapsed_ns < 0:
            self.fail("the clock went backwards")
        if elapsed_ns > self._stall_ns:
            self.fail(f"the gate itself stalled for {elapsed_ns / NS_PER_S:.2f} s")
            self.joints.release()  # They are at rest by now, and a queued measurement may be old.
            self._passed_ns = None

    def decide(self, now_ns: int) -> Twist:
        elapsed_ns = self._period_ns if self.decided_ns is None else now_ns - self.decided_ns
        self.check_clock(now_ns)
        self.decided_ns = now_ns
        self.fail(self._problem(now_ns))
        self._passed_ns = None
        if self.is_preparing:
            self.joints.release()
        if self._latch or self.is_preparing or self._request is None:
            self._limiter.stop()
            self.joints.hold(now_ns)
            self._obstacle, self.command, self.effectors = "", STILL, self.joints.command
            self._time_blockage(None, _FREE_NS)
        else:
            twist = self._request.twist
            elapsed_ns = elapsed_ns if elapsed_ns < self._period_ns else self._period_ns
            self._find_obstacle(twist, elapsed_ns)
            elapsed_s = elapsed_ns / NS_PER_S
            self.command = self._limiter.limit(twist, elapsed_s, self._blockage)
            if (asked := self._request.effectors) or self.joints.command:
                self.joints.limit(asked, elapsed_s, now_ns)
            self.effectors = asked | self.joints.command
        return self.command

    def _blockage(self, direction: complex) -> Blockage | None:
        """A contact may be anywhere on the front half, so only straight back surely leaves it."""
        return (self._contact if direction != -1 else None) or self._scans.blockage(direction)

    def _find_obstacle(self, asked: Twist, elapsed_ns: int) -> None:
        found = None
        if travel_mps := asked.travel_mps:
            found = self._blockage(travel_mps / abs(travel_mps))
            if not (found or self._limiter.has_allowance(travel_mps)):
                found = _SIDEWAYS_LIMIT if asked.sideways_mps else _REVERSE_LIMIT
        if found:
            way = way_of(travel_mps)
            self._obstacle = f"{way}: {found.cause}" if found.cause else way
            self._time_blockage(f"Travel is blocked {way}: {found.detail}.", elapsed_ns)
        elif self._obstacle or self._blocked_ns:
            self._obstacle = ""
            self._time_blockage(None, elapsed_ns)

    def _time_blockage(self, text: str | None, elapsed_ns: int) -> None:
        """Update `blockage`, once per direction and cause so that the terminal is not flooded."""
        if text:
            self._blocked_ns, self._free_ns = self._blocked_ns + elapsed_ns, 0
            if self._blocked_ns >= _REPORT_AFTER_NS and self._obstacle not in self._reported:
                self._reported.add(self._obstacle)
                self.blockage = text
        elif self._blocked_ns:
            self._free_ns += elapsed_ns
            if self._free_ns >= _FREE_NS:
                self._blocked_ns, self._reported, self.blockage = 0, set(), ""

    @property
    def armed(self) -> bool:
        return not self._latch

    @property
    def reason(self) -> str:
        return self._latch or (self._obstacle and f"obstacle {self._obstacle}")

    @property
    def faulted(self) -> bool:
        return self._latch not in _NOT_FAULTS

    def state(self, now_ns: int) -> GateState:
        return GateState(
            token_ns=now_ns,
            command=self.command,
            armed=self.armed,
            reason=self.reason,
            faulted=self.faulted,
            problem=self._problem(now_ns),
            operator_stops=self._operator_stops,
            session=self._session,
            is_starting=self.is_starting,
            is_preparing=self.is_preparing,
            blockage=self.blockage,
        )

    def _name(self, topic: str) -> str:
        return self.topic_names.get(topic, topic)

    def _why_silent(self, topic: str) -> str:
        return f" ({why})" if (why := self.why_silent.get(topic)) else ""

    def _problem(self, now_ns: int) -> str:
        if self._rejection and 0 <= now_ns - self._rejection[0] <= self._sensor_timeout_ns:
            return self._rejection[1]
        return (
            self.robot_problem
            or (now_ns != self._passed_ns and self._brain_problem(self._request, now_ns))
            or self._scan_problem(now_ns)
        )

    def _brain_problem(self, request: Request | None, now_ns: int) -> str:
        if request is None:
            return NO_BRAIN
        if request.finished:
            return RUN_ENDED
        age_ns = now_ns - request.token_ns
        if not 0 <= age_ns <= self._command_timeout_ns:
            return LATE_BRAIN
        effectors = request.effectors
        for value in (*request.twist, *effectors.values()) if effectors else request.twist:
            if not abs(value) < LARGEST_SPEED:  # NaN fails this too.
                return "the brain's command is not finite"
        if request.twist.sideways_mps and not self._is_holonomic:
            return (
                "the brain asks to travel sideways, and the gate's body.kinematics is differential"
            )
        if request.invalid_inputs:
            return f"{self._name(request.invalid_inputs[0])} carries a value that is not finite"
        for topic, input_age_ns in request.input_ages_ns.items():
            if input_age_ns is None:
                return f"nothing has been heard on {self._name(topic)}{self._why_silent(topic)}"
            if not 0 <= input_age_ns <= self._sensor_timeout_ns - age_ns:
                return f"{self._name(topic)} has fallen silent{self._why_silent(topic)}"
        for topic in request.input_flaws:
            return f"{self._name(topic)} {request.input_flaws[topic]}"
        names = effectors or request.joints  # A brain that is held asks for none.
        return self.joints.problem(names, now_ns) if names else ""

    def _scan_problem(self, now_ns: int) -> str:
        if not self._needs_scans:
            return ""
        if self._scan_ns is not None and 0 <= now_ns - self._scan_ns <= self._sensor_timeout_ns:
            return ""
        if self._scan_defect:
            return f"{self._name(SCAN_TOPIC)} {self._scan_defect}"
        if self._scan_ns is None:
            return f"nothing has been heard on {self._name(SCAN_TOPIC)}"
        return f"{self._name(SCAN_TOPIC)} has fallen silent"
