"""The protocol of `darwin7`, shortened. Two subjects are too few for its rank-sum tests."""

import pytest

from bbd_controller.core.files import share_dir
from bbd_controller.experiments.darwin7.sizes import Sizes
from tests.support.protocols import reproduce

SMALL = Sizes(
    subjects=2,
    control_subjects=1,
    frozen_subjects=1,
    training=5,
    scored=2,
    presentations=2,
    test_blocks=2,
    history_runs=1,
)
BY_SOUND = "by sound, with plain blocks", "Categories in Aud"
BY_SIGHT = "by sight, with silent blocks", "Categories in IT", "The motor areas select"


def shortened(monkeypatch, sizes, *settings):
    monkeypatch.setattr(Sizes, "of", lambda run: sizes)
    return reproduce("darwin7", *settings)


def test_conditioning_holds_and_its_controls_fail(monkeypatch):
    claims = shortened(monkeypatch, SMALL)
    others = "Second order", "An appetitive response", "value response shifts", "nothing is learned"
    for words in (*BY_SOUND, *BY_SIGHT, *others):
        assert claims.verdict(words) == "reproduced", claims.about(words)
    uncontrolled = [c["claim"] for c in claims if c["source"] == "paper" and not c["control"]]
    assert uncontrolled == [claims.about(each)["claim"] for each in ("perfection", "still seen do")]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # One subject has no deviation.
def test_hearing_that_does_not_learn_is_reported(monkeypatch, tmp_path):
    text = (share_dir() / "config/anatomy/darwin7.yaml").read_text()
    assert "    rule: tones\n" in text
    (anatomy := tmp_path / "fixed_hearing.yaml").write_text(text.replace("    rule: tones\n", ""))
    claims = shortened(monkeypatch, SMALL._replace(presentations=1), f"brain={anatomy}")
    assert {claims.verdict(words) for words in BY_SOUND} == {"differs"}
    assert {claims.verdict(words) for words in BY_SIGHT} == {"reproduced"}
