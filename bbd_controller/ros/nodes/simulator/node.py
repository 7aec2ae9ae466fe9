"""The `simulator` node. It advances one tick for each command that the gate sends in reply."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from rosgraph_msgs.msg import Clock
from std_msgs.msg import Int64, String

from bbd_controller.core.errors import Failure
from bbd_controller.core.signals import NS_PER_S, Request
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.simulator.microphone import SimulatedMicrophone
from bbd_controller.ros.nodes.simulator.scene_publisher import ScenePublisher
from bbd_controller.ros.run_node import Reporter, declare_run
from bbd_controller.ros.settings import AS_FAST_AS_POSSIBLE, MAX_SPEED
from bbd_controller.runtime.observed_simulation import ObservedSimulation
from bbd_controller.safety.gate import BY_OPERATOR
from bbd_controller.view.commands import VIEWER_COMMAND

_RETRY_S = 0.05  # Sensors are best-effort, and at first nobody has been discovered.
_MAX_RETRY_S = 0.8  # On a busy computer, retries add to the load that delayed the reply.
_LONG_TIMEOUT_S = 120.0  # At first there may be kernels to compile, and a disk may be slow.
_TIMEOUT_S = 5.0


class SimulatorNode:
    def __init__(self, host: Host) -> None:
        run, setup = declare_run(host)
        self._host, node = host, host.node
        self._simulation = simulation = ObservedSimulation(
            setup, run.seed, Path(run.out), run.figure_format
        )
        self._reporter = Reporter(host, simulation.observer)
        self._scene = ScenePublisher(host, setup.config, simulation.scenery)
        simulation.follow_scene(self._scene.update)
        self._clock = node.create_publisher(Clock, topics.CLOCK, topics.RELIABLE)
        self._time = Clock()
        self._message_type = setup.message_type
        self._sensors = {
            topic: (node.create_publisher(kind, topic, topics.RELIABLE), kind())
            for topic in simulation.sensor_topics
            for kind in [messages.sensor_class(topic, setup.message_type(topic))]
        }
        self._robot = setup.config
        for topic, kind, read in messages.commands(setup.config.has_joints):
            callback = partial(self._on_command, topic, read)
            node.create_subscription(kind, topic, callback, topics.RELIABLE)
        node.create_subscription(String, topics.REQUEST, self._on_request, topics.RELIABLE)
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.BUFFERED)
        node.create_subscription(Int64, topics.RECORDED, self._on_recorded, topics.RELIABLE)
        self._recording, self._recorded_ns = run.record, -1
        self._sound = None
        if setup.hears_beacon:
            self._sound = SimulatedMicrophone(host, simulation, self._advance_if_ready)
        self._request: Request | None = None
        self._commands: dict[str, Any] = {}  # The gate's for this tick, by topic.
        self._dt_s, self._paused, self._due = setup.config.dt_s, run.paused, False
        self._published_s, self._retry_after_s = time.monotonic(), _RETRY_S
        self._pacer = host.every(self._dt_s, self._on_due)
        self._pace(run.speed)
        self._viewer_commands = None
        if run.view:
            self._viewer_commands = node.create_subscription(
                String, topics.VIEWER_COMMANDS, self._on_viewer_command, topics.LOSSLESS
            )
        host.every(_RETRY_S, self._retry_if_unanswered)

    def _pace(self, speed: float) -> None:
        self._paced = speed != AS_FAST_AS_POSSIBLE
        self._pacer.cancel()
        if self._paced:
            self._pacer.timer_period_ns = round(self._dt_s / speed * NS_PER_S)
            self._pacer.reset()

    def _on_viewer_command(self, message: String) -> None:
        """Pause and speed decide only when the next tick is taken."""
        if (command := VIEWER_COMMAND.read(message.data)) is None:
            return
        value = command.value
        if command.kind == "move":
            self._simulation.move(command.name, command.place_m, command.drag)
        elif command.kind == "pause":
            self._paused = bool(value)
        elif command.kind == "speed" and isinstance(value, float) and 0 <= value <= MAX_SPEED:
            self._pace(value)
        self._advance_if_ready()

    def _publish(self) -> None:
        now_ns, readings = self._simulation.now_ns, self._simulation.readings
        conversions.set_stamp(self._time.clock, now_ns)
        self._clock.publish(self._time)
        if self._sound:
            self._sound.publish()
        for topic in self._sensors.keys() & readings.keys():
            publisher, message = self._sensors[topic]
            self._message_type(topic).write(message, readings[topic])
            conversions.set_stamp(message.header.stamp, now_ns)
            publisher.publish(message)
        self._scene.move(readings, now_ns)

    def _on_request(self, message: String) -> None:
        request = conversions.REQUEST.read(message.data)
        if request and request.token_ns == self._simulation.now_ns:
            self._request = request
            self._advance_if_ready()

    def _on_command(self, topic: str, read: Any, message: Any) -> None:
        if conversions.stamp_ns(message) == self._simulation.now_ns:
            self._commands[topic] = read(message)
            self._advance_if_ready()

    def _on_recorded(self, message: Int64) -> None:
        self._recorded_ns = message.data
        self._advance_if_ready()

    def _awaited(self) -> str:
        """Return the name of a node that has not answered this tick, if any."""
        view = self._viewer_commands
        if view and not self._simulation.tick and not view.get_publisher_count():
            return "view"
        if self._simulation.sound is not None:
            return "hearing"
        if self._request is None:
            return "brain"
        if not messages.is_answered(self._request, self._robot, self._commands):
            return "safety gate"
        is_recorded = self._recorded_ns == self._simulation.now_ns
        return "recorder" if self._recording and not is_recorded else ""

    def _on_gate(self, message: String) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            if state.faulted:
                raise Failure(f"the gate stopped the robot: {state.reason}")
            is_stopped = state.reason == BY_OPERATOR
            self._simulation.interventions.on_stop(state.token_ns / NS_PER_S, is_stopped)

    def _on_due(self) -> None:
        self._due = True
        self._advance_if_ready()

    def _advance_if_ready(self) -> None:
        if self._paused or self._awaited() or (self._paced and not self._due):
            return
        assert self._request is not None
        commands = self._commands
        effectors = commands.get(topics.EFFECTORS, {}) | commands.get(topics.TRAJECTORY, {})
        self._simulation.advance(self._request, commands[topics.COMMAND], effectors)
        self._request, self._commands = None, {}
        self._due, self._retry_after_s = False, _RETRY_S
        self._host.run_time_ns, self._published_s = self._simulation.now_ns, time.monotonic()
        if self._simulation.over:
            self._host.done = True
        else:
            self._publish()

    def _retry_if_unanswered(self) -> None:
        waited_s = time.monotonic() - self._published_s
        if self._paused and not self._simulation.tick and waited_s > 1 and not self._awaited():
            self._published_s = time.monotonic()
            self._publish()  # Or a view that missed the first readings would have none to show.
        if waited_s < self._retry_after_s or not (silent := self._awaited()):
            return
        may_be_slow = silent == "recorder" or not self._simulation.tick
        if waited_s > (_LONG_TIMEOUT_S if may_be_slow else _TIMEOUT_S):
            raise Failure(f"the {silent} has not answered for {waited_s:.0f} s; the run is aborted")
        if self._simulation.tick:
            self._retry_after_s = waited_s + min(waited_s, _MAX_RETRY_S)
        if silent != "view":  # The others' answers would only pile up at the recorder.
            self._publish()

    def close(self) -> None:
        self._reporter.conclude(self._simulation.finish())
