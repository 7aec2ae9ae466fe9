"""The fast renderer: a textured floor, walls, objects and shadows."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

import cv2
import numpy as np

from bbd_controller.core.scene import MOST_PATCHES, Handle
from bbd_controller.kernels.compiler import compiled, equation
from bbd_controller.sim import walls
from bbd_controller.sim.floors import SIDE_M, TEXELS
from bbd_controller.sim.room import HORIZON_M, WALL_HEIGHT_M, Lens, Look
from bbd_controller.sim.settings import Arena
from bbd_controller.sim.wall_image import WallImage

_PRIMITIVES = "box", "cylinder", "sphere"
_BOX, _CYLINDER, _SPHERE = range(3)
_LEVELS = 7  # Of the floor's mipmap.
_SUPERSAMPLED_BELOW_ROWS = 100
_MISS = 1e9
_Vector = tuple[float, float, float]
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
        ("walls", np.uint32, 4),  # Pixels: of the walls at +x, -x, +y and -y.
        ("samples", np.int64),  # Along each side of a pixel of an object.
    ]
)


@equation
def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@equation
def _turned(axes: np.ndarray, v: _Vector) -> _Vector:
    return (
        axes[0, 0] * v[0] + axes[0, 1] * v[1] + axes[0, 2] * v[2],
        axes[1, 0] * v[0] + axes[1, 1] * v[1] + axes[1, 2] * v[2],
        axes[2, 0] * v[0] + axes[2, 1] * v[1] + axes[2, 2] * v[2],
    )


@equation
def _moved(start: _Vector, way: _Vector, length: float) -> _Vector:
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
        return _MISS, -_MISS
    root, inverse = math.sqrt(square), 1 / a
    return (-b - root) * inverse, (root - b) * inverse


@equation
def _hit(primitive: int, half: _Vector, start: _Vector, way: _Vector) -> tuple[float, _Vector]:
    """Return how far a ray goes in a solid's own frame, and the normal there."""
    if primitive == _SPHERE:
        near, far = _round(_dot(way, way), _dot(start, way), _dot(start, start) - half[0] ** 2)
        x, y, z = _moved(start, way, near)
        normal = x / half[0], y / half[0], z / half[0]
    else:
        if primitive == _CYLINDER:
            a, b = way[0] ** 2 + way[1] ** 2, start[0] * way[0] + start[1] * way[1]
            near, far = _round(a, b, start[0] ** 2 + start[1] ** 2 - half[0] ** 2)
            x, y, _ = _moved(start, way, near)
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
    return (near if near <= far and far > 0 else _MISS), normal


@equation
def _span(aside_m: float, ahead_m: float, radius_m: float, focal_px: float, size: int) -> range:
    """Return the rows or the columns that a ball may cover."""
    distance_m = math.hypot(aside_m, ahead_m)
    if distance_m <= radius_m:
        return range(size)
    middle_rad, half_rad = math.atan2(aside_m, ahead_m), math.asin(radius_m / distance_m)
    first = size / 2 - focal_px * math.tan(min(max(middle_rad + half_rad, -1.5), 1.5))
    last = size / 2 - focal_px * math.tan(min(max(middle_rad - half_rad, -1.5), 1.5))
    return range(int(max(first, 0.0)), int(min(max(last + 1, 0.0), size)))


@equation
def _covered(
    frame: np.ndarray, centre_m: _Vector, radius_m: float, focal_px: float, shape: tuple[int, int]
) -> tuple[range, range]:
    from_eye_m = centre_m[0] - frame[0, 3], centre_m[1] - frame[1, 3], centre_m[2] - frame[2, 3]
    ahead_m, left_m, up_m = _turned(frame.T, from_eye_m)
    rows = _span(up_m, ahead_m, radius_m, focal_px, shape[0])
    return rows, _span(left_m, ahead_m, radius_m, focal_px, shape[1])


