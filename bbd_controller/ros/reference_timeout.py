"""Checks the command time-out of ros2_control's mecanum_drive_controller, which by default is 0."""

import time

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters

from bbd_controller.core.profile import Profile
from bbd_controller.ros import topics
from bbd_controller.ros.cmd_vel_publisher import subscribers
from bbd_controller.ros.gate_client import GateClient

_PARAMETER = "reference_timeout"
_ANSWER_S = 2.0


def timeout_problem(client: GateClient, profile: Profile) -> str:
    """Return why the base's controller belies `base.stops_by_itself`, or "" if it does not."""
    topic, base = profile.full_name(topics.COMMAND), profile.base
    if not (base.stops_by_itself and topic.endswith("/reference")) or base.allow_no_timeout:
        return ""
    for info in subscribers(client.node, topic):
        node = f"{info.node_namespace.rstrip('/')}/{info.node_name}"
        if _read_timeout_s(client, node) == 0:
            return (
                f"{node} has a {_PARAMETER} of 0, with which its wheels may go on turning when "
                f"commands cease: set {_PARAMETER}: 0.5 among its parameters"
            )
    return ""


def _read_timeout_s(client: GateClient, node: str) -> float | None:
    """Return None if the node does not answer, or has no such parameter."""
    service = client.node.create_client(GetParameters, f"{node}/get_parameters")
    answer, deadline_s = None, time.monotonic() + _ANSWER_S
    while not (answer and answer.done()) and time.monotonic() < deadline_s:
        if answer is None and service.service_is_ready():
            answer = service.call_async(GetParameters.Request(names=[_PARAMETER]))
        client.spin(0.02)
    values = answer.result().values if answer and answer.done() else ()
    doubles = (each.double_value for each in values if each.type == ParameterType.PARAMETER_DOUBLE)
    return next(doubles, None)
