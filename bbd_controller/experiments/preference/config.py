"""The settings of the preference experiment."""

from collections.abc import Collection
from typing import Literal

from pydantic import model_validator

from bbd_controller.brains.ctrnn.genome import Ranges
from bbd_controller.core.config import Count, Settings, Span, changed, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution
from bbd_controller.sim.settings import Arena, WheelFaults


class TaskSettings(Settings):
    presentation_s: float = setting("In simulation, a new pair of lights comes this often.", 1, 600)
    distance_m: Span = setting("Distance to each light when it appears.", 0.1, 100)
    arrival_m: float = setting("Within this distance the robot is at a light.", 0.01, 10)


class Sensing(Settings):
    kind: Literal["light_sensors", "camera"] = setting("The sensor that detects the lights.")
    half_distance_m: float = setting("A simulated light sensor reads 0.5 this far off.", 0.1, 100)
    dark_level: float = setting("What a real light sensor reads with both lights off.", 0, 0.9)
    hue_a_deg: float = setting("The colour of light A to the camera; 0 is red.", 0, 360)
    hue_b_deg: float = setting("The colour of light B; 120 is green and 240 is blue.", 0, 360)
    field_of_view_rad: float = setting("The simulated camera's horizontal field of view.", 0.2, 2.5)
    width_px: Count = setting("Width of the simulated camera's images.", 32, 1280)
    lamp_radius_m: float = setting("Size of a simulated light, which is a ball.", 0.01, 0.5)

    @property
    def hues_deg(self) -> tuple[float, float]:
        return self.hue_a_deg, self.hue_b_deg


class Disturbances(WheelFaults):
    """Each trial draws one value from each span."""

    sensor_delay_s: Span = setting("Age of a reading or image when it arrives.", 0, 2)


class Network(Ranges):
    mirror: bool = setting("Left and right share their genes.")
    neurons: Count = setting("Fully connected neurons; a multiple of 4.", 4, 32)
    impartial: bool = setting("Lights A and B share their genes, so neither is favoured initially.")
    rivalry: float = setting(
        "Added to weights among one light's neurons, and taken from the other weights.", 0, 10
    )
    readout: Span = setting("Weights from the rates to the motors.", -100, 100)
    learning_rate_hz: Span = setting("Learning rates, one for each synapse.", -100, 100)
    low_band: Span = setting("The lower rates at which a neuron's synapses rest.", 0, 1)
    high_band: Span = setting("The higher rates at which they rest.", 0, 1)

    @model_validator(mode="after")
    def _is_consistent(self) -> "Network":
        if self.neurons % 4:
            raise ValueError("network.neurons should be a multiple of 4")
        if self.low_band[1] > self.high_band[0]:
            raise ValueError("network.low_band should end before network.high_band begins")
        return self


class Training(Settings):
    presentations: Count = setting("Pairs of lights in a trial of evolution.", 1, 1000)
    free_share: float = setting(
        "Share of those after the first in which both lights are steady.", 0, 1
    )
    loyalty: float = setting("Share of such a pair's score that a change of light loses.", 0, 1)
    homeostasis: float = setting("Share of the score that depends on the bands.", 0, 1)


class PreferenceConfig(RunConfig):
    task: TaskSettings
    sensing: Sensing
    arena: Arena
    disturbances: Disturbances
    network: Network
    training: Training
    evolution: Evolution

    @property
    def ticks_per_presentation(self) -> int:
        return round(self.task.presentation_s * self.rate_hz)

    @property
    def presentations_per_trial(self) -> int:
        return max(1, self.ticks // self.ticks_per_presentation)

    def for_evolution(self, given: Collection[str]) -> RunConfig:
        """A `duration_s` that the user has set shortens the trials of evolution too."""
        if "duration_s" not in given or "training.presentations" in given:
            return self
        count = min(self.training.presentations, self.presentations_per_trial)
        return changed(self, {"training.presentations": count}, "duration_s")

    @model_validator(mode="after")
    def _is_consistent(self) -> "PreferenceConfig":
        if self.task.distance_m[0] <= self.task.arrival_m:
            raise ValueError("task.distance_m should begin beyond task.arrival_m")
        if abs((self.sensing.hue_a_deg - self.sensing.hue_b_deg + 180) % 360 - 180) < 60:
            raise ValueError("sensing.hue_a_deg and sensing.hue_b_deg should be 60 or more apart")
        return self
