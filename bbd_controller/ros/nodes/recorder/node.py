"""The `recorder` node. It publishes its progress, so that a run can wait or mark a gap."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from std_msgs.msg import Int64, String, UInt8MultiArray

from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC
from bbd_controller.core.signals import AUDIO_TOPIC, SCAN_TOPIC, Request
from bbd_controller.messages import cdr, conversions
from bbd_controller.recording.ticks import tick_head
from bbd_controller.ros import lockstep, messages, topics
from bbd_controller.ros.executor import Polled
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.recorder.base import Recorder
from bbd_controller.ros.nodes.recorder.on_robot import RobotRecorder
from bbd_controller.ros.run_node import declare_run
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup

_POLL_S = 0.01  # A tick costs several times less in a batch than if each message wakes the node.
_Parts = dict[str, Any]  # Of one tick, by topic.


def start(host: Host) -> Recorder:
    run, setup = declare_run(host)
    return (_SimulationRecorder if setup.simulated else RobotRecorder)(host, run, setup)


class _SimulationRecorder(Recorder):
    """In simulation: writes a tick once all its messages have arrived, and those before it.

    The simulator goes only a little further, and publishes again what is not acknowledged.
    """

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        self._simulated_bag, node = self._open(0), host.node
        self._next_ns = self._ticks = 0
        self._parts: dict[int, _Parts] = defaultdict(dict)  # By time.
        self._events: list[tuple[int, Callable[[], object]]] = []  # Each time, and its write.
        self._sensors = [topic for topic in setup.sensors if topic != AUDIO_TOPIC]
        sensors = [
            (topic, declared.type_name, declared.read)
            for topic in dict.fromkeys((*self._sensors, SCAN_TOPIC))
            for declared in [setup.message_type(topic)]
        ]
        self._stamped = [
            (topic, name, read, Polled(node, messages.message_class(name), topic, topics.BUFFERED))
            for topic, name, read in (*sensors, *lockstep.commands(setup.config.has_joints))
        ]
        self._requests = Polled(node, String, topics.REQUEST, topics.BUFFERED)
        self._records = Polled(node, UInt8MultiArray, topics.TICKS, topics.LOSSLESS)
        self._states = Polled(node, String, topics.GATE_STATE, topics.BUFFERED)
        self._scenes = Polled(node, String, SCENE_TOPIC, topics.LOSSLESS)
        host.every(_POLL_S, self._poll)

    def _poll(self) -> None:
        requests = self._requests.take()
        for message in requests:
            if request := conversions.REQUEST.read(message.data):
                self._collect(topics.REQUEST, request.token_ns, request)
        for topic, type_name, read, subscription in self._stamped:
            for data in subscription.take_raw():
                if (message := cdr.decode(data, type_name)) is not None:
                    self._collect(topic, conversions.stamp_ns(message), read(message))
        for data in self._records.take_raw():
            record = cdr.parse(data, cdr.OCTETS).data.tobytes()
            self._collect(topics.TICKS, tick_head(record)[1], record)
        self._take_events()  # Last, so that none is written after a later tick.
        complete = [*iter(self._pop_complete, None)]
        if complete or requests:  # First, so that the simulator goes on during the writing.
            self._progress.publish(Int64(data=self._next_ns - self._setup.config.period_ns))
        for tick in complete:
            self._write(*tick)
        self._write_events(self._next_ns)

    def _collect(self, topic: str, time_ns: int, part: Any) -> None:
        if time_ns >= self._next_ns:
            self._parts[time_ns][topic] = part

    def _take_events(self) -> None:
        bag = self._simulated_bag
        for message in self._scenes.take():
            if scene := SCENE_JSON.read(message.data):
                self._events.append((scene.time_ns, partial(bag.write_scene, scene)))
        for message in self._states.take():
            if state := conversions.GATE_STATE.read(message.data):
                time_ns = state.token_ns
                self._events.append((time_ns, partial(bag.write_gate, time_ns, state)))

    def _pop_complete(self) -> tuple[int, _Parts, list[str]] | None:
        """Return the next tick's time, parts and sensors, if all of it has arrived."""
        config, time_ns = self._setup.config, self._next_ns
        parts = self._parts[time_ns]
        request: Request | None = parts.get(topics.REQUEST)
        sensors = self._sensors + [SCAN_TOPIC] * (config.latest_scan_ns(time_ns) == time_ns)
        if request is None or not all(map(parts.__contains__, sensors)):
            return None
        if request.ticks > self._ticks and topics.TICKS not in parts:
            return None
        if not lockstep.is_answered(request, config, parts):
            return None
        self._next_ns, self._ticks = time_ns + config.period_ns, request.ticks
        return time_ns, self._parts.pop(time_ns), sensors

    def _write(self, time_ns: int, parts: _Parts, sensors: list[str]) -> None:
        self._write_events(time_ns)
        bag, requested, applied = self._simulated_bag, parts[topics.REQUEST], parts[topics.COMMAND]
        readings, record = {topic: parts[topic] for topic in sensors}, parts.get(topics.TICKS, b"")
        bag.write_simulated_tick(time_ns, readings, record, requested.twist, applied)
        effectors = parts.get(topics.EFFECTORS, {}) | parts.get(topics.TRAJECTORY, {})
        bag.write_effectors(time_ns, effectors)
        self._host.run_time_ns, self._has_ticks = time_ns, True

    def _write_events(self, until_ns: int) -> None:
        if events := self._events:
            self._events = [event for event in events if event[0] > until_ns]
            for time_ns, write in events:
                if time_ns <= until_ns:
                    write()

    def _has_all(self, ticks: int) -> bool:
        return self._ticks >= ticks
