import math

import numpy as np
import pytest

from bbd_controller.core.base_geometry import measure_base
from tests.support.base_urdfs import RADIUS_M, base_parts, base_urdf, part


def measure(parts):
    meshes = {"mast.stl": np.array([[0, 0, 0], [300, 600, 900]])}
    return measure_base(base_urdf(parts).encode(), "base.urdf", {}, meshes.get)


def test_wheels_give_the_track_and_a_caster_is_not_one():
    roller = '<cylinder radius="0.06" length="0.01"/>'
    casters = [
        part(f"fork{y}", "continuous", f"0 {y} 0")
        + part(f"caster{y}", "continuous", "0 0 0", roller, "1.5708 0 0", f"fork{y}")
        for y in (-0.15, 0.15)
    ]
    found = measure(base_parts() + "".join(casters))
    assert found[1:] == (pytest.approx(RADIUS_M), (), pytest.approx(0.22), 0.04)


@pytest.mark.parametrize(
    ("shape", "rpy", "reach_m"),
    [
        ('<sphere radius="0.1"/>', "0 0 0", 0.6),
        ('<mesh filename="mast.stl" scale="0.001 0.001 0.001"/>', "0 0 0", 1.0),
        ('<cylinder radius="0.1" length="0.4"/>', "0 0 0", 0.6),
        ('<cylinder radius="0.1" length="0.4"/>', "0 1.5708 0", math.hypot(0.7, 0.1)),
        ('<box size="0.2 0.2 2"/>', "0 0 0.7854", 0.5 + math.hypot(0.1, 0.1)),
    ],
)
def test_footprint_reaches_the_farthest_point_of_a_shape(shape, rpy, reach_m):
    found = measure(base_parts() + part("mast", "fixed", "0.5 0 1", shape, rpy))
    assert found.radius_m == pytest.approx(reach_m, abs=1e-4)


def test_link_with_a_mesh_that_is_not_found_is_named():
    found = measure(base_parts('<mesh filename="package://absent/body.stl"/>'))
    assert found.unread == ("chassis",)
    assert found.radius_m < RADIUS_M
