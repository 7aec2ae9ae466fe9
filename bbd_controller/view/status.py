"""What the page and videos say of a run: its state, its outcome and its brain's tuning."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bbd_controller.core.signals import GateState

RED, AMBER, GREEN, BLUE = "#B3261E", "#9A6700", "#1A7F37", "#005A8C"


class Status(NamedTuple):
    heading: str
    colour: str
    detail: str = ""


def gate_status(gate: GateState | None, paused: bool = False) -> Status:
    if gate is None:
        return Status("The safety gate is not responding.", RED)
    if not gate.armed:
        now = f"Now {gate.problem}." * (gate.problem not in ("", gate.reason))
        return Status("Paused. " * paused + gate.stop_text, RED, now)
    if gate.is_preparing:
        return Status("Getting up.", AMBER)
    if gate.reason:
        return Status("Paused. " * paused + f"Held back: {gate.reason}.", AMBER)
    return Status("Paused.", AMBER) if paused else Status("Running.", GREEN)


def ending_of(outcome: Mapping[str, Any]) -> Status:
    """Return how a run ended. Its outcome may be missing, or come from a damaged bag."""
    if not outcome:
        return Status("Ended early.", AMBER, "The run left no outcome.")
    summary, success = str(outcome.get("summary", "")), outcome.get("success_rate")
    if isinstance(faults := outcome.get("faults"), list) and faults:
        summary += f" The gate latched: {faults[-1]}."
    if not outcome.get("completed"):
        return Status("Ended early.", AMBER, summary)
    if not isinstance(success, int | float):
        return Status("Ended.", BLUE, summary)
    if 0 < success < 1:
        return Status(f"Ended with {success:.0%} success.", BLUE, summary)
    return Status("Succeeded.", GREEN, summary) if success >= 1 else Status("Failed.", RED, summary)
