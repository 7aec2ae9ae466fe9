"""From a range reading through the brain and the gate to `cmd_vel`, beside two bare echoes."""

import os
import sys
import tempfile
import time
from contextlib import ExitStack

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import LaserScan, Range

from bbd_controller.core.signals import SCAN_TOPIC
from bbd_controller.messages import conversions, sensors
from bbd_controller.ros import topics
from bbd_controller.ros.graph import run_graph
from bbd_controller.ros.rclpy_init import start_ros
from bbd_controller.ros.settings import Run
from bbd_controller.ros.supervisor import node_command
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.lidar import empty_scan
from tests.support.processes import Background, isolate

TICKS, WARM_UP_TICKS = 3000, 100
AIM = 1.5
_REST_S = 0.002  # As between real ticks, every node goes back to sleep.


class Probe:
    """Plays the simulator's part in one namespace."""

    def __init__(self, namespace: str) -> None:
        node = rclpy.create_node("probe", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._range = node.create_publisher(Range, "beacon/range", topics.RELIABLE)
        self.scan = node.create_publisher(LaserScan, SCAN_TOPIC, topics.RELIABLE)
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, topics.RELIABLE)
        self._answered_ns, self._answered_s = -1, 0.0

    def _on_command(self, message: TwistStamped) -> None:
        self._answered_s, self._answered_ns = time.perf_counter(), conversions.stamp_ns(message)

    def ask(self, now_ns: int) -> float | None:
        """Return how long the answer took, or None if none came."""
        time.sleep(_REST_S)
        reading = Range(range=30 - now_ns * 2e-10)
        conversions.set_stamp(reading.header.stamp, now_ns)
        asked_s = time.perf_counter()
        self._range.publish(reading)
        while self._answered_ns != now_ns:
            if time.perf_counter() - asked_s > 0.5:
                return None
            self._executor.spin_once(timeout_sec=0.5)
        return self._answered_s - asked_s


def main() -> bool:
    isolate(os.environ)
    setup, scan = configure("phonotaxis"), LaserScan()
    sensors.SCAN.write(scan, empty_scan(setup.config.lidar))
    with ExitStack() as exits:
        out = exits.enter_context(tempfile.TemporaryDirectory())
        asked = Run(
            robot="sim", experiment=setup.name, seed=0, out=out, speed=0, record=True, start=False
        )
        graph = run_graph(setup, asked)
        for name in ("brain", "safety_gate"):
            exits.enter_context(Background(*node_command(graph, name))).wait_for("started")
        for hop in ("first", "second"):
            exits.enter_context(Background(sys.executable, "-m", "benchmarks.echo", hop))
        start_ros([])
        probes = {"brain and gate": Probe("/sim"), "two bare echoes": Probe("/bare")}
        times_s: dict[str, list[float]] = {name: [] for name in probes}
        for tick in range(TICKS):
            now_ns = tick * setup.config.period_ns
            conversions.set_stamp(scan.header.stamp, now_ns)
            for name, probe in probes.items():
                for _ in range(60):  # At first, until all have discovered each other.
                    if tick % setup.config.ticks_per_scan == 0:
                        probe.scan.publish(scan)
                    if taken_s := probe.ask(now_ns):
                        break
                assert taken_s, f"{name} did not answer"
                times_s[name].append(taken_s)

    print(f"Sensor to command over three hops, {TICKS - WARM_UP_TICKS} ticks in turns")
    medians_ms = []
    for name, each_s in times_s.items():
        median_ms, p99_ms = np.percentile(each_s[WARM_UP_TICKS:], [50, 99]) * 1000
        medians_ms.append(median_ms)
        print(f"  {name:25}median {median_ms:.2f} ms, p99 {p99_ms:.2f} ms")
    ratio = medians_ms[0] / medians_ms[1]
    print(f"  ours is {ratio:.2f} times the bare median (aim: at most {AIM})")
    return bool(ratio <= AIM)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
