"""The shipped brain, the gate and the listener, in the echoing rooms of pyroomacoustics."""

import pytest

from bbd_controller.core.config import validate
from benchmarks.hearing import ARRIVED, Scene, trial


@pytest.mark.parametrize(("rt60_s", "seed"), [(0.2, 100), (0.2, 101), (0.5, 102), (0.5, 103)])
def test_the_shipped_brain_arrives_by_ear(rt60_s, seed):
    assert trial(validate({"acoustics.rt60_s": rt60_s}, Scene), seed).ending == ARRIVED


def test_a_beacon_that_cannot_be_heard_latches_the_gate():
    result = trial(validate({"acoustics.motor_db": 100}, Scene), 100)
    assert result.ending == "beacon/range has fallen silent"
