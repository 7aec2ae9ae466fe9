"""The `monitor` node: follows a real robot's run and writes its files. It commands nothing."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from bbd_controller.core.errors import Failure
from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.signals import JOINTS_TOPIC, GateState, Request
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import keep_latest
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.run_node import Reporter, declare_run
from bbd_controller.ros.sensor_subscriptions import sensor_qos
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.outcome import conclude
from bbd_controller.safety.gate import BY_OPERATOR

_COASTING_S = 0.7  # Watch the robot come to rest before the run ends.
_LAST_REQUEST_S = 2.0  # A killed brain sends none. The recorder waits longer for the outcome.


class MonitorNode:
    def __init__(self, host: Host) -> None:
        self._run, self._setup = declare_run(host)
        self._host, node = host, host.node
        if self._run.follows_clock:
            host.follow_clock()
        self._readings: dict[str, Any] = {}
        self._request: Request | None = None
        self._gate: GateState | None = None
        self._gate_heard_s = 0.0
        self._faults: list[str] = []
        self._interventions = InterventionLog()
        # A run that never armed leaves no files.
        self._output: tuple[Observer, Reporter] | None = None
        self._began_s = self._latest_s = self._running_wall_s = 0.0
        self._completed = self._is_closing = False
        of_arm = [JOINTS_TOPIC] * (not self._setup.config.has_base)
        for topic in {*self._setup.experiment.reporting.topics, *of_arm}:
            kind = messages.sensor_class(topic, self._setup.message_type(topic))
            callback = partial(self._on_sensor, topic)
            node.create_subscription(kind, topic, callback, sensor_qos(topic))
        node.create_subscription(String, topics.REQUEST, self._on_request, topics.BEST_EFFORT)
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.BEST_EFFORT)
        host.every(self._setup.config.dt_s, self._sample)

    def _on_sensor(self, topic: str, message: Any) -> None:
        keep_latest(self._readings, topic, self._setup.message_type(topic).read(message))

    def _on_request(self, message: String) -> None:
        self._request = conversions.REQUEST.read(message.data) or self._request

    def _on_gate(self, message: String) -> None:
        if self._is_closing:  # The gate's own shutdown is no fault of the run.
            return
        before, self._gate = self._gate, conversions.GATE_STATE.read(message.data) or self._gate
        self._gate_heard_s = time.monotonic()
        if before and before.armed and self._gate and self._gate.faulted:
            self._faults.append(self._gate.reason)
            self._host.log(f"The gate has latched: {self._gate.reason}")

    def _sample(self) -> None:
        now_s, request = self._host.now_s(), self._request
        if self._is_closing or self._gate is None or request is None or not request.ticks:
            return
        if self._output is None:
            reporting, folder = self._setup.experiment.reporting, Path(self._run.out)
            observer = Observer(
                reporting, self._setup.config, folder, None, self._run.figure_format
            )
            self._output = observer, Reporter(self._host, observer)
            # The run does not wait for this node, so it may be some ticks old.
            self._began_s = now_s - (request.ticks + request.overruns - 1) * self._setup.config.dt_s
        self._interventions.on_stop(now_s - self._began_s, self._gate.reason == BY_OPERATOR)
        self._output[0].add(now_s - self._began_s, self._readings, request, self._gate.command)
        if not request.finished:
            self._latest_s, self._running_wall_s = now_s, time.monotonic()
        elif time.monotonic() - self._running_wall_s > _COASTING_S:
            self._completed = self._host.done = True

    def _await_last_request(self) -> None:
        """All nodes are stopped together, and the brain may tick again before it exits."""
        self._is_closing, give_up_s = True, time.monotonic() + _LAST_REQUEST_S
        while self._request and not self._request.finished and time.monotonic() < give_up_s:
            self._host.spin(0.02)

    def close(self) -> None:
        if self._output is None or self._gate is None:
            return
        completed, (observer, reporter) = self._completed, self._output
        gate_lost = time.monotonic() - self._gate_heard_s > _COASTING_S
        self._await_last_request()
        time_s = max(self._latest_s - self._began_s, 0.0)
        facts = {"time_s": time_s, "completed": completed, "faults": self._faults}
        folder, stops = Path(self._run.out), self._interventions.entries
        reporter.conclude(
            conclude(self._setup, self._run.seed, folder, observer, self._request, facts, stops)
        )
        if completed and (gate_lost or self._gate.faulted):
            reason = "the gate fell silent" if gate_lost else self._gate.reason
            raise Failure(f"the run ended with the gate latched by a fault: {reason}")
