"""Two levels of experts: the lower predicts the inputs, and the upper the lower's gates.

The upper level's prediction is also the prior of those gates, by `tuning.top_down`.
"""

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.equations import MEAN, SEEN
from bbd_controller.brains.predictive.mixture import Level, Mixture
from bbd_controller.brains.predictive.network import new_buffer
from bbd_controller.brains.predictive.tuning import (
    MAX_WINDOW,
    MixtureTuning,
    chosen_intention,
    random_intention,
)
from bbd_controller.brains.snapshots import restore_arrays
from bbd_controller.core.brain import Channel, Plot, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES

LEVELS = "lower", "upper"
_GATE_DELAY_TICKS = 10  # The upper level reads gates this old, which later steps have refined.
_REACH = np.float32(storage.SIGNAL_RANGE)


class Levels(Settings):
    lower: Level
    upper: Level
    stride: Count = setting("Ticks for each step of the upper level.", 1, 32)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return tuple(Channel(f"{n}_gates", (getattr(self, n).experts,), "1") for n in LEVELS)


class HierarchyMetadata(storage.Metadata):
    network: Levels


def pool_gates(gates: np.ndarray, stride: int) -> np.ndarray:
    """Return the upper level's input: the mean gates of each stride, on a network's scale."""
    whole = gates[: len(gates) // stride * stride]
    total = sum((whole[step::stride] for step in range(1, stride)), whole[::stride])
    return np.asarray(total * np.float32(2 * storage.SIGNAL_RANGE / stride) - _REACH)


def mixture_arrays(name: str, mixture: Mixture) -> dict[str, np.ndarray]:
    parts = [expert.parts for expert in mixture.experts]
    return {f"{name}_{part}": np.stack([own[part] for own in parts]) for part in parts[0]}


class _OnlineLevel:
    def __init__(self, file: BrainFile, name: str, level: Level, signals: int) -> None:
        self.mixture = Mixture(level, signals)
        arrays = {
            key.removeprefix(f"{name}_"): storage.read_array(file, key, empty.shape)
            for key, empty in mixture_arrays(name, self.mixture).items()
        }
        for index, expert in enumerate(self.mixture.experts):
            expert.set_parts({part: array[index] for part, array in arrays.items()})
        self._buffers = new_buffer(level.experts, 2)
        self._states = aligned(level.experts, level.units)
        self._means = aligned(level.experts, signals)
        self._likelihood = aligned(MAX_WINDOW, LANES)
        self.gates = aligned(MAX_WINDOW, level.experts)  # The newest is last.
        self.state_arrays = {
            f"{name}_states": self._states,
            f"{name}_means": self._means,
            f"{name}_likelihood": self._likelihood,
            f"{name}_gates": self.gates,
        }

    def reset(self) -> None:
        self._states[:] = self._means[:] = 0
        self._likelihood[:], self.gates[:] = 1, 1 / len(self._states)

    def prediction(self) -> np.ndarray:
        return self._blend(self._means)

    def _blend(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(sum(self.gates[-1, :, None] * means))  # In a fixed order.

    def advance(self, seen: np.ndarray) -> None:
        self._buffers[:, 0, SEEN, : len(seen)] = seen
        experts = self.mixture.experts
        for expert, state, buffer in zip(experts, self._states, self._buffers, strict=True):
            state[:] = expert.run(state, buffer)[1]
        self._means[:] = self._buffers[:, 1, MEAN, : len(seen)]

    def forecast(self, rows: np.ndarray) -> np.ndarray:
        """Return the prediction that would follow these inputs. Its state does not change."""
        buffers, signals = new_buffer(len(self._states), len(rows) + 1), rows.shape[1]
        buffers[:, :-1, SEEN, :signals] = rows
        for expert, state, buffer in zip(self.mixture.experts, self._states, buffers, strict=True):
            expert.run(state, buffer)
        return self._blend(buffers[:, -1, MEAN, :signals])

    def _doubt(self, signals: int) -> np.float32:
        """Return nearly 0 if some expert predicted the last input, and nearly 1 if none did.

        A prior that counted for clear inputs too would confirm itself after a change of room.
        """
        errors = self._buffers[:, 0, MEAN, :signals] - self._buffers[:, 0, SEEN, :signals]
        least = np.min(sum((errors * errors).T))
        ratio = least / (least + np.float32(signals * self.mixture.level.variance))
        return np.float32(ratio * ratio)

    def perceive(
        self,
        seen: np.ndarray,
        tuning: MixtureTuning,
        variance_gain: float = 0.0,
        prior: np.ndarray | None = None,
    ) -> None:
        self.advance(seen)
        for history in (self._likelihood, self.gates):
            history[:-1] = history[1:]
        self._likelihood[-1] = self.mixture.likelihood(self._buffers, variance_gain)[0]
        if prior is not None:
            share = np.float32(tuning.top_down) * self._doubt(len(seen))
            self._likelihood[-1, : len(prior)] *= 1 - share + share * prior
        # Fitted from zero, since gates that were carried over would saturate and stay closed.
        window, beta = self._likelihood[-tuning.window :], aligned(tuning.window, LANES)
        self.gates[-tuning.window :] = self.mixture.fit(window, beta, tuning.iterations)[0]


class Hierarchy:
    """Its intentions are the upper experts, from 1. The chosen one drives the closed loop."""

    plots: tuple[Plot, ...] = (
        Plot("lower", "lower gates", "expert {}", span=(0, 1)),
        Plot("upper", "upper gates", "expert {}", span=(0, 1)),
    )

    def __init__(self, file: BrainFile) -> None:
        self.metadata, self.scale = storage.read_metadata(file, HierarchyMetadata, LANES)
        self._levels = levels = self.metadata.network
        if file.header.outputs != levels.channels:
            raise UserError("the brain is damaged: its outputs should be its levels' gates")
        self.lower = _OnlineLevel(file, "lower", levels.lower, len(self.metadata.signals))
        self.upper = _OnlineLevel(file, "upper", levels.upper, levels.lower.experts)
        self.resting_input = self.scale.centre
        self.intentions = [str(expert + 1) for expert in range(levels.upper.experts)]
        self._age, self._drawn = np.zeros((2, 1), np.int64)
        self.state_arrays = {"age": self._age, "drawn": self._drawn}
        self.state_arrays |= self.lower.state_arrays | self.upper.state_arrays
        self.tune(MixtureTuning())

    def tune(self, tuning: MixtureTuning) -> None:
        self._chosen, self._tuning = chosen_intention(tuning, self.intentions), tuning

    def reset(self, seed: int) -> None:
        self._age[0], self._drawn[0] = 0, random_intention(seed, self._levels.upper.experts)
        self.lower.reset()
        self.upper.reset()

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self.state_arrays, snapshot)

    def step(self, values: np.ndarray) -> list[np.ndarray]:
        lower, upper, stride = self.lower, self.upper, self._levels.stride
        self._age += 1
        is_due = self._age[0] % stride == 0
        if self._tuning.imagine:
            self._imagine(is_due)
        else:
            prior = self._prior() if self._tuning.top_down else None
            seen = self.scale.normalise(values)
            lower.perceive(seen, self._tuning, self._tuning.variance_gain, prior)
            if is_due:
                settled = lower.gates[-_GATE_DELAY_TICKS - stride : -_GATE_DELAY_TICKS]
                upper.perceive(pool_gates(settled, stride)[0], self._tuning)
        return [lower.gates[-1], upper.gates[-1]]

    def _prior(self) -> np.ndarray:
        """Return how much the upper level expects each lower expert now, against an even share.

        It has read only settled gates, so it first runs ahead over the strides since then.
        """
        stride, gates = self._levels.stride, self.lower.gates
        unread = gates[-_GATE_DELAY_TICKS - int(self._age[0] - 1) % stride :]
        expected = self.upper.forecast(pool_gates(unread, stride)) + _REACH
        expected = np.maximum(expected, np.float32(1e-6))
        return np.asarray(expected * (np.float32(len(expected)) / sum(expected)))

    def _imagine(self, is_due: bool) -> None:
        lower, upper = self.lower, self.upper
        if (leader := self._drawn[0] if self._chosen is None else self._chosen) >= 0:
            upper.gates[-1] = np.arange(upper.gates.shape[1]) == leader
        if is_due:
            # The likeliest expert runs for the stride, since a blend would decay to their average.
            lower.gates[-1] = np.arange(lower.gates.shape[1]) == upper.prediction().argmax()
            upper.advance(pool_gates(lower.gates[-1:], 1)[0])
        lower.advance(lower.prediction())

    def recognise(self, sequence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each level's gates over a whole sequence, fitted offline."""
        gates = self.lower.mixture.recognise(self.scale.normalise(sequence))
        return gates, self.upper.mixture.recognise(pool_gates(gates, self._levels.stride))

    def probes(self) -> Signals:
        return {
            "lower": self.lower.gates[-1].copy(),
            "upper": self.upper.gates[-1].copy(),
            "prediction": self.scale.denormalise(self.lower.prediction()),
        }
