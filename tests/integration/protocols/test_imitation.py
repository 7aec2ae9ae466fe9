"""`bbd reproduce imitation`, with one network of each prior."""

import numpy as np
import pytest

from bbd_controller.experiments.imitation import chaos, verdicts
from bbd_controller.experiments.imitation.interaction import Interaction
from tests.support.protocols import reproduce

IMAGERY = "peaks at the choices", "runs from one", "is regenerated", "the same at all", "foretells"


@pytest.mark.parametrize(
    ("settings", "verdict"), [([], "reproduced"), (["tuning.rate=0"], "differs")]
)
def test_claims_hold_but_for_regression_that_cannot_move(settings, verdict):
    claims = reproduce("imitation", *settings, samples=lambda full, quick: 1)
    for words in (*IMAGERY, "Narrow network follows"):
        assert claims.verdict(words) == "reproduced", words
    assert claims.verdict("uneven pace") == verdict
    assert all(claim["control"] for claim in claims)


def test_verdicts_follow_the_shares_of_moves():
    def found(*shares):
        runs = np.array(shares) - np.arange(5)[:, None] / 1000
        names = "narrow", "wide", "told", "regressing"
        met = {name: Interaction(own, 0, 0) for name, own in zip(names, runs.T, strict=True)}
        return [claim.holds for claim in verdicts.judge_following(met, 100)]

    assert found(0.97, 0.6, 0.99, 0.92) == [True] * 3
    assert found(0.94, 0.94, 0.99, 0.89) == [False] * 3
    assert found(0.97, 0.6, 0.6, 0.92) == [True, False, True]  # The Wide network learnt badly.


def test_transient_chaos_needs_chaos_that_ends_and_that_needs_the_slow_units():
    transient, lasting = [0.01, 0, 40, 900], [0.01, 0.01, 940, 0]
    torus, cycle = [0, 0, 40, 900], [0, 0, 3, 937]

    def holds(intact, held):
        return chaos.judge(np.array([intact] * 6), np.array([held] * 6), "").holds

    assert holds(transient, cycle)
    assert not any(holds(own, cycle) for own in (lasting, torus, cycle))
    assert not holds(transient, transient)
