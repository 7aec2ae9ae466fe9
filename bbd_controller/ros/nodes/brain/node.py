"""The `brain` node. Callbacks store the latest readings, and each tick steps the brain once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from std_msgs.msg import String

from bbd_controller.core.brain import TUNING, Tunable
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import SCAN_TOPIC
from bbd_controller.messages import conversions
from bbd_controller.ros import raw_topics, topics
from bbd_controller.ros.answers import Answers
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.brain.base import BrainNode
from bbd_controller.ros.nodes.brain.on_robot import RobotBrainNode
from bbd_controller.ros.run_node import declare_run
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup


def start(host: Host) -> BrainNode:
    run, setup = declare_run(host, writable_in_simulation=(TUNING,))
    return (_SimulationBrainNode if setup.simulated else RobotBrainNode)(host, run, setup)


class _SimulationBrainNode(BrainNode):
    """In simulation: a tick for each time of /clock, once every input stamped with it is here."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        offered = (*setup.sensors, *[SCAN_TOPIC] * setup.config.lidar.fitted)
        optional_topics = [topic for topic in self._runner.optional_topics if topic in offered]
        self._stamps_ns = dict.fromkeys((*self._runner.topics, *optional_topics), -1)
        for topic in self._stamps_ns:
            declared = setup.message_type(topic)
            callback = partial(self._on_sensor, topic, declared.read)
            raw_topics.subscribe(host.node, declared.type_name, topic, callback, topics.BEST_EFFORT)
        self._answers: Answers[String] = Answers()
        host.node.add_on_set_parameters_callback(self._on_parameters)

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        """A change takes effect at the next tick, whose record has it."""
        changes = {
            p.name.removeprefix(TUNING): p.value for p in parameters if p.name.startswith(TUNING)
        }
        try:
            if isinstance(self._runner.brain, Tunable):
                self._runner.brain.tune(changes)
        except UserError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_sensor(self, topic: str, read: Callable[[Any], Any], message: Any) -> None:
        now_ns = conversions.stamp_ns(message)
        if now_ns in self._answers:  # The simulator has resent this tick.
            self._requests.publish(self._answers[now_ns])
        elif now_ns > self._stamps_ns[topic]:
            self._stamps_ns[topic] = now_ns
            self._runner.receive(topic, read(message), now_ns)
            if self._has_inputs(now_ns):
                self._host.run_time_ns = now_ns
                # A simulation's gate starts armed, so the first tick need not wait for its state.
                is_armed = self._gate is None or self._gate.armed
                self._answers.keep(now_ns, self._tick(now_ns, now_ns, is_armed))

    def _has_inputs(self, now_ns: int) -> bool:
        for topic, at_ns in self._stamps_ns.items():
            if at_ns < (self._config.latest_scan_ns(now_ns) if topic == SCAN_TOPIC else now_ns):
                return False
        return True
