"""A subject that forages in one process, and its score."""

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import Failure
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import RIGHT, Encounter, rightness
from bbd_controller.experiments.darwin_common.episodes import frozen
from bbd_controller.runtime.episode import Episode

_LONGEST_S_PER_BLOCK = 300


def encounters(episode: Episode) -> list[Encounter]:
    """Return those so far, with the true kind of each block."""
    return [Encounter(**event) for event in episode.simulation.events]


def meet(episode: Episode, each: int) -> list[Encounter]:
    """Forage until that many blocks of each kind are met, or for far longer than that takes."""
    events, counted = episode.simulation.events, -1
    for _ in range(round(each * _LONGEST_S_PER_BLOCK * episode.config.rate_hz)):
        if len(events) > counted:
            kinds, counted = [event["kind"] for event in events], len(events)
            if min(kinds.count("good"), kinds.count("bad")) >= each:
                break
        episode.tick()
    return encounters(episode)


def evaluate(config: Darwin7Config, file: BrainFile, seeds: np.ndarray) -> Outcome:
    """A trial is a block, met while foraging with learning off."""
    episode = frozen("darwin7", config, file, int(seeds[0]))
    simulation = episode.simulation
    while len(simulation.events) < len(seeds):
        episode.tick()
        if simulation.tick * config.dt_s > (len(simulation.events) + 1) * _LONGEST_S_PER_BLOCK:
            raise Failure(f"the robot has found only {len(simulation.events)} blocks")
    right = {kind: rightness(encounters(episode), kind) for kind in RIGHT}
    return {
        "steps_per_trial": round(simulation.tick / len(seeds)),
        "success_rate": np.concatenate(list(right.values())).mean().item(),
        **{f"{kind}_rate": each.mean().item() for kind, each in right.items() if len(each)},
    }
