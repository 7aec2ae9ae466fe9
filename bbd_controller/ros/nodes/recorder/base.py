"""The part of the `recorder` node that is the same in simulation and on a robot."""

import json
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from std_msgs.msg import Int64

from bbd_controller.core.files import OUTCOME_FILE
from bbd_controller.recording import manifest
from bbd_controller.recording.run_bag import RunBag
from bbd_controller.ros import topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.run_node import OUTCOME_WAIT_S
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.bags import open_bag
from bbd_controller.runtime.setup import Setup


class Recorder(ABC):
    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        self._host, self._run, self._setup = host, run, setup
        self._bag: RunBag | None = None
        self._has_ticks = False
        _ = setup.brain_file  # Read now: a user's code may be slow to load, or be edited meanwhile.
        self._progress = host.node.create_publisher(Int64, topics.RECORDED, topics.RELIABLE)
        self._subscribe(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics)
        host.every(0.1, self._on_timer)

    @abstractmethod
    def _has_all(self, ticks: int) -> bool:
        """Return whether the records of so many of the brain's ticks have been written."""

    def _subscribe(self, kind: Any, topic: str, callback: Any, qos: Any = topics.BUFFERED) -> None:
        self._host.node.create_subscription(kind, topic, callback, qos)

    def _time_ns(self) -> int:
        return self._host.stamp_ns()

    def _open(self, now_ns: int) -> RunBag:
        self._bag = open_bag(self._setup, self._run.seed, Path(self._run.out), now_ns)
        return self._bag

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        if self._bag and self._is_ours(message):
            self._bag.write(manifest.DIAGNOSTICS, self._time_ns(), serialize_message(message))

    def _is_ours(self, message: DiagnosticArray) -> bool:
        """Accept this run's nodes, whose hardware_id is its namespace, and a real robot's own."""
        sources = {status.hardware_id for status in message.status}
        if self._host.namespace in sources or self._setup.simulated:
            return self._host.namespace in sources
        return not any(_is_another_runs(status) for status in message.status)

    def _on_timer(self) -> None:
        if self._bag:
            self._bag.flush_if_due()

    def close(self) -> None:
        if self._bag is None:
            return
        outcome, give_up_s = Path(self._run.out, OUTCOME_FILE), time.monotonic() + OUTCOME_WAIT_S
        # All nodes are stopped together, so wait for the final zero and for the outcome.
        while self._has_ticks and not self._bag.failed and time.monotonic() < give_up_s:
            self._host.spin(0.1)
            if outcome.exists() and self._has_all(json.loads(outcome.read_bytes())["ticks"]):
                break
        self._bag.close(json.loads(outcome.read_bytes()) if outcome.exists() else None)


def _is_another_runs(status: Any) -> bool:
    """Others' hardware_id may look like a namespace too, such as /dev/ttyUSB0."""
    return bool(status.hardware_id.startswith("/") and status.name.startswith(status.hardware_id))
