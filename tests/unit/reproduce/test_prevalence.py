"""The rule for an effect that a paper shows in one agent."""

import numpy as np
import pytest

from bbd_controller.reproduce import prevalence


@pytest.mark.parametrize(
    ("showing", "agents", "recurs"),
    [(2, 10, True), (1, 10, False), (4, 40, True), (3, 40, False), (1, 1, False), (0, 0, False)],
)
def test_effect_must_recur_in_two_agents_and_a_tenth(showing, agents, recurs):
    assert prevalence.recurs(np.arange(agents) < showing) is recurs


@pytest.mark.parametrize(
    ("showing", "in_control", "fails"),
    [(10, 1, True), (3, 0, False), (10, 9, False), (1, 10, False)],
)
def test_control_fails_only_if_it_makes_the_effect_significantly_rarer(showing, in_control, fails):
    control = prevalence.rarer("cut", np.arange(20) < showing, np.arange(20) < in_control)
    assert control.fails == fails
    assert control.text.startswith(f"cut: {in_control} of 20, p = ")
