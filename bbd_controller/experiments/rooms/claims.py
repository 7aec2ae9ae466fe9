"""Reproduces Tani and Nolfi's result, as Tani and White report it, over several training seeds."""

from functools import partial

import numpy as np

from bbd_controller.brains.predictive.hierarchy import Hierarchy
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.rooms import figures, maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.training import RoomsTraining, simulated_travels
from bbd_controller.experiments.rooms.travels import Travel, scores, travel
from bbd_controller.learning.training_run import complete
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure

FIGURE = "experts.png"
RUNS, _QUICK_RUNS, FRESH_TRAVELS = 5, 2, 4
MOST_OF_A_PLACE, MOST_OF_A_ROOM = 0.5, 0.85


def _gates(model: Hierarchy, own: Travel) -> tuple[np.ndarray, np.ndarray]:
    """Return each level's gates at every tick."""
    lower, upper = model.recognise(own.senses)
    strides = np.arange(len(lower)) // model.metadata.network.stride
    return lower, upper[np.minimum(strides, len(upper) - 1)]


def _run(
    config: RoomsConfig, known: list[Travel], fresh: list[Travel], seed: int, is_shown: bool
) -> tuple[list[np.ndarray], FigureFiles]:
    """Return the scores for places and for rooms, trained and then untrained."""
    training_run = RoomsTraining(config, known, seed)
    model = Hierarchy(complete(training_run, config.training, seed))
    trained = scores(partial(_gates, model), known, fresh)
    initial = [first := training_run.objective([]).start, training_run.objective([first]).start]
    untrained = scores(partial(_gates, Hierarchy(training_run.brain(initial, {}))), known, fresh)
    if not is_shown:
        return [*trained, *untrained], {}
    winners = [gates.argmax(axis=1) + 1 for gates in _gates(model, fresh[0])]
    return [*trained, *untrained], render_figure(
        FIGURE, figures.draw_travel, fresh[0].points_m, winners
    )


def protocol(config: RoomsConfig, run: ReproduceContext) -> Protocol:
    fresh = [partial(travel, config, s) for s in fresh_seeds(run.seed, FRESH_TRAVELS).tolist()]
    travels = yield {"known": [partial(simulated_travels, config, run.seed)], "fresh": fresh}
    seeds = run.seeds(RUNS, _QUICK_RUNS)
    one = partial(_run, config, travels["known"][0], travels["fresh"])
    done = yield {"training": [partial(one, seed, seed == seeds[0]) for seed in seeds]}
    found, pictures = zip(*done["training"], strict=True)
    run.keep(pictures[0])
    places, rooms, born_places, born_rooms = map(np.array, zip(*found, strict=True))
    return with_figure(FIGURE, [judge_places(places, born_places), judge_rooms(rooms, born_rooms)])


def judge_places(named: np.ndarray, untrained: np.ndarray) -> Claim:
    """Both are (runs, places)."""
    each = ", ".join(f"{r:.0%} of {p}s" for p, r in zip(maze.PLACES, named.mean(0), strict=True))
    return Claim.judge(
        "Lower experts specialise in corridors, corners and junctions",
        f"no figure; our mark is over {MOST_OF_A_PLACE:.0%} of each kind, and above untrained",
        f"the winner names {each}; {named.mean():.0%} in all (runs {named.mean(1).min():.0%} to "
        f"{named.mean(1).max():.0%}), against {untrained.mean():.0%} untrained, 33% by chance",
        bool(named.mean(0).min() > MOST_OF_A_PLACE and named.mean(1).min() > untrained.mean()),
        intervals.student(dict(zip(maze.PLACES, named.T, strict=True)), "trainings", ".0%", (0, 1)),
    )


def judge_rooms(named: np.ndarray, untrained: np.ndarray) -> Claim:
    return Claim.judge(
        "The upper level tells the rooms apart",
        f"no figure; our mark is {MOST_OF_A_ROOM:.0%}",
        f"the winner names the room {named.mean():.0%} of the time (runs {named.mean(1).min():.0%} "
        f"to {named.mean(1).max():.0%}), against {untrained.mean():.0%} untrained, 50% by chance",
        bool(named.mean() >= MOST_OF_A_ROOM),
        intervals.student(named.mean(axis=1), "trainings", ".0%", (0, 1)),
    )
