"""The conditions of a study: each is the settings of an evolution, checked."""

import hashlib
import itertools
import math
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.api import batches
from bbd_controller.api.brain import Brain, Code
from bbd_controller.api.output import Output
from bbd_controller.api.training_runs import Recipe
from bbd_controller.brains import own_spec
from bbd_controller.core import held
from bbd_controller.core.config import flatten, leaves, read_assignments, split_assignment
from bbd_controller.core.errors import UserError
from bbd_controller.core.log import log_messages_muted
from bbd_controller.jobs.segments import Work
from bbd_controller.learning import evolution_log
from bbd_controller.runtime import evolve
from bbd_controller.runtime.axes import Over, read_axes
from bbd_controller.runtime.config_types import BRAIN_SECTIONS, without
from bbd_controller.runtime.evaluate import usual_trials
from bbd_controller.runtime.naming import as_typed, brain_name, make_setup
from bbd_controller.runtime.registry import require_experiment
from bbd_controller.runtime.setup import Setup

MAX_CONDITIONS, MAX_EVOLUTIONS = 100, 10_000
CURVE_TABLE, CURVE_PICTURE = "fitness.csv", "fitness.png"
_USUAL_BRAIN = "default"  # Among the values of `brain`: as if none were given.
_MAX_FOLDER_NAME = 100


class Given(NamedTuple):
    """The arguments of one evolution, as a command has them."""

    task: str
    brain: str | None
    robot: str
    config: str | None
    changes: list[str]

    def setup(self, makes_brain: bool = True) -> Setup:
        return make_setup(self.task, self.brain, self.robot, self.config, self.changes, makes_brain)


class Condition:
    """Refuses what cannot be evolved when it is made. `labels` has its values, by setting."""

    def __init__(self, given: Given, labels: Mapping[str, str] | None = None) -> None:
        self._given, self.labels, self.setup = given, dict(labels or {}), given.setup()
        with closing(evolve.Evolution(self.setup)) as evolution:
            genes = np.full(evolution.genome.genes, 0.5)
            origin = evolve.origin_of(self.setup, f"bbd evolve {self.setup.label}")
            self._example = evolution.brain(genes, origin)

    @property
    def usual_trials(self) -> int:
        return usual_trials(self.setup, self._example)

    def _held_out(self, seeds: np.ndarray) -> evolve.HeldOut:
        """Find the settings that `bbd evaluate` would use, given these options and a brain."""
        example = replace(self._example, code=self._code.type)
        with log_messages_muted():  # It would list the settings in the brain's file.
            scoring = self._given._replace(brain=brain_name(example)).setup(makes_brain=False)
        evolving = flatten(self.setup.config)
        changes = {k: v for k, v in flatten(scoring.config).items() if v != evolving.get(k)}
        return evolve.HeldOut(seeds, without(changes, ("brain",)))

    @property
    def _code(self) -> Code:
        own = own_spec(self.setup.config.brain)
        return Code(self.setup.brain_file.code, str(own._replace(values=""))) if own else Code()

    def recipe(self, output: Output, held_out_seeds: np.ndarray | None = None) -> Recipe:
        given, setup, picture = self._given, self.setup, output.figure(CURVE_PICTURE)
        more = ["--brain", setup.brain_label] if given.brain else []
        more += [] if given.robot == "sim" else ["--robot", Path(given.robot).name]
        words, changes = ["evolve", Path(given.task).name], list(map(held.shown, given.changes))
        command = batches.command(words, given.config, more, changes)

        length: dict[str, Any] = {"evolution.generations": setup.config.evolution.generations}
        function: Any = evolve.evolve_in
        if held_out_seeds is not None:
            function = partial(evolve.evolve_and_score, self._held_out(held_out_seeds))
            length["trials"] = len(held_out_seeds)

        def work(seed: int, cores: int) -> Work:
            return partial(function, setup, seed, f"{command} --seed {seed}", cores)

        recipe = Recipe(
            label=f"evolve-{setup.label}",
            kind="evolution",
            record=evolution_log.FILE_NAME,
            work=work,
            settings=evolve.identity(setup),
            length=length,
            loss=lambda run: -run["fitness"],
            code=self._code,
        )
        if not output.is_kept:
            return recipe
        files, write = (CURVE_TABLE, picture), partial(_write_curve, picture)
        return recipe._replace(extra_files=files, write_extras=write)