@equation
def _row_on_floor(
    frame: np.ndarray, row: int, focal_px: float, shape: tuple[int, int]
) -> tuple[float, _Vector, _Vector]:
    """Return a row's depth, where its first pixel meets the floor, and the step to the next."""
    way = _turned(
        frame, (1.0, (shape[1] - 1) / 2 / focal_px, (shape[0] / 2 - 0.5 - row) / focal_px)
    )
    depth_m = min(-frame[2, 3] / way[2], _MISS) if way[2] < 0 else _MISS
    first_m = _moved((frame[0, 3], frame[1, 3], frame[2, 3]), way, depth_m)
    return depth_m, first_m, _turned(frame, (0.0, -depth_m / focal_px, 0.0))


@equation
def _floor_pixel(floor: np.ndarray, level: int, x_m: float, y_m: float) -> int:
    """`floor` is the mipmap of either the lit floor or the shaded one."""
    u = int((x_m + 1e4 * SIDE_M) * (TEXELS / SIDE_M)) & (TEXELS - 1)
    v = int((y_m + 1e4 * SIDE_M) * (TEXELS / SIDE_M)) & (TEXELS - 1)
    return floor[level, v >> level, u >> level]  # type: ignore[no-any-return]


@equation
def _level(depth_m: float, focal_px: float) -> int:
    return int(min(max(math.log2(depth_m / focal_px * TEXELS / SIDE_M) + 1, 0.0), _LEVELS - 1))


def _draw_room(
    pixels: np.ndarray, floors: np.ndarray, views: np.ndarray, frame: np.ndarray
) -> None:
    view = views[0]
    half_x_m, half_y_m = view.half_room_m[0], view.half_room_m[1]
    reach = WALL_HEIGHT_M / view.to_light[2]
    shadow_x_m, shadow_y_m = view.to_light[0] * reach, view.to_light[1] * reach
    eye_x_m, eye_y_m, lit, shaded = frame[0, 3], frame[1, 3], floors[0], floors[1]
    for row in range(len(pixels)):
        depth_m, first_m, step_m = _row_on_floor(frame, row, view.focal_px, pixels.shape)
        level = _level(depth_m, view.focal_px)
        if depth_m > HORIZON_M and half_x_m == _MISS:
            pixels[row] = view.walls[0]
            continue
        for column in range(pixels.shape[1]):
            x_m, y_m, _ = _moved(first_m, step_m, column)
            if abs(x_m) < half_x_m and abs(y_m) < half_y_m:
                is_lit = abs(x_m + shadow_x_m) < half_x_m and abs(y_m + shadow_y_m) < half_y_m
                pixels[row, column] = _floor_pixel(lit if is_lit else shaded, level, x_m, y_m)
                continue
            east_m, north_m = x_m - eye_x_m, y_m - eye_y_m
            to_x_m = half_x_m - (eye_x_m if east_m > 0 else -eye_x_m)
            to_y_m = half_y_m - (eye_y_m if north_m > 0 else -eye_y_m)
            is_end = to_x_m * abs(north_m) < to_y_m * abs(east_m)
            pixels[row, column] = view.walls[int(east_m < 0) if is_end else 2 + int(north_m < 0)]


def _draw_shadows(
    pixels: np.ndarray, floors: np.ndarray, views: np.ndarray, frame: np.ndarray, solids: np.ndarray
) -> None:
    view, shaded = views[0], floors[1]
    to_light = view.to_light[0], view.to_light[1], view.to_light[2]
    for solid in solids:
        if solid.glows:
            continue
        centre_m = solid.centre_m[0], solid.centre_m[1], solid.centre_m[2]
        half_m = solid.half_m[0], solid.half_m[1], solid.half_m[2]
        middle_m = _moved(centre_m, to_light, -centre_m[2] / to_light[2])
        radius_m = math.sqrt(_dot(half_m, half_m)) / to_light[2]
        rows, columns = _covered(frame, middle_m, radius_m, view.focal_px, pixels.shape)
        way = _turned(solid.axes, to_light)
        for row in rows:
            depth_m, first_m, step_m = _row_on_floor(frame, row, view.focal_px, pixels.shape)
            level = _level(depth_m, view.focal_px)
            for column in columns:
                at_m = x_m, y_m, _ = _moved(first_m, step_m, column)
                if (x_m - middle_m[0]) ** 2 + (y_m - middle_m[1]) ** 2 > radius_m**2:
                    continue
                start_m = _turned(solid.axes, _moved(at_m, centre_m, -1.0))
                is_inside = abs(x_m) < view.half_room_m[0] and abs(y_m) < view.half_room_m[1]
                if is_inside and _hit(solid.primitive, half_m, start_m, way)[0] < _MISS:
                    pixels[row, column] = _floor_pixel(shaded, level, x_m, y_m)


