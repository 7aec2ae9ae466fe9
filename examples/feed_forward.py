"""A compiled brain of your own: one hidden layer between the lidar, the goal and the wheels.

bbd evolve navigation --brain examples/feed_forward.py:FeedForward
"""

import numpy as np

from bbd_controller.equations import Parameter, State, equation, tanh

HIDDEN = 4


class FeedForward:
    inputs = ["lidar", "goal"]
    outputs = ["motors"]

    from_lidar = Parameter(np.zeros((HIDDEN, 7)), low=-4, high=4)
    from_goal = Parameter(np.zeros((HIDDEN, 3)), low=-4, high=4)
    bias = Parameter(np.zeros(HIDDEN), low=-2, high=2)
    readout = Parameter(np.zeros((2, HIDDEN)), low=-2, high=2)
    cruise = Parameter(0.5, low=-2, high=2)
    hidden = State(np.zeros(HIDDEN))

    @equation
    def step(self):
        for unit in range(HIDDEN):
            total = weighted(self.from_lidar, unit, self.lidar)
            total += weighted(self.from_goal, unit, self.goal)
            self.hidden[unit] = tanh(total + self.bias[unit])
        for wheel in range(2):
            self.motors[wheel] = tanh(self.cruise + weighted(self.readout, wheel, self.hidden))


@equation
def weighted(weights, row, values):
    total = 0.0
    for column in range(len(values)):
        total += weights[row, column] * values[column]
    return total
