"""Reruns the protocol of section 6 of Di Paolo and Iizuka (2007), and checks its claims."""

from functools import partial

import numpy as np

from bbd_controller.brains.ctrnn.brain import CtrnnBrain
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.preference import figures, protocols, task
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.protocols import PAIRS, BrainTester, ChoiceStats
from bbd_controller.jobs.job import in_pieces
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.setup import Setup

SERIES_FIGURE, MAPS_FIGURE, TESTS_FIGURE = "figure_6.png", "figure_7.png", "tests.png"
SEQUENCES, RUNS = 128, 10
CAMERA_TRIALS, CAMERA_PAIRS = 100, 3
ARRIVALS_NEEDED = 0.95
SWAP_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 1.0])
COMMITTED, OPEN = 0.9, 0.75  # Shares of a map that lead to one light: at least, and at most.
_LAST_PAIRS = 20
_MAPPED = 8  # Sequences. The first is shown and judged, and all give the interval.
_QUICK_RUNS, _QUICK_MAPPED, _TRIALS_PER_JOB = 2, 3, 10


def _series_stats(tester: BrainTester, config: PreferenceConfig) -> tuple[ChoiceStats, FigureFiles]:
    shown = tester.series()
    first = shown.final_m[:, 0], shown.band_share[:, 0]
    figure = render_figure(SERIES_FIGURE, figures.draw_series, *first)
    return protocols.choice_stats(config, shown), figure


def _evolved(config: PreferenceConfig, seed: int, seeds: np.ndarray) -> ChoiceStats:
    brain = Evolution(Setup.of("preference", config)).champion(seed)
    return protocols.choice_stats(config, BrainTester(config, brain, seeds).series())


def _through_camera(seeds: list[int]) -> list[list[bool]]:
    setup = configure("preference", "preference_turtlebot3", robot="sim:turtlebot3")
    choices = (
        protocols.episode_choices(setup.config, setup.brain_file, s, CAMERA_PAIRS) for s in seeds
    )
    return [[choice is not None for choice in trial] for trial in choices]


def protocol(config: PreferenceConfig, run: ReproduceContext) -> Protocol:
    file, _ = Setup.of("preference", config).load(run.seed)  # Refuses a brain that does not fit.
    if "learning_rate_hz" not in file.arrays:
        raise UserError(f"{config.brain} has no plasticity, which this protocol tests")
    brain, seeds = CtrnnBrain.batch_of(file, config.dt_s), fresh_seeds(run.seed, SEQUENCES)
    tester = BrainTester(config, brain, seeds)
    mapped = (seeds[[n]] for n in range(run.size(_MAPPED, _QUICK_MAPPED)))
    camera_seeds = fresh_seeds(run.seed, run.size(CAMERA_TRIALS, _TRIALS_PER_JOB)).tolist()
    cases = {"as evolved": {}, "frozen": {"frozen": True}, "sensors crossed": {"crossed": True}}
    runs = run.seeds(RUNS, _QUICK_RUNS)
    done = yield {
        "evolution": [partial(_evolved, config, seed, seeds) for seed in runs],
        "series": [partial(_series_stats, tester, config)],
        "maps": [partial(BrainTester.maps, BrainTester(config, brain, seed)) for seed in mapped],
        "swaps": [partial(BrainTester.swaps, tester, SWAP_SHARES)],
        "later": [partial(BrainTester.choices_later, tester, **case) for case in cases.values()],
        "camera": [partial(_through_camera, s) for s in in_pieces(camera_seeds, _TRIALS_PER_JOB)],
    }

    ((stats, figure),), (swaps,) = done["series"], done["swaps"]
    commitments = [protocols.commitment(maps) for maps in done["maps"]]
    later = dict(zip(cases, done["later"], strict=True))
    run.keep(figure)
    figures.draw_maps(run.folder / MAPS_FIGURE, done["maps"][0], commitments[0], (OPEN, COMMITTED))
    figures.draw_tests(run.folder / TESTS_FIGURE, SWAP_SHARES, _shares(swaps), later)
    return [
        *with_figure(SERIES_FIGURE, [*judge_choices(stats), judge_evolutions(done["evolution"])]),
        *with_figure(TESTS_FIGURE, [judge_swaps(swaps)]),
        *with_figure(MAPS_FIGURE, [judge_maps(commitments)]),
        *with_figure(TESTS_FIGURE, judge_plasticity(*later.values())),
        judge_camera(np.concatenate(done["camera"])),
    ]


def _shares(swaps: np.ndarray) -> np.ndarray:
    return np.asarray(swaps.sum(axis=-1) / max(1, swaps.shape[-1]))


def judge_camera(arrived: np.ndarray) -> Claim:
    return Claim.judge(
        "On sim:turtlebot3, through the rendered camera and with delay and wheel lag, the shipped "
        f"camera brain ends at a light in at least {ARRIVALS_NEEDED:.0%} of presentations",
        "not in the paper",
        f"{arrived.mean():.1%}, in {len(arrived)} runs of {CAMERA_PAIRS} pairs",
        bool(arrived.mean() >= ARRIVALS_NEEDED),
        intervals.shares(arrived.mean(axis=1), CAMERA_PAIRS, "runs"),
    )


def _run_length(sequences: np.ndarray) -> dict[str, float]:
    visits, changes, _ = sequences.sum(axis=0)
    return {"visits in a row": visits / (changes + len(sequences))}


