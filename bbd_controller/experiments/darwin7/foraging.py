"""Runs and scores a foraging subject in this process."""

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import Failure
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import CORRECT, Encounter, correct
from bbd_controller.experiments.darwin_common.subjects import frozen_episode
from bbd_controller.runtime.episode import Episode

_TIMEOUT_S_PER_BLOCK = 300


def encounters(episode: Episode) -> list[Encounter]:
    """Return the encounters so far, with the true kind of each block."""
    return [Encounter(**event) for event in episode.simulation.events]


def forage_until(episode: Episode, each: int) -> list[Encounter]:
    """Run until `each` blocks of each kind have been met, or until a generous timeout."""
    events, counted = episode.simulation.events, -1
    for _ in range(round(each * _TIMEOUT_S_PER_BLOCK * episode.config.rate_hz)):
        if len(events) > counted:
            kinds, counted = [event["kind"] for event in events], len(events)
            if min(kinds.count("good"), kinds.count("bad")) >= each:
                break
        episode.tick()
    return encounters(episode)


def evaluate(config: Darwin7Config, file: BrainFile, seeds: np.ndarray) -> Outcome:
    """A trial is a block, met while foraging with learning off."""
    episode = frozen_episode("darwin7", config, file, int(seeds[0]))
    simulation = episode.simulation
    while len(simulation.events) < len(seeds):
        episode.tick()
        if simulation.tick * config.dt_s > (len(simulation.events) + 1) * _TIMEOUT_S_PER_BLOCK:
            raise Failure(f"the robot has found only {len(simulation.events)} blocks")
    right = {kind: correct(encounters(episode), kind) for kind in CORRECT}
    return {
        "steps_per_trial": round(simulation.tick / len(seeds)),
        "success_rate": np.concatenate(list(right.values())).mean().item(),
        **{f"{kind}_rate": each.mean().item() for kind, each in right.items() if len(each)},
    }
