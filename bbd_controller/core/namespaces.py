"""The ROS namespaces of robots and simulations. Standard library only: launch files import it."""

import re

from bbd_controller.core.errors import UserError

SIMULATION_NAMESPACE = "/sim"
TOPIC_TOKEN = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")  # A user's name that may go into a topic's.


def is_in_simulation(name: str) -> bool:
    """Return whether an absolute namespace or topic belongs to a simulation."""
    return f"{name}/".startswith(f"{SIMULATION_NAMESPACE}/")


def is_ros_name(text: str) -> bool:
    return all(part.isidentifier() and part.isascii() for part in text.removeprefix("/").split("/"))


def absolute_namespace(typed: str, simulated: bool = False) -> str:
    """Return a robot's namespace, or that of its simulation. Raises ValueError for a bad one."""
    name = "/" + typed.strip("/")
    if not (name == "/" or is_ros_name(name)) or (is_in_simulation(name) and not simulated):
        raise ValueError(
            f"namespace should be a ROS name outside {SIMULATION_NAMESPACE}, such as /robot1, "
            f"not {typed!r}"
        )
    if simulated and not is_in_simulation(name):
        return SIMULATION_NAMESPACE + name.rstrip("/")
    return name


def namespace_option(namespace: str) -> str:
    """Return what to add to a `bbd` command in a message, so that it reaches the same robot."""
    return "" if namespace in ("/", SIMULATION_NAMESPACE) else f" --namespace {namespace}"


def join_namespaces(pushed: str, given: str) -> str:
    """Combine a launch file's pushed namespace and its argument; empty if neither is given."""
    outer, inner = pushed.rstrip("/"), given.strip("/")
    # A parent often pushes its own argument `namespace`, which we then inherit.
    if not outer or not inner or outer.endswith(f"/{inner}"):
        return outer or given
    if not given.startswith("/"):
        return f"{outer}/{inner}"
    if not given.startswith(f"{outer}/"):
        raise UserError(f"namespace:={given} is outside the pushed namespace {pushed}")
    return given
