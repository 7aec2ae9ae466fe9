"""Furnished rooms, mapped by a noisy lidar and saved as Nav2's map_saver saves them."""

import cmath
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

FREE, UNKNOWN, OCCUPIED = 254, 205, 0
CELL_M = 0.05


def save_map(name, pixels, origin=(0, 0, 0), cell_m=CELL_M, suffix="pgm", **keys):
    """`pixels` is an image, or an array with its top row first. Return the YAML file's path."""
    path = Path(f"{name}.yaml").absolute()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(picture := path.with_suffix(f".{suffix}"))
    usual = {"image": picture.name, "mode": "trinary", "resolution": cell_m, "origin": list(origin)}
    usual |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.25}
    path.write_text("\n".join(f"{key}: {value}" for key, value in (usual | keys).items()))
    return str(path)


def rectangle_m(centre_m, size_m, yaw_rad=0.0):
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2
    return centre_m + (corners.real * size_m.real + 1j * corners.imag * size_m.imag) * cmath.rect(
        1, yaw_rad
    )


def surveyed(outlines_m, poses_m, size_m, random):
    """Return the pixels of a map, from noisy scans at those places. Its origin is at 0."""
    first_m, last_m = (
        np.concatenate(outlines_m),
        np.concatenate([np.roll(o, -1) for o in outlines_m]),
    )
    shape = round(size_m.imag / CELL_M), round(size_m.real / CELL_M)
    hits, passes = np.zeros(shape), np.zeros(shape)
    for pose_m in poses_m:
        rays = np.exp(1j * math.tau * (np.arange(360) + random.random()) / 360)
        first, last = ((each[:, None] - pose_m) / rays for each in (first_m, last_m))
        hit_m = first.real + first.imag / (first.imag - last.imag) * (last.real - first.real)
        range_m = np.where((first.imag * last.imag <= 0) & (hit_m > 0), hit_m, np.inf).min(axis=0)
        range_m = range_m + random.normal(0, 0.015, 360)
        believed_m = pose_m + complex(*random.normal(0, 0.015, 2))
        for ray, each_m in zip(rays, range_m, strict=True):
            cells = (believed_m + ray * np.arange(min(each_m, 5), 0, -CELL_M)) / CELL_M
            rows, columns = cells.imag.astype(int), cells.real.astype(int)
            passes[rows, columns] += 1
            hits[rows[:1], columns[:1]] += each_m < 5
    pixels = np.select([passes < 2, hits > 0.2 * passes], [UNKNOWN, OCCUPIED], FREE)
    pixels[(pixels == FREE) & (random.random(shape) < 0.001)] = OCCUPIED
    return pixels.astype(np.uint8)[::-1]


class Lab(NamedTuple):
    map: str
    start_m: list[float]
    goal_m: list[float]

    @property
    def settings(self):
        return [
            f"arena.map={self.map}",
            f"task.start_m={self.start_m}",
            f"task.goal_m={self.goal_m}",
        ]


def lab(name, seed, slalom=False):
    """Map a 9 x 7 m room. Two pieces of 1 to 2.5 m stand between its start and its goal.

    In a `slalom` they are 3.5 to 4.5 m long instead, and stand out from opposite walls.
    """
    random, middle_m = np.random.default_rng(seed), 6 + 5j
    start_m, goal_m = (
        complex(x, random.uniform(-2.5, 2.5)) for x in random.permutation([-3.7, 3.7])
    )
    line_m, pieces_m = goal_m - start_m, []
    for share in (0.3, 0.7):
        size_m = complex(random.uniform(1, 2.5), random.uniform(0.5, 1))
        centre_m = start_m + line_m * (share + 1j * random.uniform(-0.3, 0.3) / abs(line_m))
        pieces_m.append(rectangle_m(centre_m, size_m, math.pi / 2 + random.uniform(-0.5, 0.5)))
    if slalom:
        lengths_m = random.uniform(3.5, 4.5, 2)
        pieces_m = [
            rectangle_m(side * complex(1.6, 3.5 - length_m / 2), complex(0.6, length_m))
            for side, length_m in zip((-1, 1), lengths_m, strict=True)
        ]
        start_m, goal_m = (end_m.real * (1 + 0.4j) for end_m in (start_m, goal_m))
    for side in (-1, 1):  # A cupboard against each long wall.
        pieces_m.append(rectangle_m(complex(random.uniform(-3, 3), side * 3.3), 1.2 + 0.4j))
    outlines = [each[:, None].view(float).astype(np.float32) for each in pieces_m]
    tried_m = random.uniform((-4.2, -3.2), (4.2, 3.2), (30, 2))
    poses_m = [
        complex(*at)
        for at in tried_m
        if all(cv2.pointPolygonTest(o, at, True) < -0.2 for o in outlines)
    ]
    askew = cmath.rect(1, random.uniform(-0.15, 0.15))  # A map's axes are the robot's first.
    outlines_m = [middle_m + askew * each for each in (rectangle_m(0, 9 + 7j), *pieces_m)]
    pixels = surveyed(outlines_m, middle_m + askew * np.array(poses_m), 2 * middle_m, random)
    origin = *random.uniform(-7, -3, 2).round(2).tolist(), round(random.uniform(-0.5, 0.5), 2)
    ends_m = complex(*origin[:2]) + (middle_m + askew * np.array([start_m, goal_m])) * cmath.rect(
        1, origin[2]
    )
    return Lab(save_map(name, pixels, origin), *ends_m[:, None].view(float).round(2).tolist())
