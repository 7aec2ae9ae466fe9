"""Reproduces the slides' demonstrations of fields, each on random trials."""

import tempfile
from functools import partial
from pathlib import Path

from bbd_controller.core.config import changed
from bbd_controller.experiments.fields import binding, population, regimes, transform, trial_setup
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.reproduce.context import Findings, Protocol, ReproduceContext, shown_in

_PARTS = {
    "regimes": regimes.claims,
    "population": population.claims,
    "binding": binding.binding,
    "search": binding.search,
    "transform": transform.claims,
}
_QUICK_TRIALS = 20


def _demonstrate(config: FieldsConfig, name: str, seed: int) -> Findings:
    with tempfile.TemporaryDirectory() as scratch:
        claims = _PARTS[name](config, picture := Path(scratch, f"{name}.png"), seed)
        return Findings(shown_in(picture.name, claims), {picture.name: picture.read_bytes()})


def protocol(config: FieldsConfig, run: ReproduceContext) -> Protocol:
    config = changed(config, {"trials": run.size(config.trials, _QUICK_TRIALS)}, "reproduce")
    for name in _PARTS:  # So that a wrong file is refused at once.
        trial_setup.build(config, name, run.seed)
    done = yield {name: [partial(_demonstrate, config, name, run.seed)] for name in _PARTS}
    for (found,) in done.values():
        run.keep(found.pictures)
    return [claim for (found,) in done.values() for claim in found.claims]
