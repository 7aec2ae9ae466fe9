"""The shipped brains on the simulated body of each shipped robot."""

from pathlib import Path

import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.profile import shipped_robots
from bbd_controller.runtime.configure import configure
from tests.support.helpers import WHEELED
from tests.support.own import invoke
from tests.support.trials import scores


@pytest.mark.parametrize("robot", shipped_robots())
def test_shipped_brain_arrives_on_every_shipped_body(robot):
    setup = configure("phonotaxis", robot=f"sim:{robot}")
    result = scores(setup, 1000, seed=0)
    assert result["success_rate"] >= 0.99
    assert result["stopped_at_beacon_rate"] >= 0.95


@pytest.mark.parametrize("robot", WHEELED)
def test_preference_agent_reaches_a_light_on_every_wheeled_body(robot):
    setup = configure("preference", robot=f"sim:{robot}")
    result = scores(setup, 128, seed=0)
    assert result["success_rate"] >= 0.95


def test_evolution_for_a_robot_uses_its_body():
    options = "--set", "evolution.generations=2", "--set", "evolution.validation_trials=8"
    made = invoke("evolve", "phonotaxis", "--robot", "create2", *options)
    origin = load_brain(Path(made["brain"])).header.origin
    assert (origin["config"]["body.track_m"], origin["config"]["lidar.fitted"]) == (0.235, False)


def test_robot_without_a_lidar_is_simulated_without_scans_and_walls_still_hold_it():
    options = "--robot", "sim:create2", "--set", "arena.walls=true", "--seed", 6
    outcome = invoke("run", "phonotaxis", "--no-ros", *options)
    assert outcome["touched_wall"]
    counts = invoke("analyze", outcome["bag"])["topics"]
    assert counts.get("/sim/recorded/scan", 0) == 0 < counts["/sim/recorded/odom"]
