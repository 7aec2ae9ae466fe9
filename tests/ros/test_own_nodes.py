"""A user's brain on real nodes: the tutorial's Arduino, and faults in lockstep and on a robot."""

import json
import math
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.ros.process import NODES
from tests.support.avr import needs_simavr
from tests.support.manual import page
from tests.support.own import (
    EXAMPLES,
    FAULTS,
    copy_examples,
    faulty,
    invoke,
    names_the_fault,
    write,
)
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT
from tests.support.serial_bases import fake_base, wait_to_stop

PORT = "/dev/ttyACM0"


@needs_simavr
@pytest.mark.realtime
def test_tutorial_drives_the_arduino_firmware_to_a_lamp(tmp_path):
    def shine():
        x_m, y_m, heading_rad = board.pose
        place_m = (1 + 0.7j - complex(x_m, y_m)) * np.exp(-1j * heading_rad)
        facing = (math.cos(np.angle(place_m) - side * math.pi / 3) for side in (1, -1))
        board.set_lights(*(max(each, 0) / (1 + abs(place_m / 1.5) ** 2) for each in facing), 0, 0)
        return abs(place_m) < 0.4

    shutil.copytree(EXAMPLES, "examples")
    commands = page("docs/tutorials/real_robot.md").commands
    (command,) = (each.words[1:] for each in commands if PORT in each.words)
    with fake_base("arduino", tmp_path) as board:
        command[command.index(PORT)] = board.address
        with Background(*BBD, *command, "--start", *LENIENT) as run:
            wait_until(shine, "it reached the lamp", timeout_s=120)
            run.process.terminate()
            wait_to_stop(board)
            run.exit_status()
    assert invoke("replay", "on_robot", "--brain", "examples/vehicle.py:Vehicle")["identical"]


def test_nodes_find_a_module_its_neighbour_and_its_data_from_the_users_folder():
    copy_examples()
    write("speed.txt", "0.7")
    write("wiring.py", "def read(): return float(open('speed.txt').read())")
    write(
        "driver.py",
        """
        from vehicle import Vehicle
        import wiring
        class Driver(Vehicle):
            def __init__(self):
                self.cruise = wiring.read()
        """,
    )
    options = "phototaxis.py:PHOTOTAXIS", "--brain=driver:Driver", "--duration=5"
    for name, way in {"nodes": "--speed=max", "plain": "--no-ros"}.items():
        assert bbd("run", *options, way, "--out", name).returncode == 0
    assert Path("nodes/trajectory.csv").read_text() == Path("plain/trajectory.csv").read_text()


@pytest.mark.skipif(not shutil.which("ros2"), reason="no `ros2` command on PATH")
def test_launch_file_runs_an_experiment_and_a_brain_of_your_own(tmp_path, monkeypatch):
    # As much of an install as launch looks for; test_install.py has the real ones.
    write("prefix/share/ament_index/resource_index/packages/bbd_controller", "")
    programs = {f"lib/bbd_controller/{n}": f"bbd_controller.ros.process {n}" for n in NODES}
    for name, module in (programs | {"bin/bbd": "bbd_controller"}).items():
        write(f"prefix/{name}", f'#!/bin/sh\nexec "{sys.executable}" -m {module} "$@"')
        Path("prefix", name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "prefix"), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE_DIR.parent), prepend=":")
    copy_examples()
    arguments = "brain:=vehicle.py:Vehicle", "speed:=max", "duration:=5", "out:=launched"
    with Background("ros2", "launch", "./phototaxis.launch.py", *arguments) as launch:
        assert launch.exit_status() == 0
    assert invoke("replay", "launched", "--brain", "vehicle.py:Vehicle")["ticks"] == 50


@pytest.mark.parametrize("fault", ["hangs", "NaN"])
def test_fault_ends_a_simulation_on_nodes(fault):
    finished = bbd("run", "preference", "--brain", faulty(FAULTS[fault][0]), "--speed=max")
    assert finished.returncode == 2
    assert names_the_fault(finished.stderr.splitlines()[-1], fault)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.realtime
def test_fault_stops_a_robot(fault):
    spec = faulty(FAULTS[fault][0], "os.path.exists('now')", "range_rate")
    options = "--robot", "turtlebot4", "--brain", spec, "--start", "--out", "run", *LENIENT
    with spinning(Robot) as robot, Background(*BBD, "run", "phonotaxis", *options) as run:
        robot.wait_to_move()
        began_s = time.monotonic()
        Path("now").touch()
        print(f"stopped after {robot.wait_to_stop() - began_s:.3f} s")
        assert run.exit_status() == 2
        assert names_the_fault(run.output(), fault)
        assert robot.twist == (0, 0, 0)
    assert not json.loads(Path("run/outcome.json").read_text())["completed"]


def test_tmaze_example_evolves_runs_on_nodes_and_replays():
    copy_examples()
    task = "tmaze.py:TMaze"
    for seed in range(2):  # CMA-ES takes another path on another CPU, and some paths end lower.
        invoke("evolve", task, "--brain=ctrnn", "--seed", seed, "--out", seed)
        made = f"--brain={seed}/brain.npz"
        scores = invoke("evaluate", task, made, "--robot=sim:turtlebot3", "--trials=200")
        if scores["success_rate"] >= 0.95:
            break
    assert scores["success_rate"] >= 0.95
    assert invoke("evaluate", task, made, "--set=cue_s=0")["success_rate"] < 0.6
    seed = min(set(range(20)) - set(scores["first_failed_seeds"]))
    options = task, made, "--robot=sim:turtlebot3", f"--seed={seed}"
    for name, way in {"nodes": "--speed=max", "plain": "--no-ros"}.items():
        assert bbd("run", *options, way, "--out", name).returncode == 0
    assert json.loads(Path("nodes/outcome.json").read_text())["success"] == 1
    assert Path("nodes/trajectory.csv").read_text() == Path("plain/trajectory.csv").read_text()
    assert invoke("replay", "nodes")["identical"]
