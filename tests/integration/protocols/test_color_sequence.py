"""The protocol of `color_sequence`, shortened, and with a planted failure."""

from tests.support.protocols import reproduce


def test_every_claim_holds_and_every_control_fails():
    claims = reproduce("color_sequence", "task.length=2")
    assert [claim["verdict"] for claim in claims] == ["reproduced"] * 6
    assert [claim["source"] for claim in claims] == ["paper"] * 4 + ["ours"] * 2
    assert all(claim["control"] and claim["figure"] for claim in claims)


def test_lesion_of_the_condition_of_satisfaction_is_reported():
    settings = "task.sequence=red", "task.length=1", "duration_s=40", "tuning.lesion=reached"
    claims = reproduce("color_sequence", *settings)
    assert claims.verdict("It ignores objects") == "reproduced"
    assert claims.verdict("Each step ends") == claims.verdict("Shown red once") == "differs"
