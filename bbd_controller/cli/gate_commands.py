"""`bbd stop`, `bbd resume` and `bbd taste`, which call the services of a running stack."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from bbd_controller.api import terminal
from bbd_controller.api.run_options import refuse_empty
from bbd_controller.cli import options
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.namespaces import absolute_namespace, is_in_simulation
from bbd_controller.ros import middleware
from bbd_controller.ros.releases import require_ros

if TYPE_CHECKING:
    from bbd_controller.ros.gate_client import GateClient

# How long to wait for further gates. Finding all of them takes longer than one of Fast DDS's
# announcement periods.
_DISCOVERY_S, _FIND_ALL_S = 1.5, 3.5
_TIMEOUT_S = 6.0
_RETRY_S, _CONFIRM_S = 0.5, 0.05
_FLAVOURS = "good", "bad"
OnlyRobot = Annotated[
    str | None, Option(metavar="R", help="Only this robot's gate; sim for a simulation's.")
]


def stop(
    robot: OnlyRobot = None, namespace: options.Namespace = None, as_json: options.Json = False
) -> None:
    """Latch every gate in this ROS_DOMAIN_ID: its robot stops, and stays stopped."""
    only = _namespaces(robot, namespace)
    with _gate_clients(only) as clients:
        _report(_call(clients, "stop", only), as_json, clients)


def resume(
    robot: OnlyRobot = None, namespace: options.Namespace = None, as_json: options.Json = False
) -> None:
    """Arm the gate, if the brain and the sensors are live. The robot may move at once."""
    only = _namespaces(robot, namespace)
    with _gate_clients(only) as clients:
        _report(_call_one(clients, "resume", only), as_json, clients)


def taste(
    flavour: Annotated[str, Argument(metavar="good|bad", help="The taste of the block.")],
    robot: OnlyRobot = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Give a taste to a real robot without a gripper that is waiting at a block."""
    if flavour.lower() not in _FLAVOURS:
        raise UserError(f"a taste is good or bad, not {flavour!r}")
    only = _namespaces(robot, namespace)
    with _gate_clients(only) as clients:
        answer = next(iter(_call_one(clients, f"taste/{flavour.lower()}", only).values()), None)
    if answer is None:
        raise UserError(
            "no node accepts a taste: is darwin7 running on a real robot, in this ROS_DOMAIN_ID? "
            "A simulation generates its own"
        )
    if not answer.success:
        raise Failure(f"the taste was refused: {answer.message}")
    terminal.result({"ok": True}, as_json, f"It tastes {flavour.lower()}.")


def _namespaces(robot: str | None, namespace: str | None) -> set[str] | None:
    """Return the namespaces in which the requested gate may be, or None for all."""
    if robot is None and namespace is None:
        return None
    from bbd_controller.core.profile import namespace_of
    from bbd_controller.core.robot import is_simulated

    if namespace is None and not is_simulated(str(robot)):
        return {namespace_of(str(robot))}
    refuse_empty(namespace)
    name = "/" + (namespace or "").strip("/")
    kinds = {is_simulated(robot)} if robot else {True, is_in_simulation(name)}
    try:
        return {absolute_namespace(name, simulated) for simulated in kinds}
    except ValueError as error:
        raise UserError(str(error)) from None


@contextmanager
def _gate_clients(only: set[str] | None) -> Iterator[list["GateClient"]]:
    """Yield the clients. Simulations ignore a discovery server, so they may need a second one."""
    require_ros()
    from bbd_controller.ros.gate_client import open_gate_client

    simulated = {is_in_simulation(name) for name in only} if only else {True, False}
    with ExitStack() as exits:
        clients = [exits.enter_context(open_gate_client())] if False in simulated else []
        if True in simulated and (not clients or middleware.discovery_server()):
            before = dict(os.environ)
            os.environ.update(middleware.THIS_HOST_ONLY)
            clients.append(exits.enter_context(open_gate_client()))
            os.environ.update(before)
        yield clients


def _gates(clients: list["GateClient"], only: set[str] | None = None) -> dict[str, "GateClient"]:
    found = {name: client for client in reversed(clients) for name in client.gates()}
    return {name: client for name, client in found.items() if only is None or name in only}


def _spin(clients: list["GateClient"], duration_s: float) -> None:
    for client in clients:
        client.spin(duration_s / len(clients))


def _call_one(clients: list["GateClient"], service: str, only: set[str] | None) -> dict[str, Any]:
    deadline_s = time.monotonic() + _TIMEOUT_S
    while not (only and len(only) == 1):
        _spin(clients, _FIND_ALL_S if service == "resume" and not only else _DISCOVERY_S)
        if len(gates := _gates(clients, only)) > 1:
            raise UserError(
                f"there are gates in {', '.join(sorted(gates))}; pick one with --robot or "
                "--namespace"
            )
        if not gates and time.monotonic() > deadline_s:
            return {}
        only = set(gates) or only
    return _call(clients, service, only)


def _call(clients: list["GateClient"], service: str, only: set[str] | None) -> dict[str, Any]:
    """Call each gate as soon as it is discovered. Return its response, or None, by namespace."""
    from bbd_controller.ros.topics import STOPPING

    began_s = time.monotonic()
    calls: dict[str, list[Any]] = {}
    called_s: dict[str, float] = {}
    answers: dict[str, Any] = {}
    while (waited_s := time.monotonic() - began_s) < _TIMEOUT_S:
        awaited = 0
        for namespace, client in _gates(clients, only).items():
            futures = calls.setdefault(namespace, [])
            results = (future.result() for future in reversed(futures) if future.done())
            answer = answers[namespace] = next(results, None)
            if answer and answer.message != STOPPING:
                continue
            awaited += 1
            # Discovery can lose a request. Repeating stop is safe; repeating resume is not.
            is_due = waited_s - called_s.get(namespace, 0) > (_CONFIRM_S if answer else _RETRY_S)
            if (not futures or (service == "stop" and is_due)) and (
                future := client.call(namespace, service)
            ) is not None:
                futures.append(future)
                called_s[namespace] = waited_s
        has_all = answers.keys() == only or waited_s > (_DISCOVERY_S if only else _FIND_ALL_S)
        if answers and not awaited and has_all:
            break
        _spin(clients, 0.01)
    return answers


def _report(answers: dict[str, Any], as_json: bool, clients: list["GateClient"]) -> None:
    if not answers and (others := _gates(clients)):
        raise UserError(
            f"no safety gate was found there; name one in {', '.join(sorted(others))} with "
            "--namespace"
        )
    if not answers:
        raise UserError(
            f"no safety gate was found; is a run going on, {middleware.where_we_look()}?"
        )
    messages = {name: answer.message if answer else "no answer" for name, answer in answers.items()}
    refused = [name for name, answer in answers.items() if not (answer and answer.success)]
    done = [f"Gate in {name}: {text}" for name, text in messages.items() if name not in refused]
    if done or as_json:
        terminal.result({"ok": not refused, "gates": messages}, as_json, *done)
    if refused:
        raise Failure(
            "; ".join(f"the gate in {name} did not confirm: {messages[name]}" for name in refused)
        )
