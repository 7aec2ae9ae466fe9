"""The claims on conditioning, the selection of actions and the value system."""

from collections.abc import Iterable, Iterator

import numpy as np

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.encounters import Encounter, Kind
from bbd_controller.experiments.darwin7.frozen import GAINS
from bbd_controller.experiments.darwin7.results import CRITERION, NO_FIGURE, Results
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control

_SENSES = "sight", "sound"
_NOT_TRIED = "not tried"


def judge(results: Results) -> Iterator[Claim]:
    for part in (_conditioning, _mistakes, _plasticity, _actions, _value, _other_groups):
        yield from part(results)


def _good_and_bad(scores: np.ndarray) -> str:
    return f"good {scores[0]:.1%}, bad {scores[1]:.1%}"


def _interval(results: Results, phase: str) -> str:
    good, bad = results.scored(phase).mean(axis=2)
    return intervals.shares({"good": good, "bad": bad}, results.sizes.scored, "subjects")


def _control(results: Results, phase: str, change: str) -> Control:
    scores = results.scores(phase)
    return Control(f"{change}: {_good_and_bad(scores)}", scores.min() <= CRITERION)


def _no_value(results: Results) -> Control:
    return _control(results, "no value", "Value lesioned, with both cues")


def _late(results: Results) -> str:
    sizes = results.sizes
    return f"blocks {sizes.training + 1} to {sizes.training + sizes.scored} of each kind"


def _mean(values: Iterable[float]) -> float:
    values = list(values)
    return sum(values) / len(values) if values else np.nan


def _trained(results: Results, kind: Kind) -> list[list[Encounter]]:
    """Return each subject's scored encounters with a kind of block, by sight."""
    own = ([each for each in subject if each.kind == kind] for subject in results.phases["sight"])
    return [each[results.sizes.training :][: results.sizes.scored] for each in own]


def _pooled(subjects: list[list[Encounter]], kind: Kind | None = None) -> list[Encounter]:
    return [each for subject in subjects for each in subject if kind in (None, each.kind)]


def _conditioning(results: Results) -> Iterator[Claim]:
    late, no_value = _late(results), _no_value(results)
    right = f"Over 90% of responses before tasting are right on {late}"
    second = (
        "Second order: a tone that came with a pattern, never with a taste, gets over 90% right"
    )
    unpaired = _control(results, "tone unpaired", "The same subjects, without the pairing")
    for phase, claim, control in (
        ("sight", f"{right}: by sight, with silent blocks", no_value),
        ("sound", f"{right}: by sound, with plain blocks", no_value),
        ("tone paired", second, unpaired),
        ("turtlebot3", f"{right}: by sight on a TurtleBot3 with no gripper", None),
    ):
        scores, is_ours = results.scores(phase), phase == "turtlebot3"
        yield Claim.judge(
            claim,
            _NOT_TRIED if is_ours else "over 90%",
            _good_and_bad(scores),
            scores.min() > CRITERION,
            _interval(results, phase),
            source="ours" if is_ours else "paper",
            control=control,
            fitted="the rule `appetite`" if phase == "sight" else "",
        )


def _mistakes(results: Results) -> Iterator[Claim]:
    wrong = 1 - np.array([results.scored(sense) for sense in _SENSES])
    yield Claim.judge(
        f"Performance never reaches perfection: there are mistakes on {_late(results)}",
        '"occasional" ones',
        f"{wrong.sum():.0f} in {wrong.size} responses, by sight and by sound",
        wrong.any(),
        intervals.shares(wrong.mean(axis=(0, 1, 3)), wrong[:, :, 0].size, "subjects"),
    )


def _plasticity(results: Results) -> Iterator[Claim]:
    in_it = [perception.gripped(each) for each in (results.naive_it, results.it)]
    # The first two pairs of classes are blobs with each kind of stripes.
    seen = [perception.overlaps(each.swapaxes(0, 1))[:2].mean(axis=0) for each in in_it]
    heard = perception.overlaps(results.aud.transpose(2, 1, 0, 3))[0]
    gains = ", ".join(map(str, GAINS))
    for sense, area, cues, (naive, trained) in (
        ("sight", "IT", "blobs and stripes", seen),
        ("sound", "Aud", "the two tones", heard),
    ):
        best, scores = results.best_frozen(area), results.scores(sense)
        change = f"Sensory synapses of {area} frozen, at the best of {gains} times their weights"
        yield Claim.judge(
            f"Categories in {area} must be learned: the overlap of {cues} falls by over half, "
            f"and conditioning by {sense} needs that plasticity",
            NO_FIGURE,
            f"overlap from {naive.mean():.0%} to {trained.mean():.0%}; {_good_and_bad(scores)}",
            trained.mean() < naive.mean() / 2 and scores.min() > CRITERION,
            intervals.student({"naive": naive, "trained": trained}, "subjects", ".0%", (0, 1)),
            control=_control(results, best, f"{change} ({best.split()[-1]})"),
        )


