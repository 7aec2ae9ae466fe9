"""The slides' demonstrations, on random scenes and premises. Only the scoring knows geometry."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.relations import scenes
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.experiments.relations.listener import Listener, Reply
from bbd_controller.experiments.relations.scenes import Scene, astray_deg, random_scene

FILES = "scenes.png", "stages.png", "map.png"
PREMISES = """There is a cyan object above a green object.
There is a red object to the left of the green object.
There is a blue object to the right of the red object.
There is an orange object to the left of the blue object."""
_PUBLISHED, _PASS_SHARE = "shown, without a success rate", 0.95
_MARKED_WITHIN_PX = 8  # Less than a can's radius.
_NAMED_WITHIN_DEG, _UNNAMED_BEYOND_DEG = 45, 75


def is_right(listener: Listener, scene: Scene, reply: Reply) -> bool:
    if scene.answer is None:
        return not reply.is_match and not reply.target.any()
    marked_px = listener.middle_px(reply.target)
    if not reply.is_match or marked_px is None:
        return False
    if scene.sentence.relation:
        return bool(abs(complex(*marked_px) - scene.pixels[scene.answer]) < _MARKED_WITHIN_PX)
    astray = {r: astray_deg(scene.pixels[0] - scene.pixels[1], r) for r in scenes.DIRECTIONS}
    needed = {r for r, angle in astray.items() if angle <= _NAMED_WITHIN_DEG}
    return needed <= {*reply.relations} <= {r for r in astray if astray[r] < _UNNAMED_BEYOND_DEG}


def satisfies(listener: Listener, premises: Sequence[Sentence]) -> bool:
    """Return whether the map has each object once, apart from the others, and as it was told."""
    masks = listener.objects()
    if set(masks) != {colour for each in premises for colour in (each.target, each.reference)}:
        return False
    at = {colour: complex(*listener.middle_px(mask) or ()) for colour, mask in masks.items()}
    is_compact = all(np.ptp(np.argwhere(mask), axis=0).max() < 5 for mask in masks.values())
    offsets = [(at[each.target] - at[each.reference], str(each.relation)) for each in premises]
    is_apart = np.sum(list(masks.values()), axis=0).max() == 1
    return (
        is_compact and is_apart and all(astray_deg(*o) < scenes.HOLDS_WITHIN_DEG for o in offsets)
    )


def random_premises(listener: Listener, seed: int) -> list[Sentence]:
    """Return four, each of which ties a new object to an old one, as its target or reference."""
    random, premises = np.random.default_rng(seed), []
    colours = list(map(str, random.permutation(listener.colours)))
    for new in range(1, 5):
        target, reference = map(
            str, random.permutation([colours[new], colours[random.integers(new)]])
        )
        premises.append(Sentence(target, str(random.choice(list(scenes.DIRECTIONS))), reference))
    return premises


def _share(claim: str, right: Sequence[bool], things: str, holds: bool = True) -> Claim:
    measured = f"{sum(right)} of {len(right)} {things}"
    return Claim.judge(claim, _PUBLISHED, measured, holds and np.mean(right).item() >= _PASS_SHARE)


def _pictures(
    config: RelationsConfig, listener: Listener, folder: Path, seeds: list[int], show: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.relations import figures

    count, shown, right = config.scenes.count, [], []
    for number, seed in enumerate(seeds[: 2 * count]):
        show(0.8 * number / (2 * count), f"scene {number + 1} of {2 * count}")
        is_where = number >= count
        scene = random_scene(config, seed, is_where or number % 4 > 0, alone=is_where)
        listener.look(scene.picture, seed)
        reply = listener.hear(scene.sentence)
        right.append(is_right(listener, scene, reply))
        if number % count < (2 if is_where else 4):
            shown.append((scene.picture, listener.cell_px, reply))
        if number == 1:
            figures.draw_stages(folder / FILES[1], *shown[-1], listener.network.u)
    figures.draw_replies(folder / FILES[0], shown)
    grounded, unmatched = right[:count], right[:count:4]
    things = f"scenes, with {sum(unmatched)} of the {len(unmatched)} that have no match"
    claim = "A relation picks its object from others of its colour, or finds that none matches"
    return [
        _share(claim, grounded, things, np.mean(unmatched).item() >= _PASS_SHARE),
        _share("It says where one object is, relative to another", right[count:], "scenes"),
    ]


def _maps(listener: Listener, folder: Path, seeds: list[int], show: OnProgress) -> list[Claim]:
    from bbd_controller.experiments.relations import figures

    listener.imagine(seeds[0])
    premises = listener.parse(PREMISES)
    taken = [listener.hear(each).is_match for each in premises]
    holds = all(taken) and satisfies(listener, premises)
    figures.draw_map(folder / FILES[2], listener.objects())
    replies = [listener.hear(Sentence("blue", None, other, True)) for other in ("red", "green")]
    measured = f"the map {'satisfies' if holds else 'does not satisfy'} them; " + "; ".join(
        reply.where if reply.is_match else f"no answer to {reply.sentence}" for reply in replies
    )
    claim = "The slides' four premises give a map that satisfies them all, and answers from it"
    first = Claim.judge(claim, _PUBLISHED, measured, holds and replies[0].relations == ["right"])
    built, refused = [], []
    for number, seed in enumerate(seeds):
        show(0.8 + 0.2 * number / len(seeds), f"map {number + 1} of {len(seeds)}")
        listener.imagine(seed)
        premises = random_premises(listener, seed)
        taken = [listener.hear(each).is_match for each in premises]
        built.append(all(taken) and satisfies(listener, premises))
        target, relation, reference, _ = premises[number % len(premises)]
        refused.append(not listener.hear(Sentence(reference, relation, target)).is_match)
    return [
        first,
        _share("Four random premises give a map that satisfies them all", built, "maps"),
        _share("The reverse of an earlier premise is refused", refused, "maps"),
    ]


def reproduce(
    config: RelationsConfig, folder: Path, seed: int, workers: int, show: OnProgress
) -> list[Claim]:
    listener, count = Listener(config), config.scenes.count
    seeds = fresh_seeds(seed, 2 * count + count // 4).tolist()
    claims = _pictures(config, listener, folder, seeds, show)
    return claims + _maps(listener, folder, seeds[2 * count :], show)
