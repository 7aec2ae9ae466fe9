"""Upright red and green squares and diamonds."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from bbd_controller.core.scene import Handle, Shape

Kind = Literal["red_diamond", "red_square", "green_square", "green_diamond"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # Neighbours, round a ring, share a colour or an outline.
_COLOURS = {"red": (0.8, 0.12, 0.12), "green": (0.14, 0.62, 0.24)}


@dataclass
class Card:
    kind: Kind
    side_m: float
    centre_m: np.ndarray
    yaw_rad: float  # The heading from which it is seen square on.

    @property
    def colour(self) -> tuple[float, float, float]:
        return _COLOURS[self.kind.partition("_")[0]]

    @property
    def handle(self) -> Handle:
        x_m, y_m, z_m = self.centre_m.tolist()
        shape: Shape = "diamond_card" if self.kind.endswith("diamond") else "square_card"
        return Handle(self.kind, x_m, y_m, self.side_m, self.colour, z_m, shape, self.yaw_rad)


def seen_from(camera: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """Return points as ahead, left and up of a camera, given its 4 x 4 pose in the world."""
    return np.asarray((points_m - camera[:3, 3]) @ camera[:3, :3])
