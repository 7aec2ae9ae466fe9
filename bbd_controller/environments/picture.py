"""The images that `render` returns: the scene as `bbd export` draws it."""

import numpy as np

from bbd_controller.core.signals import Readings
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.task import Task
from bbd_controller.view.canvas import FLOOR_RGB, Canvas
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.shapes import Framing, ShapeBuilder, fit_framing, place_of
from bbd_controller.view.video import SCENE_WIDTH, SceneRenderer

_HEIGHT = 360


class Picture:
    """Draws one episode, with a trail through the places at which it was drawn."""

    def __init__(self, setup: Setup, seed: int) -> None:
        scenery = setup.experiment.scenery(setup.config, seed)
        self._stage = Stage.of(setup.config, setup.label, scenery)
        self._builder = ShapeBuilder(self._stage)
        self._framing: Framing | None = None
        self._trail_m: list[tuple[float, float]] = []

    def draw(self, task: Task, readings: Readings) -> np.ndarray:
        frame = Frame(readings=readings, scene=type(task).scene(task))
        self._trail_m += [place_m] if (place_m := place_of(frame)) else []
        shapes = self._builder.shapes(frame, np.reshape(self._trail_m, (-1, 2)))
        self._framing = fit_framing(shapes, self._stage.base, self._framing)
        canvas = Canvas(SCENE_WIDTH, _HEIGHT, 1, FLOOR_RGB)
        SceneRenderer(canvas, self._framing, _HEIGHT).draw(shapes)
        return canvas.pixels
