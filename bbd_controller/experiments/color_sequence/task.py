"""The simulated arena: a teacher shows colours, and then the robot is left among the cans."""

import cmath
import math
from bisect import bisect_left
from typing import Any

import numpy as np

from bbd_controller.core.scene import Handle, Scene
from bbd_controller.core.signals import IMAGE_TOPIC, Outcome, Scenery, Twist
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.runtime.task import Task
from bbd_controller.sim import arena, placement
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.cans import HEIGHT_M, HUES_DEG, RADIUS_M, can_at
from bbd_controller.sim.cards import seen_from
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import Conditions

_COLUMNS, _ROWS = 160, 120
_PLACES_TRIED = 64
_MOVED_WITHIN_M, _MOVED_WITHIN_RAD = 0.5, 0.3  # Beyond reach, and either side of ahead.
_ARRIVED_WITHIN_M = 0.1  # Beyond reach.
_SHOWN_WITHIN = 0.15  # Of a can's distance: the fields lag a turn by about this.


def sequence_of(config: ColorSequenceConfig, random: np.random.Generator) -> list[str]:
    """Return the colours to show. A random sequence never repeats a colour directly."""
    if config.task.sequence != "random":
        return config.task.sequence.split(", ")
    low, high = map(round, config.task.length)
    colours = list(HUES_DEG)
    turns = np.cumsum(random.integers(1, len(colours), random.integers(low, high + 1)))
    return [colours[turn % len(colours)] for turn in turns + random.integers(len(colours))]


