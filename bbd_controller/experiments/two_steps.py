"""Claims that must hold at each of several time steps, so that none is the integrator's."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

from bbd_controller.core.config import Settings
from bbd_controller.experiments.base import Claim, OnProgress


def at_every_step(claims: Mapping[float, Sequence[Claim]]) -> list[Claim]:
    """Join the same claims as judged at each step, in seconds."""
    joined = []
    for same in zip(*claims.values(), strict=True):
        measured = [f"At {dt_s:g} s: {c.measured}." for dt_s, c in zip(claims, same, strict=True)]
        holds = all(claim.verdict == "reproduced" for claim in same)
        joined.append(Claim.judge(same[0].claim, same[0].published, " ".join(measured), holds))
    return joined


def run_studies(
    package: str,
    steps_s: Mapping[str, Sequence[float]],
    config: Settings,
    folder: Path,
    seed: int,
    on_progress: OnProgress,
) -> list[Claim]:
    """Run the `study(config, dt_s, seed)` of each module that `steps_s` names, at each step.

    A study returns claims and a figure. That of the first step is saved under the module's name.
    """
    from bbd_controller.core.drawing import save  # matplotlib loads slowly.

    claims = []
    for number, (name, own_s) in enumerate(steps_s.items()):
        on_progress(number / len(steps_s), name)
        study = import_module(f"{package}.{name}").study
        results = {dt_s: study(config, dt_s, seed) for dt_s in own_s}
        claims += at_every_step({dt_s: found for dt_s, (found, _) in results.items()})
        save(results[own_s[0]][1], folder / f"{name}.png")
    return claims
