"""A brain that asks only for sideways travel, so that `linear.y` is all that can move its base."""

import numpy as np


class Sidestep:
    inputs, outputs = ["lights"], ["velocity"]

    def step(self, inputs: dict[str, np.ndarray]) -> list[float]:
        return [0.0, 0.5, 0.0]
