"""The predictive brain family: one network, or two levels of experts."""

import math
from typing import Any

import numpy as np

from bbd_controller.brains.family import Family
from bbd_controller.brains.predictive.hierarchy import Hierarchy
from bbd_controller.brains.predictive.predictor import Predictor
from bbd_controller.brains.predictive.tuning import (
    NONE,
    RANDOM,
    MixtureTuning,
    NetworkTuning,
    Tuning,
)
from bbd_controller.brains.snapshots import copies
from bbd_controller.core.brain import Control, Restorable, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError

_COMPILED_MODELS: set[type] = set()


def _is_mixture(file: BrainFile) -> bool:
    return "lower_bias" in file.arrays


class PredictiveBrain(Family, Restorable):
    tuning_type = Tuning

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        self._model = model = Hierarchy(file) if _is_mixture(file) else Predictor(file)
        if not math.isclose(trained_s := model.metadata.dt_s, dt_s, rel_tol=1e-6):
            raise UserError(f"the brain was trained at rate_hz={1 / trained_s:g}, not {1 / dt_s:g}")
        self.plots = model.plots
        # Every kernel is compiled now, and not in the first tick that needs it.
        for iterations in () if type(model) in _COMPILED_MODELS else (0, 1):
            model.tune(self._tuning.model_copy(update={"iterations": iterations}))
            model.reset(0)
            model.step(model.resting_input)
        _COMPILED_MODELS.add(type(model))
        model.tune(self._tuning)
        model.reset(0)

    @classmethod
    def tuning_for(cls, file: BrainFile) -> type[Tuning]:
        return MixtureTuning if _is_mixture(file) else NetworkTuning

    def reset(self, seed: int) -> None:
        self._model.reset(seed)

    def step(self, inputs: Signals) -> Signals:
        values = np.concatenate([inputs[each.name] for each in self.inputs], None, dtype="f4")
        return {
            channel.name: output.reshape(channel.shape).copy()
            for channel, output in zip(self.outputs, self._model.step(values), strict=True)
        }

    def _apply_tuning(self, tuning: Any) -> None:
        self._model.tune(tuning)

    def control(self, key: str) -> Control:
        if isinstance(self._model, Hierarchy) and key in ("feedback", "rate"):
            return Control(acts="never")
        return Control((NONE, RANDOM, *self._model.intentions) if key == "intention" else ())

    def snapshot(self) -> Signals:
        return copies(self._model.state_arrays)

    def restore(self, snapshot: Signals) -> None:
        self._model.restore(snapshot)

    def probes(self) -> Signals:
        return self._model.probes()
