"""The catcher's sections of a bag's report."""

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.catcher.body import FOCUS, RAYS
from bbd_controller.experiments.catcher.figures import draw_position
from bbd_controller.plotting.drawing import BLUE, GREY


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    pose, ticks = (subject.series.get(name) for name in (ODOMETRY_TOPIC, BRAIN_SERIES))
    if not (pose and ticks):
        return {}
    span_s = 0.0, 1.03 * subject.summary.span_s[1]  # The last object lands after the last tick.
    position, rays, focus = panels = stacked(3, span_s, panel_in=1.6)
    draw_position(position, pose, subject.summary.outcome.get("drops", []))
    if RAYS in ticks:  # A brain need not have every channel.
        rays.step(ticks["time_s"], ticks[RAYS].sum(axis=1), color=GREY, linewidth=0.8)
    rays.set_ylabel("rays hit")
    if FOCUS.name in ticks:
        focus.plot(ticks["time_s"], ticks[FOCUS.name], color=BLUE)
    focus.set(ylabel="focus (1 is open)", ylim=(-0.05, 1.05))
    caption = "(a) The agent's position, and where each object landed: filled if it was caught,"
    caption += " and red if that was not as told. (b) What it saw. (c) The spread of its rays."
    return {"Drops": [drawn(panels, caption)], "Path": []}
