"""Makes Darwin brains, and runs them on random inputs."""

import hashlib

import numpy as np

from bbd_controller.brains import make_brain, open_brain
from bbd_controller.brains.darwin.subject import anatomy_of, naive_file
from bbd_controller.core.files import share_dir
from bbd_controller.sim.cards import Card
from tests.support.anatomy import small_anatomy
from tests.support.pictures import HEIGHT_M, Webcam


def subject(seed, anatomy=None):
    brain = make_brain(naive_file(anatomy or small_anatomy()), 0.2)
    brain.reset(seed)
    return brain


def shipped(name, seed, folder=None):
    path = (folder or share_dir() / "config/anatomy") / f"{name}.yaml"
    return subject(seed, anatomy_of(open_brain(path)))


def random_inputs(brain, cycles, seed=0):
    """Each channel is silent now and then, since the kernels take other paths for that."""
    random = np.random.default_rng(seed)
    return [
        {c.name: random.random(c.shape, np.float32) * (random.random() > 0.3) for c in brain.inputs}
        for _ in range(cycles)
    ]


def run(brain, inputs):
    outputs = [value for each in inputs for value in brain.step(each).values()]
    return b"".join(value.tobytes() for value in [*outputs, brain.snapshot()["weights"]])


def bcm(rate, rule):
    low, high = rule.thresholds
    pieces = [0, rule.depression * (low - rate), rule.depression * (rate - high)]
    rise = rule.potentiation * np.tanh(6 * (rate - high)) / 6
    return np.select([rate < low, rate < (low + high) / 2, rate < high], pieces, rise)


def run_digest(name, folder=None):
    brain = shipped(name, 4, folder)
    outputs = run(brain, random_inputs(brain, 30))
    return hashlib.sha256(outputs + bytes(brain.snapshot().get("phases", b""))).hexdigest()


def picture(*kinds):
    """Return a camera image of up to two shapes, from left to right."""
    places_m = [(0.75, 0.16, HEIGHT_M), (0.75, -0.16, HEIGHT_M)]
    cards = [Card(kind, 0.11, np.array(at), 0) for kind, at in zip(kinds, places_m, strict=False)]
    return Webcam(96, 0.98).see(*(card.handle for card in cards))