def _write_curve(picture: str, folder: Path) -> None:
    from bbd_controller.plotting.drawing import save

    brain = Brain.from_folder(folder, {}, Code())
    brain.history.to_csv(folder / CURVE_TABLE)
    save(brain.figure(), folder / picture)


def condition_name(labels: Mapping[str, str]) -> str:
    return ",".join(f"{key}={label}" for key, label in labels.items())


def condition_folder(labels: Mapping[str, str]) -> str:
    """Return a name that is safe in any file system and shell, and that no other one shares."""
    name = condition_name(labels)
    safe = re.sub(r"[^\w=,.+-]+", "_", name, flags=re.ASCII)[:_MAX_FOLDER_NAME]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def conditions_of(given: Given, over: Over | None, runs: int) -> list[Condition]:
    """Return every combination of the values. Any bad one is refused before work begins."""
    if over is None:
        return [Condition(given)]
    model = require_experiment(given.task).config_type
    if isinstance(over, Mapping) and isinstance(brains := over.get("brain"), list | tuple):
        over = {**over, "brain": [_USUAL_BRAIN if each is None else each for each in brains]}
    axes = read_axes(over, model, BRAIN_SECTIONS)
    count = math.prod(len(axis.labels) for axis in axes)
    if count > MAX_CONDITIONS or count * runs > MAX_EVOLUTIONS:
        raise UserError(
            f"a study has at most {MAX_CONDITIONS} conditions and {MAX_EVOLUTIONS:,} evolutions, "
            f"not {count:,} and {count * runs:,}"
        )
    fixed = {
        *read_assignments(given.changes, model, BRAIN_SECTIONS),
        *["brain"] * bool(given.brain),
    }
    for key in fixed & {axis.key for axis in axes}:
        raise UserError(f"{key} is both set and varied with --over; leave one out")
    names = next((axis.typed for axis in axes if axis.key == "brain"), None)
    of_brain = _by_brain(given, names) if names else {}
    conditions = []
    for place in itertools.product(*(range(len(axis.labels)) for axis in axes)):
        labels = {axis.key: axis.labels[at] for axis, at in zip(axes, place, strict=True)}
        values = {axis.key: axis.typed[at] for axis, at in zip(axes, place, strict=True)}
        base = of_brain[values.pop("brain")] if names else given
        try:
            changes = [f"{key}={as_typed(key, value)}" for key, value in values.items()]
            conditions.append(Condition(base._replace(changes=base.changes + changes), labels))
        except UserError as error:
            text = str(error).replace("--set: ", "")
            raise type(error)(f"--over {condition_name(labels)}: {text}") from None
    return conditions


def _by_brain(given: Given, names: list[str]) -> dict[str, Given]:
    """A `network` or `tuning` setting applies to the brains that have it, and one must."""
    keys = {change: split_assignment(change, "--set")[0] for change in given.changes}
    optional = {c for c, key in keys.items() if key.rpartition(".")[0] in BRAIN_SECTIONS}
    shared = [change for change in given.changes if change not in optional]
    found = {}
    for name in names:
        base = given._replace(brain=None if name == _USUAL_BRAIN else name, changes=shared)
        try:
            known = dict(leaves(type(base.setup().config)))
        except UserError as error:
            raise type(error)(f"--over brain={name}: {error}") from None
        own = [c for c in given.changes if c not in optional or keys[c] in known]
        found[name] = base._replace(changes=own)
    for change in optional - {change for each in found.values() for change in each.changes}:
        raise UserError(f"none of the brains in --over has the setting {keys[change]}")
    return found
