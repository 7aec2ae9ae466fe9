"""From what the user typed to a checked Setup: layers of settings, from the shipped config up."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bbd_controller.brains import EVOLVABLE, own_spec
from bbd_controller.core.brain import TUNING
from bbd_controller.core.config import (
    changed,
    flatten,
    leaves,
    read_assignments,
    require_known,
    split_assignment,
    validate,
)
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.log import LOG
from bbd_controller.core.namespaces import absolute_namespace
from bbd_controller.core.profile import ANY_ARM, Profile, load_profile, with_mount_known
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.room import ANY_FLOOR, DRAWN_FLOORS, Room
from bbd_controller.core.signals import IMAGE_TOPIC, RANGE_TOPIC
from bbd_controller.core.user_code import BRAINS, locate
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment, Study
from bbd_controller.runtime.brain_settings import brain_settings
from bbd_controller.runtime.config_types import (
    BRAIN_SECTIONS,
    NETWORK,
    config_type,
    general_family,
    other_sections,
    without,
)
from bbd_controller.runtime.evolution_defaults import evolution_defaults
from bbd_controller.runtime.registry import (
    find_brain,
    find_file,
    first_layer,
    open_experiment,
    read_layer,
    require_experiment,
)
from bbd_controller.runtime.robot_settings import LIMIT_KEYS, ROBOT_KEYS, robot_layer, shipped_layer
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import rewards_halting
from bbd_controller.sim.settings import TRACED

_EQUIPMENT_KEYS = [key for key, _ in leaves(Equipment)]
_GATE_KEYS = (
    "base.address",
    "base.allow_no_timeout",
    "base.driver",
    "base.stops_by_itself",
    "topics.cmd_vel",
    "topics.joint_states",
    "topics.scan",
)
_A_NAO = "a NAO: try --robot nao"
_NEEDED = {
    "wheels": "a wheeled robot, not a NAO or an arm",
    "base": "a robot that walks or has wheels, not an arm",
    "head": _A_NAO,
    "arms": "a NAO or an arm: try --robot nao, or a profile with joints.urdf",
}
_ONLY_IN_PROFILES = ("base", "topics", "namespace")


class _Layers(NamedTuple):
    """Settings by dotted key. Each layer overrides those before it."""

    shipped: dict[str, Any]  # The experiment's config, and its variant for the robot.
    of_brain: dict[str, Any]  # Those that the brain file was made under.
    mounts: dict[str, Any]  # Where the experiment's equipment sits on the robot.
    config: dict[str, Any]  # --config.
    of_robot: dict[str, Any]  # The robot's profile.
    typed: dict[str, Any]  # --set, and the options that stand for it.

    def merged(self) -> dict[str, Any]:
        return {key: value for layer in self for key, value in layer.items()}


class _Source(NamedTuple):
    """The --config that was given."""

    name: str
    is_users: bool  # If not, it is a shipped one.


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
    if brain and makes_brain and not _can_evolve(brain):
        families = ", ".join(EVOLVABLE)
        raise UserError(f"evolve takes --brain as a family ({families}) or file.py:Class")
    if robot != "sim" and not require_experiment(name).runs_on_robots:
        raise UserError(f"{name} has a body of its own, and takes no --robot")
    base, first = experiment.config_type, first_layer(name, experiment)
    for_profile = [each for each in assignments if _is_only_in_profiles(each)]
    typed = read_assignments([a for a in assignments if a not in for_profile], base, BRAIN_SECTIONS)
    if brain := brain or typed.get("brain"):
        typed["brain"] = str(find_brain(str(brain)))
    layers, source = _Layers(first, {}, {}, {}, {}, typed), _Source(str(config), False)
    if config:
        path = find_file(config, configs := share_dir() / "config", ".yaml")
        layers = layers._replace(config=read_layer(path, base))
        source = _Source(config, path.resolve().parent != configs)
    profile = None
    if robot != "sim":
        of_joints = [each for each in assignments if each.lstrip().startswith("joints.")]
        changes = of_joints + ([] if is_simulated(robot) else for_profile)
        profile = load_profile(robot.removeprefix("sim:"), changes)
        typed |= {
            k: v for k, v in flatten(profile).items() if k in typed and k.startswith("joints.")
        }
        layers = _with_robot(layers, name, base, robot, profile, source)
    layers = _with_chosen_brain(layers, name, experiment, first.get("brain"), makes_brain)
    model, layers = _for_brain(layers, name, experiment, first.get("brain"), source)
    given = layers.typed | (layers.config if source.is_users else {})
    if "brain" in given and stored_settings and not makes_brain:
        layers = _with_stored_settings(layers, name, model, first)
    if is_simulated(robot):
        namespace = _simulation_namespace(robot, for_profile)
        setup = Setup(name, experiment, _simulated(layers.merged(), model), robot, namespace)
    else:
        assert profile
        setup = Setup(name, experiment, None, robot, profile.absolute_namespace, profile)
        setup = _on_robot(setup, model, layers, for_profile)
    if not isinstance(experiment, Experiment):
        return setup
    _require_body(setup)
    asked = {*given, *without(layers.of_brain, (TUNING,))}
    setup = replace(setup, config=experiment.complete(setup.config, asked, makes_brain))
    _require_physics(setup)
    _refuse_unseen_room(setup, layers.typed)
    for note in setup.config.notes():
        LOG.info(note)
    return replace(setup, config=setup.config.for_evolution(given)) if makes_brain else setup


def _can_evolve(brain: str) -> bool:
    """A shipped brain's name wins over an entry point's, so finding code is not enough."""
    return brain in EVOLVABLE or bool(locate(brain, BRAINS, Path()) and own_spec(find_brain(brain)))


def _with_robot(
    layers: _Layers, name: str, base: Any, robot: str, profile: Profile, source: _Source
) -> _Layers:
    body = robot.removeprefix("sim:")
    variant, mounts = (
        shipped_layer(folder, name, body, profile, base) if name in EXPERIMENTS else {}
        for folder in ("config", "config/on_robots")
    )
    # The body in a shipped config is that of the robot `sim`.
    given = {
        key: value
        for key, value in layers.config.items()
        if key not in layers.typed and (source.is_users or key in LIMIT_KEYS)
    }
    of_robot = robot_layer(profile, body, given, source.name)
    return layers._replace(shipped=layers.shipped | variant, mounts=mounts, of_robot=of_robot)


def _with_chosen_brain(
    layers: _Layers, name: str, experiment: Study, usual: str | None, makes_brain: bool
) -> _Layers:
    """Refuse a missing brain. Where one is to be made, a file stands for the usual kind."""
    brain, field = _brain_name(layers), experiment.config_type.model_fields.get("brain")
    if field and field.is_required() and "brain" not in layers.merged():
        raise UserError(
            "this experiment has no brain of its own: give one with --brain. To make one, give "
            "`bbd evolve` a family, as in --brain ctrnn"
        )
    if brain in EVOLVABLE and not makes_brain:
        raise UserError(
            f"{brain} is a family, not a brain: `bbd evolve {name} --brain {brain}` makes one"
        )
    if not (makes_brain and brain is not None and _is_file(brain) and usual) or own_spec(usual):
        return layers
    if isinstance(experiment, Experiment) and not experiment.genome:
        usual = general_family(usual) or usual
    return layers._replace(typed=layers.typed | {"brain": usual})


def _brain_name(layers: _Layers) -> str | None:
    return brain if isinstance(brain := layers.merged().get("brain"), str) else None


def _is_file(brain: str) -> bool:
    return not (brain in EVOLVABLE or own_spec(brain))


def _for_brain(
    layers: _Layers, name: str, experiment: Study, usual: str | None, source: _Source
) -> tuple[Any, _Layers]:
    """Return the chosen brain's settings class, and the layers without another family's keys."""
    brain = _brain_name(layers)
    model = config_type(experiment, brain)
    # A shipped config's values for its own brain do not apply to another, even in a copy of it.
    is_other = brain != usual and name in EXPERIMENTS
    foreign = other_sections(model, config_type(experiment, usual)) if is_other else ()
    copied = {
        k for k, v in layers.config.items() if not source.is_users or v == layers.shipped.get(k)
    }
    own = {k: v for k, v in layers.config.items() if not (k in copied and k.startswith(foreign))}
    require_known(own, model, source.name)
    require_known(layers.typed, model, "--set")
    shipped = without(layers.shipped, foreign)
    if name not in EXPERIMENTS:  # Each of its `network` defaults is for the families that have it.
        keys = dict(leaves(model))
        shipped = {k: v for k, v in shipped.items() if k in keys or not k.startswith(NETWORK)}
    if brain and "evolution.generations" in shipped and not _is_file(brain):
        shipped |= evolution_defaults(name, experiment, brain, shipped)
    if brain == "kuramoto" and not rewards_halting(require_experiment(name).task):
        shipped = {"network.halting_units": 0} | shipped
    mounts = without(layers.mounts, foreign)
    return model, layers._replace(shipped=shipped, config=own, mounts=mounts)


def _with_stored_settings(layers: _Layers, name: str, model: Any, first: dict[str, Any]) -> _Layers:
    if not isinstance(brain := layers.merged()["brain"], str):
        return layers
    usual = {key: value for key, value in first.items() if key in layers.shipped}
    made = brain_settings(brain, name, model, usual)
    above = layers._replace(shipped={}).merged()
    if used := {key: value for key, value in made.items() if key not in above}:
        texts = " ".join(
            f"{key}={_as_typed(value)}"
            for key, value in used.items()
            if key not in (TRACED, DESCRIPTION)
        )
        LOG.info(f"Settings from the brain's file: {texts}")
    return layers._replace(of_brain=made)


def _require_body(setup: Setup) -> None:
    task, robot = setup.experiment.task, setup.config
    if missing := task.needs - robot.offers:
        needed = next((text for part, text in _NEEDED.items() if part in missing), _A_NAO)
        raise UserError(f"this experiment needs {needed}")
    if task.moves_joints and robot.has_joints and not robot.joints.movable:
        raise UserError("this robot's joints cannot be commanded: joints.movable is false")


def _require_physics(setup: Setup) -> None:
    robot = setup.config
    if robot.physics != "kinematic" and not setup.simulated:
        raise UserError(f"--physics is for simulations; try --robot sim:{setup.robot}")
    if robot.physics != "kinematic" or robot.room.floor not in (ANY_FLOOR, *DRAWN_FLOORS):
        setup.make_task(0)  # Names what is missing, before any node or worker starts.


def _refuse_unseen_room(setup: Setup, typed: dict[str, Any]) -> None:
    """Only a simulated camera sees the room. A config may serve other runs too, so it is spared."""
    key = next((key for key in typed if key.startswith("room.")), None)
    if (
        key
        and setup.config.room != Room()
        and not (setup.simulated and IMAGE_TOPIC in setup.sensors)
    ):
        run = f"{setup.label} on {setup.robot}"
        raise UserError(f"{key} changes what a simulated camera sees, and {run} has none")


def _on_robot(setup: Setup, model: Any, layers: _Layers, for_profile: list[str]) -> Setup:
    profile, typed = setup.profile, with_mount_known(layers.typed)
    assert profile is not None
    equipment = _pick(flatten(profile, defaults=False), _EQUIPMENT_KEYS)
    below = layers._replace(typed={}).merged() | equipment
    given = _pick(layers.config, _EQUIPMENT_KEYS) | typed
    settings = validate(below | given, model)
    if RANGE_TOPIC not in replace(setup, config=settings).sensors:  # No beacon to listen for.
        settings = validate(below | {"beacon": "topic"} | given, model)
    asked, before = _pick(flatten(settings), ROBOT_KEYS + _EQUIPMENT_KEYS), flatten(profile)
    # `beacon` may be said at both ends: the run then finds the range there, or says that it is not.
    keys = [k for k in asked if k != "beacon" and (k in typed or asked[k] != before[k])]
    keys += [key for key in read_assignments(for_profile, Profile) if key in _GATE_KEYS]
    of_arm = ANY_ARM if profile.joints.urdf else {}  # The gate may have an older copy of a profile.
    setup = replace(
        setup,
        config=settings,
        profile=changed(profile, asked, "--set"),
        onboard_keys=tuple(keys),
        asked_limits=tuple(_pick(layers.config | typed | of_arm, LIMIT_KEYS)),
    )
    if profile.needs_onboard:
        setup.leave_gate_to_onboard()
    return setup


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_typed, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _is_only_in_profiles(assignment: str) -> bool:
    return split_assignment(assignment, "--set")[0].partition(".")[0] in _ONLY_IN_PROFILES


def _pick(values: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}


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
