"""Small predictive brains with random weights, and demonstrations to train one on."""

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.hierarchy import HierarchyMetadata, Levels, mixture_arrays
from bbd_controller.brains.predictive.mixture import Level, Mixture
from bbd_controller.brains.predictive.network import Network
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.brains.predictive.trained import NetworkMetadata
from bbd_controller.core.brain import Channel

SENSE, ACT = Channel("sense", (3,), "1"), Channel("act", (2,), "1")
LEVEL = Level(experts=3, units=4, tau=2, variance=0.05, stiffness=2, noise=0)
_SCALE = {"centre": np.zeros(3), "unit": np.full(3, 2.0)}


def design(**changes):
    sizes = {"fast": 11, "middle": 5, "slow": 3, "biases": 2}
    taus = {"fast_tau": 2, "middle_tau": 5, "slow_tau": 20}
    rest = {"prior_variance": 0.5, "variance_floor": 0.01, "feedback": 0.4, "noise": 0}
    return Design(**{**sizes, **taus, **rest, "intention": "all", **changes})


def random_network(seed=3, dt_s=0.02, **changes):
    random, own = np.random.default_rng(seed), design(**changes)
    network = Network(own.rate, 3, own.variance_floor)
    arrays = {name: random.normal(0, 0.4, part.shape) for name, part in network.parts.items()}
    arrays |= {"initial": random.normal(size=(3, network.units)), "opening": np.zeros((3, 3))}
    metadata = NetworkMetadata(
        dt_s=dt_s, signals=[*"xyz"], network=own, intentions=["one", "two"], posture_rad={}
    )
    return storage.write(metadata, arrays | _SCALE, ((SENSE,), (ACT,)), {})


def random_hierarchy(seed=3, dt_s=0.02, stride=4):
    random, levels = np.random.default_rng(seed), Levels(lower=LEVEL, upper=LEVEL, stride=stride)
    empty = mixture_arrays("lower", Mixture(LEVEL, 3)) | mixture_arrays("upper", Mixture(LEVEL, 3))
    arrays = {name: random.normal(0, 0.6, each.shape) for name, each in empty.items()}
    metadata = HierarchyMetadata(dt_s=dt_s, signals=[*"xyz"], network=levels)
    return storage.write(metadata, arrays | _SCALE, ((SENSE,), levels.channels), {})


def sheet_rows(count=40, phase=0.0):
    """Return a header and the rows of a demonstration of the right arm, at 10 Hz."""
    time_s = np.arange(count) / 10
    swing = np.sin(2 * time_s + phase)
    columns = time_s, 0.5 + 0.3 * swing, -0.4 + 0.2 * swing, 0.8 - 0.1 * swing, 0.7 + 0.25 * swing
    header = ["time_s", "RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll"]
    return [header, *([f"{value:.4f}" for value in row] for row in zip(*columns, strict=True))]


def write_sheet(path, rows, delimiter=",", encoding="utf-8"):
    path.write_text("\n".join(delimiter.join(row) for row in rows) + "\n", encoding=encoding)
    return path
