"""How a simulated room looks for one seed, and what a renderer of it must do."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from bbd_controller.core.room import ANY_FLOOR, DRAWN_FLOORS, PHOTOGRAPHED_FLOORS, Room
from bbd_controller.core.scene import Handle
from bbd_controller.sim.floors import BLACK_ALBEDO, GAMMA, floor_texture

WALL_HEIGHT_M = 1.0
HORIZON_M = 8.0  # The floor beyond it has the walls' colour.
_DAYLIGHT_K = 6500.0
_WAVELENGTHS_M = np.array([610e-9, 545e-9, 460e-9])
_SECOND_RADIATION_MK = 0.014388
_BLACK = (BLACK_ALBEDO ** (1 / GAMMA),) * 3


class Lens(NamedTuple):
    """A pinhole camera. It looks along the x of its frame, and does not roll."""

    columns: int
    rows: int
    focal_px: float

    @classmethod
    def of(cls, columns: int, rows: int, view_rad: float, across_px: int) -> "Lens":
        """`view_rad` is the angle that `across_px` pixels span."""
        return cls(columns, rows, across_px / 2 / math.tan(view_rad / 2))


class Look(NamedTuple):
    """Colours are gamma-encoded, as they are under white light."""

    floor: np.ndarray  # A texture.
    wall: np.ndarray
    light: np.ndarray  # The light's linear red, green and blue. The largest is 1.
    to_light: np.ndarray  # A unit vector.
    shadow: float

    def lit(self, colour: Sequence[float] | np.ndarray) -> np.ndarray:
        """Return the colour of a surface that faces the light."""
        return np.asarray(np.clip(colour, 0, 1) * self.light ** (1 / GAMMA))

    def colour_of(self, handle: Handle) -> np.ndarray:
        if handle.glows:
            return np.asarray(np.clip(handle.colour, 0, 1))
        return self.lit(_BLACK if handle.patches else handle.colour)

    @property
    def ambient(self) -> float:
        """The gamma-encoded level of a surface in shadow. The lit floor is at 1."""
        return float((1 - self.shadow) ** (1 / GAMMA))


class Renderer(Protocol):
    def render(self, frame: np.ndarray, objects: Sequence[Handle]) -> np.ndarray:
        """Return gamma-encoded (rows, columns, RGB) bytes, seen from that 4 x 4 pose."""


def light_colour(temperature_k: float) -> np.ndarray:
    """Return a black body's linear red, green and blue, relative to daylight's (Wien's law)."""
    colour = np.exp(_SECOND_RADIATION_MK / _WAVELENGTHS_M * (1 / _DAYLIGHT_K - 1 / temperature_k))
    return np.asarray(colour / colour.max())


def draw_look(room: Room, random: np.random.Generator, with_photographs: bool) -> Look:
    """A seed has the same light on every floor."""
    light = light_colour(random.uniform(*room.light_k))
    wall = (random.uniform(*room.wall_albedo) * random.uniform(0.85, 1, 3)) ** (1 / GAMMA)
    up_rad, around_rad = random.uniform(0.9, 1.4), random.uniform(0, math.tau)
    level = cmath.rect(math.cos(up_rad), around_rad)
    to_light = np.array([level.real, level.imag, math.sin(up_rad)])
    shadow, choice = random.uniform(*room.shadow), random.random()
    floors = DRAWN_FLOORS + PHOTOGRAPHED_FLOORS * with_photographs
    floor = floors[int(choice * len(floors))] if room.floor == ANY_FLOOR else room.floor
    return Look(floor_texture(floor, random), wall, light, to_light, shadow)
