"""Reproduces the slides' demonstrations of fields, each on random trials."""

from functools import partial

from bbd_controller.core.config import changed
from bbd_controller.experiments.fields import (
    binding,
    competition,
    decision,
    node,
    population,
    regimes,
    search,
    transform,
    trial_setup,
)
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.step_sizes import run_studies

_PARTS = {
    "node": node.claims,
    "competition": competition.claims,
    "regimes": regimes.claims,
    "population": population.claims,
    "decision": decision.claims,
    "binding": binding.claims,
    "search": search.claims,
    "transform": transform.claims,
}
_QUICK_TRIALS = 5


def protocol(config: FieldsConfig, run: ReproduceContext) -> Protocol:
    config = changed(config, {"trials": run.size(config.trials, _QUICK_TRIALS)}, "reproduce")
    for name in _PARTS:  # So that a wrong file is refused at once.
        trial_setup.build(config, name, run.seed)
    # Each architecture has its own time step, so there is one run of each.
    return run_studies({name: {0: partial(f, config, run.seed)} for name, f in _PARTS.items()}, run)
