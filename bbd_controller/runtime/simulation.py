"""A simulated run: the world's side of the lockstep."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from bbd_controller.core.interventions import InterventionLog, moves_among
from bbd_controller.core.scene import Point, SceneUpdate
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    NS_PER_S,
    RANGE_TOPIC,
    Audio,
    Outcome,
    Request,
    Twist,
)
from bbd_controller.experiments.base import Effected, Heedful, Witness
from bbd_controller.runtime.outcome import conclude
from bbd_controller.runtime.scene_tracker import SceneTracker
from bbd_controller.runtime.setup import Setup


class Simulation:
    """Holds one tick's readings until the brain and the gate have answered them."""

    def __init__(self, setup: Setup, seed: int, folder: Path) -> None:
        self._setup, self._seed, self._folder = setup, seed, folder
        self._request: Request | None = None
        self.world = setup.experiment.make_world(setup.config, seed)
        self.scenery = setup.experiment.scenery(setup.config, seed)
        self.observer = setup.experiment.make_observer(setup.config, folder, self.scenery)
        world, observer = self.world, self.observer  # Asking a Protocol is too slow for each tick.
        self._annotate = world.annotate if isinstance(world, Witness) else None
        self._set_effectors = world.set_effectors if isinstance(world, Effected) else None
        self._heed = observer.heed if isinstance(observer, Heedful) else None
        self._hears_beacon = setup.hears_beacon
        self.sound: Audio | None = None  # This tick's, until hearing has made a range of it.
        self._sense()
        self.sensor_topics = list(self.readings)
        self.tick = 0
        self.now_ns = 0
        self.over = False
        self.interventions = InterventionLog()
        self.handling = SceneTracker(world, self.interventions)

    def follow_scene(self, tell: Callable[[SceneUpdate], None]) -> None:
        self.handling.tell = tell
        self.handling.follow(self.now_ns)

    def move(self, name: str, place_m: Point, drag: int = 0) -> None:
        self.handling.move(name, place_m, self.now_ns, drag)

    def advance(self, request: Request, command: Twist, effectors: Mapping[str, float]) -> None:
        before, self._request = self._request, request
        if self._annotate and request.events != (before.events if before else 0):
            request = replace(request, event=self._annotate(request.event))
        for key, (first, now) in request.tuning_changes.items():
            self.interventions.take_tuning(self.now_ns / NS_PER_S, {key: first}, {key: now})
        if self._heed:
            self._heed(request)
        if effectors and self._set_effectors:
            self._set_effectors(effectors)
        self.observer.add(self.now_ns / NS_PER_S, self.readings, command)
        self.tick += 1
        self.now_ns += self._setup.config.period_ns
        self.over = self.world.advance(command, request.halted)
        self.over |= self.tick >= self._setup.config.ticks
        self._sense()
        if not self.over:
            self.handling.follow(self.now_ns)

    def _sense(self) -> None:
        self.readings = dict(self.world.sense())
        self.sound = self.readings.pop(AUDIO_TOPIC) if self._hears_beacon else None

    def take_range(self, range_m: float) -> None:
        self.sound, self.readings = None, {RANGE_TOPIC: range_m, **self.readings}

    def finish(self) -> Outcome:
        facts = {"time_s": self.now_ns / NS_PER_S, "completed": self.over, **self.world.outcome()}
        entries = self.interventions.entries
        if moves := len(moves_among(entries)):
            goal = self.handling.things.goal
            facts |= {"moves": moves, **({"goal_m": [goal.x_m, goal.y_m]} if goal else {})}
        return conclude(
            self._setup, self._seed, self._folder, self.observer, self._request, facts, entries
        )
