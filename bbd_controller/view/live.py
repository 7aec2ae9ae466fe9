"""The view of a run in progress."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import TRAIL_S, Frame, History, Stage, TuningControl
from bbd_controller.view.page import STATUS_ORDER, Page, add_speeds, on_user
from bbd_controller.view.shapes import place_of

Send = Callable[[ViewerCommand], None]  # Called from viser's thread, and must return at once.
_SYNC_DELAY_S = 0.7  # After a user's change, before the controls show the brain's values again.
_LARGE_STOP = (
    "<style>div:has(> #stop-follows) + div button {height: 72px !important; font-size: 28px}"
    '</style><i id="stop-follows"></i>'
)


class LiveView:
    """Shows a run, and can stop it. It has no other control."""

    def __init__(
        self, stage: Stage, address: Address, stop: Callable[[], None], drag: Send | None = None
    ) -> None:
        self._history = History(stage.plots)
        self._page = Page(stage, address, self._history, drag)
        self._page.gui.add_html(_LARGE_STOP, order=STATUS_ORDER - 2)
        button = self._page.gui.add_button("Stop", color=(200, 30, 30), order=STATUS_ORDER - 1)
        on_user(button.on_click, stop)

    def show(self, frame: Frame) -> None:
        self._history.add(frame.time_s, place_of(frame), frame.probes)
        self._history.forget_before(frame.time_s - TRAIL_S)
        self._page.show(frame)

    def close(self) -> None:
        self._page.close()


class SimulationView(LiveView):
    """For a simulation: also resumes, pauses, changes speed, drags and tunes."""

    def __init__(
        self, stage: Stage, address: Address, send: Send, speed: float, paused: bool
    ) -> None:
        super().__init__(stage, address, lambda: send(ViewerCommand("stop")), send)
        gui, self._send = self._page.gui, send
        self._resume = gui.add_button("Resume", disabled=True)
        on_user(self._resume.on_click, lambda: send(ViewerCommand("resume")))
        self._pause = pause = gui.add_checkbox("Pause", paused)
        on_user(pause.on_update, lambda: send(ViewerCommand("pause", value=pause.value)))
        add_speeds(gui, speed, lambda chosen: send(ViewerCommand("speed", value=chosen)), 0.0)
        self._setters: dict[str, Callable[[Any], None]] = {}
        self._tuning: Mapping[str, Any] = {}
        self._unsynced: set[str] = set()
        self._tuned_s = 0.0
        if stage.tuning_controls:
            with gui.add_folder("Tuning"):
                for tuning in sorted(stage.tuning_controls, key=lambda each: bool(each.choices)):
                    add = self._add_choices if tuning.choices else self._add_control
                    self._setters[tuning.key] = add(gui, tuning)

    def _tune(self, key: str, value: Any) -> None:
        self._tuned_s = time.monotonic()
        self._unsynced.add(key)
        self._send(ViewerCommand("tune", key, value))

    def _add_control(self, gui: Any, tuning: TuningControl) -> Callable[[Any], None]:
        label, kind = tuning.key.replace("_", " "), type(tuning.value)
        if kind is bool:
            control = gui.add_checkbox(label, tuning.value, hint=tuning.hint)
        elif kind in (int, float):
            low, high = map(kind, tuning.bounds) if tuning.bounds else (None, None)
            step = 1 if kind is int else 0.01
            if kind is float and tuning.bounds:
                control = gui.add_slider(label, low, high, step, tuning.value, hint=tuning.hint)
            else:
                limits = {"min": low, "max": high, "step": step}
                control = gui.add_number(label, tuning.value, hint=tuning.hint, **limits)
        else:
            control, kind = gui.add_text(label, str(tuning.value), hint=tuning.hint), str
        # Text is sent by a button, since half-typed text would be rejected.
        listen = gui.add_button(f"Set {label}").on_click if kind is str else control.on_update
        on_user(listen, lambda: self._tune(tuning.key, kind(control.value)))
        return lambda value: setattr(control, "value", kind(value))

    def _add_choices(self, gui: Any, tuning: TuningControl) -> Callable[[Any], None]:
        with gui.add_folder(tuning.key.capitalize()):
            boxes = {name: gui.add_checkbox(name, False) for name in tuning.choices}

        def on_change() -> None:
            chosen = [name for name, box in boxes.items() if box.value]
            self._tune(tuning.key, ",".join(chosen))

        def set_boxes(value: str) -> None:
            for name, box in boxes.items():
                box.value = name in str(value).replace(",", " ").split()

        for box in boxes.values():
            on_user(box.on_update, on_change)
        set_boxes(tuning.value)
        return set_boxes

    def show(self, frame: Frame) -> None:
        self._page.paused = self._pause.value
        self._resume.disabled = frame.gate is None or frame.gate.armed
        before, self._tuning = self._tuning, frame.tuning
        self._unsynced.update(key for key, now in frame.tuning.items() if now != before.get(key))
        if time.monotonic() - self._tuned_s > _SYNC_DELAY_S:  # This also reverts a rejected value.
            for key in self._unsynced & self._setters.keys():
                self._unsynced.discard(key)
                self._setters[key](frame.tuning[key])
        super().show(frame)
