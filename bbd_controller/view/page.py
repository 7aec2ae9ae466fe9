"""The browser page common to all views: the 3-D scene, the brain's panels and the status."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import Frame, History, Stage
from bbd_controller.view.header import key_html, status_html
from bbd_controller.view.key import Key
from bbd_controller.view.render_worker import RenderWorker
from bbd_controller.view.scene import ViserScene
from bbd_controller.view.server import Server
from bbd_controller.view.tuning import tuning_lines

_LAST = 1e9  # The order of what comes below all other controls.
_BUSY_SHARE, _LONGEST_REST_S = 1 / 8, 1.0
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0)


def on_user(listen: Callable[[Any], object], act: Callable[[], None]) -> None:
    """Call `act` for each change by the user, in order, but not for changes made by the server."""

    async def on_event(event: Any) -> None:
        if event.client is not None:
            act()

    listen(on_event)


class Page:
    def __init__(
        self,
        stage: Stage,
        address: Address,
        history: History,
        drag: Callable[[ViewerCommand], None] | None = None,
    ) -> None:
        self._server = server = Server(address, stage.full_title)
        self.gui: Any = server.gui
        self._stage, self._history, self._can_drag = stage, history, drag is not None
        self._scene, self._key = ViserScene(server, stage, drag), Key()
        self.paused, self._next_draw_s = False, 0.0
        self._rendered: object = None
        self._brain_place = self.place_next("brain")
        self._brain_place.visible = False  # Until there is a camera or a probe to show.
        image = self.gui.add_image(np.full((1, 1, 3), 255, np.uint8), format="png")
        self._renderer = RenderWorker(stage.plots, partial(self._show_panels, image))
        follow = self.gui.add_checkbox("Keep all in sight", True, order=_LAST)
        follow.on_update(lambda _: self._scene.follow(follow.value))
        self._status = self.gui.add_html("", order=_LAST + 1)

    def place_next(self, place: str) -> Any:
        """Have page.css move the next control out of the column, to a place of its own."""
        return self.gui.add_html(f'<i id="{place}-follows"></i>')

    def add_speeds(self, speed: float, choose: Callable[[float], None], fastest: float) -> None:
        """Add the speed menu. A speed of 0 is as fast as possible."""
        offered = [*sorted({*_SPEEDS, speed} - {0, fastest}), fastest]
        names = {each: f"{each:g} x" if each else "max" for each in offered}
        speeds = {name: each for each, name in names.items()}
        menu = self.gui.add_dropdown("Speed", list(speeds), initial_value=names[speed])
        on_user(menu.on_update, lambda: choose(speeds.get(menu.value, speed)))

    def _show_panels(self, image: Any, svg: bytes) -> None:
        with self._server.atomic():  # viser has no public way to show an image that is encoded.
            image._format, image._data = "svg+xml", svg

    @property
    def is_open(self) -> bool:
        """Whether any browser is connected."""
        return bool(self._server.get_clients())

    def show(self, frame: Frame) -> None:
        """Update the page. Drawing is skipped for a lagging browser, and throttled under load."""
        if (began_s := time.monotonic()) >= self._next_draw_s and self._server.is_watched():
            self._draw(frame)
            busy_s = time.monotonic() - began_s
            self._next_draw_s = began_s + min(busy_s / _BUSY_SHARE, _LONGEST_REST_S)
        self._write(frame)

    def _draw(self, frame: Frame) -> None:
        self._key.update(frame.scene, self._scene.show(frame, self._history.trail_m(frame.time_s)))
        self._brain_place.visible |= bool(frame.probes) or IMAGE_TOPIC in frame.readings
        version = frame.time_s, len(frame.probes), len(frame.readings), frame.tuning
        if version != self._rendered and self._renderer.offer(frame, self._history):
            self._rendered = version

    def _write(self, frame: Frame) -> None:
        stage = self._stage
        key = key_html(self._key.entries, self._can_drag and not frame.ending)
        tuning = tuning_lines(stage.tuning_controls, frame.tuning) if stage.is_recorded else []
        self._status.content = status_html(stage, frame, self.paused, key, tuning)

    def close(self, last: Frame | None = None) -> None:
        """An open page goes on showing the `last` frame."""
        if last and self.is_open:
            self._renderer.wait()
            self._draw(last)
            self._renderer.wait()
            self._write(last)
            self._server.send_all()
        self._renderer.close()
        self._server.stop()