@equation
def _patch_level(patches: np.ndarray, count: int, x_m: float, y_m: float) -> float:
    """Return the grey level of the patch at that place on a top face, or -1."""
    for n in range(count):
        along = abs(x_m - patches[n, 0]) * patches[n, 2]
        across = abs(y_m - patches[n, 1]) * patches[n, 3]
        if (along**2 + across**2 if patches[n, 4] else max(along, across)) < 1:
            return patches[n, 5]  # type: ignore[no-any-return]
    return -1.0


def _draw_solids(
    image: np.ndarray, walls_m: np.ndarray, views: np.ndarray, frame: np.ndarray, solids: np.ndarray
) -> None:
    """Far solids come first, so that nearer ones hide them. `walls_m` has each pixel's depth."""
    view, shape = views[0], image.shape[:2]
    samples, focal_px, ambient = view.samples, view.focal_px, view.ambient
    direct, white = (1 - ambient) / view.to_light[2], (view.white[0], view.white[1], view.white[2])
    for solid in solids:
        centre_m = solid.centre_m[0], solid.centre_m[1], solid.centre_m[2]
        half_m = solid.half_m[0], solid.half_m[1], solid.half_m[2]
        colour = solid.colour[0], solid.colour[1], solid.colour[2]
        primitive, axes = solid.primitive, solid.axes
        radius_m = half_m[0] if primitive == _SPHERE else math.sqrt(_dot(half_m, half_m))
        rows, columns = _covered(frame, centre_m, radius_m, focal_px, shape)
        eye_m = _turned(axes, _moved((frame[0, 3], frame[1, 3], frame[2, 3]), centre_m, -1.0))
        to_light = _turned(axes, (view.to_light[0], view.to_light[1], view.to_light[2]))
        right = _turned(axes, _turned(frame, (0.0, -1 / focal_px, 0.0)))
        down = _turned(axes, _turned(frame, (0.0, 0.0, -1 / focal_px)))
        corner = _turned(
            axes, _turned(frame, (1.0, shape[1] / 2 / focal_px, shape[0] / 2 / focal_px))
        )
        for row in rows:
            for column in columns:
                total, hits = (0.0, 0.0, 0.0), 0
                for y in range(samples):
                    on_row = _moved(corner, down, row + (y + 0.5) / samples)
                    for x in range(samples):
                        way = _moved(on_row, right, column + (x + 0.5) / samples)
                        length, normal = _hit(primitive, half_m, eye_m, way)
                        if length == _MISS or length > walls_m[row, column]:
                            continue
                        shade = ambient + direct * max(_dot(normal, to_light), 0.0)
                        level, hits = -1.0, hits + 1
                        if normal[2] == 1:
                            x_m, y_m, _ = _moved(eye_m, way, length)
                            level = _patch_level(solid.patches, solid.patch_count, x_m, y_m)
                        if level >= 0:
                            total = _moved(total, white, level * shade)
                        else:
                            total = _moved(total, colour, 1.0 if solid.glows else shade)
                if hits:
                    share = 1 / samples**2
                    for channel in range(3):
                        behind = image[row, column, channel] * (1 - hits * share)
                        image[row, column, channel] = min(
                            behind + 255 * total[channel] * share, 255
                        )


