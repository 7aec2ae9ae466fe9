"""The shipped brains of the evolved experiments, and those experiments' pages of the manual."""

import re
from pathlib import Path

import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.config import leaves, validate
from bbd_controller.core.files import share_dir
from bbd_controller.core.run_config import RunConfig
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


@pytest.mark.parametrize(
    "name", ["catcher", "preference", "coordination", "intermittency", "navigation"]
)
def test_manual_lists_every_setting_with_its_description(name):
    manual, common = (share_dir() / f"docs/{name}.md").read_text(), dict(leaves(RunConfig))
    for key, field in leaves(type(configure(name).config)):
        if key.startswith("tuning.") and name in ("catcher", "preference", "navigation"):
            assert f"`{key}=" in (share_dir() / "docs/ctrnn.md").read_text()
        elif key.startswith("network.") and name == "navigation":
            assert f"`{key}`" in (share_dir() / "docs/brains.md").read_text()
        elif key not in common and not key.startswith(("evolution.", "arena.")):
            assert re.search(rf"`{key}` \|.*{re.escape(field.description)}", manual), key
