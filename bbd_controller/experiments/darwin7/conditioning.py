"""The conditioning experiments, in which a naive subject forages freely."""

from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import random_bits
from bbd_controller.experiments.darwin7.config import Darwin7Config, on_robot
from bbd_controller.experiments.darwin7.encounters import Encounter
from bbd_controller.experiments.darwin7.foraging import forage_until
from bbd_controller.experiments.darwin7.frozen import GAINS, frozen
from bbd_controller.experiments.darwin7.probing import aud_patterns, it_patterns
from bbd_controller.experiments.darwin7.sizes import Sizes
from bbd_controller.experiments.darwin_common.subjects import episode_with, naive_brain

_SIGHT = {"blocks.patterned": True, "blocks.beeping": False, "blocks.tastes": "usual"}
_SOUND = _SIGHT | {"blocks.patterned": False, "blocks.beeping": True}
_SWAPPED, _WITHHELD = {"blocks.tastes": "swapped"}, {"blocks.tastes": "withheld"}
_BOTH = _SIGHT | {"blocks.beeping": True}
# A subject that knows the patterns may take a plain top's dots for one of them.
_TONE_ALONE = _SOUND | _WITHHELD | {"tuning.lesion": "IT"}
_LESION_BLOCKS = 2  # Of each kind.
# Each is tried on a copy of a subject that has been conditioned by sight.
_LESIONS = {"no motor areas": "Mot_app,Mot_ave", "no cue": "IT"}


class Group(NamedTuple):
    settings: dict[str, Any]
    robot: str = ""
    frozen: tuple[str, float] | None = None  # The area, and the gain of its synapses.


GROUPS = {
    "sight": Group(_SIGHT),
    "sound": Group(_SOUND),
    "turtlebot3": Group(_SIGHT, "turtlebot3"),
    "swapped sight": Group(_SIGHT | _SWAPPED),
    "swapped sound": Group(_SOUND | _SWAPPED),
    "no value": Group(_BOTH | {"tuning.lesion": "Value"}),
    **{f"frozen IT {gain}": Group(_SIGHT, frozen=("IT", gain)) for gain in GAINS},
    **{f"frozen Aud {gain}": Group(_SOUND, frozen=("Aud", gain)) for gain in GAINS},
}


class SubjectResult(NamedTuple):
    phases: dict[str, list[Encounter]]  # The group's name, then any phases that followed.
    # Of IT in the sight group, and of Aud in the sound group: when naive, and when conditioned.
    patterns: np.ndarray | None = None


def subjects_in(name: str, sizes: Sizes) -> int:
    if name in ("sight", "sound"):
        return sizes.subjects
    return sizes.frozen_subjects if GROUPS[name].frozen else sizes.control_subjects


def run_subject(
    config: Darwin7Config, anatomy: Anatomy, views: np.ndarray, sizes: Sizes, name: str, seed: int
) -> SubjectResult:
    """Run one subject of a group. The sight group goes on to lesions, and to second order."""
    group = GROUPS[name]
    brain = naive_brain(frozen(anatomy, *group.frozen) if group.frozen else anatomy, seed)
    config = on_robot(config, group.robot) if group.robot else config

    def forage(phase: str, settings: dict[str, Any], each: int) -> dict[str, list[Encounter]]:
        arena_seed = random_bits(seed, phase, 1).item()
        episode = episode_with("darwin7", changed(config, settings, phase), brain, arena_seed)
        return {phase: forage_until(episode, each)}

    def patterns() -> np.ndarray:
        return it_patterns(brain, views) if name == "sight" else aud_patterns(config, brain)

    if name not in ("sight", "sound"):
        return SubjectResult(forage(name, group.settings, sizes.training + sizes.scored))
    naive = patterns()
    phases = forage(name, group.settings, sizes.training + sizes.scored)
    result, conditioned = SubjectResult(phases, np.array([naive, patterns()])), brain.snapshot()
    if name == "sight":
        for phase, areas in _LESIONS.items():
            phases |= forage(phase, _SIGHT | {"tuning.lesion": areas}, _LESION_BLOCKS)
            brain.restore(conditioned)
        phases |= forage("tone unpaired", _TONE_ALONE, sizes.scored)
        brain.restore(conditioned)
        phases |= forage("pairing", _BOTH | _WITHHELD, sizes.training)
        phases |= forage("tone paired", _TONE_ALONE, sizes.scored)
    return result
