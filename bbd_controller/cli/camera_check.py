"""The camera check of `bbd doctor`: judges pictures, and saves what the brain would see."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.adapters.camera import PictureFlaw, picture_flaw
from bbd_controller.core.adapter import Merging
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.drivers.findings import Finding, passed
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.setup import Setup

PICTURE_FILE = "camera.png"
_FRAMES = 30  # The fewest that an adapter is given: it may learn the floor from its first ones.
_JUDGED = 5  # The last pictures. One usable among them is enough, as a run tolerates the others.
_SETTLING_S, _WAITING_S, _POLL_S = 1.5, 5.0, 0.05
_CLIPPED_FROM = 254


class CameraCheck:
    """If the experiment has no camera adapter, only the camera's own picture is saved."""

    def __init__(self, setup: Setup | None, is_real: bool, is_rendered: bool, seed: int) -> None:
        self._setup, self.is_rendered = setup, is_rendered
        self._context = RunContext(None, seed, is_real)
        self._adapter = self._new_adapter()
        self.needs_colour = bool(getattr(self._adapter, "needs_colour", False))
        self._caption = ""
        self._image: np.ndarray | None = None
        self._values: np.ndarray | None = None

    def _new_adapter(self) -> Any:
        if self._setup is None or IMAGE_TOPIC not in self._setup.sensors:
            return None
        adapters = self._setup.experiment.adapters(self._setup.config, self._context)
        return {each.topic: each for each in adapters.inputs}.get(IMAGE_TOPIC)

    @property
    def has_picture(self) -> bool:
        return self._image is not None

    def _flaw(self, image: np.ndarray) -> PictureFlaw | None:
        return picture_flaw(image, self.needs_colour, self.is_rendered)

    def watch(
        self, take: Callable[[], np.ndarray | None], has_ended: Callable[[], bool] = bool
    ) -> list[np.ndarray]:
        """Return a camera's pictures, once its exposure has settled. `take` gives any new one."""
        images: list[np.ndarray] = []
        began_s = time.monotonic()
        while (waited_s := time.monotonic() - began_s) < _WAITING_S:
            if (image := take()) is not None:
                images.append(image)
            if has_ended() or (
                waited_s > _SETTLING_S and len(images) > 1 and not self._flaw(images[-1])
            ):
                break
            time.sleep(_POLL_S)
        return images

    def until_strongest_input(self, images: list[np.ndarray]) -> list[np.ndarray]:
        """Return the pictures up to the one in which the adapter finds most."""
        strengths = [np.abs(values).sum() for values in self._inputs(images)]
        return images[: 1 + int(np.argmax(strengths))] if strengths else images

    def judge(self, name: str, images: Sequence[np.ndarray]) -> Finding:
        """Judge a camera by its pictures, of which there must be one, and keep one to draw."""
        usable = [image for image in images if not self._flaw(image)]
        flaw = self._flaw(images[-1]) if all(map(self._flaw, images[-_JUDGED:])) else None
        shown = images[-1:] if flaw else usable
        self._image = image = shown[-1]
        problem = self._adapt(shown)
        is_checked = not self._setup or self._setup.config.check_pictures
        if flaw and (is_checked or self._lacks_channels(image)):
            problem = flaw.text
        elif flaw and not problem:
            self._caption = f"{name} {flaw.text}; check_pictures is off, so a run would go on"
            return passed(self._caption)
        self._caption = f"{name} {problem or _describe(image)}"
        return Finding(not problem, self._caption)

    def _lacks_channels(self, image: np.ndarray) -> bool:
        return self.needs_colour and image.ndim == 2

    def _inputs(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield what a new adapter makes of each picture, until it cannot take one."""
        if (adapter := self._new_adapter()) is None:
            return
        for image in images:
            reading = adapter.merge(image, 0)[0] if isinstance(adapter, Merging) else image
            if self._lacks_channels(image) or not adapter.is_valid(reading):
                return
            yield np.asarray(adapter.adapt(reading), np.float32)

    def _adapt(self, images: Sequence[np.ndarray]) -> str:
        """Keep the brain's input for the last picture, and return any problem with it."""
        if (adapter := self._adapter) is None:
            return ""
        images = [*[images[0]] * (_FRAMES - len(images)), *images]
        inputs, self._values = list(self._inputs(images)), None
        if len(inputs) < len(images):
            return f"gives pictures that {type(adapter).__name__} rejects as invalid"
        values = inputs[-1]
        if values.size != np.prod(shape := adapter.channel.shape):
            return f"becomes an input of shape {values.shape}, where its channel has {shape}"
        self._values = values.reshape(shape)
        return "" if np.isfinite(values).all() else "becomes an input that is not finite"

    def save(self, path: Path, robot: str) -> None:
        from bbd_controller.plotting.camera_view import BrainInput, draw

        assert self._image is not None
        adapter, seen = self._adapter, None
        if self._values is not None:
            seen = BrainInput(adapter.channel, self._values, getattr(adapter, "axes", ()))
        title = f"{self._setup.label} on {robot}" if self._setup and adapter else robot
        draw(path, title, self._image, self._caption, seen)


def _describe(image: np.ndarray) -> str:
    rows, columns = image.shape[:2]
    clipped = np.mean(image >= _CLIPPED_FROM)
    return (
        f"gives usable pictures: {columns} by {rows}, at a mean level of {image.mean():.0f}, "
        f"with {clipped:.0%} clipped"
    )
