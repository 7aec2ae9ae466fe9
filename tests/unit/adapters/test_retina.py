"""Darwin VII's retina, on the pictures of a webcam in an ordinary room."""

import numpy as np
import pytest

from bbd_controller.adapters.retina import Retina
from bbd_controller.core.kinematics import placed
from bbd_controller.core.room import Room
from bbd_controller.core.scene import Handle
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.blocks import SIDE_M, blobs, stripes
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import Arena

CAMERA = configure("darwin7").config.camera
LENS = Lens.of(160, 120, CAMERA.view_rad, 120)
FLOORS = "black", "grey", "carpet", "wood"
ROOM = Arena(walls=True, length_m=3, width_m=3, margin_m=0)


def rates(room, top=None, x_m=0.0, tilt_rad=1.25):
    camera = Camera(LENS, room, 100, 0.2, 0.02, arena=ROOM)
    frame = placed((x_m, 0, CAMERA.height_m), 1, tilt_rad)
    blocks = []
    if top:
        patches = top(np.random.default_rng(0))
        blocks = [Handle("", 0.08, 0, SIDE_M, (0, 0, 0), None, "cube", 0.2, patches=patches)]
    return Retina(CAMERA).adapt(camera.take(frame, blocks))


@pytest.mark.parametrize("top", [blobs, stripes])
@pytest.mark.parametrize(
    "room",
    [
        *[{"floor": floor} for floor in FLOORS],
        {"floor": "wood", "light_k": 2700, "white_balance": 0.5},
        {"floor": "grey", "exposure_ev": -1},
        {"floor": "grey", "exposure_ev": 1},
        {"floor": "grey", "gamma": 1},
    ],
    ids=str,
)
def test_a_pattern_gives_the_same_rates_in_any_room(room, top):
    ideal = Room(floor="black", auto_exposure=False, exposure_ev=0, shadow=0, light_k=6500)
    expected, seen = rates(ideal, top), rates(Room(**room), top)
    assert expected.sum() > 100
    assert np.abs(seen - expected).sum() < 0.25 * expected.sum()


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("x_m", [0.0, 1.0, 1.15, 1.3])
def test_floor_and_pale_wall_give_no_rates(floor, x_m):
    assert rates(Room(floor=floor, wall_albedo=0.85), x_m=x_m, tilt_rad=0.7).max() < 0.01


@pytest.mark.parametrize("shape", [(64, 64), (480, 640), (640, 480, 3), (32, 48), (128, 160, 3)])
def test_retina_takes_the_middle_square_of_any_image(shape):
    image, side = np.zeros(shape, np.uint8), min(shape[:2])
    top, left = (shape[0] - side) // 2 + side // 4, (shape[1] - side) // 2 + side // 2
    image[top : top + side // 4, left : left + side // 4] = 255
    retina = Retina(CAMERA)
    assert retina.is_valid(image)
    seen, expected = retina.adapt(image), np.zeros((64, 64), bool)
    expected[16:32, 32:48] = True
    assert seen.dtype == np.float32
    assert np.array_equal(seen > 0.7, expected)
    assert not seen[~expected].any()


def test_what_is_darker_than_the_white_level_gives_lower_rates():
    image = np.zeros((64, 64), np.uint8)
    image[20:32, 20:32] = 1
    levels = CAMERA.white_level * np.array([0.5, 1, 2])
    dim, white, bright = (Retina(CAMERA).adapt(image * np.uint8(each)).max() for each in levels)
    assert dim == pytest.approx(white * 0.5**2.2, rel=0.01)
    assert bright == white
