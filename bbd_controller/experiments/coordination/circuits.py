"""Beer's results on small CTRNNs, from section 3.3 of the thesis. The circuits are ours."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.ctrnn.analysis import Circuit
from bbd_controller.brains.ctrnn.network import centre_crossing_bias
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim

_DURATION_S = 120


def _centre_crossing(weight: np.ndarray) -> Circuit:
    ones = np.ones(len(weight))
    return Circuit(weight, centre_crossing_bias(weight), ones, ones, 0 * ones)


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    three = _centre_crossing(10 * np.eye(3) + 0.3 * (1 - np.eye(3)))
    equilibria = three.equilibria()
    two = _centre_crossing(np.array([[4.5, 1], [-1, 4.5]]))
    path = two.paths(0.1 - two.bias, _DURATION_S, round(_DURATION_S / dt_s))
    before, last = (np.ptp(third[:, 0]) for third in np.array_split(path, 3)[1:])

    figure = Figure(figsize=(9, 4), layout="constrained")
    figure.suptitle("Two centre-crossing circuits (compare figure 3.1)")
    left, right = figure.subplots(1, 2)
    left.plot(*path.T, color=BLUE, linewidth=0.8)
    left.set(title="two neurons: a limit cycle", xlabel="$y_1$", ylabel="$y_2$")
    for kind, colour in ("stable", BLUE), ("saddle", GREY), ("unstable", RED):
        x, y, z = np.reshape([e.state for e in equilibria if e.stability == kind], (-1, 3)).T
        right.plot(x + z / 5, y + z / 8, "o", color=colour, label=kind)
    right.set(title="three neurons: equilibria", xlabel="$y_1 + y_3 / 5$", ylabel="$y_2 + y_3 / 8$")
    right.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    claim = "Two CTRNN neurons can sustain an oscillation, and three can have 27 equilibria"
    measured = f"a swing of {before:.2f} and then {last:.2f}; {len(equilibria)} equilibria"
    holds = last > 1 and abs(last / before - 1) < 0.05 and len(equilibria) == 27
    return [Claim.judge(claim, "section 3.3", measured, holds, DETERMINISTIC)], figure
