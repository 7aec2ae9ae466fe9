"""The rooms' part of a bag's report."""

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import WIDTH_IN, Drawn, Subject
from bbd_controller.brains.predictive.hierarchy import LEVELS
from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.rooms.figures import maps


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    pose, ticks = (subject.series.get(name) for name in (ODOMETRY_TOPIC, BRAIN_SERIES))
    if not (pose and ticks and all(f"{level}_gates" in ticks for level in LEVELS)):
        return {}
    x_m, y_m = (np.interp(ticks["time_s"], pose["time_s"], pose[key]) for key in ("x_m", "y_m"))
    gates = [ticks[f"{level}_gates"] for level in LEVELS]
    winners = [np.where(np.isnan(each[:, 0]), np.nan, each.argmax(axis=1) + 1) for each in gates]
    caption = "The path, coloured by the winning expert: the network whose gate is most open."
    caption += " The lower level is on the left, and the upper on the right."
    return {"Path": [Drawn(maps(x_m, y_m, winners, WIDTH_IN), caption)]}
