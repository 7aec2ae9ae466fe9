"""How large an evolution is by default, which depends on how fast its trials run."""

from collections.abc import Mapping
from typing import Any

from bbd_controller.brains import family_type, open_brain, own_spec
from bbd_controller.brains.own.compiled import CompiledFamily, is_compiled
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.runtime.vector_task import CompiledTask

# For trials that run as Python episodes, where the shipped sizes would take hours.
EPISODE_EVOLUTION = {
    "evolution.optimiser": "cmaes",
    "evolution.generations": 20,
    "evolution.population": 12,
    "evolution.trials": 4,
    "evolution.validation_trials": 16,
    "evolution.sigma": 0.15,
    "evolution.ga.bits": 8,
    "evolution.ga.kept": 3,
    "evolution.ga.mutation": 0.02,
}
_LEAST_GENERATIONS, _MOST_TRIALS = 200, {"trials": 16, "validation_trials": 512}


def evolution_defaults(
    name: str, experiment: Any, brain: str, shipped: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the changes to an experiment's `evolution` settings for a family or a user's class."""
    is_fused = issubclass(experiment.task, CompiledTask)
    family: Any = None if own_spec(brain) else family_type(brain)
    if is_fused and not family and is_compiled(open_brain(brain).code):
        family = CompiledFamily
    if name in EXPERIMENTS:
        return _for_family(family, shipped) if family else EPISODE_EVOLUTION
    sizes = _for_family(family, {}) if family and is_fused else {}
    return {key: value for key, value in sizes.items() if key not in experiment.defaults}


def _for_family(family: Any, shipped: Mapping[str, Any]) -> dict[str, Any]:
    """The task's config knows how long a search it needs, and the family how to search."""
    sizes = {"optimiser": "cmaes", "population": 64, "sigma": family.sigma}
    sizes["generations"] = max(int(shipped.get("evolution.generations", 0)), _LEAST_GENERATIONS)
    for key, most in _MOST_TRIALS.items():
        sizes[key] = min(int(shipped.get(f"evolution.{key}", most)), most)
    return {f"evolution.{key}": value for key, value in sizes.items()}
