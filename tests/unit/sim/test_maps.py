"""Maps as Nav2's map_saver writes them, and as people then edit them."""

import cmath
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bbd_controller.core.config import changed, flatten, validate
from bbd_controller.core.errors import UserError
from bbd_controller.sim import walls
from bbd_controller.sim.free_space import free_space
from bbd_controller.sim.settings import Arena
from tests.support.maps import FREE, OCCUPIED, UNKNOWN, save_map

# A room of 4 x 3 m with a table, by the cells' edges.
CORNERS_M = [
    0.5 + 0.5j,
    4.5 + 0.5j,
    4.5 + 3.5j,
    0.5 + 3.5j,
    1.5 + 2.5j,
    2.5 + 2.5j,
    2.5 + 3j,
    1.5 + 3j,
]


def room():
    pixels = np.full((80, 100), UNKNOWN, np.uint8)
    pixels[9:71, 9:91], pixels[10:70, 10:90] = OCCUPIED, FREE
    pixels[20:30, 30:50], pixels[21:29, 31:49] = OCCUPIED, UNKNOWN
    return pixels


def assert_corners(path, expected_m=CORNERS_M, within_m=1e-5):
    found_m = walls.ends_m(Arena(map=path))[:, 0]
    assert len(found_m) == len(expected_m)
    assert abs(found_m[:, None] - expected_m).min(axis=0).max() < within_m


def by_kind(free, unknown, occupied):
    return np.array([occupied, unknown, free], np.uint8)[np.searchsorted([0, UNKNOWN], room())]


FORMS = {
    "pgm": (room(), {}),
    "png": (room(), {"suffix": "png"}),
    "bmp": (room(), {"suffix": "bmp"}),
    "colour": (Image.fromarray(room()).convert("RGB"), {"suffix": "png"}),
    "palette": (Image.fromarray(room()).convert("P"), {"suffix": "png"}),
    "16 bits": (room().astype(np.uint16) * 257, {"suffix": "png"}),
    "ROS 1": (room(), {"free_thresh": 0.196, "image": "/home/lab/maps/map.pgm"}),
    "negate": (255 - room(), {"negate": 1}),
    "negate in words": (255 - room(), {"negate": "true"}),
    "raw": (by_kind(0, 255, 100), {"mode": "raw"}),
    "scale": (
        by_kind([240] * 3 + [255], [255] * 3 + [0], [0] * 3 + [255]),
        {"mode": "scale", "suffix": "png"},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_map_gives_the_same_walls(form):
    pixels, keys = FORMS[form]
    assert_corners(save_map("map", pixels, **keys))


def test_origin_is_the_lower_left_corner_and_the_map_turns_about_it():
    expected_m = -2 + 1j + 2 * np.array(CORNERS_M) * cmath.rect(1, 0.7)
    assert_corners(save_map("map", room(), (-2, 1, 0.7), cell_m=0.1), expected_m)


def test_speckle_streaks_and_ragged_walls_leave_the_same_room():
    pixels = room()
    pixels[40, 20], pixels[55, 60:62], pixels[45:47, 80] = OCCUPIED, OCCUPIED, OCCUPIED
    pixels[50, 15:45] = UNKNOWN  # Between two rays.
    pixels[70:78, 40] = FREE  # A ray that went through the wall.
    pixels[10, 14:86:5], pixels[9, 16:86:5] = OCCUPIED, FREE
    assert_corners(save_map("map", pixels), within_m=0.051)


def test_dotted_wall_and_chair_leg_are_kept_and_a_speck_on_request():
    pixels = room()
    pixels[10:70:3, 70], pixels[50:52, 30:32], pixels[50, 50] = OCCUPIED, OCCUPIED, OCCUPIED
    usual, strict = (
        free_space(Arena(map=save_map("map", pixels), **more), 0.02, 0.02, (1, 1))
        for more in ({}, {"speckle_m2": 0})
    )
    behind_dots_m, leg_m, speck_m = 4 + 2j, 1.55 + 1.45j, 2.525 + 1.475j
    assert (usual.clearance_m([behind_dots_m, leg_m, speck_m]) > 0).tolist() == [False, False, True]
    assert strict.clearance_m(speck_m) == 0


def test_settings_keep_the_walls_of_a_map_that_is_gone_but_not_for_another_map():
    arena = Arena(map=save_map("map", room()))
    save_map("map", room()[:, ::-1])
    assert validate(flatten(arena), Arena).traced != arena.traced  # The file is read again.
    for name in "map.pgm", "map.yaml":
        Path(name).unlink()
        assert validate(flatten(arena), Arena) == arena
    with pytest.raises(UserError, match=r"there is no file .*other\.yaml"):
        changed(arena, {"map": "other.yaml"}, "")
    with pytest.raises(UserError, match="damaged"):
        changed(arena, {"traced": arena.traced[:-7]}, "")


def dots(side):
    pixels = np.full((side, side), FREE, np.uint8)
    pixels[np.ix_(*[np.arange(side) % 8 < 3] * 2)] = OCCUPIED
    return pixels


@pytest.mark.parametrize(
    ("pixels", "keys", "message"),
    [
        (room(), {"image": "lost.pgm"}, r"names the image lost\.pgm, and there is no file"),
        (room(), {"image": "map.yaml"}, "cannot be read as a PGM"),
        (room(), {"resolution": "0,05"}, "resolution should be a valid number"),
        (room(), {"origin": [0, 0]}, r"origin should be \[x, y, yaw\]"),
        (room(), {"free_thresh": 0.7}, "free_thresh should be below"),
        (room(), {"resolution": 5}, "too large"),
        (Image.new("1", (4097, 4096)), {"suffix": "png"}, "may have 16,777,216 cells"),
        (dots(500), {}, "over 10,000 walls"),
        (np.full((9, 9), UNKNOWN, np.uint8), {}, "has no free space"),
    ],
)
def test_map_that_cannot_be_used_is_named(pixels, keys, message):
    with pytest.raises(UserError, match=message):
        Arena(map=save_map("map", pixels, **keys))
