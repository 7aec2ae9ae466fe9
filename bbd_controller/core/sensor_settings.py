"""Settings of the camera, the microphones and the gripper of the Darwin robots."""

import math

from bbd_controller.core.config import Count, Settings, Span, setting

GOOD, TASTELESS, BAD = 1.0, 0.0, -1.0
IMAGE_SIDE = 64
HEAD_TILT = "head_tilt"  # An effector: the camera's angle below the horizontal.


class Camera(Settings):
    forward_m: float = setting("How far ahead of the axle the lens is.", -1, 1)
    height_m: float = setting("Height of the lens above the floor.", 0.05, 2)
    view_rad: float = setting("Angle of view across the image's shorter side.", 0.1, 2)
    tilt_rad: Span = setting("Range of the head below horizontal; one number if fixed.", 0.1, 1.57)
    white_level: float = setting("Lowest grey level, of 255, that can be a white pattern.", 16, 255)

    @property
    def half_width(self) -> float:
        """Half the image's width, in focal lengths."""
        return math.tan(self.view_rad / 2)


class Microphone(Settings):
    channels: Count = setting("Microphones in simulation: one, or left and right.", 1, 2)
    rate_hz: Count = setting("Samples a second in simulation.", 11_025, 192_000)
    loud_dbfs: float = setting("Level of a tone that drives a cochlea fully.", -60, 0)


class Gripper(Settings):
    fitted: bool = setting("Without one, the robot halts at a block and waits for a taste.")
    reach_m: float = setting("From the axle to the middle of a block that is tasted.", 0.02, 2)
    patience_s: float = setting("The robot leaves if no taste has come after this long.", 0.2, 600)
