"""The joints that a robot can be commanded by, and the positions that they are allowed.

A position is in radians, or in metres for a prismatic joint.
"""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.kinematics import Kinematics

Positions: TypeAlias = Mapping[str, float]
Box: TypeAlias = tuple[tuple[float, float], ...]  # The ranges of x, y and z.
M_PER_RAD = 0.1  # A tolerance of 1 rad is this much for a prismatic joint.
_NAME = re.compile(r"\w[\w ./:-]*")  # It heads a column of a table.
_TWO_TURNS_RAD = 2 * math.tau + 0.01
_DEGREES = 20, 720  # A URDF's limit of this size is taken for one in degrees.
# Random poses, and the best of them, from which to look for one in the box.
_DRAWS, _STARTS = 300, 5
# The search takes Gauss-Newton steps of at most this size, to just inside the box.
_STEPS, _STEP_RAD, _INSET_M, _PROBE = 40, 0.2, 1e-5, 1e-6


def bounded(value: float, lower: float, upper: float) -> float:
    """Return min(max(value, lower), upper), in a quarter of the time."""
    value = lower if lower > value else value
    return upper if upper < value else value


class Range(NamedTuple):
    """Limits under a URDF's names. Each is infinite if there is none."""

    lower: float
    upper: float
    velocity: float
    kind: str  # revolute, continuous or prismatic.

    @property
    def unit(self) -> str:
        return "m" if self.kind == "prismatic" else "rad"

    @property
    def per_rad(self) -> float:
        """The factor from a tolerance in radians to one in this joint's unit."""
        return M_PER_RAD if self.kind == "prismatic" else 1.0

    @property
    def wraps(self) -> bool:
        """Whether positions that are a whole turn apart are as good as each other."""
        return self.kind == "continuous" and math.isinf(self.lower)

    def within(self, position: float) -> float:
        return bounded(position, self.lower, self.upper)


def nearest_turn(angle_rad: float, near_rad: float) -> float:
    """Return the angle that points the same way, within half a turn of another."""
    return angle_rad - math.tau * round((angle_rad - near_rad) / math.tau)


class Envelope(NamedTuple):
    """A joint whose range depends on the absolute position of another."""

    joint: str
    by: str
    # Rows of the other's position, and this one's lower and upper limits.
    table: tuple[tuple[float, float, float], ...]

    def limits(self, position: float) -> tuple[float, float]:
        return _interpolated(self.table, abs(position))


@lru_cache(8)  # The gate asks twice a tick, mostly for a joint that is at rest.
def _interpolated(table: tuple[tuple[float, float, float], ...], at: float) -> tuple[float, float]:
    places, lowers, uppers = np.array(table).T
    return float(np.interp(at, places, lowers)), float(np.interp(at, places, uppers))


