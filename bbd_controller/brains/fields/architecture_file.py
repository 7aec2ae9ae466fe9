"""Reading an architecture, and refusing a wrong one by name before anything is built."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bbd_controller.brains.description_errors import explain, require, within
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


def architecture_file(form: Architecture) -> BrainFile:
    header = Header(family=FAMILY, inputs=form.input_channels, outputs=form.output_channels)
    text = form.model_dump_json(by_alias=True, exclude_unset=True)
    return BrainFile(header, {_ARCHITECTURE: text_array(text)})


def architecture_of(file: BrainFile) -> Architecture:
    if file.header.family != FAMILY:
        raise UserError(f"the brain is of the family {file.header.family!r}, not of fields")
    form = checked_architecture(file.tree(_ARCHITECTURE), "the brain's architecture")
    if not file.has_channels(form.input_channels, form.output_channels):
        raise UserError("the brain is damaged: its channels are not those of its architecture")
    return form


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def checked_architecture(tree: Any, source: str) -> Architecture:
    if not isinstance(tree, dict):
        raise UserError(f"{source} should hold dimensions, fields and couplings")
    with _at(source):
        try:  # A section with every line commented out holds nothing.
            form = Architecture.model_validate({k: v for k, v in tree.items() if v != ""})
        except ValidationError as error:
            raise UserError(explain(error, Architecture)) from None
        _check_sizes(form)
        for name in form.fields:
            with _at(f"field {name}"):
                _check_field(form, name)
        rows = sum(_check_weights(form, name) for name in form.weights)
        pairs = sum(len(coupling.to) for coupling in form.couplings)
        within(pairs, limits.MAX_COUPLINGS, "the architecture", "couplings")
        rows += sum(_check_coupling(form, each, to) for each in form.couplings for to in each.to)
        within(rows, limits.MAX_ROWS, "the architecture", "rows of coupled cells")
    return form


def _check_sizes(form: Architecture) -> None:
    for name, axis in form.dimensions.items():
        if bool(axis.cells) == bool(axis.labels):
            raise UserError(f"dimension {name} needs either cells or labels")
        if len({label.lower() for label in axis.labels}) < len(axis.labels):
            raise UserError(f"dimension {name} has a label twice")
    for channel in form.units:
        require("channel", channel, [*form.inputs, *form.outputs], "units")
    total, parts = 0, form.parts
    for part in parts:
        if parts.count(part) > 1:
            raise UserError(f"{part} names more than one input, field, output or set of weights")
        for name in (over := form.over(part)):
            require("dimension", name, form.dimensions, part)
            if over.count(name) > 1:
                raise UserError(f"{part} is over {name} twice")
        within(math.prod(form.shape(part)), limits.MAX_FIELD_CELLS, part, "cells")
        within(max(form.shape(part)), limits.MAX_AXIS_CELLS, part, "cells along one dimension")
        total += math.prod(loops.padded(form.shape(part)))
    within(total, limits.MAX_CELLS, "the architecture", "cells, with rows rounded up to 16")


def _check_widths(key: str, widths: Sequence[float], axes: int) -> None:
    if not axes:
        raise UserError(f"a node has no neighbours to {key}")
    if len(widths) not in (1, axes):
        raise UserError(f"{key} has {len(widths)} widths for {axes} dimension{'s' * (axes > 1)}")


def _check_pace(form: Architecture, tau_ms: float) -> None:
    if tau_ms < form.step_ms:
        raise UserError(f"tau_ms is {tau_ms:g}, which needs a step_ms of that or less")


def _check_field(form: Architecture, name: str) -> None:
    field = form.field(name)
    _check_pace(form, field.tau_ms)
    for key, gaussian in (("excite", field.excite), ("inhibit", field.inhibit)):
        if gaussian:
            _check_widths(key, gaussian.width, len(field.over))


def _check_gate(form: Architecture, gate: str, place: str) -> None:
    if gate:
        nodes = [name for name in (*form.fields, *form.inputs) if not form.over(name)]
        require("node", gate, nodes, place)


def _check_weights(form: Architecture, name: str) -> int:
    """Return the rows of table that they need."""
    weights, axes, place = form.weights[name], form.axes(name), f"weights {name}"
    if learn := weights.learn:
        for part in (learn.source, learn.to):
            require("field", part, form.fields, place)
        _check_gate(form, learn.gate, place)
    with _at(place):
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
        _check_pace(form, learn.tau_ms)
        if not form.over(learn.to):
            raise UserError(f"they learn a field's pattern, and {learn.to} is a node")
        if weights.over != (both := form.over(learn.source) + form.over(learn.to)):
            raise UserError(f"they should be over [{', '.join(both)}]")
        return math.prod(form.shape(name))


def _check_coupling(form: Architecture, coupling: Coupling, target: str) -> int:
    """Return the rows of table that it needs."""
    place = f"coupling {' x '.join(coupling.sources)} -> {target}"
    for source in coupling.sources:
        require("source", source, [*form.inputs, *form.fields, *form.weights], place)
    require("target", target, [*form.fields, *form.outputs], place)
    _check_gate(form, coupling.gate, place)
    with _at(place):
        first = coupling.sources[0]
        if coupling.blur:
            _check_widths("blur", coupling.blur, len(form.over(first)))
        if abs(coupling.shift) >= form.shape(first)[-1]:
            raise UserError(f"a shift of {coupling.shift} leaves nothing of {first}")
        if (coupling.blur or coupling.shift) and coupling.sources.count(first) > 1:
            raise UserError("a source that is multiplied by itself takes no blur or shift")
        plan = loops.plan(form, coupling.sources, target, coupling.transform)
    within(plan.terms, limits.MAX_TERMS, place, "terms")
    return plan.rows
