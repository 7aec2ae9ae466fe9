"""Darwin VII: its parts, and what a run reports."""

from dataclasses import asdict, fields

from bbd_controller.core.signals import GRIPPER, Outcome
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.darwin7.adapters import adapters
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import Encounter, correct
from bbd_controller.experiments.darwin7.foraging import evaluate
from bbd_controller.experiments.darwin7.task import Darwin7Task
from bbd_controller.runtime.observer import Observer, Reporting
from bbd_controller.sim.arena import scenery

_LATEST = 10  # Blocks of each kind that the summary scores.


def _progress(run: Observer) -> tuple[float, str]:
    if run.effectors.get(GRIPPER) and run.scenery is None and not run.config.gripper.fitted:
        return run.share, "At a block: give it a taste, with `bbd taste good` or `bbd taste bad`"
    text = f"{run.time_s:4.0f} s, {len(run.events)} blocks met"
    if run.events:
        text += "; the last was {kind}, and the response {response}".format(**run.events[-1][1])
    return run.share, text


def _conclude(run: Observer, outcome: Outcome) -> Outcome:
    met = [Encounter(**event) for _, event in run.events]
    text = f"Met {len(met)} block{'s' * (len(met) != 1)} in {outcome['time_s']:.0f} s"
    text += "." if outcome["completed"] else ", and was interrupted."
    if run.scenery is None:  # A real robot does not know what it has avoided.
        avoided = sum(each.response == "aversive" for each in met)
        text += f" Tasted {sum(each.tasted for each in met)}, and avoided {avoided}."
    else:
        latest = {kind: correct(met, kind)[-_LATEST:] for kind in ("good", "bad")}
        scores = [f"{r.sum()} of the last {len(r)} {kind}" for kind, r in latest.items() if len(r)]
        text += f" Right before tasting: {', '.join(scores)}." if scores else ""
    return {"blocks_met": len(met), "encounters": list(map(asdict, met)), "summary": text}


EXPERIMENT = Experiment(
    config_type=Darwin7Config,
    published_config="darwin7",
    task=Darwin7Task,
    adapters=adapters,
    scenery=lambda config, _: scenery(config.arena),
    evaluate=evaluate,
    reporting=Reporting(
        progress=_progress,
        conclude=_conclude,
        figures=f"{__package__}.run_figures",
        picture="learning.png",
        event_table="encounters.csv",
        event_columns=tuple(field.name for field in fields(Encounter)),
    ),
)
