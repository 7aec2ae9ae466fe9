"""The colour sequence: its parts, and what a run reports."""

from bbd_controller.adapters.hues import HueColumns
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.motors import COLUMNS, HUES, Motors
from bbd_controller.experiments.color_sequence.task import SequenceTask, scenery
from bbd_controller.runtime.observer import Observer, Reporting

_LISTS = "shown", "reached"
_MOVING = 0.01  # In m/s or rad/s.


def _adapters(config: ColorSequenceConfig, _: RunContext) -> Adapters:
    eyes = HueColumns(config.band_edges, HUES, COLUMNS, config.behaviour.least_saturation)
    return Adapters([eyes], Motors(config.behaviour))


def _last_event(run: Observer) -> Outcome:
    """Its colours are the names nearest to the brain's hues, so they need no ground truth."""
    return run.events[-1][1] if run.events else {"kind": "", "shown": [], "reached": []}


def _progress(run: Observer) -> tuple[float, str]:
    last = _last_event(run)
    lines = [f"{key.title()} {', '.join(last[key])}." for key in _LISTS if last[key]]
    if last["kind"] == "intended":
        # It stands still while it is shown the colours.
        speeds = (abs(run.latest[name]) for name in ("command_mps", "command_radps"))
        doing = "looking for" if last["reached"] or max(speeds) > _MOVING else "seeing"
        lines.append(f"Now {doing} {last['colour']}.")
    prompt = "Show it each colour in turn, on the floor just ahead of it."
    text = " ".join(lines) or (prompt if run.scenery is None else "Waiting to be shown a colour.")
    return min(len(last["reached"]) / max(len(last["shown"]), 1), 1.0), text


def _conclude(run: Observer, outcome: Outcome) -> Outcome:
    last = _last_event(run)
    shown, reached = (list(last[key]) for key in _LISTS)
    summary = f"Shown {', '.join(shown) or 'nothing'}."
    if last["kind"] == "too long":
        summary += " It has no room for more colours than that, and halted."
    else:
        summary += f" Reached {len(reached)} of them in {outcome['time_s']:.0f} s."
    if outcome["halted"] and outcome.get("success") is False:
        summary += " They were not the cans of the true sequence."
    events = [
        {"time_s": time_s, **{key: value for key, value in event.items() if key not in _LISTS}}
        for time_s, event in run.events
    ]
    return {"shown": shown, "reached": reached, "events": events, "summary": summary}


EXPERIMENT = Experiment(
    description="The robot is shown colours one after another, and should then drive to cans of "
    "those colours in that order.",
    config_type=ColorSequenceConfig,
    published_config="color_sequence",
    task=SequenceTask,
    adapters=_adapters,
    scenery=scenery,
    score=SequenceTask.score,
    reporting=Reporting(progress=_progress, conclude=_conclude, figures=f"{__package__}.figures"),
)
