"""`load`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.analysis.tables import as_cell
from bbd_controller.api import study, sweeps
from bbd_controller.api.brain import Brain, Code
from bbd_controller.api.conditions import condition_folder
from bbd_controller.api.run_result import RunResult
from bbd_controller.api.session import session
from bbd_controller.api.table import Table, column_of
from bbd_controller.api.training import trained_runs
from bbd_controller.api.training_runs import SUMMARY, Runs, brain_of, read_summary
from bbd_controller.brains import EVOLVABLE, open_brain, own_spec
from bbd_controller.brains.own.file import is_same_class
from bbd_controller.core.brain_file import BrainFile, load_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER, OUTCOME_FILE, user_path
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.runtime.bags import given_brain
from bbd_controller.runtime.naming import PathLike, brain_name
from bbd_controller.runtime.registry import find_brain


def load(path: PathLike, code: object = None) -> Any:
    """Return a brain, or the result that a command or a call left in its folder.

    Args:
        path: A brain, named as for `--brain`; or the folder of an evolution, a training, a study,
            a sweep or a run.
        code: Your own class, or "file.py:Class", if the brain was one. No file holds code.

    Returns:
        A `Brain`, `Runs`, `StudyResult`, `SweepResult` or `RunResult`.
    """
    with session():
        given, folder = given_brain(brain_name(code)), user_path(Path(path)).resolve()
        if given and not given.code:
            raise UserError(f'code should be your own class, or "file.py:Class", not {code}')
        if folder.name == BAG_FOLDER and (folder.parent / OUTCOME_FILE).exists():
            folder = folder.parent
        if (folder / OUTCOME_FILE).exists():
            return RunResult(folder, given)
        if (folder / study.RECORD).exists() or (folder / SUMMARY).exists():
            return _runs(folder, given)
        if (folder / sweeps.RECORD).exists():
            return _sweep(folder)
        if (folder / BRAIN_FILE).exists():
            return _with_code(Brain.from_folder(folder, {}, Code()), given, required=True)
        return _with_code(_brain(str(path), folder), given, required=True)


def _brain(name: str, path: Path) -> Brain:
    if name in EVOLVABLE:
        raise UserError(f"{name} is a family, not a brain: `evolve` makes one")
    found = find_brain(name)
    if found.is_dir():
        raise UserError(
            f"{path} holds no finished evolution, training, study, sweep or run; "
            "`bbd_controller.analysis.load` reads any bag"
        )
    file = open_brain(found)
    if spec := own_spec(found):  # The file after the @ says how its parameters were made.
        header = load_brain(Path(spec.values)).header if spec.values else file.header
        return Brain(header, file.arrays, file.code)
    return Brain(file.header, file.arrays, path=found)


def _with_code(brain: Brain, given: BrainFile | None, required: bool = False) -> Brain:
    if given and is_same_class(brain, given):
        return Brain(**{**vars(brain), "code": given.code})
    if given and required:
        made_for = brain.header.source or f"a {brain.header.family} brain"
        raise UserError(f"these are the parameters of {made_for}, not of {given.header.source}")
    return brain


def _runs(folder: Path, given: BrainFile | None) -> Runs:
    def brains(own: Path) -> list[Brain]:
        runs = read_summary(own / SUMMARY)[1].values() if (own / SUMMARY).exists() else ()
        return [_with_code(brain_of(own, run, Code()), given) for run in runs]

    result: Runs | None = None
    if (folder / study.RECORD).exists():
        experiment, conditions = study.read_record(folder / study.RECORD)
    else:  # One condition of a study, or trainings.
        experiment, conditions = str(read_summary(folder / SUMMARY)[0].get("experiment")), [{}]
    made = [(labels, brains(folder / condition_folder(labels))) for labels in conditions]
    lengths = {(str(labels), b.history.row_count) for labels, own in made for b in own}
    metrics = [brain.metrics for _, own in made for brain in own]
    if metrics and all("error" in each for each in metrics):
        result = trained_runs(made[0][1], folder, {})
    elif all("scores" in each for each in metrics) and len(lengths) <= sum(
        bool(b) for _, b in made
    ):
        result = study.study_of(experiment, made, folder, {})
    if result is None:
        raise UserError(f"the runs in {folder} are not finished; go on with --resume")
    return result


def _sweep(folder: Path) -> sweeps.SweepResult:
    """Its scores have the six digits of the table, except that `measure` is exact."""
    table = Table.read_csv(folder / sweeps.TABLE)
    try:
        details = json.loads((folder / sweeps.RECORD).read_bytes())
        over, measure = details["over"], details["measure"]
        cells: list[Any] = []
        for key, labels in over.items():
            written = column_of(map(as_cell, labels)).tolist()
            places = {value: at for at, value in enumerate(written)}
            cells.append([places[value] for value in table[key].tolist()])
        scores = {}
        for name in (name for name in table if f"{name}_low" in table):
            scores[name] = np.full((len(sweeps.ENDS), *map(len, over.values())), np.nan)
            scores[name][(slice(None), *cells)] = [table[name + end] for end in sweeps.ENDS]
        scores[measure] = np.array([details[key] for key in ("mean", "low", "high")], float)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"the sweep in {folder} is damaged, or its table was edited") from None
    return sweeps.SweepResult(over, measure, scores, details)
