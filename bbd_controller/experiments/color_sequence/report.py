"""The colour sequence's part of a bag's report."""

from bbd_controller.analysis.figures import Drawn, Fact, Subject, drawn, page_wide
from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.color_sequence.figures import arrival_rows, draw_path


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    pose, outcome = subject.series.get(ODOMETRY_TOPIC), subject.summary.outcome
    if not (pose and "cans" in outcome):  # Only a simulation knows where they are.
        return {}
    floor = page_wide(5).subplots()
    draw_path(floor, pose, arrival_rows(pose, outcome), subject.scenery, outcome)
    caption = "The path among the cans, which are drawn to scale, where they stood at the end."
    return {"Path": [drawn([floor], f"{caption} Numbers mark where the robot arrived at one.")]}


def facts(_: Subject) -> dict[str, Fact]:
    return {
        "sequence": Fact("Colours shown"),
        "truly_reached": Fact("Cans reached"),
        "shown": Fact("Colours that the brain learned"),
        "reached": Fact("Colours that it took as reached"),
        "target_moved": Fact("The task moved a target"),
    }
