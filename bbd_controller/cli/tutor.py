"""`bbd tutor`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bbd_controller.cli import options, terminal
from bbd_controller.cli.operate import require_ros
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir, remove_if_empty

if TYPE_CHECKING:
    from bbd_controller.cli.tutor_prompts import TutorPrompts
    from bbd_controller.core.profile import Profile

# Nothing is commanded, so a slow disk need not stop the lesson. No beacon is needed either.
_FOR_TUTORING = ("limits.command_timeout_s=1", "limits.sensor_timeout_s=2", "beacon=topic")


class _Over(Exception):
    pass


def tutor(
    name: Annotated[Path, Argument(metavar="NAME", help="The folder for the takes; may exist.")],
    robot: options.RealRobot = "nao",
    namespace: options.Namespace = None,
    address: options.Address = None,
    start: Annotated[bool, Option("--start", help="Stand up as soon as all is ready.")] = False,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Slacken a NAO's arms, and record named takes of its joints and camera as you move them."""
    from bbd_controller.cli.tutor_prompts import TutorPrompts
    from bbd_controller.core.profile import load_profile
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.recording.demonstration_folder import DemonstrationFolder

    if is_simulated(robot):
        raise UserError("tutoring needs a NAO; to rehearse, start `bbd stand-in`")
    typed = options.equipment(assignments, address, None, None, None, False, namespace)
    profile = load_profile(robot, [*_FOR_TUTORING, *typed])
    if profile.base.driver != "nao":
        raise UserError(f"only our own NAO driver can slacken arms, and {robot} does not use it")
    require_ros()
    lesson = DemonstrationFolder(output_dir(name, "", []))
    dialogue = TutorPrompts(lesson)
    try:
        ended_by = _teach(robot, profile, dialogue, start)
    finally:
        if dialogue.take:
            dialogue.take.close()
            terminal.remark(f"The last take was not confirmed; it is in {dialogue.take.folder}.")
        remove_if_empty(lesson.folder)
    result = {"folder": str(lesson.folder), "takes": lesson.kept}
    terminal.result(result, as_json, f"Takes kept in {lesson.folder}: {len(lesson.kept)}.")
    if ended_by:
        raise Exit(128 + ended_by)


def _teach(robot: str, profile: "Profile", dialogue: "TutorPrompts", start: bool) -> int | None:
    from bbd_controller.cli.run_monitor import RunMonitor
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.graph import onboard_graph
    from bbd_controller.ros.supervisor import supervise
    from bbd_controller.ros.tutor_client import TutorClient

    graph = onboard_graph(robot, profile)
    graph.nodes["nao"] = graph.nodes["nao"] | {"slack_arms": True}
    with open_gate_client() as remote, suppress(_Over):
        TutorClient(remote, profile, dialogue.on_reading)
        attendant = RunMonitor(remote, graph.namespace, lambda *_: None, True, arms_once=start)
        keyboard, is_asked = attendant.keyboard, False

        def attend() -> None:
            nonlocal is_asked
            if dialogue.take or (remote.gate and remote.gate.lets_move):
                if not is_asked:
                    terminal.remark(dialogue.question)
                remote.spin(0.02)
                lines = keyboard.lines()
                is_asked = not lines
                for line in lines:
                    if not dialogue.is_over:
                        dialogue.answer(line)
            else:
                is_asked = False
                attendant()
            if dialogue.is_over or not keyboard.is_open:
                raise _Over

        terminal.remark("Connecting.")
        return supervise(graph, attend)
    return None
