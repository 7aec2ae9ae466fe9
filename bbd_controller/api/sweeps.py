"""`sweep`."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bbd_controller import __version__
from bbd_controller.analysis.tables import as_cell
from bbd_controller.api import batches, terminal
from bbd_controller.api.evaluation import untrained_note
from bbd_controller.api.output import Out, Output
from bbd_controller.api.session import session, whole_number
from bbd_controller.api.table import Table, aligned, column_of
from bbd_controller.brains import EVOLVABLE
from bbd_controller.core.config import flatten, require_known
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import write_json
from bbd_controller.core.seeds import MAX_BATCH_SEED, MAX_TRIALS, fresh_seeds
from bbd_controller.jobs import result_cache
from bbd_controller.plotting.formats import Format
from bbd_controller.runtime.axes import Axis, Over, read_axes
from bbd_controller.runtime.config_types import BRAIN_SECTIONS
from bbd_controller.runtime.naming import PathLike, SettingsLike, assignments, make_setup, task_name
from bbd_controller.runtime.registry import first_layer, require_experiment
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.sweep import Part, Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE, PICTURE, RECORD = "sweep.csv", "sweep.png", "sweep.json"
ENDS = "", "_low", "_high"  # Of the columns of a mean and its interval.
_USUAL_SCORES = "success_rate", "fitness"
_MAX_LINES = 50


@dataclass(frozen=True, repr=False, eq=False)
class SweepResult:
    """Scores over a grid of settings.

    Attributes:
        over: The values of each setting, as text.
        measure: The score that `mean`, `low`, `high` and `figure` give.
        scores: For each score, an array of its means, lows and highs (95%), in that order along
            the first dimension. Then comes a dimension for each setting.
        details: What `bbd sweep --json` prints.
    """

    over: dict[str, list[str]]
    measure: str
    scores: dict[str, np.ndarray]
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def mean(self) -> np.ndarray:
        """The mean of `measure`, with a dimension for each setting."""
        return np.asarray(self.scores[self.measure][0])

    @property
    def low(self) -> np.ndarray:
        """The lower end of each 95% interval."""
        return np.asarray(self.scores[self.measure][1])

    @property
    def high(self) -> np.ndarray:
        """The upper end of each 95% interval."""
        return np.asarray(self.scores[self.measure][2])

    @property
    def table(self) -> Table:
        """A row for each cell: its settings, and each score with its `_low` and `_high`."""
        places = np.meshgrid(*map(column_of, self.over.values()), indexing="ij")
        table = Table(zip(self.over, (place.ravel() for place in places), strict=True))
        for name, values in self.scores.items():
            name += "_" * (name in self.over)
            table |= {name + end: v.ravel() for end, v in zip(ENDS, values, strict=True)}
        return table

    def figure(self, measure: str | None = None) -> "Figure":
        """Return the plot of a score, by default of `measure`."""
        from bbd_controller.analysis.sweep_figure import draw_sweep  # matplotlib loads slowly.

        if (measure := measure or self.measure) not in self.scores:
            raise unknown("measure", measure, self.scores)
        title = "{experiment}, {trials} trials a cell".format_map(self.details)
        return draw_sweep(title, self.over, measure, self.scores[measure])

    def lines(self) -> list[str]:
        """Return `measure` as a table of text, unless it would be long."""
        rows = [[*self.over, self.measure, "95% interval"]]
        for cell in np.ndindex(self.mean.shape) if self.mean.size <= _MAX_LINES else ():
            place = (labels[at] for labels, at in zip(self.over.values(), cell, strict=True))
            rows.append([*place, *estimate_text(self.mean[cell], self.low[cell], self.high[cell])])
        return aligned(rows) if rows[1:] else []

    def __repr__(self) -> str:
        return "\n".join(self.lines()) or f"<SweepResult of {self.mean.size:,} cells>"


def main_scores(names: Iterable[str]) -> list[str]:
    """Return the names of scores, with those that most tasks have first."""
    names = list(names)
    return [*dict.fromkeys([*(name for name in _USUAL_SCORES if name in names), *names])]


def estimate_text(mean: Any, low: Any, high: Any) -> list[str]:
    interval = f"{low:.4g} to {high:.4g}" if np.isfinite(low) else ""
    return [f"{mean:.4g}" if np.isfinite(mean) else "none", interval]


def sweep(
    task: object,
    brain: object = None,
    *,
    over: Over,
    measure: str | None = None,
    trials: int = 32,
    robot: PathLike = "sim",
    physics: str | None = None,
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: Out = None,
    format: Format = "png",
    resume: bool = False,
    progress: bool = True,
) -> SweepResult:
    """Score a brain over one or two settings, with 95% intervals.

    The arguments that are not listed are those of `evaluate`.

    Args:
        over: Each setting's values, such as {"disturbances.range_noise_m": [0, 0.1, 0.2]}. Those
            of "brain" may be objects, and a dict in place of the list gives them labels.
        measure: The score to draw. By default the success rate, or else the fitness.
        trials: The trials in each cell. Every cell meets the same ones.
        cluster: The address of a Dask scheduler, to use in place of local cores.
        out: A folder for the command's files, or True for a new one under runs/.
        format: The format of the figure in `out`.
        resume: Go on with the interrupted sweep in `out`.

    Returns:
        Each score's mean and interval, for each combination of values.
    """
    with session(progress), ExitStack() as exits:
        output, cores = Output(out, format, resume), batches.cores(workers, cluster)
        seed = whole_number("seed", seed, 0, MAX_BATCH_SEED)
        trials = whole_number("trials", trials, 2, MAX_TRIALS)
        changes = assignments(settings, physics)
        setup, axes = _setup_and_axes(task_name(task), brain, robot, config, changes, over)
        grid = Sweep(setup, axes, fresh_seeds(seed, trials))
        opened_executor = batches.open_executor(cluster, min(cores, grid.parts), workers is None)
        executor = exits.enter_context(opened_executor)
        label, picture = f"sweep-{setup.label}", output.figure(PICTURE)
        folder = exits.enter_context(
            output.locked_folder(label, "sweep", result_cache.FILE_NAME, [TABLE, picture, RECORD])
        )
        cache = None
        if output.is_kept:
            opened = result_cache.open_result_cache(folder, grid.identity, "sweep")
            cache = exits.enter_context(opened)
        try:
            with terminal.progress(f"Sweeping{output.place(folder)}") as show:
                cores_each = 1 if cluster else cores // grid.parts or 1
                parts = grid.run(measure, executor, cores_each, cache, show)
                scores = collect(grid, written(folder / TABLE, grid, parts) if cache else parts)
        except UserError:
            if cache:
                cache.is_wanted = resume or (folder / TABLE).exists()
            raise
        measure = measure or main_scores(scores)[0]
        labels, values = {axis.key: axis.labels for axis in grid.axes}, scores[measure]
        mean, low, high = np.where(np.isfinite(values), values, None).tolist()  # type: ignore[call-overload]
        details: dict[str, Any] = {"table": str(folder / TABLE), "picture": str(folder / picture)}
        details = (details if cache else {}) | {"experiment": setup.label, "seed": seed}
        details |= {"trials": trials, "over": labels, "measure": measure}
        details |= {"mean": mean, "low": low, "high": high}
        result = SweepResult(labels, measure, scores, details)
        if cache:
            from bbd_controller.plotting.drawing import save

            save(result.figure(), folder / picture)
            made_with = {"version": __version__, "config": flatten(setup.config)}
            write_json(folder / RECORD, details | made_with)
            cache.is_wanted = False
        if setup.brain_learns and "brain" not in labels:
            details |= untrained_note(setup.name, setup.load(seed)[1].brain)
        return result


def _setup_and_axes(
    name: str,
    brain: object,
    robot: PathLike,
    config: PathLike | None,
    changes: list[str],
    over: Over,
) -> tuple[Setup, list[Axis]]:
    experiment = require_experiment(name)
    axes = read_axes(over, experiment.config_type, BRAIN_SECTIONS)
    brains = next((axis.typed for axis in axes if axis.key == "brain"), None)
    if (
        brains
        and brain is None
        and first_layer(name, experiment).get("brain") in (None, *EVOLVABLE)
    ):
        # All the brains meet one world, so the settings in the first one's file do not apply.
        return make_setup(name, brains[0], robot, config, changes, stored_settings=False), axes
    setup = make_setup(name, brain, robot, config, changes)
    if not brains:
        require_known({axis.key: axis.typed for axis in axes}, type(setup.config), "--over")
    return setup, axes


def collect(grid: Sweep, parts: Iterable[Part]) -> dict[str, np.ndarray]:
    """Return the `scores` of a SweepResult."""
    scores: dict[str, np.ndarray] = {}
    for part in parts:
        for name, estimate in part.estimates.items():
            if name not in scores:
                scores[name] = np.full((len(ENDS), *grid.shape), np.nan)
            scores[name][(slice(None), *part.cells.T)] = estimate
    return scores


def written(path: Path, grid: Sweep, parts: Iterable[Part]) -> Iterator[Part]:
    """Yield each part once its cells are in the table, so that an interruption keeps them."""
    labels = [[as_cell(label) for label in axis.labels] for axis in grid.axes]
    names, done = list[str](), list[Part]()

    def rows(part: Part) -> Iterator[list[str]]:
        absent = np.full((len(ENDS), len(part.cells)), np.nan)
        numbers = np.vstack([part.estimates.get(name, absent) for name in names]).T.tolist()
        for cell, row in zip(part.cells.tolist(), numbers, strict=True):
            place = [own[at] for own, at in zip(labels, cell, strict=True)]
            yield place + [f"{number:.6g}".replace("nan", "") for number in row]

    for part in parts:
        done.append(part)
        new_names = [name for name in part.estimates if name not in names]  # Rewrites all rows.
        names += new_names
        with path.open("w" if new_names else "a", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            if new_names:
                headings = [name + end for name in names for end in ENDS]
                writer.writerow([*(axis.key for axis in grid.axes), *headings])
            writer.writerows(row for each in (done if new_names else [part]) for row in rows(each))
        yield part
