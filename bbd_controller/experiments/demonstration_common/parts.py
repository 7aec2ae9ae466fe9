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


def _as_taught(
    config: DemonstrationConfig, file: BrainFile | None
) -> tuple[dict[str, float], np.ndarray]:
    """Return where the head was in the takes, and where the object was at their start."""
    if file is None or file.header.family != FAMILY:
        return {}, np.zeros(len(BALL_SIGNALS))
    taught = TrainedNetwork(file)
    if taught.card.signals != config.signals:
        raise UserError(
            f"the brain learnt {', '.join(taught.card.signals)}, and this run has "
            f"{', '.join(config.signals)}; give the --config and --set that it was trained with"
        )
    if not set(taught.card.posture_rad) <= set(nao.JOINTS):
        raise UserError("the brain is damaged: its posture is not a NAO's")
    return taught.card.posture_rad, taught.scale.outward(taught.opening[-1])[: len(BALL_SIGNALS)]


def adapters(config: DemonstrationConfig, context: RunContext) -> Adapters:
    gaze_rad, usual = _as_taught(config, context.brain)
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
