"""The trials of evolution, in which some robots are slow or weak, and some ranges poor."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.trials import PhonotaxisTrials
from bbd_controller.kernels.population import Layout, Values
from bbd_controller.sim import beacon
from bbd_controller.sim.drive import wheel_gains
from bbd_controller.sim.settings import Conditions, Disturbances

# The field of the beacon that each setting decides.
_FIELDS = {
    "range_noise_m": "noise_m",
    "sensor_rate_hz": "readings_per_tick",
    "beacon_height_m": "height_m",
}
_UNLIMITED_MPS = 1000.0


def _poor_sensor(config: PhonotaxisConfig) -> Disturbances:
    spans = {key: getattr(config.training, key) for key in _FIELDS}
    return config.disturbances.model_copy(update=spans)


def _spanning(config: PhonotaxisConfig) -> Disturbances:
    """Return disturbances that include every trial's, to lay out a kernel for them all."""
    usual, training = config.disturbances, config.training
    if not training.hard_share:
        return usual
    ends = {key: (*getattr(usual, key), *getattr(training, key)) for key in _FIELDS}
    return usual.model_copy(update={key: (min(each), max(each)) for key, each in ends.items()})


class TrainingTrials(PhonotaxisTrials):
    @classmethod
    def conditions(cls, config: PhonotaxisConfig) -> Conditions:
        is_weakened = config.training.hard_share > 0
        return super().conditions(config)._replace(is_weakened=is_weakened)

    @classmethod
    def layout(cls, config: PhonotaxisConfig) -> Layout:
        return {**super().layout(config), "beacon": beacon.layout(_spanning(config), config.dt_s)}

    @classmethod
    def values(cls, config: PhonotaxisConfig, seeds: ArrayLike) -> Values:
        values: Any = super().values(config, seeds)
        training, body, sensor = config.training, values["body"], values["beacon"]
        if not training.hard_share:
            return dict(values)

        def is_hard(key: str) -> np.ndarray:
            return np.asarray(uniform(seeds, f"hard {key}")[0] < training.hard_share)

        def drawn(key: str, usual: float) -> np.ndarray:
            return np.where(is_hard(key), uniform(seeds, key, getattr(training, key))[0], usual)

        poor: Any = beacon.constants(_poor_sensor(config), seeds, config.dt_s)
        for key, field in _FIELDS.items():
            sensor[field] = np.where(is_hard(key), poor[field], sensor[field])
        gain, limit_mps = drawn("wheel_gain", 1), drawn("speed_limit_mps", _UNLIMITED_MPS)
        left, right = gain * wheel_gains(config.disturbances, seeds)
        body |= {"left_gain": left, "right_gain": right, "max_mps": limit_mps}
        if training.duration_s and not config.task.box_m:
            # A slower robot starts nearer, so that its trial need be no longer.
            asked = np.minimum(limit_mps, config.limits.linear_mps) / config.body.top_speed_mps
            speed = gain * np.mean(config.disturbances.wheel_gain) * np.minimum(asked, 1)
            offsets_m = {axis: sensor[axis] - body[axis] for axis in ("x_m", "y_m")}
            arrived = config.task.arrival_m / np.hypot(*offsets_m.values())
            share = arrived + (1 - arrived) * np.minimum(speed, 1)
            sensor |= {axis: body[axis] + share * offsets_m[axis] for axis in offsets_m}
        return dict(values)

    @property
    def duration_s(self) -> float:
        return float(self.config.training.duration_s or self.config.duration_s)

    def score(self) -> Score:
        """A false halt is rare, so at its natural cost evolution would put up with it."""
        score = super().score()
        is_false = score.metrics["stopped"] & ~score.metrics["arrived"]
        return score._replace(
            fitness=score.fitness - self.config.training.false_halt_cost * is_false
        )
