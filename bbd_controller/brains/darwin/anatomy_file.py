"""Validates an anatomy before anything is built. Each error names the part that is wrong."""

from collections.abc import Sequence
from typing import Any

from bbd_controller.brains.darwin import anatomy as limits
from bbd_controller.brains.darwin.anatomy import Anatomy, Pathway
from bbd_controller.brains.darwin.wiring import candidates, fan_in
from bbd_controller.brains.description_errors import errors_at, require, validated, within
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.vectors import LANES

_KEYS_OF_WIRING = {
    "topographic": {"kernel", "field"},
    "nontopographic": set(),
    "surround": {"ring"},
}


def checked_anatomy(tree: Any, source: str) -> Anatomy:
    if not isinstance(tree, dict):
        raise UserError(f"{source} should hold areas, inputs, outputs and projections")
    with errors_at(source):
        anatomy = validated(tree, Anatomy)
        _check_areas(anatomy)
        _check_pathways(anatomy)
    return anatomy


def _check_areas(anatomy: Anatomy) -> None:
    areas, input_areas = anatomy.areas, set()
    for name, area in areas.items():
        within(area.units, limits.MAX_AREA_UNITS, f"area {name}", "units")
    within(anatomy.units, limits.MAX_UNITS, "the anatomy", "units")
    for channel, names in anatomy.inputs.items():
        _check_stack(anatomy, names, f"input {channel}", same_shape=True)
        for name in names:
            if name in input_areas:
                raise UserError(f"input {channel}: {name} has an input already")
            input_areas.add(name)
    for channel, output in anatomy.outputs.items():
        _check_stack(anatomy, output.areas, f"output {channel}", output.read == "rates")
        if channel in anatomy.inputs:
            raise UserError(f"{channel} names both an input and an output")
    for channel in anatomy.channel_units:
        require("channel", channel, [*anatomy.inputs, *anatomy.outputs], "units")
    for name, rule in anatomy.rules.items():
        if rule.gate:
            require("area", rule.gate, areas, f"rule {name}")


def _check_stack(anatomy: Anatomy, names: Sequence[str], place: str, same_shape: bool) -> None:
    within(len(names), limits.MAX_AREAS, place, "areas")
    for name in names:
        require("area", name, anatomy.areas, place)
        if same_shape and anatomy.areas[name].shape != anatomy.areas[names[0]].shape:
            raise UserError(f"{place}: {names[0]} and {name} differ in shape")


def _check_pathways(anatomy: Anatomy) -> None:
    count = sum(len(each.source) * len(each.to) for each in anatomy.projections)
    within(count, limits.MAX_PATHWAYS, "the anatomy", "pairs of connected areas")
    input_areas = {name for names in anatomy.inputs.values() for name in names}
    synapses, phased = 0, set(anatomy.phased)
    for pathway in anatomy.pathways():
        place = f"projection {pathway.name}"
        for name in (pathway.source, pathway.target):
            require("area", name, anatomy.areas, place)
        if pathway.target in input_areas:
            raise UserError(f"{place}: {pathway.target} is set by an input, and takes no synapses")
        if pathway.projection.rule:
            require("rule", pathway.projection.rule, anatomy.rules, place)
        if problem := _wiring_problem(anatomy, pathway) or _weight_problem(anatomy, pathway):
            raise UserError(f"{place}: {problem}")
        if pathway.projection.coupling != "rate" and pathway.source not in phased:
            raise UserError(
                f"{place}: {pathway.source} has no phases to send, since no projection to it has "
                f"a coupling of phase or voltage"
            )
        rows = -(-anatomy.areas[pathway.target].units // LANES) * LANES
        synapses += rows * fan_in(anatomy, pathway)
        within(synapses, limits.MAX_SYNAPSES, f"with {pathway.name}, the anatomy", "synapses")


def _wiring_problem(anatomy: Anatomy, pathway: Pathway) -> str:
    projection = pathway.projection
    source, target = (anatomy.areas[name].shape for name in (pathway.source, pathway.target))
    given = projection.model_fields_set & {"kernel", "field", "ring"}
    if stray := sorted(given - _KEYS_OF_WIRING[projection.wiring]):
        return f"{stray[0]} is not a setting of {projection.wiring} wiring"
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


def _weight_problem(anatomy: Anatomy, pathway: Pathway) -> str:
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
