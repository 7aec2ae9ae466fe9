"""Darwin VII through the commands: subjects, bags and reports."""

import csv
from pathlib import Path

import pytest

from bbd_controller.core.files import share_dir
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin7.encounters import rightness
from bbd_controller.experiments.darwin7.foraging import meet
from bbd_controller.runtime.configure import configure
from tests.support.helpers import WHEELED
from tests.support.own import here


@pytest.fixture(scope="module")
def raised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raised")
    return here("run", "darwin7", "--no-ros", "--duration", 300, "--seed", 2, "--out", folder)


def test_saved_subject_keeps_what_it_learned_and_goes_on_learning(raised):
    assert raised["encounters"][0]["response"] == "none"
    again = "run", "darwin7", "--no-ros", "--brain", raised["subject"], "--duration", 60
    later = here(*again, "--seed", 9)
    assert later["encounters"][0]["response"] != "none"
    assert Path(later["subject"]).read_bytes() != Path(raised["subject"]).read_bytes()
    assert here("replay", later["bag"])["identical"]
    trials = "evaluate", "darwin7", "--trials", 12
    assert here(*trials, "--brain", raised["subject"])["success_rate"] > 0.9
    assert here(*trials)["success_rate"] == 0


def test_bag_is_small_and_replays_from_anywhere_and_a_lesion_parts_from_it(raised):
    size_mb = sum(path.stat().st_size for path in Path(raised["bag"]).iterdir()) / 1e6
    assert size_mb * 3600 / raised["time_s"] < 500
    assert here("replay", raised["bag"], "--start", 200)["identical"]
    lesioned = here("replay", raised["bag"], "--start", 200, "--set", "tuning.lesion=IT,Aud")
    assert lesioned["parted_s"] >= 200


def test_report_has_the_anatomy_activity_maps_weights_and_learning_curve(raised):
    page = Path(here("analyze", raised["bag"])["report"]).read_text()
    for words in ("18 areas", "mean rate", "retina saw", "weights have changed", "learning curve"):
        assert words in page
    with open(Path(raised["out"], "encounters.csv")) as file:
        assert len(list(csv.DictReader(file))) == raised["blocks_met"] > 15


def test_area_that_a_user_adds_takes_part_and_is_kept_in_the_bag(tmp_path):
    text = (share_dir() / "config/anatomy/darwin7.yaml").read_text()
    text = text.replace("\nareas:\n", "\nareas:\n  Echo: {shape: [5, 5]}\n")
    text += "  - {from: Collic, to: Echo, wiring: nontopographic, weight: 0.05}\n"
    (tmp_path / "mine.yaml").write_text(text)
    outcome = here("run", "darwin7", "--no-ros", "--brain", "mine.yaml", "--duration", 30)
    (tmp_path / "mine.yaml").unlink()
    with open(Path(here("analyze", outcome["bag"], "--csv")["csv"], "brain.csv")) as file:
        assert max(float(row["Echo_mean[0]"]) for row in csv.DictReader(file)) > 0.1


@pytest.mark.parametrize("robot", [name for name in WHEELED if name != "turtlebot3"])
def test_it_learns_by_sight_on_every_shipped_body(robot):
    setup = configure("darwin7", robot=f"sim:{robot}")
    encounters = meet(setup.episode(RunContext(seed=3)), 12)
    for kind in ("good", "bad"):
        assert rightness(encounters, kind)[6:12].sum() >= 5
