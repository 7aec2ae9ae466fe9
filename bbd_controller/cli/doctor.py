"""`bbd doctor`: checks a robot's connection and sensors without moving it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bbd_controller.api import terminal
from bbd_controller.api.run_options import equipment
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir
from bbd_controller.drivers.findings import Finding
from bbd_controller.plotting.formats import with_format

if TYPE_CHECKING:
    from bbd_controller.core.profile import Profile
    from bbd_controller.runtime.setup import Setup

_USUAL_EXPERIMENT = "phonotaxis"
_HINT = "For another experiment's sensors, and what it makes of a camera, give --experiment NAME."


def doctor(
    robot: Annotated[
        str,
        Option(metavar="R", help="As for `bbd run`; or ros, to draft a profile from a live robot."),
    ],
    experiment: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The experiment whose sensors the robot must have. Default: "
            f"{_USUAL_EXPERIMENT}, or none for an arm.",
        ),
    ] = None,
    physics: options.Physics = None,
    namespace: options.Namespace = None,
    address: options.Address = None,
    beacon: options.Beacon = None,
    microphone: options.Microphone = None,
    camera: options.Camera = None,
    use_sim_time: options.SimTime = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None,
        Option(metavar="DIR|FILE", help="The picture's folder; with --robot ros, the new profile."),
    ] = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Check a robot without moving it, and save what its brain would see; or draft its profile."""
    from bbd_controller.cli import profile_checks, robot_checks
    from bbd_controller.cli.camera_check import PICTURE_FILE, CameraCheck
    from bbd_controller.cli.draft_command import draft_profile
    from bbd_controller.core.profile import LIVE_ROBOT
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.core.signals import IMAGE_TOPIC
    from bbd_controller.runtime import naming

    changes = equipment(assignments, address, beacon, microphone, camera, use_sim_time, namespace)
    if robot == LIVE_ROBOT:
        unused = {
            "--experiment": experiment,
            "--config": config,
            "--physics": physics,
            "--format": figure_format != "png",
            "--seed": seed,
        }
        draft_profile(changes, out, unused, as_json)
        return
    changes, name = naming.assignments(changes, physics), with_format(PICTURE_FILE, figure_format)
    setup, profile = _configure(experiment, config, changes, robot)
    sensors, is_real = setup.sensors if setup else (), not is_simulated(robot)
    uses_camera = IMAGE_TOPIC in sensors or bool(is_real and profile and profile.devices.camera)
    if not uses_camera and (out or figure_format != "png" or profile is None):
        why = (
            f"--{'out' if out else 'format'} would get no picture"
            if profile
            else "a simulation has nothing else to check"
        )
        what = f"{setup.label} uses no camera on {robot}" if setup else f"{robot} has no camera"
        raise UserError(f"{what}, so {why}; name another --experiment")
    if out:  # Now, so that a file in the way is refused at once.
        output_dir(out, "doctor", [name])
    is_rendered = profile is None or profile.base.use_sim_time
    pictures = CameraCheck(setup, is_real, is_rendered, seed)
    findings: list[Finding] = []
    with terminal.progress(f"Examining {robot}"):
        if profile and is_real:
            findings += robot_checks.examine(robot, profile, sensors, pictures)
        elif setup:
            findings.append(robot_checks.check_simulation(setup, seed, pictures))
        if profile:
            findings += profile_checks.check_profile(robot.removeprefix("sim:"), profile, config)
    problems = [finding.text for finding in findings if not finding.ok]
    passes = [finding.text for finding in findings if finding.ok]
    lines = [*(f"ok       {text}" for text in passes), *(f"PROBLEM  {text}" for text in problems)]
    lines = [terminal.one_line(line) for line in lines]
    path = None
    if pictures.has_picture:
        pictures.save(path := output_dir(out, "doctor", [name]) / name, robot)
        lines.append(f"Picture: {path}")
    lines += [_HINT] * (experiment is None and setup is not None)
    result = {"ok": not problems, "problems": problems, "passed": passes}
    terminal.result(result | {"picture": path and str(path)}, as_json, *lines)
    if problems:
        raise Exit(1)


def _configure(
    experiment: str | None, config: str | None, changes: list[str], robot: str
) -> tuple["Setup | None", "Profile | None"]:
    """Return the experiment's settings and the robot's profile.

    An arm needs no experiment. A simulation with one has no profile.
    """
    from bbd_controller.core.profile import Profile, load_profile
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.core.urdf import is_topic
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.registry import require_experiment

    # The robot's settings apply as in `bbd onboard`, which takes some that `bbd run` refuses.
    of_robot = [a for a in changes if a.split("=")[0].split(".")[0].strip() in Profile.model_fields]
    others = [each for each in changes if each not in of_robot]
    profile = None
    if robot != "sim" and not (experiment and (config or is_simulated(robot))):
        profile = load_profile(robot.removeprefix("sim:"), of_robot)
    if profile and not profile.has_base and not experiment:
        if is_simulated(robot):
            others = [a for a in changes if not a.lstrip().startswith(("joints", "limits"))]
        if config or others:
            raise UserError(
                f"{config or others[0]} is for an experiment: name that with --experiment"
            )
        return None, profile
    experiment = experiment or _USUAL_EXPERIMENT
    if is_simulated(robot) or config:
        setup = configure(experiment, config, changes, robot)
        require_experiment(setup.name)
        return setup, setup.profile
    assert profile
    others += [each for each in of_robot if each.lstrip().startswith("joints.")]
    if is_topic(profile.joints.urdf):  # --namespace does not reach a simulation's profile.
        others.append(f"joints.urdf={profile.full_name(profile.joints.urdf)}")
    setup = configure(experiment, None, others, f"sim:{robot}")
    if setup.config.physics != "kinematic":
        raise UserError(f"--physics is for simulations; try --robot sim:{robot}")
    return setup, profile
