"""The phase portrait of a two-neuron circuit. matplotlib loads slowly; import this only to draw."""

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.brains.ctrnn.analysis import Circuit
from bbd_controller.plotting.drawing import BLUE, GREY, RED

_FILL = {"stable": "black", "unstable": "white", "saddle": "darkgrey", "marginal": "gold"}


def draw_portrait(axes: Axes, circuit: Circuit) -> None:
    """Draw a two-neuron circuit's nullclines, some paths, and its equilibria by stability."""
    for neuron, colour in enumerate((BLUE, RED)):
        axes.plot(*circuit.nullcline(neuron).T, color=colour, label=f"$y_{neuron + 1}$ at rest")
    low, high = circuit.bounds()
    starts = np.stack(np.meshgrid(*np.linspace(low - 0.5, high + 0.5, 5).T), -1).reshape(-1, 2)
    spread = circuit.tau_s.max() / circuit.tau_s.min()
    paths = circuit.paths(starts, 40 * circuit.tau_s.max(), steps=round(400 * spread))
    axes.plot(paths[..., 0], paths[..., 1], color=GREY, linewidth=0.5, alpha=0.6, zorder=1)
    found = circuit.equilibria()
    for kind, fill in _FILL.items():
        if states := [each.state for each in found if each.stability == kind]:
            axes.plot(*np.transpose(states), "o", color="black", markerfacecolor=fill, label=kind)
    axes.set(xlabel="$y_1$", xlim=(low[0] - 1, high[0] + 1))
    axes.set(ylabel="$y_2$", ylim=(low[1] - 1, high[1] + 1))
