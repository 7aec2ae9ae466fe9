"""A cart on a rail looks for the warmest place."""

import numpy as np

from bbd_controller.core.adapter import Adapters
from bbd_controller.core.brain import Channel
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Odometry, Twist
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.experiments.floor import FloorConfig
from bbd_controller.messages.sensors import MessageType
from bbd_controller.runtime.task import Task
from bbd_controller.sim.body import Body


class Cart(Body):
    def __init__(self, dt_s):
        super().__init__()
        self.dt_s, self.odometry = dt_s, Odometry(0.0, 0.0, 0.0, STILL)

    def sense(self):
        return {ODOMETRY_TOPIC: self.odometry}

    def drive(self, command):
        x_m = self.odometry.x_m + command.linear_mps * self.dt_s
        self.odometry = Odometry(x_m, 0.0, 0.0, Twist(command.linear_mps, 0.0))


class FindHeater(Task):
    def __init__(self, config, seed):
        super().__init__(config, Cart(config.dt_s))
        self.heater_m = np.random.default_rng(seed).uniform(0.5, 1.5)

    def gap_m(self):
        return abs(self.heater_m - self.body.odometry.x_m)

    def sense(self):
        return super().sense() | {"temperature": 20 + 10 / (1 + self.gap_m())}

    def handles(self):
        return [Handle("heater", self.heater_m, 0.0, 0.1, (0.9, 0.3, 0.0))]

    def move(self, name, x_m, y_m, z_m):
        self.heater_m = x_m

    def score(self):
        return Score(success=self.gap_m() < 0.2, fitness=-self.gap_m())


class Thermometer:
    topic, channel = "temperature", Channel("warmth", (1,), "10 K")
    message = MessageType(
        "sensor_msgs/msg/Temperature",
        read=lambda message: message.temperature,
        write=lambda message, celsius: setattr(message, "temperature", celsius),
    )

    def is_valid(self, celsius):
        return -40 < celsius < 80

    def rebase(self):
        pass

    def adapt(self, celsius):
        return np.float32([(celsius - 28) / 10])


class Motor:
    channels = (Channel("speed", (1,), "top speed"),)

    def adapt(self, outputs):
        return Twist(0.2 * outputs["speed"].item(), 0.0), False


WARMTH = Experiment(
    config_type=FloorConfig,
    task=FindHeater,
    adapters=lambda config, context: Adapters([Thermometer()], Motor()),
    score=FindHeater.score,
    runs_on_robots=False,
    defaults={"lidar.fitted": False, "duration_s": 15},
)
