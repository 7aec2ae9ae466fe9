"""The settings of the intermittency experiment."""

from pydantic import model_validator

from bbd_controller.brains.intermittent.toad import Network
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution
from bbd_controller.sim.settings import Arena, WheelFaults


class Prey(Settings):
    speed_mps: Span = setting("The prey's speed; each trial draws one.", 0, 5)
    darts_hz: float = setting("How often, on average, it takes a new direction.", 0, 50)
    range_m: float = setting("Radius of the circle that it stays in, and appears on.", 0.1, 100)
    caught_m: float = setting("Within this distance it is caught.", 0.01, 10)


class Sensing(Settings):
    half_distance_m: float = setting("A simulated light sensor reads 0.5 this far off.", 0.1, 100)
    blurred_mps: float = setting("A simulated toad sees nothing above this speed.", 0.001, 5)
    dark_level: float = setting("What a real light sensor reads with the prey's lamp off.", 0, 0.9)


class Theory(Settings):
    """For `bbd reproduce`."""

    steps_s: Span = setting("Two time steps. A claim must hold at both.", 0.0005, 0.02)
    neurons: Count = setting("Evolutions of each kind of controller.", 1, 100)
    noise: float = setting("The square root of Q in marginally stable switching.", 0.01, 2)
    deepest_radps: float = setting(
        "How far below zero the phase's rate may go in that study, at b = 0.5 (eq. 4.8).", 0.01, 2
    )


class IntermittencyConfig(RunConfig):
    prey: Prey
    sensing: Sensing
    arena: Arena
    disturbances: WheelFaults
    network: Network
    evolution: Evolution
    theory: Theory

    @model_validator(mode="after")
    def _is_consistent(self) -> "IntermittencyConfig":
        if self.prey.range_m <= self.prey.caught_m:
            raise ValueError("prey.range_m should be beyond prey.caught_m")
        return self
