"""Stable-Baselines3's PPO learns `navigation`, and its policy then runs as a brain.

python ppo.py [STEPS]
bbd run navigation --brain ppo.py:Policy --robot sim:turtlebot3
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from bbd_controller.environments.stable_baselines import TaskVecEnv

MODEL, STEPS = Path(__file__).with_name("ppo.zip"), 2_000_000
torch.set_num_threads(1)  # Faster for so small a network, and a replay gives the same bytes.


def learner(seed=0):
    # Only the rewards are normalised, so the policy needs nothing but its own weights to run.
    env = VecNormalize(TaskVecEnv("navigation", 256), norm_obs=False)
    sizes = {"n_steps": 64, "batch_size": 1024, "n_epochs": 4}
    return PPO("MlpPolicy", env, learning_rate=2e-3, seed=seed, **sizes)


@cache  # The brain is built anew for each trial.
def trained():
    return PPO.load(MODEL, device="cpu")


class Policy:
    inputs = ("lidar", "goal")  # In the order of the environment's `inputs`.
    outputs = ("motors",)

    def __init__(self):
        self.model = trained()

    def step(self, inputs):
        observation = np.concatenate([inputs[name] for name in self.inputs])
        return self.model.predict(observation, deterministic=True)[0]


if __name__ == "__main__":
    learner().learn(int(sys.argv[1]) if sys.argv[1:] else STEPS).save(MODEL)
