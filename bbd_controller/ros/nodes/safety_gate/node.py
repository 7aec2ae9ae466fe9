"""The `safety_gate` node: the only one that commands actuators. safety/gate.py decides."""

from sensor_msgs.msg import JointState, LaserScan

from bbd_controller.core.robot import is_simulated
from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.signals import Request, Twist
from bbd_controller.messages import conversions, sensors
from bbd_controller.ros import topics
from bbd_controller.ros.answers import Answers
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.safety_gate.base import GateNode
from bbd_controller.ros.nodes.safety_gate.on_robot import RobotGateNode
from bbd_controller.ros.onboard_node import declare_robot
from bbd_controller.ros.parameters import declare
from bbd_controller.safety.gate import Gate


def start(host: Host) -> GateNode:
    return (_SimulationGateNode if is_simulated(declare_robot(host)) else RobotGateNode)(host)


class _SimulationGateNode(GateNode):
    """In simulation: publishes one command per tick, using only simulated time."""

    def __init__(self, host: Host) -> None:
        self._settings = settings = declare(host.node, TickConfig)
        gate = Gate(settings, settings.period_ns, armed=True)
        super().__init__(host, settings, gate, topics.TRAJECTORY)
        self._pending: Request | None = None
        self._answers: Answers[tuple[Twist, dict[str, float]]] = Answers()
        self._scan_ns = self._joints_ns = -1

    def _now_ns(self) -> int:
        return self._gate.decided_ns or 0

    def _handle_request(self, request: Request) -> None:
        if request.token_ns in self._answers:  # The simulator has resent this tick.
            self._send(request.token_ns, *self._answers[request.token_ns], request)
        elif self._gate.decided_ns is None or request.token_ns > self._gate.decided_ns:
            self._pending = request
            self._answer_if_complete()

    def _on_scan(self, message: LaserScan) -> None:
        if (stamp_ns := conversions.stamp_ns(message)) > self._scan_ns:
            self._scan_ns = stamp_ns
            self._gate.take_scan(sensors.SCAN.read(message), stamp_ns)
            self._answer_if_complete()

    def _on_joints(self, message: JointState) -> None:
        if (stamp_ns := conversions.stamp_ns(message)) > self._joints_ns:
            self._joints_ns = stamp_ns
            self._gate.take_joints(conversions.read_effectors(message), stamp_ns)
            self._answer_if_complete()

    def _answer_if_complete(self) -> None:
        request = self._pending
        if request is None or self._scan_ns < self._settings.latest_scan_ns(request.token_ns):
            return
        if self._trajectory and self._joints_ns < request.token_ns:
            return
        self._pending, self._host.run_time_ns = None, request.token_ns
        self._gate.take_request(request, request.token_ns)
        answer = self._gate.decide(request.token_ns), dict(self._gate.effectors)
        self._send(request.token_ns, *answer, request)
        self._answers.keep(request.token_ns, answer)
        # Publish the state now, so that the bag records the change at this tick.
        has_new_blockage = self._gate.blockage not in ("", self._logged)
        if has_new_blockage or self._gate.reason != self._reported_reason:
            self._publish_state()

    def _check(self) -> None:
        self._base.connect()

    def close(self) -> None:
        # No tick has this stamp, so the final zero answers none.
        self._host.run_time_ns = self._now_ns() + 1
        super().close()
