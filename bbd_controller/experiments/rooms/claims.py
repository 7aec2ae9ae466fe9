"""Tani and Nolfi's result, as Tani and White tell it, rerun over several training seeds."""

from functools import partial
from pathlib import Path

import numpy as np

from bbd_controller.brains.predictive.hierarchy import Hierarchy
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.batch import Travel, scores, travel
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.teaching import RoomsCourse, simulated_travels
from bbd_controller.learning.course import complete

(MAPS_FIGURE,) = FILES = ("experts.png",)
RUNS, FRESH_TRAVELS = 5, 4
MOST_OF_A_PLACE, MOST_OF_A_ROOM = 0.5, 0.85


def _gates(mind: Hierarchy, own: Travel) -> tuple[np.ndarray, np.ndarray]:
    """Return each level's gates at every tick."""
    lower, upper = mind.recognise(own.senses)
    strides = np.arange(len(lower)) // mind.card.network.stride
    return lower, upper[np.minimum(strides, len(upper) - 1)]


def reproduce(
    config: RoomsConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.rooms import figures  # matplotlib loads slowly.

    on_progress(0.0, "simulating the travels")
    known = simulated_travels(config, seed)
    fresh = [travel(config, own) for own in fresh_seeds(seed, FRESH_TRAVELS).tolist()]
    trained, untrained = [], []
    for run, own in enumerate(range(seed * RUNS, (seed + 1) * RUNS)):
        on_progress(run / RUNS, f"training {run + 1} of {RUNS}")
        course = RoomsCourse(config, known, own)
        mind = Hierarchy(complete(course, config.training, own))
        trained.append(scores(partial(_gates, mind), known, fresh))
        born = [first := course.lesson([]).start, course.lesson([first]).start]
        newborn = Hierarchy(course.brain(born, {}))
        untrained.append(scores(partial(_gates, newborn), known, fresh))
        if run == 0:
            winners = [gates.argmax(axis=1) + 1 for gates in _gates(mind, fresh[0])]
            x_m, y_m = fresh[0].points_m.T
            figures.draw_maps(folder / MAPS_FIGURE, x_m, y_m, winners, "A fresh travel")
    places, rooms = map(np.array, zip(*trained, strict=True))
    born_places, born_rooms = map(np.array, zip(*untrained, strict=True))
    return [judge_places(places, born_places), judge_rooms(rooms, born_rooms)]


def judge_places(named: np.ndarray, untrained: np.ndarray) -> Claim:
    """Both are (runs, places)."""
    each = ", ".join(f"{r:.0%} of {p}s" for p, r in zip(maze.PLACES, named.mean(0), strict=True))
    return Claim.judge(
        "Lower experts specialise in corridors, corners and junctions",
        f"no figure; our mark is over {MOST_OF_A_PLACE:.0%} of each kind, and above untrained",
        f"the winner names {each}; {named.mean():.0%} in all (runs {named.mean(1).min():.0%} to "
        f"{named.mean(1).max():.0%}), against {untrained.mean():.0%} untrained, 33% by chance",
        bool(named.mean(0).min() > MOST_OF_A_PLACE and named.mean(1).min() > untrained.mean()),
    )


def judge_rooms(named: np.ndarray, untrained: np.ndarray) -> Claim:
    return Claim.judge(
        "The upper level tells the rooms apart",
        f"no figure; our mark is {MOST_OF_A_ROOM:.0%}",
        f"the winner names the room {named.mean():.0%} of the time (runs {named.mean(1).min():.0%} "
        f"to {named.mean(1).max():.0%}), against {untrained.mean():.0%} untrained, 50% by chance",
        bool(named.mean() >= MOST_OF_A_ROOM),
    )
