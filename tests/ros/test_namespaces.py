"""A run reaches only the robot that it was aimed at."""

import json
import re
import shutil
import time
from contextlib import ExitStack

import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.namespaces import join_namespaces
from bbd_controller.core.profile import load_profile
from bbd_controller.messages import cdr
from bbd_controller.recording.bag import Bag
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS


@pytest.mark.parametrize(
    ("pushed", "given", "expected"),
    [
        ("", "", ""),
        ("", "a", "a"),
        ("/lab", "", "/lab"),
        ("/lab", "/", "/lab"),
        ("/lab", "a", "/lab/a"),
        ("/lab/a", "a", "/lab/a"),
        ("/lab", "/lab/a", "/lab/a"),
    ],
)
def test_launch_argument_lies_below_a_pushed_namespace(pushed, given, expected):
    assert join_namespaces(pushed, given) == expected


def test_two_namespaces_at_once_are_refused():
    with pytest.raises(UserError, match="outside the pushed namespace"):
        join_namespaces("/lab", "/other")
    shutil.copy(share_dir() / "config/robots/diff_drive.yaml", "mine.yaml")
    with open("mine.yaml", "a") as file:
        file.write("topics.cmd_vel: /wheels/cmd_vel\n")
    assert load_profile("mine.yaml", ["namespace=wheels"]).full_name("cmd_vel") == "/wheels/cmd_vel"
    with pytest.raises(UserError, match=re.escape("topics.cmd_vel is /wheels/cmd_vel")):
        load_profile("mine.yaml", ["namespace=b"])
    for options, message in [
        (["--namespace", "a", "--set", "namespace=b"], "given twice"),
        (["--namespace", ""], "--namespace is empty"),
        (["--namespace", "lab-b"], "should be a ROS name"),
    ]:
        refusal = bbd("run", "phonotaxis", *options)
        assert (refusal.returncode, message in refusal.stderr) == (2, True)


def diagnosed_by(bag):
    return {
        status.hardware_id
        for topic, _, data in Bag(bag).messages()
        if topic.name.endswith("/diagnostics")
        for status in cdr.decode(data, topic.type_name).status
    }


@pytest.mark.realtime
def test_two_robots_run_at_once_each_with_its_own_gate_bag_stop_and_resume(tmp_path):
    with ExitStack() as exits:
        a, b, bystander = (exits.enter_context(spinning(Robot, namespace=n)) for n in [*"ab", ""])
        runs = []
        for name in "ab":
            options = "--robot", "turtlebot4", "--namespace", name, "--out", name
            command = *BBD, "run", "phonotaxis", *options, *NEVER_HALTS, *LENIENT
            runs.append(exits.enter_context(Background(*command)))
        a.wait_to_move(), b.wait_to_move()

        assert json.loads(bbd("stop", "--namespace", "a", "--json").stdout)["gates"] == {
            "/a": "stopped"
        }
        stopped_s = a.wait_to_stop()
        b.wait_to_move()
        runs[0].wait_for("`bbd resume --namespace /a`")
        assert "there are gates in /a, /b" in bbd("resume").stderr
        assert "name one in /a, /b" in bbd("resume", "--robot", "turtlebot4").stderr
        assert not a.moves_since(stopped_s)

        assert json.loads(bbd("stop", "--json").stdout)["gates"].keys() == {"/a", "/b"}
        stopped_s = b.wait_to_stop()
        assert bbd("resume", "--namespace", "/a").returncode == 0
        a.wait_to_move()
        time.sleep(0.3)
        assert not b.moves_since(stopped_s)
        for run in runs:
            run.process.terminate()
            run.exit_status()
        assert bystander.commands == []
    for name in "ab":
        assert invoke("replay", name)["identical"]
        assert diagnosed_by(tmp_path / name) == {f"/{name}"}


def test_two_simulations_run_at_once_and_each_gives_the_path_of_its_seed(tmp_path):
    short = "run", "phonotaxis", "--duration", 3
    with Background(*BBD, *short, "--namespace", "a", "--seed", 1, "--out", "1") as other:
        assert bbd(*short, "--seed", 2, "--out", "2").returncode == 0
        assert other.exit_status() == 0
    for seed in "12":
        invoke(*short, "--no-ros", "--seed", seed, "--out", f"plain{seed}")
        paths = [
            (tmp_path / each / "trajectory.csv").read_text() for each in (seed, f"plain{seed}")
        ]
        assert paths[0] == paths[1]
    assert invoke("replay", "1")["identical"]
    assert diagnosed_by(tmp_path / "1") == {"/sim/a"}
