"""Memory and CPU of all of `bbd onboard`: `python -m benchmarks.memory [ROBOT ...]`, in 2 minutes.

Each fake robot is driven by a brain from `bbd run`, whose own processes do not count. Memory is the
peak, during the start and after driving, with each page counted once:
the sum of PSS if nothing else were running.
"""

import os
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from sensor_msgs.msg import CompressedImage, Range

from bbd_controller.core.signals import IMAGE_TOPIC, RANGE_TOPIC
from bbd_controller.messages.images import COMPRESSED_SUFFIX
from bbd_controller.ros import topics
from benchmarks.campaign.setups import Setup
from benchmarks.campaign.stack import Stack
from tests.support.fake_node import FakeNode
from tests.support.helpers import write_video
from tests.support.processes import BBD, Background, cpu_s, isolate, wait_until
from tests.support.robot_run import LENIENT
from tests.support.sound_card import sound_card

MOST_MB, MOST_CORES = 400, 0.2
_MEASURED_S, _SAMPLE_S = 3.0, 0.5
_VIDEO_FPS, _VIDEO_S, _VIDEO_PX = 30, 60, (640, 480)
_BOTH = "microphone", "camera"


def _setup(robot: str, devices: tuple[str, ...] = ()) -> Setup:
    run = ("bimanual", "limbs", "") if robot == "arm" else ("phonotaxis", "", "phonotaxis_thesis")
    return Setup(robot, *run, devices=devices, has_onboard=True)


# Each with whether the kernel cache is empty at its start.
CASES = [
    *((_setup(robot), False) for robot in ("turtlebot4", "diff_drive", "mecanum")),
    (_setup("turtlebot3", _BOTH), False),
    (_setup("arm", ("camera",)), False),
    (_setup("create2", ("camera",)), False),
    *((_setup(robot, ("microphone",)), False) for robot in ("nao", "arduino")),
    (_setup("arduino", _BOTH), True),
]


class Memory(NamedTuple):
    counted_once_mb: float
    pss_mb: float  # Lower by the share of any other process that has the same libraries.
    rss_mb: float  # It counts a shared page in each process.


def memory_of(processes: list[psutil.Process]) -> Memory:
    """A file counts with the most that one process has of it, or with its PSS if that is more."""
    pss, rss = Counter[str](), 0
    most: dict[str, int] = defaultdict(int)
    for process in processes:
        with suppress(psutil.Error):  # It has just ended.
            for mapped in process.memory_maps():
                pss[mapped.path], rss = pss[mapped.path] + mapped.pss, rss + mapped.rss
                most[mapped.path] = max(most[mapped.path], mapped.rss)
    once = sum(max(pss[path], most[path]) for path in pss)
    return Memory(once / 1e6, pss.total() / 1e6, rss / 1e6)


