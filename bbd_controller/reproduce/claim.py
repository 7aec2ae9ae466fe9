"""One claim of a paper, with what was measured and the verdict."""

from dataclasses import dataclass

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

    @property
    def holds(self) -> bool:
        return self.verdict == "reproduced"
