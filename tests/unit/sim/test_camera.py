"""The simulated webcam, with each of its two renderers."""

import cmath
import math
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.kinematics import placed
from bbd_controller.core.room import DRAWN_FLOORS, Room
from bbd_controller.core.scene import Handle, Patch
from bbd_controller.sim.blocks import SIDE_M, stripes
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import OPEN_FLOOR, Arena
from tests.support.physics import in_each_physics, needs_mujoco

LENS, HEIGHT_M = Lens.of(160, 120, 0.6, 120), 0.3
IDEAL = {
    "floor": "black",
    "light_k": 6500,
    "shadow": 0,
    "auto_exposure": False,
    "exposure_ev": 0,
    "white_balance": 0,
    "gamma": 2.2,
    "blur_px": 0,
}
WHITE_TOP = (Patch(0, 0, SIDE_M, SIDE_M, False),)


def camera(physics, seed=0, noise=0.0, arena=OPEN_FLOOR, **room):
    return Camera(LENS, Room(**IDEAL | room), seed, 0.1, noise, physics, arena)


def frame(tilt_rad, place_m=0j, heading_rad=0.0):
    level = placed((place_m.real, place_m.imag, HEIGHT_M), 2, heading_rad)
    return level @ placed((0, 0, 0), 1, tilt_rad)


def block(place_m, yaw_rad=0.0, top=WHITE_TOP):
    x_m, y_m = place_m.real, place_m.imag
    return Handle("block", x_m, y_m, SIDE_M, (0, 0, 0), None, "cube", yaw_rad, patches=top)


ideal_camera = cache(camera)


@in_each_physics
@settings(max_examples=25)
@given(st.floats(0.12, 0.2), st.floats(-0.03, 0.03), st.floats(0, 7), st.floats(-3, 3))
def test_a_block_is_drawn_where_a_pinhole_projects_it(physics, x_m, y_m, yaw_rad, heading_rad):
    tilt_rad, lens_m = 1.0, 1 + 2j
    seen = block(lens_m + complex(x_m, y_m) * cmath.rect(1, heading_rad), yaw_rad + heading_rad)
    is_white = (
        ideal_camera(physics).take(frame(tilt_rad, lens_m, heading_rad), [seen])[..., 1] > 200
    )
    corners = complex(x_m, y_m) + SIDE_M / 2 * (1 + 1j) * 1j ** np.arange(4) * np.exp(1j * yaw_rad)
    drop_m, sin, cos = HEIGHT_M - SIDE_M, math.sin(tilt_rad), math.cos(tilt_rad)
    scale = LENS.focal_px / (corners.real * cos + drop_m * sin)
    pixels = (-corners.imag + 1j * (drop_m * cos - corners.real * sin)) * scale + 79.5 + 59.5j
    crosses = (pixels.conj() * np.roll(pixels, -1)).imag
    centre = ((pixels + np.roll(pixels, -1)) * crosses).sum() / (3 * crosses.sum())
    rows, columns = np.nonzero(is_white)
    assert len(rows) == pytest.approx(abs(crosses.sum()) / 2, rel=0.04)
    assert abs(np.mean(columns + 1j * rows) - centre) < 0.3


@in_each_physics
@pytest.mark.parametrize(("yaw_rad", "axis"), [(0.0, 1), (math.pi / 2, 0)])
def test_stripes_turn_with_their_block(physics, yaw_rad, axis):
    striped = block(0.08, yaw_rad, stripes(np.random.default_rng(0)))
    is_white = ideal_camera(physics).take(frame(1.25), [striped])[..., 1] > 200
    across, along = (np.diff(is_white, axis=each).sum() for each in (axis, 1 - axis))
    assert across > 4 * along > 0


@in_each_physics
def test_nothing_behind_the_lens_is_seen(physics):
    take = ideal_camera(physics).take
    assert np.array_equal(take(frame(0.1), [block(-0.5)]), take(frame(0.1), []))


@pytest.mark.parametrize("gamma", [1.0, 2.2])
def test_half_the_light_gives_the_level_that_gamma_predicts(gamma):
    picture = camera("kinematic", gamma=gamma).take(frame(1.25), [block(0.08)], light=0.5)
    assert picture.max() == pytest.approx(255 * 0.5 ** (1 / gamma), abs=1)


