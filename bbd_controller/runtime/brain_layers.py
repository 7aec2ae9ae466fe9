"""How the chosen brain changes the layers of settings."""

from pathlib import Path
from typing import Any

from bbd_controller.brains import EVOLVABLE, own_spec
from bbd_controller.core.config import leaves, require_known
from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.log import LOG
from bbd_controller.core.user_code import BRAINS, locate
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment, Study
from bbd_controller.runtime.brain_settings import brain_settings
from bbd_controller.runtime.config_types import (
    NETWORK,
    config_type,
    general_family,
    other_sections,
    without,
)
from bbd_controller.runtime.evolution_defaults import evolution_defaults
from bbd_controller.runtime.layers import Layers, Source
from bbd_controller.runtime.registry import find_brain, require_experiment
from bbd_controller.runtime.vector_task import rewards_halting
from bbd_controller.sim.settings import TRACED


def can_evolve(brain: str) -> bool:
    """A shipped brain's name wins over an entry point's, so finding code is not enough."""
    return brain in EVOLVABLE or bool(locate(brain, BRAINS, Path()) and own_spec(find_brain(brain)))


def with_chosen_brain(
    layers: Layers, name: str, experiment: Study, usual: str | None, makes_brain: bool
) -> Layers:
    """Refuse a missing brain. Where one is to be made, a file stands for the usual kind."""
    brain, field = _brain_name(layers), experiment.config_type.model_fields.get("brain")
    if field and field.is_required() and "brain" not in layers.merged():
        raise UserError(
            "this experiment has no brain of its own: give one with --brain. To make one, give "
            "`bbd evolve` a family, as in --brain ctrnn"
        )
    if brain in EVOLVABLE and not makes_brain:
        raise UserError(
            f"{brain} is a family, not a brain: `bbd evolve {name} --brain {brain}` makes one"
        )
    if not (makes_brain and brain is not None and _is_file(brain) and usual) or own_spec(usual):
        return layers
    if isinstance(experiment, Experiment) and not experiment.genome:
        usual = general_family(usual) or usual
    return layers._replace(typed=layers.typed | {"brain": usual})


def _brain_name(layers: Layers) -> str | None:
    return brain if isinstance(brain := layers.merged().get("brain"), str) else None


def _is_file(brain: str) -> bool:
    return not (brain in EVOLVABLE or own_spec(brain))


def for_brain(
    layers: Layers, name: str, experiment: Study, usual: str | None, source: Source
) -> tuple[Any, Layers]:
    """Return the chosen brain's settings class, and the layers without another family's keys."""
    brain = _brain_name(layers)
    model = config_type(experiment, brain)
    # A shipped config's values for its own brain do not apply to another, even in a copy of it.
    is_other = brain != usual and name in EXPERIMENTS
    foreign = other_sections(model, config_type(experiment, usual)) if is_other else ()
    copied = {
        k for k, v in layers.config.items() if not source.is_users or v == layers.shipped.get(k)
    }
    own = {k: v for k, v in layers.config.items() if not (k in copied and k.startswith(foreign))}
    require_known(own, model, source.name)
    require_known(layers.typed, model, "--set")
    shipped = without(layers.shipped, foreign)
    if name not in EXPERIMENTS:  # Each of its `network` defaults is for the families that have it.
        keys = dict(leaves(model))
        shipped = {k: v for k, v in shipped.items() if k in keys or not k.startswith(NETWORK)}
    if brain and "evolution.generations" in shipped and not _is_file(brain):
        shipped |= evolution_defaults(name, experiment, brain, shipped)
    if brain == "kuramoto" and not rewards_halting(require_experiment(name).task):
        shipped = {"network.halting_units": 0} | shipped
    mounts = without(layers.mounts, foreign)
    return model, layers._replace(shipped=shipped, config=own, mounts=mounts)


def with_stored_settings(layers: Layers, name: str, model: Any, first: dict[str, Any]) -> Layers:
    if not isinstance(brain := layers.merged()["brain"], str):
        return layers
    usual = {key: value for key, value in first.items() if key in layers.shipped}
    made = brain_settings(brain, name, model, usual)
    above = layers._replace(shipped={}).merged()
    if used := {key: value for key, value in made.items() if key not in above}:
        texts = " ".join(
            f"{key}={_as_typed(value)}"
            for key, value in used.items()
            if key not in (TRACED, DESCRIPTION)
        )
        LOG.info(f"Settings from the brain's file: {texts}")
    return layers._replace(of_brain=made)


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_typed, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)
