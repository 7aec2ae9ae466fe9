"""The instruments of phonotaxis under perturbation."""

import numpy as np
import pytest

from bbd_controller.brains.oscillator.brain import checked_parameters
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.phonotaxis import task
from bbd_controller.experiments.phonotaxis.perturbed import coding, delay, structure
from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort, judge
from tests.support.helpers import phonotaxis


@pytest.fixture(scope="module")
def cohort():
    setup = phonotaxis(config="phonotaxis_thesis")
    return Cohort(setup.config, checked_parameters(setup.load(0)[0]), fresh_seeds(1, 16), 1)


def test_following_a_trial_does_not_change_it(cohort):
    whole = task.run_trials(cohort.config, cohort.parameters, cohort.seeds, 1)
    assert cohort.trace({}).place_m[-1, 0].real.tolist() == whole["body.x_m"].tolist()


def test_shipped_agent_goes_straight_loops_at_a_lower_frequency_and_is_lost_when_cut(cohort):
    plain, low = cohort.trace({}), cohort.trace({"tuning.sensor_frequency_scale": 0.96})
    assert plain.goes_straight_there.all()
    assert low.loops_there.all()
    assert not plain.loops_there.any()
    assert structure.heeds_goal(plain).all()
    assert not structure.heeds_goal(cohort.trace({"tuning.lesion": 4})).any()


def test_period_of_fitness_in_the_delay_is_found_under_a_trend():
    delays_s = np.arange(4, 101.0)[:, None]
    curves = np.maximum(np.cos(2 * np.pi * delays_s / [13, 28]), 0) - delays_s / 50
    assert delay.period_s(curves) == pytest.approx([13, 28], rel=0.05)


def test_phase_explains_what_depends_on_it_and_not_what_each_trial_draws_for_itself():
    random = np.random.default_rng(0)
    phase, mask = random.uniform(-1, 1, (200, 16)), np.ones((200, 16), bool)
    assert coding.explained(phase, phase**2, mask) > 0.95
    own_phase, own_value = random.normal(size=(2, 1, 16)) + 0.01 * phase
    assert coding.explained(own_phase, own_value, mask) < 0.1


@pytest.mark.parametrize(
    ("holding", "agents", "verdict"),
    [(14, 20, "reproduced"), (13, 20, "differs"), (0, 0, "differs")],
)
def test_verdict_needs_seven_agents_in_ten(holding, agents, verdict):
    assert judge("It does", "so", np.arange(agents) < holding).verdict == verdict
