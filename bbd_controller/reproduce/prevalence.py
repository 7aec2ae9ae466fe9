"""Judges an effect that a paper shows in one agent, by how common it is in independent ones."""

from typing import Any

import numpy as np
import scipy

from bbd_controller.reproduce.claim import Control
from bbd_controller.reproduce.intervals import SIGNIFICANT

_FEWEST, _SMALLEST_SHARE = 2, 0.1


def count(shows: Any) -> str:
    return f"{np.count_nonzero(shows)} of {len(shows)}"


def recurs(shows: Any) -> bool:
    """Return whether two agents or more, and a tenth of them, show the effect."""
    return bool(np.count_nonzero(shows) >= max(_FEWEST, _SMALLEST_SHARE * len(shows)))


def rarer(change: str, shows: Any, shows_in_control: Any) -> Control:
    """Return a control that fails if it makes the effect rarer, by Fisher's one-sided test."""
    counts = [(np.count_nonzero(each), len(each)) for each in (shows, shows_in_control)]
    table = [[shown, total - shown] for shown, total in counts]
    p_value = scipy.stats.fisher_exact(table, alternative="greater").pvalue
    return Control(f"{change}: {count(shows_in_control)}, p = {p_value:.2g}", p_value < SIGNIFICANT)
