"""From names to experiments, configs and brains: the shipped ones, and the user's own."""

import re
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

from bbd_controller.brains import EVOLVABLE
from bbd_controller.brains.own.objects import hold_brain
from bbd_controller.core import held, user_code
from bbd_controller.core.brain import TUNING
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import leaves, read_file
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import share_dir, user_path
from bbd_controller.core.profile import load_profile
from bbd_controller.core.user_calls import CodeError
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment, Study
from bbd_controller.runtime.config_types import BRAIN_SECTIONS, NETWORK, config_type, without
from bbd_controller.runtime.evolution_defaults import EPISODE_EVOLUTION

_FACTORIES = FunctionType, MethodType, partial  # Of Gymnasium environments.
_OF_GYMNASIUM = "unwrapped", "entry_point"  # Attributes of an Env, its class, and an EnvSpec.
_OWN_EXPERIMENT = {"rate_hz": 10, "duration_s": 30}


def load_experiment(name: str) -> Study:
    """Return a shipped one, so the name may come from a bag."""
    if name not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    experiment: Study = import_module(f"bbd_controller.experiments.{name}.experiment").EXPERIMENT
    return experiment


def open_experiment(typed: str) -> tuple[str, Study]:
    """Return one that the user named, perhaps their own, with a name that holds in any folder."""
    spec = None if typed in EXPERIMENTS else user_code.locate(typed, user_code.EXPERIMENTS, Path())
    if spec is None:
        return typed, _of_environment(typed) if is_environment_id(typed) else load_experiment(typed)
    if spec.values or (experiment := as_experiment(user_code.load(spec))) is None:
        raise CodeError(f"{typed} should be an Experiment of bbd_controller.experiments.base")
    return str(spec), experiment


def as_experiment(value: Any) -> Study | None:
    """Return the experiment that a user's object stands for, or None."""
    if callable(make := getattr(value, "experiment", None)):
        value = make()
    elif isinstance(value, _FACTORIES) or any(hasattr(value, name) for name in _OF_GYMNASIUM):
        value = _of_environment(value)
    return value if isinstance(value, Study) else None


def is_environment_id(name: str) -> bool:
    """Whether it has the form of Gymnasium's ids, such as CartPole-v1 or module:space/Name-v0."""
    return bool(re.fullmatch(r"([\w.]+:)?([\w.-]+/)?[\w.-]+-v\d+", name))


def _of_environment(given: Any) -> Experiment:
    module = import_module("bbd_controller.environments.as_task.experiment")
    experiment: Experiment = module.environment_experiment(given)
    return experiment


def require_experiment(name: str) -> Experiment:
    if not isinstance(experiment := open_experiment(name)[1], Experiment):
        raise UserError(f"{name} has no brain to run, score or evolve; try `bbd reproduce {name}`")
    return experiment


def load_report(name: str) -> list[Any]:
    """Return an experiment's functions `sections` and `facts` for a report. Either may be None."""
    module = f"bbd_controller.experiments.{name}.report"
    report = import_module(module) if name in EXPERIMENTS and find_spec(module) else None
    return [getattr(report, function, None) for function in ("sections", "facts")]


def first_layer(name: str, experiment: Study) -> dict[str, Any]:
    """Return the shipped config. A user's experiment starts with its default robot's body."""
    model, spec = experiment.config_type, user_code.parse(name)
    if name in EXPERIMENTS:
        return read_layer(share_dir() / "config" / f"{name}.yaml", model)
    fields, profile = dict(leaves(model)), load_profile(experiment.default_robot)
    body = profile.model_dump(mode="json")
    sections = "body", "lidar", "limits", *["joints"] * bool(profile.joints.urdf)
    robot = {f"{s}.{key}": v for s in sections for key, v in body[s].items()}
    values = {
        key: value
        for key, value in (robot | _OWN_EXPERIMENT | EPISODE_EVOLUTION).items()
        if key in fields and (fields[key].is_required() or key in robot)
    }
    if any(key.startswith(NETWORK) for key in experiment.defaults):
        fields |= {k: v for each in EVOLVABLE for k, v in leaves(config_type(experiment, each))}
    for key in without(experiment.defaults, (TUNING,)).keys() - fields.keys():
        owner = spec.short if spec else name
        raise UserError(f"the defaults of {owner}: {unknown('key', key, fields)}")
    folder = user_code.folder_of(spec) if spec else Path()
    return values | _with_brain_from(folder, experiment.defaults)


def find_brain(name: str) -> Path:
    """Return a file, or the text of a Spec. `open_brain` takes either. A family's name stays."""
    if name in EVOLVABLE or held.find(name):
        return Path(name)
    shipped = share_dir() / "config" / "brains"
    is_shipped = name in (path.stem for path in shipped.glob("*.npz"))
    if not is_shipped and (spec := user_code.locate(name, user_code.BRAINS, Path())):
        return Path(str(spec))
    return find_file(name, shipped, ".npz").resolve()


def find_file(name: str, shipped_dir: Path, suffix: str) -> Path:
    """Return the user's file, or else the shipped one of that name."""
    path = user_path(name)
    shipped = {file.stem: file for file in shipped_dir.glob(f"*{suffix}")}
    if name.removesuffix(suffix) in shipped and not path.is_file():
        return shipped[name.removesuffix(suffix)]
    if path.exists():
        return path
    raise UserError(f"there is no file {name}; the shipped ones are {', '.join(sorted(shipped))}")


def read_layer(path: Path, model: Any) -> dict[str, Any]:
    values = _with_brain_from(path.parent, read_file(path, model, BRAIN_SECTIONS))
    if isinstance(floor := values.get("room.floor"), str) and Path(floor).suffix:
        values["room.floor"] = str((path.parent / user_path(floor)).absolute())
    if isinstance(name := values.get("arena.map"), str) and name:
        values["arena.map"] = str((path.parent / user_path(name)).absolute())
    return values


def _with_brain_from(folder: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(brain := values.get("brain"), type | BrainFile) or hasattr(brain, "step"):
        return {**values, "brain": hold_brain(brain)}
    if not isinstance(brain, str) or brain in EVOLVABLE:
        return dict(values)
    beside = folder / user_path(brain)
    shipped = share_dir() / "config" / brain  # So that a copy of a shipped config works.
    if shipped.is_file() and not beside.exists():
        return {**values, "brain": str(shipped.absolute())}
    spec = user_code.locate(brain, user_code.BRAINS, folder)
    return {**values, "brain": str(spec or beside.absolute())}
