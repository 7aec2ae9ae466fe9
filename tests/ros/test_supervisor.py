"""Starting a graph's nodes by forking, and ending them."""

import os
import signal

import psutil
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.errors import Failure
from bbd_controller.core.profile import load_profile
from bbd_controller.ros import process, starter
from bbd_controller.ros.graph import onboard_graph
from bbd_controller.ros.supervisor import supervise
from tests.support.processes import command_line

GRAPH = onboard_graph("turtlebot3", load_profile("turtlebot3"))


def children(module):
    return [each for each in psutil.Process().children() if module.__name__ in command_line(each)]


def test_each_node_is_a_named_child_in_a_group_of_its_own_until_a_signal():
    seen = {}

    def poll():
        nodes = children(process)
        if not seen and len(nodes) == len(GRAPH.nodes):
            seen.update({each.cmdline()[3]: os.getpgid(each.pid) == each.pid for each in nodes})
            signal.raise_signal(signal.SIGTERM)

    assert supervise(GRAPH, poll) == signal.SIGTERM
    assert seen == {"safety_gate": True, "gate_guard": True}
    assert children(process) == []


def on_import_of_rclpy(folder, monkeypatch, code):
    (folder / "rclpy.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def test_signal_during_the_imports_starts_no_node(tmp_path, monkeypatch):
    code = f"import os, time; os.kill({os.getpid()}, {signal.SIGINT:d}); time.sleep(600)"
    on_import_of_rclpy(tmp_path, monkeypatch, code)
    assert supervise(GRAPH, pytest.fail) == signal.SIGINT
    assert children(starter) == children(process) == []


def test_failed_import_is_reported(tmp_path, monkeypatch):
    on_import_of_rclpy(tmp_path, monkeypatch, "raise ImportError('a broken library')")
    with pytest.raises(Failure, match=r"(?s)could not be started.*a broken library"):
        supervise(GRAPH, pytest.fail)
