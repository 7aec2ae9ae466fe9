"""The `simulator` node. It advances one tick for each command that the gate sends in reply."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import Int64, String

from bbd_controller.core.errors import Failure
from bbd_controller.core.signals import NS_PER_S, Request
from bbd_controller.messages import conversions
from bbd_controller.ros import lockstep, raw_topics, topics
from bbd_controller.ros.deferred import Deferred
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.simulator.microphone import SimulatedMicrophone
from bbd_controller.ros.nodes.simulator.reading_publisher import ReadingPublisher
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
        simulation.on_progress = self._reporter.report
        self._scene = ScenePublisher(host, setup.config, simulation.scenery)
        simulation.follow_scene(self._scene.update)
        self._sensors = ReadingPublisher(host, setup, simulation.sensor_topics)
        self._robot = setup.config
        # The node sleeps until the gate's command, by when the other answers are usually queued.
        self._answers = answers = Deferred(is_due=True)
        subscribe = partial(node.create_subscription, qos_profile=topics.RELIABLE)
        subscribe(Int64, topics.RECORDED, self._on_recorded, callback_group=answers)
        subscribe(String, topics.REQUEST, self._on_request, callback_group=answers)
        for topic, type_name, read in lockstep.commands(setup.config.has_joints):
            callback = partial(self._on_command, topic, read)
            group = None if topic == topics.COMMAND else answers
            raw_topics.subscribe(
                node, type_name, topic, callback, topics.RELIABLE, callback_group=group
            )
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.BUFFERED)
        self._recording, self._recorded_ns = run.record, -1
        self._sound = None
        if setup.hears_beacon:
            self._sound = SimulatedMicrophone(host, simulation, self._advance_if_ready)
        self._request: Request | None = None
        self._commands: dict[str, Any] = {}  # The gate's for this tick, by topic.
        self._dt_s, self._paused, self._due = setup.config.dt_s, run.paused, False
        self._restart_waiting()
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
        if self._simulation.over or (command := VIEWER_COMMAND.read(message.data)) is None:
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
        self._sensors.publish(readings, now_ns)
        if self._sound:
            self._sound.publish()
        self._scene.move(readings, now_ns)

    def _on_request(self, message: String) -> None:
        request = conversions.REQUEST.read(message.data)
        if request and request.token_ns == self._simulation.now_ns:
            self._request = request
            self._advance_if_ready()

    def _on_command(self, topic: str, read: lockstep.Reader, message: Any) -> None:
        if conversions.stamp_ns(message) == self._simulation.now_ns:
            self._commands[topic], self._answers.is_due = read(message), True
            self._advance_if_ready()

    def _on_recorded(self, message: Int64) -> None:
        if message.data > self._recorded_ns:
            self._recorded_ns = message.data
            self._sensors.forget(message.data)
            self._restart_waiting()
            self._advance_if_ready()

    def _awaited(self) -> str:
        """Return the name of a node that has not answered this tick, if any."""
        if self._simulation.over:
            return "recorder" if self._sensors.unrecorded else ""
        view = self._viewer_commands
        if view and not self._simulation.tick and not view.get_publisher_count():
            return "view"
        if self._simulation.sound is not None:
            return "hearing"
        if self._request is None:
            return "brain"
        if not lockstep.is_answered(self._request, self._robot, self._commands):
            return "safety gate"
        is_starting = self._recording and self._recorded_ns < 0
        return "recorder" if is_starting or self._sensors.is_recorder_behind else ""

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
        if self._awaited():
            return
        if self._simulation.over:
            self._host.done = True
        elif not self._paused and (self._due or not self._paced):
            self._advance()

    def _advance(self) -> None:
        simulation, commands = self._simulation, self._commands
        if self._recording and self._recorded_ns < simulation.now_ns:
            self._sensors.keep(simulation.now_ns)
        assert self._request is not None
        effectors = commands.get(topics.EFFECTORS, {}) | commands.get(topics.TRAJECTORY, {})
        simulation.advance(self._request, commands[topics.COMMAND], effectors)
        self._request, self._commands, self._due = None, {}, False
        self._host.run_time_ns, self._answers.is_due = simulation.now_ns, simulation.over
        if simulation.over:
            self._advance_if_ready()
        else:
            self._publish()
        self._restart_waiting()

    def _restart_waiting(self) -> None:
        self._published_s, self._retry_after_s = time.monotonic(), _RETRY_S

    def _retry_if_unanswered(self) -> None:
        self._answers.is_due = True  # To learn which node is silent.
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
        if silent == "recorder" and self._sensors.unrecorded:
            time_ns = self._sensors.repeat_oldest()
            if self._sound:
                self._sound.ask_again(time_ns)
        elif silent != "view":  # The others' answers would only pile up at the recorder.
            self._publish()

    def close(self) -> None:
        self._reporter.conclude(self._simulation.finish())
