"""Gymnasium environments as tasks."""

import threading
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence

import bbd_controller as bbd
from bbd_controller import equations as eq
from bbd_controller.brains import make_brain
from bbd_controller.brains.own import Parameter
from bbd_controller.core.brain_file import load_brain, save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.naming import make_setup
from tests.support.own import invoke

SEEDS = np.arange(40, dtype=np.uint64)
SMALL = {"evolution.generations": 3, "evolution.population": 8, "evolution.trials": 2}


class Echo(gymnasium.Env):
    """It ends after one step, with a reward that is the action's first number."""

    def __init__(self, actions=None, observations=None):
        self.action_space = Box(2, 6, (1, 2)) if actions is None else actions
        self.observation_space = Box(0, 1) if observations is None else observations

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        reward = np.ravel(action)[0]
        return self.observation_space.sample(), reward, True, False, {"is_success": reward > 5}


class Linear:
    inputs, outputs = ("observation",), ("action",)
    weights = Parameter(np.zeros(4), -1, 1)

    def step(self, inputs):
        return [0, self.weights @ inputs["observation"]]


class CompiledLinear:
    inputs, outputs = ("observation",), ("action",)
    weights = Parameter([0, 0, 1, 0.5], -1, 1)
    scale = Parameter(1.0, -1, 1)

    @eq.equation
    def step(self):
        self.action[1] = 0
        for n in range(4):
            self.action[1] += eq.sqrt(self.scale) * self.weights[n] * self.observation[n]


def constant(*values):
    class Constant:
        inputs, outputs = ("observation",), ("action",)

        def step(self, inputs):
            return list(values)

    return Constant


def scores(task, brain, seeds=SEEDS, workers=1):
    setup = make_setup(task, brain)
    return evaluate(setup, setup.load(0)[0], seeds, workers)


def evolved(task, brain, settings=SMALL, workers=1):
    evolution = Evolution(make_setup(task, brain, settings=settings, makes_brain=True), workers)
    *_, last = evolution.generations(0)
    evolution.close()
    return evolution.brain(last.champion, {})


@pytest.mark.parametrize("family", ["ctrnn", "kuramoto"])
def test_family_learns_cartpole_from_the_command_line(family):
    options = "CartPole-v1", "--workers=1", "--brain"
    invoke("evolve", *options, family, "--set=evolution.generations=20", "--out=mine")
    untrained = Evolution(make_setup("CartPole-v1", family, makes_brain=True))
    middle = untrained.brain(np.full(untrained.genome.genes, 0.5), {})
    assert scores("CartPole-v1", middle)["fitness"] < 50
    assert invoke("evaluate", *options, "mine/brain.npz", "--trials=40")["fitness"] > 400
    assert load_brain(Path("mine/brain.npz")).header.family == family


def test_users_class_learns_cartpole():
    settings = {"evolution.generations": 4, "evolution.population": 8, "duration_s": 10}
    settings |= {"evolution.trials": 2, "evolution.validation_trials": 4}
    brain = evolved("CartPole-v1", Linear, settings)
    assert scores("CartPole-v1", Linear, SEEDS[:4])["fitness"] < 12
    assert scores("CartPole-v1", brain, SEEDS[:4])["fitness"] > 100


def test_users_compiled_class_scores_as_in_a_run_and_its_nan_is_named():
    score = partial(bbd.evaluate, "CartPole-v1", CompiledLinear, trials=1, workers=1)
    run = bbd.run("CartPole-v1", CompiledLinear, seed=0, ros=False)
    assert score().fitness == run.outcome["total_reward"] > 100
    with pytest.raises(UserError, match="NaN in action"):
        score(settings={"tuning.scale": -1})


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1"])
def test_scores_are_those_of_a_plain_gymnasium_loop_and_of_a_run(name):
    file, env, totals = evolved(name, "ctrnn"), gymnasium.make(name), []
    for seed in SEEDS.tolist():
        (brain := make_brain(file, 0.1)).reset(seed)
        (observation, _), total, ends = env.reset(seed=seed), 0.0, ()
        while not any(ends):
            outputs = brain.step({"observation": observation})["action"]
            action = outputs.argmax() if name == "CartPole-v1" else 2 * outputs
            observation, reward, *ends, _ = env.step(action)
            total += float(reward)
        totals.append(total)
    result = scores(name, file)
    assert len(set(totals)) > 3
    assert result["fitness"] == np.mean(totals)
    assert ("success_rate" in result) == (name == "CartPole-v1")  # Pendulum has no threshold.
    save_brain(Path("brain.npz"), file)
    run = invoke("run", name, "--brain", "brain.npz", "--no-ros", "--seed", 5, "--out", "run")
    assert run["total_reward"] == totals[5]
    assert invoke("replay", "run")["identical"]


