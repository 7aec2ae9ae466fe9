"""Darwin VII's part of a bag's report."""

from collections.abc import Iterator

from pydantic import TypeAdapter, ValidationError

from bbd_controller.analysis.figures import Drawn, Subject, drawn
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.experiments.darwin7.encounters import Encounter
from bbd_controller.experiments.darwin7.run_figures import draw_learning
from bbd_controller.experiments.darwin_common.report_figures import (
    activity,
    anatomy_table,
    page_figure,
    weight_changes,
)
from bbd_controller.recording.replay import Replayer, recorded_ticks

_ENCOUNTERS = TypeAdapter(list[Encounter])
_MAPS_AT_EACH_END = 4


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    neurons = subject.survey.neurons
    if neurons is None or not isinstance(brain := neurons.replayer.brain, DarwinBrain):
        return {}
    try:
        encounters = _ENCOUNTERS.validate_python(subject.survey.outcome.get("encounters", []))
    except ValidationError:
        encounters = []
    return {
        "Learning": list(_learning(encounters)),
        "Anatomy": [anatomy_table(brain.network)],
        "Activity": [*activity(subject, brain.network), *_it_maps(subject, encounters)],
        "Weights": list(weight_changes(brain.network)) if neurons.replayer.is_in_step else [],
    }


def _learning(encounters: list[Encounter]) -> Iterator[Drawn]:
    if encounters:
        responses, curve = page_figure(3.6).subplots(2)
        draw_learning(responses, curve, encounters)
        caption = "(a) The response to each block, by sight or sound alone. (b) The learning curve."
        yield drawn([responses, curve], f"{caption} A real robot knows a block only by tasting it.")


def _it_maps(subject: Subject, encounters: list[Encounter]) -> Iterator[Drawn]:
    """Which ticks to show is known only at a bag's end, so this reads it a second time."""
    survey, run = subject.survey, subject.survey.run
    assert run is not None
    replayer, numbered = Replayer(run), list(enumerate(encounters, 1))
    brain = replayer.brain
    if not isinstance(brain, DarwinBrain) or not {"Retina", "IT"} <= brain.anatomy.areas.keys():
        return
    wanted = {
        round(each.time_s * 1e9 / run.manifest.period_ns) - 1: f"{number}: {each.kind}"
        for number, each in numbered[:_MAPS_AT_EACH_END] + numbered[-_MAPS_AT_EACH_END:]
    }
    maps = []
    for _, tick in recorded_ticks(survey.bag, run, replayer) if wanted else ():
        if replayer.prepare(tick):
            brain.step(replayer.format.inputs(tick))
            if tick.number in wanted:
                rates = brain.network.rates
                maps.append((wanted[tick.number], rates["Retina"].copy(), rates["IT"].copy()))
    if not maps:
        return
    figure = page_figure(2.1)
    grid = figure.subplots(2, len(maps), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for (above, below), (title, retina, it) in zip(grid.T, maps, strict=True):
        above.imshow(retina, cmap="gray", vmin=0, vmax=1)
        above.set_title(title, fontsize=8)
        shown = below.imshow(it, vmin=0, vmax=1)
    grid[0, 0].set_ylabel("retina")
    grid[1, 0].set_ylabel("IT")
    figure.colorbar(shown, ax=grid, label="rate", fraction=0.03)
    yield Drawn(figure, "What the retina saw at the first and the last blocks, and IT's answer.")
