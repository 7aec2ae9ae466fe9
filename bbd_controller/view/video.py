"""Renders a bag as a GIF or an MP4, without a browser or viser."""

import itertools
import math
import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import av
import numpy as np
from PIL import Image

from bbd_controller.core.brain import TUNING
from bbd_controller.view import panels
from bbd_controller.view.canvas import FAINT, FLOOR_RGB, GRID_RGB, INK, Canvas, font
from bbd_controller.view.frames import Frame
from bbd_controller.view.key import SWATCH, Entry, Key
from bbd_controller.view.mesh_layer import MeshLayer
from bbd_controller.view.recorded import Recorded
from bbd_controller.view.shapes import (
    LIDAR_RGB,
    Framing,
    ShapeBuilder,
    Shapes,
    fit_framing,
    patch_outlines_m,
)
from bbd_controller.view.status import gate_status
from bbd_controller.view.tuning import tuning_lines
from bbd_controller.view.urdf_model import Solid

FRAMES_PER_S = {".gif": 12.5, ".mp4": 25.0}
SCENE_WIDTH, _MARGIN = 480, 10  # Widths, in points.
_LINE, _COLUMNS = 14, 84  # Of text.
_KEY_HEIGHT = SWATCH + 3
_MIN_HEIGHT, _MAX_HEIGHT = 340, 640
_ROUND = np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))
_SIDES = -0.5, 0.5
# Of unit size: the outline of the bottom, and that of the top.
_CYLINDER = np.array([[(p.real / 2, p.imag / 2, z) for p in _ROUND] for z in _SIDES])
_BOX = np.array([[(*p, z) for p in itertools.product(_SIDES, repeat=2)] for z in _SIDES])
_MAX_GRID_LINES = 40
_GIF_COLOURS = 96
_H264_OPTIONS = {
    "preset": "veryfast",
    "crf": "20",
    # sRGB, converted by FFmpeg's default matrix. Chromium guesses unless all four are given.
    "colorspace": "smpte170m",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",
    "color_range": "tv",
}


class SceneRenderer:
    """Draws an orthographic view, from back to front."""

    def __init__(self, canvas: Canvas, framing: Framing, height: float) -> None:
        self._canvas, self._framing, self._axes = canvas, framing, framing.axes
        half_m = np.abs(framing.corners_m[:, :2]).max(axis=0).clip(0.01)
        self._points_per_m = (np.array([SCENE_WIDTH - 30, height - 60]) / 2 / half_m).min()
        self._middle = SCENE_WIDTH / 2, height / 2

    def _project(self, points_m: np.ndarray) -> np.ndarray:
        projected_m = (points_m - self._framing.middle_m) @ self._axes[:2].T
        return np.asarray(projected_m * (self._points_per_m, -self._points_per_m) + self._middle)

    def _floor(self) -> None:
        reach_m = SCENE_WIDTH / self._points_per_m
        step_m = 0.5 * math.ceil(4 * reach_m / _MAX_GRID_LINES)
        count = math.ceil(reach_m / step_m)
        x_m, y_m, _ = np.round(self._framing.middle_m / step_m) * step_m
        at_m, ends_m = step_m * np.arange(-count, count + 1), (-count * step_m, count * step_m)
        along_m = np.stack(np.broadcast_arrays(ends_m, at_m[:, None], 0), axis=-1)
        lines_m = np.vstack([along_m, along_m[..., [1, 0, 2]]]) + np.array([x_m, y_m, 0])
        self._canvas.lines(self._project(lines_m), GRID_RGB, 0.5)

    def _solid(self, solid: Solid) -> None:
        if solid.shape == "sphere":
            x, y = self._project(solid.pose[:3, 3])
            radius = solid.size_m[0] / 2 * self._points_per_m
            self._canvas.dot(x, y, radius + 0.6, solid.rgb(0.6))
            self._canvas.dot(x, y, radius, solid.rgb())
            return
        corners_m = (_BOX if solid.shape == "box" else _CYLINDER) * solid.size_m
        ends = self._project(corners_m @ solid.pose[:3, :3].T + solid.pose[:3, 3])
        self._canvas.hull(ends.reshape(-1, 2), solid.rgb(0.85), solid.rgb(0.6))
        self._canvas.hull(ends[int(solid.pose[:3, 2] @ self._axes[2] > 0)], solid.rgb())
        for rgb, outlines_m in patch_outlines_m(solid.patches, solid.size_m[2]).items():
            placed_m = outlines_m @ solid.pose[:3, :3].T + solid.pose[:3, 3]
            self._canvas.polygons(self._project(placed_m), rgb)

    def _nearness(self, solid: Solid) -> float:
        if self._axes[2, 2] > 0.7:  # From above, what is highest hides the rest.
            return float(solid.pose[2, 3] + np.abs(solid.pose[2, :3]) @ solid.size_m / 2)
        return float(solid.pose[:3, 3] @ self._axes[2])

    def draw(self, shapes: Shapes) -> None:
        self._floor()
        for ends_m, rgb, width_px, _ in shapes.lines.values():
            self._canvas.lines(self._project(ends_m), rgb, 0.7 * width_px)
        for x, y in self._project(shapes.lidar_points_m):
            self._canvas.dot(x, y, 1.2, LIDAR_RGB)
        far_first, layer = sorted(shapes.solids.values(), key=self._nearness), None
        for is_mesh, solids in itertools.groupby(far_first, lambda each: bool(each.mesh)):
            if is_mesh:
                (layer := layer or self._mesh_layer()).draw(solids)
            else:
                for solid in solids:
                    self._solid(solid)

    def _mesh_layer(self) -> MeshLayer:
        turn = self._axes * self._points_per_m * [[1], [-1], [1]]
        to_points = np.column_stack([turn, (*self._middle, 0) - turn @ self._framing.middle_m])
        return MeshLayer(self._canvas.pixels, self._canvas.scale * to_points)


