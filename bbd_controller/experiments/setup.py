"""From what the user typed to checked settings: the shipped config, theirs, the robot, `--set`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bbd_controller.brains import open_brain, own_spec
from bbd_controller.core.brain import TUNING
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import (
    Settings,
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
from bbd_controller.core.profile import Profile, load_profile, shipped_robots
from bbd_controller.core.robot import SIMULATION_NAMESPACE, Limits, Wheeled, is_simulated
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.core.user_code import parse
from bbd_controller.core.watch import CodeError
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.finding import (
    OWN_EVOLUTION,
    find_brain,
    find_file,
    first_layer,
    open_experiment,
    read_layer,
)

_ROBOT_KEYS = [key for key, _ in leaves(Wheeled)]
_EQUIPMENT_KEYS = [key for key, _ in leaves(Equipment)]
_GATE_KEYS = (
    "base.address",
    "base.driver",
    "base.stops_by_itself",
    "topics.cmd_vel",
    "topics.scan",
)
_ONLY_IN_PROFILES = ("base", "topics", "namespace")


class _Limited(Settings):
    limits: Limits


@dataclass(frozen=True)
class Setup:
    name: str  # For a user's own experiment, the text of its Spec.
    experiment: Experiment[Any]
    config: Any  # Of the experiment's `config_type`.
    robot: str = "sim"
    namespace: str = SIMULATION_NAMESPACE
    profile: Profile | None = None  # A real robot's, with the changes that were asked for.
    onboard_keys: tuple[str, ...] = ()  # Those changes that only the gate's computer can make.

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
) -> Setup:
    name, experiment = open_experiment(name)
    model = experiment.config_type
    if robot != "sim" or brain:
        require_live(name)
    configs = share_dir() / "config"
    shipped = first_layer(name, experiment)
    if robot != "sim":
        if not experiment.runs_on_robots:
            raise UserError(f"{name} has a body of its own, and takes no --robot")
        shipped |= {} if parse(name) else _robot_layers(name, robot.removeprefix("sim:"), model)
    own = read_layer(find_file(config, configs, ".yaml"), model) if config else {}
    for_profile = [each for each in assignments if _is_only_in_profiles(each)]
    typed = read_assignments([each for each in assignments if each not in for_profile], model)
    if brain := brain or typed.get("brain"):
        typed["brain"] = str(find_brain(str(brain)))
    if own_spec(str((shipped | own | typed).get("brain"))):
        _refuse_tuning(shipped, own | typed)
        shipped |= {} if parse(name) else _pick(OWN_EVOLUTION, [*shipped])
    if is_simulated(robot):
        settings = _simulated(shipped | own, robot, typed, model)
        for assignment in for_profile:
            raise UserError(f"{assignment} is for a real robot, and {robot} is a simulation")
        return Setup(name, experiment, settings, robot)

    profile = load_profile(robot, for_profile)
    equipment = _pick(flatten(profile, defaults=False), _EQUIPMENT_KEYS)
    layers = shipped | own | _pick(flatten(profile), _ROBOT_KEYS) | equipment
    settings = validate(layers | typed, model)
    if RANGE_TOPIC not in experiment.sensors(settings):  # Then nobody need listen for a beacon.
        settings = validate(layers | {"beacon": "topic"} | typed, model)
    _refuse_overridden_limits(shipped, own, profile)
    asked, before = _pick(flatten(settings), _ROBOT_KEYS + _EQUIPMENT_KEYS), flatten(profile)
    # `beacon` may be said at both ends: the run then finds the range there, or says that it is not.
    keys = [k for k in asked if k != "beacon" and (k in typed or asked[k] != before[k])]
    keys += [key for key in read_assignments(for_profile, Profile) if key in _GATE_KEYS]
    profile = changed(profile, asked, "--set")
    setup = Setup(name, experiment, settings, robot, profile.absolute_namespace, profile, (*keys,))
    if profile.needs_onboard:
        setup.leave_gate_to_onboard()
    return setup


def _robot_layers(name: str, robot: str, model: Any) -> dict[str, Any]:
    """What an experiment changes on a real body: as on a TurtleBot3 or NAO, then on this one."""
    values: dict[str, Any] = {}
    kind = "nao" if load_profile(robot).is_nao else "turtlebot3"
    for each in (kind, *[robot] * (robot in shipped_robots())):
        for path in (share_dir() / "config").rglob(f"{name}_{each}.yaml"):
            values |= read_layer(path, model)
    return values


def _refuse_tuning(shipped: dict[str, Any], asked: dict[str, Any]) -> None:
    for key, value in asked.items():
        if key.startswith(TUNING) and value != shipped.get(key):
            raise UserError(f"{key} is for the shipped brains, and would not change your own")


def _is_only_in_profiles(assignment: str) -> bool:
    return split_assignment(assignment, "--set")[0].partition(".")[0] in _ONLY_IN_PROFILES


def _pick(values: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}


def _simulated(layers: dict[str, Any], robot: str, typed: dict[str, Any], model: Any) -> Any:
    if robot != "sim":
        layers = layers | _pick(flatten(load_profile(robot.removeprefix("sim:"))), _ROBOT_KEYS)
    settings = validate(layers | typed, model)
    if isinstance(settings, Equipment) and (settings.devices.microphone or settings.devices.camera):
        raise UserError(
            "a simulation takes no real microphone or camera; --beacon microphone alone has it "
            "make the sound"
        )
    return settings


def _refuse_overridden_limits(
    shipped: dict[str, Any], own: dict[str, Any], profile: Profile
) -> None:
    """A profile's limits win over a config's, which must not seem to hold the robot back."""
    default, asked = (flatten(validate(each, _Limited)) for each in (shipped, shipped | own))
    for key, value in flatten(profile).items():
        if key.startswith("limits.") and asked[key] not in (default[key], value):
            raise UserError(
                f"{key} of a real robot comes from its profile: change it there, or where the gate "
                f"is started, as with `bbd onboard --set {key}=...`"
            )
