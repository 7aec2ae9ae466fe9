"""The fake NAO in its own process, and a harness that runs the driver without ROS."""

import json
import re
import sys
import threading
import time
from collections import defaultdict, deque
from contextlib import closing, contextmanager

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.drivers.nao.driver import NaoDriver
from bbd_controller.drivers.nao.session import load_qi
from tests.support.processes import Background, wait_until

AHEAD = Twist(0.05, 0.0)
QUICK = {"gesture_s": 0.2}
OLD_NAOQI = {"failing": ["ALMemory.subscriber"]}
_SERVE = """
import json, sys
from bbd_controller.sim.fake_nao.server import FakeNao
robot = FakeNao(**json.loads(sys.argv[1]))
print(robot.url, "is ready", flush=True)
sys.stdin.read()
robot.close()
"""


class FakeNaoClient:
    """The methods of ScenarioService. They take plain floats and lists, not NumPy's."""

    def __init__(self, url, process=None):
        self.url, self.process = url, process
        self.session = load_qi().Session()
        self.session.connect(url)
        self._hands = self.session.service("Hands")

    def __getattr__(self, name):
        return getattr(self._hands, name)

    def called(self, since_s=0.0):
        return [name for _, name, _ in self.calls(since_s)]

    @property
    def is_walking(self):
        return any(self.truth()["twist"])

    def close(self):
        self.session.close()


@contextmanager
def fake_nao(**options):
    """Yield a `FakeNaoClient`. The options are `FakeNao`'s."""
    with Background(sys.executable, "-c", _SERVE, json.dumps(QUICK | options)) as server:
        server.wait_for("is ready")
        url = re.search(r"tcp://\S+", server.output())[0]
        with closing(FakeNaoClient(url, server.process)) as robot:
            yield robot


class DriverHarness:
    """The driver, and a thread that acts as its gate: it commands, and latches on a problem."""

    def __init__(self, url, *assignments, slack_arms=False):
        lenient = "limits.command_timeout_s=0.6", "limits.sensor_timeout_s=1"
        profile = load_profile("nao", [f"base.address={url}", *lenient, *assignments])
        self.heard = defaultdict(lambda: deque(maxlen=500))
        self.armed, self.is_silent, self.twist, self.angles = False, False, STILL, {}
        self.latch, self.crash = "", None
        self.driver = NaoDriver(profile, self, slack_arms)
        self.state = self.driver.state()
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._gate)
        self._thread.start()

    def __getattr__(self, name):
        """on_angles and the like append their readings to heard["angles"]."""
        return lambda reading, *_: self.heard[name.removeprefix("on_")].append(reading)

    def _gate(self):
        commands = self.driver.commands
        while not self._over.wait(0.02):
            try:
                self.state = self.driver.state()
            except Exception as error:
                self.crash = error
                return
            if self.state.problem and self.armed:
                self.armed, self.latch = False, self.state.problem
            if not self.is_silent:
                now_s, moves = time.monotonic(), self.armed and not self.state.is_preparing
                commands.set_armed(self.armed, now_s)
                commands.set_twist(self.twist if moves else STILL, now_s)
                if moves and self.angles:
                    commands.set_angles(self.angles, now_s)

    def arm(self, wait=True):
        wait_until(lambda: not self.state.problem, "the driver had no problem", 10)
        self.armed, self.latch = True, ""
        if wait:
            wait_until(lambda: not self.state.is_preparing, "the robot stood", 10)

    def wait_for_latch(self):
        return wait_until(lambda: self.latch, "the gate latched", 10)

    def close(self):
        if not self._over.is_set():
            self._over.set()
            self._thread.join()
            self.driver.close()


def driven(url, *assignments, **options):
    return closing(DriverHarness(url, *assignments, **options))


def until(condition, what="the robot did so"):
    return wait_until(lambda: time.sleep(0.02) or condition(), what, 15)


def walk(robot, harness):
    harness.arm()
    harness.twist = AHEAD
    until(lambda: robot.is_walking)
