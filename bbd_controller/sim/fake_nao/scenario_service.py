"""The fake NAO's extra service, `Hands`, which injects events and reads the true state."""

from typing import Any

from bbd_controller.core.signals import Mark
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.sim.fake_nao.microphones import ALAudioDevice
from bbd_controller.sim.fake_nao.sensors import ALVideoDevice
from bbd_controller.sim.fake_nao.service import Service, method
from bbd_controller.sim.fake_nao.state import NaoState

_HOT_C = 75
_LYING_RAD = 1.5


class ScenarioService(Service):
    def __init__(self, body: NaoState, video: ALVideoDevice, audio: ALAudioDevice) -> None:
        super().__init__(body)
        self.name, self._video, self._audio = "Hands", video, audio

    @method("b")
    def touch_head(self, is_touched: bool) -> None:
        self._body.memory[memory_keys.HEAD_PADS[1]] = float(is_touched)
        self._body.raise_event(memory_keys.HEAD_EVENTS[1], float(is_touched))

    @method("b")
    def press_bumper(self, is_pressed: bool) -> None:
        """Press or release the left foot's bumper."""
        self._body.memory[memory_keys.BUMPERS[0]] = float(is_pressed)
        self._body.raise_event(memory_keys.BUMPER_EVENTS[0], float(is_pressed))

    @method()
    def topple(self) -> None:
        """Make the robot fall. Its fall reflex turns the motors off."""
        body = self._body
        body.raise_event(memory_keys.FALL_EVENTS[0])
        body.stiffen(dict.fromkeys(memory_keys.MOTORS, 0.0))
        body.posture, body.memory[memory_keys.TILTS[1]] = "LyingBelly", _LYING_RAD
        body.raise_event(memory_keys.FALL_EVENTS[1])

    @method()
    def pick_up(self) -> None:
        self._body.posture, self._body.memory[memory_keys.TILTS[1]] = "Crouch", 0.0

    @method("sf")
    def heat(self, motor: str, temperature_c: float) -> None:
        place = memory_keys.MOTORS.index(motor)
        self._body.memory[memory_keys.TEMPERATURES[place]] = temperature_c
        self._body.memory[memory_keys.HEAT_STATUSES[place]] = int(temperature_c >= _HOT_C)

    @method("f")
    def charge(self, share: float) -> None:
        self._body.charge = share

    @method("m", "m")
    def move_joints(self, angles_rad: dict[str, float]) -> list[str]:
        """Move joints as if by hand. Return those that moved, which are the slack ones."""
        slack = {n: angle for n, angle in angles_rad.items() if not self._body.stiffness[n]}
        self._body.nao.place(slack)
        return list(slack)

    @method("m")
    def show_balls(self, balls: list[list[Any]]) -> None:
        """Set the balls in view. Each is [x, y, diameter, [red, green, blue] from 0 to 1, z]."""
        self._body.balls = [Mark(*ball) for ball in balls]

    @method("m")
    def put_walls(self, corners_m: list[tuple[float, float]]) -> None:
        """Set the walls, which only the sonars detect."""
        self._body.walls_m = corners_m

    @method(gives="m")
    def truth(self) -> dict[str, Any]:
        body = self._body
        return {
            "pose": list(body.nao.odometry[:3]),
            "twist": list(body.nao.odometry.twist),
            "angles": dict(body.nao.angles_rad),
            "hands": {hand: body.nao.hand_m(hand).tolist() for hand in ("LHand", "RHand")},
            "stiffness": dict(body.stiffness),
            "is_awake": body.is_awake,
            "life": body.life,
            "posture": body.posture,
            "cameras": list(self._video.views),
            "listeners": list(self._audio.clients),
        }

    @method("d", "m")
    def calls(self, since_s: float) -> list[list[Any]]:
        """Return the time.monotonic(), name and arguments of each call that drove the motors."""
        return [list(call) for call in self._body.calls.copy() if call[0] >= since_s]
