"""Helpers for the nodes that load the experiment: its parameters, and progress reporting."""

import time

from bbd_controller.core import signals
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.signals import Outcome
from bbd_controller.ros.host import Host
from bbd_controller.ros.parameters import declare
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.config_types import config_type
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.registry import open_experiment
from bbd_controller.runtime.setup import Setup

OUTCOME_WAIT_S = 4.0  # By a node that is ending. Less than `ros2 launch` and the supervisor allow.
_BAR_CELLS = 20


class _Brain(Settings):
    brain: str = setting("The brain file, or a user's class.")


def declare_run(host: Host, writable_in_simulation: tuple[str, ...] = ()) -> tuple[Run, Setup]:
    run = declare(host.node, Run)
    host.serve(run.robot)
    _, experiment = open_experiment(run.experiment)
    writable = writable_in_simulation if is_simulated(run.robot) else ()
    brain = declare(host.node, _Brain).brain  # Its family decides which settings there are.
    config = declare(host.node, config_type(experiment, brain), writable)
    return run, Setup(run.experiment, experiment, config, run.robot, host.namespace)


class Reporter:
    """Progress goes to /diagnostics for `bbd run`, and to the log for `ros2 launch`."""

    def __init__(self, host: Host, observer: Observer) -> None:
        self._host, self._observer = host, observer
        self._logged, self._logged_s = "", 0.0
        host.every(0.2, self.report)

    def report(self) -> None:
        share, text = self._observer.progress()
        self._host.diagnose(signals.OK, text, progress=round(share, 3))
        if text != self._logged and time.monotonic() - self._logged_s > 0.9:
            self._logged, self._logged_s = text, time.monotonic()
            self._host.log(f"[{'#' * round(share * _BAR_CELLS):-<{_BAR_CELLS}}] {text}")

    def conclude(self, outcome: Outcome) -> None:
        self._host.log(outcome["summary"])
        self._host.log(f"Picture: {outcome['picture']}")
        if outcome.get("subject"):
            self._host.log(f"Subject, to go on with as `brain:=`: {outcome['subject']}")
        if outcome["bag"]:
            self._host.log(f"Bag, for `bbd analyze` and `bbd replay`: {outcome['bag']}")
