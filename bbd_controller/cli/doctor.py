"""`bbd doctor`: checks a robot's connection and sensors without moving it."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bbd_controller.api import terminal
from bbd_controller.api.run_options import equipment
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir
from bbd_controller.plotting.formats import with_format

if TYPE_CHECKING:
    from bbd_controller.core.profile import Profile
    from bbd_controller.runtime.setup import Setup

_USUAL_EXPERIMENT = "phonotaxis"
_HINT = "For another experiment's sensors, and what it makes of a camera, give --experiment NAME."


def doctor(
    robot: options.Robot,
    experiment: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"The experiment whose sensors the robot must have. Default: {_USUAL_EXPERIMENT}.",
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
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Check a robot's link and sensors without moving it, and save what its brain would see."""
    from bbd_controller.cli import robot_checks
    from bbd_controller.cli.camera_check import PICTURE_FILE, CameraCheck
    from bbd_controller.core.signals import IMAGE_TOPIC
    from bbd_controller.runtime import naming

    changes = equipment(assignments, address, beacon, microphone, camera, use_sim_time, namespace)
    changes, name = naming.assignments(changes, physics), with_format(PICTURE_FILE, figure_format)
    setup, profile = _configure(experiment or _USUAL_EXPERIMENT, config, changes, robot)
    uses_camera = IMAGE_TOPIC in setup.sensors or bool(profile and profile.devices.camera)
    if not uses_camera and (out or figure_format != "png" or profile is None):
        why = (
            f"--{'out' if out else 'format'} would get no picture"
            if profile
            else "a simulation has nothing else to check"
        )
        raise UserError(
            f"{setup.label} uses no camera on {robot}, so {why}; name another --experiment"
        )
    if out:  # Now, so that a file in the way is refused at once.
        output_dir(out, "doctor", [name])
    is_rendered = profile is None or profile.base.use_sim_time
    pictures = CameraCheck(setup, profile is not None, is_rendered, seed)
    with terminal.progress(f"Examining {robot}"):
        if profile is None:
            findings = [robot_checks.check_simulation(setup, seed, pictures)]
        else:
            findings = [*robot_checks.examine(robot, profile, setup.sensors, pictures)]
            findings += robot_checks.describe_limits(profile, config)
    problems = [finding.text for finding in findings if not finding.ok]
    passes = [finding.text for finding in findings if finding.ok]
    lines = [*(f"ok       {text}" for text in passes), *(f"PROBLEM  {text}" for text in problems)]
    path = None
    if pictures.has_picture:
        pictures.save(path := output_dir(out, "doctor", [name]) / name, robot)
        lines.append(f"Picture: {path}")
    lines += [_HINT] * (experiment is None)
    result = {"ok": not problems, "problems": problems, "passed": passes}
    terminal.result(result | {"picture": path and str(path)}, as_json, *lines)
    if problems:
        raise Exit(1)


def _configure(
    experiment: str, config: str | None, changes: list[str], robot: str
) -> tuple["Setup", "Profile | None"]:
    """Return the experiment's settings, and the robot's profile unless it is simulated."""
    from bbd_controller.core.profile import Profile, load_profile
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.registry import require_experiment

    if is_simulated(robot):
        setup = configure(experiment, config, changes, robot)
        require_experiment(setup.name)
        return setup, None
    if config:
        setup = configure(experiment, config, changes, robot)
        return setup, setup.profile
    # The robot's settings apply as in `bbd onboard`, which takes some that `bbd run` refuses.
    of_robot = [a for a in changes if a.split("=")[0].split(".")[0].strip() in Profile.model_fields]
    profile = load_profile(robot, of_robot)
    others = [each for each in changes if each not in of_robot]
    setup = configure(experiment, None, others, f"sim:{robot}")
    if setup.config.physics != "kinematic":
        raise UserError(f"--physics is for simulations; try --robot sim:{robot}")
    return setup, profile
