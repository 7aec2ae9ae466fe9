"""Forward kinematics of the NAO's links and cameras."""

import math
from collections.abc import Mapping

import numpy as np

from bbd_controller.core import nao


def placed(offset_m: tuple[float, float, float], axis: int, angle_rad: float) -> np.ndarray:
    """Return the 4 x 4 transform of a translation, and then a rotation about x, y or z."""
    frame = np.eye(4)
    frame[:3, 3] = offset_m
    first, second = (axis + 1) % 3, (axis + 2) % 3
    frame[first, first] = frame[second, second] = math.cos(angle_rad)
    frame[second, first], frame[first, second] = math.sin(angle_rad), -math.sin(angle_rad)
    return frame


def link_frame(joint: str, angles_rad: Mapping[str, float]) -> np.ndarray:
    """Return the pose of the link that a joint moves, in the torso's frame."""
    if joint == "torso":
        return np.eye(4)
    *_, parent, axis, offset_m = nao.JOINTS[joint]
    own = placed(offset_m, axis, angles_rad[joint]) if axis >= 0 else placed(offset_m, 0, 0.0)
    return np.asarray(link_frame(parent, angles_rad) @ own)


def camera_frame(camera: str, angles_rad: Mapping[str, float]) -> np.ndarray:
    """Return a camera's pose in the torso's frame. It looks along its x."""
    offset_m, down_rad = nao.CAMERAS[camera]
    return np.asarray(link_frame(nao.HEAD_PITCH, angles_rad) @ placed(offset_m, 1, down_rad))
