"""One claim, with what was measured, its control and the verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

# "ours" is a check that the paper does not claim, or one that holds by construction.
Source: TypeAlias = Literal["paper", "ours"]
DETERMINISTIC = "none: the result is deterministic"


class Control(NamedTuple):
    """The same measurement without the claimed mechanism: an ablation or a null model."""

    text: str  # What was changed, and what was then measured.
    fails: bool | np.bool_  # Whether the effect is gone, as the claim requires.


@dataclass(frozen=True)
class Claim:
    claim: str
    published: str
    measured: str
    verdict: str
    interval: str = ""  # 95% confidence interval and its method; see intervals.py.
    figure: str = ""  # The name of a PNG file in the experiment's folder.
    source: Source = "paper"
    control: str = ""
    fitted: str = ""  # The values that were chosen to give the published one.

    @classmethod
    def judge(
        cls,
        claim: str,
        published: str,
        measured: str,
        holds: bool | np.bool_,
        interval: str = "",
        figure: str = "",
        *,
        source: Source = "paper",
        control: Control | None = None,
        fitted: str = "",
    ) -> "Claim":
        """Return the claim as reproduced if it holds and its control, if it has one, fails."""
        verdict = "reproduced" if holds and (control is None or control.fails) else "differs"
        ablation = ""
        if control is not None:
            ablation = control.text + ("" if control.fails else " (the control does not fail)")
        return cls(claim, published, measured, verdict, interval, figure, source, ablation, fitted)

    @property
    def holds(self) -> bool:
        return self.verdict == "reproduced"


def with_figure(figure: str, claims: Iterable[Claim]) -> list[Claim]:
    return [replace(claim, figure=figure) for claim in claims]
