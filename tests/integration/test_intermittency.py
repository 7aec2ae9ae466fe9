"""The toad in closed loop."""

import numpy as np
import pytest

from bbd_controller.core.signals import LIGHTS_TOPIC, STILL, Twist
from bbd_controller.runtime.configure import configure
from tests.support.trials import run_batch, run_episode, scores


def toad(*assignments, robot="sim"):
    return configure("intermittency", None, assignments, robot)


def evaluate(*assignments):
    return scores(toad(*assignments), 256, seed=3)


@pytest.mark.parametrize("bout_scale", [0.5, 1, 2, 4])
def test_toad_does_better_than_with_complete_adjustment_at_any_bout(bout_scale):
    complete = evaluate("tuning.strategy=complete", f"tuning.bout_scale={bout_scale}")
    assert evaluate()["performance"] > 1.1 * complete["performance"]


def test_toad_deploys_less_as_the_prey_speeds_up():
    shares = [evaluate(f"prey.speed_mps={mps}")["deploying_share"] for mps in (0.1, 0.5, 1.2)]
    assert np.diff(shares).max() < -0.03


def test_toad_sees_nothing_while_it_drives_and_waits_in_the_dark():
    setup = toad()
    task, brain = setup.make_task(0), setup.load(0)[1].brain
    for command, sees in (Twist(0, 1), True), (Twist(0.1, 0), False), (STILL, True):
        task.advance(command, False)
        assert task.sense()[LIGHTS_TOPIC].any() == sees
    before = brain.snapshot()
    assert not any(brain.step({"lights": np.zeros(4)})["motors"].any() for _ in range(50))
    assert brain.snapshot() == before


def test_fitness_is_the_performance_for_the_toad_and_negative_for_a_robot_that_reverses():
    result = evaluate()
    assert result["fitness"] == pytest.approx(result["performance"])
    setup = toad("prey.speed_mps=0")
    task = setup.make_task(0)
    task.move("prey", 1, 0, 0)
    for _ in range(10):
        task.advance(Twist(-setup.config.body.top_speed_mps / 2, 0), False)
    assert task.score().metrics["performance"] == pytest.approx(1)
    assert task.score().fitness == pytest.approx(-0.5)


def test_prey_that_is_dragged_to_the_toad_is_caught():
    task = toad().make_task(0)
    task.move("prey", 0.05, 0, 0)
    assert task.handles()[0][:3] == ("prey", pytest.approx(0.05), 0)
    task.advance(STILL, False)
    assert task.outcome()["catches"] == len(task.outcome()["caught"]) == 1


@pytest.mark.parametrize("robot", ["sim", "sim:arduino"])
def test_episode_ends_exactly_where_its_trial_in_a_batch_does(robot):
    setup = toad("duration_s=40", robot=robot)
    batch, episode = run_batch(setup, [4, 5]).state, run_episode(setup, 4).task.state
    for field in "body.x_m", "prey.y_m", "score.aim_sum":
        assert batch[field][0] == episode[field][0] != 0
