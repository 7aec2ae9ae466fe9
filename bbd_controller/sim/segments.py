"""Solid line segments on the floor: collisions with a round body, and lidar rays."""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, sqrt, where
from bbd_controller.kernels.numerics import clamp, larger
from bbd_controller.kernels.population import Layout, Values, scalars


def layout(seen: int, low: int) -> Layout:
    """The first `seen` segments reach the lidar's beam, and the `low` ones after them do not."""
    return {
        **dict.fromkeys(("x_m", "y_m", "along_x_m", "along_y_m"), (seen + low,)),
        "seen": (seen,),  # Only its size matters.
        **scalars("radius_m touching"),
    }


def square(centre_m: ArrayLike, size_m: float, yaw_rad: ArrayLike) -> Values:
    """Return the four sides of a square for each trial. Its centre is x + iy."""
    turns = np.array([[1], [1j], [-1], [-1j]]) * np.exp(1j * np.asarray(yaw_rad))
    start_m, along_m = centre_m + turns * size_m * (0.5 - 0.5j), turns * size_m * 1j
    return {
        "x_m": start_m.real,
        "y_m": start_m.imag,
        "along_x_m": along_m.real,
        "along_y_m": along_m.imag,
    }


@equation
def offset(segments: Block, n: int, body: Block) -> tuple[Lanes, Lanes]:
    """Return the way from a segment's nearest point to the body's centre."""
    x_m, y_m = body.x_m - segments.x_m[n], body.y_m - segments.y_m[n]
    along_x_m, along_y_m = segments.along_x_m[n], segments.along_y_m[n]
    length_m2 = fma(along_x_m, along_x_m, along_y_m * along_y_m)
    share = clamp(fma(x_m, along_x_m, y_m * along_y_m) / length_m2, 0.0, 1.0)
    return fma(-share, along_x_m, x_m), fma(-share, along_y_m, y_m)


@equation
def keep_off(segments: Block, body: Block) -> None:
    """The body slides along a segment that it meets, and the contact is recorded."""
    segments.touching = 0
    for n in range(len(segments.x_m)):
        x_m, y_m = offset(segments, n, body)
        distance_m = larger(sqrt(fma(x_m, x_m, y_m * y_m)), 1e-9)
        overlaps, push = distance_m < segments.radius_m, segments.radius_m / distance_m - 1
        segments.touching = where(overlaps, 1, segments.touching)
        body.x_m = where(overlaps, fma(push, x_m, body.x_m), body.x_m)
        body.y_m = where(overlaps, fma(push, y_m, body.y_m), body.y_m)


@equation
def shorten_ray(
    segments: Block, x_m: Lanes, y_m: Lanes, sin: Lanes, cos: Lanes, range_m: Lanes
) -> Lanes:
    """Return the range from a point to the first segment in a direction, if it is shorter."""
    for n in range(len(segments.seen)):
        to_x_m, to_y_m = segments.x_m[n] - x_m, segments.y_m[n] - y_m
        along_x_m, along_y_m = segments.along_x_m[n], segments.along_y_m[n]
        per_m = 1 / fma(cos, along_y_m, -sin * along_x_m)
        hit_m = fma(to_x_m, along_y_m, -to_y_m * along_x_m) * per_m
        share = fma(to_x_m, sin, -to_y_m * cos) * per_m
        is_hit = (hit_m > 0) & (hit_m < range_m) & (share >= 0) & (share <= 1)
        range_m = where(is_hit, hit_m, range_m)
    return range_m
