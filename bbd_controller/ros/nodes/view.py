"""The `view` node. On a real robot it only displays the run and calls `stop`."""

import queue
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from std_msgs.msg import Float32MultiArray, String
from std_srvs.srv import Trigger

from bbd_controller.core.brain import TUNING, Brain, Probed
from bbd_controller.core.files import OUTCOME_FILE
from bbd_controller.core.json_text import OBJECT
from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC
from bbd_controller.core.signals import IMAGE_TOPIC, NS_PER_S, ODOMETRY_TOPIC
from bbd_controller.messages import conversions, sensors
from bbd_controller.messages.sensors import default_type, keep_latest
from bbd_controller.ros import messages, topics
from bbd_controller.ros.executor import Polled
from bbd_controller.ros.host import Host
from bbd_controller.ros.retried_calls import RetriedCalls
from bbd_controller.ros.run_node import OUTCOME_WAIT_S, declare_run
from bbd_controller.ros.sensor_subscriptions import sensor_qos, subscribe
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup
from bbd_controller.view.address import Address, read_address
from bbd_controller.view.commands import VIEWER_COMMAND, ViewerCommand
from bbd_controller.view.frames import FRAME_S, SHOWN_TOPICS, Frame, Stage, live_stage, probed_names
from bbd_controller.view.live import LiveView, SimulationView
from bbd_controller.view.priority import lower_priority
from bbd_controller.view.status import ending_of

_GATE_SILENT_S = 1.0
_GATE_RETRY_S, _TUNING_RETRY_S = 0.25, 2.0


def start(host: Host) -> "_ViewNode":
    run, setup = declare_run(host)
    _, runner = setup.load(run.seed)  # Never stepped; it declares the probes and the tuning.
    return (_SimulationViewNode if setup.simulated else _ViewNode)(host, run, setup, runner.brain)


class _ViewNode:
    """Its only service client is `stop`, and it publishes nothing that affects the run."""

    def __init__(self, host: Host, run: Run, setup: Setup, brain: Brain) -> None:
        self._host, self._run, node = host, run, host.node
        stage = live_stage(setup, run.seed, brain)
        probes = brain.probes() if isinstance(brain, Probed) else {}
        self._probes = {name: np.array(probes[name]) for name in probed_names(stage.plots)}
        self._frame = Frame(tuning={each.key: each.value for each in stage.tuning_controls})
        self._readings: dict[str, Any] = {}
        self._read_image: Callable[[], Any] | None = None
        kinds = {t: messages.sensor_class(t) for t in SHOWN_TOPICS if t != IMAGE_TOPIC}
        kinds |= {f"{topics.PROBES}/{name}": Float32MultiArray for name in self._probes}
        self._subscriptions = {
            topic: Polled(node, kind, topic, sensor_qos(topic))
            for topic, kind in (kinds | {topics.GATE_STATE: String}).items()
        }
        if IMAGE_TOPIC in setup.sensors:
            subscribe(host, IMAGE_TOPIC, lambda read: setattr(self, "_read_image", read))
        self._statuses = Polled(node, DiagnosticArray, topics.DIAGNOSTICS, topics.QUEUED)
        self._stop = node.create_client(Trigger, "stop")
        self._commands: queue.SimpleQueue[ViewerCommand] = queue.SimpleQueue()
        self._calls = RetriedCalls()
        self._wake = node.create_guard_condition(self._process_commands)
        self._began_s, self._gate_heard_s, self._stamp_ns = time.monotonic(), 0.0, 0
        self._view = self._open(stage, address := read_address(run.view))
        host.log(f"View: {address.url}")
        host.every(FRAME_S, self._draw)
        lower_priority()

    def _open(self, stage: Stage, address: Address) -> LiveView:
        return LiveView(stage, address, lambda: self._enqueue(ViewerCommand("stop")))

    def _enqueue(self, command: ViewerCommand) -> None:
        """Pass a command from viser's thread to the executor's."""
        self._commands.put(command)
        self._wake.trigger()

    def _process_commands(self) -> None:
        while not self._commands.empty():
            self._set_notice("")
            self._execute(self._commands.get())
        if "stop" in self._calls:
            self._set_notice("Stop was requested; the gate has not responded yet.")
        self._calls.send_due()

    def _execute(self, command: ViewerCommand) -> None:
        """Call `stop`, the only command that this class's page can give."""
        self._calls.start(
            "stop", self._stop, Trigger.Request(), _GATE_RETRY_S, lambda _: self._set_notice("")
        )

    def _set_notice(self, notice: str) -> None:
        self._frame = replace(self._frame, notice=notice)

    def _time_s(self) -> float:
        return time.monotonic() - self._began_s

    def _on_message(self, topic: str, message: Any) -> None:
        if topic == topics.GATE_STATE:
            self._frame = replace(self._frame, gate=conversions.GATE_STATE.read(message.data))
            self._gate_heard_s = time.monotonic()
        elif topic in sensors.ROBOT_TOPICS:
            keep_latest(self._readings, topic, default_type(topic).read(message))
            if topic == ODOMETRY_TOPIC:
                self._stamp_ns = conversions.stamp_ns(message)
        elif len(message.data) == self._probes[name := topic[len(topics.PROBES) + 1 :]].size:
            self._probes[name] = np.array(message.data).reshape(self._probes[name].shape)

    def _draw(self) -> None:
        self._process_commands()
        for topic, subscription in self._subscriptions.items():
            for message in subscription.take():
                self._on_message(topic, message)
        for status in (each for message in self._statuses.take() for each in message.status):
            is_ours = status.hardware_id == self._host.namespace
            if is_ours and (progress := conversions.read_progress(status)):
                self._frame = replace(self._frame, progress=progress)
        if self._read_image and (image := self._read_image()) is not None:
            self._readings[IMAGE_TOPIC] = image
        self._read_image = None
        if time.monotonic() - self._gate_heard_s > _GATE_SILENT_S:
            self._frame = replace(self._frame, gate=None)
        self._frame = replace(
            self._frame, time_s=self._time_s(), readings={**self._readings}, probes={**self._probes}
        )
        self._view.show(self._frame)

    def close(self) -> None:
        """All nodes are stopped together, so an open page waits a moment for the outcome."""
        path, give_up_s = Path(self._run.out, OUTCOME_FILE), time.monotonic() + OUTCOME_WAIT_S
        is_awaited = self._frame.progress is not None  # A run that never began has none.
        while is_awaited and self._view.is_open and time.monotonic() < give_up_s:
            self._host.spin(FRAME_S)
            is_awaited = not path.exists()
        outcome = OBJECT.read(path.read_bytes()) if path.exists() else None
        gate = self._frame.gate
        notice = gate.stop_text if gate and gate.delivery == "unconfirmed" else ""
        self._view.close(replace(self._frame, ending=ending_of(outcome or {}), notice=notice))


