"""An experiment's scores over a grid of settings, with confidence intervals."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.brain import TUNING
from bbd_controller.core.confidence import student_half_width, wilson_bounds
from bbd_controller.core.config import flatten, require_known, validate
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.log import OnProgress
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job
from bbd_controller.jobs.result_cache import ResultCache
from bbd_controller.jobs.scheduler import Executor, in_order
from bbd_controller.runtime.axes import Axis
from bbd_controller.runtime.cells import score_grid
from bbd_controller.runtime.config_types import config_type, other_sections, without
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.fusion import Fusion
from bbd_controller.runtime.registry import find_brain
from bbd_controller.runtime.setup import Setup

MAX_TOTAL_TRIALS = 10**7
BATCHES = 8
_TRIALS_IN_A_PART = 2**15  # Where cells run at once. No result depends on who runs the parts.


class Estimate(NamedTuple):
    """A mean and its 95% interval. They are NaN if a batch has no number, as for "never"."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Part(NamedTuple):
    """Some finished cells."""

    cells: np.ndarray  # (cells, axes): where each is along each axis.
    estimates: dict[str, Estimate]


def is_score(value: Any) -> bool:
    """A whole number counts ticks or trials, and is no score."""
    return not isinstance(value, int | list | dict | str)


def estimate(name: str, batches: np.ndarray, sizes: Sequence[float]) -> Estimate:
    """Return the mean over batches, the last axis, with Student's interval.

    For a rate it is widened to hold Wilson's, as batches that all agree are no proof.
    """
    batches, trials = np.where(np.isfinite(batches), batches, np.nan), sum(sizes)
    mean, freedom = (batches * sizes).sum(axis=-1) / trials, len(sizes) - 1
    variance = ((batches - mean[..., None]) ** 2 * sizes).sum(axis=-1) / freedom / trials
    half = student_half_width(variance, freedom)
    if not name.endswith("_rate") or ((batches < 0) | (batches > 1)).any():
        return Estimate(mean, mean - half, mean + half)
    low, high = wilson_bounds(mean, trials)
    low, high = np.minimum(mean - half, low), np.maximum(mean + half, high)
    return Estimate(mean, low.clip(0, 1), high.clip(0, 1))


