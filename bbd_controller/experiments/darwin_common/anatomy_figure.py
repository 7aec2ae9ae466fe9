"""Any anatomy as a table of what projects to what."""

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.brains.darwin.network import Network
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, RED

_KINDS = {"excitatory": BLUE, "inhibitory": RED, "mixed": GREY}
_KINDS |= {"learns by activity": GREEN, "learns under value": ORANGE}
_KINDS |= {"voltage-dependent": PURPLE}
_LARGEST_DOT = 220.0


def draw_anatomy(axes: Axes, network: Network) -> None:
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
