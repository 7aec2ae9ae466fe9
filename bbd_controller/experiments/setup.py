"""From what the user typed to checked settings: the shipped config, theirs, the robot, `--set`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from bbd_controller.core.brain_file import BrainFile, load_brain
from bbd_controller.core.config import flatten, leaves, read_assignments, read_file, validate
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import share_dir
from bbd_controller.core.robot import (
    SIMULATION_NAMESPACE,
    Wheeled,
    is_simulated,
    load_profile,
)
from bbd_controller.core.runner import TickRunner
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment

_ROBOT_KEYS = [key for key, _ in leaves(Wheeled)]


@dataclass(frozen=True)
class Setup:
    name: str
    experiment: Experiment[Any]
    config: Any  # Of the experiment's `config_type`.
    robot: str = "sim"
    namespace: str = SIMULATION_NAMESPACE

    @property
    def simulated(self) -> bool:
        return is_simulated(self.robot)

    def load(self, seed: int) -> tuple[BrainFile, TickRunner]:
        """Read the brain, and refuse it unless it is whole and fits the robot."""
        brain = load_brain(Path(self.config.brain))
        try:
            return brain, self.experiment.make_runner(self.config, brain, seed)
        except UserError as error:
            raise UserError(f"{self.config.brain}: {error}") from None


def load_experiment(name: str) -> Experiment[Any]:
    if name not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    experiment: Experiment[Any] = import_module(f"{__package__}.{name}.experiment").EXPERIMENT
    return experiment


def configure(
    name: str,
    config: str | None = None,
    assignments: Sequence[str] = (),
    robot: str = "sim",
    brain: str | None = None,
) -> Setup:
    experiment = load_experiment(name)
    model = experiment.config_type
    configs = share_dir() / "config"
    shipped = _read_layer(configs / f"{name}.yaml", model)
    own = _read_layer(_find(config, configs, ".yaml"), model) if config else {}
    typed = read_assignments(assignments, model)
    if brain := brain or typed.get("brain"):
        typed["brain"] = str(find_brain(str(brain)))
    if robot == "sim":
        return Setup(name, experiment, validate(shipped | own | typed, model))

    profile = load_profile(robot.removeprefix("sim:"))
    body = {key: value for key, value in flatten(profile).items() if key in _ROBOT_KEYS}
    settings = validate(shipped | own | body | typed, model)
    if is_simulated(robot):
        return Setup(name, experiment, settings, robot)

    # The gate is on the robot and has its own settings: a limit given here would never reach it.
    default, asked = (flatten(validate(values, model)) for values in (shipped, shipped | own))
    for key in _ROBOT_KEYS:
        if key in typed or (
            key.startswith("limits.") and asked[key] not in (default[key], body[key])
        ):
            raise UserError(
                f"{key} of a real robot comes from its profile: change it there, or on the robot "
                f"with `bbd onboard --set {key}=...`"
            )
    if settings.dt_s > profile.limits.command_timeout_s / 2:
        raise UserError(
            f"rate_hz is too low for {robot}, whose gate stops on a command "
            f"{profile.limits.command_timeout_s:g} s old"
        )
    return Setup(name, experiment, settings, robot, profile.absolute_namespace)


def find_brain(name: str) -> Path:
    return _find(name, share_dir() / "config" / "brains", ".npz").resolve()


def _find(name: str, shipped_dir: Path, suffix: str) -> Path:
    """Return the user's file, or else the shipped one of that name."""
    path = Path(name).expanduser()
    shipped = {file.stem: file for file in shipped_dir.glob(f"*{suffix}")}
    if name.removesuffix(suffix) in shipped and not path.is_file():
        return shipped[name.removesuffix(suffix)]
    if path.exists():
        return path
    raise UserError(f"there is no file {name}; the shipped ones are {', '.join(sorted(shipped))}")


def _read_layer(path: Path, model: Any) -> dict[str, Any]:
    values = read_file(path, model)
    if isinstance(brain := values.get("brain"), str):
        beside = path.parent / Path(brain).expanduser()
        shipped = share_dir() / "config" / brain  # So that a copy of a shipped config works.
        is_copy = shipped.is_file() and not beside.exists()
        values["brain"] = str((shipped if is_copy else beside).absolute())
    return values
