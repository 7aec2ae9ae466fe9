"""The transition and its hysteresis, as Aguilera (2011, section 2.4.1) tells of the HKB model."""

import math
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.oscillator.limbs_file import checked_limbs
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.bimanual.batch import has_switched_for_good, swing
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import Cycles, find_cycles

FILES = ("hysteresis.png",)
RUNS, _ENOUGH = 20, 18
_CONDITIONS: dict[str, dict[str, object]] = {
    "anti-phase": {"tuning.start": "anti-phase"},
    "in-phase": {"tuning.start": "in-phase"},
    "slow": {"tuning.start": "anti-phase", "tuning.fastest_hz": None},
    "uncoupled": {"tuning.start": "anti-phase", "tuning.coupling_scale": 0},
}


def reproduce(
    config: BimanualConfig, folder: Path, seed: int, _: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.bimanual import figures  # matplotlib loads slowly.

    brain, runs = open_brain(Path(config.brain)), dict[str, list[Cycles]]()
    limbs = checked_limbs(brain)
    for name, changes in _CONDITIONS.items():
        values = {k: config.tuning.slowest_hz if v is None else v for k, v in changes.items()}
        own = changed(config, {**values, "duration_s": 2 * config.tuning.rise_s}, "")
        for trial in fresh_seeds(seed, RUNS).tolist():
            on_progress(sum(map(len, runs.values())) / RUNS / len(_CONDITIONS), name)
            runs.setdefault(name, []).append(find_cycles(*swing(own, brain, trial)))
    squared = -limbs.alpha / limbs.beta if limbs.alpha < 0 < limbs.beta else math.nan
    figures.draw_hysteresis(folder / FILES[0], runs, config.tuning.rise_s, math.sqrt(squared))
    return judge(runs, config.tuning.rise_s, math.sqrt(squared))


def judge(runs: dict[str, list[Cycles]], rise_s: float, critical_rad: float) -> list[Claim]:
    switches = [
        (run, at)
        for run in runs["anti-phase"]
        if (at := run.switch) is not None and run.time_s[at] < rise_s
    ]
    tempo_hz = np.array([run.tempo_hz[at] for run, at in switches] or [math.nan])
    stayed = sum(has_switched_for_good(run) for run, _ in switches)
    in_phase = sum(len(run.time_s) > 0 and run.is_in_phase.all() for run in runs["in-phase"])
    anti_phase = sum(len(run.time_s) > 0 and run.is_anti_phase.all() for run in runs["slow"])
    by_chance = sum(has_switched_for_good(run) for run in runs["uncoupled"])
    early = sum(run.amplitude_rad[at] > critical_rad for run, at in switches)
    amplitude_rad = np.median([run.amplitude_rad[at] for run, at in switches] or [math.nan])
    return [
        Claim.judge(
            "Anti-phase and in-phase are both stable at a slow tempo",
            "two attractors, at 0 and pi",
            f"anti-phase lasts in {anti_phase} of {RUNS} runs; in-phase, at every tempo, "
            f"in {in_phase}",
            bool(min(anti_phase, in_phase) >= _ENOUGH),
        ),
        Claim.judge(
            "As the tempo rises, anti-phase gives way to in-phase",
            "the attractor at pi disappears",
            f"in {len(switches)} of {RUNS} runs, at {tempo_hz.mean():.2f} Hz "
            f"(deviation {tempo_hz.std():.2f})",
            len(switches) >= _ENOUGH,
        ),
        Claim.judge(
            "As the tempo falls again, the arms stay in phase",
            "hysteresis",
            f"in {stayed} of {RUNS} runs; with the coupling cut, in {by_chance}",
            stayed >= _ENOUGH and by_chance <= RUNS - _ENOUGH,
        ),
        Claim.judge(
            "Anti-phase holds until the swing has shrunk to where b/a = 1/4",
            f"by averaging our equation, an amplitude of {critical_rad:.3f} rad",
            f"it gives way at a median of {amplitude_rad:.3f} rad, and above that bound in "
            f"{early} of {len(switches)} runs",
            len(switches) - early >= _ENOUGH,
        ),
    ]
