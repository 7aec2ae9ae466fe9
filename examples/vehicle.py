"""A Braitenberg vehicle: two light sensors, wired straight to two wheels."""

from bbd_controller.brains.own import Parameter


class Vehicle:
    inputs = ("lights",)
    outputs = ("motors",)

    cruise = Parameter(1.0, low=0, high=1)  # Speed in the dark.
    crossed = Parameter(2.0, low=-5, high=5)  # From each sensor to the far wheel.
    straight = Parameter(-3.5, low=-5, high=5)  # From each sensor to the near wheel.
    veer = Parameter(0.4, low=-1, high=1)  # To the left, so that it circles in the dark.

    def reset(self, seed):
        self.eyes = [0.0, 0.0]

    def step(self, inputs):
        left, right = self.eyes = inputs["lights"][:2]
        left_wheel = self.cruise - self.veer + self.straight * left + self.crossed * right
        right_wheel = self.cruise + self.veer + self.straight * right + self.crossed * left
        return {"motors": [left_wheel, right_wheel]}

    def probes(self):
        return {"eyes": self.eyes}