def test_brain_takes_no_time_limit_from_the_environment_that_it_evolved_in():
    brief = gymnasium.make("Pendulum-v1", max_episode_steps=5)
    brain = bbd.evolve(brief, settings=SMALL, workers=1, progress=False)
    assert bbd.evaluate(brief, brain, trials=2, workers=1).steps_per_trial == 5
    assert bbd.evaluate("Pendulum-v1", brain, trials=2, workers=1).steps_per_trial == 200


def test_our_own_environment_gives_the_fitness_of_its_task():
    class Circling:
        inputs, outputs = (), ("action",)

        def step(self, inputs):
            return [0.5, 1]

    class OnWheels(Circling):
        outputs = ("motors",)

    settings = {"duration_s": 2}
    direct = bbd.evaluate("navigation", OnWheels, settings=settings, trials=3, workers=1)
    wrapped = bbd.evaluate(
        bbd.make_env("navigation", settings=settings), Circling, trials=3, workers=1
    )
    assert wrapped.fitness == pytest.approx(direct.fitness)
    assert direct.fitness != 0


def test_every_way_to_name_an_environment_gives_one_brain_on_any_number_of_workers():
    entry_point = gymnasium.spec("Pendulum-v1").entry_point
    gymnasium.register("MyPendulum-v0", entry_point, max_episode_steps=200)
    ways = [
        ("Pendulum-v1", 1),
        (gymnasium.make("Pendulum-v1"), 1),
        (lambda: gymnasium.make("Pendulum-v1"), 1),
        ("MyPendulum-v0", 2),  # The workers have not registered it.
    ]
    settings = SMALL | {"evolution.generations": 2, "evolution.trials": 5}
    weights = [evolved(task, "ctrnn", settings, n).arrays["weight"].tobytes() for task, n in ways]
    del gymnasium.registry["MyPendulum-v0"]
    assert len(set(weights)) == 1


@pytest.mark.parametrize(
    ("space", "outputs", "action"),
    [
        (Box(2, 6, (1, 2)), (0.5, 0), 5),
        (Box(2, 6, (1, 2)), (-3, 0), 2),
        (Box(-np.inf, np.inf), (-3,), -3),
        (Box(0, np.inf), (-3,), 0),
        (Box(0, 10, dtype=int), (0.35,), 7),
        (Discrete(3, start=5), (0.1, 0.3, 0.2), 6),
    ],
)
def test_outputs_become_actions(space, outputs, action):
    result = scores(Echo(space), constant(*outputs), SEEDS[:1])
    assert (result["fitness"], result["success_rate"]) == (action, action > 5)


def test_observations_are_flattened():
    space = Dict(cell=Discrete(5), picture=Box(0, 255, (2, 3), np.uint8))
    (channel,) = evolved(Echo(observations=space), "ctrnn").header.inputs
    assert channel.shape == (11,)


def locked():
    (env := Echo()).lock = threading.Lock()
    return env


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (Echo(MultiDiscrete([2, 2])), "Box or Discrete actions, not MultiDiscrete"),
        (Echo(MultiBinary(2)), "not MultiBinary"),
        (Echo(observations=Sequence(Discrete(2))), "of a fixed size, not Sequence"),
        ("CartPol-v1", "cannot make CartPol-v1.*Did you mean: `CartPole`"),
        ("no_such_module:Maze-v0", "No module named 'no_such_module'"),
        (lambda size: Echo(), "called with nothing.*'size'"),
        (lambda: 3, "one gymnasium.Env, not int"),
        (gymnasium.make_vec("CartPole-v1", 2), "one gymnasium.Env, not CartPoleVectorEnv"),
        (locked(), "cannot be copied.*give a function"),
    ],
)
def test_unsuitable_environment_is_refused(task, message):
    with pytest.raises(UserError, match=message):
        make_setup(task, "ctrnn", makes_brain=True)


def test_robots_settings_are_refused():
    with pytest.raises(UserError, match=r"limits\.linear_mps is for a robot"):
        make_setup("CartPole-v1", Linear, settings={"limits.linear_mps": 0.1})
    with pytest.raises(UserError, match="takes no --robot"):
        make_setup("CartPole-v1", Linear, "turtlebot3")
