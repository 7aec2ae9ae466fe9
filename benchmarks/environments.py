"""Gymnasium's speed, both ways, in CPU time on one thread. It takes about 20 s."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv
from threadpoolctl import threadpool_limits

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.environments.make import make_env
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.naming import make_setup

TARGET_STEPS_PER_S = 2e6  # With 4,096 agents.
WARM_UP, STEPS, ROUNDS = 400, 400, 5  # The agents are then of all ages.
_AWAY = np.float32([0.3, 0.8, 1.5, 2, -1.5, -0.8, -0.3])


def steer(observations: np.ndarray) -> np.ndarray:
    """Head for the goal and turn from obstacles, so that episodes end as a good policy's do."""
    near, cos, sin = observations[:, :7] ** 2, observations[:, 7], observations[:, 8]
    turn, ahead = 0.6 * np.where(cos < 0, np.sign(sin), sin) + near @ _AWAY, 1 - near[:, 3]
    return np.column_stack([ahead - turn, ahead + turn]).clip(-1, 1)


def timed_rounds(env: Any) -> Iterator[tuple[float, int]]:
    """Yield the steps a second of each round, restarts included, and its episodes."""
    observations, _ = env.reset(seed=0)
    for steps in WARM_UP, *[STEPS] * ROUNDS:
        took_s, ended = 0.0, 0
        for _ in range(steps):
            actions, began_s = steer(observations), time.process_time()
            observations, _, terminated, truncated, _ = env.step(actions)
            took_s += time.process_time() - began_s
            ended += np.count_nonzero(terminated | truncated)
        yield env.num_envs * steps / took_s, ended


def task_as_environment() -> bool:
    envs = {f"num_envs={agents}": make_env("navigation", agents) for agents in (4096, 256, 16)}
    envs["SyncVectorEnv of 16 single ones"] = SyncVectorEnv([partial(make_env, "navigation")] * 16)
    _, *rounds = zip(*map(timed_rounds, envs.values()), strict=True)
    (rates, ended), ours = np.transpose(rounds, (2, 1, 0)), np.median(rounds, axis=0)[0, 0]
    print(f"Steps of navigation a second, median of {ROUNDS} rounds")
    for name, each, episodes in zip(envs, rates, ended, strict=True):
        spread = f"{each.min():,.0f} to {each.max():,.0f}; {episodes.sum():,.0f} episodes"
        print(f"  {name:36}{np.median(each):10,.0f} ({spread})")
    is_met = bool(ours > TARGET_STEPS_PER_S)
    print(f"  Target, with 4,096: {TARGET_STEPS_PER_S:,.0f}{'' if is_met else ', MISSED'}")
    return is_met


def bare_steps_per_s(name: str) -> float:
    """Return the rate of the environment alone, with no brain."""
    env = gymnasium.make(name, disable_env_checker=True)
    actions, began_s = [env.action_space.sample() for _ in range(200)], time.process_time()
    for seed in range(100):
        env.reset(seed=seed)
        for action in actions:
            env.step(action)
    return 100 * len(actions) / (time.process_time() - began_s)


def environment_as_task(name: str) -> None:
    with closing(Evolution(setup := make_setup(name, "ctrnn", makes_brain=True))) as search:
        brain = search.brain(np.full(search.genome.genes, 0.5), {})
    evaluate(setup, brain, (trials := fresh_seeds(9, 100))[:2])  # It compiles.
    bare, began_s = bare_steps_per_s(name), time.process_time()
    steps = evaluate(setup, brain, trials)["steps_per_trial"]
    ours = len(trials) * steps / (time.process_time() - began_s)
    print(f"{name}: {ours:,.0f} steps a second with a brain, and {bare:,.0f} with none")


if __name__ == "__main__":
    with threadpool_limits(1):
        is_met = task_as_environment()
        environment_as_task("Pendulum-v1")
    sys.exit(not is_met)
