"""outcome.json: how a run ended, and all that is needed to start it again."""

from collections.abc import Sequence
from pathlib import Path

from bbd_controller import __version__
from bbd_controller.core import interventions
from bbd_controller.core.config import flatten
from bbd_controller.core.files import BAG_FOLDER, OUTCOME_FILE, SUBJECT_FILE, write_json
from bbd_controller.core.signals import Outcome, Request
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.setup import Setup


def conclude(
    setup: Setup,
    seed: int,
    folder: Path,
    observer: Observer,
    last: Request | None,
    facts: Outcome,
    intervened: Sequence[interventions.Intervention],
) -> Outcome:
    outcome: Outcome = {
        "experiment": setup.label,
        "robot": setup.robot,
        "seed": seed,
        "ticks": last.ticks if last else 0,
        "overruns": last.overruns if last else 0,
        "halted": bool(last and last.halted),
        **facts,
        interventions.OUTCOME_KEY: interventions.as_json(intervened),
        "out": str(folder),
        "bag": str(folder / BAG_FOLDER) if (folder / BAG_FOLDER).exists() else None,
        **({"subject": str(folder / SUBJECT_FILE)} if setup.brain_learns else {}),
    }
    outcome = observer.finish(outcome)
    if intervened:
        outcome["summary"] += f" {interventions.describe(intervened)}"
    outcome |= {"version": __version__, "config": flatten(setup.config)}
    write_json(folder / OUTCOME_FILE, outcome)
    return outcome
