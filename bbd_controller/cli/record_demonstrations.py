"""`bbd tutor`: records demonstrations from a robot's joints."""

import signal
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
    from bbd_controller.api.run_monitor import Keyboard
    from bbd_controller.cli.demonstration_prompts import DemonstrationPrompts
    from bbd_controller.core.profile import Profile
    from bbd_controller.ros.gate_client import GateClient

# Nothing is commanded, so a slow disk need not trip a timeout. No beacon is needed either.
_OVERRIDES = ("limits.command_timeout_s=1", "limits.sensor_timeout_s=2", "beacon=topic")


class _Finished(Exception):
    pass


def tutor(
    name: Annotated[Path, Argument(metavar="NAME", help="The output folder; it may exist.")],
    robot: options.RealRobot = "nao",
    namespace: options.Namespace = None,
    address: options.Address = None,
    start: Annotated[
        bool,
        Option("--start", help="Have a NAO stand up at once, without waiting for `bbd resume`."),
    ] = False,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Record a robot's joints, and any camera, as you move it. Only a NAO's arms are made limp."""
    from bbd_controller.cli.demonstration_prompts import DemonstrationPrompts
    from bbd_controller.core.profile import load_profile
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.recording.demonstration_folder import DemonstrationFolder

    if is_simulated(robot):
        raise UserError("tutoring needs a real robot; for a fake NAO, start `bbd stand-in`")
    given = equipment(assignments, address, None, None, None, False, namespace)
    profile = load_profile(robot, [*_OVERRIDES, *given])
    require_ros()
    dataset = DemonstrationFolder(output_dir(name, "", []))
    prompts = DemonstrationPrompts(dataset)
    try:
        is_nao = profile.base.driver == "nao"
        signal_number = (
            _with_slack_arms(robot, profile, prompts, start)
            if is_nao
            else _listen(profile, prompts)
        )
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


def _converse(client: "GateClient", keyboard: "Keyboard", prompts: "DemonstrationPrompts") -> None:
    prompts.ask()
    client.spin(0.02)
    for line in keyboard.lines():
        if not prompts.is_over:
            prompts.answer(line)


def _listen(profile: "Profile", prompts: "DemonstrationPrompts") -> int | None:
    """Start no node and publish nothing, so that the robot is left to whoever moves it."""
    from bbd_controller.api.run_monitor import Keyboard
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.tutor_client import TutorClient

    try:
        with open_gate_client() as client:
            (recorder := TutorClient(client, profile, prompts.on_reading)).wait_for_joints()
            terminal.notify(
                f"Receiving {', '.join(recorder.joints)}. Nothing is commanded: release the arm "
                "by its own means, or move it by its leader or its pendant."
            )
            keyboard = Keyboard(True)
            while keyboard.is_open and not prompts.is_over:
                _converse(client, keyboard, prompts)
    except KeyboardInterrupt:
        return signal.SIGINT
    return None


def _with_slack_arms(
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
        TutorClient(client, profile, prompts.on_reading).request_stillness()
        monitor = RunMonitor(client, graph.namespace, lambda *_: None, True, arms_once=start)
        keyboard = monitor.keyboard

        def poll() -> None:
            if prompts.recording or (client.gate and client.gate.lets_move):
                _converse(client, keyboard, prompts)
            else:
                prompts.has_asked = False
                monitor()
            if prompts.is_over or not keyboard.is_open:
                raise _Finished

        terminal.notify("Connecting.")
        return supervise(graph, poll)
    return None
