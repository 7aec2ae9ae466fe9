"""Collects what a live robot says of itself, to draft its profile. It publishes nothing."""

import re
import time
from collections.abc import Mapping
from itertools import pairwise
from posixpath import join, relpath
from statistics import median
from typing import Any, NamedTuple

from std_msgs.msg import String

from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    IMAGE_TOPIC,
    JOINTS_TOPIC,
    NS_PER_S,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    Scan,
)
from bbd_controller.core.urdf import essentials, is_topic, read_bytes
from bbd_controller.messages import conversions, sensors
from bbd_controller.messages.images import COMPRESSED_SUFFIX
from bbd_controller.ros import messages, topics
from bbd_controller.ros.arm_controllers import ControllerSearch
from bbd_controller.ros.discovery import LISTEN_S, stamps_by_clock
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.lidar import Lidar
from bbd_controller.ros.remote_parameters import read_numbers
from bbd_controller.ros.robot_graph import Endpoint, RobotGraph
from bbd_controller.ros.sensor_subscriptions import COMPRESSED_TYPE, sensor_qos
from bbd_controller.safety.controllers import Controller
from bbd_controller.safety.mounts import Located

_SAMPLING_S, _ANSWER_S = 2.0, 4.0
_NO_PICTURE = re.compile(rf"depth|infra|disparity|/{AUDIO_TOPIC}$")


class Choice(NamedTuple):
    topic: str  # Within the robot's namespace.
    node: str
    others: tuple[str, ...]  # Topics that could be meant instead.
    is_sure: bool


class Survey(NamedTuple):
    profile: Profile  # Only its namespace, its topics and its joints are this robot's.
    topics: dict[str, Choice]  # By the key in `topics`.
    parameters: dict[str, dict[str, float]]  # The numbers of each node that may be the base.
    description: bytes  # Empty if there is none.
    description_source: str
    description_problem: str  # Why the gate cannot use it.
    scan: Scan | None
    scan_hz: float
    mount: Located
    positions: dict[str, float]
    controllers: tuple[Controller, ...]
    on_sim_time: bool


def survey(client: GateClient, profile: Profile, given: Mapping[str, Any]) -> Survey:
    """`profile` is any ROS base's, with the namespace and the topics that the user has `given`."""
    node = client.node
    client.spin(LISTEN_S)
    namespace = profile.absolute_namespace if "namespace" in given else None
    graph = RobotGraph(node, namespace, given.get("topics.cmd_vel", ""))
    profile = changed(profile, {"namespace": graph.namespace}, "")
    chosen = _choose_topics(graph, profile, given)
    profile = changed(profile, {f"topics.{key}": each.topic for key, each in chosen.items()}, "")
    source, description = _description(client, profile, given.get("joints.urdf"))
    profile, problem = _with_joints(profile, source, description, given)

    search, lidar = ControllerSearch(node, profile), Lidar(node, profile)
    scans, states = (_collect(node, profile, topic) for topic in (SCAN_TOPIC, JOINTS_TOPIC))

    def is_complete() -> bool:
        search.update()
        if scans:
            lidar.read(scans[-1][1])
        is_waiting = lidar.awaited() or not search.is_settled
        return not is_waiting and time.monotonic() > began_s + _SAMPLING_S

    began_s = time.monotonic()
    nodes = [chosen[key].node for key in ("cmd_vel", "odom") if key in chosen]
    parameters = read_numbers(client, [*nodes, *(each.node for each in graph.bases)])
    client.spin_until(is_complete, _SAMPLING_S + _ANSWER_S)
    clock_topic = ODOMETRY_TOPIC if "odom" in chosen else JOINTS_TOPIC
    on_sim_time = stamps_by_clock(client, profile, clock_topic)
    return Survey(
        profile,
        chosen,
        parameters,
        description,
        source,
        problem,
        sensors.SCAN.read(scans[-1][1]) if scans else None,
        _rate_hz(scans, on_sim_time),
        lidar.located,
        {name: at for _, each in states for name, at in sensors.JOINTS.read(each).items()},
        search.found,
        on_sim_time,
    )


