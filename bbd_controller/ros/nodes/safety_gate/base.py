"""The part of the `safety_gate` node that is the same in simulation and on a robot."""

from abc import ABC, abstractmethod

from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core import signals
from bbd_controller.core.joint_model import Positions
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import (
    JOINTS_TOPIC,
    MAY_BE_MOVING,
    SCAN_TOPIC,
    STILL,
    GateState,
    Request,
    Twist,
)
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.cmd_vel_publisher import CmdVelPublisher
from bbd_controller.ros.host import Host
from bbd_controller.ros.sensor_subscriptions import sensor_qos
from bbd_controller.safety.gate import Gate

PERIOD_NS = 25_000_000
SHUTTING_DOWN = "the gate is shutting down"
_STOP_ANSWERS = {"confirmed": "stopped", "pending": topics.STOPPING, "unconfirmed": MAY_BE_MOVING}


class GateNode(ABC):
    def __init__(self, host: Host, robot: RobotSettings, gate: Gate, joints_topic: str) -> None:
        self._host, self._gate, self._base = host, gate, CmdVelPublisher(host)
        self._reported_reason: str | None = None
        self._logged, self._was_armed = "", False
        node = host.node
        self._state = node.create_publisher(String, topics.GATE_STATE, topics.RELIABLE)
        self._effectors = node.create_publisher(JointState, topics.EFFECTORS, topics.RELIABLE)
        node.create_subscription(String, topics.REQUEST, self._on_request, topics.RELIABLE)
        if robot.has_base:
            node.create_subscription(LaserScan, SCAN_TOPIC, self._on_scan, topics.BEST_EFFORT)
        self._trajectory, self._joint_names = None, robot.joint_model.joints.keys()
        if robot.has_joints:
            kind, qos = JointTrajectory, sensor_qos(JOINTS_TOPIC)
            self._trajectory = node.create_publisher(kind, joints_topic, topics.RELIABLE)
            node.create_subscription(JointState, JOINTS_TOPIC, self._on_joints, qos)
        node.create_service(Trigger, "stop", self._on_stop)
        node.create_service(Trigger, "resume", self._on_resume)
        host.every(PERIOD_NS / signals.NS_PER_S, self._on_timer)
        host.every(1.0, self._diagnose)

    @abstractmethod
    def _now_ns(self) -> int: ...

    @abstractmethod
    def _handle_request(self, request: Request) -> None: ...

    @abstractmethod
    def _on_scan(self, message: LaserScan) -> None: ...

    @abstractmethod
    def _on_joints(self, message: JointState) -> None: ...

    @abstractmethod
    def _check(self) -> None:
        """Run the periodic checks, on the wall clock."""

    def _read_state(self) -> GateState:
        return self._gate.state(self._now_ns())

    def _on_request(self, message: String) -> None:
        mismatch = conversions.REQUEST.mismatch(message.data, "the brain", "the gate")
        if not mismatch and (request := conversions.REQUEST.read(message.data)):
            self._handle_request(request)
        else:
            reason = mismatch or f"{topics.REQUEST} carries something that is not a request"
            self._gate.reject_request(reason, self._now_ns())

    def _send(
        self, stamp_ns: int, command: Twist, effectors: Positions, answering: Request | None = None
    ) -> None:
        """Publish the gate's decision. When `answering` a simulation, publish even empty parts."""
        self._base.send(command, stamp_ns)
        if not (effectors or self._trajectory or (answering and answering.effectors)):
            return
        joints, others = conversions.split_joints(effectors, self._joint_names)
        if self._trajectory and (joints or answering):
            # To a real robot a stamp of zero means "now", whatever its clock reads.
            self._trajectory.publish(messages.trajectory(joints, stamp_ns if answering else 0))
        if others or (answering and answering.effectors.keys() - self._joint_names):
            conversions.set_effectors(message := JointState(), others, stamp_ns)
            self._effectors.publish(message)

    def _on_timer(self) -> None:
        self._check()  # First: after a stall, latch before a new token is published.
        self._publish_state()

    def _publish_state(self) -> None:
        state = self._read_state()
        self._state.publish(String(data=conversions.GATE_STATE.write(state)))
        self._log(state)
        if self._gate.reason != self._reported_reason:
            self._diagnose()

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._gate.stop()
        self._on_timer()
        delivery = self._read_state().delivery
        response.success, response.message = delivery != "unconfirmed", _STOP_ANSWERS[delivery]
        return response

    def _on_resume(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        problem = self._gate.resume(self._now_ns())
        self._on_timer()
        response.success, response.message = not problem, problem or "armed"
        return response

    def _log(self, state: GateState) -> None:
        self._was_armed |= state.armed
        held = state.stop_text if self._was_armed else f"holding the robot: {state.reason}"
        if (text := state.blockage if state.armed else held) != self._logged and text:
            self._host.log(text)
        self._logged = text

    def _diagnose(self) -> None:
        state = self._read_state()
        self._reported_reason = state.reason
        self._host.diagnose(*state.diagnosis, armed=state.armed, problem=state.problem)

    def close(self) -> None:
        self._base.send(STILL, self._host.stamp_ns())
        self._gate.fail(SHUTTING_DOWN)
        self._diagnose()
        self._base.close(self._host.stamp_ns())
