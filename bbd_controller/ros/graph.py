"""Which nodes a run has, and their parameters. `bbd run` and the launch files both start these."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from bbd_controller.core.config import Settings, flatten, leaves
from bbd_controller.core.files import user_path
from bbd_controller.core.namespaces import SIMULATION_NAMESPACE
from bbd_controller.core.profile import Profile
from bbd_controller.core.run_config import TickConfig
from bbd_controller.ros.middleware import THIS_HOST_ONLY
from bbd_controller.ros.settings import Identity, Run

if TYPE_CHECKING:
    from bbd_controller.runtime.setup import Setup


@dataclass(frozen=True)
class Graph:
    """The run ends when any of its nodes exits."""

    namespace: str
    nodes: dict[str, dict[str, Any]]  # Parameters by node. A node's executable has its name.
    concluding: str = ""  # The node that writes the outcome, and the only one meant to exit first.
    folder: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    remappings: dict[str, str] = field(default_factory=dict)


def run_graph(setup: "Setup", run: Run) -> Graph:
    parameters = flatten(run) | flatten(setup.config)
    optional = {"recorder": run.record, "view": run.view}
    extras = {name: parameters for name, is_wanted in optional.items() if is_wanted}
    if setup.profile:
        onboard = onboard_graph(run.robot, setup.profile)
        nodes = {"brain": parameters, "monitor": parameters, **extras}
        nodes = onboard.nodes | nodes if run.holds_gate else nodes
        return replace(onboard, nodes=nodes, concluding="monitor", folder=run.out)
    gate = _only(parameters, Identity, TickConfig)
    nodes = {"simulator": parameters, "brain": parameters, "safety_gate": gate, **extras}
    if setup.hears_beacon:
        nodes["hearing"] = parameters
    # Of several simulations, only the one in /sim itself sets the time of other programs.
    remappings = {} if setup.namespace == SIMULATION_NAMESPACE else {"/clock": "clock"}
    return Graph(setup.namespace, nodes, "simulator", run.out, THIS_HOST_ONLY, remappings)


def _only(parameters: dict[str, Any], *models: type[Settings]) -> dict[str, Any]:
    return {key: parameters[key] for model in models for key, _ in leaves(model)}


def onboard_graph(robot: str, profile: Profile) -> Graph:
    wanted = {
        "safety_gate": True,
        "gate_guard": profile.has_base,  # With no commands, an arm keeps its last position.
        "driver": profile.is_serial,
        "nao": profile.base.driver == "nao",
        "hearing": profile.listens,
        "camera": bool(profile.devices.camera),
    }
    parameters = {"robot": robot} | flatten(profile)
    # Nodes get absolute paths, with any ~ expanded.
    for key in ("devices.microphone", "devices.camera", *["base.address"] * profile.is_serial):
        path = user_path(text := parameters[key])
        if not text.isdecimal() and path.exists() and not path.is_dir():
            parameters[key] = str(path.absolute())
    nodes = {name: parameters for name, is_wanted in wanted.items() if is_wanted}
    return Graph(profile.absolute_namespace, nodes, remappings=profile.remappings)
