"""What the retina saw on each approach of free foraging, to show to other subjects.

With taste withheld a naive subject's path does not depend on IT, so showing it a film is the same
as letting it make that approach, and the classes and their order can then be chosen.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import Failure
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin_common.episodes import resumed

CLASSES = ("blob", "horizontal", "vertical")
Films: TypeAlias = dict[str, list[np.ndarray]]  # By class; each is (frame, row, column).
VIEWS = (6, 10, 14, -1)  # Frames of a film, from afar to the gripper.
_FILM_CYCLES = 29  # The end of an approach, and the time in the gripper.
_REST_CYCLES = 5  # Of darkness between two films.
_GLANCE_CYCLES = 20  # IT overshoots at first, and has settled by then.
_LONGEST_S_PER_FILM = 1000


def shoot(config: Darwin7Config, brain: DarwinBrain, seed: int, each: int) -> Films:
    """Return `each` films of every class. Stripes are classed by how they lie at the end."""
    settings = {"blocks.tastes": "withheld", "blocks.striped_share": 2 / 3}
    settings |= {"blocks.patterned": True, "tuning.learning": False}
    brain.reset(seed)
    foraging = resumed("darwin7", changed(config, settings, "films"), brain, seed)
    films: Films = {name: [] for name in CLASSES}
    frames: list[np.ndarray] = []
    world, length = foraging.task, _FILM_CYCLES
    for _ in range(round(each * _LONGEST_S_PER_FILM * config.rate_hz)):
        met = len(foraging.simulation.events)
        foraging.tick()
        frames = [*frames[1 - length :], brain.network.rates["Retina"].copy()]
        if len(foraging.simulation.events) > met and len(frames) == length:
            block = world.block_ahead()
            lies_across = abs(math.sin(world.blocks.poses[block, 2] - world.pose[2])) > 0.5**0.5
            stripes = "horizontal" if lies_across else "vertical"
            films[stripes if world.blocks.is_striped[block] else "blob"].append(np.array(frames))
            if min(map(len, films.values())) >= each:
                return {name: reel[:each] for name, reel in films.items()}
    raise Failure("the robot found too few blocks to film")


def show(brain: DarwinBrain, frames: Iterable[np.ndarray]) -> None:
    """Step a brain on images alone."""
    inputs = {channel.name: np.zeros(channel.shape, np.float32) for channel in brain.inputs}
    for frame in frames:
        brain.step({**inputs, "image": frame})


def reel(films: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Return the frames of one film after another, with a rest after each."""
    return [frame for film in films for frame in (*film, *[0 * film[0]] * _REST_CYCLES)]


def glance(brain: DarwinBrain, frame: np.ndarray) -> np.ndarray:
    """Return IT's rates after a look at one view, from rest. The brain is left as it was."""
    network = brain.network
    before, was_learning = network.all_rates.copy(), network.is_learning
    network.all_rates[:], network.is_learning = 0, False
    show(brain, [frame] * _GLANCE_CYCLES)
    pattern = network.rates["IT"].flatten()
    network.all_rates[:], network.is_learning = before, was_learning
    return pattern


def views(brain: DarwinBrain, films: Films, frames: tuple[int, ...] = VIEWS) -> np.ndarray:
    """Return IT's patterns as (class, film, view, unit)."""
    return np.array(
        [[[glance(brain, film[at]) for at in frames] for film in films[name]] for name in CLASSES]
    )
