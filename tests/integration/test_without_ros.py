"""A Python that has our libraries, and nothing of ROS."""

import json
import os
import site
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment
from bbd_controller.runtime.registry import load_experiment

# One process for all, because each start takes longer than its run.
SESSION = """
import gc, importlib.util, sys
gc.set_threshold(20_000)
from bbd_controller.cli.main import app
assert not any(map(importlib.util.find_spec, ("rclpy", "std_msgs", "sensor_msgs")))
for command in sys.argv[1:]:
    assert not app([*command.split(), "--json"], standalone_mode=False), command
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    ros = {"ros", "ament"}
    hidden = {
        file.parts[0]
        for each in distributions()
        if each.name.replace("_", "-").partition("-")[0] in ros
        for file in each.files or ()
    }
    for path in (path for each in site.getsitepackages() for path in Path(each).glob("*")):
        if path.name not in hidden and not (folder / path.name).exists():
            (folder / path.name).symlink_to(path)
    environment = os.environ | {"PYTHONPATH": f"{PACKAGE_DIR.parent}:{folder}"}
    return lambda *arguments: subprocess.run(
        [sys.executable, "-S", *arguments], env=environment, capture_output=True, text=True
    )


def test_every_experiment_simulates_records_and_replays(python):
    names = [name for name in EXPERIMENTS if isinstance(load_experiment(name), Experiment)]
    commands = [f"run {name} --no-ros --duration 1 --out {name}" for name in names]
    commands += [f"replay {name}" for name in names] + ["analyze phonotaxis"]
    finished = python("-c", SESSION, *commands)
    assert finished.returncode == 0, finished.stderr
    *runs, analysis = map(json.loads, finished.stdout.splitlines())
    assert [run["identical"] for run in runs[len(names) :]] == [True] * len(names)
    assert Path(analysis["report"]).exists()


@pytest.mark.parametrize("command", ["run phonotaxis", "onboard --robot turtlebot3", "stop"])
def test_command_that_needs_nodes_says_what_to_install(python, command):
    refusal = python("-m", "bbd_controller", *command.split())
    assert refusal.returncode == 2
    (line,) = refusal.stderr.splitlines()
    assert "this needs ROS 2" in line
    assert "pip install" in line
