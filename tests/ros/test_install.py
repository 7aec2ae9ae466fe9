"""The package from colcon, a wheel and a git URL, and the real `ros2 launch` where there is one."""

import compileall
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from bbd_controller.core.files import share_dir
from tests.support.own import files_in, invoke
from tests.support.physics import needs_mujoco
from tests.support.processes import Background, bbd, is_gone, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.ros.process import NODES
from tests.support.robot import Robot, spinning

needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="no `ros2` command on PATH")
LAUNCH = "ros2", "launch", "bbd_controller"
LAUNCHED = [path.name.partition(".")[0] for path in share_dir().glob("launch/*.launch.py")]


def make_install(way, work):
    """Return the prefix, and the start of a command that runs the rest with that install in use."""
    source, prefix = work / "source", work / "prefix"
    skipped = shutil.ignore_patterns(".*", "build", "install", "log", "runs", "*.egg-info", "__py*")
    shutil.copytree(share_dir(), source, symlinks=True, ignore=skipped)
    packages = f"{prefix}/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
    use = f'export AMENT_PREFIX_PATH="{prefix}:$AMENT_PREFIX_PATH"'
    use += f' PYTHONPATH="{packages}:$PYTHONPATH"'
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    install = [*pip, "install", *offline, "--no-compile", "--ignore-installed", "--prefix", prefix]
    build = partial(subprocess.run, cwd=work, check=True)
    if way == "colcon":
        build([sys.executable, "-m", "colcon", "build", "--paths", source])
        prefix, use = work / "install/bbd_controller", f'source "{work}/install/local_setup.bash"'
    elif way == "wheel":
        build([*pip, "wheel", *offline, source])
        build([*install, *work.glob("*.whl")])
    else:
        git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for step in ("init -q", "add .", "commit -q --no-gpg-sign -m source"):
            build([*git, *step.split()])
        build([*install, f"git+{source.as_uri()}"])
    shutil.rmtree(source)
    return prefix, ["bash", "-c", f'{use} && exec "$@"', "bash"]


@pytest.fixture(scope="module", params=["colcon", "wheel"])
def installed(request, tmp_path_factory):
    prefix, use = make_install(request.param, tmp_path_factory.mktemp(request.param))
    # Where Python writes no bytecode, every node would otherwise compile the source again.
    compileall.compile_dir(prefix, quiet=1)
    return prefix, use


def run(command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)


def test_install_has_its_own_data_and_every_node_where_launch_looks(installed):
    prefix, use = installed
    options = "--speed=max", "--set=task.start_distance_m=1", "--seed=3", "--json"
    outcome = json.loads(run([*use, prefix / "bin/bbd", "run", "phonotaxis", *options]).stdout)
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


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_install_from_a_git_url_has_the_same_files_as_from_a_wheel(installed, tmp_path):
    def files(prefix):
        differing = ".pyc", "RECORD", "direct_url.json"  # The last two name the source.
        return {k: v for k, v in files_in(prefix).items() if not k.endswith(differing)}

    from_git = files(make_install("git", tmp_path)[0])
    assert "bin/bbd" in from_git
    assert from_git == files(installed[0])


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
@pytest.mark.parametrize("installed", ["colcon"], indirect=True)
@pytest.mark.parametrize("name", sorted({*LAUNCHED} - {"onboard", "phonotaxis"}))
def test_every_experiments_launch_file_runs_it(installed, name):
    _, use = installed
    launched = run([*use, *LAUNCH, f"{name}.launch.py", "speed:=max", "duration:=3", "out:=run"])
    assert launched.returncode == 0, launched.stdout
    replayed = invoke("replay", "run")
    assert (replayed["identical"], replayed["ticks"] > 0) == (True, True)


@needs_ros2
@needs_mujoco
@pytest.mark.parametrize("installed", ["colcon"], indirect=True)
def test_launch_file_takes_the_physics(installed):
    _, use = installed
    arguments = "physics:=mujoco", "speed:=max", "duration:=3", "out:=run"
    launched = run([*use, *LAUNCH, "darwin7.launch.py", *arguments])
    assert launched.returncode == 0, launched.stdout
    assert json.loads(Path("run/outcome.json").read_text())["config"]["physics"] == "mujoco"
    assert invoke("replay", "run")["identical"]


@needs_ros2
@pytest.mark.realtime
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


_TWO_ROBOTS = """
from ament_index_python import get_package_share_directory as share
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace

def ours(**given):
    given |= {"robot": "turtlebot4", "start": "true", "brain": "phonotaxis_thesis"}
    given["set"] = "limits.command_timeout_s=2;limits.sensor_timeout_s=3"
    path = share("bbd_controller") + "/launch/phonotaxis.launch.py"
    return IncludeLaunchDescription(path, launch_arguments=given.items())

def generate_launch_description():
    pushed = GroupAction([PushRosNamespace("a"), ours(duration="1", out="a")])
    return LaunchDescription([pushed, GroupAction([ours(namespace="b", out="b")])])
"""


@needs_ros2
@pytest.mark.parametrize("installed", ["colcon"], indirect=True)
@pytest.mark.realtime
def test_included_launch_files_drive_only_the_robots_in_their_namespaces(installed):
    _, use = installed
    Path("two.launch.py").write_text(_TWO_ROBOTS)
    with ExitStack() as exits:
        a, b, bystander = (exits.enter_context(spinning(Robot, namespace=n)) for n in [*"ab", ""])
        launch = exits.enter_context(Background(*use, "ros2", "launch", "./two.launch.py"))
        wait_until(Path("a/outcome.json").exists, "the first run had ended", timeout_s=120)
        assert a.moves_since(0)
        b.wait_to_move()
        wait_until(lambda: sum(not is_gone(node) for node in launch.nodes()) == 5, "five were left")
        launch.node("brain").terminate()
        assert launch.exit_status() == 0
        assert (a.twist, b.twist, bystander.commands) == ((0, 0, 0), (0, 0, 0), [])
