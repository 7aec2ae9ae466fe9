"""Starting nodes with no HOME, and being interrupted while starting."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.processes import bbd

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


def without_home():
    left_out = "HOME", "ROS_HOME", "ROS_LOG_DIR"
    environment = {key: value for key, value in os.environ.items() if key not in left_out}
    environment.setdefault("XDG_CACHE_HOME", os.path.expanduser("~/.cache"))  # To spare compiling.
    return environment


def test_nodes_run_with_no_home():
    finished = bbd("run", "phonotaxis", "--duration", 0.2, env=without_home())
    assert (finished.returncode, "Traceback" in finished.stderr) == (0, False), finished.stderr


def test_ros_starts_with_a_home_that_cannot_be_written():
    program = "from bbd_controller.ros.gate_client import open_gate_client\n"
    program += "with open_gate_client() as client: client.spin(0.01)"
    environment = without_home() | {"HOME": "/proc/none"}
    finished = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert (finished.returncode, "Traceback" in finished.stderr) == (0, False), finished.stderr


@pytest.mark.parametrize("module", ["typer", "numpy", "numba", "rclpy"])
def test_ctrl_c_while_a_library_is_imported_ends_the_command_without_a_traceback(module):
    program = f"""
import signal, sys
def on_import(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(on_import)
signal.signal(signal.SIGINT, signal.default_int_handler)
from bbd_controller.__main__ import main
main()
"""
    command = sys.executable, "-c", program, "run", "phonotaxis", "--duration", "0.1"
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode in (130, -signal.SIGINT), finished.stderr
    assert "Traceback" not in finished.stderr
