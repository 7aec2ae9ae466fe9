"""The order and placement of the shapes that are shown, and the result of a trial."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bbd_controller.experiments.darwin8.config import Protocol, Shapes
from bbd_controller.sim.cards import KINDS, Card, Kind

_ASIDE_RAD, _ABOVE_M = 0.1, 0.04  # At most, of a showing's middle and of a card's centre.
_DRIFT_RADPS = 0.5, 1.0
_DRIFTS = np.array([1, 0.25, 0.25])  # Ahead, left and up.


@dataclass(frozen=True)
class Trial:
    start_s: float
    end_s: float
    target: Kind
    distractor: Kind
    on_target: float  # Shares of the time from the moment that the pair appears.
    on_distractor: float
    target_rad: float  # Their bearings at the end, in the frame of the odometry.
    distractor_rad: float


def order(protocol: Protocol, random: np.random.Generator) -> Iterator[tuple[Kind, ...]]:
    """Yield lessons, then pairs, from left to right. Four trials have each pair both ways round."""
    for _ in range(protocol.lessons):
        yield from ((KINDS[index],) for index in random.permutation(len(KINDS)))
    target, at = protocol.target, KINDS.index(protocol.target)
    distractors = KINDS[at - 1], KINDS[(at + 1) % len(KINDS)]
    pairs = [(target, other)[::way] for other in distractors for way in (1, -1)]
    while True:
        yield from (pairs[index] for index in random.permutation(len(pairs)))


class Presentation:
    """Cards in front of the robot's starting pose. They hang still, or drift as if held by hand."""

    def __init__(
        self,
        kinds: tuple[Kind, ...],
        shapes: Shapes,
        lens_m: np.ndarray,
        heading_rad: float,
        random: np.random.Generator,
    ) -> None:
        yaw_rad = heading_rad + random.uniform(-_ASIDE_RAD, _ASIDE_RAD)
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
        self._axes = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])
        count, apart_m = len(kinds), random.uniform(*shapes.apart_m)
        ahead_m = random.uniform(*shapes.distance_m, count)
        left_m = apart_m * ((count - 1) / 2 - np.arange(count))
        up_m = random.uniform(-_ABOVE_M, _ABOVE_M, count)
        self._places_m = lens_m + np.column_stack([ahead_m, left_m, up_m]) @ self._axes
        self._drift_m = shapes.drift_m * _DRIFTS * random.choice((-1, 1), (count, 3))
        self._drift_radps = random.uniform(*_DRIFT_RADPS, (count, 3))
        self.light = random.uniform(*shapes.light)
        self.cards = [
            Card(kind, random.uniform(*shapes.side_m), place_m.copy(), yaw_rad)
            for kind, place_m in zip(kinds, self._places_m, strict=True)
        ]

    def drift(self, time_s: float) -> None:
        places_m = self._places_m + self._drift_m * np.sin(self._drift_radps * time_s) @ self._axes
        for card, place_m in zip(self.cards, places_m, strict=True):
            card.centre_m = place_m

    def hold(self, kind: str, place_m: np.ndarray) -> None:
        """Put a card somewhere, and keep it still."""
        for index, card in enumerate(self.cards):
            if card.kind == kind:
                self._places_m[index], self._drift_m[index], card.centre_m = place_m, 0, place_m
