"""Finds the robots in the ROS graph, and the topics of one, without a profile."""

from collections.abc import Callable, Collection
from posixpath import basename, dirname, join
from typing import Any, NamedTuple

from bbd_controller.core.errors import UserError
from bbd_controller.core.namespaces import is_in_simulation, is_ros_name
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.messages.sensors import default_type
from bbd_controller.ros.cmd_vel_publisher import COMMAND_TYPES, subscribers
from bbd_controller.ros.middleware import where_we_look

# `reference` is that of mecanum_drive_controller.
_COMMAND_NAMES = ("cmd_vel", "reference")
_COMMAND_ENDINGS = "", "_stamped", "_unstamped"


class Endpoint(NamedTuple):
    topic: str
    namespace: str
    node: str  # With its namespace.

    @property
    def robot(self) -> str:
        """A driver may nest its topics, and a bridge may be outside its robot's namespace."""
        is_nested = self.namespace != "/" and _is_under(self.topic, self.namespace)
        is_private = dirname(self.topic) == self.node
        return self.namespace if is_nested or is_private else dirname(self.topic)


def _is_under(topic: str, namespace: str) -> bool:
    return topic.startswith(join(namespace, ""))


def topics_of(node: Any, type_names: Collection[str]) -> list[str]:
    """Return the topics of these types, but for those of our simulations."""
    return sorted(
        topic
        for topic, types in node.get_topic_names_and_types()
        if set(types) & set(type_names) and not is_in_simulation(topic)
    )


class RobotGraph:
    """A robot is a namespace in which a base takes velocities, or joint states are published."""

    def __init__(self, node: Any, namespace: str | None, command_topic: str = "") -> None:
        """Take the only robot, unless a `namespace` is given. `command_topic` may be any name."""
        self._node = node
        odometers = {each.node for each in self._published(default_type(ODOMETRY_TOPIC).type_name)}
        names = {name + ending for name in _COMMAND_NAMES for ending in _COMMAND_ENDINGS}
        names.add(basename(command_topic))
        self._bases = [
            each
            for each in self._endpoints(COMMAND_TYPES, lambda topic: subscribers(node, topic))
            if basename(each.topic) in names or each.node in odometers
        ]
        states = self._published(default_type(JOINTS_TOPIC).type_name)
        states = [each for each in states if basename(each.topic) == JOINTS_TOPIC] or states
        self._robots = robots = sorted({each.robot for each in (*self._bases, *states)})
        if not robots:
            raise UserError(
                f"no robot is found {where_we_look()}: nothing subscribes to a cmd_vel, or "
                f"publishes {JOINTS_TOPIC}. Start the robot's bringup; if its base has another "
                "topic, give --set topics.cmd_vel=NAME"
            )
        if namespace is None and len(robots) > 1:
            raise UserError(f"there are robots in {', '.join(robots)}: choose one with --namespace")
        if namespace is not None and namespace not in robots:
            raise UserError(
                f"no robot is found in {namespace}: give --namespace {' or '.join(robots)}"
            )
        self.namespace = namespace or robots[0]

    def _endpoints(self, types: Collection[str], of: Callable[[str], Any]) -> list[Endpoint]:
        return sorted(
            {
                Endpoint(topic, each.node_namespace, join(each.node_namespace, each.node_name))
                for topic in topics_of(self._node, types)
                if is_ros_name(topic) and "/_" not in topic  # Those are hidden.
                for each in of(topic)
                if each.topic_type in types
            }
        )

    def _published(self, type_name: str) -> list[Endpoint]:
        return self._endpoints([type_name], self._node.get_publishers_info_by_topic)

    @property
    def bases(self) -> list[Endpoint]:
        """The robot's subscriptions to velocity commands."""
        return [each for each in self._bases if each.robot == self.namespace]

    def publishers(self, type_name: str) -> list[Endpoint]:
        """Return the robot's publishers of a type: in its namespace, and in no other robot's."""
        inner = [each for each in self._robots if _is_under(each, self.namespace)]
        others = set(inner) - {self.namespace}
        return [
            each
            for each in self._published(type_name)
            if _is_under(each.topic, self.namespace)
            and not any(_is_under(each.topic, other) for other in others)
        ]
