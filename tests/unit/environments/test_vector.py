"""Fused vector environments, against Gymnasium's own vectorisation of our single ones."""

from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from bbd_controller.core.config import flatten
from bbd_controller.core.errors import UserError
from bbd_controller.environments.make import make_env
from bbd_controller.environments.vector import FusedVectorEnv
from bbd_controller.experiments.navigation.task import NavigationTask
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import load_experiment
from tests.support.parts import Everything
from tests.unit.environments.test_single import PHOTOTAXIS

AGENTS, MODES = 5, ["NextStep", "SameStep", "Disabled"]
CASES = {
    "halting": ("phonotaxis", {"halts": True, "settings": {"duration_s": 1}}),
    "lidar": ("navigation", {"halts": True, "settings": {"duration_s": 1.5}}),
    "holonomic": (
        "navigation",
        {"robot": "sim:mecanum", "halts": True, "settings": {"duration_s": 1.5}},
    ),
    "stock parts": (Everything, {"halts": True, "settings": {"duration_s": 1.5}}),
    "one length": ("intermittency", {"settings": {"duration_s": 1, "limits.linear_mps": 0.05}}),
    "stages": ("catcher", {"settings": {"duration_s": 1}}),
    "plain Python": (PHOTOTAXIS, {"halts": True, "settings": {"duration_s": 2}}),
}
IN_PYTHON = {("stages", "Disabled"), *(("plain Python", mode) for mode in MODES)}


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, np.ndarray) and theirs.dtype != object:
        assert ours.dtype == theirs.dtype
        np.testing.assert_array_equal(ours, theirs)
    elif theirs is None:
        assert ours is None
    else:
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)


def steps_of(env, episodes):
    """Return all that the environment hands out, under random actions that tend forwards."""
    random, results, ended = np.random.default_rng(0), [env.reset(seed=7)], 0
    copies, halts = deepcopy(results), env.single_action_space.shape in ((3,), (4,))
    while np.min(ended) < episodes:
        actions = random.uniform(-0.5, 1.5, env.action_space.shape)
        if halts:
            actions[:, -1] = np.arange(env.num_envs) % 2 * (random.random(env.num_envs) < 0.6)
            actions[actions[:, -1] > 0, :-1] = 0
        new = [env.step(actions)]
        ended += (is_over := new[0][2] | new[0][3])
        if env.metadata["autoreset_mode"].value == "Disabled" and is_over.any():
            new.append(env.reset(options={"reset_mask": is_over}))
        results, copies = results + new, copies + deepcopy(new)
    assert_same(results, copies)  # No later step has overwritten an array.
    return results


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("case", CASES)
def test_each_agent_gives_what_a_single_environment_would(case, mode):
    task, options = CASES[case]
    ours = make_env(task, AGENTS, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([partial(make_env, task, **options)] * AGENTS, autoreset_mode=mode)
    assert isinstance(ours, FusedVectorEnv) == ((case, mode) not in IN_PYTHON)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    results = steps_of(ours, 2)
    assert_same(results, steps_of(theirs, 2))
    terminated, truncated = np.any([each[2:4] for each in results if len(each) == 5], axis=(0, 2))
    assert truncated
    assert terminated == (case not in ("one length", "stages"))


class Walking(NavigationTask):
    needs = frozenset({"base"})


def test_agents_are_the_same_when_many_share_blocks_and_move_between_them():
    """A walking robot's queue of commands has a position that is the whole block's."""
    shipped = flatten(configure("navigation").config)
    task = replace(load_experiment("navigation"), task=Walking, defaults=shipped)
    options = {
        "halts": True,
        "settings": {"duration_s": 3, "lidar.rate_hz": 3, "joints.model": "nao"},
    }
    many = make_env(task, 200, **options)
    few = SyncVectorEnv([partial(make_env, task, **options)] * 8)
    random, some = np.random.default_rng(0), list(range(24, 200, 25))
    assert_same(many.reset(seed=0)[0][some], few.reset(seed=some)[0])
    for _ in range(100):
        actions = random.uniform(-0.5, 1, (200, 3)) * [1, 1, 0.54]
        ours, theirs = many.step(actions)[:4], few.step(actions[some])[:4]
        assert_same([each[some] for each in ours], theirs)


def test_reflex_holds_the_same_agents_as_in_single_environments():
    settings = {"arena.walls": True, "duration_s": 20}
    ours = make_env("phonotaxis", AGENTS, settings=settings)
    theirs = SyncVectorEnv([partial(make_env, "phonotaxis", settings=settings)] * AGENTS)
    results = steps_of(ours, 1)
    assert isinstance(ours, FusedVectorEnv)
    assert any(each[-1]["reflex"].any() for each in results)
    assert_same(results, steps_of(theirs, 1))


def test_gymnasiums_statistics_are_the_tasks_fitness():
    env = RecordEpisodeStatistics(make_env("phonotaxis", 70, settings={"duration_s": 1}))
    info = steps_of(env, 2)[-1][-1]
    assert info["episode"]["r"] == pytest.approx(info["fitness"])
    assert set(info["episode"]["l"]) == {env.unwrapped.config.ticks}


def test_seeds_may_be_listed():
    env = make_env("intermittency", 3)
    listed = env.reset(seed=[9, None, 8])[0]
    assert listed[[2, 0]].tolist() == env.reset(seed=8)[0][:2].tolist()


def test_misuse_is_refused():
    env = make_env("intermittency", 3, autoreset_mode="Disabled", settings={"duration_s": 0.01})
    with pytest.raises(ResetNeeded):
        env.step(np.zeros((3, 2)))
    for seed, message in (-1, "a seed should be"), (1.5, "a seed should be"), ([1], "1 seeds"):
        with pytest.raises(UserError, match=message):
            env.reset(seed=seed)
    with pytest.raises(UserError, match="no option 'level'"):
        env.reset(options={"level": 2})
    env.reset(seed=0)
    with pytest.raises(UserError, match=r"shape \(3, 2\), not \(2,\)"):
        env.step([1, 1])
    assert env.step(np.zeros((3, 2)))[3].all()
    with pytest.raises(ResetNeeded):
        env.step(np.zeros((3, 2)))
