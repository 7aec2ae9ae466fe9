"""Judges a demonstration that has no published success rate, by its share of random trials."""

from typing import Any

import numpy as np

from bbd_controller.core.confidence import wilson_bounds
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control, Source
from bbd_controller.reproduce.prevalence import count

PASS_SHARE = 0.95
SHOWN = "shown, without a success rate"


def passes(right: Any) -> bool:
    return bool(np.mean(right) >= PASS_SHARE)


def falls_short(change: str, right: Any) -> Control:
    """Return a control that fails if the whole Wilson interval of its share is under the mark."""
    _, most = wilson_bounds(float(np.mean(right)), len(right))
    return Control(f"{change}: {count(right)}", most < PASS_SHARE)


def judge_share(
    claim: str,
    right: Any,
    units: str,
    control: Control,
    *,
    more: str = "",
    holds: bool = True,
    figure: str = "",
    source: Source = "paper",
    fitted: str = "",
) -> Claim:
    """`more` is appended to the count, and `holds` is any further condition."""
    return Claim.judge(
        claim,
        SHOWN if source == "paper" else "not claimed",
        f"{count(right)} {units}{more}",
        holds and passes(right),
        intervals.wilson(right, units),
        figure,
        source=source,
        control=control,
        fitted=fitted,
    )
