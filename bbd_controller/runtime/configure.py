"""From what the user typed to a checked Setup: layers of settings, from the shipped config up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bbd_controller.brains import EVOLVABLE
from bbd_controller.core.brain import TUNING
from bbd_controller.core.config import flatten, read_assignments, split_assignment, validate
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.log import LOG
from bbd_controller.core.namespaces import absolute_namespace
from bbd_controller.core.profile import load_profile
from bbd_controller.core.robot import is_simulated
from bbd_controller.experiments.base import Experiment
from bbd_controller.runtime.brain_layers import (
    can_evolve,
    for_brain,
    with_chosen_brain,
    with_stored_settings,
)
from bbd_controller.runtime.config_types import BRAIN_SECTIONS, without
from bbd_controller.runtime.layers import Layers, Source
from bbd_controller.runtime.registry import (
    find_brain,
    find_file,
    first_layer,
    open_experiment,
    read_layer,
    require_experiment,
)
from bbd_controller.runtime.robot_layers import on_robot, with_robot
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.setup_checks import refuse_unseen_room, require_body, require_physics

_ONLY_IN_PROFILES = ("base", "topics", "namespace")


def configure(
    name: str,
    config: str | None = None,
    assignments: Sequence[str] = (),
    robot: str = "sim",
    brain: str | None = None,
    makes_brain: bool = False,
    stored_settings: bool = True,
) -> Setup:
    """Return the checked settings of a command.

    A brain file's own settings apply unless the command `makes_brain`, or wants no
    `stored_settings`. Only a command that `makes_brain` takes a family's name as its brain.
    """
    name, experiment = open_experiment(name)
    if brain:
        require_experiment(name)
    if brain and makes_brain and not can_evolve(brain):
        families = ", ".join(EVOLVABLE)
        raise UserError(f"evolve takes --brain as a family ({families}) or file.py:Class")
    if robot != "sim" and not require_experiment(name).runs_on_robots:
        raise UserError(f"{name} has a body of its own, and takes no --robot")
    base, first = experiment.config_type, first_layer(name, experiment)
    for_profile = [each for each in assignments if _is_only_in_profiles(each)]
    typed = read_assignments([a for a in assignments if a not in for_profile], base, BRAIN_SECTIONS)
    if brain := brain or typed.get("brain"):
        typed["brain"] = str(find_brain(str(brain)))
    layers, source = Layers(first, {}, {}, {}, {}, typed), Source(str(config), False)
    if config:
        path = find_file(config, configs := share_dir() / "config", ".yaml")
        layers = layers._replace(config=read_layer(path, base))
        source = Source(config, path.resolve().parent != configs)
    profile = None
    if robot != "sim":
        of_joints = [each for each in assignments if each.lstrip().startswith("joints.")]
        changes = of_joints + ([] if is_simulated(robot) else for_profile)
        profile = load_profile(robot.removeprefix("sim:"), changes)
        typed |= {
            k: v for k, v in flatten(profile).items() if k in typed and k.startswith("joints.")
        }
        layers = with_robot(layers, name, base, robot, profile, source)
    layers = with_chosen_brain(layers, name, experiment, first.get("brain"), makes_brain)
    model, layers = for_brain(layers, name, experiment, first.get("brain"), source)
    given = layers.typed | (layers.config if source.is_users else {})
    if "brain" in given and stored_settings and not makes_brain:
        layers = with_stored_settings(layers, name, model, first)
    if is_simulated(robot):
        namespace = _simulation_namespace(robot, for_profile)
        setup = Setup(name, experiment, _simulated(layers.merged(), model), robot, namespace)
    else:
        assert profile
        setup = Setup(name, experiment, None, robot, profile.absolute_namespace, profile)
        setup = on_robot(setup, model, layers, for_profile)
    if not isinstance(experiment, Experiment):
        return setup
    require_body(setup)
    asked = {*given, *without(layers.of_brain, (TUNING,))}
    setup = replace(setup, config=experiment.complete(setup.config, asked, makes_brain))
    require_physics(setup)
    refuse_unseen_room(setup, layers.typed)
    for note in setup.config.notes():
        LOG.info(note)
    return replace(setup, config=setup.config.for_evolution(given)) if makes_brain else setup


def _is_only_in_profiles(assignment: str) -> bool:
    return split_assignment(assignment, "--set")[0].partition(".")[0] in _ONLY_IN_PROFILES


def _simulated(values: dict[str, Any], model: Any) -> Any:
    settings = validate(values, model)
    if isinstance(settings, Equipment) and (settings.devices.microphone or settings.devices.camera):
        raise UserError(
            "a simulation takes no real microphone or camera; --beacon microphone alone has it "
            "make the sound"
        )
    return settings


def _simulation_namespace(robot: str, for_profile: list[str]) -> str:
    namespace = ""
    for assignment in for_profile:
        key, namespace = split_assignment(assignment, "--set")
        if key != "namespace":
            raise UserError(f"{assignment} is for a real robot, and {robot} is a simulation")
    try:
        return absolute_namespace(namespace, simulated=True)
    except ValueError as error:
        raise UserError(str(error)) from None
