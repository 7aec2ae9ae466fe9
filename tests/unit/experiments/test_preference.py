"""The preference agent's adapters, and the measure of its preferences."""

import numpy as np
import pytest

from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.preference import protocols, verdicts
from bbd_controller.experiments.preference.task import PairResult
from bbd_controller.runtime.configure import configure


def test_light_sensors_subtract_the_dark_level_and_reject_invalid_readings():
    adapter = LightSensors(dark_level=0.2)
    np.testing.assert_allclose(
        adapter.adapt(np.array([0.1, 0.2, 0.6, 1])), [0, 0, 0.5, 1], atol=1e-6
    )
    assert not adapter.is_valid(np.array([0, 0, np.nan, 0]))
    assert not adapter.is_valid(np.zeros(3))


def test_grey_camera_and_a_brain_for_other_sensors_are_refused():
    with pytest.raises(UserError, match="is grey"):
        Colours([0, 120]).adapt(np.zeros((4, 4), np.uint8))
    with pytest.raises(UserError, match=r"has lights.* but those on offer are colours"):
        configure("preference", None, ["sensing.kind=camera"]).load(0)


@pytest.mark.parametrize(
    ("to_b", "lasting"),
    [
        (np.arange(100) // 20 % 2, True),
        (np.zeros(100), False),
        (np.arange(100) // 3 % 2, False),
        (np.random.default_rng(0).integers(2, size=100), False),
    ],
    ids=["runs", "always A", "short runs", "coin"],
)
def test_only_runs_that_end_count_as_preferences(to_b, lasting):
    final_m = np.array([[to_b], [1 - to_b]]) * 2.0
    stats = protocols.choice_stats(
        configure("preference").config, PairResult(final_m, 1 - final_m / 2)
    )
    assert (stats.arrived, stats.in_chosen_bands, stats.in_other_bands) == (1, 1, 0)
    assert verdicts.has_preferences(stats) == lasting


def test_ending_at_neither_light_is_no_change():
    choices = np.array([[-1, 0, -1, 0, 1], [1, -1, -1, 0, -1], [-1] * 5, [0, 1, 0, -1, 1]])
    assert protocols.changes(choices).tolist() == [1, 1, 0, 3]


@pytest.mark.parametrize(
    ("middle", "alternates"),
    [((0.5, 0.5), True), ((0.5, 0), False), ((0, 1), False)],
    ids=["open", "lost", "committed to the other"],
)
def test_phase_is_open_only_if_placings_lead_to_both_lights(middle, alternates):
    shares = np.transpose([(0.5, 0.5), (1, 0), middle, (0.95, 0.05)])
    assert verdicts.alternates(shares[None]) == alternates
