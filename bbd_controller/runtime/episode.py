"""The tick loop. The simulator node runs its world half, and the brain and gate nodes the rest."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from bbd_controller.core.errors import Failure
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import JOINTS_TOPIC, SCAN_TOPIC, Outcome, Readings, Request, Twist
from bbd_controller.runtime.task import Task
from bbd_controller.safety.gate import Gate


class Simulation:
    """The world half of an episode: it holds a tick's readings until they have been answered."""

    def __init__(self, config: RunConfig, task: Task) -> None:
        self.task: Any = task
        self._period_ns = config.period_ns
        self._readings: dict[str, Any] | None = None
        self._events = 0
        self.tick = self.now_ns = 0
        self.over = False
        self.events: list[Outcome] = []  # The output adapter's, as the task has annotated them.

    @property
    def readings(self) -> dict[str, Any]:
        """The task is sensed once a tick, when this is first read."""
        if self._readings is None:
            self._readings = self._sense()
        return self._readings

    def _sense(self) -> dict[str, Any]:
        return dict(self.task.sense())

    def advance(self, request: Request, command: Twist, effectors: Mapping[str, float]) -> None:
        if request.events != self._events:
            self._events = request.events
            self.events.append(self.task.annotate(request.event))
            request = replace(request, event=self.events[-1])
        self._on_answer(request, command)
        if effectors:
            self.task.aim(effectors)
        self.over = self.task.advance(command, request.halted)
        self.tick, self.now_ns, self._readings = self.tick + 1, self.now_ns + self._period_ns, None

    def _on_answer(self, request: Request, command: Twist) -> None:
        """Called before the world moves."""


class Episode:
    """A brain, the gate and a simulation in one process. Its ticks are those of a run on nodes."""

    def __init__(self, config: RunConfig, runner: TickRunner, simulation: Simulation) -> None:
        self.config: Any = config
        self.runner, self.simulation, self.task = runner, simulation, simulation.task
        self.gate = Gate(config, config.period_ns, armed=True)
        # Called before the world moves.
        self.listeners: list[Callable[[Request, Twist], None]] = []
        self._topics = (*runner.topics, *runner.optional_topics)

    def tick(self) -> Readings:
        """Take one tick, and return what was sensed at its start."""
        self._observe(readings := self.simulation.readings)
        self.act()
        return readings

    def sense(self) -> bool:
        """Begin a tick. Return whether the brain is to step: if not, a reflex drives."""
        return self._observe(self.simulation.readings)

    def _observe(self, readings: Readings) -> bool:
        runner, gate, now_ns = self.runner, self.gate, self.simulation.now_ns
        for topic in self._topics:
            if topic in readings:
                runner.receive(topic, readings[topic], now_ns)
        if SCAN_TOPIC in readings:
            gate.take_scan(readings[SCAN_TOPIC], now_ns)
        if JOINTS_TOPIC in readings:
            gate.take_joints(readings[JOINTS_TOPIC], now_ns)
        return runner.observe(now_ns, gate.armed)

    def act(self) -> None:
        """Finish the tick: step the brain, and move the world as far as the gate allows."""
        gate, simulation = self.gate, self.simulation
        request = self.runner.respond(now_ns := simulation.now_ns)
        gate.take_request(request, now_ns)
        command = gate.decide(now_ns)
        for listener in self.listeners:
            listener(request, command)
        if gate.faulted:
            raise Failure(f"the gate stopped the robot: {gate.reason}")
        simulation.advance(request, command, gate.effectors)

    def follow(self, ticks: int) -> Iterator[Readings]:
        """Take that many more ticks, unless the task is over sooner."""
        for _ in range(ticks):
            yield self.tick()
            if self.simulation.over:
                return

    def run(self, ticks: int) -> None:
        for _ in self.follow(ticks):
            pass
