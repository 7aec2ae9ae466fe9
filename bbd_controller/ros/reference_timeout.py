"""Checks the command time-out of a base's ros2_control controller, which a value of 0 disables."""

import math
import re
from posixpath import join

from bbd_controller.core.profile import Profile
from bbd_controller.ros import topics
from bbd_controller.ros.cmd_vel_publisher import subscribers
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.remote_parameters import read_numbers

_OF_MECANUM = "reference_timeout"  # It is 0 by default.
_PARAMETERS = _OF_MECANUM, "cmd_vel_timeout"
_SLOWS_A_STOP = re.compile(r"(linear|angular)\.[xyz]\.m\w+(celeration|jerk)\w*")


def timeout_problem(client: GateClient, profile: Profile) -> str:
    """Return why the base's controller belies `base.stops_by_itself`, or "" if it does not."""
    topic, base = profile.full_name(topics.COMMAND), profile.base
    if not base.stops_by_itself or base.allow_no_timeout:
        return ""
    nodes = [join(info.node_namespace, info.node_name) for info in subscribers(client.node, topic)]
    if not topic.endswith("/reference"):  # Other nodes may serve no parameters, and delay the run.
        nodes = [node for node in nodes if topic.startswith(f"{node}/") or "controller" in node]
    for node, numbers in read_numbers(client, nodes).items():
        for name in _PARAMETERS:
            if numbers.get(name) == 0:
                return (
                    f"{node} has a {name} of 0, with which its wheels may go on turning when "
                    f"commands cease: set {name}: 0.5 among its parameters"
                )
        # Its time-out asks for zero during one cycle, which such a limit turns into a small change.
        for name, value in numbers.items() if _OF_MECANUM in numbers else ():
            if _SLOWS_A_STOP.fullmatch(name) and not math.isnan(value):
                return (
                    f"{node} has a limit {name}, with which its wheels may go on turning when "
                    "commands cease: leave that unset, since the gate limits acceleration"
                )
    return ""
