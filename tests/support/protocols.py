"""Runs a shipped protocol at a small size, through the command."""

from pathlib import Path
from unittest.mock import patch

from bbd_controller.reproduce.context import ReproduceContext
from tests.support.own import invoke


class Claims(list):
    """The rows of `claims.json`."""

    def about(self, words):
        """Return the one claim that has these words."""
        (found,) = [claim for claim in self if words in claim["claim"]]
        return found

    def verdict(self, words):
        return self.about(words)["verdict"]


def reproduce(name, *settings, samples=1, seed=5):
    """Return the claims. Every sample size is `samples`, or `samples(full, quick)`.

    It runs in this process, so a failure may be planted by a setting or by `monkeypatch`.
    """
    size = samples if callable(samples) else lambda full, quick: samples
    with patch.object(ReproduceContext, "size", lambda _, full, quick: size(full, quick)):
        changes = [f"--set={each}" for each in settings]
        result = invoke("reproduce", name, *changes, "--seed", seed, "--workers", 1)
    claims = Claims(result["claims"])
    assert len({claim["claim"] for claim in claims}) == len(claims)
    assert all(claim["interval"] and claim["source"] in ("paper", "ours") for claim in claims)
    assert {claim["figure"] for claim in claims} <= {None, *result["figures"]}
    assert all(Path(figure).stat().st_size > 10_000 for figure in result["figures"])
    return claims
