"""The `network.*` settings of a predictive network."""

from typing import Literal

import numpy as np
from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, setting

_TOP_DOWN_TARGETS = {
    "fast": ["fast"],
    "middle": ["fast", "slow"],
    "slow": ["slow", "middle"],
    "biases": ["slow"],
}


class Design(Settings):
    fast: Count = setting("Units that take the input and make the prediction.", 1, 128)
    middle: Count = setting("Units between the fast and the slow ones.", 0, 128)
    slow: Count = setting("Units of the top level.", 0, 128)
    biases: Count = setting("Parametric biases: units that keep their initial state.", 0, 128)
    fast_tau: float = setting("The fast units' time constant, in ticks.", 1, 10_000)
    middle_tau: float = setting("The middle units' time constant, in ticks.", 1, 10_000)
    slow_tau: float = setting("The slow units' time constant, in ticks.", 1, 10_000)
    intention: Literal["none", "biases", "slow", "all"] = setting(
        "Whose initial states each movement learns for itself: none, biases, slow or all."
    )
    coupling: Literal["mutual", "top_down"] = setting(
        "mutual: neighbouring levels feed each other. top_down: the slow units drive the middle "
        "ones, which are the fast ones' parametric bias.",
        default="mutual",
    )
    prior_variance: float = setting(
        "Prior variance of the initial states about their mean.", 1e-12, 1e6
    )
    variance_floor: float = setting("Least predicted variance; 0 predicts none.", 0, 1)
    feedback: float = setting("Share of its own prediction in its input, in training.", 0, 1)
    noise: float = setting("Deviation of the noise on its input, in training.", 0, 1)

    @model_validator(mode="after")
    def _has_its_intention(self) -> "Design":
        if self.intention in ("biases", "slow") and not getattr(self, self.intention):
            raise ValueError(f"network.intention is {self.intention}, but there are none")
        if self.coupling == "top_down" and not (self.middle and self.slow):
            raise ValueError("network.coupling is top_down, which needs middle and slow units")
        if 0 < self.variance_floor < 1e-6:
            raise ValueError("network.variance_floor should be 0, or at least 1e-6")
        return self

    @property
    def groups(self) -> np.ndarray:
        """Each unit's group: fast, middle, slow or biases."""
        names = "fast", "middle", "slow", "biases"
        return np.repeat(names, [getattr(self, name) for name in names])

    @property
    def rate(self) -> np.ndarray:
        rates = 1 / self.fast_tau, 1 / self.middle_tau, 1 / self.slow_tau, 0
        return np.repeat(rates, [self.fast, self.middle, self.slow, self.biases]).astype(np.float32)

    @property
    def intended(self) -> np.ndarray:
        return np.asarray((self.groups == self.intention) | (self.intention == "all"))

    @property
    def regressed(self) -> np.ndarray:
        """The top level with any bias that it drives, or all units if there is but one level."""
        top = np.isin(self.groups, ["slow", "biases", *["middle"] * (self.coupling == "top_down")])
        return np.asarray(top | ~top.any())

    def wiring(self) -> dict[str, np.ndarray]:
        """Return which weights exist. A level connects to its neighbours, and a bias to all.

        With top-down coupling there are two networks, each with a bias. The upper one's output is
        the lower one's bias and its own next input, and only errors come back up.
        """
        groups = self.groups
        fast, plastic = groups == "fast", groups != "biases"
        level = np.cumsum(np.r_[False, groups[1:] != groups[:-1]])
        near = (np.abs(level[:, None] - level) <= 1) | ~plastic[:, None]
        if self.coupling == "top_down":
            near = np.array([np.isin(groups, _TOP_DOWN_TARGETS[source]) for source in groups])
        stochastic = np.array(self.variance_floor > 0)
        return {
            "recurrent": near & plastic,
            "input": fast,
            "bias": plastic,
            "mean": fast[:, None],
            "mean_bias": np.array(True),
            "variance": fast[:, None] & stochastic,
            "variance_bias": stochastic,
        }
