"""The dilemma against its closed form, and the toad."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from bbd_controller.experiments.intermittency.live import ToadWorld

from bbd_controller.brains import make_brain
from bbd_controller.brains.intermittent.brain import checked_parameters
from bbd_controller.core.brain_file import BrainFile, load_brain
from bbd_controller.core.config import flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import LIGHTS_TOPIC, STILL, Twist
from bbd_controller.experiments.intermittency import controllers, dilemma, switching, task
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import answer
from bbd_controller.safety.gate import Gate


def toad(*assignments, robot="sim"):
    return configure("intermittency", None, assignments, robot)


def evaluate(*assignments, robot="sim"):
    setup = toad(*assignments, robot=robot)
    return setup.experiment.evaluate(setup.config, setup.load(0)[0], fresh_seeds(3, 256), 1)


def test_optimum_and_deploying_share_are_within_a_hundredth_of_the_closed_form():
    tau_s, epsilon_s = np.array([1, 1, 0.25, 3]), np.array([1, 0.25, 1, 0.4])
    solution = dilemma.solve(tau_s, epsilon_s, 10, 0.01)
    for values in solution.fitness, solution.deploys:
        expected = 1 / (1 + np.sqrt(tau_s / epsilon_s))
        assert values[250:750].mean(axis=0) == pytest.approx(expected, abs=0.01)


def test_no_sequence_of_choices_beats_dynamic_programming():
    solution = dilemma.solve(np.array([1.0]), np.array([0.6]), 2.4, 0.2)
    fitness = earned = 0
    for gamma in np.transpose(list(itertools.product((0, 1), repeat=12))):
        earned = earned + gamma * fitness
        fitness = fitness + 0.2 * ((1 - gamma) * (1 - fitness) - gamma * fitness / 0.6)
    assert (solution.fitness * solution.deploys).sum() == pytest.approx(earned.max(), rel=1e-3)


def test_metastable_share_is_the_integral_of_the_time_in_each_state():
    curve, phase = switching.measure(0.3, 0, 0, 0.02, 0), np.linspace(0, 2 * np.pi, 4000)[:, None]
    slowness = 1 / (1 - curve.a_radps * np.sin(phase) - 0.6 * np.sin(2 * phase))
    expected = (slowness * (np.cos(phase - np.pi / 4) > 0)).sum(axis=0) / slowness.sum(axis=0)
    assert curve.share == pytest.approx(expected, abs=0.01)


def test_switch_that_deploys_for_a_share_f_finds_the_optimum_of_any_world():
    neurons = controllers.decode(np.full((3, 5), 0.5))
    tau_s, epsilon_s = np.tile([0.5, 1, 4], (2, 1)), np.ones((2, 3))
    fitness, share, performance = controllers.run(neurons, tau_s, epsilon_s, 20, 0.01, 0, True)[
        :, 1
    ]
    best = 1 / (1 + np.sqrt(tau_s[0]))
    assert np.array([fitness, share, performance**0.5]) == pytest.approx(
        np.tile(best, (3, 1)), abs=0.01
    )


@pytest.mark.parametrize("bout_scale", [0.5, 1, 2, 4])
def test_toad_does_better_than_with_complete_adjustment_at_any_bout(bout_scale):
    rival = evaluate("tuning.strategy=complete", f"tuning.bout_scale={bout_scale}")
    assert evaluate()["performance"] > 1.1 * rival["performance"]


def test_toad_deploys_less_as_the_prey_speeds_up():
    shares = [evaluate(f"prey.speed_mps={mps}")["deploying_share"] for mps in (0.1, 0.5, 1.2)]
    assert np.diff(shares).max() < -0.03


def test_toad_sees_nothing_while_it_goes_and_waits_in_the_dark():
    setup = toad()
    world, brain = ToadWorld(setup.config, 0), setup.load(0)[1].brain
    for command, sees in (Twist(0, 1), True), (Twist(0.1, 0), False), (STILL, True):
        world.advance(command, False)
        assert world.sense()[LIGHTS_TOPIC].any() == sees
    before = brain.snapshot()
    assert not any(brain.step({"lights": np.zeros(4)})["motors"].any() for _ in range(50))
    assert brain.snapshot() == before


def test_prey_that_is_dragged_to_the_toad_is_caught():
    world = ToadWorld(toad().config, 0)
    world.move("prey", 0.05, 0, 0)
    assert world.handles()[0][:3] == ("prey", pytest.approx(0.05), 0)
    world.advance(STILL, False)
    assert world.outcome()["catches"] == len(world.outcome()["caught"]) == 1


@pytest.mark.parametrize("robot", ["sim", "sim:arduino"])
def test_live_run_ends_where_its_trial_in_a_population_does(robot):
    setup = toad("duration_s=40", robot=robot)
    config, (file, runner) = setup.config, setup.load(4)
    world, gate = ToadWorld(config, 4), Gate(config, config.period_ns, armed=True)
    for tick in range(config.ticks):
        world.advance(answer(runner, gate, world.sense(), tick * config.period_ns)[1], False)
    trials = task.run_trials(config, checked_parameters(file), np.array([4, 5], np.uint64), 1)
    for field in "body.x_m", "prey.y_m", "score.aim_sum":
        assert trials[field][0] == world.state[field][0] != 0


@pytest.mark.parametrize("damage", [{"bout_s": np.array(0)}, {"memory_s": np.ones(2)}])
def test_damaged_brain_is_refused(damage):
    file, _ = toad().load(0)
    with pytest.raises(UserError, match=f"damaged: {next(iter(damage))}"):
        make_brain(BrainFile(file.header, {**file.arrays, **damage}), 0.05)


def test_shipped_brain_was_evolved_under_its_config():
    settings = flatten(toad().config, defaults=False)
    origin = load_brain(Path(settings.pop("brain"))).header.origin
    assert (origin["config"], origin["command"]) == (settings, "bbd evolve intermittency --seed 0")