def judge_choices(stats: ChoiceStats) -> list[Claim]:
    each = stats.by_sequence
    lengths = intervals.bootstrap(_run_length, each, "sequences", ".1f")
    return [
        Claim.judge(
            f"Of {PAIRS} pairs of lights, it ends at one in at least {ARRIVALS_NEEDED:.0%}",
            "always",
            f"{stats.arrived:.1%}, in {len(each)} sequences",
            stats.arrived >= ARRIVALS_NEEDED,
            intervals.shares(each[:, 0] / PAIRS, PAIRS, "sequences"),
        ),
        Claim.judge(
            "Preferences last longer than in shuffled sequences (p < 0.01), yet change in most "
            "sequences (our fitness rewards staying with a light; nothing rewards changing)",
            "durable, but they change",
            f"{stats.run_length:.1f} visits in a row against {stats.shuffled_run_length:.1f}, "
            f"p = {stats.shuffle_p:.3f}; {stats.changed:.0%} of sequences change",
            stats.shuffle_p < 0.01 and stats.changed > 0.5,
            f"{lengths}; " + intervals.wilson({"change": each[:, 1] > 0}, "sequences"),
        ),
        Claim.judge(
            "Its neurons are in the chosen light's bands for most of the time",
            "shown in figure 6",
            f"{stats.in_chosen_bands:.0%}, and {stats.in_other_bands:.0%} in the other light's",
            stats.in_chosen_bands > 0.5,
            intervals.bootstrap(lambda s: s[:, 2].sum() / s[:, 0].sum(), each, "sequences", ".1%"),
        ),
    ]


def judge_evolutions(evolved: list[ChoiceStats]) -> Claim:
    held = np.array([[c.holds for c in judge_choices(each)] for each in evolved])
    return Claim.judge(
        "Evolution finds an agent of which those three claims hold",
        "no count is given",
        f"in {held.all(axis=1).sum()} of {len(held)} evolutions; "
        "the three hold in {}, {} and {}".format(*held.sum(axis=0)),
        bool(held.all(axis=1).any()),
        intervals.wilson(held.all(axis=1), "evolutions"),
    )


def judge_swaps(swaps: np.ndarray) -> Claim:
    """Judge (share of the way, [followed its light, finished at the other], agent)."""
    early, late = _shares(swaps)[[0, -2], [0, 1]]
    return Claim.judge(
        f"If the lights are swapped {SWAP_SHARES[0]:.0%} of the way, it mostly follows its own; "
        f"at {SWAP_SHARES[-2]:.0%}, it mostly finishes at the other",
        "follows after an early swap, and not after a late one",
        f"early, {early:.0%} follow; late, {late:.0%} finish at the other",
        bool(early > 0.5 and late > 0.5),
        intervals.wilson({"early": swaps[0, 0], "late": swaps[-2, 1]}, "agents"),
    )


def _phases(commitment: np.ndarray) -> np.ndarray:
    """The initial state is left out: the agent has had no time to commit."""
    later = commitment[1:]
    return np.asarray((later >= COMMITTED)[(later >= COMMITTED) | (later <= OPEN)])


def judge_maps(commitments: list[np.ndarray]) -> Claim:
    shares, phases = commitments[0][1:], _phases(commitments[0])
    turns = np.array([np.count_nonzero(np.diff(_phases(each))) for each in commitments])
    return Claim.judge(
        f"Committed phases (at least {COMMITTED:.0%} of placings lead to one light) alternate with "
        f"open ones (at most {OPEN:.0%}), turning at least twice",
        "they alternate",
        f"{phases.sum()} committed and {(~phases).sum()} open of {len(shares)}, "
        f"turning {turns[0]} times; from {shares.min():.0%} to {shares.max():.0%}. It holds in "
        f"{(turns >= 2).sum()} of {len(turns)} sequences",
        turns[0] >= 2,
        intervals.wilson(turns >= 2, "sequences"),
    )


def judge_plasticity(plastic: np.ndarray, frozen: np.ndarray, crossed: np.ndarray) -> list[Claim]:
    """Judge (sequence, pair) choices of settled agents."""
    changes = {"frozen": protocols.changes(frozen), "plastic": protocols.changes(plastic)}
    without, with_it = (each.mean() for each in changes.values())
    arrived = crossed != task.NEITHER
    ends = {"first": arrived[:, :_LAST_PAIRS].mean(1), "last": arrived[:, -_LAST_PAIRS:].mean(1)}
    first, last = (each.mean() for each in ends.values())
    return [
        Claim.judge(
            f"Freezing plasticity after {protocols.SETTLING_PAIRS} pairs removes 9 in 10 changes "
            "of light",
            "not in this paper; it gives plasticity as the means of change",
            f"{without:.1f} changes in {PAIRS} pairs when frozen, {with_it:.1f} when plastic",
            bool(without < with_it / 10),
            intervals.student(changes, "sequences", ".1f", (0, PAIRS)),
        ),
        Claim.judge(
            "With left and right sensors exchanged, plasticity brings arrivals back to over half",
            "not in this paper; homeostatic adaptation, on which it builds, is meant to",
            f"{first:.0%} in the first {_LAST_PAIRS} pairs, {last:.0%} in the last of {PAIRS}",
            bool(first <= 0.5 < last),
            intervals.shares(ends, _LAST_PAIRS, "sequences"),
        ),
    ]
