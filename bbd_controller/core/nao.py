"""What a NAO has beyond urdf/nao.urdf, from Aldebaran's documentation of the v6."""

import numpy as np

from bbd_controller.core.files import share_dir
from bbd_controller.core.joint_model import Envelope, JointModel, Positions
from bbd_controller.core.kinematics import Kinematics
from bbd_controller.core.urdf import read_urdf

HEAD_YAW, HEAD_PITCH = "HeadYaw", "HeadPitch"
# The head would hit the shoulders outside this: absolute yaw, and minimum and maximum pitch.
_HEAD_RAD = [
    (0.0, -0.672, 0.5149),
    (0.486, -0.672, 0.422),
    (0.756, -0.548, 0.370),
    (0.903, -0.480, 0.330),
    (1.090, -0.430, 0.300),
    (1.527, -0.330, 0.200),
    (2.086, -0.449, 0.330),
]
HEAD_ENVELOPE = Envelope(HEAD_PITCH, HEAD_YAW, tuple(_HEAD_RAD))
MODEL = JointModel(
    Kinematics(read_urdf(share_dir() / "urdf" / "nao.urdf")), envelopes=(HEAD_ENVELOPE,)
)
JOINTS = MODEL.joints
LEFT_ARM, RIGHT_ARM = tuple(MODEL.moving("LFingers")), tuple(MODEL.moving("RFingers"))
CAMERAS = "top", "bottom"  # By NAOqi's number. The links are top_camera and bottom_camera.
VIEW_RAD = 0.9826, 0.7627  # Of either camera: across, and down.
TORSO_HEIGHT_M = 0.333  # With straight legs.
# Near the robot's own standing posture: looking ahead, with the arms hanging.
_STANDING_RAD = 0.0, 0.0, 1.4, 0.3, -1.39, -1.0, 0.0, 0.25, 1.4, -0.3, 1.39, 1.0, 0.0, 0.25
STANDING = dict(zip(JOINTS, _STANDING_RAD, strict=True))
WALK_MPS, WALK_RADPS = 0.095, 0.83  # At most, with the default gait.
WALK_DELAY_S = 0.8  # Before a new walk command acts.
AUDIO_RATE_HZ, AUDIO_BUFFER_S = 48_000, 0.17
SONAR_RANGE_M, SONAR_CONE_RAD = (0.2, 0.8), 1.047


def link_frame(link: str, angles_rad: Positions) -> np.ndarray:
    """Return a link's pose in the torso's frame. A joint's link has its name."""
    return MODEL.kinematics.frame(link, angles_rad, "torso")
