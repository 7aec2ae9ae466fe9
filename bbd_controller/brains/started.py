"""A brain from its file, ready for its first tick."""

from bbd_controller.brains import make_brain
from bbd_controller.core.brain import Brain, Tunable
from bbd_controller.core.brain_file import OWN, BrainFile
from bbd_controller.core.config import Settings, flatten


def started(file: BrainFile, dt_s: float, seed: int, tuning: Settings) -> Brain:
    brain = make_brain(file, dt_s)
    brain.reset(seed)
    if isinstance(brain, Tunable) and file.header.family != OWN:  # That has its own keys.
        brain.tune(flatten(tuning))
    return brain
