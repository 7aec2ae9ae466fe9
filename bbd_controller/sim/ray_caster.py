"""The fast renderer: a textured floor, walls, objects and shadows."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import Any

import cv2
import numpy as np

from bbd_controller.core.scene import MOST_PATCHES, Handle
from bbd_controller.kernels.compiler import compiled, equation
from bbd_controller.sim import walls
from bbd_controller.sim.floors import SIDE_M, TEXELS
from bbd_controller.sim.rays import (
    BOX,
    CYLINDER,
    MISS,
    PRIMITIVES,
    SPHERE,
    Vector,
    covered,
    dot,
    hit,
    moved,
    turned,
    vector,
)
from bbd_controller.sim.room import HORIZON_M, WALL_HEIGHT_M, Lens, Look
from bbd_controller.sim.settings import Arena
from bbd_controller.sim.wall_image import WallImage

_LEVELS = 7  # Of the floor's mipmap.
# The palette has the mipmap of the lit floor, that of the shaded floor, and the four walls.
_SHADED = _LEVELS * TEXELS**2
_WALLS = 2 * _SHADED
_SUPERSAMPLED_BELOW_ROWS = 100
_STRIP_PX, _VECTOR_PX = 64, 8
_SOLID = np.dtype(
    [
        *[(name, np.float64, 3) for name in ("centre_m", "half_m", "colour")],
        ("axes", np.float64, (3, 3)),  # Its own x, y and z, as rows.
        ("patches", np.float64, (MOST_PATCHES, 6)),
        *[(name, np.int64) for name in ("primitive", "glows", "patch_count")],
    ]
)
_VIEW = np.dtype(
    [
        *[(name, np.float64, 3) for name in ("to_light", "white")],
        ("half_room_m", np.float64, 2),
        *[(name, np.float64) for name in ("focal_px", "ambient")],
        ("samples", np.int64),  # Along each side of a pixel of an object.
    ]
)
# Scratch for a part of a row. Its loops have no others inside, so the compiler vectorises them.
_STRIP = np.dtype(
    [
        *[(name, np.float64, _STRIP_PX) for name in ("wall_m", "hits", "red", "green", "blue")],
        *[(name, np.float64, _STRIP_PX) for name in ("is_hit", "shade", "x_m", "y_m", "level")],
    ]
)


@equation
def _row_on_floor(
    frame: np.ndarray, row: int, focal_px: float, shape: tuple[int, int]
) -> tuple[float, Vector, Vector]:
    """Return a row's depth, where its first pixel meets the floor, and the step to the next."""
    way = turned(frame, (1.0, (shape[1] - 1) / 2 / focal_px, (shape[0] / 2 - 0.5 - row) / focal_px))
    depth_m = min(-frame[2, 3] / way[2], MISS) if way[2] < 0 else MISS
    first_m = moved((frame[0, 3], frame[1, 3], frame[2, 3]), way, depth_m)
    return depth_m, first_m, turned(frame, (0.0, -depth_m / focal_px, 0.0))


@equation
def _texel(level: int, x_m: float, y_m: float) -> Any:
    """Return the place of the lit floor in the palette."""
    u = np.int32((x_m + 1e4 * SIDE_M) * (TEXELS / SIDE_M)) & (TEXELS - 1)
    v = np.int32((y_m + 1e4 * SIDE_M) * (TEXELS / SIDE_M)) & (TEXELS - 1)
    return (level * TEXELS + (v >> level)) * TEXELS + (u >> level)


@equation
def _level(depth_m: float, focal_px: float) -> int:
    return int(min(max(math.log2(depth_m / focal_px * TEXELS / SIDE_M) + 1, 0.0), _LEVELS - 1))


