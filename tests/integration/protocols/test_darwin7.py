"""The protocol of `darwin7`, shortened. One subject is too few for its rank-sum tests."""

import pytest

from bbd_controller.core.files import share_dir
from bbd_controller.experiments.darwin7.sizes import Sizes
from tests.support.protocols import reproduce

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # One subject has no deviation.
SMALL = Sizes(
    subjects=1,
    control_subjects=1,
    frozen_subjects=1,
    training=8,
    scored=2,
    presentations=1,
    test_blocks=2,
    history_runs=1,
)
BY_SOUND = "by sound, with plain blocks", "Categories in Aud"
BY_SIGHT = "by sight, with silent blocks", "Categories in IT", "The motor areas select"


@pytest.fixture(autouse=True)
def shortened(monkeypatch):
    monkeypatch.setattr(Sizes, "of", lambda run: SMALL)


def test_conditioning_holds_and_its_controls_fail():
    claims = reproduce("darwin7")
    others = "Second order", "An appetitive response", "value response shifts", "nothing is learned"
    for words in (*BY_SOUND, *BY_SIGHT, *others):
        assert claims.verdict(words) == "reproduced", claims.about(words)
    uncontrolled = [c["claim"] for c in claims if c["source"] == "paper" and not c["control"]]
    assert uncontrolled == [claims.about(each)["claim"] for each in ("perfection", "still seen do")]


def test_hearing_that_does_not_learn_is_reported(tmp_path):
    text = (share_dir() / "config/anatomy/darwin7.yaml").read_text()
    assert "    rule: tones\n" in text
    (anatomy := tmp_path / "fixed_hearing.yaml").write_text(text.replace("    rule: tones\n", ""))
    claims = reproduce("darwin7", f"brain={anatomy}")
    assert {claims.verdict(words) for words in BY_SOUND} == {"differs"}
    assert {claims.verdict(words) for words in BY_SIGHT} == {"reproduced"}
