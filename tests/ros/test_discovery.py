"""Discovery servers and Fast DDS profiles."""

import json
import os
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


from bbd_controller.core.files import share_dir
from tests.support.discovery_server import discovery_server, free_port, needs_server, plain_client
from tests.support.processes import BBD, Background, bbd
from tests.support.robot_run import LENIENT, NEVER_HALTS

ON_ROBOT = "run", "phonotaxis", "--robot", "turtlebot4", *NEVER_HALTS, *LENIENT


def use(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.realtime
def test_simulation_runs_and_can_be_stopped_while_the_discovery_server_is_off(monkeypatch):
    use(monkeypatch, plain_client(free_port()))
    with Background(*BBD, "run", "phonotaxis", *NEVER_HALTS[1:], "--no-record") as run:
        run.wait_for("beacon range")
        assert json.loads(bbd("stop", "--json").stdout)["gates"] == {"/sim": "stopped"}
        assert bbd("resume").returncode == 0
    found = bbd("doctor", "--robot", "turtlebot4").stdout
    assert "no node is found through the discovery server 127.0.0.1:" in found


# In a process of its own: Fast DDS reads part of its set-up once.
_BASE = """
from tests.support.robot import Robot, spinning
with spinning(Robot) as robot:
    robot.wait_to_move()
    print("moved", flush=True)
    input()  # Its patience is for a stop that was sent, not for `bbd stop` to start and find it.
    robot.wait_to_stop()
    print("stopped", flush=True)
    input()
"""


@needs_server
@pytest.mark.realtime
def test_robot_is_found_and_driven_from_a_plain_clients_shell(monkeypatch):
    with discovery_server(port := free_port()):
        use(monkeypatch, plain_client(port))
        base = Background(sys.executable, "-c", _BASE, cwd=share_dir())
        with base, Background(*BBD, *ON_ROBOT):
            base.wait_for("moved")
            assert bbd("stop", "--robot", "turtlebot4").returncode == 0
            base.press_enter()
            base.wait_for("stopped")


def test_profile_that_makes_a_plain_client_is_refused_for_a_robot_and_left_out_of_a_simulation():
    Path("client.xml").write_text(
        '<profiles xmlns="http://www.eprosima.com">'
        '<participant profile_name="lab" is_default_profile="true"><rtps><builtin>'
        "<discovery_config><discoveryProtocol>CLIENT</discoveryProtocol></discovery_config>"
        "</builtin></rtps></participant></profiles>"
    )
    environment = os.environ | {"FASTRTPS_DEFAULT_PROFILES_FILE": os.path.abspath("client.xml")}
    refusal = bbd(*ON_ROBOT, env=environment)
    assert (refusal.returncode, "change that to SUPER_CLIENT" in refusal.stderr) == (2, True)
    assert bbd("run", "phonotaxis", "--duration", 0.2, env=environment).returncode == 0
