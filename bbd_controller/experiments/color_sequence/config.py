"""The settings of the colour sequence."""

from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.sim.cans import HUES_DEG, RADIUS_M, ColourCamera, Lighting
from bbd_controller.sim.placement import require_enclosed
from bbd_controller.sim.settings import Arena, WheelFaults

MOST_COLOURS = 10  # The shipped architecture has this many ordinal nodes.


def _colours(value: Any) -> Any:
    text = " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = text.lower().replace(",", " ").strip(" .").split()
    if words != ["random"]:
        if any(word not in HUES_DEG for word in words):
            raise ValueError(f"should be `random`, or colours from {', '.join(HUES_DEG)}")
        if not 1 <= len(words) <= MOST_COLOURS:
            raise ValueError(f"should be 1 to {MOST_COLOURS} colours")
    return ", ".join(words)


class TaskSettings(Settings):
    sequence: Annotated[str, BeforeValidator(_colours)] = setting("Up to ten colours, or `random`.")
    length: Span = setting("Length of a random sequence.", 1, MOST_COLOURS)
    distractors: Count = setting("Cans of other colours, beside one of each shown.", 0, 20)
    spacing_m: float = setting("Cans are put this far apart where there is room.", 0.1, 10)
    show_s: Span = setting("Time for which each colour is shown.", 0.1, 60)
    pause_s: Span = setting("Pause before each colour is shown.", 0, 60)
    moves_target: bool = setting("Move one target elsewhere, 0.5 m before it is reached.")
    arenas: Count = setting(
        "Trials of `sequence` in `bbd reproduce`; half as many of other kinds.", 1, 100_000
    )


class Behaviour(Settings):
    cruise_mps: float = setting("Speed towards a target.", 0.01, 1)
    turn_radps: float = setting("Speed of turning in search of one.", 0.1, 5)
    reach_m: float = setting("A colour on the floor this near the lens is reached.", 0.05, 5)
    near_m: float = setting("Other colours this near are steered around.", 0.05, 10)
    least_saturation: float = setting("Paler pixels have no colour.", 0, 1)


class ColorSequenceConfig(RunConfig):
    task: TaskSettings
    camera: ColourCamera
    behaviour: Behaviour
    lighting: Lighting
    arena: Arena
    wheels: WheelFaults

    @property
    def band_edges(self) -> tuple[float, float]:
        behaviour = self.behaviour
        return self.camera.row_share(behaviour.near_m), self.camera.row_share(behaviour.reach_m)

    @model_validator(mode="after")
    def _cans_can_be_reached(self) -> "ColorSequenceConfig":
        if self.rate_hz < 5:
            raise ValueError("rate_hz should be 5 or more, or an arrival could pass unseen")
        near, reached = self.band_edges
        if not 0 < near < reached:
            raise ValueError("behaviour.near_m should be in view, and beyond behaviour.reach_m")
        if reached > 0.95:
            raise ValueError(
                "the floor at behaviour.reach_m is below the camera's view: raise that, or "
                "camera.tilt_rad"
            )
        if self.camera.row_share(1e9) < 0:
            raise ValueError("camera.tilt_rad should be under half of camera.view_rad, to see far")
        if self.camera.forward_m + self.behaviour.reach_m < self.body.radius_m + RADIUS_M:
            raise ValueError("behaviour.reach_m is so short that the body would touch a can first")
        require_enclosed(self)
        return self
