"""Darwin VIII's part of a bag's report."""

from collections.abc import Iterator

import numpy as np

from bbd_controller.analysis.figures import Drawn, Fact, Subject, drawn, page_wide, stacked
from bbd_controller.analysis.maps import BLANK
from bbd_controller.experiments.darwin8.figures import SHOWN, draw_phase_maps, draw_trials
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin_common import report

_AFTER_S = 0.4, 0.8, 1.5, 3, 6  # When the first trial's phases are shown.


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    trials = report.records(subject, "trials", list[Trial])
    own = {"Gaze": list(_gaze(subject, trials)), "Phases": list(_phases(subject, trials))}
    if own["Phases"]:
        own["The brain"] = []  # It would be the same maps again.
    return own | report.network_sections(subject)


def facts(_: Subject) -> dict[str, Fact]:
    return {
        "on_target": Fact("On target", "the share of the test trials spent looking at the target.")
    }


def _gaze(subject: Subject, trials: list[Trial]) -> Iterator[Drawn]:
    if trials:
        (axes,) = stacked(1, subject.summary.span_s, 1.6)
        draw_trials(axes, trials)
        caption = "Where the gaze was in each test trial, from when the pair of shapes appeared."
        yield drawn([axes], f"{caption} Any training comes before the first.")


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
        areas = [
            name
            for name in SHOWN
            if any(np.max(seen.get(f"{name}_rates", 0)) > BLANK for seen in moments.values())
        ]
        draw_phase_maps(figure := page_wide(0.7 + 0.55 * len(areas)), moments, areas)
        when = ", as the first pair appears" * bool(trials)
        caption = f"Each unit's phase as its hue, and its rate as its brightness{when}."
        yield Drawn(figure, f"{caption} Units of one hue fire in synchrony.")
