"""The shipped brains of the evolved experiments, and those experiments' pages of the manual."""

from pathlib import Path

import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.config import validate
from bbd_controller.core.files import share_dir
from bbd_controller.runtime.configure import configure


@pytest.mark.parametrize(
    "name",
    [
        *("phonotaxis", "phonotaxis_noisy", "phonotaxis_thesis", "catcher", "catcher_self"),
        *("preference", "preference_arduino", "preference_turtlebot3", "intermittency"),
        "navigation",
    ],
)
def test_shipped_brain_was_evolved_under_its_config_by_the_command_named_there(name):
    config = configure(name.partition("_")[0], name).config
    origin = load_brain(Path(config.brain)).header.origin
    assert validate(origin["config"] | {"brain": config.brain}, type(config)) == config
    assert f"brain: {origin['command']}\n" in (share_dir() / f"config/{name}.yaml").read_text()
