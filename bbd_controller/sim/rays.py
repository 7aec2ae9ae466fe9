"""The geometry of rays and solids, as equations of the ray caster's kernels."""

import math

import numpy as np

from bbd_controller.kernels.compiler import equation

PRIMITIVES = "box", "cylinder", "sphere"
BOX, CYLINDER, SPHERE = range(3)
MISS = 1e9
Vector = tuple[float, float, float]


@equation
def vector(numbers: np.ndarray) -> Vector:
    return numbers[0], numbers[1], numbers[2]


@equation
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@equation
def turned(axes: np.ndarray, v: Vector) -> Vector:
    return (
        axes[0, 0] * v[0] + axes[0, 1] * v[1] + axes[0, 2] * v[2],
        axes[1, 0] * v[0] + axes[1, 1] * v[1] + axes[1, 2] * v[2],
        axes[2, 0] * v[0] + axes[2, 1] * v[1] + axes[2, 2] * v[2],
    )


@equation
def moved(start: Vector, way: Vector, length: float) -> Vector:
    return start[0] + way[0] * length, start[1] + way[1] * length, start[2] + way[2] * length


@equation
def _slab(start: float, way: float, half: float) -> tuple[float, float]:
    """Return where a ray enters and leaves the space between two planes."""
    inverse = 1 / way
    first, second = (-half - start) * inverse, (half - start) * inverse
    return min(first, second), max(first, second)


@equation
def _round(a: float, b: float, c: float) -> tuple[float, float]:
    """Return the roots of a t^2 + 2 b t + c, or an empty range."""
    square = b * b - a * c
    if square < 0:
        return MISS, -MISS
    root, inverse = math.sqrt(square), 1 / a
    return (-b - root) * inverse, (root - b) * inverse


@equation
def hit(primitive: int, half: Vector, start: Vector, way: Vector) -> tuple[float, Vector]:
    """Return how far a ray goes in a solid's own frame, and the normal there."""
    if primitive == SPHERE:
        near, far = _round(dot(way, way), dot(start, way), dot(start, start) - half[0] ** 2)
        x, y, z = moved(start, way, near)
        normal = x / half[0], y / half[0], z / half[0]
    else:
        if primitive == CYLINDER:
            a, b = way[0] ** 2 + way[1] ** 2, start[0] * way[0] + start[1] * way[1]
            near, far = _round(a, b, start[0] ** 2 + start[1] ** 2 - half[0] ** 2)
            x, y, _ = moved(start, way, near)
            normal = x / half[0], y / half[0], 0.0
        else:
            near, far = _slab(start[0], way[0], half[0])
            enters, leaves = _slab(start[1], way[1], half[1])
            normal = math.copysign(1.0, -way[0]), 0.0, 0.0
            if enters > near:
                near, normal = enters, (0.0, math.copysign(1.0, -way[1]), 0.0)
            far = min(far, leaves)
        enters, leaves = _slab(start[2], way[2], half[2])
        if enters > near:
            near, normal = enters, (0.0, 0.0, math.copysign(1.0, -way[2]))
        far = min(far, leaves)
    return (near if near <= far and far > 0 else MISS), normal


@equation
def _span(
    centre: Vector, edges: tuple[Vector, ...], axis: int, focal_px: float, size: int
) -> range:
    """Return the columns (axis 1) or the rows (2) that a box may cover, in the camera's frame."""
    low, high, least_m, most_m = (
        math.inf,
        -math.inf,
        math.inf,
        -math.inf,
    )  # Slopes, and distances from the axis.
    is_cut = False  # By the plane of the eye.
    for number in range(8):
        corner = centre
        for edge in range(3):
            corner = moved(corner, edges[edge], 1.0 if number >> edge & 1 else -1.0)
        least_m, most_m = min(least_m, corner[axis]), max(most_m, corner[axis])
        if corner[0] > 0:
            low, high = min(low, corner[axis] / corner[0]), max(high, corner[axis] / corner[0])
        else:
            is_cut = True
    if is_cut and low <= high:
        low, high = low if least_m > 0 else -math.inf, high if most_m < 0 else math.inf
    first, last = size / 2 - focal_px * high, size / 2 - focal_px * low
    return range(int(min(max(first, 0.0), size)), int(min(max(last + 1, 0.0), size)))


@equation
def covered(
    frame: np.ndarray, box_m: tuple[Vector, ...], focal_px: float, shape: tuple[int, int]
) -> tuple[range, range]:
    """Return the rows and columns that a box may cover, given its centre and three half edges."""
    back = frame.T
    centre_m = turned(back, moved(box_m[0], (frame[0, 3], frame[1, 3], frame[2, 3]), -1.0))
    edges_m = turned(back, box_m[1]), turned(back, box_m[2]), turned(back, box_m[3])
    rows = _span(centre_m, edges_m, 2, focal_px, shape[0])
    return rows, _span(centre_m, edges_m, 1, focal_px, shape[1])