@equation
def _draw_room(pixels: np.ndarray, view: Any, frame: np.ndarray) -> None:
    half_x_m, half_y_m = view.half_room_m[0], view.half_room_m[1]
    reach = WALL_HEIGHT_M / view.to_light[2]
    shadow_x_m, shadow_y_m = view.to_light[0] * reach, view.to_light[1] * reach
    eye_x_m, eye_y_m = frame[0, 3], frame[1, 3]
    for row in range(len(pixels)):
        depth_m, first_m, step_m = _row_on_floor(frame, row, view.focal_px, pixels.shape)
        level = _level(depth_m, view.focal_px)
        if depth_m > HORIZON_M and half_x_m == MISS:
            pixels[row] = _WALLS
            continue
        for column in range(pixels.shape[1]):
            x_m, y_m, _ = moved(first_m, step_m, float(np.int32(column)))
            is_floor = (abs(x_m) < half_x_m) & (abs(y_m) < half_y_m)
            is_lit = (abs(x_m + shadow_x_m) < half_x_m) & (abs(y_m + shadow_y_m) < half_y_m)
            floor = _texel(level, x_m, y_m) + (0 if is_lit else _SHADED)
            east_m, north_m = x_m - eye_x_m, y_m - eye_y_m
            to_x_m = half_x_m - (eye_x_m if east_m > 0 else -eye_x_m)
            to_y_m = half_y_m - (eye_y_m if north_m > 0 else -eye_y_m)
            is_end = to_x_m * abs(north_m) < to_y_m * abs(east_m)
            wall = int(east_m < 0) if is_end else 2 + int(north_m < 0)
            pixels[row, column] = floor if is_floor else _WALLS + wall


@equation
def _box_m(solid: Any) -> tuple[Vector, ...]:
    """Return the centre and the half edges of the box around a solid."""
    axes, (x_m, y_m, z_m), zero = solid.axes, vector(solid.half_m), (0.0, 0.0, 0.0)
    return (
        vector(solid.centre_m),
        moved(zero, vector(axes[0]), x_m),
        moved(zero, vector(axes[1]), y_m if solid.primitive == BOX else x_m),
        moved(zero, vector(axes[2]), x_m if solid.primitive == SPHERE else z_m),
    )


@equation
def _cast(point_m: Vector, to_light: Vector) -> Vector:
    """Return where a point's shadow is on the floor."""
    return moved(point_m, to_light, -point_m[2] / to_light[2])


@equation
def _draw_shadow(pixels: np.ndarray, view: Any, frame: np.ndarray, solid: Any) -> None:
    to_light, half_m = vector(view.to_light), vector(solid.half_m)
    centre_m, a_m, b_m, c_m = _box_m(solid)
    middle_m, way = _cast(centre_m, to_light), turned(solid.axes, to_light)
    shadow_m = middle_m, _cast(a_m, to_light), _cast(b_m, to_light), _cast(c_m, to_light)
    rows, columns = covered(frame, shadow_m, view.focal_px, pixels.shape)
    radius_m = math.sqrt(dot(half_m, half_m)) / to_light[2]
    if not len(columns):
        return
    for row in rows:
        depth_m, first_m, step_m = _row_on_floor(frame, row, view.focal_px, pixels.shape)
        level = _level(depth_m, view.focal_px)
        for column in columns:
            at_m = x_m, y_m, _ = moved(first_m, step_m, column)
            if (x_m - middle_m[0]) ** 2 + (y_m - middle_m[1]) ** 2 > radius_m**2:
                continue
            start_m = turned(solid.axes, moved(at_m, centre_m, -1.0))
            is_inside = abs(x_m) < view.half_room_m[0] and abs(y_m) < view.half_room_m[1]
            if is_inside and hit(solid.primitive, half_m, start_m, way)[0] < MISS:
                pixels[row, column] = _SHADED + _texel(level, x_m, y_m)


def _draw_background(
    pixels: np.ndarray, palette: np.ndarray, views: Any, frame: np.ndarray, solids: Any
) -> None:
    """A pixel first gets its place in the palette: a loop with a look-up is not vectorised."""
    _draw_room(pixels, views[0], frame)
    for solid in solids:
        if not solid.glows:
            _draw_shadow(pixels, views[0], frame, solid)
    for row in range(len(pixels)):
        for column in range(pixels.shape[1]):
            pixels[row, column] = palette[pixels[row, column]]


@equation
def _trace(primitive: int, strip: Any, count: int, rays: Any, light: Any) -> None:
    """Follow one ray of each pixel. Only a top face gets a place, for its patches."""
    (half_m, eye_m, on_row, right, first), (to_light, ambient, direct) = rays, light
    for n in range(count):
        way = moved(on_row, right, first + np.int32(n))
        length, normal = hit(primitive, half_m, eye_m, way)
        is_hit = (length != MISS) & (not length > strip.wall_m[n])
        shade = ambient + direct * max(dot(normal, to_light), 0.0)
        x_m, y_m, _ = moved(eye_m, way, length)
        strip.is_hit[n], strip.shade[n], strip.level[n] = is_hit, shade if is_hit else 0.0, -1.0
        strip.x_m[n], strip.y_m[n] = x_m if normal[2] == 1 else MISS, y_m


