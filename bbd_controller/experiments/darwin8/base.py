"""A simulated wheeled base with a level camera."""

import numpy as np

from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.sim.kinematics import placed
from bbd_controller.sim.rover import OPEN_FLOOR, WheeledBody


class Base(WheeledBody):
    """Its lidar does not see the cards."""

    def __init__(self, config: Darwin8Config, seed: int) -> None:
        super().__init__(config, OPEN_FLOOR, config.disturbances, seed, 0.0)
        self._camera = config.camera

    def camera_frame(self) -> np.ndarray:
        lens_m = self.place_m + self._camera.forward_m * self.facing
        lens = lens_m.real, lens_m.imag, self._camera.height_m
        return placed(lens, 2, self.odometry.heading_rad)
