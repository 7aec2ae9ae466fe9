"""Limits the position and speed of joints, keeps the hand in its box, and holds them on a stop."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bbd_controller.core.joint_model import Positions, bounded, nearest_turn
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.safety import joint_track
from bbd_controller.safety.controllers import Controller, controller_problem
from bbd_controller.safety.measured_joints import MeasuredJoints

# A hold is repeated for this long. After that the arm may be moved by other means.
_HOLD_NS = 500_000_000
_JUMP_RAD = 0.05  # The largest jump of a measured position, or from one to the nearest allowed.
_PASSING_RAD = 0.1
_LAG_S = 0.4  # How far a joint that follows may be behind, beside limits.following_error_rad.


class _Needs(NamedTuple):
    """What it takes to move some joints."""

    commanded: Sequence[str]  # With one joint of a controller or an envelope, all of it.
    measured: Sequence[str]
    problem: str


def _track(robot: RobotSettings, name: str) -> joint_track.Track:
    joint, speed = robot.joint_model.joints[name], robot.joint_speed(name)
    return joint_track.Track(
        *(joint.lower, joint.upper, speed, robot.joint_speed(name, True)),
        passing=_PASSING_RAD * joint.per_rad,
        max_error=robot.limits.following_error_rad * joint.per_rad + speed * _LAG_S,
    )


class JointLimiter:
    """Commands the joints that the brain has requested, and those that go with them."""

    def __init__(self, robot: RobotSettings, timeout_ns: int) -> None:
        self._model = model = robot.joint_model
        self._can_move, self._has_base = robot.joints.movable, robot.has_base
        # The NAO's driver slows any jump itself.
        self._jump_rad = math.inf if robot.joints.model == "nao" else _JUMP_RAD
        self.tracks = {name: _track(robot, name) for name in model.joints}
        self._states = MeasuredJoints(robot, timeout_ns, self._jump_rad)
        self._measured, self.measure = self._states.positions, self._states.update
        self._moving: set[str] = set()  # Since the last stop.
        self._held_ns = 0
        self._needs = lru_cache(8)(self._find_needs)
        self.controllers: tuple[Controller, ...] | None = None  # None if any joints may be sent.
        self.command: dict[str, float] = {}

    def _find_needs(
        self, asked: tuple[str, ...], controllers: tuple[Controller, ...] | None
    ) -> _Needs:
        model = self._model
        for name in asked:  # A base may have other effectors, such as a gripper.
            if name not in model.joints and (name in model.kinematics.joints or not self._has_base):
                return _Needs((), (), model.why_not(name))
        names = [name for name in dict.fromkeys(asked) if name in model.joints]
        if names and not self._can_move:
            return _Needs((), (), "this robot's joints cannot be commanded")
        groups = [each.joints for each in controllers or () if not each.defect]
        for group in (*groups, *((each.by, each.joint) for each in model.envelopes)):
            if {*names} & {*group}:
                names += [name for name in group if name not in names]
        measured = (*names, *model.hand_joints) if names and model.box_m else names
        problem = "" if controllers is None else controller_problem(controllers, names)
        return _Needs(names, measured, problem)

    def problem(self, asked: Iterable[str], now_ns: int) -> str:
        names, measured, problem = self._needs(tuple(asked), self.controllers)
        problem = problem or self._states.problem(measured, now_ns) or self._following_problem()
        if problem or self._moving.issuperset(names):
            return problem
        return self._start([name for name in names if name not in self._moving])[1]

    def _following_problem(self) -> str:
        for name, position in self.command.items():
            measured = self._measured[name]
            if joint_track.lags(self.tracks[name], position, measured) and name in self._moving:
                joint, error = self._model.joints[name], abs(position - measured)
                return (
                    f"{name} does not follow its commands, and is {error:.2f} {joint.unit} from "
                    "them: it is obstructed, or its controller is not active"
                )
        return ""

    def _start(self, names: Sequence[str]) -> tuple[dict[str, float], str]:
        """Return the allowed positions nearest to the measured ones, or why they are too far."""
        model, measured = self._model, {name: self._measured[name] for name in names}
        for name, position in measured.items():
            joint = model.joints[name]
            if abs(joint.within(position) - position) > self._jump_rad * joint.per_rad:
                is_degrees = joint.unit == "rad" and abs(position) > math.tau + 1
                return {}, (
                    f"{name} is at {position:.2f}, outside its range of {joint.lower:g} to "
                    f"{joint.upper:g} {joint.unit}: "
                    + (f"{JOINTS_TOPIC} may be in degrees" if is_degrees else "move it inside")
                )
        others = self._measured | {name: self.command[name] for name in self._moving}
        inside = model.inside_box(measured, others)
        if inside is None or any(
            abs(inside[name] - position) > self._jump_rad * model.joints[name].per_rad
            for name, position in measured.items()
        ):
            outside_m = model.outside_box_m(others | model.allowed(measured))
            return {}, f"the hand is {outside_m:.3f} m outside joints.hand_box_m: move it inside"
        return inside, ""

    def limit(self, asked: Positions, elapsed_s: float, now_ns: int) -> None:
        """Move `command` one step towards `asked`. Call this only if `problem` is empty."""
        model, (names, measured, _) = self._model, self._needs(tuple(asked), self.controllers)
        if not names:
            self._end_hold(now_ns)
            return
        if not self._moving.issuperset(names):
            self._set_moving([name for name in names if name not in self._moving])
        command, tracks, targets = self.command, self.tracks, {}
        for name in names:
            targets[name] = self._short_way(name, asked[name]) if name in asked else command[name]
        if len(self._states.fresh(measured, now_ns)) < len(measured):
            return  # If the link is down, the arm would jump to a later command when it is back.
        targets, steps = model.allowed(targets), {}
        for name, target in targets.items():
            steps[name] = joint_track.step(tracks[name], command[name], target, elapsed_s)
        for envelope in model.envelopes:
            if envelope.by in steps:  # The range narrows on the way, so the other joint waits.
                name, (lower, upper) = envelope.joint, envelope.limits(steps[envelope.by])
                target = bounded(targets[name], lower, upper)
                steps[name] = joint_track.step(tracks[name], command[name], target, elapsed_s)
                if not lower <= steps[name] <= upper:
                    steps[envelope.by] = command[envelope.by]
        steps = self._kept_in_box(steps) if model.box_m else steps
        for name in names:
            if not tracks[name].has_met and name in asked:
                joint_track.note_approach(tracks[name], targets[name] - steps[name])
        self.command = command | steps

    def _set_moving(self, names: Sequence[str]) -> None:
        """Each of them begins a new approach, from where it is."""
        moving = {name: at for name, at in self.command.items() if name in self._moving}
        self.command = moving | self._start(names)[0]
        self._moving.update(names)
        for name, track in self.tracks.items():
            track.gap = math.nan
            if name in names:
                track.has_met = False
                track.turn_rad = math.nan if self._model.joints[name].wraps else 0.0

    def _short_way(self, name: str, target: float) -> float:
        """A brain's first target shows from where it counts a continuous joint's turns."""
        track = self.tracks[name]
        if math.isnan(track.turn_rad):
            track.turn_rad = nearest_turn(target, self.command[name]) - target
        return target + track.turn_rad

    def _kept_in_box(self, steps: dict[str, float]) -> dict[str, float]:
        """At a side of the box, move only the joints that do not take the hand past it."""
        model, positions = self._model, self._measured | self.command
        if not model.outside_box_m(positions | steps):
            return steps
        outside_m = model.outside_box_m(positions)  # A joint that is not commanded may have moved.
        for name in steps:
            envelope = next((each for each in model.envelopes if name in each[:2]), None)
            moved = positions | {n: steps[n] for n in (envelope[:2] if envelope else [name])}
            if model.outside_box_m(moved) <= outside_m:
                positions = moved
        return {name: positions[name] for name in steps}

    def hold(self, now_ns: int) -> None:
        """Hold the joints at their present positions, once: tracking them would let an arm sag.

        A joint without a fresh measurement gets no command, as the last may never have arrived.
        """
        if self._moving:
            fresh = self._states.fresh(self.command, now_ns)
            for envelope in self._model.envelopes:
                if not {*envelope[:2]} <= {*fresh}:
                    fresh = [name for name in fresh if name not in envelope[:2]]
            self._moving, self._held_ns = set(), now_ns
            self.command = self._start(fresh)[0] if fresh else {}
        self._end_hold(now_ns)

    def _end_hold(self, now_ns: int) -> None:
        if not self._moving and not 0 <= now_ns - self._held_ns <= _HOLD_NS:
            self.command = {}

    def release(self) -> None:
        """Forget all commands, and send no hold."""
        self.command, self._moving = {}, set()
