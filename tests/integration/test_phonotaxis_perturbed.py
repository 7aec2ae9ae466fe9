"""The traces that the perturbation studies of phonotaxis measure."""

import pytest

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.phonotaxis.perturbed import structure
from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort
from tests.support.helpers import phonotaxis
from tests.support.trials import brain_batch, run_batch

SETUP = phonotaxis(config="phonotaxis_thesis")


@pytest.fixture(scope="module")
def cohort():
    return Cohort(SETUP.config, brain_batch(SETUP), fresh_seeds(1, 16))


def test_tracing_a_trial_does_not_change_it(cohort):
    untraced = run_batch(SETUP, cohort.seeds).state
    assert cohort.trace({}).position_m[-1, 0].real.tolist() == untraced["body.x_m"].tolist()


def test_shipped_agent_goes_straight_loops_at_a_lower_frequency_and_is_lost_when_cut(cohort):
    baseline, low = cohort.trace({}), cohort.trace({"tuning.sensor_frequency_scale": 0.96})
    assert baseline.arrives_straight.all()
    assert low.arrives_in_loops.all()
    assert not baseline.arrives_in_loops.any()
    assert structure.depends_on_goal(baseline).all()
    assert not structure.depends_on_goal(cohort.trace({"tuning.lesion": 4})).any()
