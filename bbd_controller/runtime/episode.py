"""A brain and a world in one process, with the gate between them. Nothing is recorded."""

from collections.abc import Iterator

from bbd_controller.core.errors import Failure
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import JOINTS_TOPIC, SCAN_TOPIC, Outcome, Readings, Request, Twist
from bbd_controller.experiments.base import Effected, Witness, World
from bbd_controller.safety.gate import Gate


def answer(
    runner: TickRunner, gate: Gate, readings: Readings, now_ns: int
) -> tuple[Request, Twist]:
    """Return what the brain asks for and what the gate passes."""
    for topic in (*runner.topics, *runner.optional_topics):
        if topic in readings:
            runner.receive(topic, readings[topic], now_ns)
    if SCAN_TOPIC in readings:
        gate.take_scan(readings[SCAN_TOPIC], now_ns)
    if JOINTS_TOPIC in readings:
        gate.take_joints(readings[JOINTS_TOPIC], now_ns)
    request = runner.tick(now_ns, now_ns, gate.armed)
    gate.take_request(request, now_ns)
    return request, gate.decide(now_ns)


class Loop:
    """Its ticks are those of `bbd run`."""

    def __init__(self, config: RunConfig, runner: TickRunner, world: World) -> None:
        self._period_ns, self._runner, self._world = config.period_ns, runner, world
        self._gate = Gate(config, config.period_ns, armed=True)
        self._annotate = world.annotate if isinstance(world, Witness) else None
        self._set_effectors = world.set_effectors if isinstance(world, Effected) else None
        self._events = 0
        self.ticks, self.is_over = 0, False
        self.witnessed: list[Outcome] = []  # The brain's events, if the world annotates them.

    def tick(self) -> Readings:
        """Return what was sensed at its start."""
        gate, readings = self._gate, self._world.sense()
        request, command = answer(self._runner, gate, readings, self.ticks * self._period_ns)
        if gate.faulted:
            raise Failure(f"the gate stopped the robot: {gate.reason}")
        if self._annotate and request.events > self._events:
            self._events = request.events
            self.witnessed.append(self._annotate(request.event))
        if self._set_effectors and gate.effectors:
            self._set_effectors(gate.effectors)
        self.ticks, self.is_over = self.ticks + 1, self._world.advance(command, request.halted)
        return readings

    def follow(self, ticks: int) -> Iterator[Readings]:
        """Take that many more, unless the task is over sooner."""
        for _ in range(ticks):
            yield self.tick()
            if self.is_over:
                return

    def run(self, ticks: int) -> None:
        for _ in self.follow(ticks):
            pass
