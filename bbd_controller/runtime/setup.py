"""From what the user typed to checked settings: layers from the shipped config up to `--set`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bbd_controller.brains import open_brain, own_spec
from bbd_controller.core.brain import TUNING
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import (
    changed,
    flatten,
    leaves,
    read_assignments,
    split_assignment,
    validate,
)
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.log import LOG
from bbd_controller.core.namespaces import SIMULATION_NAMESPACE, absolute_namespace
from bbd_controller.core.profile import Profile, load_profile, with_mount_known
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.core.user_calls import CodeError
from bbd_controller.core.user_code import parse
from bbd_controller.experiments.base import Experiment
from bbd_controller.runtime.brain_settings import brain_settings
from bbd_controller.runtime.registry import (
    OWN_EVOLUTION,
    find_brain,
    find_file,
    first_layer,
    open_experiment,
    read_layer,
)
from bbd_controller.runtime.robot_settings import (
    LIMIT_KEYS,
    ROBOT_KEYS,
    robot_layer,
    shipped_layer,
)

_EQUIPMENT_KEYS = [key for key, _ in leaves(Equipment)]
_GATE_KEYS = (
    "base.address",
    "base.allow_no_timeout",
    "base.driver",
    "base.stops_by_itself",
    "topics.cmd_vel",
    "topics.scan",
)
_ONLY_IN_PROFILES = ("base", "topics", "namespace")


@dataclass(frozen=True)
class Setup:
    name: str  # For a user's own experiment, the text of its Spec.
    experiment: Experiment[Any]
    config: Any  # Of the experiment's `config_type`.
    robot: str = "sim"
    namespace: str = SIMULATION_NAMESPACE
    profile: Profile | None = None  # A real robot's, with the changes that were asked for.
    onboard_keys: tuple[str, ...] = ()  # Those changes that only the gate's computer can make.
    asked_limits: tuple[str, ...] = ()  # The keys of the limits that the user has given.

    def leave_gate_to_onboard(self) -> None:
        """Refuse a setting that would never reach the nodes that it is meant for."""
        for key in self.onboard_keys:
            raise UserError(
                f"{key} is for the nodes on the robot: change it in the profile there, or with "
                f"`bbd onboard --set {key}=...`"
            )

    @property
    def label(self) -> str:
        """Return a name for folders and bags, from which no code can be found."""
        return f"own-{spec.name.lower()}" if (spec := parse(self.name)) else self.name

    @property
    def brain_label(self) -> str:
        spec = own_spec(self.config.brain)
        return spec.short if spec else Path(self.config.brain).name

    @property
    def origin_settings(self) -> dict[str, Any]:
        """Return the settings that a brain made under them records."""
        return {k: v for k, v in flatten(self.config, defaults=False).items() if k != "brain"}

    @cached_property
    def brain_file(self) -> BrainFile:
        """A user's class has this robot's channels."""
        file = open_brain(Path(self.config.brain))
        return self.load(0)[0] if file.code else file

    @property
    def simulated(self) -> bool:
        return is_simulated(self.robot)

    @property
    def sensors(self) -> tuple[str, ...]:
        return self.experiment.sensors(self.config)

    @property
    def hears_beacon(self) -> bool:
        return self.config.listens and RANGE_TOPIC in self.sensors

    def load(self, seed: int, as_real: bool = False) -> tuple[BrainFile, TickRunner]:
        """Read the brain, and refuse it unless it is whole and fits the robot."""
        require_live(self.name)
        brain, experiment = open_brain(Path(self.config.brain)), self.experiment
        real = experiment.make_real_runner if as_real or not self.simulated else None
        try:
            runner = (real or experiment.make_runner)(self.config, brain, seed)
        except CodeError:
            raise
        except UserError as error:
            raise UserError(f"{self.config.brain}: {error}") from None
        channels = runner.brain.inputs, runner.brain.outputs
        return brain.fitted(*channels) if brain.code else brain, runner


def require_live(name: str) -> None:
    if not open_experiment(name)[1].has("make_runner"):
        raise UserError(f"{name} has no brain to run, score or evolve; try `bbd reproduce {name}`")


def configure(
    name: str,
    config: str | None = None,
    assignments: Sequence[str] = (),
    robot: str = "sim",
    brain: str | None = None,
    makes_brain: bool = False,
) -> Setup:
    """A command that `makes_brain` takes no settings from one that was made before."""
    name, experiment = open_experiment(name)
    model, body = experiment.config_type, robot.removeprefix("sim:")
    if robot != "sim" or brain:
        require_live(name)
    if robot != "sim" and not experiment.runs_on_robots:
        raise UserError(f"{name} has a body of its own, and takes no --robot")
    for_profile = [each for each in assignments if _is_only_in_profiles(each)]
    typed = read_assignments([each for each in assignments if each not in for_profile], model)
    if brain := brain or typed.get("brain"):
        typed["brain"] = str(find_brain(str(brain)))
    configs, first = share_dir() / "config", first_layer(name, experiment)
    own, is_users = {}, False
    if config:
        path = find_file(config, configs, ".yaml")
        own, is_users = read_layer(path, model), path.resolve().parent != configs

    profile, for_body, mounts, of_robot = None, {}, {}, {}
    if robot != "sim":
        profile = load_profile(body, [] if is_simulated(robot) else for_profile)
        for_body, mounts = (
            {} if parse(name) else shipped_layer(folder, name, body, profile.walks, model)
            for folder in ("config", "config/on_robots")
        )
        # The body in a shipped config is that of the robot `sim`.
        given = {k: v for k, v in own.items() if k not in typed and (is_users or k in LIMIT_KEYS)}
        of_robot = robot_layer(profile, body, given, str(config))
    shipped, made = first | for_body, {}
    chosen = typed.get("brain") or (is_users and own.get("brain"))
    if isinstance(chosen, str) and not makes_brain:
        made = brain_settings(chosen, name, model, first)
    if own_spec(str((shipped | own | typed).get("brain"))):
        _refuse_tuning(shipped, own | typed)
        shipped |= {} if parse(name) else _pick(OWN_EVOLUTION, [*shipped])
    above = mounts | own | of_robot
    if used := {k: v for k, v in made.items() if k not in above and k not in typed}:
        texts = " ".join(f"{key}={_as_typed(value)}" for key, value in used.items())
        LOG.info(f"Settings from the brain's file: {texts}")
    layers = shipped | made | above
    if is_simulated(robot):
        settings = _simulated(layers | typed, model)
        return Setup(name, experiment, settings, robot, _simulation_namespace(robot, for_profile))
    assert profile is not None
    setup = Setup(name, experiment, None, robot, profile.absolute_namespace, profile)
    return _on_robot(setup, layers, own, with_mount_known(typed), for_profile)


def _on_robot(
    setup: Setup,
    layers: dict[str, Any],
    own: dict[str, Any],
    typed: dict[str, Any],
    for_profile: list[str],
) -> Setup:
    profile, model = setup.profile, setup.experiment.config_type
    assert profile is not None
    layers = layers | _pick(flatten(profile, defaults=False), _EQUIPMENT_KEYS)
    given = _pick(own, _EQUIPMENT_KEYS) | typed
    settings = validate(layers | given, model)
    if RANGE_TOPIC not in setup.experiment.sensors(settings):  # Nobody need listen for a beacon.
        settings = validate(layers | {"beacon": "topic"} | given, model)
    asked, before = _pick(flatten(settings), ROBOT_KEYS + _EQUIPMENT_KEYS), flatten(profile)
    # `beacon` may be said at both ends: the run then finds the range there, or says that it is not.
    keys = [k for k in asked if k != "beacon" and (k in typed or asked[k] != before[k])]
    keys += [key for key in read_assignments(for_profile, Profile) if key in _GATE_KEYS]
    setup = replace(
        setup,
        config=settings,
        profile=changed(profile, asked, "--set"),
        onboard_keys=tuple(keys),
        asked_limits=tuple(_pick(own | typed, LIMIT_KEYS)),
    )
    if profile.needs_onboard:
        setup.leave_gate_to_onboard()
    return setup


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_typed, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _refuse_tuning(shipped: dict[str, Any], asked: dict[str, Any]) -> None:
    for key, value in asked.items():
        if key.startswith(TUNING) and value != shipped.get(key):
            raise UserError(f"{key} is for the shipped brains, and would not change your own")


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
