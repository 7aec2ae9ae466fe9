"""The protocol of `coordination`, shortened."""

from bbd_controller.experiments.coordination import information
from tests.support.protocols import reproduce

SMALL = "steps_s=0.04", "crowd.oscillators=500"
PLANTED = "Hysteresis in b/a", "Two attractors", "Hebbian", "As the coupling grows through"


def test_claims_hold_as_shipped(monkeypatch):
    monkeypatch.setattr(information, "_WIDE", information._WIDE._replace(networks=16))
    claims = reproduce("coordination", *SMALL, samples=4)
    over_time = claims.about("As time passes"), claims.about("Transfer ends")  # Too few networks.
    assert {claim["verdict"] for claim in claims if claim not in over_time} == {"reproduced"}


def test_claims_differ_without_their_mechanisms(monkeypatch):
    for name in "_NARROW", "_WIDE":
        monkeypatch.setattr(information, name, getattr(information, name)._replace(networks=32))
    broken = "hkb.noise_rad2ps=1", "hkb.b_radps=0", "hebbian.rate_hz=5"
    claims = reproduce("coordination", *SMALL, *broken, "information.coupling_radps=0.01")
    assert [claims.verdict(words) for words in PLANTED] == ["differs"] * len(PLANTED)
