"""Darwin VII's part of a bag's report."""

from collections.abc import Iterator

from bbd_controller.analysis.figures import Drawn, Subject, drawn, page_wide
from bbd_controller.experiments.darwin7.encounters import Encounter
from bbd_controller.experiments.darwin7.run_figures import draw_learning
from bbd_controller.experiments.darwin_common import report

_MAPS_AT_EACH_END = 4


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    encounters = report.records(subject, "encounters", list[Encounter])
    network = report.network_sections(subject, *_it_maps(subject, encounters))
    return {"Learning": list(_learning(subject, encounters)), **network}


def _learning(subject: Subject, encounters: list[Encounter]) -> Iterator[Drawn]:
    if encounters:
        responses, curve = page_wide(3.6).subplots(2)
        draw_learning(responses, curve, encounters)
        caption = "(a) The response to each block, by sight or sound alone. (b) The learning curve:"
        caption += " appetitive is right for a good block, and aversive for a bad one."
        caption += " A real robot knows a block only by tasting it." * (not subject.is_simulated)
        yield drawn([responses, curve], caption)


def _it_maps(subject: Subject, encounters: list[Encounter]) -> Iterator[Drawn]:
    numbered, maps = list(enumerate(encounters, 1)), []
    wanted = dict(numbered[:_MAPS_AT_EACH_END] + numbered[-_MAPS_AT_EACH_END:])
    for tick, dt_s, brain in report.replayed(subject, "Retina", "IT") if wanted else ():
        for number, each in wanted.items():
            if round(each.time_s / dt_s) - 1 == tick:
                rates = brain.network.rates
                maps.append((f"{number}: {each.kind}", rates["Retina"].copy(), rates["IT"].copy()))
    if not maps:
        return
    figure = page_wide(2.1)
    grid = figure.subplots(2, len(maps), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for (above, below), (title, retina, it) in zip(grid.T, maps, strict=True):
        above.imshow(retina, cmap="gray", vmin=0, vmax=1)
        above.set_title(title, fontsize=8)
        shown = below.imshow(it, vmin=0, vmax=1)
    grid[0, 0].set_ylabel("retina")
    grid[1, 0].set_ylabel("IT")
    figure.colorbar(shown, ax=grid, label="rate", fraction=0.03)
    caption = "What the retina saw at the first and the last blocks, and the response of IT"
    yield Drawn(figure, f"{caption}, the area that learns to tell their patterns apart.")
