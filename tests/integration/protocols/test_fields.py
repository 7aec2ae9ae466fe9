"""The protocol of `fields`, shortened, and with mechanisms broken in the user's own files."""

from pathlib import Path

from bbd_controller.core.files import share_dir
from tests.support.protocols import reproduce


def plant(name, old, new):
    text = (share_dir() / f"config/architectures/{name}.yaml").read_text()
    assert old in text
    Path(f"{name}.yaml").write_text(text.replace(old, new))


def test_every_claim_holds_and_every_control_fails():
    claims = reproduce("fields", samples=3)
    assert [claim["verdict"] for claim in claims] == ["reproduced"] * 23
    assert all(claim["control"] and claim["figure"] for claim in claims)
    assert [claim["source"] for claim in claims if "regime," in claim["claim"]] == ["ours"] * 3


def test_each_broken_mechanism_is_reported_by_its_own_claims():
    plant("node", "own: 4", "own: 0")
    plant("competition", "gain: -6", "gain: -0.5")
    plant("decision", "from: cue, to: cued, gain: 5", "from: cue, to: cued, gain: 0")
    plant("transform", "from: body, to: joint, gain: 3", "from: body, to: joint, gain: 0")
    claims = reproduce("fields", "architectures=.", samples=3)
    broken = (
        *("bistable", "two events", "exactly one on", "win is an attractor", "A colour cue"),
        *("Body and gaze", "After a saccade"),
    )
    differing = [claim for claim in claims if claim["verdict"] == "differs"]
    assert differing == [claims.about(words) for words in broken]
