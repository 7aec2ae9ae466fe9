"""`bbd reproduce primitives`, with one network of each kind."""

import numpy as np

from bbd_controller.brains.predictive.network import Network
from bbd_controller.experiments.primitives import attractors, recombination, timescales
from tests.support.protocols import reproduce

GENERATION = "each kind of attractor", "holds fixed points"
REGRESSION = "recognises noisy"
LEVELS = (
    *("RNNPB generates", "selects the lower one's", "upper network alone"),
    *("selects the sequence", "bifurcation parameter"),
)


def test_claims_hold():
    claims = reproduce("primitives")
    assert all(claim["control"] for claim in claims[1:])
    for words in (*GENERATION, REGRESSION, *LEVELS):
        assert claims.verdict(words) == "reproduced", words


def test_broken_regression_and_networks_that_do_not_learn_are_reported(monkeypatch):
    monkeypatch.setattr(Network, "regress", lambda own, state, buffer, *_: own.run(state, buffer))
    monkeypatch.setattr(recombination, "trained", lambda objective, *_: objective.start)
    monkeypatch.setattr(attractors, "trained", lambda objective, *_: objective.start)
    claims = reproduce("primitives")
    assert claims.verdict("holds fixed points") == "reproduced"
    assert {claims.verdict(words) for words in ("each kind of attractor", REGRESSION, *LEVELS)} == {
        "differs"
    }


def test_multiple_timescales_must_beat_every_equal_one():
    def holds(*new):
        rows = [[0, 1, error, right, 0, 1, 0] for error, right in new]
        runs = {str(n): row + np.arange(5)[:, None] / 1000 for n, row in enumerate(rows)}
        return timescales.judge(runs)[-1].holds

    assert holds((0.1, 0.9), (0.4, 0.1), (0.3, 0.4))
    assert not holds((0.1, 0.9), (0.4, 0.1), (0.1, 0.4))
    assert not holds((0.1, 0.9), (0.4, 0.1), (0.3, 0.9))
