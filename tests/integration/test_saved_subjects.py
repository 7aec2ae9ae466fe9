"""When a learning brain is saved, and what its file says of how it was made."""

import time
from contextlib import closing
from pathlib import Path

import pytest

from bbd_controller.core.brain_file import load_brain, save_brain
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime import autosave
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import InProcessRun
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, wait_until

SUBJECT = Path("subject.npz")


def saved_ticks(path=SUBJECT):
    return load_brain(path).header.origin["ticks"] if path.exists() else 0


def test_subject_is_saved_early_then_by_simulated_time_and_by_wall_time(monkeypatch):
    clock_s = [0.0]
    monkeypatch.setattr(autosave, "time", type("Clock", (), {"monotonic": lambda: clock_s[0]}))
    with closing(InProcessRun(configure("darwin7"), 0, Path(), record=False)) as run:
        for ticks, wall_s in ((25, 0), (325, 0), (326, 31)):  # At 5 ticks a second.
            clock_s[0] = wall_s
            while run.simulation.tick < ticks:
                run.tick()
            wait_until(lambda ticks=ticks: saved_ticks() == ticks, f"tick {ticks} was saved", 10)
            run._autosave._writing.result()


@pytest.mark.realtime
def test_killed_fast_run_leaves_a_subject_that_has_learned():
    command = "run", "darwin7", "--no-ros", "--no-record", "--duration", 36_000, "--out", "."
    with Background(*BBD, *command) as run:
        blocks = Path("encounters.csv")
        wait_until(lambda: time.sleep(0.1) or (blocks.exists() and _lines(blocks) > 25), "it ran")
        run.process.kill()
        run.exit_status()
    assert saved_ticks() > _lines(Path("trajectory.csv")) - 2 * 300
    scores = invoke("evaluate", "darwin7", "--brain", SUBJECT, "--trials", 12)
    assert (scores["naive"], scores["success_rate"] > 0.5) == (False, True)


def _lines(path):
    return path.read_text().count("\n")


def test_subject_records_its_settings_and_the_tuning_that_was_changed():
    setup = configure("darwin8", None, ["protocol.target=green_square"])
    with closing(InProcessRun(setup, 0, Path(), record=False)) as run:
        run.brain.tune({"reentry": False})
        run.tick()
    origin = load_brain(SUBJECT).header.origin
    assert origin["config"] == setup.origin_settings
    assert origin["config"]["protocol.target"] == "green_square"
    assert origin["tuned"] == {"tuning.reentry": False}


@pytest.mark.parametrize(("name", "ticks"), [("darwin7", 150), ("darwin8", 640)])
def test_score_says_whether_the_subject_is_naive(name, ticks):
    """The ticks are enough to see a block, or to hear the tone."""
    trials = "evaluate", name, "--trials", 1
    assert "This subject is naive" in bbd(*trials).stdout
    for learning, is_naive in (("false", True), ("true", False)):
        episode = configure(name, None, [f"tuning.learning={learning}"]).episode(RunContext())
        episode.run(ticks)
        save_brain(saved := Path(f"{learning}.npz"), episode.runner.brain.to_file())
        scores = invoke(*trials, "--brain", saved)
        assert (scores["naive"], "note" in scores) == (is_naive, is_naive)


def test_sweep_says_that_its_subject_is_naive_and_other_brains_are_never_called_so():
    over = "--over", "tuning.lesion=IT,Aud", "--trials", 2, "--workers", 1
    assert invoke("sweep", "darwin7", *over)["naive"] is True
    assert "naive" not in invoke("evaluate", "primitives", "--trials", 1)
