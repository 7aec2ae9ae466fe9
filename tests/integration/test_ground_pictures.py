"""`bbd ground` does not take an unusable picture for one with no objects."""

from pathlib import Path

import pytest
from PIL import Image

from bbd_controller.cli.spatial_language import ground
from bbd_controller.core.errors import UserError
from tests.support.camera_faults import COVERED, GLARE, MONO


@pytest.mark.parametrize(
    ("picture", "flaw"), [(COVERED, "black"), (GLARE, "saturated"), (MONO[..., 0], "grey")]
)
def test_unusable_picture_is_refused_by_name(picture, flaw):
    Image.fromarray(picture).save("table.jpg")
    with pytest.raises(UserError, match=f"table.jpg is {flaw}"):
        ground(["red left of green"], picture=Path("table.jpg"))
    assert not Path("runs").exists()
