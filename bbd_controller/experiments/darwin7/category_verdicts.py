"""The claims on IT's categories and their development."""

from collections.abc import Iterable, Iterator

import numpy as np

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.development import HISTORIES
from bbd_controller.experiments.darwin7.frozen import GAINS
from bbd_controller.experiments.darwin7.presentations import CLASSES
from bbd_controller.experiments.darwin7.results import CRITERION, NO_FIGURE, Results
from bbd_controller.experiments.darwin_common.subjects import rank_sum_p
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control
from bbd_controller.reproduce.intervals import SIGNIFICANT

FEW_UNITS = 32
WITHIN, WITHIN_SD = 0.266, 0.10
BETWEEN, BETWEEN_SD = np.array([0.221, 0.269, 0.200]), np.array([0.09, 0.11, 0.10])
# Table 1 as (group, class), in the order of HISTORIES and of CLASSES.
TABLE_1 = np.array([[88.8, 54, 24.2], [72.9, 55.6, 24.4], [89.9, 57.7, 17.9], [91.6, 31.5, 23.8]])
_WITHHELD = np.array([[c not in shown for c in CLASSES] for shown in HISTORIES.values()])


def judge_patterns(results: Results) -> list[Claim]:
    return [_within(results), _between(results), _variation(results)]


def judge_development(results: Results) -> list[Claim]:
    return [_decoding(results), *_invariance(results), _frequency(results), *_history(results)]


def _classes(values: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(CLASSES, values.T, strict=True))


def _by_class(values: Iterable[float], form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in zip(CLASSES, values, strict=True))


def _within(results: Results) -> Claim:
    both = results.it, results.naive_it
    within, naive = (perception.within_subjects(perception.gripped(each)) for each in both)
    return Claim.judge(
        "One subject's IT patterns for different classes overlap as published, within one SD",
        f"{WITHIN:.1%} (SD {WITHIN_SD:.2f})",
        f"{within.mean():.1%} (SD {within.std(ddof=1):.2f})",
        abs(within.mean() - WITHIN) <= WITHIN_SD,
        intervals.student(within, "subjects", ".1%", (0, 1)),
        control=Control(
            f"The same subjects before any learning: {naive.mean():.1%}",
            abs(naive.mean() - WITHIN) > WITHIN_SD,
        ),
        fitted="the rule `categories`, above all its `competition`",
    )


def _between(results: Results) -> Claim:
    def by_class(subjects: np.ndarray) -> np.ndarray:
        return np.asarray(perception.overlaps(subjects).mean(axis=0))

    def is_as_published(overlaps: np.ndarray) -> np.bool_:
        return np.all(abs(overlaps - BETWEEN) <= BETWEEN_SD)

    subjects = perception.gripped(results.it)
    between, null = by_class(subjects), by_class(perception.permuted(subjects))
    return Claim.judge(
        "Different subjects' IT patterns for one class overlap as published, within one SD",
        f"{_by_class(BETWEEN, '.1%')} (SD 0.09 to 0.11)",
        _by_class(between, ".1%"),
        is_as_published(between),
        intervals.jackknife(lambda each: _classes(by_class(each)), subjects, "subjects", ".1%"),
        control=Control(
            f"Each subject's units randomly permuted: {_by_class(null, '.1%')}",
            not is_as_published(null) and np.all(null < between),
        ),
        fitted="the inhibition in IT, which is weaker at its edges in every subject",
    )


def _variation(results: Results) -> Claim:
    repeats = perception.overlaps(
        np.moveaxis(results.it[..., -1, :], 2, 0)
    )  # Pair, subject, class.
    identical = np.count_nonzero(repeats > 1 - 1e-6)
    return Claim.judge(
        "Two blocks of a class in the gripper never evoke identical patterns in IT",
        NO_FIGURE,
        f"{identical} of {repeats.size} pairs are identical; mean overlap {repeats.mean():.1%}",
        not identical,
        intervals.student(repeats.mean(axis=(0, 2)), "subjects", ".1%", (0, 1)),
        source="ours",  # The paper says so, but it follows from the camera's noise.
    )


def _decoding(results: Results) -> Claim:
    at = perception.SAMPLE_SIZES.index(FEW_UNITS)
    accuracy = dict(zip(perception.SAMPLE_SIZES, results.decoding.mean(axis=0), strict=True))
    null = np.mean([perception.decoding(each, 0, is_mislabelled=True)[at] for each in results.it])
    few = {f"{FEW_UNITS} units": results.decoding[:, at]}
    return Claim.judge(
        f"{FEW_UNITS} random IT units tell the three classes apart in over 90% of new views",
        'a "very small" sample does',
        ", ".join(f"{size} units {accuracy[size]:.1%}" for size in (4, 8, 16, FEW_UNITS)),
        accuracy[FEW_UNITS] > CRITERION,
        intervals.student(few, "subjects", ".1%", (0, 1)),
        control=Control(f"The decoder fitted to shuffled labels: {null:.1%}", null <= CRITERION),
    )


