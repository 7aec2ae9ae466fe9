"""Reruns the studies of chapters 2 and 3 of the thesis, and checks their claims."""

from bbd_controller.core.config import changed
from bbd_controller.experiments.coordination import (
    bifurcation,
    circuits,
    detuning,
    information,
    learning,
    transition,
)
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.step_sizes import at_steps, run_studies

_STUDIES = {
    "bifurcation": bifurcation.study,
    "detuning": detuning.study,
    "circuits": circuits.study,
    "transition": transition.study,
    "learning": learning.study,
    "information": information.study,
}
_QUICK_NETWORKS = 4


def protocol(config: CoordinationConfig, run: ReproduceContext) -> Protocol:
    networks = run.size(config.crowd.networks, _QUICK_NETWORKS)
    config = changed(config, {"crowd.networks": networks}, "reproduce")
    each = {name: at_steps(f, config, config.steps_s, run.seed) for name, f in _STUDIES.items()}
    return run_studies(each, run)
