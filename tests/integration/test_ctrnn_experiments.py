"""What the catcher and the preference agent have in common: commands, shipped brains, manuals."""

import re
from pathlib import Path

import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.config import flatten, leaves
from bbd_controller.core.files import share_dir
from bbd_controller.core.run_config import RunConfig
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import load_experiment
from tests.support.own import here

BOTH = pytest.mark.parametrize("name", ["catcher", "preference"])


@pytest.mark.parametrize(
    "name", ["catcher", "catcher_self", "preference", "preference_arduino", "preference_turtlebot3"]
)
def test_shipped_brain_was_evolved_under_its_config_by_the_command_named_there(name):
    settings = flatten(configure(name.partition("_")[0], name).config, defaults=False)
    origin = load_brain(Path(settings.pop("brain"))).header.origin
    assert origin["config"] == settings
    assert f"brain: {origin['command']}\n" in (share_dir() / f"config/{name}.yaml").read_text()


@BOTH
def test_evolved_brain_can_be_evaluated(name, tmp_path):
    short = "--set", "evolution.generations=2", "--workers", "1"
    brain = here("evolve", name, *short, "--out", tmp_path)["brain"]
    result = here("evaluate", name, "--brain", brain, "--trials", "70")
    assert result["trials"] == 70
    assert 0 <= result["success_rate"] < 0.85


@BOTH
def test_manual_lists_every_setting_with_its_description(name):
    manual, common = (share_dir() / f"docs/{name}.md").read_text(), dict(leaves(RunConfig))
    for key, field in leaves(load_experiment(name).config_type):
        if key.startswith("tuning."):
            assert f"`{key}=" in (share_dir() / "docs/ctrnn.md").read_text()
        elif key not in common and not key.startswith("evolution."):
            assert re.search(rf"`{key}` \|.*{re.escape(field.description)}", manual), key
