"""One claim of a paper, with what was measured and the verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Claim:
    claim: str
    published: str
    measured: str
    verdict: str
    interval: str = ""  # 95% confidence interval and its method; see intervals.py.
    figure: str = ""  # The name of a PNG file in the experiment's folder.

    @classmethod
    def judge(
        cls,
        claim: str,
        published: str,
        measured: str,
        holds: bool | np.bool_,
        interval: str = "",
        figure: str = "",
    ) -> "Claim":
        verdict = "reproduced" if holds else "differs"
        return cls(claim, published, measured, verdict, interval, figure)

    @classmethod
    def exact(cls, claim: str, published: str, measured: str, holds: bool | np.bool_) -> "Claim":
        return cls.judge(claim, published, measured, holds, "none: the result is deterministic")

    @property
    def holds(self) -> bool:
        return self.verdict == "reproduced"


def with_figure(figure: str, claims: Iterable[Claim]) -> list[Claim]:
    return [replace(claim, figure=figure) for claim in claims]
