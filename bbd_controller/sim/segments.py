"""Solid line segments that differ by trial: collisions with a round body, and lidar rays."""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import clamp, larger
from bbd_controller.kernels.population import Layout, Values, scalars

_SLACK = 1.001  # For rounding.


def layout(seen: int, low: int) -> Layout:
    """The first `seen` segments reach the lidar's beam, and the `low` ones after them do not."""
    return {
        **dict.fromkeys(("x_m", "y_m", "along_x_m", "along_y_m"), (seen + low,)),
        "seen": (seen,),  # Only its size matters.
        **scalars("radius_m touching"),
    }


def rectangles(centre_m: ArrayLike, size_m: ArrayLike, yaw_rad: ArrayLike) -> Values:
    """Return the sides of rectangles, with trials last.

    A centre is x + iy, and a size is length + i width, along the rectangle's own axes.
    """
    centre_m, size_m, yaw_rad = (np.atleast_2d(a)[:, None] for a in (centre_m, size_m, yaw_rad))
    east, north = np.array([[1, 1, -1, -1], [-1, 1, 1, -1]])[..., None] / 2
    offsets_m = (east * size_m.real + 1j * north * size_m.imag) * np.exp(1j * yaw_rad)
    sides_m = np.broadcast_arrays(centre_m + offsets_m, np.roll(offsets_m, -1, axis=1) - offsets_m)
    start_m, along_m = (each.reshape(4 * len(each), each.shape[-1]) for each in sides_m)
    return {
        "x_m": start_m.real,
        "y_m": start_m.imag,
        "along_x_m": along_m.real,
        "along_y_m": along_m.imag,
    }


@equation
def offset(segments: Block, n: int, x_m: Lanes, y_m: Lanes) -> tuple[Lanes, Lanes]:
    """Return the way from a segment's nearest point to a place."""
    x_m, y_m = x_m - segments.x_m[n], y_m - segments.y_m[n]
    along_x_m, along_y_m = segments.along_x_m[n], segments.along_y_m[n]
    length_m2 = fma(along_x_m, along_x_m, along_y_m * along_y_m)
    share = clamp(fma(x_m, along_x_m, y_m * along_y_m) / length_m2, 0.0, 1.0)
    return fma(-share, along_x_m, x_m), fma(-share, along_y_m, y_m)


@equation
def keep_off(segments: Block, body: Block) -> None:
    """The body slides along a segment that it meets, and the contact is recorded."""
    segments.touching = 0
    for n in range(len(segments.x_m)):
        x_m, y_m = offset(segments, n, body.x_m, body.y_m)
        square_m2 = fma(x_m, x_m, y_m * y_m)
        if not any_lane(square_m2 < _SLACK * segments.radius_m * segments.radius_m):
            continue
        distance_m = larger(sqrt(square_m2), 1e-9)
        overlaps, push = distance_m < segments.radius_m, segments.radius_m / distance_m - 1
        segments.touching = where(overlaps, 1, segments.touching)
        body.x_m = where(overlaps, fma(push, x_m, body.x_m), body.x_m)
        body.y_m = where(overlaps, fma(push, y_m, body.y_m), body.y_m)


@equation
def shortened(
    range_m: Lanes,
    sin: Lanes,
    cos: Lanes,
    to_x_m: Lanes,
    to_y_m: Lanes,
    along_x_m: Lanes,
    along_y_m: Lanes,
) -> Lanes:
    """Return a ray's range to one segment, if it is shorter. `to` leads to the segment's start."""
    per_m = 1 / fma(cos, along_y_m, -sin * along_x_m)
    hit_m = fma(to_x_m, along_y_m, -to_y_m * along_x_m) * per_m
    share = fma(to_x_m, sin, -to_y_m * cos) * per_m
    return where((hit_m > 0) & (hit_m < range_m) & (share >= 0) & (share <= 1), hit_m, range_m)
