"""Reproduces Tani and Nolfi's result, as Tani and White report it, over several training seeds."""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from bbd_controller.brains.predictive.hierarchy import Hierarchy
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.rooms import figures, maze, protocols
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.protocols import Guidance, hindsight_wins
from bbd_controller.experiments.rooms.training import RoomsTraining, simulated_travels
from bbd_controller.experiments.rooms.travels import Travel, scores, travel
from bbd_controller.learning.descent import trained
from bbd_controller.learning.training_run import train_stages
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim, Control, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.reproduce.intervals import SIGNIFICANT, mean_and_range, p_value_of_lower

FIGURE = "experts.png"
RUNS, _QUICK_RUNS, FRESH_TRAVELS, _NOISY_TRAVELS = 6, 4, 4, 2
MOST_OF_A_PLACE, MOST_OF_A_ROOM = 0.5, 0.85


class Run(NamedTuple):
    places: list[np.ndarray]  # Trained, untrained, and trained without competition.
    rooms: list[np.ndarray]  # Trained, and with an untrained upper level.
    generated: list[list[bool]]  # Likewise.
    guidance: list[Guidance]


def _run(
    config: RoomsConfig, known: list[Travel], fresh: list[Travel], seed: int, is_shown: bool
) -> tuple[Run, FigureFiles]:
    training_run = RoomsTraining(config, known, seed)
    done = train_stages(training_run, config.training, seed)
    model = Hierarchy(file := training_run.brain(done, {}))
    even, born_upper = training_run.objective([]), training_run.objective(done[:1]).start
    even.competes = False
    lowers = even.start, trained(even, config.training, seed), done[0]
    models = [model, *(Hierarchy(training_run.brain([each, born_upper], {})) for each in lowers)]
    names = [hindsight_wins(each, known) for each in models]
    places, rooms = zip(
        *(
            scores(own, hindsight_wins(each, fresh))
            for own, each in zip(names, models, strict=True)
        ),
        strict=True,
    )
    found = Run(
        list(places[:3]),
        [rooms[0], rooms[3]],
        [protocols.generated_rooms(each, known) for each in (model, models[3])],
        protocols.guidance(file, config.tuning, names[0], fresh[:_NOISY_TRAVELS], seed),
    )
    if not is_shown:
        return found, {}
    winners = [gates.argmax(axis=1) + 1 for gates in protocols.hindsight(model, fresh[0])]
    return found, render_figure(FIGURE, figures.draw_travel, fresh[0].points_m, winners)


def protocol(config: RoomsConfig, run: ReproduceContext) -> Protocol:
    if not hasattr(config.tuning, "top_down"):
        raise UserError("reproduce trains its own levels of experts, and takes no other brain")
    fresh = [partial(travel, config, s) for s in fresh_seeds(run.seed, FRESH_TRAVELS).tolist()]
    travels = yield {"known": [partial(simulated_travels, config, run.seed)], "fresh": fresh}
    seeds = run.seeds(RUNS, _QUICK_RUNS)
    one = partial(_run, config, travels["known"][0], travels["fresh"])
    done = yield {"training": [partial(one, seed, seed == seeds[0]) for seed in seeds]}
    found, pictures = zip(*done["training"], strict=True)
    run.keep(pictures[0])
    places, rooms, generated, guided = (
        np.swapaxes(each, 0, 1) for each in zip(*found, strict=True)
    )
    claims = (
        judge_places(places),
        judge_rooms(rooms),
        judge_generation(generated),
        judge_guidance(guided),
    )
    return with_figure(FIGURE, claims)


def judge_places(shares: np.ndarray) -> Claim:
    """Each is (runs, places): trained, untrained, and trained without competition."""
    named, untrained, even = shares
    each = ", ".join(f"{r:.0%} of {p}s" for p, r in zip(maze.PLACES, named.mean(0), strict=True))
    chance = max(p_value_of_lower(own.mean(1), named.mean(1)) for own in (untrained, even))
    return Claim.judge(
        "Lower experts specialise in corridors, corners and junctions",
        f"no figure; our criterion is over {MOST_OF_A_PLACE:.0%} of each kind, and above untrained",
        f"the winner names {each}; {mean_and_range(named.mean(1), '.0%')} in all, 33% by chance",
        named.mean(0).min() > MOST_OF_A_PLACE and named.mean(1).min() > untrained.mean(),
        intervals.student(dict(zip(maze.PLACES, named.T, strict=True)), "trainings", ".0%", (0, 1)),
        control=Control(
            f"trained without competition, they name {even.mean():.0%}, and untrained "
            f"{untrained.mean():.0%}; the larger p is {chance:.2g} by Mann and Whitney's test",
            chance < SIGNIFICANT,
        ),
    )


def judge_rooms(shares: np.ndarray) -> Claim:
    named, untrained = (each.mean(axis=1) for each in shares)
    return Claim.judge(
        "The upper level tells the rooms apart",
        f"no figure; our criterion is {MOST_OF_A_ROOM:.0%}",
        f"the winner names the room {mean_and_range(named, '.0%')} of the time, 50% by chance",
        named.mean() >= MOST_OF_A_ROOM,
        intervals.student(named, "trainings", ".0%", (0, 1)),
        control=Control(
            f"an untrained upper level on the trained lower one names "
            f"{mean_and_range(untrained, '.0%')}",
            untrained.mean() < MOST_OF_A_ROOM,
        ),
    )


def judge_generation(generated: np.ndarray) -> Claim:
    """Each is (runs, rooms): trained, and with an untrained upper level."""
    own, untrained = generated
    each = ", ".join(
        f"{r} in {prevalence.count(s)}" for r, s in zip(maze.ROOMS, own.T, strict=True)
    )
    return Claim.judge(
        "In closed loop, each room's upper expert generates that room's order of lower experts",
        f"shown in one network; our criterion is {protocols.FEWEST_CHANGES} changes of expert, "
        f"with {protocols.FAMILIAR:.0%} of the triples from the room",
        f"both rooms in {prevalence.count(own.all(axis=1))} networks; room {each}",
        prevalence.recurs(own.all(axis=1)),
        intervals.wilson(own.all(axis=1), "trainings"),
        control=prevalence.rarer(
            "rooms generated by an untrained upper level", own.ravel(), untrained.ravel()
        ),
    )


def judge_guidance(shares: np.ndarray) -> Claim:
    """`shares` is (conditions, runs, `Guidance`). The first condition has the top-down path."""
    guided, cut = shares[0], shares[1:].max(axis=0)
    gain = guided[:, 0] - cut[:, 0]
    chance = scipy.stats.ttest_1samp(gain, 0, alternative="greater").pvalue if len(gain) > 1 else 1
    text = "{:.0%} of the time; {:.0%} of places and {:.0%} of rooms are named"
    return Claim.judge(
        "The upper level's prediction helps the lower one to find the right expert through noise",
        "the upper level controls the lower one's gates; no test of it in perception",
        f"the expert that wins without noise wins {text.format(*guided.mean(axis=0))}",
        guided[:, 0].mean() > MOST_OF_A_PLACE,
        intervals.student({"gain": gain}, "trainings", "+.1%"),
        source="ours",
        control=Control(
            f"with the top-down path cut, at the best of {len(shares) - 1} settings for each "
            f"network and measure: {text.format(*cut.mean(axis=0))}; p = {chance:.2g} for the "
            "first, by a paired t test",
            chance < SIGNIFICANT,
        ),
    )
