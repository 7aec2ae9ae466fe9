"""Tasks as single Gymnasium environments."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from bbd_controller.core.brain import split_channels
from bbd_controller.core.errors import UserError
from bbd_controller.environments.make import make_env
from bbd_controller.experiments import EXPERIMENTS, STUDIES
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.naming import make_setup
from tests.support.own import EXAMPLES

PHOTOTAXIS, WARMTH = f"{EXAMPLES}/phototaxis.py:PHOTOTAXIS", f"{EXAMPLES}/warmth.py:WARMTH"
TMAZE = f"{EXAMPLES}/tmaze.py:TMaze"
TASKS = [*(name for name in EXPERIMENTS if name not in STUDIES), PHOTOTAXIS, WARMTH, TMAZE]
BOXED = {"task.box_m": 0.4, "duration_s": 40}


def short(task):
    return task.rpartition(":")[2] if isinstance(task, str) else ""


@pytest.mark.parametrize("task", TASKS, ids=short)
def test_gymnasium_accepts_every_task(task):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*symmetric and normalized")  # Joints take radians.
        check_env(make_env(task, render_mode="rgb_array"))


@pytest.mark.parametrize("name", STUDIES)
def test_study_is_refused(name):
    with pytest.raises(UserError, match="has no brain to run"):
        make_env(name)


@pytest.mark.parametrize(
    ("task", "settings", "halts"),
    [
        ("phonotaxis", {"duration_s": 40}, True),
        ("phonotaxis", BOXED, True),
        ("navigation", {}, None),
        ("catcher", {"duration_s": 20}, None),
        ("preference", {"duration_s": 20}, None),
        ("intermittency", {"duration_s": 5}, None),
        ("bimanual", {}, None),
        (PHOTOTAXIS, {"duration_s": 5}, True),
    ],
    ids=short,
)
def test_brain_that_drives_an_environment_has_the_trial_of_evaluate(task, settings, halts):
    setup, seed = make_setup(task, settings=settings), 3
    file, runner = setup.load(seed)
    env, brain = make_env(task, settings=settings, halts=halts), runner.brain
    (observation, info), total, ended, held = env.reset(seed=seed), 0.0, False, 0
    while not ended:
        action = env.action_space.sample()  # A reflex ignores it.
        if not info.get("reflex"):
            outputs = brain.step(split_channels(observation, env.inputs))
            action = np.concatenate([outputs[each.name] for each in env.outputs], axis=None)
        observation, reward, *ends, info = env.step(action)
        total, ended, held = total + reward, any(ends), held + info.get("reflex", 0)
    scores = evaluate(setup, file, np.array([seed], np.uint64))
    assert info["fitness"] == scores["fitness"] != 0
    assert info["success"] == scores["success_rate"]
    assert total == pytest.approx(scores["fitness"])
    assert (held > 0) == (settings is BOXED)


@pytest.mark.parametrize("task", ["phonotaxis", PHOTOTAXIS], ids=short)
def test_halt_terminates_and_the_time_limit_truncates(task):
    env = make_env(task, settings={"duration_s": 1}, halts=True)
    env.reset(seed=0)
    ends = [env.step([1, 1, 0])[2:4] for _ in range(env.config.ticks)]
    assert ends == [(False, False)] * (env.config.ticks - 1) + [(False, True)]
    with pytest.raises(ResetNeeded):
        env.step([1, 1, 0])
    env.reset(seed=0)
    assert env.step([0, 0, 1])[2:4] == (True, False)


@pytest.mark.parametrize("task", ["intermittency", PHOTOTAXIS], ids=short)
def test_actions_are_within_the_gates_limits(task):
    env = make_env(task, settings={"limits.linear_mps": 0.05, "limits.linear_mps2": 0.1})
    env.reset(seed=0)
    speeds_mps = []
    for _ in range(round(env.config.rate_hz)):
        env.step([1e6, 1e6])
        speeds_mps.append(env.task.body.odometry.twist.linear_mps)
    assert speeds_mps[0] == pytest.approx(0.1 * env.config.dt_s)
    assert max(speeds_mps) == pytest.approx(0.05)


def test_episodes_differ_and_all_follow_from_the_first_seed():
    def starts(seed):
        env = make_env("intermittency")
        return [env.reset(seed=seed)[0].tobytes(), *(env.reset()[0].tobytes() for _ in range(3))]

    assert starts(1) == starts(1)
    assert len({*starts(1), *starts(2), *starts(None), *starts(None)}) == 16


def test_shipped_task_is_registered_and_drawn():
    name, settings = "bbd_controller.environments:bbd/intermittency-v0", {"duration_s": 9}
    env = gymnasium.make(name, settings=settings, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    for _ in range(10):
        env.step(np.float32([1, 1]))
    assert before.shape == (360, 480, 3)
    assert (env.render() != before).any()
    assert gymnasium.make_vec(name, 3, settings=settings).reset(seed=0)[0].shape == (3, 4)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([1, np.nan], r"has nan at \[1\]"),
        ([1, 1, 1], r"shape \(2,\), not \(3,\): motors"),
        ({"motors": [1, 1]}, "array of numbers"),
        ([1, [1]], "array of numbers"),
    ],
)
def test_bad_action_is_refused_and_the_episode_goes_on(action, message):
    env, other = make_env("intermittency"), make_env("intermittency")
    env.reset(seed=0), other.reset(seed=0)
    with pytest.raises(UserError, match=message):
        env.step(action)
    assert env.step([1, 0])[0].tolist() == other.step([1, 0])[0].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "num_envs should be"),
        ({"num_envs": 2.5}, "num_envs should be"),
        ({"num_envs": 10**9}, "from 1 to 65536"),
        ({"num_envs": 2, "autoreset_mode": "same"}, "'SameStep'"),
        ({"autoreset_mode": "SameStep"}, "give num_envs"),
        ({"render_mode": "human"}, "'rgb_array'"),
        ({"halts": True}, "catcher lacks"),
        ({"settings": {"tuning.lesion": 1}}, "tuning.lesion is for a brain"),
        ({"settings": {"duration": 1}}, "'duration_s'"),
    ],
)
def test_bad_option_is_named(options, message):
    with pytest.raises(UserError, match=message):
        make_env("catcher", **options)