class JointModel:
    def __init__(
        self,
        kinematics: Kinematics,
        ranges: Iterable[tuple[str, float, float]] = (),
        hand: str = "",
        box_m: Box = (),
        envelopes: tuple[Envelope, ...] = (),
    ) -> None:
        """`ranges` narrow those of the URDF. Raises ValueError for limits that cannot be used."""
        self.kinematics, self.box_m, self.envelopes = kinematics, box_m, envelopes
        narrowed = {name: (lower, upper) for name, lower, upper in ranges}
        names = [n for n, j in kinematics.joints.items() if j.kind != "fixed" and not j.mimic]
        self.joints: dict[str, Range] = dict.fromkeys(names, Range(0, 0, 0, ""))
        for name in narrowed:
            if problem := self.why_not(name):
                raise ValueError(f"joints.ranges: {problem}")
        self.joints = {name: self._range(name, narrowed.get(name)) for name in names}
        if hand and hand not in kinematics.links:
            raise ValueError(f"joints.hand: {unknown('link', hand, kinematics.links)}")
        self.hands = (hand,) if hand else self._tips()
        self.hand_joints = tuple(dict.fromkeys(n for h in self.hands for n in self.moving(h)))
        if box_m and not self.hand_joints:
            raise ValueError(f"joints.hand: no joint moves {hand or 'any link'}")

    def why_not(self, name: str) -> str:
        """Return why a joint cannot be commanded, or nothing if it can."""
        if name in self.joints:
            return ""
        if not (joint := self.kinematics.joints.get(name)):
            return str(unknown("joint", name, self.joints))
        if joint.mimic:
            return f"{name} mimics {joint.mimic.leader}, and cannot be commanded by itself"
        return f"{name} is a fixed joint"

    def moving(self, link: str) -> list[str]:
        """Return the joints that move a link, from the root outwards."""
        chain = [joint for joint in self.kinematics.chain(link) if joint.kind != "fixed"]
        return list(dict.fromkeys(j.mimic.leader if j.mimic else j.name for j in chain))

    def _tips(self) -> tuple[str, ...]:
        """Return the ends of the longest chains. A finger has one joint more than the tool."""
        parents = {joint.parent for joint in self.kinematics.joints.values()}
        depths = {n: len(self.moving(n)) for n in self.kinematics.links if n not in parents}
        least = max(max(depths.values()) - 1, 1)
        return tuple(link for link, depth in depths.items() if depth >= least)

    def _range(self, name: str, narrowed: tuple[float, float] | None) -> Range:
        if not _NAME.fullmatch(name):
            raise ValueError(f"joint {name!r} should be named with letters, digits and _ . / : -")
        parsed = self.kinematics.parsed.joint_map
        own = _urdf_range(parsed[name])
        for joint in self.kinematics.joints.values():
            if joint.mimic and joint.mimic.leader == name and joint.mimic.multiplier:
                _, multiplier, offset = joint.mimic
                *ends, velocity, _ = _urdf_range(parsed[joint.name])
                both = _narrow(own, *sorted((end - offset) / multiplier for end in ends))
                if both.lower >= both.upper and not narrowed:
                    raise ValueError(
                        f"the limits of the mimic joint {joint.name} leave {name} no range: "
                        f"correct them, or give the range of {name} in joints.ranges"
                    )
                own = both if both.lower < both.upper else own
                own = own._replace(velocity=min(own.velocity, velocity / abs(multiplier)))
        return _narrowed(name, own, *narrowed) if narrowed else _usable(name, own)

    def hands_m(self, positions: Positions) -> np.ndarray:
        """Return where each hand is, in the root link's frame."""
        poses = self.kinematics.frames(positions, self.hands)
        return np.array([poses[hand][:3, 3] for hand in self.hands])

    def outside_box_m(self, positions: Positions) -> float:
        """Return how far past a side of the box the farthest hand is, or 0."""
        outside_m = 0.0
        for hand_m in self.hands_m(positions).tolist() if self.box_m else ():
            for at_m, (lower_m, upper_m) in zip(hand_m, self.box_m, strict=True):
                past_m = abs(at_m - bounded(at_m, lower_m, upper_m))
                if past_m > outside_m or math.isnan(past_m):
                    outside_m = past_m
        return outside_m

    def allowed(self, positions: Positions) -> dict[str, float]:
        """Return the nearest positions in range. Give both joints of an envelope, or neither."""
        nearest = {name: self.joints[name].within(value) for name, value in positions.items()}
        for envelope in self.envelopes:
            if envelope.by in nearest:
                lower, upper = envelope.limits(nearest[envelope.by])
                nearest[envelope.joint] = min(upper, max(lower, nearest[envelope.joint]))
        return nearest

    def inside_box(self, positions: Positions, others: Positions) -> dict[str, float] | None:
        """Return allowed positions near these that put the hand in its box, if any are found.

        The joints of `others` stay where they are.
        """
        positions, names = self.allowed(positions), [n for n in self.hand_joints if n in positions]
        for _ in range(_STEPS):
            if not self.outside_box_m(here := {**others, **positions}):
                return positions
            lower_m, upper_m = np.transpose(self.box_m)
            hands_m = self.hands_m(here)
            wanted_m = np.clip(hands_m, lower_m + _INSET_M, upper_m - _INSET_M) - hands_m
            moves_m = [self.hands_m(here | {n: here[n] + _PROBE}) - hands_m for n in names]
            jacobian = np.reshape(moves_m, (len(names), hands_m.size)).T / _PROBE
            rows = wanted_m.ravel() != 0
            steps = np.linalg.lstsq(jacobian[rows], wanted_m.ravel()[rows], 1e-3)[0]
            steps /= max(abs(steps).max(initial=0) / _STEP_RAD, 1)
            moved = {n: here[n] + step for n, step in zip(names, steps.tolist(), strict=True)}
            positions = self.allowed(positions | moved)
        return None

    @cached_property
    def rest(self) -> dict[str, float]:
        """A pose to start a simulation in: zero, or as near it as the ranges and the box allow."""
        ends = [(j.within(-math.pi), j.within(math.pi)) for j in self.joints.values()]
        zero = [0.0 if lower < 0 < upper else (lower + upper) / 2 for lower, upper in ends]
        starts = [dict(zip(self.joints, zero, strict=True))]
        if self.outside_box_m(starts[0]):
            lowers, uppers = np.transpose(ends)
            drawn = np.random.default_rng(0).uniform(lowers, uppers, (_DRAWS, len(ends)))
            others = [dict(zip(self.joints, each, strict=True)) for each in drawn.tolist()]
            starts += sorted(others, key=self.outside_box_m)[:_STARTS]
        for start in starts:
            if (inside := self.inside_box(start, {})) is not None:
                return inside
        raise UserError("joints.hand_box_m: no pose was found that has the hand inside it")


