"""The interface and constants shared by the chirp and tone range estimators."""

from typing import Protocol

import numpy as np

FRAMES_PER_S = 50
MAX_SPEED_MPS = 1.25  # A faster change of range is an audio glitch, not motion.
MAX_STEP_M = MAX_SPEED_MPS / FRAMES_PER_S


class RangeEstimator(Protocol):
    window: int  # Samples in a frame. Frames overlap.

    def step_m(self, frame: np.ndarray, start: int) -> float | None:
        """Return the change of range since the last frame, drift included; None if undetected.

        `start` is the number of the frame's first sample.
        """

    def reset(self) -> None:
        """Reset the state, because the next frame does not follow the last."""
