"""The NAO driver. Sensing, motion and media each have a thread, so `state` never blocks."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Protocol

import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.errors import Failure
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import Audio, DriverState
from bbd_controller.drivers.nao import memory_keys, posture, safety_checks
from bbd_controller.drivers.nao.commands import NO_ANSWER, CommandState
from bbd_controller.drivers.nao.link import Link, Lost, Refused
from bbd_controller.drivers.nao.media import Media
from bbd_controller.drivers.nao.sensors import Health, SensorReader, Surroundings
from bbd_controller.drivers.nao.walk import Walk
from bbd_controller.drivers.nao.watchdog import LOST_WATCHDOG, Watchdog

PERIOD_S = 0.02  # ALMotion's own cycle.
_HEALTH_CYCLES = 25
_HEADROOM = 1.5  # Times the gate's joint speed limit, to catch up after a late command.
_RESTED = "the NAO has gone to rest by itself"
_NOT_RESTED = "the NAO has not confirmed that it stopped and rests: press its chest button twice"
_CLOSING_S = 7.0  # Nodes are killed soon after.


class Sink(Protocol):
    """Callbacks for readings. They run in the driver's threads or in qi's."""

    def on_angles(self, angles: dict[str, float]) -> None: ...
    def on_surroundings(self, surroundings: Surroundings) -> None: ...
    def on_health(self, health: Health) -> None: ...
    def on_image(self, image: np.ndarray) -> None: ...
    def on_sound(self, audio: Audio, began_s: float) -> None: ...


class NaoDriver:
    def __init__(self, profile: Profile, sink: Sink, slack_arms: bool = False) -> None:
        self._limits, self._sink, self._slack_arms = profile.limits, sink, slack_arms
        self._reach_m = profile.sonar_reach_m
        slowest_radps = min(joint.velocity for joint in nao.JOINTS.values())
        self._speed = min(_HEADROOM * profile.limits.joint_radps / slowest_radps, 1.0)
        self.commands = CommandState(profile.limits.command_timeout_s)
        self._ready_s: float | None = None  # When the robot finished standing up.
        self._has_woken = self._is_standing_up = self._has_fallen = self._is_closing = False
        self._crash: BaseException | None = None
        self._link = link = Link(profile.base.address)
        try:
            self._reader = SensorReader(link)
            self._angles, self._surroundings = self._reader.all()
            self._health = self._reader.health()
            link.call("ALMemory.insertData", memory_keys.HAS_WOKEN, 0)
        except Failure:
            link.close()
            raise
        link.set_timeout()
        # Commands sent before a loss expire by the time either timeout latches the gate.
        self._lifetime_s = min(self._limits.command_timeout_s, self._limits.sensor_timeout_s)
        self._watchdog = Watchdog(link, self._surroundings.watchdog, self._lifetime_s)
        self._walk = Walk(link, self._watchdog)
        rate_hz = profile.devices.camera_rate_hz
        self.media = Media(link, rate_hz, sink.on_image, sink.on_sound)
        self._cycles = count()
        # Poll for commands at twice their rate, or jitter would drop some.
        jobs = {self._move: PERIOD_S / 2, self._sense: PERIOD_S, self.media.step: 1 / rate_hz}
        self._threads = [threading.Thread(target=self._repeat, args=job) for job in jobs.items()]
        for thread in self._threads:
            thread.start()

    def state(self) -> DriverState:
        """Return the state, or raise the error that ended the driver. Call this every cycle."""
        if self._crash:
            raise self._crash
        now_s = time.monotonic()
        return DriverState(
            self.commands.update(self._fault(now_s), now_s),
            safety_checks.obstacle(self._surroundings, self._reach_m),
            is_preparing=self._ready_s is None,
            is_connected=self._link.is_answering(now_s, self._lifetime_s),
        )

    def _fault(self, now_s: float) -> str:
        if self._link.silence_s(now_s) > self._limits.sensor_timeout_s:
            return NO_ANSWER
        return (
            safety_checks.fall_or_touch(self._surroundings, self._is_standing_up)
            or safety_checks.reason_to_rest(self._health)
            or safety_checks.sensor_failure(self._surroundings, self._health)
            or (LOST_WATCHDOG if self._watchdog.has_run and not self._watchdog.is_running else "")
        )

    def _repeat(self, job: Callable[[], None], period_s: float) -> None:
        due_s = time.monotonic()
        try:
            while not (self._is_closing or self._crash):
                if (early_s := due_s - time.monotonic()) > 0:
                    time.sleep(min(early_s, 0.1))
                else:  # Catch up by at most one cycle.
                    due_s = max(due_s + period_s, time.monotonic())
                    job()
        except BaseException as error:
            self._crash = self._crash or error

    def _sense(self) -> None:
        cycle = next(self._cycles)
        if cycle % 2:
            self._angles = self._reader.angles()
            self._sink.on_angles(self._angles)
        else:
            self._angles, self._surroundings = self._reader.all()
            if self._surroundings.has_fallen:
                self._has_fallen = True
            if fault := self._watchdog.update(self._surroundings.watchdog):
                self.commands.raise_alarm(fault)
            self._may_move()  # Check now, so that even a brief touch raises the alarm.
            self._sink.on_angles(self._angles)
            self._sink.on_surroundings(self._surroundings)
        if cycle % _HEALTH_CYCLES == 0:
            ready_s, self._health = self._ready_s, self._reader.health()
            self._sink.on_health(self._health)
            # With slack arms it is not documented whether the robot counts as awake.
            if ready_s and not (self._health.is_awake or self._slack_arms):
                self._ready_s = None
                self.commands.raise_alarm(self._fault(time.monotonic()) or _RESTED)

    def _may_move(self) -> bool:
        now_s = time.monotonic()
        self.commands.update(self._fault(now_s), now_s)
        return self.commands.may_move(now_s) and not self._is_closing

    def _move(self) -> None:
        try:
            if self._has_fallen or safety_checks.is_lying(self._surroundings.tilt_rad):
                self._ready_s, self._has_fallen = None, False
            if not (may_move := self._may_move()):
                self._walk.stop()
            if safety_checks.reason_to_rest(self._health):
                self._rest()
            elif self._ready_s is not None:
                self._send_commands()
            elif may_move:
                self._stand_up()
        except Refused as refusal:
            self.commands.raise_alarm(str(refusal))

    def _stand_up(self) -> None:
        self._has_woken = self._is_standing_up = True
        try:
            if posture.stand_up(self._link, self._slack_arms, self._may_move):
                time.sleep(3 * PERIOD_S)  # Let the gate receive the new posture's angles.
                self.commands.pop_angles(time.monotonic())  # Discard: it predates this posture.
                self._ready_s = time.monotonic()
        finally:
            self._is_standing_up = False

    def _send_commands(self) -> None:
        clock = self._watchdog.clock
        asked = self.commands.pop_angles(time.monotonic())
        if self._slack_arms:
            asked = {name: angle for name, angle in asked.items() if name not in posture.ARMS}
        if angles := safety_checks.clamped(asked, self._angles):
            step = list(angles), list(angles.values()), self._speed
            if self._watchdog.has_run:
                self._watchdog.order(memory_keys.JOINT_ORDER, clock, *step)
            else:
                self._link.call("ALMotion.setAngles", *step)
        if (twist := self.commands.twist(time.monotonic())) is not None:
            self._walk.go(twist, clock)

    def _rest(self) -> None:
        self._ready_s = None
        if self._has_woken:
            self._link.call("ALMemory.insertData", memory_keys.JOINT_ORDER, [])
            self._walk.await_stop()
            posture.rest(self._link, safety_checks.is_lying(self._surroundings.tilt_rad))
            self._has_woken = False

    def close(self) -> None:
        """Rest the robot if this driver woke it, and disconnect.

        Raises Failure if the robot did not confirm that, unless `state` has raised the cause.
        """
        had_crashed, self._is_closing = bool(self._crash), True
        is_silent = self._link.silence_s(time.monotonic()) > self._limits.sensor_timeout_s
        self._link.set_timeout(PERIOD_S if is_silent else _CLOSING_S)
        with suppress(Lost, Refused):  # First, or the guard would also rest the robot.
            self._link.call("ALMemory.insertData", memory_keys.HAS_WOKEN, 0)
        self._threads[0].join()
        with suppress(Lost, Refused):
            self._rest()
        for thread in self._threads:
            thread.join()
        for part in (self.media, self._reader):
            with suppress(Lost, Refused):
                part.close()
        self._link.close()
        if self._has_woken and not had_crashed:
            raise Failure(_NOT_RESTED)
