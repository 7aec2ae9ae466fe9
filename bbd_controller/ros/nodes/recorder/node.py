"""The `recorder` node. It publishes its progress, so that a run can wait or mark a gap."""

from functools import partial
from typing import Any

from std_msgs.msg import Int64, String, UInt8MultiArray

from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC
from bbd_controller.core.signals import AUDIO_TOPIC, SCAN_TOPIC, Request
from bbd_controller.messages import conversions
from bbd_controller.recording.ticks import tick_head
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.recorder.base import Recorder
from bbd_controller.ros.nodes.recorder.on_robot import RobotRecorder
from bbd_controller.ros.run_node import declare_run
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup


def start(host: Host) -> Recorder:
    run, setup = declare_run(host)
    return (_SimulationRecorder if setup.simulated else RobotRecorder)(host, run, setup)


class _SimulationRecorder(Recorder):
    """In simulation: writes a tick once all its messages have arrived. The simulator waits."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        self._simulated_bag = self._open(0)
        self._now_ns = self._ticks = 0
        self._parts: dict[str, Any] = {}
        self._sensors = [topic for topic in setup.sensors if topic != AUDIO_TOPIC]
        for topic in (*self._sensors, SCAN_TOPIC):
            declared = setup.message_type(topic)
            callback = partial(self._on_stamped, topic, declared.read)
            self._subscribe(messages.sensor_class(topic, declared), topic, callback)
        self._subscribe(String, topics.REQUEST, self._on_request)
        for topic, kind, read in messages.commands(setup.config.has_joints):
            self._subscribe(kind, topic, partial(self._on_stamped, topic, read))
        self._subscribe(String, SCENE_TOPIC, self._on_scene, topics.LOSSLESS)

    def _on_scene(self, message: String) -> None:
        if scene := SCENE_JSON.read(message.data):
            self._simulated_bag.write_scene(scene)

    def _on_stamped(self, topic: str, read: Any, message: Any) -> None:
        self._collect(topic, conversions.stamp_ns(message), read(message))

    def _on_request(self, message: String) -> None:
        if request := conversions.REQUEST.read(message.data):
            self._collect(topics.REQUEST, request.token_ns, request)

    def _on_tick(self, message: UInt8MultiArray, info: Any) -> None:
        record = message.data.tobytes()
        self._collect(topics.TICKS, tick_head(record)[1], record)

    def _on_gate(self, message: String, info: Any) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            self._simulated_bag.write_gate(state.token_ns, state)

    def _collect(self, topic: str, time_ns: int, part: Any) -> None:
        config, parts = self._setup.config, self._parts
        if time_ns != self._now_ns:
            if topic == topics.REQUEST:  # The simulator has resent a tick.
                self._progress.publish(Int64(data=self._now_ns - config.period_ns))
            return
        parts[topic] = part
        request: Request | None = parts.get(topics.REQUEST)
        has_scan = config.latest_scan_ns(time_ns) == time_ns
        sensors = self._sensors + [SCAN_TOPIC] * has_scan
        if request is None or not parts.keys() >= set(sensors):
            return
        if request.ticks > self._ticks and topics.TICKS not in parts:
            return
        if not messages.is_answered(request, config, parts):
            return
        self._progress.publish(Int64(data=time_ns))  # First, so the next tick overlaps the write.
        readings, record = {topic: parts[topic] for topic in sensors}, parts.get(topics.TICKS, b"")
        applied = parts[topics.COMMAND]
        self._simulated_bag.write_simulated_tick(time_ns, readings, record, request.twist, applied)
        effectors = parts.get(topics.EFFECTORS, {}) | parts.get(topics.TRAJECTORY, {})
        self._simulated_bag.write_effectors(time_ns, effectors)
        self._host.run_time_ns, self._now_ns = time_ns, time_ns + config.period_ns
        self._parts, self._ticks, self._has_ticks = {}, request.ticks, True
