"""The package as colcon and as pip install it, and the real `ros2 launch` where there is one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bbd_controller.core.files import share_dir
from tests.rig.processes import Background, bbd, is_gone, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.ros.process import NODES
from tests.rig.robot import Robot, spinning

needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="no `ros2` command on PATH")
LAUNCH = "ros2", "launch", "bbd_controller"


@pytest.fixture(scope="module", params=["colcon", "pip"])
def installed(request, tmp_path_factory):
    """Return the prefix, and the start of a command that runs the rest with that install in use."""
    work = tmp_path_factory.mktemp(request.param)
    source = work / "source"
    skipped = shutil.ignore_patterns(".*", "build", "install", "log", "runs", "*.egg-info")
    shutil.copytree(share_dir(), source, symlinks=True, ignore=skipped)
    if request.param == "colcon":
        build, prefix = ["colcon", "build", "--paths", source], work / "install/bbd_controller"
        use = f'source "{work}/install/local_setup.bash"'
    else:
        prefix = work / "prefix"
        offline = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
        build = ["pip", "install", *offline, "--prefix", prefix, source]
        packages = f"{prefix}/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
        use = f'export AMENT_PREFIX_PATH="{prefix}:$AMENT_PREFIX_PATH"'
        use += f' PYTHONPATH="{packages}:$PYTHONPATH"'
    subprocess.run([sys.executable, "-m", *build], cwd=work, check=True)
    shutil.rmtree(source)
    return prefix, ["bash", "-c", f'{use} && exec "$@"', "bash"]


def run(command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)


def test_install_has_its_own_data_and_every_node_where_launch_looks(installed):
    prefix, use = installed
    outcome = json.loads(
        run([*use, prefix / "bin/bbd", "run", "phonotaxis", "--speed=max", "--json"]).stdout
    )
    assert outcome["arrived"]
    assert Path(outcome["config"]["brain"]).is_relative_to(prefix.resolve())
    assert (prefix / "share/ament_index/resource_index/packages/bbd_controller").exists()
    for folder in ("launch", "urdf", "config"):
        shipped = {
            path.name for path in (share_dir() / folder).rglob("*.*") if path.suffix != ".pyc"
        }
        assert shipped <= {path.name for path in (prefix / "share").rglob("*")}
    assert sorted(os.listdir(prefix / "lib/bbd_controller")) == sorted(NODES)
    bare = run([*use, prefix / "lib/bbd_controller/safety_gate"])
    assert bare.returncode == 2
    assert "parameter robot is not set" in bare.stderr


@needs_ros2
def test_ros2_launch_gives_what_bbd_run_gives(installed, tmp_path):
    _, use = installed
    launched = run([*use, *LAUNCH, "phonotaxis.launch.py", "speed:=max", "seed:=3", "out:=a: b"])
    assert launched.returncode == 0, launched.stdout
    assert "beacon range" in launched.stdout
    assert "Reached the beacon" in launched.stdout
    assert (tmp_path / "a: b/path.png").exists()
    bbd("run", "phonotaxis", "--no-ros", "--seed", 3, "--out", "plain")
    tables = {(tmp_path / name / "trajectory.csv").read_bytes() for name in ("a: b", "plain")}
    assert len(tables) == 1

    for argument, message in (("robt:=x", "is 'robot'"), ("set:=rate_hz=0", "from 1 to 200")):
        refused = run([*use, *LAUNCH, "phonotaxis.launch.py", argument])
        assert refused.returncode != 0
        assert message in refused.stdout


@needs_ros2
def test_launch_files_drive_a_robot_which_stops_when_launch_is_killed(installed):
    _, use = installed
    lenient = "set:=limits.command_timeout_s=0.6;limits.sensor_timeout_s=1"
    with spinning(Robot) as robot, Background(*use, *LAUNCH, "onboard.launch.py", lenient) as gate:
        gate.wait_for("not armed yet")
        arguments = "phonotaxis.launch.py", "robot:=turtlebot3", "start:=true"
        with Background(*use, *LAUNCH, *arguments) as launch:
            robot.wait_to_move()
            nodes = launch.nodes()
            launch.process.kill()
            robot.wait_to_stop()
            assert nodes
            wait_until(lambda: all(map(is_gone, nodes)), "no node was left", timeout_s=15)
