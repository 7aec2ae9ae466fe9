"""The preference agent's sections of a bag's report."""

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, page_wide, stacked
from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.preference.figures import LIGHTS, draw_path
from bbd_controller.plotting.drawing import legend_above


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    pose, ticks = (subject.series.get(name) for name in (ODOMETRY_TOPIC, BRAIN_SERIES))
    found, run = {}, subject.summary.run
    if pose and (shown := subject.summary.outcome.get("presentations")):
        floor = page_wide(4.2).subplots()
        draw_path(floor, pose, shown, subject.moves)
        found["Path"] = [drawn([floor], "The path, and the pairs of lights in their order.")]
    if ticks and run and run.brain.header.inputs:
        (seen,) = stacked(1, subject.summary.span_s)
        by_light = ticks[run.brain.header.inputs[0].name].reshape(-1, len(LIGHTS), 2).sum(axis=2)
        for both, (name, colour) in zip(by_light.T, LIGHTS.items(), strict=True):
            seen.plot(ticks["time_s"], both, color=colour, label=f"light {name}")
        seen.set_ylabel("left + right\nsensor")
        legend_above(seen)
        found["Lights"] = [drawn([seen], "How much of each light the agent saw.")]
    return found
