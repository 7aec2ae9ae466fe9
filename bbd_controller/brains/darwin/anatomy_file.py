"""Reading an anatomy, and refusing a wrong one by name before anything is built."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bbd_controller.brains.darwin import anatomy as form
from bbd_controller.brains.darwin.anatomy import Anatomy, Pathway
from bbd_controller.brains.darwin.wiring import candidates, fan_in
from bbd_controller.brains.description_errors import explain, require, within
from bbd_controller.core.errors import UserError
from bbd_controller.core.yaml_text import read_yaml
from bbd_controller.kernels.vectors import LANES

_KEYS_OF_WIRING = {
    "topographic": {"kernel", "field"},
    "nontopographic": set(),
    "surround": {"ring"},
}


def load_anatomy(path: Path) -> Anatomy:
    return checked_anatomy(read_yaml(path, "an anatomy"), str(path))


def checked_anatomy(tree: Any, source: str) -> Anatomy:
    if not isinstance(tree, dict):
        raise UserError(f"{source} should hold areas, inputs, outputs and projections")
    try:
        anatomy = Anatomy.model_validate(tree)
        _check_areas(anatomy)
        _check_pathways(anatomy)
    except ValidationError as error:
        raise UserError(f"{source}: {explain(error, Anatomy)}") from None
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    return anatomy


def _check_areas(anatomy: Anatomy) -> None:
    areas, fed = anatomy.areas, set()
    for name, area in areas.items():
        within(area.units, form.MAX_AREA_UNITS, f"area {name}", "units")
    within(anatomy.units, form.MAX_UNITS, "the anatomy", "units")
    for channel, names in anatomy.inputs.items():
        for name in names:
            require("area", name, areas, f"input {channel}")
            if areas[name].shape != areas[names[0]].shape:
                raise UserError(f"input {channel}: {names[0]} and {name} differ in shape")
            if name in fed:
                raise UserError(f"input {channel}: {name} has an input already")
            fed.add(name)
    for channel, output in anatomy.outputs.items():
        require("area", output.area, areas, f"output {channel}")
        if channel in anatomy.inputs:
            raise UserError(f"{channel} names both an input and an output")
    for channel in anatomy.channel_units:
        require("channel", channel, [*anatomy.inputs, *anatomy.outputs], "units")
    for name, rule in anatomy.rules.items():
        if rule.gate:
            require("area", rule.gate, areas, f"rule {name}")


def _check_pathways(anatomy: Anatomy) -> None:
    count = sum(len(each.source) * len(each.to) for each in anatomy.projections)
    within(count, form.MAX_PATHWAYS, "the anatomy", "pairs of connected areas")
    fed = {name for names in anatomy.inputs.values() for name in names}
    synapses, phased = 0, set(anatomy.phased)
    for pathway in anatomy.pathways():
        place = f"projection {pathway.name}"
        for name in (pathway.source, pathway.target):
            require("area", name, anatomy.areas, place)
        if pathway.target in fed:
            raise UserError(f"{place}: {pathway.target} is set by an input, and takes no synapses")
        if pathway.projection.rule:
            require("rule", pathway.projection.rule, anatomy.rules, place)
        if problem := _misfit(anatomy, pathway) or _wrong_weights(anatomy, pathway):
            raise UserError(f"{place}: {problem}")
        if pathway.projection.coupling != "rate" and pathway.source not in phased:
            raise UserError(
                f"{place}: {pathway.source} has no phases to send, since no projection to it has "
                f"a coupling of phase or voltage"
            )
        rows = -(-anatomy.areas[pathway.target].units // LANES) * LANES
        synapses += rows * fan_in(anatomy, pathway)
        within(synapses, form.MAX_SYNAPSES, f"with {pathway.name}, the anatomy", "synapses")


def _misfit(anatomy: Anatomy, pathway: Pathway) -> str:
    projection = pathway.projection
    source, target = (anatomy.areas[name].shape for name in (pathway.source, pathway.target))
    given = projection.model_fields_set & {"kernel", "field", "ring"}
    if stray := sorted(given - _KEYS_OF_WIRING[projection.wiring]):
        return f"{stray[0]} is no setting of {projection.wiring} wiring"
    if projection.reentrant and projection.coupling == "rate":
        return "a reentrant projection needs a coupling of phase or voltage"
    if len(given) > 1:
        return "give a kernel or a field, not both"
    if kernel := projection.kernel:
        if len({len(row) for row in kernel}) > 1:
            return "the rows of its kernel differ in length"
        if source != target:
            return f"a kernel needs areas of one shape, not {list(source)} and {list(target)}"
    patch = (len(kernel), len(kernel[0])) if kernel else projection.field
    if patch[0] > source[0] or patch[1] > source[1]:
        return f"a patch of {list(patch)} does not fit in {pathway.source}, of {list(source)}"
    if projection.wiring == "surround" and 2 * int(projection.ring[1]) >= max(source):
        return f"its ring does not fit in {pathway.source}, of {list(source)}"
    choice = candidates(anatomy, pathway)
    if not choice:
        return "it has no synapses"
    if projection.fan_in > choice:
        return f"fan_in is {projection.fan_in}, but there are {choice} units to choose from"
    return ""


def _wrong_weights(anatomy: Anatomy, pathway: Pathway) -> str:
    projection = pathway.projection
    if not projection.kernel and "weight" not in projection.model_fields_set:
        return "weight is missing"
    if not projection.rule:
        return ""
    factors = [factor for row in projection.kernel for factor in row] or [1.0]
    factors = [factor * own for factor in factors for own in projection.unit_factor]
    weights = [factor * weight for factor in factors for weight in projection.weight]
    most = anatomy.rules[projection.rule].max_weight
    if min(weights) < 0 or max(weights) > most:
        return f"weights that learn by {projection.rule} should start from 0 to {most:g}"
    return ""
