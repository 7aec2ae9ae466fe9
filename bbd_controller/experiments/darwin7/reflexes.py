"""The innate behaviour: wander, approach, taste and leave. It uses sensors and the brain's outputs.

Each behaviour is a generator that yields a velocity for each tick.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.sensor_settings import HEAD_TILT, TASTELESS
from bbd_controller.core.signals import CONTACT_TOPIC, GRIPPER, STILL, TASTE_TOPIC, Twist
from bbd_controller.experiments.darwin7.bearings import Sighting, sight_block, wall_side
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import Encounter, Kind, Response

CHANNELS = tuple(
    Channel(name, (3 if name == "gaze" else 1,), "1")
    for name in ("appetitive", "aversive", "gaze", "value", "seeing", "hearing")
)
_ACTIVE = 0.02  # The mean rate at which IT counts as seeing, and Aud as hearing.
# A block that comes into view excites all of IT, until inhibition catches up. And from afar, a
# camera may not resolve its stripes.
_SETTLING_S = 1.0
_ARRIVED_M = 0.01
_STEERING_PER_S = 2.0
_APPROACH_S, _JAWS_S, _BACKING_S, _WANDER_S = 20.0, 0.6, 0.8, 2.0
_Behaviour: TypeAlias = Generator[Twist, None, None]


class _Visit:
    """The fields of an Encounter that is in progress."""

    def __init__(self) -> None:
        self.kind: Kind = "unknown"
        self.response: Response = "none"
        self.taste_response: Response = "none"
        self.trigger = "nothing"
        self.value_before = self.value_after = 0.0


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
        self._outputs: Signals = {}
        self._tick = self._settled_tick = 0
        self._commands = self._behave()
        self._tilt_rad, self.is_tasting = config.camera.tilt_rad[0], False
        self.events: list[dict[str, Any]] = []  # Each is an Encounter.

    @property
    def effectors(self) -> dict[str, float]:
        """A robot that has no gripper, and is asked to close it, waits to be given a taste."""
        return {HEAD_TILT: self._tilt_rad, GRIPPER: float(self.is_tasting)}

    def receive(self, topic: str, reading: Any) -> None:
        self._readings[topic] = reading

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        """Return the requested velocity, and update `effectors`. It never halts."""
        self._outputs, self._tick = outputs, self._tick + 1
        return next(self._commands), False

    def _ticks(self, duration_s: float) -> range:
        return range(round(duration_s * self._config.rate_hz))

    def _block(self) -> Sighting | None:
        return sight_block(self._outputs["gaze"], self._config.camera, self._tilt_rad)

    def _wall(self) -> int:
        scan = self._readings.get(signals.SCAN_TOPIC)
        return 0 if scan is None else wall_side(scan, self._config)

    def _is_blocked(self) -> bool:
        return bool(self._readings.get(signals.BUMPER_TOPIC) or self._wall())

    def _response(self) -> Response:
        lead = self._outputs["appetitive"].item() - self._outputs["aversive"].item()
        if abs(lead) <= self._behaviour.threshold:
            return "none"
        return "appetitive" if lead > 0 else "aversive"

    def _aim(self, tilt_rad: float) -> None:
        low_rad, high_rad = self._config.camera.tilt_rad
        self._tilt_rad = min(max(tilt_rad, low_rad), high_rad)

    def _behave(self) -> Iterator[Twist]:
        while True:
            yield from self._wander()
            if not self._is_blocked():
                yield from self._visit()
            if self._readings.get(signals.BUMPER_TOPIC):
                yield from self._back_off()
                yield from self._turn_away(1, (1.8, math.pi))
            elif side := self._wall():
                yield from self._turn_away(-side, (0.2, 1.5))

    def _wander(self) -> _Behaviour:
        self._aim(0.0)
        while True:
            curve_radps = self._random.uniform(-0.3, 0.3)
            for _ in self._ticks(_WANDER_S):
                if self._is_blocked() or self._block():
                    return
                yield Twist(self._behaviour.cruise_mps, curve_radps)

    def _back_off(self) -> _Behaviour:
        for _ in self._ticks(_BACKING_S):
            yield Twist(-self._behaviour.approach_mps, 0.0)

    def _turn_away(self, side: int, further_rad: tuple[float, float]) -> _Behaviour:
        """Turn until no wall is in the way, and then some more."""
        turn = Twist(0.0, side * self._behaviour.turn_radps)
        yield turn
        while self._wall():
            yield turn
        for _ in self._ticks(self._random.uniform(*further_rad) / self._behaviour.turn_radps):
            yield turn

    def _restart_settling(self) -> None:
        self._settled_tick = self._tick + len(self._ticks(_SETTLING_S))

    def _visit(self) -> _Behaviour:
        visit = _Visit()
        self._restart_settling()
        has_arrived = yield from self._approach(visit)
        if has_arrived is None:
            return
        for _ in self._ticks(self._behaviour.look_s if has_arrived else 0):
            if self._record_response(visit) == "aversive":
                break
            yield STILL
        if has_arrived and visit.response != "aversive":
            yield from self._taste(visit)
        if has_arrived or visit.response == "aversive":
            time_s, tasted = self._tick * self._config.dt_s, visit.kind != "unknown"
            self.events.append(asdict(Encounter(time_s, tasted=tasted, **vars(visit))))
        # Without this pause, only good blocks would be in view long enough to go on teaching.
        for _ in self._ticks(self._behaviour.stare_s if visit.response == "aversive" else 0):
            yield STILL
        yield from self._back_off()
        yield from self._turn_away(1 if self._random.random() < 0.5 else -1, (1.2, 2.6))

    def _approach(self, visit: _Visit) -> Generator[Twist, None, bool | None]:
        """Return whether it reached the block; None if it lost the block or met a wall."""
        behaviour = self._behaviour
        for _ in self._ticks(_APPROACH_S):
            if self._is_blocked() or not (block := self._block()):
                yield STILL
                return None
            self._aim(block.down_rad)
            gap_m = block.ahead_m - self._config.gripper.reach_m
            is_near = math.hypot(gap_m, block.left_m) < behaviour.near_m
            if not is_near:
                self._restart_settling()
            elif self._record_response(visit) == "aversive":
                return False
            if gap_m < _ARRIVED_M and abs(block.left_m) < _ARRIVED_M:
                return True
            bearing_rad = math.atan2(block.left_m, block.ahead_m)
            top_mps = behaviour.approach_mps if is_near else behaviour.cruise_mps
            speed_mps = min(top_mps, max(gap_m, 0.0) * _STEERING_PER_S)
            yield Twist(speed_mps * max(0.0, 1 - abs(bearing_rad)), _STEERING_PER_S * bearing_rad)
        return False

    def _record_response(self, visit: _Visit) -> Response:
        """Record a response before tasting. An aversive one ends the visit, so it is the last."""
        if self._tick <= self._settled_tick:
            return "none"
        response = self._response()
        visit.value_before = max(visit.value_before, self._outputs["value"].item())
        if response not in ("none", visit.response):
            if self._readings.get(TASTE_TOPIC):  # Given too early: this is not conditioned.
                return "none"
            sees, hears = (self._outputs[name].item() > _ACTIVE for name in ("seeing", "hearing"))
            visit.trigger = ("nothing", "sight", "sound", "both")[sees + 2 * hears]
            visit.response = response
        return response

    def _taste(self, visit: _Visit) -> _Behaviour:
        self.is_tasting = True
        for tick in self._ticks(self._config.gripper.patience_s):
            yield STILL
            has_missed = tick >= len(self._ticks(_JAWS_S)) and not self._readings.get(CONTACT_TOPIC)
            if (taste := self._readings.get(TASTE_TOPIC, TASTELESS)) != TASTELESS:
                visit.kind = "good" if taste > 0 else "bad"
            if visit.kind != "unknown" or (has_missed and CONTACT_TOPIC in self._readings):
                break
        for _ in self._ticks(self._behaviour.taste_s if visit.kind != "unknown" else 0):
            visit.value_after = max(visit.value_after, self._outputs["value"].item())
            if (response := self._response()) != "none":
                visit.taste_response = response
            yield STILL
        if visit.response == "none" and visit.taste_response != "none":
            visit.trigger = "taste"
        self.is_tasting = False
