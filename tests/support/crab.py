"""A brain for a holonomic base that slides to navigation's goal, and never turns."""

CRAB = f"{__file__}:Crab"


class Crab:
    inputs, outputs = ["goal"], ["velocity"]

    def step(self, inputs):
        cos, sin, _ = inputs["goal"]
        return [cos, sin, 0]
