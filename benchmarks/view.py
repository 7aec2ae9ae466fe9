"""The tick, from a range reading to `cmd_vel`, while the view's browser is open, slow or gone.

The browser is a client of viser's protocol in a process of its own. It draws nothing, as if it were
on another computer. The cases take turns, and one comes twice to show the noise of the measure.
It takes a minute.
"""

import itertools
import math
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection

import numpy as np
import rclpy
from nav_msgs.msg import Odometry as OdometryMessage

from bbd_controller.core.signals import ODOMETRY_TOPIC, SCAN_TOPIC, STILL, Odometry
from bbd_controller.ros import messages, topics
from bbd_controller.ros.graph import Graph, run_graph
from bbd_controller.ros.lifetime import PARENT_VARIABLE
from bbd_controller.ros.rclpy_init import start_ros
from bbd_controller.ros.settings import Run
from bbd_controller.ros.supervisor import node_command
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.lidar import empty_scan
from benchmarks.latency import Probe
from tests.support.browser import free_port, wait_for_port
from tests.support.processes import isolate
from tests.support.view_client import ViewClient

ROUNDS, TICKS, SETTLING_TICKS = 12, 250, 25
AIM = 0.1
_BASE, _BROWSERS = "no browser", ("open", "slow", "vanished")
_SLOW_S = 1.0  # Between a slow browser's reads.


def _browse(port: int, orders: Connection) -> None:
    """Be the browser that is asked for. A vanished one neither reads nor closes."""
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    while True:
        if (case := orders.recv()) not in _BROWSERS:
            orders.send(None)
            continue
        with ViewClient(port) as visitor:
            visitor.socket.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096 * 16)
            visitor.wait_for("heading")
            while case in _BROWSERS:
                orders.send(None)
                while not orders.poll({"open": 0, "slow": _SLOW_S}.get(case)):
                    visitor.take()
                case = orders.recv()
        orders.send(None)


@contextmanager
def _node(graph: Graph, name: str) -> Iterator[None]:
    """In our own session, as under `bbd run`: Linux weighs priorities only within one."""
    environment = {**os.environ, PARENT_VARIABLE: str(os.getpid())}
    with subprocess.Popen(
        node_command(graph, name), env=environment, stderr=subprocess.PIPE
    ) as node:
        try:
            assert node.stderr
            assert any(b"started" in line for line in node.stderr), f"the {name} did not start"
            yield
        finally:
            node.terminate()


def main() -> bool:
    isolate(os.environ)
    setup, port, numbers = configure("phonotaxis"), free_port(), itertools.count()
    times_s: dict[str, list[float]] = defaultdict(list)
    context = multiprocessing.get_context("spawn")
    orders, theirs = context.Pipe()
    (browser := context.Process(target=_browse, args=(port, theirs), daemon=True)).start()
    start_ros([])
    probe, scan = Probe("/sim"), empty_scan(setup.config.lidar)
    wheels = rclpy.create_node("wheels", namespace="/sim")
    odometry = wheels.create_publisher(OdometryMessage, ODOMETRY_TOPIC, topics.RELIABLE)

    def tick() -> float:
        now_ns = (number := next(numbers)) * setup.config.period_ns
        pose = Odometry(math.cos(number / 200), math.sin(number / 170), number / 200, STILL)
        odometry.publish(messages.sensor(ODOMETRY_TOPIC, pose, now_ns))
        for _ in range(60):  # At first, until all have discovered each other.
            if number % setup.config.ticks_per_scan == 0:
                probe.scan.publish(messages.sensor(SCAN_TOPIC, scan, now_ns))
            if taken_s := probe.ask(now_ns):
                return taken_s
        raise AssertionError("the brain and the gate did not answer")

    def measure(case: str) -> None:
        orders.send(case)
        while not orders.poll():
            tick()
        orders.recv()
        times_s[case] += [tick() for _ in range(SETTLING_TICKS + TICKS)][SETTLING_TICKS:]

    with ExitStack() as exits:
        exits.callback(browser.kill)
        out = exits.enter_context(tempfile.TemporaryDirectory())
        fixed = {"seed": 0, "speed": 0, "record": True, "start": False, "view": str(port)}
        graph = run_graph(setup, Run(robot="sim", experiment=setup.name, out=out, **fixed))
        for name in ("brain", "safety_gate"):
            exits.enter_context(_node(graph, name))
        exits.enter_context(_node(graph, "view"))
        wait_for_port(port)
        time.sleep(1)  # For discovery.
        for _ in range(ROUNDS):  # Short turns, since a shared host's noise comes in spells.
            for case in (_BASE, *_BROWSERS, f"{_BASE}, again"):
                measure(case)

    print(f"Sensor to command beside the view, {ROUNDS} turns of {TICKS} ticks for each case")
    changes = {}
    for case, each_s in times_s.items():
        median_ms, p99_ms = np.percentile(each_s, [50, 99]) * 1000
        changes[case] = p99_ms / (1000 * np.percentile(times_s[_BASE], 99)) - 1
        print(f"  {case:20}median {median_ms:.2f} ms, p99 {p99_ms:.2f} ms ({changes[case]:+.0%})")
    worst = max(changes[case] for case in _BROWSERS)
    verdict = f"target: under {AIM:.0%}{'' if worst < AIM else ', MISSED'}"
    print(f"  a browser adds at most {worst:.0%} to the p99 ({verdict})")
    return bool(worst < AIM)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
