"""A camera renders again only when its pose or the scene has changed."""

import numpy as np

from bbd_controller.core.kinematics import placed
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.cans import can_at
from bbd_controller.sim.room import Lens
from tests.support.pictures import GREEN


def test_a_kept_scene_gives_the_bytes_of_one_that_is_rendered_again():
    config, lens = configure("color_sequence").config, Lens.of(64, 48, 1.0, 48)
    keeping, rendering = (Camera.of(config, lens, 1, 0.02) for _ in range(2))
    frame, cans, pictures = placed((0, 0, 0.2), 1, 0.3), [can_at(0.6, GREEN)], []
    for tick in range(9):
        if tick == 3:  # Both are changed in place.
            frame[1, 3] += 0.05
        if tick == 6:
            cans[0] = can_at(0.5, GREEN)
        pictures.append(keeping.take(frame, cans, 1 - tick / 20))
        renamed = [can._replace(name=f"can {tick}") for can in cans]
        np.testing.assert_array_equal(pictures[-1], rendering.take(frame, renamed, 1 - tick / 20))
    assert len({each.tobytes() for each in pictures}) == len(pictures)
