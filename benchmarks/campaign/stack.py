"""A running setup: the fake robot and its sensors, `bbd onboard`, `bbd run`, and an operator."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    LIGHTS_TOPIC,
    GateState,
)
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.runtime.configure import configure
from benchmarks.campaign import motion_logs
from benchmarks.campaign.clock import FakedClock
from benchmarks.campaign.setups import Setup
from tests.support import network, serial_bases
from tests.support.arm_controller import ArmController
from tests.support.diff_drive_controller import DiffDriveController
from tests.support.discovery_server import discovery_server, free_port, plain_client
from tests.support.fake_node import FakeNode
from tests.support.fake_robots import described_mecanum
from tests.support.nao import fake_nao
from tests.support.pictures import Webcam
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.robot import Robot, spinning
from tests.support.tcp_proxy import TcpProxy

_DURATION_S = 3600
_FILES_S = 240  # Of sound and video: longer than any stack lives.
_LIGHTS = 0.15, 0.05, 0.0, 0.0
_FLOOR_LEVEL = 55  # A black floor, in sRGB.
_HEARD_S = 0.15
_ARM_STILL_S = 0.05  # Two of the gate's periods.


class Stack:
    """It works in the current folder. Two computers need a network namespace of its own."""

    def __init__(
        self, exits: ExitStack, setup: Setup, fakes_time: bool = False, limits: Sequence[str] = ()
    ) -> None:
        self.setup, self._exits = setup, exits
        self.commands: dict[str, Background] = {}
        self.base: Any = None  # A serial base or a NAO.
        self.proxy: Any = None
        self.computers: list[network.Computer] = []
        self._gate: tuple[float, GateState | None] = 0.0, None
        self.gate_ahead_s = 0.0  # Of our own time of day.
        self._environment = dict(os.environ)
        self._equipment = list(limits)
        self.processes: dict[str, tuple[str, psutil.Process]] = {}  # With the owning command.
        simulated = "sim" if setup.is_simulated else f"sim:{setup.profile}"
        configured = configure(setup.experiment, robot=simulated)
        self._config, self._task = configured.config, configured.experiment.task
        if fakes_time:
            self.clock = FakedClock(Path("clock"))
            self._environment |= self.clock.environment
        if setup.has_two_computers:
            self._lay_network()
        if setup.has_server:
            self.server = exits.enter_context(discovery_server(port := free_port()))
            os.environ.update(plain_client(port))
            self._environment |= plain_client(port)
        self._make_devices()
        self._make_base()
        self.peer: Any = exits.enter_context(spinning(self._make_peer, namespace=setup.namespace))
        other = ArmController if setup.robot == "arm" else Robot
        self.bystander: Any = exits.enter_context(spinning(other)) if setup.namespace else None
        self._equipment += ["--namespace", setup.namespace] * bool(setup.namespace)
        self.motion = self._make_motion_log()
        if setup.has_onboard:
            self.start_onboard()
        self.start_run("--out", "run", *["--start"] * (not setup.is_simulated))

    def _lay_network(self) -> None:
        robot = network.Computer(os.getpid(), network.WORKSTATION)
        self.computers = [robot, network.Computer.new(self._exits, network.ROBOT)]
        network.join(*self.computers)
        os.environ["ROS_STATIC_PEERS"] = network.WORKSTATION
        self._environment["ROS_STATIC_PEERS"] = network.WORKSTATION

    def _make_devices(self) -> None:
        if "camera" in self.setup.devices:
            video = cv2.VideoWriter("floor.avi", cv2.VideoWriter_fourcc(*"MJPG"), 10, (64, 48))
            for _ in range(10 * _FILES_S):
                video.write(np.full((48, 64, 3), _FLOOR_LEVEL, np.uint8))
            video.release()
            self._equipment += ["--camera", "floor.avi"]
        if "microphone" in self.setup.devices and self.setup.robot in ("sim", "nao"):
            self._equipment += ["--beacon", "microphone"]
        elif "microphone" in self.setup.devices:
            bbd("beacon", "beacon.wav", "--duration", _FILES_S).check_returncode()
            self._equipment += ["--microphone", "beacon.wav"]

    def _make_base(self) -> None:
        robot, enter = self.setup.robot, self._exits.enter_context
        if robot == "nao":
            listens = "microphone" in self.setup.devices
            self.base = enter(fake_nao(beacon_m=(2.0, 1.0) if listens else None))
            self.proxy = enter(closing(TcpProxy(self.base.url)))
            self._equipment += ["--address", self.proxy.url, *["--beacon", "topic"] * (not listens)]
        elif robot in ("create2", "arduino"):
            self.base = enter(serial_bases.fake_base(robot, Path.cwd()))
            self._equipment += ["--address", self.base.address]
        if robot == "arduino":
            self.base.set_lights(*_LIGHTS)

    def _make_peer(self, node: Any) -> FakeNode:
        setup, far = self.setup, {"beacon_m": (300.0, 0.0)}
        if setup.robot == "diff_drive":
            peer = DiffDriveController(node, step_s=0.01 if setup.follows_clock else None, **far)
        elif setup.robot == "mecanum":
            peer = described_mecanum(node, **far)
        elif setup.robot in ("turtlebot3", "turtlebot4"):
            self.profile = load_profile(setup.robot)
            peer = Robot(node, names=self.profile.remappings, **far)
            self.describe(peer)
        elif setup.robot == "arm":
            peer = ArmController(node, interface=setup.interface)
        else:
            peer = FakeNode(node)
        if LIGHTS_TOPIC in setup.sensors:
            peer.add_sensor(LIGHTS_TOPIC, 0.02, lambda: _message(LIGHTS_TOPIC, _LIGHTS))
        if IMAGE_TOPIC in setup.sensors:
            first, later = self._pictures()

            def picture() -> Any:
                is_first = not any("Now green" in said for said in peer.diagnostics)
                return _message(IMAGE_TOPIC, first if is_first else later)

            peer.add_sensor(IMAGE_TOPIC, 0.1, picture)
        prefix = "/sim/" if setup.is_simulated else f"{setup.namespace}/"
        state = prefix + topics.GATE_STATE
        node.create_subscription(String, state, self._on_gate, topics.BEST_EFFORT)
        self._services = {n: node.create_client(Trigger, prefix + n) for n in ("stop", "resume")}
        return peer

    def describe(self, robot: Robot, turned_rad: float = 0.0) -> None:
        mount = self.profile.lidar.mount
        robot.describe(f"{mount.forward_m} 0 0.1", f"0 0 {mount.yaw_rad + turned_rad}")

    def _pictures(self) -> list[np.ndarray]:
        """Return images that keep the brain moving. Fields are first shown what to look for."""
        if self.setup.experiment == "color_sequence":
            camera = Webcam(160, 1.08, self._config.camera.tilt_rad)
            return [camera.see_green_can(at_m) for at_m in (0.22 + 0j, 1 + 0.2j)]
        if self.setup.experiment == "preference":
            return [Webcam(160).see_red_lamp(1.5 + 0.3j)] * 2
        return [Webcam(160, tilt_rad=1.0).see()] * 2

    def _make_motion_log(self) -> motion_logs.SpeedLog | motion_logs.PositionLog:
        if self.setup.is_simulated:
            return motion_logs.of_simulation(self.peer.node, self._config.dt_s)
        if self.setup.robot == "nao":
            return motion_logs.of_nao(self.base, not self._task.moves_joints, self._config.dt_s)
        if self.setup.robot == "arm":
            return motion_logs.PositionLog(self.peer.commands.copy, _ARM_STILL_S)
        if self.base:
            return motion_logs.of_polling(self._exits, lambda: serial_bases.is_driven(self.base))
        return motion_logs.of_commands(self.peer)

    def start_onboard(self) -> None:
        command = *BBD, "onboard", "--robot", self.setup.profile, *self._equipment
        onboard = self._exits.enter_context(Background(*command, env=self._environment))
        self.commands["bbd onboard"], began_s = onboard, time.monotonic()
        wait_until(lambda: self._gate[0] > began_s or is_gone(onboard.process), "the gate ran")

    def run_options(self) -> list[str]:
        setup = self.setup
        options = [
            setup.experiment,
            "--robot",
            setup.profile,
            *["--brain", setup.brain] * bool(setup.brain),
        ]
        return options + ([] if setup.has_onboard else self._equipment)

    def start_run(self, *options: str) -> None:
        shown = ["--view"] * ("view" in self.setup.devices)
        command = *BBD, "run", *self.run_options(), "--duration", _DURATION_S, *shown, *options
        start = self.computers[1].start if self.computers else Background
        self.commands["bbd run"] = self._exits.enter_context(start(*command, env=self._environment))

    def look_for_nodes(self) -> None:
        """Before a fault, which must then hit without delay."""
        for owner, command in self.commands.items():
            for node in command.nodes():
                with suppress(psutil.NoSuchProcess, IndexError):  # It was a passing helper.
                    self.processes[node.cmdline()[3]] = owner, node
            self.processes[owner] = owner, command.process

    def _on_gate(self, message: String, info: Any) -> None:
        self.gate_ahead_s = info["source_timestamp"] / 1e9 - time.time()
        self._gate = time.monotonic(), conversions.GATE_STATE.read(message.data)

    @property
    def gate(self) -> GateState | None:
        heard_s, state = self._gate
        return state if time.monotonic() - heard_s < _HEARD_S else None

    def ask(self, service: str) -> bool:
        try:
            answer = self._services[service].call(Trigger.Request(), timeout_sec=1.0)
        except TimeoutError:  # Kilted raises this, where Jazzy returns None.
            return False
        return bool(answer and answer.success)


def _message(topic: str, reading: Any) -> Any:
    return messages.sensor(topic, reading, time.time_ns())
