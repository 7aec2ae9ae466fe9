"""Figures of the joints' and the object's positions, for a run and for its report."""

from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.adapters.ball import BALL, BALL_SIGNALS
from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.brains.predictive.storage import FAMILY
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.signals import Outcome
from bbd_controller.plotting.drawing import draw_signals
from bbd_controller.runtime.observer import Observer


def _groups(
    signals: Mapping[str, np.ndarray], sliding: Collection[str]
) -> dict[str, dict[str, np.ndarray]]:
    groups: dict[str, dict[str, np.ndarray]] = {}
    for name, values in signals.items():
        label = "position (m)" if name in sliding else "angle (rad)"
        groups.setdefault("object in the picture" if name in BALL_SIGNALS else label, {})[name] = (
            values
        )
    return groups


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    series = run.series()
    sliding = [name for name, joint in run.config.joint_model.joints.items() if joint.unit == "m"]
    time_s, groups = series.pop("time_s"), _groups(series, sliding)
    figure = Figure(figsize=(9, 1.2 + 2.2 * len(groups)), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False)[:, 0]
    for axes, (label, signals) in zip(panels, groups.items(), strict=True):
        draw_signals(axes, time_s, signals)
        axes.set_ylabel(label)
    panels[-1].set_xlabel("time (s)")
    return figure


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    ticks, run = subject.series.get(BRAIN_SERIES), subject.summary.run
    if not (ticks and run and run.brain.header.family == FAMILY and "activity" in ticks):
        return {}
    names, time_s = (model := TrainedNetwork(run.brain)).metadata.signals, ticks["time_s"]
    per_rad = () if model.per_rad is None else model.per_rad
    sliding = [name for name, own in zip(names[-model.driven :], per_rad, strict=False) if own != 1]
    sensed = np.hstack([ticks[name] for name in (BALL.name, "angles") if name in ticks])
    groups = _groups(dict(zip(names, sensed.T, strict=True)), sliding)
    expected = dict(zip(names, ticks["prediction"].T, strict=True))
    panels = stacked(len(groups), subject.summary.span_s, panel_in=1.7)
    for axes, (label, signals) in zip(panels, groups.items(), strict=True):
        draw_signals(axes, time_s, signals)
        for line, name in zip(list(axes.lines), signals, strict=True):
            axes.plot(time_s[1:], expected[name][:-1], ":", color=line.get_color())
        axes.set_ylabel(label)
    caption = "What the brain sensed, and dotted, what it had predicted a tick before."
    return {"Senses and predictions": [drawn(panels, caption)]}