class _SimulationViewNode(_ViewNode):
    """In simulation: also resumes, pauses, changes speed, moves objects and tunes the brain."""

    def _open(self, stage: Stage, address: Address) -> LiveView:
        node = self._host.node
        self._resume = node.create_client(Trigger, "resume")
        self._tune = node.create_client(SetParameters, "brain/set_parameters")
        self._stops_at_resume = 0
        node.create_subscription(String, SCENE_TOPIC, self._on_scene, topics.LATCHED)
        node.create_subscription(ParameterEvent, "/parameter_events", self._on_event, topics.QUEUED)
        view = SimulationView(stage, address, self._enqueue, self._run.speed, self._run.paused)
        # Last, because the simulator starts when it discovers this publisher.
        self._to_simulator = node.create_publisher(String, topics.VIEWER_COMMANDS, topics.LOSSLESS)
        return view

    def _time_s(self) -> float:
        return self._stamp_ns / NS_PER_S

    def _on_scene(self, message: String) -> None:
        if scene := SCENE_JSON.read(message.data):
            self._frame = replace(self._frame, scene=scene)

    def _on_event(self, event: ParameterEvent) -> None:
        """Show tuning changes from any source, including `ros2 param set`."""
        if event.node == f"{self._host.namespace}/brain":
            changes = {
                each.name.removeprefix(TUNING): parameter_value_to_python(each.value)
                for each in event.changed_parameters
            }
            self._frame = replace(self._frame, tuning={**self._frame.tuning, **changes})

    def _process_commands(self) -> None:
        gate = self._frame.gate
        if gate and (gate.armed or gate.operator_stops != self._stops_at_resume):
            self._calls.cancel("resume")  # A retry must not undo a later stop.
        super()._process_commands()

    def _execute(self, command: ViewerCommand) -> None:
        if command.kind == "stop":
            self._calls.cancel("resume")
            super()._execute(command)
        elif command.kind == "resume":
            self._stops_at_resume = self._frame.gate.operator_stops if self._frame.gate else 0
            request = Trigger.Request()
            self._calls.start("resume", self._resume, request, _GATE_RETRY_S, self._on_resumed)
        elif command.kind == "tune":
            change = Parameter(TUNING + command.name, value=command.value).to_parameter_msg()
            request = SetParameters.Request(parameters=[change])
            self._calls.start(change.name, self._tune, request, _TUNING_RETRY_S, self._on_tuned)
        else:
            self._to_simulator.publish(String(data=VIEWER_COMMAND.write(command)))

    def _on_tuned(self, response: SetParameters.Response) -> None:
        self._set_notice(response.results[0].reason)

    def _on_resumed(self, response: Trigger.Response) -> None:
        self._set_notice("" if response.success else response.message)
