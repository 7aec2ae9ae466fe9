"""The view of a run in progress."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import TRAIL_S, Frame, History, Stage, TuningControl
from bbd_controller.view.page import STATUS_ORDER, Page, add_speeds, on_user
from bbd_controller.view.shapes import place_of

Ask = Callable[[ViewerCommand], None]  # Is called from viser's thread, and must return at once.
_HANDS_OFF_S = 0.7  # After a change, before a control is set to what the brain has.
_LARGE_STOP = (
    "<style>div:has(> #stop-follows) + div button {height: 72px !important; font-size: 28px}"
    '</style><i id="stop-follows"></i>'
)


class Watching:
    """Shows a run, and can stop it. It has no other control."""

    def __init__(
        self, stage: Stage, address: Address, stop: Callable[[], None], drag: Ask | None = None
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


class Steering(Watching):
    """For a simulation: also resumes, pauses, changes speed, drags and tunes."""

    def __init__(
        self, stage: Stage, address: Address, ask: Ask, speed: float, paused: bool
    ) -> None:
        super().__init__(stage, address, lambda: ask(ViewerCommand("stop")), ask)
        gui, self._ask = self._page.gui, ask
        self._resume = gui.add_button("Resume", disabled=True)
        on_user(self._resume.on_click, lambda: ask(ViewerCommand("resume")))
        self._pause = pause = gui.add_checkbox("Pause", paused)
        on_user(pause.on_update, lambda: ask(ViewerCommand("pause", value=pause.value)))
        add_speeds(gui, speed, lambda chosen: ask(ViewerCommand("speed", value=chosen)), 0.0)
        self._setters: dict[str, Callable[[Any], None]] = {}
        self._tuning: Mapping[str, Any] = {}
        self._unsure: set[str] = set()
        self._tuned_s = 0.0
        if stage.knobs:
            with gui.add_folder("Tuning"):
                for knob in sorted(stage.knobs, key=lambda knob: bool(knob.choices)):
                    add = self._add_choices if knob.choices else self._add_knob
                    self._setters[knob.key] = add(gui, knob)

    def _tune(self, key: str, value: Any) -> None:
        self._tuned_s = time.monotonic()
        self._unsure.add(key)
        self._ask(ViewerCommand("tune", key, value))

    def _add_knob(self, gui: Any, knob: TuningControl) -> Callable[[Any], None]:
        label, kind = knob.key.replace("_", " "), type(knob.value)
        if kind is bool:
            control = gui.add_checkbox(label, knob.value, hint=knob.hint)
        elif kind in (int, float):
            low, high = map(kind, knob.bounds) if knob.bounds else (None, None)
            step = 1 if kind is int else 0.01
            if kind is float and knob.bounds:
                control = gui.add_slider(label, low, high, step, knob.value, hint=knob.hint)
            else:
                limits = {"min": low, "max": high, "step": step}
                control = gui.add_number(label, knob.value, hint=knob.hint, **limits)
        else:
            control, kind = gui.add_text(label, str(knob.value), hint=knob.hint), str
        # Half-typed text would only be refused.
        listen = gui.add_button(f"Set {label}").on_click if kind is str else control.on_update
        on_user(listen, lambda: self._tune(knob.key, kind(control.value)))
        return lambda value: setattr(control, "value", kind(value))

    def _add_choices(self, gui: Any, knob: TuningControl) -> Callable[[Any], None]:
        with gui.add_folder(knob.key.capitalize()):
            boxes = {name: gui.add_checkbox(name, False) for name in knob.choices}

        def ask() -> None:
            chosen = [name for name, box in boxes.items() if box.value]
            self._tune(knob.key, ",".join(chosen))

        def tick_off(value: str) -> None:
            for name, box in boxes.items():
                box.value = name in str(value).replace(",", " ").split()

        for box in boxes.values():
            on_user(box.on_update, ask)
        tick_off(knob.value)
        return tick_off

    def show(self, frame: Frame) -> None:
        self._page.paused = self._pause.value
        self._resume.disabled = frame.gate is None or frame.gate.armed
        before, self._tuning = self._tuning, frame.tuning
        self._unsure.update(key for key, value in frame.tuning.items() if value != before.get(key))
        if time.monotonic() - self._tuned_s > _HANDS_OFF_S:  # A refused value does not stay.
            for key in self._unsure & self._setters.keys():
                self._unsure.discard(key)
                self._setters[key](frame.tuning[key])
        super().show(frame)
