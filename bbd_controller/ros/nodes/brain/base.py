"""The part of the `brain` node that is the same in simulation and on a robot."""

import ctypes
import time
from pathlib import Path

from std_msgs.msg import Float32MultiArray, String

from bbd_controller.core import signals
from bbd_controller.core.brain import Learner, Probed
from bbd_controller.core.signals import GateState, Request
from bbd_controller.core.user_calls import CodeError
from bbd_controller.messages import conversions
from bbd_controller.recording.ticks import TickRecorder
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.brain.tick_publisher import TickPublisher
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.autosave import Autosave
from bbd_controller.runtime.setup import Setup

_M_MMAP_THRESHOLD, _LARGE_BYTES = -3, 2**18  # Of glibc's mallopt.


class BrainNode:
    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        self._host, self._run, self._config = host, run, setup.config
        _, self._runner = setup.load(run.seed)
        self._gate: GateState | None = None
        self._gate_heard_ns = 0
        self._has_failed = False
        node, brain = host.node, self._runner.brain
        if isinstance(brain, Learner):
            # Allocate its large snapshots with mmap: on the heap they cause slow growth.
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        self._requests = node.create_publisher(String, topics.REQUEST, topics.RELIABLE)
        self._read_probes = brain.probes if isinstance(brain, Probed) else dict
        self._probes = {
            name: node.create_publisher(Float32MultiArray, f"{topics.PROBES}/{name}", topics.QUEUED)
            for name in self._read_probes()
        }
        self._tick_publisher = ticks = TickPublisher(host, counting=not setup.simulated)
        if run.record:
            self._runner.tick_recorder = TickRecorder(brain, ticks.hold, ticks.has_room)
        self._watched: list[str] = []
        self._autosave = Autosave(setup, run.seed, Path(run.out), self._runner)
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.BEST_EFFORT)
        host.every(0.25, self._on_status_timer)

    def _on_gate(self, message: String) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            self._gate, self._gate_heard_ns = state, time.monotonic_ns()

    def _publish_request(self, request: Request) -> String:
        message = String(data=conversions.REQUEST.write(request))
        self._requests.publish(message)
        return message

    def _tick(self, now_ns: int, token_ns: int, armed: bool) -> String:
        try:
            request = self._publish_request(self._runner.tick(now_ns, token_ns, armed))
            self._tick_publisher.send()
            values = self._read_probes() if self._watched else {}
        except CodeError as error:
            self._has_failed = True
            self._host.diagnose(signals.ERROR, str(error))
            raise
        for name in self._watched:
            self._probes[name].publish(messages.probe(values[name]))
        return request

    def _on_status_timer(self) -> None:
        self._watched = [name for name, out in self._probes.items() if out.get_subscription_count()]
        self._autosave.save_if_due()
        runner = self._runner
        is_armed = self._gate and self._gate.armed
        text = "halted" if runner.halted else "running" if is_armed else "held"
        self._host.diagnose(signals.OK, text, ticks=runner.ticks, overruns=runner.overruns)

    def close(self) -> None:
        self._autosave.close()
