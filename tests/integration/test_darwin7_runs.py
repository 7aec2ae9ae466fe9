"""Darwin VII through the commands: subjects, bags and reports."""

import csv
from pathlib import Path

import pytest

from bbd_controller.core.files import share_dir
from tests.support.own import invoke


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run of the shipped anatomy with one more area, from a file that is then deleted."""
    text = (share_dir() / "config/anatomy/darwin7.yaml").read_text()
    text = text.replace("\nareas:\n", "\nareas:\n  Echo: {shape: [5, 5]}\n")
    text += "  - {from: Collic, to: Echo, wiring: nontopographic, weight: 0.05}\n"
    (anatomy := tmp_path_factory.mktemp("anatomy") / "mine.yaml").write_text(text)
    options = "--brain", anatomy, "--duration", 420, "--seed", 2
    outcome = invoke(
        "run", "darwin7", "--no-ros", *options, "--out", tmp_path_factory.mktemp("run")
    )
    anatomy.unlink()
    return outcome


@pytest.fixture(scope="module")
def later(trained, tmp_path_factory):
    """A shorter run of the saved subject."""
    options = "--brain", trained["subject"], "--duration", 60, "--seed", 9
    return invoke("run", "darwin7", "--no-ros", *options, "--out", tmp_path_factory.mktemp("later"))


def test_saved_subject_keeps_what_it_learned_and_goes_on_learning(trained, later):
    assert trained["encounters"][0]["response"] == "none"
    assert later["encounters"][0]["response"] != "none"
    assert Path(later["subject"]).read_bytes() != Path(trained["subject"]).read_bytes()
    assert invoke("replay", later["bag"])["identical"]
    trials = "evaluate", "darwin7", "--trials", 12
    scores = invoke(*trials, "--brain", trained["subject"])
    assert (scores["success_rate"] > 0.9, scores["naive"]) == (True, False)
    assert invoke(*trials)["success_rate"] == 0


def test_bag_is_small_and_replays_from_any_time_and_a_lesion_diverges(trained):
    size_mb = sum(path.stat().st_size for path in Path(trained["bag"]).iterdir()) / 1e6
    assert size_mb * 3600 / trained["time_s"] < 500
    assert invoke("replay", trained["bag"], "--start", 200)["identical"]
    lesioned = invoke("replay", trained["bag"], "--start", 200, "--set", "tuning.lesion=IT,Aud")
    assert lesioned["parted_s"] >= 200


def test_report_has_its_figures_and_the_area_that_the_user_added(later):
    analysis = invoke("analyze", later["bag"], "--csv")
    page = Path(analysis["report"]).read_text()
    for words in ("19 areas", "mean rate", "retina saw", "weights have changed", "learning curve"):
        assert words in page
    with open(Path(analysis["csv"], "brain.csv")) as file:
        assert max(float(row["Echo_mean[0]"]) for row in csv.DictReader(file)) > 0.1


def test_table_has_a_row_for_each_block(trained):
    with open(Path(trained["out"], "encounters.csv")) as file:
        assert len(list(csv.DictReader(file))) == trained["blocks_met"] > 15