class _Measured(Stack):
    """It has a real sound card's path, and a webcam's size and rate of pictures."""

    def __init__(self, exits: ExitStack, setup: Setup, video: Path, is_first: bool) -> None:
        self._video, self._is_first, self.peak = video, is_first, Memory(0, 0, 0)
        self._is_over, self.pictures = threading.Event(), 0
        exits.callback(self._is_over.set)
        super().__init__(exits, setup, limits=LENIENT)
        if "camera" in setup.devices:  # As a brain on a workstation takes them.
            topic, qos = IMAGE_TOPIC + COMPRESSED_SUFFIX, topics.BEST_EFFORT
            self.peer.node.create_subscription(
                CompressedImage, topic, self._on_picture, qos, raw=True
            )

    def _on_picture(self, _: bytes) -> None:
        self.pictures += 1

    def _make_devices(self) -> None:
        if "microphone" in self.setup.devices:
            self._equipment += ["--beacon", "microphone"]
            if self.setup.robot != "nao":  # It has its own.
                self._exits.enter_context(self._exits.enter_context(sound_card()).beacon())
                self._environment |= os.environ
        if "camera" in self.setup.devices:
            self._equipment += ["--camera", str(self._video)]

    def _make_peer(self, node: Any) -> FakeNode:
        peer = super()._make_peer(node)
        if self.base and "microphone" not in self.setup.devices:  # The brain needs a range.
            peer.add_sensor(RANGE_TOPIC, 0.02, lambda: Range(range=5.0))
        return peer

    def start_onboard(self) -> None:
        cache = {"XDG_CACHE_HOME": os.getcwd()} if self._is_first else {}
        command = *BBD, "onboard", "--robot", self.setup.profile, *self._equipment
        onboard = Background(*command, env=self._environment | cache)
        self.commands["bbd onboard"] = self._exits.enter_context(onboard)
        threading.Thread(target=self._watch_memory, daemon=True).start()
        wait_until(lambda: self.gate, "the gate ran")
        time.sleep(2 * _SAMPLE_S)
        self._is_over.set()  # Reading memory maps delays a fake base, which would latch the gate.

    def onboard_processes(self) -> list[psutil.Process]:
        command = self.commands["bbd onboard"].process
        return [command, *command.children(recursive=True)]

    def _watch_memory(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while not self._is_over.wait(_SAMPLE_S):
                self.peak = Memory(*map(max, self.peak, memory_of(self.onboard_processes())))

    def cores(self) -> dict[str, float]:
        """Return each process's share of a core while the robot is driven."""
        wait_until(lambda: (gate := self.gate) and gate.lets_move, "the gate was armed")
        time.sleep(2 * _SAMPLE_S)
        processes, began_s, pictures = self.onboard_processes(), time.monotonic(), self.pictures
        before_s = [cpu_s(process) for process in processes]
        wakes = _wakes(processes)
        time.sleep(_MEASURED_S)
        used_s = [cpu_s(each) - then_s for each, then_s in zip(processes, before_s, strict=True)]
        elapsed_s = time.monotonic() - began_s
        self.wakes_hz = (_wakes(processes) - wakes) / elapsed_s
        self.peak = Memory(*map(max, self.peak, memory_of(processes)))
        assert wait_until(lambda: self.gate, "the gate spoke").armed, self.gate
        assert self.pictures > pictures or "camera" not in self.setup.devices
        return {_name(each): s / elapsed_s for each, s in zip(processes, used_s, strict=True)}


def _wakes(processes: list[psutil.Process]) -> int:
    """Of their main threads, each time for a timer or a message."""
    return sum(process.num_ctx_switches().voluntary for process in processes)


def _name(process: psutil.Process) -> str:
    module, first = process.cmdline()[2:4]
    return first if module.endswith(("process", "bbd_controller")) else module.rpartition(".")[2]


def measure(setup: Setup, video: Path, is_first: bool) -> bool:
    isolate(os.environ)
    with ExitStack() as exits:
        exits.callback(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp(dir=video.parent))
        stack = _Measured(exits, setup, video, is_first)
        cores = stack.cores()
    is_met = stack.peak.counted_once_mb < MOST_MB and sum(cores.values()) < MOST_CORES
    name = ", ".join([setup.robot, *setup.devices, *["first start"] * is_first])
    figures = "".join(f"{mb:6.0f}" for mb in stack.peak) + f"{sum(cores.values()):7.3f}"
    figures += f"{stack.wakes_hz:9.0f}"
    print(f"  {name:42}{figures}{'' if is_met else '  MISSED'}")
    print("      " + ", ".join(f"{node} {share:.3f}" for node, share in cores.items()), flush=True)
    return is_met


def main(robots: list[str]) -> bool:
    print(f"`bbd onboard` in all (targets: under {MOST_MB} MB, and {MOST_CORES} of a core)")
    print(f"{'MB':>50}{'PSS':>6}{'RSS':>6}{'cores':>7}{'wakes/s':>9}")
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "webcam.avi")
        write_video(video, _VIDEO_S * _VIDEO_FPS, _VIDEO_FPS, _VIDEO_PX)
        chosen = [case for case in CASES if case[0].robot in robots or not robots]
        return all([measure(setup, video, is_first) for setup, is_first in chosen])  # noqa: C419


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
