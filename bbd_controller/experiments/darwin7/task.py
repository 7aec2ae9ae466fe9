"""The Darwin VII task: a robot among blocks that it can see, hear, push, grip and taste."""

import math
from typing import Any

import cv2
import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.scene import Handle
from bbd_controller.core.sensor_settings import HEAD_TILT, IMAGE_SIDE, TASTELESS
from bbd_controller.core.signals import GRIPPER, Audio, Outcome, Twist
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.runtime.task import Task
from bbd_controller.sim import placement
from bbd_controller.sim.blocks import SIDE_M, Blocks
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import Conditions, WheelFaults
from bbd_controller.sim.sound import Beeper

_GRASP_M = 0.04  # A block this near the place of tasting can be tasted.
_BEEP_WITHIN_M, _BEEP_WITHIN_RAD = 0.16, 0.35  # Beyond that place, and either side of ahead.
_OUT_OF_SIGHT_M = 0.6  # Beyond that place too.
_HEAD_RADPS = 1.5


class Darwin7Task(Task):
    """Blocks are too low for the scan. One that has been met is moved once it is out of sight."""

    def __init__(self, config: Darwin7Config, seed: int) -> None:
        wheels = WheelFaults(wheel_lag_s=config.wheels.lag_s, wheel_gain=config.wheels.gain)
        super().__init__(config, make_body(config, Conditions(config.arena, wheels), seed))
        self._random = random = np.random.default_rng(seed)
        # The fast renderer makes no more than the retina takes: a small grey square.
        self._is_grey = config.physics == "kinematic"
        columns, rows = (IMAGE_SIDE, IMAGE_SIDE) if self._is_grey else (160, 120)
        lens = Lens.of(columns, rows, config.camera.view_rad, rows)
        self._camera = Camera.of(config, lens, seed, config.blocks.pixel_noise, config.arena)
        self._beeper = Beeper(config.microphone, config.dt_s, config.blocks.sound_noise, random)
        self._light_phase_rad = random.uniform(0, math.tau)
        self.body.move_to(placement.home_m(config))
        self.body.turn_to(random.uniform(-0.5, 0.5) * math.tau)
        self._tilt_rad = config.camera.tilt_rad[0]
        self.aim({HEAD_TILT: self._tilt_rad, GRIPPER: 0.0})
        self._tasted: int | None = None
        self._met: set[int] = set()
        self._tick = 0
        self._tastings = {"good": 0, "bad": 0}
        self.blocks = Blocks(config, random)
        self._clear_m = config.gripper.reach_m + _OUT_OF_SIGHT_M
        for block in range(config.blocks.count):
            self.blocks.renew(block, self.body.odometry[:2], self._clear_m)
        self._locate()

    def _locate(self) -> None:
        """Update the robot's pose, and each block's position relative to it: ahead + left * 1j."""
        x_m, y_m, heading_rad, _ = self.body.odometry
        self.pose, self._facing = (x_m, y_m, heading_rad), self.body.facing
        places_m = self.blocks.poses[:, :2].view(complex)[:, 0]
        self._places_m: list[complex] = ((places_m - complex(x_m, y_m)) / self._facing).tolist()

    def put(self, block: int, place_m: complex, yaw_rad: float) -> None:
        """Move a block to a position and a yaw in the robot's frame."""
        on_floor_m = complex(*self.pose[:2]) + place_m * self._facing
        self.blocks.put(block, on_floor_m.real, on_floor_m.imag, self.pose[2] + yaw_rad)
        self._places_m[block] = place_m

    def offer(self, is_striped: bool, place_m: complex, yaw_rad: float) -> None:
        """Take the robot back to its start, and put a new first block in its way."""
        self.body.move_to(placement.home_m(self.config))
        self.blocks.is_striped[0] = is_striped
        self.blocks.renew(0, self.pose[:2], self._clear_m)
        self._met.discard(0)
        self._locate()
        self.put(0, place_m, yaw_rad)

    def gaps_m(self) -> list[float]:
        """Return each block's distance from the place of tasting. No brain sees this."""
        return [abs(place_m - self.config.gripper.reach_m) for place_m in self._places_m]

    def block_ahead(self) -> int:
        gaps_m = self.gaps_m()
        return gaps_m.index(min(gaps_m))

    def sense(self) -> dict[str, Any]:
        config, blocks = self.config, self.blocks
        frame = self.body.camera_frame(
            config.camera.forward_m, config.camera.height_m, self._tilt_rad
        )
        image = self._camera.take(frame, self.handles(), self._light())
        image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if self._is_grey else image
        sound = self._beeper.hear(self._beeps() if config.blocks.beeping else ())
        readings: dict[str, Any] = {
            signals.IMAGE_TOPIC: image,
            signals.AUDIO_TOPIC: Audio(sound, config.microphone.rate_hz),
            signals.TASTE_TOPIC: TASTELESS if self._tasted is None else blocks.taste(self._tasted),
            signals.BUMPER_TOPIC: self.body.touches_wall,
            **super().sense(),
        }
        if config.gripper.fitted:
            readings[signals.CONTACT_TOPIC] = self._tasted is not None
        return readings

    def _light(self) -> float:
        (x_m, y_m, _), (low, high) = self.pose, self.config.blocks.light
        drift_rad = self._light_phase_rad + 0.05 * self._tick * self.config.dt_s
        wave = math.sin(3 * x_m + drift_rad) * math.cos(2 * y_m - drift_rad)
        return float(low + (high - low) * (1 + wave) / 2)

    def _beeps(self) -> list[tuple[float, float, float]]:
        within_m = self.config.gripper.reach_m + _BEEP_WITHIN_M
        return [
            (self.blocks.pitch_hz(block), abs(place_m - self.config.camera.forward_m), bearing_rad)
            for block, place_m in enumerate(self._places_m)
            if abs(place_m) < within_m
            and abs(bearing_rad := math.atan2(place_m.imag, place_m.real)) < _BEEP_WITHIN_RAD
        ]

    def annotate(self, event: Outcome) -> Outcome:
        """Give an encounter the true kind of its block, which the robot may not have tasted."""
        return event | {"kind": "good" if self.blocks.is_good(self.block_ahead()) else "bad"}

    def handles(self) -> list[Handle]:
        return self.blocks.handles.copy()

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        block, place_m = (
            int(name.split()[1]),
            placement.nearest_m(self.config, complex(x_m, y_m), SIDE_M / 2),
        )
        self.blocks.put(block, place_m.real, place_m.imag, self.blocks.poses[block, 2])
        self._met.discard(block)  # Or it would be replaced while the user drags it.
        self._locate()

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        self._tick += 1
        low_rad, high_rad = self.config.camera.tilt_rad
        swing_rad = min(max(self.body.effectors[HEAD_TILT], low_rad), high_rad) - self._tilt_rad
        most_rad = _HEAD_RADPS * self.config.dt_s
        self._tilt_rad += min(max(swing_rad, -most_rad), most_rad)
        for each in self.body.pushed(self.handles()):
            self.blocks.put(int(each.name.split()[1]), each.x_m, each.y_m, each.yaw_rad)
        self._locate()
        self._renew_blocks()
        self._taste()
        return False  # Foraging has no end of its own.

    def _renew_blocks(self) -> None:
        reach_m, met_m = self.config.gripper.reach_m, 1.2 * self.config.behaviour.near_m
        for block, place_m in enumerate(self._places_m):
            if abs(place_m - reach_m) < met_m:
                self._met.add(block)
            elif block in self._met and abs(place_m) > self._clear_m:
                self._met.remove(block)
                self.blocks.renew(block, self.pose[:2], self._clear_m)
                self._locate()

    def _taste(self) -> None:
        gripper = self.config.gripper
        if not self.body.effectors[GRIPPER]:
            self._tasted = None
        elif self._tasted is None:
            block = self.block_ahead()
            if abs(self._places_m[block] - gripper.reach_m) < _GRASP_M:
                self._tasted = block
                self._tastings["good" if self.blocks.is_good(block) else "bad"] += 1
        if self._tasted is not None and gripper.fitted:  # The jaws centre it and square it up.
            quarters = round((self.blocks.poses[self._tasted, 2] - self.pose[2]) / (math.pi / 2))
            self.put(self._tasted, complex(gripper.reach_m), quarters * math.pi / 2)

    def outcome(self) -> Outcome:
        counts = {f"{kind}_blocks_tasted": count for kind, count in self._tastings.items()}
        return {**counts, "touched_wall": self.body.touched_wall}
