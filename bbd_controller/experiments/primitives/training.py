"""What `bbd train primitives` learns from."""

from collections.abc import Mapping, Sequence

import numpy as np

from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.demonstration_common.task import tutored
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.primitives import movements, objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.task import PrimitivesTask
from bbd_controller.recording.demonstrations.samples import Demonstration

TAKE_S = 8.0


def movement_takes(config: PrimitivesConfig, seed: int) -> list[Demonstration]:
    names, takes = [*movements.MOVEMENTS] * config.task.takes, []
    time_s = np.arange(round(TAKE_S * config.rate_hz)) * config.dt_s
    for name, own in zip(names, training_seeds(seed, "takes", len(names)).tolist(), strict=True):
        stage = PrimitivesTask(config, own)
        course_rad = movements.course(name, movements.somewhere(stage.random), time_s)
        takes.append(Demonstration(name, tutored(config, stage, course_rad)))
    return takes


def object_takes(
    config: PrimitivesConfig, programs: Mapping[str, str], seed: int
) -> list[Demonstration]:
    """The ball's places are spread evenly over `task.place`."""
    takes, seeds = (
        [],
        iter(training_seeds(seed, "takes", len(programs) * config.task.takes).tolist()),
    )
    for name, program in programs.items():
        for place in np.linspace(*config.task.place, config.task.takes).tolist():
            stage = PrimitivesTask(config, next(seeds), place)
            values = tutored(config, stage, objects.course(program, place, config.dt_s))
            takes.append(Demonstration(name, values, objects.GAZE_RAD))
    return takes


def make_training_run(
    config: PrimitivesConfig, takes: Sequence[Demonstration], seed: int
) -> DemonstrationTraining:
    if not takes and config.task.kind == "objects":
        takes = object_takes(config, objects.BASIC | objects.COMBINED, seed)
    return DemonstrationTraining(config, takes or movement_takes(config, seed), seed)