def _choose_topics(
    graph: RobotGraph, profile: Profile, given: Mapping[str, Any]
) -> dict[str, Choice]:
    """Prefer what the user gave, then a topic of the base's own node, then the usual name."""

    def published(topic: str) -> list[Endpoint]:
        return graph.publishers(sensors.default_type(topic).type_name)

    compressed = graph.publishers(COMPRESSED_TYPE)
    cameras = published(IMAGE_TOPIC)
    cameras += [e._replace(topic=e.topic.removesuffix(COMPRESSED_SUFFIX)) for e in compressed]
    candidates = {
        "cmd_vel": graph.bases,
        "odom": published(ODOMETRY_TOPIC),
        "scan": published(SCAN_TOPIC),
        "camera": [each for each in cameras if not _NO_PICTURE.search(each.topic)],
        "joint_states": published(JOINTS_TOPIC),
    }
    chosen: dict[str, Choice] = {}
    for key, endpoints in candidates.items():
        usual = join(graph.namespace, getattr(profile.topics, key))
        best = [each for each in endpoints if each.topic == usual]
        if f"topics.{key}" in given:
            chosen[key] = Choice(given[f"topics.{key}"], best[0].node if best else "", (), True)
        elif endpoints:
            base = chosen["cmd_vel"].node if key == "odom" and "cmd_vel" in chosen else ""
            own = [each for each in endpoints if each.node == base]
            best = [each for each in own if each in best] or own or best or endpoints
            first, *others = dict.fromkeys(
                relpath(each.topic, graph.namespace) for each in (*best, *endpoints)
            )
            is_sure = len({each.topic for each in best}) == 1
            chosen[key] = Choice(first, best[0].node, tuple(others), is_sure)
    if (base_choice := chosen.get("cmd_vel")) and not base_choice.is_sure:
        names = " and ".join((base_choice.topic, *base_choice.others))
        raise UserError(f"{names} each take velocities: choose one with --set topics.cmd_vel=NAME")
    return chosen


def _description(client: GateClient, profile: Profile, given: Any) -> tuple[str, bytes]:
    """Return the URDF's file or topic, and its text."""
    if given and not is_topic(str(given)):
        return str(path := user_path(str(given)).absolute()), read_bytes(path)
    topic, received = profile.full_name(given or "robot_description"), list[String]()
    client.node.create_subscription(String, topic, received.append, topics.LATCHED)
    client.spin_until(lambda: received or not client.node.count_publishers(topic), _ANSWER_S)
    return topic, received[-1].data.encode() if received else b""


def _with_joints(
    profile: Profile, source: str, description: bytes, given: Mapping[str, Any]
) -> tuple[Profile, str]:
    """Return the profile with the description's joints, or as it is and why."""
    if not description:
        return profile, f"nothing publishes {source}"
    joints = {key: value for key, value in given.items() if key.startswith("joints.")}
    try:
        joints |= {"joints.urdf": source, DESCRIPTION: essentials(description, source)}
        return changed(profile, joints, ""), ""
    except UserError as error:
        return profile, str(error)


def _collect(node: Any, profile: Profile, topic: str) -> list[tuple[float, Any]]:
    """Return a list that gains each message of a sensor, with its time of arrival."""
    received: list[tuple[float, Any]] = []
    node.create_subscription(
        messages.sensor_class(topic),
        profile.full_name(topic),
        lambda message: received.append((time.monotonic(), message)),
        sensor_qos(topic),
    )
    return received


def _rate_hz(received: list[tuple[float, Any]], by_stamps: bool) -> float:
    """The median period is not changed by a message that was lost."""
    times_s = [conversions.stamp_ns(m) / NS_PER_S if by_stamps else at_s for at_s, m in received]
    periods_s = [later - earlier for earlier, later in pairwise(times_s) if later > earlier]
    return 1 / median(periods_s) if periods_s else 0.0
