"""The `nao` node on the fake NAO: its rates and CPU, and how soon a lost robot stops. In 20 s."""

import os
import sys
import time
from contextlib import closing
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core import nao, signals
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import GateState
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.graph import onboard_graph
from bbd_controller.ros.supervisor import node_command
from tests.support.nao import AHEAD, driven, fake_nao, walk
from tests.support.processes import Background, isolate, wait_until
from tests.support.robot import spinning
from tests.support.tcp_proxy import TcpProxy

DURATION_S, VIDEO_HZ = 6, 30
LEAST_HZ, MOST_CORES, NOTICED_S = 49, 0.5, 1.0
_STREAMS = {signals.JOINTS_TOPIC: JointState, signals.IMAGE_TOPIC: Image, "audio": Image}


class Load:
    """Commands every joint and a walk at 50 Hz, as a gate would, and takes all three streams."""

    def __init__(self, node: Any) -> None:
        self.times_s: dict[str, list[float]] = {topic: [] for topic in _STREAMS}
        self.state = signals.DriverState("not heard", "", True)
        for topic, kind in _STREAMS.items():
            node.create_subscription(kind, topic, self._counter(topic), topics.QUEUED, raw=True)
        node.create_subscription(String, topics.DRIVER_STATE, self._on_state, topics.RELIABLE)
        self._gate = node.create_publisher(String, topics.GATE_STATE, topics.RELIABLE)
        self._twist = node.create_publisher(TwistStamped, topics.COMMAND, topics.RELIABLE)
        self._joints = node.create_publisher(JointTrajectory, topics.TRAJECTORY, topics.RELIABLE)
        node.create_timer(0.02, self._command)

    def _counter(self, topic: str) -> Any:
        return lambda _: self.times_s[topic].append(time.monotonic())

    def _on_state(self, message: String) -> None:
        self.state = conversions.DRIVER_STATE.read(message.data)

    def _command(self) -> None:
        gate = GateState(0, AHEAD, not self.state.problem, "", False, "", 0)
        self._gate.publish(String(data=conversions.GATE_STATE.write(gate)))
        conversions.set_command(twist := TwistStamped(), AHEAD, 0)
        self._twist.publish(twist)
        sway_rad = 0.2 * np.sin(3 * time.monotonic())
        angles = {name: angle + sway_rad for name, angle in nao.STANDING.items()}
        self._joints.publish(messages.trajectory(angles, 0))


def throughput() -> bool:
    isolate(os.environ)
    with fake_nao() as robot, spinning(Load) as load:
        settings = [f"base.address={robot.url}", f"devices.camera_rate_hz={VIDEO_HZ}"]
        graph = onboard_graph("nao", load_profile("nao", settings))
        with Background(*node_command(graph, "nao")) as node:
            wait_until(lambda: time.sleep(0.1) or robot.is_walking, "the robot walked")
            processes = node.process, robot.process
            began_s, before_s = time.monotonic(), [sum(p.cpu_times()[:2]) for p in processes]
            time.sleep(DURATION_S)
            used_s = np.subtract([sum(p.cpu_times()[:2]) for p in processes], before_s)
            elapsed_s, commands = time.monotonic() - began_s, robot.called(began_s)
    joints_s, pictures_s, sounds_s = (
        [time_s for time_s in times_s if 0 <= time_s - began_s < elapsed_s]
        for times_s in load.times_s.values()
    )
    in_hz, out_hz = len(joints_s) / elapsed_s, commands.count("ALMotion.setAngles") / elapsed_s
    cores, stand_in_cores = used_s / elapsed_s
    print(f"The nao node for {DURATION_S} s, walking, with every joint commanded")
    print(f"  joint_states   {in_hz:5.1f} Hz, longest gap {np.diff(joints_s).max() * 1000:.0f} ms")
    print(f"  joint commands {out_hz:5.1f} Hz")
    print(f"  320x240 RGB    {len(pictures_s) / elapsed_s:5.1f} Hz")
    print(f"  sound          {len(sounds_s) / elapsed_s:5.1f} buffers a second")
    print(f"  CPU            {cores:5.2f} of a core (the fake: {stand_in_cores:.2f})")
    has_video = len(pictures_s) / elapsed_s > 0.9 * VIDEO_HZ
    return bool(min(in_hz, out_hz) >= LEAST_HZ and has_video and cores < MOST_CORES)


def dead_link() -> bool:
    timeout = f"limits.sensor_timeout_s={load_profile('nao').limits.sensor_timeout_s}"
    with (
        fake_nao() as robot,
        closing(TcpProxy(robot.url)) as proxy,
        driven(proxy.url, timeout) as harness,
    ):
        walk(robot, harness)
        proxy.flowing.clear()
        cut_s = time.monotonic()
        harness.wait_for_latch()
        noticed_s = time.monotonic() - cut_s
        wait_until(lambda: not robot.is_walking, "the robot stood")
        stood_s = time.monotonic() - cut_s
        proxy.flowing.set()
        wait_until(lambda: harness.state.is_connected, "the link was back")
        told_s = next(at for at, name, _ in robot.calls(cut_s) if name.endswith("stopMove")) - cut_s
    print("From a link that goes dead in mid-walk")
    print(f"  noticed {noticed_s:.2f} s, told to stop {told_s:.2f} s, standing {stood_s:.2f} s")
    return noticed_s < NOTICED_S and told_s < NOTICED_S


if __name__ == "__main__":
    met = throughput() & dead_link()
    print("Targets met." if met else "A target was MISSED.")
    sys.exit(not met)
