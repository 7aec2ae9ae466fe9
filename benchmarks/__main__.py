"""Run every benchmark, each in a process of its own. Fails if any misses a target."""

import subprocess
import sys
from importlib.util import find_spec

NEED_ROS = [
    "starting",
    "latency",
    "memory",
    "campaign",
    "endurance",
    *["nao"] * bool(find_spec("qi")),
]
NEED_ROS += ["view"] * bool(find_spec("viser"))

names = [
    "population",
    "sweep",
    "api",
    "ctrnn",
    "maze",
    "tmaze",
    "families",
    "environments",
    "navigation",
    "holonomic",
    "bags",
    "hearing",
    "darwin",
    "darwin8",
    "cameras",
    "predictive",
    "fields",
    "physics",
    "arms",
    "fuzz",
    *(NEED_ROS if find_spec("rclpy") else []),
]
missed = [n for n in names if subprocess.run([sys.executable, "-m", f"benchmarks.{n}"]).returncode]
if not find_spec("rclpy"):
    print(f"Not run, for want of ROS 2: {', '.join(NEED_ROS)}")
print(f"Targets missed in: {', '.join(missed)}" if missed else "All targets met.")
sys.exit(bool(missed))
