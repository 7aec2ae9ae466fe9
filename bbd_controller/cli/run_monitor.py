"""Terminal interface of a run: shows progress and the gate's state, and arms on Enter."""

from collections.abc import Callable
from typing import Any

from bbd_controller.cli import terminal
from bbd_controller.cli.keyboard import Keyboard
from bbd_controller.core.namespaces import is_in_simulation, namespace_option
from bbd_controller.core.signals import GateState
from bbd_controller.ros.gate_client import GateClient

_TURN_S = 0.02


class RunMonitor:
    def __init__(
        self,
        remote: GateClient,
        namespace: str,
        show: Callable[[float, str], None],
        enter_arms: bool,
        arms_once: bool = False,
    ) -> None:
        self._remote, self._namespace, self._show = remote, namespace, show
        self.keyboard, self._arms_once = Keyboard(enter_arms), arms_once
        self._told = self._blockage = ""
        self._was_armed = False
        self._answer: Any = None
        remote.watch(namespace)

    def __call__(self) -> None:
        self._remote.spin(_TURN_S)
        gate = self._remote.gate
        # Read on every call, so that an Enter typed before the prompt cannot arm the robot.
        wants = bool(self.keyboard.lines()) or bool(
            self._arms_once and gate and not gate.operator_stops
        )
        if wants and gate and not gate.armed and not gate.problem:
            self._answer = self._remote.call(self._namespace, "resume")
            self._arms_once &= self._answer is None
        if self._answer is not None and self._answer.done():
            if not self._answer.result().success:
                terminal.remark(f"The gate refused: {self._answer.result().message}.")
            self._answer = None
        if (news := self._news(gate)) != self._told and news:
            terminal.remark(news)
            self._told = news
        if gate and gate.blockage != self._blockage:
            if gate.blockage:
                terminal.remark(gate.blockage)
            self._blockage = gate.blockage
        if self._remote.progress:
            self._show(*self._remote.progress)
        elif gate and not gate.armed:
            self._show(0.0, f"Waiting: {gate.problem or gate.reason}")

    def _news(self, gate: GateState | None) -> str:
        if gate is None:
            return "The gate is silent." if self._was_armed else ""
        if gate.armed:
            self._was_armed, self._arms_once = True, False
            if gate.is_preparing:
                return "Armed. The robot is getting up."
            return "Armed." if self._told or not is_in_simulation(self._namespace) else ""
        if self._was_armed and gate.delivery != "confirmed":
            return gate.stop_text if gate.delivery == "unconfirmed" else ""
        stopped = gate.stop_text if self._was_armed else ""
        if gate.problem:
            return "" if self._told.startswith(stopped) else stopped
        resume = f"`bbd resume{namespace_option(self._namespace)}`"
        how = f"Press Enter, or run {resume}," if self.keyboard.is_open else f"Run {resume}"
        return f"{stopped or 'Ready.'} {how} to let the robot move."
