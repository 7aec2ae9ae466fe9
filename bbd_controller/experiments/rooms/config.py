"""The settings of the travel through two rooms."""

from pydantic import model_validator

from bbd_controller.brains.predictive.hierarchy import Levels
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.training_run import Training


class TaskSettings(Settings):
    speed_mps: float = setting("Speed of the wall follower.", 0.05, 0.6)
    stay_s: Span = setting("Time in a room until its door opens; each stay draws one.", 1, 3600)
    range_noise_m: float = setting("Standard deviation of each ray's range.", 0, 0.2)
    slip_radps: float = setting("Deviation of the turn from its command, at each tick.", 0, 0.5)
    travels: Count = setting("Simulated runs of duration_s for training.", 1, 100)


class RoomsConfig(RunConfig):
    task: TaskSettings
    network: Levels
    training: Training

    @model_validator(mode="after")
    def _can_travel(self) -> "RoomsConfig":
        if not self.lidar.fitted or self.lidar.rays < 24:
            raise ValueError("lidar.fitted should be true, with lidar.rays of at least 24")
        if self.lidar.rate_hz != self.rate_hz:
            raise ValueError(
                f"the brain predicts every scan, so it cannot tick at {self.rate_hz:g} Hz with a "
                f"lidar of {self.lidar.rate_hz:g} Hz; set rate_hz and lidar.rate_hz alike"
            )
        if self.body.radius_m > 0.25:
            raise ValueError("body.radius_m should be 0.25 at most, to fit the corridors")
        return self
