"""Tests of a network with parametric bias: its attractors, recognition and segmentation."""

from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.brain import PredictiveBrain
from bbd_controller.brains.predictive.objective import buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.primitives import movements

NOISE_RAD, TEMPO = 0.05, (0.9, 1.1)
EXAMPLE_S, SEGMENT_S, SEGMENTS = 4.0, (4.0, 7.0), 20
PROMPT_S = 2.0  # A change is found if the new movement is named this soon, and is then kept.
_TUNING = {"intention": "none", "feedback": 0.5, "window": 12, "iterations": 10, "rate": 0.1}


class Stream(NamedTuple):
    angles_rad: np.ndarray
    truth: np.ndarray  # The movement at each tick, by its index.
    biases: np.ndarray
    named: np.ndarray


def held(model: TrainedNetwork) -> list[bool]:
    """Return whether each intention leads to an attractor of the right kind and place.

    The arm is first led through the next movement, so a merely multistable network stays in that.
    """
    names, found = model.metadata.intentions, []
    time_s = np.arange(round(EXAMPLE_S / model.metadata.dt_s)) * model.metadata.dt_s
    for index, name in enumerate(names):
        start_rad = model.scale.denormalise(model.opening[index])
        led_rad = movements.trajectory(names[(index + 1) % len(names)], start_rad, time_s)
        led = model.network.run(
            model.initial[index], buffer_of([model.scale.normalise(led_rad)])[0]
        )
        own = dynamics.attractor(model.network, led[-1].copy(), 1000)
        kind = dynamics.CYCLE if movements.ALL_MOVEMENTS[name].period_s else dynamics.FIXED_POINT
        place = movements.performed(model.scale.denormalise(own.series), model.metadata.dt_s)
        found.append(own.is_a(kind) and place == name)
    return found


def _noisy_example(
    name: str, start_rad: np.ndarray, span_s: float, dt_s: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a trajectory at a random tempo, and a noisy copy of it."""
    time_s = np.arange(round(span_s / dt_s)) * dt_s * random.uniform(*TEMPO)
    trajectory_rad = movements.trajectory(name, start_rad, time_s)
    return trajectory_rad, trajectory_rad + random.normal(0, NOISE_RAD, trajectory_rad.shape)


def recognised(model: TrainedNetwork, examples: int, random: np.random.Generator) -> list[bool]:
    right = []
    for name in model.metadata.intentions * (examples // len(model.metadata.intentions)):
        start_rad = movements.random_posture_rad(random)
        _, seen = _noisy_example(name, start_rad, EXAMPLE_S, model.metadata.dt_s, random)
        right.append(model.recognise(seen) == name)
    return right


def recognise_stream(file: BrainFile, random: np.random.Generator) -> Stream:
    """Show the live brain one movement after another, without a pause or a cue."""
    model = TrainedNetwork(file)
    names, dt_s = model.metadata.intentions, model.metadata.dt_s
    order = np.cumsum(random.integers(1, len(names), SEGMENTS)) % len(names)
    at_rad, pieces = model.scale.denormalise(model.opening[-1]), []
    for index in order:
        span_s = random.uniform(*SEGMENT_S)
        trajectory_rad, seen = _noisy_example(names[index], at_rad, span_s, dt_s, random)
        at_rad = trajectory_rad[-1]
        pieces.append(seen)
    angles_rad, brain, probes = np.concatenate(pieces), PredictiveBrain(file, dt_s), []
    brain.tune(_TUNING)
    brain.step({"angles": model.scale.denormalise(model.opening[-1])})  # It waits for this posture.
    for row in angles_rad:
        brain.step({"angles": row})
        probes.append(brain.probes())
    biases = np.array([each["intention"] for each in probes])
    named = np.array([each["recognised"] for each in probes])
    return Stream(angles_rad, np.repeat(order, [len(each) for each in pieces]), biases, named[:, 0])


def changes_found(stream: Stream, dt_s: float) -> list[bool]:
    """Return, for each segment, whether 90% of it was named correctly after its first seconds."""
    segments = np.split(stream.named == stream.truth, np.flatnonzero(np.diff(stream.truth)) + 1)
    return [bool(right[round(PROMPT_S / dt_s) :].mean() >= 0.9) for right in segments]
