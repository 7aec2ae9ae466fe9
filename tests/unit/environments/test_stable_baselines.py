"""Our VecEnv, against Stable-Baselines3's own vectorisation of our single environments."""

import numpy as np
import pytest

pytest.importorskip("stable_baselines3", reason="the extra `sb3` is not installed")

from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from bbd_controller.core.seeds import MAX_SEED
from bbd_controller.environments.make import make_env
from bbd_controller.environments.stable_baselines import TaskVecEnv

OPTIONS = {"halts": True, "settings": {"duration_s": 1.5}}


def test_it_gives_what_monitored_single_environments_would():
    ours = TaskVecEnv("navigation", 4, **OPTIONS)
    theirs = DummyVecEnv([lambda: Monitor(make_env("navigation", **OPTIONS))] * 4)
    theirs._seeds = seeds = ours.seed(1)
    assert min(seeds) > MAX_SEED  # So it trains on no trial that `evaluate` has.
    assert ours.reset().tolist() == theirs.reset().tolist()
    random, truncations = np.random.default_rng(0), set()
    for _ in range(50):
        actions = random.uniform(-0.5, 1, (4, 3)) * [1, 1, 0.54]
        (*arrays, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert [each.tobytes() for each in arrays] == [each.tobytes() for each in expected]
        for agent in np.flatnonzero(arrays[2]):
            info, wanted = infos[agent], their_infos[agent]
            assert info["terminal_observation"].tolist() == wanted["terminal_observation"].tolist()
            assert info["is_success"] == wanted["is_success"]
            assert info["TimeLimit.truncated"] == wanted["TimeLimit.truncated"]
            assert info["episode"]["l"] == wanted["episode"]["l"]
            assert info["episode"]["r"] == pytest.approx(wanted["episode"]["r"], abs=1e-5)
            truncations.add(info["TimeLimit.truncated"])
    assert truncations == {False, True}
