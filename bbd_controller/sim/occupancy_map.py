"""Reads the maps that Nav2's map_saver and slam_toolbox write, and traces their walls."""

import cmath
import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bbd_controller.core.config import validation_message
from bbd_controller.core.errors import UserError
from bbd_controller.core.yaml_text import read_yaml
from bbd_controller.sim.settings import FARTHEST_M, MAX_WALLS

MAX_CELLS, MAX_SIDE_M = 4096**2, 400
# What map_saver writes for an unknown cell. Under the `free_thresh: 0.25` that many of its
# versions write with it, the thresholds alone would make it free.
_UNKNOWN_GREY = 205
_SLIT_CELLS, _SLIT_M = 2, 0.1  # Free space no wider than both is a stray ray or a notch.
_BORDER = _SLIT_CELLS + 1
_SOLID, _FREE, _UNKNOWN = range(3)
_POCKET_M2 = 0.25
_RAGGED_CELLS, _RAGGED_M = 1.2, 0.06  # A wall may be off the cells' edges by the smaller of these.
_SPECKS_IN_A_WALL = 4  # So many specks with only slits between them are a dotted wall.
_ORIGIN_M = FARTHEST_M / 2.5
_Coordinate = Annotated[float, Field(ge=-_ORIGIN_M, le=_ORIGIN_M)]


class AbsentFileError(UserError):
    pass


class _Description(BaseModel):
    """As nav2_map_server reads it. Other keys are ignored, as they are there."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[_Coordinate, _Coordinate, _Coordinate]  # Of the image's lower left corner.
    negate: bool
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda text: str(text).lower())
    ] = "trinary"


def _describe(path: Path) -> tuple[_Description, Path]:
    """Return a map's description, and its image's path."""
    if not os.path.isfile(path):
        raise AbsentFileError(f"arena.map: there is no file {path}")
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise UserError(f"arena.map should be the map's YAML file, not its image {path}")
    if not isinstance(tree := read_yaml(path, "a map's YAML file"), dict):
        raise UserError(f"{path} should hold a map's `image`, `resolution`, `origin` and so on")
    try:
        about = _Description.model_validate(tree)
    except ValidationError as error:
        key = str((first := error.errors()[0])["loc"][0])
        if key == "origin" and key in tree:
            raise UserError(
                f"{path}: origin should be [x, y, yaw], within {_ORIGIN_M:g} m"
            ) from None
        problem = validation_message(key, first) if key in tree else f"{key} is missing"
        raise UserError(f"{path}: {problem}") from None
    if about.free_thresh >= about.occupied_thresh:
        raise UserError(f"{path}: free_thresh should be below occupied_thresh")
    # ROS 1's map_saver wrote the path that it was given, which is stale once the map is moved.
    named = Path(os.path.normpath(path.parent / about.image))
    for image in (named, path.parent / named.name):
        if os.path.isfile(image):
            return about, image
    raise AbsentFileError(f"{path} names the image {about.image}, and there is no file {named}")


def trace(path: Path, speckle_m2: float) -> list[np.ndarray]:
    """Return the closed outlines of a map's free space, each as corners x + iy in its frame."""
    about, image = _describe(path)
    status = image.stat()
    return _trace(about, image, speckle_m2, (status.st_mtime_ns, status.st_size))


@lru_cache(8)
def _trace(
    about: _Description, image: Path, speckle_m2: float, version: tuple[int, int]
) -> list[np.ndarray]:
    cell_m, (x_m, y_m, yaw_rad) = about.resolution, about.origin
    free = _cleaned(_cells(about, image)[::-1], cell_m, speckle_m2)
    if not free.any():
        raise UserError(f"{image} has no free space; check `negate` and `free_thresh` in its YAML")
    outlines, count = [], 0
    for corners in _outlines(free):
        tolerance = min(_RAGGED_CELLS, _RAGGED_M / cell_m, cv2.arcLength(corners, True) / 12)
        cells = cv2.approxPolyDP(corners, tolerance, True)[:, 0] @ np.array([1, 1j])
        outlines.append(complex(x_m, y_m) + cells * cmath.rect(cell_m, yaw_rad))
        if (count := count + len(cells)) > MAX_WALLS:
            raise UserError(
                f"{image} has over {MAX_WALLS:,} walls; crop it, or raise arena.speckle_m2"
            )
    return outlines


