"""Darwin VIII's part of a bag's report."""

from collections.abc import Iterator

from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.experiments.darwin8.figures import draw_phase_maps, draw_trials
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin_common import report

_AFTER_S = 0.4, 0.8, 1.5, 3, 6  # When the first trial's phases are shown.


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    trials = report.records(subject, "trials", list[Trial])
    own = {"Gaze": list(_gaze(subject, trials)), "Phases": list(_phases(subject, trials))}
    return own | report.network_sections(subject)


def _gaze(subject: Subject, trials: list[Trial]) -> Iterator[Drawn]:
    if trials:
        (axes,) = stacked(1, subject.summary.span_s, 1.6)
        draw_trials(axes, trials)
        yield drawn([axes], "Where the gaze was in each trial, from when the pair appeared.")


def _phases(subject: Subject, trials: list[Trial]) -> Iterator[Drawn]:
    times_s = [subject.summary.span_s[1] * (n + 0.5) / len(_AFTER_S) for n in range(len(_AFTER_S))]
    times_s = [trials[0].start_s + after_s for after_s in _AFTER_S] if trials else times_s
    moments = {}
    for tick, dt_s, brain in report.replayed(subject, "Red", "Green"):
        if (tick + 0.5) * dt_s > times_s[0]:
            moments[f"{tick * dt_s:.1f} s"] = brain.probes()
            if not (times_s := times_s[1:]):
                break
    if moments:
        draw_phase_maps(figure := report.page_figure(5.6), moments)
        when = ", as the first pair appears" * bool(trials)
        yield Drawn(figure, f"Each unit's phase as its hue, and its rate as its brightness{when}.")
