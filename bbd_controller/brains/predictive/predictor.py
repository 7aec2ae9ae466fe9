"""One network, tick by tick: it perceives or imagines, and rewrites its recent past."""

import numpy as np

from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, VARIANCE, WEIGHT
from bbd_controller.brains.predictive.network import new_script
from bbd_controller.brains.predictive.objective import SETTLING
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.brains.predictive.tuning import MAX_WINDOW, PLAIN, Tuning, chosen, drawn
from bbd_controller.brains.snapshots import check_snapshot, restore_arrays
from bbd_controller.core.brain import Plot, Signals
from bbd_controller.core.brain_file import BrainFile

_NEAR = 0.1  # Of the opening posture, in the joints' units. It waits to be brought there,
_PATIENCE_S = 8.0  # but no longer than the gate's slow approach can take.
_AGE, _FILLED, _WAITED, _INTENTION, _DRAWN = range(5)


class Predictor:
    def __init__(self, file: BrainFile) -> None:
        self.taught = taught = TrainedNetwork(file)
        self.card, self.scale, self._network = taught.card, taught.scale, taught.network
        units, signals = self._network.units, self._network.signals
        self._driven = slice(signals - taught.driven, signals)
        self._script = new_script(MAX_WINDOW + 1)
        self._counts = np.zeros(5, np.int64)
        self._onset, self._now = np.zeros((2, units), np.float32)  # Before the window, and after.
        self._seen = np.zeros((MAX_WINDOW, signals), np.float32)
        self._mean, self._variance, self._surprise, self._target = np.zeros((4, signals), "f4")
        self.changing: dict[str, np.ndarray] = {
            "counts": self._counts,
            "onset": self._onset,
            "state": self._now,
            "window": self._seen,
            "mean": self._mean,
            "variance": self._variance,
            "surprise": self._surprise,
            "target": self._target,
            "generator": self._network.generator.view(np.uint32),
        }
        self.resting = self.scale.outward(taught.opening[-1])
        self._top = taught.design.regressed
        self.plots: tuple[Plot, ...] = (
            Plot("prediction", "prediction", "signal {}"),
            Plot("error", "RMS prediction error"),
            *[Plot("deviation", "predicted deviation")] * (taught.design.variance_floor > 0),
            Plot("intention", "top level", "unit {}"),
        )
        self.tune(PLAIN)

    def tune(self, tuning: Tuning) -> None:
        self._chosen, self._tuning = chosen(tuning, self.card.intentions), tuning
        self._freedom = self.taught.freedom(tuning.rate, self._top)
        self._feedback = np.zeros(self._network.signals, np.float32)
        self._feedback[self._driven] = tuning.feedback

    def reset(self, seed: int) -> None:
        for array in self.changing.values():
            array[...] = 0
        self._network.seed(seed)
        self._counts[_DRAWN] = drawn(seed, len(self.card.intentions))

    def restore(self, snapshot: Signals) -> None:
        check_snapshot(self.changing, snapshot)
        counts, intentions = snapshot["counts"], len(self.card.intentions)
        ends = 2**62, MAX_WINDOW, 2**62, intentions, intentions  # Three of them are indices.
        if not ((counts >= (0, 0, 0, -1, 0)) & (counts < ends)).all():
            raise ValueError("counts is out of range")
        restore_arrays(self.changing, snapshot)

    def step(self, values: np.ndarray) -> list[np.ndarray]:
        counts, taught = self._counts, self.taught
        intention = counts[_DRAWN] if self._chosen is None else self._chosen
        opening = taught.opening[intention]
        if counts[_AGE] == 0:
            self._onset[:] = self._now[:] = taught.initial[intention]
            self._mean[:] = opening
            if not self._tuning.imagine:
                self._target[:] = self.scale.outward(opening)
            elif counts[_WAITED] == 0:
                self._target[:] = values
            counts[_WAITED] += 1
            is_far = np.abs(values - self._target)[self._driven].max() > _NEAR
            if is_far and counts[_WAITED] * self.card.dt_s < _PATIENCE_S:
                return [self._target[self._driven]]
        elif intention != counts[_INTENTION]:
            intended = taught.design.intended
            self._now[intended] = taught.initial[intention, intended]
            self._onset[:], counts[_FILLED] = self._now, 0
        counts[_INTENTION] = intention
        if self._tuning.imagine:
            self._imagine(opening)
        else:
            self._perceive(self.scale.inward(values))
        counts[_AGE] += 1
        if counts[_AGE] < SETTLING:
            self._mean[:] = opening
        if not self._tuning.imagine:
            self._target[:] = self.scale.outward(self._mean)
        return [self._target[self._driven]]

    def _imagine(self, opening: np.ndarray) -> None:
        script, is_settled = self._script[:2], self._counts[_AGE] >= SETTLING
        script[...] = 0
        script[0, SEEN, : len(opening)], script[0, FEEDBACK] = opening, is_settled
        sampling = is_settled and self.taught.design.variance_floor > 0
        self._onset[:] = self._now[:] = self._network.run(self._now, script, sampling)[1]
        self._counts[_FILLED], self._surprise[:] = 0, 0
        self._expect(script[1])

    def _perceive(self, seen: np.ndarray) -> None:
        """Explain the window, which now ends with `seen`. A last row predicts the next tick."""
        filled, signals = int(self._counts[_FILLED]) + 1, len(seen)
        self._seen[filled - 1], self._surprise[:] = seen, seen - self._mean
        script = self._script[: filled + 1]
        script[...] = 0
        script[:filled, SEEN, :signals] = self._seen[:filled]
        settled = slice(max(0, SETTLING + filled - 1 - int(self._counts[_AGE])), filled)
        # What it only imagines feeling is no evidence.
        script[settled, FEEDBACK, :signals] = self._feedback
        script[settled, WEIGHT, :signals] = 1 - self._feedback
        if self._tuning.iterations:
            iterations = self._tuning.iterations
            states = self._network.regress(self._onset, script, self._freedom, iterations)
        else:
            states = self._network.run(self._onset, script)
        dropped = max(0, filled + 1 - self._tuning.window)
        self._onset[:], self._now[:] = states[dropped], states[filled]
        self._seen[: filled - dropped] = self._seen[dropped:filled]
        self._counts[_FILLED] = filled - dropped
        self._expect(script[filled])

    def _expect(self, row: np.ndarray) -> None:
        self._mean[:], self._variance[:] = row[[MEAN, VARIANCE], : len(self._mean)]

    def probes(self) -> Signals:
        activity = np.tanh(self._now)
        probes = {
            "activity": activity,
            "intention": activity[self._top],
            "prediction": self.scale.outward(self._mean),
            "error": np.sqrt(np.mean(self._surprise**2, keepdims=True)),
        }
        if self.taught.design.variance_floor:
            probes["deviation"] = np.sqrt(np.mean(self._variance, keepdims=True))
        if self.taught.design.biases:
            probes["recognised"] = np.array([self.taught.nearest(self._now)], np.float32)
        return probes
