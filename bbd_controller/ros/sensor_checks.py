"""Checks that the sensor messages collected by `bbd doctor` hold usable data."""

import math
from collections.abc import Iterator
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import default_type
from bbd_controller.ros.lidar import REPEATED, Lidar
from bbd_controller.ros.sensor_subscriptions import decode_image
from bbd_controller.safety.scans import MOUNT_REMEDY, WAYS, ScanMonitor

_MAX_DAMAGED = 3


def defect(topic: str, messages: list[Any]) -> str:
    """Return a non-lidar sensor's defect and remedy, as text to follow the topic's name."""
    if topic == JOINTS_TOPIC:  # The gate does not read its stamps, and judges each joint.
        return ""
    stamps_ns = {conversions.stamp_ns(message) for message in messages}
    if topic != RANGE_TOPIC and len(messages) > 1 and len(stamps_ns) == 1 and any(stamps_ns):
        return f" {REPEATED}: restart that"
    if topic == IMAGE_TOPIC:
        return ""
    readings = [default_type(topic).read(message) for message in messages]
    if topic == ODOMETRY_TOPIC:
        is_finite = all(math.isfinite(x) for each in readings for x in (*each[:3], *each.twist))
        return "" if is_finite else " carries NaN or infinity: restart the base's driver"
    if all(map(math.isfinite, readings)):
        return ""
    return " carries NaN or infinity: with no reading, publish nothing"


def decode_images(messages: list[Any]) -> list[Any]:
    """Skip damaged images, as a run does, but raise if the last few all are."""
    images, errors = [], list[UserError]()
    for message in messages:
        try:
            images.append(decode_image(message))
            errors = []
        except UserError as error:
            errors.append(error)
    if len(errors) >= min(len(messages), _MAX_DAMAGED):
        raise errors[-1]
    return images


class LidarCheck:
    """Checks scans with the same code as the gate."""

    def __init__(self, lidar: Lidar, profile: Profile) -> None:
        self._lidar, self._monitor = lidar, ScanMonitor(profile)
        self._ways = list(WAYS) if profile.body.is_holonomic else ["ahead", "behind"]
        self.defect = ""  # The latest defect, with its remedy.

    def is_usable(self, message: Any) -> bool:
        scan = self._lidar.read(message)
        if found := self._monitor.update(scan) if scan else REPEATED:
            self.defect = f"{found}: see that the lidar spins and is uncovered"
        return not found

    def findings(self) -> Iterator[Finding]:
        """Yield findings about the lidar's mount and the last usable scan."""
        (mount, source, problem), monitor = self._lidar.located, self._monitor
        if mount is None:
            unknown = "the lidar's mount is unknown, so any near return blocks travel both ways"
            yield failed(problem or f"{unknown}: {MOUNT_REMEDY}")
            return
        yield passed(f"the lidar's mount is from {source}: {mount}")
        if monitor.own_returns:
            yield passed(f"{monitor.own_returns} returns are inside body.radius_m, and are ignored")
        unseen = [way for way in self._ways if monitor.is_unseen(WAYS[way])]
        if "ahead" in unseen:
            yield failed(
                "the lidar has a blind sector ahead, so the robot could not drive forwards: turn "
                "or uncover the lidar, or correct its mount; if that way is only out of its range, "
                "set lidar.open_space"
            )
        for way in unseen["ahead" in unseen :]:
            motion = "reverse" if way == "behind" else "travel that way"
            yield passed(f"the lidar has a blind sector {way}, so the robot will not {motion}")
        for way in self._ways:
            if (found := monitor.blockage(WAYS[way])) and not found.cause:
                yield failed(
                    f"travel is blocked {way}, where {found.detail}: move the robot clear; if that "
                    "is part of the robot, raise body.radius_m"
                )
