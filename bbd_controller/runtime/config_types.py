"""A run's settings class: the experiment's, with the sections that the brain's family supplies."""

from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from bbd_controller.brains import EVOLVABLE, family_type, open_brain
from bbd_controller.brains.batch import BatchFamily
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, derived
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.base import Experiment, Study

BRAIN_SECTIONS = "tuning", "network"
NETWORK = "network."
GENERAL_GENOME = {"genome": "general"}  # In the origin of a brain from `--brain FAMILY`.


@cache
def _with_sections(
    base: type[Settings], tuning: type[Settings], network: type[Settings] | None
) -> type[Settings]:
    sections = {"tuning": (tuning, tuning()), **({"network": (network, ...)} if network else {})}
    return derived(base, sections, _with_sections, base, tuning, network)


def config_type(experiment: Study, brain: str | None) -> type[Any]:
    """`brain` is a file, a user's class, or a family to evolve."""
    if brain is None or not isinstance(experiment, Experiment):
        return experiment.config_type
    if brain in EVOLVABLE:
        family = cast(type[BatchFamily], family_type(brain))
        return _with_sections(experiment.config_type, family.tuning_type, family.network_type)
    file = open_brain(brain)
    try:
        tuning = (kind := family_type(file.header.family)).tuning_for(file)
    except UserError as error:
        raise UserError(f"{brain}: {error}") from None
    network = kind.network_type if _is_general(file) and issubclass(kind, BatchFamily) else None
    return _with_sections(experiment.config_type, tuning, network)


def _is_general(file: BrainFile) -> bool:
    return file.header.origin.get("genome") == GENERAL_GENOME["genome"]


def general_family(brain: str) -> str | None:
    """Return the family of a brain file that was made by `--brain FAMILY`."""
    return file.header.family if _is_general(file := open_brain(brain)) else None


def other_sections(model: type[Settings], usual: type[Settings]) -> tuple[str, ...]:
    """Return the prefixes of the sections that differ between two brains' settings classes."""
    own, other = ({k: f.annotation for k, f in one.model_fields.items()} for one in (model, usual))
    return tuple(f"{name}." for name in BRAIN_SECTIONS if own.get(name) != other.get(name))


def without(values: Mapping[str, Any], prefixes: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not key.startswith(prefixes)}
