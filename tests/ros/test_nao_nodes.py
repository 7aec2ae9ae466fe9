"""The `nao` node, `bbd doctor` and `bbd stand-in`, as real processes."""

import json
import math
import re
import shutil
import socket
from contextlib import closing

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Image, Imu, JointState, Joy, Range

from bbd_controller.core import nao
from bbd_controller.core.nao_address import PASSWORD_VARIABLE
from bbd_controller.messages import images
from bbd_controller.ros import topics
from tests.support.nao import FakeNaoClient, fake_nao, until
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT
from tests.support.tcp_proxy import TcpProxy, tls_context

pytestmark = pytest.mark.realtime
SECRET = "hunter2secret"
KINDS = {
    "joint_states": JointState,
    "odom": Odometry,
    "camera/image_raw": Image,
    "audio": Image,
    "beacon/range": Range,
    "sonar/left": Range,
    "sonar/right": Range,
    "bumper": Joy,
    "head_touch": Joy,
    "imu": Imu,
    "battery_state": BatteryState,
    "joint_temperatures": DiagnosticArray,
}


def latest(node):
    heard = {}
    for topic, kind in KINDS.items():
        node.create_subscription(
            kind, topic, lambda message, t=topic: heard.update({t: message}), topics.BEST_EFFORT
        )
    return heard


def doctor(url, *options):
    return json.loads(bbd("doctor", "--robot", "nao", "--address", url, "--json", *options).stdout)


class TestUsersStandIn:
    @pytest.fixture(scope="class")
    @staticmethod
    def robot():
        with Background(*BBD, "stand-in", "--port", 0, "--old-naoqi") as command:
            command.wait_for("is ready")
            with closing(FakeNaoClient(re.search(r"tcp://\S+", command.output())[0])) as served:
                yield served
            command.process.terminate()
            assert command.exit_status() == 0

    def test_doctor_passes_it_and_moves_nothing(self, robot):
        result = doctor(robot.url)
        assert [problem for problem in result["problems"] if "use a cable" not in problem] == []
        assert any("the beacon is heard" in line for line in result["passed"])
        assert robot.called() == robot.truth()["listeners"] == []

    def test_second_one_on_its_port_is_refused(self, robot):
        finished = bbd("stand-in", "--no-beacon", "--port", robot.url.rpartition(":")[2])
        assert (finished.returncode, "is taken" in finished.stderr) == (2, True)

    def test_every_sensor_is_on_its_topic_and_the_beacon_is_heard_before_arming(self, robot):
        onboard = *BBD, "onboard", "--robot", "nao", "--address", robot.url, *LENIENT
        with spinning(latest) as heard, Background(*onboard) as nodes:
            wait_until(lambda: len(heard) == len(KINDS) or is_gone(nodes.process), "all came", 120)
            assert heard.keys() == KINDS.keys()
            assert heard["joint_states"].name == list(nao.JOINTS)
            picture = images.read_image(heard["camera/image_raw"])
            assert picture.shape == (240, 320, 3)
            assert (picture[..., 0] > picture[..., 2] + 50.0).sum() > 500  # The red ball.
            audio = images.read_audio(heard["audio"])
            assert (audio.samples.shape, audio.rate_hz) == ((8192, 2), 48_000)
            assert heard["battery_state"].percentage == pytest.approx(0.9)
            assert heard["sonar/left"].range == math.inf
            robot.press_bumper(True)
            robot.touch_head(True)
            robot.heat("HeadYaw", 60)
            robot.topple()
            until(lambda: list(heard["bumper"].axes) == [1, 0])
            until(lambda: list(heard["head_touch"].axes) == [0, 1, 0])
            until(lambda: heard["joint_temperatures"].status[0].values[0].value == "60.0")
            until(lambda: np.isclose(heard["imu"].orientation.y, math.sin(1.5 / 2)))
        assert robot.called() == []


def test_doctor_names_what_would_keep_a_nao_from_walking():
    with fake_nao(has_watchdog=False) as robot:
        robot.heat("LKneePitch", 80)
        robot.press_bumper(True)
        problems = "\n".join(doctor(robot.url, "--beacon", "topic")["problems"])
    assert all(words in problems for words in ("LKneePitch", "watchdog", "the bumper"))


def test_run_says_that_nothing_listens():
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{port.getsockname()[1]}"
        finished = bbd("run", "bimanual", "--robot", "nao", "--address", address)
    assert finished.returncode == 2
    assert f"error: nothing listens at tcp://{address}" in finished.stderr


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_killed_driver_leaves_the_robot_at_rest_and_the_password_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, SECRET)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "logs"))
    with fake_nao() as robot, closing(TcpProxy(robot.url, tls_context(tmp_path), SECRET)) as proxy:
        options = "--robot", "nao", "--address", proxy.url, "--start", "--out", "run", *LENIENT
        with Background(*BBD, "run", "bimanual", *options) as run:
            wait_until(lambda: robot.truth()["is_awake"] or is_gone(run.process), "it woke", 120)
            until(lambda: robot.called().count("ALMotion.setAngles") > 50)
            # A node's parameters are all on its command line.
            assert not any(SECRET in " ".join(node.cmdline()) for node in run.nodes())
            next(node for node in run.nodes() if node.cmdline()[3:4] == ["nao"]).kill()
            assert run.exit_status() == 1
            assert "the nao node was killed" in run.output()
            assert SECRET not in run.output()
        assert not robot.truth()["is_awake"]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {".mcap", ".log"} <= {path.suffix for path in files}
    assert not any(SECRET.encode() in path.read_bytes() for path in files)
