"""The brain node on a real robot."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.adapters.camera import PictureMonitor
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, NS_PER_S, SCAN_TOPIC
from bbd_controller.messages import conversions
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.brain.arming import Arming
from bbd_controller.ros.nodes.brain.base import BrainNode
from bbd_controller.ros.sensor_subscriptions import subscribe
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup
from bbd_controller.safety.scans import MOUNT_REMEDY

_MAX_TICKS_AT_ONCE = 5
_MAX_REQUEST_GAP_S = 0.05


class RobotBrainNode(BrainNode):
    """On a real robot: a timer drives the tick. The run's time starts when the gate first arms."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        if run.follows_clock:
            host.follow_clock()
        self._arming = Arming(host, run, setup.config)
        self._timeout_ns = round(self._config.limits.command_timeout_s * NS_PER_S)
        self._end_ns: int | None = None
        self._image: tuple[Callable[[], Any], int] | None = None
        self._pictures = PictureMonitor(self._runner.needs_colour, is_rendered=run.follows_clock)
        for topic in (*self._runner.topics, *self._runner.optional_topics):
            on_reading = partial(self._on_reading, topic)
            subscribe(host, topic, on_reading, self._runner.needs_colour, setup.message_type(topic))
        for name, handler in self._runner.services.items():
            host.node.create_service(Trigger, name, partial(self._on_service, handler))
        # Between a slow brain's ticks its request is repeated, so the gate can keep its time-out.
        self._requests_per_tick = math.ceil(self._config.dt_s / _MAX_REQUEST_GAP_S)
        self._began_ns = host.now_ns() - self._config.period_ns // self._requests_per_tick // 2
        self._slot = 0
        host.every(self._config.dt_s / self._requests_per_tick, self._on_timer)

    def _on_reading(self, topic: str, read: Callable[[], Any]) -> None:
        if topic == IMAGE_TOPIC:  # A camera may be much faster than the brain.
            self._image = read, self._host.now_ns()
            return
        reading = read()
        if topic == SCAN_TOPIC and self._gate:
            reading = reading._replace(mount=self._gate.lidar_mount)
            is_lost = self._runner.needs_mount and reading.mount is None
            self._runner.set_flaw(topic, f"has no known mount: {MOUNT_REMEDY}" * is_lost)
        self._runner.receive(topic, reading, self._host.now_ns())

    def _on_service(self, handler: Callable[[], str], _: Any, response: Any) -> Any:
        refusal = handler() if self._gate and self._gate.armed else "the gate is not armed"
        response.success, response.message = not refusal, refusal
        return response

    def _on_gate(self, message: String) -> None:
        if mismatch := conversions.GATE_STATE.mismatch(message.data, "the gate", "the brain"):
            raise UserError(mismatch)
        super()._on_gate(message)
        if self._gate:
            self._arming.check_gate(self._gate)

    def _on_timer(self) -> None:
        now_ns, gate = self._host.now_ns(), self._gate
        previous, self._slot = self._slot, (now_ns - self._began_ns) // self._config.period_ns
        if gate and self._run.record and self._tick_publisher.taken is None:
            self._arming.await_recorder()  # Without a request, the gate cannot be armed.
            return
        self._arming.await_robot(gate)
        if gate is None:
            return
        if self._runner.halted or (self._end_ns is not None and now_ns >= self._end_ns):
            self._send_final_request()  # Until the monitor has seen the robot come to rest.
            return
        heard = time.monotonic_ns() - self._gate_heard_ns <= self._timeout_ns
        armed = gate.lets_move and heard and self._arming.is_ready
        due, ticks = self._slot - previous, 1
        if self._image:
            (read, at_ns), self._image = self._image, None
            if (image := read()) is not None:
                self._runner.receive(IMAGE_TOPIC, image, at_ns)
                if self._config.check_pictures:
                    self._runner.set_flaw(IMAGE_TOPIC, self._pictures.update(image, at_ns))
        if armed:
            if self._run.follows_clock:  # Its steps may be longer than a tick, or shorter.
                ticks = min(due, _MAX_TICKS_AT_ONCE)
            elif self._requests_per_tick > 1:
                ticks = min(due, 1)
            self._runner.overruns += max(due - ticks, 0)
            self._end_ns = self._end_ns or now_ns + round(self._config.duration_s * NS_PER_S)
        for _ in range(ticks):
            self._tick(now_ns, gate.token_ns, armed)
        if not ticks:
            self._publish_request(self._runner.repeat(now_ns, gate.token_ns))
        self._arming.start_if_asked(gate, has_started=self._end_ns is not None)

    def _send_final_request(self) -> None:
        token_ns = self._gate.token_ns if self._gate else 0
        last = self._runner.final_request(token_ns)
        if self._has_failed:  # A stale request stops the robot as soon, and counts as a fault.
            last = replace(last, finished=False, token_ns=token_ns - 2 * self._timeout_ns)
        self._publish_request(last)

    def close(self) -> None:
        self._send_final_request()
        self._requests.wait_for_all_acked(Duration(seconds=0.3))
        self._tick_publisher.close()
        super().close()
