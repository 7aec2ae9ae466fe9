"""What is learnt through Gymnasium, both ways. Name `ppo` or `evolution`, or run both."""

import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.environments.make import make_env
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.naming import make_setup
from benchmarks.environments import steer

SEEDS, TRIALS = (11, 12), fresh_seeds(9, 1000)  # The settings were chosen on others.
TARGET_SUCCESS = 0.8
TARGET_REWARDS = {"CartPole-v1": 475, "Pendulum-v1": -300}  # Of a CTRNN.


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
    return is_met


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ppo, evolution)}
    with threadpool_limits(1):
        results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
