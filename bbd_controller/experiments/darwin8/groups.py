"""Trains one subject on one target, and tests it under each group's condition."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.brain import Signals
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import random_bits
from bbd_controller.experiments.darwin8 import synchrony
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin_common.subjects import episode_with, naive_brain
from bbd_controller.sim.cards import KINDS

TRIALS, _COMPARED_S = 4, 5.0
FEATURE_MAPS, PHASE_MAPS = synchrony.maps("V1", "V2", "V4"), synchrony.maps("V2", "V4")
_UPSTREAM = *FEATURE_MAPS, "IT", "Goal"  # Of the scrambling.
NO_LESSONS = {"protocol.lessons": 0, "tuning.learning": False}
_CUT = {"tuning.reentry": False}
INTACT, SCRAMBLED = "intact", "phases scrambled"
CUT_LATE, CUT = "reentry cut for the test", "reentry cut throughout"
GROUPS = INTACT, CUT_LATE, CUT, SCRAMBLED
_SCRAMBLE = {"tuning.scramble": "Salience"}
_FOR_THE_TEST: dict[str, Mapping[str, Any]] = {INTACT: {}, CUT_LATE: _CUT, SCRAMBLED: _SCRAMBLE}


class Test(NamedTuple):
    on_target: float
    on_distractor: float
    pairs: np.ndarray  # See `synchrony.count_pairs`.
    example: Signals  # The brain's probes at the end of the first trial.


class SubjectResult(NamedTuple):
    tests: dict[str, Test]  # By group.
    lessons: np.ndarray  # Mean rates at the end of each intact lesson: (round, kind, feature map).
    rate_change: float  # The most that scrambling changed a rate from V1 to Goal.


def run_subject(config: Darwin8Config, anatomy: Anatomy, seed: int) -> SubjectResult:
    """Every group has the same wiring, and is shown the same shapes."""
    brain = naive_brain(anatomy, seed)
    train_seed, test_seed = random_bits(seed, config.protocol.target, 2)[:, 0].tolist()
    lessons, tests = _train(config, brain, train_seed), {}
    trained = brain.snapshot()
    for group, changes in _FOR_THE_TEST.items():
        brain.restore(trained)
        tests[group] = _test(changed(config, changes, group), brain, test_seed)
    brain.restore(trained)
    rate_change = _rate_change(config, brain, test_seed)
    brain.reset(seed)
    _train(cut := changed(config, _CUT, CUT), brain, train_seed)
    tests[CUT] = _test(cut, brain, test_seed)
    return SubjectResult(tests, lessons, rate_change)


def _train(config: Darwin8Config, brain: DarwinBrain, seed: int) -> np.ndarray:
    episode, rounds = episode_with("darwin8", config, brain, seed), config.protocol.lessons
    seen = np.zeros((rounds, len(KINDS), len(FEATURE_MAPS)))
    for lesson in range(count := rounds * len(KINDS)):
        episode.run(config.lesson_ticks // count - 1)
        kind = KINDS.index(episode.task.cards[0].kind)
        seen[lesson // len(KINDS), kind] = [brain.network.means[n].item() for n in FEATURE_MAPS]
        episode.run(1)
    episode.run(config.ticks_of(config.protocol.pause_s))
    return seen


def _test(config: Darwin8Config, brain: DarwinBrain, seed: int) -> Test:
    episode = episode_with("darwin8", changed(config, NO_LESSONS, "a test"), brain, seed)
    pairs = np.zeros((2, len(synchrony.GAPS_DEG)))
    example: Signals = {}
    for tick in range(TRIALS * config.trial_ticks):
        if tick % config.ticks_of(1) == config.ticks_of(1) - 1 and episode.task.cards:
            middle = synchrony.midline(episode.task, config.camera.half_width)
            pairs += synchrony.count_pairs(brain.network, PHASE_MAPS, middle)
        if tick == config.trial_ticks - 1:
            example = brain.probes()
        episode.run(1)
    shares = np.mean([(t.on_target, t.on_distractor) for t in episode.task.trials], axis=0)
    return Test(shares[0], shares[1], pairs, example)


def _rate_change(config: Darwin8Config, brain: DarwinBrain, seed: int) -> float:
    """Return the largest change of an upstream rate that scrambling causes on the same inputs."""
    scrambled = changed(config, NO_LESSONS | _SCRAMBLE, "a test")
    episode = episode_with("darwin8", scrambled, brain, seed)
    before, rates, ticks, most = brain.snapshot(), brain.network.rates, [], 0.0
    for _ in range(config.ticks_of(_COMPARED_S)):
        episode.run(1)
        ticks.append({name: area.copy() for name, area in rates.items()})
    brain.restore(before)
    brain.tune({"scramble": "none"})
    for then in ticks:
        brain.step({c: np.array([then[n] for n in to]) for c, to in brain.anatomy.inputs.items()})
        most = max(most, *(float(abs(rates[name] - then[name]).max()) for name in _UPSTREAM))
    return most


def column(runs: list[SubjectResult], group: str, field: str) -> np.ndarray:
    """Return one field of a group's test in each run."""
    return np.array([getattr(result.tests[group], field) for result in runs])
