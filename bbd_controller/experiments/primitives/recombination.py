"""Yamashita and Tani's test: can the top level alone learn new orders of the primitives below?"""

from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive.network import parts
from bbd_controller.brains.predictive.objective import NetworkObjective, rms_error, script_of
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.brains.predictive.storage import Scale
from bbd_controller.learning.descent import Descent, trained
from bbd_controller.recording.demonstrations.samples import Demonstration


def _lesson(
    design: Design, takes: Sequence[Demonstration], scale: Scale, seed: int
) -> NetworkObjective:
    owners = np.unique([take.movement for take in takes], return_inverse=True)[1].tolist()
    return NetworkObjective(design, [scale.inward(take.values) for take in takes], owners, seed)


def _closed_loop_error(
    lesson: NetworkObjective, parameters: np.ndarray, takes: Sequence[Demonstration], scale: Scale
) -> float:
    """Each take gives only its first steps, which show where the ball is."""
    owners = np.unique([take.movement for take in takes], return_inverse=True)[1]
    script, spans = script_of([scale.inward(take.values) for take in takes], feedback=1)
    for state, (begin, end) in zip(lesson.adopt(parameters)[1][owners], spans, strict=True):
        lesson.network.run(state, script[begin:end])
    return rms_error(script)


def errors(
    design: Design,
    descent: Descent,
    basic: Sequence[Demonstration],
    new: Sequence[Demonstration],
    seed: int,
) -> tuple[float, float]:
    """Return the errors in closed loop on the basic takes, and then on the new ones.

    For those, only the weights to and from the slow units learn, and the new intentions.
    """
    scale = Scale.of([take.values for take in basic])
    first, second = (_lesson(design, takes, scale, seed) for takes in (basic, new))
    learnt = trained(first, descent, seed)
    second.split(second.start)[0][...], second.split(second.start)[1][...] = first.split(learnt)[:2]
    steps, mean_steps, _ = second.split(second.scales)
    recurrent, slow = parts(steps, len(design.rate), 1)["recurrent"], design.groups == "slow"
    kept = recurrent * (slow[:, None] | slow)
    steps[...], mean_steps[...] = 0, 0
    recurrent[...] = kept
    return (
        _closed_loop_error(first, learnt, basic, scale),
        _closed_loop_error(second, trained(second, descent, seed), new, scale),
    )
