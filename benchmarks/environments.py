"""Gymnasium, both ways, on one thread. Name any of `speed`, `ppo` and `evolution`, or run all."""

import sys
import time
from collections.abc import Callable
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

SEEDS, TRIALS = (11, 12), fresh_seeds(9, 1000)  # The settings were chosen on others.
TARGET_STEPS_PER_S, TARGET_SUCCESS = 2e6, 0.8
TARGET_REWARDS = {"CartPole-v1": 475, "Pendulum-v1": -300}  # Of a CTRNN.
WARM_UP, STEPS, ROUNDS = 400, 400, 5  # The agents are then of all ages.
_AWAY = np.float32([0.3, 0.8, 1.5, 2, -1.5, -0.8, -0.3])


def steer(observations: np.ndarray) -> np.ndarray:
    """Head for the goal and turn from obstacles, so that episodes end as a good policy's do."""
    near, cos, sin = observations[:, :7] ** 2, observations[:, 7], observations[:, 8]
    turn, ahead = 0.6 * np.where(cos < 0, np.sign(sin), sin) + near @ _AWAY, 1 - near[:, 3]
    return np.column_stack([ahead - turn, ahead + turn]).clip(-1, 1)


def timed_rounds(env: Any) -> Any:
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


def speed() -> bool:
    envs = {f"num_envs={agents}": make_env("navigation", agents) for agents in (4096, 256, 16)}
    envs["SyncVectorEnv of 16 single ones"] = SyncVectorEnv([partial(make_env, "navigation")] * 16)
    _, *rounds = zip(*map(timed_rounds, envs.values()), strict=True)
    (rates, ended), ours = np.transpose(rounds, (2, 1, 0)), np.median(rounds, axis=0)[0, 0]
    print(f"Steps of navigation a second of CPU, median of {ROUNDS} rounds")
    for name, each, episodes in zip(envs, rates, ended, strict=True):
        spread = f"{each.min():,.0f} to {each.max():,.0f}; {episodes.sum():,.0f} episodes"
        print(f"  {name:36}{np.median(each):10,.0f} ({spread})", flush=True)
    return bool(ours > TARGET_STEPS_PER_S)


def success_rate(policy: Callable[[np.ndarray], np.ndarray]) -> float:
    env, success = make_env("navigation", len(TRIALS)), np.full(len(TRIALS), np.nan)
    observations, _ = env.reset(seed=TRIALS.tolist())
    while np.isnan(success).any():
        observations, *_, info = env.step(policy(observations))
        if "success" in info:
            success = np.where(np.isnan(success) & info["_success"], info["success"], success)
    return float(success.mean())


def ppo() -> bool:
    from examples.ppo import STEPS, learner

    rates = []
    print(f"Goals reached in {len(TRIALS)} fresh rooms, before and after {STEPS:,} steps of PPO")
    for seed in SEEDS:
        predict = partial((model := learner(seed)).predict, deterministic=True)
        before, began_s = success_rate(lambda x, f=predict: f(x)[0]), time.process_time()
        model.learn(STEPS)
        took_s = time.process_time() - began_s
        rates.append(success_rate(lambda x, f=predict: f(x)[0]))
        print(f"  Seed {seed}: {before:.1%}, then {rates[-1]:.1%}, in {took_s:.0f} s", flush=True)
    random = np.random.default_rng(0)
    print(f"  Random actions: {success_rate(lambda x: random.uniform(-1, 1, (len(x), 2))):.1%}")
    print(f"  A fixed steering rule: {success_rate(steer):.1%}")
    return min(rates) >= TARGET_SUCCESS


def bare_steps_per_s(name: str) -> float:
    """Return the rate of the environment alone, with no brain."""
    env = gymnasium.make(name, disable_env_checker=True)
    actions, began_s = [env.action_space.sample() for _ in range(200)], time.process_time()
    for seed in range(100):
        env.reset(seed=seed)
        for action in actions:
            env.step(action)
    return 100 * len(actions) / (time.process_time() - began_s)


def evolution() -> bool:
    is_met, trials = True, TRIALS[:100]
    print("Reward on fresh seeds, before and after evolution with the default settings")
    for name, target in TARGET_REWARDS.items():
        for family, seed in ((family, seed) for family in ("ctrnn", "kuramoto") for seed in SEEDS):
            with closing(Evolution(setup := make_setup(name, family, makes_brain=True))) as search:
                middle = search.brain(np.full(search.genome.genes, 0.5), {})
                before, began_s = evaluate(setup, middle, trials)["fitness"], time.process_time()
                brain = search.champion(seed).file()
            took_s, after = time.process_time() - began_s, evaluate(setup, brain, trials)["fitness"]
            run = f"{name}, {family}, seed {seed}"
            print(f"  {run}: {before:.0f}, then {after:.0f}, in {took_s:.0f} s", flush=True)
            is_met &= family != "ctrnn" or after >= target
    bare, began_s = bare_steps_per_s(name), time.process_time()
    steps = evaluate(setup, brain, trials)["steps_per_trial"]
    ours = len(trials) * steps / (time.process_time() - began_s)
    print(f"  {name}: {ours:,.0f} steps a second with a brain, and {bare:,.0f} with none")
    return is_met


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, ppo, evolution)}
    with threadpool_limits(1):
        results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
