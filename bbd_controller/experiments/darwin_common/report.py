"""The sections of a report that show any Darwin network."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from pydantic import TypeAdapter, ValidationError

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, mark_times, page_wide
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.subject import FAMILY
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, legend_above
from bbd_controller.recording.replay import Replayer, recorded_ticks

_MOST_PATHWAYS, _COLUMNS = 24, 4
_KINDS = {"excitatory": BLUE, "inhibitory": RED, "mixed": GREY}
_KINDS |= {"learns by activity": GREEN, "learns under value": ORANGE}
_KINDS |= {"voltage-dependent": PURPLE}
_LARGEST_DOT = 220.0
_Record = TypeVar("_Record")


def records(subject: Subject, key: str, kind: type[list[_Record]]) -> list[_Record]:
    """Return a list from the run's outcome, or an empty one if it is missing or malformed."""
    try:
        return TypeAdapter(kind).validate_python(subject.summary.outcome.get(key, []))
    except ValidationError:
        return []


def replayed(subject: Subject, *areas: str) -> Iterator[tuple[int, float, DarwinBrain]]:
    """Read the bag again, and yield each tick's number, the time step and the brain after it.

    It yields nothing unless the brain is a Darwin network that has these areas.
    """
    run = subject.summary.run
    if run is None or run.brain.header.family != FAMILY:
        return
    brain = (replayer := Replayer(run)).brain
    if isinstance(brain, DarwinBrain) and set(areas) <= brain.anatomy.areas.keys():
        for _, tick in recorded_ticks(subject.summary.bag, run, replayer):
            if replayer.prepare(tick):
                brain.step(replayer.format.inputs(tick))
                yield tick.number, run.manifest.period_ns / 1e9, brain


def network_sections(subject: Subject, *more_activity: Drawn) -> dict[str, list[Drawn]]:
    replay = subject.summary.brain
    if replay is None or not isinstance(brain := replay.replayer.brain, DarwinBrain):
        return {}
    return {
        "Anatomy": [_anatomy(brain.network)],
        "Activity": [*_activity(subject, brain.network), *more_activity],
        "Weights": list(_weight_changes(brain.network)) if replay.replayer.is_in_step else [],
    }


def _anatomy(network: Network) -> Drawn:
    anatomy = network.anatomy
    axes = page_wide(min(1.4 + 0.22 * len(anatomy.areas), 12)).subplots()
    _draw_anatomy(axes, network)
    legend_above(axes)
    counts = f"{len(anatomy.areas)} areas, {anatomy.units:,} units"
    caption = f"{counts} and {network.count_synapses():,} synapses."
    caption += " A dot is a pathway from one area to another; a larger one has more synapses."
    return drawn([axes], caption)


def _activity(subject: Subject, network: Network) -> Iterator[Drawn]:
    ticks, names = subject.series.get(BRAIN_SERIES), list(network.anatomy.areas)
    if not ticks or len(ticks["time_s"]) < 2:
        return
    means = np.array([ticks[f"{name}_mean"].ravel() for name in names])
    peaks = np.nan_to_num(means).max(axis=1)
    figure = page_wide(min(0.9 + 0.17 * len(names), 12))
    axes, shares = figure.subplots(), means / np.maximum(peaks, 1e-9)[:, None]
    times_s = np.maximum.accumulate(ticks["time_s"])
    mesh = axes.pcolormesh(times_s, range(len(names)), shares, vmin=0, vmax=1, rasterized=True)
    labels = [f"{name} ({peak:.2g})" for name, peak in zip(names, peaks, strict=True)]
    axes.set_yticks(range(len(names)), labels)
    axes.set(xlabel="time (s)", ylabel="area (its peak)", ylim=(len(names) - 0.5, -0.5))
    figure.colorbar(mesh, label="mean rate, as a share of its peak", fraction=0.04)
    mark_times(axes, subject.tunings, "white")
    yield drawn([axes], f"Each area's mean rate, recomputed by replay.{subject.tuning_note}")


def _weight_changes(network: Network) -> Iterator[Drawn]:
    pathways = dict(zip(network.synapses, network.anatomy.pathways(), strict=True))
    names = network.plastic_pathways[:_MOST_PATHWAYS]
    if not names:
        return
    rows = -(-len(names) // _COLUMNS)
    figure = page_wide(1.5 * rows)
    for place, name in enumerate(names, 1):
        source, synapses = network.anatomy.areas[pathways[name].source], network.synapses[name]
        sources, change = synapses.sources.ravel(), network.weights(name) - synapses.weights
        total, count = (np.bincount(sources, w, source.units + 1) for w in (change.ravel(), None))
        mean = (total / np.maximum(count, 1))[:-1].reshape(source.shape)
        axes, most = figure.add_subplot(rows, _COLUMNS, place), max(np.abs(mean).max(), 1e-6)
        shown = axes.imshow(mean, cmap="RdBu_r", vmin=-most, vmax=most, aspect="auto")
        axes.set(xticks=[], yticks=[])
        axes.set_title(name.replace("->", " → "), fontsize=8)
        figure.colorbar(shown, ticks=[-most, 0, most], format="%.1g", pad=0.02)
    caption = "How weights have changed: the mean over each source unit's synapses."
    yield Drawn(figure, f"{caption} Red is stronger, and blue weaker.")


def _draw_anatomy(axes: Axes, network: Network) -> None:
    anatomy, names = network.anatomy, list(network.anatomy.areas)
    dots: dict[str, list[tuple[int, int, int]]] = {kind: [] for kind in _KINDS}
    for pathway, synapses in zip(anatomy.pathways(), network.synapses.values(), strict=True):
        weights = synapses.weights[synapses.sources < anatomy.areas[pathway.source].units]
        kind = "excitatory" if (weights >= 0).all() else "mixed"
        kind = "inhibitory" if (weights < 0).all() else kind
        kind = "voltage-dependent" if pathway.projection.coupling == "voltage" else kind
        if rule := anatomy.rules.get(pathway.projection.rule):
            kind = "learns under value" if rule.gate else "learns by activity"
        dots[kind].append((names.index(pathway.target), names.index(pathway.source), len(weights)))
    most = max((count for each in dots.values() for *_, count in each), default=1)
    for kind, each in dots.items():
        if each:
            columns, rows, counts = np.transpose(each)
            sizes = 8 + _LARGEST_DOT * np.sqrt(counts / most)
            axes.scatter(columns, rows, sizes, color=_KINDS[kind], linewidths=0, zorder=3)
            axes.plot([], [], "o", color=_KINDS[kind], label=kind)
    places = range(len(names))
    axes.set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, [f"{name} ({area.units:,})" for name, area in anatomy.areas.items()])
    axes.set(xlabel="to", ylabel="from (units)", xlim=(-0.7, len(names) - 0.3))
    axes.set_ylim(len(names) - 0.3, -0.7)
    axes.grid(color="#E5E5E5", linewidth=0.6)
