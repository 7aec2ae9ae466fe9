"""`bbd run` and `bbd onboard`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from bbd_controller.api import terminal
from bbd_controller.api.output import Output
from bbd_controller.api.run_options import equipment
from bbd_controller.cli import options, view_options
from bbd_controller.cli.analyze import REPORT_FILE, report_files, write_analysis
from bbd_controller.core import files
from bbd_controller.core.errors import UserError
from bbd_controller.ros.middleware import refuse_plain_client
from bbd_controller.ros.releases import require_ros


def run(
    name: options.Name,
    robot: options.Robot = "sim",
    physics: options.Physics = None,
    namespace: options.Namespace = None,
    address: options.Address = None,
    beacon: options.Beacon = None,
    microphone: options.Microphone = None,
    camera: options.Camera = None,
    use_sim_time: options.SimTime = False,
    duration: Annotated[
        float | None, Option(metavar="S", help="End after this many seconds at the latest.")
    ] = None,
    speed: Annotated[
        str | None, Option(metavar="X|max", help="Simulated seconds a second. Default: 1.")
    ] = None,
    start: Annotated[
        bool, Option("--start", help="Arm a real robot once, as soon as all is ready.")
    ] = False,
    no_ros: Annotated[
        bool, Option("--no-ros", help="Simulate in one process; without a view, at max speed.")
    ] = False,
    view: view_options.View = False,
    view_at: view_options.ViewAt = None,
    paused: Annotated[
        bool,
        Option("--paused", help="Begin a simulation paused, until you unpause it in the view."),
    ] = False,
    no_record: Annotated[bool, Option("--no-record", help="Write no bag.")] = False,
    report: Annotated[bool, Option("--report", help="Analyze the bag at the end.")] = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
    print_graph: options.PrintGraph = False,
) -> None:
    """Run an experiment on ROS 2 nodes, in simulation or on a robot."""
    from bbd_controller.api import running
    from bbd_controller.ros.graph import run_graph
    from bbd_controller.runtime import naming

    changes = equipment(assignments, address, beacon, microphone, camera, use_sim_time, namespace)
    changes = naming.assignments(changes, physics)
    setup = running.configure_run(name, brain, robot, config, changes, duration)
    if report and no_record:
        raise UserError("--report needs the bag that --no-record leaves out")
    where = view if view_at is None else view_at
    speed = speed or ("max" if no_ros and where is False else "1")
    given = running.RunOptions(seed, not no_ros, speed, start, where, paused, not no_record)
    output = Output(out or True, figure_format)
    setup, request = running.prepare(setup, given, output, report_files(figure_format))
    if print_graph:
        print(json.dumps(asdict(run_graph(setup, request))))
        return
    folder = Path(request.out)
    if description := setup.experiment.describe():
        terminal.notify(description)
    try:
        ended_by = running.execute(setup, request, not no_ros, enter_arms=True)
        if report and not ended_by:
            write_analysis([folder], folder, brain=setup.config.brain, figure_format=figure_format)
    finally:
        _print_outcome(folder, as_json)
        files.remove_if_empty(folder)
    if ended_by:
        raise Exit(128 + ended_by)


def onboard(
    robot: options.RealRobot,
    namespace: options.Namespace = None,
    address: options.Address = None,
    beacon: options.Beacon = None,
    microphone: options.Microphone = None,
    camera: options.Camera = None,
    use_sim_time: options.SimTime = False,
    assignments: options.Assignments = None,
    print_graph: options.PrintGraph = False,
) -> None:
    """On the robot's computer: run its safety gate, driver, hearing and camera."""
    from bbd_controller.api.gate_placement import discover_robot
    from bbd_controller.api.nodes import on_nodes
    from bbd_controller.core.profile import load_profile
    from bbd_controller.ros.graph import onboard_graph

    changes = equipment(assignments, address, beacon, microphone, camera, use_sim_time, namespace)
    profile = load_profile(robot, changes)
    require_ros()
    refuse_plain_client()
    if not (profile.has_driver or profile.needs_onboard):
        profile, _ = discover_robot(profile)
    graph = onboard_graph(robot, profile)
    if print_graph:
        print(json.dumps(asdict(graph)))
        return
    with terminal.progress("Starting") as show:
        on_nodes(graph, show, enter_arms=False)


def _print_outcome(folder: Path, as_json: bool) -> None:
    if not (folder / files.OUTCOME_FILE).exists():
        return
    outcome = json.loads((folder / files.OUTCOME_FILE).read_bytes())
    if (folder / REPORT_FILE).exists():
        outcome["report"] = str(folder / REPORT_FILE)
    lines = [
        f"{key.capitalize()}: {outcome[key]}"
        for key in ("picture", "subject", "bag", "report")
        if outcome.get(key)
    ]
    terminal.result(outcome, as_json, outcome["summary"], *lines)
