"""Darwin VIII's part of a bag's report."""

from collections.abc import Iterator

from pydantic import TypeAdapter, ValidationError

from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.experiments.darwin8.figures import draw_phase_maps, draw_trials
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin_common import report_figures as shared
from bbd_controller.recording.replay import Replayer, recorded_ticks

_TRIALS = TypeAdapter(list[Trial])
_AFTER_S = 0.4, 0.8, 1.5, 3, 6  # When the first trial's phases are shown.


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    neurons = subject.survey.neurons
    if neurons is None or not isinstance(brain := neurons.replayer.brain, DarwinBrain):
        return {}
    try:
        trials = _TRIALS.validate_python(subject.survey.outcome.get("trials", []))
    except ValidationError:
        trials = []
    network, is_in_step = brain.network, neurons.replayer.is_in_step
    return {
        "Gaze": list(_gaze(subject, trials)),
        "Phases": list(_phases(subject, trials)),
        "Anatomy": [shared.anatomy_table(network)],
        "Activity": list(shared.activity(subject, network)),
        "Weights": list(shared.weight_changes(network)) if is_in_step else [],
    }


def _gaze(subject: Subject, trials: list[Trial]) -> Iterator[Drawn]:
    if trials:
        (axes,) = stacked(1, subject.survey.span_s, 1.6)
        draw_trials(axes, trials)
        yield drawn([axes], "Where the gaze was in each trial, from when the pair appeared.")


def _phases(subject: Subject, trials: list[Trial]) -> Iterator[Drawn]:
    """When the first trial began is known only at a bag's end, so this reads it a second time."""
    survey, run = subject.survey, subject.survey.run
    assert run is not None
    brain, period_s = (replayer := Replayer(run)).brain, run.manifest.period_ns / 1e9
    if not isinstance(brain, DarwinBrain) or not {"Red", "Green"} <= brain.anatomy.areas.keys():
        return
    times_s = [survey.span_s[1] * (n + 0.5) / len(_AFTER_S) for n in range(len(_AFTER_S))]
    times_s = [trials[0].start_s + after_s for after_s in _AFTER_S] if trials else times_s
    moments = {}
    for _, tick in recorded_ticks(survey.bag, run, replayer):
        if replayer.prepare(tick):
            brain.step(replayer.format.inputs(tick))
            if (tick.number + 0.5) * period_s > times_s[0]:
                retina = {name: brain.network.rates[name].copy() for name in ("Red", "Green")}
                moments[f"{tick.number * period_s:.1f} s"] = {**brain.probes(), **retina}
                if not (times_s := times_s[1:]):
                    break
    if moments:
        draw_phase_maps(figure := shared.page_figure(5.6), moments)
        when = ", as the first pair appears" * bool(trials)
        yield Drawn(figure, f"Each unit's phase as its hue, and its rate as its brightness{when}.")
