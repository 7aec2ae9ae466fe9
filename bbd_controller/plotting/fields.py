"""Plots a neural field. Import this only to draw: matplotlib loads slowly."""

import numpy as np
from matplotlib.axes import Axes


def draw_field(axes: Axes, u: np.ndarray, title: str, x_label: str, y_label: str) -> None:
    """Draw the activation `u`: blue below the threshold, red above it."""
    axes.imshow(u, cmap="RdBu_r", vmin=-10, vmax=10, interpolation="nearest")
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
