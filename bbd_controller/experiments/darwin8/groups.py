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
from bbd_controller.experiments.darwin8.views import FEATURE_MAPS, Perception, perceive
from bbd_controller.experiments.darwin_common.subjects import episode_with, naive_brain

TRIALS, _COMPARED_S = 4, 5.0
_UPSTREAM = *FEATURE_MAPS, "IT", "Goal"  # Of the scrambling.
NO_LESSONS = {"protocol.lessons": 0, "tuning.learning": False}
_CUT = {"tuning.reentry": False}
INTACT, UNTAUGHT, SCRAMBLED = "intact", "no lessons", "phases scrambled"
CUT_LATE, CUT = "reentry cut for the test", "reentry cut throughout"
WITH_GAIN = {CUT_LATE: "cut for the test, with gain", CUT: "cut throughout, with gain"}
CUTS = CUT_LATE, WITH_GAIN[CUT_LATE], CUT, WITH_GAIN[CUT]
GROUPS = INTACT, *CUTS, UNTAUGHT, SCRAMBLED
_SCRAMBLE = {"tuning.scramble": "Salience"}
_FOR_THE_TEST: dict[str, Mapping[str, Any]] = {INTACT: {}, CUT_LATE: _CUT, SCRAMBLED: _SCRAMBLE}
# The best that we found for a cut network. The first restores the mean rates of V2 and V4.
MAP_GAIN, GOAL_GAIN = 1.6, 3.0


class Test(NamedTuple):
    on_target: float
    on_distractor: float
    on_target_by_colour: np.ndarray  # Beside a distractor of the other colour, and of its own.
    map_rate: float  # The mean of V2 and V4.
    pairs: np.ndarray  # See `synchrony.count_pairs`.
    places_m: np.ndarray  # (trial, second, [camera, target, distractor], [x, y])
    example: Signals  # The brain's probes at the end of the first trial.


class SubjectResult(NamedTuple):
    tests: dict[str, Test]  # By group.
    perception: Perception
    rate_change: float  # The most that scrambling changed a rate from V1 to Goal.


def with_gain(anatomy: Anatomy) -> Anatomy:
    """Return the anatomy with the drive that reentry adds made up by gain."""
    factors = dict.fromkeys(synchrony.PHASE_MAPS, MAP_GAIN) | {"Goal": GOAL_GAIN}
    areas = {
        name: area.model_copy(update={"gain": area.gain * factors.get(name, 1)})
        for name, area in anatomy.areas.items()
    }
    return anatomy.model_copy(update={"areas": areas})


def run_subject(config: Darwin8Config, anatomy: Anatomy, seed: int) -> SubjectResult:
    """Every group has the same wiring, and is shown the same shapes."""
    brain, gained = naive_brain(anatomy, seed), naive_brain(with_gain(anatomy), seed)
    train_seed, test_seed = random_bits(seed, config.protocol.target, 2)[:, 0].tolist()
    cut, naive, tests = changed(config, _CUT, CUT), brain.snapshot(), {}
    tests[UNTAUGHT] = _test(config, brain, naive, test_seed)
    taught = _teach(config, brain, naive, train_seed)
    for group, changes in _FOR_THE_TEST.items():
        tests[group] = _test(changed(config, changes, group), brain, taught, test_seed)
    tests[WITH_GAIN[CUT_LATE]] = _test(cut, gained, taught, test_seed)
    for group, own in ((CUT, brain), (WITH_GAIN[CUT], gained)):
        tests[group] = _test(cut, own, _teach(cut, own, naive, train_seed), test_seed)
    brain.restore(taught)
    rate_change = _rate_change(config, brain, test_seed)
    return SubjectResult(tests, perceive(config, brain, test_seed), rate_change)


def _teach(config: Darwin8Config, brain: DarwinBrain, state: Signals, seed: int) -> Signals:
    brain.restore(state)
    ticks = config.lesson_ticks + config.ticks_of(config.protocol.pause_s)
    episode_with("darwin8", config, brain, seed).run(ticks)
    return brain.snapshot()


def _test(config: Darwin8Config, brain: DarwinBrain, state: Signals, seed: int) -> Test:
    brain.restore(state)
    episode = episode_with("darwin8", changed(config, NO_LESSONS, "a test"), brain, seed)
    task, pairs, rates, places_m = episode.task, np.zeros((2, len(synchrony.GAPS_DEG))), [], []
    example: Signals = {}
    for tick in range(TRIALS * config.trial_ticks):
        if task.cards and (~tick % config.trial_ticks) % config.ticks_of(1) == 0:
            middle = synchrony.midline(task, config.camera.half_width)
            pairs += synchrony.count_pairs(brain.network, middle)
            rates.append([brain.network.means[name].item() for name in synchrony.PHASE_MAPS])
            places_m.append([task.camera[:2, 3].copy(), *(c.centre_m[:2] for c in task.pair)])
        if tick == config.trial_ticks - 1:
            example = brain.probes()
        episode.run(1)
    on_target, on_distractor = np.transpose([(t.on_target, t.on_distractor) for t in task.trials])
    is_alike = np.array([t.target.split("_")[0] in t.distractor for t in task.trials])
    by_colour = np.array([on_target[~is_alike].mean(), on_target[is_alike].mean()])
    shares = on_target.mean(), on_distractor.mean(), by_colour
    by_trial_m = np.reshape(places_m, (TRIALS, -1, 3, 2))
    return Test(*shares, float(np.mean(rates)), pairs, by_trial_m, example)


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
