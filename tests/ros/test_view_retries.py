"""The `view` node repeats Stop and Resume until the gate responds."""

import json
from contextlib import contextmanager
from dataclasses import replace

import pytest

pytest.importorskip("viser", reason="the extra `view` is not installed")
pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import rclpy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.core.signals import STILL, GateState
from bbd_controller.messages.conversions import GATE_STATE
from bbd_controller.ros import topics
from bbd_controller.ros.executor import make_executor, spin_for
from bbd_controller.ros.graph import Graph
from bbd_controller.ros.supervisor import node_command
from tests.support.browser import free_port
from tests.support.processes import Background, bbd, wait_until
from tests.support.view_client import ViewClient


class LateGate:
    """Publishes a latched state, but offers a service only once `serve` is called."""

    def __init__(self, node, visitor):
        self.node, self.visitor, self.executor = node, visitor, make_executor(node)
        self.state = GateState(0, STILL, False, "first stop", False, "", operator_stops=1)
        self.calls = []
        publisher = node.create_publisher(String, topics.GATE_STATE, topics.RELIABLE)
        node.create_timer(
            0.02, lambda: publisher.publish(String(data=GATE_STATE.write(self.state)))
        )

    def serve(self, name):
        def respond(_, response):
            self.calls.append(name)
            response.message = f"{name} was received"
            return response

        self.node.create_service(Trigger, name, respond)

    def spin_until(self, condition, what):
        wait_until(
            lambda: spin_for(self.executor, 0.05) or self.visitor.take() or condition(), what
        )

    def wait_for_status(self, text):
        self.spin_until(lambda: text in self.visitor.status, f"the view showed {text!r}")


@contextmanager
def view_and_gate():
    port = free_port()
    graph = Graph(**json.loads(bbd("run", "phonotaxis", "--view-at", port, "--graph").stdout))
    rclpy.init(args=[], context=(context := rclpy.Context()))
    node = rclpy.create_node("safety_gate", namespace=graph.namespace, context=context)
    try:
        with Background(*node_command(graph, "view")), ViewClient(port) as visitor:
            gate = LateGate(node, visitor)
            gate.wait_for_status("first stop")
            yield visitor, gate
    finally:
        node.destroy_node()
        context.shutdown()


def test_stop_and_resume_reach_a_gate_that_starts_late():
    with view_and_gate() as (visitor, gate):
        visitor.set("Stop")
        visitor.set("Resume")
        gate.wait_for_status("has not responded")
        gate.serve("stop")
        gate.spin_until(lambda: "has not responded" not in visitor.status, "Stop was answered")
        gate.serve("resume")
        gate.wait_for_status("resume was received")
    assert gate.calls[0] == "stop"


@pytest.mark.parametrize("stopped_from", ["the page", "elsewhere"])
def test_later_stop_cancels_an_unanswered_resume(stopped_from):
    with view_and_gate() as (visitor, gate):
        if stopped_from == "the page":
            visitor.set("Resume")
            visitor.set("Stop")
            gate.wait_for_status("has not responded")
        else:
            visitor.set("Stop")
            visitor.set("Resume")
            gate.wait_for_status("has not responded")
            gate.state = replace(gate.state, reason="second stop", operator_stops=2)
            gate.wait_for_status("second stop")
        gate.serve("resume")
        spin_for(gate.executor, 1.0)
        gate.serve("stop")
        gate.spin_until(lambda: "has not responded" not in visitor.status, "Stop was answered")
    assert set(gate.calls) == {"stop"}
