"""Random URDFs, for property-based tests."""

import math

from hypothesis import strategies as st

from bbd_controller.core.joint_model import JointModel
from bbd_controller.core.kinematics import Kinematics

_KINDS = "revolute", "continuous", "prismatic"


def _between(low, high):
    return st.floats(low, high, allow_subnormal=False).map(lambda value: round(value, 6))


def _triples(numbers):
    return st.tuples(numbers, numbers, numbers)


def _text(numbers):
    return " ".join(map(repr, numbers))


_ANGLES = _between(-math.pi, math.pi) | st.sampled_from([0, math.pi / 2, -math.pi / 2, math.pi])
_AXES = st.sampled_from([(1, 0, 0), (0, 1, 0), (0, 0, -1)]) | _triples(_between(-2, 2)).filter(
    lambda axis: math.hypot(*axis) > 0.1
)
_ORIGINS = st.tuples(_triples(_between(-0.4, 0.4)), _triples(_ANGLES)).map(
    lambda pose: f'<origin xyz="{_text(pose[0])}" rpy="{_text(pose[1])}"/>'
)


@st.composite
def _inertials(draw):
    """Missing, sound, or as exporters leave them: zero, negative, or no solid's."""
    mass_kg = draw(st.sampled_from([0, 1e-9, -1]) | _between(0.005, 10))
    sound = _between(0.01, 0.2).map(lambda radius_m: [0.4 * mass_kg * radius_m**2] * 3 + [0] * 3)
    moments = draw(sound | st.just([0] * 6) | st.lists(_between(-1, 1), min_size=6, max_size=6))
    names = "ixx", "iyy", "izz", "ixy", "ixz", "iyz"
    inertia = " ".join(f'{name}="{value!r}"' for name, value in zip(names, moments, strict=True))
    whole = f'<inertial>{draw(_ORIGINS)}<mass value="{mass_kg!r}"/><inertia {inertia}/></inertial>'
    return draw(st.sampled_from(["", whole, whole]))


@st.composite
def urdfs(draw, max_joints=8):
    """A tree of revolute, continuous, prismatic, fixed and mimic joints, which JointModel takes.

    Joint `jN` moves link `lN`, the root is `l0`, and `j1` can be commanded. A mimic may follow
    another, and its limits may narrow its leader's. The elements come in any order.
    """
    parts, spans = [f'<link name="l0">{draw(_inertials())}</link>'], {}
    for number in range(1, draw(st.integers(1, max_joints)) + 1):
        name, kind = f"j{number}", draw(st.sampled_from(_KINDS + ("fixed",) * (number > 1)))
        parent = number - 1 - draw(st.just(0) | st.integers(0, number - 1))
        inner = f'<parent link="l{parent}"/><child link="l{number}"/>'
        inner += draw(_ORIGINS | st.just(""))
        if kind != "fixed":
            scale = 0.1 if kind == "prismatic" else 1
            middle, half = scale * draw(_between(-2, 2)), scale * draw(_between(0.05, 3))
            if spans and draw(st.integers(0, 3)) == 3:
                leader = draw(st.sampled_from(sorted(spans)))
                by = draw(st.sampled_from([1, -1]) | _between(0.2, 1.5) | _between(-1.5, -0.2))
                by, offset = by * scale / spans[leader][2], scale * draw(_between(-0.5, 0.5))
                inner += f'<mimic joint="{leader}" multiplier="{by!r}" offset="{offset!r}"/>'
                middle = by * spans[leader][0] + offset
                half = abs(by) * spans[leader][1] * draw(_between(0.5, 1.2))
            if abs(middle) + half < 8 * scale:  # So that chains of mimics stay within reason.
                spans[name] = middle, half, scale
            ends = f'lower="{middle - half!r}" upper="{middle + half!r}"' * (kind != "continuous")
            velocity, effort = scale * draw(_between(0.1, 10)), draw(st.sampled_from([0, 1, 100]))
            limit = f'<limit {ends} velocity="{velocity!r}" effort="{effort}"/>'
            inner += limit if ends else draw(st.sampled_from([limit, ""]))
            inner += draw(_AXES.map(lambda axis: f'<axis xyz="{_text(axis)}"/>') | st.just(""))
        parts.append(f'<link name="l{number}">{draw(_inertials())}</link>')
        parts.append(f'<joint name="{name}" type="{kind}">{inner}</joint>')
    return f'<robot name="random">{"".join(draw(st.permutations(parts)))}</robot>'


def joint_model(urdf):
    return JointModel(Kinematics(urdf))


def poses(model):
    """Positions of every commanded joint, in range. A continuous one takes up to two turns."""
    within = {
        name: st.floats(max(joint.lower, -2 * math.tau), min(joint.upper, 2 * math.tau))
        for name, joint in model.joints.items()
    }
    return st.fixed_dictionaries(within)
