"""The measurements of one reproduction, and the paper's claims, judged on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.conditioning import SCORED, TRAINING
from bbd_controller.experiments.darwin7.encounters import CORRECT, Encounter, correct
from bbd_controller.experiments.darwin7.recorded_views import CLASSES
from bbd_controller.experiments.darwin_common.subjects import rank_sum_p
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure

LEARNING_FIGURE, MAPS_FIGURE, CATEGORIES_FIGURE = "learning.png", "it_maps.png", "categories.png"
CRITERION, ALPHA = 0.9, 0.05
FEW_UNITS = 32
WITHIN, WITHIN_SD = 0.266, 0.10
BETWEEN, BETWEEN_SD = np.array([0.221, 0.269, 0.200]), np.array([0.09, 0.11, 0.10])
# Table 1 as (group, class), in the order of perception.HISTORIES and of CLASSES.
TABLE_1 = np.array([[88.8, 54, 24.2], [72.9, 55.6, 24.4], [89.9, 57.7, 17.9], [91.6, 31.5, 23.8]])
_WITHHELD = np.array([[c not in shown for c in CLASSES] for shown in perception.HISTORIES.values()])
_LATE = f"blocks {TRAINING + 1} to {TRAINING + SCORED} of each kind"
_NO_FIGURE = "yes, with no figure given"


@dataclass(frozen=True)
class Results:
    phases: dict[str, list[list[Encounter]]]  # By group or phase, then by subject.
    patterns: np.ndarray  # IT after conditioning by sight: (subject, class, clip, view, unit).
    it_shape: tuple[int, int]
    examples: np.ndarray  # An image of each class.
    decoding: np.ndarray  # (subject, size of sample).
    frequency: np.ndarray  # (subject, class that was common, class tested).
    shuffling: np.ndarray  # (subject, [in order, shuffled]).
    history: np.ndarray  # (group, run, class tested).

    def curves(self, phase: str, blocks: int) -> np.ndarray:
        """Return right responses as ([good, bad], subject, block). A block never met is wrong."""
        right = np.zeros((len(CORRECT), len(self.phases[phase]), blocks))
        for row, kind in enumerate(CORRECT):
            for subject, encounters in enumerate(self.phases[phase]):
                met = correct(encounters, kind)[:blocks]
                right[row, subject, : len(met)] = met
        return right

    @property
    def common_and_rare(self) -> tuple[np.ndarray, np.ndarray]:
        """Units that respond to a class when it was common, and when rare: (subject, class)."""
        common = np.diagonal(self.frequency, axis1=1, axis2=2)
        return common, (self.frequency.sum(axis=1) - common) / (common.shape[1] - 1)

    @property
    def history_p(self) -> np.ndarray:
        """Rank-sum tests against the control: (group after the control, class)."""
        return np.array([rank_sum_p(group, self.history[0]) for group in self.history[1:]])


def judge(results: Results) -> list[Claim]:
    parts = {
        LEARNING_FIGURE: (_conditioning, _controls, _value),
        MAPS_FIGURE: (_patterns,),
        CATEGORIES_FIGURE: (_decoding, _experience, _history),
    }
    return [
        c for name, own in parts.items() for part in own for c in with_figure(name, part(results))
    ]


def _scored(results: Results, phase: str, skipped: int = TRAINING) -> np.ndarray:
    """Return whether each scored response was right, as ([good, bad], subject, block)."""
    return results.curves(phase, skipped + SCORED)[..., skipped:]


def _interval(scored: np.ndarray) -> str:
    good, bad = scored.mean(axis=2)
    return intervals.shares({"good": good, "bad": bad}, SCORED, "subjects")


def _classes(values: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(CLASSES, values.T, strict=True))


def _good_and_bad(scores: np.ndarray) -> str:
    return f"good {scores[0]:.1%}, bad {scores[1]:.1%}"


def _by_class(values: Iterable[float], form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in zip(CLASSES, values, strict=True))


def _conditioning(results: Results) -> Iterator[Claim]:
    for phase, how, published in (
        ("sight", "by sight, with silent blocks", "over 90%"),
        ("sound", "by sound, with plain blocks", "over 90%"),
        ("turtlebot3", "by sight on a TurtleBot3 with no gripper", "not tried"),
    ):
        scored = _scored(results, phase)
        scores = scored.mean(axis=(1, 2))
        claim = f"Over 90% of responses before tasting are right on {_LATE}: {how}"
        holds = scores.min() > CRITERION
        yield Claim.judge(claim, published, _good_and_bad(scores), holds, _interval(scored))
    scored = _scored(results, "tone after", skipped=0)
    scores = scored.mean(axis=(1, 2))
    before = [e.response != "none" for subject in results.phases["tone before"] for e in subject]
    yield Claim.judge(
        "Second order: a tone that came with a pattern, never with a taste, gets over 90% right",
        "over 90%",
        f"{_good_and_bad(scores)}; before pairing, {sum(before)} responses to {len(before)} tones",
        bool(scores.min() > CRITERION),
        _interval(scored),
    )


def _controls(results: Results) -> Iterator[Claim]:
    met = [each for subject in results.phases["no value"] for each in subject]
    conditioned = sum(each.response != "none" for each in met)
    learned = [any(e.response != "none" for e in subject) for subject in results.phases["no value"]]
    innate = sum(each.taste_response != "none" for each in met)
    yield Claim.judge(
        "With the value area lesioned, nothing is learned, though taste still causes responses",
        "not tried",
        f"{conditioned} conditioned responses and {innate} to taste, on {len(met)} blocks",
        conditioned == 0 and innate > CRITERION * len(met),
        intervals.wilson({"subjects that learn": learned}, "subjects"),
    )
    senses = "sight", "sound"
    usual = np.array([_scored(results, sense).mean(axis=(1, 2)) for sense in senses])
    scored = {f"by {sense}": _scored(results, f"swapped {sense}") for sense in senses}
    swapped = np.array([each.mean(axis=(1, 2)) for each in scored.values()])
    by_subject = {name: each.mean(axis=2).mean(axis=0) for name, each in scored.items()}
    yield Claim.judge(
        "With the tastes swapped, the opposite is learned: over 90%, and within 5 points overall",
        "not tried",
        f"by sight {_good_and_bad(swapped[0])}; by sound {_good_and_bad(swapped[1])}; "
        f"overall {swapped.mean():.1%} against {usual.mean():.1%}",
        bool(swapped.min() > CRITERION and abs(swapped.mean() - usual.mean()) <= 0.05),
        intervals.shares(by_subject, 2 * SCORED, "subjects"),
    )


def _value(results: Results) -> Iterator[Claim]:
    subjects = results.phases["sight"]
    first = [each for subject in subjects for each in subject[:1]]
    late = [each for subject in subjects for each in subject[2 * TRAINING :]]
    at_the_cue = {
        name: [_mean([each.value_before for each in subject[part]]) for subject in subjects]
        for name, part in (("naive", slice(1)), ("trained", slice(2 * TRAINING, None)))
    }
    naive, cue = (_mean([each.value_before for each in part]) for part in (first, late))
    taste, later = (_mean([e.value_after for e in part if e.tasted]) for part in (first, late))
    yield Claim.judge(
        "The value response comes to start at the cue: from under a tenth of that to taste, "
        "to over half",
        _NO_FIGURE,
        f"peak at the cue from {naive:.2f} to {cue:.2f}; at the taste from {taste:.2f} to "
        f"{later:.2f}",
        naive < taste / 10 and cue > taste / 2,
        "at the cue, " + intervals.student(at_the_cue, "subjects", ".2f", (0, 1)),
    )


def _mean(values: list[float]) -> float:
    return sum(values) / max(len(values), 1)


def _overlap_by_class(subjects: np.ndarray) -> dict[str, np.ndarray]:
    return _classes(perception.overlaps(subjects)[1].mean(axis=0))


def _patterns(results: Results) -> Iterator[Claim]:
    within, between = perception.overlaps(results.patterns)
    yield Claim.judge(
        "One subject's IT patterns for different classes overlap as published, within one SD",
        f"{WITHIN:.1%} (SD {WITHIN_SD:.2f})",
        f"{within.mean():.1%} (SD {within.std(ddof=1):.2f})",
        bool(abs(within.mean() - WITHIN) <= WITHIN_SD),
        intervals.student(within, "subjects", ".1%", (0, 1)),
    )
    yield Claim.judge(
        "Different subjects' IT patterns for one class overlap as published, within one SD",
        f"{_by_class(BETWEEN, '.1%')} (SD 0.09 to 0.11)",
        _by_class(between.mean(axis=0), ".1%"),
        bool((abs(between.mean(axis=0) - BETWEEN) <= BETWEEN_SD).all()),
        intervals.jackknife(_overlap_by_class, results.patterns, "subjects", ".1%"),
    )


def _decoding(results: Results) -> Iterator[Claim]:
    few = {f"{FEW_UNITS} units": results.decoding[:, perception.SAMPLE_SIZES.index(FEW_UNITS)]}
    accuracy = dict(zip(perception.SAMPLE_SIZES, results.decoding.mean(axis=0), strict=True))
    yield Claim.judge(
        f"{FEW_UNITS} random IT units tell the three classes apart in over 90% of new views",
        'a "very small" sample does',
        ", ".join(f"{size} units {accuracy[size]:.1%}" for size in (4, 8, 16, FEW_UNITS)),
        bool(accuracy[FEW_UNITS] > CRITERION),
        intervals.student(few, "subjects", ".1%", (0, 1)),
    )


def _experience(results: Results) -> Iterator[Claim]:
    common, rare = results.common_and_rare
    p, gain = rank_sum_p(common, rare), _classes(common - rare)
    common, rare = np.median(common, axis=0), np.median(rare, axis=0)
    yield Claim.judge(
        "In a naive subject, each class gets more IT units when it is common than when it is rare",
        _NO_FIGURE,
        f"common: {_by_class(common, '.0f')}; rare: {_by_class(rare, '.0f')}; p <= {p.max():.2g}",
        bool((common > rare).all() and p.max() < ALPHA),
        "mean gain: " + intervals.student(gain, "subjects", "+.0f"),
    )
    ordered, shuffled = results.shuffling.T
    p = rank_sum_p(ordered, shuffled)
    yield Claim.judge(
        "Shuffling the frames takes away at least half of invariant recognition",
        "it does not occur",
        f"{ordered.mean():.0%} of views in order, {shuffled.mean():.0%} shuffled; p = {p:.2g}",
        bool(shuffled.mean() <= ordered.mean() / 2 and p < ALPHA),
        intervals.student({"in order": ordered, "shuffled": shuffled}, "subjects", ".0%", (0, 1)),
    )


def _history(results: Results) -> Iterator[Claim]:
    medians, withheld = np.median(results.history, axis=1), _WITHHELD[1:]
    differs = results.history_p < ALPHA

    def cells(table: np.ndarray, stars: np.ndarray, chosen: np.ndarray) -> str:
        return ", ".join(
            f"{CLASSES[c]} {table[0, c]:g} to {table[g + 1, c]:g}{'*' * int(stars[g, c])}"
            for g, c in np.argwhere(chosen)
        )

    shrinks = differs & (medians[1:] < medians[0])
    for claim, chosen, holds in (
        ("a class that is no longer seen loses IT units", withheld, shrinks[withheld].all()),
        ("the classes that are still seen do not change", ~withheld, not differs[~withheld].any()),
    ):
        runs, groups = results.history, list(perception.HISTORIES)
        pairs = {
            f"{CLASSES[c]} ({groups[g + 1]})": (runs[g + 1, :, c], runs[0, :, c])
            for g, c in np.argwhere(chosen)
        }
        yield Claim.judge(
            f"Table 1: {claim} (medians, from the control; * rank-sum p < {ALPHA})",
            cells(TABLE_1, withheld, chosen),
            cells(medians, differs, chosen),
            bool(holds),
            "mean change: " + intervals.welch(pairs, "runs", "+.0f"),
        )
