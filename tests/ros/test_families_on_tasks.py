"""Each evolvable family on each task with kernels, through every command that takes a brain."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("viser", reason="the extra `view` is not installed")

from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.brain_file import load_brain
from bbd_controller.runtime import evaluate
from tests.support.browser import free_port
from tests.support.own import invoke
from tests.support.processes import BBD, Background
from tests.support.view_client import ViewClient

SIZES = "evolution={generations: 2, population: 8, trials: 1, validation_trials: 4}"
UNITS = {"ctrnn": ("rate", 5), "kuramoto": ("phase_rad", 4)}  # A probe, and its default size.


@pytest.mark.parametrize(
    "task", ["phonotaxis", "preference", "catcher", "intermittency", "navigation"]
)
@pytest.mark.parametrize("family", UNITS)
def test_evolved_brain_evaluates_sweeps_runs_shows_and_replays(family, task, monkeypatch):
    monkeypatch.delattr(evaluate, "_score_episode")  # So that only the kernels can score.
    brain = invoke("evolve", task, "--brain", family, "--set", SIZES, "--workers=1")["brain"]
    assert load_brain(Path(brain)).header.family == family

    batch = task, "--brain", brain, "--trials=8", "--workers=1"
    fitness = invoke("evaluate", *batch)["fitness"]
    swept = invoke("sweep", *batch, "--over=tuning.input_scale=0,1", "--measure=fitness")["mean"]
    assert swept[0] != swept[1] == pytest.approx(fitness)

    run, port = ("run", task, "--brain", brain, "--duration=2", "--speed=max"), free_port()
    with Background(*BBD, *run, "--view-at", port, "--paused", "--out=nodes") as nodes:
        with ViewClient(port) as page:
            page.wait_for("Paused")
            assert "Input strength (factor)" in page.controls
            page.set("Pause", False)
        assert nodes.exit_status() == 0
    invoke(*run, "--no-ros", "--out=plain")
    assert Path("nodes/trajectory.csv").read_bytes() == Path("plain/trajectory.csv").read_bytes()
    assert invoke("replay", "nodes")["identical"]

    recorded, _ = open_recorded(Path("nodes"), 0, lambda *_: None)
    (probe, size), frames = UNITS[family], [recorded.at(time_s) for time_s in (0.0, 0.2)]
    recorded.close()
    assert np.shape(frames[0].probes[probe]) == (size,)
    assert not np.array_equal(*(frame.probes[probe] for frame in frames))
