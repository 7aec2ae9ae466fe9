"""The catcher in closed loop: episodes against batches, evolution, and the shipped brains."""

import pytest

from bbd_controller.runtime.configure import configure
from tests.support.trials import run_batch, run_episode, scores


def evaluate(*assignments, config=None):
    return scores(configure("catcher", config, assignments), 1000)


@pytest.mark.parametrize("name", ["catcher", "catcher_self"])
def test_episode_through_the_gate_equals_the_batch_exactly(name):
    setup = configure("catcher", name)
    drops = run_episode(setup, 5, 3 * setup.config.ticks_per_drop).task.outcome()["drops"]
    landings = run_batch(setup, [5, 6]).landings
    assert [drop["gap_m"] for drop in drops] == [landing.gap_m[0] for landing in landings[:3]]


@pytest.mark.parametrize("told", ["circles", "diamonds"])
def test_shipped_brain_follows_the_instruction_and_needs_its_inputs(told):
    assert evaluate(f"task.instruction={told}")["success_rate"] > 0.85
    assert evaluate(f"task.instruction={told}", "tuning.input_scale=0")["success_rate"] < 0.6


def test_self_instructing_brain_sometimes_catches_and_sometimes_avoids_the_same_circle():
    same = "task.shape=circle", "task.size_m=0.3", "task.offset_m=0.2"
    assert 0.1 < evaluate(*same, config="catcher_self")["circles_caught_rate"] < 0.9
