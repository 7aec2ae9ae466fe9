"""The `safety_gate` node on a real robot."""

import sys
import time
from dataclasses import replace

from sensor_msgs.msg import JointState, LaserScan

from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import MAY_BE_MOVING, GateState, Request
from bbd_controller.messages import conversions
from bbd_controller.ros import topics
from bbd_controller.ros.arm_controllers import ArmControllers
from bbd_controller.ros.host import Host
from bbd_controller.ros.lidar import REPEATED, Lidar
from bbd_controller.ros.nodes.safety_gate.base import PERIOD_NS, SHUTTING_DOWN, GateNode
from bbd_controller.ros.nodes.safety_gate.liveness_monitor import LivenessMonitor
from bbd_controller.ros.parameters import declare
from bbd_controller.safety.delivery import StopDelivery
from bbd_controller.safety.gate import Gate


class RobotGateNode(GateNode):
    """Starts latched, and publishes a command or zero at least once per period."""

    def __init__(self, host: Host) -> None:
        profile = declare(host.node, Profile)
        if profile.base.use_sim_time:
            host.follow_clock()
        gate = Gate(profile, PERIOD_NS, armed=False)
        super().__init__(host, profile, gate, topics.joint_commands(profile))
        self._has_base, self._arm = profile.has_base, None
        if profile.joints.urdf:
            self._arm = ArmControllers(host.node, profile)
            gate.set_controllers(())
        self._gate.topic_names = profile.remappings
        self._limits, self._joint_limits = profile.limits.model_dump(), profile.joints.narrowed
        self._lidar, self._delivery = Lidar(host.node, profile), StopDelivery(time.monotonic())
        self._liveness = LivenessMonitor(
            host, profile, self._gate, self._base, self._lidar, self._delivery
        )

    def _now_ns(self) -> int:
        return self._host.now_ns()

    def _read_state(self) -> GateState:
        state = super()._read_state()
        return replace(
            state,
            delivery=self._delivery.status(time.monotonic()),
            lidar_mount=self._lidar.located.mount,
            limits={} if state.armed else self._limits,
            joint_limits="" if state.armed else self._joint_limits,
        )

    def _handle_request(self, request: Request) -> None:
        self._gate.take_request(request, self._now_ns())
        self._decide()

    def _on_scan(self, message: LaserScan) -> None:
        if scan := self._lidar.read(message):
            self._gate.take_scan(scan, self._now_ns())
        else:
            self._gate.reject_scan(REPEATED)
        self._gate.fail(self._lidar.located.problem)

    def _on_joints(self, message: JointState) -> None:
        self._gate.take_joints(conversions.read_effectors(message), self._now_ns())
        if not self._has_base:
            self._liveness.on_feedback()

    def _check(self) -> None:
        gate = self._gate
        self._liveness.update()
        if self._arm:
            self._arm.update()
            gate.set_controllers(self._arm.connected)
            if self._arm.is_starting:
                gate.is_starting = True
                gate.robot_problem = gate.robot_problem or "looking for the arm's controllers"
        # Requests are answered on arrival, so decide here only if none came or on a fault.
        overdue = gate.decided_ns is None or self._now_ns() - gate.decided_ns >= PERIOD_NS
        if overdue or not gate.armed or gate.robot_problem:
            self._decide()

    def _decide(self) -> None:
        stamp_ns = self._host.stamp_ns()  # First, so that a command delayed here looks old.
        self._gate.decide(self._now_ns())
        if self._arm:
            self._arm.send(self._gate.effectors)
        self._send(stamp_ns, self._gate.command, self._gate.effectors)
        if self._gate.armed:
            self._delivery.drive(time.monotonic())

    def close(self) -> None:
        is_reachable = self._liveness.is_base_reachable()
        self._gate.fail(SHUTTING_DOWN)
        self._decide()  # Commands the joints to hold their position.
        super().close()
        if self._arm:
            self._arm.close()
        is_stopped = self._delivery.status(time.monotonic()) == "confirmed"
        is_stopped |= is_reachable and self._base.is_acknowledged
        if self._was_armed and self._has_base and not is_stopped:  # An arm keeps its last position.
            print(f"{MAY_BE_MOVING}.", file=sys.stderr, flush=True)
