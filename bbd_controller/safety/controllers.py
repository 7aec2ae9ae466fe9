"""Decides which of a robot's ros2_control controllers may be sent the joints' positions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bbd_controller.core.joint_model import JointModel


class Controller(NamedTuple):
    name: str
    topic: str
    joints: tuple[str, ...]  # In its own order. It takes all of them, or none.
    takes_trajectory: bool  # If not, it takes an array of positions.
    defect: str = ""  # Why it must be sent nothing, as words that follow its name.


def checked(controller: Controller, model: JointModel) -> Controller:
    """Return the controller, with a defect if the gate cannot command one of its joints."""
    why_not = next(filter(None, map(model.why_not, controller.joints)), "")
    differs = why_not and f"has a joint that the URDF does not offer ({why_not})"
    return controller._replace(defect=controller.defect or differs)


def controller_problem(controllers: Sequence[Controller], names: Collection[str]) -> str:
    """Return why these joints do not each have exactly one usable controller."""
    for name in names:
        having = [each for each in controllers if name in each.joints]
        usable = [each.name for each in having if not each.defect]
        if len(usable) > 1:
            return (
                f"{name} is a joint of {' and '.join(usable)}: name the active one in "
                "joints.controllers (see `ros2 control list_controllers`)"
            )
        if usable:
            continue
        if having:
            return f"{having[0].name} {having[0].defect}"
        found = "; ".join(f"{each.name} has {', '.join(each.joints)}" for each in controllers)
        return f"no controller has the joint {name}: " + (
            found or "start a joint_trajectory_controller, or a forward position controller"
        )
    return ""
