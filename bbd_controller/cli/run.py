"""`bbd run` and `bbd onboard`."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bbd_controller.cli import options, terminal, view_options
from bbd_controller.cli.analyze import REPORT_FILE, write_analysis
from bbd_controller.cli.gate_commands import require_ros
from bbd_controller.cli.options import equipment
from bbd_controller.core import files
from bbd_controller.core.errors import UserError
from bbd_controller.ros.middleware import refuse_plain_client

if TYPE_CHECKING:
    from bbd_controller.ros.graph import Graph

_STARTING = "Starting"
_MIN_SPEED = 0.01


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
        bool, Option("--paused", help="Begin a simulation paused; the view lets it go on.")
    ] = False,
    no_record: Annotated[bool, Option("--no-record", help="Write no bag.")] = False,
    report: Annotated[bool, Option("--report", help="Analyze the bag at the end.")] = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    as_json: options.Json = False,
    print_graph: options.PrintGraph = False,
) -> None:
    """Run an experiment on ROS 2 nodes, in simulation or on a robot."""
    from bbd_controller.cli.gate_placement import check_nao_address, place_gate
    from bbd_controller.ros.graph import run_graph
    from bbd_controller.ros.settings import Run
    from bbd_controller.runtime.configure import configure

    changes = equipment(assignments, address, beacon, microphone, camera, use_sim_time, namespace)
    changes = options.with_physics(changes, physics)
    changes += [] if duration is None else [f"duration_s={duration}"]
    try:
        setup = configure(name, config, changes, robot, brain)
    except UserError as error:
        if duration is None or not str(error).startswith("duration_s "):
            raise
        raise UserError(f"--duration: {error}") from None
    view_address = view_options.view_address(view, view_at)
    if paused and not (view_address and setup.simulated):
        raise UserError("--paused is for a simulation with --view")
    time_scale = _read_speed(speed or ("max" if no_ros and not view_address else "1"))
    if not setup.simulated and (no_ros or time_scale != 1):
        raise UserError(f"--no-ros and --speed are for simulations; try --robot sim:{robot}")
    if report and no_record:
        raise UserError("--report needs the bag that --no-record leaves out")
    if not no_ros:
        require_ros(", or simulate with --no-ros")
    if not setup.simulated:
        refuse_plain_client()
    check_nao_address(setup)
    setup.load(seed)
    setup, holds_gate = place_gate(setup)
    written = [files.OUTCOME_FILE, files.BAG_FOLDER, REPORT_FILE, *setup.experiment.reporting.files]
    folder = files.output_dir(out, setup.label, written + [files.SUBJECT_FILE] * setup.brain_learns)
    request = Run(
        robot=robot,
        experiment=setup.name,
        seed=seed,
        out=str(folder),
        speed=time_scale,
        record=not no_record,
        start=start,
        holds_gate=holds_gate,
        asked_limits=" ".join(setup.asked_limits),
        follows_clock=bool(setup.profile and setup.profile.base.use_sim_time),
        view=str(view_address or ""),
        paused=paused,
    )
    graph = run_graph(setup, request)
    if print_graph:
        print(json.dumps(asdict(graph)))
        return
    if view_address:
        view_options.announce(view_address)
    try:
        with terminal.progress(_STARTING) as show:
            if no_ros:
                from bbd_controller.cli.in_process import run_in_process

                ended_by = run_in_process(setup, request, show)
            else:
                ended_by = _on_nodes(graph, show, enter_arms=True)
        if report and not ended_by:
            write_analysis([folder], folder, brain=setup.config.brain)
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
    from bbd_controller.cli.gate_placement import discover_robot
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
    with terminal.progress(_STARTING) as show:
        _on_nodes(graph, show, enter_arms=False)


def _read_speed(text: str) -> float:
    from bbd_controller.ros.settings import AS_FAST_AS_POSSIBLE, MAX_SPEED

    if text.lower() == "max":
        return AS_FAST_AS_POSSIBLE
    with suppress(ValueError):
        if _MIN_SPEED <= (speed := float(text)) <= MAX_SPEED:
            return speed
    raise UserError(f"the speed should be from {_MIN_SPEED} to {MAX_SPEED}, or max, not {text!r}")


def _on_nodes(graph: "Graph", show: Callable[[float, str], None], enter_arms: bool) -> int | None:
    os.environ.update(graph.environment)  # Our own node keeps to the same discovery range.
    from bbd_controller.cli.run_monitor import RunMonitor
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.supervisor import supervise

    with open_gate_client() as client:
        return supervise(graph, RunMonitor(client, graph.namespace, show, enter_arms))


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
