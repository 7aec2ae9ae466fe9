"""Inject seeded faults into robots that real nodes are driving. Fails if any is mishandled."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from benchmarks.campaign import report
from benchmarks.campaign.faults import BRAIN_S, Expected
from benchmarks.campaign.plan import Planned, plan
from tests.support.processes import isolate

_OWN_NETWORK = (
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
)
_UNSTARTED = {"was_moving": False, "stop_s": None, "unprovoked": [], "host_stall_s": 0.0}


class Campaign:
    def __init__(self, seed: int, folder: Path) -> None:
        self._seed, self._folder, self._lock = seed, folder, threading.Lock()
        self._path = folder / "results.jsonl"
        self._path.touch()
        self.results = list(map(json.loads, self._path.read_text().splitlines()))
        self.is_over = False

    def run_stack(self, planned: list[Planned]) -> None:
        """The files of a stack are kept only if it missed."""
        while planned and not self.is_over:
            folder = Path(tempfile.mkdtemp("", f"from_{planned[0].number}_", self._folder))
            results = self._work(planned, folder)
            done = sum("number" in result for result in results)
            if not (results and "bag" in results[-1]) and not self.is_over:
                failure = {"failure": f"the rig failed: see {folder / 'worker.log'}"}
                results += [self._keep({"bag": [p.number for p in planned[:done]], **failure})]
                if done < len(planned):
                    self._keep({**_describe(planned[done]), **_UNSTARTED, **failure})
                    done += 1
            if not any(map(report.miss, results)):
                shutil.rmtree(folder)
            planned = planned[done:]

    def _work(self, planned: list[Planned], folder: Path) -> list[report.Result]:
        environment = dict(os.environ, ROS_LOG_DIR=str(folder / "ros_log"))
        paths = Path(__file__).parents[2], os.environ.get("PYTHONPATH")
        environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, paths)))
        with self._lock:
            isolate(environment)
        by_number = {each.number: _describe(each) for each in planned}
        worker = sys.executable, "-m", "benchmarks.campaign.worker", self._seed, *by_number
        with (
            (folder / "worker.log").open("w") as log,
            subprocess.Popen(
                [*_OWN_NETWORK, *map(str, worker)],
                cwd=folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            results = (json.loads(text) for text in process.stdout if text.startswith('{"'))
            return [self._keep(by_number.get(each.get("number"), {}) | each) for each in results]

    def _keep(self, result: report.Result) -> report.Result:
        with self._lock, self._path.open("a") as file:
            print(json.dumps(result), file=file)
            print(report.line(result), flush=True)
            self.results.append(result)
        return result


def _describe(planned: Planned) -> report.Result:
    number, _, setup, fault = planned
    return {
        "number": number,
        "setup": str(setup),
        "robot": setup.robot,
        "family": setup.family,
        "kind": fault.kind,
        "fault": fault.name,
        "expected": fault.expected.value,
        # What is timed of a robot that goes on is the operator's `stop`.
        "deadline_s": BRAIN_S if fault.expected is Expected.GOES_ON else fault.deadline_s,
    }


def main() -> bool:
    parser = argparse.ArgumentParser("python -m benchmarks.campaign", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="Just these faults.")
    parser.add_argument("--jobs", type=int, default=2, help="Stacks side by side.")
    parser.add_argument("--out", type=Path, help="For results. One with some is continued.")
    parser.add_argument("--list", action="store_true", help="Say what is planned, and run nothing.")
    asked = parser.parse_args()
    planned = plan(asked.seed, max(asked.only) if asked.only else asked.faults)
    planned = [each for each in planned if not asked.only or each.number in asked.only]
    if asked.list:
        for number, _, setup, fault in planned:
            print(f"{number:4} {setup}: {fault.name}: {fault.expected.value}")
        return True
    folder = Path(asked.out or tempfile.mkdtemp(prefix="bbd_campaign_"), f"seed_{asked.seed}")
    folder.mkdir(parents=True, exist_ok=True)
    campaign = Campaign(asked.seed, folder.absolute())
    done = {result.get("number") for result in campaign.results}
    planned = [each for each in planned if each.number not in done]
    stacks = [list(each) for _, each in groupby(planned, lambda each: each.stack)]
    print(f"{len(planned)} faults to go; results are kept in {folder}", flush=True)
    with ThreadPoolExecutor(asked.jobs) as pool:
        try:
            list(pool.map(campaign.run_stack, stacks))
        finally:
            campaign.is_over = True
            print(report.summary(campaign.results), flush=True)
    return not any(map(report.miss, campaign.results))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
