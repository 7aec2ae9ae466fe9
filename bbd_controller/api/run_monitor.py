"""Terminal interface of a run: shows progress and the gate's state, and arms on Enter."""

import os
import select
from typing import Any

from bbd_controller.api import terminal
from bbd_controller.core.log import OnProgress
from bbd_controller.core.namespaces import is_in_simulation, namespace_option
from bbd_controller.core.signals import GateState
from bbd_controller.ros.gate_client import GateClient

_STDIN = 0


class Keyboard:
    """Non-blocking line input from stdin."""

    def __init__(self, is_open: bool) -> None:
        self.is_open, self._unfinished = is_open, b""

    def lines(self) -> list[str]:
        if not self.is_open:
            return []
        try:
            in_background = os.isatty(_STDIN) and os.tcgetpgrp(_STDIN) != os.getpgrp()
            if in_background or not select.select([_STDIN], [], [], 0)[0]:
                return []  # A background process that reads the terminal is suspended.
            typed = os.read(_STDIN, 4096)
        except OSError:  # There is no input, as under nohup.
            typed = b""
        self.is_open = bool(typed)
        *lines, self._unfinished = (self._unfinished[-4096:] + typed).split(b"\n")
        return [os.fsdecode(line) for line in lines]


class RunMonitor:
    def __init__(
        self,
        client: GateClient,
        namespace: str,
        show: OnProgress,
        enter_arms: bool,
        arms_once: bool = False,
    ) -> None:
        self._client, self._namespace, self._show = client, namespace, show
        self.keyboard, self._arms_once = Keyboard(enter_arms), arms_once
        self._last_text = self._blockage = ""
        self._was_armed = False
        self._resume_future: Any = None
        client.watch(namespace)

    def __call__(self) -> None:
        self._client.spin_once()
        gate = self._client.gate
        # Read on every call, so that an Enter typed before the prompt cannot arm the robot.
        wants = bool(self.keyboard.lines()) or bool(
            self._arms_once and gate and not gate.operator_stops
        )
        if wants and gate and not gate.armed and not gate.problem:
            self._resume_future = self._client.call(self._namespace, "resume")
            self._arms_once &= self._resume_future is None
        if self._resume_future is not None and self._resume_future.done():
            if not self._resume_future.result().success:
                terminal.notify(f"The gate refused: {self._resume_future.result().message}.")
            self._resume_future = None
        if (text := self._status_text(gate)) != self._last_text and text:
            terminal.notify(text)
            self._last_text = text
        if gate and gate.blockage != self._blockage:
            if gate.blockage:
                terminal.notify(gate.blockage)
            self._blockage = gate.blockage
        if self._client.progress:
            self._show(*self._client.progress)
        elif gate and not gate.armed:
            self._show(0.0, f"Waiting: {gate.problem or gate.reason}")

    def _status_text(self, gate: GateState | None) -> str:
        if gate is None:
            return "The gate is silent." if self._was_armed else ""
        if gate.armed:
            self._was_armed, self._arms_once = True, False
            if gate.is_preparing:
                return "Armed. The robot is getting up."
            return "Armed." if self._last_text or not is_in_simulation(self._namespace) else ""
        if self._was_armed and gate.delivery != "confirmed":
            return gate.stop_text if gate.delivery == "unconfirmed" else ""
        stopped = gate.stop_text if self._was_armed else ""
        if gate.problem:
            return "" if self._last_text.startswith(stopped) else stopped
        resume = f"`bbd resume{namespace_option(self._namespace)}`"
        how = f"Press Enter, or run {resume}," if self.keyboard.is_open else f"Run {resume}"
        return f"{stopped or 'Ready.'} {how} to let the robot move."
