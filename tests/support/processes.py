"""Starts `bbd` and other commands, and ends only the processes that it started."""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

from bbd_controller.ros import starter
from tests.support.fork_server import NAME as FORK_SERVER

BBD = [sys.executable, "-m", "bbd_controller"]
PATIENCE_S = 60  # Generous: tests wait for events, and benchmarks time them.
_COMPILING = re.compile(r"^Compiling .*, once\n", re.MULTILINE)
fork_server = None  # The tests set one. Benchmarks time the start, so they do not.

# Each of pytest's workers has domains of its own, up to the last that is safe on Linux.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_SHARE = range(40 + _WORKER, 102, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
_OURS = [domain for domain in _SHARE if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
_DOMAINS = itertools.islice(itertools.cycle(_OURS), os.getpid() % len(_OURS), None)


def isolate(environ):
    """Keep DDS on this host and in a domain of its own, away from any real robot."""
    environ.pop("ROS_STATIC_PEERS", None)
    environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    environ["ROS_DOMAIN_ID"] = str(next(_DOMAINS))


def wait_until(condition, what, timeout_s=PATIENCE_S):
    began_s = time.monotonic()
    while not (value := condition()):
        waited_s = time.monotonic() - began_s
        assert waited_s < timeout_s, f"gave up waiting until {what}"
        time.sleep(min(0.005 + waited_s / 100, 0.02))
    return value


def _start(command, stdout, stderr, fork=True, **options):
    """Return a process in a session of its own. `fork=False` asks for a new interpreter."""
    streams = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": stderr}
    with fork_server.patch_popen() if fork and fork_server else nullcontext():
        return psutil.Popen(list(map(str, command)), **streams, start_new_session=True, **options)


def bbd(*arguments, **options):
    """Run a command to its end in another process, and return a CompletedProcess."""
    with NamedTemporaryFile("w+") as stdout, NamedTemporaryFile("w+") as stderr:
        process = _start([*BBD, *arguments], stdout, stderr, **options)
        process.stdin.close()
        try:
            status = process.wait(5 * PATIENCE_S)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        printed, remarks = (Path(file.name).read_text("utf-8") for file in (stdout, stderr))
    remarks = _COMPILING.sub("", remarks)  # It depends on which test came first.
    return subprocess.CompletedProcess(arguments, status, printed, remarks)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def cpu_s(process):
    """Return the CPU time of its living threads, from the scheduler, which does not sample it."""
    files = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


def _only_forks(process):
    return bool({FORK_SERVER, starter.__name__} & {*command_line(process)[:3]})


class Background:
    """A command and its descendants, all killed on leaving the `with`."""

    def __init__(self, *command, **options):
        self._log = NamedTemporaryFile()  # noqa: SIM115
        self.process = _start(command, self._log, self._log, **options)
        self._seen = set()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        for process in (*self.nodes(), self.process):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                process.resume()
        for process in psutil.wait_procs([*self._seen, self.process], timeout=5)[1]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if kind:
            print(self.output())
        self.process.stdin.close()
        self._log.close()

    def output(self):
        with open(self._log.name, encoding="utf-8") as log:
            return log.read()

    def wait_for(self, text):
        wait_until(lambda: text in self.output(), f"{text!r} was printed")

    def press_enter(self):
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()

    def nodes(self):
        """Return every descendant seen so far, so that orphans are remembered."""
        with suppress(psutil.NoSuchProcess):
            self._seen.update(self.process.children(recursive=True))
        self._seen -= set(filter(_only_forks, self._seen))
        return list(self._seen)

    def node(self, name):
        def find():
            return next((node for node in self.nodes() if name in command_line(node)[:4]), None)

        return wait_until(find, f"the {name} node ran")

    def exit_status(self):
        return self.process.wait(2 * PATIENCE_S)  # A run may take a minute by itself.


def result_of(*command):
    """Return the JSON of a command that must succeed."""
    finished = bbd(*command, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)
