"""Nearest neighbours among points, in the maximum norm.

Points are sorted by their first coordinate, and each is compared with those that are near enough in
it. SciPy's k-d tree prunes more, but the estimators' radii take in so many points that it is slower
at every size tried, up to 100,000 points.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from bbd_controller.kernels.compiler import compiled

_SPAN = 128  # Points that are compared at once.


def _sweep(
    points: np.ndarray, radii: np.ndarray, counts: np.ndarray, least: np.ndarray, apart: np.ndarray
) -> None:
    """Count the points, which are columns, within each one's radius. `apart` is scratch space.

    If `least` has entries, each radius shrinks instead, to the distance that has that rank.
    """
    first, total = points[0], len(radii)
    for point in range(total):
        least[:] = np.inf
        low = high = start = point
        stop = point + 1
        while start < stop:
            apart[:] = 0.0
            for axis in range(len(points)):
                own, others = points[axis, point], points[axis, start:stop]
                for index in range(len(others)):
                    along = abs(others[index] - own)
                    apart[index] = along if along > apart[index] else apart[index]
            near, radius = 0, radii[point]
            for index in range(stop - start):
                near += apart[index] <= radius
            counts[point] += near
            for index in range(stop - start if near and len(least) else 0):
                at = len(least)
                while at > 0 and least[at - 1] > apart[index]:
                    least[min(at, len(least) - 1)] = least[at - 1]
                    at -= 1
                if at < len(least):
                    least[at] = apart[index]
                    radii[point] = least[-1]
            low, high = min(low, start), max(high, stop)
            below = first[point] - first[low - 1] if low > 0 else np.inf
            above = first[high] - first[point] if high < total else np.inf
            if min(below, above) > radii[point]:
                break
            start = max(low - _SPAN, 0) if below < above else high
            stop = low if below < above else min(high + _SPAN, total)


@cache
def _kernel() -> Callable[..., None]:
    return compiled(_sweep, np.empty((2, 2)), *np.empty((4, 2)))


def _swept(points: np.ndarray, radii: np.ndarray, rank: int) -> np.ndarray:
    """Return the radii and the counts, for points that are rows in any order."""
    order = np.argsort(points[:, 0])
    found = np.array([radii[order], np.zeros(len(order))])
    _kernel()(np.ascontiguousarray(points[order].T), *found, np.empty(rank), np.empty(_SPAN))
    return np.asarray(found[:, np.argsort(order)])


def neighbour_distances(points: np.ndarray, rank: int) -> np.ndarray:
    """Return the distance from each row to its neighbour of that rank. The nearest has rank 1."""
    return np.asarray(_swept(points, np.full(len(points), np.inf), rank + 1)[0])


def counts_within(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return how many rows are no further from each than its radius, counting itself."""
    return np.asarray(_swept(points, radii, 0)[1], int)
