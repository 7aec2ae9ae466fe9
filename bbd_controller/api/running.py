"""`run`, and the two steps that it shares with `bbd run`."""

import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from bbd_controller.api import terminal
from bbd_controller.api.gate_placement import check_nao_address, place_gate
from bbd_controller.api.nodes import on_nodes, own_ros_environment
from bbd_controller.api.output import Out, Output
from bbd_controller.api.run_options import announce, equipment, view_address
from bbd_controller.api.run_result import RunResult
from bbd_controller.api.session import session, whole_number
from bbd_controller.core import files, user_code
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.joint_settings import Joints
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.seeds import MAX_SEED
from bbd_controller.plotting.formats import Format
from bbd_controller.ros.graph import run_graph
from bbd_controller.ros.middleware import refuse_plain_client
from bbd_controller.ros.releases import require_ros
from bbd_controller.ros.settings import AS_FAST_AS_POSSIBLE, MAX_SPEED, Run
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.naming import (
    PathLike,
    SettingsLike,
    assignments,
    brain_name,
    path_text,
    task_name,
)
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.setup import Setup
from bbd_controller.view.address import read_address
from bbd_controller.view.mesh_files import located, mesh_warnings, urdf_folder
from bbd_controller.view.urdf_model import UrdfModel

_MIN_SPEED = 0.01


class RunOptions(NamedTuple):
    seed: int
    ros: bool
    speed: float | str
    start: bool
    view: bool | int | str
    paused: bool
    record: bool


def run(
    task: object,
    brain: object = None,
    *,
    robot: PathLike = "sim",
    physics: str | None = None,
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    seed: int = 0,
    duration_s: float | None = None,
    ros: bool | None = None,
    speed: float | str | None = None,
    start: bool = False,
    namespace: str | None = None,
    address: str | None = None,
    beacon: str | None = None,
    microphone: str | None = None,
    camera: str | None = None,
    use_sim_time: bool = False,
    view: bool | int | str = False,
    paused: bool = False,
    record: bool = True,
    out: Out = None,
    format: Format = "png",
    progress: bool = True,
) -> RunResult:
    """Run a brain on a task once, in simulation or on a real robot.

    A real robot stays still until it is armed: by `start=True`, by `bbd resume`, or by Enter in a
    terminal. An interrupt, or the end of this process, stops it.

    The arguments that are not listed are those of `evaluate`.

    Args:
        robot: "sim" or "sim:NAME" simulates. A robot's name, or its profile's file, drives it.
        seed: Sets the brain's first state and the simulated trial.
        duration_s: End after this many seconds at the latest.
        ros: Whether to run on ROS 2 nodes. By default a real robot does, and a simulation does not.
        speed: Simulated seconds per second, or "max". By default "max", or 1 with a view.
        start: Arm a real robot once, as soon as all is ready.
        namespace: The robot's namespace, where there are several.
        address: A serial base's port, or a NAO's host.
        beacon: "microphone" to hear the beacon, or "topic" to take your own beacon/range.
        microphone: The input or file to hear it with.
        camera: A camera or video file to publish.
        use_sim_time: Follow the /clock of Gazebo or Webots.
        view: Show it in a browser: True, a port, or "HOST:PORT".
        paused: Begin a simulation paused, until the view lets it go on.
        record: Whether to record a bag, which `probes`, `series` and `replay` need.
        out: A folder for the command's files, or True for a new one under runs/. Without it an
            interrupted run leaves nothing.
        format: The format of the picture in `out`.

    Returns:
        The outcome, the trajectory and the recording.
    """
    is_real = not is_simulated(robot := os.fspath(robot))
    for name, flag in {"start": start, "paused": paused, "record": record}.items():
        if flag not in (True, False):  # A text such as "no" must not arm a robot.
            raise UserError(f"{name} should be True or False, not {flag!r}")
    speed = (1 if view or is_real else "max") if speed is None else speed
    ros, seed = is_real if ros is None else ros, whole_number("seed", seed, 0, MAX_SEED)
    options = RunOptions(seed, ros, speed, bool(start), view, bool(paused), bool(record))
    with session(progress), own_ros_environment(is_real) if ros else nullcontext():
        output = Output(out, format)
        changes = equipment(
            assignments(settings), address, beacon, microphone, camera, use_sim_time, namespace
        )
        names = task_name(task), brain_name(brain), robot, path_text(config)
        setup = configure_run(*names, assignments(changes, physics), duration_s)
        if isinstance(result := _result_of(setup, options, output), RunResult):
            return result
    signal.raise_signal(result)  # Now that the robot has stopped, it has its usual effect.
    raise KeyboardInterrupt  # After Ctrl-Z too, or a script would go on to its next run.


