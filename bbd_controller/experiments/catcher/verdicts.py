"""The claims about the catcher, with their criteria and controls."""

from collections.abc import Iterator, Mapping

import numpy as np

from bbd_controller.core.confidence import wilson_bounds
from bbd_controller.experiments.catcher import oscillator
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control, Source
from bbd_controller.reproduce.prevalence import count

PUBLISHED_SUCCESS = 0.85
INSTRUCTIONS = "circles", "diamonds"
FOCUS, OPEN, HALF_OPEN = "focus control", "fixed open", "fixed half open"
_SHUFFLES = 20_000
_MIN_SHARE = 0.1  # Of catches, and of avoidances, with the oscillator.
_FITTED = "the rays' length, the fan, the speeds and the offsets; the agent is the best of several"


def _worst_success_by_size(trials: np.ndarray) -> dict[str, float]:
    right, total = trials.sum(axis=0).swapaxes(0, 1)
    return {f"({quarter})": share for quarter, share in enumerate((right / total).min(axis=0), 1)}


def judge_success(
    counts: np.ndarray, size_m: tuple[float, float], by_width: np.ndarray, evolved: np.ndarray
) -> Iterator[Claim]:
    """Judge (instruction, trial, [obeyed, total], bin), beside the successes of new evolutions."""
    right, total = np.moveaxis(counts.sum(axis=-1), -1, 0)
    by_size = _worst_success_by_size(trials := counts.swapaxes(0, 1)).values()
    for told, success, limit in zip(INSTRUCTIONS, right / total, by_width, strict=True):
        yield Claim.judge(
            f"Told to catch {told}, the best agent catches those and avoids the others in over "
            f"{PUBLISHED_SUCCESS:.0%} of drops, of sizes {size_m[0]:g} to {size_m[1]:g} m",
            "over 85%, for a relatively large range of sizes",
            f"{success.mean():.1%}, in {len(success):,} trials. With random instructions, "
            f"{count(evolved > PUBLISHED_SUCCESS)} new, shorter evolutions pass the mark",
            success.mean() > PUBLISHED_SUCCESS,
            intervals.shares(success, total[0, 0], "trials"),
            control=Control(
                f"The best threshold on the same objects' exact widths: {limit:.1%}",
                limit <= PUBLISHED_SUCCESS,
            ),
            fitted=_FITTED,
        )
    yield Claim.judge(
        "That holds within each quarter of those sizes, under the worse instruction",
        "no figure is given by size",
        ", ".join(f"{share:.1%}" for share in by_size),
        min(by_size) > PUBLISHED_SUCCESS,
        intervals.bootstrap(_worst_success_by_size, trials, "trials", ".1%"),
        source="ours",
    )


def judge_shape(
    any_width: np.ndarray, shared: np.ndarray, shared_m: np.ndarray, drops: int
) -> Iterator[Claim]:
    """Judge each trial's success when the shapes are equally wide, so that width gives 50%."""
    yield Claim.judge(
        "It goes by shape: it does as well when diamonds are no wider than circles",
        "cited from Di Paolo and Harvey (2003), for other sensors; no figure is given",
        f"{any_width.mean():.1%}, where chance is 50%",
        any_width.mean() > PUBLISHED_SUCCESS,
        intervals.shares(any_width, 2 * drops, "trials"),
        source="ours",
    )
    yield Claim.judge(
        "It does not go by width alone: it beats chance on circles and diamonds of equal widths, "
        f"from {shared_m[0]:.2f} to {shared_m[1]:.2f} m",
        "not in the paper",
        f"{shared.mean():.1%}, where chance is 50%",
        wilson_bounds(shared.mean(), len(shared))[0] > 0.5,
        intervals.shares(shared, 2 * drops, "trials"),
        source="ours",
    )


def _p_value_of_gain(runs: np.ndarray, baseline: np.ndarray) -> float:
    pooled = np.tile(np.concatenate([runs, baseline]), (_SHUFFLES, 1))
    shuffled = np.random.default_rng(0).permuted(pooled, axis=1)[:, : len(runs)]
    return float(1 + np.count_nonzero(shuffled.sum(axis=1) >= runs.sum() - 1e-9)) / (1 + _SHUFFLES)


def judge_focus(final: Mapping[str, np.ndarray], generations: int) -> Iterator[Claim]:
    """Judge the success of each evolution's champion, by the kind of its fan."""

    def summary(fan: str) -> str:
        runs = final[fan]
        return f"{runs.mean():.1%} ({runs.min():.1%} to {runs.max():.1%}, {len(runs)} evolutions)"

    best = max((OPEN, HALF_OPEN), key=lambda fan: final[fan].mean())
    rows: list[tuple[str, str, Source]] = [
        ("the best fixed fan", best, "paper"),
        ("a fan that stays half open", HALF_OPEN, "ours"),
    ]
    for rival, fan, source in rows:
        p_value = _p_value_of_gain(final[FOCUS], final[fan])
        yield Claim.judge(
            f"Focus control does better than {rival}, after {generations:,} generations "
            "(one-sided permutation test, p < 0.05)",
            "higher mean fitness over 10 runs",
            summary(FOCUS),
            final[FOCUS].mean() > final[fan].mean(),
            intervals.welch({"gain": (final[FOCUS], final[fan])}, "evolutions or more", "+.1%"),
            source=source,
            control=Control(
                f"Evolved with the fan {fan}: {summary(fan)}, p = {p_value:.2g}",
                p_value < intervals.SIGNIFICANT,
            ),
        )


def judge_circuit() -> Claim:
    def stable_rates(in_sight: bool) -> list[float]:
        circuit = oscillator.circuit(in_sight)
        return [circuit.rate(e.state)[0] for e in circuit.equilibria() if e.stability == "stable"]

    free, held = stable_rates(False), stable_rates(True)
    return Claim.judge(
        "The hand-built circuit oscillates with nothing in sight, and has a low and a high fixed "
        "point with an object in sight",
        "shown in figure 3; it holds by construction",
        f"{len(free)} stable points; with an object, at {' and '.join(f'{z:.2f}' for z in held)}",
        not free and sorted(rate > 0.5 for rate in held) == [False, True],
        DETERMINISTIC,
        source="ours",
        fitted="the circuit's weights and biases",
    )


def judge_oscillator(
    by_shape: np.ndarray, by_trial: np.ndarray, if_cut: np.ndarray, drops: int
) -> Claim:
    """Judge the shares caught as (shape, trial), and the shares obeyed in each trial."""

    def varies(caught: np.ndarray) -> bool:
        return bool(np.minimum(caught.mean(axis=1), 1 - caught.mean(axis=1)).min() >= _MIN_SHARE)

    def measured(caught: np.ndarray) -> str:
        return "caught {:.1%} of circles and {:.1%} of diamonds".format(*caught.mean(axis=1))

    named = {**dict(zip(INSTRUCTIONS, by_shape, strict=True)), "as it said": by_trial}
    return Claim.judge(
        "With the oscillator, the same object is sometimes caught and sometimes avoided (each at "
        f"least {_MIN_SHARE:.0%}), as the oscillator says in over {PUBLISHED_SUCCESS:.0%} of drops",
        "sometimes approached and sometimes avoided",
        f"{measured(by_shape)}; {by_trial.mean():.1%} as it said",
        varies(by_shape) and by_trial.mean() > PUBLISHED_SUCCESS,
        intervals.shares(named, drops, "trials"),
        control=Control(f"The oscillator's link cut: {measured(if_cut)}", not varies(if_cut)),
        fitted="the circuit's weights and biases",
    )
