"""`bbd doctor`: checks a robot's connection and sensors without moving it."""

from typing import Annotated

from typer import Exit, Option

from bbd_controller.cli import options, terminal


def doctor(
    robot: options.RealRobot,
    experiment: Annotated[
        str, Option(metavar="NAME", help="The experiment whose sensors the robot must have.")
    ] = "phonotaxis",
    namespace: options.Namespace = None,
    address: options.Address = None,
    beacon: options.Beacon = None,
    microphone: options.Microphone = None,
    camera: options.Camera = None,
    use_sim_time: options.SimTime = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Check a robot's link, sensors and rates without moving it, and suggest fixes."""
    from bbd_controller.cli.robot_checks import describe_limits, examine
    from bbd_controller.core.profile import load_profile
    from bbd_controller.runtime.configure import configure

    changes = options.equipment(
        assignments, address, beacon, microphone, camera, use_sim_time, namespace
    )
    profile = load_profile(robot, changes)
    setup = configure(experiment, robot=f"sim:{robot}")
    if config:
        setup = configure(experiment, config, changes, robot)
        profile = setup.profile or profile
    with terminal.progress(f"Examining {robot}"):
        findings = [*examine(robot, profile, setup.sensors), *describe_limits(profile, config)]
    problems = [finding.text for finding in findings if not finding.ok]
    passes = [finding.text for finding in findings if finding.ok]
    lines = [*(f"ok       {text}" for text in passes), *(f"PROBLEM  {text}" for text in problems)]
    result = {"ok": not problems, "problems": problems, "passed": passes}
    terminal.result(result, as_json, *lines)
    if problems:
        raise Exit(1)
