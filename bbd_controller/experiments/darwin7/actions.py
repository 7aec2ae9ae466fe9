"""Reads the action that the network has selected, from its motor areas."""

from typing import Literal

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.experiments.darwin7.encounters import Response

CHANNELS = tuple(
    Channel(name, (3 if name == "gaze" else 1,), "1")
    for name in ("appetitive", "aversive", "gaze", "value", "seeing", "hearing")
)
Action = Literal["approach", "grip", "withdraw"]
ACTIONS: dict[Response, Action] = {"none": "approach", "appetitive": "grip", "aversive": "withdraw"}


def motor_response(outputs: Signals, threshold: float) -> Response:
    """Return the response of the motor area that leads the other by more than the threshold."""
    lead = outputs["appetitive"].item() - outputs["aversive"].item()
    if abs(lead) > threshold:  # Never true of NaN.
        return "appetitive" if lead > 0 else "aversive"
    return "none"
