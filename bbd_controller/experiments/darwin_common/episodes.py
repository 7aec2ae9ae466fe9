"""Episodes for a subject that goes on from one to the next."""

from typing import Any

from bbd_controller.brains.family import Family
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.runner import TickRunner
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.episode import Episode, Simulation
from bbd_controller.runtime.setup import Setup


def resumed(name: str, config: Any, brain: Family, seed: int) -> Episode:
    """Return a new episode for a brain as it is now, under the config's tuning."""
    setup = Setup.of(name, config)
    brain.tune(flatten(config.tuning))
    runner = TickRunner(brain, setup.experiment.adapters(config, RunContext(seed=seed)))
    return Episode(config, runner, Simulation(config, setup.make_task(seed)))


def frozen(name: str, config: Any, file: BrainFile, seed: int) -> Episode:
    """Return an episode in which the brain does not learn, if its family can be told so."""
    if "learning" in flatten(config.tuning) and not file.code:
        config = changed(config, {"tuning.learning": False}, "evaluate")
    return Setup.of(name, config).episode(RunContext(file, seed))