def _read_grey(path: Path, cell_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's grey level from 0 to 255, and whether it is opaque."""
    too_large = UserError(
        f"{path} is too large: a map may have {MAX_CELLS:,} cells, and be {MAX_SIDE_M} m long"
    )
    try:
        with Image.open(path, formats=("PPM", "PNG", "BMP", "JPEG")) as image:
            if image.width * image.height > MAX_CELLS or max(image.size) * cell_m > MAX_SIDE_M:
                raise too_large
            if image.mode.startswith("I"):  # 16 bits, which `convert` would clip.
                return np.rint(np.asarray(image) / 257).astype(np.uint8), np.True_  # type: ignore[return-value]
            if image.mode == "L" and not image.has_transparency_data:
                return np.asarray(image), np.True_  # type: ignore[return-value]
            pixels = np.asarray(image.convert("RGBA"))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} cannot be read as a PGM, PNG or BMP image ({error})") from None
    grey = pixels[..., :3].sum(axis=2, dtype=np.uint16) // 3
    return grey.astype(np.uint8), pixels[..., 3] == 255


def _cells(about: _Description, image: Path) -> np.ndarray:
    """Return what each pixel is. One between the thresholds is unknown, or in other modes solid."""
    grey, is_opaque = _read_grey(image, about.resolution)
    levels = np.arange(256)
    darkness = levels if about.negate else 255 - levels
    occupancy, is_unknown = darkness / 255, np.zeros(256, bool)
    if about.mode == "raw":  # A pixel is the occupancy in percent.
        occupancy, is_unknown = levels / 100, levels > 100
    elif about.mode == "trinary":
        is_between = (about.free_thresh < occupancy) & (occupancy < about.occupied_thresh)
        is_unknown = is_between | (darkness == 255 - _UNKNOWN_GREY)
    is_free = occupancy <= about.free_thresh
    kinds = np.select([is_unknown, is_free], [_UNKNOWN, _FREE], _SOLID).astype(np.uint8)
    return np.where(is_opaque, kinds[grey], np.uint8(_UNKNOWN))


def _parts(cells: np.ndarray, counted: np.ndarray, connectivity: int = 8) -> np.ndarray:
    """Return for each cell how many `counted` ones lie in its connected part of `cells`."""
    count, labels = cv2.connectedComponents(cells.view(np.uint8), connectivity=connectivity)
    return np.asarray(np.bincount(labels[counted], minlength=count).astype(np.int32)[labels])


def _opened(cells: np.ndarray, side: int) -> np.ndarray:
    """Return the cells that lie in a whole square of such cells."""
    square = np.ones((side, side), np.uint8)
    eroded = cv2.erode(cells.view(np.uint8), square, anchor=(0, 0))
    return np.asarray(cv2.dilate(eroded, square, anchor=(side - 1,) * 2) > 0)


def _cleaned(cells: np.ndarray, cell_m: float, speckle_m2: float) -> np.ndarray:
    """Return the free cells, with a solid border, and without specks, slits and small pockets."""
    side = 1 + min(_SLIT_CELLS, int(_SLIT_M / cell_m + 1e-6))
    cells = np.pad(cells, _BORDER, constant_values=_UNKNOWN)
    solid, speck = cells == _SOLID, speckle_m2 / cell_m**2 + 1e-6
    near = cv2.dilate(solid.view(np.uint8), np.ones((side, side), np.uint8))
    solid &= (_parts(solid, solid) > speck) | (_parts(near, solid) > _SPECKS_IN_A_WALL * speck)
    # A thin streak of unknown cells lies between two of the lidar's rays, and is floor.
    free = ~(solid | _opened(solid | (cells == _UNKNOWN), _BORDER))
    free = _opened(free, side)
    most = min(_POCKET_M2 / cell_m**2, free.sum() / 10)
    return np.asarray(free & (_parts(free, free, 4) > most))


def _outlines(free: np.ndarray) -> list[np.ndarray]:
    """Return the corners of each line between free and solid cells, in cells from the origin."""
    # OpenCV follows the centres of pixels. With a pixel for each cell's edge and corner too, those
    # are the cells' edges.
    solid = np.zeros([2 * side + 1 for side in free.shape], np.uint8)
    solid[1::2, 1::2] = ~free
    solid = cv2.dilate(solid, np.ones((3, 3), np.uint8))
    lines = []
    for contour in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = contour[:, 0]
        if points.min() > 0:  # Not the outside of the border.
            # It cuts across inner corners, from the middle of one edge to that of the next.
            corners = np.where(points % 2, np.roll(points, -1, axis=0), points) // 2 - _BORDER
            is_new = (corners != np.roll(corners, 1, axis=0)).any(axis=1)
            lines.append(corners[is_new].astype(np.float32))
    return lines
