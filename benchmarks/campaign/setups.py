"""The robots and brains that faults are tried on."""

from dataclasses import dataclass
from pathlib import Path

from bbd_controller.core.files import share_dir
from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    JOINTS_TOPIC,
    LIGHTS_TOPIC,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
)

VEHICLE = f"{share_dir()}/examples/vehicle.py:Vehicle"
SIDESTEP = f"{Path(__file__).with_name('sidestep.py')}:Sidestep"
_NEVER_HALTS = "phonotaxis_thesis"  # The default brain would halt by itself.


@dataclass(frozen=True)
class Setup:
    robot: str
    experiment: str
    family: str
    brain: str = ""
    sensors: tuple[str, ...] = ()  # Those that the rig publishes, and that the run needs.
    devices: tuple[str, ...] = ()  # Of microphone, camera and view.
    has_onboard: bool = False
    has_two_computers: bool = False  # `bbd run` is on another computer.
    follows_clock: bool = False
    namespace: str = ""  # With one, a second robot stands in /, and must be sent nothing.
    has_server: bool = False  # Every process starts as a plain client of a discovery server.
    interface: str = ""  # Of an arm's forward controller. Without one it takes trajectories.

    @property
    def profile(self) -> str:
        return f"{share_dir()}/examples/arm.yaml" if self.robot == "arm" else self.robot

    @property
    def is_simulated(self) -> bool:
        return self.robot == "sim"

    @property
    def nodes(self) -> list[str]:
        names = ["brain", "safety_gate", "recorder"]
        names += ["simulator"] if self.is_simulated else ["monitor"]
        names += ["gate_guard"] * (self.robot not in ("sim", "arm"))
        names += {"create2": ["driver"], "arduino": ["driver"], "nao": ["nao"]}.get(self.robot, [])
        return names + [device.replace("microphone", "hearing") for device in self.devices]

    def __str__(self) -> str:
        marks = {
            "onboard": self.has_onboard,
            "two computers": self.has_two_computers,
            "/clock": self.follows_clock,
        }
        marks |= {self.namespace: bool(self.namespace), "server": self.has_server}
        marks |= {f"forward {self.interface}": bool(self.interface)}
        return " ".join([self.robot, self.experiment, *filter(marks.get, marks), *self.devices])


_ODOM, _RANGE, _SCAN, _IMAGE = ODOMETRY_TOPIC, RANGE_TOPIC, SCAN_TOPIC, IMAGE_TOPIC
_BY_RANGE = "phonotaxis", "oscillator", _NEVER_HALTS
SETUPS = (
    Setup("turtlebot3", *_BY_RANGE, (_RANGE, _SCAN), ("view",), has_onboard=True),
    Setup("turtlebot3", "darwin7", "Darwin", "", (_SCAN,), ("camera",), has_onboard=True),
    Setup("turtlebot3", "intermittency", "own", VEHICLE, (LIGHTS_TOPIC, _SCAN), (), True, True),
    Setup("turtlebot4", "preference", "CTRNN", "", (_IMAGE, _SCAN, _ODOM)),
    Setup("turtlebot4", "color_sequence", "fields", "", (_IMAGE, _SCAN, _ODOM)),
    Setup("diff_drive", *_BY_RANGE, (_RANGE, _ODOM), has_two_computers=True),
    Setup("diff_drive", "intermittency", "own", VEHICLE, (LIGHTS_TOPIC, _ODOM), follows_clock=True),
    Setup(
        "mecanum",
        "intermittency",
        "own",
        SIDESTEP,
        (LIGHTS_TOPIC, _SCAN, _ODOM),
        has_two_computers=True,
    ),
    Setup("create2", *_BY_RANGE, devices=("microphone",)),
    Setup("create2", "darwin7", "Darwin", "", (_IMAGE,), has_onboard=True),
    Setup("arduino", "preference", "CTRNN"),
    Setup("arduino", "intermittency", "intermittent"),
    Setup("nao", "bimanual", "limbs"),
    Setup("nao", "imitation", "predictive"),
    Setup("nao", *_BY_RANGE, devices=("microphone",)),
    Setup("turtlebot4", *_BY_RANGE, (_RANGE, _SCAN, _ODOM), namespace="/lab_b", has_server=True),
    Setup("arm", "bimanual", "limbs", "", (JOINTS_TOPIC,), namespace="/lab_b"),
    Setup("arm", "bimanual", "limbs", "", (JOINTS_TOPIC,), (), True, True, interface="position"),
    Setup("sim", *_BY_RANGE, devices=("microphone", "view")),
    Setup("sim", "rooms", "predictive"),
)
