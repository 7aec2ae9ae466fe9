"""Phonotaxis's part of a bag's report."""

from bbd_controller.analysis import robot_figures
from bbd_controller.analysis.figures import Drawn, Fact, Subject
from bbd_controller.experiments.phonotaxis.figures import draw_box


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    if "box_corners_m" not in subject.summary.outcome:
        return {}
    paths = list(robot_figures.path(subject, subject.summary.span_s))
    for axes in (each.figure.axes[0] for each in paths if len(each.figure.axes) > 1):
        draw_box(axes, subject.summary.outcome)
    return {"Path": paths}


def facts(subject: Subject) -> dict[str, Fact]:
    outcome, run = subject.summary.outcome, subject.summary.run
    if not (run and "f_p" in outcome):  # Only a simulation knows the true distance.
        return {}
    config, time_s = run.manifest.config, outcome["time_s"]
    # The outcome's F_P is of a whole trial, which counts a robot that halted at the beacon as
    # staying there.
    trial_s = max(1, round(config["duration_s"] * config["rate_hz"])) / config["rate_hz"]
    rested_s = (trial_s - time_s) * (outcome["completed"] and outcome["arrived"])
    near = (
        f"the share of this run spent within {config['task.arrival_m']:g} m of the beacon. As a "
        "fitness, and in outcome.json, it is a share of the setting duration_s instead, and a "
        "robot that has halted counts as staying where it is."
    )
    f_p = max(outcome["f_p"] * trial_s - rested_s, 0) / time_s if time_s else 0.0
    return {
        "efficiency": Fact(
            "Efficiency",
            "the time of a straight drive at top speed, divided by the time of arrival.",
        ),
        "f_d": Fact("F_D", "the share of the distance to the beacon that was closed by the end."),
        "f_p": Fact("F_P", near, round(f_p, 4)),
        "last_range_m": Fact("Last range read (m)"),
    }