class SequenceTask(Task):
    """Cans are too low for the scan, and slide when they are pushed. Positions are x + y * 1j."""

    def __init__(self, config: ColorSequenceConfig, seed: int) -> None:
        super().__init__(config, make_body(config, Conditions(config.arena, config.wheels), seed))
        self._random = random = np.random.default_rng(seed)
        task, lighting = config.task, config.lighting
        self.body.move_to(placement.home_m(config))
        self.body.turn_to(random.uniform(0, math.tau))
        self.sequence = sequence_of(config, random)
        others = [colour for colour in HUES_DEG if colour not in self.sequence] or list(HUES_DEG)
        distractors = random.choice(others, task.distractors).tolist()
        self.colours: list[str] = [*dict.fromkeys(self.sequence), *distractors]
        self._paints = [lighting.paint(colour, random) for colour in self.colours]
        self._names = [f"can {number}, {colour}" for number, colour in enumerate(self.colours, 1)]
        self.places_m = np.full(len(self.colours), 1e6, complex)
        for can in range(len(self.colours)):
            self._scatter(can)
        self._handled_m: list[complex] = []
        self._handles: list[Handle] = []
        least_s, most_s = np.transpose([task.pause_s, task.show_s])
        self._changes_s = random.uniform(least_s, most_s, (len(self.sequence), 2)).cumsum().tolist()
        self._lens = lens = Lens.of(_COLUMNS, _ROWS, config.camera.view_rad, _ROWS)
        self._camera = Camera.of(config, lens, seed, lighting.pixel_noise, config.arena)
        self._frame = np.eye(4)  # The camera's pose at the last picture.
        self._light_phases_rad = random.uniform(0, math.tau, 2).tolist()
        self._to_move = int(random.integers(len(self.sequence))) if task.moves_target else None
        self.reached: list[str | None] = []
        self._touched: set[int] = set()
        self._time_s, self._halted, self._was_moved = 0.0, False, False

    def _scatter(self, can: int) -> None:
        """Place a can at random, if possible `spacing_m` from the robot and from all cans."""
        config = self.config
        tried_m = placement.scattered_m(config, self._random, _PLACES_TRIED)[:, None]
        gaps_m = np.abs(tried_m - np.append(self.places_m, self.body.place_m)).min(axis=1)
        self.places_m[can] = tried_m[np.minimum(gaps_m, config.task.spacing_m).argmax(), 0]

    def _from_lens_m(self) -> np.ndarray:
        ahead_m = (self.places_m - self.body.place_m) / self.body.facing
        return np.asarray(ahead_m - self.config.camera.forward_m)

    def _held_can(self) -> dict[int, Handle]:
        """Return the can that the teacher holds on the floor before the robot, by its number."""
        if not (change := bisect_left(self._changes_s, self._time_s)) % 2:
            return {}
        shown = self.colours.index(self.sequence[change // 2])
        ahead_m = self.config.camera.forward_m + 0.9 * self.config.behaviour.reach_m
        return {shown: can_at(self.body.place_m + ahead_m * self.body.facing, self._paints[shown])}

    def scene(self) -> Scene:
        held = tuple(can._replace(contact="none") for can in self._held_can().values())
        return Scene(handles=tuple(self.handles()), fixed=held)

    def sense(self) -> dict[str, Any]:
        cans, mount = self.handles(), self.config.camera
        for number, held in self._held_can().items():
            cans[number] = held
        place_m, (first_rad, second_rad) = self.body.place_m, self._light_phases_rad
        light = self.config.lighting.light(
            math.sin(2 * place_m.real + 0.11 * self._time_s + first_rad),
            math.sin(2 * place_m.imag + 0.07 * self._time_s + second_rad),
        )
        self._frame = self.body.camera_frame(mount.forward_m, mount.height_m, mount.tilt_rad)
        return {IMAGE_TOPIC: self._camera.take(self._frame, cans, light), **super().sense()}

    def shows(self, colour: str, share: float) -> bool:
        """Return whether a can of that colour is at this share of the last picture's width."""
        cans_m = self.places_m[[each == colour for each in self.colours]]
        middles_m = np.column_stack([cans_m.real, cans_m.imag, np.full(len(cans_m), HEIGHT_M / 2)])
        ahead_m, left_m, _ = seen_from(self._frame, middles_m).T
        slope = (0.5 - share) * _COLUMNS / self._lens.focal_px
        return bool((np.abs(left_m - slope * ahead_m) < RADIUS_M + _SHOWN_WITHIN * ahead_m).any())

    def colour_in_reach(self) -> str | None:
        """Return the colour of the nearest can ahead, if the robot has arrived at it."""
        places_m = self._from_lens_m()
        ahead_m = np.where(np.abs(places_m.imag) < places_m.real, places_m.real, np.inf)
        is_there = ahead_m.min() < self.config.behaviour.reach_m + _ARRIVED_WITHIN_M
        return self.colours[ahead_m.argmin()] if is_there else None

    def annotate(self, event: Outcome) -> Outcome:
        """Add the true colour of the can in front of the robot to an arrival event."""
        if event["kind"] != "reached":
            return event
        self.reached.append(self.colour_in_reach())
        return event | {"truly": self.reached[-1]}

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        self._time_s, self._halted = self._time_s + self.config.dt_s, halted
        for pushed in self.body.pushed(self.handles()):
            self._touched.add(can := self._names.index(pushed.name))
            self.places_m[can] = complex(pushed.x_m, pushed.y_m)
        if self._to_move == len(self.reached) and command.linear_mps > 0:
            can = self.colours.index(self.sequence[self._to_move])
            distance_m, bearing_rad = cmath.polar(self._from_lens_m()[can])
            is_near = distance_m < self.config.behaviour.reach_m + _MOVED_WITHIN_M
            if is_near and abs(bearing_rad) < _MOVED_WITHIN_RAD:
                self._scatter(can)
                self._to_move, self._was_moved = None, True
        return halted

    def handles(self) -> list[Handle]:
        if (places_m := self.places_m.tolist()) != self._handled_m:  # Cans seldom move.
            self._handled_m = places_m
            cans = zip(map(can_at, places_m, self._paints, self._names), self.colours, strict=True)
            self._handles = [can._replace(label=f"{colour} can") for can, colour in cans]
        return self._handles.copy()

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        place_m = placement.nearest_m(self.config, complex(x_m, y_m), RADIUS_M)
        self.places_m[self._names.index(name)] = place_m

    def outcome(self) -> Outcome:
        cans: list[dict[str, Any]] = [
            {"colour": colour, "x_m": at_m.real, "y_m": at_m.imag}
            for colour, at_m in zip(self.colours, self.places_m.tolist(), strict=True)
        ]
        return {
            "success": self._halted and self.reached == self.sequence,
            "sequence": self.sequence,
            "truly_reached": list(self.reached),
            "target_moved": self._was_moved,
            "cans_touched": len(self._touched),
            "touched_wall": self.body.touched_wall,
            "cans": cans,
        }

    def progress(self) -> float:
        return 0.0  # Only a whole trial is scored.

    def score(self) -> Score:
        """A trial succeeds if it halts, having reached the cans of the sequence in their order."""
        success = self.outcome()["success"]
        metrics = {"cans_touched": len(self._touched), "wall_touch_rate": self.body.touched_wall}
        return Score(success, success, metrics)


def scenery(config: ColorSequenceConfig, seed: int) -> Scenery:
    return arena.scenery(config.arena)