def _actions(results: Results) -> Iterator[Claim]:
    good, bad = (_trained(results, kind) for kind in ("good", "bad"))
    gripped = [_mean(each.tasted for each in subject) for subject in good]
    left = [_mean(not each.held_s for each in subject) for subject in bad]
    by_taste = [each.trigger == "taste" for one in results.phases["sight"] for each in one[:1]]
    lesioned = results.phases["no motor areas"]
    left_if_lesioned = _mean(not each.held_s for each in _pooled(lesioned, "bad"))
    change = "Both motor areas lesioned after conditioning"
    yield Claim.judge(
        "The motor areas select the action: at first by taste. Then the robot still grips over 90% "
        "of good blocks, and backs away from over 90% of bad ones without gripping",
        "over 90%",
        f"{sum(by_taste)} of {len(by_taste)} first responses by taste; grips {_mean(gripped):.1%} "
        f"of good blocks, and leaves {_mean(left):.1%} of bad ones",
        all(by_taste) and _mean(gripped) > CRITERION and _mean(left) > CRITERION,
        intervals.shares({"grips": gripped, "leaves": left}, results.sizes.scored, "subjects"),
        control=Control(f"{change}: leaves {left_if_lesioned:.0%}", left_if_lesioned <= CRITERION),
    )

    def times(met: list[Encounter]) -> tuple[float, float]:
        return _mean(each.looked_s for each in met), _mean(each.held_s for each in met)

    intact, without = times(_pooled(good)), times(_pooled(lesioned, "good"))
    text = "waits {:.1f} s at a good block, and holds it for {:.1f} s".format
    each_subject = dict(zip(("waits", "holds"), np.transpose(list(map(times, good))), strict=True))
    yield Claim.judge(
        "An appetitive response changes the action: the robot grips within 0.5 s of arriving",
        _NOT_TRIED,
        text(*intact),
        intact[0] < 0.5,
        intervals.student(each_subject, "subjects", ".1f", (0, np.inf)),
        source="ours",
        control=Control(f"{change}: {text(*without)}", without[0] >= 0.5),
    )


def _value(results: Results) -> Iterator[Claim]:
    first = _pooled([subject[:1] for subject in results.phases["sight"]])
    naive_cue, naive = _mean(e.value_before for e in first), _mean(e.value_after for e in first)
    late = list(zip(_trained(results, "good"), _trained(results, "bad"), strict=True))
    cue = [_mean(each.value_before for each in good + bad) for good, bad in late]
    taste = [_mean(each.value_after for each in good + bad if each.tasted) for good, bad in late]
    uncued = _mean(e.value_after for e in _pooled(results.phases["no cue"], "good") if e.tasted)
    yield Claim.judge(
        "The value response shifts from the taste to the cue. Of the first response to a taste, "
        "that to the cue grows from under a tenth to over half, and that to taste falls below half",
        NO_FIGURE,
        f"peak at the cue from {naive_cue:.2f} to {_mean(cue):.2f}; at the taste from {naive:.2f} "
        f"to {_mean(taste):.2f}",
        naive_cue < naive / 10 and _mean(cue) > naive / 2 > _mean(taste),
        "trained, " + intervals.student({"cue": cue, "taste": taste}, "subjects", ".2f", (0, 1)),
        control=Control(
            f"IT lesioned after conditioning, so that nothing predicts a good taste: {uncued:.2f}",
            uncued > naive / 2,
        ),
        fitted="the weights onto Value, and its inhibition",
    )


def _other_groups(results: Results) -> Iterator[Claim]:
    met = _pooled(results.phases["no value"])
    conditioned = sum(each.response != "none" for each in met)
    learned = [any(e.response != "none" for e in subject) for subject in results.phases["no value"]]
    innate = sum(each.taste_response != "none" for each in met)
    yield Claim.judge(
        "With the value area lesioned, nothing is learned, though taste still causes responses",
        _NOT_TRIED,
        f"{conditioned} conditioned responses and {innate} to taste, on {len(met)} blocks",
        conditioned == 0 and innate > CRITERION * len(met),
        intervals.wilson({"subjects that learn": learned}, "subjects"),
        source="ours",
    )
    usual = np.array([results.scores(sense) for sense in _SENSES])
    swapped = np.array([results.scores(f"swapped {sense}") for sense in _SENSES])
    by_subject = {f"by {s}": results.scored(f"swapped {s}").mean(axis=(0, 2)) for s in _SENSES}
    yield Claim.judge(
        "With the tastes swapped, the opposite is learned: over 90%, and within 5 points overall",
        _NOT_TRIED,
        f"by sight {_good_and_bad(swapped[0])}; by sound {_good_and_bad(swapped[1])}; "
        f"overall {swapped.mean():.1%} against {usual.mean():.1%}",
        swapped.min() > CRITERION and abs(swapped.mean() - usual.mean()) <= 0.05,
        intervals.shares(by_subject, 2 * results.sizes.scored, "subjects"),
        source="ours",
    )
