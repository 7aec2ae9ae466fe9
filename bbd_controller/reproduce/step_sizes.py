"""Checks claims at several integration time steps, so that none is a numerical artefact."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from matplotlib.figure import Figure

from bbd_controller.core.config import Settings
from bbd_controller.plotting.drawing import save
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import Findings, Protocol, ReproduceContext, render_figure

Study: TypeAlias = Callable[[], tuple[list[Claim], Figure]]


def _by_step(texts: Mapping[float, str]) -> str:
    if len(set(texts.values())) == 1:
        return next(iter(texts.values()))
    return " ".join(f"At {dt_s:g} s: {text}." for dt_s, text in texts.items())


def merge_across_steps(claims: Mapping[float, Sequence[Claim]]) -> list[Claim]:
    """Merge the claims judged at each time step (the keys, in seconds). Each must hold at all."""
    joined = []
    for same in zip(*claims.values(), strict=True):
        each = dict(zip(claims, same, strict=True))
        texts = {
            field: _by_step({dt_s: getattr(claim, field) for dt_s, claim in each.items()})
            for field in ("measured", "interval", "control")
        }
        worst = next((claim for claim in same if not claim.holds), same[0])
        joined.append(replace(worst, **texts))
    return joined


def _run_study(study: Study, figure_name: str) -> Findings:
    claims, figure = study()
    return Findings(
        claims, render_figure(figure_name, partial(save, figure)) if figure_name else {}
    )


def run_studies(studies: Mapping[str, Mapping[float, Study]], run: ReproduceContext) -> Protocol:
    """Run each study at each of its time steps, and save the first step's figure under its name."""
    done = yield {
        name: [
            partial(_run_study, study, "" if later else f"{name}.png")
            for later, study in enumerate(steps.values())
        ]
        for name, steps in studies.items()
    }
    claims = []
    for name, steps in studies.items():
        run.keep(done[name][0].pictures)
        each = {dt_s: found.claims for dt_s, found in zip(steps, done[name], strict=True)}
        claims += with_figure(f"{name}.png", merge_across_steps(each))
    return claims


def at_steps(
    study: Callable[..., Any], config: Settings, steps_s: Sequence[float], seed: int
) -> dict[float, Study]:
    return {dt_s: partial(study, config, dt_s, seed) for dt_s in steps_s}
