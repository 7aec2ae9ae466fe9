"""A user's brain that always drives forwards, on a slight curve."""

from pathlib import Path

CONSTANT_BRAIN = "--brain", f"{Path(__file__)}:ConstantBrain"


class ConstantBrain:
    inputs, outputs = ("range_rate",), ("motors",)

    def step(self, inputs):
        return [1.0, 0.8]
