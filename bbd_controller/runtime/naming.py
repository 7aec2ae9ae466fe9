"""From what a Python caller gives, such as classes, objects and dicts, to a command's texts."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np

from bbd_controller.brains.own.objects import hold_brain
from bbd_controller.core import user_code
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError
from bbd_controller.core.robot import as_simulated
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import is_environment_id, require_experiment
from bbd_controller.runtime.setup import Setup

PathLike: TypeAlias = str | os.PathLike[str]
# Values by dotted key, or in nested dicts. Or KEY=VALUE texts, as `--set` takes them.
SettingsLike: TypeAlias = Mapping[str, Any] | Sequence[str]
_NEEDS_NO_QUOTES = re.compile(r"[\w.+-]+")


def make_setup(
    task: object,
    brain: object = None,
    robot: PathLike = "sim",
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    makes_brain: bool = False,
    stored_settings: bool = True,
) -> Setup:
    """Return the checked setup of simulated trials. A real robot's name means its body.

    Args:
        task: An experiment's name, "file.py:NAME", or an object that `as_experiment` takes.
        brain: A shipped name, a file, "file.py:Class", a class, an object or a `BrainFile`.
        robot: "sim", a robot's name, or its profile's file.
        config: A config file, or a shipped one's name.
        settings: Changes to the config.
        makes_brain: Whether a brain is to be evolved, in which case `brain` may be a family.
        stored_settings: Whether the settings in the brain's file apply.
    """
    require_experiment(name := task_name(task))
    robot = as_simulated(os.fspath(robot))
    setup = configure(
        name,
        path_text(config),
        assignments(settings),
        robot,
        brain_name(brain),
        makes_brain,
        stored_settings,
    )
    reject_microphone(setup.config)
    return setup


def reject_microphone(settings: object) -> None:
    if isinstance(settings, Equipment) and settings.listens:
        raise UserError(
            "batches of trials model the range with `disturbances` and make no sound; only "
            "`bbd run` takes beacon=microphone"
        )


def path_text(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def task_name(task: object) -> str:
    if isinstance(task, str) and is_environment_id(task):  # A script may have registered it.
        task = resolve_name("bbd_controller.environments.as_task.source:portable")(task)
    return str(os.fspath(task) if isinstance(task, str | os.PathLike) else user_code.hold(task))


def brain_name(brain: object) -> str | None:
    if brain is None:
        return None
    return str(os.fspath(brain)) if isinstance(brain, str | os.PathLike) else hold_brain(brain)


def assignments(settings: SettingsLike | None, physics: str | None = None) -> list[str]:
    """Return KEY=VALUE texts, so that a value is read exactly as it is from `--set`."""
    if physics is not None:
        return [*assignments(settings), f"physics={physics}"]
    if isinstance(settings, Mapping):
        return [f"{key}={as_typed(key, value)}" for key, value in _leaves(settings, "")]
    texts = [settings] if isinstance(settings, str) else settings or []
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise UserError(
            f'settings should be a dict, such as {{"duration_s": 10}}, not {settings!r}'
        )
    return list(texts)


def _leaves(tree: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def as_typed(key: str, value: Any, is_item: bool = False) -> str:
    """Return a setting's value as one would type it; `is_item` if it is to stand in a list."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if key == "brain" or isinstance(value, str | os.PathLike):
        text = str(brain_name(value) if key == "brain" else os.fspath(value))
        is_bare = not is_item or _NEEDS_NO_QUOTES.fullmatch(text)
        return text if is_bare else json.dumps(text, ensure_ascii=False)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return f"[{','.join(as_typed(key, item, True) for item in value)}]"
    raise UserError(f"{key} should be a number, a text, a path or a list of them, not {value!r}")
