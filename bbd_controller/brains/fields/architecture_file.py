"""Validates an architecture before anything is built. Each error names the part that is wrong."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from bbd_controller.brains.description_errors import errors_at, require, validated, within
from bbd_controller.brains.fields import architecture as limits
from bbd_controller.brains.fields import loops, shapes
from bbd_controller.brains.fields.architecture import Architecture, Coupling
from bbd_controller.core.brain_file import BrainFile, Header, text_array
from bbd_controller.core.errors import UserError
from bbd_controller.core.yaml_text import read_yaml

FAMILY = "fields"
_ARCHITECTURE = "architecture"  # UTF-8 bytes of JSON.


def open_architecture(path: Path) -> BrainFile:
    return architecture_file(checked_architecture(read_yaml(path, "an architecture"), str(path)))


def architecture_file(spec: Architecture) -> BrainFile:
    header = Header(family=FAMILY, inputs=spec.input_channels, outputs=spec.output_channels)
    text = spec.model_dump_json(by_alias=True, exclude_unset=True)
    return BrainFile(header, {_ARCHITECTURE: text_array(text)})


def architecture_of(file: BrainFile) -> Architecture:
    file.require_family(FAMILY)
    spec = _stored_architecture(json.dumps(file.tree(_ARCHITECTURE)))
    if not file.has_channels(spec.input_channels, spec.output_channels):
        raise UserError("the brain is damaged: its channels are not those of its architecture")
    return spec


@lru_cache(4)  # Each trial makes its brain from the same file.
def _stored_architecture(text: str) -> Architecture:
    return checked_architecture(json.loads(text), "the brain's architecture")


def checked_architecture(tree: Any, source: str) -> Architecture:
    if not isinstance(tree, dict):
        raise UserError(f"{source} should hold dimensions, fields and couplings")
    with errors_at(source):
        spec = validated(tree, Architecture)
        _check_sizes(spec)
        for name in spec.fields:
            with errors_at(f"field {name}"):
                _check_field(spec, name)
        rows = sum(_check_weights(spec, name) for name in spec.weights)
        pairs = sum(len(coupling.to) for coupling in spec.couplings)
        within(pairs, limits.MAX_COUPLINGS, "the architecture", "couplings")
        rows += sum(_check_coupling(spec, each, to) for each in spec.couplings for to in each.to)
        within(rows, limits.MAX_ROWS, "the architecture", "rows of coupled cells")
    return spec


def _check_sizes(spec: Architecture) -> None:
    for name, axis in spec.dimensions.items():
        if bool(axis.cells) == bool(axis.labels):
            raise UserError(f"dimension {name} needs either cells or labels")
        if len({label.lower() for label in axis.labels}) < len(axis.labels):
            raise UserError(f"dimension {name} has a label twice")
    for channel in spec.units:
        require("channel", channel, [*spec.inputs, *spec.outputs], "units")
    total, parts = 0, spec.parts
    for part in parts:
        if parts.count(part) > 1:
            raise UserError(f"{part} names more than one input, field, output or set of weights")
        for name in (over := spec.over(part)):
            require("dimension", name, spec.dimensions, part)
            if over.count(name) > 1:
                raise UserError(f"{part} is over {name} twice")
        within(math.prod(spec.shape(part)), limits.MAX_FIELD_CELLS, part, "cells")
        within(max(spec.shape(part)), limits.MAX_AXIS_CELLS, part, "cells along one dimension")
        total += math.prod(loops.padded(spec.shape(part)))
    within(total, limits.MAX_CELLS, "the architecture", "cells, with rows rounded up to 16")


def _check_widths(key: str, widths: Sequence[float], axes: int) -> None:
    if not axes:
        raise UserError(f"a node has no neighbours to {key}")
    if len(widths) not in (1, axes):
        raise UserError(f"{key} has {len(widths)} widths for {axes} dimension{'s' * (axes > 1)}")


def _check_tau(spec: Architecture, tau_ms: float) -> None:
    if tau_ms < spec.step_ms:
        raise UserError(f"tau_ms is {tau_ms:g}, which needs a step_ms of that or less")


def _check_field(spec: Architecture, name: str) -> None:
    field = spec.field(name)
    _check_tau(spec, field.tau_ms)
    for key, gaussian in (("excite", field.excite), ("inhibit", field.inhibit)):
        if gaussian:
            _check_widths(key, gaussian.width, len(field.over))


def _check_gate(spec: Architecture, gate: str, place: str) -> None:
    if gate:
        nodes = [name for name in (*spec.fields, *spec.inputs) if not spec.over(name)]
        require("node", gate, nodes, place)


def _check_weights(spec: Architecture, name: str) -> int:
    """Return how many rows of the offset table the weights need."""
    weights, axes, place = spec.weights[name], spec.axes(name), f"weights {name}"
    if learn := weights.learn:
        for part in (learn.source, learn.to):
            require("field", part, spec.fields, place)
        _check_gate(spec, learn.gate, place)
    with errors_at(place):
        if sum(map(bool, (weights.shape, weights.each, weights.tuning_width, learn))) != 1:
            raise UserError("give exactly one of shape, each, tuning_width and learn")
        if weights.shape:
            shapes.check(weights.shape, axes)
        if weights.each and not (axes and set(weights.each) == set(axes[0].labels)):
            raise UserError("each should give a shape for every label of the first dimension")
        for shape in weights.each.values():
            shapes.check(shape, axes[1:])
        if weights.tuning_width and len(axes) != 2:
            raise UserError("tuning curves are over two dimensions: the neurons, and the feature")
        if not learn:
            return 0
        _check_tau(spec, learn.tau_ms)
        if not spec.over(learn.to):
            raise UserError(f"they learn a field's pattern, and {learn.to} is a node")
        if weights.over != (both := spec.over(learn.source) + spec.over(learn.to)):
            raise UserError(f"they should be over [{', '.join(both)}]")
        return math.prod(spec.shape(name))


def _check_coupling(spec: Architecture, coupling: Coupling, target: str) -> int:
    """Return how many rows of the offset table the coupling needs."""
    place = f"coupling {' x '.join(coupling.sources)} -> {target}"
    for source in coupling.sources:
        require("source", source, [*spec.inputs, *spec.fields, *spec.weights], place)
    require("target", target, [*spec.fields, *spec.outputs], place)
    _check_gate(spec, coupling.gate, place)
    with errors_at(place):
        first = coupling.sources[0]
        if coupling.blur:
            _check_widths("blur", coupling.blur, len(spec.over(first)))
        if abs(coupling.shift) >= spec.shape(first)[-1]:
            raise UserError(f"a shift of {coupling.shift} leaves nothing of {first}")
        if (coupling.blur or coupling.shift) and coupling.sources.count(first) > 1:
            raise UserError("a source that is multiplied by itself takes no blur or shift")
        plan = loops.plan(spec, coupling.sources, target, coupling.transform)
    within(plan.terms, limits.MAX_TERMS, place, "terms")
    return plan.rows
