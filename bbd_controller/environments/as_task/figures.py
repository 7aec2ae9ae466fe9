"""The figure of a run in a Gymnasium environment."""

from matplotlib.figure import Figure

from bbd_controller.core.signals import Outcome
from bbd_controller.runtime.observer import Observer


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure, series = Figure(figsize=(7, 4), layout="constrained"), run.series()
    axes, steps = figure.subplots(), series.pop("time_s") * run.config.rate_hz
    for number, values in enumerate(series.values()):
        axes.plot(steps, values, label=str(number))
    axes.set(xlabel="step", ylabel="observation")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    return figure
