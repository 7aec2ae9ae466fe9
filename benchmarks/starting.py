"""How long a user waits, with kernels cached: for `bbd --help`, and for a run's first tick."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from bbd_controller.core.conversions import time_ns
from bbd_controller.core.files import share_dir
from bbd_controller.ros import topics
from tests.rig.processes import BBD, PATIENCE_S, Background, isolate
from tests.rig.robot import spinning

ROUNDS = 5
HELP_S, FIRST_TICK_S = 0.5, 3.0


def help_s() -> float:
    began_s = time.monotonic()
    subprocess.run([*BBD, "--help"], check=True, capture_output=True)
    return time.monotonic() - began_s


def first_tick_s(name: str) -> float:
    """The clock leaves zero once the brain, the gate and the recorder have all answered."""
    isolate(os.environ)
    ticked = threading.Event()

    def on_clock(message: Clock) -> None:
        if time_ns(message.clock):
            ticked.set()

    def listen(node: Node) -> None:
        node.create_subscription(Clock, topics.CLOCK, on_clock, topics.BEST_EFFORT)

    with tempfile.TemporaryDirectory() as folder, spinning(listen):
        began_s = time.monotonic()
        with Background(*BBD, "run", name, "--out", folder):
            assert ticked.wait(PATIENCE_S), f"{name} never ticked"
            return time.monotonic() - began_s


def judge(name: str, measure: Callable[[], float], target_s: float) -> bool:
    measure()  # Compiles the kernels.
    times_s = [measure() for _ in range(ROUNDS)]
    in_time = (median_s := statistics.median(times_s)) <= target_s
    verdict = f"target {target_s} s{'' if in_time else ': MISSED'}"
    print(f"  {name:28}{median_s:5.2f} s, worst {max(times_s):.2f} s, {verdict}", flush=True)
    return in_time


def main(names: list[str]) -> bool:
    print(f"From typing a command; medians of {ROUNDS}")
    launched = {path.name.partition(".")[0] for path in share_dir().glob("launch/*.launch.py")}
    passed = judge("bbd --help", help_s, HELP_S)
    for name in names or sorted(launched - {"onboard"}):
        passed &= judge(f"first tick of {name}", partial(first_tick_s, name), FIRST_TICK_S)
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
