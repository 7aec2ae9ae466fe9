"""A brain that always drives forwards, on a slight curve."""

from pathlib import Path

STEADY = "--brain", f"{Path(__file__)}:Steady"


class Steady:
    inputs, outputs = ("range_rate",), ("motors",)

    def step(self, inputs):
        return [1.0, 0.8]
