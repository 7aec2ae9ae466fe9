"""Waits for a real robot's gate and sensors at the start of a run, and implements `--start`."""

import time
from typing import Any

from std_srvs.srv import Trigger

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.namespaces import namespace_option
from bbd_controller.core.robot import RobotSettings, stricter
from bbd_controller.core.signals import IMAGE_TOPIC, RANGE_TOPIC, GateState
from bbd_controller.ros.host import Host
from bbd_controller.ros.middleware import where_we_look
from bbd_controller.ros.settings import Run

_CONNECT_S = 6.0  # Two of Fast DDS's announcement periods.
_START_UP_S = 60.0  # For the nodes to compile, and for the beacon to be switched on.


class Arming:
    def __init__(self, host: Host, run: Run, robot: RobotSettings) -> None:
        self._host, self._run, self._limits = host, run, robot.limits
        self._joint_limits = robot.joints.narrowed
        self._where = namespace_option(host.namespace)
        self._resume = host.node.create_client(Trigger, "resume")
        self._wants_start, self._stops_at_first = run.start, 0
        self._resume_future: Any = None
        self._began_s = self._timeout_start_s = time.monotonic()
        self._gates: list[str] = []
        self.is_ready = self._has_seen_latch = False

    def check_gate(self, gate: GateState) -> None:
        """Reject a second gate, and one with looser limits than the user asked for."""
        if gate.session in self._gates[:-1]:  # A restarted gate has a new session.
            raise UserError(
                f"two safety gates are running for {self._run.robot}: if `bbd onboard` is one, "
                "start it first and give `bbd run` no --address"
            )
        if not self._gates:  # A gate that began with this run has had no earlier stop.
            self._stops_at_first = 0 if self._run.holds_gate else gate.operator_stops
        if gate.session not in self._gates:
            self._gates.append(gate.session)
        if gate.limits and self._joint_limits not in ("", gate.joint_limits):
            raise UserError(
                f"this run has {self._joint_limits}, but the gate on the robot has "
                f"{gate.joint_limits or 'no such limits'}: start `bbd onboard` with this profile"
            )
        for key in self._run.asked_limits.split() if gate.limits else ():
            name = key.removeprefix("limits.")
            asked, enforced = getattr(self._limits, name), gate.limits[name]
            if stricter(key, asked, enforced) != enforced:
                raise UserError(
                    f"{key} is {asked:g} for this run, but the gate on the robot has {enforced:g}: "
                    f"start that with `bbd onboard --set {key}={asked:g}`"
                )

    def await_recorder(self) -> None:
        self._timeout_start_s = time.monotonic()
        if self._timeout_start_s - self._began_s > _START_UP_S:
            raise Failure("the recorder has not started")

    def await_robot(self, gate: GateState | None) -> None:
        if self.is_ready:
            return
        now_s = time.monotonic()
        is_starting = gate.is_starting if gate else self._run.holds_gate
        if is_starting and now_s - self._began_s < _START_UP_S:
            self._timeout_start_s = now_s
        # A quick `resume` may hide the moment at which the gate was ready but not yet armed.
        self._has_seen_latch |= gate is not None and not gate.armed
        if gate is not None and not gate.problem and self._has_seen_latch:
            self.is_ready = True
            if not self._wants_start:
                resume, stop = f"bbd resume{self._where}", f"bbd stop{self._where}"
                self._host.log(f"Ready. `{resume}` starts the robot, and `{stop}` stops it.")
        elif now_s - self._timeout_start_s > _CONNECT_S:
            raise UserError(self._explain(gate))

    def _explain(self, gate: GateState | None) -> str:
        robot = self._run.robot
        if gate is None:
            return (
                f"no safety gate answers for {robot}, which would drive on if the link were lost: "
                f"run `bbd onboard --robot {robot}{self._where}` on the robot's computer, "
                + where_we_look()
            )
        remedy = f"`bbd doctor --robot {robot} --experiment {self._run.experiment}` says more"
        for topic, option in ((RANGE_TOPIC, "--beacon microphone"), (IMAGE_TOPIC, "--camera 0")):
            unheard = gate.problem.removeprefix("nothing has been heard on ")
            if self._host.node.resolve_topic_name(topic).endswith(unheard or " "):
                command = "run" if self._run.holds_gate else "onboard"
                remedy = f"publish it, or give `bbd {command}` {option}"
        return f"{robot} is not ready: {gate.problem or 'another brain is driving it'}; {remedy}"

    def start_if_asked(self, gate: GateState, has_started: bool) -> None:
        """Arm once for `start`. This never undoes a fault, or a `stop` given during start-up."""
        if not self._wants_start:
            return
        if self._resume_future is not None:  # Ask again only after a refusal.
            if self._resume_future.done():
                self._wants_start = not self._resume_future.result().success
                self._resume_future = None
        elif has_started or gate.operator_stops != self._stops_at_first:
            self._wants_start = False
        elif self.is_ready and not gate.problem and self._resume.service_is_ready():
            self._resume_future = self._resume.call_async(Trigger.Request())
