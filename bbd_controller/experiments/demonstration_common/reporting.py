"""The reporting that experiments on demonstrations share."""

import math
from collections.abc import Callable

from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, Outcome
from bbd_controller.experiments.demonstration_common.demonstration_task import summary
from bbd_controller.experiments.demonstration_common.task import signals_of
from bbd_controller.runtime.observer import Observer, Reporting


def _progress(run: Observer) -> tuple[float, str]:
    unseen = ", no object in sight" * math.isnan(run.latest.get("ball_x", 0.0))
    return run.share, f"{run.time_s:5.1f} s{unseen}"


def reporting(summarise: Callable[[Outcome], str]) -> Reporting:
    """The run's table is itself a demonstration. `summarise` returns "" for a real robot's run."""
    return Reporting(
        topics=(JOINTS_TOPIC, IMAGE_TOPIC),
        row=lambda run, readings, _: dict(
            zip(run.config.signals, signals_of(run.config, readings), strict=True)
        ),
        progress=_progress,
        conclude=lambda _, outcome: {
            "summary": summary(outcome)
            or summarise(outcome)
            or f"The brain ran for {outcome['ticks']} ticks."
        },
        figures=f"{__package__}.figures",
    )
