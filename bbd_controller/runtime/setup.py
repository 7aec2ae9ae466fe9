"""An experiment with checked settings and a robot, from which the parts of a run are made."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import EVOLVABLE, family_type, open_brain, own_spec, start_brain
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.brain import Learner, match_channels
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import flatten, validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.namespaces import SIMULATION_NAMESPACE
from bbd_controller.core.profile import Profile
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC, SCAN_TOPIC
from bbd_controller.core.user_calls import CodeError
from bbd_controller.core.user_code import parse
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.messages.sensors import MessageType, declared_type, default_type
from bbd_controller.runtime.config_types import config_type
from bbd_controller.runtime.episode import Episode, Simulation
from bbd_controller.runtime.registry import (
    is_environment_id,
    load_experiment,
    open_experiment,
    require_experiment,
)
from bbd_controller.runtime.task import Task


@dataclass(frozen=True)
class Setup:
    name: str  # For a user's own experiment, the text of its Spec.
    experiment: Any  # An Experiment; for `bbd reproduce`, perhaps only a Study.
    config: Any  # Of the class that `config_types.config_type` returns.
    robot: str = "sim"
    namespace: str = SIMULATION_NAMESPACE
    profile: Profile | None = None  # A real robot's, with the changes that were asked for.
    onboard_keys: tuple[str, ...] = ()  # Those changes that only the gate's computer can make.
    asked_limits: tuple[str, ...] = ()  # The keys of the limits that the user has given.

    def __post_init__(self) -> None:
        is_known = self.config is not None and isinstance(self.experiment, Experiment)
        if is_known and (fields := self.experiment.for_robot(self.config)):
            object.__setattr__(self, "experiment", replace(self.experiment, **fields))

    @classmethod
    def of(cls, name: str, config: Any) -> "Setup":
        """Return the simulation of a shipped experiment, with settings that are checked already."""
        return cls(name, load_experiment(name), config)

    @classmethod
    def from_settings(cls, name: str, values: Mapping[str, Any], robot: str) -> "Setup":
        """Rebuild the setup that a job was sent, from its settings by dotted key."""
        name, experiment = open_experiment(name)
        config = validate(values, config_type(experiment, values.get("brain")))
        return cls(name, experiment, config, robot)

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
        if is_environment_id(self.name):
            return f"gym-{re.split('[:/]', self.name)[-1].lower()}"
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
        """A user's class has this robot's channels, and its tuning among its parameters."""
        file = self._open_brain()
        return self.load(0)[0] if file.code else file

    def _open_brain(self) -> BrainFile:
        file = open_brain(Path(self.config.brain))
        tuned = {name: np.array(value) for name, value in self.config.tuning} if file.code else {}
        return replace(file, arrays={**file.arrays, **tuned})

    @cached_property
    def brain_learns(self) -> bool:
        """Whether a run saves its brain."""
        brain = self.config.brain
        if brain in EVOLVABLE or own_spec(brain):
            return False
        return issubclass(family_type(self.brain_file.header.family), Learner)

    @property
    def simulated(self) -> bool:
        return is_simulated(self.robot)

    @cached_property
    def _adapters(self) -> Adapters:
        adapters: Adapters = self.experiment.adapters(self.config, RunContext())
        return adapters

    @cached_property
    def sensors(self) -> tuple[str, ...]:
        """The topics that a simulation publishes at every tick. Scans come at their own rate."""
        inputs, output = self._adapters
        topics = [*(each.topic for each in inputs), *getattr(output, "topics", ()), ODOMETRY_TOPIC]
        topics += [JOINTS_TOPIC] * self.config.has_joints
        return tuple(topic for topic in dict.fromkeys(topics) if topic != SCAN_TOPIC)

    @cached_property
    def _message_types(self) -> dict[str, MessageType]:
        return {adapter.topic: declared_type(adapter) for adapter in self._adapters.inputs}

    def message_type(self, topic: str) -> MessageType:
        return self._message_types.get(topic) or default_type(topic)

    @property
    def hears_beacon(self) -> bool:
        return self.config.listens and RANGE_TOPIC in self.sensors

    def adapters_for(self, header: Header, context: RunContext) -> Adapters:
        """Return new adapters, and refuse a brain whose channels they do not offer."""
        adapters: Adapters = self.experiment.adapters(self.config, context)
        match_channels("inputs", header.inputs, [each.channel for each in adapters.inputs])
        match_channels("outputs", header.outputs, adapters.output.channels)
        return adapters

    def make_task(self, seed: int) -> Task:
        task: Task = self.experiment.task(self.config, seed)
        return task

    def make_runner(self, context: RunContext) -> TickRunner:
        config, file = self.config, context.brain or self._open_brain()
        try:
            brain = start_brain(file, config.dt_s, context.seed, config.tuning)
            return TickRunner(brain, self.experiment.adapters(config, context._replace(brain=file)))
        except CodeError:
            raise
        except UserError as error:
            raise UserError(f"{config.brain}: {error}") from None

    def episode(self, context: RunContext, task: Task | None = None) -> Episode:
        """Return an episode that records nothing. By default it has the config's brain."""
        simulation = Simulation(self.config, task or self.make_task(context.seed))
        return Episode(self.config, self.make_runner(context), simulation)

    def load(self, seed: int, as_real: bool = False) -> tuple[BrainFile, TickRunner]:
        """Read the brain, and refuse it unless it is whole and fits the robot."""
        require_experiment(self.name)
        file, _ = self._open_brain(), self._message_types
        # First without the brain, so that what is wrong with the settings is not blamed on it.
        if on_robot := as_real or not self.simulated:
            self.experiment.adapters(self.config, RunContext(None, seed, on_robot))
        else:
            self.experiment.scenery(self.config, seed)
        runner = self.make_runner(RunContext(file, seed, on_robot))
        channels = runner.brain.inputs, runner.brain.outputs
        return file.fitted(*channels) if file.code else file, runner