@equation
def _add_samples(strip: Any, count: int, solid: Any, white: Vector) -> None:
    """Add the colours of the rays that were just traced."""
    for number in range(solid.patch_count - 1, -1, -1):  # The first is on top.
        patch = solid.patches[number]
        (x_m, y_m, along_per_m), (across_per_m, is_round, level) = vector(patch), vector(patch[3:])
        for n in range(count):
            along = abs(strip.x_m[n] - x_m) * along_per_m
            across = abs(strip.y_m[n] - y_m) * across_per_m
            is_inside = (along**2 + across**2 if is_round else max(along, across)) < 1
            strip.level[n] = level if is_inside else strip.level[n]
    colour, glows = vector(solid.colour), solid.glows
    for n in range(count):
        level, shade, is_hit = strip.level[n], strip.shade[n], strip.is_hit[n]
        paint = white if level >= 0 else colour
        strength = level * shade if level >= 0 else is_hit if glows else shade
        total = moved((strip.red[n], strip.green[n], strip.blue[n]), paint, strength)
        strip.red[n], strip.green[n], strip.blue[n] = total
        strip.hits[n] += is_hit


@equation
def _blend(strip: Any, share: float, image: np.ndarray) -> None:
    for n in range(len(image)):
        if strip.hits[n]:
            total, kept = (strip.red[n], strip.green[n], strip.blue[n]), 1 - strip.hits[n] * share
            for channel in range(3):
                level = image[n, channel] * kept + 255 * total[channel] * share
                image[n, channel] = min(level, 255)


def _draw_solids(
    image: np.ndarray, walls_m: np.ndarray, views: Any, frame: np.ndarray, solids: Any, strips: Any
) -> None:
    """Far solids come first, so that nearer ones hide them. `walls_m` has each pixel's depth."""
    view, strip, shape = views[0], strips[0], image.shape[:2]
    samples, focal_px, ambient = view.samples, view.focal_px, view.ambient
    for solid in solids:
        rows, columns = covered(frame, _box_m(solid), focal_px, shape)
        axes, half_m = solid.axes, vector(solid.half_m)
        eye_m = turned(axes, moved(vector(frame[:, 3]), vector(solid.centre_m), -1.0))
        light = turned(axes, vector(view.to_light)), ambient, (1 - ambient) / view.to_light[2]
        right = turned(axes, turned(frame, (0.0, -1 / focal_px, 0.0)))
        down = turned(axes, turned(frame, (0.0, 0.0, -1 / focal_px)))
        corner = turned(
            axes, turned(frame, (1.0, shape[1] / 2 / focal_px, shape[0] / 2 / focal_px))
        )
        for first in range(columns.start, columns.stop, _STRIP_PX):
            last = min(first + _STRIP_PX, columns.stop)
            count = math.ceil((last - first) / _VECTOR_PX) * _VECTOR_PX  # Spare lanes are unused.
            for row in rows:
                depths_m = walls_m[row, first:last]
                for n in range(len(depths_m)):
                    strip.wall_m[n] = depths_m[n]
                for n in range(_STRIP_PX):
                    strip.hits[n] = strip.red[n] = strip.green[n] = strip.blue[n] = 0.0
                for y in range(samples):
                    on_row = moved(corner, down, row + (y + 0.5) / samples)
                    for x in range(samples):
                        rays = half_m, eye_m, on_row, right, first + (x + 0.5) / samples
                        if solid.primitive == BOX:  # Each gets a loop without the others' code.
                            _trace(BOX, strip, count, rays, light)
                        elif solid.primitive == CYLINDER:
                            _trace(CYLINDER, strip, count, rays, light)
                        else:
                            _trace(SPHERE, strip, count, rays, light)
                        _add_samples(strip, count, solid, vector(view.white))
                _blend(strip, 1 / samples**2, image[row, first:last])


def _pack(colours: np.ndarray, shade: float, rgba: np.ndarray) -> None:
    for n in range(len(colours)):
        for channel in range(3):
            rgba[n, channel] = min(255 * (colours[n, channel] * shade) + 0.5, 255)


@cache
def _packer() -> Any:
    return compiled(_pack, np.zeros((2, 3)), 1.0, np.zeros((2, 4), np.uint8))


