"""One trained network, read from its file. It generates its movements and recognises them."""

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, VARIANCE
from bbd_controller.brains.predictive.network import Network, new_buffer
from bbd_controller.brains.predictive.objective import SETTLING, buffer_of, rms_error
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core.brain import count_numbers
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.vectors import LANES

_FIT_RATE, _FIT_ITERATIONS = 0.1, 60


class NetworkMetadata(storage.Metadata):
    network: Design
    intentions: list[str]
    posture_rad: dict[str, float]  # Where the joints that aim its camera were.


class TrainedNetwork:
    """`initial` and `opening` have a row for each intention, and a last one for their mean.

    `opening` holds the signals at a movement's start. The last `driven` signals are its outputs.
    """

    def __init__(self, file: BrainFile) -> None:
        self.metadata, self.scale = storage.read_metadata(file, NetworkMetadata, LANES)
        self.design = design = self.metadata.network
        signals, rows = len(self.metadata.signals), len(self.metadata.intentions) + 1
        self.driven = count_numbers(file.header.outputs)
        if len(file.header.outputs) != 1 or not 0 < self.driven <= signals or rows < 2:
            raise UserError("the brain is damaged: it should have an output and an intention")
        self.network = network = Network(design.rate, signals, design.variance_floor)
        network.set_parts(
            {name: storage.read_array(file, name, own.shape) for name, own in network.parts.items()}
        )
        self.initial = storage.read_array(file, "initial", (rows, network.units))
        self.opening = storage.read_array(file, "opening", (rows, signals))
        # An arm's brain says how much of each output's unit counts as a radian, and when each
        # movement is over, if ever. A NAO's does not.
        self.per_rad: np.ndarray | None = None
        self.end_ticks = np.zeros(rows, np.float32)
        if "per_rad" in file.arrays:
            self.per_rad = np.maximum(storage.read_array(file, "per_rad", (self.driven,)), 1e-6)
            self.end_ticks = storage.read_array(file, "end_ticks", (rows,))

    def imagine(self, intention: int, steps: int, sampling: float = 0.0) -> np.ndarray:
        """Return the buffer of a run in closed loop, with `sampling` times the predicted noise."""
        buffer = new_buffer(steps)
        buffer[:SETTLING, SEEN, : self.network.signals] = self.opening[intention]
        buffer[SETTLING:, FEEDBACK] = 1
        state = self.network.run(self.initial[intention], buffer[:SETTLING])[-1].copy()
        self.network.run(state, buffer[SETTLING:], sampling)
        buffer[:SETTLING, MEAN] = buffer[:SETTLING, SEEN]
        buffer[:SETTLING, VARIANCE] = self.design.variance_floor or 1
        return buffer

    def bounds(self, rate: float, units: np.ndarray) -> np.ndarray:
        """Return the rates, lowest states and highest states of error regression on some units.

        A bias stays in the range of the learned ones, and its rate is a fraction of that range.
        Outside it lie untrained movements, from which the fit does not return.
        """
        is_bias = self.design.rate == 0
        low, high = self.initial.min(axis=0), self.initial.max(axis=0)
        own = np.where(is_bias, [(high - low) / 2, low, high], np.c_[[1, -np.inf, np.inf]])
        own[0] *= rate * units
        return self.network.padded(own)

    def fit(self, sequence: np.ndarray, intention: int = -1) -> tuple[np.ndarray, float]:
        """Return the initial state that explains a sequence best, and the RMS error that is left.

        The search begins at an intention, or at their mean, and the weights are frozen.
        """
        buffer, _ = buffer_of([self.scale.normalise(sequence)], self.design.feedback)
        bounds = self.bounds(_FIT_RATE, self.design.intended)
        state = self.network.regress(self.initial[intention], buffer, bounds, _FIT_ITERATIONS)[0]
        return state.copy(), rms_error(buffer)

    def nearest(self, state: np.ndarray) -> int:
        """Return the intention that is nearest to a state, in the units that hold intentions."""
        gaps = (np.tanh(self.initial[:-1]) - np.tanh(state))[:, self.design.intended]
        return int(np.argmin((gaps**2).sum(axis=1)))

    def recognise(self, sequence: np.ndarray) -> str:
        return self.metadata.intentions[self.nearest(self.fit(sequence)[0])]