def _invariance(results: Results) -> Iterator[Claim]:
    behaving, shuffled, *frozen = results.recognition.T
    best = np.argmax(np.mean(frozen, axis=1))
    measured = f"{behaving.mean():.0%} of views, by the nearest class; chance is 33%"
    gains = ", ".join(map(str, GAINS))
    for claim, published, change, control, is_gone in (
        (
            "Invariant recognition arises by plasticity: over 90% of views of other sizes and "
            "positions are named by the patterns in the gripper",
            NO_FIGURE,
            f"Sensory synapses of IT frozen, at the best of {gains} times their weights "
            f"({GAINS[best]})",
            frozen[best],
            frozen[best].mean() <= CRITERION,
        ),
        (
            "Shuffling the frames takes away at least half of invariant recognition",
            "it does not occur",
            "The frames that the robot saw, shuffled",
            shuffled,
            shuffled.mean() <= behaving.mean() / 2,
        ),
    ):
        p, both = rank_sum_p(behaving, control), {"behaving": behaving, "control": control}
        text = f"{change}: {control.mean():.0%}, p = {p:.2g}"
        yield Claim.judge(
            claim,
            published,
            measured,
            behaving.mean() > CRITERION,
            intervals.student(both, "subjects", ".0%", (0, 1)),
            control=Control(text, bool(is_gone and p < SIGNIFICANT)),
            fitted="the persistence of IT, and the rule `categories`",
        )


def _frequency(results: Results) -> Claim:
    def has_more(first: np.ndarray, second: np.ndarray) -> np.bool_:
        is_higher = np.median(first, axis=0) > np.median(second, axis=0)
        return np.all(is_higher & (rank_sum_p(first, second) < SIGNIFICANT))

    def medians(counts: np.ndarray) -> str:
        return _by_class(np.median(counts, axis=0), ".0f")

    common, (one, other) = results.when_common, results.when_rare
    rare = (one + other) / 2
    return Claim.judge(
        "In a naive subject, each class gets more IT units when it is common than when it is rare",
        NO_FIGURE,
        f"common: {medians(common)}; rare: {medians(rare)}; "
        f"p <= {rank_sum_p(common, rare).max():.2g}",
        has_more(common, rare),
        "mean gain: " + intervals.student(_classes(common - rare), "subjects", "+.0f"),
        control=Control(
            f"Two runs in which the class is equally rare: {medians(one)}; and {medians(other)}",
            not (has_more(one, other) or has_more(other, one)),
        ),
    )


def _history(results: Results) -> Iterator[Claim]:
    runs, groups, withheld = results.history, list(HISTORIES), _WITHHELD[1:]
    medians, adults = np.median(runs, axis=1), np.median(results.adults, axis=0)
    differs = np.array([rank_sum_p(group, runs[0]) for group in runs[1:]]) < SIGNIFICANT

    def cells(table: np.ndarray, stars: np.ndarray, chosen: np.ndarray) -> str:
        return ", ".join(
            f"{CLASSES[c]} {table[0, c]:g} to {table[g + 1, c]:g}{'*' * int(stars[g, c])}"
            for g, c in np.argwhere(chosen)
        )

    loses = (differs & (medians[1:] < medians[0]))[withheld].all()
    fades = (rank_sum_p(runs[0], results.adults) < SIGNIFICANT) & (medians[0] < adults)
    all_seen = Control(
        f"All classes still seen: from {_by_class(adults, 'g')} to {_by_class(medians[0], 'g')}",
        not fades.any(),
    )
    for claim, chosen, holds, control in (
        ("a class that is no longer seen loses IT units", withheld, loses, all_seen),
        (
            "the classes that are still seen do not change",
            ~withheld,
            not differs[~withheld].any(),
            None,
        ),
    ):
        pairs = {
            f"{CLASSES[c]} ({groups[g + 1]})": (runs[g + 1, :, c], runs[0, :, c])
            for g, c in np.argwhere(chosen)
        }
        yield Claim.judge(
            f"Table 1: {claim} (medians, from the control; * rank-sum p < {SIGNIFICANT})",
            cells(TABLE_1, withheld, chosen),
            cells(medians, differs, chosen),
            holds,
            "mean change: " + intervals.welch(pairs, "runs", "+.0f"),
            control=control,
            fitted="the rule `categories`",
        )
