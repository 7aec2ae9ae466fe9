"""The innate movements. On each tick the network selects one, unless a wall is in the way."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, repeat
from typing import Any

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.sensor_settings import HEAD_TILT, TASTELESS
from bbd_controller.core.signals import CONTACT_TOPIC, GRIPPER, STILL, TASTE_TOPIC, Twist
from bbd_controller.experiments.darwin7.actions import ACTIONS, CHANNELS, motor_response
from bbd_controller.experiments.darwin7.bearings import Sighting, sight_block, wall_side
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import Visit

# A block that comes into view excites all of IT, until inhibition catches up. And from afar, a
# camera may not resolve its stripes.
_SETTLING_S = 1.0
_ARRIVED_M = 0.01
_STEERING_PER_S = 2.0
_APPROACH_S, _JAWS_S, _TASTING_S, _BACKING_S, _WANDER_S = 20.0, 0.6, 1.0, 0.8, 2.0


class Reflexes:
    """The output adapter. It receives those of `topics` that the robot has."""

    channels: tuple[Channel, ...] = CHANNELS

    def __init__(self, config: Darwin7Config, seed: int, on_robot: bool = False) -> None:
        """On a real robot, the taste adapter passes on the taste and the gripper's contact."""
        simulated = [] if on_robot else [TASTE_TOPIC, *[CONTACT_TOPIC] * config.gripper.fitted]
        self.topics = signals.SCAN_TOPIC, signals.BUMPER_TOPIC, *simulated
        self._config, self._behaviour = config, config.behaviour
        self._random = np.random.default_rng([seed, 1])
        self._readings: dict[str, Any] = {}
        self._tick, self._visit = 0, Visit()
        self._exploring = self._explore()
        self._leaving: Iterator[Twist] = iter(())  # Of a block or a wall. It runs to its end.
        self._tilt_rad = config.camera.tilt_rad[0]
        self.events: list[dict[str, Any]] = []  # Each is an Encounter.

    @property
    def is_tasting(self) -> bool:
        return self._visit.closed_ticks > 0

    @property
    def effectors(self) -> dict[str, float]:
        """A robot that has no gripper, and is asked to close it, waits to be given a taste."""
        return {HEAD_TILT: self._tilt_rad, GRIPPER: float(self.is_tasting)}

    def receive(self, topic: str, reading: Any) -> None:
        self._readings[topic] = reading

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        """Return the requested velocity, and update `effectors`. It never halts."""
        self._tick += 1
        twist = next(self._leaving, None)
        return self._act(outputs) if twist is None else twist, False

    def _ticks(self, duration_s: float) -> int:
        return round(duration_s * self._config.rate_hz)

    def _act(self, outputs: Signals) -> Twist:
        visit, towards = self._visit, None
        if not visit.arrived_ticks:
            if self._readings.get(signals.BUMPER_TOPIC):
                return self._leave(chain(self._back_off(), self._turn_away(1, (1.8, math.pi))))
            if side := self._wall():
                return self._leave(self._turn_away(-side, (0.2, 1.5)))
            if not (block := sight_block(outputs["gaze"], self._config.camera, self._tilt_rad)):
                self._visit, self._tilt_rad = Visit(), self._config.camera.tilt_rad[0]
                return next(self._exploring)
            if visit.seen_ticks >= self._ticks(_APPROACH_S):
                return self._leave(self._retreat())
            towards = self._track(block)
        if towards is None:
            visit.arrived_ticks, visit.near_ticks = visit.arrived_ticks + 1, visit.near_ticks + 1
        taste = self._readings.get(TASTE_TOPIC, TASTELESS)
        is_settled = self.is_tasting or visit.near_ticks > self._ticks(_SETTLING_S)
        response = motor_response(outputs, self._behaviour.threshold) if is_settled else "none"
        visit.record(outputs, response, taste)
        if 0 < visit.tasted_ticks <= self._ticks(min(_TASTING_S, self._behaviour.taste_s)):
            return self._close()  # A taste lasts this long, whatever the response.
        move = {"approach": self._approach, "grip": self._grip, "withdraw": self._withdraw}
        return move[ACTIONS[response]](towards)

    def _track(self, block: Sighting) -> Twist | None:
        """Aim the head at a block. Return the velocity towards it, or None on arrival."""
        visit, behaviour = self._visit, self._behaviour
        low_rad, high_rad = self._config.camera.tilt_rad
        self._tilt_rad = min(max(block.down_rad, low_rad), high_rad)
        visit.seen_ticks += 1
        gap_m = block.ahead_m - self._config.gripper.reach_m
        if gap_m < _ARRIVED_M and abs(block.left_m) < _ARRIVED_M:
            return None
        is_near = math.hypot(gap_m, block.left_m) < behaviour.near_m
        visit.near_ticks = visit.near_ticks + 1 if is_near else 0
        bearing_rad = math.atan2(block.left_m, block.ahead_m)
        top_mps = behaviour.approach_mps if is_near else behaviour.cruise_mps
        speed_mps = min(top_mps, max(gap_m, 0.0) * _STEERING_PER_S)
        return Twist(speed_mps * max(0.0, 1 - abs(bearing_rad)), _STEERING_PER_S * bearing_rad)

    def _approach(self, towards: Twist | None) -> Twist:
        """Go to the block and look at it. If nothing else is selected, taste it and let it go."""
        if towards is not None:
            return towards
        if self._visit.tasted_ticks:
            return self._finish()
        has_looked = self._visit.arrived_ticks > self._ticks(self._behaviour.look_s)
        return self._close() if has_looked or self.is_tasting else STILL

    def _grip(self, towards: Twist | None) -> Twist:
        """Close on the block as soon as it is reached, and keep hold of it."""
        if towards is not None:
            return towards
        is_sated = self._visit.tasted_ticks > self._ticks(self._behaviour.taste_s)
        return self._finish() if is_sated else self._close()

    def _withdraw(self, _: Twist | None) -> Twist:
        # Without a pause, a refused block would not be in view long enough to go on teaching.
        return self._finish(0.0 if self.is_tasting else self._behaviour.stare_s)

    def _close(self) -> Twist:
        """Close the jaws or keep them closed, unless they are empty or no taste comes."""
        visit = self._visit
        is_empty = not self._readings.get(CONTACT_TOPIC, True)
        has_missed = is_empty and visit.closed_ticks > self._ticks(_JAWS_S)
        is_late = visit.closed_ticks >= self._ticks(self._config.gripper.patience_s)
        if not visit.tasted_ticks and (has_missed or is_late):
            return self._finish()
        visit.closed_ticks += 1
        return STILL

    def _finish(self, pause_s: float = 0.0) -> Twist:
        self.events.append(asdict(self._visit.encounter(self._tick, self._config.dt_s)))
        return self._leave(chain(repeat(STILL, self._ticks(pause_s)), self._retreat()))

    def _leave(self, movement: Iterator[Twist]) -> Twist:
        """Open the jaws, and begin a movement away."""
        self._visit, self._leaving = Visit(), movement
        return next(movement)

    def _wall(self) -> int:
        scan = self._readings.get(signals.SCAN_TOPIC)
        return 0 if scan is None else wall_side(scan, self._config)

    def _explore(self) -> Iterator[Twist]:
        while True:
            curve = Twist(self._behaviour.cruise_mps, self._random.uniform(-0.3, 0.3))
            yield from repeat(curve, max(self._ticks(_WANDER_S), 1))

    def _back_off(self) -> Iterator[Twist]:
        return repeat(Twist(-self._behaviour.approach_mps, 0.0), self._ticks(_BACKING_S))

    def _retreat(self) -> Iterator[Twist]:
        side = 1 if self._random.random() < 0.5 else -1
        return chain(self._back_off(), self._turn_away(side, (1.2, 2.6)))

    def _turn_away(self, side: int, further_rad: tuple[float, float]) -> Iterator[Twist]:
        """Turn until no wall is in the way, and then some more."""
        turn = Twist(0.0, side * self._behaviour.turn_radps)
        yield turn
        while self._wall():
            yield turn
        further_s = self._random.uniform(*further_rad) / self._behaviour.turn_radps
        yield from repeat(turn, self._ticks(further_s))
