"""The simulation of a user's run: it has an observer, a scene to view and drag, and an outcome."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from bbd_controller.core.interventions import InterventionLog, moves_among
from bbd_controller.core.scene import Point, Scene
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    NS_PER_S,
    RANGE_TOPIC,
    Audio,
    Outcome,
    Request,
    Twist,
)
from bbd_controller.runtime.episode import Simulation
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.outcome import conclude
from bbd_controller.runtime.scene_tracker import SceneTracker
from bbd_controller.runtime.setup import Setup

_PROGRESS_EVERY_NS = NS_PER_S


class ObservedSimulation(Simulation):
    def __init__(self, setup: Setup, seed: int, folder: Path, figure_format: str = "png") -> None:
        config, experiment = setup.config, setup.experiment
        super().__init__(config, setup.make_task(seed))
        self._setup, self._seed, self._folder = setup, seed, folder
        self._request: Request | None = None
        self._last_tick, self._hears_beacon = config.ticks, setup.hears_beacon
        self.scenery = experiment.scenery(config, seed)
        self.observer = Observer(experiment.reporting, config, folder, self.scenery, figure_format)
        self.sound: Audio | None = None  # This tick's, until hearing has made a range of it.
        self.sensor_topics = list(self.readings)
        self.interventions = InterventionLog()
        self.tracker = SceneTracker(self.task, self.interventions)
        # Called by the simulation's time and at each event, so that a bag has it at any speed.
        self.on_progress: Callable[[], None] = lambda: None
        self._progress_due_ns = self._reported_events = 0

    def follow_scene(self, on_change: Callable[[Scene], None]) -> None:
        self.tracker.on_change = on_change
        self.tracker.update(self.now_ns)

    def move(self, name: str, place_m: Point, drag: int = 0) -> None:
        self.tracker.move(name, place_m, self.now_ns, drag)

    def _sense(self) -> dict[str, Any]:
        readings = super()._sense()
        self.sound = readings.pop(AUDIO_TOPIC) if self._hears_beacon else None
        return readings

    def take_range(self, range_m: float) -> None:
        self.sound, self._readings = None, {RANGE_TOPIC: range_m, **self.readings}

    def _on_answer(self, request: Request, command: Twist) -> None:
        self._request, time_s = request, self.now_ns / NS_PER_S
        for key, (first, now) in request.tuning_changes.items():
            self.interventions.on_tuning(time_s, {key: first}, {key: now})
        self.observer.add(time_s, self.readings, request, command)
        if self.now_ns >= self._progress_due_ns or request.events != self._reported_events:
            self._progress_due_ns = self.now_ns + _PROGRESS_EVERY_NS
            self._reported_events = request.events
            self.on_progress()

    def advance(self, request: Request, command: Twist, effectors: Mapping[str, float]) -> None:
        super().advance(request, command, effectors)
        self.over |= self.tick >= self._last_tick
        self._readings = self._sense()  # Now, so that a drag always falls after the sensing.
        if not self.over:
            self.tracker.update(self.now_ns)

    def finish(self) -> Outcome:
        facts = {"time_s": self.now_ns / NS_PER_S, "completed": self.over, **self.task.outcome()}
        if self.over and (score := self._setup.experiment.score):
            with suppress(Exception):  # A run may be too short to score, and still has an outcome.
                if math.isfinite(success := float(score(self.task).success)):
                    facts["success_rate"] = success
        entries = self.interventions.entries
        if moves := len(moves_among(entries)):
            goal = self.tracker.scene.goal
            facts |= {"moves": moves, **({"goal_m": [goal.x_m, goal.y_m]} if goal else {})}
        return conclude(
            self._setup, self._seed, self._folder, self.observer, self._request, facts, entries
        )
