"""How long after each fault the robot has its zero, with real processes and default limits."""

import os
import sys
import tempfile
import time

from tests.rig.faults import FAULTS, Fault, Stack, stack
from tests.rig.processes import isolate

REPEATS_IF_RESUMABLE = 5


def time_to_stop_s(driven: Stack, fault: Fault) -> float:
    driven.robot.wait_to_move()
    assert driven.robot.twist != (0, 0), "the robot stopped before its fault"
    began_s, mend = fault.inject(driven)
    stopped_s = driven.robot.wait_to_stop()
    mend()
    return float(stopped_s - began_s)


def main() -> bool:
    print("From a fault until the robot has received zero; the worst of each")
    passed = True
    for name, fault in FAULTS.items():
        isolate(os.environ)
        with tempfile.TemporaryDirectory() as folder, stack(folder) as driven:
            times_s = [time_to_stop_s(driven, fault)]
            while fault.resumable and len(times_s) < REPEATS_IF_RESUMABLE:
                time.sleep(0.6)
                driven.run.press_enter()
                times_s.append(time_to_stop_s(driven, fault))
        in_time = max(times_s) <= fault.deadline_s
        passed &= in_time
        verdict = f"deadline {fault.deadline_s * 1000:.0f} ms{'' if in_time else ': MISSED'}"
        print(f"  {name:25}{max(times_s) * 1000:4.0f} ms of {len(times_s)}, {verdict}", flush=True)
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
