"""What the simulator and its recorder share: the messages that complete a tick."""

from collections.abc import Callable, Mapping
from typing import Any

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Request
from bbd_controller.messages import cdr, conversions
from bbd_controller.ros import topics

Reader = Callable[[Any], Any]


def commands(has_joints: bool) -> list[tuple[str, str, Reader]]:
    """Return the topic, the type and the reader of each message that a gate commands with."""
    return [
        (topics.COMMAND, cdr.COMMAND, lambda message: conversions.read_twist(message.twist)),
        (topics.EFFECTORS, cdr.JOINTS, conversions.read_effectors),
        *[(topics.TRAJECTORY, cdr.TRAJECTORY, conversions.read_trajectory)] * has_joints,
    ]


def is_answered(request: Request, robot: RobotSettings, received: Mapping[str, Any]) -> bool:
    """Return whether each topic on which a simulation's gate answers `request` is received."""
    if topics.COMMAND not in received or (robot.has_joints and topics.TRAJECTORY not in received):
        return False
    if not request.effectors or topics.EFFECTORS in received:
        return True
    return request.effectors.keys() <= robot.joint_model.joints.keys()
