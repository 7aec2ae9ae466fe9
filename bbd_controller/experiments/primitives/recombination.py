"""Yamashita and Tani's test: can the top level alone learn new orders of the primitives below?"""

from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive.network import parts
from bbd_controller.brains.predictive.objective import NetworkObjective, buffer_of, rms_error
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.brains.predictive.storage import Scale
from bbd_controller.learning.descent import Descent, trained
from bbd_controller.recording.demonstrations.samples import Demonstration

_Demos = Sequence[Demonstration]


def _objective(design: Design, demos: _Demos, scale: Scale, seed: int) -> NetworkObjective:
    labels = np.unique([demo.movement for demo in demos], return_inverse=True)[1].tolist()
    return NetworkObjective(design, [scale.normalise(demo.values) for demo in demos], labels, seed)


def _closed_loop_error(
    objective: NetworkObjective, parameters: np.ndarray, demos: _Demos, scale: Scale
) -> float:
    """Each demonstration gives only its first steps, which show where the ball is."""
    labels = np.unique([demo.movement for demo in demos], return_inverse=True)[1]
    buffer, spans = buffer_of([scale.normalise(demo.values) for demo in demos], feedback=1)
    for state, (begin, end) in zip(objective.load(parameters)[1][labels], spans, strict=True):
        objective.network.run(state, buffer[begin:end])
    return rms_error(buffer)


def errors(
    design: Design, descent: Descent, basic: _Demos, new: _Demos, seed: int
) -> tuple[float, float]:
    """Return the errors in closed loop on the basic sequences, and then on the new ones.

    For those, only the weights to and from the slow units learn, and the new intentions.
    """
    scale = Scale.of([demo.values for demo in basic])
    first, second = (_objective(design, demos, scale, seed) for demos in (basic, new))
    learned = trained(first, descent, seed)
    matrix, mean, _ = second.split(second.start)
    matrix[...], mean[...], _ = first.split(learned)
    steps, mean_steps, _ = second.split(second.scales)
    recurrent, slow = parts(steps, len(design.rate), 1)["recurrent"], design.groups == "slow"
    kept = recurrent * (slow[:, None] | slow)
    steps[...], mean_steps[...] = 0, 0
    recurrent[...] = kept
    basic_error = _closed_loop_error(first, learned, basic, scale)
    return basic_error, _closed_loop_error(second, trained(second, descent, seed), new, scale)
