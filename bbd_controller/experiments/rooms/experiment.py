"""The rooms: their parts, and what a run reports."""

from bbd_controller.brains.predictive.hierarchy import HierarchyMetadata
from bbd_controller.brains.predictive.storage import FAMILY, read_metadata
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.task import RoomsTask, scenery
from bbd_controller.experiments.rooms.travels import evaluate
from bbd_controller.experiments.rooms.wall_follower import WallFollower, Wheels
from bbd_controller.kernels.vectors import LANES
from bbd_controller.runtime.observer import Observer, Reporting, pose


def _adapters(config: RoomsConfig, context: RunContext) -> Adapters:
    """A trained hierarchy brings its own numbers of experts."""
    gates = config.network.channels
    if context.brain and context.brain.header.family == FAMILY:
        read_metadata(context.brain, HierarchyMetadata, LANES)  # Refuses a single network.
        gates = context.brain.header.outputs
    follower = WallFollower(config.task.speed_mps, config.lidar.mount)
    return Adapters([follower], Wheels(follower, gates))


def _row(run: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    place_m, winners = pose(readings), run.events[-1][1] if run.events else {}
    experts = {f"{level}_expert": winners.get(level, 1) for level in ("lower", "upper")}
    return {"x_m": place_m["x_m"], "y_m": place_m["y_m"], **experts}


def _progress(run: Observer) -> tuple[float, str]:
    room, expert = maze.room(run.latest.get("x_m", 0.0)), run.latest.get("upper_expert", 1)
    return run.share, f"{run.time_s:5.1f} s, room {room}, upper expert {expert}"


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    summary = "Travelled for {time_s:.0f} s; passages of the door: {door_passages}."
    return {"summary": summary.format(**outcome)}


EXPERIMENT = Experiment(
    description="The robot follows the walls of rooms A (left) and B, which a brown door joins. "
    "Its experts compete to predict the corridors, corners and rooms.",
    config_type=RoomsConfig,
    published_config="rooms",
    task=RoomsTask,
    adapters=_adapters,
    scenery=scenery,
    runs_on_robots=False,
    evaluate=evaluate,
    reporting=Reporting(
        row=_row, progress=_progress, conclude=_conclude, figures=f"{__package__}.figures"
    ),
)
