"""Publishes the simulator's scene objects, and transforms and markers for RViz."""

from collections.abc import Iterable, Mapping
from typing import Any

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, String
from visualization_msgs.msg import Marker, MarkerArray

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC, Scene
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, Scenery
from bbd_controller.messages import conversions
from bbd_controller.plotting.decimation import Decimated
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.sim.urdf import describe, joint_mounts, mounts
from bbd_controller.view.mesh_files import located, urdf_folder

_TRAIL_POINTS = 400
_ORANGE, _BLUE, _GREY = (0.84, 0.37, 0.0), (0.0, 0.45, 0.7), (0.6, 0.6, 0.6)
_Rgb = tuple[float, float, float]
_Place = tuple[float, float]


def _marker(
    name: str, kind: int, size_m: float, colour: _Rgb, points_m: Iterable[_Place], z_m: float = 0.0
) -> Marker:
    red, green, blue = colour
    marker = Marker(ns=name, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    marker.header.frame_id = conversions.WORLD_FRAME
    conversions.set_xyz(marker.scale, size_m, size_m, size_m)
    marker.points = [Point(x=float(x_m), y=float(y_m), z=float(z_m)) for x_m, y_m in points_m]
    return marker


class ScenePublisher:
    def __init__(self, host: Host, robot: RobotSettings, scenery: Scenery) -> None:
        node = host.node
        self._scenery, self._scene = scenery, Scene()
        self._kinematics = robot.joint_model.kinematics
        self._updates = node.create_publisher(String, SCENE_TOPIC, topics.LOSSLESS)
        self._trail: Decimated[_Place] = Decimated(_TRAIL_POINTS)
        self._markers = node.create_publisher(MarkerArray, "markers", topics.LATCHED)
        description = node.create_publisher(String, "robot_description", topics.LATCHED)
        description.publish(String(data=located(describe(robot), urdf_folder(robot.joints))[0]))
        self._transforms: Any = None
        if messages.TRANSFORMS:  # Namespaced, so that they never enter a real robot's tree.
            self._transforms = node.create_publisher(messages.TRANSFORMS, "tf", topics.QUEUED)
            fixed = node.create_publisher(messages.TRANSFORMS, "tf_static", topics.LATCHED)
            fixed.publish(messages.transforms(mounts(robot), 0))
        host.every(0.25, self._draw)

    def move(self, readings: Mapping[str, Any], time_ns: int) -> None:
        pose = readings[ODOMETRY_TOPIC]
        self._trail.add((pose.x_m, pose.y_m))
        if self._transforms and self._transforms.get_subscription_count():
            joints = joint_mounts(self._kinematics, readings.get(JOINTS_TOPIC, {}))
            moving = [conversions.base_mount(pose), *joints]
            self._transforms.publish(messages.transforms(moving, time_ns))

    def update(self, scene: Scene) -> None:
        self._scene = scene
        self._updates.publish(String(data=SCENE_JSON.write(scene)))

    def _draw(self) -> None:
        if not self._markers.get_subscription_count():
            return
        markers = [
            _marker(it.name, kind, it.size_m, it.colour, [(it.x_m, it.y_m)], it.centre_m[2])
            for it in (*self._scene.handles, *self._scene.fixed)
            for kind in [Marker.SPHERE_LIST if it.shape == "ball" else Marker.CUBE_LIST]
        ]
        if (goal_m := self._scenery.goal_m) and not self._scene.goal:
            markers.append(_marker("beacon", Marker.SPHERE_LIST, 0.12, _ORANGE, [goal_m]))
        for name, kind, width_m, colour, line_m in (
            ("walls", Marker.LINE_LIST, 0.04, _GREY, self._scenery.ends_m.reshape(-1, 2).tolist()),
            ("trail", Marker.LINE_STRIP, 0.015, _BLUE, self._trail.items()),
        ):
            if len(line_m) > 1:
                markers.append(_marker(name, kind, width_m, colour, line_m))
        self._markers.publish(MarkerArray(markers=markers))
