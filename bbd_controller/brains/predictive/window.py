"""The kernels that move the window of recent signals on by a tick, around the pass over it.

`latest` has a row for each of the mean, variance, error and target, and `scale` those of a Scale.
"""

from typing import Any

import numpy as np

from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, VARIANCE, WEIGHT
from bbd_controller.brains.predictive.storage import denormalised, normalised

_MEAN, _VARIANCE, _ERROR, _TARGET = range(4)


def load(
    values: Any, scale: Any, latest: Any, window: Any, settled: int, feedback: Any, buffer: Any
) -> None:
    """End the window with `values`, and give `buffer` its rows and then an empty one.

    Rows before `settled` are not in the loss, nor are signals that are fed back from a prediction.
    """
    buffer[:], filled = 0, len(buffer) - 1
    for n in range(len(values)):
        window[filled - 1, n] = normalised(values[n], scale[0, n], scale[1, n])
        latest[_ERROR, n] = window[filled - 1, n] - latest[_MEAN, n]
        for row in range(filled):
            buffer[row, SEEN, n] = window[row, n]
        for row in range(max(settled, 0), filled):
            buffer[row, FEEDBACK, n] = feedback[n]
            buffer[row, WEIGHT, n] = np.float32(1) - feedback[n]


def slide(
    buffer: Any, states: Any, scale: Any, latest: Any, window: Any, dropped: int, ends: Any
) -> None:
    """Keep the prediction, drop the oldest rows, and give `ends` the states around the rest."""
    filled = len(buffer) - 1
    for unit in range(ends.shape[1]):
        ends[0, unit], ends[1, unit] = states[dropped, unit], states[filled, unit]
    for n in range(window.shape[1]):
        latest[_MEAN, n], latest[_VARIANCE, n] = (
            buffer[filled, MEAN, n],
            buffer[filled, VARIANCE, n],
        )
        latest[_TARGET, n] = denormalised(latest[_MEAN, n], scale[0, n], scale[1, n])
        for row in range(filled - dropped):
            window[row, n] = window[row + dropped, n]
