"""What a config, a profile and a brain's file each say: applied or refused, never dropped."""

import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bbd_controller.core.brain_file import load_brain, save_brain
from bbd_controller.core.config import flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.log import LOG
from bbd_controller.core.profile import load_profile
from bbd_controller.ros.graph import onboard_graph
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.robot_settings import LIMIT_KEYS
from tests.support.own import invoke
from tests.support.processes import bbd


def with_config(text, robot, *assignments, experiment="phonotaxis"):
    Path("mine.yaml").write_text(text)
    return configure(experiment, "mine.yaml", assignments, robot)


@pytest.fixture
def notes(caplog, monkeypatch):
    monkeypatch.setattr(LOG, "propagate", True)
    caplog.set_level(logging.INFO, LOG.name)
    return caplog


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["create2", "turtlebot4", "diff_drive", "sim:create2", "sim:turtlebot3"]),
    st.dictionaries(st.sampled_from(LIMIT_KEYS), st.sampled_from([0.2, 0.22, 0.5, 1.0, 2.0])),
)
def test_of_a_configs_and_a_profiles_limit_the_stricter_reaches_the_gate(robot, asked):
    setup = with_config("".join(f"{key}: {value}\n" for key, value in asked.items()), robot)
    allowed = flatten(load_profile(robot.removeprefix("sim:")))
    gate = flatten(setup.config)
    if setup.profile:
        gate = onboard_graph(robot, setup.profile).nodes["safety_gate"]
    for key in LIMIT_KEYS:
        both = allowed[key], asked.get(key, allowed[key])
        assert gate[key] == (max(both) if key == "limits.clearance_m" else min(both))


def test_limit_that_the_profile_overrules_is_named_and_set_overrules_both(notes):
    assert with_config("limits.linear_mps: 1", "create2").config.limits.linear_mps == 0.28
    assert "stricter than mine.yaml: limits.linear_mps=0.28" in notes.text
    typed = with_config("limits.linear_mps: 0.1", "create2", "limits.linear_mps=0.3")
    assert typed.profile.limits.linear_mps == 0.3


@pytest.mark.parametrize("robot", ["create2", "sim:create2"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("body.radius_m: 0.125", "mine.yaml sets body.radius_m,"),
        ("lidar.yaw_rad: 3.14", "give --set lidar.yaw_rad="),
        ("lidar.fitted: true", "lidar.fitted"),
        ("limits.linear_mps: fast", "limits.linear_mps should be a valid number, not 'fast'"),
    ],
)
def test_config_that_describes_another_body_is_refused_by_name(robot, line, message):
    with pytest.raises(UserError, match=re.escape(message)):
        with_config(line, robot)


def test_config_that_agrees_with_the_profile_is_taken():
    copy = (share_dir() / "config/phonotaxis.yaml").read_text()
    assert (
        with_config(copy, "turtlebot3").config == configure("phonotaxis", robot="turtlebot3").config
    )
    assert with_config("lidar.yaw_rad: 0", "create2").profile.lidar_mount == (0, 0, 0, False)


def test_equipment_in_a_config_is_not_overruled_by_the_profile_or_the_experiment():
    assert with_config("beacon: topic", "nao").profile.beacon == "topic"
    assert with_config("beacon: microphone", "create2", experiment="darwin7").profile.listens


def test_brain_is_scored_under_its_own_settings_and_the_command_says_which():
    asked = "evaluate", "phonotaxis", "--brain", "phonotaxis_thesis", "--trials", 64
    said = bbd(*asked).stderr
    assert re.search(r"Settings from the brain's file: .*rate_hz=20 .*task\.fitness=thesis", said)
    assert "evolution." not in said
    assert invoke(*asked)["success_rate"] > 0.95


def without_search(config):
    return {k: v for k, v in flatten(config).items() if not k.startswith(("evol", "training."))}


@pytest.mark.parametrize(
    "name",
    [
        "phonotaxis_thesis",
        "phonotaxis_noisy",
        "catcher_self",
        "preference_arduino",
        "imitation_wide",
        "primitives_hierarchy",
    ],
)
def test_shipped_brain_alone_gets_the_settings_of_its_config(name):
    experiment = name.partition("_")[0]
    alone, whole = configure(experiment, brain=name), configure(experiment, name)
    assert without_search(alone.config) == without_search(whole.config)


def brain_made_under(changes, name="phonotaxis", **origin):
    brain = load_brain(share_dir() / f"config/brains/{name}.npz")
    origin = brain.header.origin | {"config": brain.header.origin["config"] | changes} | origin
    header = brain.header.model_copy(update={"origin": origin})
    save_brain(Path("made.npz"), replace(brain, header=header))
    return "made.npz"


def test_brains_settings_lie_under_the_users_and_never_reach_a_robots_limits_or_devices():
    loose = {"limits.linear_mps": 3, "limits.clearance_m": 0.01, "body.radius_m": 0.02}
    brain = brain_made_under({"rate_hz": 30, "duration_s": 9, "devices.camera": "0", **loose})
    assert configure("phonotaxis", brain=brain).config.limits.linear_mps == 3
    setup = with_config(f"brain: {brain}\nduration_s: 5", "turtlebot4")
    assert (setup.config.rate_hz, setup.config.duration_s) == (30, 5)
    assert setup.profile == load_profile("turtlebot4")
    assert configure("phonotaxis", None, ["rate_hz=40"], brain=brain).config.rate_hz == 40
    assert configure("phonotaxis", "mine.yaml", makes_brain=True).config.rate_hz == 50


def test_brain_from_the_simulator_takes_what_its_experiment_changes_on_a_robot():
    shutil.copy(share_dir() / "config/brains/preference.npz", "mine.npz")
    assert (
        configure("preference", robot="turtlebot4", brain="mine.npz").config.sensing.kind
        == "camera"
    )


def test_settings_for_another_experiment_are_left_and_damaged_ones_name_the_file():
    other = brain_made_under({"rate_hz": 30}, command="bbd evolve preference")
    assert configure("phonotaxis", brain=other).config.rate_hz == 50
    with pytest.raises(UserError, match=r"made\.npz is damaged: in its stored settings, rate_hz"):
        configure("phonotaxis", brain=brain_made_under({"rate_hz": 0}))
