"""Plays a recorded run in the browser, with a time slider."""

import math
import time

from bbd_controller.view.address import Address
from bbd_controller.view.page import Page, on_user
from bbd_controller.view.recorded import Recorded

_STEP_S = 0.01


class Player:
    def __init__(self, recorded: Recorded, address: Address, start_s: float) -> None:
        self._recorded, self._end_s = recorded, max(recorded.times_s[-1], _STEP_S)
        self._page = Page(recorded.stage, address, recorded.history)
        self.close, gui = self._page.close, self._page.gui
        self._time_s, self._shown_s, self._speed = start_s, time.monotonic(), 1.0
        end_s = math.ceil(round(self._end_s / _STEP_S, 4)) * _STEP_S
        self._page.place_next("timeline")
        self._slider = gui.add_slider("Time (s)", 0.0, round(end_s, 2), _STEP_S, start_s)
        self._play = gui.add_checkbox("Play", False)
        self._page.add_speeds(self._speed, lambda speed: setattr(self, "_speed", speed), 100.0)
        on_user(self._slider.on_update, self._seek)
        on_user(self._play.on_update, self._rewind_if_over)

    def _seek(self) -> None:
        self._time_s, self._play.value = self._slider.value, False

    def _rewind_if_over(self) -> None:
        if self._play.value and self._time_s >= self._end_s:
            self._time_s = 0.0

    def show(self) -> None:
        before_s, self._shown_s = self._shown_s, time.monotonic()
        if self._play.value:
            self._time_s = min(self._time_s + self._speed * (self._shown_s - before_s), self._end_s)
            self._slider.value = round(self._time_s, 2)
            if self._time_s >= self._end_s:
                self._play.value = False
        self._page.paused = not self._play.value
        self._page.show(self._recorded.at(self._time_s))