def test_noise_has_its_deviation():
    noisy, clean = (camera("kinematic", noise=each).take(frame(1), []) for each in (0.02, 0))
    assert (noisy.astype(int) - clean).std() == pytest.approx(0.02 * 255, rel=0.1)


@in_each_physics
def test_automatic_exposure_brings_dim_light_back_to_mid_grey_after_a_lag(physics):
    take = camera(physics, floor="grey", auto_exposure=True).take
    levels = [take(frame(1), [], light).mean() for light in [1.0] + [0.3] * 40]
    assert levels[0] == pytest.approx(255 * 0.18 ** (1 / 2.2), abs=3)
    assert levels[1] < 0.7 * levels[0]
    assert levels[-1] == pytest.approx(levels[0], abs=2)


@in_each_physics
def test_warm_light_reddens_a_grey_floor_until_it_is_balanced(physics):
    def redness(**room):
        red, _, blue = camera(physics, floor="grey", **room).take(frame(1), []).mean(axis=(0, 1))
        return red / blue

    assert redness(light_k=2700) > 1.8 * redness()
    assert redness(light_k=2700, white_balance=1) == pytest.approx(redness(), abs=0.05)


@in_each_physics
def test_seed_decides_the_room(physics):
    def picture(seed):
        return Camera(LENS, Room(), seed, 0.1, 0.02, physics).take(frame(0.4), [block(0.5)])

    assert np.array_equal(picture(1), picture(1))
    assert len({tuple(picture(seed).mean(axis=(0, 1)).round()) for seed in range(4)}) == 4


@needs_mujoco
@pytest.mark.parametrize("floor", DRAWN_FLOORS)
def test_both_renderers_draw_the_same_room(floor):
    arena = Arena(walls=True, length_m=3, width_m=3, margin_m=0)
    can = Handle("can", 0.9, 0.1, 0.12, (0.1, 0.8, 0.1), None, "can", height_m=0.2)
    lamp = Handle("lamp", 1.2, -0.25, 0.15, (0.9, 0.2, 0.2), 0.2, glows=True)
    fast, opengl = (
        camera(physics, 1, arena=arena, floor=floor, shadow=0.3, light_k=4000)
        .take(frame(0.25), [can, lamp, block(0.6 - 0.1j, 0.5)])
        .astype(np.float32)[52:]  # Below the wall, which in MuJoCo may be a photograph.
        for physics in ("kinematic", "mujoco")
    )
    difference = np.abs(cv2.blur(fast - opengl, (9, 9)))
    assert difference.mean() < 0.2 * fast.std()


@in_each_physics
def test_wall_hides_what_is_behind_it_and_not_what_is_before_it(physics):
    def lamp_pixels(x_m, y_m, arena):
        lamp = Handle("lamp", x_m, y_m, 0.2, (1.0, 0.0, 1.0), 0.2, glows=True)
        seen = camera(physics, arena=arena).take(frame(0), [lamp]).astype(int)
        return (seen[..., 2] - seen[..., 1] > 150).sum()

    screen = Arena(segments=[[1, 0, 1, 2], [-1, -2, -1, 2]])  # It covers the left half of the view.
    whole = lamp_pixels(1.5, 0, OPEN_FLOOR)
    assert whole > 100
    assert lamp_pixels(1.5, 0, screen) == pytest.approx(whole / 2, rel=0.15)
    assert lamp_pixels(1.5, 0.3, screen) == 0
    assert lamp_pixels(0.8, 0.2, screen) == pytest.approx(
        lamp_pixels(0.8, 0.2, OPEN_FLOOR), rel=0.1
    )


@in_each_physics
def test_a_picture_of_ones_own_is_the_floor(physics):
    cv2.imwrite("my floor.png", np.full((30, 50, 3), (200, 120, 40), np.uint8))
    seen = camera(physics, floor="my floor.png").take(frame(1.2), [])
    np.testing.assert_allclose(seen.mean(axis=(0, 1)), (40, 120, 200), atol=3)


def test_a_floor_that_is_no_picture_is_refused(tmp_path):
    (tmp_path / "floor.png").write_text("wood")
    with pytest.raises(UserError, match=r"floor\.png is not a picture"):
        camera("kinematic", floor="floor.png")
