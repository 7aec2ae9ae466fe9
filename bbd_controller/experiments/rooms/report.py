"""The rooms' part of a bag's report."""

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import WIDTH_IN, Drawn, Subject, drawn
from bbd_controller.brains.predictive.hierarchy import LEVELS
from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.rooms.figures import maps


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    pose, ticks = (subject.series.get(name) for name in (ODOMETRY_TOPIC, BRAIN_SERIES))
    if not (pose and ticks and all(f"{level}_gates" in ticks for level in LEVELS)):
        return {}
    x_m, y_m = (np.interp(ticks["time_s"], pose["time_s"], pose[key]) for key in ("x_m", "y_m"))
    winners = [ticks[f"{level}_gates"].argmax(axis=1) + 1 for level in LEVELS]
    caption = "The path, by the winning expert of (a) the lower level and (b) the upper."
    return {"Path": [drawn(maps(x_m, y_m, winners, WIDTH_IN).axes, caption)]}
