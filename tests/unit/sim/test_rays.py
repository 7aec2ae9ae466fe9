"""The ray caster traces a solid, and its shadow, only within the pixels of their boxes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.kinematics import placed
from bbd_controller.sim.cards import seen_from
from bbd_controller.sim.rays import covered

SHAPE, FOCAL_PX = (48, 64), 40.0


@settings(max_examples=200)
@given(st.integers(0, 2**32), st.floats(0.01, 1))
def test_no_point_of_a_sheared_box_is_seen_outside_its_pixels(seed, size_m):
    random = np.random.default_rng(seed)
    frame = placed((0, 0, 0.3), 2, random.uniform(0, 7)) @ placed((0, 0, 0), 1, random.random())
    centre_m, edges_m = random.uniform(-1, 1, 3), random.uniform(-size_m, size_m, (3, 3))
    points_m = centre_m + random.uniform(-2, 2, (2000, 3)).clip(-1, 1) @ edges_m
    ahead_m, left_m, up_m = seen_from(frame, points_m).T
    spans = covered(frame, (centre_m, *edges_m), FOCAL_PX, SHAPE)
    for span, size, aside_m in zip(spans, SHAPE, (up_m, left_m), strict=True):
        pixels = np.floor(size / 2 - FOCAL_PX * aside_m / ahead_m)[ahead_m > 0]
        assert set(pixels) & set(range(size)) <= set(span)


def test_a_box_ahead_gets_no_more_pixels_than_it_needs_and_one_behind_none():
    edges_m = 0.1 * np.eye(3)
    ahead, behind = (covered(np.eye(4), ((x, 0, 0), *edges_m), FOCAL_PX, SHAPE) for x in (1, -1))
    assert ahead == (range(19, 29), range(27, 37))  # 4.4 pixels either side of the middle.
    assert behind == (range(0), range(0))
