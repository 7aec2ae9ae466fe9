"""`bbd sweep`."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from typer import Option

from bbd_controller import __version__
from bbd_controller.cli import batches, options, terminal
from bbd_controller.cli.evaluate import untrained_note
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import write_json
from bbd_controller.core.seeds import MAX_TRIALS, fresh_seeds
from bbd_controller.core.signals import Outcome

if TYPE_CHECKING:
    from bbd_controller.runtime.sweep import Part, Sweep

TABLE, PICTURE, RECORD = "sweep.csv", "sweep.png", "sweep.json"
_MAX_LINES = 50


def sweep(
    name: options.Name,
    over: Annotated[
        list[str] | None,
        Option(metavar="KEY=LOW:HIGH:COUNT|KEY=A,B,C", help="A setting to vary; once or twice."),
    ] = None,
    measure: Annotated[
        str, Option(metavar="SCORE", help="Which score of `bbd evaluate` to draw.")
    ] = "success_rate",
    trials: Annotated[int, Option(min=2, max=MAX_TRIALS, metavar="N", help="In each cell.")] = 32,
    resume: options.Resume = False,
    robot: options.Robot = "sim",
    physics: options.Physics = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Score a brain over one or two settings: a table and a plot, with confidence intervals."""
    from bbd_controller.jobs import result_cache
    from bbd_controller.runtime import sweep
    from bbd_controller.runtime.naming import make_setup

    assignments = options.with_physics(assignments, physics)
    setup = make_setup(name, brain, robot, config, assignments)
    axes = sweep.read_axes(over or [], type(setup.config))
    grid = sweep.Sweep(setup, axes, fresh_seeds(seed, trials))
    cores = batches.cores(workers, cluster)
    label, files = f"sweep-{setup.label}", [TABLE, PICTURE, RECORD]
    with (
        batches.open_executor(cluster, min(cores, grid.parts)) as executor,
        batches.locked_folder(out, resume, label, "sweep", result_cache.FILE_NAME, files) as folder,
        result_cache.open_result_cache(folder, grid.identity, "sweep") as cache,
    ):
        try:
            with terminal.progress(f"Sweeping in {folder}") as show:
                cores_each = 1 if cluster else cores // grid.parts or 1
                parts = grid.run(measure, executor, cores_each, cache, show)
                values = write_table(folder / TABLE, grid, parts, measure)
        except UserError:
            cache.is_wanted = resume or (folder / TABLE).exists()
            raise
        fields = {"experiment": setup.label, "seed": seed, "trials": trials}
        result = _write_results(folder, setup.config, grid, fields, measure, values)
        cache.is_wanted = False
    lines = _lines(grid, measure, values) if values[0].size <= _MAX_LINES else []
    has_one_subject = setup.brain_learns and "brain" not in [axis.key for axis in axes]
    naive, notes = untrained_note(name, setup.load(seed)[1].brain) if has_one_subject else ({}, [])
    lines += [*notes, f"Table: {folder / TABLE}", f"Picture: {folder / PICTURE}"]
    terminal.result(result | naive, as_json, *lines)


def _write_results(
    folder: Path, config: Any, grid: "Sweep", fields: Outcome, measure: str, values: np.ndarray
) -> dict[str, Any]:
    """Write the figure and sweep.json, and return what --json prints."""
    from bbd_controller.analysis.sweep_figure import draw_sweep  # matplotlib loads slowly.
    from bbd_controller.core.config import flatten

    labels = {axis.key: axis.labels for axis in grid.axes}
    title = "{experiment}, {trials} trials a cell".format_map(fields)
    draw_sweep(folder / PICTURE, title, labels, measure, values)
    mean, low, high = np.where(np.isfinite(values), values, None).tolist()  # type: ignore[call-overload]
    result = {
        "table": str(folder / TABLE),
        "picture": str(folder / PICTURE),
        **fields,
        "over": labels,
        "measure": measure,
        "mean": mean,
        "low": low,
        "high": high,
    }
    write_json(folder / RECORD, result | {"version": __version__, "config": flatten(config)})
    return result


def write_table(path: Path, grid: "Sweep", parts: "Iterable[Part]", measure: str) -> np.ndarray:
    """Write cells as they finish, so an interruption keeps them. Return `measure`'s values."""
    from bbd_controller.analysis.tables import as_text

    labels = [[t if _is_number(t) else as_text(t) for t in axis.labels] for axis in grid.axes]
    values, names, done = np.full((3, *grid.shape), np.nan), list[str](), list["Part"]()

    def rows(part: "Part") -> Iterator[list[str]]:
        absent = np.full((3, len(part.cells)), np.nan)
        numbers = np.vstack([part.estimates.get(name, absent) for name in names]).T.tolist()
        for cell, row in zip(part.cells.tolist(), numbers, strict=True):
            place = [own[at] for own, at in zip(labels, cell, strict=True)]
            yield place + [f"{number:.6g}".replace("nan", "") for number in row]

    for part in parts:
        done.append(part)
        values[(slice(None), *part.cells.T)] = part.estimates.get(measure, np.nan)
        new_names = [name for name in part.estimates if name not in names]  # Rewrites all rows.
        names += new_names
        with path.open("w" if new_names else "a", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            if new_names:
                headings = [name + end for name in names for end in ("", "_low", "_high")]
                writer.writerow([*(axis.key for axis in grid.axes), *headings])
            writer.writerows(row for each in (done if new_names else [part]) for row in rows(each))
    return values


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _lines(grid: "Sweep", measure: str, values: np.ndarray) -> list[str]:
    rows = [[*(axis.key for axis in grid.axes), measure, "95% interval"]]
    for cell in np.ndindex(*grid.shape):
        mean, low, high = values[(slice(None), *cell)]
        score = [f"{mean:.4g}", f"{low:.4g} to {high:.4g}"] if np.isfinite(mean) else ["none", ""]
        rows.append([*(axis.labels[at] for axis, at in zip(grid.axes, cell, strict=True)), *score])
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    return ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]
