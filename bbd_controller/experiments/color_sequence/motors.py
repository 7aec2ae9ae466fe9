"""The output adapter of the colour sequence."""

import cmath
import math
from typing import Any

import numpy as np

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.joint_model import bounded
from bbd_controller.core.signals import Twist
from bbd_controller.experiments.color_sequence.config import Behaviour
from bbd_controller.sim.cans import HUES_DEG

HUES, COLUMNS = 36, 32
_EVENTS = {"intended": "intended", "learned": "shown", "arrived": "reached", "too_long": "too long"}
_NAMES_DEG = HUES_DEG | {"orange": 28, "pink": 325}
_HUE_DIRECTIONS = np.exp(1j * (np.arange(HUES) + 0.5) * math.tau / HUES)


def _nearest_name(hues: np.ndarray) -> str:
    hue_deg = math.degrees(cmath.phase(hues @ _HUE_DIRECTIONS))
    return min(_NAMES_DEG, key=lambda name: abs(math.remainder(_NAMES_DEG[name] - hue_deg, 360)))


class Motors:
    """Scales the brain's outputs to a velocity, and reports its progress as events."""

    channels = tuple(
        Channel(name, (HUES if name == "intended" else 1,), "1")
        for name in ("forward", "turn", "halted", "intended", "arrived", "learned", "too_long")
    )

    def __init__(self, behaviour: Behaviour) -> None:
        self.events: list[dict[str, Any]] = []
        self._behaviour = behaviour
        self._intended: np.ndarray | None = None  # The latest that was on.
        self._was_on: dict[str, bool] = {}
        self._so_far: dict[str, tuple[str, ...]] = {"shown": (), "reached": ()}

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        is_on = {name: max(outputs[name].tolist()) > 0.5 for name in _EVENTS}
        if is_on["intended"]:
            self._intended = outputs["intended"].copy()
        for name, kind in _EVENTS.items():
            if is_on[name] and not self._was_on.get(name):
                colour = "" if self._intended is None else _nearest_name(self._intended)
                if kind in self._so_far:
                    self._so_far[kind] += (colour,)
                # Each event lists all colours so far, since an observer may miss some.
                self.events.append({"kind": kind, "colour": colour, **self._so_far})
        self._was_on = is_on
        forward = bounded(outputs["forward"].item(), -1.0, 1.0)
        turn = bounded(outputs["turn"].item(), -1.0, 1.0)
        twist = Twist(forward * self._behaviour.cruise_mps, turn * self._behaviour.turn_radps)
        return twist, outputs["halted"].item() > 0.5
