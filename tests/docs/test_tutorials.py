"""The tutorials give the results that they promise. test_docs.py runs all their commands."""

import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bbd_controller.cli.main import app
from tests.support.manual import ROOT, File, page
from tests.support.own import EXAMPLES, PHOTOTAXIS, copy_examples, invoke


def prepare(tutorial):
    """Save the page's files, and return the arguments of its `bbd` commands."""
    steps = page(name := f"docs/tutorials/{tutorial}.md").steps
    for file in (step for step in steps if isinstance(step, File)):
        Path(file.name).write_text(file.text, encoding="utf-8")
    return [each.words[1:] for each in page(name).commands if each.words[0] == "bbd"]


def test_tutorial_shows_the_example_which_is_under_30_lines():
    prepare("own_brain")
    assert Path("vehicle.py").read_text() == (text := (EXAMPLES / "vehicle.py").read_text())
    assert len(text.splitlines()) < 30


@pytest.mark.parametrize("tutorial", ["simulate", "own_brain", "own_task"])
def test_commands_print_the_output_that_is_shown(tutorial):
    shutil.copytree(EXAMPLES, "examples")
    printed = ""
    for words in prepare(tutorial):
        if not re.search(r"^evolve|^analyze|--view|\.npz", " ".join(words)):  # These show none.
            words += ["--workers=1"] * (words[0] in ("evaluate", "sweep"))
            printed += CliRunner().invoke(app, words, catch_exceptions=False).stdout
    text = (ROOT / f"docs/tutorials/{tutorial}.md").read_text(encoding="utf-8")
    shown = re.findall(r"```text\n(.*?)```", text, re.DOTALL)
    assert shown
    assert [block for block in shown if block not in printed] == []


def test_evolution_improves_the_vehicle():
    *_, evolve, evaluate = prepare("own_brain")
    invoke(*evolve, "--set=evolution.generations=8", "--workers=1")
    evaluate += ["--trials=30", "--workers=1"]
    before, after = invoke(*evaluate, "--brain=vehicle.py:Vehicle"), invoke(*evaluate)
    assert after["fitness"] > before["fitness"]


def test_evolved_brain_succeeds_at_the_tutorials_task():
    evolve, evaluate, *_ = prepare("own_task")
    invoke(*evolve, "--workers=1")
    assert invoke(*evaluate, "--workers=1")["success_rate"] >= 0.95


@pytest.mark.parametrize("setting", ["lamp_m=0.7", "lamp_m=1.5", "duration_s=45"])
def test_vehicle_stays_by_the_lamp_because_it_veers(setting):
    copy_examples()
    scored = "evaluate", PHOTOTAXIS, "--set", setting, "--trials=20", "--seed=7", "--workers=1"
    assert invoke(*scored)["success_rate"] >= 0.95
    assert invoke(*scored, "--set=tuning.veer=0")["success_rate"] <= 0.2
