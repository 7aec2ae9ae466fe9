"""The task as equations. Populations run them fused; a live run spreads them over nodes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters import wheels
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.tuning import tuned
from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.preference import sight
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.genome import is_high_for
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.pairing import fill_by_brain
from bbd_controller.kernels.population import Layout, Population, Values, is_on, scalars, switch
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.safety import limits
from bbd_controller.sim import drive

NEITHER = -1  # A choice is that, or 0 for light A, or 1 for light B.
LEAST_APART_TURN = 0.25


def world_layout(config: PreferenceConfig) -> Layout:
    return {
        "tick": int,
        "body": drive.layout(config.disturbances),
        "lights": dict.fromkeys(("x_m", "y_m", "duty"), (2,)),  # Duty: the share of time lit.
        "sight": sight.layout(config),
    }


def world_values(config: PreferenceConfig, seeds: ArrayLike) -> Values:
    return {
        "body": drive.constants(config.body, config.disturbances, seeds, config.dt_s),
        "sight": sight.constants(config, seeds),
    }


def draw_pair(
    config: PreferenceConfig, seeds: ArrayLike, number: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the bearings in turns and the distances of a presentation, each (2, seeds)."""
    first, apart, *reach = uniform(seeds, f"pair {number}", count=4)
    second = first + LEAST_APART_TURN + apart * (1 - 2 * LEAST_APART_TURN)
    near_m, far_m = config.task.distance_m
    return np.array([first, second]), near_m + (far_m - near_m) * np.array(reach)


def place(
    world: Population, bearing_turn: np.ndarray, distance_m: np.ndarray, duty: ArrayLike = 1.0
) -> None:
    """Begin a presentation, with the lights placed from where each robot is and faces."""
    angle_rad = math.tau * (bearing_turn + world["body.heading_turn"])
    x_m = world["body.x_m"] + distance_m * np.cos(angle_rad)
    y_m = world["body.y_m"] + distance_m * np.sin(angle_rad)
    world.fill({"tick": 0, "lights": {"x_m": x_m, "y_m": y_m, "duty": duty}})


def distances_m(world: Population) -> np.ndarray:
    east_m, north_m = (world[f"lights.{axis}"] - world[f"body.{axis}"] for axis in ("x_m", "y_m"))
    return np.asarray(np.hypot(east_m, north_m))


def choice(config: PreferenceConfig, final_m: np.ndarray) -> np.ndarray:
    """Return the light that each robot ended at, from distances with the lights first."""
    return np.where(final_m.min(axis=0) < config.task.arrival_m, final_m.argmin(axis=0), NEITHER)


@equation
def _observe(trial: Block) -> None:
    network.observe(trial.brain)


@equation
def _sense(trial: Block) -> None:
    sight.look(trial.sight, trial.body, trial.lights, trial.tick)
    for i in range(4):
        trial.brain.inputs[i] = trial.sight.readings[i]


@equation
def _act(trial: Block) -> None:
    linear, angular = wheels.steer(trial.wheels, trial.brain.outputs[0], trial.brain.outputs[1])
    if is_on(trial.limited):
        limits.limit(trial.limiter, linear, angular)
        linear, angular = trial.limiter.linear_mps, trial.limiter.angular_radps
    drive.drive(trial.body, linear, angular)


@equation
def _score(trial: Block) -> bool:
    score, rate = trial.score, trial.brain.rate
    for light in range(2):
        east_m = trial.lights.x_m[light] - trial.body.x_m
        north_m = trial.lights.y_m[light] - trial.body.y_m
        near = fma(east_m, east_m, north_m * north_m) < score.arrival_m2
        score.near[light] = where(near, score.near[light] + 1, score.near[light])
        count = score.in_band[light]
        for i in range(len(trial.brain.learning)):  # A brain without plasticity has no bands.
            band = int(is_high_for(light, i))
            inside = abs(rate[i] - score.middle[band]) <= score.reach[band]
            count = where(inside, count + 1, count)
        score.in_band[light] = count
    return False


_ROLLOUT = fuse(_sense, network.step, _act, _score)


class Presented(NamedTuple):
    """Each is (2 lights, agents)."""

    final_m: np.ndarray
    near_share: np.ndarray  # Of the time.
    band_share: np.ndarray  # Of the time and the neurons.


class Agents:
    """Every brain on every seed, brain by brain. They keep their state from pair to pair."""

    def __init__(
        self,
        config: PreferenceConfig,
        parameters: network.Parameters,
        seeds: np.ndarray,
        workers: int,
    ) -> None:
        self.config, self._workers = config, workers
        self._neurons, brains = parameters["bias"].shape
        self.seeds = np.tile(seeds, brains)
        fastest = wheels.fastest(config.body, 1.0)
        layout: Layout = {
            "ticks": int,
            "limited": switch(limits.can_bind(config.limits, fastest, config.dt_s)),
            "brain": network.layout(parameters),
            "wheels": wheels.LAYOUT,
            "limiter": limits.LAYOUT,
            "score": {
                **dict.fromkeys(("near", "in_band", "middle", "reach"), (2,)),
                **scalars("arrival_m2"),
            },
            **world_layout(config),
        }
        self.state = state = Population(
            layout, len(self.seeds), narrow="learning_rate_hz" in parameters
        )
        constants = network.constants(
            tuned(parameters, config.tuning), layout["brain"], config.dt_s
        )
        fill_by_brain(state, "brain", constants, len(seeds))
        if "bands" in parameters:
            low_edge, high_edge = parameters["bands"][::2], parameters["bands"][1::2]
            bands = {"middle": (low_edge + high_edge) / 2, "reach": (high_edge - low_edge) / 2}
            fill_by_brain(state, "score", bands, len(seeds))
        state.fill(
            {
                "brain": network.initial_state(self.seeds, self._neurons),
                "wheels": wheels.constants(config.body),
                "limiter": limits.constants(config.limits, config.dt_s),
                "score": {"arrival_m2": config.task.arrival_m**2},
                **world_values(config, self.seeds),
            }
        )
        state.bind(_observe)()

    def run(self, until_tick: int) -> Presented:
        """Go on with the present pair of lights, and return how this stretch of it went."""
        state = self.state
        ticks = max(1, until_tick - int(state["tick"][0]))
        state.fill({"ticks": until_tick, "score": {"near": 0, "in_band": 0}})
        roll_out(_ROLLOUT, state, self._workers)
        # The gate's limits turn NaN into a speed, so a brain that diverged is marked here.
        final_m = np.where(np.isfinite(state["brain.state"]).all(0), distances_m(state), np.nan)
        in_band = state["score.in_band"] / self._neurons
        return Presented(final_m, state["score.near"] / ticks, in_band / ticks)

    def present(self, number: int) -> Presented:
        """Show each agent its seed's pair of that number, both steady."""
        place(self.state, *draw_pair(self.config, self.seeds, number))
        return self.run(self.config.ticks_per_presentation)
