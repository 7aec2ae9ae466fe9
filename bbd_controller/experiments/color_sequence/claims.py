"""The slides' task, in random arenas."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import Scenery
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.live import scores, trial
from bbd_controller.experiments.color_sequence.world import SequenceWorld
from bbd_controller.world.arena import corners

FILES = ("sequence.png",)
_PASS_SHARE = 0.95


def scenery(config: ColorSequenceConfig, seed: int) -> Scenery:
    return Scenery(None, 0.0, corners(config.arena))


def _draw(config: ColorSequenceConfig, file: BrainFile, seed: int, path: Path) -> None:
    from bbd_controller.experiments.color_sequence.figures import draw_trial

    kept: dict[str, list[Any]] = defaultdict(list)

    def watch(world: SequenceWorld, runner: TickRunner) -> None:
        brain: Any = runner.brain
        kept["points_m"].append([world.rover.place_m.real, world.rover.place_m.imag])
        for name in ("ordinal", "intention", "satisfaction", "target", "arrived"):
            kept[name].append(brain.network.rates.get(name, np.zeros(1)).copy())

    outcome = trial(config, file, seed, watch)
    series = {name: np.array(values) for name, values in kept.items()}
    draw_trial(path, series, config.dt_s, scenery(config, seed), outcome)


def reproduce(
    config: ColorSequenceConfig, folder: Path, seed: int, workers: int, show: OnProgress
) -> list[Claim]:
    file, count, claims = open_brain(Path(config.brain)), config.task.arenas, []
    conditions: dict[str, dict[str, Any]] = {
        f"Shown {config.task.sequence} once, it finds them in that order": {},
        "So it does for random sequences": {"task.sequence": "random"},
        "So it does when a target is moved away during the approach": {
            "task.sequence": "random",
            "task.moves_target": True,
        },
    }
    seeds = fresh_seeds(seed, len(conditions) * count).reshape(-1, count).tolist()
    _draw(config, file, seeds[0][0], folder / FILES[0])
    for done, (claim, changes) in enumerate(conditions.items()):
        own, trials = changed(config, changes, "the protocol"), []
        for number, each in enumerate(seeds[done], done * count):
            show(
                number / (len(conditions) * count),
                f"arena {number + 1} of {len(conditions) * count}",
            )
            trials.append(trial(own, file, each))
        # A trial in which no target came to be moved has not shown that it could be.
        right = sum(
            each["success"] and each["target_moved"] == own.task.moves_target for each in trials
        )
        means = scores(trials)
        measured = (
            f"{right} of {count} arenas, in {means['steps_per_trial'] * config.dt_s:.0f} s and "
            f"touching {means['cans_touched']:.2f} cans on average"
        )
        if unmoved := sum(own.task.moves_target and not each["target_moved"] for each in trials):
            measured += f"; {unmoved} count as failed because no target came to be moved"
        holds = right >= _PASS_SHARE * count
        claims.append(Claim.judge(claim, "shown, without a success rate", measured, holds))
    return claims
