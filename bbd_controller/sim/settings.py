"""Settings of the arena and of a simulated robot's disturbances."""

from typing import NamedTuple

from bbd_controller.core.config import Settings, Span, setting

SERVO_LAG_S = 0.05  # An estimate: the NAO's makers give none.


class Arena(Settings):
    walls: bool = setting("A walled room centred on the origin; otherwise an open floor.")
    length_m: float = setting("Size of the room along x.", 0.5, 100)
    width_m: float = setting("Size of the room along y.", 0.5, 100)
    margin_m: float = setting("The robot and its goal are placed this far from walls.", 0, 10)


class WheelFaults(Settings):
    wheel_lag_s: Span = setting("Time constant with which a wheel follows its command.", 0, 10)
    wheel_gain: Span = setting("Speed reached over speed asked, drawn for each wheel.", 0, 2)


OPEN_FLOOR = Arena(walls=False, length_m=1, width_m=1, margin_m=0)
PERFECT_WHEELS = WheelFaults(wheel_lag_s=(0, 0), wheel_gain=(1, 1))


class Conditions(NamedTuple):
    """The arena and the disturbances that a task sets for its simulated body."""

    arena: Arena = OPEN_FLOOR
    wheels: WheelFaults = PERFECT_WHEELS
    servo_lag_s: tuple[float, float] = (SERVO_LAG_S, SERVO_LAG_S)  # Each trial draws one.
    is_weakened: bool = False  # The task sets the wheels' gains, and a speed limit of the base.
    seen_segments: int = 0  # Solid, and placed by the task: see sim/segments.py.
    low_segments: int = 0  # The same, but below the lidar's beam.

    @property
    def has_echoes(self) -> bool:
        """Whether there is anything for a lidar to find."""
        return self.arena.walls or self.seen_segments > 0


class Disturbances(WheelFaults):
    """Each trial samples one value from each range."""

    sensor_delay_s: Span = setting("Age of a range reading when it arrives.", 0, 100)
    sensor_rate_hz: Span = setting("New range readings a second, at most one a tick.", 0.1, 1000)
    range_noise_m: Span = setting("Standard deviation of the noise on each reading.", 0, 1)
    beacon_height_m: Span = setting("Of the beacon above the range's sensor.", 0, 10, (0.0, 0.0))
