"""One trial of phonotaxis, tick by tick, with its scene and its sound."""

from typing import Any

import numpy as np

from bbd_controller.adapters.hearing import CALIBRATION_S
from bbd_controller.core.scene import BEACON, Handle
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    BUMPER_TOPIC,
    RANGE_TOPIC,
    Audio,
    Outcome,
    Scenery,
)
from bbd_controller.experiments.phonotaxis import box
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.hard_trials import TrainingTrials
from bbd_controller.experiments.phonotaxis.trials import NEVER, PhonotaxisTrials
from bbd_controller.runtime.vector_task import CompiledTask, Mode
from bbd_controller.sim import arena, placement, segments
from bbd_controller.sim.acoustics import SoundField

_BEACON_M, _BEACON_COLOUR = 0.2, (0.84, 0.37, 0.0)
_BOX, _CARDBOARD = "box", (0.66, 0.51, 0.33)


def scenery(config: PhonotaxisConfig, seed: int) -> Scenery:
    _, goal_m = placement.start_and_goal_m(config, config.task.start_distance_m, seed)
    x_m, y_m = goal_m.view(float).astype(np.float32).tolist()  # Rounded as in the kernels.
    fixed_goal_m = None if config.task.goal_speed_mps else (x_m, y_m)
    return arena.scenery(config.arena, fixed_goal_m, config.task.arrival_m)


class PhonotaxisTask(CompiledTask):
    needs, vector_type = frozenset({"base"}), PhonotaxisTrials
    training_type = TrainingTrials

    def __init__(
        self, config: PhonotaxisConfig, seed: int, mode: Mode = "run", variant: int = 0
    ) -> None:
        super().__init__(config, seed, mode, variant)
        self._beacon_m = self.state.view("beacon.x_m"), self.state.view("beacon.y_m")
        self._wheels_mps = self.state.view("body.left_mps"), self.state.view("body.right_mps")
        self._box = None
        if size_m := config.task.box_m:
            centre_m, yaw_rad = (each.item() for each in box.place(config, seed))
            self._box = Handle(_BOX, centre_m.real, centre_m.imag, size_m, _CARDBOARD)._replace(
                shape="cube", yaw_rad=yaw_rad, contact="fixed", height_m=config.task.box_height_m
            )
        self._sound = None
        if config.listens:
            room_m = (
                (config.arena.length_m, config.arena.width_m) if config.arena.has_room else None
            )
            beacon_m = scenery(config, seed).goal_m
            assert beacon_m is not None
            self._sound = SoundField(config.hearing, config.acoustics, room_m, beacon_m, seed)

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        readings[RANGE_TOPIC] = readings[RANGE_TOPIC].item()
        if self.config.detour and self.config.has_obstacles:
            readings[BUMPER_TOPIC] = self.body.is_bumped
        if self._sound is None:
            return readings
        del readings[RANGE_TOPIC]  # The hearing adapter derives it from the audio.
        speed_mps = max(abs(wheel.item()) for wheel in self._wheels_mps)
        speed_mps += abs(self.body.odometry.twist.sideways_mps)
        duration_s = self.config.dt_s if self.trial.tick else CALIBRATION_S
        x_m, y_m, *_ = self.body.odometry
        samples = self._sound.render(x_m, y_m, speed_mps, duration_s)
        return {AUDIO_TOPIC: Audio(samples, self.config.acoustics.rate_hz), **readings}

    def handles(self) -> list[Handle]:
        x_m, y_m = (value.item() for value in self._beacon_m)
        return [Handle(BEACON, x_m, y_m, _BEACON_M, _BEACON_COLOUR), *filter(None, [self._box])]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        place_m = placement.nearest_m(self.config, complex(x_m, y_m), self.config.arena.margin_m)
        x_m, y_m = float(place_m.real), float(place_m.imag)
        if self._box and name == _BOX:
            self._move_box(self._box._replace(x_m=x_m, y_m=y_m))
            return
        self._beacon_m[0][0], self._beacon_m[1][0] = x_m, y_m
        if self._sound:
            self._sound.move_beacon((x_m, y_m))

    def _move_box(self, moved: Handle) -> None:
        """It stays where it is, rather than come down on the robot."""
        centre_m = complex(moved.x_m, moved.y_m)
        if abs(centre_m - self.body.place_m) > moved.size_m / 2**0.5 + self.config.body.radius_m:
            self._box = moved
            sides = segments.rectangles(centre_m, moved.size_m * (1 + 1j), moved.yaw_rad)
            self.state.fill({"segments": sides})

    def outcome(self) -> Outcome:
        metrics = {k: v for k, v in self.score().metrics.items() if k not in ("stopped", "stop_s")}
        if self._box:
            corners_m = (self.state.view(f"segments.{axis}").tolist() for axis in ("x_m", "y_m"))
            metrics["box_corners_m"] = list(map(list, zip(*corners_m, strict=True)))
        return metrics | ({"arrival_s": None} if metrics["arrival_s"] == NEVER else {})
