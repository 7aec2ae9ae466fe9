"""The blocks of Krichmar & Edelman (2005): black cubes with a pattern, a tone and a taste."""

import math
from functools import cache
from typing import Any, Literal

import numpy as np

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.scene import MOST_PATCHES, Handle, Patch
from bbd_controller.core.sensor_settings import BAD, GOOD, TASTELESS
from bbd_controller.sim.placement import scattered_m

SIDE_M = 0.06
STRIPE_M = 0.006
BLOB_DIAMETER_M = (0.02, 0.03)
STRIPED_HZ, BLOBBED_HZ = 3900.0, 3300.0
# Enough for the colliculus to find a block, and mostly too little to excite IT. A grey top would
# not do: automatic exposure makes it white.
_DOTS_M = (-0.012, -0.008), (0.012, -0.008), (0.0, 0.013)
_PLAIN_TOP = tuple(Patch(x_m, y_m, 0.014, 0.014, True) for x_m, y_m in _DOTS_M)
_PLACES_TRIED = 64
_COLOURS = {True: (0.0, 0.45, 0.7), False: (0.84, 0.37, 0.0)}  # Good, and bad.


class BlockSettings(Settings):
    count: Count = setting("Blocks in the arena.", 1, 200)
    striped_share: float = setting("Share with stripes and 3.9 kHz; others: blobs, 3.3 kHz.", 0, 1)
    patterned: bool = setting("Whether tops show their pattern; otherwise all have three dots.")
    beeping: bool = setting("Whether a block beeps when the robot is near and faces it.")
    tastes: Literal["usual", "swapped", "withheld"] = setting("Usually, stripes taste good.")
    spacing_m: float = setting("Blocks are put this far apart where there is room.", 0.1, 10)
    light: Span = setting("Lighting varies over the floor and in time between these.", 0, 2)
    pixel_noise: float = setting("Deviation of a pixel, as a share of white.", 0, 1)
    sound_noise: float = setting("Deviation of the hiss, as a share of a loud tone.", 0, 10)


def stripes(random: np.random.Generator) -> tuple[Patch, ...]:
    """Return white stripes that run along the block's x."""
    starts_m = (np.arange(MOST_PATCHES) - random.random()) * 2 * STRIPE_M - SIDE_M / 2
    edges_m = np.add.outer(starts_m, (0, STRIPE_M)).clip(-SIDE_M / 2, SIDE_M / 2).tolist()
    return tuple(
        Patch(0.0, (low_m + high_m) / 2, SIDE_M, high_m - low_m, False)
        for low_m, high_m in edges_m
        if high_m > low_m
    )


def blobs(random: np.random.Generator) -> tuple[Patch, ...]:
    """Return a white disc in three or four quarters of the top face."""
    found = []
    quarters = random.permutation([(1, 1), (1, -1), (-1, 1), (-1, -1)])[: random.integers(3, 5)]
    for quarter in quarters:
        across_m = random.uniform(*BLOB_DIAMETER_M)
        at_m = quarter * SIDE_M / 4 + random.uniform(-1, 1, 2) * (SIDE_M / 4 - across_m / 2)
        x_m, y_m = at_m.tolist()
        found.append(Patch(x_m, y_m, across_m, across_m, True))
    return tuple(found)


@cache
def _label(tastes: str, is_good: bool, is_striped: bool, is_patterned: bool) -> str:
    kinds = ("blobs", "stripes") if is_patterned else ("low tone", "high tone")
    taste = "no taste" if tastes == "withheld" else "tastes good" if is_good else "tastes bad"
    return f"block with {kinds[is_striped]}: {taste}"


class Blocks:
    def __init__(self, config: Any, random: np.random.Generator) -> None:
        """The config has `blocks` and an `arena`."""
        self._config, self._random = config, random
        settings: BlockSettings = config.blocks
        self._settings = settings
        self.is_striped = np.arange(settings.count) < round(settings.count * settings.striped_share)
        self.poses = np.full((settings.count, 3), 1e6)  # x, y and yaw.
        self._tops: list[tuple[Patch, ...]] = [_PLAIN_TOP] * settings.count
        self.handles = list(map(self._handle, range(settings.count)))

    def _handle(self, block: int) -> Handle:
        x_m, y_m, yaw_rad = self.poses[block].tolist()
        is_good, is_striped = self.is_good(block), bool(self.is_striped[block])
        label = _label(self._settings.tastes, is_good, is_striped, self._settings.patterned)
        name, colour, top = f"block {block}", _COLOURS[is_good], self._tops[block]
        return Handle(
            name, x_m, y_m, SIDE_M, colour, None, "cube", yaw_rad, "loose", patches=top, label=label
        )

    def put(self, block: int, x_m: float, y_m: float, yaw_rad: float) -> None:
        self.poses[block] = x_m, y_m, yaw_rad
        self.handles[block] = self._handle(block)

    def renew(self, block: int, robot_m: tuple[float, float], clear_m: float) -> None:
        """Place a new exemplar at random, if possible `clear_m` from the robot and well spaced."""
        places_m = scattered_m(self._config, self._random, _PLACES_TRIED)[:, None].view(float)
        gaps_m = np.linalg.norm(places_m[:, None] - self.poses[:, :2], axis=2).min(axis=1)
        from_robot_m = np.linalg.norm(places_m - robot_m, axis=1)
        clearance = np.minimum(gaps_m / self._settings.spacing_m, from_robot_m / clear_m)
        x_m, y_m = places_m[clearance.clip(max=1).argmax()]
        yaw_rad = self._random.uniform(0, math.tau)
        if self._settings.patterned:
            self._tops[block] = (stripes if self.is_striped[block] else blobs)(self._random)
        self.put(block, x_m, y_m, yaw_rad)

    def pitch_hz(self, block: int) -> float:
        return STRIPED_HZ if self.is_striped[block] else BLOBBED_HZ

    def is_good(self, block: int) -> bool:
        return bool(self.is_striped[block]) != (self._settings.tastes == "swapped")

    def taste(self, block: int) -> float:
        if self._settings.tastes == "withheld":
            return TASTELESS
        return GOOD if self.is_good(block) else BAD