def _packed(colours: np.ndarray) -> np.ndarray:
    """Return each RGB colour as the four bytes of one pixel."""
    rgba = np.zeros((*colours.shape[:-1], 4), np.uint8)
    rgba[..., :3] = np.minimum(255 * colours + 0.5, 255)
    return rgba.view(np.uint32)[..., 0]


def _as_solid(look: Look, handle: Handle) -> bytes:
    solid = np.zeros((), _SOLID)
    solid["centre_m"], solid["half_m"] = handle.centre_m, np.divide(handle.extent_m, 2)
    solid["colour"], solid["axes"] = look.colour_of(handle), handle.rotation.T
    solid["primitive"], solid["glows"] = _PRIMITIVES.index(handle.primitive), handle.glows
    solid["patch_count"] = len(handle.patches)
    for row, (x_m, y_m, length_m, width_m, is_round, level) in enumerate(handle.patches):
        solid["patches"][row] = x_m, y_m, 2 / length_m, 2 / width_m, is_round, level
    return solid.tobytes()


class RayCaster:
    def __init__(self, lens: Lens, look: Look, arena: Arena) -> None:
        self._image = image = np.zeros((lens.rows, lens.columns, 4), np.uint8)
        self._pixels = pixels = image.view(np.uint32).reshape(image.shape[:2])
        self._floors = floors = np.zeros((2, _LEVELS, TEXELS, TEXELS), np.uint32)
        texture = look.lit(look.floor)
        for level in range(_LEVELS):
            side = len(texture)
            floors[:, level, :side, :side] = _packed(np.array([texture, texture * look.ambient]))
            texture = cv2.resize(texture, (side // 2,) * 2, interpolation=cv2.INTER_AREA)
        self._view = view = np.zeros(1, _VIEW)
        self._look, self._has_own_walls = look, arena.has_own_walls
        self._walls = WallImage(walls.ends_m(arena), pixels, lens.focal_px)
        view["walls"] = self._wall_pixels(np.array([-1, 1, -1j, 1j]) * arena.has_room)
        view["half_room_m"] = (arena.length_m / 2, arena.width_m / 2) if arena.has_room else _MISS
        view["to_light"], view["white"] = look.to_light, look.lit((1, 1, 1))
        view["focal_px"], view["ambient"] = lens.focal_px, look.ambient
        view["samples"] = 2 if lens.rows < _SUPERSAMPLED_BELOW_ROWS else 1
        self._as_solid = lru_cache(256)(partial(_as_solid, look))  # Most objects lie still.
        frame, solids = np.eye(4), np.frombuffer(b"", _SOLID)
        self._draw_room = compiled(_draw_room, pixels, floors, view, frame)
        self._draw_shadows = compiled(_draw_shadows, pixels, floors, view, frame, solids)
        self._draw_solids = compiled(_draw_solids, image, self._walls.depths_m, view, frame, solids)

    def _wall_pixels(self, normals: np.ndarray) -> np.ndarray:
        look = self._look
        facing = np.maximum(normals.real * look.to_light[0] + normals.imag * look.to_light[1], 0)
        shades = look.ambient + (1 - look.ambient) * facing / look.to_light[2]
        return _packed(np.outer(shades, look.lit(look.wall)))

    def render(self, frame: np.ndarray, objects: Sequence[Handle]) -> np.ndarray:
        eye_m = frame[:2, 3].tolist()
        far_first = sorted(objects, key=lambda each: -math.dist(each[1:3], eye_m))
        solids = np.frombuffer(b"".join(map(self._as_solid, far_first)), _SOLID)
        self._draw_room(self._pixels, self._floors, self._view, frame)
        self._draw_shadows(self._pixels, self._floors, self._view, frame, solids)
        if self._has_own_walls:
            self._walls.draw(frame, self._wall_pixels(self._walls.normals(complex(*eye_m))))
        self._draw_solids(self._image, self._walls.depths_m, self._view, frame, solids)
        return np.asarray(cv2.cvtColor(self._image, cv2.COLOR_RGBA2RGB))
