"""Darwin VIII: its parts, its score, and what a run reports."""

import numpy as np

from bbd_controller.brains.darwin.subject import FAMILY
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.nao import HEAD_PITCH, HEAD_YAW
from bbd_controller.core.signals import Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.experiments.darwin8.approach import Approach, SizingRetina
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.orienting import Orienting
from bbd_controller.experiments.darwin8.task import Darwin8Task
from bbd_controller.experiments.darwin_common.microphone import cochleae
from bbd_controller.experiments.darwin_common.subjects import frozen_episode
from bbd_controller.runtime.observer import Observer, Reporting, pose, velocity
from bbd_controller.sim.arena import scenery

_HEAD = {"asked_yaw_rad": HEAD_YAW, "asked_pitch_rad": HEAD_PITCH}


def _adapters(config: Darwin8Config, context: RunContext) -> Adapters:
    retina = SizingRetina()
    inputs: list[InputAdapter] = [retina, cochleae(config.microphone, context.on_robot)]
    return Adapters(inputs, Orienting(config, Approach(config, retina, context.on_robot)))


def _evaluate(config: Darwin8Config, file: BrainFile, seeds: np.ndarray) -> Outcome:
    """A Darwin subject is tested as it is. Any other brain is given the lessons first."""
    if file.header.family == FAMILY:
        config = changed(config, {"protocol.lessons": 0}, "evaluate")
    episode = frozen_episode("darwin8", config, file, int(seeds[0]))
    episode.run(config.lesson_ticks + len(seeds) * config.trial_ticks)
    means = episode.task.score().map(np.atleast_1d).means()
    return {"steps_per_trial": config.trial_ticks, **{k: v.item() for k, v in means.items()}}


def _row(run: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    head_rad = {column: run.effectors.get(joint, 0.0) for column, joint in _HEAD.items()}
    return pose(readings) | velocity(command) | head_rad


def _progress(run: Observer) -> tuple[float, str]:
    config = run.config
    trial = (config.ticks_of(run.time_s) - config.lesson_ticks) // config.trial_ticks + 1
    target = config.protocol.target.replace("_", " ")
    stage = f"trial {trial}: it should look at" if trial > 0 else "lessons: a tone comes with"
    stage += f" the {target}"
    stage = "a tone makes what it sees the target" if run.scenery is None else stage
    return run.share, f"{run.time_s:4.0f} s, {stage}"


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    summary = f"Looked for {outcome['time_s']:.0f} s"
    summary += "." if outcome["completed"] else ", and was interrupted."
    if trials := outcome.get("trials"):
        summary += (
            f" In {len(trials)} trial{'s' * (len(trials) > 1)}, the gaze was on the "
            f"{trials[0]['target'].replace('_', ' ')} {outcome['on_target']:.0%} of the time."
        )
    return {"summary": summary}


EXPERIMENT = Experiment(
    description="Darwin VIII hears a tone while it sees one coloured shape, and should then look "
    "at that shape among others.",
    config_type=Darwin8Config,
    published_config="darwin8",
    task=Darwin8Task,
    adapters=_adapters,
    scenery=lambda config, _: scenery(config.arena),
    score=Darwin8Task.score,
    evaluate=_evaluate,
    reporting=Reporting(
        row=_row,
        progress=_progress,
        conclude=_conclude,
        figures=f"{__package__}.figures",
        picture="gaze.png",
    ),
)
