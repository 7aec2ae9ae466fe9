"""Builds the plan that reproduces an experiment, and collects its result."""

import tempfile
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from bbd_controller.brains import own_spec
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.experiments import EXPERIMENTS, WITH_CLAIMS
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.context import Findings, Protocol, ReproduceContext
from bbd_controller.runtime.setup import Setup


class Reproduction(NamedTuple):
    label: str
    claims: list[Claim]
    figures: list[Path]
    failure: Failure | None = None

    @classmethod
    def from_outcome(cls, folder: Path, outcome: list[Claim] | Failure) -> "Reproduction":
        if isinstance(outcome, Failure):
            return cls(folder.name, [], [], outcome)
        figures = sorted(folder.glob("[!.]*.png"))
        names = {figure.name for figure in figures}
        claims = [c if c.figure in names else replace(c, figure="") for c in outcome]
        return cls(folder.name, claims, figures)


def require_claims(setup: Setup) -> None:
    if setup.name in EXPERIMENTS and setup.name not in WITH_CLAIMS:
        raise UserError(f"{setup.name} is from no paper; `bbd evaluate {setup.name}` scores it")
    if setup.name not in EXPERIMENTS and not setup.experiment.reproduce:
        raise UserError(f"{setup.name} has no `reproduce`, and so no claims to judge")
    brain = getattr(setup.config, "brain", None)
    if setup.name in EXPERIMENTS and brain and own_spec(brain):
        raise UserError(
            f"the claims of {setup.name} are about its paper's network, not {setup.brain_label}"
        )


def _run_user_experiment(setup: Setup, seed: int, workers: int) -> Findings:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        claims = setup.experiment.reproduce(setup.config, folder, seed, workers, lambda *_: None)
        files = (file for file in folder.rglob("*") if file.is_file())
        return Findings(claims, {str(f.relative_to(folder)): f.read_bytes() for f in files})


def protocol(setup: Setup, run: ReproduceContext, workers: int = 1) -> Protocol:
    """Reproduce an experiment. A user's experiment is a single job that may use `workers` cores."""
    run.folder.mkdir(exist_ok=True)
    if setup.name in EXPERIMENTS:
        module = import_module(f"bbd_controller.experiments.{setup.name}.claims")
        return list((yield from module.protocol(setup.config, run)))
    done = yield {"protocol": [partial(_run_user_experiment, setup, run.seed, workers)]}
    (findings,) = done["protocol"]
    run.keep(findings.pictures)
    return list(findings.claims)
