"""The catcher's protocol, with evolutions of two generations."""

from tests.support.protocols import reproduce

OF_THE_AGENT = "catch circles", "catch diamonds", "width alone", "With the oscillator"


def run(*settings):
    return reproduce("catcher", "evolution.generations=2", *settings, samples=2)


def test_shipped_agent_beats_the_width_threshold_and_follows_its_oscillator():
    found = run()
    assert [found.verdict(words) for words in OF_THE_AGENT] == ["reproduced"] * 4
    assert "exact widths: 79." in found.about("catch circles")["control"]
    assert all(claim["control"] for claim in found if claim["source"] == "paper")


def test_blind_agent_differs():
    found = run("rays.noise=0.5")
    assert [found.verdict(words) for words in OF_THE_AGENT] == ["differs"] * 4


def test_sizes_that_width_alone_tells_apart_do_not_count():
    claim = run("task.size_m=[0.26,0.3]").about("catch circles")
    assert float(claim["measured"].partition("%")[0]) > 85
    assert claim["verdict"] == "differs"
    assert "the control does not fail" in claim["control"]
