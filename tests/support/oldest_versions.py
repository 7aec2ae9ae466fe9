"""The main commands, for scripts/try_oldest.sh. Its name keeps it out of the ordinary suite."""

from importlib.metadata import requires, version
from pathlib import Path

import av
import pytest
import soundfile
from packaging.requirements import Requirement
from packaging.version import Version
from PIL import Image

from tests.integration.test_cluster import SMALL, scheduler, worker
from tests.support.browser import free_port
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, result_of
from tests.support.view_client import ViewClient

EXTRAS = "audio", "cluster", "gymnasium", "mujoco", "nao", "view"


def test_every_library_is_at_its_lower_bound():
    """Otherwise that bound is not tried: no such release exists, or another library forbids it."""
    declared, installed = {}, {}
    for each in map(Requirement, requires("bbd_controller")):
        if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in EXTRAS):
            (bound,) = (part.version for part in each.specifier if part.operator == ">=")
            declared[each.name] = Version(bound)
            # OpenCV's fourth number counts its builds.
            installed[each.name] = Version(".".join(version(each.name).split(".")[:3]))
    assert "numpy" in declared
    assert installed == declared


def test_run_on_nodes_is_watched_and_replays():
    port = free_port()
    command = "run", "phonotaxis", "--duration", 1, "--view-at", port, "--paused", "--out", "run"
    with Background(*BBD, *command) as run:
        with ViewClient(port) as visitor:
            visitor.wait_for("Paused")
            visitor.set("Pause", False)
        assert run.exit_status() == 0
    assert result_of("replay", "run")["identical"]


@pytest.mark.parametrize("name", ["phonotaxis", "darwin7"])
def test_run_is_reported_and_exported(name):
    invoke("run", name, "--no-ros", "--duration", 2, "--out", "run")
    assert "<img" in Path(invoke("analyze", "run")["report"]).read_text()
    for film in ("film.gif", "film.mp4"):
        invoke("export", "run", film)
    with Image.open("film.gif") as gif, av.open("film.mp4") as mp4:
        assert gif.n_frames > 1
        assert len(list(mp4.decode(video=0))) > 1


def test_mujoco_moves_scans_and_renders():
    settings = "--physics", "mujoco", "--set", "room.floor=gravel"
    assert invoke("run", "darwin7", *settings, "--no-ros", "--duration", 60)["blocks_met"] > 0


def test_brain_is_evolved_on_a_cluster_and_then_scored_and_swept():
    with scheduler() as own, worker(own.scheduler_address, "worker"):
        invoke("evolve", "phonotaxis", *SMALL, "--cluster", own.scheduler_address, "--out", "mine")
    options = "phonotaxis", "--brain", "mine/brain.npz", "--trials", 4
    assert invoke("evaluate", *options)["trials"] == 4
    invoke("sweep", *options, "--over", "duration_s=1,2", "--workers", 1, "--out", "sweep")
    assert Path("sweep/sweep.csv").read_text().count("\n") == 3


def test_study_is_drawn():
    options = "--runs=2", "--over=brain=ctrnn,kuramoto", "--trials=2", "--workers=1", "--format=pdf"
    study = invoke("evolve", "phonotaxis", *SMALL, "--set=duration_s=5", *options)
    assert Path(study["picture"]).read_bytes().startswith(b"%PDF")


def test_brain_is_trained():
    invoke("train", "primitives", "--set", "training.epochs=2", "--workers", 1, "--out", "mine")
    assert Path("mine/brain.npz").exists()


def test_claims_are_reproduced():
    claims = invoke("reproduce", "bimanual", "--quick", "--workers", 1)["claims"]
    assert claims[0]["verdict"] == "reproduced"


def test_beacon_is_written_and_a_sentence_is_grounded():
    assert bbd("beacon", "beacon.wav", "--duration", 1).returncode == 0
    assert soundfile.info("beacon.wav").duration == pytest.approx(1, abs=0.1)
    assert bbd("ground", "red left of green").returncode == 0


@pytest.mark.parametrize(
    ("command", "status", "text"),
    [
        ("--help", 0, "evolve"),
        ("run --help", 0, "--robot"),
        ("run phonotaxis --no-such-option", 2, "--no-such-option"),
        ("evaluate phonotaxis --set duration_s=soon", 2, "duration_s"),
    ],
)
def test_help_and_mistakes_give_no_traceback(command, status, text):
    finished = bbd(*command.split())
    assert finished.returncode == status
    assert text in finished.stdout + finished.stderr
    assert "Traceback" not in finished.stderr
