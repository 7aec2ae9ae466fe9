"""The preference protocol. The shipped brain stands in for whole evolutions under the defaults."""

import pytest

from bbd_controller.experiments.preference import claims
from bbd_controller.runtime.configure import configure
from tests.support.protocols import reproduce
from tests.support.trials import brain_batch

OF_PLASTICITY = "Preferences last", "Committed phases", "hold together"


@pytest.fixture(autouse=True)
def _short_evolutions(monkeypatch):
    """The controls really evolve, for two generations."""
    setup, evolve = configure("preference"), claims.champion

    def champion(config, seed):
        is_default = (config.network, config.training) == (
            setup.config.network,
            setup.config.training,
        )
        return brain_batch(setup) if is_default else evolve(config, seed)

    monkeypatch.setattr(claims, "champion", champion)


def run(*settings):
    def samples(full, quick):
        return {claims.MAPPED: full, claims.CAMERA_TRIALS: 1}.get(full, quick)

    return reproduce("preference", "evolution.generations=2", *settings, samples=samples)


def test_shipped_agent_reproduces_the_papers_claims_and_its_controls_fail():
    found = run()
    of_paper = [claim for claim in found if claim["source"] == "paper"]
    assert [claim["verdict"] for claim in of_paper] == ["reproduced"] * 5
    assert sum(bool(claim["control"]) for claim in of_paper) == 4
    assert found.verdict("hold together") == found.verdict("camera") == "reproduced"


def test_without_plasticity_it_still_arrives_but_the_claims_about_change_differ():
    found = run("tuning.plasticity_scale=0")
    assert found.verdict("ends at one") == "reproduced"
    assert [found.verdict(words) for words in OF_PLASTICITY] == ["differs"] * 3
