"""Reproduces the slides' demonstrations on random scenes and premises."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.relations import figures, scenes
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.experiments.relations.listener import Listener, Reply
from bbd_controller.experiments.relations.scenes import Scene, deviation_deg, random_scene
from bbd_controller.jobs.job import in_pieces
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure

SCENES_FIGURE, STAGES_FIGURE, MAP_FIGURE = "scenes.png", "stages.png", "map.png"
PREMISES = """There is a cyan object above a green object.
There is a red object to the left of the green object.
There is a blue object to the right of the red object.
There is an orange object to the left of the blue object."""
_PUBLISHED, _PASS_SHARE = "shown, without a success rate", 0.95
_QUICK_SCENES, _IN_A_JOB = 20, 20
_SLIDES_MAPS = 10  # The first is shown and judged, and all give the interval.
_MARKED_WITHIN_PX = 8  # Less than a can's radius.
_NAMED_WITHIN_DEG, _UNNAMED_BEYOND_DEG = 45, 75


class _Case(NamedTuple):
    seed: int
    has_match: bool
    alone: bool


def is_right(listener: Listener, scene: Scene, reply: Reply) -> bool:
    if scene.answer is None:
        return not reply.is_match and not reply.target.any()
    marked_px = listener.middle_px(reply.target)
    if not reply.is_match or marked_px is None:
        return False
    if scene.sentence.relation:
        return bool(abs(complex(*marked_px) - scene.pixels[scene.answer]) < _MARKED_WITHIN_PX)
    deviation = {r: deviation_deg(scene.pixels[0] - scene.pixels[1], r) for r in scenes.DIRECTIONS}
    needed = {r for r, angle in deviation.items() if angle <= _NAMED_WITHIN_DEG}
    allowed = {r for r, angle in deviation.items() if angle < _UNNAMED_BEYOND_DEG}
    return needed <= {*reply.relations} <= allowed


def satisfies(listener: Listener, premises: Sequence[Sentence]) -> bool:
    """Return whether the map has each object once, apart from the others, and fits the premises."""
    masks = listener.objects()
    if set(masks) != {colour for each in premises for colour in (each.target, each.reference)}:
        return False
    at = {colour: complex(*listener.middle_px(mask) or ()) for colour, mask in masks.items()}
    is_compact = all(np.ptp(np.argwhere(mask), axis=0).max() < 5 for mask in masks.values())
    offsets = [(at[each.target] - at[each.reference], str(each.relation)) for each in premises]
    is_apart = np.sum(list(masks.values()), axis=0).max() == 1
    fits = all(deviation_deg(*offset) < scenes.HOLDS_WITHIN_DEG for offset in offsets)
    return is_compact and is_apart and fits


def random_premises(listener: Listener, seed: int) -> list[Sentence]:
    """Return four, each of which ties a new object to an old one, as its target or reference."""
    random, premises = np.random.default_rng(seed), []
    colours = list(map(str, random.permutation(listener.colours)))
    for new in range(1, 5):
        pair = colours[new], colours[random.integers(new)]
        target, reference = map(str, random.permutation(pair))
        premises.append(Sentence(target, str(random.choice(list(scenes.DIRECTIONS))), reference))
    return premises


def _share(
    claim: str, right: Sequence[bool], things: str, figure: str, more: str = "", holds: bool = True
) -> Claim:
    holds = holds and np.mean(right).item() >= _PASS_SHARE
    measured, interval = f"{sum(right)} of {len(right)} {things}", intervals.wilson(right, things)
    return Claim.judge(claim, _PUBLISHED, measured + more, holds, interval, figure)


def _ask(config: RelationsConfig, listener: Listener, case: _Case) -> tuple[Scene, Reply]:
    scene = random_scene(config, *case)
    listener.look(scene.picture, case.seed)
    return scene, listener.hear(scene.sentence)


def _scenes(config: RelationsConfig, cases: list[_Case]) -> list[bool]:
    listener = Listener(config)
    return [is_right(listener, *_ask(config, listener, case)) for case in cases]


def _pictures(config: RelationsConfig, cases: list[_Case]) -> FigureFiles:
    listener, shown, stages = Listener(config), [], {}
    for case in cases:
        scene, reply = _ask(config, listener, case)
        shown.append((scene.picture, listener.cell_px, reply))
        if len(shown) == 2:
            stages = render_figure(
                STAGES_FIGURE, figures.draw_stages, *shown[-1], listener.network.u
            )
    return stages | render_figure(SCENES_FIGURE, figures.draw_replies, shown)


def _build(listener: Listener, seed: int, premises: Sequence[Sentence]) -> bool:
    listener.imagine(seed)
    taken = [listener.hear(each).is_match for each in premises]
    return all(taken) and satisfies(listener, premises)


def _slides_map(
    config: RelationsConfig, seed: int, is_shown: bool
) -> tuple[bool, str, FigureFiles]:
    listener = Listener(config)
    holds = _build(listener, seed, listener.parse(PREMISES))
    picture = render_figure(MAP_FIGURE, figures.draw_map, listener.objects()) if is_shown else {}
    replies = [listener.hear(Sentence("blue", None, other, True)) for other in ("red", "green")]
    measured = f"the map {'satisfies' if holds else 'does not satisfy'} them; " + "; ".join(
        reply.where if reply.is_match else f"no answer to {reply.sentence}" for reply in replies
    )
    return holds and replies[0].relations == ["right"], measured, picture


def _maps(config: RelationsConfig, seeds: list[tuple[int, int]]) -> list[tuple[bool, bool]]:
    """Return whether each numbered seed's map was built, and a premise's reverse refused."""
    listener, found = Listener(config), []
    for number, seed in seeds:
        premises = random_premises(listener, seed)
        built = _build(listener, seed, premises)
        target, relation, reference, _ = premises[number % len(premises)]
        found.append((built, not listener.hear(Sentence(reference, relation, target)).is_match))
    return found


def protocol(config: RelationsConfig, run: ReproduceContext) -> Protocol:
    count = run.size(config.scenes.count, _QUICK_SCENES)
    seeds = fresh_seeds(run.seed, 2 * count + count // 4).tolist()
    picks = [_Case(seed, number % 4 > 0, False) for number, seed in enumerate(seeds[:count])]
    wheres, map_seeds = [_Case(s, True, True) for s in seeds[count : 2 * count]], seeds[2 * count :]
    slides = map_seeds[:_SLIDES_MAPS]
    done = yield {
        "pictures": [partial(_pictures, config, picks[:4] + wheres[:2])],
        "scenes": [partial(_scenes, config, c) for c in in_pieces(picks + wheres, _IN_A_JOB)],
        "slides": [partial(_slides_map, config, seed, seed == slides[0]) for seed in slides],
        "maps": [partial(_maps, config, s) for s in in_pieces([*enumerate(map_seeds)], _IN_A_JOB)],
    }
    right = [each for some in done["scenes"] for each in some]
    built, refused = zip(*(each for some in done["maps"] for each in some), strict=True)
    holds, measured, pictures = zip(*done["slides"], strict=True)
    run.keep(done["pictures"][0] | pictures[0])
    said, unmatched = right[count:], right[:count:4]
    return [
        _share(
            "A relation picks its object from others of its colour, or finds that none matches",
            right[:count],
            "scenes",
            STAGES_FIGURE,
            f", with {sum(unmatched)} of the {len(unmatched)} that have no match",
            np.mean(unmatched).item() >= _PASS_SHARE,
        ),
        _share("It says where one object is, relative to another", said, "scenes", SCENES_FIGURE),
        Claim.judge(
            "The slides' four premises give a map that satisfies them all, and answers from it",
            _PUBLISHED,
            f"{measured[0]}. It holds in {sum(holds)} of {len(holds)} noisy runs",
            holds[0],
            intervals.wilson(holds, "runs"),
            MAP_FIGURE,
        ),
        _share(
            "Four random premises give a map that satisfies them all", built, "maps", MAP_FIGURE
        ),
        _share("The reverse of an earlier premise is refused", refused, "maps", MAP_FIGURE),
    ]
