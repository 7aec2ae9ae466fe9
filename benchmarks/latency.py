"""From a range reading through the brain and the gate to `cmd_vel`, beside two bare echoes.

The echoes run on rclpy's stock executor, and again on ours. It takes 20 s.
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import product

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import LaserScan, Range

from bbd_controller.core.signals import SCAN_TOPIC
from bbd_controller.messages import conversions, sensors
from bbd_controller.ros import topics
from bbd_controller.ros.executor import make_executor
from bbd_controller.ros.graph import run_graph
from bbd_controller.ros.rclpy_init import start_ros
from bbd_controller.ros.settings import Run
from bbd_controller.ros.supervisor import node_command
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.lidar import empty_scan
from tests.support.processes import Background, cpu_s, isolate

TICKS, WARM_UP_TICKS = 1600, 100
TARGET = 1.1  # Times the echoes on the stock executor.
_OURS, _STOCK, _FAST = "brain and gate", "echoes, stock executor", "echoes, our executor"
_REST_S = 0.002  # As between real ticks, every node goes back to sleep.


class Probe:
    """Plays the simulator's part in one namespace."""

    def __init__(self, namespace: str) -> None:
        node = rclpy.create_node("probe", namespace=namespace)
        self._executor = make_executor(node)  # The probe's own time is in every figure.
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
        echoes = [
            exits.enter_context(Background(sys.executable, "-m", "benchmarks.echo", *arguments))
            for arguments in product(("stock", "ours"), ("first", "second"))
        ]
        start_ros([])
        probes = {_OURS: Probe("/sim"), _STOCK: Probe("/stock"), _FAST: Probe("/ours")}
        times_s: dict[str, list[float]] = {name: [] for name in probes}
        for tick in range(TICKS):
            if tick == WARM_UP_TICKS:
                echo_s = cpu_s(echoes[-1].process)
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
        echo_s = (cpu_s(echoes[-1].process) - echo_s) / (TICKS - WARM_UP_TICKS)

    print(f"Sensor to command over three hops, {TICKS - WARM_UP_TICKS} ticks in turns")
    medians_ms = {}
    for name, each_s in times_s.items():
        medians_ms[name], p99_ms = np.percentile(each_s[WARM_UP_TICKS:], [50, 99]) * 1000
        print(f"  {name:25}median {medians_ms[name]:.2f} ms, p99 {p99_ms:.2f} ms")
    to_stock, to_fast = (medians_ms[_OURS] / medians_ms[name] for name in (_STOCK, _FAST))
    verdict = f"target: at most {TARGET}{'' if to_stock <= TARGET else ', MISSED'}"
    print(f"  ours is {to_stock:.2f} times the echoes on the stock executor ({verdict})")
    print(f"  and {to_fast:.2f} times those on ours, where one takes {echo_s * 1e6:.0f} us of CPU")
    return bool(to_stock <= TARGET)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