def pictures(
    recorded: Recorded, times_s: Sequence[float], speed: float, width_px: int
) -> Iterator[np.ndarray]:
    stage, history = recorded.stage, recorded.history
    builder, drawer = ShapeBuilder(stage), panels.Panels(stage.plots, history)
    sampled = [recorded.at(time_s) for time_s in times_s[:: len(times_s) // 8 + 1]]
    tallest = max(len(drawer.draw(frame, partial(Canvas, scale=1)).pixels) for frame in sampled)
    height = min(max(tallest + _MARGIN, _MIN_HEIGHT), _MAX_HEIGHT)
    width = SCENE_WIDTH + (panels.WIDTH + 2 * _MARGIN) * (tallest > 1)
    scale, framing, key = width_px / width, None, Key()
    fit = min(1, (height - _MARGIN) / tallest)
    for index, repeats in itertools.groupby(times_s, recorded.index_at):
        frame = recorded.frame(index)
        shapes = builder.shapes(frame, history.trail_m(frame.time_s))
        framing = fit_framing(shapes, stage.base, framing)
        scene, whole = Canvas(SCENE_WIDTH, height, scale, FLOOR_RGB), Canvas(width, height, scale)
        SceneRenderer(scene, framing, height).draw(shapes)
        key.update(frame.scene, shapes)
        changed = {
            change.name.removeprefix(TUNING): change.after
            for change in recorded.tuning_changes(frame.time_s)
        }
        _write_top(scene, stage.title, frame, speed, tuning_lines(stage.tuning_controls, changed))
        if entries := tuple(key.entries):
            row = _key_row(entries, scale)
            scene.pixels[-len(row) :] = row
        _write_status(scene, frame, speed, height - _KEY_HEIGHT)
        pixels = whole.pixels
        pixels[:, : scene.pixels.shape[1]] = scene.pixels
        brain = drawer.draw(frame, partial(Canvas, scale=scale * fit)).pixels
        room = pixels[round(_MARGIN * scale / 2) :, round((SCENE_WIDTH + _MARGIN) * scale) :]
        rows, columns = np.minimum(room.shape[:2], brain.shape[:2])
        room[:rows, :columns] = brain[:rows, :columns]
        even = pixels[: len(pixels) // 2 * 2, : width_px // 2 * 2]  # Video needs even sizes.
        yield from (even for _ in repeats)


def _write_top(canvas: Canvas, title: str, frame: Frame, speed: float, tuning: list[str]) -> None:
    canvas.text(_MARGIN, 20, title, 12)
    pace = f", at {speed:.3g} times real time" * (speed != 1)
    canvas.text(SCENE_WIDTH - _MARGIN, 20, f"{frame.time_s:.1f} s{pace}", 10, FAINT, align=1)
    for row, line in enumerate(tuning):
        canvas.text(_MARGIN, 36 + _LINE * row, line, 10)


@lru_cache(maxsize=1)
def _key_row(entries: tuple[Entry, ...], scale: float) -> np.ndarray:
    """Return a picture of as much of the key as fits in a row."""
    canvas, left = Canvas(SCENE_WIDTH, _KEY_HEIGHT, scale, FLOOR_RGB), float(_MARGIN)
    for entry in entries:
        if left + SWATCH + font(9).getlength(entry.label) < SCENE_WIDTH - _MARGIN:
            entry.draw(swatch := Canvas(SWATCH, SWATCH, 16, FLOOR_RGB))  # Large, for thin stripes.
            canvas.image(left, 1, SWATCH, SWATCH, swatch.pixels)
            left += SWATCH + 10 + canvas.text(left + SWATCH + 3, 12, entry.label, 9)
    return canvas.pixels


def _write_status(canvas: Canvas, frame: Frame, speed: float, bottom: float) -> None:
    text, colour = frame.progress[1].strip() if frame.progress else "", INK
    if frame.ending or (frame.gate and frame.gate.reason):
        heading, colour, detail = frame.ending or gate_status(frame.gate)
        text = f"{heading} {detail}"
    elif frame.scene.moved and frame.time_s - frame.scene.time_ns / 1e9 < 0.5 * speed:
        text = f"The user moves the {frame.scene.moved}."
    for row, line in enumerate(reversed(textwrap.wrap(text, _COLUMNS, max_lines=4))):
        canvas.text(_MARGIN, bottom - 5 - _LINE * row, line, 10, colour)


def write_video(path: Path, frames: Iterator[np.ndarray]) -> None:
    """Write RGB frames in the format of the path's suffix. Raises OSError if a write fails."""
    (_write_gif if path.suffix.lower() == ".gif" else _write_mp4)(path, frames)


def _write_gif(path: Path, frames: Iterator[np.ndarray]) -> None:
    octree = Image.Quantize.FASTOCTREE
    head, *rest = (Image.fromarray(each).quantize(_GIF_COLOURS, octree) for each in frames)
    head.save(path, save_all=True, append_images=rest, duration=1000 / FRAMES_PER_S[".gif"], loop=0)


def _write_mp4(path: Path, frames: Iterator[np.ndarray]) -> None:
    """Write H.264 in 4:2:0 with the index first, which browsers need to stream it."""
    first = next(frames)
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as video:
        stream = video.add_stream("libx264", round(FRAMES_PER_S[".mp4"]), options=_H264_OPTIONS)
        stream.height, stream.width, stream.pix_fmt = len(first), first.shape[1], "yuv420p"
        for pixels in itertools.chain([first], frames):
            video.mux(
                stream.encode(
                    av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
                )
            )
        video.mux(stream.encode(None))
