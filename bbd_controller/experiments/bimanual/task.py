"""The bimanual task: a robot stands and swings two joints."""

import math
from array import array
from typing import Any

import numpy as np

from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import Cycles, cycles_of
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import Conditions


def stays_in_phase_after_switch(run: Cycles) -> bool:
    return run.switch is not None and bool(run.is_in_phase[run.is_in_phase.argmax() :].all())


class BimanualTask(Task):
    needs, moves_joints = frozenset({"arms"}), True

    def __init__(self, config: BimanualConfig, seed: int) -> None:
        conditions = Conditions(servo_lag_s=config.servo_lag_s)
        super().__init__(config, make_body(config, conditions, seed))
        self._names, self.positions = config.swung, array("d")

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        self.positions.extend(map(readings[JOINTS_TOPIC].get, self._names))
        return readings

    def cycles(self) -> Cycles:
        positions = np.reshape(self.positions, (-1, 2))
        time_s = np.arange(len(positions)) * self.config.dt_s
        return cycles_of(self.config.gains, time_s, *positions.T)

    def progress(self) -> float:
        return 0.0  # Only a whole trial is scored.

    def score(self) -> Score:
        """A trial succeeds if the arms switch to in-phase, and stay there."""
        run = self.cycles()
        switch_hz = math.nan if run.switch is None else run.tempo_hz[run.switch]
        switched = stays_in_phase_after_switch(run)
        return Score(switched, switched, {"switch_hz": switch_hz})
