"""Reruns the studies of chapter 4 of the thesis, and checks its claims."""

from functools import partial

from bbd_controller.core.config import changed
from bbd_controller.experiments.intermittency import chase, dilemma, neuron, switching
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.step_sizes import Study, at_steps, run_studies

_QUICK_NETWORKS = 6


def protocol(config: IntermittencyConfig, run: ReproduceContext) -> Protocol:
    networks, steps_s = run.size(config.theory.neurons, _QUICK_NETWORKS), config.theory.steps_s
    config = changed(config, {"theory.neurons": networks}, "reproduce")
    done = yield {
        "evolution": [partial(neuron.evolve_group, config, g, run.seed) for g in neuron.GROUPS]
    }
    evolved = dict(zip(neuron.GROUPS, done["evolution"], strict=True))
    studies: dict[str, dict[float, Study]] = {
        "dilemma": at_steps(dilemma.study, config, steps_s, run.seed),
        "switching": at_steps(switching.study, config, steps_s, run.seed),
        "neuron": {dt_s: partial(neuron.study, evolved, dt_s) for dt_s in steps_s},
        "chase": at_steps(chase.study, config, (config.dt_s, config.dt_s / 2), run.seed),
    }
    return (yield from run_studies(studies, run))