def _result_of(setup: Setup, options: RunOptions, output: Output) -> RunResult | int:
    """Return the result, or the signal that ended the run."""
    scratch = None if output.is_kept else tempfile.TemporaryDirectory(prefix="bbd-")
    undrawn: list[Observer] = []

    def defer_picture(observer: Observer) -> None:
        if scratch:  # Drawing takes longer than a short run, and few of these are looked at.
            observer.draws_at_finish = False
            undrawn.append(observer)

    with ExitStack() as on_error:
        if scratch:
            on_error.callback(scratch.cleanup)
        setup, request = prepare(setup, options, Output(scratch.name) if scratch else output)
        on_error.callback(files.remove_if_empty, folder := Path(request.out))
        # Lines that are piped into a script are its own input, and not an operator's Enter.
        if ended_by := execute(setup, request, options.ros, terminal.has_keyboard(), defer_picture):
            return ended_by
        if not (folder / files.OUTCOME_FILE).exists():
            raise Failure("the run ended before its first tick")
        on_error.pop_all()
    return RunResult(folder, setup.brain_file if setup.brain_file.code else None, scratch, *undrawn)


def configure_run(
    task: str,
    brain: str | None,
    robot: str,
    config: str | None,
    changes: list[str],
    duration_s: float | None,
) -> Setup:
    changes = changes + ([] if duration_s is None else [f"duration_s={duration_s}"])
    try:
        return configure(task, config, changes, robot, brain)
    except UserError as error:
        if duration_s is None or not str(error).startswith("duration_s "):
            raise
        raise UserError(f"--duration: {error}") from None


def prepare(
    setup: Setup, options: RunOptions, output: Output, more_files: tuple[str, ...] = ()
) -> tuple[Setup, Run]:
    """Make every check that needs no node, find the robot's gate, and create the run's folder."""
    address, speed = view_address(options.view), _read_speed(options.speed)
    if options.paused and not (address and setup.simulated):
        raise UserError("--paused is for a simulation with --view")
    if not setup.simulated and (not options.ros or speed != 1):
        raise UserError(f"--no-ros and --speed are for simulations; try --robot sim:{setup.robot}")
    if options.ros:
        require_ros(", or simulate with --no-ros")
    if not setup.simulated:
        refuse_plain_client()
    check_nao_address(setup)
    setup.load(options.seed)
    if setup.config.joints.urdf:
        _warn_about_meshes(setup.config.joints, bool(address))
    setup, holds_gate = place_gate(setup)
    written = [files.OUTCOME_FILE, files.BAG_FOLDER, *more_files]
    written += setup.experiment.reporting.files(output.format)
    return setup, Run(
        robot=setup.robot,
        experiment=setup.name,
        seed=options.seed,
        out=str(
            output.new_folder(setup.label, written + [files.SUBJECT_FILE] * setup.brain_learns)
        ),
        speed=speed,
        record=options.record,
        start=options.start,
        holds_gate=holds_gate,
        asked_limits=" ".join(setup.asked_limits),
        follows_clock=bool(setup.profile and setup.profile.base.use_sim_time),
        view=str(address or ""),
        paused=options.paused,
        figure_format=output.format,
    )


def _warn_about_meshes(joints: Joints, is_viewed: bool) -> None:
    """Name the meshes that are missing. For a view, read the others and name those that fail."""
    urdf, folder = joints.description, urdf_folder(joints)
    try:
        problems = UrdfModel(urdf, folder).problems if is_viewed else located(urdf, folder)[1]
    except ValueError as error:
        raise UserError(f"{joints.urdf}: {error}") from None
    terminal.warn_about(joints.urdf, mesh_warnings(problems))


def execute(
    setup: Setup,
    request: Run,
    ros: bool,
    enter_arms: bool,
    on_observer: Callable[[Observer], None] = lambda _: None,
) -> int | None:
    """Run to the end. Return the signal that ended the run, if one did.

    `on_observer` is called only for a run in this process.
    """
    if request.view:
        announce(read_address(request.view))
    with terminal.progress("Starting") as show:
        if ros:
            objects = user_code.held_places(setup.name) + user_code.held_places(setup.config.brain)
            return on_nodes(run_graph(setup, request), show, enter_arms, objects)
        from bbd_controller.api.in_process import run_in_process

        return run_in_process(setup, request, show, on_observer)


def _read_speed(speed: float | str) -> float:
    if str(speed).lower() == "max":
        return AS_FAST_AS_POSSIBLE
    with suppress(ValueError, TypeError):
        if _MIN_SPEED <= float(speed) <= MAX_SPEED:
            return float(speed)
    raise UserError(f"the speed should be from {_MIN_SPEED} to {MAX_SPEED}, or max, not {speed!r}")
