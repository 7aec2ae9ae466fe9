"""Which nodes a run has, and their parameters. `bbd run` and the launch files both start these."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bbd_controller.core.config import flatten, leaves
from bbd_controller.core.robot import Profile, Wheeled
from bbd_controller.core.run_config import Ticking
from bbd_controller.ros.settings import Identity, Run

if TYPE_CHECKING:
    from bbd_controller.experiments.setup import Setup


@dataclass(frozen=True)
class Graph:
    """The run ends when any of its nodes exits."""

    namespace: str
    nodes: dict[str, dict[str, Any]]  # Parameters by node. A node's executable has its name.
    concluding: str = ""  # The node that writes the outcome, and the only one meant to exit first.
    folder: str = ""
    environment: dict[str, str] = field(default_factory=dict)


def run_graph(setup: "Setup", run: Run) -> Graph:
    parameters = flatten(run) | flatten(setup.config)
    recorder = {"recorder": parameters} if run.record else {}
    if not setup.simulated:
        nodes = {"brain": parameters, "monitor": parameters, **recorder}
        return Graph(setup.namespace, nodes, "monitor", run.out)
    gate = {key: parameters[key] for model in (Identity, Ticking) for key, _ in leaves(model)}
    nodes = {"simulator": parameters, "brain": parameters, "safety_gate": gate, **recorder}
    # Always, not only if unset: sourcing ROS 2 sets this variable to SUBNET.
    environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    return Graph(setup.namespace, nodes, "simulator", run.out, environment)


def onboard_graph(robot: str, profile: Profile) -> Graph:
    values = flatten(profile)
    parameters = {"robot": robot} | {key: values[key] for key, _ in leaves(Wheeled)}
    return Graph(profile.absolute_namespace, {"safety_gate": parameters, "gate_guard": parameters})
