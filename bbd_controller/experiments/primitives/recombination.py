"""Tests of a network with levels: which holds the primitives, and which their order."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.equations import MEAN
from bbd_controller.brains.predictive.network import parts
from bbd_controller.brains.predictive.objective import buffer_of, rms_error
from bbd_controller.brains.predictive.storage import Scale
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.primitives import objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.learning.descent import Descent, trained
from bbd_controller.recording.demonstrations.samples import Demonstration
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control

Demos = Sequence[Demonstration]
# Shares of the slots, in taught sequences and in others. To miss one primitive is to fail either.
NEARLY_ALL, MOST = 0.9, 0.75


class Generated(NamedTuple):
    """Of the demonstrations' sequences, in closed loop."""

    error: float  # RMS
    right: float  # Share of the slots with the right primitive, in the sequences that have any.


class Learner:
    """A network that learns some demonstrations, and then generates them."""

    def __init__(
        self, config: PrimitivesConfig, demos: Demos, seed: int, scale: Scale | None = None
    ) -> None:
        self._config, self._seed = config, seed
        self.scale = scale or Scale.of([demo.values for demo in demos])
        self._run = run = DemonstrationTraining(config, demos, seed, self.scale)
        self._labels = [run.names.index(demo.movement) for demo in run.training_set]
        self._programs = [objects.PROGRAMS[demo.movement] for demo in run.training_set]
        self._scaled = [self.scale.normalise(demo.values) for demo in run.training_set]
        self._objective = run.objective([])
        self._parameters = self._objective.start

    def brain(self) -> BrainFile:
        return self._run.brain([self._parameters], {})

    def without_weights(self) -> "Learner":
        self._objective.freeze_weights()
        return self

    def train(self, descent: Descent) -> "Learner":
        self._parameters = trained(self._objective, descent, self._seed)
        return self

    def for_top_level(self, demos: Demos) -> "Learner":
        """Return a copy for new movements, where only intentions and slow units' weights learn."""
        new, design = Learner(self._config, demos, self._seed, self.scale), self._config.network
        matrix, mean, _ = new._objective.split(new._objective.start)
        matrix[...], mean[...], _ = self._objective.split(self._parameters)
        steps, mean_steps, _ = new._objective.split(new._objective.scales)
        recurrent, slow = parts(steps, len(design.rate), 1)["recurrent"], design.groups == "slow"
        kept = recurrent * (slow[:, None] | slow)
        steps[...], mean_steps[...] = 0, 0
        recurrent[...] = kept
        return new

    def generate(self, intends: bool = True, held: str = "") -> Generated:
        """Each demonstration gives only its first steps, which show where the ball is.

        Unless it `intends`, all begin in the intentions' mean. The `held` group does not change.
        """
        buffer, spans = buffer_of(self._scaled, feedback=1)
        states, network = self._objective.load(self._parameters)[1], self._objective.network
        states[:] = states if intends else states.mean(axis=0)
        with network.holding(self._config.network.groups == held):
            for state, (begin, end) in zip(states[self._labels], spans, strict=True):
                network.run(state, buffer[begin:end])
        right = [
            a == b
            for program, found in zip(self._programs, self._primitives(buffer, spans), strict=True)
            for a, b in zip(objects.slots(program, self._config), found, strict=True)
            if program
        ]
        return Generated(rms_error(buffer), float(np.mean(right)))

    def transplant(self, group: str) -> list[float]:
        """Return the share of the second block that shows the primitive of another demonstration.

        In the middle of the first block a group of units is held, in its state from that one. For
        the second share it is held in its own, and the units below it get that one's state.
        """
        buffer, spans = buffer_of(self._scaled, feedback=1)
        network, task = self._objective.network, self._config.task
        middle_s = objects.REST_S + objects.REACH_S + task.repeats * task.primitive_s / 2
        ticks = round(middle_s * self._config.rate_hz)
        states = self._objective.load(self._parameters)[1][self._labels]
        middles = [
            network.run(state, buffer[begin : begin + ticks])[-1].copy()
            for state, (begin, _) in zip(states, spans, strict=True)
        ]
        firsts = {index: program[0] for index, program in enumerate(self._programs) if program}
        pairs = [
            (own, other) for own, other in permutations(firsts, 2) if firsts[own] != firsts[other]
        ]

        def shown(moved: np.ndarray, own: int, other: int) -> float:
            rest = buffer[spans[own, 0] + ticks : spans[own, 1]]
            network.run(np.where(moved, middles[other], middles[own]), rest)
            (found,) = self._primitives(buffer, spans[[own]])
            return found[task.repeats :].count(firsts[other]) / task.repeats

        held = self._config.network.groups == group
        with network.holding(held):
            movable = held, np.arange(network.units) < held.argmax()
            return [float(np.mean([shown(moved, *pair) for pair in pairs])) for moved in movable]

    def _primitives(self, buffer: np.ndarray, spans: np.ndarray) -> list[str]:
        angles_rad = self.scale.denormalise(buffer[:, MEAN])[:, -len(objects.HOME_RAD) :]
        return [objects.primitives_in(angles_rad[begin:end], self._config) for begin, end in spans]


def judge_transplant(claim: str, top_moved: np.ndarray, lower_moved: np.ndarray) -> Claim:
    """Judge the two shares of `Learner.transplant`, each with a value for each training."""
    return Claim.judge(
        claim,
        f"no figure; our criterion is {MOST:.0%}",
        f"held as in another primitive, that primitive follows in {top_moved.mean():.0%} of slots",
        top_moved.mean() >= MOST,
        intervals.student(top_moved, "trainings", ".0%", (0, 1)),
        control=Control(
            f"if the units below get that primitive's state instead, {lower_moved.mean():.0%}",
            lower_moved.mean() < 0.5,
        ),
    )
