"""Darwin VII: its parts, and what a run reports."""

from dataclasses import asdict, fields
from itertools import islice

from bbd_controller.core.signals import GRIPPER, Outcome
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.darwin7.adapters import adapters
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import CORRECT, Encounter
from bbd_controller.experiments.darwin7.foraging import evaluate
from bbd_controller.experiments.darwin7.task import Darwin7Task
from bbd_controller.runtime.observer import Observer, Reporting
from bbd_controller.sim.arena import scenery

_LATEST = 10  # Blocks of each kind that are scored.
_KINDS = {"good": "a good block", "bad": "a bad block", "unknown": "an untasted block"}
_RESPONSES = {
    "appetitive": "wanted before tasting",
    "aversive": "avoided before tasting",
    "none": "no response before tasting",
}


def _progress(run: Observer) -> tuple[float, str]:
    if run.effectors.get(GRIPPER) and run.scenery is None and not run.config.gripper.fitted:
        return run.share, "At a block: give it a taste, with `bbd taste good` or `bbd taste bad`"
    text = f"{run.time_s:4.0f} s, {len(run.events)} block{'s' * (len(run.events) != 1)} met."
    if run.events:
        last = run.events[-1][1]
        text += f" Last: {_KINDS[last['kind']]}, {_RESPONSES[last['response']]}.{_score(run)}"
    return run.share, text


def _score(run: Observer) -> str:
    if run.scenery is None:  # A real robot does not know what it has avoided.
        avoided = sum(event["response"] == "aversive" for _, event in run.events)
        return f" Tasted {sum(event['tasted'] for _, event in run.events)}, and avoided {avoided}."
    scores = []
    for kind, right in CORRECT.items():
        responses = (each["response"] for _, each in reversed(run.events) if each["kind"] == kind)
        if latest := [*islice(responses, _LATEST)]:
            scores.append(f"{latest.count(right)} of the last {len(latest)} {kind}")
    return f" Correct before tasting: {', '.join(scores)}." if scores else ""


def _conclude(run: Observer, outcome: Outcome) -> Outcome:
    met = [Encounter(**event) for _, event in run.events]
    text = f"Met {len(met)} block{'s' * (len(met) != 1)} in {outcome['time_s']:.0f} s"
    text += "." if outcome["completed"] else ", and was interrupted."
    text += _score(run)
    return {"blocks_met": len(met), "encounters": list(map(asdict, met)), "summary": text}


EXPERIMENT = Experiment(
    description="Darwin VII tastes blocks, and learns from their looks and tones to grip the good"
    " ones and avoid the bad.",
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
