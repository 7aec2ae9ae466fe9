"""The view of a run in progress."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import TRAIL_S, Frame, History, Stage
from bbd_controller.view.page import Page, on_user
from bbd_controller.view.shapes import place_of
from bbd_controller.view.tuning import TuningControl, listed

Send = Callable[[ViewerCommand], None]  # Called from viser's thread, and must return at once.
_SYNC_DELAY_S = 0.7  # After a user's change, before the controls show the brain's values again.


class LiveView:
    """Shows a run, and can stop it. It has no other control."""

    def __init__(
        self, stage: Stage, address: Address, stop: Callable[[], None], drag: Send | None = None
    ) -> None:
        self._history = History(stage.plots)
        self._page = Page(stage, address, self._history, drag)
        self._page.place_next("stop")
        on_user(self._page.gui.add_button("Stop", color=(200, 30, 30)).on_click, stop)

    @property
    def is_open(self) -> bool:
        return self._page.is_open

    def show(self, frame: Frame) -> None:
        self._history.add(frame.time_s, place_of(frame), frame.probes)
        self._history.forget_before(frame.time_s - TRAIL_S)
        self._page.show(frame)

    def close(self, last: Frame | None = None) -> None:
        self._page.close(last)


class SimulationView(LiveView):
    """For a simulation: also resumes, pauses, changes speed, drags and tunes."""

    def __init__(
        self, stage: Stage, address: Address, send: Send, speed: float, paused: bool
    ) -> None:
        super().__init__(stage, address, lambda: send(ViewerCommand("stop")), send)
        gui, self._send = self._page.gui, send
        self._resume, self._is_stopped = gui.add_button("Resume", disabled=not paused), False
        on_user(self._resume.on_click, self._on_resume)
        self._pause = pause = gui.add_checkbox("Pause", paused)
        on_user(pause.on_update, lambda: send(ViewerCommand("pause", value=pause.value)))
        self._page.add_speeds(speed, lambda chosen: send(ViewerCommand("speed", value=chosen)), 0.0)
        self._start_controls: list[Any] = []  # They cannot act once the brain has stepped.
        self._setters: dict[str, Callable[[Any], None]] = {}
        self._tuning: Mapping[str, Any] = {}
        self._unsynced: set[str] = set()
        self._tuned_s = 0.0
        if stage.tuning_controls:
            with gui.add_folder("Tune the brain"):
                for tuning in sorted(stage.tuning_controls, key=lambda each: each.control.is_list):
                    has_boxes = tuning.control.is_list and tuning.control.choices
                    add = self._add_boxes if has_boxes else self._add_control
                    self._setters[tuning.key] = add(gui, tuning)

    def _on_resume(self) -> None:
        """Undo both Stop and Pause."""
        if self._is_stopped:
            self._send(ViewerCommand("resume"))
        if self._pause.value:
            self._pause.value = False
            self._send(ViewerCommand("pause", value=False))

    def _tune(self, key: str, value: Any) -> None:
        self._tuned_s = time.monotonic()
        self._unsynced.add(key)
        self._send(ViewerCommand("tune", key, value))

    def _add_control(self, gui: Any, tuning: TuningControl) -> Callable[[Any], None]:
        label, value, kind = tuning.label, tuning.value, type(tuning.value)
        choices, _, acts = tuning.control
        options = {"hint": tuning.hint, "disabled": acts == "never"}
        is_typed = kind not in (bool, int, float) and not choices
        if choices:
            control = gui.add_dropdown(label, choices, initial_value=value, **options)
        elif is_typed:
            control, kind = gui.add_text(label, str(value), **options), str
        elif kind is bool:
            control = gui.add_checkbox(label, value, **options)
        elif kind is float and tuning.bounds:
            control = gui.add_slider(label, *map(float, tuning.bounds), 0.01, value, **options)
        else:
            low, high = map(kind, tuning.bounds) if tuning.bounds else (None, None)
            step = 1 if kind is int else 0.01
            control = gui.add_number(label, value, min=low, max=high, step=step, **options)
        self._start_controls += [control] * (acts == "at the start")
        # Text is sent by a button, since half-typed text would be rejected.
        listen = gui.add_button(f"Set: {label}").on_click if is_typed else control.on_update
        on_user(listen, lambda: self._tune(tuning.key, kind(control.value)))
        return lambda value: setattr(control, "value", kind(value))

    def _add_boxes(self, gui: Any, tuning: TuningControl) -> Callable[[Any], None]:
        with gui.add_folder(tuning.label):
            boxes = {name: gui.add_checkbox(name, False) for name in tuning.control.choices}

        def on_change() -> None:
            chosen = [name for name, box in boxes.items() if box.value]
            self._tune(tuning.key, ",".join(chosen))

        def set_boxes(value: str) -> None:
            for name, box in boxes.items():
                box.value = name in listed(value)

        for box in boxes.values():
            on_user(box.on_update, on_change)
        set_boxes(tuning.value)
        return set_boxes

    def show(self, frame: Frame) -> None:
        self._page.paused = self._pause.value
        self._is_stopped = frame.gate is not None and not frame.gate.armed
        self._resume.disabled = not (self._is_stopped or self._pause.value)
        for control in self._start_controls:
            control.disabled = frame.has_stepped
        before, self._tuning = self._tuning, frame.tuning
        self._unsynced.update(key for key, now in frame.tuning.items() if now != before.get(key))
        if time.monotonic() - self._tuned_s > _SYNC_DELAY_S:  # This also reverts a rejected value.
            for key in self._unsynced & self._setters.keys():
                self._unsynced.discard(key)
                self._setters[key](frame.tuning[key])
        super().show(frame)
