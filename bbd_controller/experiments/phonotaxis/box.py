"""A box that stands between the start and the beacon."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.population import Layout, Values, scalars
from bbd_controller.sim import lidar, placement, segments

LAYOUT: Layout = scalars("reach_m met")
SIDES = 4
_CONTACT_M = 0.005  # A body that rests against the box is this near it, at most.


def is_seen(config: PhonotaxisConfig) -> bool:
    """Whether the robot's lidar finds the box. If not, only its bumper does."""
    return config.lidar.fitted and config.task.box_height_m > lidar.HEIGHT_M


def place(config: PhonotaxisConfig, seeds: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return its centre, as x + iy, and its yaw. The straight way to the beacon crosses it."""
    task = config.task
    start_m, goal_m = placement.start_and_goal_m(config, task.start_distance_m, seeds)
    distance_m = abs(goal_m - start_m)
    along, across, turn = uniform(seeds, "box", count=3)
    slack_m = distance_m - 2 * config.box_margin_m - task.arrival_m
    offset_m = config.box_margin_m + along * slack_m + 1j * (across - 0.5) * task.box_m
    return start_m + offset_m * (goal_m - start_m) / distance_m, turn * math.tau / SIDES


def values(config: PhonotaxisConfig, seeds: ArrayLike) -> Values:
    centre_m, yaw_rad = place(config, seeds)
    gap_m = config.limits.clearance_m if is_seen(config) else _CONTACT_M
    return {
        "segments": segments.rectangles(centre_m, config.task.box_m * (1 + 1j), yaw_rad),
        "box": {"reach_m": config.body.radius_m + gap_m},
    }


@equation
def note_meeting(world: Block) -> None:
    """The robot has met the box once it is near enough for the gate to block, or touches it."""
    for side in range(SIDES):
        x_m, y_m = segments.offset(world.segments, side, world.body.x_m, world.body.y_m)
        is_near = fma(x_m, x_m, y_m * y_m) < world.box.reach_m * world.box.reach_m
        world.box.met = where(is_near, 1, world.box.met)
