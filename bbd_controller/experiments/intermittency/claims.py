"""Reruns the studies of chapter 4 of the thesis, and checks its claims."""

from bbd_controller.core.config import changed
from bbd_controller.experiments.intermittency import chase, dilemma, neuron, switching
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.step_sizes import at_steps, run_studies

_THEORY = {"dilemma": dilemma.study, "switching": switching.study, "neuron": neuron.study}
_QUICK_NEURONS = 4


def protocol(config: IntermittencyConfig, run: ReproduceContext) -> Protocol:
    neurons, steps_s = run.size(config.theory.neurons, _QUICK_NEURONS), config.theory.steps_s
    config = changed(config, {"theory.neurons": neurons}, "reproduce")
    each = {name: at_steps(study, config, steps_s, run.seed) for name, study in _THEORY.items()}
    each["chase"] = at_steps(chase.study, config, (config.dt_s, config.dt_s / 2), run.seed)
    return run_studies(each, run)
