"""The protocol's jobs: sentences about random scenes, and maps from premises."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.core.errors import Failure
from bbd_controller.experiments.relations import figures, scoring
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.experiments.relations.listener import Listener, Reply
from bbd_controller.experiments.relations.scenes import DIRECTIONS, Scene, random_scene
from bbd_controller.reproduce.context import FigureFiles, render_figure

SCENES_FIGURE, STAGES_FIGURE, MAP_FIGURE = "scenes.png", "stages.png", "map.png"
PREMISES = """There is a cyan object above a green object.
There is a red object to the left of the green object.
There is a blue object to the right of the red object.
There is an orange object to the left of the blue object."""


class Case(NamedTuple):
    seed: int
    has_match: bool
    alone: bool


class Answer(NamedTuple):
    is_right: bool
    is_exact: bool  # Right with no tolerance at the edge of a relation.
    is_bound: bool
    cans: list[tuple[float, bool]]  # Each target's angle from the axis, and whether it is marked.


class Map(NamedTuple):
    holds: bool
    refuses: bool  # The reverse of one premise.


class SlidesMap(NamedTuple):
    holds: bool
    told: str
    pictures: FigureFiles


def _hear(listener: Listener, sentence: Sentence) -> Reply | None:
    """Return None if the fields do not settle, which counts as a wrong answer."""
    try:
        return listener.hear(sentence)
    except Failure:
        return None


def _show(config: RelationsConfig, listener: Listener, case: Case) -> Scene:
    listener.look((scene := random_scene(config, *case)).picture, case.seed)
    return scene


def _answer(listener: Listener, scene: Scene) -> Answer:
    reply = _hear(listener, scene.sentence)
    is_bound = scoring.binds(listener, scene)
    if reply is None or scene.sentence.relation is None:
        is_right = reply is not None and reply.is_match and scoring.names(listener, scene, reply)
        return Answer(is_right, is_right, is_bound, [])
    right, exact = (scoring.picks(listener, scene, reply, t) for t in (scoring.TOLERANCE_DEG, 0))
    marked = scoring.marked_cans(listener, scene, reply).tolist()
    return Answer(
        right, exact, is_bound, [*zip(scene.deviations_deg.tolist(), marked, strict=True)]
    )


def answers(config: RelationsConfig, ablation: Ablation | None, cases: list[Case]) -> list[Answer]:
    listener = Listener(config, ablation)
    return [_answer(listener, _show(config, listener, case)) for case in cases]


def pictures(config: RelationsConfig, cases: list[Case]) -> FigureFiles:
    """The stages are those of the first match, or else of the last scene."""
    listener, shown, u = Listener(config), [], dict[str, np.ndarray]()
    for case in cases:
        scene = _show(config, listener, case)
        shown.append((scene.picture, listener.cell_px, reply := listener.hear(scene.sentence)))
        if not u and (reply.is_match or case == cases[-1]):
            staged, u = shown[-1], {name: each.copy() for name, each in listener.network.u.items()}
    stages = render_figure(STAGES_FIGURE, figures.draw_stages, *staged, u)
    return stages | render_figure(SCENES_FIGURE, figures.draw_replies, shown)


def _build(listener: Listener, seed: int, premises: Sequence[Sentence]) -> bool:
    listener.imagine(seed)
    is_taken = all((reply := _hear(listener, each)) and reply.is_match for each in premises)
    return is_taken and scoring.satisfies(listener, premises)


def slides_maps(
    config: RelationsConfig, ablation: Ablation | None, seeds: list[int]
) -> list[SlidesMap]:
    """The first map is drawn, unless it is a control's."""
    listener, found = Listener(config, ablation), []
    for seed in seeds:
        holds, drawn = _build(listener, seed, listener.parse(PREMISES)), {}
        if seed == seeds[0] and not ablation:
            drawn = render_figure(MAP_FIGURE, figures.draw_map, listener.objects())
        replies = [_hear(listener, Sentence("blue", None, to, True)) for to in ("red", "green")]
        told = "; ".join(each.where if each and each.is_match else "no answer" for each in replies)
        holds = holds and replies[0] is not None and replies[0].relations == ["right"]
        found.append(SlidesMap(holds, told, drawn))
    return found


def _random_premises(listener: Listener, random: np.random.Generator) -> list[Sentence]:
    """Return four, each of which ties a new object to an old one, as its target or reference."""
    colours, premises = list(map(str, random.permutation(listener.colours))), []
    for new in range(1, 5):
        pair = colours[new], colours[random.integers(new)]
        target, reference = map(str, random.permutation(pair))
        premises.append(Sentence(target, str(random.choice(list(DIRECTIONS))), reference))
    return premises


def random_maps(config: RelationsConfig, ablation: Ablation | None, seeds: list[int]) -> list[Map]:
    listener, found = Listener(config, ablation), []
    for seed in seeds:
        premises = _random_premises(listener, random := np.random.default_rng(seed))
        holds = _build(listener, seed, premises)
        target, relation, reference, _ = premises[random.integers(len(premises))]
        reply = _hear(listener, Sentence(reference, relation, target))
        found.append(Map(holds, holds and reply is not None and not reply.is_match))
    return found