def _packed(colours: np.ndarray, shade: float = 1.0) -> np.ndarray:
    """Return each RGB colour as the four bytes of one pixel."""
    rgba = np.zeros((colours.size // 3, 4), np.uint8)
    _packer()(np.ascontiguousarray(colours).reshape(-1, 3), shade, rgba)
    return rgba.view(np.uint32).reshape(colours.shape[:-1])


def _as_solid(look: Look, handle: Handle) -> bytes:
    solid = np.zeros((), _SOLID)
    solid["centre_m"], solid["half_m"] = handle.centre_m, np.divide(handle.extent_m, 2)
    solid["colour"], solid["axes"] = look.colour_of(handle), handle.rotation.T
    solid["primitive"], solid["glows"] = PRIMITIVES.index(handle.primitive), handle.glows
    solid["patch_count"] = len(handle.patches)
    for row, (x_m, y_m, length_m, width_m, is_round, level) in enumerate(handle.patches):
        solid["patches"][row] = x_m, y_m, 2 / length_m, 2 / width_m, is_round, level
    return solid.tobytes()


class RayCaster:
    def __init__(self, lens: Lens, look: Look, arena: Arena) -> None:
        self._image = image = np.zeros((lens.rows, lens.columns, 4), np.uint8)
        self._pixels = pixels = image.view(np.uint32).reshape(image.shape[:2])
        self._palette = palette = np.zeros(_WALLS + 4, np.uint32)
        floors = palette[:_WALLS].reshape(2, _LEVELS, TEXELS, TEXELS)
        texture = look.lit(look.floor)
        for level in range(_LEVELS):
            side = len(texture)
            floors[:, level, :side, :side] = _packed(texture), _packed(texture, look.ambient)
            texture = cv2.resize(texture, (side // 2,) * 2, interpolation=cv2.INTER_AREA)
        self._view = view = np.zeros(1, _VIEW)
        self._look, self._has_own_walls = look, arena.has_own_walls
        self._walls = WallImage(walls.ends_m(arena), pixels, lens.focal_px)
        palette[_WALLS:] = self._wall_pixels(np.array([-1, 1, -1j, 1j]) * arena.has_room)
        view["half_room_m"] = (arena.length_m / 2, arena.width_m / 2) if arena.has_room else MISS
        view["to_light"], view["white"] = look.to_light, look.lit((1, 1, 1))
        view["focal_px"], view["ambient"] = lens.focal_px, look.ambient
        view["samples"] = 2 if lens.rows < _SUPERSAMPLED_BELOW_ROWS else 1
        self._as_solid = lru_cache(256)(partial(_as_solid, look))  # Most objects lie still.
        self._objects: list[Handle] = []
        self._solids: list[bytes] = []
        self._places_m: list[tuple[float, float]] = []
        self._strip, scene = np.zeros(1, _STRIP), (view, np.eye(4), np.frombuffer(b"", _SOLID))
        self._draw_background = compiled(_draw_background, pixels, palette, *scene)
        self._draw_solids = compiled(_draw_solids, image, self._walls.depths_m, *scene, self._strip)

    def _wall_pixels(self, normals: np.ndarray) -> np.ndarray:
        look = self._look
        facing = np.maximum(normals.real * look.to_light[0] + normals.imag * look.to_light[1], 0)
        shades = look.ambient + (1 - look.ambient) * facing / look.to_light[2]
        return _packed(np.outer(shades, look.lit(look.wall)))

    def render(self, frame: np.ndarray, objects: Sequence[Handle]) -> np.ndarray:
        if (objects := list(objects)) != self._objects:
            self._objects, self._solids = objects, list(map(self._as_solid, objects))
            self._places_m = [each[1:3] for each in objects]
        eye_m = frame.item(0, 3), frame.item(1, 3)
        ranges_m = [math.dist(each_m, eye_m) for each_m in self._places_m]
        far_first = sorted(range(len(objects)), key=ranges_m.__getitem__, reverse=True)
        solids = np.frombuffer(b"".join([self._solids[n] for n in far_first]), _SOLID)
        self._draw_background(self._pixels, self._palette, self._view, frame, solids)
        if self._has_own_walls:
            self._walls.draw(frame, self._wall_pixels(self._walls.normals(complex(*eye_m))))
        self._draw_solids(self._image, self._walls.depths_m, self._view, frame, solids, self._strip)
        return np.asarray(cv2.cvtColor(self._image, cv2.COLOR_RGBA2RGB))
