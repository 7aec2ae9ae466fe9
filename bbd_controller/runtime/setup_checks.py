"""Refuses a setup whose robot, physics or room cannot serve its experiment."""

from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.room import ANY_FLOOR, DRAWN_FLOORS, Room
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.runtime.setup import Setup

_A_NAO = "a NAO: try --robot nao"
_NEEDED = {
    "wheels": "a wheeled robot, not a NAO or an arm",
    "base": "a robot that walks or has wheels, not an arm",
    "head": _A_NAO,
    "arms": "a NAO or an arm: try --robot nao, or a profile with joints.urdf",
}


def require_body(setup: Setup) -> None:
    task, robot = setup.experiment.task, setup.config
    if missing := task.needs - robot.offers:
        needed = next((text for part, text in _NEEDED.items() if part in missing), _A_NAO)
        raise UserError(f"this experiment needs {needed}")
    if task.moves_joints and robot.has_joints and not robot.joints.movable:
        raise UserError("this robot's joints cannot be commanded: joints.movable is false")


def require_physics(setup: Setup) -> None:
    robot = setup.config
    if robot.physics != "kinematic" and not setup.simulated:
        raise UserError(f"--physics is for simulations; try --robot sim:{setup.robot}")
    if robot.physics != "kinematic" or robot.room.floor not in (ANY_FLOOR, *DRAWN_FLOORS):
        setup.make_task(0)  # Names what is missing, before any node or worker starts.


def refuse_unseen_room(setup: Setup, typed: dict[str, Any]) -> None:
    """Only a simulated camera sees the room. A config may serve other runs too, so it is spared."""
    key = next((key for key in typed if key.startswith("room.")), None)
    if (
        key
        and setup.config.room != Room()
        and not (setup.simulated and IMAGE_TOPIC in setup.sensors)
    ):
        run = f"{setup.label} on {setup.robot}"
        raise UserError(f"{key} changes what a simulated camera sees, and {run} has none")
