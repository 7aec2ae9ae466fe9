"""The protocol of `bimanual`, shortened."""

from tests.support.protocols import reproduce


def test_every_check_holds_and_none_is_counted_as_the_papers():
    claims = reproduce("bimanual", samples=2)
    assert [(c["source"], c["verdict"]) for c in claims] == [("ours", "reproduced")] * 4


def test_arms_whose_tempo_hardly_rises_are_reported_not_to_switch():
    claims = reproduce("bimanual", "tuning.fastest_hz=0.6")
    assert claims.verdict("both stable") == "reproduced"
    assert claims.verdict("gives way to in-phase") == "differs"
