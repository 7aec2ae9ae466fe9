"""`bbd train`: it learns, holds takes out, resumes, and stops when it diverges."""

from pathlib import Path

import numpy as np
import pytest

from bbd_controller.cli.train import train
from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.learning import training_run
from bbd_controller.learning.descent import Diverged
from bbd_controller.recording.demonstrations.loading import read_demonstrations
from bbd_controller.runtime.configure import configure
from tests.support.own import here
from tests.support.predictive import sheet_rows, write_sheet

SHORT = {"primitives": ["training.epochs=200"], "rooms": ["training.epochs=100", "duration_s=30"]}


@pytest.fixture
def takes(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    for number in range(5):
        write_sheet(folder / f"swing_{number}.csv", sheet_rows(phase=number / 10))
    return folder


def taught(takes, out, *settings, name="primitives", **options):
    paths = [takes] if name == "primitives" else []
    train(name, paths, assignments=[*SHORT[name], *settings], out=Path(out), **options)
    return {
        key: value.tobytes() for key, value in load_brain(Path(out, "brain.npz")).arrays.items()
    }


def test_command_learns_sheets_and_tests_on_a_take_that_it_held_out(takes):
    result = here("train", "primitives", takes, "--set", "training.epochs=400")
    assert (result["takes"], result["held_out"], result["movements"]) == (5, 1, ["swing"])
    assert 0 < result["error"] != result["held_out_error"] < 0.1
    assert "Training in" in result["stderr"]
    assert load_brain(Path(result["brain"])).header.family == "predictive"


@pytest.mark.parametrize(("name", "looks"), [("primitives", 3), ("rooms", 2), ("rooms", 5)])
def test_interrupted_training_resumes_to_the_same_bytes(name, looks, takes, monkeypatch):
    whole, descend, left = taught(takes, "whole", name=name), training_run.descend, [looks]

    def interrupted(*arguments):
        for progress in descend(*arguments):
            yield progress
            left[0] -= 1
            if not left[0]:
                raise KeyboardInterrupt

    monkeypatch.setattr(training_run, "descend", interrupted)
    with pytest.raises(KeyboardInterrupt):
        taught(takes, "parts", name=name)
    assert not Path("parts/brain.npz").exists()
    assert taught(takes, "parts", name=name, resume=True) == whole


def test_diverging_training_stops_and_goes_on_from_its_last_good_checkpoint(takes):
    good = taught(takes, "out")
    with np.load("out/checkpoint.npz") as kept:
        before = kept["parameters"]
    with pytest.raises(Diverged, match=r"at epoch 200, and .* below 50, .*checkpoint.npz is kept"):
        taught(takes, "out", "training.epochs=2000", "training.rate=50", resume=True)
    with np.load("out/checkpoint.npz") as kept:
        assert (kept["parameters"] == before).all()
    assert taught(takes, "out", resume=True) == good
    assert taught(takes, "out", "training.epochs=300", resume=True) != good


def test_training_that_diverges_at_once_leaves_no_brain(takes):
    with pytest.raises(Diverged):
        taught(takes, "out", "training.rate=1000")
    assert [path.name for path in Path("out").iterdir()] == ["checkpoint.npz"]


def test_nothing_is_overwritten_or_resumed_with_other_takes_or_settings(takes):
    with pytest.raises(UserError, match="no training to resume"):
        taught(takes, "out", resume=True)
    taught(takes, "out")
    with pytest.raises(UserError, match="exists already"):
        taught(takes, "out")
    with pytest.raises(UserError, match=r"begun with network.fast=28, not 9"):
        taught(takes, "out", "network.fast=9", resume=True)
    with pytest.raises(UserError, match=r"past training.epochs=100"):
        taught(takes, "out", "training.epochs=100", resume=True)
    write_sheet(takes / "swing_0.csv", sheet_rows(phase=9))
    with pytest.raises(UserError, match="begun with checksum"):
        taught(takes, "out", resume=True)
    Path("out/checkpoint.npz").write_bytes(b"PK")
    with pytest.raises(UserError, match="is damaged"):
        taught(takes, "out", resume=True)


def test_a_held_out_take_has_no_part_in_the_brain(takes):
    config = configure("primitives", assignments=["training.epochs=20"]).config
    own = read_demonstrations([takes], config, print)
    brain = training_run.complete(
        first := DemonstrationTraining(config, own, 0), config.training, 0
    )
    first.held[0].values[:] *= 2
    again = training_run.complete(DemonstrationTraining(config, own, 0), config.training, 0)
    assert all((brain.arrays[name] == array).all() for name, array in again.arrays.items())


def test_experiment_that_is_not_trained_says_which_are():
    with pytest.raises(UserError, match="these are: imitation, primitives, rooms"):
        train("catcher")


def test_several_trainings_are_ranked_by_their_held_out_error(takes):
    command = "train", "primitives", takes, "--set", "training.epochs=50", "--workers", 1
    result = here(*command, "--runs", 3, "--seed", 4)
    errors = {run["seed"]: run["held_out_error"] for run in result["runs"]}
    assert sorted(errors) == [4, 5, 6]
    assert result["held_out_error"] == errors[result["seed"]] == min(errors.values())
    alone = here(*command, "--seed", result["seed"])
    assert Path(result["brain"]).read_bytes() == Path(alone["brain"]).read_bytes()
