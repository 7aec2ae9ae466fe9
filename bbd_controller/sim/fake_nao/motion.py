"""The fake NAO's ALMotion, ALRobotPosture and ALAutonomousLife."""

import math
import threading
import time
from typing import Any

from bbd_controller.core import nao
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.sim.fake_nao.service import Service, method
from bbd_controller.sim.fake_nao.state import CROUCHING, HALT_S, NaoState

_CHAINS = {
    "Body": memory_keys.MOTORS,
    "Head": (nao.HEAD_YAW, nao.HEAD_PITCH),
    "LArm": nao.LEFT_ARM,
    "RArm": nao.RIGHT_ARM,
}
_POSTURES = {"Stand": nao.STANDING, "StandInit": nao.STANDING, "Crouch": CROUCHING}


def _motors(names: Any) -> list[str]:
    listed = [names] if isinstance(names, str) else names
    motors = [motor for name in listed for motor in _CHAINS.get(name, [name])]
    if unknown := set(motors).difference(memory_keys.MOTORS):
        raise ValueError(f"no joint or chain is named {min(unknown)}")
    return motors


def _by_motor(names: Any, values: Any) -> dict[str, float]:
    motors = _motors(names)
    listed = values if isinstance(values, list) else [values] * len(motors)
    if len(listed) != len(motors) or not all(map(math.isfinite, listed)):
        raise ValueError("each joint takes one finite number")
    return dict(zip(motors, listed, strict=True))


def _check_fraction(*shares: float) -> None:
    if not all(0 <= share <= 1 for share in shares):
        raise ValueError("a fraction is from 0 to 1")


class ALMotion(Service):
    @method(gives="b", acts=True, blocks=True)
    def wakeUp(self) -> bool:
        body = self._body
        if not body.is_awake:
            time.sleep(body.gesture_s)
            with body.lock:
                body.stiffen(dict.fromkeys(memory_keys.MOTORS, 1.0))
        return True

    @method(acts=True, blocks=True)
    def rest(self) -> None:
        body = self._body
        with body.lock:
            body.nao.walk(STILL, delay_s=0)
            body.aim(CROUCHING, 0.2)
        time.sleep(body.gesture_s)
        with body.lock:
            body.posture = "Crouch"
            body.stiffen(dict.fromkeys(memory_keys.MOTORS, 0.0))

    @method(gives="b")
    def robotIsWakeUp(self) -> bool:
        return self._body.is_awake

    @method("mm", acts=True)
    def setStiffnesses(self, names: Any, values: Any) -> None:
        stiffnesses = _by_motor(names, values)
        _check_fraction(*stiffnesses.values())
        self._body.stiffen(stiffnesses)

    @method("mmf", acts=True)
    def setAngles(self, names: Any, angles: Any, speed_share: float) -> None:
        _check_fraction(speed_share)
        self._body.aim(_by_motor(names, angles), speed_share)

    @method("mb", "[f]")
    def getAngles(self, names: Any, _use_sensors: bool) -> list[float]:
        return [self._body.nao.angles_rad.get(motor, 0.0) for motor in _motors(names)]

    @method("sb", acts=True)
    def setBreathEnabled(self, chain: str, _enable: bool) -> None:
        _motors(chain)

    @method("sb", acts=True)
    def setIdlePostureEnabled(self, chain: str, _enable: bool) -> None:
        _motors(chain)

    @method(acts=True, blocks=True)
    def moveInit(self) -> None:
        time.sleep(self._body.gesture_s / 4)

    @method("fff", acts=True)
    def move(self, forward_mps: float, left_mps: float, turn_radps: float) -> None:
        """As on a real NAO, the velocity persists until the next call, even if the caller dies."""
        if not math.isfinite(forward_mps + left_mps + turn_radps):
            raise ValueError("a velocity is finite")
        if self._body.is_awake and self._body.posture.startswith("Stand"):
            self._body.nao.walk(Twist(forward_mps, turn_radps, left_mps))

    @method(gives="b", acts=True, blocks=True)
    def stopMove(self) -> bool:
        with self._body.lock:
            delay_s = HALT_S if self._body.nao.odometry.twist != STILL else 0.0
            self._body.nao.walk(STILL, delay_s=delay_s)
        time.sleep(delay_s)
        return True

    @method("b", "[f]")
    def getRobotPosition(self, _use_sensors: bool) -> list[float]:
        return list(self._body.nao.odometry[:3])

    @method(gives="[f]")
    def getRobotVelocity(self) -> list[float]:
        forward_mps, turn_radps, left_mps = self._body.nao.odometry.twist
        return [forward_mps, left_mps, turn_radps]


class ALRobotPosture(Service):
    def __init__(self, body: NaoState) -> None:
        super().__init__(body)
        self._stopped = threading.Event()

    @method("sf", "b", acts=True, blocks=True)
    def goToPosture(self, name: str, speed_share: float) -> bool:
        body = self._body
        _check_fraction(speed_share)
        with body.lock:
            if name not in _POSTURES or not body.is_awake:
                return False
            self._stopped.clear()
            body.posture = "Unknown"
            body.aim(_POSTURES[name], speed_share / 2)
        was_stopped = self._stopped.wait(body.gesture_s)
        with body.lock:
            if was_stopped or not body.is_awake:
                body.nao.place(dict(body.nao.angles_rad))
                return False
            body.posture = name
        return True

    @method(acts=True)
    def stopMove(self) -> None:
        self._stopped.set()


class ALAutonomousLife(Service):
    @method(gives="s")
    def getState(self) -> str:
        return self._body.life

    @method("s", acts=True, blocks=True)
    def setState(self, state: str) -> None:
        if state not in ("solitary", "interactive", "safeguard", "disabled"):
            raise ValueError(f"there is no state {state}")
        time.sleep(self._body.gesture_s / 2)
        self._body.life = state
