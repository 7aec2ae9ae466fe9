"""Drawing a field. matplotlib loads slowly, so import this only to draw."""

import numpy as np
from matplotlib.axes import Axes


def draw_field(axes: Axes, u: np.ndarray, title: str, x_label: str, y_label: str) -> None:
    """Blue is below threshold, and red is above it."""
    axes.imshow(u, cmap="RdBu_r", vmin=-10, vmax=10, interpolation="nearest")
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
