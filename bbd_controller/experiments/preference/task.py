"""The preference task: pairs of lights appear one after another, and the robot goes to one."""

import colorsys
import math
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters.colours import COLOURS
from bbd_controller.core.scene import Handle
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import IMAGE_TOPIC, LIGHTS_TOPIC, Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.preference import homeostasis, sensors
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.population import Layout, Values, scalars
from bbd_controller.runtime.vector_task import CompiledTask, Mode, Shaping, VectorTask
from bbd_controller.sim import placement
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import Conditions

NEITHER = -1  # A choice is that, or 0 for light A, or 1 for light B.
MIN_SEPARATION_TURN = 0.25
_BLINKING_DUTY = 0.25
_LIGHT = np.array([[0], [1]])
_LAMPS = "light A", "light B"
_LAMP_HEIGHT_M, _PIXEL_NOISE = 0.21, 0.03  # The camera is as high, and above the axle.


def draw_pair(
    config: PreferenceConfig, seeds: ArrayLike, number: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the bearings in turns and the distances of a presentation, each (2, seeds)."""
    first, apart, *distances = uniform(seeds, f"pair {number}", count=4)
    second = first + MIN_SEPARATION_TURN + apart * (1 - 2 * MIN_SEPARATION_TURN)
    near_m, far_m = config.task.distance_m
    return np.array([first, second]), near_m + (far_m - near_m) * np.array(distances)


def choice(config: PreferenceConfig, final_m: np.ndarray) -> np.ndarray:
    """Return the light that each robot ended at, from distances with the lights first."""
    return np.where(final_m.min(axis=0) < config.task.arrival_m, final_m.argmin(axis=0), NEITHER)


def by_choice(by_light: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """Reorder values from [A, B] to [chosen, other]. Both are zero where neither was chosen."""
    return np.asarray(np.where(choices == 1, by_light[::-1], by_light) * (choices != NEITHER))


@equation
def _sense(world: Block) -> None:
    shown_ticks = world.tick - world.shown_tick
    sensors.sense(world.sensors, world.body, world.lights, shown_ticks, world.readings)


@equation
def _step(world: Block) -> None:
    for light in range(2):
        east_m = world.lights.x_m[light] - world.body.x_m
        north_m = world.lights.y_m[light] - world.body.y_m
        near = fma(east_m, east_m, north_m * north_m) < world.arrival_m2
        world.near_ticks[light] += where(near, 1, 0)


class PairResult(NamedTuple):
    """Each is (2 lights, agents)."""

    final_m: np.ndarray
    band_share: np.ndarray  # Of the time and the neurons. Zero for a brain that has no bands.


class PreferenceTrials(VectorTask):
    """Agents keep their state from pair to pair."""

    sense, step = _sense, _step

    @classmethod
    def conditions(cls, config: PreferenceConfig) -> Conditions:
        return Conditions(config.arena, config.disturbances)

    @classmethod
    def readings(cls, config: PreferenceConfig) -> Mapping[str, str]:
        return {COLOURS.name if config.sensing.kind == "camera" else LIGHTS_TOPIC: "readings"}

    @classmethod
    def layout(cls, config: PreferenceConfig) -> Layout:
        return {
            "shown_tick": int,  # When the current pair appeared.
            "lights": dict.fromkeys(("x_m", "y_m", "duty"), (2,)),  # Duty: the share of time lit.
            "sensors": sensors.layout(config),
            "readings": (4,),
            "near_ticks": (2,),
            **scalars("arrival_m2"),
        }

    @classmethod
    def values(cls, config: PreferenceConfig, seeds: ArrayLike) -> Values:
        home_m = placement.home_m(config)
        return {
            "body": {"x_m": home_m.real, "y_m": home_m.imag},
            "sensors": sensors.constants(config, seeds),
            "arrival_m2": config.task.arrival_m**2,
        }

    @classmethod
    def shaping(cls, parameters: Mapping[str, np.ndarray]) -> Shaping | None:
        return homeostasis.counter(parameters["bands"]) if "bands" in parameters else None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.has_bands = "bands.inside" in self.state
        self.presented: list[PairResult] = []
        self.lights_m: list[np.ndarray] = []  # Where each pair ended, as (x and y, lights, agents).
        self._fitness = np.zeros(len(self.seeds))

    def place(
        self, bearing_turn: np.ndarray, distance_m: np.ndarray, duty: ArrayLike = 1.0
    ) -> None:
        """Show a new pair of lights, placed from where each robot is and faces."""
        state = self.state
        angle_rad = math.tau * (bearing_turn + state["body.heading_turn"])
        x_m = state["body.x_m"] + distance_m * np.cos(angle_rad)
        y_m = state["body.y_m"] + distance_m * np.sin(angle_rad)
        places_m = placement.nearest_m(self.config, x_m + 1j * y_m, self.config.arena.margin_m)
        lights = {"x_m": places_m.real, "y_m": places_m.imag, "duty": duty}
        state.fill({"shown_tick": self.tick, "lights": lights, "near_ticks": 0})
        state.fill({"bands.inside": 0} if self.has_bands else {})

    def distances_m(self) -> np.ndarray:
        east_m = self.state["lights.x_m"] - self.state["body.x_m"]
        north_m = self.state["lights.y_m"] - self.state["body.y_m"]
        return np.asarray(np.hypot(east_m, north_m))

    def stages(self) -> Iterator[int]:
        """To evaluate, a trial is as many whole pairs as fit in `duration_s`, and at least one."""
        training, per_trial = self.config.training, self.config.presentations_per_trial
        numbers = {"evolve": range(training.presentations), "evaluate": range(per_trial)}
        for number in numbers.get(self.mode, count()):
            yield from self.present(number)

    def present(self, number: int) -> Iterator[int]:
        """Present each seed's pair with this number, and add its score to the fitness.

        In a free presentation both lights are steady, and either counts. Evolution also has forced
        ones, the first among them: one light is the target, and the other is off or blinks.
        """
        config, training = self.config, self.config.training
        kind, side, other = uniform(self.seeds, f"lesson {number}", count=3)
        free = ((kind < training.free_share) & (number > 0)) | (self.mode != "evolve")
        target = (side < 0.5) == _LIGHT
        bearing_turn, start_m = draw_pair(config, self.seeds, number)
        duty = np.where(free | target, 1.0, _BLINKING_DUTY * (other < 0.5))
        self.place(bearing_turn, start_m, duty)
        yield (ticks := config.ticks_per_presentation)
        final_m, band_share = self.distances_m(), np.zeros_like(start_m)
        score = np.maximum(1 - final_m / start_m, 0) + (final_m < config.task.arrival_m)
        score += self.state["near_ticks"] / ticks
        if self.has_bands:
            band_share = self.state["bands.inside"] / len(self.state["brain.rate"]) / ticks
            score *= 1 - training.homeostasis * (1 - band_share) * (self.mode == "evolve")
        is_change = self.presented[-1].final_m.argmin(axis=0) != _LIGHT if self.presented else False
        weight = np.where(free, 1 - training.loyalty * is_change, target)
        self._fitness += (weight * score).max(axis=0)
        self.presented.append(PairResult(final_m, band_share))
        self.lights_m.append(np.array([self.state["lights.x_m"], self.state["lights.y_m"]]))

    def history(self, first: int = 0) -> PairResult:
        """Return the presentations from that one on, each result as (2 lights, agents, pairs)."""
        columns = zip(*self.presented[first:], strict=True)
        return PairResult(*(np.stack(column, axis=-1) for column in columns))

    def progress(self) -> np.ndarray:
        return np.asarray(self._fitness / self.config.presentations_per_trial)

    def score(self) -> Score:
        """Success is the share of the pairs that end at either light."""
        final_m, band_share = self.history()
        choices = choice(self.config, final_m)
        metrics = {
            "light_a_rate": (choices == 0).mean(axis=-1),
            "changes_per_trial": (choices[:, 1:] + choices[:, :-1] == 1).sum(axis=-1),
        }
        if self.has_bands:
            chosen, other = by_choice(band_share, choices).mean(axis=-1)
            metrics |= {"in_chosen_bands": chosen, "in_other_bands": other}
        success = (choices != NEITHER).mean(axis=-1)
        return Score(success, self._fitness / len(self.presented), metrics)


class PreferenceTask(CompiledTask):
    vector_type = PreferenceTrials

    def __init__(
        self, config: PreferenceConfig, seed: int, mode: Mode = "run", variant: int = 0
    ) -> None:
        super().__init__(config, seed, mode, variant)
        self._camera, sensing = None, config.sensing
        if sensing.kind == "camera":
            columns = sensing.width_px
            lens = Lens.of(columns, columns * 3 // 4, sensing.field_of_view_rad, columns)
            self._camera = Camera.of(config, lens, seed, _PIXEL_NOISE, config.arena)
        self._lights_m = [self.state.numbers(f"lights.{axis}_m") for axis in "xy"]
        self._places_m: list[tuple[float, float]] = []  # Those that `_lamps` were made for.
        self._lamps: list[Handle] = []
        self._frames: deque[np.ndarray] = deque(
            maxlen=1 + int(self.state["sensors.delay_ticks"].item())
        )

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        if self._camera:
            del readings[COLOURS.name]  # The adapter finds those in the image.
            shown_ticks = self.trial.tick - self.state["shown_tick"].item()
            is_lit = sensors.is_lit(self.state.view("lights.duty"), shown_ticks)
            self._frames.append(self.body.camera_frame(0, self._height_m))
            lamps = list(compress(self.handles(), is_lit))
            readings[IMAGE_TOPIC] = self._camera.take(self._frames[0], lamps)
        return readings

    @property
    def _height_m(self) -> float:
        return float(max(_LAMP_HEIGHT_M, self.config.sensing.lamp_radius_m))

    def handles(self) -> list[Handle]:
        if (places_m := list(zip(*self._lights_m, strict=True))) != self._places_m:
            sensing, self._places_m = self.config.sensing, places_m
            colours = (colorsys.hsv_to_rgb(hue / 360, 0.8, 0.9) for hue in sensing.hues_deg)
            size_m = 2 * sensing.lamp_radius_m
            self._lamps = [
                Handle(name, x_m, y_m, size_m, colour, self._height_m, glows=True)
                for name, (x_m, y_m), colour in zip(_LAMPS, places_m, colours, strict=True)
            ]
        return self._lamps.copy()

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self.state.view("lights.x_m")[_LAMPS.index(name)] = x_m
        self.state.view("lights.y_m")[_LAMPS.index(name)] = y_m

    def outcome(self) -> Outcome:
        trial = self.trial
        presentations = [
            {
                "lights_m": lights_m[..., 0].T.tolist(),
                "final_distances_m": final_m.ravel().tolist(),
                "chose": {0: "A", 1: "B"}.get(choice(self.config, final_m).item()),
            }
            for lights_m, (final_m, _) in zip(trial.lights_m, trial.presented, strict=True)
        ]
        return {"presentations": presentations}
