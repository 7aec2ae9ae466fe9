"""`bbd tutor`: records kinesthetic demonstrations on a NAO."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bbd_controller.api import terminal
from bbd_controller.api.run_options import equipment
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir, remove_if_empty
from bbd_controller.ros.releases import require_ros

if TYPE_CHECKING:
    from bbd_controller.cli.demonstration_prompts import DemonstrationPrompts
    from bbd_controller.core.profile import Profile

# Nothing is commanded, so a slow disk need not trip a timeout. No beacon is needed either.
_OVERRIDES = ("limits.command_timeout_s=1", "limits.sensor_timeout_s=2", "beacon=topic")


class _Finished(Exception):
    pass


def tutor(
    name: Annotated[Path, Argument(metavar="NAME", help="The output folder; it may exist.")],
    robot: options.RealRobot = "nao",
    namespace: options.Namespace = None,
    address: options.Address = None,
    start: Annotated[bool, Option("--start", help="Stand up as soon as all is ready.")] = False,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Make a NAO's arms limp, and record its joints and camera as you demonstrate movements."""
    from bbd_controller.cli.demonstration_prompts import DemonstrationPrompts
    from bbd_controller.core.profile import load_profile
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.recording.demonstration_folder import DemonstrationFolder

    if is_simulated(robot):
        raise UserError("tutoring needs a NAO; for a fake one, start `bbd stand-in`")
    given = equipment(assignments, address, None, None, None, False, namespace)
    profile = load_profile(robot, [*_OVERRIDES, *given])
    if profile.base.driver != "nao":
        raise UserError(
            f"only the built-in NAO driver can make arms limp, and {robot} does not use it"
        )
    require_ros()
    dataset = DemonstrationFolder(output_dir(name, "", []))
    prompts = DemonstrationPrompts(dataset)
    try:
        signal_number = _record(robot, profile, prompts, start)
    finally:
        if prompts.recording:
            prompts.recording.close()
            terminal.notify(
                f"The last recording was not confirmed; it is in {prompts.recording.folder}."
            )
        remove_if_empty(dataset.folder)
    result = {"folder": str(dataset.folder), "takes": dataset.kept}
    text = f"Demonstrations kept in {dataset.folder}: {len(dataset.kept)}."
    terminal.result(result, as_json, text)
    if signal_number:
        raise Exit(128 + signal_number)


def _record(
    robot: str, profile: "Profile", prompts: "DemonstrationPrompts", start: bool
) -> int | None:
    from bbd_controller.api.run_monitor import RunMonitor
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.graph import onboard_graph
    from bbd_controller.ros.supervisor import supervise
    from bbd_controller.ros.tutor_client import TutorClient

    graph = onboard_graph(robot, profile)
    graph.nodes["nao"] = graph.nodes["nao"] | {"slack_arms": True}
    with open_gate_client() as client, suppress(_Finished):
        TutorClient(client, profile, prompts.on_reading)
        monitor = RunMonitor(client, graph.namespace, lambda *_: None, True, arms_once=start)
        keyboard, is_prompted = monitor.keyboard, False

        def poll() -> None:
            nonlocal is_prompted
            if prompts.recording or (client.gate and client.gate.lets_move):
                if not is_prompted:
                    terminal.notify(prompts.question)
                client.spin(0.02)
                lines = keyboard.lines()
                is_prompted = not lines
                for line in lines:
                    if not prompts.is_over:
                        prompts.answer(line)
            else:
                is_prompted = False
                monitor()
            if prompts.is_over or not keyboard.is_open:
                raise _Finished

        terminal.notify("Connecting.")
        return supervise(graph, poll)
    return None
