import math

import pytest

from bbd_controller.adapters.range_rate import RangeRate
from bbd_controller.core.signals import RANGE_TOPIC, STILL
from tests.support.helpers import phonotaxis


def drive(runner, ranges_m, armed=True):
    requests = []
    for range_m in ranges_m:
        runner.receive(RANGE_TOPIC, range_m, 0)
        requests.append(runner.tick(0, 0, armed))
    return [request.twist for request in requests]


def test_range_becomes_its_rate_and_an_impossible_jump_is_a_new_offset():
    adapter = RangeRate(max_jump_m=1.0, dt_s=0.02)
    rates = [adapter.adapt(range_m).item() for range_m in (4, 3.99, 3.99, -50, -49.99)]
    assert rates == pytest.approx([0, -0.5, 0, 0, 0.5], abs=1e-3)


def test_held_brain_does_not_step_and_forgets_where_the_robot_was():
    (_, held), (_, free) = phonotaxis().load(1), phonotaxis().load(1)
    assert drive(held, [4.0] * 10) == drive(free, [4.0] * 10)
    assert drive(held, [3.9, 3.7], armed=False) == [STILL] * 2
    assert drive(held, [3.5] * 10) == drive(free, [4.0] * 10)
    assert held.ticks == 20


def test_nan_between_ticks_is_reported_and_never_reaches_the_brain():
    _, runner = phonotaxis().load(0)
    assert runner.tick(0, 0, armed=True).input_ages_ns == {RANGE_TOPIC: None}
    for range_m in (math.nan, 4.0):
        runner.receive(RANGE_TOPIC, range_m, 5)
    first, second = runner.tick(7, 0, armed=True), runner.tick(9, 0, armed=True)
    assert (first.invalid_inputs, first.twist, first.ticks) == ((RANGE_TOPIC,), STILL, 0)
    assert (second.invalid_inputs, second.input_ages_ns) == ((), {RANGE_TOPIC: 4})
    assert all(map(math.isfinite, second.twist))
