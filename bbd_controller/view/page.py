"""The browser page common to all views: the 3-D scene, the brain's panels and the status."""

import time
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import islice
from typing import Any

import numpy as np

from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import Frame, History, Stage, gate_status_text
from bbd_controller.view.panels import WIDTH
from bbd_controller.view.render_worker import RenderWorker
from bbd_controller.view.scene import ViserScene
from bbd_controller.view.server import Server
from bbd_controller.view.shapes import place_of

STATUS_ORDER = -1  # Every control but Stop comes after the status.
_BUSY_SHARE, _LONGEST_REST_S = 1 / 8, 1.0
_RED, _AMBER, _GREEN = "#B3261E", "#9A6700", "#1A7F37"
_LISTED_JOINTS = 16
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0)


def on_user(listen: Callable[[Any], object], act: Callable[[], None]) -> None:
    """Call `act` for each change by the user, in order, but not for changes made by the server."""

    async def on_event(event: Any) -> None:
        if event.client is not None:
            act()

    listen(on_event)


def add_speeds(gui: Any, speed: float, choose: Callable[[float], None], fastest: float) -> None:
    """Add the speed menu. A speed of 0 is as fast as possible."""
    offered = [*sorted({*_SPEEDS, speed} - {0, fastest}), fastest]
    names = {each: f"{each:g} x" if each else "max" for each in offered}
    speeds = {name: each for each, name in names.items()}
    menu = gui.add_dropdown("Speed", list(speeds), initial_value=names[speed])
    on_user(menu.on_update, lambda: choose(speeds.get(menu.value, speed)))


def _status(frame: Frame, base: str, lists_tuning: bool, paused: bool) -> str:
    gate = frame.gate
    colour = _RED if gate is None or not gate.armed else _AMBER if gate.reason else _GREEN
    text = "Paused." if paused and gate and not gate.reason else gate_status_text(gate)
    lines = [f"{frame.time_s:.2f} s"]
    if base == "fixed":
        positions = islice(frame.readings.get(JOINTS_TOPIC, {}).items(), _LISTED_JOINTS)
        lines += [f"{name} at {position:.3f}" for name, position in positions]
    elif place_of(frame):
        x_m, y_m, heading_rad, _ = frame.readings[ODOMETRY_TOPIC]
        lines.append(f"x {x_m:.2f} m, y {y_m:.2f} m, heading {heading_rad:.2f} rad")
    if goal := frame.scene.goal:
        lines.append(f"{goal.name} at x {goal.x_m:.2f} m, y {goal.y_m:.2f} m")
    if lists_tuning:
        lines += [f"{key}: {'none' if v == '' else v}" for key, v in frame.tuning.items()]
    if gate and not gate.armed and gate.problem not in ("", gate.reason):
        lines.append(f"Now {gate.problem}.")
    return (
        '<div id="status" style="margin:0 .8em .7em;font-size:12px;font-variant:tabular-nums">'
        # Fixed height, so that the controls below never move under the pointer.
        f'<div style="font-size:14px;font-weight:600;min-height:3.1em;color:{colour}">'
        f"{escape(text)}</div>{'<br>'.join(map(escape, lines))}"
        f'<div style="color:{_RED}">{escape(frame.notice)}</div></div>'
    )


class Page:
    def __init__(
        self,
        stage: Stage,
        address: Address,
        history: History,
        drag: Callable[[ViewerCommand], None] | None = None,
        lists_tuning: bool = False,
    ) -> None:
        self._server = server = Server(address, stage.title)
        self.gui: Any = server.gui
        self._history, self._base, self._lists_tuning = history, stage.base, lists_tuning
        self._scene = ViserScene(server, stage, drag)
        self.paused, self._next_draw_s = False, 0.0
        self._rendered: object = None
        self.gui.main_panel.dock_right()
        self.gui.main_panel.set_width(290)
        self._status = self.gui.add_html("", order=STATUS_ORDER)
        panel = self.gui.add_panel()
        with panel.add_tab("Senses and brain"):
            blank = np.full((1, 1, 3), 255, np.uint8)
            image = self.gui.add_image(blank, format="jpeg")
        # Setting `image` would encode the pixels in this process, so set the JPEG data directly.
        self._renderer = RenderWorker(stage.plots, partial(setattr, image, "_data"))
        panel.dock_left()
        panel.set_width(WIDTH + 30)
        follow = self.gui.add_checkbox("Keep in sight", True, order=1e9)
        follow.on_update(lambda _: self._scene.follow(follow.value))

    def show(self, frame: Frame) -> None:
        """Update the page. Drawing is skipped for a lagging browser, and throttled under load."""
        self._status.content = _status(frame, self._base, self._lists_tuning, self.paused)
        if (began_s := time.monotonic()) >= self._next_draw_s and self._server.is_watched():
            self._draw(frame)
            busy_s = time.monotonic() - began_s
            self._next_draw_s = began_s + min(busy_s / _BUSY_SHARE, _LONGEST_REST_S)

    def _draw(self, frame: Frame) -> None:
        self._scene.show(frame, self._history.trail_m(frame.time_s))
        version = frame.time_s, len(frame.probes), len(frame.readings)
        if version != self._rendered and self._renderer.offer(frame, self._history):
            self._rendered = version

    def close(self) -> None:
        self._renderer.close()
        self._server.stop()
