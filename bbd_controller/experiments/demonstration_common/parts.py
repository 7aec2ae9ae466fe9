"""The adapters and the reporting that experiments on demonstrations share."""

import math
from collections.abc import Callable

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, Ball
from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.brains.predictive.storage import FAMILY
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core import nao
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, Outcome
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.task import signals_of
from bbd_controller.runtime.observer import Observer, Reporting


def _training_pose(
    config: DemonstrationConfig, file: BrainFile | None
) -> tuple[dict[str, float], np.ndarray]:
    """Return the head's angles in the demonstrations, and the object's position at their start."""
    if file is None or file.header.family != FAMILY:
        return {}, np.zeros(len(BALL_SIGNALS))
    model = TrainedNetwork(file)
    if model.metadata.signals != config.signals:
        raise UserError(
            f"the brain learnt {', '.join(model.metadata.signals)}, and this run has "
            f"{', '.join(config.signals)}; give the --config and --set that it was trained with"
        )
    if not set(model.metadata.posture_rad) <= set(nao.JOINTS):
        raise UserError("the brain is damaged: its posture is not a NAO's")
    opening = model.scale.denormalise(model.opening[-1])
    return model.metadata.posture_rad, opening[: len(BALL_SIGNALS)]


def adapters(config: DemonstrationConfig, context: RunContext) -> Adapters:
    gaze_rad, usual = _training_pose(config, context.brain)
    inputs: list[InputAdapter] = [Ball(config.vision.hue_deg, usual)] if config.vision.used else []
    inputs.append(JointAngles(config.taught_joints))
    return Adapters(inputs, JointTargets(config.taught_joints, gaze_rad))


def _progress(run: Observer) -> tuple[float, str]:
    unseen = ", no object in sight" * math.isnan(run.latest.get("ball_x", 0.0))
    return run.share, f"{run.time_s:5.1f} s{unseen}"


def reporting(summarise: Callable[[Outcome], str]) -> Reporting:
    """The run's table is itself a demonstration. `summarise` returns "" for a real robot's run."""
    return Reporting(
        topics=(JOINTS_TOPIC, IMAGE_TOPIC),
        row=lambda run, readings, _: dict(
            zip(run.config.signals, signals_of(run.config, readings), strict=True)
        ),
        progress=_progress,
        conclude=lambda _, outcome: {
            "summary": summarise(outcome) or f"The brain ran for {outcome['ticks']} ticks."
        },
        figures=f"{__package__}.figures",
    )