class Sweep:
    """Checks every setting when it is made. Each cell meets the same trials."""

    def __init__(self, setup: Setup, axes: Sequence[Axis], seeds: np.ndarray) -> None:
        axes = [
            a._replace(typed=[str(find_brain(v)) for v in a.typed]) if a.key == "brain" else a
            for a in axes
        ]
        self.axes, self.shape = axes, tuple(len(axis.labels) for axis in axes)
        if (total := math.prod(self.shape) * len(seeds)) > MAX_TOTAL_TRIALS:
            raise UserError(f"a sweep has at most {MAX_TOTAL_TRIALS:,} trials, not {total:,}")
        self._setup, self._flat = setup, flatten(setup.config)
        self._batches = np.array_split(seeds, min(BATCHES, len(seeds)))
        brains = next((axis.typed for axis in axes if axis.key == "brain"), [setup.config.brain])
        is_fused = all(Fusion.of(s, s.brain_file.header) for s in map(self._with_brain, brains))
        keys = (TUNING, *setup.experiment.task.vector_type.lane_keys) if is_fused else ()
        self._inner = [i for i, axis in enumerate(axes) if axis.key.startswith(keys)]
        self._outer = [i for i in range(len(axes)) if i not in self._inner]
        self._places = list(np.ndindex(*(self.shape[i] for i in self._outer)))
        for place in self._places:
            self._checked(place)
        rows, *others = [self.shape[i] for i in self._inner] or [1]
        step = max(1, _TRIALS_IN_A_PART // (math.prod(others) * len(seeds)))
        self._rows = [range(rows)[first : first + step] for first in range(0, rows, step)]
        self.parts = len(self._places) * len(self._rows)

    @property
    def identity(self) -> dict[str, Any]:
        """Return all that the scores depend on."""
        over = {}
        for number, (key, labels, typed) in enumerate(self.axes, 1):
            values = map(serialization.fingerprint, typed) if key == "brain" else labels
            over[f"--over {number}"] = [key, *values]
        trials = {"first seed": int(self._batches[0][0]), "trials": sum(map(len, self._batches))}
        return over | trials | serialization.identity(self._setup)

    def _with_brain(self, brain: str) -> Setup:
        """The tuning of one family does not apply to a brain of another."""
        usual = type(self._setup.config)
        model = config_type(self._setup.experiment, brain)
        foreign = other_sections(model, usual)
        given = flatten(self._setup.config.tuning, defaults=False) if TUNING in foreign else {}
        swept = [axis.key for axis in self.axes]
        require_known(dict.fromkeys([*(TUNING + key for key in given), *swept]), model, brain)
        values = without(self._flat, foreign) | {TUNING + key: v for key, v in given.items()}
        return replace(self._setup, config=validate(values | {"brain": brain}, model))

    def _checked(self, place: tuple[int, ...]) -> tuple[Any, dict[str, list[Any]]]:
        """Return the config at a place along the outer axes, and the inner axes' values there."""
        outer = zip((self.axes[i] for i in self._outer), place, strict=True)
        changes, values = {axis.key: axis.typed[at] for axis, at in outer}, {}
        base = self._with_brain(changes["brain"]) if "brain" in changes else self._setup
        model, flat = type(base.config), flatten(base.config) | changes
        for key, _, typed in (self.axes[i] for i in self._inner):
            configs = (validate(flat | {key: value}, model) for value in typed)
            values[key] = [reduce(getattr, key.split("."), config) for config in configs]
        config = validate(flat, model)
        if config.listens and not self._setup.config.listens:
            raise UserError("batches of trials make no sound, so `beacon` cannot be swept")
        return config, values

    def _jobs(self, workers: int) -> Iterator[Job]:
        for place in self._places:
            config, values = self._checked(place)
            setup = replace(self._setup, config=config)
            for rows in self._rows:
                yield partial(_part, setup, values, rows, self._batches, workers)

    def run(
        self,
        measure: str | None,
        executor: Executor,
        workers: int,
        cache: ResultCache | None,
        show: OnProgress,
    ) -> Iterator[Part]:
        """Yield the cells in order. Refuses a `measure` that the experiment does not give."""
        results = in_order(executor, self._jobs(workers), cache)
        each = zip(itertools.product(self._places, self._rows), results, strict=True)
        for number, ((place, rows), estimates) in enumerate(each, 1):
            if number == 1 and measure is not None and measure not in estimates:
                raise unknown("measure", measure, estimates)
            spans = [rows, *(range(self.shape[i]) for i in self._inner[1:])] if self._inner else []
            inner = list(itertools.product(*spans))
            cells = np.empty((len(inner), len(self.axes)), int)
            cells[:, self._inner], cells[:, self._outer] = inner, place
            share = number / self.parts
            show(share, f"{share:.0%} of {math.prod(self.shape):,} cells")
            yield Part(cells, estimates)


def _part(
    setup: Setup,
    values: Mapping[str, list[Any]],
    rows: range,
    batches: list[np.ndarray],
    workers: int,
) -> dict[str, Estimate]:
    """Score one cell; or with `values`, all those in some rows of its first axis."""
    file, _ = setup.load(int(batches[0][0]))
    sizes = [len(seeds) for seeds in batches]
    if fusion := Fusion.of(setup, file.header):
        brain, seeds = fusion.family.batch_of(file, setup.config.dt_s), np.concatenate(batches)
        if values:
            score = score_grid(fusion, brain, values, rows, seeds, workers)
        else:
            score = fusion.score(brain, seeds, workers)
        edges = itertools.pairwise(np.cumsum([0, *sizes]))
        parts = (score.map(itemgetter((..., slice(*edge)))) for edge in edges)
        outcomes = [setup.experiment.summarise(setup.config, part) for part in parts]
    else:  # On one core: worker processes would start again for each batch.
        outcomes = [evaluate(setup, file, seeds) for seeds in batches]
    names = dict.fromkeys(name for one in outcomes for name, v in one.items() if is_score(v))
    scores = {name: np.array([one.get(name) for one in outcomes], float) for name in names}
    return {name: estimate(name, s.reshape(len(sizes), -1).T, sizes) for name, s in scores.items()}
