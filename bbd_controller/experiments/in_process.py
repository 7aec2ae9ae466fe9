"""The brain's and the gate's parts of a simulated tick, without ROS."""

from bbd_controller.core.errors import Failure
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import SCAN_TOPIC, Request, Twist
from bbd_controller.experiments.base import Readings
from bbd_controller.safety.gate import Gate


def answer(
    runner: TickRunner, gate: Gate, readings: Readings, now_ns: int
) -> tuple[Request, Twist]:
    """Return what the brain asks for and what the gate passes."""
    for topic in runner.topics:
        runner.receive(topic, readings[topic], now_ns)
    if SCAN_TOPIC in readings:
        gate.take_scan(readings[SCAN_TOPIC], now_ns)
    request = runner.tick(now_ns, now_ns, armed=True)
    gate.take_request(request, now_ns)
    command = gate.decide(now_ns)
    if gate.faulted:
        raise Failure(f"the gate stopped the robot: {gate.reason}")
    return request, command
