"""Colour against its surroundings, and the adapters that use it."""

import colorsys

import cv2
import numpy as np
import pytest

from bbd_controller.adapters import surroundings
from bbd_controller.adapters.ball import Ball, find_ball
from bbd_controller.adapters.colour_retina import ColourRetina
from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.hues import HueColumns, hue_grid
from bbd_controller.adapters.surroundings import contrast
from tests.support.lighting import relit

RED, YELLOW, GREEN, BLUE = (210, 35, 35), (230, 220, 40), (35, 170, 45), (35, 65, 210)
FLOORS = {
    "black": (40, 40, 40),
    "oak": (190, 140, 90),
    "mahogany": (110, 48, 32),
    "red carpet": (140, 80, 80),
    "vivid cyan": (20, 170, 190),
}
LIGHTS = {"daylight": (6500,), "dim": (6500, 0, 0.3), "2700 K": (2700, 0.5), "3000 K": (3000, 0)}


def room(floor, *discs):
    """A pale wall above a grained floor. Each disc is a colour, x, y and a radius."""
    random = np.random.default_rng(0)
    picture = floor * random.uniform(0.8, 1.1, (120, 1, 1)) * np.linspace(0.8, 1, 160)[:, None]
    picture[:40] = 205, 203, 198
    for colour, x, y, radius in discs:
        cv2.circle(picture, (x, y), radius, colour, -1)
    picture = cv2.GaussianBlur(picture, (0, 0), 0.8) + random.normal(0, 3, picture.shape)
    return picture.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("floor", FLOORS)
def test_objects_stand_out_with_their_hues_and_the_floor_does_not(floor, light):
    discs = [(rgb, 20 + 40 * n, 80, 10) for n, rgb in enumerate((RED, YELLOW, GREEN, BLUE))]
    hue, excess = contrast(relit(room(FLOORS[floor], *discs), *LIGHTS[light]), 0.35)
    (y, x), is_near = np.indices(hue.shape), False
    for colour, at_x, at_y, radius in discs:
        distance = np.hypot(x - at_x, y - at_y)
        own, is_near = (excess > 0) & (distance < radius + 3), is_near | (distance < radius + 3)
        assert own.sum() > 0.7 * np.pi * radius**2
        error_deg = (2.0 * hue[own] - 360 * colorsys.rgb_to_hsv(*colour)[0] + 180) % 360 - 180
        assert np.abs(np.median(error_deg)) < 10
        # Blur mixes hues at the edge, which stay only if the floor is as vivid as the object.
        assert np.abs(error_deg).max() < (35 if floor == "vivid cyan" else 15)
    assert not excess[~is_near].any()


@pytest.mark.parametrize("radius", [15, 40, 55, 65, 80, 200])
def test_lamp_is_seen_however_much_of_the_first_picture_it_fills(radius):
    left, right, *other = Colours([0, 120]).adapt(room(FLOORS["oak"], (RED, 80, 60, radius)))
    diameter = 2 * min(radius, 78) / 160
    assert [left, right] == pytest.approx([diameter / (diameter + 0.1) / 2] * 2, abs=0.02)
    assert not any(other)


def test_lamp_is_one_compact_patch_and_not_all_that_is_red():
    alone = room(FLOORS["oak"], (RED, 30, 50, 8))
    cluttered = room(FLOORS["oak"], (RED, 30, 50, 8), (RED, 140, 90, 4))
    cluttered[20:26, 70:150] = RED
    np.testing.assert_allclose(*map(Colours([0, 120]).adapt, (alone, cluttered)), atol=0.01)


def test_retina_answers_to_a_red_card_and_not_to_a_red_floor_or_a_hand():
    picture = room(FLOORS["mahogany"], (RED, 40, 60, 12), ((224, 160, 120), 120, 60, 12))
    red, green = ColourRetina().adapt(relit(picture, 2700, 0.5))
    assert red[20:28, 20:28].min() > 0.8
    assert not red[:, 34:].any()
    assert not green.any()


def test_retina_shows_a_dim_red_card_without_holes_beside_reddish_wood():
    picture = room((125, 72, 50), ((125, 22, 22), 80, 40, 20))
    small = cv2.resize(picture, (96, 72), interpolation=cv2.INTER_NEAREST)  # It keeps its noise.
    assert ColourRetina().adapt(small)[0, 5:19, 41:55].min() > 0.5


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("floor", FLOORS)
def test_ball_is_found_and_not_the_floor_or_the_hand_that_holds_it(floor, light):
    hand = (224, 160, 120), 120, 50, 16
    held, empty = (room(FLOORS[floor], hand, *ball) for ball in ([(RED, 120, 30, 7)], []))
    assert find_ball(relit(held, *LIGHTS[light]), 0) == pytest.approx((0.5, 0.5), abs=0.02)
    assert np.isnan(find_ball(relit(empty, *LIGHTS[light]), 0)).all()


def test_dark_brown_is_not_red():
    picture = room((240, 240, 240), ((55, 20, 25), 40, 80, 12), ((130, 20, 25), 120, 80, 12))
    excess = contrast(picture, 0.2, is_upright=False).excess
    assert not excess[72:88, 32:48].any()
    assert excess[73:88, 113:128].all()


@pytest.mark.parametrize("size", [(1, 1), (2, 700), (700, 2)])
def test_any_size_of_read_only_picture_is_taken(size):
    picture = np.broadcast_to(np.uint8(128), (*size, 3))
    for adapter in Colours([0, 120]), ColourRetina(), HueColumns([0.5], 36, 4, 0.35):
        assert not adapter.adapt(picture).any()
    assert not hue_grid(picture, (24, 48, 48), 0.2).any()
    assert np.isnan(find_ball(picture, 0)).all()


@pytest.mark.parametrize(
    "make",
    [
        ColourRetina,
        lambda: Colours([0, 120]),
        lambda: HueColumns([0.5], 36, 4, 0.35),
        lambda: Ball(0, np.zeros(2)),
    ],
)
def test_nothing_is_compiled_in_the_first_tick(make, monkeypatch):
    surroundings._kernels.cache_clear()
    adapter = make()
    monkeypatch.delattr(surroundings, "compiled")
    assert adapter.adapt(room(FLOORS["oak"], (RED, 40, 60, 12))).any()
