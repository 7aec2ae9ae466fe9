"""`bbd train`: it learns, holds data out, resumes, and stops when it diverges."""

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
from tests.support.own import invoke
from tests.support.predictive import sheet_rows, write_sheet

SHORT = {"primitives": ["training.epochs=200"], "rooms": ["training.epochs=100", "duration_s=30"]}


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "demonstrations").mkdir()
    for number in range(5):
        write_sheet(path / f"swing_{number}.csv", sheet_rows(phase=number / 10))
    return path


def train_arrays(folder, out, *settings, name="primitives", **options):
    paths = [folder] if name == "primitives" else []
    train(name, paths, assignments=[*SHORT[name], *settings], out=Path(out), **options)
    return {
        key: value.tobytes() for key, value in load_brain(Path(out, "brain.npz")).arrays.items()
    }


def test_command_trains_on_csv_files_and_tests_on_a_held_out_one(folder):
    result = invoke("train", "primitives", folder, "--set", "training.epochs=400")
    assert (result["takes"], result["held_out"], result["movements"]) == (5, 1, ["swing"])
    assert 0 < result["error"] != result["held_out_error"] < 0.1
    assert "Training in" in result["stderr"]
    assert load_brain(Path(result["brain"])).header.family == "predictive"


@pytest.mark.parametrize(("name", "stops"), [("primitives", [3]), ("rooms", [2, 4])])
def test_interrupted_training_resumes_to_the_same_bytes(name, stops, folder, monkeypatch):
    """Each stop is a count of progress reports. Rooms stops in its first stage and a later one."""
    whole, descend, left = train_arrays(folder, "whole", name=name), training_run.descend, [0]

    def interrupted(*arguments):
        for progress in descend(*arguments):
            yield progress
            left[0] -= 1
            if not left[0]:
                raise KeyboardInterrupt

    monkeypatch.setattr(training_run, "descend", interrupted)
    for number, reports in enumerate(stops):
        left[0] = reports
        with pytest.raises(KeyboardInterrupt):
            train_arrays(folder, "parts", name=name, resume=number > 0)
        assert not Path("parts/brain.npz").exists()
        with np.load("parts/checkpoint.npz") as checkpoint:
            assert ("stage_0" in checkpoint) == (number > 0)
    assert train_arrays(folder, "parts", name=name, resume=True) == whole


def test_diverging_training_stops_and_goes_on_from_its_last_good_checkpoint(folder):
    good = train_arrays(folder, "out")
    with np.load("out/checkpoint.npz") as kept:
        before = kept["parameters"]
    with pytest.raises(Diverged, match=r"at epoch 200, and .* below 50, .*checkpoint.npz is kept"):
        train_arrays(folder, "out", "training.epochs=2000", "training.rate=50", resume=True)
    with np.load("out/checkpoint.npz") as kept:
        assert (kept["parameters"] == before).all()
    assert train_arrays(folder, "out", resume=True) == good
    assert train_arrays(folder, "out", "training.epochs=300", resume=True) != good


def test_training_that_diverges_at_once_leaves_no_brain(folder):
    with pytest.raises(Diverged):
        train_arrays(folder, "out", "training.rate=1000")
    assert [path.name for path in Path("out").iterdir()] == ["checkpoint.npz"]


def test_nothing_is_overwritten_or_resumed_with_other_data_or_settings(folder):
    with pytest.raises(UserError, match="no training to resume"):
        train_arrays(folder, "out", resume=True)
    train_arrays(folder, "out")
    with pytest.raises(UserError, match="exists already"):
        train_arrays(folder, "out")
    with pytest.raises(UserError, match=r"begun with network.fast=28, not 9"):
        train_arrays(folder, "out", "network.fast=9", resume=True)
    with pytest.raises(UserError, match=r"past training.epochs=100"):
        train_arrays(folder, "out", "training.epochs=100", resume=True)
    write_sheet(folder / "swing_0.csv", sheet_rows(phase=9))
    with pytest.raises(UserError, match="begun with checksum"):
        train_arrays(folder, "out", resume=True)
    Path("out/checkpoint.npz").write_bytes(b"PK")
    with pytest.raises(UserError, match="is damaged"):
        train_arrays(folder, "out", resume=True)


def test_a_held_out_demonstration_does_not_affect_the_brain(folder):
    config = configure("primitives", assignments=["training.epochs=20"]).config
    own = read_demonstrations([folder], config, print)
    brain = training_run.complete(
        first := DemonstrationTraining(config, own, 0), config.training, 0
    )
    first.test_set[0].values[:] *= 2
    again = training_run.complete(DemonstrationTraining(config, own, 0), config.training, 0)
    assert all((brain.arrays[name] == array).all() for name, array in again.arrays.items())


def test_experiment_that_is_not_trained_says_which_are():
    with pytest.raises(UserError, match="these are: imitation, primitives, rooms"):
        train("catcher")


def test_several_trainings_are_ranked_by_their_held_out_error(folder):
    command = "train", "primitives", folder, "--set", "training.epochs=50", "--workers", 1
    result = invoke(*command, "--runs", 3, "--seed", 4)
    errors = {run["seed"]: run["held_out_error"] for run in result["runs"]}
    assert sorted(errors) == [4, 5, 6]
    assert result["held_out_error"] == errors[result["seed"]] == min(errors.values())
    alone = invoke(*command, "--seed", result["seed"])
    assert Path(result["brain"]).read_bytes() == Path(alone["brain"]).read_bytes()
