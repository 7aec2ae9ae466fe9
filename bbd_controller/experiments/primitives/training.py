"""The training data of `bbd train primitives`."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.demonstration_common.task import demonstrate
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.primitives import movements, objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.task import PrimitivesTask
from bbd_controller.recording.demonstrations.samples import Demonstration

_DEMONSTRATION_S = 8.0


def movement_demonstrations(
    config: PrimitivesConfig, seed: int, taught: Iterable[str] = movements.MOVEMENTS
) -> list[Demonstration]:
    names, demos = [*taught] * config.task.takes, []
    time_s = np.arange(round(_DEMONSTRATION_S * config.rate_hz)) * config.dt_s
    for name, own in zip(names, training_seeds(seed, "takes", len(names)).tolist(), strict=True):
        task = PrimitivesTask(config, own)
        start_rad = movements.random_posture_rad(task.random)
        trajectory_rad = movements.trajectory(name, start_rad, time_s)
        demos.append(Demonstration(name, demonstrate(config, task, trajectory_rad)))
    return demos


def object_demonstrations(
    config: PrimitivesConfig, programs: Mapping[str, str], seed: int
) -> list[Demonstration]:
    """The ball's places are spread evenly over `task.place`."""
    seeds = iter(training_seeds(seed, "takes", len(programs) * config.task.takes).tolist())
    demos = []
    for name, program in programs.items():
        for place in np.linspace(*config.task.place, config.task.takes).tolist():
            task = PrimitivesTask(config, next(seeds), place)
            values = demonstrate(config, task, objects.trajectory(program, place, config))
            demos.append(Demonstration(name, values, objects.GAZE_RAD))
    return demos


def make_training_run(
    config: PrimitivesConfig, demos: Sequence[Demonstration], seed: int
) -> DemonstrationTraining:
    if not demos and config.task.kind == "objects":
        demos = object_demonstrations(config, objects.PROGRAMS, seed)
    return DemonstrationTraining(config, demos or movement_demonstrations(config, seed), seed)
