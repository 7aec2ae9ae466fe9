"""Runs a demonstration's random trials, on its architecture and on a control."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import build
from bbd_controller.reproduce.claim import Claim, Control
from bbd_controller.reproduce.shares import falls_short, judge_share

_Result = TypeVar("_Result")
Trial: TypeAlias = Callable[[Network, np.random.Generator], _Result]
_CONTROL_TRIALS = 10


def restart(network: Network, random: np.random.Generator) -> None:
    """Put the network at rest, with new noise."""
    network.reset(int(random.integers(2**31)))


class Trials:
    def __init__(self, config: FieldsConfig, name: str, seed: int) -> None:
        self._config, self._name = config, name
        self._seeds = fresh_seeds(seed, config.trials).tolist()
        self.fitted = f"the gains in {name}.yaml"

    def network(self, ablation: Ablation | None = None) -> Network:
        return build(self._config, self._name, self._seeds[0], ablation)

    def run(self, trial: Trial[_Result], ablation: Ablation | None = None) -> list[_Result]:
        """Start each trial from rest. A control gets the first trials, with the same noise."""
        network, results = self.network(ablation), []
        for seed in self._seeds[: _CONTROL_TRIALS if ablation else None]:
            network.reset(seed)
            results.append(trial(network, np.random.default_rng(seed)))
        return results

    def example(self, trial: Trial[_Result]) -> _Result:
        """Run the first trial, for a figure."""
        return trial(self.network(), np.random.default_rng(self._seeds[0]))

    def control(self, trial: Trial[Any], ablation: Ablation) -> Control:
        return falls_short(ablation.text, self.run(trial, ablation))

    def claim(self, claim: str, trial: Trial[Any], ablation: Ablation, fitted: str = "") -> Claim:
        """Judge a trial that returns whether it succeeded."""
        right, control = self.run(trial), self.control(trial, ablation)
        return judge_share(claim, right, "trials", control, fitted=fitted or self.fitted)
