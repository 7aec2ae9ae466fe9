"""Finds an arm's ros2_control controllers, and sends them positions.

Both kinds take all their joints in each message, and say which in their parameter `joints`.
"""

import time
from array import array
from functools import partial
from posixpath import join
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core.joint_model import Positions
from bbd_controller.core.profile import Profile
from bbd_controller.ros import messages, topics
from bbd_controller.ros.cmd_vel_publisher import subscribers
from bbd_controller.ros.retried_calls import RetriedCalls
from bbd_controller.safety.controllers import Controller, checked

_TRAJECTORY, _ARRAY = "trajectory_msgs/msg/JointTrajectory", "std_msgs/msg/Float64MultiArray"
_SEARCH_S, _RETRY_S = 0.25, 0.5
_SETTLING_S, _ANSWER_S = 1.0, 4.0  # For a second controller to appear, and for one to answer.


class ControllerSearch:
    """Keeps `found` up to date while the node spins and `update` is called. Publishes nothing."""

    def __init__(self, node: Node, profile: Profile) -> None:
        self._node, self._profile = node, profile
        self._wanted = {name.rpartition("/")[2] for name in profile.joints.controllers}
        self._calls = RetriedCalls()
        self._clients: dict[str, Any] = {}
        # By subscription, so that a controller that is loaded again is asked again.
        self._answers: dict[str, Controller | None] = {}
        self._searched_s, self._changed_s = 0.0, time.monotonic()
        self.found: tuple[Controller, ...] = ()

    @property
    def is_settled(self) -> bool:
        """Whether `found` is likely to be complete."""
        is_asking = any(key in self._calls for key in self._answers)
        return time.monotonic() - self._changed_s > (_ANSWER_S if is_asking else _SETTLING_S)

    def update(self) -> None:
        if (now_s := time.monotonic()) - self._searched_s < _SEARCH_S:
            return
        self._searched_s, subscriptions = now_s, self._subscriptions()
        for key in self._answers.keys() - subscriptions.keys():
            del self._answers[key]
            self._calls.cancel(key)
        for key in subscriptions.keys() - self._answers.keys():
            self._answers[key], self._changed_s = None, now_s
            self._ask(key, subscriptions[key])
        self._calls.send_due()
        self.found = tuple(sorted(filter(None, self._answers.values())))

    def _subscriptions(self) -> dict[str, Controller]:
        """Only nodes directly in the robot's namespace count: others belong to other robots."""
        found = {}
        for topic, types in self._node.get_topic_names_and_types():
            if not (_TRAJECTORY in types or (_ARRAY in types and topic.endswith("/commands"))):
                continue
            for each in (everyone := subscribers(self._node, topic)):
                name, namespace = each.node_name, each.node_namespace
                if namespace != self._profile.absolute_namespace or (
                    self._wanted and name not in self._wanted
                ):
                    continue
                is_shared = len(everyone) > 1 and not topic.startswith(join(namespace, name, ""))
                defect = f"shares {topic} with another node, which may move too" * is_shared
                controller = Controller(name, topic, (), each.topic_type == _TRAJECTORY, defect)
                found[f"{bytes(each.endpoint_gid).hex()} {is_shared}"] = controller
        return found

    def _ask(self, key: str, controller: Controller) -> None:
        service = self._profile.full_name(f"{controller.name}/get_parameters")
        if service not in self._clients:
            self._clients[service] = self._node.create_client(GetParameters, service)
        names = ["joints", *["interface_name"] * (not controller.takes_trajectory)]
        request, on_answer = (
            GetParameters.Request(names=names),
            partial(self._take, key, controller),
        )
        self._calls.start(key, self._clients[service], request, _RETRY_S, on_answer)

    def _take(self, key: str, controller: Controller, answer: Any) -> None:
        if not (answer.values and (joints := tuple(answer.values[0].string_array_value))):
            return  # It is no controller.
        interface = "position" if controller.takes_trajectory else answer.values[-1].string_value
        if interface != "position":  # It would take a position for a speed or a torque.
            defect = f"commands {interface or 'an unnamed interface'}, not position"
            controller = controller._replace(defect=defect)
        self._answers[key] = checked(controller._replace(joints=joints), self._profile.joint_model)
        self._searched_s = 0.0


class ArmControllers:
    def __init__(self, node: Node, profile: Profile) -> None:
        self._node, self._search = node, ControllerSearch(node, profile)
        self._publishers: dict[Controller, Any] = {}
        self.connected: tuple[Controller, ...] = ()  # With those that have a defect.
        self.is_starting, self._has_found_any = True, False

    def update(self) -> None:
        self._search.update()
        found = self._search.found
        for controller in self._publishers.keys() - found:
            self._node.destroy_publisher(self._publishers.pop(controller))
        for each in found:
            if not each.defect and each not in self._publishers:
                kind = JointTrajectory if each.takes_trajectory else Float64MultiArray
                publisher = self._node.create_publisher(kind, each.topic, topics.RELIABLE)
                self._publishers[each] = publisher
        self.connected = tuple(
            each for each in found if each.defect or self._publishers[each].get_subscription_count()
        )
        # The first to be found may come late, and a second one just after it.
        is_complete = self._search.is_settled and self.connected == found
        self._has_found_any |= is_complete and bool(found)
        self.is_starting = not (is_complete or self._has_found_any)

    def send(self, positions: Positions) -> None:
        for controller, publisher in self._publishers.items():
            if positions.keys() >= {*controller.joints}:
                own = {name: positions[name] for name in controller.joints}
                if controller.takes_trajectory:  # A stamp of zero means "now", on any clock.
                    publisher.publish(messages.trajectory(own, 0))
                else:
                    publisher.publish(Float64MultiArray(data=array("d", own.values())))

    def close(self) -> None:
        """Give the last command time to arrive."""
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=0.2))
