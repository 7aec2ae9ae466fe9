"""The figure of a navigation run."""

from matplotlib.figure import Figure

from bbd_controller.core.scene import GOAL
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.path_figure import draw_path


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    """Of a real robot's surroundings, only the goal is known."""
    goal = Scenery(outcome.get("goal_m"), run.config.task.arrival_m, [], goal_name=GOAL)
    return draw_path(run, outcome, run.scenery or goal)
