"""Reproduces the slides' demonstrations on random scenes and premises."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.relations import controls, figures, trials
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.listener import Listener
from bbd_controller.experiments.relations.scenes import HOLDS_WITHIN_DEG
from bbd_controller.experiments.relations.scoring import TOLERANCE_DEG
from bbd_controller.experiments.relations.trials import MAP_FIGURE, Case
from bbd_controller.jobs.job import in_pieces
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.context import Protocol, ReproduceContext, render_figure
from bbd_controller.reproduce.prevalence import count
from bbd_controller.reproduce.shares import falls_short, judge_share, passes

ANGLES_FIGURE = "angles.png"
_QUICK_SCENES, _IN_A_JOB = 12, 20
_CONTROL_SCENES = 40  # With no transform, it is still right in more than half of them.
_FITTED = "the gains in relations.yaml"


def protocol(config: RelationsConfig, run: ReproduceContext) -> Protocol:
    for ablation in controls.ALL:  # So that an architecture without their parts is refused at once.
        Listener(config, ablation)
    scenes = run.size(config.scenes.count, _QUICK_SCENES)
    seeds = fresh_seeds(run.seed, 3 * max(scenes, _CONTROL_SCENES)).reshape(-1, 3)
    pick_seeds, where_seeds, map_seeds = seeds.T.tolist()
    picks = [Case(seed, number % 4 > 0, False) for number, seed in enumerate(pick_seeds)]
    wheres = [Case(seed, True, True) for seed in where_seeds]
    maps, few = map_seeds[: math.ceil(scenes / 8)], run.size(5, 1)
    some_scenes = run.size(_CONTROL_SCENES, 16)
    runs: dict[str, tuple[Callable[..., Any], Ablation | None, list[Any]]] = {
        "picks": (trials.answers, None, picks[:scenes]),
        "wheres": (trials.answers, None, wheres[: math.ceil(scenes / 2)]),
        "slides": (trials.slides_maps, None, map_seeds[: run.size(10, 1)]),
        "maps": (trials.random_maps, None, maps),
        "no slice": (trials.answers, controls.NO_SLICE, picks[: run.size(10, 2)]),
        "picks, no transform": (
            trials.answers,
            controls.NO_TRANSFORM,
            picks[:some_scenes],
        ),
        "wheres, no transform": (trials.answers, controls.NO_TRANSFORM, wheres[:some_scenes]),
        "no memory": (trials.slides_maps, controls.NO_MEMORY, map_seeds[:few]),
        "no inverse": (trials.random_maps, controls.NO_INVERSE, maps[:few]),
        "no cone": (trials.random_maps, controls.NO_CONE, maps[:few]),
    }
    jobs = {
        name: [partial(job, config, ablation, some) for some in in_pieces(items, _IN_A_JOB)]
        for name, (job, ablation, items) in runs.items()
    }
    done = yield {"pictures": [partial(trials.pictures, config, picks[:4] + wheres[:2])], **jobs}
    found = {name: [each for some in done[name] for each in some] for name in runs}
    cans = [can for answer in found["picks"] for can in answer.cans]
    angles = render_figure(ANGLES_FIGURE, figures.draw_angles, cans, HOLDS_WITHIN_DEG)
    run.keep(done["pictures"][0] | found["slides"][0].pictures | angles)
    return [*_grounding(found), *_mapping(found)]


def _column(results: list[Any], name: str) -> list[bool]:
    return [getattr(each, name) for each in results]


def _grounding(found: Mapping[str, list[trials.Answer]]) -> list[Claim]:
    right = {
        name: _column(found[name], "is_right")
        for name in ("picks", "wheres", "picks, no transform", "wheres, no transform")
    }
    unmatched, exact = right["picks"][::4], _column(found["picks"], "is_exact")
    return [
        judge_share(
            "Colour words bind the objects of their colours to the roles of target and reference",
            _column(found["picks"], "is_bound"),
            "scenes",
            falls_short(controls.NO_SLICE.text, _column(found["no slice"], "is_bound")),
            figure=trials.STAGES_FIGURE,
            fitted="the hues of each colour word",
        ),
        judge_share(
            "A relation picks its object from others of its colour, or finds that none matches",
            right["picks"],
            "scenes",
            falls_short(controls.NO_TRANSFORM.text, right["picks, no transform"]),
            more=f", with {count(unmatched)} that have no match. That is with the edge of a "
            f"relation at {HOLDS_WITHIN_DEG} degrees, give or take {TOLERANCE_DEG}; with no "
            f"tolerance, {count(exact)}",
            holds=passes(unmatched),
            figure=ANGLES_FIGURE,
            fitted=f"the cones' gain, for an edge at {HOLDS_WITHIN_DEG} degrees",
        ),
        judge_share(
            "It says where one object is, relative to another",
            right["wheres"],
            "scenes",
            falls_short(controls.NO_TRANSFORM.text, right["wheres, no transform"]),
            figure=trials.SCENES_FIGURE,
            fitted=_FITTED,
        ),
    ]


def _mapping(found: Mapping[str, list[Any]]) -> list[Claim]:
    judge = partial(judge_share, figure=MAP_FIGURE, fitted=_FITTED)
    return [
        judge(
            "The slides' four premises give a map that satisfies them all, and answers from it",
            _column(found["slides"], "holds"),
            "noisy runs",
            falls_short(controls.NO_MEMORY.text, _column(found["no memory"], "holds")),
            more=f". In the first, {found['slides'][0].told}",
        ),
        judge(
            "Four random premises give a map that satisfies them all",
            _column(found["maps"], "holds"),
            "maps",
            falls_short(controls.NO_INVERSE.text, _column(found["no inverse"], "holds")),
            source="ours",
        ),
        judge(
            "The reverse of an earlier premise is refused",
            _column(found["maps"], "refuses"),
            "maps",
            falls_short(controls.NO_CONE.text, _column(found["no cone"], "refuses")),
            source="ours",
        ),
    ]