def _narrow(own: Range, lower: float, upper: float) -> Range:
    return own._replace(lower=max(own.lower, lower), upper=min(own.upper, upper))


def _urdf_range(joint: Any) -> Range:
    """CAD exporters write zeros for limits that nobody has filled in."""
    limit, soft = joint.limit, joint.safety_controller
    lower, upper, velocity = (limit.lower, limit.upper, limit.velocity) if limit else (0, 0, 0)
    if not (lower <= upper and velocity >= 0):
        raise ValueError(
            f"the limits of joint {joint.name} are lower={lower:g}, upper={upper:g} and "
            f"velocity={velocity:g}"
        )
    own = Range(-math.inf, math.inf, velocity or math.inf, joint.type)
    if joint.type == "continuous":
        return own
    own = _narrow(own, lower, upper) if lower or upper else own
    if soft and soft.soft_lower_limit < soft.soft_upper_limit:
        own = _narrow(own, soft.soft_lower_limit, soft.soft_upper_limit)
    return own


def _usable(name: str, own: Range) -> Range:
    advice = "correct the URDF, or give its range in joints.ranges"
    if own.kind != "continuous" and not 0 <= own.upper - own.lower < math.inf:
        raise ValueError(f"joint {name} has no limits: {advice}")
    if own.kind == "revolute" and _DEGREES[0] <= max(-own.lower, own.upper) <= _DEGREES[1]:
        raise ValueError(
            f"joint {name} turns from {own.lower:g} to {own.upper:g}, which looks like degrees, "
            f"and a URDF is in radians: {advice}"
        )
    return own


def _narrowed(name: str, own: Range, lower: float, upper: float) -> Range:
    both, largest = _narrow(own, lower, upper), max(-lower, upper)
    given = f"joints.ranges gives {name} {lower:g} to {upper:g}"
    is_wider = (both.lower, both.upper) != (lower, upper)
    if own.unit == "rad" and largest > (math.tau + 0.01 if is_wider else _TWO_TURNS_RAD):
        raise ValueError(f"{given}: angles should be in radians, not degrees")
    if own.unit == "m" and is_wider and largest > 10 * max(-own.lower, own.upper):
        raise ValueError(f"{given}: lengths should be in metres")
    if both.lower > both.upper:
        raise ValueError(f"{given}, outside its {own.lower:g} to {own.upper:g} in the URDF")
    return both
