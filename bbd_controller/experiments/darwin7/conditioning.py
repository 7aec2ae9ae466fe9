"""The conditioning experiments, in which a naive subject forages freely."""

from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import random_bits
from bbd_controller.experiments.darwin7.config import Darwin7Config, on_robot
from bbd_controller.experiments.darwin7.encounters import Encounter
from bbd_controller.experiments.darwin7.foraging import forage_until
from bbd_controller.experiments.darwin7.recorded_views import Clips, responses
from bbd_controller.experiments.darwin_common.subjects import episode_with, naive_brain

TRAINING, SCORED = 10, 10  # Blocks of each kind.
_BASELINE = 3
_SIGHT = {"blocks.patterned": True, "blocks.beeping": False, "blocks.tastes": "usual"}
_SOUND = _SIGHT | {"blocks.patterned": False, "blocks.beeping": True}
_SWAPPED, _WITHHELD = {"blocks.tastes": "swapped"}, {"blocks.tastes": "withheld"}
_BOTH = _SIGHT | {"blocks.beeping": True}
# A subject that knows the patterns may take a plain top's dots for one of them.
_TONE_ALONE = _SOUND | _WITHHELD | {"tuning.lesion": "IT"}
GROUPS: dict[str, dict[str, Any]] = {
    "sight": _SIGHT,
    "sound": _SOUND,
    "turtlebot3": _SIGHT,
    "swapped sight": _SIGHT | _SWAPPED,
    "swapped sound": _SOUND | _SWAPPED,
    "no value": _BOTH | {"tuning.lesion": "Value"},
}


class SubjectResult(NamedTuple):
    phases: dict[str, list[Encounter]]  # The group's name, then any phases that followed.
    patterns: np.ndarray | None = None  # Of IT: see `recorded_views.responses`.


def run_subject(
    config: Darwin7Config, anatomy: Anatomy, group: str, seed: int, clips: Clips
) -> SubjectResult:
    """Run one subject of a group. The sight group goes on to second-order conditioning."""
    brain = naive_brain(anatomy, seed)
    config = on_robot(config, group) if group == "turtlebot3" else config

    def forage(phase: str, settings: dict[str, Any], each: int) -> dict[str, list[Encounter]]:
        arena_seed = random_bits(seed, phase, 1).item()
        episode = episode_with("darwin7", changed(config, settings, phase), brain, arena_seed)
        return {phase: forage_until(episode, each)}

    phases = forage(group, GROUPS[group], TRAINING + SCORED)
    if group != "sight":
        return SubjectResult(phases)
    patterns = responses(brain, clips)
    phases |= forage("tone before", _TONE_ALONE | {"tuning.learning": False}, _BASELINE)
    phases |= forage("pairing", _BOTH | _WITHHELD, TRAINING)
    phases |= forage("tone after", _TONE_ALONE, SCORED)
    return SubjectResult(phases, patterns)
