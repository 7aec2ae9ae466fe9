"""`python -m benchmarks bench | results | stress`. Fails if any of the group misses a target."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

_AGAINST_PEERS = "population ctrnn maze darwin darwin8 fields predictive"
# Each group's benchmarks in stages: those that count CPU time run two at once, and those that
# count wall time, or use both cores, one at a time.
GROUPS = {
    "bench": [
        (2, f"release {_AGAINST_PEERS} walls environments cameras physics:speed sweep bags"),
        (1, "interfaces api release:nodes starting latency memory nao view"),
    ],
    "results": [
        (1, "families tmaze navigation holonomic gymnasium_results"),
        (2, "hearing physics:subjects arms arm_demonstrations"),
    ],
    "stress": [(1, "fuzz campaign endurance")],
}
_ON_NODES = "release:nodes", "starting", "latency", "memory", "nao", "view", "campaign", "endurance"
NEEDS = {name: ["rclpy"] for name in _ON_NODES} | {
    "nao": ["rclpy", "qi"],
    "view": ["rclpy", "viser"],
}


def passes(name: str) -> bool:
    if lacking := [module for module in NEEDS.get(name, ()) if not find_spec(module)]:
        print(f"== {name}: not run, for want of {' and '.join(lacking)}\n")
        return True
    module, *arguments = name.split(":")
    command, began_s = [sys.executable, "-m", f"benchmarks.{module}", *arguments], time.monotonic()
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(f"== {name}, in {time.monotonic() - began_s:.0f} s\n{done.stdout}\n", end="", flush=True)
    return done.returncode == 0


def main(group: str) -> bool:
    missed, began_s = [], time.monotonic()
    for at_once, names in GROUPS[group]:
        with ThreadPoolExecutor(at_once) as pool:
            results = zip(names.split(), pool.map(passes, names.split()), strict=True)
            missed += [name for name, passed in results if not passed]
    print(f"That took {(time.monotonic() - began_s) / 60:.1f} minutes.")
    print(f"Targets missed in: {', '.join(missed)}" if missed else "All targets met.")
    return not missed


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]) if sys.argv[1:] in map(str.split, GROUPS) else __doc__)
