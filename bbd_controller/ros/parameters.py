"""Settings as ROS parameters, with their descriptions and ranges."""

from types import UnionType
from typing import TypeVar, Union, get_origin

from pydantic import PlainSerializer
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException, InvalidParameterValueException
from rclpy.node import Node
from rclpy.parameter import Parameter

from bbd_controller.core.config import Settings, bounds, leaves, validate
from bbd_controller.core.errors import UserError

_Model = TypeVar("_Model", bound=Settings)
_TYPES: dict[object, Parameter.Type] = {
    bool: Parameter.Type.BOOL,
    int: Parameter.Type.INTEGER,
    float: Parameter.Type.DOUBLE,
    tuple[float, float]: Parameter.Type.DOUBLE_ARRAY,
    tuple[str, ...]: Parameter.Type.STRING_ARRAY,
}


def _descriptor(field: FieldInfo, writable: bool) -> ParameterDescriptor:
    # Read-only by default, so that a change is never accepted and then ignored.
    descriptor = ParameterDescriptor(description=field.description, read_only=not writable)
    descriptor.dynamic_typing = get_origin(field.annotation) in (Union, UnionType)
    if allowed := bounds(field):
        low, high = allowed
        if field.annotation is int:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        else:
            whole = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [whole]
    return descriptor


def declare(node: Node, model: type[_Model], writable: tuple[str, ...] = ()) -> _Model:
    """Declare each setting of `model` on the node, and return the values that it was given.

    Keys that begin with one of `writable` can be set later.
    """
    values = {}
    for key, field in leaves(model):
        descriptor = _descriptor(field, key.startswith(writable))
        is_text = any(isinstance(each, PlainSerializer) for each in field.metadata)
        kind = _TYPES.get(str if is_text else field.annotation, Parameter.Type.STRING)
        try:
            if not node.has_parameter(key):
                node.declare_parameter(key, None if descriptor.dynamic_typing else kind, descriptor)
            values[key] = node.get_parameter_or(key).value
        except (InvalidParameterTypeException, InvalidParameterValueException) as error:
            raise UserError(str(error)) from None
        if values[key] is None:
            raise UserError(
                f"parameter {key} is not set; `bbd run`, `bbd onboard` and the launch files start "
                "this node with all that it needs"
            )
        if kind == Parameter.Type.DOUBLE_ARRAY:
            values[key] = tuple(values[key])
    return validate(values, model)
