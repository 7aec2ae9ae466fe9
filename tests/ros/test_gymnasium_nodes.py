"""A policy from Stable-Baselines3 as a brain on nodes, and a Gymnasium environment as a world."""

import subprocess
import sys

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.environments.make import make_env
from tests.support.own import copy_examples, invoke
from tests.support.processes import result_of


def test_policy_drives_on_nodes_as_in_its_environment_and_replays():
    library = pytest.importorskip("stable_baselines3", reason="the extra `sb3` is not installed")
    copy_examples()
    subprocess.run([sys.executable, "ppo.py", "30000"], check=True)
    brain, options = ("--brain", "ppo.py:Policy"), ("--seed=4", "--duration=10", "--speed=max")
    run = result_of("run", "navigation", *brain, "--robot=sim:turtlebot3", *options, "--out=run")
    assert result_of("replay", "run", *brain)["identical"]

    model = library.PPO.load("ppo.zip")
    env = make_env("navigation", robot="turtlebot3", settings={"duration_s": 10})
    (observation, info), ends = env.reset(seed=4), ()
    while not any(ends):
        observation, _, *ends, info = env.step(model.predict(observation, deterministic=True)[0])
    assert run["path_m"] > 0.05
    assert run["final_distance_m"] == pytest.approx(info["metrics"]["final_distance_m"], abs=1e-4)


def test_environment_is_the_same_on_nodes():
    invoke("evolve", "CartPole-v1", "--brain=ctrnn", "--set=evolution.generations=2", "--out=mine")
    command = "run", "CartPole-v1", "--brain=mine/brain.npz", "--seed=1"
    on_nodes = result_of(*command, "--speed=max")
    alone = invoke(*command, "--no-ros", "--out=alone")
    assert on_nodes["total_reward"] == alone["total_reward"] > 10
