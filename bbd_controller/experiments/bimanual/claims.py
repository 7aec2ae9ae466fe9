"""Checks the HKB model's transition and hysteresis (Aguilera 2011, section 2.4.1) on the arms."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.oscillator.limbs_file import checked_limbs
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.bimanual import figures
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import Cycles
from bbd_controller.experiments.bimanual.task import stays_in_phase_after_switch
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control, with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.runtime.evaluate import finished_episode
from bbd_controller.runtime.setup import Setup

FIGURE = "hysteresis.png"
RUNS, _QUICK_RUNS, _NEEDED_IN_TEN = 20, 10, 9
_CONDITIONS: dict[str, dict[str, object]] = {
    "anti-phase": {"tuning.start": "anti-phase"},
    "in-phase": {"tuning.start": "in-phase"},
    "slow": {"tuning.start": "anti-phase", "tuning.fastest_hz": None},
    "uncoupled": {"tuning.start": "anti-phase", "tuning.coupling_scale": 0},
}


def _cycles(config: BimanualConfig, brain: BrainFile, seed: int) -> Cycles:
    episode = finished_episode(Setup.of("bimanual", config), RunContext(brain, seed))
    cycles: Cycles = episode.task.cycles()
    return cycles


def protocol(config: BimanualConfig, run: ReproduceContext) -> Protocol:
    brain, jobs = open_brain(Path(config.brain)), {}
    limbs, seeds = checked_limbs(brain), fresh_seeds(run.seed, run.size(RUNS, _QUICK_RUNS)).tolist()
    for name, changes in _CONDITIONS.items():
        values = {k: config.tuning.slowest_hz if v is None else v for k, v in changes.items()}
        condition = changed(config, {**values, "duration_s": 2 * config.tuning.rise_s}, "")
        jobs[name] = [partial(_cycles, condition, brain, seed) for seed in seeds]
    runs = yield jobs
    squared = -limbs.alpha / limbs.beta if limbs.alpha < 0 < limbs.beta else math.nan
    figures.draw_hysteresis(run.folder / FIGURE, runs, config.tuning.rise_s, math.sqrt(squared))
    return with_figure(FIGURE, judge(runs, config.tuning.rise_s, math.sqrt(squared)))


def _nearly_all(holds: Sequence[bool]) -> bool:
    return 10 * sum(holds) >= _NEEDED_IN_TEN * len(holds)


def judge(runs: dict[str, list[Cycles]], rise_s: float, critical_rad: float) -> list[Claim]:
    rising, count = runs["anti-phase"], len(runs["anti-phase"])
    switched = [run.switch is not None and bool(run.time_s[run.switch] < rise_s) for run in rising]
    switches = [(run, run.switch) for run, did in zip(rising, switched, strict=True) if did]
    never = [False] * (count - len(switches))
    tempo_hz = np.array([run.tempo_hz[at].item() for run, at in switches] or [math.nan])
    stayed = [stays_in_phase_after_switch(run) for run, _ in switches] + never
    in_phase = [len(run.time_s) > 0 and bool(run.is_in_phase.all()) for run in runs["in-phase"]]
    anti_phase = [len(run.time_s) > 0 and bool(run.is_anti_phase.all()) for run in runs["slow"]]
    by_chance = [stays_in_phase_after_switch(run) for run in runs["uncoupled"]]
    amplitudes_rad = [run.amplitude_rad[at].item() for run, at in switches]
    late = [bool(each_rad <= critical_rad) for each_rad in amplitudes_rad] + never
    check = partial(Claim.judge, source="ours")  # The thesis has the equation, but no arms.
    return [
        check(
            "Anti-phase and in-phase are both stable at a slow tempo",
            "two attractors, at 0 and pi",
            f"anti-phase lasts in {sum(anti_phase)} of {count} runs; in-phase, at every tempo, "
            f"in {sum(in_phase)}",
            _nearly_all(anti_phase) and _nearly_all(in_phase),
            intervals.wilson({"anti-phase": anti_phase, "in-phase": in_phase}, "runs"),
        ),
        check(
            "As the tempo rises, anti-phase gives way to in-phase",
            "the attractor at pi disappears",
            f"in {len(switches)} of {count} runs, at {tempo_hz.mean():.2f} Hz "
            f"(deviation {tempo_hz.std():.2f})",
            _nearly_all(switched),
            f"{intervals.wilson(switched, 'runs')}; "
            + intervals.student({"tempo": tempo_hz}, "switches", ".2f"),
            control=Control(
                f"at a steady slow tempo, in {count - sum(anti_phase)}", _nearly_all(anti_phase)
            ),
        ),
        check(
            "As the tempo falls again, the arms stay in phase",
            "hysteresis",
            f"in {sum(stayed)} of {count} runs",
            _nearly_all(stayed),
            intervals.wilson({"coupled": stayed, "cut": by_chance}, "runs"),
            control=Control(
                f"coupling cut: in {sum(by_chance)}", _nearly_all([not each for each in by_chance])
            ),
        ),
        check(
            "Anti-phase holds until the swing has shrunk to where b/a = 1/4",
            f"by averaging our equation, an amplitude of {critical_rad:.3f} rad",
            f"it gives way at a median of {np.median(amplitudes_rad or [math.nan]):.3f} rad, and "
            f"above that bound in {len(switches) - sum(late)} of {len(switches)} runs",
            _nearly_all(late),
            intervals.wilson({"within the bound": late}, "runs"),
        ),
    ]
