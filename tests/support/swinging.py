"""A user's experiment on an arm, whose brain swings the elbow and the shoulder without end."""

import math
from pathlib import Path

from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.run_config import RunConfig
from bbd_controller.experiments.base import Experiment
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import Conditions

JOINTS = "elbow", "shoulder_pan"
SWINGING = f"{Path(__file__)}:EXPERIMENT", "--brain", f"{Path(__file__)}:Swing"


class Swing:
    inputs, outputs = ("angles",), ("targets",)

    def reset(self, seed):
        self.ticks = 0

    def step(self, inputs):
        self.ticks += 1
        return [math.sin(self.ticks / 40), math.cos(self.ticks / 40)]


class Stand(Task):
    needs, moves_joints = frozenset({"arms"}), True

    def __init__(self, config, seed):
        super().__init__(config, make_body(config, Conditions(), seed))


EXPERIMENT = Experiment(
    config_type=RunConfig,
    task=Stand,
    adapters=lambda config, context: Adapters([JointAngles(JOINTS)], JointTargets(JOINTS, {})),
    defaults={"rate_hz": 20},
)
