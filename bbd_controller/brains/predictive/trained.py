"""One trained network, read from its file: it imagines its movements and recognises them."""

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, VARIANCE
from bbd_controller.brains.predictive.network import Network, new_script
from bbd_controller.brains.predictive.objective import SETTLING, rms_error, script_of
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core.brain import count_numbers
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.vectors import LANES

_FIT_RATE, _FIT_ITERATIONS = 0.1, 60


class NetworkCard(storage.Card):
    network: Design
    intentions: list[str]
    posture_rad: dict[str, float]  # Where the joints that aim its camera were.


class TrainedNetwork:
    """`initial` and `opening` have a row for each intention, and a last one for their mean.

    `opening` is what a take's signals were at its start. It drives the last `driven` of them.
    """

    def __init__(self, file: BrainFile) -> None:
        self.card, self.scale = storage.read_card(file, NetworkCard, LANES)
        self.design = design = self.card.network
        signals, rows = len(self.card.signals), len(self.card.intentions) + 1
        self.driven = count_numbers(file.header.outputs)
        if len(file.header.outputs) != 1 or not 0 < self.driven <= signals or rows < 2:
            raise UserError("the brain is damaged: it should have an output and an intention")
        self.network = network = Network(design.rate, signals, design.variance_floor)
        network.set_parts(
            {name: storage.read_array(file, name, own.shape) for name, own in network.parts.items()}
        )
        self.initial = storage.read_array(file, "initial", (rows, network.units))
        self.opening = storage.read_array(file, "opening", (rows, signals))

    def imagine(self, intention: int, steps: int, sampling: float = 0.0) -> np.ndarray:
        """Return the script of a run in closed loop, with `sampling` times the predicted noise."""
        script = new_script(steps)
        script[:SETTLING, SEEN, : self.network.signals] = self.opening[intention]
        script[SETTLING:, FEEDBACK] = 1
        state = self.network.run(self.initial[intention], script[:SETTLING])[-1].copy()
        self.network.run(state, script[SETTLING:], sampling)
        script[:SETTLING, MEAN] = script[:SETTLING, SEEN]
        script[:SETTLING, VARIANCE] = self.design.variance_floor or 1
        return script

    def imagined(self, intention: int, steps: int, sampling: float = 0.0) -> np.ndarray:
        """Return (steps, signals) of it, in the signals' own units."""
        return self.scale.outward(self.imagine(intention, steps, sampling)[:, MEAN])

    def freedom(self, rate: float, units: np.ndarray) -> np.ndarray:
        """Return how error regression may move some units: rates, least states and greatest.

        A bias keeps to the range of those that were learnt, and its rate is a share of that. Beyond
        it lie movements that nobody taught, from which the fit does not find its way back.
        """
        is_bias, low, high = (
            self.design.rate == 0,
            self.initial.min(axis=0),
            self.initial.max(axis=0),
        )
        own = np.where(is_bias, [(high - low) / 2, low, high], np.c_[[1, -np.inf, np.inf]])
        own[0] *= rate * units
        return self.network.padded(own)

    def fit(self, take: np.ndarray, intention: int = -1) -> tuple[np.ndarray, float]:
        """Return the initial state that explains a take best, and the RMS error that is left.

        The search begins at an intention, or at their mean, and the weights are frozen.
        """
        script, _ = script_of([self.scale.inward(take)], self.design.feedback)
        freedom = self.freedom(_FIT_RATE, self.design.intended)
        state = self.network.regress(self.initial[intention], script, freedom, _FIT_ITERATIONS)[0]
        return state.copy(), rms_error(script)

    def nearest(self, state: np.ndarray) -> int:
        """Return the intention that is nearest to a state, in the units that hold intentions."""
        gaps = (np.tanh(self.initial[:-1]) - np.tanh(state))[:, self.design.intended]
        return int(np.argmin((gaps**2).sum(axis=1)))

    def recognise(self, take: np.ndarray) -> str:
        return self.card.intentions[self.nearest(self.fit(take)[0])]
