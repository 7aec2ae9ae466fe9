"""Runs one network tick by tick: on its inputs with error regression, or in closed loop."""

import math

import numpy as np

from bbd_controller.brains.predictive import window
from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, VARIANCE
from bbd_controller.brains.predictive.network import call, new_buffer
from bbd_controller.brains.predictive.objective import SETTLING
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.brains.predictive.tuning import (
    MAX_WINDOW,
    NetworkTuning,
    chosen_intention,
    random_intention,
)
from bbd_controller.brains.snapshots import check_snapshot, restore_arrays
from bbd_controller.core.brain import Plot, Signals
from bbd_controller.core.brain_file import BrainFile

_NEAR = 0.1  # It waits until the joints are this near the opening posture,
_TIMEOUT_S = 8.0  # but no longer than the gate's slow approach can take.
# An arm's approach may take any time, and end short of the posture. So there it waits until the
# joints have come no nearer, by this much in all, for this long.
_NEARER_RAD, _ARRIVED_S = 0.005, 1.0
_FARTHER_RAD = 0.1  # It has been moved away, during a stop.
_AGE, _FILLED, _WAITED, _INTENTION, _DRAWN = range(5)


class Predictor:
    def __init__(self, file: BrainFile) -> None:
        self.model = model = TrainedNetwork(file)
        self.metadata, self.scale, self._network = model.metadata, model.scale, model.network
        self.intentions = model.metadata.intentions
        units, signals = self._network.units, self._network.signals
        self._driven = slice(signals - model.driven, signals)
        self._buffer = new_buffer(MAX_WINDOW + 1)
        self._counts = np.zeros(5, np.int64)
        self._numbers = self._counts.data  # Its items are Python's integers, which are faster.
        self._ends = np.zeros((2, units), np.float32)
        self._onset, self._now = self._ends  # Before the window, and after.
        self._seen = np.zeros((MAX_WINDOW, signals), np.float32)
        self._latest, self._scale = np.zeros((4, signals), np.float32), np.array(self.scale)
        self._mean, self._variance, self._error, self._target = self._latest
        self.state_arrays: dict[str, np.ndarray] = {
            "counts": self._counts,
            "onset": self._onset,
            "state": self._now,
            "window": self._seen,
            "mean": self._mean,
            "variance": self._variance,
            "surprise": self._error,
            "target": self._target,
            "generator": self._network.generator.view(np.uint32),
        }
        self._approach = np.zeros(2, np.float32)  # The least distance, and the ticks since.
        self.state_arrays |= {} if model.per_rad is None else {"approach": self._approach}
        self.resting_input = self.scale.denormalise(model.opening[-1])
        self._top = model.design.regressed
        self.plots: tuple[Plot, ...] = (
            Plot("prediction", "prediction", "signal {}"),
            Plot("error", "RMS prediction error"),
            *[Plot("deviation", "predicted deviation")] * (model.design.variance_floor > 0),
            *[Plot("bias", "lower bias", "unit {}")] * (model.design.coupling == "top_down"),
            Plot("intention", "top level", "unit {}"),
        )
        self.tune(NetworkTuning())

    def tune(self, tuning: NetworkTuning) -> None:
        self._chosen, self._tuning = chosen_intention(tuning, self.metadata.intentions), tuning
        self._bounds = self.model.bounds(tuning.rate, self._top | (tuning.regressed == "all"))
        self._feedback = np.zeros(self._network.signals, np.float32)
        self._feedback[self._driven] = tuning.feedback

    def reset(self, seed: int) -> None:
        for array in self.state_arrays.values():
            array[...] = 0
        self._network.seed(seed)
        self._counts[_DRAWN] = random_intention(seed, len(self.metadata.intentions))

    def restore(self, snapshot: Signals) -> None:
        check_snapshot(self.state_arrays, snapshot)
        counts, intentions = snapshot["counts"], len(self.metadata.intentions)
        ends = 2**62, MAX_WINDOW, 2**62, intentions, intentions  # Three of them are indices.
        if not ((counts >= (0, 0, 0, -1, 0)) & (counts < ends)).all():
            raise ValueError("counts is out of range")
        restore_arrays(self.state_arrays, snapshot)

    def step(self, values: np.ndarray) -> list[np.ndarray]:
        counts, model = self._numbers, self.model
        intention = counts[_DRAWN] if self._chosen is None else self._chosen
        opening = model.opening[intention]
        # An arm that is not led performs a movement from its start, and then keeps still.
        if model.per_rad is not None and not (self._tuning.iterations or self._tuning.imagine):
            if counts[_AGE] and intention != counts[_INTENTION]:
                counts[_AGE] = counts[_FILLED] = counts[_WAITED] = 0
            elif 0 < model.end_ticks[intention] <= counts[_AGE]:
                return [self._target[self._driven]]
        if counts[_AGE] == 0:
            self._onset[:] = self._now[:] = model.initial[intention]
            self._mean[:] = opening
            if not self._tuning.imagine:
                self._target[:] = self.scale.denormalise(opening)
            elif counts[_WAITED] == 0:
                self._target[:] = values
            counts[_WAITED] += 1
            if self._is_approaching(np.abs(values - self._target)[self._driven]):
                return [self._target[self._driven]]
        elif intention != counts[_INTENTION]:
            intended = model.design.intended
            self._now[intended] = model.initial[intention, intended]
            self._onset[:], counts[_FILLED] = self._now, 0
        counts[_INTENTION] = intention
        if self._tuning.imagine:
            self._imagine(opening)
        else:
            self._perceive(values)
        counts[_AGE] += 1
        if counts[_AGE] < SETTLING:
            self._mean[:] = opening
            if not self._tuning.imagine:
                self._target[:] = self.scale.denormalise(opening)
        return [self._target[self._driven]]

    def _is_approaching(self, gaps: np.ndarray) -> bool:
        waited, dt_s = self._counts[_WAITED], self.metadata.dt_s
        if self.model.per_rad is None:
            return bool(gaps.max() > _NEAR and waited * dt_s < _TIMEOUT_S)
        if self._tuning.iterations and not self._tuning.feedback:
            return False  # It follows what it senses, wherever that is.
        distance_rad = math.fsum((gaps / self.model.per_rad).tolist())
        least_rad, ticks = self._approach.tolist()
        has_moved = waited == 1 or not -_NEARER_RAD <= distance_rad - least_rad <= _FARTHER_RAD
        self._approach[:] = (distance_rad, 0) if has_moved else (least_rad, ticks + 1)
        return bool(self._approach[1] < round(_ARRIVED_S / dt_s))

    def _imagine(self, opening: np.ndarray) -> None:
        buffer, is_settled = self._buffer[:2], self._counts[_AGE] >= SETTLING
        buffer[...] = 0
        buffer[0, SEEN, : len(opening)], buffer[0, FEEDBACK] = opening, is_settled
        sampling = is_settled and self.model.design.variance_floor > 0
        self._onset[:] = self._now[:] = self._network.run(self._now, buffer, sampling)[1]
        self._counts[_FILLED], self._error[:] = 0, 0
        self._mean[:], self._variance[:] = (buffer[1, n, : len(opening)] for n in (MEAN, VARIANCE))

    def _perceive(self, values: np.ndarray) -> None:
        """Fit the window, which now ends with `values`. A last row predicts the next tick."""
        counts, network, own = self._numbers, self._network, (self._scale, self._latest, self._seen)
        filled = counts[_FILLED] + 1
        buffer, settled = self._buffer[: filled + 1], SETTLING + filled - 1 - counts[_AGE]
        call(window.load, values, *own, settled, self._feedback, buffer)
        if iterations := self._tuning.iterations:
            network.regress(self._onset, buffer, self._bounds, iterations)
        else:
            network.run(self._onset, buffer)
        dropped = max(0, filled + 1 - self._tuning.window)
        call(window.slide, buffer, network.tape.state, *own, dropped, self._ends)
        counts[_FILLED] = filled - dropped

    def probes(self) -> Signals:
        activity = np.tanh(self._now)
        probes = {
            "activity": activity,
            "intention": activity[self._top],
            "prediction": self.scale.denormalise(self._mean),
            "error": np.sqrt(np.mean(self._error**2, keepdims=True)),
        }
        if self.model.design.variance_floor:
            probes["deviation"] = np.sqrt(np.mean(self._variance, keepdims=True))
        if self.model.design.coupling == "top_down":
            probes["bias"] = activity[self.model.design.groups == "middle"]
        if self.model.design.biases:
            probes["recognised"] = np.array([self.model.nearest(self._now)], np.float32)
        return probes
