"""Reads the numeric parameters of other nodes."""

import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters, ListParameters

from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.retried_calls import RetriedCalls

_FINDING_S, _ANSWER_S, _RETRY_S, _POLL_S = 2.0, 5.0, 0.5, 0.02


def read_numbers(client: GateClient, nodes: Iterable[str]) -> dict[str, dict[str, float]]:
    """Return each node's numbers by name; none if it does not answer. `nodes` are full names.

    Their names are listed first, because rclcpp gives no value if one is not declared.
    """
    calls, create = RetriedCalls(), client.node.create_client
    numbers: dict[str, dict[str, float]] = {node: {} for node in nodes}

    def on_names(node: str, answer: Any) -> None:
        request = GetParameters.Request(names=answer.result.names)
        service = create(GetParameters, f"{node}/get_parameters")
        calls.start(node, service, request, _RETRY_S, partial(on_values, node, request.names))

    def on_values(node: str, names: list[str], answer: Any) -> None:
        for name, value in zip(names, answer.values, strict=False):
            if value.type == ParameterType.PARAMETER_DOUBLE:
                numbers[node][name] = value.double_value
            elif value.type == ParameterType.PARAMETER_INTEGER:
                numbers[node][name] = value.integer_value

    # A program that uses DDS directly has no node's name.
    named = [node for node in numbers if node.startswith("/")]
    services = {node: create(ListParameters, f"{node}/list_parameters") for node in named}
    for node, service in services.items():
        calls.start(node, service, ListParameters.Request(), _RETRY_S, partial(on_names, node))
    began_s = time.monotonic()
    while waiting := [service for node, service in services.items() if node in calls]:
        is_served = any(service.service_is_ready() for service in waiting)
        if time.monotonic() - began_s > (_ANSWER_S if is_served else _FINDING_S):
            break
        calls.send_due()
        client.spin(_POLL_S)
    return numbers
