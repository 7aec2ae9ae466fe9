"""The live predictive brain. test_replay.py also checks one against the replay contract."""

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.brains.predictive.equations import MEAN
from bbd_controller.brains.predictive.objective import SETTLING, buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from tests.support.predictive import random_hierarchy, random_network

EVERY_KIND = pytest.mark.parametrize("make", [random_network, random_hierarchy])
# It begins in the opening posture, so the brain does not wait.
SENSED = np.vstack([np.zeros(3), np.random.default_rng(0).normal(size=(59, 3))]).astype("f4")


def started(file, seed=0, **tuning):
    brain = make_brain(file, 0.02)
    brain.reset(seed)
    brain.tune(tuning)
    return brain


def run(brain, rows):
    return np.array([np.hstack([*brain.step({"sense": row}).values()]) for row in rows])


@pytest.mark.parametrize("window", [2, 10, 64])
def test_ticks_without_regression_are_one_run_of_the_network(window):
    model = TrainedNetwork(file := random_network())
    buffer, _ = buffer_of([model.scale.normalise(SENSED)])
    model.network.run(model.initial[1], buffer)
    expected = model.scale.denormalise(buffer[:, MEAN])[SETTLING:, 1:]
    found = run(started(file, intention="two", window=window), SENSED)[SETTLING - 1 : -1]
    assert found.tobytes() == expected.tobytes()


@EVERY_KIND
@pytest.mark.parametrize("tuning", [{"iterations": 4}, {"imagine": True, "intention": "random"}])
def test_restored_brain_goes_on_bit_for_bit(make, tuning):
    original, restored = (started(make(), seed, **tuning) for seed in (1, 2))
    run(original, SENSED[:33])
    restored.restore(original.snapshot())
    assert run(restored, SENSED[33:]).tobytes() == run(original, SENSED[33:]).tobytes()
    assert restored.probes()["prediction"].tobytes() == original.probes()["prediction"].tobytes()


@pytest.mark.parametrize("stride", [1, 4, 32])
def test_upper_level_moves_the_lower_gates_only_by_the_top_down_path(stride):
    file = random_hierarchy(stride=stride)
    other = BrainFile(file.header, {**file.arrays, "upper_mean": -file.arrays["upper_mean"]})
    for top_down in (0, 0.9):
        first, second = (
            run(started(own, iterations=5, top_down=top_down), SENSED)[:, :3]
            for own in (file, other)
        )
        assert (first == second).all() == (top_down == 0)


def test_guided_hierarchy_is_restored_bit_for_bit():
    tuning = {"iterations": 4, "top_down": 0.9, "variance_gain": 0.1}
    original, restored = (started(random_hierarchy(), seed, **tuning) for seed in (1, 2))
    run(original, SENSED[:33])
    restored.restore(original.snapshot())
    assert run(restored, SENSED[33:]).tobytes() == run(original, SENSED[33:]).tobytes()


@pytest.mark.parametrize(
    ("make", "tuning"),
    [(random_network, {"top_down": 0.5}), (random_hierarchy, {"regressed": "all"})],
)
def test_tuning_of_the_other_kind_is_refused(make, tuning):
    with pytest.raises(UserError, match=next(iter(tuning))):
        started(make(), **tuning)


def test_it_waits_for_the_arm_to_be_brought_to_the_opening_posture():
    brain = started(random_network())
    assert not run(brain, np.ones((20, 3))).any()
    assert run(brain, SENSED[:10])[-1].all()


@EVERY_KIND
def test_closed_loop_prediction_varies_and_ignores_the_inputs(make):
    predictions = np.zeros((2, 20, 3))
    for own, rows in zip(predictions, (SENSED, -SENSED), strict=True):
        brain = started(make(), imagine=True)
        for tick in range(20):
            brain.step({"sense": rows[tick]})
            own[tick] = brain.probes()["prediction"]
    assert (predictions[0] == predictions[1]).all()
    assert predictions[0].std(axis=0).min() > 0.01


def test_arm_keeps_still_while_it_imagines():
    assert (run(started(random_network(), imagine=True), SENSED[5:]) == SENSED[5, 1:]).all()
    brain = started(random_network())
    last = run(brain, SENSED)[-1]
    brain.tune({"imagine": True})
    assert (run(brain, SENSED) == last).all()


def test_targets_stay_near_the_trained_range_for_any_input():
    targets = run(started(random_network(), iterations=5, rate=10), SENSED * 1e30)
    assert 0 < np.abs(targets).max() <= 2  # The scale's unit.


def test_unknown_intention_is_refused_and_changes_nothing():
    brain = started(random_network(), intention="one")
    with pytest.raises(UserError, match="nearest valid one is 'two'"):
        brain.tune({"intention": "twoo", "window": 3})
    assert (brain.tuning["intention"], brain.tuning["window"]) == ("one", 10)


def test_a_tick_rate_other_than_the_trained_one_is_refused():
    with pytest.raises(UserError, match="trained at rate_hz=50, not 10"):
        make_brain(random_network(), 0.1)


@EVERY_KIND
def test_file_with_any_array_missing_or_cut_short_is_refused(make):
    file = make()
    for name, array in file.arrays.items():
        others = {key: value for key, value in file.arrays.items() if key != name}
        for arrays in (others, {**others, name: array[..., :-1]}):
            with pytest.raises(UserError, match="damaged"):
                make_brain(BrainFile(file.header, arrays), 0.02)
