"""Sample brains, setups and videos."""

import cv2
import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.darwin.subject import naive_file
from bbd_controller.brains.oscillator.brain import HALTED
from bbd_controller.brains.oscillator.kuramoto import parameter_shapes
from bbd_controller.core.brain import Channel
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile, shipped_robots
from bbd_controller.runtime.configure import configure
from tests.support.anatomy import small_anatomy
from tests.support.architecture import small_architecture
from tests.support.predictive import random_network

WHEELED = [robot for robot in shipped_robots() if not load_profile(robot).has_joints]
MEETS_BOX = 5  # A seed on which phonotaxis soon meets a box of 0.6 m, high or low.


def phonotaxis(*assignments, config=None):
    return configure("phonotaxis", config, assignments)


def write_video(path, frames, fps, size=(64, 48)):
    """Each frame is red at the top left, and at the bottom right as green as 4 times its number."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), fps, size)
    for number in range(frames):
        frame = np.full((size[1], size[0], 3), 4 * number % 256, np.uint8)
        frame[: size[1] // 2, : size[0] // 2] = 0, 0, 255
        writer.write(frame)
    writer.release()


def random_kuramoto(oscillators, seed, inputs=2, outputs=3, halting_units=0):
    """Return a brain file in which every weight is in use."""
    random = np.random.default_rng(seed)
    shapes = parameter_shapes(oscillators, inputs, outputs, halting_units)
    arrays = {name: random.uniform(-2, 2, shape) for name, shape in shapes.items()}
    arrays["halt_tau_s"] = np.abs(arrays["halt_tau_s"])
    header = Header(
        family="kuramoto",
        inputs=(Channel("sense", (inputs,), "1"),),
        outputs=(Channel("act", (outputs,), "1"), HALTED),
    )
    return BrainFile(header, arrays)


def random_ctrnn(neurons, seed, inputs=2, outputs=3, plastic=True, **given):
    random = np.random.default_rng(seed)
    shapes = network.parameter_shapes(neurons, inputs, outputs, plastic)
    arrays = {name: random.uniform(-2, 2, shape) for name, shape in shapes.items()}
    arrays |= {"tau_s": random.uniform(0.1, 1, neurons), "readout": arrays["readout"] / neurons}
    if plastic:
        arrays |= {"bands": np.array([0.15, 0.4, 0.6, 0.85]), "weight_limit": np.array(2.5)}
    sense, act = Channel("sense", (inputs,), "1"), Channel("act", (outputs,), "1")
    return BrainFile(Header(family="ctrnn", inputs=(sense,), outputs=(act,)), arrays | given)


# For the replay contract: a brain of each registered family, and changes of tuning that alter it.
EXAMPLE_BRAINS = {
    "darwin": (naive_file(small_anatomy()), [{"lesion": "Inner"}, {"learning": False}]),
    "fields": (small_architecture(), [{"noise_scale": 0.5}, {"lesion": "place"}]),
    "ctrnn": (random_ctrnn(5, seed=3), [{"plasticity_scale": 0}, {"lesion": 2}]),
    "limbs": (
        open_brain(share_dir() / "config/limbs/bimanual.yaml"),
        [{"coupling_scale": 0.5}, {"fastest_hz": 2}],
    ),
    "predictive": (random_network(), [{"iterations": 3}, {"feedback": 0.5}]),
    "intermittent": (
        open_brain(share_dir() / "config/brains/intermittency.npz"),
        [{"memory_scale": 0.5, "bout_scale": 0.3}, {"memory_scale": 2, "turn_scale": 2}],
    ),
    "kuramoto": (
        random_kuramoto(5, seed=3, halting_units=1),
        [{"coupling_scale": 0.5, "hebbian_rate_hz": 0.2}, {"lesion": 2}],
    ),
}
