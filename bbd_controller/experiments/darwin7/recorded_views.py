"""Records the retina's images on each approach to a block, to show to other subjects.

With taste withheld, a naive subject's path does not depend on IT. So showing it a clip is the same
as letting it make that approach, and the classes and their order can be chosen.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import Failure
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin_common.subjects import episode_with

CLASSES = ("blob", "horizontal", "vertical")
Clips: TypeAlias = dict[str, list[np.ndarray]]  # By class; each is (frame, row, column).
VIEWS = (6, 10, 14, -1)  # Frames of a clip, from afar to the gripper.
_CLIP_CYCLES = 29  # The end of an approach, and the time in the gripper.
_RESPONSE_CYCLES = 20  # IT overshoots at first, and has settled by then.
_TIMEOUT_S_PER_CLIP = 1000


def record_clips(config: Darwin7Config, brain: DarwinBrain, seed: int, each: int) -> Clips:
    """Return `each` clips of every class. Stripes are classed by their final orientation."""
    settings = {"blocks.tastes": "withheld", "blocks.striped_share": 2 / 3}
    settings |= {"blocks.patterned": True, "tuning.learning": False}
    brain.reset(seed)
    episode = episode_with("darwin7", changed(config, settings, "films"), brain, seed)
    clips: Clips = {name: [] for name in CLASSES}
    frames: list[np.ndarray] = []
    task, length = episode.task, _CLIP_CYCLES
    for _ in range(round(each * _TIMEOUT_S_PER_CLIP * config.rate_hz)):
        met = len(episode.simulation.events)
        episode.tick()
        frames = [*frames[1 - length :], brain.network.rates["Retina"].copy()]
        if len(episode.simulation.events) > met and len(frames) == length:
            block = task.block_ahead()
            lies_across = abs(math.sin(task.blocks.poses[block, 2] - task.pose[2])) > 0.5**0.5
            stripes = "horizontal" if lies_across else "vertical"
            clips[stripes if task.blocks.is_striped[block] else "blob"].append(np.array(frames))
            if min(map(len, clips.values())) >= each:
                return {name: own[:each] for name, own in clips.items()}
    raise Failure("the robot found too few blocks to record")


def show(brain: DarwinBrain, frames: Iterable[np.ndarray]) -> None:
    """Step a brain on images alone."""
    inputs = {channel.name: np.zeros(channel.shape, np.float32) for channel in brain.inputs}
    for frame in frames:
        brain.step({**inputs, "image": frame})


def response_to(brain: DarwinBrain, frame: np.ndarray) -> np.ndarray:
    """Return IT's rates after one frame is held, from rest. The brain is left as it was."""
    network = brain.network
    before, was_learning = network.all_rates.copy(), network.is_learning
    network.all_rates[:], network.is_learning = 0, False
    show(brain, [frame] * _RESPONSE_CYCLES)
    pattern = network.rates["IT"].flatten()
    network.all_rates[:], network.is_learning = before, was_learning
    return pattern


def responses(brain: DarwinBrain, clips: Clips, frames: tuple[int, ...] = VIEWS) -> np.ndarray:
    """Return IT's patterns as (class, clip, view, unit)."""
    return np.array(
        [[[response_to(brain, clip[at]) for at in frames] for clip in clips[c]] for c in CLASSES]
    )
